"""Background work: loading and timing the model, bringing it back after a fault, and the packs' refresh."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from edge_agent.base import board, notices
from edge_agent.base.timeouts import Overdue, within
from edge_agent.core.warming import rehearse_rules, sample_prompts
from edge_agent.daemon.model_queue import ModelQueue
from edge_agent.daemon.reload import RELOAD_THREAD, LiveCore
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.model import ModelUnavailable
from edge_agent.llm.process import LOAD_PATIENCE_S, LocalModel
from edge_agent.schedule.timekeeper import Timekeeper

_REFRESH_S = 300.0
_LOOK_FOR_BUILD_S = 10.0


class _LogTail(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: deque[tuple[float, str]] = deque(maxlen=notices.MAX_NOTICES)

    def emit(self, record: logging.LogRecord) -> None:
        if record.threadName != RELOAD_THREAD:  # Those are listed for just as long as they hold.
            self.lines.append((time.monotonic(), record.getMessage()))


class Background:
    def __init__(self, live: LiveCore, queue: ModelQueue) -> None:
        self.ready = threading.Event()
        self.guests = 0
        """Clients that are using another model. The usual one is not brought back under them."""
        self.starts = 0
        self._live, self._queue = live, queue
        self._stopped = threading.Event()
        self._warm: str | None = None
        self._refreshed: tuple[object, float] = (None, 0.0)
        self._stuck: dict[str, Future[object]] = {}
        self._log = _LogTail()
        self._timekeeper = Timekeeper()

    def start(self) -> None:
        notices.log.addHandler(self._log)
        self.every(0.5, self._tend_model)
        self.every(_LOOK_FOR_BUILD_S, self._live.adopt_new_build)
        self.every(1.0, self._live.current)
        self.every(1.0, self._refresh)
        self.every(0.5, self._run_jobs)
        self.every(1.0, self._send_messages)

    def stop(self) -> None:
        self._stopped.set()
        self._timekeeper.close()
        notices.log.removeHandler(self._log)

    def every(self, pause_s: float, chore: Callable[[], object]) -> None:
        def repeat() -> None:
            while not self._stopped.is_set():
                _reporting_faults(chore)
                self._stopped.wait(pause_s)

        threading.Thread(target=repeat, name=chore.__name__.strip("_"), daemon=True).start()

    @property
    def faults(self) -> list[str]:
        """What went wrong lately."""
        since = time.monotonic() - 2 * notices.QUIET_S
        return list(dict.fromkeys(line for at, line in tuple(self._log.lines) if at > since))

    @property
    def pid(self) -> int | None:
        model = self._queue.loaded
        return model.pid if isinstance(model, LocalModel) else None

    def _run_jobs(self) -> None:
        self._timekeeper.tick(self._live.core)

    def _send_messages(self) -> None:
        self._timekeeper.forward(self._live.core.settings)

    def _tend_model(self) -> None:
        try:
            if not self.ready.is_set():
                _reporting_faults(rehearse_rules, self._live.core)
            if self._needs_warming():
                self._warm_up()
        except ModelUnavailable:
            pass  # The queue keeps the cause, and the model spaces out its own restarts.
        finally:
            self.ready.set()

    def _needs_warming(self) -> bool:
        queue, model = self._queue, self._live.model
        if queue.closed_because or queue.length or self.guests:
            return False
        if isinstance(model, LocalModel):
            return self._warm != model.identity or model.pid is None or queue.fault is not None
        return queue.loaded is not model  # A service elsewhere is timed once, and never polled.

    def _warm_up(self) -> None:
        queue, model, pace = self._queue, self._live.model, self._queue.main
        identity, old_pid = model.identity, self.pid
        if self._warm not in (None, identity):
            queue.unload()
            self._warm = pace.usual_s = queue.decoding.usual_s = None
        # The first call pays for loading and for the prompt's fixed start; the second shows the usual speed.
        for number, prompt in enumerate(sample_prompts(self._live.core)[: 1 if pace.usual_s else 2]):
            patience_s = max(10.0, 20 * pace.usual_s) if pace.usual_s else LOAD_PATIENCE_S
            queue.complete(model, prompt, time.monotonic() + patience_s, measured=number > 0)
        is_new, self._warm = self._warm is None, identity
        self.starts += self.pid != old_pid
        settings, usual_s = self._live.core.settings, pace.usual_s
        if (
            is_new
            and usual_s
            and board.deadline_for(usual_s) != board.deadline_for(board.question_s(settings))
        ):
            board.record_speed(settings, usual_s, "daemon")  # Commands without a daemon need it too.

    def _refresh(self) -> None:
        core, (settings, at) = self._live.core, self._refreshed
        if self.ready.is_set() and (core.settings is not settings or time.monotonic() - at > _REFRESH_S):
            self._refreshed = core.settings, time.monotonic()
            for pack in reversed(core.toolbox.packs):  # Ours first, in case the owner's hangs.
                if pack.refresh:
                    self._refresh_pack(pack.name, partial(pack.refresh, core.settings))

    def _refresh_pack(self, name: str, refresh: Callable[[], object]) -> None:
        """One that hangs holds up the others only once."""
        if name not in self._stuck or self._stuck[name].done():
            try:
                within(_REFRESH_S, partial(_reporting_faults, refresh), f"refresh {name}")
            except Overdue as overdue:
                self._stuck[name] = overdue.outcome
                notices.report(f"The refresh of {name} has run for over {_REFRESH_S:g} s. Check that pack.")


def _reporting_faults(chore: Callable[..., object], *arguments: object) -> None:
    try:
        chore(*arguments)
    except EdgeAgentError as error:
        notices.report(str(error))
    except (Exception, SystemExit) as error:  # A pack's refresh is the owner's code.
        notices.report(f"Background work failed with {error!r}.")
