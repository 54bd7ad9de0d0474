"""What three hours of barometer readings say about the next six."""

from dataclasses import dataclass
from typing import Literal

Trend = Literal["falling_fast", "falling", "steady", "rising"]

LOOKS_BACK_S = 3 * 3600
RAIN_PCT: dict[Trend, int] = {"falling_fast": 55, "falling": 20, "steady": 8, "rising": 2}
"""Counted by benchmarks/outlook.py. The trend foretells rain worse than persistence does: it is a hint."""


@dataclass(frozen=True)
class Outlook:
    trend: Trend
    change_hpa: float
    """Over the last three hours."""
    rain_pct: int
    """How often rain followed such a trend within six hours, in one year at New York's airports."""

    @classmethod
    def of(cls, change_hpa: float) -> "Outlook":
        change_hpa = round(change_hpa, 1)
        return cls(trend := trend_of(change_hpa), change_hpa, RAIN_PCT[trend])


def trend_of(change_hpa: float) -> Trend:
    """The bands of shipping forecasts. Up to 1.5 hPa is no more than the atmosphere's daily tide."""
    if change_hpa < -3.5:
        return "falling_fast"
    if change_hpa < -1.5:
        return "falling"
    return "rising" if change_hpa > 1.5 else "steady"
