"""What this board can do, and the limits that follow."""

import os

from edge_agent.settings import Settings

DEFAULT_DEADLINE_S = 8.0


def threads() -> int:
    """All usable cores but one: llama.cpp's threads wait for each other, so one that is pre-empted stalls all."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(max(usable - 1, 1), 4)


def deadline_s(settings: Settings) -> float:
    return settings.general.deadline_s or DEFAULT_DEADLINE_S
