"""Things that happen again and again: "every weekday at six", 每周一三五."""

from dataclasses import dataclass, replace

from edge_agent.language.marks import WEEKDAY_CODES
from edge_agent.language.times import hours
from edge_agent.language.times.chart import Grammar, flipped, same
from edge_agent.language.times.date_rules import UNITS
from edge_agent.language.times.days import CalendarLength, DayOfMonth, Days, Vantage, Weekday
from edge_agent.language.times.hours import Hours

_STEPS = {"WEEKLY": 604800, "DAILY": 86400, "HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
_WORKING_WEEK, _WEEKEND, _WHOLE_WEEK = frozenset(range(5)), frozenset((5, 6)), frozenset(range(7))


@dataclass(frozen=True)
class Repetition:
    frequency: str
    interval: int = 1
    weekdays: frozenset[int] = frozenset()
    position: int = 0  # of the weekday in its month; -1 is the last
    month_day: int = 0
    date: Days | None = None
    times: tuple[Hours, ...] = ()

    @property
    def is_within_day(self) -> bool:
        return self.frequency in ("HOURLY", "MINUTELY", "SECONDLY")

    def rule(self, context: Vantage) -> str:
        """As RFC 5545 writes it."""
        day = self.date(context)[0] if self.date else None
        parts = {
            "FREQ": self.frequency,
            "INTERVAL": self.interval if self.interval > 1 else "",
            "BYMONTH": day.month if day else "",
            "BYMONTHDAY": day.day if day else self.month_day or "",
            "BYDAY": ",".join(f"{self.position or ''}{WEEKDAY_CODES[n]}" for n in sorted(self.weekdays)),
        } | self._clock_parts()
        return ";".join(f"{name}={value}" for name, value in parts.items() if value != "")

    def _clock_parts(self) -> dict[str, str]:
        if not self.times or any(self.times[0].sun):
            return {}
        start, end = self.times[0].readings[0]
        if self.is_within_day and end > start:
            last = int(end) - (self.frequency != "HOURLY" or self.times[0].is_named)
            return {
                "BYHOUR": ",".join(str(hour % 24) for hour in range(int(start), max(last, int(start)) + 1))
            }
        if self.times[0].is_named:
            return {}
        minutes = sorted({round(time.readings[0][0] * 60) % 1440 for time in self.times})
        return {"BYHOUR": ",".join(str(minute // 60) for minute in minutes), "BYMINUTE": str(minutes[0] % 60)}


def add_repeat_rules(g: Grammar) -> None:
    for add_rules in (_weekdays, _intervals, _calendar, _times_of_day):
        add_rules(g)


def _weekdays(g: Grammar) -> None:
    g.add("DAY_SET", _only, "DOW|SHY_DOW")
    g.add("DAY_SET", lambda: _WORKING_WEEK, "WORKING_WEEK")
    g.add("DAY_SET", lambda: _WEEKEND, "WEEKEND_WORD")
    g.add("DAY_RANGE", _through, "FROM? DOW|SHY_DOW TO DOW|SHY_DOW")
    g.add(
        "DAY_RANGE",
        lambda day, n: _through(day, Weekday(n - 1)) if 0 < n < 7 else None,
        worded="weekdays_to_number",
    )
    g.add("DAY_SET", lambda day, days: _only(day) | days, "DOW|SHY_DOW ,|/? AND? DAY_SET")
    g.add("NUMBERED_DAYS", lambda n: frozenset([n - 1]) if 0 < n < 7 else None, worded="first_numbered_day")
    g.add("NUMBERED_DAYS", _and_numbered, "NUMBERED_DAYS AND? NUMBER")
    g.add("NUMBERED_DAYS", lambda days: days | {6}, worded="and_seventh_day")
    g.add("DAY_SET", same, "NUMBERED_DAYS|DAY_RANGE")
    g.add("DAY_RANGE", same, worded="on_day_range")
    g.add("HABIT_DAYS", lambda n: frozenset([n]), "WEEKDAY_PLURAL")
    g.add("HABIT_DAYS", lambda: _WORKING_WEEK, "WORKING_WEEK_PLURAL", worded="working_days")
    g.add("HABIT_DAYS", lambda: _WEEKEND, "WEEKEND_WORD_PLURAL")
    g.add("HABIT_DAYS", lambda n, days: days | {n}, "WEEKDAY_PLURAL ,? AND? DAY_SET")
    g.add("HABIT_DAYS", lambda first, last: _through(Weekday(first), last), "WEEKDAY_PLURAL TO DOW")
    g.add("REPEAT", _weekly, "EVERY DAY_SET", worded="on_habit_days")
    g.add("REPEAT", lambda days: replace(_weekly(days), interval=2), "EVERY_OTHER DAY_SET")
    g.add("REPEAT", _on_weekdays, worded="repeat_on_days")
    g.add("REPEAT", flipped(_on_weekdays), worded="days_then_repeat")
    g.add("REPEAT", lambda r, days: _on_weekdays(r, _WHOLE_WEEK - days), worded="repeat_except")
    g.add("REPEAT", lambda days, r: _on_weekdays(r, _WHOLE_WEEK - days), worded="except_then_repeat")


def _intervals(g: Grammar) -> None:
    g.add("REPEAT", lambda unit: _every(UNITS[unit]), "EVERY UNIT", "FREQUENCY", worded="every_unit")
    g.add("REPEAT", lambda unit: _every(UNITS[unit] * 2), "EVERY_OTHER UNIT", worded="every_other_unit")
    g.add("REPEAT", _every, worded="every_length")
    g.add("REPEAT", lambda: Repetition("MONTHLY"), worded="every_month")
    g.add("TIMES", same, "TIMES_WORD", worded="times")
    g.add(
        "REPEAT", lambda count, unit: _spread(UNITS[unit], count), "TIMES FREQUENCY", worded="times_per_unit"
    )
    g.add("REPEAT", lambda unit, count: _spread(UNITS[unit], count), worded="unit_then_times")
    g.add("REPEAT", same, worded="repeat_with_emphasis")


def _calendar(g: Grammar) -> None:
    g.add("MONTHLY", lambda r: True if r == Repetition("MONTHLY") else None, "REPEAT")
    g.add("MONTH_DAY", lambda dom: dom.day if isinstance(dom, DayOfMonth) else None, worded="month_day")
    g.add("MONTH_DAY", lambda n: n if -1 <= n <= 31 and n else None, worded="nth_month_day")
    g.add("REPEAT", lambda n, _: Repetition("MONTHLY", month_day=n), worded="day_of_every_month")
    g.add("REPEAT", lambda _, n: Repetition("MONTHLY", month_day=n), worded="every_month_on_day")
    g.add("REPEAT", lambda n, day, _: _nth_weekday(n, day), worded="nth_weekday_of_every_month")
    g.add("REPEAT", lambda _, n, day: _nth_weekday(n, day), worded="every_month_on_nth_weekday")
    g.add("REPEAT", _nth_weekday, worded="every_nth_weekday")
    g.add("REPEAT", _on_date, worded="every_year_on")
    g.add("REPEAT", flipped(_on_date), worded="date_then_every_year")
    g.add("REPEAT", lambda date: Repetition("YEARLY", date=date), "EVERY DATE")


def _times_of_day(g: Grammar) -> None:
    g.add("REPEAT", lambda part: _at(Repetition("DAILY"), part), "EVERY PART")
    g.add(
        "REPEAT", lambda bounds: _at(Repetition("DAILY"), hours.part(bounds)), "EVERY SHY_PART", "EVERY_PART"
    )
    g.add("REPEAT", lambda bounds: _at(Repetition("DAILY"), hours.part(bounds)), worded="in_the_mornings")
    g.add("REPEAT", lambda days, bounds: _at(_weekly(days), hours.part(bounds)), worded="weekday_mornings")
    g.add("REPEAT", _at, "REPEAT ,? AT? HOURS|BARE_CLOCK", worded="repeat_after_clock")
    g.add("REPEAT", flipped(_at), worded="clock_then_repeat")
    g.add("REPEAT", lambda clock, r: _at(r, clock) if r.times else None, "BARE_CLOCK REPEAT")
    g.add("REPEAT", lambda part: _at(Repetition("DAILY", 2), part), "EVERY_OTHER PART")
    # A clock time on three days or more is a habit, though nothing says "every".
    g.add("MANY_DAYS", lambda days: _weekly(days) if len(days) > 2 else None, "DAY_RANGE|NUMBERED_DAYS")
    g.add("REPEAT", _at, "MANY_DAYS ,? AT? TIMED")
    g.add("REPEAT", flipped(_at), "TIMED ,? MANY_DAYS")
    g.add("REPEAT", _also_at, "REPEAT AND INSTANT|BARE_CLOCK")
    g.add("REPEAT", lambda a, b, r: _also_at(_at(r, a), b), "INSTANT AND INSTANT|BARE_CLOCK REPEAT")


def _only(day: Days) -> frozenset[int]:
    return frozenset([day.index] if isinstance(day, Weekday) else [])


def _through(first: Weekday, last: Weekday) -> frozenset[int]:
    return frozenset((first.index + step) % 7 for step in range((last.index - first.index) % 7 + 1))


def _and_numbered(days: frozenset[int], number: int) -> frozenset[int] | None:
    return days | {number - 1} if max(days) < number - 1 < 6 else None


def _weekly(days: frozenset[int]) -> Repetition:
    return Repetition("WEEKLY", weekdays=days)


def _on_weekdays(repeat: Repetition, days: frozenset[int]) -> Repetition | None:
    if repeat.weekdays or not days or repeat.frequency in ("MONTHLY", "YEARLY"):
        return None
    is_daily = repeat.frequency == "DAILY" and repeat.interval == 1
    return replace(repeat, frequency="WEEKLY" if is_daily else repeat.frequency, weekdays=days)


def _nth_weekday(position: int, day: Days) -> Repetition | None:
    return (
        Repetition("MONTHLY", weekdays=_only(day), position=position)
        if -1 <= position <= 5 and position
        else None
    )


def _on_date(repeat: Repetition, date: Days) -> Repetition | None:
    return replace(repeat, date=date) if repeat.frequency == "YEARLY" and not repeat.date else None


def _every(length: CalendarLength) -> Repetition | None:
    if length.months >= 1 and length == CalendarLength(months=int(length.months)):
        years, odd = divmod(int(length.months), 12)
        return Repetition("MONTHLY", int(length.months)) if odd else Repetition("YEARLY", years)
    seconds = round(length.duration.total_seconds())
    fitting = (name for name, step in _STEPS.items() if seconds and seconds % step == 0)
    return next((Repetition(name, seconds // _STEPS[name]) for name in fitting), None)


def _spread(length: CalendarLength, count: int) -> Repetition | None:
    """Three times a day is every eight hours. Nobody means that of three times a week."""
    if count == 1:
        return _every(length)
    return _every(length * (1 / count)) if count and not length.months and length.days <= 1 else None


def _at(repeat: Repetition, time: Hours) -> Repetition | None:
    """A clock time may narrow the part of the day: "every evening at six"."""
    if repeat.times:
        if (
            not repeat.times[0].is_named
            or any(repeat.times[0].sun[:1])
            or (time.is_named and not time.is_sun)
        ):
            return None
        time = time if time.is_sun else hours.narrowed(repeat.times[0], time)
    return replace(repeat, times=(time,)) if time.readings and not time.zone else None


def _also_at(repeat: Repetition | None, time: Hours) -> Repetition | None:
    """One rule can hold several hours, but only one minute."""
    if not repeat or not repeat.times or not all(one.is_instant for one in (*repeat.times, time)):
        return None
    if round(60 * (time.readings[0][0] - repeat.times[0].readings[0][0])) % 60 or any(time.sun):
        return None
    following = [reading for reading in sorted(time.readings) if reading > repeat.times[-1].readings[0]]
    return replace(repeat, times=(*repeat.times, Hours(tuple(following) or time.readings)))
