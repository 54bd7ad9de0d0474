"""The built default model, end to end."""

import json
import os
import shutil
import signal
import threading
import time
from dataclasses import replace
from typing import Literal

import pytest
from support import NOW, cli

from edge_agent import Agent, Call, tool
from edge_agent.base.paths import Paths
from edge_agent.llm.catalogue import entry
from edge_agent.llm.model import Exchange, ModelUnavailable, Prompt, ToolSpec, Triple
from edge_agent.llm.process import LocalModel
from edge_agent.llm.seal import seal_of
from edge_agent.reasoning.protocol import parse

pytestmark = pytest.mark.usefixtures("aarhus")
UMBRELLA = "Should I pack an umbrella for tomorrow?"
WORDS = {"type": "array", "items": {"type": "string"}}
WEATHER = ToolSpec(
    "weather", "Weather forecast for places and times.", {"properties": {"place": WORDS, "when": WORDS}}
)


def default_model(model_path):
    return LocalModel(model_path, threads=1, reader=entry("reader").built_path(Paths.from_environment()))


@pytest.fixture(scope="module")
def model(model_path):
    model = default_model(model_path)
    yield model
    model.close()


def soon():
    return time.monotonic() + 120


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize(
    ("text", "place", "when", "says"),
    [
        (UMBRELLA, None, "tomorrow", "88%"),
        ("how warm does it get in aarhus on tuesday", "aarhus", "tuesday", "23"),
        ("后天最高多少度", None, "后天", "23"),
        ("周五成都下不下雨", "成都", "周五", "成都"),
    ],
)
def test_weather_questions(model, level, text, place, when, says):
    answer = Agent(model=model).run(text, now=NOW, level=level)
    found = answer.reports["weather"][0]
    assert (answer.by, answer.level, found["place_text"], found["when_text"]) == ("model", level, place, when)
    assert says in answer.text
    assert bool(answer.steps[0].thought) == (level == 0)


@pytest.mark.parametrize(
    "text", ["Play Singing in the Rain", "Book me a table in Oslo tomorrow", "给我唱首歌"]
)
def test_the_model_declines_the_rest(model, text):
    answer = Agent(model=model).run(text, now=NOW)
    assert (answer.status, answer.by, answer.steps) == ("declined", "model", ())


def test_a_tool_it_was_never_taught(model):
    @tool(read_only=True)
    def hive_weight(hive: int, yard: Literal["orchard", "meadow"]) -> float:
        """Weigh a beehive, in kilograms."""
        return {"orchard": 30, "meadow": 40}[yard] + hive

    agent = Agent(tools=[hive_weight], model=model)
    answer = agent.run("What is the weight of hive seven in the meadow?")
    assert (answer.by, answer.steps[0].observation) == ("model", 47)
    assert agent.run("What is the hive weight in the orchard?", session="s").status == "needs_input"
    assert agent.run("3", session="s").steps[0].observation == 33


@pytest.mark.parametrize(
    "draft",
    [
        Call("weather", {"place": ["rain"], "when": ["Bergen"]}),
        Call("weather", {"when": ["never"]}),
        Call("gone"),
    ],
)
def test_a_wrong_draft_never_changes_what_the_model_says(model, draft):
    prompt = Prompt("Any rain in Bergen on Friday?", (WEATHER,))
    output = model.complete(replace(prompt, draft=(draft,)), soon())
    assert parse(output).calls == parse(model.complete(prompt, soon())).calls
    assert parse(output).calls == (Call("weather", {"place": ["Bergen"], "when": ["Friday"]}),)


def test_the_context_cannot_overflow(model):
    lorem = "grey clouds drift over the quiet harbour " * 300
    crowd = tuple(ToolSpec(f"tool_{n}", lorem, {}) for n in range(40))
    prompt = Prompt(
        "Any rain in Bergen?",
        (WEATHER, *crowd),
        instructions=lorem,
        known=(lorem,) * 5,
        history=(Exchange(lorem, (), lorem),) * 50,
        steps=(Triple("", Call("tool_1"), lorem),) * 2,
    )
    assert not hasattr(parse(model.complete(prompt, soon())), "code")
    with pytest.raises(ModelUnavailable, match="budget"):
        model.complete(Prompt("雨雪风霜" * 400, (WEATHER,)), soon())


def test_killing_the_model_mid_question_costs_one_rung_and_it_comes_back(model_path):
    model = default_model(model_path)
    with Agent(model=model) as agent:
        assert agent.run("Rain today?", now=NOW).by == "model"
        victim = model.pid
        os.kill(victim, signal.SIGSTOP)  # So that the question is surely in flight when the kill comes.
        threading.Timer(0.5, os.kill, (victim, signal.SIGKILL)).start()
        answer = agent.run(UMBRELLA, now=NOW)
        assert (answer.by, answer.verdict, answer.notes) == ("rules", True, ("The model's process died.",))
        time.sleep(0.6)  # The back-off.
        assert agent.run(UMBRELLA, now=NOW).by == "model"
        assert model.pid != victim


def test_a_late_reply_is_never_taken_for_the_next_questions(model):
    model.complete(Prompt("Hello", (WEATHER,)), soon())
    os.kill(model.pid, signal.SIGSTOP)
    with pytest.raises(ModelUnavailable, match="time"):
        model.complete(Prompt("Rain in Oslo?", (WEATHER,)), time.monotonic() + 0.1)
    os.kill(model.pid, signal.SIGCONT)
    time.sleep(1)
    assert "Bergen" in model.complete(Prompt("Rain in Bergen?", (WEATHER,)), soon())


def test_the_decoder_alone_still_answers(model_path):
    with Agent(model=LocalModel(model_path, threads=1)) as agent:
        answer = agent.run("What is the weather in Aarhus tomorrow?", now=NOW)
    assert (answer.by, answer.reports["weather"][0]["precip_chance_pct"]) == ("model", 88)


@pytest.mark.parametrize("damage", ["missing", "truncated", "overwritten"])
def test_without_a_sound_model_the_rules_answer_and_say_what_to_do(model_path, no_models, damage):
    if damage != "missing":
        shutil.copy(seal_of(model_path), no_models)
        with open(shutil.copy(model_path, no_models), "r+b") as file:  # noqa: PTH123
            file.seek(60_000_000)
            file.truncate() if damage == "truncated" else file.write(b"\x11" * 99_000)
    done = cli("ask", UMBRELLA, "--now", NOW, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["by"], answer["verdict"]) == (0, "rules", True)
    assert "edge-agent model pull" in answer["notes"][0]


def test_a_model_that_is_not_there_is_named_in_the_remedy(no_models):
    unbuilt = cli("ask", UMBRELLA, "--json", "--model", "smollm2-360m")
    assert "`edge-agent model pull smollm2-360m`" in json.loads(unbuilt.stdout)["notes"][0]
    mistyped = cli("ask", UMBRELLA, "--model", "~nobody-here/chat.gguf")
    assert mistyped.returncode and "There is no model file" in mistyped.stderr


def test_the_command_line_answers_by_the_model_and_then_from_the_cache(model_path):
    first, second = (json.loads(cli("ask", UMBRELLA, "--now", NOW, "--json").stdout) for _ in range(2))
    assert [(answer["by"], answer["cached"]) for answer in (first, second)] == [
        ("model", False),
        ("model", True),
    ]
    assert first["weather"][0]["precip_chance_pct"] == 88
    assert cli("model", "path").stdout.strip() == str(model_path)


def test_pull_refuses_a_folder_with_other_weights(model_path, tmp_path):
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    done = cli("model", "pull", "--from", tmp_path, EDGE_AGENT_MODELS=str(tmp_path / "models"))
    assert done.returncode == 1
    assert "is not revision" in done.stderr
    assert not list(tmp_path.glob("models/*.gguf"))
