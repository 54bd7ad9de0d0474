"""Open-Meteo: forecast, air quality and archive."""

from collections.abc import Mapping
from datetime import date, datetime
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from edge_agent.types import JsonObject
from edge_agent.weather.forecast import DAY, HOUR
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.providers.reply import (
    BadReply,
    ProviderReply,
    Rows,
    codes,
    moment,
    number,
    position,
    quoted,
)
from edge_agent.weather.providers.request import ProviderRequest, joined

SOURCE = "Open-Meteo"

_HOURLY = {
    "temperature_2m": "temp_c",
    "apparent_temperature": "feels_c",
    "precipitation": "precip_mm",
    "snowfall": "snow_cm",
    "weather_code": "condition",
    "wind_speed_10m": "wind_kmh",
    "wind_gusts_10m": "gust_kmh",
    "wind_direction_10m": "wind_from_deg",
    "relative_humidity_2m": "humidity_pct",
    "cloud_cover": "cloud_pct",
    "pressure_msl": "pressure_hpa",
}
_FORECAST_ONLY = {
    "precipitation_probability": "chance_pct",
    "uv_index": "uv_index",
    "visibility": "visibility_km",
}
_AIR = {"us_aqi": "us_aqi", "european_aqi": "european_aqi", "pm2_5": "pm2_5_ugm3"}
_CLIMATE = {
    "temperature_2m_max": "temp_max_c",
    "temperature_2m_min": "temp_min_c",
    "precipitation_sum": "precip_mm",
}
_DAILY = _CLIMATE | {
    "temperature_2m_mean": "temp_c",
    "apparent_temperature_max": "feels_max_c",
    "apparent_temperature_min": "feels_min_c",
    "precipitation_probability_max": "chance_pct",
    "snowfall_sum": "snow_cm",
    "weather_code": "condition",
    "wind_speed_10m_max": "wind_kmh",
    "wind_gusts_10m_max": "gust_kmh",
    "wind_direction_10m_dominant": "wind_from_deg",
    "relative_humidity_2m_mean": "humidity_pct",
    "cloud_cover_mean": "cloud_pct",
    "uv_index_max": "uv_index",
}
_PRECEDING_HOUR = frozenset({"precip_mm", "snow_cm", "chance_pct", "gust_kmh", "condition"})
_NEEDS_UNIT = ("_c", "_mm", "_cm", "_kmh", "_km")
_HOURLY_ARCHIVE_DAYS = 8
_SNOW_CM_PER_MM = 0.7

_condition = codes(
    {
        "clear": (0,),
        "mostly_clear": (1,),
        "partly_cloudy": (2,),
        "overcast": (3,),
        "fog": (45, 48),
        "drizzle": (51, 53, 55),
        "light_rain": (61,),
        "rain": (63,),
        "heavy_rain": (65,),
        "showers": (80, 81, 82),
        "freezing_rain": (56, 57, 66, 67),
        "light_snow": (71, 77),
        "snow": (73,),
        "heavy_snow": (75,),
        "snow_showers": (85, 86),
        "thunderstorm": (95,),
        "severe_storm": (96, 99),
    }
)


def requests(place: Place, options: WeatherSettings) -> list[ProviderRequest]:
    query: JsonObject = {"hourly": ",".join(_HOURLY | _FORECAST_ONLY), "forecast_days": 16, "past_days": 2}
    # The last day's final hour of rain is stamped past the end, so that day needs its daily figures.
    query["daily"] = "precipitation_sum,precipitation_probability_max"
    return [_request("api", "forecast", place, options, query)]


def air_request(place: Place, options: WeatherSettings) -> ProviderRequest:
    query = {"hourly": ",".join(_AIR), "forecast_days": 5, "past_days": 1}
    return _request("air-quality-api", "air-quality", place, options, query)


def archive_request(place: Place, options: WeatherSettings, first: date, last: date) -> ProviderRequest:
    query = {"start_date": first.isoformat(), "end_date": last.isoformat(), "daily": ",".join(_CLIMATE)}
    if (last - first).days <= _HOURLY_ARCHIVE_DAYS:
        query["hourly"] = ",".join(_HOURLY)
    else:
        query["timezone"] = place.timezone
    return _request("archive-api", "archive", place, options, query)


def _request(
    host: str, path: str, place: Place, options: WeatherSettings, query: JsonObject
) -> ProviderRequest:
    base = options.open_meteo_url or f"{'customer-' if options.open_meteo_key else ''}{host}.open-meteo.com"
    # In a zone off the whole hour the service labels its hours 30 or 45 minutes wrong; in GMT it does not.
    is_whole_hour = datetime.now(ZoneInfo(place.timezone)).strftime("%z").endswith("00")
    common: JsonObject = {"latitude": round(place.lat, 4), "longitude": round(place.lon, 4)}
    common["timezone"] = place.timezone if is_whole_hour else "GMT"
    if options.open_meteo_key:
        common["apikey"] = options.open_meteo_key
    return ProviderRequest(joined(base, f"/v1/{path}"), common | query)


def recognises(document: JsonObject) -> bool:
    return "reason" in document or (
        "latitude" in document and not {"hourly", "daily", "current", "current_weather"}.isdisjoint(document)
    )


def parse(document: JsonObject) -> ProviderReply:
    if "reason" in document:
        raise BadReply(f"it is an error from Open-Meteo: {quoted(document['reason'])}")
    offset_s = number(document.get("utc_offset_seconds"))
    if offset_s is None or abs(offset_s) >= DAY:
        raise BadReply("it lacks a sound utc_offset_seconds, so its times cannot be read")
    reply = ProviderReply(SOURCE, position(document["latitude"], document.get("longitude")))
    if current := document.get("current") or document.get("current_weather"):
        reply.issued_at = moment(current["time"], int(offset_s))
    _read(reply, reply.hourly, document, "hourly", _HOURLY | _FORECAST_ONLY | _AIR, int(offset_s))
    _read(reply, reply.daily, document, "daily", _DAILY, int(offset_s))
    if not (reply.hourly or reply.daily):
        held = [name for part in ("hourly", "daily") for name in document.get(part) or () if name != "time"]
        raise BadReply(
            f"it has no hourly or daily values that answers use, only {quoted(held)}"
            if held
            else "it has no hourly or daily values"
        )
    return reply


def _read(
    reply: ProviderReply, rows: Rows, document: JsonObject, part: str, names: Mapping[str, str], offset_s: int
) -> None:
    if not document.get(part):
        return
    # Older names differ only by underscores: windspeed_10m, weathercode.
    columns = {name.replace("_", ""): column for name, column in document[part].items()}
    units = {name.replace("_", ""): unit for name, unit in (document.get(f"{part}_units") or {}).items()}
    times = [moment(label, offset_s) for label in columns["time"]]
    gaps = [abs(later - earlier) for earlier, later in pairwise(times) if later != earlier]
    step_s = DAY if part == "daily" else min(6 * HOUR, min(gaps, default=HOUR))
    _add_up_precipitation(columns, units, "sum" if part == "daily" else "")
    for theirs, ours in names.items():
        if (column := columns.get(key := theirs.replace("_", ""))) is None:
            continue
        if not isinstance(column, list) or len(column) != len(times):
            raise BadReply(f"{part}.{theirs} does not have one value for each of the {len(times)} times")
        if ours.endswith(_NEEDS_UNIT) and not units.get(key):
            raise BadReply(f"{part}_units does not give the unit of {theirs}")
        shift_s = step_s if part == "hourly" and ours in _PRECEDING_HOUR else 0
        for start, value in zip(times, column, strict=True):
            span = (start - shift_s, start - shift_s + step_s)
            if ours == "condition":
                reply.add_condition(rows, span, _condition(value))
            else:
                reply.add(rows, ours, span, value, units.get(key))


def _add_up_precipitation(columns: dict[str, Any], units: dict[str, Any], suffix: str) -> None:
    """`rain` leaves showers out, so a missing total is made only where both are given."""
    total, rain, showers, snow = (name + suffix for name in ("precipitation", "rain", "showers", "snowfall"))
    if total in columns or rain not in columns or showers not in columns:
        return
    water = 1 / _SNOW_CM_PER_MM if units.get(snow) == "cm" else 0.1 / _SNOW_CM_PER_MM
    snowfall = columns.get(snow, [0] * len(columns[rain]))
    parts = (map(number, row) for row in zip(columns[rain], columns[showers], snowfall, strict=True))
    columns[total] = [None if a is None or b is None or c is None else a + b + c * water for a, b, c in parts]
    units[total] = units.get(rain)
