"""The one shape that everything remembered takes."""

from dataclasses import dataclass, field
from typing import Literal

from edge_agent.cache import digest
from edge_agent.memory import sentences
from edge_agent.types import JsonObject

Kind = Literal["profile", "fact", "note", "session", "turn"]
Shelf = Literal["kept", "said", "asked"]
"""Facts and notes; statements in sessions; and questions. Apart, so that chatter cannot bury a fact."""


@dataclass(frozen=True)
class Entry:
    id: str
    """A hash, so that the record of a removal gives nothing away. An entry replaces its namesake."""
    kind: Kind
    key: str
    """A profile's or fact's key; the session's id for a session or turn."""
    text: str
    data: JsonObject = field(default_factory=dict)
    position: int = 0
    """A turn's place in its session."""
    embedder: str | None = None
    vector: bytes | None = None

    @classmethod
    def named(cls, kind: Kind, key: str, text: str, data: JsonObject | None = None) -> "Entry":
        return cls(digest(kind, key or text.casefold()), kind, key, text, data or {})

    def passages(self) -> tuple[Shelf, list[str]]:
        """What a search can find in this entry."""
        if self.kind != "turn":
            return "kept", [self.text] if self.kind in ("fact", "note") else []
        told = sentences.statements(self.text)
        return ("said", told) if told else ("asked", [self.text])


@dataclass(frozen=True)
class EntryChange:
    """What passes between a box and the fleet's server."""

    user: str
    id: str
    entry: Entry | None
    """None when it was removed."""
