"""`make bench`: every speed and memory figure, as a ratio measured side by side on one core.

Name parts to run only those: python benchmarks/speed.py model process
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import load
import release
import scale

from edge_agent.base import board
from edge_agent.base.settings import Settings
from edge_agent.core.request import Request
from edge_agent.core.turn import Core
from edge_agent.llm.model import Model, Prompt

WORDINGS = (
    "What's the weather in {place} {day}?",
    "Will it rain in {place} {day}?",
    "{place} weather {day}",
    "Do I need an umbrella in {place} {day}?",
    "How warm will it be {day} in {place}?",
    "Is it going to be windy in {place} {day}?",
    "What should I wear in {place} {day}?",
    "Could you give me the forecast for {place} {day}, please?",
    "Any chance of frost in {place} {day}?",
    "When is sunset in {place} {day}?",
    "Can I hang the washing out in {place} {day}?",
    "How much rain will {place} get {day}?",
)
DAYS = ("today", "tomorrow", "tonight", "on Tuesday", "tomorrow morning", "this afternoon", "on Friday")
ZIPF_EXPONENT = 1.2
TRAFFIC_REQUESTS, TRAFFIC_GAP = 3000, timedelta(seconds=0.5)
ALL_CORES = os.sched_getaffinity(0)

Row = tuple[str, str, str, bool | None]
"""What was measured, the figure, its target, and whether that is met."""


class Counted:
    """A model that counts its calls."""

    def __init__(self, model: Model) -> None:
        self.model, self.calls = model, 0
        self.identity, self.reads, self.close = model.identity, model.reads, model.close

    def complete(self, prompt: Prompt, deadline: float) -> str:
        self.calls += 1
        return self.model.complete(prompt, deadline)


def model() -> Iterator[Row]:
    chosen = random.Random(0).sample(list(itertools.product(WORDINGS, load.PLACES, DAYS)), 40)
    questions = [wording.format(place=place, day=day) for wording, place, day in chosen]
    for what, texts, flags in (
        ("New weather question", questions, ()),
        ("New order to twelve tools", release.ORDERS, ("--tools", str(release.PACK), "--yes")),
    ):
        ours_s, theirs_s = release.means_s(texts, *flags)
        yield what, f"{1000 * ours_s:.0f} ms, {1 / ours_s:.1f} a second", "", None
        yield faster(f"  against release {release.RELEASE}", theirs_s, ours_s, 1.5)
    yield from traffic()
    served = loaded("--level", "2", "--seconds", "15")
    yield "Level 2 over HTTP", f"{served['per_second']:.0f} a second", "", None


def traffic() -> Iterator[Row]:
    rng, core = random.Random(1), Core.assemble(Settings.load())
    core = replace(core, model=(watched := Counted(core.model)))
    core.answer(Request("Is it cold in Rome?", load.NOW, use_cache=False))

    def zipf(options: tuple[str, ...]) -> str:
        return rng.choices(options, [rank**-ZIPF_EXPONENT for rank in range(1, len(options) + 1)])[0]

    texts = [
        zipf(WORDINGS).format(place=zipf(tuple(load.PLACES)), day=zipf(DAYS)) for _ in range(TRAFFIC_REQUESTS)
    ]
    with closing(core):
        began, watched.calls = time.perf_counter(), 0
        answers = [
            core.answer(Request(text, load.NOW + n * TRAFFIC_GAP, level=0)) for n, text in enumerate(texts)
        ]
        mean_s, tool = (time.perf_counter() - began) / len(texts), core.caches.stats()["tool"]
    hits = sum(answer.cached for answer in answers)
    yield "Mixed traffic", f"{1000 * mean_s:.1f} ms, {1 / mean_s:.0f} a second", "", None
    yield share("  result cache hits", hits / len(texts), 0.65)
    yield share("  step cache hits", 1 - watched.calls / (len(texts) - hits))
    yield share("  tool cache hits", tool.hits / (tool.hits + tool.misses))
    yield share("  answered with no inference", 1 - watched.calls / len(texts))


def process() -> Iterator[Row]:
    ask = [str(Path(sys.executable).with_name("edge-agent")), "ask", "--now", load.NOW.isoformat()]
    commands = {
        "baseline": [sys.executable, "-c", "from pydantic import BaseModel; import diskcache"],
        "Cached ask": [*ask, "Will it rain in Oslo tomorrow?"],
        "Level 2 ask": [*ask, "Will it rain in Oslo tomorrow?", "--level", "2", "--no-cache"],
        "Level 2 ask, filling the caches": [*ask, "--level", "2"],
    }
    times_s: dict[str, list[float]] = {name: [] for name in commands}
    for question in itertools.islice(load.questions(), 21):
        for name, command in commands.items():
            began = time.perf_counter()
            subprocess.run(command + [question.text] * ("filling" in name), check=True, capture_output=True)
            times_s[name].append(time.perf_counter() - began)
    baseline_s = statistics.median(times_s.pop("baseline"))
    for name, taken in times_s.items():
        yield within(f"{name}, whole process", statistics.median(taken), baseline_s, 3)


def memory() -> Iterator[Row]:
    yield at_most(
        "Daemon and model under load, PSS", loaded("--seconds", "15")["peak_pss_mb"]["daemon and model"], 300
    )
    yield at_most(
        "Daemon alone under load, PSS", loaded("--seconds", "15", "--no-model")["peak_pss_mb"]["daemon"], 80
    )
    with tempfile.TemporaryDirectory() as models:
        for name, words in (
            ("model pull", "edge_agent model pull"),
            ("Place index", "edge_agent.weather.places"),
        ):
            yield at_most(
                f"{name}, peak RSS", peak_rss_mb([sys.executable, "-m", *words.split()], models), 350
            )


def growth() -> Iterator[Row]:
    early_mb, late_mb = scale.memory_over(100_000)
    yield (
        "PSS after 10,000 and 100,000 requests",
        f"{early_mb} MB, {late_mb} MB",
        "flat",
        late_mb <= early_mb + 5,
    )
    with tempfile.TemporaryDirectory() as folder:
        ratio = scale.latency_ratio(Path(folder))
    yield "Ten times the data", f"{ratio:.2f}× the latency", "1.5×", ratio <= 1.5


def loaded(*flags: str) -> load.Json:
    """The load benchmark, which keeps the daemon on one core and its clients on the rest."""
    command = [sys.executable, str(Path(load.__file__)), *flags]
    done = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=lambda: os.sched_setaffinity(0, ALL_CORES)
    )
    if done.returncode:
        sys.exit(f"The load benchmark failed:\n{done.stdout}{done.stderr}")
    report: load.Json = json.loads(done.stdout)
    return report


def peak_rss_mb(command: list[str], models: str) -> int:
    # A child inherits its parent's peak, so a small interpreter stands between us and the measured one.
    meter = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    )
    meter += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    environment = os.environ | {"EDGE_AGENT_MODELS": models}
    return int(subprocess.check_output([sys.executable, "-c", meter, *command], env=environment))


def faster(what: str, theirs_s: float, ours_s: float, target: float) -> Row:
    return (
        what,
        f"{theirs_s / ours_s:.1f}× faster than {1000 * theirs_s:.0f} ms",
        f"{target:g}×",
        theirs_s / ours_s >= target,
    )


def within(what: str, ours_s: float, theirs_s: float, target: float) -> Row:
    return (
        what,
        f"{ours_s / theirs_s:.2f}× its {1000 * theirs_s:.0f} ms",
        f"{target:g}×",
        ours_s / theirs_s <= target,
    )


def share(what: str, part: float, target: float | None = None) -> Row:
    return what, f"{part:.1%}", f"{target:.0%}" if target else "", part >= target if target else None


def at_most(what: str, megabytes: int, target: int) -> Row:
    return what, f"{megabytes} MB", f"{target} MB", megabytes <= target


def main() -> int:
    parts = {part.__name__: part for part in (process, growth, memory, model)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    names = parser.parse_args().parts or list(parts)
    if strange := set(names) - set(parts):
        parser.error(f"there is no part {strange.pop()!r}")
    os.sched_setaffinity(0, {max(ALL_CORES)})
    print(board.name())
    missed = False
    for name in names:
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(EDGE_AGENT_HOME=home, EDGE_AGENT_OFFLINE="1")
            Path(home, "settings.toml").write_text('home = "Copenhagen"\ndeadline_s = 120\n')
            load.store_forecasts(Path(home))
            for what, figure, target, met in parts[name]():
                verdict = "" if met is None else f"{'meets' if met else 'MISSES'} {target}"
                print(f"{what:<48}{figure:<42}{verdict}", flush=True)
                missed |= met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
