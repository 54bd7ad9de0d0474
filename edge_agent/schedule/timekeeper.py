"""Running the jobs: again and again in the daemon, and once for cron."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from typing import Protocol

from edge_agent.base import notices
from edge_agent.base.locks import locked
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.schedule import watching, wrong_clock
from edge_agent.schedule.firing import Firing, Performer
from edge_agent.schedule.forwarding import Forwarder
from edge_agent.schedule.job import Job
from edge_agent.schedule.locks import lock_file
from edge_agent.schedule.store import JobStore

LOOK_EVERY_S = 30.0
_WITHOUT_TOOLS = 3
_URGENCY = ("ending", "timer", "reminder", "change", "briefing")


class _Switch(Protocol):
    def get(self) -> int | None: ...


class Host(Performer, Protocol):
    @property
    def switch(self) -> _Switch: ...


def _present() -> datetime:
    return datetime.now(UTC)


class Timekeeper:
    def __init__(self, clock: Callable[[], datetime] = _present) -> None:
        self._clock = clock
        self.forward = Forwarder().send
        self._busy = threading.Lock()
        self._presence: ExitStack | None = None
        self._is_closed = False
        self._looked_at: dict[int, float] = {}
        self._ended_unrecorded: set[int] = set()

    def tick(self, core: Host) -> None:
        """For the daemon: as `fire`, and let whoever sets a job know that something will run it."""
        with self._busy:
            if self._is_closed:
                return
            if self._presence is None:
                with suppress(OSError), ExitStack() as stack:
                    stack.enter_context(locked(lock_file(core.settings.paths, "daemon")))
                    self._presence = stack.pop_all()
            if self.has_work(core.settings):
                self.fire(core)

    def has_work(self, settings: Settings) -> bool:
        with closing(JobStore(settings)) as store:
            return store.has_work(self._now())

    def close(self) -> None:
        """Waits for the job in hand, so that a clean stop leaves no change in doubt."""
        self._is_closed = True
        with self._busy:
            if self._presence:
                self._presence.close()

    def fire(self, core: Host, only: int | None = None) -> None:
        """Run all that is due, or only the job with this id."""
        with locked(lock_file(core.settings.paths, "firing")), closing(JobStore(core.settings)) as store:
            with suppress(EdgeAgentError):  # The endings must still get their turn on a full disk.
                store.report_unfinished()
            met: set[int] = set()
            # Chosen afresh each time, so that an ending waits for one slow tool at most.
            while not self._is_closed and (job := self._most_urgent(store, met)):
                met.add(job.id)
                if only in (None, job.id):
                    has_tools = core.switch.get() != _WITHOUT_TOOLS
                    self._attend(Firing(core, store, job, self._now(), has_tools))

    def _now(self) -> datetime:
        return self._clock().astimezone(UTC)

    def _most_urgent(self, store: JobStore, met: set[int]) -> Job | None:
        since = time.monotonic() - LOOK_EVERY_S
        self._looked_at = {id: at for id, at in self._looked_at.items() if at > since}
        jobs = store.waiting(self._now(), met | self._looked_at.keys())
        return min(jobs, key=_place_in_line, default=None)

    def _attend(self, firing: Firing) -> None:
        job = firing.job
        try:
            if job.id in self._ended_unrecorded:
                firing.store.move_on(job, None, [firing.message("ended_unrecorded")])
            elif job.due > firing.now:
                wrong_clock.allow_for_it(firing)
            elif job.watch:
                self._looked_at[job.id] = time.monotonic()
                watching.look(firing, job.watch)
            else:
                firing.run()
        except EdgeAgentError as error:
            notices.report(str(error))
            self._end_anyway(firing)

    def _end_anyway(self, firing: Firing) -> None:
        """A card that is full or has turned read-only must not leave a pump on."""
        job = firing.job
        is_owed = job.kind == "ending" and job.due <= firing.now and job.id not in self._ended_unrecorded
        if is_owed and not firing.obstacle() and job in firing.store.jobs(job.user):
            self._ended_unrecorded.add(job.id)
            notices.report(firing.carry_out(job.due).text)


def _place_in_line(job: Job) -> tuple[bool, int, datetime]:
    return job.watch is not None, _URGENCY.index(job.kind), job.due
