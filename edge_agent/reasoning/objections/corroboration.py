"""Whether the words of a clause bear out a reader that was not sure of it."""

from collections.abc import Sequence
from itertools import groupby

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.values import options_in, truths_in
from edge_agent.reasoning.moods import is_plain_order
from edge_agent.reasoning.rules.cutting import body, cut
from edge_agent.reasoning.utterance import USED, Utterance, span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.effects import direction
from edge_agent.tools.relevance import ONE_WORD, ORDER_FRAME, explains, relevance
from edge_agent.tools.toolbox import best_change
from edge_agent.tools.vocabulary import blanked, find, opening, without


def is_spelled_out(
    utterance: Utterance, binding: Binding, clauses: Sequence[Clause], used: Sequence[Stretch]
) -> bool:
    """It is a plain order to the rules too, and it names the tool and each value."""
    clause = binding.clause
    if USED in clause.words or binding.texts or any(TIMING in other.words for other in clauses):
        return False
    text, order = blanked(utterance.text, clause.withdrawn), _order_around(clause, clauses)
    return (
        _is_plain_order(text, order, clause)
        and _names_values(utterance, text, order, binding)
        and _names_tool(utterance, text[slice(*order)], blanked(text, used)[slice(*order)], binding)
    )


def _order_around(clause: Clause, clauses: Sequence[Clause]) -> Stretch:
    """The clauses for one tool that stand side by side may share a verb: "the lamp and the fan"."""
    runs = (list(run) for _, run in groupby(clauses, lambda other: (other.role, other.tool)))
    run = next(run for run in runs if run[0].start <= clause.start and clause.end <= run[-1].end)
    return run[0].start, run[-1].end


def _is_plain_order(text: str, order: Stretch, clause: Clause) -> bool:
    """The rules cut at the same places, and see no question, prohibition or condition in between."""
    start, end = body(text, order)
    pieces = [piece for piece in cut(text) if piece.start < end and start < piece.end]
    if not pieces or body(text, (pieces[0].start, pieces[-1].end)) != (start, end):
        return False
    is_one = all(
        piece.is_joined and opening(text[piece.start :].lstrip(), "list_joiners") for piece in pieces[1:]
    )
    is_trusted = pieces[0].role == clause.role and all(piece.sure for piece in pieces)
    return is_one and is_trusted and is_plain_order(text[start:end])


def _names_values(utterance: Utterance, text: str, order: Stretch, binding: Binding) -> bool:
    """A follow-up may also keep an option of the last turn."""
    clause, arguments = binding.clause, arguments_of(binding.tool)
    if clause.way != "to" and not find(text, "rising" if clause.way == "up" else "falling", within=order):
        return False
    truths = {is_on for _, is_on in truths_in(text, order)}
    for argument in (
        a for a in arguments.values() if a.kind in ("flag", "option") and a.name in binding.args
    ):
        found = options_in(text, span(clause), argument) or options_in(text, order, argument)
        named, value = {option for _, option in found}, binding.args[argument.name]
        is_switched = argument.is_switch and truths == {direction(binding.tool, binding.args)}
        is_kept = clause.follows and argument.is_subject and utterance.last.facts.get(argument.name) == value
        if not (is_switched or (list(named) == [value] if named else is_kept)):
            return False
    return True


def _names_tool(utterance: Utterance, said: str, unused: str, binding: Binding) -> bool:
    """No other tool fits as well, and no word is left over."""
    tool, given = binding.tool, binding.args | binding.several
    has_option = any(a.is_subject and a.options and a.name in given for a in arguments_of(tool).values())
    is_best = best_change(utterance.toolbox, said, 0.0 if has_option else ONE_WORD) is tool
    is_named = has_option or bool(relevance(tool, without(unused, *ORDER_FRAME)))
    return is_best and is_named and explains(tool, unused)
