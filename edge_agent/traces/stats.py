"""Summing traces up, and flagging what the owner should look at."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from edge_agent.types import JsonObject

RECENT = 1000
"""The questions that the page and `doctor` look back over: few enough for a small board to read at once."""
MIN_SUCCESS = 0.95
SLOW_CALL_MS = 2000
_EXAMPLES = 3
_NOT_RUN = frozenset(
    {"NEEDS_INPUT", "NEEDS_CONFIRMATION", "NOT_CONFIRMED", "NOT_ORDERED", "REPEATED_CALL", "UNKNOWN_TOOL"}
    | {"DEFERRED", "SCHEDULED", "NOT_SCHEDULED", "NOT_NOW"}
)
"""Steps that say nothing about a tool's health: the user was asked, or the call was held back."""


def has_failed(step: JsonObject) -> bool:
    return step["error"] not in (None, "HANDOFF", *_NOT_RUN)


@dataclass
class _Tool:
    cached: int = 0
    times_ms: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    failed_in: list[str] = field(default_factory=list)
    slow_in: list[str] = field(default_factory=list)

    def add(self, step: JsonObject, trace_id: str) -> None:
        if step["cached"]:
            self.cached += 1
            return
        self.times_ms.append(step["elapsed_ms"])
        if has_failed(step):
            self.errors[step["error"]] += 1
            self.failed_in.append(trace_id)
        if step["elapsed_ms"] > SLOW_CALL_MS:
            self.slow_in.append(trace_id)

    @property
    def success(self) -> float | None:
        return 1 - len(self.failed_in) / len(self.times_ms) if self.times_ms else None

    def to_json(self) -> JsonObject:
        counts = {"calls": len(self.times_ms), "cached": self.cached, "errors": dict(self.errors)}
        return counts | {"success": self.success} | _latency(self.times_ms)


def summarize(records: Iterable[JsonObject]) -> JsonObject:
    """Figures over `records`, which come newest first. A rate with nothing behind it is None."""
    levels: defaultdict[int, list[float]] = defaultdict(list)
    tools: defaultdict[str, _Tool] = defaultdict(_Tool)
    statuses: Counter[str] = Counter()
    steps: Counter[int] = Counter()
    at_limit: list[str] = []
    newest = oldest = None
    for record in records:
        newest, oldest = newest or record["@timestamp"], record["@timestamp"]
        levels[record["level"]].append(record["elapsed_ms"])
        statuses[record["status"]] += 1
        if record["cached"]:
            continue  # Its steps are those of an earlier run.
        steps[record["step_count"]] += 1
        at_limit += [record["trace_id"]] if record["step_limit"] else []
        for step in record["steps"]:
            if step["tool"] and step["error"] not in _NOT_RUN:
                tools[step["tool"]].add(step, record["trace_id"])
    questions, tool_hits = statuses.total(), sum(tool.cached for tool in tools.values())
    return {
        "questions": questions,
        "from": oldest,
        "to": newest,
        **_latency([ms for times in levels.values() for ms in times]),
        "statuses": dict(statuses.most_common()),
        "steps": {str(count): runs for count, runs in sorted(steps.items())},
        "levels": {
            str(level): {"questions": len(times), "total_ms": round(sum(times), 2), **_latency(times)}
            for level, times in sorted(levels.items())
        },
        "caches": {
            "result": hit_rate(questions - steps.total(), questions),
            "tool": hit_rate(tool_hits, tool_hits + sum(len(tool.times_ms) for tool in tools.values())),
        },
        "tools": {name: tool.to_json() for name, tool in sorted(tools.items())},
        "flags": _flags(at_limit, tools),
    }


def _flags(at_limit: list[str], tools: dict[str, _Tool]) -> list[JsonObject]:
    found: list[tuple[str, str | None, list[str]]] = [("step_limit", None, at_limit)]
    for name, tool in sorted(tools.items()):
        if tool.success is not None and round(tool.success, 9) < MIN_SUCCESS:
            found.append(("failing_tool", name, tool.failed_in))
        found.append(("slow_call", name, tool.slow_in))
    return [
        {"kind": kind, "tool": name, "count": len(ids), "traces": list(dict.fromkeys(ids))[:_EXAMPLES]}
        for kind, name, ids in found
        if ids
    ]


def hit_rate(hits: int, lookups: int) -> JsonObject:
    return {"hits": hits, "lookups": lookups, "rate": hits / lookups if lookups else None}


def _latency(times_ms: Sequence[float]) -> JsonObject:
    ranked = sorted(times_ms)
    return {
        name: ranked[math.ceil(share * len(ranked)) - 1] if ranked else None
        for name, share in (("p50_ms", 0.5), ("p95_ms", 0.95), ("max_ms", 1))
    }
