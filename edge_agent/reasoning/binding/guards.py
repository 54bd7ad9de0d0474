"""Turning a condition's clause into conditions that code can settle."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.clause import Clause
from edge_agent.language.marks import Moment, Quantity
from edge_agent.language.units import dimension
from edge_agent.reasoning.binding.binder import bind
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.comparisons import Criterion
from edge_agent.reasoning.binding.parts import BoundPart
from edge_agent.reasoning.reading import Comparison, Condition
from edge_agent.reasoning.rules.cutting import body
from edge_agent.reasoning.states import names_nothing, names_only_figure, without_figures
from edge_agent.reasoning.utterance import Utterance, span, touches
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.relevance import relevance
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import find, is_named, is_only, without
from edge_agent.types import Call

_NO_READ = Call("")


def conditions_of(
    utterance: Utterance,
    part: BoundPart,
    neighbours: Sequence[tuple[Binding, Criterion]],
    open_branch: tuple[Condition, ...],
) -> tuple[Condition, ...]:
    """`neighbours` are the calls around it, the nearest earlier one first."""
    clause, binding, test = part.clause, part.binding, part.test
    words = _wording(utterance, clause)
    wanted = clause.role != "unless"
    earlier = [(other, asked) for other, asked in neighbours if other.clause.start < clause.start]
    if is_only(words, "so") or is_only(words, "not_so"):
        reads = [(other, asked) for other, asked in earlier if other.tool.read_only]
        found = open_branch or tuple(
            c for other, asked in reads[:1] for c in _tested(utterance, other, asked)
        )
        if found and (not binding or binding.tool.name == found[0].read.tool):
            return found if is_only(words, "so") == wanted else negated(found)
    if earlier and find(words, "failure", "success") and (names_nothing(words) or not binding):
        worked = Comparison("==", bool(find(words, "success")) != test.is_denied)
        return (Condition(earlier[0][0].calls[-1], (worked,), wanted, words),)
    binding = binding or _meant(utterance, clause, test, neighbours)
    if binding is None:
        return (Condition(_NO_READ, (), wanted, words),)
    found = tuple(
        replace(one, words=words)
        for one in _tested(utterance, _inheriting(utterance, binding, earlier), test)
    )
    return found if wanted else negated(found)


def negated(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """A mix of "and" and "or" has no opposite that we could be sure of."""
    kinds = {condition.is_alternative for condition in conditions[1:]}
    if not conditions or len(kinds) > 1:
        return (Condition(_NO_READ, words=conditions[0].words if conditions else ""),)
    return tuple(
        replace(
            condition, wanted=not condition.wanted, is_alternative=index > 0 and not condition.is_alternative
        )
        for index, condition in enumerate(conditions)
    )


def _tested(utterance: Utterance, binding: Binding, test: Criterion) -> tuple[Condition, ...]:
    clause, tool = binding.clause, binding.tool
    words, is_built_in = _wording(utterance, clause), utterance.toolbox.is_built_in(tool)
    if not tool.read_only or (not is_built_in and _asks_more(utterance, binding, test)):
        return (Condition(_NO_READ, words=words),)
    comparisons = test.comparisons
    if test.rival:
        rival = bind(utterance, Clause("if", *test.rival[1], tool.name)).calls[0]
        if rival.args.keys() != binding.calls[0].args.keys() or not rival.args:
            return (Condition(binding.calls[0] if is_built_in else _NO_READ, words=words),)
        comparisons = [replace(comparisons[0], other=rival)]
    is_either = bool(utterance.find(span(clause), "alternatives"))
    return tuple(
        Condition(call, tuple(comparisons), True, words, is_either and index > 0)
        for index, call in enumerate(binding.calls)
    )


def _wording(utterance: Utterance, clause: Clause) -> str:
    return utterance.said(body(utterance.text, span(clause))).rstrip(".!?。")


def _asks_more(utterance: Utterance, binding: Binding, test: Criterion) -> bool:
    """Whether the condition holds more than its read can settle: another time, figure or state."""
    stretch = span(binding.clause)
    unused = [found.value for found in utterance.marks_in(stretch, binding.used)]
    if binding.clause.role != "whenever" and _is_for_another_time(utterance, binding, test, unused):
        return True
    if not test.is_numeric:
        return bool(utterance.find(stretch, "alternatives")) and not binding.several
    # In "under 20 and the pump isn't on", the "not" is no part of the comparison.
    has_second_half = test.is_denied and any(
        not touches(at, binding.used) for at in utterance.find(stretch, "joints")
    )
    return has_second_half or any(isinstance(value, Quantity) and value != Quantity(1) for value in unused)


def _is_for_another_time(
    utterance: Utterance, binding: Binding, test: Criterion, unused: Sequence[object]
) -> bool:
    """A sensor knows nothing of tomorrow, and "over 30 degrees today" is not about one that goes unnamed."""
    moments = [value for value in unused if isinstance(value, Moment)]
    is_ahead = any(moment.at > utterance.context.now for moment in moments)
    is_temperature = any(one.unit and dimension(one.unit) == "temperature" for one in test.comparisons)
    is_unnamed = not relevance(binding.tool, without_figures(test.words))
    return is_ahead or (bool(moments) and is_temperature and is_unnamed)


def _meant(
    utterance: Utterance, clause: Clause, test: Criterion, neighbours: Sequence[tuple[Binding, Criterion]]
) -> Binding | None:
    """For "if it is under 30": the read before it, or else the one that goes with the order beside it."""
    for other, _ in neighbours:
        tool = other.tool if other.tool.read_only and names_only_figure(test.words) else None
        if not tool and names_nothing(test.words):
            tool = _reader_for(utterance, other, test)
        if tool and not other.several:
            args = {name: value for name, value in other.args.items() if name in arguments_of(tool)}
            return Binding(clause, tool, args, used=test.used)
    return None


def _reader_for(utterance: Utterance, order: Binding, test: Criterion) -> Tool | None:
    """Of two that are alike, either will do for a state: a result that lacks it settles nothing."""
    nouns = " ".join(argument.noun for argument in arguments_of(order.tool).values() if argument.is_subject)
    about = f"{without(utterance.said(span(order.clause)), 'changing_verbs')} {nouns} {test.words}"
    scores = {
        tool: relevance(tool, about)
        for tool in utterance.toolbox.owners_reads
        if not isinstance(tool, Skill) and tool.is_satisfied_by(order.args)
    }
    best = [tool for tool, score in scores.items() if score == max(scores.values()) > 0]
    return best[0] if best and not (best[1:] and test.is_numeric) else None


def _inheriting(
    utterance: Utterance, binding: Binding, earlier: Sequence[tuple[Binding, Criterion]]
) -> Binding:
    """After "the weather in Oslo tomorrow", "if it rains" is about that place and day."""
    for other, _ in earlier:
        if (
            other.tool is binding.tool
            and utterance.toolbox.is_built_in(other.tool)
            and other.clause.role == "call"
        ):
            setting = {k: v for k, v in other.args.items() if is_named(k, "place_names", "time_names")}
            return replace(binding, args=setting | binding.args)
    return binding
