"""What a reader, the model or the rules, makes of one stretch of a request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from edge_agent.types import JsonObject

Stretch = tuple[int, int]
"""Offsets into the cleaned request, the end exclusive."""

Role = Literal["call", "none", "remark", "dont", "foreign", "if", "unless", "whenever", "else"]
"""`call` is an order or a question for a tool, and `none` one that no tool serves."""
Way = Literal["to", "up", "down"]
TIMING = "timing"
"""The key in `Clause.words` of when, for how long or how often the call is to be made."""


@dataclass(frozen=True)
class Clause:
    """One call at most. A request's clauses follow each other and leave none of its words out."""

    role: Role
    start: int
    end: int
    tool: str | None = None
    options: JsonObject = field(default_factory=dict)
    """The arguments that the reader chose: options, booleans, and a rule's fixed values."""
    words: Mapping[str, tuple[Stretch, ...]] = field(default_factory=dict)
    """Where each other argument stands. A model's stretch may be a word off; the marks give the value."""
    way: Way = "to"
    """Whether a quantity is the new value or a step from the present one."""
    withdrawn: tuple[Stretch, ...] = ()
    """What a correction took back, with the words that corrected it."""
    follows: bool = False
    """It completes the last turn's call, from which it takes the arguments that it lacks."""
    sure: bool = True
