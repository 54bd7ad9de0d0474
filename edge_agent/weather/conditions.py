"""The classes of weather that every provider's codes are reduced to."""

from typing import Literal, get_args

Condition = Literal[
    "clear",
    "mostly_clear",
    "partly_cloudy",
    "overcast",
    "haze",
    "fog",
    "dust",
    "drizzle",
    "light_rain",
    "showers",
    "rain",
    "heavy_rain",
    "sleet",
    "light_snow",
    "snow_showers",
    "snow",
    "heavy_snow",
    "freezing_rain",
    "thunderstorm",
    "severe_storm",
]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
"""Mildest first."""

SKIES = CONDITIONS[:4]
WET = frozenset(CONDITIONS[CONDITIONS.index("drizzle") :])
SNOWY = frozenset[Condition]({"sleet", "light_snow", "snow_showers", "snow", "heavy_snow"})
STORMY = frozenset[Condition]({"thunderstorm", "severe_storm"})
RAINY = WET - SNOWY | {"sleet"}
