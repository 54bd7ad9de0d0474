"""A job's times and messages, by its own clock and in its own language."""

from datetime import datetime

from edge_agent.language.wording import word_moment
from edge_agent.schedule.job import Job
from edge_agent.schedule.store import Message
from edge_agent.schedule.vocabulary import say


def moment_of(job: Job, moment: datetime, now: datetime) -> str:
    return word_moment(job.local(moment), job.local(now), job.language)


def message_of(job: Job, now: datetime, name: str, *, is_routine: bool = False, **values: object) -> Message:
    text = say(name, job.language, **{"action": job.action} | values).strip()
    return Message(job.user, job.local(now).isoformat(timespec="seconds"), text, is_routine)
