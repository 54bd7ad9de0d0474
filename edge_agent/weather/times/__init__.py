"""Time words in English and Chinese: finding them, resolving them and naming the result."""

from collections.abc import Sequence
from datetime import date, datetime

from edge_agent.types import Language
from edge_agent.weather.times.period import Period, day_period, now_period

__all__ = ["Period", "day_name", "day_period", "describe", "find_times", "now_period", "resolve"]


def find_times(question: str) -> list[tuple[int, int]]:
    raise NotImplementedError


def resolve(
    texts: Sequence[str], now: datetime, *, country: str = "", past: bool = False
) -> list[tuple[str, Period | None]]:
    raise NotImplementedError


def describe(period: Period, now: datetime, language: Language) -> str:
    raise NotImplementedError


def day_name(day: date, today: date, language: Language) -> str:
    raise NotImplementedError
