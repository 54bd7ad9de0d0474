"""A lock for each session, among threads and processes, that leaves no file behind."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edge_agent.base.files import private_folder
from edge_agent.errors import EdgeAgentError


@contextmanager
def alone(path: Path) -> Iterator[None]:
    with ExitStack() as held:
        # A disk that takes no file still answers questions, and `Memory.claim` still guards each change.
        with suppress(OSError, EdgeAgentError):
            held.callback(_release, path, _acquire(path))
        yield


def _acquire(path: Path) -> int:
    private_folder(path.parent)
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        if os.fstat(descriptor).st_nlink:  # Else its holder removed it, and a newer file is the lock.
            return descriptor
        os.close(descriptor)


def _release(path: Path, descriptor: int) -> None:
    with suppress(OSError):
        path.unlink()
    fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing is not enough if a tool has forked.
    os.close(descriptor)
