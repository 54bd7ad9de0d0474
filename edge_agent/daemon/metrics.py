"""Counts since the daemon started, in Prometheus' text format."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate

from edge_agent.types import Answer

_BUCKETS_S = (0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
_HELP = {
    "answers_total": "Answers, by level, decider, status and whether they came from the result cache",
    "tool_calls_total": "Tool calls, by outcome",
    "shared_total": "Questions that shared the run of an identical one",
    "shed_total": "Questions given a stock answer because no thread was free in time",
    "model_refusals_total": "Calls sent to the rules instead of the model's queue",
    "model_starts_total": "Times that the daemon loaded the model",
    "answer_seconds": "Time from a question's arrival to its answer",
    "ready": "1 once the model is loaded or known to be missing",
    "effective_level": "The highest rung now tried",
    "in_flight": "Questions being answered",
    "model_queue": "Calls running on the model or waiting for it",
    "model_wait_seconds": "The recent wait for the model",
    "model_usual_seconds": "What a model call usually takes on this board",
    "deadline_seconds": "Time allowed for an answer",
    "memory_free_bytes": "Memory that the kernel could hand out",
    "cpu_celsius": "The CPU's temperature",
    "throttled": "1 while the firmware slows the CPU",
    "under_voltage": "1 while the supply voltage is low",
}


class Metrics:
    """Used from the event loop only."""

    def __init__(self) -> None:
        self.answers: Counter[tuple[int, str, str, bool]] = Counter()
        self.shared = self.shed = 0
        self._tools: Counter[tuple[str, bool]] = Counter()
        self._buckets = [0] * (len(_BUCKETS_S) + 1)
        self._seconds = 0.0

    def count(self, answer: Answer, tools_run: list[tuple[str, bool]]) -> None:
        self.answers[answer.level, answer.by, answer.status, answer.cached] += 1
        self._tools.update(tools_run)
        self._buckets[bisect_left(_BUCKETS_S, answer.elapsed_ms / 1000)] += 1
        self._seconds += answer.elapsed_ms / 1000

    def render(self, readings: Mapping[str, float | None]) -> str:
        series: dict[str, list[tuple[str, float]]] = {
            "answers_total": [
                (_labels(level=level, by=by, status=status, cached=str(cached).lower()), count)
                for (level, by, status, cached), count in self.answers.items()
            ],
            "tool_calls_total": [
                (_labels(tool=tool, outcome="ok" if is_ok else "error"), count)
                for (tool, is_ok), count in self._tools.items()
            ],
            "answer_seconds": list(self._histogram()),
        }
        plain = {"shared_total": self.shared, "shed_total": self.shed, **readings}
        series |= {name: [("", value)] for name, value in plain.items() if value is not None}
        return "".join(line + "\n" for name, rows in series.items() for line in _family(name, rows))

    def _histogram(self) -> Iterator[tuple[str, float]]:
        for bound, count in zip((*_BUCKETS_S, "+Inf"), accumulate(self._buckets), strict=True):
            yield "_bucket" + _labels(le=bound), count
        yield "_sum", self._seconds
        yield "_count", sum(self._buckets)


def _family(name: str, rows: list[tuple[str, float]]) -> Iterator[str]:
    kind = "counter" if name.endswith("_total") else "histogram" if name == "answer_seconds" else "gauge"
    yield f"# HELP edge_agent_{name} {_HELP[name]}"
    yield f"# TYPE edge_agent_{name} {kind}"
    yield from (f"edge_agent_{name}{suffix} {value:.12g}" for suffix, value in rows)


def _labels(**labels: object) -> str:
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
    return "{" + ",".join(f'{name}="{str(value).translate(escapes)}"' for name, value in labels.items()) + "}"
