"""A look-up as JSON: the entry that callers get, and the facts that a model or a watch observes."""

from dataclasses import asdict
from typing import NamedTuple

from edge_agent.language.times import Period
from edge_agent.language.times.period import HOUR
from edge_agent.types import JsonObject
from edge_agent.weather.answers.caveats import age_of
from edge_agent.weather.answers.criteria import WeatherCriterion
from edge_agent.weather.answers.inquiry import WeatherInquiry, joined
from edge_agent.weather.answers.scene import Scene
from edge_agent.weather.answers.spell import Spell, sun_event
from edge_agent.weather.answers.units import Units
from edge_agent.weather.answers.where_when import Where
from edge_agent.weather.query import SUN, Query
from edge_agent.weather.summary import Summary

_ALWAYS = ("temp_min_c", "temp_max_c", "precip_mm", "precip_chance_pct")
_BY_SUBJECT = {
    "wind": ("wind_kmh", "gust_kmh"),
    "calm": ("wind_kmh", "gust_kmh"),
    "snow": ("snow_cm",),
    "feels": ("feels_min_c", "feels_max_c"),
    "humidity": ("humidity_pct",),
    "uv": ("uv_index",),
    "air": ("us_aqi", "pm2_5_ugm3"),
    "pressure": ("pressure_hpa",),
}


class Lookup(NamedTuple):
    """One place and period asked about, found or not."""

    where: Where
    when_text: str | None
    period: Period | None
    scene: Scene | None


def entry(lookup: Lookup, units: Units, focus: Spell | None) -> JsonObject:
    place, period = lookup.where.place, lookup.period
    summary = lookup.scene.summary if lookup.scene else Summary()
    position = {"lat": round(place.lat, 2), "lon": round(place.lon, 2)} if place else {}
    return {
        "place_text": lookup.where.text,
        "when_text": lookup.when_text,
        "place": place and {"name": place.name, "country": place.country, **position},
        "start": period and period.start.isoformat(),
        "end": period and period.end.isoformat(),
        "basis": summary.basis,
        **{name: getattr(summary, name) for name in _ALWAYS},
        "units": asdict(units),
        "focus": focus.opens.isoformat() if focus and focus.site.place == place else None,
    }


def observation(lookup: Lookup, query: Query, criterion: WeatherCriterion | None) -> JsonObject:
    """The figures asked about, and how far to trust them. Every token here costs a model time."""
    if (scene := lookup.scene) is None:
        return (
            {"unknown_time": lookup.when_text} if lookup.where.place else {"unknown_place": lookup.where.text}
        )
    summary, day = scene.summary, scene.period.start.date()
    known: JsonObject = {"place": scene.place.name, "date": day.isoformat()}
    if query.subject in SUN:
        events = {event: sun_event(scene.place, day, event) for event in ("sunrise", "sunset")}
        return known | {event: at and f"{at:%H:%M}" for event, at in events.items()} | {"source": "computed"}
    if summary.basis == "none":
        return known | {"no_data": summary.gap, "run_out": summary.gap != "slow"}
    names = ("condition", *_ALWAYS, *_BY_SUBJECT.get(str(query.subject), ()))
    known |= {name: getattr(summary, name) for name in names}
    known["source"] = summary.source if summary.basis == "forecast" else summary.basis
    if summary.basis == "forecast" and summary.fetched_at and (age := age_of(scene)) is not None:
        known |= {"age_h": age // HOUR, "lead_h": max(0, (scene.period.start - summary.fetched_at) // HOUR)}
    if summary.basis == "normals":
        known["run_out"] = True
    elif query.ask == "whether" and criterion and criterion.limits:
        known |= _event(WeatherInquiry(scene, criterion, query))
    return {name: value for name, value in known.items() if value is not None}


def _event(inquiry: WeatherInquiry) -> JsonObject:
    """The first stretch in which the criterion holds, for a watch to tell one event from the next."""
    spell, end = inquiry.spell, inquiry.scene.summary.data_end
    days = (
        [joined(run) for run in inquiry.day_runs(spell)]
        if spell.spans_days
        else [spell] * bool(inquiry.holds(spell))
    )
    known: JsonObject = {"forecast_end": end and end.isoformat()}
    if not days:
        return known
    hours = inquiry.hour_runs(days[0]) if inquiry.criterion.is_timed else []
    event = hours[0] if hours else days[0]
    return known | {
        "event_start": event.opens.isoformat(),
        "event_end": event.closes.isoformat(),
        "severity": inquiry.criterion.severity(event if hours else days[0]),
    }
