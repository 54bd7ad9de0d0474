"""Times of day, before they are given a date."""

from datetime import tzinfo
from typing import NamedTuple, cast

from edge_agent.language.times.period import Kind, SunEvent

SHORT_RANGE_HOURS = 4


class Sun(NamedTuple):
    event: SunEvent
    offset: float = 0  # in hours


class Hours(NamedTuple):
    # Start and end, likeliest reading first: "at 8" has two, "25:00" none. Past 24 is the next morning.
    # A clock time starts and ends at the same instant.
    readings: tuple[tuple[float, float], ...]
    kind: Kind = "hour"
    # Where the sun's times are known, they take the place of the start or the end.
    sun: tuple[Sun | None, Sun | None] = (None, None)
    zone: tzinfo | None = None
    is_named: bool = False  # "the evening", as opposed to "6 to 12"

    @property
    def is_instant(self) -> bool:
        return bool(self.readings) and all(start == end for start, end in self.readings)

    @property
    def is_sun(self) -> bool:
        """Whether it is sunrise or sunset itself, or so long from one."""
        return self.sun[0] is not None and self.sun[0] == self.sun[1]


def part(bounds: str) -> Hours:
    """Its hours, and any events that they stand for: "6-12", "18-30 - sunrise", "4-7 sunrise sunrise"."""
    span, *events = bounds.split()
    start, end = map(float, span.split("-"))
    first, last = (None if event == "-" else Sun(cast(SunEvent, event)) for event in events or "--")
    return Hours(((start, end),), "part", (first, last), is_named=True)


def instants(*hours: float) -> Hours:
    return Hours(tuple((hour, hour) for hour in hours))


def clock(hour: int, minute: float = 0) -> Hours:
    """With no am or pm, 1 to 5 are likelier in the afternoon and 6 to 11 in the morning."""
    if hour > 24 or minute > 59:
        return instants()
    exact = hour + minute / 60
    if hour == 0 or hour > 12:
        return instants(exact)
    return instants(exact + 12, exact) if hour <= 5 else instants(exact, exact + 12)


def digital(hour: str, minute: str, second: str = "00") -> Hours | None:
    if len(hour) > 2 or len(minute) != 2 or len(second) != 2:
        return None
    either = clock(int(hour), int(minute))
    return Hours(tuple(sorted(either.readings)[:1])) if hour.startswith("0") else either


def compact(digits: str) -> Hours | None:
    """The 530 of "530pm"."""
    return digital(digits[:-2], digits[-2:]) if len(digits) in (3, 4) else None


def bare(hour: int, minute: int = 0) -> Hours | None:
    """Numbers that are a time only if they can be one: "at 5", but not "at 40"."""
    return clock(hour, minute) if hour <= 24 and minute < 60 else None


def with_meridiem(hours: Hours, offset: int) -> Hours:
    """A time past 12 needs no am or pm, and keeps its value whichever it is given."""
    if len(hours.readings) == 1 and hours.readings[0][0] >= 13:
        return hours
    return instants(*(start % 12 + offset for start, _ in hours.readings[:1]))


def nudged(minutes: float, hours: Hours) -> Hours | None:
    return instants(*(start + minutes / 60 for start, _ in hours.readings)) if abs(minutes) < 60 else None


def shifted(by: float, hours: Hours) -> Hours | None:
    """An hour before noon, half an hour after sunset."""
    if not (hours.is_instant or hours.is_sun) or not 0 < abs(by) < 24:
        return None
    first, last = (sun and sun._replace(offset=sun.offset + by) for sun in hours.sun)
    return hours._replace(readings=tuple((a + by, b + by) for a, b in hours.readings), sun=(first, last))


def narrowed(around: Hours, hours: Hours) -> Hours:
    """Pick the reading that suits a part of the day: "2 at night" is 02:00 the next morning."""
    begins, ends = around.readings[0]
    earliest = 17 if begins >= 17 else min(begins, 12) - 1 if ends > 12 else min(begins, 1)
    for shift in (0, 24, -24):
        for start, end in hours.readings:
            if earliest <= start + shift < earliest + 12:
                return hours._replace(readings=((start + shift, end + shift),))
    shift = 24 if ends > 24 else 0
    return hours._replace(
        readings=tuple((a + shift, b + shift) if a < 12 else (a, b) for a, b in hours.readings)
    )


def edge(which: int, whole: Hours) -> Hours:
    """The early (0), middle (1) or late (2) half of a part of the day."""
    start, end = whole.readings[0]
    quarter = (end - start) / 4
    return within(whole, round(start + which * quarter), round(start + (which + 2) * quarter))


def within(whole: Hours, start: float, end: float) -> Hours:
    """Some of a part of the day. An end of the whole that it shares still follows the sun."""
    first, last = whole.readings[0]
    sun = (whole.sun[0] if start == first else None, whole.sun[1] if end == last else None)
    return Hours(((start, end),), "part", sun, is_named=True)


def between(first: Hours, last: Hours) -> Hours:
    pairs = []
    for start, _ in first.readings:
        ends = [end + shift for _, end in last.readings for shift in (0, 24) if end + shift > start]
        if ends:
            pairs.append((start, min(ends)))
    pairs.sort(key=lambda pair: pair[1] - pair[0])
    is_settled = len(last.readings) == 1  # from 6 to 8pm
    return _ranges(pairs[:1] if is_settled else pairs)._replace(
        sun=(first.sun[0], last.sun[1]), zone=first.zone or last.zone
    )


def before(hours: Hours) -> Hours:
    spans = [(0.0, (start + end) // 2 if hours.is_sun else start or 24) for start, end in hours.readings]
    return _ranges(spans)._replace(sun=(None, hours.sun[0]), zone=hours.zone)


def after(hours: Hours) -> Hours:
    """Until midnight, or until morning if it is already late."""
    starts = [end if end < 24 else start for start, end in hours.readings]
    is_late = bool(starts) and min(starts) >= (17 if hours.is_sun else 22)
    spans = _ranges([(start, 30 if is_late or start >= 22 else 24) for start in starts])
    dawn = Sun("sunrise") if is_late else None
    return spans._replace(sun=(hours.sun[1] if hours.is_sun else None, dawn), zone=hours.zone)


def _ranges(pairs: list[tuple[float, float]]) -> Hours:
    is_short = bool(pairs) and pairs[0][1] - pairs[0][0] <= SHORT_RANGE_HOURS
    return Hours(tuple(pairs), "hour" if is_short else "part")
