"""The weather services: what to ask each, and how to read whatever one of them sent."""

from collections.abc import Callable
from typing import Any, NamedTuple

from edge_agent.weather.forecast import MALFORMED
from edge_agent.weather.options import ProviderName, WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.providers import met_norway, open_meteo, openweathermap, qweather
from edge_agent.weather.providers.reply import BadReply, ProviderReply, lower_keys, quoted
from edge_agent.weather.providers.request import ProviderRequest

MAX_REPLY_BYTES = 8 << 20


class Provider(NamedTuple):
    source: str
    requests: Callable[[Place, WeatherSettings], list[ProviderRequest]]
    rest_s: Callable[[Place], int] = lambda place: 0
    """How long its terms ask to wait before the same place is fetched again."""


PROVIDERS: dict[ProviderName, Provider] = {
    "open-meteo": Provider(open_meteo.SOURCE, open_meteo.requests),
    "met-norway": Provider(met_norway.SOURCE, met_norway.requests, met_norway.rest_s),
    "openweathermap": Provider(openweathermap.SOURCE, openweathermap.requests),
    "qweather": Provider(qweather.SOURCE, qweather.requests),
}


def is_xml(text: str) -> bool:
    return text.lstrip().startswith("<")


def read_xml(text: str) -> list[ProviderReply]:
    return [_checked(openweathermap.SOURCE, lambda: openweathermap.parse_xml(text))]


def read_json(document: Any, units: str | None = None) -> list[ProviderReply]:
    """One reply for each place in a parsed document. `units` is for OpenWeather, which states none."""
    parts = document if isinstance(document, list) and document else [document]
    return [_read_one(lower_keys(part), units) for part in parts]


def _read_one(document: Any, units: str | None) -> ProviderReply:
    if isinstance(document, dict):
        if open_meteo.recognises(document):
            return _checked(open_meteo.SOURCE, lambda: open_meteo.parse(document))
        if met_norway.recognises(document):
            return _checked(met_norway.SOURCE, lambda: met_norway.parse(document))
        if openweathermap.recognises(document):
            return _checked(openweathermap.SOURCE, lambda: openweathermap.parse(document, units))
        if qweather.recognises(document):
            return _checked(qweather.SOURCE, lambda: qweather.parse(document))
    raise BadReply("it is not a reply from Open-Meteo, MET Norway, OpenWeather or QWeather, nor a bundle")


def _checked(source: str, parse: Callable[[], ProviderReply]) -> ProviderReply:
    try:
        reply = parse()
    except BadReply:
        raise
    except KeyError as error:
        raise BadReply(f"it looks like a reply from {source}, but lacks {quoted(error.args[0])}") from None
    except MALFORMED as error:
        raise BadReply(f"it looks like a reply from {source}, but is malformed ({error})") from None
    if not (reply.hourly or reply.daily):
        raise BadReply(f"it is a reply from {source} with no forecast values in it")
    return reply
