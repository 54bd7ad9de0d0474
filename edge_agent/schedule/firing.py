"""One occurrence of a job.

The job is moved on before its change is made, in the transaction that also stores its ending and what to
say if the process dies. So a kill can lose a change, but never repeats one and never goes unreported.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Protocol

from edge_agent.base.settings import Settings
from edge_agent.language.wording import word_duration, word_list
from edge_agent.reasoning.reading import Condition, Intent, Reading
from edge_agent.schedule.home import zone_named
from edge_agent.schedule.job import Job, Undo
from edge_agent.schedule.occurrences import end_of, next_after
from edge_agent.schedule.options import GRACE
from edge_agent.schedule.sentences import message_of, moment_of
from edge_agent.schedule.store import JobStore, Message
from edge_agent.schedule.vocabulary import say
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import Answer, Language

LEAP = timedelta(days=1)
_ON_TIME = timedelta(minutes=2)


class Performer(Protocol):
    """What jobs need of the core."""

    @property
    def settings(self) -> Settings: ...

    @property
    def toolbox(self) -> Toolbox: ...

    def carry_out(self, reading: Reading, *, user: str, language: Language, now: datetime) -> Answer: ...

    def holds(
        self, conditions: Sequence[Condition], *, user: str, language: Language, now: datetime
    ) -> Answer: ...


@dataclass(frozen=True)
class Firing:
    core: Performer
    store: JobStore
    job: Job
    now: datetime
    has_tools: bool = True
    """False while the level is set to 3."""

    def run(self) -> None:
        """Do what a job that is due calls for."""
        job, now = self.job, self.now
        occurrence = self._latest_in_time()
        upcoming = next_after(job, now)
        leap = (job.due, now) if now - job.due > LEAP else job.leap
        then = replace(job, due=upcoming, seen_at=now, has_complained=False, leap=leap) if upcoming else None
        missed = []
        if job.kind == "change" and now - job.due > GRACE:
            name = "missed_since" if (next_after(job, job.due) or now) < now - GRACE else "missed"
            missed = [] if job.has_complained else [self.message(name, due=moment_of(job, job.due, now))]
        if obstacle := self.obstacle():
            self._wait(obstacle, then)
        elif job.kind == "change" and not occurrence:
            self.store.move_on(job, then, missed)
        else:
            self.perform(then, occurrence or job.due, missed)

    def obstacle(self) -> str | None:
        """Why this process cannot run the job. Another one may, or this one once that is mended."""
        job = self.job
        if missing := [name for name in job.tools if name not in self.core.toolbox.tools]:
            return say("not_loaded", job.language, tool=missing[0])
        is_barred = job.tools and not self.has_tools and job.kind != "ending"
        return say("no_tools", job.language) if is_barred else None

    def complain(self, message: Message) -> None:
        if not self.job.has_complained:
            self.store.move_on(self.job, replace(self.job, has_complained=True), [message])

    def perform(self, then: Job | None, occurrence: datetime, first: Sequence[Message] = ()) -> None:
        """Settle the conditions and act, leaving `then` in the job's place."""
        job = self.job
        if objection := self._objection():
            self.store.move_on(job, then, [*first, objection])
        elif job.kind in ("timer", "reminder"):
            self.store.move_on(job, then, [*first, self._reminder(occurrence)])
        elif job.kind == "briefing":
            self.store.move_on(job, then, [*first, self.carry_out(occurrence)])
        else:
            ending = ending_of(job, job.undo, occurrence, self.now) if job.undo else None
            unsure = self.message("interrupted", due=moment_of(job, occurrence, self.now))
            if self.store.move_on(job, then, first, if_killed=unsure, ending=ending):
                self.store.finish(self.carry_out(occurrence))

    def carry_out(self, occurrence: datetime) -> Message:
        job = self.job
        reading = (replace(job.intent, conditions=()),)
        answer = self.core.carry_out(reading, user=job.user, language=job.language, now=job.local(self.now))
        late = self._lateness(occurrence)
        if not answer.steps or any(step.error for step in answer.steps):
            return self.message("failed", text=answer.text)
        if job.kind == "briefing":
            return self.message("briefing", text=answer.text, late=late)
        is_routine = answer.status == "answered" and self.now - occurrence <= GRACE
        return message_of(job, self.now, "done", is_routine=is_routine, text=answer.text, late=late)

    def holds(self, *conditions: Condition) -> Answer:
        job = self.job
        return self.core.holds(conditions, user=job.user, language=job.language, now=job.local(self.now))

    def message(self, name: str, **values: str) -> Message:
        return message_of(self.job, self.now, name, is_routine=name == "not_needed", **values)

    def _latest_in_time(self) -> datetime | None:
        """The last occurrence within the grace. Those before it are not made up for."""
        job, earliest = self.job, self.now - GRACE
        found = job.due if job.due >= earliest else next_after(job, earliest - timedelta(seconds=1))
        latest = None
        while found and found <= self.now:
            latest, found = found, next_after(job, found)
        return latest

    def _wait(self, obstacle: str, then: Job | None) -> None:
        job = self.job
        if job.kind == "ending":
            self.complain(self.message("ending_held_up", why=obstacle))
        elif self.now - job.due <= GRACE:
            self.complain(self.message("held_up", why=obstacle))
        else:
            skipped = self.message("given_up", why=obstacle, due=moment_of(job, job.due, self.now))
            self.store.move_on(job, then, [] if job.has_complained else [skipped])

    def _objection(self) -> Message | None:
        conditions = self.job.intent.conditions
        if not conditions or (answer := self.holds(*conditions)).verdict:
            return None
        words = word_list(dict.fromkeys(condition.words for condition in conditions), self.job.language)
        return self.message(
            "unsettled" if answer.verdict is None else "not_needed", words=words, text=answer.text
        )

    def _reminder(self, occurrence: datetime) -> Message:
        job = self.job
        return self.message(
            f"{job.kind}_due" if job.action else "time_is_up", late=self._lateness(occurrence)
        )

    def _lateness(self, occurrence: datetime) -> str:
        job, late = self.job, self.now - occurrence
        if late <= _ON_TIME:
            return ""
        by = word_duration(timedelta(minutes=late // timedelta(minutes=1)), job.language)
        due = moment_of(job, occurrence, self.now)
        return say("late" if late > GRACE else "was_due", job.language, due=due, by=by)


def ending_of(job: Job, undo: Undo, occurrence: datetime, now: datetime) -> Job:
    due = end_of(undo, zone_named(job.zone), occurrence, now)
    intent = Intent("order", job.intent.words, undo.call)
    return Job("ending", job.user, job.language, intent, undo.action, due, now, job.zone, undo.translations)
