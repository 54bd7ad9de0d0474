"""`bench`: time real questions on this board, in a scratch home, and remember the model's speed."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from edge_agent.base import board
from edge_agent.base.settings import Settings
from edge_agent.cli.tables import counted, duration, table
from edge_agent.core.request import Request
from edge_agent.errors import EdgeAgentError
from edge_agent.types import Answer, JsonObject

if TYPE_CHECKING:
    from edge_agent.core.turn import Core

_PLACES = ("Lisbon", "Oslo", "Chengdu")
_WARM_UP = ("What is the weather in Oslo?", "成都天气怎么样")
_QUESTIONS = (
    "Do I need an umbrella in Oslo tomorrow?",
    "How warm will it get in Lisbon on Saturday?",
    "成都明天会下雨吗？",
    "Is it going to be windy tonight?",
    "What should I wear in Oslo tomorrow morning?",
    "后天成都最高多少度？",
    "Will there be frost in Oslo this weekend?",
    "Give me the forecast for Lisbon on Wednesday",
    "Any chance of snow in Chengdu this week?",
    "成都周末适合晾衣服吗？",
    "How humid is it in Lisbon this afternoon?",
    "Will it be sunny the day after tomorrow?",
)
_PATIENCE_S = 180.0


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    most = len(_QUESTIONS)
    parser.add_argument("--questions", type=int, choices=range(3, most + 1), default=8, metavar=f"3-{most}")
    parser.add_argument("--model", help="measure another model; the result is then not stored")
    parser.add_argument("--no-save", action="store_true", help="leave the deadline as it is")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=bench)


def bench(options: argparse.Namespace) -> None:
    from edge_agent.cli.checks import has_room_for
    from edge_agent.core.ladder import signals
    from edge_agent.core.turn import Core
    from edge_agent.daemon.client import daemon_health
    from edge_agent.llm.choice import open_model

    settings = Settings.load()
    model = open_model(settings, options.model)
    if daemon_health(settings.paths) and not has_room_for(model, signals.read()):
        raise EdgeAgentError("There is no memory for a model beside the daemon's. Stop the daemon first.")
    with (
        tempfile.TemporaryDirectory(prefix="edge-agent-bench-") as home,
        closing(Core.assemble(_scratch(settings, Path(home)), model=model)) as core,
    ):
        report = _measure(core, _QUESTIONS[: options.questions])
    full = report["rungs"].get("0 full")
    report["saved"] = bool(full and not options.no_save and not options.model)
    if report["saved"]:
        board.record_speed(settings, full["median_ms"] / 1000, "bench")
    report["deadline_s"] = board.deadline_s(settings)
    print(json.dumps(report) if options.json else _worded(report, settings))


def _scratch(settings: Settings, home: Path) -> Settings:
    """Made-up forecasts and no provider, so that nothing is fetched and nothing of the owner's is touched."""
    from edge_agent.weather.places import Found
    from edge_agent.weather.sample import store_sample
    from edge_agent.weather.station import Station

    paths = replace(settings.paths, config=home, data=home / "data", cache=home / "cache")
    scratch = Settings(paths, {"home": _PLACES[0], "deadline_s": _PATIENCE_S, "weather": {"providers": []}})
    station = Station.of(scratch)
    for name in _PLACES:
        if not isinstance(found := station.locate(name), Found):
            raise EdgeAgentError(f"The place index lacks {name}. Run `edge-agent doctor`.")
        store_sample(station.store, found.place, int(time.time()))
    return scratch


def _measure(core: "Core", questions: Sequence[str]) -> JsonObject:
    now = datetime.now(UTC)

    def ask(texts: Sequence[str], level: int, use_cache: bool = False) -> list[Answer]:
        return [core.answer(Request(text, now, level=level, use_cache=use_cache)) for text in texts]

    ask(questions, 2, use_cache=True)  # Fills the cache, and loads what a daemon would have ready.
    rungs = {"2 rules": ask(questions, 2)}
    rungs["cached"] = [answer for answer in ask(questions, 2, use_cache=True) if answer.cached]
    if sys.stderr.isatty():
        print("Timing the model; on a small board this takes a minute or two.", file=sys.stderr)
    first, _ = ask(_WARM_UP, 0)
    if has_model := first.by == "model":
        for name, level in (("1 lean", 1), ("0 full", 0)):
            # A question that was handed down is not the model's speed.
            rungs[name] = [answer for answer in ask(questions, level) if answer.level == level]
    return {
        "board": board.name(),
        "cores": board.cores(),
        "threads": board.threads(),
        "first_answer_ms": first.elapsed_ms if has_model else None,
        "rungs": {name: _timings(answers) for name, answers in sorted(rungs.items()) if answers},
        "notes": [] if has_model else list(first.notes),
    }


def _timings(answers: Sequence[Answer]) -> JsonObject:
    times_ms = [answer.elapsed_ms for answer in answers]
    return {
        "questions": len(times_ms),
        "median_ms": round(statistics.median(times_ms), 2),
        "max_ms": max(times_ms),
        "per_second": round(1000 * len(times_ms) / sum(times_ms), 2),
    }


def _worded(report: JsonObject, settings: Settings) -> str:
    rows = (
        (name, t["questions"], duration(t["median_ms"]), duration(t["max_ms"]), f"{t['per_second']:,.1f}")
        for name, t in report["rungs"].items()
    )
    uses = f"{counted(report['cores'], 'core')}, {counted(report['threads'], 'model thread')}"
    lines = [f"{report['board']}: {uses}", ""]
    lines += [table([("Level", "Questions", "Median", "Slowest", "A second"), *rows]), ""]
    if report["first_answer_ms"] is None:
        lines.append(" ".join(["The model was not measured.", *report["notes"]]))
    else:
        lines.append(f"The first answer, with loading the model, took {duration(report['first_answer_ms'])}.")
    why = "from this run" if report["saved"] else "unchanged"
    why = "as your settings say" if settings.general.deadline_s else why
    return "\n".join([*lines, f"The deadline is {report['deadline_s']:g} s, {why}."])
