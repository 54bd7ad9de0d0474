"""The release's example packs, and the calls in its docs/interface.md and docs/tools.md."""

import io
import json
import runpy
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from edge_agent import (
    Agent,
    Answer,
    Call,
    Context,
    EdgeAgentError,
    Failed,
    Faq,
    Handoff,
    Pack,
    Result,
    Rule,
    Step,
    Tool,
    tool,
)

HERE = Path(__file__).parent
BARRELS = HERE / "files" / "barrels.py"
NOW = "2026-07-26T09:00+02:00"
ANSWER_FIELDS = {
    *("text", "status", "verdict", "language", "level", "by", "cached", "trace_id", "elapsed_ms"),
    *("phases_ms", "steps", "weather", "tool_calls", "handoff", "notes"),
}
STEP_FIELDS = {"thought", "tool", "args", "observation", "error", "cached", "elapsed_ms"}
TRIP = "Check the weather in Hangzhou, the fare from Shanghai to Hangzhou, and a hotel there under 400"

pytestmark = pytest.mark.usefixtures("new_home")


@pytest.fixture(params=[0, 2], ids=["model", "rules"])
def level(request):
    if request.param == 0:
        request.getfixturevalue("model_path")
    return request.param


EXAMPLES = {
    "shop": {
        "Where is my order A-1002?": "Leeds depot",
        "Refund order A-1001": "I refunded $59",
        "Refund order A-1004": "over 30 days old",
        "给订单A-1005退款": "已退款 28 元",
        "Cancel order A-1002": "left the warehouse",
        "What is your warranty policy?": "2 years",
    },
    "travel": {"Find a hotel in Nanjing under 300 and book it": "I booked a room at Plum Lodge", TRIP: "¥73"},
    "repair": {"Repair D-100": "passed", "Repair device D-200": "MT-42"},
    "access": {
        "Give E-103 access to payroll": "does not work here",
        "Give E-102 access to payroll": "training of E-102 has expired",
        "Give E-101 access to production": "a manager must approve",
        "Give E-101 access to the wiki": "E-101 now has access to wiki",
    },
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_pack(name, level):
    with Agent(tools=[HERE / "examples" / name / f"{name}.py"]) as agent:
        texts = {
            question: agent.run(question, level=level, confirmed=True).text for question in EXAMPLES[name]
        }
    assert {question: text for question, text in texts.items() if EXAMPLES[name][question] not in text} == {}


def test_a_skill_hands_off(ask):
    shop = HERE / "examples" / "shop" / "shop.py"
    assert ask("--level", 2, "--tools", shop, "My order A-1005 never arrived")["handoff"] is True


def test_the_first_tool_of_the_manual(run, level):
    said = run("ask", "--level", level, "--tools", BARRELS, "How full is rain barrel 2?")
    assert said == "Rain barrel 2 is 38% full.\n"
    assert "barrel_level" in run("tools", "--tools", BARRELS, "--json")


def test_the_check_of_the_manual(ask, new_home, level):
    rule = '[[rule]]\ntool = "run_sprinkler"\npatterns = ["run the sprinkler for {minutes} minutes"]'
    (new_home / "rules.toml").write_text(rule)
    refused, made = (
        ask("--level", level, "--tools", BARRELS, "--yes", f"Run the sprinkler for {minutes} minutes")
        for minutes in (30, 10)
    )
    assert "The limit is 20 minutes." in refused["text"]
    assert [step["args"] for step in made["steps"] if step["tool"] and not step["error"]] == [{"minutes": 10}]


@pytest.mark.parametrize("mode", ["react", "plan"])
def test_every_flag_of_ask_and_every_field_of_its_answer(ask, mode):
    flags = ("--level", 2, "--session", "s", "--user", "jo", "--no-cache", "--model", "default", "--yes")
    answer = ask(*flags, "--tools", BARRELS, "--mode", mode, "How full is rain barrel 1?")
    assert answer.keys() >= ANSWER_FIELDS and answer["steps"][-1].keys() >= STEP_FIELDS
    assert (answer["status"], answer["by"], answer["language"]) == ("answered", "rules", "en")
    assert "72%" in answer["text"]


def test_trace_batch_research_and_chat(run, ask, tmp_path, monkeypatch):
    assert "barrel_level" in run(
        "ask", "--level", 2, "--trace", "--tools", BARRELS, "How full is rain barrel 1?"
    )
    lines = [{"text": "What is 6 * 7?", "now": NOW, "session": "s", "user": "jo"}, {"text": "3加4等于几"}]
    (batch := tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, lines)))
    first, second = map(json.loads, run("ask", "--level", 2, "--batch", batch).splitlines())
    assert "42" in first["text"] and "7" in second["text"] and second["language"] == "zh"
    shop = HERE / "examples" / "shop" / "shop.py"
    assert (
        "30 days"
        in ask("--level", 2, "--mode", "research", "--tools", shop, "What is your return policy?")["text"]
    )
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"What is 6 * 7?\n")))
    assert "42" in run("chat", "--level", 2)


def test_the_python_example(new_home):
    for make in (Agent, lambda: Agent.from_config(new_home / "settings.toml")):
        with make() as agent:
            answer = agent.run("What is 15% of 80?")
        assert isinstance(answer, Answer) and "12" in answer.final_answer
        step = next(step for step in answer.step_log if step.tool)
        assert isinstance(step, Step) and step.args and "12" in str(step.observation)
        assert answer.to_json().keys() >= ANSWER_FIELDS


def test_every_argument_of_run():
    barrel_level = runpy.run_path(str(BARRELS))["barrel_level"]
    assert isinstance(barrel_level, Tool)
    given = {"session": "s", "user": "jo", "level": 2, "use_cache": False, "confirmed": True, "mode": "react"}
    with Agent(tools=[barrel_level], model="default") as agent:
        assert "38%" in agent.run("How full is rain barrel 2?", **given).text
        answer = agent.run("Will it rain in Oslo tomorrow?", now=datetime.fromisoformat(NOW), **given)
        assert answer.reports["weather"][0]["start"] == "2026-07-27T00:00:00+02:00"
        with pytest.raises(EdgeAgentError):
            agent.run("Hello", level=7)


@pytest.fixture
def shed():
    """An agent whose pack uses each option of `tool` and returns each kind of value."""
    tries = []

    @tool(
        read_only=True,
        name="lamp_hours",
        keywords=["bulb"],
        retries=1,
        timeout_s=30,
        fresh_for=timedelta(hours=1),
        say={"en": "{hours} hours.", "zh": "{hours}小时。"},
    )
    def flaky() -> dict:
        """Read how long the lamp has burned."""
        tries.append(None)
        if len(tries) == 1:
            raise OSError("The bus was busy.")
        return {"hours": 40 + len(tries)}

    @tool(read_only=True)
    def outcome(kind: str, context: Context) -> object:
        """Give an outcome."""
        seen = f"{context.user} {context.language} {context.now:%H:%M} {context.question}"
        return {
            "result": lambda: Result({"dry": True}, "Quite dry.", status="answered", verdict=True),
            "failure": lambda: Failed("NO_PROBE", "Plug the probe in."),
            "handoff": lambda: Handoff("it needs a plumber."),
            "context": lambda: Result({**context.state, **context.profile}, seen),
            "nested": lambda: context.call(Call("lamp_hours")),
        }[kind]()

    def by_function(context):
        return [Call("lamp_hours")] if context.question.startswith(("Lamp report", "灯的报告")) else []

    rules, faq = [Rule("outcome", ["outcome {kind}"]), by_function], [Faq(["Whose shed is it?"], "Ours.")]
    with Agent(tools=[Pack("shed", [flaky, outcome], rules, faq)]) as agent:
        yield lambda text, **more: agent.run(text, **{"level": 2} | more)


def test_the_options_of_a_tool(shed):
    assert [shed(text).text for text in ("Lamp report", "Lamp report again")] == ["42 hours."] * 2
    assert shed("灯的报告").text.endswith("小时。")
    assert shed("Whose shed is it?", level=3).text == "Ours."


def test_what_a_tool_may_return_and_see(shed):
    result = shed("Outcome result")
    assert (result.text, result.verdict) == ("Quite dry.", True)
    assert "Plug the probe in." in shed("Outcome failure").text
    assert shed("Outcome handoff").handoff
    assert "42" in shed("Outcome nested").text
    seen = shed("Outcome context", user="jo", now=datetime.fromisoformat(NOW)).text
    assert seen == "jo en 09:00 Outcome context"
