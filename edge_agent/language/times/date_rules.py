"""The part of the grammar that reads numbers, lengths of time and calendar days."""

from functools import partial

from edge_agent.language.times import days, holidays
from edge_agent.language.times.chart import Grammar, flipped, same
from edge_agent.language.times.days import CalendarLength
from edge_agent.language.times.period import DAY

UNITS = {
    "second": CalendarLength(seconds=1),
    "minute": CalendarLength(seconds=60),
    "hour": CalendarLength(seconds=3600),
    "day": CalendarLength(days=1),
    "week": CalendarLength(days=7),
    "fortnight": CalendarLength(days=14),
    "month": CalendarLength(months=1),
    "year": CalendarLength(months=12),
}


def add_date_rules(g: Grammar) -> None:
    for add_rules in (_numbers, _lengths, _days, _dates, _weeks, _months_and_years):
        add_rules(g)


def _numbers(g: Grammar) -> None:
    g.add("COUNT", same, "SEVERAL", worded="count")
    g.add("COUNT", lambda n: n + 0.5, worded="count_and_a_half")
    g.add("COUNT", lambda low, high: high if low < high else None, worded="count_range")


def _lengths(g: Grammar) -> None:
    g.add("LENGTH", lambda count, unit: UNITS[unit] * count, worded="length")
    g.add("LENGTH", lambda unit: UNITS[unit], worded="one_unit")
    g.add("LENGTH", lambda count: UNITS["month"] * count, worded="months")
    g.add("LENGTH", lambda count=0: UNITS["month"] * (count + 0.5), worded="months_and_a_half")
    g.add("LENGTH", lambda: UNITS["minute"] * 15, worded="quarter_hour")
    g.add("LENGTH", lambda count: UNITS["minute"] * 15 * count, worded="quarter_hours")
    g.add("LENGTH", lambda count: UNITS["hour"] * count, worded="hours")
    g.add("LENGTH", lambda count: UNITS["hour"] * (count + 0.5), worded="hours_and_a_half")
    g.add("LENGTH", lambda count: UNITS["minute"] * (count + 0.5), worded="minutes_and_a_half")
    g.add("LENGTH", lambda n, seconds: CalendarLength(seconds=60 * n + seconds), worded="minutes_and_seconds")
    g.add("LENGTH", _and_minutes, "COUNT UNIT SPELT", worded="hours_and_minutes")
    g.add("LENGTH", lambda unit, minutes: _and_minutes(1, unit, minutes), worded="one_hour_and_minutes")
    g.add(
        "LENGTH",
        lambda unit, part: UNITS[unit] * (1 + part) if part < 1 else None,
        worded="one_unit_and_part",
    )
    g.add("LENGTH", lambda unit, rest: _sum(UNITS[unit], rest), worded="one_unit_and_length")
    g.add("LENGTH", lambda n, unit: UNITS[unit] * (n + 0.5), worded="units_and_a_half")
    g.add("LENGTH", lambda unit: UNITS[unit] * 1.5, worded="one_unit_and_a_half")
    g.add("LENGTH", lambda n, unit, rest: _sum(UNITS[unit] * n, rest), worded="compound_length")
    # 15日 alone is a date, so 日 counts days only next to a word that asks for a length.
    g.add("DAY_COUNT", lambda count: UNITS["day"] * count, worded="day_count")


def _and_minutes(count: float, unit: str, minutes: int) -> CalendarLength | None:
    """One hour thirty."""
    return (
        CalendarLength(seconds=3600 * count + 60 * minutes) if unit == "hour" and 5 <= minutes < 60 else None
    )


def _sum(larger: CalendarLength, smaller: CalendarLength) -> CalendarLength | None:
    sizes = [(length.months, length.days, length.seconds) for length in (larger, smaller)]
    return larger + smaller if sizes[0] > sizes[1] else None


def _days(g: Grammar) -> None:
    g.add("DAY", days.FromToday, "NEAR_DAY")
    g.add("DAY", holidays.holiday, "HOLIDAY")  # so that Easter Monday is not Easter, said to be a Monday
    g.add("DAY", same, "DOW|DOM|DATE", "DAY THAT_DAY")
    g.add("DAY", days.from_anchor, "FROM_THAT_DAY")
    g.add("DAY", lambda: days.from_anchor(1, otherwise=2), worded="day_after_that")
    g.add("DAY", lambda dow: days.beside_anchor(1, dow), worded="weekday_after_that")
    g.add("DAY", lambda dow: days.beside_anchor(-1, dow), worded="weekday_before_that")
    g.add("DOW", days.Weekday, "WEEKDAY", worded="shy_weekday")
    g.add("DOW", lambda n: days.Weekday(n - 1) if 1 <= n <= 7 else None, worded="numbered_weekday")
    g.add("DOW", lambda: days.Weekday(6), worded="seventh_day")
    g.add("SHY_DOW", days.Weekday, "SHY_WEEKDAY")
    g.add("DAY", same, "THIS|COMING DOW|SHY_DOW")
    g.add("DAY", days.in_week, "SHIFT DOW|SHY_DOW")
    g.add("DAY", lambda dow: days.shifted(-1, dow), "JUST_GONE DOW")
    g.add("DAY", lambda dow: days.in_week(2, dow), worded="weekday_after_next")
    g.add("DAY", lambda dow: days.in_week(-2, dow), worded="weekday_before_last")
    g.add("DAY", days.within, "YEAR OF? DATE", worded="day_within")
    g.add("DAY", flipped(days.within), "DOW OF? WEEK", "DOM OF? ONE_MONTH", "DATE OF|,? YEAR|YEAR_NUMBER")
    g.add("DAY", days.confirmed, "DOW|SHY_DOW ,? DOM|DATE|FULL_DATE")
    g.add("DAY", flipped(days.confirmed), "DOM|DATE|FULL_DATE DOW")
    g.add("DAY", days.confirmed, "DOW NEAR_NUMBER")
    g.add("NEAR_NUMBER", days.day_of_month, "ORDINAL")
    g.add("DAY", days.moved, worded="length_after_day")
    g.add("DAY", lambda n, day: days.moved(n * -1, day), worded="length_before_day")
    g.add("DAY", lambda day, n: days.moved(n * -1, day), worded="day_less_length")
    g.add("DAY", flipped(days.moved), worded="day_plus_length")
    g.add("DAY", lambda day: days.moved(UNITS["day"], day), worded="day_after")
    g.add("DAY", lambda day: days.moved(UNITS["day"] * -1, day), worded="day_before")
    g.add("DAY", lambda dow: days.moved(UNITS["week"], dow), worded="week_from_weekday")
    g.add("WEEKDAY_AHEAD", days.Weekday, "WEEKDAY")
    g.add("DAY", lambda n: days.moved(n, days.FromToday(0)), "AHEAD")
    g.add("DAY", _weekdays_hence, "COUNT DOW HENCE")
    g.add("DAY", _weekday_ahead, "DOW AHEAD")
    g.add("DAY", flipped(_weekday_ahead), worded="weekday_ahead")
    g.add("AHEAD", same, worded="ahead")
    g.add("AHEAD", same, worded="length_hence")
    g.add("AHEAD", lambda length: length * -1, worded="ago")


def _weekday_ahead(weekday: days.Days, length: CalendarLength) -> days.Days | None:
    """Monday in two weeks."""
    is_weeks = length.days % 7 == 0 and not length.months and not length.seconds
    return days.in_week(int(length.days // 7), weekday) if is_weeks else None


def _weekdays_hence(count: float, weekday: days.Days) -> days.Days:
    """Two Sundays from now."""
    return lambda c: days.one(weekday(c.onward_from(c.today + DAY))[0] + 7 * int(count - 1) * DAY)


def _dates(g: Grammar) -> None:
    g.add("DOM", days.day_of_month, worded="day_of_month")
    g.add("DOM", lambda digits: days.day_of_month(int(digits)), worded="day_of_month_in_digits")
    g.add("MONTH_NUMBER", same, "MONTH_NAME")
    g.add("MONTH_NUMBER", lambda n: n if n <= 31 else None, worded="numbered_month")
    g.add("DAY_NUMBER", lambda n: n if n < 100 else None, "NUMBER|ORDINAL")
    g.add("DATE", days.day_of_year, worded="month_and_day")
    g.add("DATE", flipped(days.day_of_year), worded="day_and_month")
    g.add("DATE", days.numeric_date, "DIGITS / DIGITS", worded="numeric_date")
    g.add("DATE", days.day_of_year, worded="numeric_month_and_day")
    g.add("DATE", same, worded="solar_date")
    g.add(
        "FULL_DATE",
        days.numeric_date,
        "DIGITS / DIGITS / DIGITS",
        "DIGITS - DIGITS - DIGITS",
        "DIGITS . DIGITS . DIGITS",
    )
    g.add("FULL_DATE", flipped(days.within), "DATE ,|-? YEAR_NUMBER")
    g.add("FULL_DATE", days.within, "YEAR|YEAR_NUMBER DATE")
    g.add("FULL_DATE", days.in_short_year, worded="short_year_date")
    g.add("DAY", same, worded="at_date")
    g.add("NEAR", days.FromToday, "NEAR_DAY")
    g.add("DAY", days.within, "NEAR ,? DOM|DATE")
    g.add("DATE", holidays.holiday, worded="holiday")
    g.add("DATE", holidays.solar_term, worded="solar_term")
    g.add("DATE", holidays.solar_term, "SHY_TERM THAT_DAY", worded="shy_solar_term")
    g.add("DAY", days.shifted, "SHIFT DATE")
    g.add("LUNAR_MONTH", same, worded="lunar_month")
    g.add("LUNAR_MONTH", lambda month: -month, worded="leap_month")
    g.add("DATE", holidays.lunar_date, worded="lunar_date")
    g.add("DATE", lambda day: holidays.lunar_date(1, day), worded="day_of_lunar_new_year")
    g.add("DATE", holidays.lunar_day_of_month, worded="lunar_day")
    g.add("SEASONAL", holidays.lunar_month, "LUNAR_MONTH")
    g.add("PLACE_IN_LINE", same, worded="place_in_line")
    g.add("DAY", days.nth, "PLACE_IN_LINE DOW|WEEKEND OF MONTH")
    g.add("DAY", lambda month, n, dow: days.nth(n, dow, month), worded="month_then_nth_weekday")
    g.add("DAY", lambda n, outer: days.nth_stretch(n, 1, outer), worded="nth_day_of")
    g.add("DAY", lambda outer, n: days.nth_stretch(n, 1, outer), worded="period_then_nth_day")


def _week_beside(step: int, day: days.Days) -> days.Days:
    """The seven days after a date, or before it."""
    offsets = sorted((step * DAY, 7 * step * DAY))
    return lambda c: (day(c)[0] + offsets[0], day(c)[0] + offsets[1])


def _weeks(g: Grammar) -> None:
    g.add("WEEKEND", lambda: days.weekdays(5, 6), "WEEKEND_WORD")
    g.add("WEEKEND", lambda: days.weekdays(0, 4), "WORKING_WEEK")
    g.add("STRETCH", days.unless_nearly_over, worded="this_weekend")
    g.add(
        "STRETCH",
        lambda offset: days.through(days.FromToday(offset), days.FromToday(offset + 1)),
        "TWO_DAYS",
    )
    g.add("STRETCH", days.in_week, "SHIFT WEEKEND")
    g.add("STRETCH", lambda weekend: days.shifted(-1, weekend), "JUST_GONE WEEKEND")
    g.add("STRETCH", lambda weekend: days.in_week(2, weekend), worded="weekend_after_next")
    g.add("STRETCH", days.within, "WEEK OF? WEEKEND")
    g.add("STRETCH", lambda day: days.around(days.weekend_of, day), worded="weekend_of")
    g.add("WEEK", days.week, worded="shifted_week")
    g.add("WEEK", lambda: days.week(2), worded="week_after_next")
    g.add("WEEK", partial(_week_beside, 1), worded="week_after_date")
    g.add("WEEK", partial(_week_beside, -1), worded="week_before_date")
    g.add(
        "WEEK", lambda: days.around(days.week_of, days.from_anchor(7, otherwise=14)), worded="week_after_that"
    )
    g.add("WEEK", lambda: days.around(days.week_of, days.from_anchor(-7)), worded="week_before_that")
    g.add("WEEK", lambda: days.week(-2), worded="week_before_last")
    g.add("WEEK", lambda day: days.around(days.week_of, day), worded="week_of")
    g.add("WEEK", lambda n, outer: days.nth_stretch(n, 7, outer), worded="nth_week_of")
    g.add("WEEK", lambda outer, n: days.nth_stretch(n, 7, outer), worded="period_then_nth_week")


def _months_and_years(g: Grammar) -> None:
    g.add("SEASONAL", lambda month: days.named_month(month) if 1 <= month <= 12 else None, "MONTH_NUMBER")
    g.add("SEASONAL", days.season, worded="season")
    g.add("MONTH", same, "ONE_MONTH", worded="in_month")
    g.add("ONE_MONTH", days.shifted, "SHIFT SEASONAL")
    g.add("MONTH", lambda shift, start: days.shifted(shift, days.season(start)), "SHIFT SHY_SEASON")
    g.add("ONE_MONTH", days.month, worded="shifted_month")
    g.add("ONE_MONTH", lambda: days.month(0), worded="this_month")
    g.add("ONE_MONTH", lambda: days.month(2), worded="month_after_next")
    g.add("ONE_MONTH", days.within, "YEAR OF? SEASONAL")
    g.add("MONTH", flipped(days.within), "SEASONAL OF|,? YEAR|YEAR_NUMBER")
    g.add("YEAR_NUMBER", days.numbered_year, "NUMBER")
    g.add(
        "YEAR_NUMBER", lambda c, n: days.numbered_year(100 * c + n) if 10 <= n < 100 else None, "SPELT SPELT"
    )
    g.add("YEAR", same, worded="numbered_year")
    g.add("YEAR", days.year, "NEAR_YEAR", worded="shifted_year")
    g.add("THE_PERIOD", lambda: days.week(0), worded="the_week")
    g.add("THE_PERIOD", lambda: days.month(0), worded="the_month")
    g.add("THE_PERIOD", lambda: days.year(0), worded="the_year")
    g.add("STRETCH", days.third, worded="edge_of_period")
    g.add("STRETCH", flipped(days.third), worded="period_then_edge")
    g.add("STRETCH", lambda: days.weekdays(2, 3), "MIDWEEK")
    g.add(
        "STRETCH", lambda n, outer: days.half(n - 1, outer) if n in (1, 2) else None, worded="half_of_period"
    )
    g.add("YEAR_HALF", lambda which: days.half(which, days.year(0)), worded="half_of_this_year")
    g.add("STRETCH", same, "YEAR_HALF")
    g.add("STRETCH", lambda which: days.third(which, days.month(0)), "TEN_DAYS")
    g.add("STRETCH", lambda which: days.half(which, days.month(0)), worded="half_of_this_month")
    g.add("STRETCH", flipped(days.half), worded="period_then_half")
    g.add("DAYS", same, "DAY")
    g.add("DAYS", days.remaining, "WEEK|MONTH|YEAR|STRETCH", worded="rest_of_period")
    g.add("DAYS", same, worded="all_of_days")
