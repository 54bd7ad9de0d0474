"""Which steps of a request each of its conditions covers."""

from dataclasses import replace

from edge_agent.language.clause import Clause
from edge_agent.reasoning.binding.guards import conditions_of, negated
from edge_agent.reasoning.binding.parts import BoundPart
from edge_agent.reasoning.reading import Condition
from edge_agent.reasoning.rules.cutting import CONDITIONS
from edge_agent.reasoning.timing import NOW
from edge_agent.reasoning.utterance import Utterance, span
from edge_agent.tools.vocabulary import find, listed


def attach_conditions(utterance: Utterance, parts: list[BoundPart]) -> None:
    active: tuple[Condition, ...] = ()
    last: tuple[Condition, ...] = ()
    """What an "otherwise" would answer."""
    waits = False
    told = [part for part in parts if part.is_condition or part.is_request]
    for index, part in enumerate(told):
        before = told[index - 1] if index else None
        follows_condition = bool(before and before.is_condition)
        goes_on = find(part.lead, "sequences") or (follows_condition and part.is_change)
        if (part.opens_sentence and not goes_on) or find(part.lead, "regardless"):
            active, waits = (), False
        if part.is_condition:
            guarded = _guarded_by_trailing(told, index)
            found = _conditions_at(
                utterance, told, index, guarded, last if before and before.conditions else ()
            )
            last, waits = (*last, *found) if follows_condition else found, _waits(utterance, part.clause)
            active = () if guarded else last
            for other in guarded:
                _guard(other, (*other.conditions, *found), waits)
        else:
            # In 除非 A,否则 B the "otherwise" only repeats the "unless".
            if part.clause.role == "else" and not (before and before.clause.role == "unless" and active):
                active, waits = negated(last), False
            _guard(part, active, waits)


def _conditions_at(
    utterance: Utterance,
    told: list[BoundPart],
    index: int,
    guarded: list[BoundPart],
    open_branch: tuple[Condition, ...],
) -> tuple[Condition, ...]:
    part = told[index]
    # In "try A, and do B if that fails", it is A that may fail.
    last_told = index - len(guarded) * bool(find(part.words, "failure", "success"))
    around = (*told[:last_told][::-1], *told[index + 1 :][:1])
    neighbours = [(other.binding, other.test) for other in around if other.binding]
    found = conditions_of(utterance, part, neighbours, open_branch)
    is_alternative = index and told[index - 1].is_condition and find(part.lead, "alternatives")
    return (replace(found[0], is_alternative=True), *found[1:]) if is_alternative else found


def _waits(utterance: Utterance, condition: Clause) -> bool:
    """A plain "if" about how things are is settled now."""
    is_plain = utterance.find(span(condition), "ifs") and not utterance.find(span(condition), "events")
    return condition.role == "whenever" and not is_plain


def _guard(part: BoundPart, conditions: tuple[Condition, ...], waits: bool) -> None:
    is_reminder = bool(part.binding and part.binding.tool.name == "remind") and part.timing == NOW
    if (waits or is_reminder) and conditions:
        part.timing, conditions = replace(part.timing, whenever=conditions[-1]), conditions[:-1]
    part.conditions = conditions


def _guarded_by_trailing(told: list[BoundPart], index: int) -> list[BoundPart]:
    """The requests before a condition that it covers. In "A, and if B, C" it covers none."""
    first, last = index, index
    while first and told[first - 1].is_condition:
        first -= 1
    while told[last + 1 :] and told[last + 1].is_condition:
        last += 1
    following = told[last + 1] if told[last + 1 :] else None
    leads = following and following.clause.role != "else" and not following.opens_sentence
    # In "A if B, then C" nothing parts the condition from A.
    leads = leads and not (first and told[first - 1].is_change and _runs_on(told[first].lead))
    if following and leads and (find(told[first].lead, "joints") or not find(following.lead, "joints")):
        return []
    if not first or (told[first].opens_sentence and following and following.clause.role != "else"):
        return []
    guarded = [told[first - 1]]
    for part in told[: first - 1][::-1]:
        if not part.is_change or guarded[-1].opens_sentence or "," in guarded[-1].lead:
            break
        guarded.append(part)
    return guarded


def _runs_on(lead: str) -> bool:
    return lead.startswith(" ") and lead.strip().lower() in listed(*CONDITIONS)
