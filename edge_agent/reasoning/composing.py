"""From any reader's clauses to the checked reading: calls, their conditions and their timing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.reasoning.binding import Binding, bind
from edge_agent.reasoning.check import Check
from edge_agent.reasoning.comparisons import Criterion, criterion_in
from edge_agent.reasoning.cutting import CONDITIONS, body
from edge_agent.reasoning.guards import conditions_of, negated
from edge_agent.reasoning.moods import is_question
from edge_agent.reasoning.reading import Act, Condition, Intent, Reading, Timing
from edge_agent.reasoning.relative import takes_steps
from edge_agent.reasoning.sharing import is_elliptical, open_subjects, share
from edge_agent.reasoning.timing import NOW, is_appointment, timing_of
from edge_agent.reasoning.utterance import Utterance, span, touches
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.vocabulary import find, is_named, is_only, listed, opening, skip

_ACTS: dict[str, Act] = {"dont": "prohibition", "remark": "remark", "foreign": "remark", "none": "question"}
_STOPS = tuple(".!?;。")


@dataclass
class _Part:
    """A clause, and what has been worked out about it."""

    clause: Clause
    words: str
    lead: str
    """What joins it to the clause before: punctuation, "and", "then"."""
    binding: Binding | None = None
    test: Criterion = field(default_factory=Criterion)
    timing: Timing = NOW
    timed: list[Stretch] = field(default_factory=list)
    conditions: tuple[Condition, ...] = ()

    @property
    def is_condition(self) -> bool:
        return self.clause.role in CONDITIONS.values()

    @property
    def is_request(self) -> bool:
        return self.clause.role in ("call", "else", "none")

    @property
    def is_change(self) -> bool:
        return bool(self.binding and not self.binding.tool.read_only)

    @property
    def opens_sentence(self) -> bool:
        return any(stop in self.lead for stop in _STOPS)


def compose(utterance: Utterance, clauses: Sequence[Clause]) -> Reading:
    clauses = [one for clause in clauses for one in _with_answer_apart(utterance.text, clause)]
    parts = [_part(utterance, clause) for clause in clauses]
    if len({span(clause) for clause in clauses}) == 1:
        for part in parts:
            part.words = utterance.text
    share(utterance, [part.binding for part in parts if part.binding])
    _share_timing(utterance, [part for part in parts if part.binding and not part.is_condition])
    _attach_conditions(utterance, parts)
    used = [at for part in parts for at in (*part.timed, *(part.binding.used if part.binding else ()))]
    used += utterance.find((0, len(utterance.text)), "afters", "befores") if parts[1:] else ()
    check = Check(utterance, clauses, used)
    intents = [_intents(utterance, part, check, index) for index, part in enumerate(parts)]
    for index, part in enumerate(parts):
        if find(part.lead, "befores" if index == 0 else "afters") and parts[1:]:
            first = max(index - 1, 0)
            intents[first : first + 2] = intents[first + 1], intents[first]
    return _once_each([intent for some in intents for intent in some])


def _with_answer_apart(text: str, clause: Clause) -> list[Clause]:
    """The words "if so," are a condition, in whichever clause they stand first."""
    opened = opening(text, "ifs", at=skip(text, "fillers", at=clause.start))
    end = opened and opening(text, "so", "not_so", at=skip(text, at=opened))
    if (
        not end
        or not clause.start
        or clause.role not in ("call", "none", "remark")
        or text[end : end + 1] != ","
    ):
        return [clause]
    rest = [] if is_only(text[end : clause.end]) else [replace(clause, start=end + 1)]
    return [Clause("if", clause.start, end + 1), *rest]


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


def _part(utterance: Utterance, clause: Clause) -> _Part:
    text = utterance.text
    start, end = body(text, span(clause))
    lead = text[len(text[: clause.start].rstrip(" ,.!?;。、")) : start]
    part = _Part(clause, text[start:end].rstrip(".!。") or utterance.said(span(clause)), lead)
    tool = utterance.toolbox.tools.get(clause.tool or "")
    if part.is_condition or (tool and tool.read_only and not utterance.toolbox.is_built_in(tool)):
        part.test = criterion_in(utterance, (start, end))
    if tool:
        is_argument = not part.is_condition and any(a.kind == "amount" for a in arguments_of(tool).values())
        part.binding = bind(utterance, clause, () if is_argument else part.test.used)
        _time(utterance, part, part.binding)
    return part


def _time(utterance: Utterance, part: _Part, binding: Binding) -> None:
    now, pointed = utterance.context.now, binding.clause.words.get(TIMING, ())
    bound = [stretch for stretch in binding.used if stretch not in binding.claimed]
    part.timing, part.timed = timing_of([m for at in pointed for m in utterance.marks_in(at, bound)], now)
    is_ours = utterance.toolbox.is_built_in(binding.tool)
    if pointed and not part.timed and not is_ours and not touches(pointed[0], bound):
        binding.clause = replace(binding.clause, sure=False)  # It says when, in words that we cannot read.
    if part.timing != NOW or part.is_condition or is_named(binding.tool.name, "recording_verbs"):
        return
    rest = utterance.marks_in(span(binding.clause), binding.used)
    is_briefing = any(map(is_appointment, rest)) and "?" not in part.words
    if binding.tool.name in ("timer", "remind") if part.is_change else is_briefing:
        part.timing, part.timed = timing_of(rest, now)
    elif part.is_change:  # The reader overlooked it, so it stays unused, and the user is asked.
        part.timing = timing_of(rest, now)[0]


def _share_timing(utterance: Utterance, parts: list[_Part]) -> None:
    """In "at six, open the door and start the pump" and "the fan and the lamp at six", both wait."""
    pairs = [(one, other) for one, other in pairwise(parts) if not other.opens_sentence]
    for one, other in pairs:
        if one.timing != NOW and other.timing == NOW and other.binding and one.binding:
            leads = min(one.timed or [(-1, 0)])[0] == body(utterance.text, span(one.clause))[0]
            if leads or (is_elliptical(utterance, other.binding) and one.binding.tool is other.binding.tool):
                other.timing, other.timed = one.timing, [(body(utterance.text, span(other.clause))[0],) * 2]
            elif (
                one.is_change
                and not utterance.toolbox.is_built_in(one.binding.tool)
                and find(other.lead, "sequences")
            ):
                other.binding.clause = replace(other.binding.clause, sure=False)
    for one, other in pairs[::-1]:
        is_listed = other.binding and is_elliptical(utterance, other.binding) and "," not in other.lead
        if (
            is_listed
            and one.timing == NOW
            and one.is_change == other.is_change
            and not find(one.words, "now")
        ):
            one.timing = other.timing


def _attach_conditions(utterance: Utterance, parts: list[_Part]) -> None:
    active: tuple[Condition, ...] = ()
    last: tuple[Condition, ...] = ()
    """What an "otherwise" would answer."""
    waits = False
    told = [part for part in parts if part.is_condition or part.is_request]
    for index, part in enumerate(told):
        before = told[index - 1] if index else None
        goes_on = find(part.lead, "sequences") or (before and before.is_condition and part.is_change)
        if (part.opens_sentence and not goes_on) or find(part.lead, "regardless"):
            active, waits = (), False
        if part.is_condition:
            guarded = _guarded_by_trailing(told, index)
            # In "try A, and do B if that fails", it is A that may fail.
            last_told = index - len(guarded) * bool(find(part.words, "failure", "success"))
            around = (*told[:last_told][::-1], *told[index + 1 :][:1])
            others = [(other.binding, other.test) for other in around if other.binding]
            found = conditions_of(
                utterance,
                part.clause,
                part.binding,
                part.test,
                others,
                last if before and before.conditions else (),
            )
            if before and before.is_condition and find(part.lead, "alternatives"):
                found = (replace(found[0], is_alternative=True), *found[1:])
            is_second = bool(before and before.is_condition)
            last, waits = (*last, *found) if is_second else found, _waits(utterance, part.clause)
            active = () if guarded else last
            for other in guarded:
                _guard(other, (*other.conditions, *found), waits)
        else:
            # In 除非 A,否则 B the "otherwise" only repeats the "unless".
            if part.clause.role == "else" and not (before and before.clause.role == "unless" and active):
                active, waits = negated(last), False
            _guard(part, active, waits)


def _waits(utterance: Utterance, condition: Clause) -> bool:
    """A plain "if" about how things are is settled now."""
    is_plain = utterance.find(span(condition), "ifs") and not utterance.find(span(condition), "events")
    return condition.role == "whenever" and not is_plain


def _guard(part: _Part, conditions: tuple[Condition, ...], waits: bool) -> None:
    is_reminder = bool(part.binding and part.binding.tool.name == "remind") and part.timing == NOW
    if (waits or is_reminder) and conditions:
        part.timing, conditions = replace(part.timing, whenever=conditions[-1]), conditions[:-1]
    part.conditions = conditions


def _guarded_by_trailing(told: list[_Part], index: int) -> list[_Part]:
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


def _intents(utterance: Utterance, part: _Part, check: Check, index: int) -> list[Intent]:
    binding, clause = part.binding, part.clause
    if part.is_condition:
        return []
    if binding is None:
        act: Act = (
            "order" if opening(part.words, "changing_verbs", at=skip(part.words, "wishes")) else "question"
        )
        return [
            Intent(act if part.is_request else _ACTS[clause.role], part.words, conditions=part.conditions)
        ]
    intent = Intent(
        "order" if part.is_change else "question", part.words, None, "to", part.conditions, part.timing
    )
    intent = replace(
        intent,
        is_sure=binding.clause.sure,
        when=" ".join(map(utterance.said, part.timed)).strip(),
        borrows=tuple(argument.name for argument in open_subjects(utterance, binding)),
        leans=bool(find(part.lead, "sequences", "afters") or find(part.words, "pronouns")),
    )
    if part.is_change:
        doubt = check.doubt(binding, index, is_deferred=bool(part.conditions) or part.timing != NOW)
        if doubt and is_question(part.words) and not find(part.words, "favours"):
            return [Intent("question", part.words)]  # To offer a change would be no answer.
        intent = _stepping(utterance, replace(intent, doubt=doubt, left_out=check.left_out(binding)), binding)
    else:
        intent = replace(
            intent,
            left_out=check.left_out(binding),
            test=() if part.test.rival else tuple(part.test.comparisons),
        )
    return [replace(intent, call=call) for call in binding.calls]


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
