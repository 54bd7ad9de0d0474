"""Ten times the places, memories, cache entries and turns; and memory over 100,000 requests."""

import itertools
import os
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest import mock

import load

from edge_agent.base.paths import Paths
from edge_agent.base.settings import Settings
from edge_agent.core.request import Request
from edge_agent.core.turn import Core
from edge_agent.memory import Turn
from edge_agent.types import JsonObject
from edge_agent.weather.places import build_index, sources

USUAL = {"memories": 200, "turns": 200, "cache entries": 1000}
_SYLLABLES = ("ka", "lo", "mi", "nu", "pe", "ra", "so", "ti", "vu")


def latency_ratio(folder: Path) -> float:
    """The median level 2 answer in a session, on a box with ten times of everything, over the usual one's."""
    with closing(_filled(folder / "usual", 1)) as usual, closing(_filled(folder / "large", 10)) as large:
        times_s: dict[int, list[float]] = {0: [], 1: []}
        for number, question in enumerate(itertools.islice(load.questions(), 600)):
            text = question.text if number % 4 else f"What did I tell you about shelf {number % 200}?"
            for side, core in enumerate((usual, large)):
                began = time.perf_counter()
                core.answer(Request(text, load.NOW, "long", level=2))
                times_s[side].append(time.perf_counter() - began)
    return statistics.median(times_s[1]) / statistics.median(times_s[0])


def _filled(home: Path, times: int) -> Core:
    paths = Paths.from_environment(home)
    if times > 1:
        paths = replace(paths, models=home / "models")
        with mock.patch.object(sources, "towns", lambda towns=sources.towns: _multiplied(towns(), times)):
            build_index(paths)
    home.mkdir(exist_ok=True)
    with mock.patch.dict(os.environ, EDGE_AGENT_HOME=str(home)):
        load.store_forecasts(home)
    core = Core.assemble(Settings(paths, {"home": "Copenhagen"}))
    for number in range(USUAL["memories"] * times):
        core.memory.remember("owner", f"shelf {number} holds the box labelled {number * 7919}")
    for number in range(USUAL["turns"] * times):
        core.memory.record("owner", "long", Turn(f"I moved crate {number} today", "Noted."), {})
    for number, cache in itertools.product(
        range(USUAL["cache entries"] * times), (core.caches.result, core.caches.tool)
    ):
        cache.set(f"filler {number}", "x" * 900)
    return core


def _multiplied(towns: Iterator[JsonObject], times: int) -> Iterator[JsonObject]:
    for town in towns:
        yield town
        for step, syllable in enumerate(_SYLLABLES[: times - 1], 1):
            moved = {"name": town["name"] + syllable, "latitude": town["latitude"] * (1 - step / 2000)}
            yield town | moved | {"alternatenames": [], "population": 1000}


def memory_over(requests: int) -> tuple[int, int]:
    """This process's PSS in MB after a tenth of the distinct requests, and after all."""
    with closing(Core.assemble(Settings.load())) as core:
        early_mb = 0
        for number, question in enumerate(itertools.islice(load.questions(), requests)):
            core.answer(Request(question.text, load.NOW, level=2))
            early_mb = load.pss_mb(os.getpid()) if number == requests // 10 else early_mb
        return early_mb, load.pss_mb(os.getpid())
