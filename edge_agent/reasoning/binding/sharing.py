"""What a clause leaves unsaid and takes from its neighbours, or from the turn before."""

from collections.abc import Sequence
from itertools import pairwise

from edge_agent.language.names import codes_in
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.labels import is_labelled
from edge_agent.reasoning.binding.values import value_of
from edge_agent.reasoning.facts import known_values
from edge_agent.reasoning.moods import opens_request
from edge_agent.reasoning.rules.cutting import body
from edge_agent.reasoning.utterance import Utterance, span, touches
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.vocabulary import blanked, find, is_only
from edge_agent.types import Call, JsonObject


def share(utterance: Utterance, bindings: Sequence[Binding]) -> None:
    for one, other in pairwise(bindings):
        if one.tool is other.tool and is_elliptical(utterance, other):
            _copy(other, one.args, other.missing)
    for other, one in pairwise(reversed(bindings)):
        if one.tool is other.tool and (is_elliptical(utterance, other) or is_elliptical(utterance, one)):
            _copy(one, other.args, [a for a in one.missing if a.is_required or a.kind != "text"])
    for index, binding in enumerate(bindings):
        if binding.clause.follows:
            _follow(utterance, binding)
        points_back = bool(utterance.find(span(binding.clause), "pronouns"))
        is_condition = binding.clause.role not in ("call", "else")
        for other in (*bindings[:index][::-1], *(bindings[index + 1 : index + 2] if is_condition else ())):
            if points_back or is_condition or other.tool.read_only:
                _copy(binding, other.args, open_subjects(utterance, binding))
        if points_back or binding.tool.read_only:
            _copy(binding, _mentioned(utterance, binding, bindings), open_subjects(utterance, binding))
        binding.args |= _day_of_read(binding, bindings[:index])
        if points_back and not index:
            _copy(binding, utterance.last.facts, open_subjects(utterance, binding))


def _mentioned(utterance: Utterance, binding: Binding, bindings: Sequence[Binding]) -> JsonObject:
    """The one thing that earlier words name, as in "Bed 2 is dry. Water it", if no call has taken it."""
    before, taken = (0, binding.clause.start), [stretch for other in bindings for stretch in other.used]
    marks, found = utterance.marks_in(before, taken), {}
    codes = [utterance.said(at) for at in codes_in(utterance.text, before) if not touches(at, taken)]
    for argument in binding.missing:
        values: set[object] = {code for code in codes if argument.kind == "code" and not code.isdigit()}
        if argument.kind == "label":
            values = {
                value_of(m, argument, binding.tool) for m in marks if is_labelled(utterance.text, m, argument)
            }
        if len(values) == 1 and (
            binding.tool.read_only or all(m.value != "negation" for m in marks) or binding.clause.follows
        ):
            found[argument.name] = values.pop()
    return found


def is_elliptical(utterance: Utterance, binding: Binding) -> bool:
    """Whether it has no verb of its own, as "and bed 3" has none."""
    start, end = body(utterance.text, span(binding.clause))
    return binding.clause.role == "call" and not opens_request(utterance.text[start:end])


def open_subjects(utterance: Utterance, binding: Binding) -> list[Argument]:
    """The things that the clause needs and does not name. An amount is never borrowed from another tool."""
    others = utterance.find(span(binding.clause), "others")
    if any(not utterance.marks_in((end + 1, end + 2)) for _, end in others) or utterance.toolbox.is_built_in(
        binding.tool
    ):
        return []
    return [argument for argument in binding.missing if argument.is_required and argument.is_subject]


def _follow(utterance: Utterance, binding: Binding) -> None:
    last, toolbox = utterance.last, utterance.toolbox
    if toolbox.is_built_in(binding.tool) and "follows" in binding.args:
        return  # It keeps its own state.
    if last.call and last.call.tool == binding.tool.name:
        _drop_guesses(utterance, binding, last.call)
        is_step = binding.clause.way != "to"
        _copy(binding, last.call.args, [a for a in binding.missing if not (is_step and a.kind == "amount")])
    is_built_in = toolbox.is_built_in(binding.tool)
    subjects = (
        [a for a in binding.missing if a.name == "target"]
        if is_built_in
        else open_subjects(utterance, binding)
    )
    _copy(binding, last.facts, subjects)


def _drop_guesses(utterance: Utterance, binding: Binding, last: Call) -> None:
    """Every word of "Juniper too" is accounted for, so none of them can have changed an option."""
    rest = blanked(utterance.text, binding.used)[slice(*span(binding.clause))]
    is_repeat = find(rest, "likewise") and is_only(rest, "likewise", "ellipses", "courtesies")
    if is_repeat and any(binding.places.values()):
        for name in binding.clause.options.keys() & last.args.keys():
            if not binding.places.get(name):
                binding.args.pop(name, None)


def _day_of_read(binding: Binding, earlier: Sequence[Binding]) -> JsonObject:
    """In "if Friday is free, book it for four", the day is the one that was looked up."""
    reads = (other for other in earlier if other.tool.read_only)
    days = {
        str(read.args[a.name])
        for read in reads
        for a in arguments_of(read.tool).values()
        if a.kind == "day" and a.name in read.args
    }
    wanted = [a.name for a in binding.missing if a.kind == "day" and a.is_required and not a.is_list]
    is_said = not binding.clause.words.keys().isdisjoint(wanted)
    return {wanted[0]: days.pop()} if len(days) == len(wanted) == 1 and not is_said else {}


def _copy(binding: Binding, facts: JsonObject, arguments: Sequence[Argument]) -> None:
    binding.args |= known_values(arguments, facts)
