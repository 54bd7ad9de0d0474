"""What becomes of a job when the clock shows less than it has shown before."""

from dataclasses import replace
from datetime import timedelta

from edge_agent.base import notices
from edge_agent.base.clock import looks_wrong
from edge_agent.schedule.firing import LEAP, Firing
from edge_agent.schedule.occurrences import next_after

_DRIFT = timedelta(minutes=1)


def allow_for_it(firing: Firing) -> None:
    """Most jobs just wait for their time, which is also why none comes twice."""
    job, now = firing.job, firing.now
    if job.seen_at - now <= _DRIFT:
        return
    if job.kind in ("timer", "ending"):
        _count_anew(firing)
    if looks_wrong(now):
        notices.report(f"The clock says {now.year}, so scheduled jobs wait. Set the clock.")
    elif job.watch and job.due <= job.seen_at and job.seen_at - now > LEAP:
        firing.store.move_on(
            job, replace(job, due=now, seen_at=now, watch=replace(job.watch, event_end=None))
        )
    elif job.leap and job.seen_at - now > LEAP:
        left, landed = job.leap
        if (due := next_after(job, max(now, left - timedelta(seconds=1)))) and due < landed:
            firing.store.move_on(job, replace(job, due=due, seen_at=now, leap=None))


def _count_anew(firing: Firing) -> None:
    """Nobody knows how much time has passed, so the whole length is counted again by the clock as it is."""
    job, now = firing.job, firing.now
    deadline = now + (job.due - job.seen_at)
    if job.due_by_wrong_clock is None or deadline < job.due_by_wrong_clock:
        is_news = job.kind == "ending" and job.due_by_wrong_clock is None
        told = [firing.message("clock_went_back")] if is_news else []
        firing.store.move_on(job, replace(job, due_by_wrong_clock=deadline), told)
    elif job.due_by_wrong_clock <= now:
        firing.run()
