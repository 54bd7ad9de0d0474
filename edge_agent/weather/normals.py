"""Typical weather for each day of the year, worked out from years of daily records."""

from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from edge_agent.types import JsonObject
from edge_agent.weather.forecast import ATTRIBUTIONS, DAY, HOUR, Forecast, day_of
from edge_agent.weather.summary import Summary

YEARS = 10
MIN_YEARS = 3
DAYS = 366
_WINDOW_DAYS = 7
_WET_DAY_MM = 1.0

Column = list[float] | None


class Normals(NamedTuple):
    """Each column has a mean for every day of a leap year, over the week to either side of it."""

    source: str
    fetched_at: int
    years: int
    temp_min_c: Column
    temp_max_c: Column
    precip_mm: Column
    wet_days_pct: Column

    @classmethod
    def of(cls, history: Forecast, zone: tzinfo) -> "Normals | None":
        """None unless the highs span a few whole years."""

        def records(name: str) -> list[tuple[int, float]]:
            return [(_slot(day_of(day.start, zone)), day.value) for day in history.daily.get(name, ())]

        highs, rain = records("temp_max_c"), records("precip_mm")
        if not (typical_highs := _smoothed(highs)):
            return None
        return cls(
            history.newest.source,
            history.newest.fetched_at,
            round(len(highs) / 365.25),
            _smoothed(records("temp_min_c")),
            typical_highs,
            _smoothed(rain),
            _smoothed([(slot, 100.0 * (amount >= _WET_DAY_MM)) for slot, amount in rain]),
        )

    def summarize(self, start: int, end: int, zone: tzinfo) -> Summary:
        """The typical daily low and high. There is no chance of rain, which would pass for a forecast."""
        first = day_of(start, zone)
        count = (day_of(end - 1, zone) - first).days + 1
        slots = [_slot(first + timedelta(days)) for days in range(min(count, DAYS))]

        def mean(column: Column) -> float | None:
            return round(sum(column[slot] for slot in slots) / len(slots), 1) if column else None

        daily_mm, wet_pct = mean(self.precip_mm), mean(self.wet_days_pct)
        is_whole_days = end - start >= count * DAY - HOUR
        return Summary(
            basis="normals",
            source=self.source,
            attribution=ATTRIBUTIONS[self.source],
            fetched_at=datetime.fromtimestamp(self.fetched_at, zone),
            coverage=1.0,
            temp_min_c=mean(self.temp_min_c),
            temp_max_c=mean(self.temp_max_c),
            precip_mm=round(daily_mm * count, 1) if daily_mm is not None and is_whole_days else None,
            wet_days_pct=None if wet_pct is None else round(wet_pct),
            normal_years=self.years,
        )

    def to_json(self) -> JsonObject:
        return self._asdict()


def _slot(day: date) -> int:
    return day.replace(year=2000).timetuple().tm_yday - 1


def _smoothed(records: list[tuple[int, float]]) -> Column:
    totals, counts = [0.0] * DAYS, [0] * DAYS
    for slot, value in records:
        totals[slot] += value
        counts[slot] += 1
    column = []
    for slot in range(DAYS):
        window = [(slot + days) % DAYS for days in range(-_WINDOW_DAYS, _WINDOW_DAYS + 1)]
        # One day fewer, because a window may hold 29 February.
        if (count := sum(counts[day] for day in window)) < MIN_YEARS * (len(window) - 1):
            return None
        column.append(round(sum(totals[day] for day in window) / count, 2))
    return column
