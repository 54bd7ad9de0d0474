"""The queue for the model: first come, first served, and nobody joins who would miss their deadline."""

import statistics
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from edge_agent.llm.model import Model, ModelUnavailable, Prompt

MAX_QUEUE = 12
_TRUSTED_S = 30.0
"""After this long without a call, an idle model is tried again however slow it last was."""
_SAMPLES = 5
_RECONSIDER_S = 0.25


class Recent:
    """The last few measurements, which lapse: a model that nobody calls is not slow for ever."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)

    def add(self, seconds: float) -> None:
        self._samples.append((time.monotonic(), seconds))

    def median(self, within_s: float, at_least: int = 1) -> float:
        since = time.monotonic() - within_s
        values = [seconds for at, seconds in tuple(self._samples) if at >= since]
        return statistics.median_low(values) if len(values) >= at_least else 0.0


class Gate:
    """Lets one call through at a time, and keeps one model in memory at a time."""

    def __init__(self) -> None:
        self.usual_s: float | None = None
        self.latency, self.waits = Recent(), Recent()
        self.closed_because: str | None = None
        self.fault: str | None = None
        """Why the last call that reached the model failed."""
        self.refusals = 0
        self.loaded: Model | None = None
        self._changed = threading.Condition()
        self._queue: deque[object] = deque()
        self._turn_began = 0.0

    @property
    def length(self) -> int:
        return len(self._queue)

    def wait_s(self, within_s: float) -> float:
        """What the last in line can expect to wait, or what recent callers did."""
        return max(self.waits.median(within_s), max(self.length - 1, 0) * self._call_s())

    def complete(self, model: Model, prompt: Prompt, deadline: float, *, measured: bool = True) -> str:
        with self._turn(deadline):
            if self.loaded is not model:
                self.unload()
                self.loaded, measured = model, False  # This call pays for the loading.
            began = time.monotonic()
            try:
                text = model.complete(prompt, deadline)
            except ModelUnavailable as error:
                self.fault = str(error)
                if measured and time.monotonic() >= deadline > began + self._call_s():
                    self.latency.add(time.monotonic() - began)
                raise
            self.fault = None
            if measured:
                self._measure(time.monotonic() - began)
            return text

    def unload(self) -> None:
        model, self.loaded = self.loaded, None
        if model:
            model.close()

    def shut(self, reason: str) -> None:
        """Send everyone who waits to the rules, and free the model's memory."""
        with self._changed:
            self.closed_because = reason
            self._changed.notify_all()
        self.unload()

    def _measure(self, seconds: float) -> None:
        self.latency.add(seconds)
        usual_s = self.usual_s or seconds
        # Quick to believe that the board is fast, and slow to accept that it is not.
        self.usual_s = usual_s + (seconds - usual_s) * (0.2 if seconds < usual_s else 0.02)

    def _call_s(self) -> float:
        return self.latency.median(_TRUSTED_S, at_least=2) or self.usual_s or 0.0

    def _done_at(self, ahead: int) -> float:
        """A call that has run for long shows a starved or stuck model, so expect as long of the others."""
        return self._turn_began + (ahead + 1) * max(self._call_s(), time.monotonic() - self._turn_began)

    def _refusal(self, deadline: float) -> str | None:
        now = time.monotonic()
        if self.closed_because:
            return self.closed_because
        if not self._queue:
            needed_s = self.latency.median(_TRUSTED_S, at_least=3)
            return "The model is too slow for this deadline." if now + needed_s > deadline else None
        is_full = self.length >= MAX_QUEUE or self._done_at(self.length) > deadline
        return "The model's queue is too long for this deadline." if is_full else None

    @contextmanager
    def _turn(self, deadline: float) -> Iterator[None]:
        ticket, arrived = object(), time.monotonic()
        with self._changed:
            if refusal := self._refusal(deadline):
                self.refusals += 1
                raise ModelUnavailable(refusal)
            if not self._queue:
                self._turn_began = arrived
            self._queue.append(ticket)
        try:
            with self._changed:
                while (
                    (ahead := self._queue.index(ticket))
                    and not self.closed_because
                    and self._done_at(ahead) <= deadline
                ):
                    self._changed.wait(_RECONSIDER_S)
                self.waits.add(time.monotonic() - arrived)
                if self.closed_because or ahead:
                    self.refusals += 1
                    raise ModelUnavailable(self.closed_because or "The model's queue moved too slowly.")
            yield
        finally:
            with self._changed:
                if self._queue[0] is ticket:
                    self._turn_began = time.monotonic()
                self._queue.remove(ticket)
                self._changed.notify_all()


@dataclass(frozen=True)
class Gated:
    """A model as the ladder sees it in the daemon."""

    gate: Gate
    model: Model
    measured: bool = True
    """False for a model borrowed with --model, whose speed says nothing about the usual one's."""

    @property
    def reads(self) -> bool:
        return self.model.reads

    @property
    def identity(self) -> str:
        return self.model.identity

    def complete(self, prompt: Prompt, deadline: float) -> str:
        return self.gate.complete(self.model, prompt, deadline, measured=self.measured)

    def close(self) -> None:
        """The daemon, not a question, decides when the model goes."""
