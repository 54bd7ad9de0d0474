"""The queue for the model: first come, first served, and nobody joins who would miss their deadline."""

import statistics
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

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


class Pace:
    """How long one kind of call takes."""

    def __init__(self) -> None:
        self.usual_s: float | None = None
        self.latency = Recent()
        self.is_warm = False
        """False until a call has paid for the loading."""

    def add(self, seconds: float) -> None:
        self.latency.add(seconds)
        usual_s = self.usual_s or seconds
        # Quick to believe that the board is fast, and slow to accept that it is not.
        self.usual_s = usual_s + (seconds - usual_s) * (0.2 if seconds < usual_s else 0.02)

    @property
    def expected_s(self) -> float:
        return self.latency.median(_TRUSTED_S, at_least=2) or self.usual_s or 0.0


@dataclass(eq=False)
class _Ticket:
    pace: Pace


class ModelQueue:
    """Lets one call through at a time, and keeps one model in memory at a time."""

    def __init__(self) -> None:
        self.main = Pace()
        """Of the call that nearly every question makes, by which the board's strain is judged."""
        self.decoding = Pace()
        """Of the rare and far longer calls to the decoder behind a model that reads."""
        self.closed_because: str | None = None
        self.fault: str | None = None
        """Why the last main call that reached the model failed."""
        self.refusals = 0
        self.loaded: Model | None = None
        self._waits = Recent()
        self._changed = threading.Condition()
        self._queue: deque[_Ticket] = deque()
        self._turn_began = 0.0

    @property
    def length(self) -> int:
        return len(self._queue)

    def wait_s(self, within_s: float) -> float:
        """What main calls make each other wait: the last in line, or recent callers."""
        ahead = sum(ticket.pace is self.main for ticket in tuple(self._queue)) - 1
        return max(self._waits.median(within_s), ahead * self.main.expected_s)

    def complete(self, model: Model, prompt: Prompt, deadline: float, *, measured: bool = True) -> str:
        pace = self.decoding if model.reads and not prompt.whole else self.main
        with self._turn(_Ticket(pace), deadline):
            if self.loaded is not model:
                self.unload()
                self.loaded = model
            began, measured = time.monotonic(), measured and pace.is_warm
            try:
                text = model.complete(prompt, deadline)
            except ModelUnavailable as error:
                self.fault = str(error) if pace is self.main else self.fault
                if measured and time.monotonic() >= deadline > began + pace.expected_s:
                    pace.latency.add(time.monotonic() - began)
                raise
            self.fault, pace.is_warm = None, True
            if measured:
                pace.add(time.monotonic() - began)
            return text

    def unload(self) -> None:
        model, self.loaded = self.loaded, None
        self.main.is_warm = self.decoding.is_warm = False
        if model:
            model.close()

    def shut(self, reason: str) -> None:
        """Send everyone who waits to the rules, and free the model's memory."""
        with self._changed:
            self.closed_because = reason
            self._changed.notify_all()
        self.unload()

    def _done_at(self, ticket: _Ticket, ahead: int) -> float:
        """A call that has run for long shows a starved or stuck model, so expect as long of its kind."""
        running, elapsed_s = self._queue[0].pace, time.monotonic() - self._turn_began
        paces = (one.pace for one in (*islice(self._queue, ahead), ticket))
        return self._turn_began + sum(max(pace.expected_s, elapsed_s * (pace is running)) for pace in paces)

    def _refusal(self, ticket: _Ticket, deadline: float) -> str | None:
        if self.closed_because:
            return self.closed_because
        if not self._queue:
            done_at = time.monotonic() + ticket.pace.latency.median(_TRUSTED_S, at_least=3)
            return "The model is too slow for this deadline." if done_at > deadline else None
        is_full = self.length >= MAX_QUEUE or self._done_at(ticket, self.length) > deadline
        return "The model's queue is too long for this deadline." if is_full else None

    @contextmanager
    def _turn(self, ticket: _Ticket, deadline: float) -> Iterator[None]:
        with self._changed:
            if refusal := self._refusal(ticket, deadline):
                self.refusals += 1
                raise ModelUnavailable(refusal)
            if not self._queue:
                self._turn_began = time.monotonic()
            self._queue.append(ticket)
        try:
            self._wait_in_line(ticket, deadline)
            yield
        finally:
            with self._changed:
                if self._queue[0] is ticket:
                    self._turn_began = time.monotonic()
                self._queue.remove(ticket)
                self._changed.notify_all()

    def _wait_in_line(self, ticket: _Ticket, deadline: float) -> None:
        arrived = time.monotonic()
        with self._changed:
            shows_strain = all(one.pace is self.main for one in self._queue)
            while (
                (ahead := self._queue.index(ticket))
                and not self.closed_because
                and self._done_at(ticket, ahead) <= deadline
            ):
                self._changed.wait(_RECONSIDER_S)
            if shows_strain:
                self._waits.add(time.monotonic() - arrived)
            if self.closed_because or ahead:
                self.refusals += 1
                raise ModelUnavailable(self.closed_because or "The model's queue moved too slowly.")


@dataclass(frozen=True)
class QueuedModel:
    """A model as the ladder sees it in the daemon."""

    queue: ModelQueue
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
        return self.queue.complete(self.model, prompt, deadline, measured=self.measured)

    def close(self) -> None:
        """The daemon, not a question, decides when the model goes."""
