"""From any reader's clauses to the checked reading: calls, their conditions and their timing."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.clause import Clause
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.branches import attach_conditions
from edge_agent.reasoning.binding.parts import BoundPart, part_of, share_timing
from edge_agent.reasoning.binding.recutting import recut
from edge_agent.reasoning.binding.sharing import open_subjects, share
from edge_agent.reasoning.check import Check
from edge_agent.reasoning.moods import is_question, opens_request
from edge_agent.reasoning.reading import Act, Intent, Reading
from edge_agent.reasoning.timing import NOW
from edge_agent.reasoning.utterance import Utterance, span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.effects import takes_steps
from edge_agent.tools.vocabulary import find, is_named, opening, skip


def compose(utterance: Utterance, clauses: Sequence[Clause]) -> Reading:
    clauses = recut(utterance, clauses)
    parts = [part_of(utterance, clause) for clause in clauses]
    if len({span(clause) for clause in clauses}) == 1:
        for part in parts:
            part.words = utterance.text
    share(utterance, [part.binding for part in parts if part.binding])
    share_timing(utterance, [part for part in parts if part.binding and not part.is_condition])
    attach_conditions(utterance, parts)
    used = [at for part in parts for at in (*part.timed, *(part.binding.used if part.binding else ()))]
    used += utterance.find((0, len(utterance.text)), "afters", "befores") if parts[1:] else ()
    check = Check(utterance, clauses, used)
    intents = [_intents(utterance, part, check, index) for index, part in enumerate(parts)]
    return _once_each(_without_asides(_in_order(parts, intents)))


def _in_order(parts: list[BoundPart], intents: list[list[Intent]]) -> list[Intent]:
    """In "A after you B" and "before you A, B", B comes first."""
    for index, part in enumerate(parts):
        if find(part.lead, "befores" if index == 0 else "afters") and parts[1:]:
            first = max(index - 1, 0)
            intents[first : first + 2] = intents[first + 1], intents[first]
    return [intent for some in intents for intent in some]


def _without_asides(intents: list[Intent]) -> list[Intent]:
    """Beside questions that are answered, words that ask for nothing are not reported as left undone."""
    if any(intent.act == "order" for intent in intents) or not any(intent.call for intent in intents):
        return intents
    return [
        replace(i, act="remark") if i.act == "question" and not i.call and not opens_request(i.words) else i
        for i in intents
    ]


def _once_each(intents: list[Intent]) -> Reading:
    """A reader that cuts "an hour | and ten minutes" in two has found one call."""
    kept: list[Intent] = []
    for intent in intents:
        same = kept and intent.call and (kept[-1].call, kept[-1].conditions, kept[-1].timing)
        if same == (intent.call, intent.conditions, intent.timing):
            kept[-1] = replace(kept[-1], doubt=kept[-1].doubt or intent.doubt)
        else:
            kept.append(intent)
    return tuple(kept)


def _intents(utterance: Utterance, part: BoundPart, check: Check, index: int) -> list[Intent]:
    if part.is_condition:
        return []
    if (binding := part.binding) is None:
        return [Intent(_act_without_tool(part), part.words, conditions=part.conditions)]
    intent = Intent(
        "order" if part.is_change else "question",
        part.words,
        conditions=part.conditions,
        timing=part.timing,
        when=" ".join(map(utterance.said, part.timed)).strip(),
        borrows=tuple(argument.name for argument in open_subjects(utterance, binding)),
        leans=bool(find(part.lead, "sequences", "afters") or find(part.words, "pronouns")),
        test=() if part.is_change or part.test.rival else tuple(part.test.comparisons),
        is_sure=binding.clause.sure,
        left_out=check.left_out(binding),
    )
    if part.is_change:
        doubt = check.doubt(binding, index, is_deferred=bool(part.conditions) or part.timing != NOW)
        if doubt and is_question(part.words) and not find(part.words, "favours"):
            return [Intent("question", part.words)]  # To offer a change would be no answer.
        intent = _stepping(utterance, replace(intent, doubt=doubt), binding)
    return [replace(intent, call=call) for call in binding.calls]


def _act_without_tool(part: BoundPart) -> Act:
    if not part.is_request:
        return "prohibition" if part.clause.role == "dont" else "remark"
    return "order" if opening(part.words, "changing_verbs", at=skip(part.words, "wishes")) else "question"


def _stepping(utterance: Utterance, intent: Intent, binding: Binding) -> Intent:
    """A tool that takes a step or a direction itself needs no present value."""
    way, arguments = binding.clause.way, arguments_of(binding.tool).values()
    amounts = [
        a for a in arguments if a.kind == "amount" or (a.kind == "label" and a.name in binding.clause.words)
    ]
    amounts.sort(key=lambda a: (a.kind != "amount", a.name not in binding.args, not a.is_required))
    has_direction = any({"up", "down"} <= set(map(str, argument.options)) for argument in arguments)
    is_ours = utterance.toolbox.is_built_in(binding.tool)
    if way == "to" or not amounts or has_direction or is_ours or not takes_steps(binding.tool):
        return intent
    name = amounts[0].name
    if not is_named(name, "step_names"):
        return replace(intent, way=way, step=name)
    if name in binding.args:
        binding.args[name] = abs(binding.args[name]) * (1 if way == "up" else -1)
    return intent
