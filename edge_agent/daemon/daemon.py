"""What every way in shares: a deadline from arrival, the automatic level, and one run for twin questions."""

import asyncio
import os
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

from edge_agent import __version__
from edge_agent.base import board, notices
from edge_agent.base.server_settings import ServerSettings
from edge_agent.base.settings import Settings
from edge_agent.core.ladder import signals
from edge_agent.core.ladder.governor import Governor, Load, memory_mb
from edge_agent.core.request import Request
from edge_agent.core.turn import Core
from edge_agent.daemon.background import Background
from edge_agent.daemon.metrics import Metrics
from edge_agent.daemon.model_queue import MAX_QUEUE, ModelQueue, Recent
from edge_agent.daemon.reload import LiveCore
from edge_agent.llm.model import Model, Prompt
from edge_agent.llm.process import LocalModel
from edge_agent.types import LEVELS, RULES, STATIC, Answer, JsonObject

THREADS = MAX_QUEUE + 12
"""More than can wait for the model, so that the rules always have some."""
MAX_IN_FLIGHT = 512
_TICK_S, _BOARD_S, _WINDOW_S = 0.25, 2.0, 3.0
_MIN_PATIENCE_S = 0.5
_SHORT_OF_MEMORY = "Memory is short, so the model is unloaded."
_SHED = "The daemon was too busy to reach this question in time, so it got a stock answer."

_Outcome = tuple[Answer, JsonObject]
"""An answer, and the dialogue state that it leaves."""


class Daemon:
    def __init__(
        self,
        settings: Settings,
        model: Model | None = None,
        read_signals: Callable[[], signals.Signals] = signals.read,
    ) -> None:
        self.queue, self.governor, self.metrics = ModelQueue(), Governor(), Metrics()
        self.live = LiveCore(settings, self.queue, model)
        self.background = Background(self.live, self.queue)
        self._pool, self._shedder = ThreadPoolExecutor(THREADS, "answer"), ThreadPoolExecutor(1, "shed")
        self._flights: dict[Hashable, asyncio.Future[_Outcome]] = {}
        self._in_flight = self._peak = 0
        self._thread_waits = Recent()
        self._read_signals, self._signals, self._signals_at = read_signals, read_signals(), time.monotonic()
        self._began = time.monotonic()

    def start(self) -> None:
        self._govern()
        self.background.start()
        self.background.every(_TICK_S, self._govern)

    def close(self) -> None:
        self.background.stop()
        self.queue.shut("The daemon is stopping.")
        self._pool.shutdown(cancel_futures=True)
        self._shedder.shutdown(cancel_futures=True)
        self.live.model.close()
        self.core.close()

    @property
    def core(self) -> Core:
        return self.live.core

    @property
    def options(self) -> ServerSettings:
        return self.core.settings.table("server", ServerSettings)

    @property
    def deadline_s(self) -> float:
        settings, queue = self.core.settings, self.queue
        usual_s = max(queue.main.usual_s or board.question_s(settings) or 0.0, queue.decoding.usual_s or 0.0)
        return settings.general.deadline_s or board.deadline_for(usual_s)

    async def complete(self, model: Model, prompt: Prompt, deadline: float) -> str:
        """Lend the model to a question that runs in another process."""
        return await asyncio.wrap_future(self._pool.submit(model.complete, prompt, deadline))

    async def answer(self, request: Request, model: Model | None = None) -> Answer:
        return (await self.converse(request, None, model))[0]

    async def converse(
        self, request: Request, state: JsonObject | None, model: Model | None = None
    ) -> _Outcome:
        arrived = time.monotonic()
        request = replace(
            request, arrived=time.time(), deadline=request.deadline or arrived + self.deadline_s
        )
        key = None if model else _twin_key(request, state)
        self._in_flight += 1
        self._peak = max(self._peak, self._in_flight)
        try:
            if key in self._flights and (shared := await self._share(self._flights[key], request, arrived)):
                return shared
            flight = asyncio.ensure_future(self._run(request, state, model, arrived))
            if key and self._flights.setdefault(key, flight) is flight:
                flight.add_done_callback(lambda _: self._flights.pop(key))
            return await asyncio.shield(flight)
        finally:
            self._in_flight -= 1

    def level(self) -> JsonObject:
        chosen = self.core.switch.get()
        top, reason = self.governor.level, self.governor.reason
        if chosen is not None:
            top, reason = chosen, f"It was {self.core.switch.describe()}."
        if top < RULES and (fault := self.queue.closed_because or self.queue.fault):
            top, reason = RULES, fault
        return {
            "level": "auto" if chosen is None else chosen,
            "effective": top,
            "name": LEVELS[top],
            "reason": reason,
        }

    def health(self) -> JsonObject:
        queue, load = self.queue, self._load()
        return {
            "ready": self.background.ready.is_set(),
            "version": __version__,
            "pid": os.getpid(),
            "uptime_s": round(time.monotonic() - self._began, 1),
            **self.level(),
            "auto_level": self.governor.level,
            "deadline_s": round(load.deadline_s, 3),
            "model": {
                "state": self._model_state(),
                "pid": self.background.pid,
                "usual_s": queue.main.usual_s and round(queue.main.usual_s, 4),
            },
            "load": {
                "in_flight": self._in_flight,
                "model_queue": queue.length,
                "model_wait_s": round(load.model_wait_s, 3),
                "model_latency_s": round(load.model_latency_s, 3) or None,
                "answers": self.metrics.answered,
            },
            "board": asdict(self._signals),
        }

    def _model_state(self) -> str:
        model = self.live.model
        if isinstance(model, LocalModel) and not model.path.is_file():
            return "missing"
        if self.queue.closed_because:
            return "unloaded"
        return "failed" if self.queue.fault else "loaded" if self.background.ready.is_set() else "loading"

    async def _run(
        self, request: Request, state: JsonObject | None, model: Model | None, arrived: float
    ) -> _Outcome:
        def work() -> _Outcome:
            self._thread_waits.add(time.monotonic() - arrived)
            core = self.live.current()
            core = replace(core, model=model) if model else core
            with notices.collect():
                return core.converse(replace(request, auto_level=self.governor.level), state)

        turn: _Outcome | None = None
        if self._in_flight <= MAX_IN_FLIGHT:
            job = self._pool.submit(work)
            running = asyncio.wrap_future(job)
            # Only a job that has not started can be cancelled, so a change is never cut short or made twice.
            patience_s = max(0.75 * self.deadline_s - (time.monotonic() - arrived), _MIN_PATIENCE_S)
            alarm = asyncio.get_running_loop().call_later(patience_s, job.cancel)
            await asyncio.wait([running])
            alarm.cancel()
            turn = None if job.cancelled() else running.result()
        if turn is None:
            turn = await asyncio.wrap_future(self._shedder.submit(self._shed, request, state))
        answer, state = turn
        answer = replace(answer, elapsed_ms=_ms_since(arrived))
        steps = () if answer.cached else answer.steps
        known = self.core.toolbox.tools
        self.metrics.count(answer, (step for step in steps if step.tool in known))
        return answer, state

    def _shed(self, request: Request, state: JsonObject | None) -> _Outcome:
        """With no session to write or wait for, so that one thread keeps up."""
        self.metrics.shed.inc()
        answer = self.core.answer(replace(request, level=STATIC, session=None, use_cache=False))
        return replace(answer, notes=(*answer.notes, _SHED)), state or {}

    async def _share(
        self, flight: asyncio.Future[_Outcome], request: Request, arrived: float
    ) -> _Outcome | None:
        """The twin's answer, or None if this request is owed a change or a session's turn of its own.

        It waits even then, so that a "yes" sent twice finds its confirmation spent.
        """
        first, state = await asyncio.shield(flight)
        tools = self.core.toolbox.tools
        if request.session or any(
            step.tool in tools and not tools[step.tool].read_only for step in first.steps
        ):
            return None
        notes = (*first.notes, f"Shared the run of trace {first.trace_id}.")
        answer = replace(
            first, trace_id=os.urandom(6).hex(), elapsed_ms=_ms_since(arrived), phases_ms={}, notes=notes
        )
        self.core.traces.record(request, replace(answer, steps=()))  # The steps ran once, and count once.
        self.metrics.shared.inc()
        self.metrics.count(answer)
        return answer, state

    def _load(self) -> Load:
        # A slow call ends long after the one before it, so the last must be recent and its fellows need not.
        is_in_use = self.queue.main.latency.median(max(_WINDOW_S, 3 * (self.queue.main.usual_s or 0.0))) > 0
        return Load(
            self.deadline_s,
            self.queue.main.usual_s,
            self.queue.wait_s(_WINDOW_S),
            self.queue.main.latency.median(2 * self.deadline_s, at_least=2) if is_in_use else 0.0,
            self._thread_waits.median(_WINDOW_S),
            self._peak,
            memory_mb(self.live.model),
        )

    def _govern(self) -> None:
        now = time.monotonic()
        if now - self._signals_at >= _BOARD_S:
            self._signals, self._signals_at = self._read_signals(), now
        load, self._peak = self._load(), self._in_flight
        self.governor.update(load, self._signals, now)
        if self.governor.is_short_of_memory:
            self.queue.shut(_SHORT_OF_MEMORY)
        elif self.queue.closed_because == _SHORT_OF_MEMORY:
            self.queue.closed_because = None


def _twin_key(request: Request, state: JsonObject | None) -> Hashable:
    return repr((replace(request, deadline=None, caller_tools=()), state)), request.caller_tools


def _ms_since(moment: float) -> float:
    return round(1000 * (time.monotonic() - moment), 2)
