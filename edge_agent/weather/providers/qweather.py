"""QWeather, in its v7 and v1 interfaces. Keys are read in lower case."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from edge_agent.base.files import read_text
from edge_agent.base.paths import how_to_install
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, shorten
from edge_agent.types import JsonObject
from edge_agent.weather.conditions import CONDITIONS, WET
from edge_agent.weather.forecast import DAY, HOUR
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.providers.reply import BadReply, ProviderReply, Rows, codes, moment, quoted
from edge_agent.weather.providers.request import NotSetUp, ProviderRequest, joined

SOURCE = "QWeather"
_TOKEN_EARLY_S, _TOKEN_LIFE_S = 30, 900
_SMALL_HOURS, _DAYTIME_HOURS, _EVENING_HOURS = 7, 12, 5
_HALF_DAY_HOURS = 12

Half = dict[str, float]
"""Our variables for a daytime, from 07:00, or for the night that follows it, from 19:00."""

_V7_HOURLY = {
    "temp": "temp_c",
    "precip": "precip_mm",
    "pop": "chance_pct",
    "windspeed": "wind_kmh",
    "wind360": "wind_from_deg",
    "humidity": "humidity_pct",
    "cloud": "cloud_pct",
}
_V7_DAILY = {
    "tempmax": "temp_max_c",
    "tempmin": "temp_min_c",
    "precip": "precip_mm",
    "wind360day": "wind_from_deg",
    "humidity": "humidity_pct",
    "cloud": "cloud_pct",
    "vis": "visibility_km",
    "uvindex": "uv_index",
}
_V1_HOURLY = {
    "temperature": "temp_c",
    "feelslike": "feels_c",
    "precipitation.amount": "precip_mm",
    "precipitation.probability": "chance_pct",
    "wind.speed": "wind_kmh",
    "windgust": "gust_kmh",
    "wind.direction.degree": "wind_from_deg",
    "humidity": "humidity_pct",
    "cloudcover": "cloud_pct",
    "pressure": "pressure_hpa",
    "visibility": "visibility_km",
    "uvindex": "uv_index",
}
_V1_DAILY = {
    "temperaturemax": "temp_max_c",
    "temperaturemin": "temp_min_c",
    "temperatureavg": "temp_c",
    "uvindexmax": "uv_index",
    "daytime.wind.direction.degree": "wind_from_deg",
}
_V1_HALVES = {
    "precipitation.amount": "precip_mm",
    "precipitation.probability": "chance_pct",
    "wind.speed": "wind_kmh",
    "windgustmax": "gust_kmh",
    "humidity": "humidity_pct",
    "cloudcover": "cloud_pct",
}

_condition = codes(
    {
        "clear": (100, 150),
        "mostly_clear": (102, 103, 152, 153),
        "partly_cloudy": (101, 151),
        "overcast": (104,),
        "fog": (500, 501, 509, 510, 514, 515),
        "haze": (502, 511, 512, 513),
        "dust": (503, 504, 507, 508),
        "drizzle": (309,),
        "light_rain": (305, 314),
        "rain": (306, 315, 399),
        "heavy_rain": (307, 308, 310, 311, 312, 316, 317, 318),
        "showers": (300, 301, 350, 351),
        "freezing_rain": (313,),
        "sleet": (404, 405, 406, 456),
        "light_snow": (400, 408),
        "snow": (401, 409, 499),
        "heavy_snow": (402, 403, 410),
        "snow_showers": (407, 457),
        "thunderstorm": (302, 303),
        "severe_storm": (304,),
    }
)


def requests(place: Place, options: WeatherSettings) -> list[ProviderRequest]:
    if not options.qweather_url:
        raise NotSetUp("set weather.qweather_url to your account's host")
    headers = credentials(options)
    # Its GCJ-02 grid differs from ours by a few hundred metres, which two decimals do not resolve.
    lat, lon = f"{place.lat:.2f}", f"{place.lon:.2f}"
    asked: dict[str, JsonObject]
    if options.qweather_api == "v7":
        asked = {f"/v7/weather/{span}": {"location": f"{lon},{lat}", "unit": "m"} for span in ("168h", "15d")}
    else:
        asked = {
            f"/weather/v1/hourly/{lat}/{lon}": {"hours": 240},
            f"/weather/v1/daily/{lat}/{lon}": {"days": 10},
        }
    return [
        ProviderRequest(joined(options.qweather_url, path), query, headers, redirects=False)
        for path, query in asked.items()
    ]


def credentials(options: WeatherSettings) -> dict[str, str]:
    """The header for a JWT if there is a private key, or else for an API key. Only one may be sent."""
    if options.qweather_key_file:
        return {"Authorization": f"Bearer {_token(Path(options.qweather_key_file), options)}"}
    if not options.qweather_key:
        raise NotSetUp("set weather.qweather_key_file, or weather.qweather_key")
    return {"X-QW-Api-Key": options.qweather_key.strip()}


def _token(key_file: Path, options: WeatherSettings) -> str:
    if not (options.qweather_key_id and options.qweather_project):
        raise NotSetUp("its JWT also needs weather.qweather_key_id and weather.qweather_project")
    try:
        import jwt
        from cryptography.hazmat.primitives.serialization import load_pem_private_key
    except ImportError:
        raise NotSetUp(f"its JWT needs PyJWT. {how_to_install('qweather')}") from None
    issued = int(time.time()) - _TOKEN_EARLY_S
    claims = {"sub": options.qweather_project.strip(), "iat": issued, "exp": issued + _TOKEN_LIFE_S}
    try:
        key: Any = load_pem_private_key(read_text(key_file).encode(), password=None)
        return jwt.encode(claims, key, "EdDSA", {"kid": options.qweather_key_id.strip(), "typ": None})
    except EdgeAgentError as error:
        raise NotSetUp(str(error)) from None
    except (jwt.PyJWTError, TypeError, ValueError):
        raise NotSetUp(f"{key_file} must hold an Ed25519 private key as PEM, with no passphrase") from None


def recognises(document: JsonObject) -> bool:
    is_v1 = "metadata" in document and ("hours" in document or "days" in document)
    return is_v1 or "code" in document or isinstance(document.get("error"), dict)


def parse(document: JsonObject) -> ProviderReply:
    if error := document.get("error"):
        raise BadReply(f"it is an error from QWeather: {quoted(error.get('detail') or error.get('title'))}")
    if str(document.get("code", 200)).strip() != "200":
        raise BadReply(
            f"it is an error from QWeather, with code {quoted(document['code'])}", document["code"]
        )
    credits = _at(document, "metadata.attributions") or _at(document, "refer.sources") or []
    reply = ProviderReply(SOURCE, credit=shorten(clean(", ".join(credits)), 300))
    if "code" in document:
        _read_v7(reply, document)
    else:
        _read_v1(reply, document)
    return reply


def _read_v7(reply: ProviderReply, document: JsonObject) -> None:
    reply.issued_at = moment(document["updatetime"])
    for hour in document.get("hourly") or ():
        span = (start := moment(hour["fxtime"]), start + HOUR)
        for theirs, ours in _V7_HOURLY.items():
            reply.add(reply.hourly, ours, span, hour.get(theirs))
        reply.add_condition(reply.hourly, span, _condition(hour.get("icon")))
    reply.has_plain_dates = True
    halves = {}
    for day in document.get("daily") or ():
        span = (start := moment(day["fxdate"]), start + DAY)
        for theirs, ours in _V7_DAILY.items():
            reply.add(reply.daily, ours, span, day.get(theirs))
        halves[start] = [
            _half(reply, day, {f"windspeed{half}": "wind_kmh"}, f"icon{half}") for half in ("day", "night")
        ]
    _add_calendar_days(reply, halves)


def _read_v1(reply: ProviderReply, document: JsonObject) -> None:
    for hour in document.get("hours") or ():
        span = (start := moment(hour["forecasttime"]), start + HOUR)
        _add_quantities(reply, reply.hourly, span, hour, _V1_HOURLY.items())
        reply.add_condition(reply.hourly, span, _condition(_at(hour, "condition.code")))
    halves = {}
    for day in document.get("days") or ():
        span = (start := moment(day["forecaststarttime"]), start + DAY)
        _add_quantities(reply, reply.daily, span, day, _V1_DAILY.items())
        halves[start] = [
            _half(reply, day.get(half), _V1_HALVES, "condition.code") for half in ("daytime", "nighttime")
        ]
    _add_calendar_days(reply, halves)


def _half(reply: ProviderReply, step: Any, names: Mapping[str, str], code: str) -> Half:
    rows: Rows = {}
    _add_quantities(reply, rows, (0, 0), step, names.items())
    reply.add_condition(rows, (0, 0), _condition(_at(step, code)))
    return {name: value for name, [(_, _, value)] in rows.items()}


def _add_calendar_days(reply: ProviderReply, halves: Mapping[int, list[Half]]) -> None:
    """QWeather's day runs from 07:00, so the small hours of a date are in the night of the date before."""
    last_night: Half = {}
    last_start = 0
    for start, (daytime, night) in sorted(halves.items()):
        small_hours = last_night if start - last_start <= DAY + HOUR else {}
        parts = ((daytime, _DAYTIME_HOURS), (night, _EVENING_HOURS), (small_hours, _SMALL_HOURS))
        for name in daytime:
            if name in night or name == "condition":
                known = [(half[name], hours) for half, hours in parts if name in half]
                reply.add(reply.daily, name, (start, start + DAY), _combined(name, known))
        last_night, last_start = night, start


def _combined(name: str, parts: list[tuple[float, int]]) -> float:
    """One figure from each part's value and hours. The daytime is first."""
    daytime, weighted = parts[0][0], sum(value * hours for value, hours in parts)
    match name:
        case "precip_mm":
            return weighted / _HALF_DAY_HOURS
        case "humidity_pct":
            return weighted / sum(hours for _, hours in parts)
        case "cloud_pct":
            return daytime
        case "condition":  # The daytime sky, unless something worse falls in the dark.
            return max([daytime, *(value for value, _ in parts if CONDITIONS[int(value)] in WET)])
    return max(value for value, _ in parts)


def _add_quantities(
    reply: ProviderReply, rows: Rows, span: tuple[int, int], step: Any, names: Iterable[tuple[str, str]]
) -> None:
    for path, ours in names:
        if isinstance(quantity := _at(step, path), dict):
            reply.add(rows, ours, span, quantity.get("value"), quantity.get("unit"))
        else:
            reply.add(rows, ours, span, quantity, "fraction" if ours.endswith("_pct") else None)


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = (value or {}).get(key)
    return value
