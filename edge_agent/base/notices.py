"""Troubles that did not stop the work, such as a file set aside.

A notice belongs to whoever is collecting where it arises: a request, or one of the owner's commands. With
nobody collecting, as in background work, it goes to the owner's log. No request ever sees another's.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

MAX_NOTICES = 32
QUIET_S = 600.0
"""The log says a thing once in this time, for background work meets the same fault again and again."""

log = logging.getLogger("edge_agent")


@dataclass
class _Collection:
    messages: list[str] = field(default_factory=list)
    is_open: bool = True


_collection: ContextVar[_Collection | None] = ContextVar("notices", default=None)
_logged_at: dict[str, float] = {}


def report(message: str) -> None:
    collection = _collection.get()
    if collection is None or not collection.is_open:  # A thread may outlive the request that began it.
        tell_owner(message)
    elif message not in collection.messages and len(collection.messages) < MAX_NOTICES:
        collection.messages.append(message)


def tell_owner(message: str) -> None:
    """Write to the log, whoever is collecting."""
    now = time.monotonic()
    if now - _logged_at.get(message, -QUIET_S) >= QUIET_S:
        if len(_logged_at) > 8 * MAX_NOTICES:
            _logged_at.clear()
        _logged_at[message] = now
        log.warning("%s", message)


@contextmanager
def collect() -> Iterator[list[str]]:
    """Gather what is reported inside, also on threads that run in a copy of this context."""
    token = _collection.set(collection := _Collection())
    try:
        yield collection.messages
    finally:
        collection.is_open = False
        _collection.reset(token)


def drain() -> list[str]:
    """Take what the innermost `collect` has gathered so far."""
    collection = _collection.get() or _Collection()
    taken = collection.messages.copy()
    del collection.messages[: len(taken)]
    return taken
