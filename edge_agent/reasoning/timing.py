"""When, for how long and how often a call is to be made."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Recurrence
from edge_agent.reasoning.reading import Timing
from edge_agent.reasoning.utterance import is_time, span, touches

NOW = Timing()


def timing_of(marks: Sequence[Mark], now: datetime) -> tuple[Timing, list[Stretch]]:
    """What the time marks among these come to, and those that it took."""
    timing, used = NOW, list[Stretch]()
    for found in sorted(filter(is_time, marks), key=lambda m: m.start - m.end):
        if touches(found, used):
            continue
        if isinstance(found.value, Recurrence) and not timing.every:
            timing = replace(timing, every=found.value)
        elif isinstance(found.value, Duration) and not timing.lasting:
            timing = replace(timing, lasting=found.value)
        elif isinstance(found.value, Moment) and not timing.at and not _is_over(found.value, now):
            timing = timing if is_present(found, now) else replace(timing, at=found.value)
        else:
            continue
        used.append(span(found))
    return timing, used


def is_present(found: Mark, now: datetime) -> bool:
    """Such as "today", which changes nothing about an order."""
    moment = found.value
    return (
        isinstance(moment, Moment)
        and not moment.clock
        and not moment.sun
        and moment.at <= now < (moment.end or now)
    )


def is_appointment(found: Mark) -> bool:
    """Such as "every morning", which asks for a briefing, as the "daily" of "the daily total" does not."""
    every = found.value
    return isinstance(every, Recurrence) and bool(every.part or every.sun or "BYHOUR" in every.rule)


def _is_over(moment: Moment, now: datetime) -> bool:
    return not moment.sun and (moment.end or moment.at) < now
