"""How time words combine, in both languages. The words themselves are in words.toml.

DOW (a weekday), DOM (a day of the month), DATE and SEASONAL recur, so a larger period can hold them.
DAY, WEEK, MONTH and YEAR all end up as DAYS. HOURS is a time of day, and TIMED one with a clock time in it.
TIME is a whole expression. So is RANGE, which gives way to it: "10am to noon on Monday" is all on Monday.
A TIME that touches a VETO is thrown out, unless it is longer and holds all of it.
"""

from datetime import timedelta, timezone
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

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
    rules = Grammar()
    for add_rules in (add_date_rules, _clocks, _parts, _times, _ranges):
        add_rules(rules)
    return rules


def _clocks(g: Grammar) -> None:
    g.add("BARE_CLOCK", hours.bare, "NUMBER")
    g.add("BARE_CLOCK", lambda h, m: hours.bare(h, m) if m >= 10 else None, "SPELT -? SPELT")
    g.add("BARE_CLOCK", hours.bare, "SPELT oh|o SPELT")
    g.add("BARE_CLOCK", hours.digital, "DIGITS .? DIGITS")
    g.add("CLOCK", hours.digital, "DIGITS : DIGITS", "DIGITS : DIGITS : DIGITS", "DIGITS h DIGITS")
    g.add("CLOCK", hours.bare, "oh|o? SPELT hundred hour", "oh|o SPELT hundred")
    g.add("CLOCK", lambda text: hours.compact(text) if len(text) == 4 else None, "at DIGITS hour|hrs")
    g.add("CLOCK", hours.clock, "NUMBER OCLOCK", "NUMBER 点|时 钟|整?", "NUMBER 点|时 零|过? NUMBER 分?")
    g.add("CLOCK", lambda hour: hours.clock(hour, 30), "NUMBER 点 半", "half past? SPELT")
    g.add("CLOCK", lambda hour, quarters: hours.clock(hour, 15 * quarters), "NUMBER 点 NUMBER 刻")
    g.add("CLOCK", hours.with_meridiem, "CLOCK|BARE_CLOCK MERIDIEM")
    g.add("CLOCK", lambda n, half: hours.with_meridiem(hours.clock(n), half), "NUMBER MERIDIEM")
    g.add("COMPACT", hours.compact, "DIGITS")
    g.add("CLOCK", hours.with_meridiem, "COMPACT MERIDIEM")
    g.add("CLOCK", hours.instants, "NAMED_HOUR")
    g.add("CLOCK", lambda n, hour: hours.instants(hour) if n == 12 else None, "NUMBER OCLOCK? NAMED_HOUR")
    g.add("CLOCK", same, "CLOCK|BARE_CLOCK -? ish", "CLOCK THEREABOUTS", "at ROUGHLY? CLOCK|BARE_CLOCK")
    g.add("TIME_ZONE", ZoneInfo, "ZONE")
    g.add("TIME_ZONE", lambda name, count: _offset_zone(name, count), "ZONE + NUMBER")
    g.add("TIME_ZONE", lambda name, count: _offset_zone(name, -count), "ZONE - NUMBER")
    # "Around 20" is a temperature, so only an hour of the twelve-hour dial is taken for a time.
    g.add("DIAL_CLOCK", lambda clock: clock if len(clock.readings) == 2 else None, "BARE_CLOCK")
    g.add("CLOCK", same, "around DIAL_CLOCK|CLOCK")
    g.add("MINUTES", same, "a? FRACTION", "NUMBER minute|min")
    g.add("CLOCK", hours.nudged, "MINUTES past|after CLOCK|BARE_CLOCK", "NUMBER past CLOCK|BARE_CLOCK")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), "MINUTES to|before|till CLOCK|BARE_CLOCK")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), "ROUND_MINUTES to CLOCK|BARE_CLOCK")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), "差 NUMBER 分 CLOCK")
    g.add("CLOCK", lambda clock, m: hours.nudged(-m, clock), "CLOCK 差 NUMBER 分")


def _offset_zone(name: str, count: int) -> timezone | None:
    return timezone(timedelta(hours=count)) if name == "UTC" and abs(count) <= 14 else None


def _parts(g: Grammar) -> None:
    g.add(
        "PART",
        hours.part,
        "PART_NAME TRAILING?",
        "at|around|during|for SHY_PART TRAILING?",
        "SHY_PART TRAILING",
        "SHY_PART PERIOD_WORD",
    )
    g.add("PART", same, "in|during the PART", "PART PERIOD_WORD|THEREABOUTS")
    g.add("PART", lambda part: hours.edge(2, part), "PART 晚 些 时 候")
    g.add("PART", hours.edge, "EDGE -|at|of? the? PART")
    g.add("PART", lambda which: hours.edge(which, hours.part("6-24")), "EDGE in the day")
    g.add("INSTANT", same, "CLOCK")
    g.add("INSTANT", hours.narrowed, "PART AT? CLOCK", "PART about BARE_CLOCK")
    g.add("INSTANT", flipped(hours.narrowed), "CLOCK at? PART", "BARE_CLOCK in|at the? PART")
    g.add("LIMIT", same, "INSTANT|PART|BARE_CLOCK")
    g.add("LIMIT", hours.part, "SHY_PART")
    g.add("OFFSET_CLOCK", lambda length, clock: _shifted(length * -1, clock), "LENGTH before LIMIT")
    g.add("OFFSET_CLOCK", _shifted, "LENGTH after|past LIMIT")
    g.add("OFFSET_CLOCK", lambda clock, length: _shifted(length * -1, clock), "LIMIT 的? BEFOREHAND LENGTH")
    g.add("OFFSET_CLOCK", flipped(_shifted), "LIMIT 的? AFTERWARDS LENGTH")
    g.add("INSTANT", same, "at? OFFSET_CLOCK")
    g.add("SPAN", hours.between, "FROM LIMIT TO LIMIT", "between LIMIT and|TO LIMIT", "LIMIT 和 LIMIT 之 间")
    g.add("SPAN", hours.between, "LIMIT TO INSTANT|PART 之? 间?", "INSTANT TO BARE_CLOCK")
    g.add("SPAN", _about_then, "NUMBER NUMBER 点 钟?")
    g.add("BARE_SPAN", hours.between, "BARE_CLOCK TO BARE_CLOCK")
    g.add("TIMED", same, "INSTANT|SPAN")
    g.add("TIMED", hours.narrowed, "PART SPAN|BARE_SPAN")
    g.add("TIMED", flipped(hours.narrowed), "SPAN|BARE_SPAN at? PART")
    g.add("TIMED", lambda timed, zone: timed._replace(zone=zone), "TIMED in? TIME_ZONE")
    g.add("TIMED", lambda zone, timed: timed._replace(zone=zone), "TIME_ZONE TIMED")
    g.add("HOURS", same, "TIMED|PART")
    g.add(
        "OPEN_HOURS",
        hours.after,
        "after LIMIT",
        "过 了 HOURS",
        "HOURS AFTERWARDS",
        "from? HOURS onward|onwards",
    )
    g.add("OPEN_HOURS", hours.before, "before|BY LIMIT", "HOURS BEFOREHAND")
    g.add("OPEN_HOURS", lambda bounds: hours.after(hours.part(bounds)), "SHY_PART AFTERWARDS")
    g.add("OPEN_HOURS", lambda bounds: hours.before(hours.part(bounds)), "趁? SHY_PART BEFOREHAND")
    g.add("HOURS_UNTIL", hours.before, "UNTIL LIMIT")
    g.add("DAY_PART", lambda part: (0, part), "this|今 PART")
    g.add("DAY_PART", lambda words: (int(words.split()[0]), hours.part(words.partition(" ")[2])), "NEAR_PART")
    g.add(
        "DAY_PART",
        lambda n, p: (p[0], hours.edge(n, p[1])) if _is_part(p[1]) else None,
        "EARLY_LATE DAY_PART",
    )
    g.add("DAY_PART", _at_clock, "DAY_PART AT? TIMED", "DAY_PART about|by DIAL_CLOCK")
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
    if not shared and limit.is_named:  # the small hours tonight
        shared = [(a + 24, min(b + 24, end)) for a, b in limit.readings if a + 24 < end]
    return (
        (day_part[0], hours.within(day_part[1], *min(shared, key=lambda s: s[1] - s[0]))) if shared else None
    )


def _times(g: Grammar) -> None:
    g.add("POINT", meanings.present, "NOW")
    g.add("POINT", lambda part: AtHours(days.from_anchor(0), part), "that PART")
    g.add(
        "POINT", lambda part: AtHours(days.from_anchor(1), part), "the PART after", "the next|following PART"
    )
    g.add("POINT", lambda part: AtHours(days.from_anchor(-1), part), "the PART before")
    g.add(
        "POINT", lambda day: AtHours(day, hours.part("18-30 - sunrise")), "DAY 晚|夜", "DAY 那 一? 晚|夜|宿"
    )
    g.add("POINT", lambda day: AtHours(day, hours.part("5-9")), "DAY 早")
    g.add(
        "POINT", lambda day, clock: AtHours(day, hours.narrowed(hours.part("18-30"), clock)), "DAY 晚 TIMED"
    )
    g.add("POINT", lambda day, clock: AtHours(day, hours.narrowed(hours.part("5-9"), clock)), "DAY 早 TIMED")
    g.add("POINT", _in_zone, "TIME_ZONE POINT")
    g.add("POINT", flipped(_in_zone), "POINT TIME_ZONE")
    g.add("POINT", Away, "at? AHEAD")
    g.add("POINT", Whole, "DAYS")
    g.add("POINT", meanings.undated, "HOURS")
    g.add("POINT", lambda day_part: meanings.relative_part(*day_part), "DAY_PART")
    g.add(
        "POINT", AtHours, "DAYS ,? EACH_DAY? AT? HOURS|OPEN_HOURS", "DAY HOURS_UNTIL", "DAYS about DIAL_CLOCK"
    )
    g.add("POINT", AtHours, "FULL_DATE t CLOCK")
    g.add("POINT", flipped(AtHours), "the? HOURS|OPEN_HOURS on|of|,? DAY")
    g.add("RANGE", flipped(AtHours), "the? HOURS|OPEN_HOURS EACH_DAY? on|of|,? DAYS")
    g.add("TIME", flipped(AtHours), "HOURS EACH_DAY on? DOW_RANGE", "TIMED on? DOW_RANGE")
    g.add("TIME", AtHours, "DOW_RANGE ,? EACH_DAY? 的? TIMED", "DOW_RANGE EACH_DAY HOURS")
    g.add("POINT", flipped(AtHours), "about DIAL_CLOCK on? DAY")
    g.add(
        "POINT",
        lambda c, day, part: AtHours(day, hours.narrowed(part, c)),
        "TIMED on? DAY PART",
        "DIAL_CLOCK DAY PART",
    )
    g.add("POINT", lambda n, day, part: AtHours(day, hours.edge(n, part)), "EARLY_LATE on? DAY PART")
    g.add("POINT", lambda n, day: AtHours(day, hours.edge(n, hours.part("0-24"))), "EARLY_LATE on? DAY")
    g.add("POINT", lambda dow, at, week: AtHours(days.within(week, dow), at), "DOW at? HOURS OF? WEEK")
    g.add("TIME", Until, "UNTIL POINT")
    g.add("TIME", lambda clock: Until(meanings.undated(clock)), "UNTIL BARE_CLOCK")
    g.add("TIME", lambda bounds: Until(meanings.undated(hours.part(bounds))), "UNTIL SHY_PART")
    g.add("TIME", lambda clock, day: Until(AtHours(day, clock)), "UNTIL BARE_CLOCK on? DAY")
    g.add("TIME", meanings.by, "BY POINT")
    g.add("TIME", lambda day: meanings.onwards(Whole(day)), "FROM? DAY ONWARDS")
    g.add("POINT", lambda day, name: AtHours(day, hours.part(name)), "SHY_DOW PART_NAME")
    g.add("POINT", lambda day: AtHours(day, hours.part("12-24")), "DAY 晚 些 时 候")
    g.add("TIME", lambda period: meanings.since(Whole(period)), "earlier WEEK|MONTH|YEAR")
    g.add("POINT", meanings.same_time, "SAME_TIME on? DAY", "DAY at|的? SAME_TIME")
    g.add("POINT", lambda shift, unit: Away(UNITS[unit] * shift), "SAME_TIME SHIFT UNIT")
    g.add("POINT", same, "around POINT")
    g.add("POINT", _night_into, "POINT into DAY")
    g.add("TIME", meanings.earlier_today, "EARLIER")
    g.add("TIME", meanings.rest_of, "the? REST the? POINT", "later on? POINT", "POINT 剩 下|余 的? 时 间")
    g.add("RANGE", meanings.before, "before POINT", "POINT BEFOREHAND")
    g.add("TIME", same, "POINT")
    g.add("TIME", lambda limit: meanings.rest_of(meanings.undated(limit)), "OPEN_HOURS")
    g.add("TIME", meanings.following, "after DAYS", "DAYS AFTERWARDS")
    g.add("TIME", meanings.since, "since|自 POINT", "自|从? POINT 以 来")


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
    g.add("RANGE", meanings.spanning, "FROM? POINT TO POINT", "between POINT and POINT")
    g.add("RANGE", meanings.spanning, "FROM? POINT TO|和 POINT 之 间", "FROM? POINT TO POINT 为 止")
    g.add("STRETCH", _to_day, "FROM? DATE TO DAY_NUMBER", "between DATE and DAY_NUMBER")
    g.add("STRETCH", _from_day, "FROM? the? DAY_NUMBER TO DATE", "between the? DAY_NUMBER and DATE")
    g.add("STRETCH", _from_day, "FROM? NUMBER TO DOM")
    g.add(
        "DAY_NUMBERS",
        lambda a, b: (a, b) if 0 < a < b <= 31 else None,
        "FROM|between? the? DAY_NUMBER TO|and the? DAY_NUMBER",
    )
    g.add("STRETCH", lambda pair, month: _days_in(month, *pair), "DAY_NUMBERS OF? ONE_MONTH")
    g.add("STRETCH", _month_days, "MONTH_NUMBER NUMBER TO NUMBER 号|日")
    g.add("DOW_RANGE", days.through, "FROM? DOW|SHY_DOW TO DOW|SHY_DOW")
    g.add("RANGE", Whole, "DOW_RANGE")
    g.add("STRETCH", days.in_week, "SHIFT DOW_RANGE")
    g.add("STRETCH", days.within, "WEEK DOW_RANGE")
    g.add("STRETCH", flipped(days.within), "DOW_RANGE OF? WEEK")
    g.add(
        "DOW_RANGE",
        lambda a, n: days.through(a, days.Weekday(n - 1)) if 0 < n < 7 else None,
        "DOW 到|至 NUMBER",
    )
    g.add("DAYS", flipped(days.within), "STRETCH ,? YEAR_NUMBER")
    g.add("TIME", meanings.coming, "the? UPCOMING LENGTH|DAY_COUNT INSIDE?", "in the? UPCOMING LENGTH")
    g.add("TIME", lambda unit: meanings.coming(UNITS[unit]), "the UPCOMING UNIT", "coming|upcoming UNIT")
    g.add("TIME", lambda: meanings.coming(UNITS["hour"]), "next hour")
    g.add("TIME", same, "TIME THEREABOUTS")
    g.add("TIME", meanings.gone, "the? BYGONE LENGTH|DAY_COUNT INSIDE?", "in the BYGONE LENGTH")
    g.add("TIME", lambda unit: meanings.gone(UNITS[unit]), "the BYGONE UNIT", "this? past UNIT")
    g.add("TIME", meanings.from_now, "within the? UPCOMING? LENGTH", "LENGTH|DAY_COUNT INSIDE")
    g.add("TIME", lambda unit: meanings.from_now(UNITS[unit]), "within the UPCOMING? UNIT")
    g.add("TIME", meanings.from_now, "THESE LENGTH|DAY_COUNT INSIDE?")
    g.add("TIME", lambda count: meanings.from_now(UNITS["day"] * count), "SOME_DAYS")
    g.add("TIME", _nights, "the? UPCOMING COUNT night", "THESE|UPCOMING COUNT 晚|晚上|夜")


def _nights(count: float) -> meanings.Meaning | None:
    if count < 1:
        return None
    return AtHours(
        days.through(days.from_today(0), days.from_today(int(count) - 1)), hours.part("18-30 - sunrise")
    )


def _stretches(g: Grammar) -> None:
    """In a question these are periods. In an order they are durations, or vague."""
    g.add("TIME", meanings.from_now, "LENGTH")
    g.add("TIME", lambda: meanings.from_now(UNITS["hour"] * 2), "SOON")
    g.add("TIME", meanings.rest_of_today, "LATER")
    g.add("TIME", lambda: Whole(days.from_anchor(0)), "ALL_DAY")
    g.add("TIME", meanings.lasting, "FROM? POINT for|起 LENGTH", "FROM? POINT 开 始 的? LENGTH")
    g.add("TIME", flipped(meanings.lasting), "LENGTH starting|beginning from|on? POINT")


def _timings(g: Grammar) -> None:
    g.add("UNMARKED", lambda: True, "in|by|for|from? NOW on?", "AT_ONCE")
    g.add("DURATION", same, "for? ROUGHLY? LENGTH", "for the UPCOMING LENGTH", "持 续 LENGTH")
    g.add("DURATION", lambda unit: UNITS[unit], "for the next UNIT")
    g.add("TIME", meanings.rest_of_today, "LATER_TODAY")
    g.add("TIME", same, "come|from|starting|在 POINT")
    g.add("PART", same, "at PART")
    g.add("DAY", same, "on DOW|DOM|DATE")
    g.add("TIME", Whole, "for DAY")
    g.add("CLOCK", same, "for CLOCK")
    g.add("TIME", lambda last: Until(last) if isinstance(last, AtHours) else None, "LEADING 到 POINT")


def _unlisted(g: Grammar) -> None:
    """A day that only the user knows, or that only its sentence shows to be one."""
    g.add("UNLISTED", lambda: True, "PERSONAL_DAY", "OCCASION 那 几? 天", "on OTHER_DAY")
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
    g.add("VETO", lambda *_: True, "NUMBER|COUNT|ORDINAL -? MEASURE", "COMPARED 一 点", "the NTH NOUN")
    g.add("VETO", lambda *_: True, "MONTH_NAME|SHY_SEASON ,? REGION", "LENGTH before SUBJECT|OTHER_WORD")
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
        "the NTH OTHER_WORD",
        "the? SEASON|HOLIDAY OTHER_WORD",
        "PART_NAME|SEASON SETTING",
    )


def _loose_lengths(g: Grammar) -> None:
    """Three dry days, five frost-free nights."""
    g.add("ADJECTIVE", lambda: True, "OTHER_WORD|NOUN|whole", "OTHER_WORD|NOUN -? OTHER_WORD|NOUN", "整")
    g.add("SPELL_UNIT", same, "UNIT")
    g.add("SPELL_UNIT", lambda: "day", "night", "晚")
    g.add("DURATION", lambda count, *rest: UNITS[rest[-1]] * count, "COUNT ADJECTIVE? SPELL_UNIT")
    g.add("DURATION", lambda _, unit: UNITS[unit], "a|an ADJECTIVE SPELL_UNIT")


def _loose(g: Grammar) -> None:
    g.add("OR", lambda: True, ",|/|;")
    g.add("DOW", same, "SHY_DOW")
    g.add("DOM", days.day_of_month, "ORDINAL")
    g.add("SEASONAL", days.season, "the? SHY_SEASON")
    g.add("DATE", holidays.solar_term, "SHY_TERM")
    g.add("PART", hours.part, "SHY_PART")
    g.add("DAY", lambda: days.from_anchor(0), "THAT_DAY")
    # Till I get home at seven.
    g.add("ERRAND", lambda *_: True, "OTHER_WORD|SUBJECT|ERRAND_WORD -? ERRAND?")
    g.add("LIMIT", lambda _, clock: clock, "ERRAND INSTANT")
    g.add("TIME", lambda _, clock: Until(meanings.undated(clock)), "UNTIL ERRAND INSTANT")
    g.add("LAST_RESORT", lambda _, clock: meanings.undated(clock), "for ERRAND INSTANT")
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
    g.add("LAST_RESORT", lambda unit: meanings.from_now(UNITS[unit]), "the? UNIT")
    g.add("LAST_RESORT", Whole, "SHY_DATE")
    g.add("SHY_DATE", days.numeric_date, "DIGITS -|. DIGITS")
