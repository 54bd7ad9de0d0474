"""Cancelling a job, the same way from every way in."""

from dataclasses import replace
from datetime import datetime

from edge_agent.schedule.describing import text_of
from edge_agent.schedule.job import Job
from edge_agent.schedule.store import JobStore
from edge_agent.schedule.vocabulary import say
from edge_agent.types import Language


def cancel(
    store: JobStore, user: str, id: str, now: datetime, language: Language | None = None
) -> tuple[Job, str] | None:
    """The job and what became of it, or None if the user has no such job.

    An ending is brought forward instead: whoever cancels the watering does not want it to go on for good.
    """
    while job := next((job for job in store.jobs(user) if str(job.id) == id), None):
        is_hastened = job.kind == "ending" and not job.has_complained
        # It fails only if the job has fired or changed since it was read.
        if store.move_on(job, replace(job, due=min(job.due, now)) if is_hastened else None):
            name = "cut_short" if is_hastened else "ending_dropped" if job.kind == "ending" else "cancelled"
            shown = job.in_language(language or job.language)
            return job, say(name, shown.language, text=text_of(shown), action=shown.action)
    return None
