"""Marks: the stretches of a request whose meaning code knows."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Literal

WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
"""As a recurrence's rule names them."""


@dataclass(frozen=True)
class Quantity:
    number: float
    unit: str | None = None
    """A name in `language.units`, such as percent, celsius or litre."""
    is_ordinal: bool = False
    """Said as "the third" or "number 3": it picks something out, and measures nothing."""


@dataclass(frozen=True)
class Duration:
    length: timedelta
    until: datetime | None = None
    """Set where the words give the end, as "until 6" does."""


@dataclass(frozen=True)
class Moment:
    """A date, a clock time, or both; `at` is what they come to next, unless the request is about the past."""

    at: datetime
    day: date | None = None
    clock: time | None = None
    """None for "tomorrow" and "tonight". Of a bare "at 7", the likelier reading; `at` has the next."""
    is_ambiguous: bool = False
    """Nothing says whether the clock time is before or after noon."""
    sun: Literal["sunrise", "sunset"] | None = None
    offset: timedelta = timedelta()
    """From the sun's event, or from now for "in two hours"."""
    end: datetime | None = None
    """Set where the words name a stretch, such as "tonight" or "before Friday"; `at` is then its start."""


@dataclass(frozen=True)
class Recurrence:
    rule: str
    """An RFC 5545 RRULE without a start, such as FREQ=WEEKLY;BYDAY=MO,TU;BYHOUR=6;BYMINUTE=0."""
    sun: Literal["sunrise", "sunset"] | None = None
    offset: timedelta = timedelta()
    is_ambiguous: bool = False
    """Nothing says whether the rule's hour is before or after noon; it holds the likelier."""
    part: tuple[float, float] | None = None
    """The hours of "every morning", which names no clock time and so has no BYHOUR."""


@dataclass(frozen=True)
class Name:
    """An option, a place or a device."""

    kind: str
    value: Any


Cue = Literal[
    "negation", "condition", "correction", "reported", "question", "relative", "later", "exception", "past"
]
"""Closed classes of words that change what a clause asks for."""


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    value: Quantity | Duration | Moment | Recurrence | Name | Cue
