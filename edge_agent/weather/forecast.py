"""The one type that every provider's reply becomes: values over spans of time, each with its origin."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property
from typing import Any, NamedTuple

from edge_agent.types import JsonObject
from edge_agent.weather.conditions import CONDITIONS

HOUR = 3600
DAY = 24 * HOUR
EARLIEST = -1_000_000_000  # 1938, just before the archive begins.
LATEST = 7_258_118_400  # 2200
MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What walking a document of the wrong shape raises."""


class Variable(NamedTuple):
    group: str
    """Variables of one group are replaced together, so an old chance never stands beside a new amount."""
    lowest: float
    highest: float


VARIABLES = {
    "temp_c": Variable("temperature", -100, 70),
    "temp_min_c": Variable("temperature", -100, 70),
    "temp_max_c": Variable("temperature", -100, 70),
    "feels_c": Variable("temperature", -130, 100),
    "feels_min_c": Variable("temperature", -130, 100),
    "feels_max_c": Variable("temperature", -130, 100),
    "precip_mm": Variable("precipitation", 0, 2500),
    "chance_pct": Variable("precipitation", 0, 100),
    "snow_cm": Variable("precipitation", 0, 1000),
    "wind_kmh": Variable("wind", 0, 500),
    "gust_kmh": Variable("wind", 0, 600),
    "wind_from_deg": Variable("wind", 0, 360),
    "condition": Variable("condition", 0, len(CONDITIONS) - 1),  # An index into CONDITIONS.
    "humidity_pct": Variable("humidity", 0, 100),
    "cloud_pct": Variable("cloud", 0, 100),
    "pressure_hpa": Variable("pressure", 300, 1150),
    "uv_index": Variable("uv", 0, 45),
    "visibility_km": Variable("visibility", 0, 1000),
    "us_aqi": Variable("air", 0, 20_000),
    "european_aqi": Variable("air", 0, 20_000),
    "pm2_5_ugm3": Variable("air", 0, 50_000),
}
AMOUNTS = frozenset({"precip_mm", "snow_cm"})
"""Variables that add up over time, so that part of a span holds part of the value."""

SAMPLE = "Sample"
ATTRIBUTIONS = {
    "Open-Meteo": "Weather data by Open-Meteo.com (https://open-meteo.com), CC BY 4.0",
    "MET Norway": "Summarised from MET Norway's data, CC BY 4.0 (https://creativecommons.org/licenses/by/4.0)",
    "OpenWeather": "Weather data provided by OpenWeather (https://openweathermap.org)",
    "QWeather": "Weather data by QWeather (https://www.qweather.com)",
    SAMPLE: "Generated sample figures, not real weather",
}
AIR_ATTRIBUTION = "air quality from the Copernicus Atmosphere Monitoring Service (CAMS)"


class Provenance(NamedTuple):
    source: str
    """A key of ATTRIBUTIONS."""
    fetched_at: int
    archive: bool = False
    guessed: bool = False
    """`fetched_at` was inferred from an imported file."""
    credit: str = ""
    """What the reply itself asked to have shown."""


class Span(NamedTuple):
    """Times are Unix seconds. A momentary value was taken at `start` and stands until `end`."""

    start: int
    end: int
    value: float
    origin: Provenance


class Series:
    """Spans in order and without overlap, held as columns so that a period is two bisections."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self.starts, self.ends, self.values = array("q"), array("q"), array("d")
        self.origins: list[Provenance] = []
        for span in sorted(spans):
            if not self.ends or span.start >= self.ends[-1]:
                self._extend(span.origin, span.start, span.end - span.start, [span.value])

    def _extend(self, origin: Provenance, start: int, step: int, values: list[float]) -> None:
        stop = start + step * len(values)
        self.starts.extend(range(start, stop, step))
        self.ends.extend(range(start + step, stop + step, step))
        self.values.extend(values)
        self.origins += [origin] * len(values)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Span]:
        return map(Span, self.starts, self.ends, self.values, self.origins)

    def touching(self, start: int, end: int) -> slice:
        return slice(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def covered_s(self, start: int, end: int) -> int:
        part = self.touching(start, end)
        starts, ends = self.starts[part], self.ends[part]
        if not starts:
            return 0
        return sum(ends) - sum(starts) - max(0, start - starts[0]) - max(0, ends[-1] - end)

    def to_runs(self, origins: dict[Provenance, int]) -> list[list[Any]]:
        """[origin, start, step, values] for each stretch of even spans; `origins` is added to."""
        runs: list[list[Any]] = []
        continues = None
        for start, end, value, origin in self:
            if (origin, start, end - start) != continues:
                runs.append([origins.setdefault(origin, len(origins)), start, end - start, []])
            runs[-1][3].append(int(value) if value.is_integer() else value)
            continues = (origin, end, end - start)
        return runs

    @classmethod
    def from_runs(cls, runs: list[list[Any]], origins: list[Provenance]) -> "Series":
        series = cls()
        for origin, start, step, values in runs:
            if step <= 0 or start < (series.ends[-1] if series.ends else EARLIEST):
                raise ValueError("its times are out of order")
            series._extend(origins[origin], start, step, values)
        return series


Table = Mapping[str, Series]


@dataclass(frozen=True)
class Forecast:
    """Everything held for one place, past hours included. No series is empty."""

    hourly: Table = field(default_factory=dict)
    """Steps of one to six hours."""
    daily: Table = field(default_factory=dict)
    """Calendar days in the place's zone."""

    def __bool__(self) -> bool:
        return bool(self.hourly or self.daily)

    def all_series(self) -> list[Series]:
        return [*self.hourly.values(), *self.daily.values()]

    @cached_property
    def start(self) -> int:
        return min(series.starts[0] for series in self._leading())

    @cached_property
    def end(self) -> int:
        return max(series.ends[-1] for series in self._leading())

    @cached_property
    def newest(self) -> Provenance:
        """The latest fetch of the forecast proper, which air quality or the archive does not renew."""
        origins = {origin for series in self._leading() for origin in series.origins}
        return max(origins, key=lambda origin: (not origin.archive, origin.fetched_at))

    def _leading(self) -> list[Series]:
        """Temperature marks the extent, since amounts are stamped an hour or more to one side."""
        tables = (*self.hourly.items(), *self.daily.items())
        return [series for name, series in tables if name.startswith("temp")] or self.all_series()

    def to_json(self) -> JsonObject:
        origins: dict[Provenance, int] = {}
        hourly = {name: series.to_runs(origins) for name, series in self.hourly.items()}
        daily = {name: series.to_runs(origins) for name, series in self.daily.items()}
        return {"origins": [origin._asdict() for origin in origins], "hourly": hourly, "daily": daily}

    @classmethod
    def from_json(cls, data: JsonObject) -> "Forecast":
        origins = [Provenance(**origin) for origin in data["origins"]]
        hourly, daily = (
            {
                name: series
                for name, runs in data[table].items()
                if (series := Series.from_runs(runs, origins))
            }
            for table in ("hourly", "daily")
        )
        return cls(hourly, daily)


def table_of(spans: Mapping[str, Iterable[Span]]) -> dict[str, Series]:
    return {name: series for name, listed in spans.items() if (series := Series(listed))}


def day_bounds(day: date, zone: tzinfo) -> tuple[int, int]:
    start, end = (datetime.combine(day + timedelta(days), time(), zone) for days in (0, 1))
    return int(start.timestamp()), int(end.timestamp())


def day_of(moment: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(moment, zone).date()
