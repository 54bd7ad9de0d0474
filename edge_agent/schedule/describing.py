"""What a job will do and when, in its user's words."""

from datetime import datetime, timedelta

from edge_agent.language.marks import Quantity
from edge_agent.language.wording import word_duration, word_list, word_quantity, word_recurrence
from edge_agent.schedule.job import Job, Watch
from edge_agent.schedule.lookahead import lead_of
from edge_agent.schedule.sentences import moment_of
from edge_agent.schedule.vocabulary import say
from edge_agent.types import JsonObject


def plan_of(job: Job, now: datetime) -> str:
    """To follow "I'll" or "Shall I"."""
    name = f"plan_{job.kind}" if job.action else f"plan_bare_{job.kind}"
    if job.kind == "change" and job.intent.conditions:
        name = "plan_guarded"
    when = _when(job, now) + _last(job, now) + _conditions(job)
    length = word_duration(job.due - job.seen_at, job.language)
    return say(name, job.language, action=job.action, when=when, length=length) + _afterwards(job)


def _when(job: Job, now: datetime) -> str:
    language, first = job.language, moment_of(job, job.due, now)
    if job.watch:
        return _watch_phrase(job, job.watch) + say(
            "from" if job.due > now else "from_now", language, at=first
        )
    if job.repeat:
        return say("repeating", language, every=word_recurrence(job.repeat.recurrence, language), at=first)
    return say(f"at_{job.sun}" if job.sun else "at", language, at=first)


def text_of(job: Job) -> str:
    """Its line in a list. It names no day, for "tomorrow" would not stay true."""
    language, length = job.language, word_duration(job.due - job.seen_at, job.language)
    name = f"text_{job.kind}" if job.action else f"text_bare_{job.kind}"
    text = say(name, language, action=job.action, length=length, words=job.intent.words)
    if job.watch:
        name = "text_when" if job.action else "plan_bare_reminder"
        text = say(name, language, text=text, when=_watch_phrase(job, job.watch))
    elif job.repeat:
        text = say("text_when", language, text=text, when=word_recurrence(job.repeat.recurrence, language))
    return text + _conditions(job) + _afterwards(job)


def entry_of(job: Job, now: datetime) -> JsonObject:
    upcoming = max(job.due, now) if job.watch else job.due
    upcoming += timedelta(microseconds=999_999)  # So that it is due at the second that is shown.
    return {
        "id": str(job.id),
        "kind": "watch" if job.watch else job.kind,
        "text": text_of(job),
        "next": job.local(upcoming).isoformat(timespec="seconds"),
    }


def status_of(job: Job, now: datetime) -> str:
    """Its line, with the time that is left."""
    if job.watch:
        return text_of(job) + _last(job, now)
    name = "status_overdue" if job.due <= now else "status_next" if job.repeat else "status"
    left = job.due - now
    if left.total_seconds() >= 3600:
        left = timedelta(minutes=round(left.total_seconds() / 60))
    length = word_duration(left, job.language)
    return say(name, job.language, text=text_of(job), at=moment_of(job, job.due, now), left=length)


def _watch_phrase(job: Job, watch: Watch) -> str:
    phrase = say("once" if watch.is_once else "whenever", job.language, words=watch.condition.words)
    if not (lead := lead_of(watch.condition)):
        return phrase
    hours = word_quantity(Quantity(lead // timedelta(hours=1), "hour"), job.language)
    return phrase + say("ahead", job.language, hours=hours)


def _conditions(job: Job) -> str:
    """The action of a change has them already."""
    conditions = job.intent.conditions if job.kind != "change" else ()
    said = [say("if" if one.wanted else "unless", job.language, words=one.words) for one in conditions]
    return say("conditions", job.language, said=word_list(said, job.language)) if said else ""


def _afterwards(job: Job) -> str:
    if not (undo := job.undo):
        return ""
    if undo.clock:
        return say("undo_at", job.language, undo=undo.action, clock=f"{undo.clock:%H:%M}")
    return say("undo_after", job.language, undo=undo.action, length=word_duration(undo.after, job.language))


def _last(job: Job, now: datetime) -> str:
    return say("until", job.language, at=moment_of(job, job.expires, now)) if job.expires else ""
