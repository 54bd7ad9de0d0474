"""Counts since the daemon started, and its state now, for Prometheus."""

from collections.abc import Iterable, Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge_agent.types import Answer, JsonObject, Step

_BUCKETS_S = (0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self.answered = 0
        self.shared = self._counter("shared", "Questions that shared the run of an identical one")
        self.shed = self._counter("shed", "Questions given a stock answer because no thread was free in time")
        self._tools = self._counter("tool_calls", "Tool calls, by outcome", "tool", "outcome")
        self._answers = self._counter(
            "answers",
            "Answers, by level, decider, status and whether they came from the result cache",
            *("level", "by", "status", "cached"),
        )
        self._seconds = Histogram(
            "edge_agent_answer_seconds",
            "Time from a question's arrival to its answer",
            buckets=_BUCKETS_S,
            registry=self._registry,
        )

    def count(self, answer: Answer, ran: Iterable[Step] = ()) -> None:
        self.answered += 1
        self._answers.labels(answer.level, answer.by, answer.status, str(answer.cached).lower()).inc()
        self._seconds.observe(answer.elapsed_ms / 1000)
        for step in ran:
            self._tools.labels(step.tool, "error" if step.error else "ok").inc()

    def render(self, health: JsonObject, refusals: int, starts: int) -> bytes:
        return generate_latest(self._registry) + generate_latest(_State(health, refusals, starts))

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"edge_agent_{name}", meaning, labels, registry=self._registry)


class _State(Collector):
    def __init__(self, health: JsonObject, refusals: int, starts: int) -> None:
        self._health, self._refusals, self._starts = health, refusals, starts

    def collect(self) -> Iterator[Metric]:
        for name, meaning, count in (
            ("model_refusals", "Calls sent to the rules instead of the model's queue", self._refusals),
            ("model_starts", "Times that the daemon loaded the model", self._starts),
        ):
            yield CounterMetricFamily(f"edge_agent_{name}", meaning, count)
        health, load, board = self._health, self._health["load"], self._health["board"]
        free_bytes = board["free_mb"] and board["free_mb"] << 20
        for name, meaning, value in (
            ("ready", "1 once the model is loaded or known to be missing", health["ready"]),
            ("effective_level", "The highest rung now tried", health["effective"]),
            ("in_flight", "Questions being answered", load["in_flight"]),
            ("model_queue", "Calls running on the model or waiting for it", load["model_queue"]),
            ("model_wait_seconds", "The recent wait for the model", load["model_wait_s"]),
            ("model_usual_seconds", "What a model call usually takes here", health["model"]["usual_s"]),
            ("deadline_seconds", "Time allowed for an answer", health["deadline_s"]),
            ("memory_free_bytes", "Memory that the kernel could hand out", free_bytes),
            ("cpu_celsius", "The CPU's temperature", board["temp_c"]),
            ("throttled", "1 while the firmware slows the CPU", board["throttled"]),
            ("under_voltage", "1 while the supply voltage is low", board["under_voltage"]),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"edge_agent_{name}", meaning, value)
