"""A yes is spent once."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from support import NOW

from edge_agent import Agent, Pack, Rule, tool


@pytest.fixture
def log():
    return []


@pytest.fixture
def shed(log):
    @tool
    def start_pump() -> None:
        """Start the pump."""
        log.append("pump")

    @tool(read_only=True)
    def tank_level() -> int:
        """Read the tank level, in percent."""
        return 35

    return Pack("shed", [start_pump, tank_level], [Rule("start_pump", ["start the pump", "启动水泵"])])


@pytest.fixture
def say(shed):
    with Agent(tools=[shed]) as agent:
        yield lambda *texts, now=NOW: [agent.run(text, now=now, level=2, session="s") for text in texts][-1]


def test_a_repeated_yes_is_told_the_outcome(say, log):
    again = say("Start the pump", "yes", "ok")
    assert log == ["pump"] and "already settled" in again.text and "started the pump" in again.text


def test_a_late_no_is_not_told_that_nothing_changed(say):
    assert "started the pump" in say("Start the pump", "yes", "no").text


@pytest.mark.parametrize(
    "reply", ["thanks", "谢谢", "please", "great", "yes?", "yes but not now", "yes, stop it"]
)
def test_only_a_yes_confirms(say, log, reply):
    say("Start the pump", reply)
    assert log == []


def test_a_question_in_between_keeps_the_confirmation_waiting(say, log):
    aside = say("Start the pump", "What is the tank level?")
    assert aside.awaits_confirmation and aside.text.startswith("The tank level is 35%. I am still waiting")
    say("thanks", "yes")
    assert log == ["pump"]


@pytest.mark.parametrize("between", ["no", "don't start the pump"])
def test_a_refusal_ends_it(say, log, between):
    say("Start the pump", between, "yes")
    assert log == []


def test_it_lapses_after_ten_minutes(say, log):
    say("Start the pump")
    say("yes", now="2026-07-26T09:11+02:00")
    assert log == []


def test_two_agents_on_one_home_share_the_one_yes(log):
    began, finish = Event(), Event()

    @tool(timeout_s=60)
    def start_pump() -> None:
        """Start the pump."""
        log.append("pump")
        began.set()
        finish.wait(60)

    pack = Pack("shed", [start_pump], [Rule("start_pump", ["start the pump"])])
    with Agent(tools=[pack]) as one, Agent(tools=[pack]) as other, ThreadPoolExecutor() as pool:
        one.run("Start the pump", level=2, session="s")
        first = pool.submit(one.run, "yes", level=2, session="s")
        assert began.wait(60)
        second = pool.submit(other.run, "ok", level=2, session="s")
        finish.set()
        assert first.result().text in second.result().text
    assert log == ["pump"]
