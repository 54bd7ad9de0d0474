"""The loop in which a decoder thinks, acts and observes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from edge_agent.llm.model import Model, Prompt, Triple
from edge_agent.reasoning.decoder.grounding import is_grounded
from edge_agent.reasoning.decoder.observations import Observer
from edge_agent.reasoning.protocol import Malformed, ModelTurn, parse
from edge_agent.reasoning.run import HandDown, Outcome, Run
from edge_agent.tools.ledger import Done, key_of
from edge_agent.types import Step

_IDLE_TURNS = 3
_CORRECTABLE = ("UNKNOWN_TOOL", "ARGUMENTS_INVALID")
_REPEATED = "error: you already made this call. Answer with what you have."

Act = Callable[[ModelTurn, Sequence[Triple]], Sequence[Done]]
"""Checks and makes a turn's calls, given what the model has seen."""


@dataclass
class Transcript:
    """What the model has done and seen. Without `prompt.think` it gets no diffs, and words nothing."""

    prompt: Prompt
    triples: list[Triple] = field(default_factory=list)
    is_repaired: bool = False


def react(run: Run, model: Model, transcript: Transcript, act: Act) -> Iterator[Done | str]:
    """What came of each call and, last, the model's own wording if it wrote any."""
    observer, triples = Observer(diff=transcript.prompt.think), transcript.triples
    made: set[str] = set()  # Since the last change: making one of them again can show nothing new.
    is_warned, idle_turns = False, 0
    while idle_turns < _IDLE_TURNS:
        if run.runner.steps_left <= 0:
            yield run.step_limit()
            return
        turn = think(run, model, transcript)
        calls = tuple({key_of(call): call for call in turn.calls if key_of(call) not in made}.values())
        if turn.calls and not calls and not is_warned:
            is_warned = True
            _warn(run, turn, triples)
            continue
        finished = act(replace(turn, calls=calls), triples)
        yield from finished
        if not calls:
            yield turn.answer or ""
            return
        is_final = turn.answer is not None and not any(done.error in _CORRECTABLE for done in finished)
        if is_final or any(done.ends_run or done.deferred for done in finished):
            return
        tools = run.runner.toolbox.tools
        has_changed = any(not done.error and not tools[done.call.tool].read_only for done in finished)
        made = {*map(key_of, calls), *(() if has_changed else made)}
        with run.phase("OBSERVING"):
            seen = {triple.observation for triple in triples}
            shown = [(done, observer.show(done)) for done in finished]
        triples += (Triple(turn.thought, done.call, observation) for done, observation in shown)
        idle_turns = 0 if any(not done.error and text not in seen for done, text in shown) else idle_turns + 1


def outcome_of(events: Iterator[Done | str], transcript: Transcript) -> Outcome:
    results: dict[str, Done] = {}
    written = ""
    for event in events:
        if isinstance(event, str):
            written = event
        else:  # A fault that the model has gone on from is no part of the answer.
            results = {key: done for key, done in results.items() if done.error not in _CORRECTABLE}
            results[key_of(event.call)] = event
    outcome = Outcome(tuple(results.values()))
    if outcome.done and all(done.error in _CORRECTABLE for done in outcome.done):
        raise HandDown(f"The model made no valid call: {outcome.wording}")
    sources = [
        transcript.prompt.question,
        outcome.wording,
        *(triple.observation for triple in transcript.triples),
    ]
    may_word = transcript.prompt.think and outcome.done and not any(done.error for done in outcome.done)
    return (
        Outcome(outcome.done, written) if written and may_word and is_grounded(written, sources) else outcome
    )


def think(run: Run, model: Model, transcript: Transcript) -> ModelTurn:
    """The model's next turn. Malformed output gets one repair."""
    if not transcript.prompt.tools:
        return ModelTurn("", (), "")
    triples = tuple(transcript.triples)
    prompt = replace(transcript.prompt, steps=triples, draft=()) if triples else transcript.prompt
    with run.phase("REASONING" if triples else "PLANNING"):
        turn = parse(model.complete(prompt, run.model_deadline))
    if not isinstance(turn, Malformed):
        return turn
    run.runner.steps.append(Step("", None, {}, {"error": turn.code, "detail": turn.detail}, turn.code))
    if transcript.is_repaired:
        raise HandDown(f"The model's output was malformed twice ({turn.code}).")
    transcript.is_repaired = True
    transcript.triples.append(Triple("", None, f"error: {turn.code}. {turn.detail}"))
    return think(run, model, transcript)


def _warn(run: Run, turn: ModelTurn, triples: list[Triple]) -> None:
    call, observation = turn.calls[0], {"error": "REPEATED_CALL", "detail": _REPEATED}
    run.runner.steps.append(Step(turn.thought, call.tool, call.args, observation, "REPEATED_CALL"))
    triples.append(Triple(turn.thought, call, _REPEATED))
