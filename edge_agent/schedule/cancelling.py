"""Cancelling a job, the same way from every way in."""

from dataclasses import replace
from datetime import datetime

from edge_agent.schedule.job import Job
from edge_agent.schedule.sentences import say
from edge_agent.schedule.store import JobStore


def cancel(store: JobStore, user: str, id: str, now: datetime) -> tuple[Job, str] | None:
    """The job and what became of it, or None if the user has no such job.

    An ending is brought forward instead: whoever cancels the watering does not want it to go on for good.
    """
    while job := next((job for job in store.jobs(user) if str(job.id) == id), None):
        is_hastened = job.kind == "ending" and not job.has_complained
        # It fails only if the job has fired or changed since it was read.
        if store.move_on(job, replace(job, due=min(job.due, now)) if is_hastened else None):
            name = "cut_short" if is_hastened else "ending_dropped" if job.kind == "ending" else "cancelled"
            return job, say(name, job.language, text=job.text, action=job.action)
    return None
