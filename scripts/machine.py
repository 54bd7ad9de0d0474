"""What this machine has and lacks. It runs before anything is installed: standard library only."""

from __future__ import annotations

import os
import platform
import shutil
import struct
from dataclasses import dataclass
from pathlib import Path

RULES_DISK_MB = 400
DOWNLOAD_MB = 740
"""The decoder and the reader. They go to the hub's cache, and `model pull` checks the room there."""
BUILT_DISK_MB = 250
"""About 150 MB of built models, and the place index, with a margin."""
COMPILE_DISK_MB = 1500
MODEL_MEMORY_MB = 380
"""What a 512 MB board has left once its firmware and kernel have taken their share, less a margin."""
COMPILER_JOB_MB = 700


@dataclass(frozen=True)
class Machine:
    bits: int
    is_arm: bool
    has_dot_product: bool
    cores: int
    memory_mb: int | None
    swap_mb: int
    disk_mb: int
    compilers: tuple[str, ...]
    """The commands for C and C++."""

    @classmethod
    def probe(cls, folder: Path) -> Machine:
        memory = _fields(Path("/proc/meminfo"))
        return cls(
            # 32-bit Pi OS boots a 64-bit kernel, so only the interpreter can say.
            bits=struct.calcsize("P") * 8,
            is_arm=platform.system() == "Linux" and platform.machine().startswith(("arm", "aarch")),
            has_dot_product="asimddp" in _fields(Path("/proc/cpuinfo")).get("Features", "").split(),
            cores=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
            memory_mb=min(filter(None, [_megabytes(memory, "MemTotal"), *_cgroup_limits_mb()]), default=None),
            swap_mb=_megabytes(memory, "SwapTotal"),
            disk_mb=shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free >> 20,
            compilers=(os.environ.get("CC") or "cc", os.environ.get("CXX") or "c++"),
        )

    @property
    def compile_jobs(self) -> int:
        return max(1, min(self.cores, (self.memory_mb or 0) // COMPILER_JOB_MB))

    def lacks_for_model(self) -> list[str]:
        if self.bits < 64:
            return ["This is a 32-bit system, and the model needs a 64-bit one, such as 64-bit Pi OS."]
        if self.memory_mb and self.memory_mb < MODEL_MEMORY_MB:
            return [f"The model needs {MODEL_MEMORY_MB} MB of memory, and there are {self.memory_mb} MB."]
        return []

    def lacks_for_compiling(self) -> list[str]:
        lacks = self.lacks_disk(COMPILE_DISK_MB, "Compiling llama.cpp")
        if missing := [command for command in self.compilers if not shutil.which(command.split()[0])]:
            lacks.append(f"No compiler: {' and '.join(missing)} not found. Run `sudo apt install g++`.")
        if self.memory_mb and (memory_mb := self.memory_mb + self.swap_mb) < COMPILER_JOB_MB:
            lacks.append(
                f"Compiling llama.cpp needs {COMPILER_JOB_MB} MB of memory and swap, "
                f"and there are {memory_mb} MB. Add swap."
            )
        return lacks

    def lacks_disk(self, needed_mb: int, purpose: str) -> list[str]:
        if self.disk_mb >= needed_mb:
            return []
        return [f"{purpose} needs {needed_mb} MB of disk, and {self.disk_mb} MB are free. Free some space."]


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _fields(path: Path) -> dict[str, str]:
    pairs = (line.partition(":") for line in _text(path).splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}


def _megabytes(memory: dict[str, str], name: str) -> int:
    return int(memory.get(name, "0 kB").split()[0]) >> 10


def _cgroup_limits_mb() -> list[int]:
    """In a container, /proc/meminfo shows the host's memory."""
    root = Path("/sys/fs/cgroup")
    files = []
    for line in _text(Path("/proc/self/cgroup")).splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers == "memory":
            files.append(root / "memory" / group.lstrip("/") / "memory.limit_in_bytes")
        elif not controllers:
            files.append(root / group.lstrip("/") / "memory.max")
    return [int(limit) >> 20 for file in files if (limit := _text(file).strip()).isdigit()]
