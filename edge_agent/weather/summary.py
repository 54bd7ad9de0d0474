"""What is known about the weather at one place over one period."""

from datetime import datetime
from typing import Literal, NamedTuple

from edge_agent.types import JsonObject
from edge_agent.weather.conditions import Condition

Basis = Literal["forecast", "sensor", "normals", "none"]
Gap = Literal[
    "offline",  # Nothing is stored for the place, and the network is off or unreachable.
    "provider_error",  # Nothing is stored for the place, and the services refused.
    "slow",  # Nothing is stored for the place, and other fetches used up the question's time.
    "never_fetched",  # Nothing is stored for the place, and no service is set up.
    "past_horizon",  # The period is after the stored data; see `data_end`.
    "before_data",  # The period is before the stored data, and the archive could not be had.
    "hole",  # Data is stored on both sides of the period, but not for it.
    "daily_only",  # The period is part of a day, and only the whole day is stored.
    "clock",  # The clock is earlier than the stored data, or breaks TLS.
]
_MOMENTS = ("fetched_at", "data_end", "covered_start", "covered_end")


class Summary(NamedTuple):
    """Unknown figures are None. Times are in the place's zone, and an end is exclusive."""

    basis: Basis = "none"
    gap: Gap | None = None
    """Why there is no forecast for the period; set when the basis is `none` or `normals`."""
    source: str | None = None
    """The provider's name, such as "Open-Meteo"."""
    attribution: str | None = None
    fetched_at: datetime | None = None
    """When the data was fetched, or the sensor read."""
    sample: bool = False
    """The figures were generated to try the product out. Every answer must say so."""
    archive: bool = False
    """Past weather from the archive, as opposed to what was once forecast."""
    clock_suspect: bool = False
    """The clock looks wrong. There may still be figures."""

    coverage: float = 0.0
    """The share of the period that the figures describe, from 0 to 1."""
    covered_start: datetime | None = None
    covered_end: datetime | None = None
    data_end: datetime | None = None
    """Where everything stored for the place ends."""

    temp_min_c: float | None = None
    temp_max_c: float | None = None
    temp_mean_c: float | None = None
    feels_min_c: float | None = None
    feels_max_c: float | None = None
    precip_mm: float | None = None
    """Rain and melted snow."""
    precip_chance_pct: int | None = None
    """The period's highest."""
    snow_cm: float | None = None
    wind_kmh: float | None = None
    """The period's highest sustained wind."""
    gust_kmh: float | None = None
    wind_from_deg: int | None = None
    humidity_pct: int | None = None
    """The mean, as are cloud and pressure."""
    cloud_pct: int | None = None
    pressure_hpa: float | None = None
    uv_index: float | None = None
    """The highest, as are the air-quality figures."""
    visibility_km: float | None = None
    """The lowest."""
    us_aqi: int | None = None
    european_aqi: int | None = None
    pm2_5_ugm3: float | None = None
    condition: Condition | None = None
    """The class that describes the period best."""
    conditions: tuple[Condition, ...] = ()
    """Every class that occurs, mildest first."""
    wet_days_pct: int | None = None
    """Normals only: the share of such days that had 1 mm or more."""
    normal_years: int | None = None
    """Normals only: how many years they rest on."""

    @property
    def partial(self) -> bool:
        """Whether the figures describe only `covered_start` to `covered_end`, or have holes."""
        return 0 < self.coverage < 1

    def to_json(self) -> JsonObject:
        data = {name: value for name, value in self._asdict().items() if value is not None}
        data |= {name: data[name].isoformat() for name in _MOMENTS if name in data}
        data["conditions"] = list(self.conditions)
        return data

    @classmethod
    def from_json(cls, data: JsonObject) -> "Summary":
        parse = datetime.fromisoformat
        own = {name: value for name, value in data.items() if name in cls._field_defaults}
        own |= {name: parse(own[name]) for name in _MOMENTS if own.get(name)}
        own["conditions"] = tuple(own.get("conditions", ()))
        return cls(**own)
