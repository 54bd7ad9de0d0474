"""Times of day, before they are given a date."""

from typing import NamedTuple

from edge_agent.language.times.period import Kind

SHORT_RANGE_HOURS = 4


class Hours(NamedTuple):
    # Start and end, likeliest reading first: "at 8" has two, "25:00" none. Past 24 is the next morning.
    # A clock time starts and ends at the same instant.
    readings: tuple[tuple[float, float], ...]
    kind: Kind = "hour"


def part(bounds: str) -> Hours:
    start, end = map(float, bounds.split("-"))
    return Hours(((start, end),), "part")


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


def narrowed(around: Hours, hours: Hours) -> Hours:
    """Pick the reading that suits a part of the day: "2 at night" is 02:00 the next morning."""
    begins, ends = around.readings[0]
    earliest = 17 if begins >= 17 else min(begins, 12) - 1 if ends > 12 else min(begins, 1)
    for shift in (0, 24, -24):
        for start, end in hours.readings:
            if earliest <= start + shift < earliest + 12:
                return Hours(((start + shift, end + shift),), hours.kind)
    shift = 24 if ends > 24 else 0
    return Hours(tuple((a + shift, b + shift) if a < 12 else (a, b) for a, b in hours.readings), hours.kind)


def edge(which: int, whole: Hours) -> Hours:
    """The early (0), middle (1) or late (2) half of a part of the day."""
    start, end = whole.readings[0]
    quarter = (end - start) / 4
    return Hours(((round(start + which * quarter), round(start + (which + 2) * quarter)),), "part")


def between(first: Hours, last: Hours) -> Hours:
    pairs = []
    for start, _ in first.readings:
        ends = [end + shift for _, end in last.readings for shift in (0, 24) if end + shift > start]
        if ends:
            pairs.append((start, min(ends)))
    return _ranges(sorted(pairs, key=lambda pair: pair[1] - pair[0]))


def before(hours: Hours) -> Hours:
    return _ranges([(0, start or 24) for start, _ in hours.readings])


def after(hours: Hours) -> Hours:
    """Until midnight, or until morning if it is already late."""
    starts = [end if end < 24 else start for start, end in hours.readings]
    return _ranges([(start, 24 if start < 22 else 30) for start in starts])


def _ranges(pairs: list[tuple[float, float]]) -> Hours:
    is_short = bool(pairs) and pairs[0][1] - pairs[0][0] <= SHORT_RANGE_HOURS
    return Hours(tuple(pairs), "hour" if is_short else "part")
