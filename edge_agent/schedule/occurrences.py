"""When a repeating job comes round, by the home's clock and sun."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice

from dateutil.rrule import rrulestr
from dateutil.tz import resolve_imaginary

from edge_agent.language.marks import Moment, Recurrence
from edge_agent.schedule.home import zone_named
from edge_agent.schedule.job import Job, Repeat, Undo
from edge_agent.weather.answers.spell import sun_event
from edge_agent.weather.places.place import Place

_STEPS_S = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600}
_LONGEST_POLAR_NIGHT_DAYS = 200
_MARGIN = timedelta(days=2)
"""More than a change of the clocks or an offset from the sun can move an occurrence."""


def next_after(job: Job, moment: datetime) -> datetime | None:
    """The first occurrence that is later than `moment`, or None if there are no more."""
    found = _first_after(job.repeat, zone_named(job.zone), moment) if job.repeat else None
    return None if found and job.expires and found > job.expires else found


def rule_parts(recurrence: Recurrence) -> dict[str, str]:
    return dict(part.split("=", 1) for part in recurrence.rule.split(";"))


def counts_time(recurrence: Recurrence) -> bool:
    """Whether it comes every so many hours or minutes, and so needs no time of day."""
    return rule_parts(recurrence)["FREQ"] in _STEPS_S


def on_the_clock(day: date, clock: time, zone: tzinfo) -> datetime:
    """A time that the clocks skip comes an hour later, and one that they repeat comes the first time."""
    return resolve_imaginary(datetime.combine(day, clock, zone)).astimezone(UTC)


def next_on_the_clock(clock: time, after: datetime, zone: tzinfo) -> datetime:
    today = after.astimezone(zone).date()
    moments = (on_the_clock(today + timedelta(days), clock, zone) for days in range(3))
    return next(moment for moment in moments if moment > after)


def next_by_the_sun(moment: Moment, place: Place, now: datetime) -> datetime | None:
    """None if the sun does not rise or set on the day that is meant."""
    today = now.astimezone(zone_named(place.timezone)).date()
    days = [moment.day] if moment.day else [today, today + timedelta(1)]
    found = [event for day in days if (event := _by_the_sun(moment, place, day))]
    return next((event for event in found if event > now), found[-1] if moment.day and found else None)


def end_of(undo: Undo, zone: tzinfo, occurrence: datetime, now: datetime) -> datetime:
    return next_on_the_clock(undo.clock, occurrence, zone) if undo.clock else now + undo.after


def _first_after(repeat: Repeat, zone: tzinfo, moment: datetime) -> datetime | None:
    parts = rule_parts(repeat.recurrence)
    if counts_time(repeat.recurrence) and parts.keys() <= {"FREQ", "INTERVAL"}:
        # "Every two hours" means hours that pass, also on the night when the clocks change.
        step = timedelta(seconds=_STEPS_S[parts["FREQ"]] * int(parts.get("INTERVAL", 1)))
        return repeat.start + step * max(0, (moment - repeat.start) // step + 1)
    return next((found for found in _from(repeat, zone, moment) if found > moment), None)


def _from(repeat: Repeat, zone: tzinfo, moment: datetime) -> Iterator[datetime]:
    start, since = (one.astimezone(zone).replace(tzinfo=None) for one in (repeat.start, moment - _MARGIN))
    walls = rrulestr(repeat.recurrence.rule, dtstart=start, ignoretz=True).xafter(since)
    if not repeat.place:
        return (on_the_clock(wall.date(), wall.time(), zone) for wall in walls)
    days = islice(walls, _LONGEST_POLAR_NIGHT_DAYS)
    return filter(None, (_by_the_sun(repeat.recurrence, repeat.place, wall.date()) for wall in days))


def _by_the_sun(timing: Moment | Recurrence, place: Place, day: date) -> datetime | None:
    event = sun_event(place, day, timing.sun or "sunset")
    return event and event.astimezone(UTC) + timing.offset
