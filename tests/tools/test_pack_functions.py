"""An owner's rule function, `revision` or `close` that hangs or fails costs a note, and never the answer."""

import threading
from datetime import timedelta

import pytest

from edge_agent import Agent, Pack, Result, Rule, tool
from edge_agent.base import notices

RULE = Rule("tank_level", ["tank level"])


@tool(read_only=True)
def tank_level() -> int:
    """Read the tank level."""
    return 41


@pytest.mark.parametrize("role", ["rule", "revision"])
@pytest.mark.parametrize(("hangs", "cause"), [(True, "took over 0.2 s"), (False, "no probe")])
def test_the_question_is_still_answered(role, hangs, cause, monkeypatch):
    monkeypatch.setattr("edge_agent.reasoning.rules.owners._RULE_S", 0.2 if hangs else 60)
    monkeypatch.setattr("edge_agent.core.situation._REVISION_S", 0.2 if hangs else 60)
    released = threading.Event()

    def faulty(_):
        if hangs:
            released.wait()
        raise OSError("no probe")

    pack = Pack("tank", [tank_level], [RULE], revision=faulty if role == "revision" else None)
    try:
        with Agent(tools=[pack, Pack("odd", rules=[faulty] if role == "rule" else [])]) as agent:
            answers = [agent.run(text, level=2) for text in ("tank level", "Sing me a song")]
    finally:
        released.set()
    assert "41" in answers[0].text
    assert any(cause in note for answer in answers for note in answer.notes)


@pytest.mark.parametrize(("hangs", "cause"), [(True, "took over 0.2 s"), (False, "no probe")])
def test_the_other_packs_are_still_closed(hangs, cause, monkeypatch):
    monkeypatch.setattr("edge_agent.tools.loading.CLOSE_LIMIT_S", 0.2 if hangs else 60)
    released = threading.Event()

    def faulty():
        if hangs:
            released.wait()
        raise OSError("no probe")

    Agent(tools=[Pack("odd", close=faulty), Pack("tank", close=released.set)]).close()
    assert released.wait(60) and cause in notices.drain()[0]


def test_a_question_back_is_not_served_from_the_cache():
    @tool(read_only=True, fresh_for=timedelta(hours=1))
    def tank_level(tank: str = "") -> Result:
        """Read the tank level."""
        return Result(41) if tank else Result(None, "Which tank?", "needs_input", asks="tank")

    with Agent(tools=[Pack("tank", [tank_level], [RULE])]) as agent:
        assert agent.run("tank level", level=2).text == "Which tank?"
        assert not agent.run("tank level", level=2, session="a").cached
        assert "41" in agent.run("north", level=2, session="a").text
