"""kill -9 at random moments. What was acknowledged stays, nothing is half written, and the box answers.

Most of a command's life is spent starting Python, so every second kill is aimed: it waits for a
file that exists only during a write. A kill that comes after the process has ended is not counted.
"""

import filecmp
import json
import os
import random
import signal
import sys
import threading
import time
from contextlib import suppress
from itertools import cycle

import httpx
import pytest
from faults.box import PATIENCE_S, TOWNS, note, question, remember, temperature

from edge_agent.weather.places.index import is_current

KILLS = int(os.environ.get("KILLS", "20"))
PAST_THE_REFETCH_LIMIT_S = 660


class Killer:
    def __init__(self, share, folder, sign="data/*-journal"):
        """`sign` matches the files in `folder` that show a write to be under way."""
        self._random, self._folder, self._sign = random.Random(share), folder, sign
        self._wanted = max(2, round(KILLS * share))
        self._lifetime_s = None
        self.kills = self.mid_write = self.acknowledged = 0

    def __str__(self):
        return f"{self.kills} kills, {self.mid_write} during a write; {self.acknowledged} writes acknowledged"

    def rounds(self):
        for number in range(1, 5 * self._wanted + 20):
            if self.kills == self._wanted:
                return
            yield number
        pytest.fail("too few kills met a living process")

    def strike(self, process, is_done=None):
        """The first round is only timed. Later ones end at a random moment of as long a life."""
        is_done = is_done or (lambda: process.poll() is not None)
        began, old = time.monotonic(), self._stamps()
        if self._lifetime_s is None:
            _wait(is_done, PATIENCE_S)
            self._lifetime_s = time.monotonic() - began
            return
        _wait(is_done, self._random.uniform(0, 1.1 * self._lifetime_s))
        if self.kills % 2:
            _wait(lambda: is_done() or self._stamps() - old, PATIENCE_S)
            time.sleep(self._random.uniform(0, 0.002))
        if not is_done():
            os.killpg(process.pid, signal.SIGKILL)
            self.kills += process.wait() == -signal.SIGKILL
            self.mid_write += bool(self._stamps() - old)

    def output_of(self, process):
        self.strike(process)
        out, err = process.communicate()
        assert process.returncode in (0, -signal.SIGKILL) and "Traceback" not in err, err
        return out.split("\n")[:-1]

    def _stamps(self):
        stamps = set()
        for path in self._folder.glob(self._sign):
            with suppress(FileNotFoundError):
                stamps.add((path, path.stat().st_mtime_ns))
        return stamps


def _wait(condition, limit_s):
    deadline = time.monotonic() + limit_s
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.0005)


@pytest.fixture(autouse=True)
def nothing_is_damaged(box):
    yield
    assert not box.damaged_files()


def test_sync(box, provider, clock, record_property):
    box.go_online(provider)
    for town in TOWNS:
        box.run("weather", "add", town)
    kills, held = Killer(0.3, box.home), dict.fromkeys(TOWNS)
    for number in kills.rounds():
        provider.temp_c, provider.shift_s = number / 10, number * PAST_THE_REFETCH_LIMIT_S
        box.shift_clock(provider.shift_s)
        lines = kills.output_of(box.start("weather", "sync"))
        updated = [town for town in TOWNS if any(line.startswith(f"{town}: updated") for line in lines)]
        kills.acknowledged += len(updated)
        before, held = held, box.temperatures()
        for town in TOWNS:
            assert held[town] == provider.temp_c or (town not in updated and held[town] == before[town])
    assert kills.acknowledged >= len(TOWNS) and None not in held.values()
    record_property("sync", str(kills))


def test_import(box, clock, record_property):
    kills, held = Killer(0.25, box.home), None
    for number in kills.rounds():
        box.shift_clock(60 * number)
        acknowledged = bool(kills.output_of(box.start(*box.import_words("Oslo", number / 10))))
        kills.acknowledged += acknowledged
        before, held = held, box.temperatures(["Oslo"])["Oslo"]
        assert held == number / 10 or (not acknowledged and held == before)
    assert kills.acknowledged and held is not None
    record_property("import", str(kills))


def test_memory_from_the_command_line(box, record_property):
    box.stock()
    kills, kept = Killer(0.2, box.home), set()
    for number in kills.rounds():
        crates = range(100 * number, 100 * number + 8)
        process = box.start("ask", "--session", "kitchen", "--batch", box.batch(map(remember, crates)))
        for crate, line in zip(crates, kills.output_of(process), strict=False):
            assert json.loads(line)["status"] == "answered"
            kept.add(note(crate))
        assert kept <= set(box.notes())
        assert temperature(box.ask(question("Oslo"), "--session", "kitchen")) == 12
    kills.acknowledged = len(kept)
    record_property("memory, command line", str(kills))


def test_memory_in_the_daemon(box, record_property):
    def dictate(daemon, crates):
        with suppress(httpx.TransportError):
            for crate in crates:
                statuses[note(crate)] = daemon.ask(remember(crate), session="kitchen")["status"]

    box.stock()
    kills, statuses = Killer(0.1, box.home), {}
    for number in kills.rounds():
        with box.daemon() as daemon:
            assert temperature(daemon.ask(question("Oslo"))) == 12
            client = threading.Thread(target=dictate, args=(daemon, range(100 * number, 100 * number + 12)))
            client.start()
            kills.strike(daemon.process, is_done=lambda client=client: not client.is_alive())
            client.join()
        assert set(statuses.values()) == {"answered"} and set(statuses) <= set(box.notes())
    kills.acknowledged = len(statuses)
    record_property("memory, daemon", str(kills))


def test_building_the_model(box, models, parts, base_model, record_property):
    box.stock()
    kills = Killer(0.1, models, "*.partial")
    for _, missing in zip(kills.rounds(), cycle(parts)):
        missing.unlink(missing_ok=True)
        said = "\n".join(kills.output_of(box.start("model", "pull", "--from", base_model)))
        kills.acknowledged += missing.name in said
        for built, original in parts.items():
            assert filecmp.cmp(built, original, shallow=False) if built.exists() else built.name not in said
        answer = box.ask(question("Oslo"), "--level", 0, "--no-cache")
        assert temperature(answer) == 12
        assert answer["by"] == "model" or not all(built.exists() for built in parts)
    box.run("model", "pull", "--from", base_model)
    assert box.ask(question("Oslo"), "--level", 0, "--no-cache")["by"] == "model"
    assert not list(models.glob("*.partial"))
    record_property("model", str(kills))


def test_building_the_place_index(box, models, record_property):
    box.stock()
    (index,) = models.glob("places-*")
    kills = Killer(0.05, models, "*.partial")
    for _ in kills.rounds():
        index.unlink(missing_ok=True)
        builder = box.start(program=(sys.executable, "-m", "edge_agent.weather.places"))
        acknowledged = bool(kills.output_of(builder))
        kills.acknowledged += acknowledged
        assert is_current(index, thorough=True) if index.exists() else not acknowledged
    assert temperature(box.ask(question("Oslo"), "--no-cache")) == 12
    assert not list(models.glob("*.partial"))
    record_property("place index", str(kills))
