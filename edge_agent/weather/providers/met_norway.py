"""MET Norway's Locationforecast 2.0."""

from edge_agent import __version__
from edge_agent.types import JsonObject
from edge_agent.weather.conditions import Condition
from edge_agent.weather.forecast import HOUR
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.providers.reply import ProviderReply, moment, position
from edge_agent.weather.providers.request import NotSetUp, ProviderRequest, joined

SOURCE = "MET Norway"
_TERMS = (
    "weather.contact lets this box ask MET Norway. Its terms (https://api.met.no/doc/TermsOfService) need "
    "a person to accept them, and to check machine-written client code against them. "
    "Ours is machine-written: see providers/met_norway.py, fetcher.py and sync.py in edge_agent/weather/. "
    "To do without it, unset weather.contact."
)
_NORDIC = frozenset({"AX", "DK", "FI", "NO", "SE"})
"""Where its forecast is renewed hourly."""

_INSTANT = {
    "air_temperature": ("temp_c", "celsius"),
    "wind_speed": ("wind_kmh", "m/s"),
    "wind_speed_of_gust": ("gust_kmh", "m/s"),
    "wind_from_direction": ("wind_from_deg", None),
    "relative_humidity": ("humidity_pct", None),
    "cloud_area_fraction": ("cloud_pct", None),
    "air_pressure_at_sea_level": ("pressure_hpa", None),
    "ultraviolet_index_clear_sky": ("uv_index", None),
}
_FOLLOWING = {
    "precipitation_amount": ("precip_mm", "mm"),
    "probability_of_precipitation": ("chance_pct", None),
    "air_temperature_min": ("temp_min_c", "celsius"),
    "air_temperature_max": ("temp_max_c", "celsius"),
}
# The first of these that a symbol's name contains decides it.
_SYMBOLS: dict[str, Condition] = {
    "thunder": "thunderstorm",
    "sleet": "sleet",
    "snowshowers": "snow_showers",
    "rainshowers": "showers",
    "lightsnow": "light_snow",
    "heavysnow": "heavy_snow",
    "snow": "snow",
    "lightrain": "light_rain",
    "heavyrain": "heavy_rain",
    "rain": "rain",
    "fog": "fog",
    "partlycloudy": "partly_cloudy",
    "cloudy": "overcast",
    "fair": "mostly_clear",
    "clearsky": "clear",
}


def requests(place: Place, options: WeatherSettings) -> list[ProviderRequest]:
    if not options.contact:
        raise NotSetUp("its terms ask who is calling; set weather.contact to your e-mail address")
    url = joined(options.met_norway_url, "/weatherapi/locationforecast/2.0/complete")
    identity = {"User-Agent": f"edge-agent/{__version__} {options.contact.strip()}"}
    return [ProviderRequest(url, {"lat": round(place.lat, 4), "lon": round(place.lon, 4)}, identity)]


def rest_s(place: Place) -> int:
    """The least time between two requests for a place, however soon a reply expires."""
    return HOUR // 2 if place.country in _NORDIC else 3 * HOUR


def terms_notice(options: WeatherSettings) -> str | None:
    """What the owner must be told, if these settings have this service asked."""
    return _TERMS if options.contact and "met-norway" in options.providers else None


def recognises(document: JsonObject) -> bool:
    return isinstance(properties := document.get("properties"), dict) and "timeseries" in properties


def parse(document: JsonObject) -> ProviderReply:
    lon, lat = document["geometry"]["coordinates"][:2]
    meta = document["properties"].get("meta") or {}
    reply = ProviderReply(
        SOURCE, position(lat, lon), moment(meta["updated_at"]) if meta.get("updated_at") else None
    )
    units = meta.get("units") or {}
    steps = {moment(step["time"]): step["data"] for step in document["properties"]["timeseries"]}
    times = sorted(steps)
    for start, following in zip(times, [*times[1:], None], strict=False):
        data = steps[start]
        # While steps are hourly the six-hour blocks overlap, and would count the same rain six times.
        is_hourly = "next_1_hours" in data or following is None or following - start < 6 * HOUR
        span = (start, start + (1 if is_hourly else 6) * HOUR)
        block = data.get("next_1_hours" if is_hourly else "next_6_hours") or {}
        for names, part in ((_INSTANT, data.get("instant") or {}), (_FOLLOWING, block)):
            details = part.get("details") or {}
            for theirs, (ours, unit) in names.items():
                reply.add(reply.hourly, ours, span, details.get(theirs), units.get(theirs, unit))
        symbol = ((block.get("summary") or {}).get("symbol_code") or "").lower()
        condition = next((condition for word, condition in _SYMBOLS.items() if word in symbol), None)
        reply.add_condition(reply.hourly, span, condition)
    return reply
