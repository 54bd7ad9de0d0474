"""A job: a checked intent and what sets it off.

Its times are in UTC, because Python compares and subtracts two times of one zone by their clock faces.
"""

from dataclasses import dataclass
from datetime import datetime, time, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

from edge_agent.language.marks import Recurrence
from edge_agent.reasoning.reading import Condition, Intent
from edge_agent.types import Call, JsonObject, Language
from edge_agent.weather.places.place import Place

Kind = Literal["timer", "reminder", "change", "ending", "briefing"]
"""An `ending` is the "off" of "for a while", and a `briefing` any read."""
ZoneName = str | int | None
"""An IANA name, seconds east of UTC, or None for the box's own zone."""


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
    text: str = ""
    """The action and its trigger, for lists."""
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

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(zone_named(self.zone))

    def to_json(self, now: datetime) -> JsonObject:
        upcoming = max(self.due, now) if self.watch else self.due
        upcoming += timedelta(microseconds=999_999)  # So that it is due at the second that is shown.
        return {
            "id": str(self.id),
            "kind": "watch" if self.watch else self.kind,
            "text": self.text,
            "next": self.local(upcoming).isoformat(timespec="seconds"),
        }


def zone_named(name: ZoneName) -> tzinfo:
    if name is None:
        from dateutil.tz import tzlocal

        return tzlocal()
    return ZoneInfo(name) if isinstance(name, str) else timezone(timedelta(seconds=name))
