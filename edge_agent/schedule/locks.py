"""The locks by which the processes of one home share its jobs."""

from pathlib import Path
from typing import Literal

from edge_agent.base.locks import locked
from edge_agent.base.paths import Paths


def lock_file(paths: Paths, purpose: Literal["firing", "sending", "daemon"]) -> Path:
    return paths.data / f"schedule-{purpose}.lock"


def has_daemon(paths: Paths) -> bool:
    try:
        with locked(lock_file(paths, "daemon"), shared=True, wait_s=0):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)
