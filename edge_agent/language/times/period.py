"""The stretch of time that a question is about."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple

Kind = Literal["now", "hour", "part", "day", "days"]
SunEvent = Literal["sunrise", "sunset"]
SunTimes = Callable[[date, SunEvent], datetime | None]
"""None where the sun does not rise or set that day."""

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


class Period(NamedTuple):
    start: datetime
    end: datetime  # exclusive
    kind: Kind  # hour: a clock time or a short range; part: part of a day; days: several
    valid_until: datetime  # from then on, the same words could mean another period
    ends_at_sunrise: bool = False


def now_period(now: datetime) -> Period:
    """The current hour."""
    start = now.replace(minute=0, second=0, microsecond=0)
    end = later(start, HOUR)
    return Period(start, end, "now", end)


def day_period(now: datetime, offset_days: int = 0) -> Period:
    """One whole calendar day, counted from today."""
    day = now.date() + offset_days * DAY
    return days_period(day, day, now)


def days_period(first: date, last: date, now: datetime) -> Period:
    kind: Kind = "day" if first == last else "days"
    return Period(at(first, 0, now.tzinfo), at(last, 24, now.tzinfo), kind, next_midnight(now))


def next_midnight(now: datetime) -> datetime:
    return at(now.date(), 24, now.tzinfo)


def at(day: date, hours: float, zone: tzinfo | None) -> datetime:
    """What the wall clock calls `hours` on `day`; 30 is 06:00 the day after. A skipped time moves on."""
    return later(datetime.combine(day, time(), zone) + timedelta(minutes=round(hours * 60)), timedelta())


def later(moment: datetime, elapsed: timedelta) -> datetime:
    """Add elapsed time; plain addition would count the wall clock across a daylight-saving change."""
    return (moment.astimezone(UTC) + elapsed).astimezone(moment.tzinfo)
