"""From the core's proposal to a job that is ready to store."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from edge_agent.language.marks import Duration, Moment
from edge_agent.reasoning.jobs import Proposal
from edge_agent.reasoning.reading import Condition, Timing
from edge_agent.schedule.actions import action_of, translations
from edge_agent.schedule.firing import ending_of
from edge_agent.schedule.home import home_of, zone_of
from edge_agent.schedule.job import Job, Kind, Undo, Watch
from edge_agent.schedule.lookahead import DAY, HOUR, WEATHER, looking_ahead, pinned, with_lead_time
from edge_agent.schedule.options import MAX_LASTING
from edge_agent.schedule.rivals import is_owned
from edge_agent.schedule.triggers import Unschedulable, gaps_of, length_from, triggered
from edge_agent.schedule.vocabulary import any_word
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox

_WAKING_HOURS = range(4, 10)


def draft(proposal: Proposal, context: Context, toolbox: Toolbox) -> Job:
    """Raises `Unschedulable`."""
    timing, kind = proposal.intent.timing, _kind_of(proposal, toolbox)
    now = context.now.astimezone(UTC)
    intent = replace(proposal.intent, timing=Timing())
    job = Job(
        kind, context.user, context.language, intent, action_of(proposal, kind), now, now, zone_of(context)
    )
    if kind == "change" and intent.call:
        job = replace(job, translations=translations(intent.call, intent.conditions, toolbox, job.language))
    timing = with_lead_time(timing, context) if not proposal.undo else timing
    if timing.whenever and not (timing.every or (timing.at and timing.at.clock)):
        job = _watching(job, timing.whenever, timing.at, context)
    else:
        timing = _in_the_morning(timing) if any_word("getting_up").search(intent.words) else timing
        job = _with_conditions(triggered(job, timing, home_of(context)), timing)
    return _lasting(job, timing.lasting, proposal, toolbox) if timing.lasting else job


def _kind_of(proposal: Proposal, toolbox: Toolbox) -> Kind:
    name = proposal.intent.call.tool if proposal.intent.call else "remind"
    if name in ("timer", "remind") and not is_owned(name, toolbox):
        return "timer" if name == "timer" else "reminder"
    return "briefing" if toolbox.tools[name].read_only else "change"


def _in_the_morning(timing: Timing) -> Timing:
    """Whoever asks at noon to be woken at six means the next morning."""
    at = timing.at
    if not (at and at.is_ambiguous and at.at.hour - 12 in _WAKING_HOURS):
        return timing
    return replace(timing, at=replace(at, at=at.at + (-12 if at.day else 12) * HOUR))


def _lasting(job: Job, lasting: Duration, proposal: Proposal, toolbox: Toolbox) -> Job:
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
    undo = Undo(
        proposal.undo,
        proposal.undo_action,
        length,
        clock,
        translations(proposal.undo, (), toolbox, job.language),
    )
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
        conditions += (looking_ahead(timing.whenever, DAY),)
    if not job.repeat:
        conditions = tuple(pinned(condition, job)[0] for condition in conditions)
    return replace(job, intent=replace(job.intent, conditions=conditions))


def _watching(job: Job, condition: Condition, during: Moment | None, context: Context) -> Job:
    is_forecast = condition.read.tool == WEATHER
    if is_forecast and not condition.read.args.get("place") and not home_of(context):
        raise Unschedulable("needs_home")
    is_standing = bool(any_word("always").search(context.question))
    # A message too many does no harm, but a change is made again only for those who said "whenever".
    is_once = not is_standing and (
        job.kind == "change" or (not is_forecast and bool(any_word("once").search(context.question)))
    )
    if not is_standing:
        condition, expires = pinned(condition, job)
        job = replace(job, expires=expires)
    if during:
        job = replace(job, due=max(during.at.astimezone(UTC), job.due), expires=during.end or job.expires)
    # "When it rains, shut the skylight" is not meant for the day before.
    is_early = job.kind != "change" or any_word("ahead").search(condition.words)
    condition = looking_ahead(condition, DAY if is_early else HOUR)
    return replace(job, watch=Watch(condition, is_once))
