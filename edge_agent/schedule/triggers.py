"""From a reading's timing to a job's trigger, or to the reason why there can be none."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import pairwise

from edge_agent.base.clock import looks_wrong
from edge_agent.language.marks import Duration, Moment, Recurrence
from edge_agent.reasoning.reading import Timing
from edge_agent.schedule.home import zone_named
from edge_agent.schedule.job import Job, Repeat
from edge_agent.schedule.occurrences import (
    counts_time,
    next_after,
    next_by_the_sun,
    next_on_the_clock,
    on_the_clock,
    rule_parts,
)
from edge_agent.schedule.options import MAX_YEARS_AHEAD, MIN_INTERVAL
from edge_agent.schedule.sentences import moment_of
from edge_agent.weather.places import Place

_DAY = timedelta(days=1)
_USUAL_TIME = time(9)
"""For a reminder "on Sunday"."""
_MAX_COUNT = 1000


class Unschedulable(Exception):
    """Names the sentence that says why. One whose name starts with `ask_` is a question back."""

    def __init__(self, sentence: str, **values: object) -> None:
        self.sentence, self.values = sentence, values


def triggered(job: Job, timing: Timing, home: Place | None) -> Job:
    """`job`, which is due now, made due as `timing` says."""
    at, every = timing.at, timing.every
    is_relative = at and not at.sun and timedelta() < at.offset < _DAY
    if looks_wrong(job.seen_at) and (every or (at and not is_relative)):
        raise Unschedulable("wrong_clock", year=job.seen_at.year)
    if ((at and at.sun) or (every and every.sun)) and not home:
        raise Unschedulable("needs_home")
    if every:
        job = _repeating(job, every, at, home)
    elif at:
        job = replace(job, due=job.seen_at + at.offset if is_relative else _once(job, at, home))
        job = replace(job, sun=None if at.offset else at.sun)
    if at and job.due <= job.seen_at:
        raise Unschedulable("ask_past", due=moment_of(job, job.due, job.seen_at))
    if job.due - job.seen_at > 366 * MAX_YEARS_AHEAD * _DAY:
        raise Unschedulable("too_far", years=MAX_YEARS_AHEAD)
    return job


def length_from(start: datetime, lasting: Duration, job: Job) -> timedelta:
    """An "until six" that was read from now is the first six after the start."""
    if not lasting.until:
        return lasting.length
    end = lasting.until if lasting.until > start else None
    return (end or next_on_the_clock(job.local(lasting.until).time(), start, zone_named(job.zone))) - start


def gaps_of(job: Job) -> list[timedelta]:
    """Between its first few occurrences."""
    times = [job.due]
    while len(times) < 8 and (upcoming := next_after(job, times[-1])):
        times.append(upcoming)
    return [later - earlier for earlier, later in pairwise(times)]


def _once(job: Job, at: Moment, home: Place | None) -> datetime:
    now = job.seen_at
    if at.sun and home:
        if found := next_by_the_sun(at, home, now):
            return found
        raise Unschedulable("ask_no_sun")
    start, zone = job.local(at.at), zone_named(job.zone)
    if at.clock:
        return on_the_clock(start.date(), start.time(), zone)
    is_part = at.end and at.end - at.at < _DAY and start.time() != time()
    clock = (start + _into(at.end - at.at)).time() if at.end and is_part else _USUAL_TIME
    guess = on_the_clock(start.date(), clock, zone)
    if job.kind == "change" or guess <= now or at.at <= now or (at.end and guess >= at.end):
        raise Unschedulable("ask_clock")
    return guess


def _into(part: timedelta) -> timedelta:
    """How far into a part of the day its usual time lies: the morning starts at six and means eight."""
    return timedelta(hours=2 if part > timedelta(hours=3) else 1 if part > timedelta(hours=1) else 0)


def _repeating(job: Job, every: Recurrence, at: Moment | None, home: Place | None) -> Job:
    now, zone = job.seen_at, zone_named(job.zone)
    if at and at.sun and not counts_time(every):
        every = replace(every, sun=at.sun, offset=at.offset)
    parts = rule_parts(every)
    count = int(parts.pop("COUNT", 0))
    if counts_time(every):
        start = _once(job, at, home) if at else now
        if parts.keys() - {"FREQ", "INTERVAL"} and not at:
            start = start.replace(minute=0, second=0)  # "From 9 to 5" keeps to the full hours.
    else:
        if not every.sun and "BYHOUR" not in parts:
            clock = _time_of_day(job, every, at)
            parts |= {"BYHOUR": str(clock.hour), "BYMINUTE": str(clock.minute)}
        start = on_the_clock(at.day if at and at.day else job.local(now).date(), time(), zone)
    every = replace(every, rule=";".join(map("=".join, parts.items())), part=None)
    job = _first(replace(job, repeat=Repeat(every, start, home if every.sun else None)), parts)
    if any(gap < MIN_INTERVAL for gap in gaps_of(job)):
        raise Unschedulable("too_often")
    return _counted(job, count) if count else job


def _time_of_day(job: Job, every: Recurrence, at: Moment | None) -> time:
    if at and at.clock:
        return job.local(at.at).time()
    if every.part:
        start, end = (timedelta(hours=hour) for hour in every.part)
        return time((start + _into(end - start)) // timedelta(hours=1) % 24)
    if job.kind == "change":
        raise Unschedulable("ask_clock")
    return _USUAL_TIME


def _first(job: Job, parts: dict[str, str]) -> Job:
    """The count of "every other day" starts at the next time that fits, and not at one that has gone."""
    repeat = job.repeat
    if repeat and parts["FREQ"] == "DAILY" and "INTERVAL" in parts:
        daily = ";".join(f"{key}={value}" for key, value in parts.items() if key != "INTERVAL")
        probe = replace(job, repeat=replace(repeat, recurrence=replace(repeat.recurrence, rule=daily)))
        if first := next_after(probe, job.seen_at):
            start = on_the_clock(job.local(first).date(), time(), zone_named(job.zone))
            job = replace(job, repeat=replace(repeat, start=start))
    if not (due := next_after(job, job.seen_at)):
        raise Unschedulable("ask_never")
    return replace(job, due=due)


def _counted(job: Job, count: int) -> Job:
    last = job.due
    for _ in range(min(count, _MAX_COUNT) - 1):
        last = next_after(job, last) or last
    return replace(job, expires=last)
