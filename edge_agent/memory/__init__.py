"""What each user has said: sessions, facts, notes and a profile."""

from edge_agent.memory.memory import Memory, MemorySettings
from edge_agent.memory.sessions import Session, Turn

__all__ = ["Memory", "MemorySettings", "Session", "Turn"]
