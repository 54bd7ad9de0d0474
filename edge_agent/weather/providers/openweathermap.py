"""OpenWeatherMap's five-day forecast, as JSON or XML."""

from typing import TYPE_CHECKING, Any

from edge_agent.base import notices
from edge_agent.types import JsonObject
from edge_agent.weather.forecast import HOUR
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.providers.reply import (
    BadReply,
    ProviderReply,
    codes,
    moment,
    number,
    position,
    quoted,
)
from edge_agent.weather.providers.request import NotSetUp, ProviderRequest, joined

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

SOURCE = "OpenWeather"
_STEP_S = 3 * HOUR
_HOTTEST_C = 57

_condition = codes(
    {
        "clear": (800,),
        "mostly_clear": (801,),
        "partly_cloudy": (802, 803),
        "overcast": (804,),
        "fog": (701, 741),
        "haze": (711, 721),
        "dust": (731, 751, 761, 762),
        "drizzle": (300, 301, 302, 310, 311, 312, 313, 314, 321),
        "light_rain": (500,),
        "rain": (501,),
        "heavy_rain": (502, 503, 504),
        "showers": (520, 521, 522, 531),
        "freezing_rain": (511,),
        "sleet": (611, 612, 613, 615, 616),
        "light_snow": (600,),
        "snow": (601,),
        "heavy_snow": (602,),
        "snow_showers": (620, 621, 622),
        "thunderstorm": (200, 201, 202, 210, 211, 212, 221, 230, 231, 232),
        "severe_storm": (771, 781),
    }
)


def requests(place: Place, options: WeatherSettings) -> list[ProviderRequest]:
    if not options.openweathermap_key:
        raise NotSetUp("set weather.openweathermap_key")
    # The default is kelvin, the one unit that the reply cannot be mistaken about.
    query: JsonObject = {"lat": round(place.lat, 4), "lon": round(place.lon, 4)}
    query["appid"] = options.openweathermap_key
    return [ProviderRequest(joined(options.openweathermap_url, "/data/2.5/forecast"), query)]


def recognises(document: JsonObject) -> bool:
    return "cod" in document or {"list", "city"} <= document.keys()


def parse(document: JsonObject, units: str | None = None) -> ProviderReply:
    if str(document.get("cod", 200)).strip() != "200":
        raise BadReply(f"it is an error from OpenWeather: {quoted(document.get('message', document['cod']))}")
    if "list" not in document:
        raise BadReply("it is from OpenWeather, but is not the five-day forecast")
    where = (document.get("city") or {}).get("coord") or {}
    reply = ProviderReply(SOURCE, position(where.get("lat"), where.get("lon")))
    stated, units = units, units or _units_of(document["list"])
    for entry in document["list"]:
        at = moment(entry["dt"])
        if "dt_txt" in entry and moment(entry["dt_txt"]) != at:
            raise BadReply(f"its times contradict each other: dt {at} is not {quoted(entry['dt_txt'])}")
        _add_step(reply, at, entry, units, "mph" if units == "imperial" else "m/s")
    if units == "metric" and not stated and reply.hourly:
        notices.report("OpenWeather states no units; this was read as metric. If not, pass --units imperial.")
    return reply


def _units_of(entries: list[JsonObject]) -> str:
    """The JSON does not say which of its three systems it is in."""
    steps = [(temp, entry) for entry in entries if (temp := number(entry["main"].get("temp"))) is not None]
    if any(temp > 150 for temp, _ in steps):
        return "standard"
    for temp, entry in steps:
        feels = number(entry["main"].get("feels_like"))
        is_wintry = entry.get("snow") or (feels is not None and feels < temp - 6)
        if temp > _HOTTEST_C or (temp > 20 and is_wintry):
            return "imperial"
    return "metric"


def _add_step(reply: ProviderReply, at: int, entry: JsonObject, degrees: str, speed: str) -> None:
    rows, before, after = reply.hourly, (at - _STEP_S, at), (at, at + _STEP_S)
    main, wind = entry["main"], entry.get("wind") or {}
    reply.add(rows, "temp_c", after, main.get("temp"), degrees)
    reply.add(rows, "feels_c", after, main.get("feels_like"), degrees)
    reply.add(rows, "humidity_pct", after, main.get("humidity"))
    reply.add(rows, "pressure_hpa", after, main.get("pressure"))
    reply.add(rows, "wind_kmh", after, wind.get("speed"), speed)
    reply.add(rows, "gust_kmh", after, wind.get("gust"), speed)
    reply.add(rows, "wind_from_deg", after, wind.get("deg"))
    reply.add(rows, "cloud_pct", after, (entry.get("clouds") or {}).get("all"))
    reply.add(rows, "visibility_km", after, entry.get("visibility"), "m")
    # This provider says "dry" by leaving the amount out.
    amounts = (number((entry.get(kind) or {}).get("3h")) or 0 for kind in ("rain", "snow"))
    reply.add(rows, "precip_mm", before, sum(amounts))
    reply.add(rows, "chance_pct", before, entry.get("pop"), "fraction")
    reply.add_condition(rows, before, _condition((entry.get("weather") or [{}])[0].get("id")))


def parse_xml(text: str) -> ProviderReply:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, fromstring

    try:
        root = fromstring(text.strip())
    except (ParseError, DefusedXmlException) as error:
        raise BadReply(f"it is not sound XML ({error})") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
        element.attrib = {name.lower(): value for name, value in element.attrib.items()}
    if root.tag != "weatherdata":
        if message := root.findtext("message"):
            raise BadReply(f"it is an error from OpenWeather: {quoted(message)}")
        raise BadReply("it is XML or HTML, but not an OpenWeather forecast")
    where = _attributes(root, "location/location")
    reply = ProviderReply(SOURCE, position(where.get("latitude"), where.get("longitude")))
    for step in root.iterfind("forecast/time"):
        degrees = _attributes(step, "temperature").get("unit", "kelvin")
        # In imperial replies the attribute named `mps` holds miles an hour.
        default_speed = "mph" if degrees.lower() in ("fahrenheit", "imperial") else "m/s"
        speed = _attributes(step, "windspeed").get("unit", default_speed)
        _add_step(reply, moment(step.attrib["to"]), _as_json(step), degrees, speed)
    return reply


def _attributes(parent: "Element", path: str) -> dict[str, str]:
    return {} if (element := parent.find(path)) is None else element.attrib


def _as_json(step: "Element") -> JsonObject:
    def read(tag: str, name: str = "value") -> Any:
        return _attributes(step, tag).get(name)

    main = {name: read(name) for name in ("feels_like", "humidity", "pressure")}
    wind = {"speed": read("windspeed", "mps"), "gust": read("windgust", "gust")}
    return {
        "main": main | {"temp": read("temperature")},
        "wind": wind | {"deg": read("winddirection", "deg")},
        "clouds": {"all": read("clouds", "all")},
        "visibility": read("visibility"),
        "rain": {"3h": read("precipitation")},
        "pop": read("precipitation", "probability"),
        "weather": [{"id": read("symbol", "number")}],
    }
