"""Working out a period's figures from a stored forecast."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo
from typing import Any, NamedTuple

from edge_agent.weather.conditions import CONDITIONS, SKIES, STORMY, WET, Condition
from edge_agent.weather.forecast import (
    AIR_ATTRIBUTION,
    AMOUNTS,
    ATTRIBUTIONS,
    DAY,
    HOUR,
    SAMPLE,
    Forecast,
    Provenance,
    Series,
)
from edge_agent.weather.summary import Summary

# A variable that misses more of the period than this, next to the best covered one, is unknown.
_ENOUGH = 0.9
# Daily figures this much newer than the hourly ones take their place.
_SUPERSEDED_S = 6 * HOUR
_WET_MM = 0.1
_OVER_SPANS = frozenset({"chance_pct", "gust_kmh", "condition"})
_LEADING = ("temp_max_c", "temp_min_c", "precip_mm", "precip_chance_pct")


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _mean_direction(degrees: Sequence[float]) -> float:
    angles = list(map(math.radians, degrees))
    return round(math.degrees(math.atan2(sum(map(math.sin, angles)), sum(map(math.cos, angles))))) % 360


class Figure(NamedTuple):
    hourly: str
    daily: str
    combine: Callable[[Sequence[float]], float]
    digits: int | None


FIGURES = {
    "temp_min_c": Figure("temp_c", "temp_min_c", min, 1),
    "temp_max_c": Figure("temp_c", "temp_max_c", max, 1),
    "temp_mean_c": Figure("temp_c", "temp_c", _mean, 1),
    "feels_min_c": Figure("feels_c", "feels_min_c", min, 1),
    "feels_max_c": Figure("feels_c", "feels_max_c", max, 1),
    "precip_mm": Figure("precip_mm", "precip_mm", sum, 1),
    "precip_chance_pct": Figure("chance_pct", "chance_pct", max, None),
    "snow_cm": Figure("snow_cm", "snow_cm", sum, 1),
    "wind_kmh": Figure("wind_kmh", "wind_kmh", max, 1),
    "gust_kmh": Figure("gust_kmh", "gust_kmh", max, 1),
    "wind_from_deg": Figure("wind_from_deg", "wind_from_deg", _mean_direction, None),
    "humidity_pct": Figure("humidity_pct", "humidity_pct", _mean, None),
    "cloud_pct": Figure("cloud_pct", "cloud_pct", _mean, None),
    "pressure_hpa": Figure("pressure_hpa", "pressure_hpa", _mean, 1),
    "uv_index": Figure("uv_index", "uv_index", max, 1),
    "visibility_km": Figure("visibility_km", "visibility_km", min, 2),
    "us_aqi": Figure("us_aqi", "us_aqi", max, None),
    "european_aqi": Figure("european_aqi", "european_aqi", max, None),
    "pm2_5_ugm3": Figure("pm2_5_ugm3", "pm2_5_ugm3", max, 1),
    "condition": Figure("condition", "condition", max, None),
}


class Evidence(NamedTuple):
    """The values of one variable within a period."""

    values: Sequence[float]
    covered_s: int
    start: int
    end: int
    origin: Provenance
    """That of the last value, which for a day in progress is the latest fetch."""


def summarize(forecast: Forecast, start: int, end: int, zone: tzinfo) -> Summary | None:
    """The figures for a period, or None if the forecast does not reach it."""
    evidence = {
        name: found for name, figure in FIGURES.items() if (found := _evidence(forecast, figure, start, end))
    }
    if not evidence:
        return None
    leading = [evidence[name] for name in _LEADING if name in evidence] or list(evidence.values())
    needed_s = _ENOUGH * max(found.covered_s for found in leading)
    evidence = {name: found for name, found in evidence.items() if found.covered_s >= needed_s}
    leading = [found for found in leading if found.covered_s >= needed_s]
    least, origin = min(leading, key=lambda found: found.covered_s), leading[0].origin
    figures: dict[str, Any] = {
        name: round(FIGURES[name].combine(found.values) + 0.0, FIGURES[name].digits)
        for name, found in evidence.items()
    }
    wet_share = _wet_share(forecast.hourly.get("precip_mm"), least.start, least.end)
    figures |= _conditions(evidence.get("condition"), figures, wet_share)
    has_air = not {"us_aqi", "european_aqi", "pm2_5_ugm3"}.isdisjoint(figures) and origin.source != SAMPLE
    credits = (ATTRIBUTIONS[origin.source], origin.credit, AIR_ATTRIBUTION if has_air else "")
    return Summary(
        basis="forecast",
        source=origin.source,
        attribution="; ".join(filter(None, credits)),
        fetched_at=datetime.fromtimestamp(origin.fetched_at, zone),
        sample=origin.source == SAMPLE,
        archive=origin.archive,
        coverage=least.covered_s / (end - start),
        covered_start=datetime.fromtimestamp(least.start, zone),
        covered_end=datetime.fromtimestamp(least.end, zone),
        **figures,
    )


def values_of(forecast: Forecast, name: str, start: int, end: int) -> Sequence[float]:
    """What one of `FIGURES` rests on in a period, however little of it is covered."""
    found = _evidence(forecast, FIGURES[name], start, end)
    return found.values if found else ()


def _evidence(forecast: Forecast, figure: Figure, start: int, end: int) -> Evidence | None:
    """Hourly values where they cover the period, else daily ones, else what there is of both."""
    hourly = hourly_evidence(forecast, figure, start, end)
    daily = _whole_days(forecast.daily.get(figure.daily), start, end)
    if not (hourly and daily):
        return hourly or daily
    if hourly.covered_s == end - start:
        superseded = daily.origin.fetched_at > hourly.origin.fetched_at + _SUPERSEDED_S
        return daily if superseded and daily.covered_s == end - start else hourly
    before = hourly_evidence(forecast, figure, start, daily.start)
    after = hourly_evidence(forecast, figure, daily.end, end)
    parts = [part for part in (before, daily, after) if part]
    joined = Evidence(
        [value for part in parts for value in part.values],
        sum(part.covered_s for part in parts),
        parts[0].start,
        parts[-1].end,
        parts[-1].origin,
    )
    if figure.combine is _mean and len(parts) > 1:  # Hours and days cannot be averaged as equals.
        joined = daily
    return joined if joined.covered_s > hourly.covered_s else hourly


def _whole_days(series: Series | None, start: int, end: int) -> Evidence | None:
    if series is None:
        return None
    part = slice(bisect_left(series.starts, start), bisect_right(series.ends, end))
    if part.start >= part.stop:
        return None
    first, last = series.starts[part.start], series.ends[part.stop - 1]
    origin = series.origins[part.stop - 1]
    return Evidence(series.values[part], series.covered_s(first, last), first, last, origin)


def hourly_evidence(forecast: Forecast, figure: Figure, start: int, end: int) -> Evidence | None:
    series = forecast.hourly.get(figure.hourly)
    if series is None or start >= end or not (covered_s := series.covered_s(start, end)):
        return None
    part = series.touching(start, end)
    first, last = part.start, part.stop - 1
    values = series.values[part]
    if figure.hourly in AMOUNTS:
        for index in {first, last}:
            values[index - first] *= _share(series, index, start, end)
    elif figure.hourly not in _OVER_SPANS and series.starts[first] < start:
        # The first value was taken before the period, so it counts only if there is no other.
        if first < last:
            del values[0]
        else:
            values[0] = _between_steps(series, first, (start + end) // 2, figure.hourly)
    if figure.daily != figure.hourly and (extremes := forecast.hourly.get(figure.daily)):
        blocks = extremes.touching(start, end)
        inside = (i for i in range(blocks.start, blocks.stop) if _share(extremes, i, start, end) > 0.75)
        values.extend(extremes.values[index] for index in inside)
    bounds = max(start, series.starts[first]), min(end, series.ends[last])
    return Evidence(values, covered_s, *bounds, series.origins[last])


def _share(series: Series, index: int, start: int, end: int) -> float:
    first, last = series.starts[index], series.ends[index]
    return (min(end, last) - max(start, first)) / (last - first)


def _between_steps(series: Series, index: int, moment: int, variable: str) -> float:
    """Temperature changes too much in a step of several hours for its start to stand for the rest."""
    start, end, value = series.starts[index], series.ends[index], series.values[index]
    has_next = index + 1 < len(series) and series.starts[index + 1] == end
    if variable not in ("temp_c", "feels_c") or end - start <= HOUR or not has_next:
        return value
    return value + (series.values[index + 1] - value) * (min(moment, end) - start) / (end - start)


def _wet_share(amounts: Series | None, start: int, end: int) -> float:
    """The share of a period in which something falls. Daily amounts do not tell."""
    if amounts is None or not (covered_s := amounts.covered_s(start, end)):
        return 0
    part = amounts.touching(start, end)
    spans = zip(amounts.starts[part], amounts.ends[part], amounts.values[part], strict=True)
    return sum(min(end, last) - max(start, first) for first, last, mm in spans if mm >= _WET_MM) / covered_s


def _conditions(found: Evidence | None, figures: dict[str, Any], wet_share: float) -> dict[str, Any]:
    if found:
        counts = Counter(map(int, found.values))
        occurring = tuple(CONDITIONS[index] for index in sorted(counts))
        return {"condition": prevailing(counts, found.covered_s), "conditions": occurring}
    inferred = _inferred(figures, wet_share)
    return {"condition": inferred, "conditions": (inferred,) if inferred else ()}


def prevailing(counts: Counter[int], length_s: int) -> Condition:
    """What a person would call it: three wet hours make a wet day, but one foggy hour no foggy day."""
    total = counts.total()
    is_one_day = length_s <= DAY + HOUR
    for kinds, share in (
        (STORMY, 1 / 12 if is_one_day else 1 / 4),
        (WET, 1 / 8 if is_one_day else 1 / 4),
        (("haze", "fog", "dust"), 1 / 3),
    ):
        seen = sorted(index for index in counts.elements() if CONDITIONS[index] in kinds)
        if len(seen) >= share * total:
            return CONDITIONS[seen[len(seen) * 2 // 3]]  # Towards the worse end, which is what people recall.
    skies = [min(index, len(SKIES) - 1) for index in counts.elements()]
    return SKIES[int(_mean(skies) + 0.5)]


def _inferred(figures: dict[str, Any], wet_share: float) -> Condition | None:
    """For data without condition codes, as far as amounts and cloud settle it."""
    if wet_share >= 1 / 8 and (amount := figures.get("precip_mm")):
        if figures.get("snow_cm", 0) >= 0.35 * amount:  # Over half of the water, at 0.7 cm to the mm.
            return "snow"
        return "rain" if "snow_cm" in figures or figures.get("temp_min_c", 0) > 2 else None
    if (cloud := figures.get("cloud_pct")) is None or "precip_mm" not in figures:
        return None
    return SKIES[bisect_right((20, 50, 80), cloud)]
