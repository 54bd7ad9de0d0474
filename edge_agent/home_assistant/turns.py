"""A turn that waits for Home Assistant to run its calls, and how it goes on when the results come."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge_agent.home_assistant.binding import LAST, TIMERS
from edge_agent.home_assistant.home import Home, own_name
from edge_agent.home_assistant.hub import key_of, outcome_of
from edge_agent.home_assistant.pack import RESULTS, pack_for
from edge_agent.home_assistant.vocabulary import say, words_of
from edge_agent.language.text import MAX_QUESTION_CHARS, as_words, clean
from edge_agent.language.wording import join_sentences, word_list
from edge_agent.tools.pack import BuiltInPack, Deferred
from edge_agent.tools.tool import Context
from edge_agent.tools.wording import bounded, plain
from edge_agent.types import Answer, Call, JsonObject, Language

Results = Sequence[tuple[Call, str]]
_READS = ("GetLiveContext", "get_items", "get_events", "HassTimerStatus", "search_media")


@dataclass(frozen=True)
class Underway:
    answer: Answer
    """The core's, whose deferred steps are to be finished."""
    before: JsonObject
    """The dialogue state in which the request was read."""
    may_repeat: bool
    """It changed nothing outside Home Assistant, so the core can run it again with the results."""
    awaited: tuple[Call, ...]

    def is_answered_by(self, results: Results) -> bool:
        """Going on without one of the results would send its call a second time."""
        return set(map(key_of, self.awaited)) <= {key_of(call) for call, _ in results}


def pack_of(home: Home, question: str, state: JsonObject) -> BuiltInPack:
    found = words_of(clean(question[:MAX_QUESTION_CHARS]))
    is_for_timers = any(word.has("timer.timer") for word in found) or (
        state.get(LAST, {}).get("tool") in TIMERS and not any(word.has("timer.other") for word in found)
    )
    return pack_for(home, with_timers=is_for_timers and "HassStartTimer" in home.offered)


def with_results(state: JsonObject, results: Results) -> JsonObject:
    return state | {RESULTS: {key_of(call): content for call, content in results}}


def without_results(state: JsonObject) -> JsonObject:
    return {key: value for key, value in state.items() if key != RESULTS}


def underway(answer: Answer, before: JsonObject, pack: BuiltInPack, reads: Sequence[str]) -> Underway:
    """`reads` names the agent's own tools that change nothing."""
    harmless = {None, *reads, *(tool.name for tool in pack.tools)}
    return Underway(answer, before, all(step.tool in harmless for step in answer.steps), answer.tool_calls)


def go_on(turn: Underway, pack: BuiltInPack, context: Context) -> tuple[Answer, JsonObject] | None:
    """The answer and what it adds to the state, or None where the core must read the request again.

    That is for a condition or a question back. Otherwise the model runs once a request.
    """
    answer, tools = turn.answer, {tool.name: tool for tool in pack.tools}
    values = [
        tools[step.tool].invoke(step.args, context) if step.tool in tools else None
        for step in answer.steps
        if step.error == "DEFERRED"
    ]
    results = [value for value in values if value and not isinstance(value, Deferred)]
    is_asking = any(result.status == "needs_input" for result in results)
    if turn.may_repeat and (is_asking or any(step.tool is None for step in answer.steps)):
        return None
    if calls := [call for value in values if isinstance(value, Deferred) for call in value.calls]:
        return replace(answer, tool_calls=tuple(calls)), {}
    others = [
        _other(call, context.state[RESULTS].get(key_of(call), ""), context.language)
        for call in answer.tool_calls
        if any(step.tool == call.tool for step in answer.steps)
    ]
    sentences = dict.fromkeys([*others, *(str(result.text) for result in results), answer.text])
    status = next((r.status for r in results if r.status != "answered"), answer.status)
    state = {key: value for result in results for key, value in result.state.items()}
    text = join_sentences(sentences, context.language)
    return replace(answer, text=text, status=status, tool_calls=()), state


def are_reads(results: Results) -> bool:
    return all(own_name(call.tool) in _READS for call, _ in results)


def has_changes(results: Results) -> bool:
    return any(own_name(call.tool) not in (None, *_READS) for call, _ in results)


def in_brief(results: Results, language: Language) -> str:
    """For changes of which we have no record, as after a restart. None of them may be made again."""
    sentences = []
    for call, content in results:
        outcome = outcome_of(content)
        if own_name(call.tool) is None:
            sentences.append(_other(call, content, language))
        elif outcome.fault:
            sentences.append(say("failed.plain", language))
        elif own_name(call.tool) not in _READS:
            for key, sentence in (("success", "done.unknown"), ("failed", "failed.other")):
                if names := outcome.targets(key):
                    sentences.append(say(sentence, language, thing=word_list(bounded(names), language)))
    return join_sentences(dict.fromkeys(sentences), language) or say("lost", language)


def _other(call: Call, content: str, language: Language) -> str:
    """The result of a script."""
    outcome, name = outcome_of(content), as_words(call.tool.rpartition("__")[2])
    if outcome.fault:
        return say("failed.other", language, thing=name)
    if told := outcome.data.get("result"):
        return say("answer.script", language, thing=name, told=plain(bounded(told), language))
    return say("done.run", language, thing=name)
