"""Which stretch of the forecast a job's weather condition is about."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from math import ceil

from edge_agent.language.marking import mark
from edge_agent.language.marks import Duration, Moment
from edge_agent.reasoning.reading import Condition, Timing
from edge_agent.schedule.job import Job
from edge_agent.schedule.vocabulary import any_word
from edge_agent.tools.tool import Context
from edge_agent.types import Call

WEATHER = "weather"
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
_BEFORE, _AFTER = 2, 14
"""The characters around a length in which "in advance" is looked for."""


def looking_ahead(condition: Condition, lead: timedelta) -> Condition:
    """A watch needs a yes or no, about `lead` from now unless it names its own time."""
    read = condition.read
    if read.tool != WEATHER:
        return condition
    args = read.args | {"ask": "whether", "when": read.args.get("when") or _ahead(lead)}
    return replace(condition, read=Call(WEATHER, args))


def pinned(condition: Condition, job: Job) -> tuple[Condition, datetime | None]:
    """Fixes the day that "tomorrow" means, and gives its end. "The next three days" keeps moving."""
    read, now = condition.read, job.local(job.seen_at)
    values = [found.value for found in mark(_when_of(condition), now)]
    moments = [value for value in values if isinstance(value, Moment)]
    if lead_of(condition) or len(moments) != 1 or any(isinstance(value, Duration) for value in values):
        return condition, None
    start, end = moments[0].at, moments[0].end
    if not end or end <= now:
        return condition, None
    between = {"between": [start.isoformat(), end.isoformat()]}
    return replace(condition, read=Call(read.tool, read.args | between)), end.astimezone(UTC)


def with_lead_time(timing: Timing, context: Context) -> Timing:
    """In a weather watch, "three days ahead" is how far to look and not when to start."""
    condition, question = timing.whenever, context.question
    if not condition or condition.read.tool != WEATHER:
        return timing
    for found in mark(question, context.now):
        value, around = found.value, question[max(found.start - _BEFORE, 0) : found.end + _AFTER]
        lead = _length_of(value)
        if lead and any_word("in_advance").search(around):
            read = Call(WEATHER, condition.read.args | {"when": _ahead(abs(lead))})
            return Timing(every=timing.every, whenever=replace(condition, read=read))
    return timing


def _ahead(lead: timedelta) -> list[str]:
    """As the weather tool's `when`, which it reads in a conversation of any language."""
    hours = ceil(lead / HOUR)
    return ["next hour" if hours == 1 else f"next {hours} hours"]


def lead_of(condition: Condition) -> timedelta | None:
    """How far ahead it looks, if `_ahead` wrote that."""
    found = re.fullmatch(r"next (?:(\d{1,4}) hours|hour)", _when_of(condition))
    return int(found[1] or 1) * HOUR if found else None


def _when_of(condition: Condition) -> str:
    return " ".join(condition.read.args.get("when") or ()) if condition.read.tool == WEATHER else ""


def _length_of(value: object) -> timedelta | None:
    if isinstance(value, Moment) and not value.sun:
        return value.offset
    return value.length if isinstance(value, Duration) else None
