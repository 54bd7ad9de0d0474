"""One place over one period that was asked about, and the means to word it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge_agent.language.times import Period, day_name, day_period, describe
from edge_agent.language.times.period import Kind
from edge_agent.tools.tool import Context
from edge_agent.weather.answers.engine import runs
from edge_agent.weather.answers.spell import Site, Spell
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.places import Place
from edge_agent.weather.station import Station
from edge_agent.weather.summary import Summary

FRESH_FOR = timedelta(minutes=15)


class Finding(NamedTuple):
    text: str
    holds: bool | None = None
    """Whether the criterion holds, if that is what was asked and the data settles it."""
    focus: Spell | None = None
    """The hours or day that the answer picks out."""


@dataclass(frozen=True)
class Scene:
    context: Context
    voice: Voice
    place: Place
    period: Period
    deadline: float
    """No fetch is begun that could outlast this, on the monotonic clock."""
    names_place: bool = True
    """False once the answer has named it."""

    @cached_property
    def station(self) -> Station:
        return Station.of(self.context.settings)

    @cached_property
    def summary(self) -> Summary:
        station, now, (start, end) = self.station, self.context.now, (self.period.start, self.period.end)
        if time.monotonic() + station.options.timeout_s > self.deadline:
            return station.summarize(self.place, start, end, now, may_fetch=False)
        if start <= now < end <= start + timedelta(hours=1) and station.options.sensor:
            return station.summarize(self.place, start, end, now)
        key = f"weather {self.place.key} {start.isoformat()} {end.isoformat()}"
        return Summary.from_json(
            self.context.cached(
                key, FRESH_FOR, lambda: station.summarize(self.place, start, end, now).to_json()
            )
        )

    @cached_property
    def spell(self) -> Spell:
        summary = self.summary  # First, since it may fetch the forecast.
        site = Site(self.place, self.station.store.forecast(self.place), self.station.options, self.now)
        return Spell(site, int(self.period.start.timestamp()), int(self.period.end.timestamp()), summary)

    @cached_property
    def now(self) -> datetime:
        return self.context.now.astimezone(ZoneInfo(self.place.timezone))

    @property
    def name(self) -> str:
        return self.place.label(self.voice.language)

    def over(self, period: Period) -> "Scene":
        return replace(self, period=period)

    def say(self, key: str, spell: Spell | None = None, **values: object) -> str:
        """A sentence about the period, or about a spell in or near it."""
        period = self.period if spell is None else self._period_of(spell)
        when = self._days_of(spell) if spell and period.kind == "days" else self._describe(period)
        tense = "past" if period.end <= self.now else "present" if period.kind == "now" else "future"
        verbs = {verb: self.voice.say(f"{verb}.{tense}") for verb in ("be", "be_not", "is")}
        scene = self.voice.say("join.scene", place=self.name, when=when) if self.names_place else when
        return self.voice.say(key, **{"place": self.name, "when": when, "scene": scene} | verbs | values)

    def day_name(self, day: date) -> str:
        return day_name(day, self.now.date(), self.voice.language)

    def day_list(self, days: Sequence[Spell]) -> str:
        """Days in order, three or more neighbours as a range: "today and Tue 28 Jul to Thu 30 Jul"."""
        dates = {day.opens.date() for day in days}
        span = (min(dates) + timedelta(n) for n in range((max(dates) - min(dates)).days + 1))
        items = []
        for run in runs(span, dates.__contains__):
            names = [self.day_name(day) for day in run]
            items += names if len(run) < 3 else [self.voice.say("join.to", first=names[0], last=names[-1])]
        return self.voice.listing(items)

    def on_days(self, days: Sequence[Spell]) -> str:
        """As it stands in a sentence: "tomorrow", "on Mon 27 Jul"."""
        names = self.day_list(days)
        return self.voice.say("join.on", days=names) if names[0].isupper() else names

    def moment(self, moment: datetime, day: date | None = None) -> str:
        """A clock time, with its day unless that is `day`."""
        clock = self.voice.clock(moment)
        if moment.date() == day:
            return clock
        second = int(moment.timestamp())
        return self.voice.say(
            "join.moment", clock=clock, day=self.on_days([self.spell.over(second, second + 1)])
        )

    def ending(self, moment: datetime, day: date) -> str:
        """The same for an end, which at midnight belongs to the day before."""
        is_midnight = (moment.hour, moment.minute, moment.date()) == (0, 0, day + timedelta(1))
        return self.voice.say("join.midnight") if is_midnight else self.moment(moment, day)

    def dated(self, moment: datetime) -> str:
        """A clock time with its day and date."""
        day = self._describe(day_period(self.now, (moment.date() - self.now.date()).days))
        return self.voice.say("join.moment", clock=self.voice.clock(moment), day=day)

    def _describe(self, period: Period) -> str:
        if period.end - period.start > timedelta(days=2) and period.end.hour == 0:
            period = period._replace(start=period.start.replace(hour=0, minute=0))
        return describe(period, self.now, self.voice.language, self.voice.clock)

    def _days_of(self, spell: Spell) -> str:
        first, last = self.day_name(spell.opens.date()), self.day_name(spell.last_day)
        return self.voice.say("join.from_to", first=first, last=last, opens=spell.opens)

    def _period_of(self, spell: Spell) -> Period:
        """A spell that begins at midnight or now, and ends at midnight or with the data, is whole days."""
        site, start, end = spell.site, spell.opens, spell.closes
        opens_day = start.hour == 0 or (spell.start <= max(site.this_hour, site.forecast.start))
        closes_day = end.hour == 0 or (spell.end >= site.forecast.end and spell.length_h >= 12)
        kind: Kind = "hour"
        if opens_day and closes_day:
            start = start.replace(hour=0, minute=0)
            end = datetime.combine(spell.last_day + timedelta(1), start.timetz())
            kind = "day" if start.date() == spell.last_day else "days"
        return Period(start, end, kind, self.period.valid_until)
