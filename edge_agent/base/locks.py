"""Locks among the threads and processes of this box. The kernel frees those of a holder that is killed.

Each raises `OSError` if it cannot be taken, which is `BlockingIOError` when `wait_s` has run out.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from edge_agent.base.files import private_folder

_POLL_S = 0.005


@contextmanager
def locked(
    file: Path, *, wait_s: float | None = None, shared: bool = False, temporary: bool = False
) -> Iterator[None]:
    """Hold `file`, which is made if need be. A temporary one is removed afterwards."""
    private_folder(file.parent)
    while True:
        with _held(file, os.O_CREAT, fcntl.LOCK_SH if shared else fcntl.LOCK_EX, wait_s) as descriptor:
            if not os.fstat(descriptor).st_nlink:
                continue  # Its last holder removed it, and a newer file is the lock.
            try:
                yield
            finally:
                if temporary:
                    with suppress(OSError):
                        file.unlink()
            return


def locked_folder(folder: Path, *, wait_s: float | None = None) -> AbstractContextManager[object]:
    """Hold a folder that exists. It works on a read-only disk."""
    return _held(folder, os.O_DIRECTORY, fcntl.LOCK_EX, wait_s)


@contextmanager
def _held(path: Path, flags: int, mode: int, wait_s: float | None) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | flags, 0o600)
    try:
        _take(descriptor, mode, wait_s)
        try:
            yield descriptor
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing is not enough if a tool has forked.
    finally:
        os.close(descriptor)


def _take(descriptor: int, mode: int, wait_s: float | None) -> None:
    if wait_s is None:
        return fcntl.flock(descriptor, mode)
    give_up_at = time.monotonic() + wait_s
    while time.monotonic() < give_up_at:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        time.sleep(_POLL_S)
    return fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
