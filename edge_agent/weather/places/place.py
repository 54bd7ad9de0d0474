"""A place, and what looking one up can give."""

import math
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple

from edge_agent.language import words
from edge_agent.types import JsonObject, Language

EARTH_RADIUS_KM = 6371.0
CITY_POPULATION = 200_000

Via = Literal["name", "own", "typo", "region", "country", "coordinates"]


@dataclass(frozen=True)
class Place:
    name: str
    country: str
    """ISO 3166 two-letter code; empty if unknown."""
    lat: float
    lon: float
    timezone: str
    region: str | None = None
    """State or province."""
    name_zh: str | None = None
    population: int = 0
    qualifier: str | None = None
    """The region or country to say with the name, where the name alone would leave doubt."""
    qualifier_zh: str | None = None

    @property
    def key(self) -> str:
        """Identifies the place to about a kilometre, whichever index it came from."""
        lat, lon = round(self.lat, 2) + 0.0, round(self.lon, 2) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        return f"{lat:.2f},{lon:.2f}"

    def label(self, language: Language) -> str:
        name = getattr(self, f"name_{language}", None) or self.name
        qualifier = getattr(self, f"qualifier_{language}", self.qualifier)
        return (
            str(words(language, "places")["label"]).format(name=name, qualifier=qualifier)
            if qualifier
            else name
        )

    def distance_km(self, lat: float, lon: float) -> float:
        return distance_km(self.lat, self.lon, lat, lon)

    def to_json(self) -> JsonObject:
        return dict(vars(self))

    @classmethod
    def from_json(cls, stored: JsonObject) -> "Place":
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})


class Found(NamedTuple):
    place: Place
    via: Via = "name"
    asked: str | None = None
    """The region or country that `place` stands in for, or the owner's own name for it."""
    asked_zh: str | None = None

    def asked_name(self, language: Language) -> str | None:
        return getattr(self, f"asked_{language}", None) or self.asked


class Unknown(NamedTuple):
    text: str
    suggestions: tuple[Place, ...] = ()


def distance_km(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    north, east = math.radians(other_lat - lat), math.radians(other_lon - lon)
    shrink = math.cos(math.radians(lat)) * math.cos(math.radians(other_lat))
    haversine = math.sin(north / 2) ** 2 + shrink * math.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(min(1.0, math.sqrt(max(0.0, haversine))))
