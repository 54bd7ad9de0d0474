"""One training question and the calls that answer it."""

from dataclasses import dataclass

from edge_agent.types import Call


@dataclass(frozen=True)
class Example:
    """Empty `calls` means that no tool fits. `earlier` is the previous turn, for follow-ups."""

    text: str
    calls: tuple[Call, ...] = ()
    earlier: "Example | None" = None
