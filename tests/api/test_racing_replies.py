"""Replies that race each other to a real daemon."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

SLOW_GARDEN = """
import os, signal, time
from pathlib import Path
from edge_agent import Rule, tool

LOG, GATE = (Path(__file__).with_name(name) for name in ("watered.log", "gate"))

@tool(timeout_s=90)
def water(bed: int) -> None:
    '''Water a garden bed.'''
    with LOG.open("a") as log:
        log.write(f"{bed}\\n")
    if bed == 13:
        os.kill(os.getpid(), signal.SIGKILL)
    while not GATE.exists():
        time.sleep(0.01)

RULE = Rule("water", ["water bed {bed}"])
"""


@pytest.fixture(autouse=True)
def slow_garden(garden, home, aarhus):
    garden.write_text(SLOW_GARDEN)
    file = home / "settings.toml"
    file.write_text(f'packs = ["{garden}"]\n{file.read_text()}')


@pytest.fixture
def race(serve, garden, watered, eventually):
    """Sends the second reply while the change that the first confirmed is being made."""

    def run(order, second):
        http = serve()
        http.ask(order, session="s")
        with ThreadPoolExecutor() as pool:
            replies = [pool.submit(http.ask, "yes", session="s")]
            eventually(watered)
            replies.append(pool.submit(http.ask, second, session="s"))
            eventually(lambda: http.health()["load"]["in_flight"] == 2)
            garden.with_name("gate").touch()
            return http, replies[1].result()

    return run


@pytest.mark.parametrize("second", ["yes", "ok", "no"])
def test_the_loser_is_told_what_happened(race, watered, second):
    _, late = race("Water bed 1", second)
    assert watered() == ["1"] and "I watered bed 1" in late["text"]


@pytest.mark.parametrize("second", ["yes", "ok"])
def test_a_second_yes_does_not_approve_the_next_change_unseen(race, watered, second):
    http, late = race("Water bed 1, then water bed 2", second)
    assert watered() == ["1"] and "Shall I water bed 2?" in late["text"]
    http.ask("yes", session="s")
    assert watered() == ["1", "2"]


def test_after_a_crash_in_mid_change_it_may_have_happened(spawn, watered):
    _, http = spawn()
    http.ask("Water bed 13", session="s", level=2)
    with pytest.raises(httpx.TransportError):
        http.ask("yes", session="s", level=2)
    _, http = spawn()
    assert "may or may not have happened" in http.ask("yes", session="s", level=2)["text"]
    assert watered() == ["13"]
