"""Tools with no rules or keywords stay safe and clear even when the model chooses badly."""

from datetime import date
from typing import Annotated, Literal

import pytest
from pydantic import Field
from support import DONE, NOW, Scripted, action

from edge_agent import Agent, Pack, Rule, tool
from edge_agent.tools.effects import looks_read_only


@pytest.fixture
def log():
    return []


@pytest.fixture
def tools(log):
    @tool
    def start_mister(minutes: int) -> str:
        """Run the mister for some minutes."""
        log.append(f"mist {minutes}")
        return f"misting for {minutes} minutes"

    @tool
    def stop_mister() -> None:
        """Stop the mister."""
        log.append("stop")

    @tool(read_only=True)
    def hatch_locked() -> bool:
        """Tell whether the hatch is locked."""
        return False

    @tool
    def unlock_gate(gate: Literal["north", "south"]) -> str:
        """Unlock a gate."""
        log.append(f"unlock {gate}")
        return "ok"

    @tool
    def set_vent(percent: Annotated[int, Field(le=100)]) -> None:
        """Open the vent by a percentage."""

    @tool
    def book_sweep(day: date) -> None:
        """Book the chimney sweep."""

    @tool
    def cancel_picnic(town: str) -> None:
        """Cancel the picnic in a town."""
        log.append(f"cancel {town}")

    @tool
    def log_harvest(kilos: int) -> None:
        """Log a harvest."""
        log.append(f"harvest {kilos}")

    return [
        start_mister,
        stop_mister,
        hatch_locked,
        unlock_gate,
        set_vent,
        book_sweep,
        cancel_picnic,
        log_harvest,
    ]


def ask(tools, text, *turns):
    model = Scripted(*(turn + DONE for turn in turns))
    with Agent(tools=tools, model=model) as agent:
        return agent.run(text, now=NOW, confirmed=True), model


@pytest.mark.parametrize(
    "text",
    [
        "I started the mister yesterday",
        "I just ran the mister, for 5 minutes",
        "The mister is on",
        "mister is running",
        "Started the mister an hour ago",
        "Bob started the mister",
        "The mister in the shed runs for 5 minutes",
        "He said start the mister",
        "Thanks for starting the mister",
        "我昨天启动了喷雾",
        "喷雾开着",
        "喷雾已经启动了",
    ],
)
def test_a_report_changes_nothing(tools, log, text):
    answer, _ = ask(tools, text, action("start_mister", minutes=5))
    assert log == [] and answer.status in ("declined", "needs_input")


@pytest.mark.parametrize(
    "text",
    [
        "I'd like the mister on for 5 minutes",
        "The air is dry. Start the mister for 5 minutes.",
        "Make sure the mister is on for 5 minutes",
        "mister 5 min",
        "我想开5分钟喷雾",
        "把喷雾开5分钟",
    ],
)
def test_a_wish_or_a_terse_order_is_carried_out(tools, log, text):
    ask(tools, text, action("start_mister", minutes=5))
    assert log == ["mist 5"]


def test_a_statement_reaches_a_tool_that_records_or_has_a_pattern_for_it(tools, log):
    ask(tools, "I harvested 4 kilos", action("log_harvest", kilos=4))
    ask([Pack("shed", tools, [Rule("stop_mister", ["I'm leaving"])])], "I'm leaving")
    assert log == ["harvest 4", "stop"]


@pytest.mark.parametrize(
    ("text", "call"),
    [("stop the mister", "start_mister"), ("stop the music", "stop_mister"), ("停止音乐", "stop_mister")],
)
def test_a_change_that_the_words_rule_out_is_not_made(tools, log, text, call):
    assert ask(tools, text, action(call))[0].status == "needs_input" and log == []


@pytest.mark.parametrize(
    ("text", "call", "reply"),
    [
        ("Unlock the gate", action("unlock_gate", gate="north"), "Which gate: north or south?"),
        ("把门解锁", action("unlock_gate", gate="north"), "请问是哪个大门：北还是南？"),
        ("Unlock the south gate", action("unlock_gate", gate="south"), "Done: I unlocked the south gate."),
        ("Book the sweep for 30 February", action("book_sweep", day="30 February"), "On which day?"),
        ("Open the vent", action("set_vent"), "What percent?"),
        ("启动喷雾", action("start_mister"), "请问要多少分钟？"),
    ],
)
def test_what_was_not_said_is_asked_for(tools, text, call, reply):
    assert ask(tools, text, call)[0].text == reply


def test_without_the_model_an_order_says_what_it_lacks(tools, log):
    assert "takes a rule" in ask(tools, "stop the mister")[0].text and log == []


def test_a_value_out_of_range_is_explained(tools):
    assert "100" in ask(tools, "Open the vent 140%", *[action("set_vent", percent=140)] * 4)[0].text


def test_the_verdict_answers_the_question_as_it_was_put(tools):
    answer, _ = ask(tools, "Is the hatch unlocked?", action("hatch_locked"))
    assert (answer.text, answer.verdict) == ("The hatch is not locked.", True)


def test_a_condition_lends_its_place_to_a_bare_order(tools, log, aarhus):
    forecast = action("weather", place=["Aarhus"], when=["tomorrow"], subject="rain", ask="whether")
    ask(tools, "If it rains in Aarhus tomorrow, cancel the picnic", forecast, action("cancel_picnic"))
    assert log == ["cancel Aarhus"]


def test_a_confirmation_can_be_corrected_and_is_good_once(tools, log):
    with Agent(tools=tools, model=Scripted(*[action("start_mister", minutes=4) + DONE] * 5)) as agent:
        texts = ("Start the mister for 4 minutes", "no, make it 6", "yes", "yes")
        _, corrected, _, again = (agent.run(text, session="s") for text in texts)
    assert "for 6 minutes?" in corrected.text and "already settled" in again.text
    assert log == ["mist 6"]


def test_memory_is_safe_from_the_models_slips():
    keep = action("remember", fact="my bus is the 42") + DONE
    wrong = action("remember", fact="my bus is the 7") + DONE
    with Agent(model=Scripted(keep, wrong, DONE, DONE)) as agent:
        agent.run("Remember that my bus is the 42")
        assert agent.run("My bus was late").status != "answered"
        answer = agent.run("Which is my bus?")
    assert (answer.text, answer.by) == ("Your bus is the 42.", "rules")


@pytest.mark.parametrize(
    ("name", "description", "reads"),
    [
        ("HassTimerStatus", "Reports the status of timers", True),
        ("update_status", "This function updates a ticket's status", False),
        ("bell", "Rings the bell", False),
        ("call_option_price", "Price of a call option", True),
    ],
)
def test_a_callers_tool_is_judged_by_its_verbs(name, description, reads):
    assert looks_read_only(name, description) == reads
