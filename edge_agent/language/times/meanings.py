"""Whole expressions. Each is a function from the context of the question to a period."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from edge_agent.language.times.days import CalendarLength, Days, Vantage
from edge_agent.language.times.hours import SHORT_RANGE_HOURS, Hours, Sun, instants, part
from edge_agent.language.times.period import (
    DAY,
    HOUR,
    Kind,
    Period,
    at,
    days_period,
    later,
    next_midnight,
    now_period,
)

NIGHT_ENDS_HOUR = 5  # until then, "tonight" is the night that we are in
MAX_SEPARATE_DAYS = 16
_NIGHT = part("18-30 - sunrise")

Meaning = Callable[[Vantage], Period]  # raises ValueError where there is no such time


def present() -> Meaning:
    return lambda c: now_period(c.now)


@dataclass(frozen=True)
class Whole:
    days: Days

    def __call__(self, c: Vantage) -> Period:
        return days_period(*self.days(c), c.now)


@dataclass(frozen=True)
class AtHours:
    """With no days, the next time that the clock shows this, or the last in the past tense."""

    days: Days | None
    hours: Hours
    may_be_under_way: bool = False  # "tonight", said in the small hours

    def __call__(self, c: Vantage) -> Period:
        if self.days is None:
            return self._undated(c)
        if self.may_be_under_way and (night := _this_night(self.hours, c)):
            return night
        first, last = self.days(c)
        options = _placed(first, self.hours, c)
        # Today at 12:00 is never tomorrow's first minute.
        options = [option for option in options if option.start.date() == options[0].start.date()]
        period = next((p for p in options if (p.start <= c.now if c.past else p.end > c.now)), options[0])
        return period if first == last else _stretch(period.start, _placed(last, self.hours, c)[0].end, c)

    def _undated(self, c: Vantage) -> Period:
        if c.anchor and c.anchor != c.today and c.since == c.now:
            return _placed(c.anchor, self.hours, c)[0]
        day = c.since.date()
        if c.past:
            options = (p for back in range(3) for p in _placed(day - back * DAY, self.hours, c))
            return next(p for p in options if p.start <= c.since)
        options = (p for ahead in range(3) for p in _placed(day + ahead * DAY, self.hours, c))
        return (c.since == c.now and _this_night(self.hours, c)) or next(
            p for p in options if p.end > c.since
        )

    def each_day(self, c: Vantage) -> list[Meaning]:
        """Seven to nine from Tuesday to Thursday is three periods."""
        if self.days is None:
            return [self]
        first, last = self.days(c)
        if not 0 < (last - first).days < MAX_SEPARATE_DAYS:
            return [self]
        each = [AtHours(_fixed(first + n * DAY), self.hours) for n in range((last - first).days + 1)]
        return [one for one in each if c.past or one(c).end > c.now] or [self]


def _fixed(day: date) -> Days:
    return lambda _: (day, day)


def undated(hours: Hours) -> Meaning:
    return AtHours(None, hours)


def relative_part(offset: int, hours: Hours) -> Meaning:
    """This morning, tonight."""
    return AtHours(lambda c: (c.today + offset * DAY,) * 2, hours, may_be_under_way=offset == 0)


@dataclass(frozen=True)
class FromNow:
    """In three hours, or (with a negative length) two days ago."""

    length: CalendarLength

    def __call__(self, c: Vantage) -> Period:
        if not self.length.seconds:
            return days_period(day := self.length.after(c.today), day, c.now)
        start = self.length.from_moment(c.now).replace(second=0, microsecond=0)
        return Period(start, later(start, HOUR), "hour", next_midnight(c.now))


def coming(length: CalendarLength) -> Meaning:
    """The next three days begin tomorrow; the next three hours, now."""
    if length.seconds:
        return lambda c: from_now(length)(c._replace(past=False))
    return lambda c: days_period(c.today + DAY, length.after(c.today), c.now)


def gone(length: CalendarLength) -> Meaning:
    def find(c: Vantage) -> Period:
        if length.seconds:
            return _stretch(_hour_of((length * -1).from_moment(c.now)), now_period(c.now).end, c)
        return days_period((length * -1).after(c.today), c.today - DAY, c.now)

    return find


def from_now(length: CalendarLength) -> Meaning:
    """A ten-day forecast counts today. In the past tense the days end today."""

    def find(c: Vantage) -> Period:
        if length.seconds:
            if c.past:
                return gone(length)(c)
            end = length.from_moment(c.now.replace(second=0, microsecond=0)) - timedelta(microseconds=1)
            return _stretch(_hour_of(c.now), now_period(end).end, c)
        if c.past:
            return days_period((length * -1).after(c.today) + DAY, c.today, c.now)
        return days_period(c.today, length.after(c.today) - DAY, c.now)

    return find


def same_time(days: Days) -> Meaning:
    return lambda c: AtHours(days, instants(c.now.hour))(c)


def rest_of_today() -> Meaning:
    """Late in the evening, "later" runs on into the night."""

    def find(c: Vantage) -> Period:
        end = at(c.today, 24, c.now.tzinfo) if c.now.hour < 22 else _placed(c.today, _NIGHT, c)[0].end
        return _stretch(_hour_of(c.now), end, c)

    return find


def earlier_today() -> Meaning:
    return lambda c: _stretch(at(c.today, 0, c.now.tzinfo), now_period(c.now).end, c)


@dataclass(frozen=True)
class RestOf:
    whole: Meaning

    def __call__(self, c: Vantage) -> Period:
        period = self.whole(c)
        if period.kind == "days" or not period.start <= c.now < period.end:
            return period
        return _stretch(_hour_of(c.now), period.end, c)


def spanning(first: Meaning, last: Meaning) -> Meaning:
    def find(c: Vantage) -> Period:
        start = first(c).start
        closing = last(c._replace(since=start, past=False))
        return _stretch(start, closing.start if is_clock(closing) else closing.end, c)

    return find


def lasting(first: Meaning, length: CalendarLength) -> Meaning:
    return lambda c: _stretch((start := first(c).start), length.from_moment(start), c)


@dataclass(frozen=True)
class Until:
    last: Meaning
    is_through: bool = False

    def __call__(self, c: Vantage) -> Period:
        closing = self.last(c._replace(past=False))
        start = at(c.today, 0, c.now.tzinfo) if closing.kind in ("day", "days") else _hour_of(c.now)
        return _stretch(start, closing.start if is_clock(closing) else closing.end, c)


def by(last: Meaning) -> Meaning:
    """The same stretch as "until", but an order is not to last through it."""
    return lambda c: Until(last)(c)


def onwards(first: Meaning) -> Meaning:
    """From Wednesday on has no end, so it is taken as a week."""
    return lambda c: _stretch(start := first(c).start, at(start.date() + 7 * DAY, 0, c.now.tzinfo), c)


def before(meaning: Meaning) -> Meaning:
    """From now until it begins; if it has begun, the day that led up to it."""

    def find(c: Vantage) -> Period:
        period = meaning(c)
        if period.start <= c.now:
            return _stretch(at((period.start - HOUR).date(), 0, c.now.tzinfo), period.start, c)
        is_days = period.kind in ("day", "days")
        return _stretch(at(c.today, 0, c.now.tzinfo) if is_days else _hour_of(c.now), period.start, c)

    return find


def following(days: Days) -> Meaning:
    """After Friday has no end, so it is taken as the week that follows."""
    return lambda c: days_period((last := days(c)[1]) + DAY, last + 7 * DAY, c.now)


def since(first: Meaning) -> Meaning:
    def find(c: Vantage) -> Period:
        period = first(c._replace(past=True))
        end = next_midnight(c.now) if period.kind in ("day", "days") else now_period(c.now).end
        return _stretch(period.start, end, c)

    return find


def _this_night(hours: Hours, c: Vantage) -> Period | None:
    """What is left of the night in the small hours. 00:00 sharp is a date given without a time."""
    if not time() < c.now.time() < time(NIGHT_ENDS_HOUR):
        return None
    period = _placed(c.today - DAY, hours, c)[0]
    if period.end <= c.now:
        return None
    return period if c.past else period._replace(start=max(period.start, at(c.today, 0, c.now.tzinfo)))


def _placed(day: date, hours: Hours, c: Vantage) -> list[Period]:
    if not hours.readings:
        raise ValueError("no such time of day")
    periods = []
    for begins, ends in hours.readings:
        start, end = (
            at(day, hour, hours.zone or c.now.tzinfo).astimezone(c.now.tzinfo) for hour in (begins, ends)
        )
        opening = _sun_hour(day + int(begins // 24) * DAY, hours.sun[0], c)
        closing = _sun_hour(day + int(ends // 24) * DAY, hours.sun[1], c)
        # The hour in which the sun rises is often the night's coldest, so it belongs to the night.
        if (opening or start) < (sun_end := later(closing, HOUR) if closing else end):
            start, end = opening or start, sun_end
        is_night = ends >= 24 and hours.sun[1] == Sun("sunrise")
        end = end if end > start else later(start, c.clock_length)
        periods.append(Period(start, end, hours.kind, next_midnight(c.now), is_night))
    return periods


def _sun_hour(day: date, sun: Sun | None, c: Vantage) -> datetime | None:
    moment = c.sun(day, sun.event) if sun and c.sun else None
    return _hour_of(later(moment, sun.offset * HOUR).astimezone(c.now.tzinfo)) if sun and moment else None


def _stretch(start: datetime, end: datetime, c: Vantage) -> Period:
    if start.time() == end.time() == time():
        return days_period(start.date(), end.date() - DAY, c.now)
    length = end - start
    kind: Kind = "hour" if length <= SHORT_RANGE_HOURS * HOUR else "part" if length <= DAY + HOUR else "days"
    return Period(start, end, kind, next_midnight(c.now))


def _hour_of(moment: datetime) -> datetime:
    return now_period(moment).start


def is_clock(period: Period) -> bool:
    return period.kind == "hour" and period.end.timestamp() - period.start.timestamp() in (60, 3600)
