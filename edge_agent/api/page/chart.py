"""A week of one place's stored forecast, by day and by hour. Drawing a chart never calls a provider."""

from dataclasses import asdict
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, shorten
from edge_agent.types import JsonObject
from edge_agent.weather import figures
from edge_agent.weather.answers.units import choose_units
from edge_agent.weather.forecast import HOUR, Forecast, day_bounds
from edge_agent.weather.places import Place, Unknown
from edge_agent.weather.station import Station
from edge_agent.weather.summary import Summary

_DAYS = 7
_MAX_PLACE_CHARS = 200
_DAILY = ("condition", "temp_min_c", "temp_max_c", "precip_mm", "precip_chance_pct", "partial")
_HOURLY = {"temp_c": "temp_mean_c", "precip_mm": "precip_mm", "precip_chance_pct": "precip_chance_pct"}


def chart_of(settings: Settings, place_text: str, now: datetime, day: date | None = None) -> JsonObject:
    """The week from today, or from `day` if that is outside it."""
    station = Station.of(settings)
    if (place := _place(station, clean(place_text[:_MAX_PLACE_CHARS]))) is None:
        return {"place": None, "days": [], "hours": []}
    zone, forecast = ZoneInfo(place.timezone), station.store.forecast(place)
    now = now.astimezone(zone)
    first = now.date() if day is None or 0 <= (day - now.date()).days < _DAYS else day
    bounds = {when: day_bounds(when, zone) for when in (first + timedelta(n) for n in range(_DAYS))}
    week = {
        when: _day(forecast, *span, zone, station.options.rain_chance_pct) for when, span in bounds.items()
    }
    known = [summary for summary in week.values() if summary]
    newest = known[-1] if known else Summary()
    return {
        "place": {"name": place.label("en"), "name_zh": place.label("zh"), "timezone": place.timezone},
        "now": now.isoformat(timespec="minutes"),
        "units": asdict(choose_units((), settings.general.units, (station.home() or place).country)),
        "sample": any(summary.sample for summary in known),
        "attribution": "; ".join(dict.fromkeys(summary.attribution or "" for summary in known)) or None,
        "fetched_at": newest.fetched_at and newest.fetched_at.isoformat(timespec="minutes"),
        "days": [
            {"date": when.isoformat()} | {name: getattr(summary or Summary(), name) for name in _DAILY}
            for when, summary in week.items()
            if known
        ],
        "hours": [
            _hour(forecast, at, zone) for span in bounds.values() for at in range(*span, HOUR) if known
        ],
    }


def _place(station: Station, text: str) -> Place | None:
    if not text:
        return station.home()
    # The page names an answer's place by its coordinates, whose nearest town may be a suburb.
    if stored := next((place for place in station.store.places() if place.key == text), None):
        return stored
    if isinstance(found := station.locate(text), Unknown):
        raise EdgeAgentError(f"There is no place called {shorten(text, 80)!r}. Add its country.")
    return found.place


def _day(forecast: Forecast, start: int, end: int, zone: ZoneInfo, wet_chance_pct: int) -> Summary | None:
    """A forecast that ends in the small hours knows nothing of that day's high."""
    summary = figures.summarize(forecast, start, end, zone, wet_chance_pct)
    is_cut_off = summary and summary.covered_end and summary.covered_end.timestamp() < end
    return None if summary and is_cut_off and summary.coverage < 0.5 else summary


def _hour(forecast: Forecast, start: int, zone: ZoneInfo) -> JsonObject:
    hour: JsonObject = {"time": datetime.fromtimestamp(start, zone).isoformat(timespec="minutes")}
    for name, figure in ((name, figures.FIGURES[source]) for name, source in _HOURLY.items()):
        evidence = figures.hourly_evidence(forecast, figure, start, start + HOUR)
        hour[name] = round(figure.combine(evidence.values), 2) if evidence else None
    return hour
