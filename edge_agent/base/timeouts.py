"""A time limit on work that has none of its own: a name look-up, a trickling reply, the owner's code."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")


class Overdue(TimeoutError):
    """The time ran out. Python cannot kill a thread, so the work goes on until `outcome` is done."""

    def __init__(self, timeout_s: float, outcome: Future[Any]) -> None:
        super().__init__(f"it took over {round(timeout_s, 1):g} s")
        self.outcome = outcome


def within(timeout_s: float, work: Callable[[], T], name: str) -> T:
    """What `work` returns or raises, on a thread called `name` that reports notices as the caller would."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # Not an executor's thread, which the interpreter would wait for at exit.
    threading.Thread(target=copy_context().run, args=[run], name=name, daemon=True).start()
    if not wait([outcome], max(timeout_s, 0.0)).done:
        raise Overdue(timeout_s, outcome)
    return outcome.result()
