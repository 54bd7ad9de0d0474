"""A request's clauses, each with its binding and its timing."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.reasoning.binding.binder import bind
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.comparisons import Criterion, criterion_in
from edge_agent.reasoning.binding.sharing import is_elliptical
from edge_agent.reasoning.reading import Condition, Timing
from edge_agent.reasoning.rules.cutting import CONDITIONS, body
from edge_agent.reasoning.timing import NOW, is_appointment, timing_of
from edge_agent.reasoning.utterance import Utterance, span, touches
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.vocabulary import find, is_named

_STOPS = tuple(".!?;。")


@dataclass
class BoundPart:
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


def part_of(utterance: Utterance, clause: Clause) -> BoundPart:
    text = utterance.text
    start, end = body(text, span(clause))
    lead = text[len(text[: clause.start].rstrip(" ,.!?;。、")) : start]
    part = BoundPart(clause, text[start:end].rstrip(".!。") or utterance.said(span(clause)), lead)
    tool = utterance.toolbox.tools.get(clause.tool or "")
    if part.is_condition or (tool and tool.read_only and not utterance.toolbox.is_built_in(tool)):
        part.test = criterion_in(utterance, (start, end))
    if tool:
        is_argument = not part.is_condition and any(a.kind == "amount" for a in arguments_of(tool).values())
        part.binding = bind(utterance, clause, () if is_argument else part.test.used)
        _time(utterance, part, part.binding)
    return part


def _time(utterance: Utterance, part: BoundPart, binding: Binding) -> None:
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


def share_timing(utterance: Utterance, parts: list[BoundPart]) -> None:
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
