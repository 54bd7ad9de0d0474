"""QWeather, in its v7 and v1 interfaces. Keys are read in lower case."""

from collections.abc import Iterable
from typing import Any

from edge_agent.language.text import clean, shorten
from edge_agent.types import JsonObject
from edge_agent.weather.conditions import CONDITIONS, WET, Condition
from edge_agent.weather.forecast import DAY, HOUR
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.providers.reply import BadReply, Reply, Rows, codes, moment, number, quoted
from edge_agent.weather.providers.request import NotSetUp, Request, joined

SOURCE = "QWeather"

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


def requests(place: Place, options: WeatherSettings) -> list[Request]:
    if not (options.qweather_key and options.qweather_url):
        raise NotSetUp("set weather.qweather_key, and weather.qweather_url to your account's host")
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
    headers = {"X-QW-Api-Key": options.qweather_key.strip()}
    return [
        Request(joined(options.qweather_url, path), query, headers, redirects=False)
        for path, query in asked.items()
    ]


def recognises(document: JsonObject) -> bool:
    is_v1 = "metadata" in document and ("hours" in document or "days" in document)
    return is_v1 or "code" in document or isinstance(document.get("error"), dict)


def parse(document: JsonObject) -> Reply:
    if error := document.get("error"):
        raise BadReply(f"it is an error from QWeather: {quoted(error.get('detail') or error.get('title'))}")
    if str(document.get("code", 200)).strip() != "200":
        raise BadReply(
            f"it is an error from QWeather, with code {quoted(document['code'])}", document["code"]
        )
    credits = _at(document, "metadata.attributions") or _at(document, "refer.sources") or []
    reply = Reply(SOURCE, credit=shorten(clean(", ".join(credits)), 300))
    if "code" in document:
        _read_v7(reply, document)
    else:
        _read_v1(reply, document)
    return reply


def _read_v7(reply: Reply, document: JsonObject) -> None:
    reply.issued_at = moment(document["updatetime"])
    for hour in document.get("hourly") or ():
        span = (start := moment(hour["fxtime"]), start + HOUR)
        for theirs, ours in _V7_HOURLY.items():
            reply.add(reply.hourly, ours, span, hour.get(theirs))
        reply.add_condition(reply.hourly, span, _condition(hour.get("icon")))
    reply.has_plain_dates = True
    for day in document.get("daily") or ():
        span = (start := moment(day["fxdate"]), start + DAY)
        for theirs, ours in _V7_DAILY.items():
            reply.add(reply.daily, ours, span, day.get(theirs))
        winds = [number(day.get(half)) for half in ("windspeedday", "windspeednight")]
        reply.add(reply.daily, "wind_kmh", span, max((w for w in winds if w is not None), default=None))
        reply.add_condition(reply.daily, span, _of_day(day.get("iconday"), day.get("iconnight")))


def _read_v1(reply: Reply, document: JsonObject) -> None:
    for hour in document.get("hours") or ():
        span = (start := moment(hour["forecasttime"]), start + HOUR)
        _add_quantities(reply, reply.hourly, span, hour, _V1_HOURLY.items())
        reply.add_condition(reply.hourly, span, _condition(_at(hour, "condition.code")))
    for day in document.get("days") or ():
        span = (start := moment(day["forecaststarttime"]), start + DAY)
        _add_quantities(reply, reply.daily, span, day, _V1_DAILY.items())
        halves: Rows = {}
        for half in ("daytime", "nighttime"):
            _add_quantities(reply, halves, span, day.get(half), _V1_HALVES.items())
        for name, rows in halves.items():
            if len(values := [value for _, _, value in rows]) == 2:
                combined = {"precip_mm": sum(values), "humidity_pct": sum(values) / 2, "cloud_pct": values[0]}
                reply.add(reply.daily, name, span, combined.get(name, max(values)))
        condition = _of_day(_at(day, "daytime.condition.code"), _at(day, "nighttime.condition.code"))
        reply.add_condition(reply.daily, span, condition)


def _add_quantities(
    reply: Reply, rows: Rows, span: tuple[int, int], step: Any, names: Iterable[tuple[str, str]]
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


def _of_day(daytime_code: Any, night_code: Any) -> Condition | None:
    """The daytime sky, unless something worse falls at night."""
    daytime, night = _condition(daytime_code), _condition(night_code)
    if daytime and night and night in WET:
        return max(daytime, night, key=CONDITIONS.index)
    return daytime or night
