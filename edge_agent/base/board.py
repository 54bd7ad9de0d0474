"""What this board can do, and the limits that follow."""

import math
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from edge_agent.base import notices
from edge_agent.base.files import read_if_there, stamp_of
from edge_agent.base.settings import Settings
from edge_agent.base.stored import read_stored, write_stored
from edge_agent.base.validation import InvalidValue
from edge_agent.errors import EdgeAgentError

DEFAULT_DEADLINE_S = 8.0
MAX_DEADLINE_S = 60.0
FORMAT_VERSION = 1
_FILE_NAME = "board.json"
_HEADROOM = 3
"""Room for a second model call, a long question or a warm board."""
_ROOT = Path("/")
_QUOTA_FILES = {1: ("cpu.cfs_quota_us", "cpu.cfs_period_us"), 2: ("cpu.max",)}


@dataclass(frozen=True)
class _Speed:
    board: str
    model: str
    question_s: Annotated[float, Field(ge=0, lt=3600)]
    by: str = ""
    measured_at: int = 0


@cache
def name() -> str:
    """Such as "Raspberry Pi 4 Model B Rev 1.4"; without a device tree, the architecture."""
    return read_if_there(Path("/proc/device-tree/model")).strip("\0") or os.uname().machine


def cores(root: Path = _ROOT) -> int:
    """The cores that this process may use, given its affinity and any cgroup quota."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min([usable, *_quotas(root)]))


def threads(root: Path = _ROOT) -> int:
    """All usable cores but one: llama.cpp's threads move in step, so one that is pre-empted stalls all."""
    return min(max(cores(root) - 1, 1), 4)


def deadline_s(settings: Settings) -> float:
    return settings.general.deadline_s or deadline_for(question_s(settings))


def deadline_for(question_s: float | None) -> float:
    return min(max(DEFAULT_DEADLINE_S, float(math.ceil(_HEADROOM * (question_s or 0)))), MAX_DEADLINE_S)


def question_s(settings: Settings) -> float | None:
    """How long a new question takes the model here; None until this board and this model are measured."""
    try:
        stored = _stored(settings)
    except EdgeAgentError as error:
        notices.report(str(error))
        return None
    # An SD card moves between boards, and takes this file along.
    if stored and (stored.board, stored.model) == (name(), _model(settings)):
        return stored.question_s or None
    return None


def record_speed(settings: Settings, seconds: float, by: str) -> None:
    """Store how long a new question takes the idle model. `by` is "bench" or "daemon"."""
    _stored(settings)  # Refuses to replace a newer format.
    speed = _Speed(name(), _model(settings), round(seconds, 4), by, int(time.time()))
    write_stored(settings.paths.data / _FILE_NAME, speed, FORMAT_VERSION)


def _model(settings: Settings) -> str:
    return settings.general.model.rpartition("@")[2]  # Without a URL's password.


def _stored(settings: Settings) -> _Speed | None:
    file = settings.paths.data / _FILE_NAME
    return _load(file, stamp) if (stamp := stamp_of(file)) else None


@lru_cache(maxsize=4)
def _load(file: Path, stamp: tuple[int, ...]) -> _Speed | None:
    try:
        return read_stored(file, _Speed, FORMAT_VERSION)
    except InvalidValue:
        notices.report(f"{file} is damaged and is ignored. Run `edge-agent bench` to measure again.")
        return None


def cgroups(controller: str, root: Path) -> Iterator[tuple[int, Path]]:
    """The version, 1 or 2, and the folder of this process's cgroup and of each above it."""
    for line in read_if_there(root / "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            version, mount = (1, f"sys/fs/cgroup/{controller}") if controllers else (2, "sys/fs/cgroup")
            own = Path(path.lstrip("/"))
            yield from ((version, root / mount / group) for group in (own, *own.parents))


def _quotas(root: Path) -> Iterator[int]:
    """In whole cores."""
    for version, group in cgroups("cpu", root):
        words = " ".join(read_if_there(group / file) for file in _QUOTA_FILES[version]).split()
        if len(words) == 2 and all(map(str.isdecimal, words)) and int(words[1]):
            yield int(words[0]) // int(words[1])
