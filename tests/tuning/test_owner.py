"""`edge-agent tune` and the trainer, on the real reader."""

import json
import shlex
from dataclasses import replace
from itertools import islice

import pytest
from support import cli

from edge_agent import Call
from edge_agent.cli import main
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.catalogue import entry
from edge_agent.llm.model import ToolSpec
from edge_agent.tuning import owner
from edge_agent.tuning.evaluation import Case

SOURCE = '''
from edge_agent import tool

@tool(read_only=True)
def hive_weight(hive: int) -> int:
    """Weigh a beehive."""
    return 30
'''
TOOLS = [
    ToolSpec(
        "hive_weight", "Weigh a beehive.", {"properties": {"hive": {"type": "integer"}}}, read_only=True
    ),
    ToolSpec("order_queen", "Order a queen bee.", {"properties": {"breed": {"type": "string"}}}),
]
CASES = [
    Case(f"line {n}", f"Zorble the plinth {n}", (Call("hive_weight", {"hive": n}),)) for n in range(1, 21)
]


@pytest.fixture(scope="module")
def base(model_path):
    pytest.importorskip("torch")
    from edge_agent.llm.pull import base_folder

    return base_folder(entry("reader"))


def test_held_out_examples_are_never_learnt():
    learnt, held = owner.split([*CASES, *(replace(case, text=case.text.upper()) for case in CASES)])
    assert (len(learnt), len(held)) == (32, 8)
    assert not {case.text.lower() for case in learnt} & {case.text.lower() for case in held}
    with pytest.raises(EdgeAgentError, match="at least 5"):
        owner.split(CASES[:4] * 3)


def test_an_example_becomes_a_lesson_with_a_clause_for_each_call():
    calls = (Call("hive_weight", {"hive": 4}), Call("order_queen", {"breed": "buckfast"}))
    (line,) = owner.lines_of([Case("line 1", "Weigh hive four and order a Buckfast queen", calls)], TOOLS)
    copied = [{name: line.text[slice(*at[0])] for name, at in part.words.items()} for part in line.parts]
    assert copied == [{"hive": "four"}, {"breed": "Buckfast"}]


def test_examples_that_cannot_be_learnt_are_named():
    bad = [
        Case("line 21", "Weigh the hive by the gate", (Call("hive_weight", {"hive": 4}),)),
        Case("line 22", "Order a Buckfast queen", (Call("order_queen", {"breed": "Carniolan"}),)),
    ]
    with pytest.raises(EdgeAgentError) as caught:
        owner.lines_of([*CASES, *bad], TOOLS)
    _, first, second = str(caught.value).split("\n")
    assert first.startswith("line 21: the hive 4 is not in the text")
    assert second.startswith("line 22: the breed 'Carniolan'")


def test_weather_and_other_packs_are_replayed_the_same_way_each_time():
    lines = owner.lines_of(CASES, TOOLS)
    (own, other), again = (list(islice(owner.course(lines, TOOLS), 2)) for _ in range(2))
    assert {part.tool for line in own.lines for part in line.parts} == {"hive_weight", "weather"}
    assert "hive_weight" not in {tool.name for tool in other.tools}
    assert [own, other] == again


def test_an_interrupted_run_resumes_to_the_same_adapter(base, tmp_path, monkeypatch):
    from safetensors.torch import load_file

    from edge_agent.tuning import trainer

    monkeypatch.setattr(trainer, "_CHECKPOINT_STEPS", 1)
    steps = []

    def tune(name, progress):
        lines = owner.lines_of(CASES, TOOLS)
        trainer.tune_further(base, entry("reader").adapter_path, tmp_path / name, lines, TOOLS, 3, progress)

    def interrupt(step, _):
        if step == 2:
            raise KeyboardInterrupt

    tune("whole", lambda *_: None)
    with pytest.raises(KeyboardInterrupt):
        tune("resumed", interrupt)
    tune("resumed", lambda step, _: steps.append(step))
    whole, resumed = (load_file(tmp_path / name) for name in ("whole", "resumed"))
    assert steps == [2, 3] and all(whole[name].equal(resumed[name]) for name in whole)
    assert not list(tmp_path.glob("*.checkpoint"))


def test_tune_teaches_words_that_the_default_does_not_know(base, tmp_path, capsys):
    pack, file, built = tmp_path / "bees.py", tmp_path / "bees.jsonl", tmp_path / "my models" / "bees.gguf"
    pack.write_text(SOURCE)
    rows = ({"text": case.text, "tool": "hive_weight", "args": case.calls[0].args} for case in CASES)
    file.write_text("\n".join(map(json.dumps, rows)))
    assert main(["tune", str(file), "--tools", str(pack), "--output", str(built), "--tokens", "14000"]) == 0
    lines = dict(line.split(": ", 1) for line in capsys.readouterr().out.splitlines() if ": " in line)
    assert lines["Held-out examples after"].startswith("4 of 4")
    assert not lines["Held-out examples before"].startswith("4 of 4")
    _, _, *options = shlex.split(lines["Try it"])
    for text, tool in (("Zorble the plinth 33", "hive_weight"), ("Will it rain in Oslo?", "weather")):
        answer = json.loads(cli("ask", text, "--json", *options).stdout)
        assert (answer["by"], answer["steps"][0]["tool"]) == ("model", tool)
