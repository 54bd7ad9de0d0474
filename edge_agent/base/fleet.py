"""Links to the servers that a fleet shares. A server that is slow or gone delays one call, once."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from edge_agent.base import notices
from edge_agent.base.paths import how_to_install
from edge_agent.errors import EdgeAgentError

if TYPE_CHECKING:
    from redis import Redis

KEY_PREFIX = "edge-agent:"
_REDIS_WAIT_S = 0.5
_FIRST_PAUSE_S = 0.25
_LONGEST_PAUSE_S = 4.0


class _Closable(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=_Closable)
T = TypeVar("T")


class Away(Exception):
    """The server cannot be used now. The owner has been told; carry on with the box's own storage."""


class Link(Generic[C]):
    """One connection, owned by one thread.

    Socket timeouts cover neither name look-ups nor a frozen server, so callers wait on that thread
    with a limit of their own. After a failure they do not wait at all: it reconnects behind them.
    """

    def __init__(
        self,
        name: str,
        connect: Callable[[], C],
        faults: tuple[type[Exception], ...],
        wait_s: float,
        longest_pause_s: float = _LONGEST_PAUSE_S,
    ) -> None:
        self._name, self._connect = name, connect
        self._faults: tuple[type[Exception], ...] = (*faults, OSError, ValueError, EdgeAgentError)
        self._wait_s, self._longest_pause_s = wait_s, longest_pause_s
        self._jobs: queue.SimpleQueue[tuple[Callable[[C], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._problem: str | None = None
        self._closed = False
        threading.Thread(target=self._serve, name="fleet-link", daemon=True).start()

    def run(self, work: Callable[[C], T]) -> T:
        """Run `work` on the connection, or raise Away."""
        self.check()
        outcome: Future[T] = Future()
        self._jobs.put((work, outcome))
        try:
            return outcome.result(self._wait_s)
        except TimeoutError:
            outcome.cancel()
            problem = self._problem = "no answer in time"
            self._jobs.put(_probe())
        except Away as away:
            problem = str(away)
        raise self._away(problem)

    def check(self) -> None:
        """Raise Away if the server is known to be."""
        if self._closed:
            raise Away(f"{self._name} is no longer connected")
        if problem := self._problem:
            raise self._away(problem)

    def close(self) -> None:
        self._closed = True
        self._jobs.put(None)

    def _away(self, problem: str) -> Away:
        notices.report(f"{self._name} is away ({problem}), so this box is using its own storage.")
        return Away(f"{self._name} is away ({problem})")

    def _serve(self) -> None:
        connection: C | None = None
        pause_s = 0.0
        while job := self._next_job(pause_s):
            work, outcome = job
            if not outcome.set_running_or_notify_cancel():
                continue
            try:
                connection = self._connect() if connection is None else connection
                value = work(connection)
            except self._faults as error:
                self._problem = (str(error).strip() or type(error).__name__).splitlines()[0]
                outcome.set_exception(Away(self._problem))
                self._drop(connection)
                connection, pause_s = None, min(2 * pause_s or _FIRST_PAUSE_S, self._longest_pause_s)
            except Exception as error:  # Our own bug: raise it in the caller's thread.
                outcome.set_exception(error)
            else:
                self._problem, pause_s = None, 0.0
                outcome.set_result(value)
        self._drop(connection)

    def _next_job(self, pause_s: float) -> tuple[Callable[[C], Any], Future[Any]] | None:
        try:
            return self._jobs.get(timeout=pause_s or None)
        except queue.Empty:
            return _probe()

    def _drop(self, connection: C | None) -> None:
        if connection is not None:
            with suppress(*self._faults):
                connection.close()


def _probe() -> tuple[Callable[[Any], None], Future[None]]:
    """A job that nobody waits for. Getting as far as running it shows that the server is back."""
    return (lambda connection: None), Future()


def import_extra(module: str, extra: str) -> ModuleType | None:
    """Import an optional library, or tell the owner how to get it."""
    try:
        return import_module(module)
    except ImportError:
        notices.report(f"The settings need {module}, which is missing. {how_to_install(extra)}")
        return None


def redis_link(url: str, longest_pause_s: float = _LONGEST_PAUSE_S) -> "Link[Redis] | None":
    if (redis := import_extra("redis", "fleet")) is None:
        return None

    def connect() -> "Redis":
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        # One immediate retry mends a connection that the server dropped while it was idle.
        client: Redis = redis.Redis.from_url(
            url, socket_timeout=2, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1)
        )
        client.ping()
        return client

    return Link("The fleet's Redis", connect, (redis.RedisError,), _REDIS_WAIT_S, longest_pause_s)
