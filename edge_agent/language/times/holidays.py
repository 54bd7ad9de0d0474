"""Holidays, lunar dates and solar terms, from the rules in each language's times.toml.

A rule is a month/day; the first such weekday on or after one; days from Easter; a lunar month and day; a
solar term, or a run of days after one; or so many days from the nth 庚 day after one. Otherwise a last
number adds days.
"""

from datetime import date
from functools import lru_cache

from edge_agent.language.times.days import Days, Span, Vantage, nearest, one, yearly
from edge_agent.language.times.period import DAY

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
LUNAR_YEARS = range(1900, 2200)
GENG_ORDINAL = date(2020, 7, 16).toordinal()  # A 庚 day; every tenth day is one.


def holiday(rules: str) -> Days:
    """`rules` is the usual rule, then any others with their countries: "11/22 thu; CA: 10/8 mon"."""
    usual, *others = rules.split("; ")
    local = {code: rule for codes, rule in (other.split(": ") for other in others) for code in codes.split()}
    return lambda c: yearly(lambda year: _in_year(local.get(c.country, usual), year))(c)


def solar_term(name: str) -> Days:
    return yearly(lambda year: one(_solar_terms(year)[name]))


def lunar_date(month: int, day: int) -> Days:
    """A negative month is a leap month."""
    return yearly(lambda year: one(_lunar_day(year, month, day)))


def lunar_month(month: int) -> Days:
    def in_year(year: int) -> Span:
        if month not in _lunar_months(year):
            raise ValueError("no such lunar month")
        return _lunar_months(year)[month]

    return yearly(in_year)


def lunar_day_of_month(day: int) -> Days:
    def find_in(months: list[Span], index: int) -> Span:
        first, last = months[index]
        if not first <= first + (day - 1) * DAY <= last:
            raise ValueError("no such lunar day")
        return one(first + (day - 1) * DAY)

    def find(c: Vantage) -> Span:
        months = [span for step in (-1, 0, 1) for span in _lunar_months(c.since.year + step).values()]
        current = next(index for index, (_, last) in enumerate(months) if last >= c.since.date())
        return nearest(c, lambda step: find_in(months, current + step), range(5))

    return find


def _in_year(rule: str, year: int) -> Span:
    match rule.split():
        case ["easter", offset]:
            return one(_easter(year) + int(offset) * DAY)
        case ["orthodox", offset]:
            return one(_orthodox_easter(year) + int(offset) * DAY)
        case ["lunar", month, day, *offset]:
            return one(_lunar_day(year, int(month), int(day)) + sum(map(int, offset)) * DAY)
        case ["term", name]:
            return one(_solar_terms(year)[name])
        case ["term", name, after, until]:
            return _solar_terms(year)[name] + int(after) * DAY, _solar_terms(year)[name] + int(until) * DAY
        case ["geng", number, term, count]:
            first = _solar_terms(year)[term]
            first += ((GENG_ORDINAL - first.toordinal()) % 10 + 10 * (int(number) - 1)) * DAY
            return first, first + (int(count) - 1) * DAY
        case [fixed, "to", last]:
            return _in_year(fixed, year)[0], _in_year(last, year)[0]
        case [fixed, name, *offset]:
            earliest = _in_year(fixed, year)[0]
            wait = (WEEKDAYS.index(name) - earliest.weekday()) % 7
            return one(earliest + (wait + sum(map(int, offset))) * DAY)
    month_number, day_number = map(int, rule.split("/"))
    return one(date(year, month_number, day_number))


def _easter(year: int) -> date:
    """The Sunday after the Gregorian calendar's paschal full moon."""
    golden, century = year % 19, year // 100
    moon = (19 * golden + 15 + century - century // 4 - (8 * century + 13) // 25) % 30
    moon -= moon == 29 or (moon == 28 and golden > 10)
    return _sunday_after(date(year, 3, 21) + moon * DAY)


def _orthodox_easter(year: int) -> date:
    julian_lag = year // 100 - year // 400 - 2
    return _sunday_after(date(year, 3, 21) + ((19 * (year % 19) + 15) % 30 + julian_lag) * DAY)


def _sunday_after(day: date) -> date:
    return day + (7 - day.isoweekday() % 7) * DAY


def _lunar_day(year: int, month: int, day: int) -> date:
    span = _lunar_months(year).get(month)
    if span is None or not 0 <= day - 1 <= (span[1] - span[0]).days:
        raise ValueError("no such lunar date")
    return span[0] + (day - 1) * DAY


@lru_cache(maxsize=32)
def _lunar_months(year: int) -> dict[int, Span]:
    from lunar_python import LunarYear

    if year not in LUNAR_YEARS:
        raise ValueError("outside the lunar calendar's range")
    months = {}
    for month in LunarYear.fromYear(year).getMonthsInYear():
        first = date.fromordinal(round(month.getFirstJulianDay()) - 1721425)  # Julian day of ordinal 0
        months[month.getMonth()] = first, first + (month.getDayCount() - 1) * DAY
    return months


@lru_cache(maxsize=32)
def _solar_terms(year: int) -> dict[str, date]:
    from lunar_python import Lunar

    if year not in LUNAR_YEARS:
        raise ValueError("outside the lunar calendar's range")
    table = Lunar.fromYmd(year, 6, 1).getJieQiTable()
    table["冬至"] = table["DONG_ZHI"]  # the library files the year before's under the Chinese name
    return {name: date(day.getYear(), day.getMonth(), day.getDay()) for name, day in table.items()}
