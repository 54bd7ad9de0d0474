"""What the words of a clause say by themselves, whoever has read it."""

from collections.abc import Sequence

from edge_agent.language.clause import TIMING, Stretch
from edge_agent.language.text import terms
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.values import options_in, truths_in
from edge_agent.reasoning.moods import is_plain_order, mood
from edge_agent.reasoning.rules.cutting import body, cut
from edge_agent.reasoning.utterance import USED, Utterance, span, touches
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.effects import direction
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tools.vocabulary import blanked, without

_NAMED = 0.33
"""The relevance of one word of a tool's name."""


def is_spelled_out(utterance: Utterance, binding: Binding) -> bool:
    """Whether a whole request is a plain order that names the tool and each value."""
    clause, tool, text = binding.clause, binding.tool, utterance.text
    is_alone = span(clause) == (0, len(text)) and not cut(text)[1:]
    if (
        not is_alone
        or clause.words.keys() & {USED, TIMING}
        or binding.texts
        or clause.way != "to"
        or not is_plain_order(text)
    ):
        return False
    truths = {is_on for _, is_on in truths_in(text, span(clause))}
    for argument in (arguments_of(tool)[name] for name in binding.args if name in arguments_of(tool)):
        named = {option for _, option in options_in(text, span(clause), argument)}
        is_switched = argument.is_switch and truths == {direction(tool, binding.args)}
        if argument.kind in ("flag", "option") and not is_switched and named != {binding.args[argument.name]}:
            return False
    nouns = without(blanked(text, binding.used), "changing_verbs", "wishes", "courtesies", "on", "off")
    is_explained = all(relevance(tool, word) for word in nouns.split() if word.isascii() and terms(word))
    is_option = any(
        a.is_subject and a.name in binding.args and a.options for a in arguments_of(tool).values()
    )
    is_best = best_change(utterance.toolbox, text, 0.0 if is_option else _NAMED) is tool
    return is_best and is_explained and (is_option or bool(relevance(tool, nouns)))


def other_orders(utterance: Utterance, binding: Binding, used: Sequence[Stretch]) -> list[Stretch]:
    """Parts of the clause that plainly order another tool, as the first of "shut the door, heat to 17"."""
    start, text = binding.clause.start, utterance.said(span(binding.clause))
    pieces = cut(text) if utterance.toolbox.owned else []
    found = []
    for piece in pieces if pieces[1:] else ():
        first, last = body(text, (piece.start, piece.end))
        if mood(text[first:last]) == "order" and not touches((start + first, start + last), used):
            tool = best_change(utterance.toolbox, without(text[first:last], "changing_verbs"))
            found += [(start + first, start + last)] if tool not in (None, binding.tool) else []
    return found


def best_change(toolbox: Toolbox, text: str, enough: float = _NAMED) -> Tool | None:
    scores = {
        t: relevance(t, text)
        for t in toolbox.tools.values()
        if not t.read_only and not toolbox.is_built_in(t)
    }
    best = [tool for tool, score in scores.items() if score >= max(enough, *scores.values())]
    return best[0] if len(best) == 1 else None
