"""A look-up as JSON: the entry that callers get, and the facts that the model observes."""

from edge_agent.language.times.period import HOUR
from edge_agent.types import JsonObject
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.caveats import age_of
from edge_agent.weather.answers.lookups import Lookup
from edge_agent.weather.answers.sun import sun_event
from edge_agent.weather.answers.topics import SUN
from edge_agent.weather.summary import Summary

_ALWAYS = ("temp_min_c", "temp_max_c", "precip_mm", "precip_chance_pct")
_BY_TOPIC = {
    "wind": ("wind_kmh", "gust_kmh"),
    "snow": ("snow_cm",),
    "feels": ("feels_min_c", "feels_max_c"),
    "humidity": ("humidity_pct",),
    "uv": ("uv_index",),
    "air": ("us_aqi", "pm2_5_ugm3"),
    "smog": ("us_aqi", "pm2_5_ugm3"),
    "pressure": ("pressure_hpa",),
}


def entry(lookup: Lookup) -> JsonObject:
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
    }


def facts(lookup: Lookup, asked: Asked) -> JsonObject:
    """The figures asked about, and how far to trust them. Every token here costs the model time."""
    if (scene := lookup.scene) is None:
        return (
            {"unknown_time": lookup.when_text} if lookup.where.place else {"unknown_place": lookup.where.text}
        )
    summary, day = scene.summary, scene.period.start.date()
    known: JsonObject = {"place": scene.place.name, "date": day.isoformat()}
    if asked.topic in SUN:
        events = {event: sun_event(scene.place, day, event) for event in ("sunrise", "sunset")}
        return (
            known
            | {event: moment and f"{moment:%H:%M}" for event, moment in events.items()}
            | {"source": "computed"}
        )
    if summary.basis == "none":
        return known | {"no_data": summary.gap}
    names = ("condition", *_ALWAYS, *(name for topic in asked.topics for name in _BY_TOPIC.get(topic, ())))
    known |= {name: getattr(summary, name) for name in names}
    known["source"] = summary.source if summary.basis == "forecast" else summary.basis
    if summary.basis == "forecast" and summary.fetched_at and (age := age_of(scene)) is not None:
        known |= {"age_h": age // HOUR, "lead_h": max(0, (scene.period.start - summary.fetched_at) // HOUR)}
    return {name: value for name, value in known.items() if value is not None}
