"""Turning a condition's clause into conditions that code can settle."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.clause import Clause
from edge_agent.language.marks import Quantity
from edge_agent.reasoning.binding import Binding, bind
from edge_agent.reasoning.comparisons import Criterion
from edge_agent.reasoning.conditions import names_nothing, names_only_figure
from edge_agent.reasoning.cutting import body
from edge_agent.reasoning.reading import Comparison, Condition
from edge_agent.reasoning.utterance import Utterance, span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.relevance import relevance
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import find, is_named, is_only, without
from edge_agent.types import Call

_NO_READ = Call("")


def conditions_of(
    utterance: Utterance,
    clause: Clause,
    binding: Binding | None,
    test: Criterion,
    neighbours: Sequence[tuple[Binding, Criterion]],
    open_branch: tuple[Condition, ...],
) -> tuple[Condition, ...]:
    """`neighbours` are the calls around it, the nearest earlier one first."""
    words = utterance.said(body(utterance.text, span(clause))).rstrip(".!?。")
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
    words = utterance.said(body(utterance.text, span(clause))).rstrip(".!?。")
    is_built_in = utterance.toolbox.is_built_in(tool)
    stray = [m for m in utterance.marks_in(span(clause), binding.used) if isinstance(m.value, Quantity)]
    is_compound = not test.is_numeric and utterance.find(span(clause), "alternatives") and not binding.several
    if not tool.read_only or (
        not is_built_in and test.is_numeric and any(m.value != Quantity(1) for m in stray)
    ):
        return (Condition(_NO_READ, words=words),)
    if is_compound and not is_built_in:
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


def _meant(
    utterance: Utterance, clause: Clause, test: Criterion, neighbours: Sequence[tuple[Binding, Criterion]]
) -> Binding | None:
    """For "if it is under 30": the read before it, or else the one that goes with the order beside it."""
    for other, _ in neighbours:
        is_read = other.tool.read_only and names_only_figure(test.words)
        tool = (
            other.tool
            if is_read
            else _reader_for(utterance, other, test)
            if names_nothing(test.words)
            else None
        )
        if tool and not other.several:
            args = {name: value for name, value in other.args.items() if name in arguments_of(tool)}
            return Binding(clause, tool, args, used=test.used)
    return None


def _reader_for(utterance: Utterance, order: Binding, test: Criterion) -> Tool | None:
    """Of two that are alike, either will do for a state: a result that lacks it settles nothing."""
    toolbox = utterance.toolbox
    nouns = " ".join(argument.noun for argument in arguments_of(order.tool).values() if argument.is_subject)
    about = f"{without(utterance.said(span(order.clause)), 'changing_verbs')} {nouns} {test.words}"
    scores = {
        tool: relevance(tool, about)
        for tool in toolbox.tools.values()
        if tool.read_only and not toolbox.is_built_in(tool) and not isinstance(tool, Skill)
        if order.args.keys() >= set(tool.parameters.get("required", ()))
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
