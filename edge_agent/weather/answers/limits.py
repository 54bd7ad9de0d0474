"""The tests that every subject, threshold and activity is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from edge_agent.weather.answers.spell import Spell
from edge_agent.weather.conditions import SNOWY, STORMY, WET, Condition
from edge_agent.weather.forecast import day_bounds


class Measure(NamedTuple):
    highest: str
    """The figure that is held against `above`."""
    lowest: str
    scale: float
    """A difference that people notice, so that excesses of different measures can be weighed."""


MEASURES = {
    "temperature": Measure("temp_max_c", "temp_min_c", 3),
    "high": Measure("temp_max_c", "temp_max_c", 3),
    "low": Measure("temp_min_c", "temp_min_c", 3),
    "mean": Measure("temp_mean_c", "temp_mean_c", 3),
    "feels": Measure("feels_max_c", "feels_min_c", 3),
    "rain": Measure("precip_mm", "precip_mm", 3),
    "chance": Measure("precip_chance_pct", "precip_chance_pct", 30),
    "snow": Measure("snow_cm", "snow_cm", 2),
    "wind": Measure("wind_kmh", "wind_kmh", 10),
    "gust": Measure("gust_kmh", "gust_kmh", 15),
    "humidity": Measure("humidity_pct", "humidity_pct", 15),
    "cloud": Measure("cloud_pct", "cloud_pct", 30),
    "uv": Measure("uv_index", "uv_index", 2),
    "visibility": Measure("visibility_km", "visibility_km", 1),
    "air": Measure("us_aqi", "us_aqi", 50),
    "pressure": Measure("pressure_hpa", "pressure_hpa", 5),
}
TEMPERATURES = frozenset({"temperature", "high", "low", "mean", "feels"})
_THAWS_C = 1.5
_HEAVY_MM_A_DAY = 25


def _shows(spell: Spell, kinds: frozenset[Condition] | set[Condition]) -> bool | None:
    return not spell.conditions.isdisjoint(kinds) if spell.conditions else None


def is_wet(spell: Spell) -> bool | None:
    """By the chance, else by the amount, else by the sky. What has fallen goes by the amount."""
    options, chance, amount = spell.site.options, spell.given("precip_chance_pct"), spell.given("precip_mm")
    if amount is not None and (chance is None or spell.is_past):
        return amount >= options.rain_mm * min(1, max(spell.length_h, 3) / 6)
    if chance is None:
        return _shows(spell, WET)
    # When timing rain, an hour with an amount counts even if its chance is low.
    is_step = spell.summary is None and spell.length_h <= 1
    return chance > options.rain_chance_pct or (is_step and (amount or 0) >= options.rain_mm)


def _rain_by_days(spell: Spell) -> float | None:
    """Where amounts are stored only by the day: those of the days whose rain falls within the spell."""
    wet_days = {hour.opens.date() for hour in spell.hours if _shows(hour, WET)}
    amounts = [spell.over(*day_bounds(day, spell.site.zone)).given("precip_mm") for day in wet_days]
    return None if None in amounts or not spell.conditions else sum(filter(None, amounts))


def _is_downpour(spell: Spell, times: float = 1) -> bool | None:
    if (amount := spell.given("precip_mm")) is None:
        return _shows(spell, {"heavy_rain"})
    # 25 mm in a day is about 15 in half of one and 4 in an hour.
    is_much = amount >= times * _HEAVY_MM_A_DAY * min(1, spell.length_h / 24) ** 0.6
    return is_much or (times == 1 and "heavy_rain" in spell.conditions)


def is_snowing(spell: Spell) -> bool | None:
    if (amount := spell.given("snow_cm")) is not None:
        return amount >= 0.1 or bool(_shows(spell, SNOWY))
    if spell.conditions or (high := spell.given("temp_max_c")) is None:
        return _shows(spell, SNOWY)
    return high <= 0 and is_wet(spell)


def _is_snow_lying(spell: Spell) -> bool | None:
    """It snowed in the day before, and has not been mild enough since to thaw."""
    lately = spell.over(spell.start - 6 * 3600, spell.start + 1)
    if (mean := lately.given("temp_mean_c")) is not None and mean > _THAWS_C:
        return is_snowing(spell)
    return is_snowing(spell.widened(24))


def _is_icy(spell: Spell) -> bool | None:
    if "freezing_rain" in spell.widened(3).conditions or _is_snow_lying(spell):
        return True
    if (low := spell.given("temp_min_c")) is None:
        return None
    before = spell.widened(12)
    return low <= 0 and ((before.given("precip_mm") or 0) >= 0.2 or bool(_shows(before, WET | {"fog"})))


def _is_stormy(spell: Spell) -> bool | None:
    return _shows(spell, STORMY) if spell.conditions or is_wet(spell) is not False else False


def _is_foggy(spell: Spell) -> bool | None:
    visibility = spell.given("visibility_km")
    return _shows(spell, {"fog"}) or (visibility < 1 if visibility is not None else _shows(spell, {"fog"}))


EVENTS: dict[str, Callable[[Spell], bool | None]] = {
    "wet": is_wet,
    "downpour": _is_downpour,
    "torrent": lambda spell: _is_downpour(spell, 2),
    "snowfall": is_snowing,
    "lying_snow": _is_snow_lying,
    "ice": _is_icy,
    "storm": _is_stormy,
    "fog": _is_foggy,
}


@dataclass(frozen=True)
class Limit:
    """An event, or a measure with a bound. It may look some hours back or ahead."""

    what: str
    above: float | None = None
    below: float | None = None
    before: int = 0
    after: int = 0
    by_hour: bool = False
    """One hour is enough, though the period's own figure is a mean or the other extreme."""

    @classmethod
    def reaching(cls, what: str, side: Literal["above", "below"], value: float) -> "Limit":
        """A bound that the value itself meets. Figures are kept to a hundredth at most."""
        return cls(what, above=value - 0.001) if side == "above" else cls(what, below=value + 0.001)

    def reach(self, spell: Spell) -> Spell:
        return spell.widened(self.before, self.after)

    def figure(self, spell: Spell) -> float | None:
        measure, spell = MEASURES[self.what], self.reach(spell)
        if (
            self.what == "rain"
            and (self.before or self.after)
            and "precip_mm" not in spell.site.forecast.hourly
        ):
            return _rain_by_days(spell)
        if self.what == "snow" and spell.given("snow_cm") is None and is_snowing(spell) is False:
            return 0
        name, extreme = (measure.lowest, min) if self.above is None else (measure.highest, max)
        hours = spell.hours if self.by_hour and spell.length_h > 1 else ()
        values = [value for hour in hours if (value := hour.figure(name)) is not None]
        return extreme(values) if values else spell.figure(name)

    def excess(self, spell: Spell) -> float | None:
        """How far past the bound it goes, in the measure's metric unit; 1 or -1 for an event."""
        if self.what in EVENTS:
            happens = EVENTS[self.what](self.reach(spell))
            return None if happens is None else 1 if happens else -1
        if (figure := self.figure(spell)) is None:
            return None
        return figure - self.above if self.above is not None else (self.below or 0) - figure

    def is_met(self, spell: Spell) -> bool | None:
        return None if (excess := self.excess(spell)) is None else excess > 0

    def weight(self, spell: Spell) -> float:
        """How badly it is met, on one scale for all limits; 0 if it is not."""
        if (excess := self.excess(spell)) is None or excess <= 0:
            return 0
        if self.what in EVENTS:
            return 2 + (self.reach(spell).given("precip_mm") or 0) / MEASURES["rain"].scale
        return 1 + excess / MEASURES[self.what].scale
