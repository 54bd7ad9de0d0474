"""One place's weather over a stretch of time: an hour, a day, or the period that was asked about."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal
from zoneinfo import ZoneInfo

from edge_agent.weather import figures
from edge_agent.weather.conditions import CONDITIONS, SKIES, Condition
from edge_agent.weather.forecast import DAY, HOUR, Forecast, day_bounds
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.summary import Summary

TimeOfDay = Literal["any", "day", "daylight", "night"]
"""`day` is the daylight within working hours."""

MAX_DAYS = 62
MAX_HOURS = 17 * 24
_WORKING_HOURS = (7, 20)
_POLAR_HOURS = (9, 15)
_CLOUD_PCT = {"clear": 0, "mostly_clear": 25, "partly_cloudy": 60}
_STAND_INS = {"feels_min_c": "temp_min_c", "feels_max_c": "temp_max_c"}


@lru_cache(256)
def sun_event(place: Place, day: date, event: str) -> datetime | None:
    """The local time of `sunrise` or `sunset`; None if there is none that day."""
    from astral import Observer, sun

    try:
        moment: datetime = getattr(sun, event)(Observer(place.lat, place.lon), day, place.timezone)
    except ValueError:
        return None
    return (moment + timedelta(seconds=30)).replace(second=0, microsecond=0)


@dataclass(frozen=True)
class Site:
    place: Place
    forecast: Forecast
    options: WeatherSettings
    now: datetime
    """In the place's zone."""

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.place.timezone)

    @cached_property
    def this_hour(self) -> int:
        return int(self.now.replace(minute=0, second=0, microsecond=0).timestamp())

    def ahead(self) -> "Spell":
        """From this hour to the end of the forecast."""
        return Spell(self, self.this_hour, max(self.this_hour, self.forecast.end if self.forecast else 0))

    def light(self, day: date, part: TimeOfDay) -> tuple[int, int]:
        """The start and end of a day's light, to the nearest hours."""

        def at(hour: int) -> int:
            return int((datetime.combine(day, time(), self.zone) + timedelta(hours=hour)).timestamp())

        sun = [moment for event in ("sunrise", "sunset") if (moment := sun_event(self.place, day, event))]
        if len(sun) == 2:
            rise, fall = (round(moment.hour + moment.minute / 60) for moment in sun)
            fall = fall if fall > rise else 24
        else:
            rise, fall = (0, 24) if is_sun_up_at_noon(self.place, day) else _POLAR_HOURS
        if part == "day":
            rise, fall = max(rise, _WORKING_HOURS[0]), min(fall, _WORKING_HOURS[1])
        return at(rise), at(fall)


def is_sun_up_at_noon(place: Place, day: date) -> bool:
    from astral import Observer, sun

    observer = Observer(place.lat, place.lon)
    return sun.elevation(observer, sun.noon(observer, day)) > 0


@dataclass(frozen=True)
class Spell:
    """Times are Unix seconds, the end exclusive. A figure is worked out when it is first wanted."""

    site: Site = field(compare=False, repr=False)
    start: int
    end: int
    summary: Summary | None = field(default=None, compare=False, repr=False)
    """For the period asked about, whose figures must be the reported ones and may come from a sensor."""
    _figures: dict[str, float | None] = field(default_factory=dict, compare=False, repr=False)

    def figure(self, name: str) -> float | None:
        """One of `figures.FIGURES`, or the nearest thing that the data has."""
        if (value := self.given(name)) is not None:
            return value
        if name == "cloud_pct" and self.sky:
            return _CLOUD_PCT.get(self.sky, 100)
        return self.given(_STAND_INS[name]) if name in _STAND_INS else None

    def given(self, name: str) -> float | None:
        if self.summary is not None:
            known: float | None = getattr(self.summary, name)
            return known
        if name not in self._figures:
            values, figure = self._values(name), figures.FIGURES[name]
            self._figures[name] = round(figure.combine(values), figure.digits) if values else None
        return self._figures[name]

    @cached_property
    def conditions(self) -> frozenset[Condition]:
        if self.summary is not None:
            return frozenset(self.summary.conditions)
        return frozenset(CONDITIONS[int(index)] for index in self._values("condition"))

    @cached_property
    def sky(self) -> Condition | None:
        """The condition that describes it best. A dry sky is never named beside real rain."""
        if self.summary is not None:
            sky = self.summary.condition
        else:
            codes = Counter(map(int, self._values("condition")))
            sky = figures.prevailing(codes, self.end - self.start) if codes else None
        is_belied = sky in SKIES and (self.given("precip_mm") or 0) >= min(3, 0.3 * self.length_h)
        return None if is_belied else sky

    def _values(self, name: str) -> list[float]:
        return list(figures.values_of(self.site.forecast, name, self.start, self.end))

    @property
    def length_h(self) -> float:
        return (self.end - self.start) / HOUR

    @property
    def is_past(self) -> bool:
        return self.end <= self.site.now.timestamp()

    @property
    def spans_days(self) -> bool:
        return self.end - self.start > DAY + 6 * HOUR

    @cached_property
    def opens(self) -> datetime:
        return datetime.fromtimestamp(self.start, self.site.zone)

    @cached_property
    def closes(self) -> datetime:
        return datetime.fromtimestamp(self.end, self.site.zone)

    @property
    def last_day(self) -> date:
        return datetime.fromtimestamp(self.end - 1, self.site.zone).date()

    def over(self, start: int, end: int) -> "Spell":
        return self if (start, end) == (self.start, self.end) else Spell(self.site, start, end)

    def widened(self, before_h: int, after_h: int = 0) -> "Spell":
        return self.over(self.start - before_h * HOUR, self.end + after_h * HOUR)

    def still_ahead(self) -> "Spell":
        """Without the hours that have gone, unless all have."""
        rest = self.over(max(self.start, self.site.this_hour), self.end)
        return self if self.is_past or not rest.has_data else rest

    @property
    def has_data(self) -> bool:
        return any(self.given(name) is not None for name in ("temp_max_c", "precip_mm", "us_aqi"))

    @cached_property
    def hours(self) -> list["Spell"]:
        """Its clock hours, as far as the stored forecast goes."""
        if not (forecast := self.site.forecast).hourly:
            return []
        start, end = max(self.start, forecast.start), min(self.end, forecast.end)
        first = start + (self.site.this_hour - start - 1) % HOUR + 1
        cuts = [start, *range(first, end, HOUR), end][: MAX_HOURS + 1]
        return [Spell(self.site, *bounds) for bounds in pairwise(cuts) if start < end]

    @cached_property
    def days(self) -> list["Spell"]:
        """Its calendar days, cut to fit. The stub at which a forecast ends is no day."""
        if not (forecast := self.site.forecast):
            return []
        whole = self.over(max(self.start, forecast.start), min(self.end, forecast.end))
        count = min((whole.last_day - whole.opens.date()).days + 1, MAX_DAYS)
        bounds = (day_bounds(whole.opens.date() + timedelta(n), self.site.zone) for n in range(count))
        days = [Spell(self.site, max(start, whole.start), min(end, whole.end)) for start, end in bounds]
        is_stub = len(days) > 1 and whole.end == forecast.end and days[-1].length_h < 12
        return days[:-1] if is_stub else days

    def is_in(self, part: TimeOfDay) -> bool:
        """Whether this hour lies in that time of day."""
        if part == "any":
            return True
        start, end = self.site.light(self.opens.date(), part)
        return (start <= self.start < end) != (part == "night")

    def cut_to(self, part: TimeOfDay) -> "Spell":
        """A day's light, or the night that follows it."""
        if part == "any":
            return self
        day = self.opens.date()
        start, end = self.site.light(day, part)
        if part == "night":
            piece = self.over(max(self.start, end), self.site.light(day + timedelta(1), part)[0] + HOUR)
        else:
            piece = self.over(max(self.start, start), min(self.end, end))
        return piece if piece.start < piece.end and piece.has_data else self
