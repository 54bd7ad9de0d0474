"""The owner's own thermometer and barometer."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Outlook:
    trend: Literal["falling_fast", "falling", "steady", "rising"]
    change_hpa: float
    """Over the last three hours."""
    rain_pct: int
    """How often rain followed such a trend within six hours, in one year at New York's airports."""


@dataclass(frozen=True)
class Reading:
    at: datetime
    temp_c: float | None = None
    humidity_pct: float | None = None
    pressure_hpa: float | None = None
    outlook: Outlook | None = None
