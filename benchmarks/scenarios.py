"""Multi-step scenarios, judged by the calls made and the final state.

python benchmarks/scenarios.py [--level N] [--model M] [--set NAME] [--misses] [--min PERCENT]
"""

import argparse
import contextlib
import io
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from edge_agent import Agent, Answer, cli
from edge_agent.base.files import read_toml
from edge_agent.base.settings import Settings
from edge_agent.language.text import language_of
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import Model, Prompt
from edge_agent.tuning.markup import read_kits

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "benchmarks" / "scenario_data"
TRAINING = ROOT / "training"
NOW = "2026-07-26T09:00+08:00"
CITIES = {"Beijing": (39.9, 116.4, 90), "Hangzhou": (30.29, 120.16, 5), "Shanghai": (31.22, 121.46, 5)}
"""Latitude, longitude and the chance of rain."""


@dataclass(frozen=True)
class Scenario:
    batch: str
    pack: str
    say: list[str]
    calls: list[str] = field(default_factory=list)
    state: dict[str, Any] = field(default_factory=dict)
    handoff: bool = False

    @property
    def pack_file(self) -> Path:
        example = ROOT / "examples" / self.pack / f"{self.pack}.py"
        return example if example.exists() else DATA / f"{self.pack}.py"


@dataclass(frozen=True)
class Verdict:
    scenario: Scenario
    faults: list[str]
    unasked: list[str]
    is_unseen: bool
    """No tool that it called or had to call has the name of a training tool, or is built in."""
    answers: list[Answer]


@dataclass(frozen=True)
class Borrowed:
    """One loaded model for many agents, none of which may close it."""

    model: Model

    @property
    def identity(self) -> str:
        return self.model.identity

    @property
    def reads(self) -> bool:
        return self.model.reads

    def complete(self, prompt: Prompt, deadline: float) -> str:
        return self.model.complete(prompt, deadline)

    def close(self) -> None:
        pass


def load_scenarios() -> list[Scenario]:
    return [
        Scenario(path.stem, pack, **row)
        for path in sorted(DATA.glob("*.toml"))
        for pack, rows in read_toml(path).items()
        for row in rows
    ]


def taught_tools() -> set[str]:
    """The reader's and the decoder's, with the built-in ones."""
    lessons = (kit for path in (TRAINING / "lessons").glob("*.txt") for kit in read_kits(path))
    kits = (kit for path in TRAINING.glob("decoder/data/toolkits/*.toml") for kit in read_toml(path)["kit"])
    return {name for kit in lessons for name in kit.tools} | {
        tool["name"] for kit in kits for tool in kit["tool"]
    }


def prepare(home: Path) -> Settings:
    """Make-believe forecasts, and a deadline so long that a busy machine changes no result."""
    os.environ.update(EDGE_AGENT_HOME=str(home), EDGE_AGENT_OFFLINE="1")
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text('home = "Shanghai"\ndeadline_s = 300\n')
    hours = [datetime.fromisoformat(NOW[:10]) + timedelta(hours=n) for n in range(73)]
    for city, (lat, lon, chance) in CITIES.items():
        hourly = {
            "time": [hour.isoformat(timespec="minutes") for hour in hours],
            "temperature_2m": [24 - abs(hour.hour - 14) / 2 for hour in hours],
            "precipitation": [0.5 * (chance > 50)] * len(hours),
            "precipitation_probability": [chance] * len(hours),
        }
        units = dict(zip(hourly, ("iso8601", "°C", "mm", "%"), strict=True))
        place = {"latitude": lat, "longitude": lon, "utc_offset_seconds": 28800, "timezone": "Asia/Shanghai"}
        (file := home / "reply.json").write_text(
            json.dumps(place | {"hourly_units": units, "hourly": hourly})
        )
        with contextlib.redirect_stdout(io.StringIO()):
            if cli.main(["weather", "import", str(file), "--place", city, "--fetched-at", NOW]):
                raise SystemExit(1)
    return Settings.load()


def play(scenario: Scenario, settings: Settings, model: Model, level: int, taught: set[str]) -> Verdict:
    with Agent(tools=[scenario.pack_file], model=Borrowed(model), settings=settings) as agent:
        loaded = (
            name for name in reversed(sys.modules) if name.startswith(f"edge_agent_pack_{scenario.pack}")
        )
        state = sys.modules[next(loaded)].STATE
        before = dict(flattened(state))
        # A user of its own keeps one scenario's memory out of the next.
        name, is_dialogue = os.urandom(6).hex(), len(scenario.say) > 1
        answers = [
            agent.run(
                text,
                now=NOW,
                session=name,
                user=name,
                level=level,
                use_cache=False,
                confirmed=not is_dialogue,
            )
            for text in scenario.say
        ]
    after, wanted = dict(flattened(state)), before | scenario.state
    wrong = [key for key in after | wanted if after.get(key, "gone") != wanted.get(key, "gone")]
    unasked = [f"{key} = {after.get(key, 'gone')}" for key in wrong if after.get(key) != before.get(key)]
    faults = [f"{key} is not {wanted.get(key, 'absent')}" for key in wrong]
    faults += [f"no call {call}" for call in scenario.calls if not was_made(call, answers)]
    faults += [f"answered at level {answer.level}" for answer in answers if answer.level != level]
    faults += ["wrong handoff"] * (answers[-1].handoff != scenario.handoff)
    faults += ["still asking"] * (answers[-1].status == "needs_input")
    used = {step.tool for answer in answers for step in answer.steps} | {c.split()[0] for c in scenario.calls}
    return Verdict(scenario, faults, unasked, used.isdisjoint(taught), answers)


def flattened(state: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in state.items():
        yield from (
            flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]
        )


def was_made(call: str, answers: list[Answer]) -> bool:
    tool, *pairs = call.split()
    wanted = [pair.split("=") for pair in pairs]
    return any(
        step.tool == tool and all(str(step.args.get(name)).lower() == value.lower() for name, value in wanted)
        for answer in answers
        for step in answer.steps
    )


def report(level: int, verdicts: list[Verdict]) -> None:
    groups = {
        "all": verdicts,
        "English": [v for v in verdicts if language_of(v.scenario.say[0]) == "en"],
        "Chinese": [v for v in verdicts if language_of(v.scenario.say[0]) == "zh"],
        "only unseen tools": [v for v in verdicts if v.is_unseen],
        "packs without rules": [v for v in verdicts if v.scenario.pack_file.parent == DATA],
    }
    for verdict in verdicts:
        groups.setdefault(f"{verdict.scenario.batch}.toml", []).append(verdict)
    print(f"Level {level}")
    for name, group in groups.items():
        if group:
            passed = sum(not verdict.faults for verdict in group)
            print(f"  {name:<20}{passed:>3} of {len(group):<3} {passed / len(group):>6.1%}")
    print(f"  {'unasked changes':<20}{sum(bool(verdict.unasked) for verdict in verdicts):>3}")


def show_miss(verdict: Verdict) -> None:
    print(f"\n{' / '.join(verdict.scenario.say)}\n  {'; '.join(verdict.faults)}")
    if verdict.unasked:
        print(f"  UNASKED: {'; '.join(verdict.unasked)}")
    for step in (step for answer in verdict.answers for step in answer.steps):
        print(f"    {step.tool} {step.args} {step.error or ''}" if step.tool else f"    {step.observation}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", type=int, action="append", choices=(0, 1, 2), help="default: 0 and 2")
    parser.add_argument("--model", help="a catalogue name, a GGUF file or a URL")
    sets = sorted(path.stem for path in DATA.glob("*.toml"))
    parser.add_argument("--set", action="append", choices=sets, help="repeatable; default: every set")
    parser.add_argument("--misses", action="store_true", help="show the steps of each failure")
    parser.add_argument("--min", type=float, help="fail below this percentage, or on an unasked change")
    options, taught, results = parser.parse_args(), taught_tools(), []
    scenarios = [one for one in load_scenarios() if one.batch in (options.set or sets)]
    with tempfile.TemporaryDirectory() as home:
        settings = prepare(Path(home))
        with contextlib.closing(open_model(settings, options.model)) as model:
            for level in options.level or (0, 2):
                results.append([play(one, settings, model, level, taught) for one in scenarios])
                for verdict in results[-1]:
                    if options.misses and verdict.faults:
                        show_miss(verdict)
                report(level, results[-1])
    score = 100 * sum(not verdict.faults for verdict in results[0]) / len(results[0])
    has_unasked = any(verdict.unasked for verdicts in results for verdict in verdicts)
    return int(options.min is not None and (score < options.min or has_unasked))


if __name__ == "__main__":
    sys.exit(main())
