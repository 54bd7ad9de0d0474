import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import DONE, Scripted, action

from edge_agent import EdgeAgentError
from edge_agent.base import notices
from edge_agent.cli import main
from edge_agent.tools.skills.files import load_skill

TEND = """\
---
name: tend
description: Tend a bed.
tools: [bed_moisture, water_bed, switch]
parameters:
  bed: integer
patterns: ["tend [bed] [{bed}]"]
steps:
  - tool: bed_moisture
    as: moisture
  - if: moisture >= 30
    say: "Bed {bed} is fine at {moisture}%."
  - tool: water_bed
    with: {minutes: 7, bed: {bed}}
  - tool: switch
    with: {device: fan, state: on}
---
"""
FREE = TEND[: TEND.index("steps:")].replace(", switch", "") + "---\nWater the bed only when it is dry.\n"


@pytest.fixture
def install(home):
    def write(text, encoding="utf-8"):
        (home / "skills").mkdir(parents=True, exist_ok=True)
        (home / "skills" / "tend.md").write_bytes(text.encode(encoding))

    return write


def test_listed_steps_need_no_model(agent_with, garden, install):
    install(TEND.replace("\n", "\r\n"), "utf-16")
    agent = agent_with(garden.pack)
    assert agent.run("Tend bed 2", level=2).text == "Bed 2 is fine at 55%."
    agent.run("Did you tend bed 1?", level=2, confirmed=True)
    agent.run("Tend bed 1", level=2, confirmed=True)
    assert garden.log == ["water 1 for 7", "fan on"]


def test_an_argument_and_two_confirmations_are_asked_for_in_turn(agent_with, garden, install):
    install(TEND)
    agent = agent_with(garden.pack)
    answers = [agent.run(text, level=2, session="s") for text in ("Tend bed", "1", "yes", "yes")]
    assert [answer.status for answer in answers] == ["needs_input"] * 3 + ["answered"]
    assert garden.log == ["water 1 for 7", "fan on"]


def test_allowing_a_skill_allows_its_changes_only_within_it(agent_with, garden, install):
    install(TEND)
    agent = agent_with(garden.pack, settings='allow = ["tend"]')
    assert [agent.run(text, level=2).status for text in ("Tend bed 1", "Water bed 2")] == [
        "answered",
        "needs_input",
    ]


def test_a_missing_value_stops_the_skill(agent_with, garden, install):
    install(TEND.replace("if: moisture", "if: moisture.level"))
    answer = agent_with(garden.pack).run("Tend bed 1", level=2, confirmed=True)
    assert (garden.log, answer.status) == ([], "no_data")
    assert "moisture.level" in answer.text


def test_without_steps_the_model_gets_the_instructions_and_only_the_declared_tools(
    agent_with, garden, install
):
    install(FREE)
    turns = (action("start_pump"), action("bed_moisture", bed=1), action("water_bed", bed=1) + DONE)
    model = Scripted(action("tend", bed=1) + DONE, *turns)
    answer = agent_with(garden.pack, model=model).run("Tend bed 1", confirmed=True)
    outside, inside, *_ = model.prompts
    assert "only when it is dry" not in repr(outside)
    assert inside.instructions == "Water the bed only when it is dry."
    assert [tool.name for tool in inside.tools] == ["bed_moisture", "water_bed"]
    assert (garden.log, answer.by) == (["water 1"], "model")


def test_without_steps_a_change_is_still_confirmed_and_told_if_the_model_dies(agent_with, garden, install):
    install(FREE)
    turns = (action("tend", bed=1) + DONE, action("water_bed", bed=1))
    agent = agent_with(garden.pack, model=Scripted(*turns * 2))
    assert agent.run("Tend bed 1", session="s", use_cache=False).status == "needs_input"
    answer = agent.run("yes", session="s", use_cache=False)
    assert garden.log == ["water 1"]
    assert "I watered bed 1." in answer.text


def test_without_steps_level_2_uses_the_rules_of_the_declared_tools(agent_with, garden, install):
    install(FREE.replace("tend [bed] [{bed}]", "water bed {bed}"))
    answer = agent_with(garden.pack).run("Water bed 3", level=2, confirmed=True)
    assert [step.tool for step in answer.steps] == ["water_bed", "tend"]


@pytest.mark.parametrize(
    ("old", "new", "line", "remedy"),
    [
        ("---\nname", "name", 1, "start with front matter"),
        ("Tend a bed.", "Tend: a bed.", 3, "Quote any text"),
        ("description", "descripton", 3, "Did you mean 'description'?"),
        ("name: tend", "name: weather", 2, "no tool has"),
        ("water_bed, s", "water_beds, s", 4, "Did you mean 'water_bed'?"),
        (", switch]", "]", 15, "add switch to `tools`"),
        ("integer", "int", 5, "Did you mean 'integer'?"),
        ("tend [bed]", "tend (bed", 7, "brackets"),
        (">= 30", "is high", 11, "write one condition"),
        ("{moisture}%", "{moist}%", 11, "Did you mean 'moisture'?"),
        ("minutes: 7", "minuts: 7", 14, "Did you mean 'minutes'?"),
        ("name: tend", "name: &a tend\nkeywords: [*a, *a]", 2, "aliases"),
        ("name: tend", "name: tend\nkeywords: " + "[" * 3000, 1, "too deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_skill_is_reported_by_line_while_the_rest_load(
    agent_with, garden, install, old, new, line, remedy
):
    install(TEND.replace(old, new))
    with notices.collect() as notes:
        agent = agent_with(garden.pack)
    agent.run("Water bed 1", level=2, confirmed=True)
    (note,) = notes
    assert f"tend.md, line {line}:" in note
    assert remedy in note
    assert garden.log == ["water 1"]


def test_a_mangled_skill_loads_or_is_refused_in_words(garden, tmp_path):
    tools, path = {tool.name: tool for tool in garden.pack.tools}, tmp_path / "skill.md"
    pieces = st.sampled_from(
        ["", "[", "{", "}", ": ", "- ", "\n", "1", "true", "{}", "[]", "? ", "!!x ", "\0"]
    )

    @settings(derandomize=True, deadline=None, max_examples=250, suppress_health_check=list(HealthCheck))
    @given(st.integers(0, len(TEND)), st.integers(0, 30), pieces)
    def check(start, length, piece):
        path.write_text(TEND[:start] + piece + TEND[start + length :])
        try:
            assert load_skill(path, tools).tools[0].tools
        except EdgeAgentError as error:
            assert "skill.md" in str(error)

    check()


def test_the_tools_command_lists_what_loads_and_what_is_broken(tmp_path, capsys):
    (good := tmp_path / "good.py").write_text(
        "from edge_agent import Rule, tool\n@tool\ndef ring(): ...\nR = Rule('rign', ['ring'])\n"
    )
    (bad := tmp_path / "bad.py").write_text("x = 1\ny = 1 / 0\n")
    (skill := tmp_path / "alarm.md").write_text(
        "---\nname: alarm\ndescription: Alarm.\ntools: [ring]\n---\nRing."
    )
    assert main(["tools"]) == 0
    assert "weather([place], [when]" in capsys.readouterr().out
    assert main(["tools", "--json", *(f"--tools={path}" for path in (good, bad, skill))]) == 1
    listed = json.loads(capsys.readouterr().out)
    assert [(row["name"], row["kind"]) for row in listed["tools"][-2:]] == [
        ("alarm", "skill"),
        ("ring", "tool"),
    ]
    assert "bad.py, line 2: ZeroDivisionError" in listed["broken"][0]
    assert "Did you mean 'ring'?" in listed["broken"][1]
