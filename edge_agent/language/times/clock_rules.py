"""The part of the grammar that reads clock times and parts of a day."""

from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

from edge_agent.language.times import days, hours
from edge_agent.language.times.chart import Grammar, flipped, same


def add_clock_rules(g: Grammar) -> None:
    _clocks(g)
    _parts(g)


def _clocks(g: Grammar) -> None:
    g.add("BARE_CLOCK", hours.bare, "NUMBER")
    g.add("BARE_CLOCK", lambda h, m: hours.bare(h, m) if m >= 10 else None, "SPELT -? SPELT")
    g.add("BARE_CLOCK", hours.bare, worded="clock_with_zero")
    g.add("BARE_CLOCK", hours.digital, "DIGITS .? DIGITS")
    g.add("CLOCK", hours.digital, "DIGITS : DIGITS", "DIGITS : DIGITS : DIGITS", worded="clock_with_letter")
    g.add("CLOCK", hours.bare, worded="hundred_hours")
    g.add("CLOCK", lambda text: hours.compact(text) if len(text) == 4 else None, worded="four_digit_clock")
    g.add("CLOCK", hours.clock, "NUMBER OCLOCK", worded="clock")
    g.add("CLOCK", lambda hour: hours.clock(hour, 30), worded="half_past")
    g.add("CLOCK", lambda hour, quarters: hours.clock(hour, 15 * quarters), worded="quarters_past")
    g.add("CLOCK", hours.with_meridiem, "CLOCK|BARE_CLOCK MERIDIEM")
    g.add("CLOCK", lambda n, half: hours.with_meridiem(hours.clock(n), half), "NUMBER MERIDIEM")
    g.add("COMPACT", hours.compact, "DIGITS")
    g.add("CLOCK", hours.with_meridiem, "COMPACT MERIDIEM")
    g.add("CLOCK", hours.instants, "NAMED_HOUR")
    g.add("CLOCK", lambda n, hour: hours.instants(hour) if n == 12 else None, "NUMBER OCLOCK? NAMED_HOUR")
    g.add("CLOCK", same, "CLOCK THEREABOUTS", worded="at_clock")
    g.add("TIME_ZONE", ZoneInfo, "ZONE")
    g.add("TIME_ZONE", lambda name, count: _offset_zone(name, count), "ZONE + NUMBER")
    g.add("TIME_ZONE", lambda name, count: _offset_zone(name, -count), "ZONE - NUMBER")
    # "Around 20" is a temperature, so only an hour of the twelve-hour dial is taken for a time.
    g.add("DIAL_CLOCK", lambda clock: clock if len(clock.readings) == 2 else None, "BARE_CLOCK")
    g.add("CLOCK", same, worded="around_clock")
    g.add("MINUTES", same, worded="minutes")
    g.add("CLOCK", hours.nudged, worded="minutes_past")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), worded="minutes_to")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), worded="round_minutes_to")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), worded="minutes_short_of")
    g.add("CLOCK", lambda clock, m: hours.nudged(-m, clock), worded="clock_less_minutes")


def _offset_zone(name: str, count: int) -> timezone | None:
    return timezone(timedelta(hours=count)) if name == "UTC" and abs(count) <= 14 else None


def _parts(g: Grammar) -> None:
    g.add(
        "PART",
        hours.part,
        "PART_NAME TRAILING?",
        "SHY_PART TRAILING",
        "SHY_PART PERIOD_WORD",
        worded="at_shy_part",
    )
    g.add("PART", same, "PART PERIOD_WORD|THEREABOUTS", worded="in_part")
    g.add("PART", lambda part: hours.edge(2, part), worded="late_in_part")
    g.add("PART", hours.edge, worded="edge_of_part")
    g.add("PART", lambda which: hours.edge(which, hours.part("6-24")), worded="edge_of_day")
    g.add("INSTANT", same, "CLOCK")
    g.add("INSTANT", hours.narrowed, "PART AT? CLOCK", worded="part_then_clock")
    g.add("INSTANT", flipped(hours.narrowed), worded="clock_then_part")
    g.add("LIMIT", same, "INSTANT|PART|BARE_CLOCK")
    g.add("LIMIT", hours.part, "SHY_PART")
    g.add("OFFSET_CLOCK", lambda length, clock: _shifted(length * -1, clock), worded="length_before_clock")
    g.add("OFFSET_CLOCK", _shifted, worded="length_after_clock")
    g.add("OFFSET_CLOCK", lambda clock, length: _shifted(length * -1, clock), worded="clock_less_length")
    g.add("OFFSET_CLOCK", flipped(_shifted), worded="clock_plus_length")
    g.add("INSTANT", same, worded="at_offset_clock")
    g.add("SPAN", hours.between, "FROM LIMIT TO LIMIT", worded="span")
    g.add("SPAN", hours.between, "INSTANT TO BARE_CLOCK", worded="span_to_clock")
    g.add("SPAN", _about_then, worded="one_hour_or_the_next")
    g.add("BARE_SPAN", hours.between, "BARE_CLOCK TO BARE_CLOCK")
    g.add("TIMED", same, "INSTANT|SPAN")
    g.add("TIMED", hours.narrowed, "PART SPAN|BARE_SPAN")
    g.add("TIMED", flipped(hours.narrowed), worded="span_then_part")
    g.add("TIMED", lambda timed, zone: timed._replace(zone=zone), worded="clock_then_zone")
    g.add("TIMED", lambda zone, timed: timed._replace(zone=zone), "TIME_ZONE TIMED")
    g.add("HOURS", same, "TIMED|PART")
    g.add("OPEN_HOURS", hours.after, worded="after_hours")
    g.add("OPEN_HOURS", hours.before, worded="before_hours")
    g.add("OPEN_HOURS", lambda bounds: hours.after(hours.part(bounds)), worded="after_sun")
    g.add("OPEN_HOURS", lambda bounds: hours.before(hours.part(bounds)), worded="before_sun")
    g.add("HOURS_UNTIL", hours.before, "UNTIL LIMIT")
    g.add("DAY_PART", lambda part: (0, part), worded="this_part")
    g.add("DAY_PART", lambda words: (int(words.split()[0]), hours.part(words.partition(" ")[2])), "NEAR_PART")
    g.add(
        "DAY_PART",
        lambda n, p: (p[0], hours.edge(n, p[1])) if _is_part(p[1]) else None,
        "EARLY_LATE DAY_PART",
    )
    g.add("DAY_PART", at_clock, "DAY_PART AT? TIMED", worded="day_part_then_clock")
    g.add("DAY_PART", flipped(at_clock), "TIMED|BARE_CLOCK|BARE_SPAN DAY_PART")
    g.add("DAY_PART", _open_part, "DAY_PART AT? OPEN_HOURS|HOURS_UNTIL|PART")
    g.add("DAY_PART", flipped(_open_part), "OPEN_HOURS|PART DAY_PART")


def _shifted(length: days.CalendarLength, clock: hours.Hours) -> hours.Hours | None:
    return None if length.days or length.months else hours.shifted(length.seconds / 3600, clock)


def _about_then(hour: int, following: int) -> hours.Hours | None:
    """六七点."""
    return hours.between(hours.clock(hour), hours.clock(hour + 2)) if following == hour + 1 else None


def at_clock(day_part: tuple[int, hours.Hours], clock: hours.Hours) -> tuple[int, hours.Hours] | None:
    return (day_part[0], hours.narrowed(day_part[1], clock)) if _is_part(day_part[1]) else None


def _is_part(time_of_day: hours.Hours) -> bool:
    return time_of_day.kind == "part" and bool(time_of_day.readings)


def _open_part(day_part: tuple[int, hours.Hours], limit: hours.Hours) -> tuple[int, hours.Hours] | None:
    """Tonight after 9: what the two have in common."""
    if not _is_part(day_part[1]):
        return None
    if limit.is_sun:
        return day_part[0], limit
    start, end = day_part[1].readings[0]
    shared = [(max(a, start), min(b, end)) for a, b in sorted(limit.readings) if a < end and b > start]
    if not shared and limit.is_named and limit.readings[0][0] + 24 < end:  # the small hours tonight
        return day_part[0], limit._replace(readings=tuple((a + 24, b + 24) for a, b in limit.readings))
    narrowest = min(shared, key=lambda span: (span[0] == start, span[1] - span[0]), default=None)
    return narrowest and (day_part[0], hours.within(day_part[1], *narrowest))
