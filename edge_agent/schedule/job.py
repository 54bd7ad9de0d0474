"""A job: a checked intent and what sets it off.

Its times are in UTC, because Python compares and subtracts two times of one zone by their clock faces.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from typing import Literal

from edge_agent.language.marks import Recurrence
from edge_agent.reasoning.reading import Condition, Intent
from edge_agent.schedule.home import ZoneName, zone_named
from edge_agent.types import Call, Language
from edge_agent.weather.places.place import Place

Kind = Literal["timer", "reminder", "change", "ending", "briefing"]
"""An `ending` is the "off" of "for a while", and a `briefing` any read."""


@dataclass(frozen=True)
class Repeat:
    recurrence: Recurrence
    """Its rule holds the time of day, unless the sun gives that or the rule counts hours or minutes."""
    start: datetime
    place: Place | None = None
    """Whose sun it follows."""


@dataclass(frozen=True)
class Undo:
    """What ends a change that is to last a while."""

    call: Call
    action: str
    after: timedelta
    clock: time | None = None
    """Set for "until six", which holds however late the change began."""
    translations: dict[Language, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Watch:
    condition: Condition
    is_once: bool = False
    is_met: bool = False
    """As of the last look that settled it."""
    event_end: datetime | None = None
    """Of the last forecast event that it told of, like `severity`."""
    severity: float | None = None


@dataclass(frozen=True)
class Job:
    kind: Kind
    user: str
    language: Language
    intent: Intent
    """Without its timing."""
    action: str
    """What it does, in the user's language: a reminder's text, a timer's name, "water bed 2"."""
    due: datetime
    """For a watch, when it starts to look."""
    seen_at: datetime
    """When it was set or last moved on. A clock that shows less has gone back."""
    zone: ZoneName
    translations: dict[Language, str] = field(default_factory=dict)
    """Of `action`, where we worded it and the user did not."""
    id: int = 0
    sun: str | None = None
    """The event that gave a single job its time."""
    repeat: Repeat | None = None
    watch: Watch | None = None
    undo: Undo | None = None
    expires: datetime | None = None
    """The end of the repeating or watching."""
    has_complained: bool = False
    """The user has been told what stands in its way, and is not told again."""
    due_by_wrong_clock: datetime | None = None
    """A timer or an ending must come even if the clock has gone back and is never set right."""
    leap: tuple[datetime, datetime] | None = None
    """The last long stretch that it passed over, in case the clock had only run ahead."""

    @property
    def tools(self) -> list[str]:
        """All that it may call when it fires."""
        calls = [condition.read for condition in self.intent.conditions]
        calls += [self.watch.condition.read] if self.watch else []
        if self.kind not in ("timer", "reminder") and self.intent.call:
            calls += [self.intent.call, *([self.undo.call] if self.undo else ())]
        return [call.tool for call in calls]

    def in_language(self, language: Language) -> "Job":
        """For a reader of another language than it was set in."""
        undo = self.undo and replace(self.undo, action=self.undo.translations.get(language, self.undo.action))
        return replace(
            self, language=language, action=self.translations.get(language, self.action), undo=undo
        )

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(zone_named(self.zone))
