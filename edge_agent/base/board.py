"""What this board can do, and the limits that follow."""

import json
import math
import os
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from edge_agent.base import notices
from edge_agent.base.files import json_object, read_if_there, read_text, stamp_of, write_atomically
from edge_agent.base.settings import Settings, check_version
from edge_agent.errors import EdgeAgentError
from edge_agent.types import JsonObject

DEFAULT_DEADLINE_S = 8.0
MAX_DEADLINE_S = 60.0
FORMAT_VERSION = 1
_FILE_NAME = "board.json"
_HEADROOM = 3
"""Room for a second model call, a long question or a warm board."""
_ROOT = Path("/")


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
    seconds = stored.get("question_s")
    # An SD card moves between boards, and takes this file along.
    applies = (stored.get("board"), stored.get("model")) == (name(), _model(settings))
    return seconds if applies and isinstance(seconds, int | float) and 0 < seconds < 3600 else None


def record_speed(settings: Settings, seconds: float, by: str) -> None:
    """Store how long a new question takes the idle model. `by` is "bench" or "daemon"."""
    _stored(settings)  # Refuses to replace a newer format.
    measured = {"board": name(), "model": _model(settings), "question_s": round(seconds, 4), "by": by}
    content = {"version": FORMAT_VERSION, **measured, "measured_at": int(time.time())}
    write_atomically(settings.paths.data / _FILE_NAME, json.dumps(content) + "\n")


def _model(settings: Settings) -> str:
    return settings.general.model.rpartition("@")[2]  # Without a URL's password.


def _stored(settings: Settings) -> JsonObject:
    file = f"{settings.paths.data}/{_FILE_NAME}"
    return _load(file, stamp) if (stamp := stamp_of(file)) else {}


@lru_cache(maxsize=4)
def _load(file: str, stamp: tuple[int, ...]) -> JsonObject:
    try:
        stored = json_object(read_text(Path(file)), file)
    except EdgeAgentError:
        notices.report(f"{file} is damaged and is ignored. Run `edge-agent bench` to measure again.")
        return {}
    check_version(stored.get("version", FORMAT_VERSION), FORMAT_VERSION, Path(file))
    return stored


def _quotas(root: Path) -> Iterator[int]:
    """In whole cores, for this process's cgroup and each above it, in version 2 or 1."""
    for line in read_if_there(root / "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        own = Path(path.lstrip("/"))
        for group in (
            root / "sys/fs/cgroup" / ("cpu" if controllers else "") / p for p in (own, *own.parents)
        ):
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            words = " ".join(read_if_there(group / file) for file in files).split()
            if len(words) == 2 and all(map(str.isdecimal, words)) and int(words[1]):
                yield int(words[0]) // int(words[1])
