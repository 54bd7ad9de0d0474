"""kill -9 around firing: no change is made twice, no job lost, and no pump left on without a message."""

import json
import os
import random
import shutil
import signal
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from faults.box import PATIENCE_S

KILLS = max(2, int(os.environ.get("KILLS", "20")) // 5)
BEDS_A_ROUND = 8


@pytest.fixture(autouse=True)
def smallholding(box):
    shutil.copy(Path(__file__).parents[1] / "schedule" / "smallholding.py", box.home)
    (box.home / "changes.log").touch()
    with (box.home / "settings.toml").open("a") as settings:
        settings.write('packs = ["smallholding.py"]\n')


def set_overdue(box, texts):
    """Each is asked two minutes ago, and gives one acknowledged job."""
    then = (datetime.now(UTC) - timedelta(minutes=2)).isoformat()
    lines = box.run("ask", "--yes", "--now", then, "--batch", box.batch(texts)).stdout.splitlines()
    assert [len(json.loads(line)["scheduled"]) for line in lines] == [1] * len(texts)


def waterings(beds):
    return [f"Water bed {bed} in one minute" for bed in beds]


def changes(box):
    return (box.home / "changes.log").read_text().splitlines()


def inbox(box):
    return [message["text"] for message in json.loads(box.run("inbox", "--json").stdout)["messages"]]


def jobs(box):
    return json.loads(box.run("schedule", "list", "--json").stdout)["scheduled"]


def wait_for(condition):
    until = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.005)


def die_in_the_tool(box, stage):
    (box.home / f"die-{stage}").touch()
    daemon = box.start("serve", "--port", 0)
    try:
        assert daemon.wait(PATIENCE_S) == -signal.SIGKILL
    finally:
        os.killpg(daemon.pid, signal.SIGKILL) if daemon.poll() is None else daemon.communicate()


@pytest.mark.parametrize(("stage", "made"), [("before", []), ("after", ["pump off"])])
def test_a_kill_in_the_off_is_reported(box, stage, made):
    set_overdue(box, ["Run the pump for one minute"])
    die_in_the_tool(box, stage)
    box.run("schedule", "run")
    (message,) = inbox(box)
    assert changes(box) == ["pump on", *made] and "please check" in message


def test_a_kill_just_after_the_on_leaves_the_off_waiting(box):
    set_overdue(box, ["In one minute, run the pump for ten minutes"])
    die_in_the_tool(box, "after")
    box.run("schedule", "run", "--now", (datetime.now(UTC) + timedelta(hours=3)).isoformat())
    assert changes(box) == ["pump on", "pump off"] and "please check" in inbox(box)[0]


def test_a_kill_in_the_request_itself_leaves_the_off_waiting(box):
    (box.home / "die-after").touch()
    box.run("ask", "--yes", "Run the pump for ten minutes", status=-signal.SIGKILL)
    box.run("schedule", "run", "--now", (datetime.now(UTC) + timedelta(minutes=10)).isoformat())
    assert changes(box) == ["pump on", "pump off"]


def test_random_kills_of_the_daemon_while_it_fires(box, record_property):
    chance, in_doubt = random.Random(13), 0
    (box.home / "slow").touch()
    for round_ in range(KILLS):
        beds = range(100 + round_ * BEDS_A_ROUND, 100 + (round_ + 1) * BEDS_A_ROUND)
        box.run("inbox", "--clear")
        set_overdue(box, [*waterings(beds), "Run the pump for one minute"])
        before = len(changes(box))
        with box.daemon() as daemon:
            wait_for(lambda before=before: len(changes(box)) > before)
            time.sleep(chance.uniform(0, 0.04 * BEDS_A_ROUND))
            os.killpg(daemon.process.pid, signal.SIGKILL)
        box.run("schedule", "run")
        made, told = Counter(changes(box)[before:]), inbox(box)
        doubts = [text for text in told if "please check" in text]
        assert max(made.values()) == 1 and not jobs(box)
        assert len(told) == BEDS_A_ROUND + 1 and len(doubts) <= 1
        assert all(made[f"bed {bed}"] or str(bed) in "".join(doubts) for bed in beds)
        assert made["pump off"]
        in_doubt += len(doubts)
    record_property("firing", f"{KILLS} kills, {in_doubt} during a change")


def test_the_daemon_and_cron_at_once_fire_nothing_twice(box):
    (box.home / "slow").touch()
    set_overdue(box, waterings(range(1, 41)))
    crons = [box.start("schedule", "run") for _ in range(3)]
    with box.daemon():
        assert [cron.communicate(timeout=PATIENCE_S)[1] for cron in crons] == [""] * 3
    assert sorted(changes(box)) == sorted(f"bed {bed}" for bed in range(1, 41))
    assert len(inbox(box)) == 40 and not any("check" in text for text in inbox(box))


@pytest.mark.usefixtures("clock")
def test_a_daemon_that_starts_in_1970_catches_up_when_the_clock_is_set(box):
    set_overdue(box, waterings([1]))
    box.shift_clock(60 - int(time.time()))
    with box.daemon() as daemon:
        assert "bed 1" in daemon.ask("What have I got scheduled?")["text"] and not changes(box)
        box.shift_clock(0)
        wait_for(lambda: changes(box))
    assert changes(box) == ["bed 1"]
