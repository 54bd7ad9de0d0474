"""The figures that a query states in the user's words: its threshold, and its length."""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

from edge_agent.language.marking import mark, mark_value
from edge_agent.language.marks import Duration, Quantity
from edge_agent.language.numerals import find_numerals
from edge_agent.language.units import convert
from edge_agent.weather.answers.limits import TEMPERATURES
from edge_agent.weather.answers.units import BEAUFORT_FROM_KMH, KMH_PER, MM_PER, Units
from edge_agent.weather.answers.voice import heard
from edge_agent.weather.query import Bound, Query

MAX_STATED_CHARS = 120
_MAX_FIGURE = 100_000
_MAX_LENGTH_H = 366 * 24
_HOTTEST_C = 56
_MEASURE_OF_SUBJECT = {
    "high": "high", "low": "low", "feels": "feels", "rain": "rain", "dry": "rain", "snow": "snow",
    "wind": "wind", "calm": "wind", "storm": "wind", "sunny": "cloud", "cloudy": "cloud", "fog": "visibility",
    "humidity": "humidity", "uv": "uv", "air": "air", "pressure": "pressure",
}  # fmt: skip
_WIND_JOBS = frozenset({"sailing", "kite", "drone", "spraying", "bonfire"})
_DOWNWARD = frozenset({"cold", "low", "frost", "ice", "dry", "calm", "fog", "sunny"})
_SHOWN_AS = {
    "celsius": "C", "fahrenheit": "F", "kmh": "km/h", "mph": "mph", "ms": "m/s", "knot": "knots",
    "millimetre": "mm", "centimetre": "cm", "inch": "in",
}  # fmt: skip


class Threshold(NamedTuple):
    what: str
    """One of `MEASURES`."""
    value: float
    """In that measure's metric unit."""
    bound: Bound
    unit: str | None
    """The unit that the answer should use too, by its name in `choose_units`."""


class Length(NamedTuple):
    steps: int
    in_days: bool


def threshold_of(query: Query, units: Units, now: datetime) -> Threshold | None:
    """None if it has none, or none that the weather is measured in."""
    if (quantity := _quantity(query.threshold or "", now)) is None or abs(quantity.number) > _MAX_FIGURE:
        return None
    if not quantity.unit and query.subject not in ("uv", "air") and heard("force", query.threshold or ""):
        quantity = Quantity(quantity.number, "beaufort")
    what = _measure(query, quantity.unit)
    is_downward = query.subject in _DOWNWARD or (what in TEMPERATURES and quantity.number < 0)
    bound = query.bound or ("below" if is_downward else "above")
    if what in TEMPERATURES and quantity.unit in (None, "degree"):
        is_frost = heard("celsius", query.threshold or "")
        is_fahrenheit = (units.temperature == "F" and not is_frost) or quantity.number > _HOTTEST_C
        quantity = Quantity(quantity.number, "fahrenheit" if is_fahrenheit else "celsius")
    value = _metric(quantity, what, units, is_above=bound.endswith("above"))
    # Freezing is no wish for Celsius.
    shown = _SHOWN_AS.get(quantity.unit or "") if quantity.number else None
    return None if value is None else Threshold(what, round(value, 2), bound, shown)


def length_of(query: Query, now: datetime) -> Length | None:
    text = (query.length or "")[:MAX_STATED_CHARS]
    values = [found.value for found in mark_value(text, now)]
    length = next((value.length for value in values if isinstance(value, Duration)), timedelta())
    if not length and (heard("day", text) or heard("hour", text)):  # As in "three good curing days".
        count = next((min(numeral.value, _MAX_LENGTH_H) for numeral in find_numerals(text)), 1)
        length = timedelta(hours=max(0, count) * (1 if heard("hour", text) else 24))
    if not 1 <= (hours := math.ceil(length / timedelta(hours=1))) <= _MAX_LENGTH_H:
        return None
    in_days = hours % 24 == 0 and not heard("hour", text)
    return Length(hours // 24 if in_days else hours, in_days)


def _quantity(text: str, now: datetime) -> Quantity | None:
    """Read loosely, "force five" has its unit, but "zero" is a level in percent."""
    text = text[:MAX_STATED_CHARS]
    loose, plain = (
        [found.value for found in marker(text, now) if isinstance(found.value, Quantity)]
        for marker in (mark_value, mark)
    )
    bare = [Quantity(numeral.value) for numeral in find_numerals(text)]
    return next(
        iter([*(one for one in loose if one.unit not in (None, "percent")), *plain, *loose, *bare]), None
    )


def _measure(query: Query, unit: str | None) -> str:
    """The unit says what is measured where it can, and the subject otherwise."""
    implied = _MEASURE_OF_SUBJECT.get(query.subject or "") or (
        "wind" if query.activity in _WIND_JOBS and not query.subject else "temperature"
    )
    if implied == "temperature" and query.has("highs") != query.has("lows"):
        implied = "high" if query.has("highs") else "low"
    if unit in ("celsius", "fahrenheit", "degree"):
        return implied if implied in TEMPERATURES else "temperature"
    if unit == "percent":
        return implied if implied in ("humidity", "cloud") else "chance"
    if unit in ("millimetre", "centimetre", "inch"):
        return "snow" if implied == "snow" else "rain"
    if unit in ("kmh", "mph", "ms", "knot", "beaufort") or implied == "wind":
        return "gust" if query.has("gusts") else "wind"
    return implied


def _metric(quantity: Quantity, what: str, units: Units, *, is_above: bool) -> float | None:
    number, unit = quantity.number, quantity.unit
    if what in TEMPERATURES:
        return convert(number, unit or "celsius", "celsius")
    if unit == "beaufort":
        # "Above force 5" includes it, as 五级以上 does; "below" does not.
        return BEAUFORT_FROM_KMH[min(max(int(number), 1), 12) - 1] - (0.5 if is_above else 0)
    if what in ("wind", "gust"):
        if unit in ("kilometre", "mile"):  # The hour goes without saying.
            return convert(number, unit, "kilometre")
        number = number / 1000 if number >= 1000 else number  # "Fifteen k" is no thousands.
        return convert(number, unit, "kmh") if unit else number * KMH_PER[units.speed]
    if what in ("rain", "snow"):
        bare = units.depth if units.depth == "in" or what == "rain" else "cm"
        mm = convert(number, unit, "millimetre") if unit else number * MM_PER[bare]
        return None if mm is None else mm / (10 if what == "snow" else 1)
    if what == "visibility":
        return convert(number, unit or ("metre" if number >= 50 else "kilometre"), "kilometre")
    return number
