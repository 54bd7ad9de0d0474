"""A week of one place's stored forecast, by day and by hour. Drawing a chart never calls a provider."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.language import LANGUAGES
from edge_agent.language.text import clean, shorten
from edge_agent.types import JsonObject, Language
from edge_agent.weather import figures
from edge_agent.weather.answers.units import choose_units
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.forecast import HOUR, Forecast, day_bounds
from edge_agent.weather.places import Found, Place, Unknown
from edge_agent.weather.station import Station
from edge_agent.weather.summary import Summary

_DAYS = 7
_DAILY = ("condition", "temp_min_c", "temp_max_c", "precip_mm", "precip_chance_pct", "partial")
_HOURLY = {"temp_c": "temp_mean_c", "precip_mm": "precip_mm", "precip_chance_pct": "precip_chance_pct"}
_Day = Annotated[date, Field(ge=date(1940, 1, 1), lt=date(2200, 1, 1), strict=False)]


class ChartQuery(BaseModel):
    """What an answer was about. Whatever is left out is as the user's next answer would have it."""

    place: str = Field("", max_length=200)
    name: str = Field("", max_length=200)
    day: _Day | None = None
    last_day: _Day | None = None
    temperature: Literal["C", "F"] | None = None
    depth: Literal["mm", "in"] | None = None
    language: Language = LANGUAGES[0]


def chart_of(settings: Settings, profile: Mapping[str, str], query: ChartQuery, now: datetime) -> JsonObject:
    station = Station.of(settings)
    home = station.home_for(profile)
    preference = profile.get("units") or settings.general.units
    usual = {"home": home and home.key, "preference": preference}
    if (place := _place(station, query) if query.place else home) is None:
        return usual | {"place": None, "days": [], "hours": []}
    units = choose_units((), preference, (home or place).country)
    units = replace(
        units, temperature=query.temperature or units.temperature, depth=query.depth or units.depth
    )
    zone, forecast, voice = (
        ZoneInfo(place.timezone),
        station.store.forecast(place),
        Voice(query.language, units),
    )
    now = now.astimezone(zone)
    bounds = {when: day_bounds(when, zone) for when in _week(now.date(), query)}
    week = {when: _day(forecast, *span, zone) for when, span in bounds.items()}
    known = [summary for summary in week.values() if summary]
    newest = known[-1] if known else Summary()
    days = [
        {"date": when.isoformat()} | {name: getattr(summary or Summary(), name) for name in _DAILY}
        for when, summary in week.items()
    ]
    hours = (_hour(forecast, at, zone) for span in bounds.values() for at in range(*span, HOUR))
    names = {language: place.label(language) for language in LANGUAGES}
    return usual | {
        "place": {"names": names, "timezone": place.timezone, "is_home": place == home},
        "now": now.isoformat(timespec="minutes"),
        "units": asdict(units),
        "sample": any(summary.sample for summary in known),
        "attribution": "; ".join(dict.fromkeys(summary.attribution or "" for summary in known)) or None,
        "fetched_at": newest.fetched_at and newest.fetched_at.isoformat(timespec="minutes"),
        "days": [_with_shown(day, voice) for day in days] if known else [],
        "hours": [_with_shown(hour, voice) for hour in hours] if known else [],
    }


def _week(today: date, query: ChartQuery) -> list[date]:
    """From today, unless that would leave out a day that was asked about."""
    asked = [day for day in (query.day, query.last_day) if day]
    first = today if all(0 <= (day - today).days < _DAYS for day in asked) else asked[0]
    return [first + timedelta(days) for days in range(_DAYS)]


def _place(station: Station, query: ChartQuery) -> Place:
    """The page gives an answer's coordinates, whose nearest town may be a suburb, and so its name too."""
    text = clean(query.place)
    named = station.locate(clean(query.name)) if query.name else None
    for place in (*station.store.places(), *([named.place] if isinstance(named, Found) else [])):
        if place.key == text:
            return place
    if isinstance(found := station.locate(text), Unknown):
        raise EdgeAgentError(f"There is no place called {shorten(text, 80)!r}. Add its country.")
    return found.place


def _with_shown(row: JsonObject, voice: Voice) -> JsonObject:
    """The figures as an answer rounds them, so that the browser rounds nothing."""
    known = {name: value for name, value in row.items() if value is not None}
    shown: JsonObject = {
        name: voice.units.whole_degrees(known[name]) for name in known if name.endswith("_c")
    }
    if "precip_mm" in known:
        shown["precip_mm"] = voice.depth(known["precip_mm"])
    return row | {"shown": shown}


def _day(forecast: Forecast, start: int, end: int, zone: ZoneInfo) -> Summary | None:
    """A forecast that ends in the small hours knows nothing of that day's high."""
    summary = figures.summarize(forecast, start, end, zone)
    is_cut_off = summary and summary.covered_end and summary.covered_end.timestamp() < end
    return None if summary and is_cut_off and summary.coverage < 0.5 else summary


def _hour(forecast: Forecast, start: int, zone: ZoneInfo) -> JsonObject:
    hour: JsonObject = {"time": datetime.fromtimestamp(start, zone).isoformat(timespec="minutes")}
    for name, figure in ((name, figures.FIGURES[source]) for name, source in _HOURLY.items()):
        evidence = figures.hourly_evidence(forecast, figure, start, start + HOUR)
        hour[name] = round(figure.combine(evidence.values), 2) if evidence else None
    return hour
