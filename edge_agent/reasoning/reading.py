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
    value: int | float | bool | str
    """A number; words for a state, such as "is locked"; or, for a change, whether it worked."""
    figure: str | None = None
    """Words for what is compared, where the result has several fields."""
    unit: str | None = None
    other: Call | None = None
    """A read whose figure stands in for `value`: "drier than bed 1"."""
    is_denied: bool = False
    """The comparisons were said with a "not", which covers them all."""


@dataclass(frozen=True)
class Condition:
    """A read, and what must be true of it."""

    read: Call
    """Without a tool if nothing can settle it. If it is a change, an earlier intent has made it."""
    comparisons: tuple[Comparison, ...] = ()
    """All must hold. With none, the result's verdict decides."""
    wanted: bool = True
    """False for "unless" and "otherwise"."""
    words: str = ""
    """What was said, without its "if": to name it in a reply."""
    is_alternative: bool = False
    """It is enough for either this or the condition before it to be as wanted."""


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
    when: str = ""
    """The words of its timing, which a reply may add to."""
    step: str | None = None
    """The argument whose value is a step `way` from the present one."""
    borrows: tuple[str, ...] = ()
    """Missing arguments that an earlier intent's result may give."""
    leans: bool = False
    """It was to come after the intent before it, so it is not made if that one fails."""
    test: tuple[Comparison, ...] = ()
    """For a question that wants a yes or no: what makes it a yes."""
    doubt: str = ""
    """The check's reason to ask before a change is made."""
    is_sure: bool = True
    """False if the reader doubts it, or the pack that bound it does."""
    left_out: str = ""
    """Words that its call does not cover."""


Reading = tuple[Intent, ...]


def calls_in(reading: Reading, *, doubted: bool = False) -> tuple[Call, ...]:
    return tuple(intent.call for intent in reading if intent.call and (doubted or not intent.doubt))


def to_json(reading: Reading) -> Any:
    return _codec().dump_python(reading, mode="json", exclude_defaults=True)


def from_json(stored: Any) -> Reading:
    """Raises ValueError for what `to_json` did not write."""
    return _codec().validate_python(stored)


@cache
def _codec() -> "TypeAdapter[Reading]":
    from pydantic import TypeAdapter

    return TypeAdapter(Reading)
