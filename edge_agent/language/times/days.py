"""Calendar meanings. Each is a function from the context of the question to a first and a last day."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from edge_agent.language.times.period import DAY, HOUR, SunTimes, at, later

MONTH_FIRST = frozenset("US PH FM MH PW GU PR AS VI MP CN TW JP KR KP MN HU LT".split())  # noqa: SIM905
SOUTHERN = frozenset(
    """AO AR AU BO BR BW CL FJ FK LS MG MU MW MZ NA NC NZ PE PF PG PY RE SB SZ TO TZ UY VU WS ZA ZM
    ZW""".split()  # noqa: SIM905
)


class Vantage(NamedTuple):
    now: datetime
    since: datetime  # where "Friday" or "5pm" is looked for: now, or the start of an enclosing period
    country: str
    past: bool
    sun: SunTimes | None = None
    anchor: date | None = None  # what "that day" is
    clock_length: timedelta = HOUR  # how long a clock time lasts

    @property
    def today(self) -> date:
        return self.now.date()

    def onward_from(self, day: date) -> "Vantage":
        return self._replace(since=at(day, 0, self.now.tzinfo), past=False)

    def back_from(self, day: date) -> "Vantage":
        return self._replace(since=at(day, 0, self.now.tzinfo), past=True)


Span = tuple[date, date]
Days = Callable[[Vantage], Span]  # raises ValueError where there is no such day


@dataclass(frozen=True)
class CalendarLength:
    months: float = 0
    days: float = 0
    seconds: float = 0

    def __add__(self, other: "CalendarLength") -> "CalendarLength":
        return CalendarLength(
            self.months + other.months, self.days + other.days, self.seconds + other.seconds
        )

    def __mul__(self, count: float) -> "CalendarLength":
        return CalendarLength(self.months * count, self.days * count, self.seconds * count)

    @property
    def duration(self) -> timedelta:
        return timedelta(days=self.days + 30 * self.months + 5 * (self.months // 12), seconds=self.seconds)

    def from_moment(self, moment: datetime) -> datetime:
        same_time = datetime.combine(self.after(moment.date()), moment.timetz())
        return later(same_time, timedelta(seconds=self.seconds))

    def after(self, day: date) -> date:
        first, last = month_span(day.year, day.month + int(self.months))
        odd_days = self.days + 30 * (self.months - int(self.months))
        return min(first + (day.day - 1) * DAY, last) + int(odd_days) * DAY


def one(day: date) -> Span:
    return day, day


def month_span(year: int, month: int, count: int = 1) -> Span:
    """Months past 12 or under 1 run into the neighbouring years."""
    first, following = (date(year + m // 12, m % 12 + 1, 1) for m in (month - 1, month - 1 + count))
    return first, following - DAY


def monday_of(day: date) -> date:
    return day - day.weekday() * DAY


def nearest(context: Vantage, occurrence: Callable[[int], Span], steps: Iterable[int]) -> Span:
    """The first occurrence that is not over; or, looking back, the last one that has begun."""
    for step in steps:
        try:
            first, last = occurrence(-step if context.past else step)
        except ValueError:  # such as 29 February in most years
            continue
        if first <= context.since.date() if context.past else last >= context.since.date():
            return first, last
    raise ValueError("no such date")


def yearly(in_year: Callable[[int], Span]) -> Days:
    return lambda c: nearest(c, lambda step: in_year(c.since.year + step), range(-1, 9))


@dataclass(frozen=True)
class FromToday:
    offset: int

    def __call__(self, c: Vantage) -> Span:
        return one(c.today + self.offset * DAY)


def from_anchor(offset: int, otherwise: int | None = None) -> Days:
    """That day, or the next; with no day spoken of, counted from today."""
    alone = offset if otherwise is None else otherwise
    return lambda c: one(c.anchor + offset * DAY if c.anchor else c.today + alone * DAY)


def beside_anchor(step: int, days: Days) -> Days:
    """The Monday after, the weekend before."""

    def find(c: Vantage) -> Span:
        day = from_anchor(step)(c)[0]
        return days(c.onward_from(day) if step > 0 else c.back_from(day))

    return find


@dataclass(frozen=True)
class Weekday:
    index: int

    def __call__(self, c: Vantage) -> Span:
        return nearest(c, lambda n: one(monday_of(c.since.date()) + (7 * n + self.index) * DAY), (0, 1))


def weekdays(first: int, last: int) -> Days:
    def in_week(monday: date) -> Span:
        return monday + first * DAY, monday + last * DAY

    return lambda c: nearest(c, lambda n: in_week(monday_of(c.since.date()) + 7 * n * DAY), (0, 1))


def unless_nearly_over(days: Days) -> Days:
    """On Sunday evening, "this weekend" is the one to come."""

    def find(c: Vantage) -> Span:
        is_last_evening = not c.past and days(c)[1] == c.today and c.now.hour >= 18
        return days(c.onward_from(c.today + DAY) if is_last_evening else c)

    return find


@dataclass(frozen=True)
class DayOfMonth:
    day: int

    def __call__(self, c: Vantage) -> Span:
        year, month = c.since.year, c.since.month
        return nearest(c, lambda n: one(month_span(year, month + n)[0].replace(day=self.day)), range(3))


def day_of_month(day: int) -> Days | None:
    return DayOfMonth(day) if 1 <= day <= 31 else None


def day_of_year(month: int, day: int) -> Days:
    return yearly(lambda year: one(date(year, month, day)))


def named_month(month: int) -> Days:
    return yearly(lambda year: month_span(year, month))


def season(northern_start: int) -> Days:
    """Meteorological seasons: three whole months."""

    def find(c: Vantage) -> Span:
        start = (northern_start + 5) % 12 + 1 if c.country in SOUTHERN else northern_start
        return yearly(lambda year: month_span(year, start, 3))(c)

    return find


def numeric_date(a: str, b: str, c: str = "") -> Days | None:
    """2026-07-27, 27/7/26 or 7/27. With no country to settle the order, the nearer reading."""
    if len(a) == 4 and c:
        return lambda _: one(date(int(a), int(b), int(c)))
    if len(a) > 2 or len(b) > 2 or len(c) not in (0, 2, 4):
        return None

    def find(context: Vantage) -> Span:
        orders = [(int(a), int(b)), (int(b), int(a))]
        found = []
        for month, day in orders if context.country in MONTH_FIRST else reversed(orders):
            try:
                year = int(c) + (2000 if len(c) == 2 else 0) if c else None
                found.append(
                    day_of_year(month, day)(context) if year is None else one(date(year, month, day))
                )
            except ValueError:
                continue
        if not context.country:
            found.sort(key=lambda s: ((s[0] < context.today) != context.past, abs(s[0] - context.today)))
        if not found:
            raise ValueError("no such date")
        return found[0]

    return find


def week(shift: int) -> Days:
    return lambda c: ((monday := monday_of(c.today) + timedelta(weeks=shift)), monday + 6 * DAY)


def month(shift: int) -> Days:
    return lambda c: month_span(c.today.year, c.today.month + shift)


def year(shift: int) -> Days:
    return lambda c: month_span(c.today.year + shift, 1, 12)


def numbered_year(number: int) -> Days | None:
    return (lambda _: month_span(number, 1, 12)) if 1900 <= number < 2200 else None


def in_short_year(number: int, inner: Days) -> Days | None:
    return within(lambda _: month_span(2000 + number, 1, 12), inner) if 10 <= number < 100 else None


def within(outer: Days, inner: Days) -> Days:
    """Friday of next week, the 5th of next month, Easter 2027."""

    def find(c: Vantage) -> Span:
        first, last = outer(c)
        found = inner(c.onward_from(first))
        if found[0] < first and (last - first).days >= 364:  # a year's winter is the one that begins in it
            found = inner(c.onward_from(found[1] + DAY))
        if found[0] > last:
            raise ValueError("not in that period")
        return found

    return find


def confirmed(named_weekday: Days, day: Days) -> Days:
    """Monday 20 July: the weekday says whether the coming or the last such date is meant."""

    def find(c: Vantage) -> Span:
        for context in (c, c._replace(past=not c.past)):
            if (found := day(context))[0].weekday() == named_weekday(c)[0].weekday():
                return found
        raise ValueError("that date is another weekday")

    return find


def in_week(shift: int, inner: Days) -> Days:
    return within(week(shift), inner)


def shifted(shift: int, recurring: Days) -> Days:
    """This, next or last winter: next and last leave out the one that we are in."""

    def find(c: Vantage) -> Span:
        if shift == 0:
            return recurring(c)
        first, last = recurring(c.onward_from(c.today) if shift > 0 else c.back_from(c.today))
        if first <= c.today <= last:
            return recurring(c.onward_from(last + DAY) if shift > 0 else c.back_from(first - DAY))
        return first, last

    return find


def nth(number: int, inner: Days, outer: Days) -> Days:
    """The first Monday or the last weekend of a month; -1 is the last."""

    def find(c: Vantage) -> Span:
        first, last = outer(c)
        if number < 0:
            return inner(c.back_from(last))
        start, end = inner(c.onward_from(first))
        weeks = timedelta(weeks=number - (start >= first))
        if start + weeks > last:
            raise ValueError("there are not that many")
        return start + weeks, end + weeks

    return find


def nth_stretch(number: int, days: int, outer: Days) -> Days:
    """The second week or the last day of a month or year."""

    def find(c: Vantage) -> Span:
        first, last = outer(c)
        start = last - (days - 1) * DAY if number < 0 else first + (number - 1) * days * DAY
        if not first <= start <= last:
            raise ValueError("there are not that many")
        return start, min(start + (days - 1) * DAY, last)

    return find


def third(which: int, outer: Days) -> Days:
    """The start (0), middle (1) or end (2) of a week, month, season or year."""

    def find(c: Vantage) -> Span:
        first, last = outer(c)
        count = (last - first).days + 1
        if count > 31:
            step, months = (5, 2) if count >= 365 else (1, 1)
            return month_span(first.year, first.month + which * step, months)
        cuts = (0, 10, 20, count) if count >= 28 else (0, round(count / 3), count * 2 // 3, count)
        return first + cuts[which] * DAY, first + (cuts[which + 1] - 1) * DAY

    return find


def half(which: int, outer: Days) -> Days:
    def find(c: Vantage) -> Span:
        first, last = outer(c)
        middle = date(first.year, 7, 1) if (last - first).days >= 364 else first + (last - first + DAY) // 2
        return (middle, last) if which else (first, middle - DAY)

    return find


def remaining(days: Days) -> Days:
    """Of a period that has begun, what is still to come; in the past tense, what has been."""

    def find(c: Vantage) -> Span:
        first, last = days(c)
        if first <= c.today <= last:
            return (first, c.today) if c.past else (c.today, last)
        return first, last

    return find


def moved(length: CalendarLength, days: Days) -> Days | None:
    def find(c: Vantage) -> Span:
        first, last = days(c)
        return one(length.after(last if length.days + length.months > 0 else first))

    return None if length.seconds else find


def around(whole: Callable[[date], Span], days: Days) -> Days:
    return lambda c: whole(days(c)[0])


def week_of(day: date) -> Span:
    return monday_of(day), monday_of(day) + 6 * DAY


def weekend_of(day: date) -> Span:
    """A Monday holiday belongs to the weekend before it."""
    saturday = monday_of(day - DAY) + 5 * DAY
    return saturday, saturday + DAY


def through(start: Days, end: Days) -> Days:
    def find(c: Vantage) -> Span:
        first = start(c)[0]
        return first, end(c.onward_from(first))[1]

    return find
