"""How time words combine. The words, and the patterns that hold any, are in each language's times.toml.

DOW (a weekday), DOM (a day of the month), DATE and SEASONAL recur, so a larger period can hold them.
DAY, WEEK, MONTH and YEAR all end up as DAYS. HOURS is a time of day, and TIMED one with a clock time in it.
TIME is a whole expression. So is RANGE, which gives way to it: "10am to noon on Monday" is all on Monday.
A TIME that touches a VETO is thrown out, unless it is longer and holds all of it.
"""

from datetime import timezone
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from edge_agent.language.data import all_words
from edge_agent.language.times import days, holidays, hours, meanings
from edge_agent.language.times.chart import Grammar, flipped, same
from edge_agent.language.times.clock_rules import add_clock_rules, at_clock
from edge_agent.language.times.date_rules import UNITS, add_date_rules
from edge_agent.language.times.meanings import AtHours, FromNow, Until, Whole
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
    for add_rules in (
        add_date_rules,
        add_clock_rules,
        _points_by_reference,
        _points,
        _bounded_times,
        _ranges,
    ):
        add_rules(rules)
    return rules


def _points_by_reference(g: Grammar) -> None:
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


def _points(g: Grammar) -> None:
    g.add("POINT", _in_zone, "TIME_ZONE POINT")
    g.add("POINT", flipped(_in_zone), "POINT TIME_ZONE")
    g.add("POINT", FromNow, worded="at_length_ahead")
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


def _bounded_times(g: Grammar) -> None:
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
    g.add("POINT", lambda shift, unit: FromNow(UNITS[unit] * shift), "SAME_TIME SHIFT UNIT")
    g.add("POINT", same, worded="around_point")
    g.add("POINT", _night_into, worded="night_into")
    g.add("TIME", meanings.earlier_today, "EARLIER")
    g.add("TIME", meanings.RestOf, worded="rest_of")
    g.add("RANGE", meanings.before, worded="before")
    g.add("TIME", same, "POINT")
    g.add("TIME", lambda limit: meanings.RestOf(meanings.undated(limit)), "OPEN_HOURS")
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
    g.add("DAY_PART", at_clock, "DAY_PART BARE_CLOCK")
    g.add("LAST_RESORT", lambda unit: meanings.from_now(UNITS[unit]), worded="bare_unit")
    g.add("LAST_RESORT", Whole, "SHY_DATE")
    g.add("SHY_DATE", days.numeric_date, "DIGITS -|. DIGITS")
