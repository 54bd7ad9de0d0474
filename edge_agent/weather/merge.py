"""Laying a new forecast over a stored one without losing anything that it does not replace."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import tzinfo

from edge_agent.weather.conditions import CONDITIONS
from edge_agent.weather.figures import FIGURES, hourly_evidence, prevailing
from edge_agent.weather.forecast import (
    AMOUNTS,
    SAMPLE,
    VARIABLES,
    Forecast,
    Provenance,
    Span,
    Table,
    day_bounds,
    day_of,
    table_of,
)

HOURLY_DAYS_KEPT = 24
"""Sixteen ahead and a week behind. They are counted, not dated, because the clock may be wrong."""
Spans = dict[str, list[Span]]
Stretches = list[tuple[int, int]]


def merge(stored: Forecast, new: Forecast, zone: tzinfo) -> Forecast:
    """Where both speak, the archive wins, then the later fetch, then `new`. Real data ends a sample."""
    new = _condensed(new, zone)
    if not stored or stored.newest.source == SAMPLE:
        return new
    if not new or new.newest.source == SAMPLE:
        return stored
    stored = _condensed(stored, zone)
    hourly, daily = _overlay(stored.hourly, new.hourly), _overlay(stored.daily, new.daily)
    return Forecast(table_of(hourly), table_of(_not_outdated(daily, hourly)))


def dated_no_later_than(forecast: Forecast, moment: int) -> Forecast:
    """Mend stamps left by a clock that ran ahead, which would otherwise outrank every real fetch."""
    if all(origin.fetched_at <= moment for series in forecast.all_series() for origin in set(series.origins)):
        return forecast

    def mended(span: Span) -> Span:
        if span.origin.fetched_at <= moment:
            return span
        return span._replace(origin=span.origin._replace(fetched_at=moment, archive=False))

    hourly, daily = (
        table_of({name: map(mended, series) for name, series in table.items()})
        for table in (forecast.hourly, forecast.daily)
    )
    return Forecast(hourly, daily)


def _rank(origin: Provenance) -> tuple[bool, int]:
    return origin.archive, origin.fetched_at


def _overlay(stored: Table, new: Table) -> Spans:
    layers: dict[tuple[str, tuple[bool, int], bool], Spans] = {}
    for is_new, table in ((False, stored), (True, new)):
        for name, series in table.items():
            for span in series:
                layer = layers.setdefault((VARIABLES[name].group, _rank(span.origin), is_new), {})
                layer.setdefault(name, []).append(span)
    merged: Spans = {}
    taken: dict[str, Stretches] = {}
    for (group, _, _), layer in sorted(layers.items(), reverse=True):
        for name, spans in layer.items():
            merged.setdefault(name, []).extend(_outside(spans, taken.get(group, []), name in AMOUNTS))
        claimed = [(span.start, span.end) for spans in layer.values() for span in spans]
        taken[group] = _joined(taken.get(group, []) + claimed)
    return merged


def _joined(stretches: Iterable[tuple[int, int]]) -> Stretches:
    joined: Stretches = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _outside(spans: list[Span], taken: Stretches, is_amount: bool) -> Iterator[Span]:
    """The parts of `spans` that lie in none of `taken`."""
    ends = [end for _, end in taken]
    for span in spans:
        start, index = span.start, bisect_right(ends, span.start)
        while start < span.end:
            blocked, free_again = taken[index] if index < len(taken) else (span.end, span.end)
            if start < (end := min(blocked, span.end)):
                share = (end - start) / (span.end - span.start) if is_amount else 1
                yield Span(start, end, round(span.value * share, 3), span.origin)
            start, index = free_again, index + 1


def _not_outdated(daily: Spans, hourly: Spans) -> Spans:
    """Drop the days that hourly data from a later fetch has revised and covers whole."""
    groups: dict[str, list[Span]] = {}
    for name, spans in hourly.items():
        groups.setdefault(VARIABLES[name].group, []).extend(spans)
    covered = {group: _joined((span.start, span.end) for span in spans) for group, spans in groups.items()}

    def is_outdated(day: Span, group: str) -> bool:
        return any(start <= day.start and day.end <= end for start, end in covered.get(group, ())) and any(
            span.start < day.end <= span.end and _rank(span.origin) > _rank(day.origin)
            for span in groups[group]
        )

    return {
        name: [day for day in days if not is_outdated(day, VARIABLES[name].group)]
        for name, days in daily.items()
    }


def _condensed(stored: Forecast, zone: tzinfo) -> Forecast:
    """Turn old hours into days, so that a place takes little room however long it is kept."""
    moments = {start for series in stored.hourly.values() for start in series.starts}
    dates = sorted({day_of(moment, zone) for moment in moments})
    if not (old := [day_bounds(day, zone) for day in dates[:-HOURLY_DAYS_KEPT]]):
        return stored
    cutoff = old[-1][1]
    days: Spans = {}
    for start, end in old:
        for figure in FIGURES.values():
            found = hourly_evidence(stored, figure, start, end)
            if found and found.covered_s == end - start:
                value = round(figure.combine(found.values), 2)
                if figure.daily == "condition":
                    value = CONDITIONS.index(prevailing(Counter(map(int, found.values)), end - start))
                days.setdefault(figure.daily, []).append(Span(start, end, value, found.origin))
    for name, series in stored.daily.items():
        made = {span.start for span in days.get(name, ())}
        days.setdefault(name, []).extend(span for span in series if span.start not in made)
    hourly = {name: [span for span in series if span.end > cutoff] for name, series in stored.hourly.items()}
    return Forecast(table_of(hourly), table_of(days))
