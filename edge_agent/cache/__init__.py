"""The result, step and tool caches. Any of them may vanish or fail at any time; that is only a miss."""

from edge_agent.cache.caches import Cache, Caches, digest

__all__ = ["Cache", "Caches", "digest"]
