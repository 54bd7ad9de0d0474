"""Time words: finding them, resolving them and naming the result."""

from edge_agent.language.times.finding import find_times
from edge_agent.language.times.period import Period, day_period, now_period
from edge_agent.language.times.reading import resolve
from edge_agent.language.times.wording import day_name, describe

__all__ = ["Period", "day_name", "day_period", "describe", "find_times", "now_period", "resolve"]
