"""How time words combine. The words, and the patterns that hold any, are in each language's times.toml.

DOW (a weekday), DOM (a day of the month), DATE and SEASONAL recur, so a larger period can hold them.
DAY, WEEK, MONTH and YEAR all end up as DAYS. HOURS is a time of day, and TIMED one with a clock time in it.
TIME is a whole expression. So is RANGE, which gives way to it: "10am to noon on Monday" is all on Monday.
A TIME that touches a VETO is thrown out, unless it is longer and holds all of it.
"""

from datetime import timedelta, timezone
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from edge_agent.language.data import all_words
from edge_agent.language.times import days, holidays, hours, meanings
from edge_agent.language.times.chart import Grammar, flipped, same
from edge_agent.language.times.date_rules import UNITS, add_date_rules
from edge_agent.language.times.meanings import AtHours, Away, Until, Whole
from edge_agent.language.times.repeats import add_repeat_rules

Purpose = Literal["questions", "periods", "requests", "values"]
"""Times are found in whole questions and requests. Periods and values are read from words that are known to
be a time, where "sat" or "5" can be nothing else."""


@cache
def grammar(purpose: Purpose) -> Grammar:
    rules = _common().copy()
    for add_rules in {
        "questions": (_stretches, _vetoes, _unlisted),
        "periods": (_stretches, _loose),
        "requests": (add_repeat_rules, _timings, _vetoes, _request_vetoes),
        "values": (add_repeat_rules, _timings, _loose, _loose_lengths),
    }[purpose]:
        add_rules(rules)
    return rules


@cache
def _common() -> Grammar:
    worded: dict[str, list[str]] = {}
    for tables in all_words("times"):
        for name, patterns in tables["rules"].items():
            worded[name] = list(dict.fromkeys([*worded.get(name, ()), *patterns]))
    rules = Grammar(worded)
    for add_rules in (add_date_rules, _clocks, _parts, _times, _ranges):
        add_rules(rules)
    return rules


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
    g.add("DAY_PART", _at_clock, "DAY_PART AT? TIMED", worded="day_part_then_clock")
    g.add("DAY_PART", flipped(_at_clock), "TIMED|BARE_CLOCK|BARE_SPAN DAY_PART")
    g.add("DAY_PART", _open_part, "DAY_PART AT? OPEN_HOURS|HOURS_UNTIL|PART")
    g.add("DAY_PART", flipped(_open_part), "OPEN_HOURS|PART DAY_PART")


def _shifted(length: days.Length, clock: hours.Hours) -> hours.Hours | None:
    return None if length.days or length.months else hours.shifted(length.seconds / 3600, clock)


def _about_then(hour: int, following: int) -> hours.Hours | None:
    """六七点."""
    return hours.between(hours.clock(hour), hours.clock(hour + 2)) if following == hour + 1 else None


def _at_clock(day_part: tuple[int, hours.Hours], clock: hours.Hours) -> tuple[int, hours.Hours] | None:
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


def _times(g: Grammar) -> None:
    g.add("POINT", meanings.present, "NOW")
    g.add("POINT", lambda part: AtHours(days.from_anchor(0), part), worded="that_part")
    g.add("POINT", lambda part: AtHours(days.from_anchor(1), part), worded="part_after_that")
    g.add("POINT", lambda part: AtHours(days.from_anchor(-1), part), worded="part_before_that")
    g.add("POINT", lambda day: AtHours(day, hours.part("18-30 - sunrise")), worded="night_of_day")
    g.add("POINT", lambda day: AtHours(day, hours.part("5-9")), worded="morning_of_day")
    g.add(
        "POINT",
        lambda day, clock: AtHours(day, hours.narrowed(hours.part("18-30"), clock)),
        worded="night_of_day_at",
    )
    g.add(
        "POINT",
        lambda day, clock: AtHours(day, hours.narrowed(hours.part("5-9"), clock)),
        worded="morning_of_day_at",
    )
    g.add("POINT", _in_zone, "TIME_ZONE POINT")
    g.add("POINT", flipped(_in_zone), "POINT TIME_ZONE")
    g.add("POINT", Away, worded="at_length_ahead")
    g.add("POINT", Whole, "DAYS")
    g.add("POINT", meanings.undated, "HOURS")
    g.add("POINT", lambda day_part: meanings.relative_part(*day_part), "DAY_PART")
    g.add(
        "POINT",
        AtHours,
        "DAYS ,? EACH_DAY? AT? HOURS|OPEN_HOURS",
        "DAY HOURS_UNTIL",
        worded="days_about_clock",
    )
    g.add("POINT", AtHours, worded="iso_moment")
    g.add("POINT", flipped(AtHours), worded="hours_on_day")
    g.add("RANGE", flipped(AtHours), worded="hours_on_days")
    g.add("TIME", flipped(AtHours), worded="hours_on_weekdays")
    g.add("TIME", AtHours, "DOW_RANGE EACH_DAY HOURS", worded="weekdays_at_hours")
    g.add("POINT", flipped(AtHours), worded="about_clock_on_day")
    g.add(
        "POINT",
        lambda c, day, part: AtHours(day, hours.narrowed(part, c)),
        "DIAL_CLOCK NEAR|DOW PART",
        worded="clock_on_day_part",
    )
    g.add("POINT", lambda n, day, part: AtHours(day, hours.edge(n, part)), worded="edge_of_day_part")
    g.add("POINT", lambda n, day: AtHours(day, hours.edge(n, hours.part("0-24"))), worded="edge_on_day")
    g.add(
        "POINT", lambda dow, at, week: AtHours(days.within(week, dow), at), worded="weekday_at_hours_of_week"
    )
    g.add("TIME", lambda last: Until(last, is_through=True), "THROUGH POINT")
    g.add("TIME", Until, "UNTIL POINT")
    g.add("TIME", lambda clock: Until(meanings.undated(clock)), "UNTIL BARE_CLOCK")
    g.add("TIME", lambda bounds: Until(meanings.undated(hours.part(bounds))), "UNTIL SHY_PART")
    g.add("TIME", lambda clock, day: Until(AtHours(day, clock)), worded="until_clock_on_day")
    g.add("TIME", meanings.by, "BY POINT")
    g.add("TIME", lambda day: meanings.onwards(Whole(day)), "FROM? DAY ONWARDS")
    g.add("POINT", lambda day, name: AtHours(day, hours.part(name)), "SHY_DOW PART_NAME")
    g.add("POINT", lambda day: AtHours(day, hours.part("12-24")), worded="later_on_day")
    g.add("TIME", lambda period: meanings.since(Whole(period)), worded="earlier_in_period")
    g.add("POINT", meanings.same_time, worded="same_time")
    g.add("POINT", lambda shift, unit: Away(UNITS[unit] * shift), "SAME_TIME SHIFT UNIT")
    g.add("POINT", same, worded="around_point")
    g.add("POINT", _night_into, worded="night_into")
    g.add("TIME", meanings.earlier_today, "EARLIER")
    g.add("TIME", meanings.rest_of, worded="rest_of")
    g.add("RANGE", meanings.before, worded="before")
    g.add("TIME", same, "POINT")
    g.add("TIME", lambda limit: meanings.rest_of(meanings.undated(limit)), "OPEN_HOURS")
    g.add("TIME", meanings.following, worded="after_days")
    g.add("TIME", meanings.since, worded="since")


def _night_into(night: meanings.Meaning, _: days.Days) -> meanings.Meaning | None:
    """Saturday night into Sunday."""
    return night if isinstance(night, AtHours) and any(end > 24 for _, end in night.hours.readings) else None


def _in_zone(zone: ZoneInfo | timezone, meaning: meanings.Meaning) -> meanings.Meaning | None:
    is_timed = isinstance(meaning, AtHours) and not meaning.hours.is_named
    return (
        AtHours(meaning.days, meaning.hours._replace(zone=zone))
        if isinstance(meaning, AtHours) and is_timed
        else None
    )


def _ranges(g: Grammar) -> None:
    g.add("RANGE", meanings.spanning, "FROM? POINT TO POINT", worded="between_points")
    g.add("RANGE", meanings.spanning, worded="points_between")
    g.add("STRETCH", _to_day, "FROM? DATE TO DAY_NUMBER", worded="date_to_day")
    g.add("STRETCH", _from_day, worded="day_to_date")
    g.add("STRETCH", _from_day, "FROM? NUMBER TO DOM")
    g.add("DAY_NUMBERS", lambda a, b: (a, b) if 0 < a < b <= 31 else None, worded="day_to_day")
    g.add("STRETCH", lambda pair, month: _days_in(month, *pair), "DAY_NUMBERS OF? ONE_MONTH")
    g.add("STRETCH", _month_days, worded="days_in_numbered_month")
    g.add("DOW_RANGE", days.through, "FROM? DOW|SHY_DOW TO DOW|SHY_DOW")
    g.add("RANGE", Whole, "DOW_RANGE")
    g.add("STRETCH", days.in_week, "SHIFT DOW_RANGE")
    g.add("STRETCH", days.within, "WEEK DOW_RANGE")
    g.add("STRETCH", flipped(days.within), "DOW_RANGE OF? WEEK")
    g.add(
        "DOW_RANGE",
        lambda a, n: days.through(a, days.Weekday(n - 1)) if 0 < n < 7 else None,
        worded="weekday_to_number",
    )
    g.add("DAYS", flipped(days.within), "STRETCH ,? YEAR_NUMBER")
    g.add("TIME", meanings.coming, worded="coming_length")
    g.add("TIME", lambda unit: meanings.coming(UNITS[unit]), worded="coming_unit")
    g.add("TIME", lambda: meanings.coming(UNITS["hour"]), worded="next_hour")
    g.add("TIME", same, "TIME THEREABOUTS")
    g.add("TIME", meanings.gone, worded="past_length")
    g.add("TIME", lambda unit: meanings.gone(UNITS[unit]), worded="past_unit")
    g.add("TIME", meanings.from_now, worded="within_length")
    g.add("TIME", lambda unit: meanings.from_now(UNITS[unit]), worded="within_unit")
    g.add("TIME", meanings.from_now, worded="these_days")
    g.add("TIME", lambda count: meanings.from_now(UNITS["day"] * count), "SOME_DAYS")
    g.add("TIME", _nights, worded="coming_nights")


def _nights(count: float) -> meanings.Meaning | None:
    if count < 1:
        return None
    return AtHours(
        days.through(days.FromToday(0), days.FromToday(int(count) - 1)), hours.part("18-30 - sunrise")
    )


def _stretches(g: Grammar) -> None:
    """In a question these are periods. In an order they are durations, or vague."""
    g.add("TIME", meanings.from_now, "LENGTH")
    g.add("TIME", lambda: meanings.from_now(UNITS["hour"] * 2), "SOON")
    g.add("TIME", meanings.rest_of_today, "LATER")
    g.add("TIME", lambda: Whole(days.from_anchor(0)), "ALL_DAY")
    g.add("TIME", meanings.lasting, worded="point_then_length")
    g.add("TIME", flipped(meanings.lasting), worded="length_then_point")


def _timings(g: Grammar) -> None:
    g.add("UNREAD", lambda *_: True, "EVERY|EVERY_OTHER DAYS|HOURS|ORDINAL|LENGTH", "EVERY UNIT TIMES")
    g.add("UNMARKED", lambda: True, "AT_ONCE", worded="now")
    g.add("DURATION", same, worded="duration")
    g.add("DURATION", lambda unit: UNITS[unit], worded="for_next_unit")
    g.add("TIME", meanings.rest_of_today, "LATER_TODAY")
    g.add("RANGE", same, worded="from_point")
    g.add("PART", same, worded="at_part")
    # The "on" of "turn it on tomorrow" is the order's.
    g.add("DAY", lambda day: None if isinstance(day, days.FromToday) else day, worded="on_day")
    g.add("DAY", same, worded="for_day")
    g.add("CLOCK", same, worded="for_clock")
    g.add("CLOCK", lambda digits: hours.compact(digits) if digits[0] == "0" else None, worded="at_digits")
    g.add("TIME", lambda last: Until(last) if isinstance(last, AtHours) else None, worded="verb_until")


def _unlisted(g: Grammar) -> None:
    """A day that only the user knows, or that only its sentence shows to be one."""
    g.add("UNLISTED", lambda: True, "PERSONAL_DAY", worded="unlisted_day")
    g.add("UNLISTED", lambda a, b: days.numeric_date(a, b), "DIGITS . DIGITS TRAILING")


def _to_day(first: days.Days, number: int) -> days.Days | None:
    last = days.day_of_month(number)
    return last and days.through(first, last)


def _from_day(number: int, last: days.Days) -> days.Days | None:
    first = days.day_of_month(number)
    return first and (lambda c: (first(c.back_from(end := last(c)[1]))[0], end))


def _days_in(month: days.Days, first: int, last: int) -> days.Days:
    return lambda c: ((start := month(c)[0]).replace(day=first), start.replace(day=last))


def _month_days(month: int, first: int, last: int) -> days.Days | None:
    return _to_day(days.day_of_year(month, first), last)


def _vetoes(g: Grammar) -> None:
    g.add("VETO", lambda *_: True, "NUMBER|COUNT|ORDINAL -? MEASURE", worded="not_a_time")
    g.add("VETO", lambda *_: True, "MONTH_NAME|SHY_SEASON ,? REGION", worded="before_something")
    g.add(
        "VETO", lambda *_: True, "SEASON|SHY_SEASON|WEEKDAY|MONTH_NAME|HOLIDAY|PART_NAME|SHY_PART PLACE_WORD"
    )
    g.add("VETO", lambda *_: True, "DIGITS . DIGITS , -? DIGITS . DIGITS", "DIGITS / DIGITS MEASURE")


def _request_vetoes(g: Grammar) -> None:
    """Night lights, dinner and the second shelf are things. Only a preposition makes a time of one."""
    g.add(
        "VETO",
        lambda *_: True,
        "THING",
        "EVERY_OTHER OTHER_WORD",
        "PART_NAME|SEASON SETTING",
        worded="thing_named_by_time",
    )


def _loose_lengths(g: Grammar) -> None:
    """Three dry days, five frost-free nights."""
    g.add("ADJECTIVE", lambda: True, "OTHER_WORD|NOUN -? OTHER_WORD|NOUN", worded="adjective")
    g.add("SPELL_UNIT", same, "UNIT")
    g.add("SPELL_UNIT", lambda: "day", worded="spell_of_nights")
    g.add("DURATION", lambda count, *rest: UNITS[rest[-1]] * count, "COUNT ADJECTIVE? SPELL_UNIT")
    g.add("DURATION", lambda _, unit: UNITS[unit], worded="one_spell")


def _loose(g: Grammar) -> None:
    g.add("OR", lambda: True, ",|/|;")
    g.add("DOW", same, "SHY_DOW")
    g.add("DOM", days.day_of_month, "ORDINAL")
    g.add("SEASONAL", days.season, worded="shy_season")
    g.add("DATE", holidays.solar_term, "SHY_TERM")
    g.add("PART", hours.part, "SHY_PART")
    g.add("DAY", lambda: days.from_anchor(0), "THAT_DAY")
    # Till I get home at seven.
    g.add("ERRAND", lambda *_: True, "OTHER_WORD|SUBJECT|ERRAND_WORD -? ERRAND?")
    g.add("LIMIT", lambda _, clock: clock, "ERRAND INSTANT")
    g.add("TIME", lambda _, clock: Until(meanings.undated(clock)), "UNTIL ERRAND INSTANT")
    g.add("LAST_RESORT", lambda _, clock: meanings.undated(clock), worded="for_errand")
    g.add(
        "CLOCK",
        lambda digits: hours.compact(digits) if digits.endswith(("00", "30")) and digits < "19" else None,
        "DIGITS",
    )
    g.add("LAST_RESORT", lambda: Whole(days.from_anchor(0)), "THEN")
    g.add("YEAR", same, "YEAR_NUMBER")
    g.add("LAST_RESORT", meanings.undated, "BARE_CLOCK")
    g.add("LAST_RESORT", AtHours, "DAY BARE_CLOCK")
    g.add("LAST_RESORT", flipped(AtHours), "BARE_CLOCK DAY")
    g.add("LAST_RESORT", lambda part, clock: meanings.undated(hours.narrowed(part, clock)), "PART BARE_CLOCK")
    g.add("DAY_PART", _at_clock, "DAY_PART BARE_CLOCK")
    g.add("LAST_RESORT", lambda unit: meanings.from_now(UNITS[unit]), worded="bare_unit")
    g.add("LAST_RESORT", Whole, "SHY_DATE")
    g.add("SHY_DATE", days.numeric_date, "DIGITS -|. DIGITS")
