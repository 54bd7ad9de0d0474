"""How an answer names a period: naturally, and always with the date, in case the box's clock is wrong."""

from collections.abc import Callable
from datetime import date, datetime, time

from edge_agent.language.data import words
from edge_agent.language.times.days import monday_of, month_span
from edge_agent.language.times.period import DAY, HOUR, Period
from edge_agent.types import Language

Clock = Callable[[datetime], str]
_NIGHT = "18-30"


def describe(period: Period, now: datetime, language: Language, clock: Clock = "{:%H:%M}".format) -> str:
    """A phrase to drop into a sentence: "tomorrow (Mon 27 Jul)", "at 17:00 today (Sun 26 Jul)"."""
    calendar = Calendar(now.date(), language, clock)
    start, end = period.start, period.end
    if period.kind == "now":
        return calendar.say("now", now.date(), clock=calendar.clock(now))
    if start.time() == end.time() == time():
        first, last = start.date(), end.date() - DAY
        return calendar.day(first) if first == last else calendar.days(first, last)
    return calendar.hours(period)


def day_name(day: date, today: date, language: Language) -> str:
    """A short form for lists."""
    calendar, offset = Calendar(today, language), (day - today).days
    near: str | None = calendar.words["near_days"].get(str(offset))
    return near or calendar.say("listed_soon" if 0 < offset < 7 else "listed", day)


class Calendar:
    """Days and hours in one language, as seen from one day."""

    def __init__(self, today: date, language: Language, clock: Clock = "{:%H:%M}".format) -> None:
        self.today, self.words = today, words(language, "calendar")
        self.clock = clock if self.words["has_twelve_hour_clock"] else "{:%H:%M}".format

    def say(self, name: str, about: date, /, **values: object) -> str:
        fields = {
            "weekday": self.words["weekdays"][about.weekday()],
            "short_weekday": self.words["short_weekdays"][about.weekday()],
            "month": self.words["months"][about.month - 1],
            "short_month": self.words["short_months"][about.month - 1],
            "day": about.day,
            "year": about.year,
        }
        date_form = self.words["date" if about.year == self.today.year else "date_with_year"]
        phrase: str = self.words[name].format(date=date_form.format(**fields), **fields, **values)
        return " ".join(phrase.split())

    def day(self, day: date, part: str = "") -> str:
        offset = (day - self.today).days
        if near := self.words["near_days"].get(str(offset)):
            name = self.words["near_part"].format(near=near, part=part).strip()
            return self.say("near_day", day, name=self.words["contractions"].get(name, name))
        week = self.words["weeks_of_days"].get(self._weeks_away(day))
        is_close = week is not None if self.words["weeks_of_days"] else abs(offset) < 7
        name = "close_day" if is_close else "far_day_part" if part else "far_day"
        return self.say(name, day, week=week, part=part)

    def days(self, first: date, last: date) -> str:
        closing = self.say("bare_date", last)
        is_one_month = (first.year, first.month) == (last.year, last.month)
        dates = self.say(
            "dates_in_month" if is_one_month else "dates", first, last=closing, last_day=last.day
        )
        if name := self._name_of_days(first, last):
            return self.say("named_days", first, name=name, dates=dates)
        return self.say("days", first, dates=dates, last=self.say("listed", last))

    def _name_of_days(self, first: date, last: date) -> str | None:
        today, count = self.today, (last - first).days + 1
        week = self.words["near_weeks"].get(self._weeks_away(first))
        if week and last.weekday() == 6 and count == 2:
            is_coming = today.weekday() == 6 and first > today
            return self.say("coming_weekend" if is_coming else "weekend", first, week=week)
        if week and last.weekday() == 6 and count <= 7 and (count == 7 or first == today):
            return self.say("week", first, week=week)
        if (first, last) == month_span(first.year, first.month):
            return self.say("whole_month", first)
        if count <= 16 and first in (today, today + DAY):
            return self.say("next_days", first, count=count)
        if count <= 16 and last in (today, today - DAY):
            return self.say("last_days", first, count=count)
        return None

    def moment(self, moment: datetime) -> str:
        return self._with_hours("moment", moment.date(), self.clock(moment))

    def hours(self, period: Period) -> str:
        start, end = period.start, period.end
        first = start.date()
        bounds = f"{start.hour}-{end.hour + 24 * (end.date() - first).days}"
        part = self.words["parts"].get(_NIGHT if period.ends_at_sunrise and start.hour == 18 else bounds)
        if part and period.kind == "part" and start.minute == end.minute == 0:
            return self.day(first, part)
        if period.kind == "hour" and end.timestamp() - start.timestamp() == HOUR.total_seconds():
            return self.moment(start)
        if end.date() == first or (end.date() == first + DAY and end.time() == time()):
            closing = self.clock(end) if end.time() != time() else self.words["end_of_day"]
            hours = self.words["from_to"].format(first=self.clock(start), last=closing)
            return self._with_hours("hours", first, hours)
        first_edge, last_edge = (
            self._with_hours("edge", one.date(), self.clock(one)) for one in (start, end)
        )
        return self.say("from_to", first, first=first_edge, last=last_edge)

    def _with_hours(self, name: str, day: date, hours: str) -> str:
        return self.say(name, day, hours=hours, on_day=self.day(day), on_day_at=self.day(day, hours))

    def _weeks_away(self, day: date) -> str:
        return str((monday_of(day) - monday_of(self.today)).days // 7)
