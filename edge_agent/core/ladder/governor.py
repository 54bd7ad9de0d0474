"""The automatic ladder: down at once under strain, and back up a level at a time after a calm spell."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge_agent.core.ladder.signals import Signals
from edge_agent.llm.model import Model
from edge_agent.llm.process import LocalModel

CALM_S = 4.0
LOW_MEMORY_MB = 32
WARM_C, HOT_C, COOLING_C = 80.0, 84.0, 5.0
_CALM = "The board is keeping up."
_MODEL_OVERHEAD_MB = 50


def memory_mb(model: Model) -> int:
    """What loading the model takes on this box."""
    try:
        files = model.files if isinstance(model, LocalModel) else []
        return (sum(path.stat().st_size for path in files) >> 20) + _MODEL_OVERHEAD_MB * bool(files)
    except OSError:
        return 0


@dataclass(frozen=True)
class Load:
    """The strain on the daemon over the last moments."""

    deadline_s: float
    usual_s: float | None = None
    """What one model call takes on this board when it has nothing else to do."""
    model_wait_s: float = 0.0
    model_latency_s: float = 0.0
    thread_wait_s: float = 0.0
    """How long questions wait before even the rules see them."""
    concurrent: int = 0
    model_mb: int = 0
    """What loading the model would take."""


class Governor:
    def __init__(self) -> None:
        self.level, self.reason = 0, _CALM
        self.is_short_of_memory = False
        self._strained_at = 0.0

    def update(self, load: Load, board: Signals, now: float) -> None:
        if board.free_mb is not None:
            # Unloading frees the model's memory, which must not be taken for the end of the shortage.
            room_mb = LOW_MEMORY_MB + (LOW_MEMORY_MB + load.model_mb) * self.is_short_of_memory
            self.is_short_of_memory = board.free_mb < room_mb
        strains = (*self._board_strains(board), *self._load_strains(load))
        wanted, reason = max(strains, key=lambda strain: strain[0], default=(0, _CALM))
        if wanted >= self.level:
            self.level, self.reason, self._strained_at = wanted, reason, now
        elif now - self._strained_at >= CALM_S:
            self.level, self._strained_at = self.level - 1, now
            self.reason = reason if self.level == wanted else "The strain is over; climbing back."

    def _board_strains(self, board: Signals) -> Iterator[tuple[int, str]]:
        if self.is_short_of_memory:
            yield 2, f"Only {board.free_mb} MB of memory is free, so the model is unloaded."
        if board.under_voltage:
            yield 2, "The supply voltage is too low. Use a stronger power supply."
        for level, limit_c in ((2, HOT_C), (1, WARM_C)):
            if board.temp_c is not None and board.temp_c >= limit_c - COOLING_C * (self.level >= level):
                yield level, f"The CPU is at {board.temp_c:.0f} °C."
        if board.throttled:
            yield 1, "The firmware is throttling the CPU."

    def _load_strains(self, load: Load) -> Iterator[tuple[int, str]]:
        usual_s, deadline_s = load.usual_s or 0.0, load.deadline_s
        if load.thread_wait_s > deadline_s / 2:
            yield 3, f"Questions wait {load.thread_wait_s:.1f} s even for the rules."
        # Each limit is a multiple of the board's own speed, but a delay that nobody would mind is no strain.
        for level, turns, wait_share, latency_share in ((2, 3, 1 / 4, 3 / 4), (1, 1.5, 1 / 8, 1 / 2)):
            wait_limit_s = max(turns * usual_s, wait_share * deadline_s)
            if load.model_wait_s > wait_limit_s:
                yield level, f"Questions wait {load.model_wait_s:.1f} s for the model."
            if load.model_latency_s > max((1 + turns) * usual_s, latency_share * deadline_s):
                yield (
                    level,
                    f"The model takes {load.model_latency_s:.1f} s, against its usual {usual_s:.1f} s.",
                )
            # The rules leave the model's queue empty, so judge by the queue that these askers would make.
            if self.level >= level and (load.concurrent - 1) * usual_s > wait_limit_s / 2:
                yield level, f"{load.concurrent} questions at once are too many for the model."
