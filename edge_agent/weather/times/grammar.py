"""How time words combine, in both languages. The words themselves are in words.toml.

DOW (a weekday), DOM (a day of the month), DATE and SEASONAL recur, so a larger period can hold them.
DAY, WEEK, MONTH and YEAR all end up as DAYS. HOURS is a time of day. TIMED is one with a clock time in it.
TIME is a whole expression, and so
is RANGE, which gives way to it: in "10am to noon on Monday" both ends are on Monday.
A TIME that touches a VETO is thrown out, unless it is longer and holds all of it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from edge_agent.weather.times import days, holidays, hours, meanings
from edge_agent.weather.times.chart import Grammar
from edge_agent.weather.times.days import Length

T = TypeVar("T")

UNITS = {
    "second": Length(seconds=1),
    "minute": Length(seconds=60),
    "hour": Length(seconds=3600),
    "day": Length(days=1),
    "week": Length(days=7),
    "fortnight": Length(days=14),
    "month": Length(months=1),
    "year": Length(months=12),
}


@cache
def grammar(*, loose: bool) -> Grammar:
    """The loose grammar is for words already known to be a time, where "sat" or "5" can be nothing else."""
    rules = Grammar()
    for add_rules in (_numbers, _lengths, _days, _dates, _longer, _clocks, _parts, _times, _ranges):
        add_rules(rules)
    (_loose if loose else _vetoes)(rules)
    return rules


def _same(value: T) -> T:
    return value


def _flipped(build: Callable[[Any, Any], T]) -> Callable[[Any, Any], T]:
    return lambda first, second: build(second, first)


def _numbers(g: Grammar) -> None:
    g.add("NUMBER", int, "DIGITS", "ONES|TEEN|TENS")
    g.add("NUMBER", lambda tens, ones: tens + ones, "TENS -? ONES")
    g.add("NUMBER", lambda n, rest=0: 100 * n + rest if rest < 100 else None, "ONES hundred and? NUMBER?")
    g.add("NUMBER", lambda n, rest=0: 1000 * n + rest if rest < 1000 else None, "ONES thousand and? NUMBER?")
    g.add("ORDINAL", int, "NTH", "DIGITS st|nd|rd|th", "第 NUMBER 个?")
    g.add("ORDINAL", lambda tens, ones: tens + ones if ones < 10 else None, "TENS -? NTH")
    g.add("COUNT", _same, "NUMBER 个?", "SEVERAL")
    g.add("COUNT", lambda whole, part: float(f"{whole}.{part}"), "DIGITS . DIGITS 个?")
    g.add("COUNT", lambda n: n + 0.5, "NUMBER and a half", "NUMBER 个 半")
    g.add("COUNT", lambda: 0.5, "half a|an?", "半 个?")
    g.add("COUNT", lambda low, high: high if low < high else None, "NUMBER or|TO NUMBER 个?")


def _lengths(g: Grammar) -> None:
    g.add("LENGTH", lambda count, unit: UNITS[unit] * count, "COUNT -|more? UNIT")
    g.add("LENGTH", lambda unit: UNITS[unit], "a|an UNIT")
    g.add("LENGTH", lambda count: UNITS["month"] * count, "NUMBER|SEVERAL 个 月")
    g.add("LENGTH", lambda count=0: UNITS["month"] * (count + 0.5), "半 个? 月", "NUMBER 个 半 月")
    g.add("LENGTH", lambda: UNITS["minute"] * 15, "a? quarter of an hour", "一 刻 钟")
    g.add("LENGTH", lambda n, unit: UNITS[unit] * (n + 0.5), "NUMBER UNIT and a half", "NUMBER UNIT 半")
    g.add("LENGTH", lambda unit: UNITS[unit] * 1.5, "a|an UNIT and a half")
    g.add("LENGTH", lambda n, unit, rest: _sum(UNITS[unit] * n, rest), "COUNT UNIT and|,|零? LENGTH")
    # 15日 alone is a date, so 日 counts days only next to a word that asks for a length.
    g.add("HAN_DAYS", lambda count: UNITS["day"] * count, "COUNT 日")


def _sum(larger: Length, smaller: Length) -> Length | None:
    sizes = [(length.months, length.days, length.seconds) for length in (larger, smaller)]
    return larger + smaller if sizes[0] > sizes[1] else None


def _days(g: Grammar) -> None:
    g.add("DAY", days.from_today, "NEAR_DAY")
    g.add("DAY", _same, "DOW|DOM|DATE", "DAY THAT_DAY")
    g.add("DOW", days.weekday, "WEEKDAY", "on SHY_WEEKDAY")
    g.add("DOW", lambda n: days.weekday(n - 1) if 1 <= n <= 7 else None, "HAN_WEEK NUMBER")
    g.add("DOW", lambda: days.weekday(6), "HAN_WEEK 日|天")
    g.add("SHY_DOW", days.weekday, "SHY_WEEKDAY")
    g.add("DAY", _same, "this|COMING DOW|SHY_DOW")
    g.add("DAY", days.in_week, "SHIFT DOW|SHY_DOW")
    g.add("DAY", lambda dow: days.shifted(-1, dow), "JUST_GONE DOW")
    g.add("DAY", lambda dow: days.in_week(2, dow), "the? DOW after next")
    g.add("DAY", lambda dow: days.in_week(-2, dow), "the? DOW before last")
    g.add("DAY", days.within, "WEEK OF|on? DOW", "MONTH OF|on? DOM", "YEAR OF? DATE")
    g.add("DAY", _flipped(days.within), "DOW OF? WEEK", "DOM OF? MONTH", "DATE OF|,? YEAR|YEAR_NUMBER")
    g.add("DAY", days.confirmed, "DOW|SHY_DOW ,? DOM|DATE|FULL_DATE")
    g.add("DAY", _flipped(days.confirmed), "DOM|DATE|FULL_DATE DOW")
    g.add("DAY", days.confirmed, "DOW NEAR_NUMBER")
    g.add("NEAR_NUMBER", days.day_of_month, "ORDINAL")
    g.add("DAY", days.moved, "LENGTH from|after DAY")
    g.add("DAY", lambda n, day: days.moved(n * -1, day), "LENGTH before DAY")
    g.add("DAY", lambda day, n: days.moved(n * -1, day), "DAY 的? 前 LENGTH")
    g.add("DAY", _flipped(days.moved), "DAY 的? 后 LENGTH")
    g.add("DAY", lambda day: days.moved(UNITS["day"], day), "the? day after DAY")
    g.add("DAY", lambda day: days.moved(UNITS["day"] * -1, day), "the? day before DAY")
    g.add("DAY", lambda dow: days.moved(UNITS["week"], dow), "a week on DOW")
    g.add("DAY", lambda n: days.moved(n, days.from_today(0)), "AHEAD")
    g.add("DAY", _weekday_ahead, "DOW AHEAD")
    g.add("DAY", _flipped(_weekday_ahead), "AHEAD on|的 DOW")
    g.add("AHEAD", _same, "in|过 ROUGHLY? LENGTH time?", "再 过 LENGTH", "after LENGTH")
    g.add("AHEAD", _same, "in? LENGTH HENCE", "LENGTH|HAN_DAYS AFTERWARDS")
    g.add("AHEAD", lambda length: length * -1, "LENGTH ago|earlier|back", "LENGTH BEFOREHAND")


def _weekday_ahead(weekday: days.Days, length: Length) -> days.Days | None:
    """Monday in two weeks."""
    is_weeks = length.days % 7 == 0 and not length.months and not length.seconds
    return days.in_week(int(length.days // 7), weekday) if is_weeks else None


def _dates(g: Grammar) -> None:
    g.add("DOM", days.day_of_month, "the ORDINAL", "NUMBER 号|日")
    g.add("DOM", lambda digits: days.day_of_month(int(digits)), "DIGITS st|nd|rd|th")
    g.add("MONTH_NUMBER", _same, "MONTH_NAME")
    g.add("MONTH_NUMBER", lambda n: n if n <= 31 else None, "NUMBER 月 份?")
    g.add("DAY_NUMBER", lambda n: n if n < 100 else None, "NUMBER|ORDINAL")
    g.add("DATE", days.day_of_year, "MONTH_NUMBER the|-|.? DAY_NUMBER 号|日?")
    g.add("DATE", _flipped(days.day_of_year), "the? DAY_NUMBER of|-|.? MONTH_NAME")
    g.add("DATE", days.numeric_date, "DIGITS / DIGITS", "on DIGITS -|. DIGITS")
    g.add("DATE", days.day_of_year, "NUMBER .|- NUMBER 号|日")
    g.add("DATE", _same, "SOLAR DATE")
    g.add("FULL_DATE", days.numeric_date, *(f"DIGITS {mark} DIGITS {mark} DIGITS" for mark in "/-."))
    g.add("FULL_DATE", _flipped(days.within), "DATE ,|-? YEAR_NUMBER")
    g.add("FULL_DATE", days.within, "YEAR|YEAR_NUMBER DATE")
    g.add("DAY", _same, "at? FULL_DATE", "at DATE")
    g.add("NEAR", days.from_today, "NEAR_DAY")
    g.add("DAY", days.within, "NEAR ,? DOM|DATE")
    g.add("DATE", holidays.holiday, "HOLIDAY day|节?")
    g.add("DATE", holidays.solar_term, "SOLAR_TERM 节? 气?")
    g.add("DATE", holidays.solar_term, "SHY_TERM 节 气", "节 气 SHY_TERM", "SHY_TERM THAT_DAY")
    g.add("DAY", days.shifted, "SHIFT DATE")
    g.add("LUNAR_MONTH", _same, "LUNAR? LUNAR_MONTH_NAME", "LUNAR MONTH_NUMBER")
    g.add("LUNAR_MONTH", lambda month: -month, "LUNAR? 闰 MONTH_NUMBER")
    g.add("DATE", holidays.lunar_date, "LUNAR_MONTH 初? NUMBER 号|日?", "MONTH_NUMBER 初 NUMBER")
    g.add("DATE", lambda day: holidays.lunar_date(1, day), "大? 年 初 NUMBER")
    g.add("DATE", holidays.lunar_day_of_month, "LUNAR 初? NUMBER 号|日?", "初 NUMBER")
    g.add("SEASONAL", holidays.lunar_month, "LUNAR_MONTH")
    g.add("PLACE_IN_LINE", _same, "the? ORDINAL|FINAL")
    g.add("DAY", days.nth, "PLACE_IN_LINE DOW|WEEKEND OF MONTH")
    g.add("DAY", lambda month, n, dow: days.nth(n, dow, month), "MONTH 的? PLACE_IN_LINE DOW|WEEKEND")
    g.add("DAY", lambda n, outer: days.nth_stretch(n, 1, outer), "PLACE_IN_LINE day OF MONTH|YEAR")
    g.add("DAY", lambda outer, n: days.nth_stretch(n, 1, outer), "MONTH|YEAR 的? PLACE_IN_LINE 天")


def _longer(g: Grammar) -> None:
    g.add("WEEKEND", lambda: days.weekdays(5, 6), "WEEKEND_WORD")
    g.add("WEEKEND", lambda: days.weekdays(0, 4), "WORKING_WEEK")
    g.add("STRETCH", days.unless_nearly_over, "the|this|这|COMING? 个? WEEKEND")
    g.add(
        "STRETCH",
        lambda offset: days.through(days.from_today(offset), days.from_today(offset + 1)),
        "TWO_DAYS",
    )
    g.add("STRETCH", days.in_week, "SHIFT WEEKEND")
    g.add("STRETCH", lambda weekend: days.shifted(-1, weekend), "JUST_GONE WEEKEND")
    g.add("STRETCH", lambda weekend: days.in_week(2, weekend), "the? WEEKEND after next")
    g.add("STRETCH", days.within, "WEEK OF? WEEKEND")
    g.add("STRETCH", lambda day: days.around(days.weekend_of, day), "DATE weekend", "the? weekend of DAY")
    g.add("WEEK", days.week, "SHIFT week|HAN_WEEK", "SHIFT 一 周")
    g.add("WEEK", lambda: days.week(2), "the? week after next")
    g.add("WEEK", lambda: days.week(-2), "the? week before last")
    g.add(
        "WEEK", lambda day: days.around(days.week_of, day), "the? week of DAY", "DATE week", "DAY 那 一? 周"
    )
    g.add("WEEK", lambda n, outer: days.nth_stretch(n, 7, outer), "PLACE_IN_LINE week OF MONTH|YEAR")
    g.add("WEEK", lambda outer, n: days.nth_stretch(n, 7, outer), "MONTH|YEAR 的? PLACE_IN_LINE HAN_WEEK")
    g.add("SEASONAL", lambda month: days.named_month(month) if 1 <= month <= 12 else None, "MONTH_NUMBER")
    g.add("SEASONAL", days.season, "the? SEASON", "in|during the? SHY_SEASON")
    g.add("MONTH", _same, "in|during|COMING? SEASONAL", "the month of SEASONAL")
    g.add("MONTH", days.shifted, "SHIFT SEASONAL")
    g.add("MONTH", lambda shift, start: days.shifted(shift, days.season(start)), "SHIFT SHY_SEASON")
    g.add("MONTH", days.month, "SHIFT month|月")
    g.add("MONTH", lambda: days.month(0), "the month")
    g.add("MONTH", lambda: days.month(2), "the? month after next")
    g.add("MONTH", days.within, "YEAR OF? SEASONAL")
    g.add("MONTH", _flipped(days.within), "SEASONAL OF|,? YEAR|YEAR_NUMBER")
    g.add("YEAR_NUMBER", days.numbered_year, "NUMBER")
    g.add("YEAR_NUMBER", lambda c, n: days.numbered_year(100 * c + n) if n < 100 else None, "TENS NUMBER")
    g.add("YEAR", _same, "in|during YEAR_NUMBER", "YEAR_NUMBER 年")
    g.add("YEAR", days.year, "SHIFT year", "NEAR_YEAR")
    g.add("THE_PERIOD", lambda: days.week(0), "the? week")
    g.add("THE_PERIOD", lambda: days.month(0), "the? month", "月")
    g.add("THE_PERIOD", lambda: days.year(0), "the? year", "年")
    g.add("STRETCH", days.third, "the? EDGE of|in|-? WEEK|MONTH|YEAR|YEAR_NUMBER|THE_PERIOD")
    g.add("STRETCH", _flipped(days.third), "WEEK|MONTH|YEAR|THE_PERIOD 的? 月|年? HAN_EDGE")
    g.add("STRETCH", lambda which: days.third(which, days.week(0)), "WEEK_EDGE")
    g.add(
        "STRETCH",
        lambda n, outer: days.half(n - 1, outer) if n in (1, 2) else None,
        "the? NTH half of MONTH|YEAR",
    )
    g.add("STRETCH", lambda which: days.half(which, days.year(0)), "HAN_HALF 年")
    g.add("STRETCH", lambda which: days.half(which, days.month(0)), "HAN_HALF 个? 月")
    g.add("STRETCH", _flipped(days.half), "YEAR HAN_HALF 年", "MONTH HAN_HALF 个? 月")
    g.add("DAYS", _same, "DAY")
    g.add("DAYS", days.remaining, "WEEK|MONTH|YEAR|STRETCH", "the? REST the? WEEK|MONTH|YEAR|THE_PERIOD")
    g.add("DAYS", _same, "all|整 DAYS", "DAYS 的? ALL_DAY|PERIOD_WORD", "DAYS 这? 两 天", "ALL_DAY on? DAYS")


def _clocks(g: Grammar) -> None:
    g.add("BARE_CLOCK", hours.bare, "NUMBER")
    g.add("BARE_CLOCK", lambda h, m: hours.bare(h, m) if m >= 10 else None, "ONES|TEEN NUMBER")
    g.add("BARE_CLOCK", hours.bare, "ONES|TEEN oh|o ONES")
    g.add("BARE_CLOCK", hours.digital, "DIGITS .? DIGITS")
    g.add("CLOCK", hours.digital, "DIGITS : DIGITS", "DIGITS : DIGITS : DIGITS", "DIGITS h DIGITS")
    g.add("CLOCK", hours.bare, "TEEN hundred hour")
    g.add("CLOCK", lambda text: hours.compact(text) if len(text) == 4 else None, "at DIGITS hour|hrs")
    g.add("CLOCK", hours.clock, "NUMBER OCLOCK", "NUMBER 点|时 钟|整?", "NUMBER 点|时 NUMBER 分?")
    g.add("CLOCK", lambda hour: hours.clock(hour, 30), "NUMBER 点 半", "half past? ONES|TEEN")
    g.add("CLOCK", lambda hour, quarters: hours.clock(hour, 15 * quarters), "NUMBER 点 NUMBER 刻")
    g.add("CLOCK", hours.with_meridiem, "CLOCK|BARE_CLOCK MERIDIEM")
    g.add("CLOCK", lambda n, half: hours.with_meridiem(hours.clock(n), half), "NUMBER MERIDIEM")
    g.add("COMPACT", hours.compact, "DIGITS")
    g.add("CLOCK", hours.with_meridiem, "COMPACT MERIDIEM")
    g.add("CLOCK", hours.instants, "NAMED_HOUR")
    g.add("CLOCK", lambda n, hour: hours.instants(hour) if n == 12 else None, "NUMBER OCLOCK? NAMED_HOUR")
    g.add("CLOCK", _same, "CLOCK|BARE_CLOCK -? ish", "CLOCK THEREABOUTS", "at ROUGHLY? CLOCK|BARE_CLOCK")
    g.add("MINUTES", _same, "a? FRACTION", "NUMBER minute|min")
    g.add("CLOCK", hours.nudged, "MINUTES past|after CLOCK|BARE_CLOCK", "NUMBER past CLOCK|BARE_CLOCK")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), "MINUTES to|before|till CLOCK|BARE_CLOCK")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), "ROUND_MINUTES to CLOCK|BARE_CLOCK")
    g.add("CLOCK", lambda m, clock: hours.nudged(-m, clock), "差 NUMBER 分 CLOCK")
    g.add("CLOCK", lambda clock, m: hours.nudged(-m, clock), "CLOCK 差 NUMBER 分")


def _parts(g: Grammar) -> None:
    g.add("PART", hours.part, "PART_NAME time?", "at|around|during|for SHY_PART time?", "SHY_PART time")
    g.add("PART", _same, "in|during the PART", "PART PERIOD_WORD")
    g.add("PART", hours.edge, "EDGE -|at|of? the? PART")
    g.add("PART", lambda which: hours.edge(which, hours.part("6-24")), "EDGE in the day")
    g.add("HOURS", _same, "TIMED|PART")
    g.add("TIMED", _same, "CLOCK")
    g.add("TIMED", hours.narrowed, "PART AT? TIMED", "PART around|about BARE_CLOCK")
    g.add("TIMED", _flipped(hours.narrowed), "TIMED at? PART")
    g.add("TIMED", _flipped(hours.narrowed), "BARE_CLOCK in the PART", "BARE_CLOCK at PART")
    g.add("TIMED", hours.between, "FROM HOURS|BARE_CLOCK TO HOURS|BARE_CLOCK")
    g.add("TIMED", hours.between, "between HOURS|BARE_CLOCK and|TO HOURS|BARE_CLOCK")
    g.add("TIMED", hours.between, "HOURS|BARE_CLOCK TO HOURS 之? 间?", "CLOCK TO BARE_CLOCK")
    g.add("TIMED", hours.between, "HOURS 和 HOURS 之 间")
    g.add(
        "OPEN_HOURS", hours.after, "after HOURS|BARE_CLOCK", "HOURS AFTERWARDS", "from? HOURS onward|onwards"
    )
    g.add("OPEN_HOURS", hours.before, "before|UNTIL HOURS|BARE_CLOCK", "HOURS BEFOREHAND")
    g.add("OPEN_HOURS", lambda bounds: hours.after(hours.part(bounds)), "after SHY_PART")
    g.add("OPEN_HOURS", lambda bounds: hours.before(hours.part(bounds)), "before SHY_PART")
    g.add("DAY_PART", lambda part: (0, part), "this|今 PART")
    g.add("DAY_PART", lambda words: (int(words.split()[0]), hours.part(words.split()[1])), "NEAR_PART")
    g.add("DAY_PART", lambda which, p: (p[0], hours.edge(which, p[1])), "EARLY_LATE DAY_PART")
    g.add("DAY_PART", _at_clock, "DAY_PART AT? TIMED", "DAY_PART around|about|by BARE_CLOCK")
    g.add("DAY_PART", _flipped(_at_clock), "TIMED|BARE_CLOCK DAY_PART")
    g.add("DAY_PART", _open_part, "DAY_PART AT? OPEN_HOURS|PART")
    g.add("DAY_PART", _flipped(_open_part), "OPEN_HOURS|PART DAY_PART")


def _at_clock(day_part: tuple[int, hours.Hours], clock: hours.Hours) -> tuple[int, hours.Hours]:
    return day_part[0], hours.narrowed(day_part[1], clock)


def _open_part(day_part: tuple[int, hours.Hours], limit: hours.Hours) -> tuple[int, hours.Hours] | None:
    """Tonight after 9: what the two have in common."""
    start, end = day_part[1].readings[0]
    shared = [(max(a, start), min(b, end)) for a, b in sorted(limit.readings) if a < end and b > start]
    return (day_part[0], hours.Hours((min(shared, key=lambda s: s[1] - s[0]),), "part")) if shared else None


def _times(g: Grammar) -> None:
    g.add("POINT", meanings.present, "NOW")
    g.add("POINT", meanings.away, "at? AHEAD")
    g.add("POINT", meanings.whole, "DAYS")
    g.add("POINT", meanings.undated, "HOURS")
    g.add("POINT", lambda day_part: meanings.relative_part(*day_part), "DAY_PART")
    g.add("POINT", meanings.on_days, "DAYS ,? AT? HOURS|OPEN_HOURS", "DAYS around|about BARE_CLOCK")
    g.add("POINT", meanings.on_days, "FULL_DATE t CLOCK")
    g.add("POINT", _flipped(meanings.on_days), "the? HOURS|OPEN_HOURS on|of|,? DAYS")
    g.add("POINT", _flipped(meanings.on_days), "around|about BARE_CLOCK on? DAY")
    g.add("POINT", lambda c, day, part: meanings.on_days(day, hours.narrowed(part, c)), "TIMED on? DAY PART")
    g.add("POINT", lambda n, day, part: meanings.on_days(day, hours.edge(n, part)), "EARLY_LATE on? DAY PART")
    g.add(
        "POINT", lambda n, day: meanings.on_days(day, hours.edge(n, hours.part("0-24"))), "EARLY_LATE on? DAY"
    )
    g.add(
        "POINT", lambda dow, at, week: meanings.on_days(days.within(week, dow), at), "DOW at? HOURS OF? WEEK"
    )
    g.add("TIME", meanings.until, "UNTIL POINT")
    g.add("TIME", lambda clock: meanings.until(meanings.undated(clock)), "UNTIL BARE_CLOCK")
    g.add("POINT", lambda day, name: meanings.on_days(day, hours.part(name)), "SHY_DOW PART_NAME")
    g.add("POINT", meanings.same_time, "SAME_TIME on? DAY", "DAY at|的? SAME_TIME")
    g.add("POINT", lambda shift: meanings.same_time(days.from_today(7 * shift)), "SAME_TIME SHIFT week")
    g.add("TIME", meanings.undated, "around BARE_CLOCK")
    g.add("TIME", meanings.rest_of_today, "LATER")
    g.add("TIME", meanings.earlier_today, "EARLIER")
    g.add("TIME", meanings.rest_of, "the? REST the? POINT", "later on? POINT", "POINT 剩 下|余 的? 时 间")
    g.add("RANGE", meanings.before, "before POINT", "POINT BEFOREHAND")
    g.add("TIME", _same, "POINT")
    g.add("TIME", lambda limit: meanings.rest_of(meanings.undated(limit)), "OPEN_HOURS")
    g.add("TIME", meanings.following, "after DAYS", "DAYS AFTERWARDS")
    g.add("TIME", meanings.since, "since|自 POINT", "自|从? POINT 以 来")


def _ranges(g: Grammar) -> None:
    g.add("RANGE", meanings.spanning, "FROM? POINT TO POINT", "between POINT and POINT")
    g.add("RANGE", meanings.spanning, "FROM? POINT TO|和 POINT 之 间", "FROM? POINT TO POINT 为 止")
    g.add("STRETCH", _to_day, "FROM? DATE TO DAY_NUMBER", "between DATE and DAY_NUMBER")
    g.add("STRETCH", _from_day, "FROM? the? DAY_NUMBER TO DATE", "between the? DAY_NUMBER and DATE")
    g.add("STRETCH", _from_day, "FROM? NUMBER TO DOM")
    g.add("STRETCH", _month_days, "MONTH_NUMBER NUMBER TO NUMBER 号|日")
    g.add("DOW_RANGE", days.through, "FROM? DOW|SHY_DOW TO DOW|SHY_DOW")
    g.add("RANGE", meanings.whole, "DOW_RANGE")
    g.add("STRETCH", days.in_week, "SHIFT DOW_RANGE")
    g.add("STRETCH", days.within, "WEEK DOW_RANGE")
    g.add("STRETCH", _flipped(days.within), "DOW_RANGE OF? WEEK")
    g.add(
        "DOW_RANGE",
        lambda a, n: days.through(a, days.weekday(n - 1)) if 0 < n < 7 else None,
        "DOW 到|至 NUMBER",
    )
    g.add("DAYS", _flipped(days.within), "STRETCH ,? YEAR_NUMBER")
    g.add("TIME", meanings.coming, "the? UPCOMING LENGTH|HAN_DAYS INSIDE?", "in the? UPCOMING LENGTH")
    g.add("TIME", lambda unit: meanings.coming(UNITS[unit]), "the UPCOMING UNIT", "coming|upcoming UNIT")
    g.add("TIME", lambda: meanings.coming(UNITS["hour"]), "next hour")
    g.add("TIME", meanings.gone, "the? BYGONE LENGTH|HAN_DAYS INSIDE?", "in the BYGONE LENGTH")
    g.add("TIME", lambda unit: meanings.gone(UNITS[unit]), "the BYGONE UNIT", "this? past UNIT")
    g.add("TIME", meanings.from_now, "within the? UPCOMING? LENGTH", "LENGTH|HAN_DAYS INSIDE")
    g.add("TIME", lambda unit: meanings.from_now(UNITS[unit]), "within the UPCOMING? UNIT")
    g.add("TIME", meanings.from_now, "LENGTH", "THESE LENGTH|HAN_DAYS INSIDE?")
    g.add("TIME", lambda count: meanings.from_now(UNITS["day"] * count), "SOME_DAYS")
    g.add("TIME", lambda: meanings.from_now(UNITS["hour"] * 2), "SOON")
    g.add("TIME", meanings.lasting, "FROM? POINT for|起 LENGTH", "FROM? POINT 开 始 的? LENGTH")
    g.add("TIME", _flipped(meanings.lasting), "LENGTH starting|beginning from|on? POINT")


def _to_day(first: days.Days, number: int) -> days.Days | None:
    last = days.day_of_month(number)
    return last and days.through(first, last)


def _from_day(number: int, last: days.Days) -> days.Days | None:
    first = days.day_of_month(number)
    return first and (lambda c: (first(c.back_from(end := last(c)[1]))[0], end))


def _month_days(month: int, first: int, last: int) -> days.Days | None:
    return _to_day(days.day_of_year(month, first), last)


def _vetoes(g: Grammar) -> None:
    g.add("VETO", lambda *_: True, "NUMBER|COUNT|ORDINAL -? MEASURE", "COMPARED 一 点", "the NTH NOUN")
    g.add("VETO", lambda *_: True, "MONTH_NAME|SHY_SEASON ,? REGION")
    g.add(
        "VETO", lambda *_: True, "SEASON|SHY_SEASON|WEEKDAY|MONTH_NAME|HOLIDAY|PART_NAME|SHY_PART PLACE_WORD"
    )
    g.add("VETO", lambda *_: True, "DIGITS . DIGITS , -? DIGITS . DIGITS", "DIGITS / DIGITS MEASURE")


def _loose(g: Grammar) -> None:
    g.add("OR", lambda: True, ",|/|;")
    g.add("DOW", _same, "SHY_DOW")
    g.add("DOM", days.day_of_month, "ORDINAL")
    g.add("SEASONAL", days.season, "the? SHY_SEASON")
    g.add("DATE", holidays.solar_term, "SHY_TERM")
    g.add("PART", hours.part, "SHY_PART")
    g.add("YEAR", _same, "YEAR_NUMBER")
    g.add("LAST_RESORT", meanings.undated, "BARE_CLOCK")
    g.add("LAST_RESORT", meanings.on_days, "DAY BARE_CLOCK")
    g.add("LAST_RESORT", _flipped(meanings.on_days), "BARE_CLOCK DAY")
    g.add("LAST_RESORT", lambda part, clock: meanings.undated(hours.narrowed(part, clock)), "PART BARE_CLOCK")
    g.add("LAST_RESORT", lambda *p: meanings.relative_part(*_at_clock(*p)), "DAY_PART BARE_CLOCK")
    g.add("LAST_RESORT", lambda unit: meanings.from_now(UNITS[unit]), "the? UNIT")
    g.add("LAST_RESORT", meanings.whole, "SHY_DATE")
    g.add("SHY_DATE", days.numeric_date, "DIGITS -|. DIGITS")
