"""From the core's proposal to a job that is ready to store."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from math import ceil

from edge_agent.language.marking import mark
from edge_agent.language.marks import Duration, Moment
from edge_agent.reasoning.jobs import Proposal
from edge_agent.reasoning.reading import Condition, Timing
from edge_agent.schedule.firing import ending_of
from edge_agent.schedule.home import home_of, zone_of
from edge_agent.schedule.job import Job, Kind, Undo, Watch
from edge_agent.schedule.options import MAX_LASTING
from edge_agent.schedule.triggers import Unschedulable, gaps_of, length_from, triggered
from edge_agent.schedule.vocabulary import any_word
from edge_agent.tools.tool import Context
from edge_agent.types import Call

_WEATHER = "weather"
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_WAKING_HOURS = range(4, 10)
_BEFORE, _AFTER = 2, 14
"""The characters around a length in which "in advance" is looked for."""


def draft(proposal: Proposal, context: Context, kind: Kind) -> Job:
    """Raises `Unschedulable`."""
    timing, call = proposal.intent.timing, proposal.intent.call or Call("")
    now = context.now.astimezone(UTC)
    action = proposal.action
    if kind in ("timer", "reminder"):
        action = call.args.get("label") or call.args.get("text") or ""
    intent = replace(proposal.intent, timing=Timing())
    job = Job(kind, context.user, context.language, intent, action, now, now, zone_of(context))
    timing = _with_lead_time(timing, context) if not proposal.undo else timing
    if timing.whenever and not (timing.every or (timing.at and timing.at.clock)):
        job = _watching(job, timing.whenever, timing.at, context)
    else:
        timing = _in_the_morning(timing) if any_word("getting_up").search(intent.words) else timing
        job = _with_conditions(triggered(job, timing, home_of(context)), timing)
    return _lasting(job, timing.lasting, proposal) if timing.lasting else job


def _with_lead_time(timing: Timing, context: Context) -> Timing:
    """In a weather watch, "three days ahead" is how far to look and not when to start."""
    condition, question = timing.whenever, context.question
    if not condition or condition.read.tool != _WEATHER:
        return timing
    for found in mark(question, context.now):
        value, around = found.value, question[max(found.start - _BEFORE, 0) : found.end + _AFTER]
        lead = (
            value.length
            if isinstance(value, Duration)
            else value.offset
            if isinstance(value, Moment)
            else None
        )
        if lead and any_word("in_advance").search(around):
            read = Call(_WEATHER, condition.read.args | {"when": _ahead(abs(lead))})
            return Timing(every=timing.every, whenever=replace(condition, read=read))
    return timing


def _ahead(lead: timedelta) -> list[str]:
    """As the weather tool's `when`, which it reads in a conversation of any language."""
    hours = ceil(lead / _HOUR)
    return ["next hour" if hours == 1 else f"next {hours} hours"]


def lead_of(condition: Condition) -> timedelta | None:
    """How far ahead it looks, if `_ahead` wrote that."""
    found = re.fullmatch(r"next (?:(\d{1,4}) hours|hour)", _when_of(condition))
    return int(found[1] or 1) * _HOUR if found else None


def _when_of(condition: Condition) -> str:
    return " ".join(condition.read.args.get("when") or ()) if condition.read.tool == _WEATHER else ""


def _in_the_morning(timing: Timing) -> Timing:
    """Whoever asks at noon to be woken at six means the next morning."""
    at = timing.at
    if not (at and at.is_ambiguous and at.at.hour - 12 in _WAKING_HOURS):
        return timing
    return replace(timing, at=replace(at, at=at.at + (-12 if at.day else 12) * _HOUR))


def _lasting(job: Job, lasting: Duration, proposal: Proposal) -> Job:
    start = job.due if proposal.undo else job.seen_at
    length = length_from(start, lasting, job)
    if not proposal.undo:
        if job.repeat or job.watch:
            return _until(job, start + length)
        if length <= timedelta():
            raise Unschedulable("ask_length")
        return triggered(replace(job, due=start + length), Timing(), None) if job.due == start else job
    if not timedelta() < length <= MAX_LASTING:
        raise Unschedulable("too_long", days=MAX_LASTING.days)
    clock = job.local(lasting.until).time() if lasting.until and (job.repeat or job.watch) else None
    undo = Undo(proposal.undo, proposal.undo_action, length, clock)
    if not clock and any(gap <= length for gap in gaps_of(job)):
        raise Unschedulable("overlapping")
    is_now = job.due == job.seen_at and not job.watch
    return ending_of(job, undo, job.due, job.due) if is_now else replace(job, undo=undo)


def _until(job: Job, end: datetime) -> Job:
    if end < job.due:
        raise Unschedulable("ask_never")
    return replace(job, expires=end)


def _with_conditions(job: Job, timing: Timing) -> Job:
    """A watch with a time of its own is a condition at that time."""
    conditions = job.intent.conditions
    if timing.whenever:
        conditions += (_looking_ahead(timing.whenever, _DAY),)
    if not job.repeat:
        conditions = tuple(_pinned(condition, job)[0] for condition in conditions)
    return replace(job, intent=replace(job.intent, conditions=conditions))


def _watching(job: Job, condition: Condition, during: Moment | None, context: Context) -> Job:
    is_forecast = condition.read.tool == _WEATHER
    if is_forecast and not condition.read.args.get("place") and not home_of(context):
        raise Unschedulable("needs_home")
    is_standing = bool(any_word("always").search(context.question))
    # A message too many does no harm, but a change is made again only for those who said "whenever".
    is_once = not is_standing and (
        job.kind == "change" or (not is_forecast and bool(any_word("once").search(context.question)))
    )
    if not is_standing:
        condition, expires = _pinned(condition, job)
        job = replace(job, expires=expires)
    if during:
        job = replace(job, due=max(during.at.astimezone(UTC), job.due), expires=during.end or job.expires)
    # "When it rains, shut the skylight" is not meant for the day before.
    is_early = job.kind != "change" or any_word("ahead").search(condition.words)
    condition = _looking_ahead(condition, _DAY if is_early else _HOUR)
    return replace(job, watch=Watch(condition, is_once))


def _looking_ahead(condition: Condition, lead: timedelta) -> Condition:
    read = condition.read
    if read.tool != _WEATHER or read.args.get("when"):
        return condition
    return replace(condition, read=Call(read.tool, read.args | {"when": _ahead(lead)}))


def _pinned(condition: Condition, job: Job) -> tuple[Condition, datetime | None]:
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
