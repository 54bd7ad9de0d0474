"""A line of JSON for every question, and what can be learnt from those lines."""

from edge_agent.traces.log import TraceLog, TraceSettings

__all__ = ["TraceLog", "TraceSettings"]
