"""`trace` and `stats`."""

import argparse
import json
import math
import re
import time
from collections.abc import Iterator
from itertools import islice

from edge_agent.base.settings import Settings
from edge_agent.cli.steps import describe
from edge_agent.cli.tables import counted, duration, table
from edge_agent.daemon.client import flush_traces
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, shorten
from edge_agent.traces.folder import TraceFolder
from edge_agent.traces.record import answer_of, moment_of
from edge_agent.traces.stats import MIN_SUCCESS, SLOW_CALL_MS, summarize
from edge_agent.types import LEVELS, JsonObject

_LISTED = 20
_BAR_CELLS = 24
_SECONDS_IN = {"m": 60, "h": 3600, "d": 86400}
_NONE_YET = "There are no traces yet. Ask a question first."


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    if command == "trace":
        parser.add_argument("id", nargs="?", metavar="ID", help="its first letters, or `last`; none lists")
    else:
        parser.add_argument("--since", type=_period_s, metavar="AGE", help="such as 30m, 12h or 7d")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=trace if command == "trace" else stats)


def trace(options: argparse.Namespace) -> None:
    settings = Settings.load()
    records = [_find(settings, options.id)] if options.id else list(islice(_read(settings), _LISTED))[::-1]
    if options.json:
        lines = [json.dumps(record, ensure_ascii=False) for record in records]
    else:
        lines = [(_whole if options.id else _row)(record) for record in records] or [_NONE_YET]
    for line in lines:
        print(line)


def stats(options: argparse.Namespace) -> None:
    start = time.time() - (options.since or math.inf)
    summary = summarize(r for r in _read(Settings.load()) if moment_of(r).timestamp() >= start)
    if options.json:
        print(json.dumps(summary, ensure_ascii=False))
    elif summary["questions"]:
        print("\n\n".join(_sections(summary)))
    else:
        print("There are no traces from that period." if options.since else _NONE_YET)


def _period_s(written: str) -> int:
    if not (match := re.fullmatch(r"([1-9]\d{0,5}) ?([mhd])", written.strip().lower())):
        raise argparse.ArgumentTypeError("write it like 30m, 12h or 7d")
    return int(match[1]) * _SECONDS_IN[match[2]]


def _read(settings: Settings) -> Iterator[JsonObject]:
    flush_traces(settings.paths)
    return TraceFolder(settings.paths.data).read()


def _find(settings: Settings, wanted: str) -> JsonObject:
    wanted = wanted.strip().lower()
    records = (r for r in _read(settings) if wanted == "last" or r["trace_id"].startswith(wanted))
    if (found := next(records, None)) is None:
        raise EdgeAgentError(
            f"There is no trace {wanted!r}; old ones make room for new. `edge-agent trace` lists the latest."
        )
    if wanted not in ("last", found["trace_id"]) and (other := next(records, None)):
        raise EdgeAgentError(f"That could be {found['trace_id']} or {other['trace_id']}. Give more of it.")
    return found


def _when(record: JsonObject) -> str:
    return f"{moment_of(record).astimezone():%Y-%m-%d %H:%M:%S}"


def _row(record: JsonObject) -> str:
    origin = "cache" if record["cached"] else record["by"]
    how = f"{record['status']:<11} {origin:<5} {duration(record['elapsed_ms']):>7}"
    return f"{record['trace_id']}  {_when(record)}  {how}  {shorten(clean(record['question']), 48)}"


def _whole(record: JsonObject) -> str:
    answer = answer_of(record)
    session = f", session {record['session']}" if record.get("session") else ""
    asked = f"{_when(record)}, {record['user']}{session}\n> {clean(record['question'])}"
    told = "\n".join([f"{answer.status}: {answer.text}", *(f"note: {note}" for note in answer.notes)])
    return f"{asked}\n\n{describe(answer)}\n\n{told}"


def _sections(summary: JsonObject) -> Iterator[str]:
    first, last = (_when({"@timestamp": summary[end]}) for end in ("from", "to"))
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary["statuses"].items())
    yield f"{counted(summary['questions'], 'question')}, {first} to {last}\n{statuses}"
    levels = (
        (f"{level} {LEVELS[int(level)]}", row["questions"], duration(row["total_ms"]), *_latency(row))
        for level, row in summary["levels"].items()
    )
    yield table([("Level", "Questions", "Time", "Median", "95%", "Slowest"), *levels])
    if steps := summary["steps"]:
        most = max(steps.values())
        bars = (("#" * math.ceil(_BAR_CELLS * runs / most)).ljust(_BAR_CELLS) for runs in steps.values())
        yield table([("Steps", "Runs", ""), *zip(steps, steps.values(), bars, strict=True)])
    if tools := summary["tools"].items():
        rows = ((name, row["calls"], _percent(row["success"]), *_latency(row)) for name, row in tools)
        yield table([("Tool", "Calls", "Success", "Median", "95%", "Slowest"), *rows])
    caches = ((name, c["hits"], c["lookups"], _percent(c["rate"])) for name, c in summary["caches"].items())
    yield table([("Cache", "Hits", "Lookups", "Rate"), *caches])
    yield "\n".join(_flag(flag, summary) for flag in summary["flags"]) or "Nothing is flagged."


def _latency(row: JsonObject) -> list[str]:
    return [duration(row[name]) for name in ("p50_ms", "p95_ms", "max_ms")]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _flag(flag: JsonObject, summary: JsonObject) -> str:
    name, count = flag["tool"], flag["count"]
    if flag["kind"] == "step_limit":
        what = f"{counted(count, 'run')} hit the step limit"
    elif flag["kind"] == "slow_call":
        what = f"{counted(count, 'call')} to {name} took over {SLOW_CALL_MS // 1000} s"
    else:
        errors = ", ".join(f"{n} {code}" for code, n in summary["tools"][name]["errors"].items())
        what = f"{name} is under {MIN_SUCCESS:.0%} success ({errors})"
    return f"! {what}. See: edge-agent trace {flag['traces'][0]}"
