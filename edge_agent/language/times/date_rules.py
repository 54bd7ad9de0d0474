"""The half of the grammar that reads numbers, lengths of time and calendar days."""

from functools import partial

from edge_agent.language.times import days, holidays
from edge_agent.language.times.chart import Grammar, flipped, same
from edge_agent.language.times.days import Length
from edge_agent.language.times.period import DAY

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


def add_date_rules(g: Grammar) -> None:
    for add_rules in (_numbers, _lengths, _days, _dates, _longer):
        add_rules(g)


def _numbers(g: Grammar) -> None:
    g.add("COUNT", same, "NUMBER|AMOUNT 个?", "SEVERAL", "AMOUNT of? a|an")
    g.add("COUNT", lambda n: n + 0.5, "NUMBER 个 半")
    g.add("COUNT", lambda low, high: high if low < high else None, "NUMBER or|TO NUMBER 个?")


def _lengths(g: Grammar) -> None:
    g.add("LENGTH", lambda count, unit: UNITS[unit] * count, "COUNT -|more|多? UNIT")
    g.add("LENGTH", lambda unit: UNITS[unit], "a|an UNIT")
    g.add("LENGTH", lambda count: UNITS["month"] * count, "NUMBER|SEVERAL 个 月")
    g.add("LENGTH", lambda count=0: UNITS["month"] * (count + 0.5), "半 个? 月", "NUMBER 个 半 月")
    g.add("LENGTH", lambda: UNITS["minute"] * 15, "a? quarter of an hour", "quarter hour")
    g.add("LENGTH", lambda count: UNITS["minute"] * 15 * count, "NUMBER 刻 钟")
    g.add("LENGTH", lambda count: UNITS["hour"] * count, "NUMBER|AMOUNT 个 钟")
    g.add("LENGTH", lambda count: UNITS["hour"] * (count + 0.5), "NUMBER 个 半 钟")
    g.add("LENGTH", lambda count: UNITS["day"] * count, "NUMBER 个 晚 上")
    g.add("LENGTH", lambda count: UNITS["minute"] * (count + 0.5), "NUMBER 分 半 钟?")
    g.add("LENGTH", lambda n, seconds: Length(seconds=60 * n + seconds), "NUMBER 分 零? NUMBER 秒")
    g.add("LENGTH", _and_minutes, "COUNT UNIT SPELT", "COUNT UNIT NUMBER m|分")
    g.add("LENGTH", lambda unit, minutes: _and_minutes(1, unit, minutes), "a|an UNIT SPELT")
    g.add("LENGTH", lambda unit, part: UNITS[unit] * (1 + part) if part < 1 else None, "a|an UNIT and AMOUNT")
    g.add("LENGTH", lambda unit, rest: _sum(UNITS[unit], rest), "a|an UNIT and? LENGTH")
    g.add("LENGTH", lambda n, unit: UNITS[unit] * (n + 0.5), "NUMBER UNIT and a half", "NUMBER UNIT 半")
    g.add("LENGTH", lambda unit: UNITS[unit] * 1.5, "a|an UNIT and a half")
    g.add("LENGTH", lambda n, unit, rest: _sum(UNITS[unit] * n, rest), "COUNT UNIT and|,|零? LENGTH")
    # 15日 alone is a date, so 日 counts days only next to a word that asks for a length.
    g.add("DAY_COUNT", lambda count: UNITS["day"] * count, "COUNT 日")


def _and_minutes(count: float, unit: str, minutes: int) -> Length | None:
    """One hour thirty."""
    return Length(seconds=3600 * count + 60 * minutes) if unit == "hour" and 5 <= minutes < 60 else None


def _sum(larger: Length, smaller: Length) -> Length | None:
    sizes = [(length.months, length.days, length.seconds) for length in (larger, smaller)]
    return larger + smaller if sizes[0] > sizes[1] else None


def _days(g: Grammar) -> None:
    g.add("DAY", days.from_today, "NEAR_DAY")
    g.add("DAY", holidays.holiday, "HOLIDAY")  # so that Easter Monday is not Easter, said to be a Monday
    g.add("DAY", same, "DOW|DOM|DATE", "DAY THAT_DAY")
    g.add("DAY", days.from_anchor, "FROM_THAT_DAY")
    g.add("DAY", lambda: days.from_anchor(1, otherwise=2), "the? day after")
    g.add("DAY", lambda dow: days.beside_anchor(1, dow), "the DOW after")
    g.add("DAY", lambda dow: days.beside_anchor(-1, dow), "the DOW before")
    g.add("DOW", days.Weekday, "WEEKDAY", "on SHY_WEEKDAY")
    g.add("DOW", lambda n: days.Weekday(n - 1) if 1 <= n <= 7 else None, "HAN_WEEK NUMBER")
    g.add("DOW", lambda: days.Weekday(6), "HAN_WEEK 日|天")
    g.add("SHY_DOW", days.Weekday, "SHY_WEEKDAY")
    g.add("DAY", same, "this|COMING DOW|SHY_DOW")
    g.add("DAY", days.in_week, "SHIFT DOW|SHY_DOW")
    g.add("DAY", lambda dow: days.shifted(-1, dow), "JUST_GONE DOW")
    g.add("DAY", lambda dow: days.in_week(2, dow), "the? DOW after next")
    g.add("DAY", lambda dow: days.in_week(-2, dow), "the? DOW before last")
    g.add("DAY", days.within, "WEEK OF|on? DOW", "ONE_MONTH OF|on? DOM", "YEAR OF? DATE")
    g.add("DAY", flipped(days.within), "DOW OF? WEEK", "DOM OF? ONE_MONTH", "DATE OF|,? YEAR|YEAR_NUMBER")
    g.add("DAY", days.confirmed, "DOW|SHY_DOW ,? DOM|DATE|FULL_DATE")
    g.add("DAY", flipped(days.confirmed), "DOM|DATE|FULL_DATE DOW")
    g.add("DAY", days.confirmed, "DOW NEAR_NUMBER")
    g.add("NEAR_NUMBER", days.day_of_month, "ORDINAL")
    g.add("DAY", days.moved, "LENGTH from|after DAY")
    g.add("DAY", lambda n, day: days.moved(n * -1, day), "LENGTH before DAY")
    g.add("DAY", lambda day, n: days.moved(n * -1, day), "DAY 的? 前 LENGTH")
    g.add("DAY", flipped(days.moved), "DAY 的? 后 LENGTH")
    g.add("DAY", lambda day: days.moved(UNITS["day"], day), "the? day after DAY")
    g.add("DAY", lambda day: days.moved(UNITS["day"] * -1, day), "the? day before DAY")
    g.add("DAY", lambda dow: days.moved(UNITS["week"], dow), "a week on DOW", "WEEKDAY_AHEAD week")
    g.add("WEEKDAY_AHEAD", days.Weekday, "WEEKDAY")
    g.add("DAY", lambda n: days.moved(n, days.from_today(0)), "AHEAD")
    g.add("DAY", _weekday_ahead, "DOW AHEAD")
    g.add("DAY", flipped(_weekday_ahead), "AHEAD on|的 DOW")
    g.add("AHEAD", same, "in|过 ROUGHLY? LENGTH time?", "再 过 LENGTH", "after LENGTH")
    g.add("AHEAD", same, "in? LENGTH HENCE", "LENGTH|DAY_COUNT AFTERWARDS")
    g.add("AHEAD", lambda length: length * -1, "LENGTH ago|earlier|back|before", "LENGTH BEFOREHAND")


def _weekday_ahead(weekday: days.Days, length: Length) -> days.Days | None:
    """Monday in two weeks."""
    is_weeks = length.days % 7 == 0 and not length.months and not length.seconds
    return days.in_week(int(length.days // 7), weekday) if is_weeks else None


def _dates(g: Grammar) -> None:
    g.add("DOM", days.day_of_month, "the ORDINAL", "NUMBER 号|日")
    g.add("DOM", lambda digits: days.day_of_month(int(digits)), "DIGITS st|nd|rd|th")
    g.add("MONTH_NUMBER", same, "MONTH_NAME")
    g.add("MONTH_NUMBER", lambda n: n if n <= 31 else None, "NUMBER 月 份?")
    g.add("DAY_NUMBER", lambda n: n if n < 100 else None, "NUMBER|ORDINAL")
    g.add("DATE", days.day_of_year, "MONTH_NUMBER the|-|.? DAY_NUMBER 号|日?")
    g.add("DATE", flipped(days.day_of_year), "the? DAY_NUMBER of|-|.? MONTH_NAME")
    g.add("DATE", days.numeric_date, "DIGITS / DIGITS", "on DIGITS -|. DIGITS")
    g.add("DATE", days.day_of_year, "NUMBER .|- NUMBER 号|日")
    g.add("DATE", same, "SOLAR DATE")
    g.add(
        "FULL_DATE",
        days.numeric_date,
        "DIGITS / DIGITS / DIGITS",
        "DIGITS - DIGITS - DIGITS",
        "DIGITS . DIGITS . DIGITS",
    )
    g.add("FULL_DATE", flipped(days.within), "DATE ,|-? YEAR_NUMBER")
    g.add("FULL_DATE", days.within, "YEAR|YEAR_NUMBER DATE")
    g.add("FULL_DATE", days.in_short_year, "NUMBER 年 DATE")
    g.add("DAY", same, "at? FULL_DATE", "at DATE")
    g.add("NEAR", days.from_today, "NEAR_DAY")
    g.add("DAY", days.within, "NEAR ,? DOM|DATE")
    g.add("DATE", holidays.holiday, "HOLIDAY day|节?")
    g.add("DATE", holidays.solar_term, "SOLAR_TERM 节? 气?")
    g.add("DATE", holidays.solar_term, "SHY_TERM 节 气", "节 气 SHY_TERM", "SHY_TERM THAT_DAY")
    g.add("DAY", days.shifted, "SHIFT DATE")
    g.add("LUNAR_MONTH", same, "LUNAR? LUNAR_MONTH_NAME", "LUNAR MONTH_NUMBER")
    g.add("LUNAR_MONTH", lambda month: -month, "LUNAR? 闰 MONTH_NUMBER")
    g.add("DATE", holidays.lunar_date, "LUNAR_MONTH 初? NUMBER 号|日?", "MONTH_NUMBER 初 NUMBER")
    g.add("DATE", lambda day: holidays.lunar_date(1, day), "大? 年 初 NUMBER")
    g.add("DATE", holidays.lunar_day_of_month, "LUNAR 初? NUMBER 号|日?", "初 NUMBER")
    g.add("SEASONAL", holidays.lunar_month, "LUNAR_MONTH")
    g.add("PLACE_IN_LINE", same, "the? ORDINAL|FINAL 个?")
    g.add("DAY", days.nth, "PLACE_IN_LINE DOW|WEEKEND OF MONTH")
    g.add("DAY", lambda month, n, dow: days.nth(n, dow, month), "MONTH 的? PLACE_IN_LINE DOW|WEEKEND")
    g.add("DAY", lambda n, outer: days.nth_stretch(n, 1, outer), "PLACE_IN_LINE day OF MONTH|YEAR")
    g.add("DAY", lambda outer, n: days.nth_stretch(n, 1, outer), "MONTH|YEAR 的? PLACE_IN_LINE 天")


def _week_beside(step: int, day: days.Days) -> days.Days:
    """The seven days after a date, or before it."""
    offsets = sorted((step * DAY, 7 * step * DAY))
    return lambda c: (day(c)[0] + offsets[0], day(c)[0] + offsets[1])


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
    g.add("WEEK", days.week, "SHIFT week|wk|HAN_WEEK", "SHIFT 一 周")
    g.add("WEEK", lambda: days.week(2), "the? week after next")
    g.add("WEEK", partial(_week_beside, 1), "the week after DATE|FULL_DATE")
    g.add("WEEK", partial(_week_beside, -1), "the week before DATE|FULL_DATE")
    g.add(
        "WEEK",
        lambda: days.around(days.week_of, days.from_anchor(7, otherwise=14)),
        "the week after",
        "再 下 一? 周",
    )
    g.add("WEEK", lambda: days.around(days.week_of, days.from_anchor(-7)), "the week before")
    g.add("WEEK", lambda: days.week(-2), "the? week before last")
    g.add(
        "WEEK", lambda day: days.around(days.week_of, day), "the? week of DAY", "DATE week", "DAY 那 一? 周"
    )
    g.add("WEEK", lambda n, outer: days.nth_stretch(n, 7, outer), "PLACE_IN_LINE week OF MONTH|YEAR")
    g.add("WEEK", lambda outer, n: days.nth_stretch(n, 7, outer), "MONTH|YEAR 的? PLACE_IN_LINE HAN_WEEK")
    g.add("SEASONAL", lambda month: days.named_month(month) if 1 <= month <= 12 else None, "MONTH_NUMBER")
    g.add("SEASONAL", days.season, "the? SEASON", "in|during the? SHY_SEASON")
    g.add("MONTH", same, "in|during|COMING? SEASONAL", "the month of SEASONAL", "ONE_MONTH")
    g.add("ONE_MONTH", days.shifted, "SHIFT SEASONAL")
    g.add("MONTH", lambda shift, start: days.shifted(shift, days.season(start)), "SHIFT SHY_SEASON")
    g.add("ONE_MONTH", days.month, "SHIFT month|月")
    g.add("ONE_MONTH", lambda: days.month(0), "the month")
    g.add("ONE_MONTH", lambda: days.month(2), "the? month after next")
    g.add("ONE_MONTH", days.within, "YEAR OF? SEASONAL")
    g.add("MONTH", flipped(days.within), "SEASONAL OF|,? YEAR|YEAR_NUMBER")
    g.add("YEAR_NUMBER", days.numbered_year, "NUMBER")
    g.add(
        "YEAR_NUMBER", lambda c, n: days.numbered_year(100 * c + n) if 10 <= n < 100 else None, "SPELT SPELT"
    )
    g.add("YEAR", same, "in|during YEAR_NUMBER", "LUNAR? YEAR_NUMBER 年")
    g.add("YEAR", days.year, "SHIFT year", "NEAR_YEAR")
    g.add("THE_PERIOD", lambda: days.week(0), "the? week")
    g.add("THE_PERIOD", lambda: days.month(0), "the? month", "月")
    g.add("THE_PERIOD", lambda: days.year(0), "the? year", "年")
    g.add("STRETCH", days.third, "the? EDGE of|in|-? WEEK|MONTH|YEAR|YEAR_NUMBER|THE_PERIOD")
    g.add("STRETCH", flipped(days.third), "WEEK|MONTH|YEAR|THE_PERIOD 的? 月|年? HAN_EDGE")
    g.add("STRETCH", lambda: days.weekdays(2, 3), "MIDWEEK")
    g.add(
        "STRETCH",
        lambda n, outer: days.half(n - 1, outer) if n in (1, 2) else None,
        "the? NTH half of MONTH|YEAR",
    )
    g.add("YEAR_HALF", lambda which: days.half(which, days.year(0)), "HAN_HALF 年")
    g.add("STRETCH", same, "YEAR_HALF")
    g.add("STRETCH", lambda which: days.third(which, days.month(0)), "TEN_DAYS")
    g.add("STRETCH", lambda which: days.half(which, days.month(0)), "HAN_HALF 个? 月")
    g.add("STRETCH", flipped(days.half), "YEAR HAN_HALF 年", "MONTH HAN_HALF 个? 月")
    g.add("DAYS", same, "DAY")
    g.add("DAYS", days.remaining, "WEEK|MONTH|YEAR|STRETCH", "the? REST the? WEEK|MONTH|YEAR|THE_PERIOD")
    g.add(
        "DAYS",
        same,
        "all|整 DAYS",
        "DAYS 的? ALL_DAY|PERIOD_WORD",
        "DAYS 这? 两 天",
        "DAYS 前 后",
        "ALL_DAY on? DAYS",
    )
