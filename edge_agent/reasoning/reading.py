"""A reading: what a request asks for. Nothing that acts on one looks at the request's words again."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from edge_agent.language.clause import Way
from edge_agent.language.marks import Duration, Moment, Recurrence
from edge_agent.types import Call

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Act = Literal["order", "question", "prohibition", "remark"]


@dataclass(frozen=True)
class Comparison:
    relation: Literal["<", "<=", "==", "!=", ">=", ">"]
    value: float | bool | str
    figure: str | None = None
    """The key of the result that is compared, where it has several."""


@dataclass(frozen=True)
class Condition:
    """A read, and what must be true of it."""

    read: Call
    comparisons: tuple[Comparison, ...] = ()
    """All must hold. With none, the result's verdict decides."""
    wanted: bool = True
    """False for "unless" and "otherwise"."""
    words: str = ""
    """What was said, without its "if": to name it in a reply."""


@dataclass(frozen=True)
class Timing:
    """With no part set, now."""

    at: Moment | None = None
    lasting: Duration | None = None
    every: Recurrence | None = None
    whenever: Condition | None = None


@dataclass(frozen=True)
class Intent:
    act: Act
    words: str
    """Its clause: for `Context.question`, and to name it in a reply."""
    call: Call | None = None
    way: Way = "to"
    conditions: tuple[Condition, ...] = ()
    timing: Timing = field(default_factory=Timing)


Reading = tuple[Intent, ...]


def to_json(reading: Reading) -> Any:
    return _codec().dump_python(reading, mode="json", exclude_defaults=True)


def from_json(stored: Any) -> Reading:
    """Raises ValueError for what `to_json` did not write."""
    return _codec().validate_python(stored)


@cache
def _codec() -> "TypeAdapter[Reading]":
    from pydantic import TypeAdapter

    return TypeAdapter(Reading)
