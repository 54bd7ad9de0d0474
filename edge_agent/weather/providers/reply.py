"""What a provider's reply holds, in our units, and the checks that every parser shares."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from edge_agent.language.text import shorten
from edge_agent.weather.conditions import CONDITIONS, Condition
from edge_agent.weather.forecast import (
    EARLIEST,
    HOUR,
    LATEST,
    VARIABLES,
    Forecast,
    Provenance,
    Span,
    day_bounds,
    day_of,
    table_of,
)
from edge_agent.weather.places import Place

FAR_KM = 50.0
"""Replies carry the coordinates of a grid cell, which can lie some 30 km from the town."""
Rows = dict[str, list[tuple[int, int, float]]]

# One offset serves a whole Open-Meteo reply, so its days are an hour off after a clock change.
_DAY_SLACK_S = 2 * HOUR
_ROUNDING_SLACK = 2


class BadReply(ValueError):
    """The message completes "The file cannot be used: …"."""

    def __init__(self, message: str, status: object = None) -> None:
        super().__init__(message)
        self.status = int(code) if (code := str(status)).isdecimal() and len(code) == 3 else None
        """The HTTP status that an error body stands for, since some arrive with a 200."""


def _times(factor: float) -> Callable[[float], float]:
    return lambda value: value * factor


# fmt: off
_SPEEDS = {"km/h": 1, "kmh": 1, "m/s": 3.6, "ms": 3.6, "mp/h": 1.609344, "mph": 1.609344, "kn": 1.852}
_CONVERSIONS: dict[str, dict[str, Callable[[float], float]]] = {
    "c": {
        **dict.fromkeys(("°c", "℃", "celsius", "metric"), float),
        **dict.fromkeys(("°f", "℉", "fahrenheit", "imperial"), lambda value: (value - 32) / 1.8),
        **dict.fromkeys(("k", "kelvin", "standard"), lambda value: value - 273.15),
    },
    "kmh": {unit: _times(factor) for unit, factor in _SPEEDS.items()},
    "mm": {"mm": float, "cm": _times(10), "inch": _times(25.4), "in": _times(25.4)},
    "cm": {"cm": float, "mm": _times(0.1), "inch": _times(2.54), "in": _times(2.54)},
    "km": {"km": float, "m": _times(0.001), "ft": _times(0.0003048)},
    "pct": {"%": float, "fraction": _times(100)},
}
# fmt: on


@dataclass
class ProviderReply:
    source: str
    position: tuple[float, float] | None = None
    """Latitude and longitude, if the reply states them."""
    issued_at: int | None = None
    credit: str = ""
    hourly: Rows = field(default_factory=dict)
    daily: Rows = field(default_factory=dict)
    has_plain_dates: bool = False
    """The days are the place's own dates, whatever its zone, and are stamped at midnight UTC."""

    def add(self, rows: Rows, name: str, span: tuple[int, int], raw: Any, unit: str | None = None) -> None:
        """Add a value, given in `unit` or else in ours. A missing one stays missing."""
        if (value := number(raw)) is None:
            return
        if unit is not None and (known := _CONVERSIONS.get(name.rpartition("_")[2])):
            if (convert := known.get(unit.strip().lower())) is None:
                raise BadReply(f"the unit {quoted(unit)} is not known for {name}")
            value = convert(value)
        rows.setdefault(name, []).append((*span, plausible(name, value)))

    def add_condition(self, rows: Rows, span: tuple[int, int], condition: Condition | None) -> None:
        if condition:
            self.add(rows, "condition", span, CONDITIONS.index(condition))

    def extent(self) -> tuple[int, int]:
        spans = [row for table in (self.hourly, self.daily) for rows in table.values() for row in rows]
        return min(row[0] for row in spans), max(row[1] for row in spans)

    def check_position(self, place: Place) -> None:
        if self.position and (away_km := place.distance_km(*self.position)) > FAR_KM:
            lat, lon = self.position
            raise BadReply(
                f"it is for {lat:.2f}, {lon:.2f}, which is {away_km:,.0f} km from {place.label('en')}"
            )

    def forecast(self, origin: Provenance, zone: tzinfo) -> Forecast:
        """The reply for a place in `zone`, without daily figures that describe some other zone's days."""
        origin = origin._replace(credit=self.credit)
        hourly = {name: [Span(*row, origin) for row in rows] for name, rows in self.hourly.items()}
        starts = {row[0] for rows in self.daily.values() for row in rows}
        stamped_in = UTC if self.has_plain_dates else zone
        days = {start: day_bounds(day_of(start + 12 * HOUR, stamped_in), zone) for start in starts}
        daily = {
            name: [
                Span(*days[start], value, origin)
                for start, _, value in rows
                if self.has_plain_dates or abs(days[start][0] - start) <= _DAY_SLACK_S
            ]
            for name, rows in self.daily.items()
        }
        if not (forecast := Forecast(table_of(hourly), table_of(daily))):
            raise BadReply(f"its days are not the calendar days of {zone}; fetch it in that time zone")
        return forecast


def quoted(value: object) -> str:
    return shorten(repr(value), 160)


def number(raw: Any) -> float | None:
    if raw is None or (isinstance(raw, str) and not raw.strip()):
        return None
    try:
        value = math.nan if isinstance(raw, bool) else float(raw)
    except (OverflowError, TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise BadReply(f"{quoted(raw)} stands where a number belongs")
    return value


def plausible(name: str, value: float) -> float:
    _, lowest, highest = VARIABLES[name]
    if not lowest - _ROUNDING_SLACK <= value <= highest + _ROUNDING_SLACK:
        raise BadReply(f"{value:g} is impossible for {name}, which lies between {lowest} and {highest}")
    return round(min(max(value, lowest), highest), 3)


def position(lat: Any, lon: Any) -> tuple[float, float] | None:
    north, east = number(lat), number(lon)
    if north is None or east is None:
        return None
    if abs(north) > 90 or abs(east) > 180:
        raise BadReply(f"{north:g}, {east:g} is no place on Earth")
    return north, east


def moment(raw: Any, offset_s: int = 0) -> int:
    """Unix seconds from an epoch or an ISO time, which if it has no offset of its own is at `offset_s`."""
    if isinstance(raw, str) and not raw.strip().lstrip("-").isdecimal():
        try:
            parsed = datetime.fromisoformat(raw.strip().upper())
        except ValueError:
            raise BadReply(f"{quoted(raw)} is not a time such as 2026-07-26T09:00") from None
        zone = parsed.tzinfo or (timezone(timedelta(seconds=offset_s)) if offset_s else UTC)
        seconds: float | None = parsed.replace(tzinfo=zone).timestamp()
    else:
        seconds = number(raw)
    if seconds is None or not EARLIEST <= seconds <= LATEST:
        raise BadReply(f"{quoted(raw)} is not a time between 1940 and 2200")
    return int(seconds)


def codes(groups: Mapping[Condition, tuple[int, ...]]) -> Callable[[Any], Condition | None]:
    """A look-up from a provider's codes, in which an unlisted code is unknown."""
    table: dict[float | None, Condition] = {code: name for name, listed in groups.items() for code in listed}
    return lambda code: table.get(number(code))


def lower_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.strip().lower(): lower_keys(item) for key, item in value.items()}
    return [lower_keys(item) for item in value] if isinstance(value, list) else value
