"""One place over one period: its figures, and the means to word them."""

import time
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge_agent.language.times import Period, day_name, day_period, describe, now_period
from edge_agent.language.times.period import HOUR, later
from edge_agent.tools.tool import Context
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.station import Station
from edge_agent.weather.summary import Summary

FRESH_FOR = timedelta(minutes=15)
MAX_DAYS = 62
MAX_PARTS = 48


class Finding(NamedTuple):
    text: str
    holds: bool | None = None
    """Whether the topic's plain statement is true: it rains, it is hot, a coat is needed."""
    lead: str | None = None
    """A key under `yes` in the sentences, where a bare "Yes" would mislead."""


class Scene:
    def __init__(self, context: Context, voice: Voice, place: Place, period: Period, deadline: float) -> None:
        """No fetch is begun that could outlast `deadline`, on the monotonic clock."""
        self._deadline = deadline
        self.context, self.voice, self.place, self.period = context, voice, place, period

    @cached_property
    def summary(self) -> Summary:
        context, (start, end) = self.context, (self.period.start, self.period.end)
        station = Station.of(context.settings)
        if time.monotonic() + station.options.timeout_s > self._deadline:
            return station.summarize(self.place, start, end, context.now, may_fetch=False)
        if start <= context.now < end and station.options.sensor and self.is_moment:
            return station.summarize(self.place, start, end, context.now)
        key = f"weather {self.place.key} {start.isoformat()} {end.isoformat()}"
        return Summary.from_json(
            context.cached(
                key, FRESH_FOR, lambda: station.summarize(self.place, start, end, context.now).to_json()
            )
        )

    @cached_property
    def now(self) -> datetime:
        return self.context.now.astimezone(ZoneInfo(self.place.timezone))

    @cached_property
    def days(self) -> list["Scene"]:
        """The calendar days of the period, cut to fit it, that have figures of the same basis."""
        first = (self.period.start.date() - self.now.date()).days
        count = ((self.period.end - timedelta(seconds=1)).date() - self.period.start.date()).days + 1
        whole = (day_period(self.now, first + offset) for offset in range(min(count, MAX_DAYS)))
        start, end = self.period.start, self.period.end
        days = (self.over(day._replace(start=max(day.start, start), end=min(day.end, end))) for day in whole)
        return [day for day in days if day.summary.basis == self.summary.basis]

    def parts(self, length: timedelta = HOUR) -> list["Scene"]:
        """The period cut into pieces, as far as there is a forecast for them."""
        start, end = self.period.start, self.period.end
        starts = (later(start, index * length) for index in range(MAX_PARTS))
        periods = (
            self.period._replace(start=one, end=min(later(one, length), end), kind="hour")
            for one in starts
            if one < end
        )
        return [part for part in map(self.over, periods) if part.summary.basis in ("forecast", "sensor")]

    def still_ahead(self) -> "Scene":
        """Without the hours that have gone, unless all have."""
        start = max(self.period.start, now_period(self.now).start)
        return self if self.is_past else self.over(self.period._replace(start=start))

    def over(self, period: Period) -> "Scene":
        return Scene(self.context, self.voice, self.place, period, self._deadline)

    @property
    def options(self) -> WeatherSettings:
        return Station.of(self.context.settings).options

    @property
    def is_moment(self) -> bool:
        return self.period.end - self.period.start <= timedelta(hours=1)

    @property
    def is_past(self) -> bool:
        return self.period.end <= self.now

    @property
    def spans_days(self) -> bool:
        return self.period.kind == "days"

    @cached_property
    def name(self) -> str:
        return self.place.label(self.voice.language)

    @cached_property
    def when(self) -> str:
        return describe(self.period, self.now, self.voice.language, self.voice.clock)

    def day_name(self, day: date | None = None) -> str:
        return day_name(day or self.period.start.date(), self.now.date(), self.voice.language)

    def on_day(self, day: date | None = None) -> str:
        """A day as it stands in a sentence: "tomorrow", "on Monday"."""
        name = self.day_name(day)
        return f"on {name}" if self.voice.language == "en" and not name.islower() else name

    def dated(self, moment: datetime) -> str:
        """A clock time with its day and date."""
        moment = moment.astimezone(self.now.tzinfo)
        day = self.over(day_period(self.now, (moment.date() - self.now.date()).days))
        return self.say("join.moment", clock=self.voice.clock(moment), day=day.when)

    def moment(self, moment: datetime) -> str:
        """A clock time, with its day unless the period leaves no doubt."""
        moment = moment.astimezone(self.now.tzinfo)
        clock = self.voice.clock(moment)
        return (
            self.say("join.moment", clock=clock, day=self.on_day(moment.date())) if self.spans_days else clock
        )

    def say(self, key: str, **values: object) -> str:
        return self.voice.say(key, **self._stock_words | values)

    @cached_property
    def _stock_words(self) -> dict[str, object]:
        tense = "past" if self.is_past else "present" if self.period.kind == "now" else "future"
        verbs = {verb: self.voice.say(f"{verb}.{tense}") for verb in ("be", "be_not", "have", "face")}
        return {"place": self.name, "when": self.when, **verbs}
