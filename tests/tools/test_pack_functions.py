"""An owner's rule function or `revision` that hangs or fails costs a note, and never the answer."""

import threading

import pytest

from edge_agent import Agent, Pack, Rule, tool

RULE = Rule("tank_level", ["tank level"])


@tool(read_only=True)
def tank_level() -> int:
    """Read the tank level."""
    return 41


@pytest.mark.parametrize("role", ["rule", "revision"])
@pytest.mark.parametrize(("hangs", "cause"), [(True, "took over 0.2 s"), (False, "no probe")])
def test_the_question_is_still_answered(role, hangs, cause, monkeypatch):
    monkeypatch.setattr("edge_agent.reasoning.owners_rules._RULE_S", 0.2 if hangs else 60)
    monkeypatch.setattr("edge_agent.core.inquiry._REVISION_S", 0.2 if hangs else 60)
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
