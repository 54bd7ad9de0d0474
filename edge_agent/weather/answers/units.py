"""Units of measure: choosing them, and converting from and to the metric figures that are stored."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

FAHRENHEIT_COUNTRIES = frozenset(
    {"US", "PR", "GU", "VI", "AS", "MP", "BS", "BZ", "KY", "PW", "FM", "MH", "LR"}
)
KMH_PER = {"km/h": 1.0, "mph": 1.609344, "m/s": 3.6, "knots": 1.852}
MM_PER = {"mm": 1.0, "cm": 10.0, "in": 25.4}
BEAUFORT_FROM_KMH = (1, 6, 12, 20, 29, 39, 50, 62, 75, 89, 103, 118)


@dataclass(frozen=True)
class Units:
    temperature: str = "C"
    speed: str = "km/h"
    depth: str = "mm"

    def degrees(self, celsius: float) -> float:
        return celsius * 1.8 + 32 if self.temperature == "F" else celsius

    def whole_degrees(self, celsius: float) -> int:
        """The one rounding of answers, tables and charts."""
        return round(self.degrees(round(celsius, 1)))


METRIC = Units()
IMPERIAL = Units("F", "mph", "in")
SYSTEMS = {"metric": METRIC, "imperial": IMPERIAL}


def choose_units(named: Iterable[str], preference: str, country: str) -> Units:
    """Units named in the question beat the stated preference, which beats the country's custom."""
    custom = (
        IMPERIAL if country in FAHRENHEIT_COUNTRIES else Units(speed="mph") if country == "GB" else METRIC
    )
    units = SYSTEMS.get(preference, custom)
    for name in named:
        if name in SYSTEMS:
            units = SYSTEMS[name]
        elif name in KMH_PER:
            units = replace(units, speed=name)
        elif name in MM_PER:
            units = replace(units, depth="in" if name == "in" else "mm")
        elif name in ("C", "F"):
            units = replace(units, temperature=name)
    return units


def beaufort(kmh: float) -> int:
    return sum(round(kmh) >= start for start in BEAUFORT_FROM_KMH)
