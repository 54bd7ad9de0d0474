"""The public face of the place index."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.language.atoms import simplified
from edge_agent.language.clause import Stretch
from edge_agent.language.text import MAX_QUESTION_CHARS, clean, is_han, shorten
from edge_agent.weather.places import aliases, coordinates
from edge_agent.weather.places.index import Index
from edge_agent.weather.places.place import CITY_POPULATION, Found, Place, Unknown
from edge_agent.weather.places.resolver import Resolver
from edge_agent.weather.places.spelling import has_han
from edge_agent.weather.places.vocabulary import MAX_NAME_CHARS, is_here, pattern

_IN_TOWN_KM, _ON_LAND_KM = 5, 400
_SUBURB_DEGREES = 0.1


def build_index(paths: Paths, progress: Callable[[str], None] | None = None) -> Path:
    """Build the index unless a sound and current one is there, and return its path."""
    from edge_agent.weather.places.build import build

    return build(paths, progress)


class Places:
    """Place lookup. It is safe to share between threads, and opens or builds its index at first use."""

    def __init__(self, paths: Paths) -> None:
        self._index = Index(paths, build_index)
        self._resolved = lru_cache(512)(self._resolve)

    def resolve(
        self, text: str, *, near: Place | None = None, saved: Mapping[str, Place] = {}
    ) -> Found | Unknown:
        """The place that `text` means. Among namesakes, saved, near and large places are preferred."""
        if len(text) > MAX_NAME_CHARS:
            return Unknown(shorten(text, MAX_NAME_CHARS))
        return self._resolved(text, near, tuple(saved.items()))

    def nearest(self, lat: float, lon: float) -> Place:
        """The closest town, however far that is."""
        if not (abs(lat) <= 90 and abs(lon) <= 180):
            raise EdgeAgentError(f"{lat}, {lon} is not on the globe. Give a latitude, then a longitude.")
        return self._index.nearest(lat, lon)

    def town_around(self, lat: float, lon: float) -> Place:
        """The closest town, or the large city of which it is a suburb."""
        town = self.nearest(lat, lon)
        city = self._index.city_around(town, _SUBURB_DEGREES)
        return city if city.population >= CITY_POPULATION else town

    def is_word(self, text: str) -> bool:
        """Whether it is in the dictionary, perhaps as a plural."""
        return bool(self._index.words({text, text.removesuffix("s"), text.removesuffix("es")}))

    def spot(
        self, question: str, *, skip: Sequence[Stretch] = (), own: Collection[str] = ()
    ) -> list[Stretch]:
        """Where a weather question mentions places, known or not, in order.

        `skip` holds spans that are something else, such as time words; `own` the owner's names for places.
        """
        question = question[:MAX_QUESTION_CHARS]
        resolver = Resolver(self._index, None, {})
        found = coordinates.spans(question)
        # Each script's patterns take milliseconds to compile, so they are imported when it turns up.
        if has_han(question):
            from edge_agent.weather.places.spot_chinese import spot_chinese

            found += spot_chinese(resolver, question, [*skip, *found])
        if any(char.isalpha() and not is_han(char) for char in question):
            from edge_agent.weather.places.spot_english import spot_english

            found += spot_english(resolver, question, [*skip, *found])
        found += _clear_of(aliases.airport_spans(self._index, question), [*skip, *found])
        found = [(a, b) for a, b in aliases.with_capitals(question, found) if not is_here(question[a:b])]
        found = found or _clear_of(_unlisted_spans(question), skip)
        for start, end in _own_spans(question, own):
            if not any(a <= start and end <= b for a, b in [*found, *skip]):
                found = [(a, b) for a, b in found if b <= start or end <= a] + [(start, end)]
        return sorted(found)

    def _resolve(
        self, text: str, near: Place | None, saved: tuple[tuple[str, Place], ...]
    ) -> Found | Unknown:
        text = clean(text)
        if position := coordinates.parse(pattern("^{}", "before_here").sub("", text)):
            return Found(self._at(*position), "coordinates")
        return Resolver(self._index, near, dict(saved)).resolve(text)

    def _at(self, lat: float, lon: float) -> Place:
        """The exact spot, named after the town it is in or else by its coordinates."""
        town = self.nearest(lat, lon)
        away_km = town.distance_km(lat, lon)
        if away_km <= _IN_TOWN_KM:
            return replace(self._index.city_around(town), lat=lat, lon=lon)
        name = f"{abs(lat):.2f}°{'S' if lat < 0 else 'N'} {abs(lon):.2f}°{'W' if lon < 0 else 'E'}"
        if away_km <= _ON_LAND_KM:
            return Place(name, town.country, lat, lon, town.timezone, town.region)
        return Place(name, "", lat, lon, f"Etc/GMT{-round(lon / 15):+d}")  # These zones' signs are reversed.


def _clear_of(spans: Sequence[Stretch], taken: Sequence[Stretch]) -> list[Stretch]:
    return [(start, end) for start, end in spans if not any(a < end and start < b for a, b in taken)]


def _unlisted_spans(question: str) -> list[Stretch]:
    return [match.span(match.lastindex or 0) for match in pattern("{}", "unlisted").finditer(question)]


def _own_spans(question: str, own: Collection[str]) -> list[Stretch]:
    text, spans, articles = simplified(question), [], pattern("{}", "articles")
    for name in sorted(filter(str.strip, own), key=len, reverse=True):
        bare = (
            articles.sub("", simplified(name).strip(), count=1)
            if articles.match(name)
            else simplified(name).strip()
        )
        named = rf"(?i)(?<![a-z]){articles.pattern}?{re.escape(bare)}(?![a-z])"
        if bare.lower() in text.lower():
            spans += [match.span() for match in re.finditer(named, text)]
    return spans
