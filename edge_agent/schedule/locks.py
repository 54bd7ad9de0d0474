"""Locks between the processes of one home. The kernel frees those of a process that is killed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from edge_agent.base.files import private_folder
from edge_agent.base.paths import Paths

Purpose = Literal["firing", "sending", "daemon"]


@contextmanager
def locked(paths: Paths, purpose: Purpose, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    path = private_folder(paths.data) / f"schedule-{purpose}.lock"
    descriptor = os.open(path, os.O_CREAT | os.O_RDONLY, 0o600)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def has_daemon(paths: Paths) -> bool:
    try:
        with locked(paths, "daemon", fcntl.LOCK_SH | fcntl.LOCK_NB):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)
