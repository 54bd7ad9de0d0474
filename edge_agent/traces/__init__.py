"""A line of JSON for every question, and what can be learnt from those lines."""

from edge_agent.traces.log import TraceLog

__all__ = ["TraceLog"]
