"""Whole expressions. Each is a function from the context of the question to a period."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta

from edge_agent.language.times.days import Context, Days, Length
from edge_agent.language.times.hours import SHORT_RANGE_HOURS, Hours, instants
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

Meaning = Callable[[Context], Period]  # raises ValueError where there is no such time


def present() -> Meaning:
    return lambda c: now_period(c.now)


def whole(days: Days) -> Meaning:
    return lambda c: days_period(*days(c), c.now)


def on_days(days: Days, hours: Hours) -> Meaning:
    def find(c: Context) -> Period:
        first, last = days(c)
        options = _placed(first, hours, c)
        period = next((p for p in options if (p.start <= c.now if c.past else p.end > c.now)), options[0])
        return period if first == last else _stretch(period.start, _placed(last, hours, c)[0].end, c)

    return find


def undated(hours: Hours) -> Meaning:
    """The next time that the clock shows this, or the last in the past tense."""

    def find(c: Context) -> Period:
        day = c.since.date()
        if c.past:
            options = (p for back in range(3) for p in _placed(day - back * DAY, hours, c))
            return next(p for p in options if p.start <= c.since)
        options = (p for ahead in range(3) for p in _placed(day + ahead * DAY, hours, c))
        return (c.since == c.now and _this_night(hours, c)) or next(p for p in options if p.end > c.since)

    return find


def relative_part(offset: int, hours: Hours) -> Meaning:
    """This morning, tonight, 明早."""

    def find(c: Context) -> Period:
        day = c.today + offset * DAY
        return (offset == 0 and _this_night(hours, c)) or on_days(lambda _: (day, day), hours)(c)

    return find


def away(length: Length) -> Meaning:
    """In three hours, or (with a negative length) two days ago."""

    def find(c: Context) -> Period:
        day = length.after(c.today)
        if not length.seconds:
            return days_period(day, day, c.now)
        start = _moved(c.now, length).replace(second=0, microsecond=0)
        return Period(start, later(start, HOUR), "hour", next_midnight(c.now))

    return find


def coming(length: Length) -> Meaning:
    """The next three days begin tomorrow; the next three hours, now."""
    if length.seconds:
        return lambda c: from_now(length)(c._replace(past=False))
    return lambda c: days_period(c.today + DAY, length.after(c.today), c.now)


def gone(length: Length) -> Meaning:
    def find(c: Context) -> Period:
        if length.seconds:
            return _stretch(_hour_of(_moved(c.now, length * -1)), now_period(c.now).end, c)
        return days_period((length * -1).after(c.today), c.today - DAY, c.now)

    return find


def from_now(length: Length) -> Meaning:
    """A ten-day forecast counts today. In the past tense the days end today."""

    def find(c: Context) -> Period:
        if length.seconds:
            if c.past:
                return gone(length)(c)
            end = _moved(c.now.replace(second=0, microsecond=0), length) - timedelta(microseconds=1)
            return _stretch(_hour_of(c.now), now_period(end).end, c)
        if c.past:
            return days_period((length * -1).after(c.today) + DAY, c.today, c.now)
        return days_period(c.today, length.after(c.today) - DAY, c.now)

    return find


def same_time(days: Days) -> Meaning:
    return lambda c: on_days(days, instants(c.now.hour))(c)


def rest_of_today() -> Meaning:
    """Late in the evening, "later" runs on into the night."""
    return lambda c: _stretch(_hour_of(c.now), at(c.today, 24 if c.now.hour < 22 else 30, c.now.tzinfo), c)


def earlier_today() -> Meaning:
    return lambda c: _stretch(at(c.today, 0, c.now.tzinfo), now_period(c.now).end, c)


def rest_of(meaning: Meaning) -> Meaning:
    def find(c: Context) -> Period:
        period = meaning(c)
        if period.kind == "days" or not period.start <= c.now < period.end:
            return period
        return _stretch(_hour_of(c.now), period.end, c)

    return find


def spanning(first: Meaning, last: Meaning) -> Meaning:
    def find(c: Context) -> Period:
        start = first(c).start
        closing = last(c._replace(since=start, past=False))
        return _stretch(start, closing.start if _is_clock(closing) else closing.end, c)

    return find


def lasting(first: Meaning, length: Length) -> Meaning:
    return lambda c: _stretch((start := first(c).start), _moved(start, length), c)


def until(last: Meaning) -> Meaning:
    def find(c: Context) -> Period:
        closing = last(c._replace(past=False))
        start = at(c.today, 0, c.now.tzinfo) if closing.kind in ("day", "days") else _hour_of(c.now)
        return _stretch(start, closing.start if _is_clock(closing) else closing.end, c)

    return find


def before(meaning: Meaning) -> Meaning:
    """From now until it begins; if it has begun, the day that led up to it."""

    def find(c: Context) -> Period:
        period = meaning(c)
        if period.start <= c.now:
            return _stretch(at((period.start - HOUR).date(), 0, c.now.tzinfo), period.start, c)
        is_days = period.kind in ("day", "days")
        return _stretch(at(c.today, 0, c.now.tzinfo) if is_days else _hour_of(c.now), period.start, c)

    return find


def following(days: Days) -> Meaning:
    """After Friday has no end, so it is taken as the three days that follow."""
    return lambda c: days_period((last := days(c)[1]) + DAY, last + 3 * DAY, c.now)


def since(first: Meaning) -> Meaning:
    def find(c: Context) -> Period:
        period = first(c._replace(past=True))
        end = next_midnight(c.now) if period.kind in ("day", "days") else now_period(c.now).end
        return _stretch(period.start, end, c)

    return find


def _this_night(hours: Hours, c: Context) -> Period | None:
    """What is left of the night in the small hours. 00:00 sharp is a date given without a time."""
    if not time() < c.now.time() < time(NIGHT_ENDS_HOUR):
        return None
    period = _placed(c.today - DAY, hours, c)[0]
    if period.end <= c.now:
        return None
    return period if c.past else period._replace(start=max(period.start, at(c.today, 0, c.now.tzinfo)))


def _placed(day: date, hours: Hours, c: Context) -> list[Period]:
    if not hours.readings:
        raise ValueError("no such time of day")
    periods = []
    for begins, ends in hours.readings:
        start, end = at(day, begins, c.now.tzinfo), at(day, ends, c.now.tzinfo)
        periods.append(
            Period(start, end if end > start else later(start, HOUR), hours.kind, next_midnight(c.now))
        )
    return periods


def _stretch(start: datetime, end: datetime, c: Context) -> Period:
    if start.time() == end.time() == time():
        return days_period(start.date(), end.date() - DAY, c.now)
    length = end - start
    kind: Kind = "hour" if length <= SHORT_RANGE_HOURS * HOUR else "part" if length <= DAY + HOUR else "days"
    return Period(start, end, kind, next_midnight(c.now))


def _moved(moment: datetime, length: Length) -> datetime:
    same_time = datetime.combine(length.after(moment.date()), moment.timetz())
    return later(same_time, timedelta(seconds=length.seconds))


def _hour_of(moment: datetime) -> datetime:
    return now_period(moment).start


def _is_clock(period: Period) -> bool:
    return period.kind == "hour" and period.end.timestamp() - period.start.timestamp() == 3600
