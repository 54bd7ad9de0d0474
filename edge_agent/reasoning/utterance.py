"""A request as readers and binding see it: its text, its marks and the turn before it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Recurrence
from edge_agent.reasoning.jobs import scheduler_in
from edge_agent.tools.pack import BuiltInPack
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tools.vocabulary import find
from edge_agent.types import Call, JsonObject

USED = "used"
"""A key in `Clause.words` that fills no argument: it says that the reader has accounted for these words."""


@dataclass(frozen=True)
class LastTurn:
    call: Call | None = None
    facts: JsonObject = field(default_factory=dict)
    """What it was about and what it found, by name."""
    is_unclear: bool = False
    """We had to ask what it meant."""


@dataclass(frozen=True)
class Utterance:
    context: Context
    toolbox: Toolbox
    last: LastTurn = field(default_factory=LastTurn)

    @property
    def text(self) -> str:
        return self.context.question

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        """By their start, and the longest first. Those that overlap are readings of the same words."""
        from edge_agent.language.marking import mark  # A cached answer needs no marks.

        packs = (pack for pack in self.toolbox.packs if isinstance(pack, BuiltInPack))
        theirs = (found for pack in packs if pack.mark for found in pack.mark(self.context))
        ours = mark(self.text, self.context.now)
        if any(map(is_time, ours)) and self.home_now.tzinfo is not self.context.now.tzinfo:
            ours = mark(self.text, self.home_now)
        return tuple(sorted((*_with_days_meant(self.text, ours), *theirs), key=lambda m: (m.start, -m.end)))

    @cached_property
    def home_now(self) -> datetime:
        """The box's clock may be in another zone than the home, or in one without its summer time."""
        scheduler, now = scheduler_in(self.toolbox), self.context.now
        return now.astimezone(scheduler.zone(self.context)) if scheduler else now

    def marks_in(self, stretch: Stretch, taken: Iterable[Stretch] = ()) -> list[Mark]:
        """Those that touch `stretch`, and none of `taken`."""
        touching, taken = (m for m in self.marks if touches(m, [stretch])), list(taken)
        return [m for m in touching if not touches(m, taken)]

    def said(self, stretch: Stretch) -> str:
        return self.text[stretch[0] : stretch[1]]

    def find(self, stretch: Stretch, *kinds: str) -> list[Stretch]:
        return find(self.text, *kinds, within=stretch)


def _with_days_meant(text: str, marks: Sequence[Mark]) -> Iterator[Mark]:
    """ "That day" is the day named before it, and only failing that today."""
    pointers, meant = find(text, "that_day"), None
    for found in marks:
        moment = found.value
        if isinstance(moment, Moment) and moment.day and meant and touches(found, pointers):
            ahead = meant - moment.day
            end = moment.end and moment.end + ahead
            found = replace(found, value=replace(moment, day=meant, at=moment.at + ahead, end=end))
        elif isinstance(moment, Moment) and moment.day:
            meant = moment.day
        yield found


def span(found: Mark | Clause) -> Stretch:
    return found.start, found.end


def touches(found: Mark | Stretch, stretches: Iterable[Stretch]) -> bool:
    first, last = span(found) if isinstance(found, Mark) else found
    return any(start < last and first < end for start, end in stretches)


def is_time(found: Mark) -> bool:
    return isinstance(found.value, Duration | Moment | Recurrence)
