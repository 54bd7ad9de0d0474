"""`edge-agent tune` and the trainer, on a random two-layer network."""

import json
import random
import shlex
import time
from dataclasses import replace

import pytest
from small_models import gguf_of, tiny_base
from support import cli

pytest.importorskip("torch")
pytest.importorskip("llama_cpp")

import torch

from edge_agent import Call, Pack, tool
from edge_agent.cli import main
from edge_agent.errors import EdgeAgentError
from edge_agent.llm import catalogue
from edge_agent.llm.engine import Engine, Weights
from edge_agent.llm.spelling import Speller
from edge_agent.llm.transcript import TOOLS_KEY
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tuning import owner, trainer
from edge_agent.tuning.evaluation import Case
from edge_agent.tuning.network import Network
from edge_agent.weather.pack import PACK as WEATHER

SOURCE = '''
from edge_agent import tool

@tool(read_only=True)
def hive_weight(hive: int) -> int:
    """Weigh a beehive."""
    return 30
'''


@tool(read_only=True)
def hive_weight(hive: int) -> int:
    """Weigh a beehive."""


@tool
def order_queen(breed: str) -> None:
    """Order a queen bee."""


CASES = [
    Case(f"line {n}", f"How heavy is hive {n}?", (Call("hive_weight", {"hive": n}),)) for n in range(1, 21)
]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny_base(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def speller(base):
    return Speller(Weights(gguf_of(base, base / "plain.gguf"), vocabulary_only=True).tokenize)


@pytest.fixture(scope="module")
def course(speller):
    return owner.Course(speller, Toolbox([WEATHER], [Pack("bees", [hive_weight, order_queen])]))


@pytest.fixture(scope="module")
def packs(course):
    return course.packs(CASES, tokens=4000)


@pytest.fixture(scope="module")
def adapter(base, packs):
    trainer.train(base, packs * 2, base / "adapter.safetensors", ["weather"], learning_rate=1e-2)
    return base / "adapter.safetensors"


def network_of(base, adapter=None):
    network = Network(base)
    if adapter:
        network.load_adapter(adapter)
    return network


def test_held_out_examples_are_never_learnt():
    learnt, held = owner.split([*CASES, *(replace(case, text=case.text.upper()) for case in CASES)])
    assert (len(learnt), len(held)) == (32, 8)
    assert not {case.text.lower() for case in learnt} & {case.text.lower() for case in held}
    with pytest.raises(EdgeAgentError, match="at least 5"):
        owner.split(CASES[:4] * 3)


def test_examples_that_cannot_be_learnt_are_named(course):
    bad = [
        Case("line 21", "Weigh the hive by the gate", (Call("hive_weight", {"hive": 4}),)),
        Case("line 22", "Order a Buckfast queen", (Call("order_queen", {"breed": "Carniolan"}),)),
        Case("line 23", "Did I order a Buckfast queen?", (Call("order_queen", {"breed": "Buckfast"}),)),
    ]
    with pytest.raises(EdgeAgentError) as caught:
        course.check([*CASES, Case("line 0", "Weigh hive four", bad[0].calls), *bad])
    _, first, second, third = str(caught.value).split("\n")
    assert first.startswith("line 21: the hive 4 is not in the text")
    assert second.startswith("line 22: the breed 'Carniolan'")
    assert third.startswith("line 23: order_queen changes something")


def test_weather_is_replayed_within_the_budget(course, packs, speller):
    def count(phrase):
        return sum(
            str(list(speller.phrase(phrase)))[1:-1] in str(pack.tokens[len(pack.prefix) :]) for pack in packs
        )

    assert 2500 < sum(len(pack.tokens) for pack in packs) <= 4000
    assert count("How heavy is hive") >= 4 and count("weather") >= 2
    assert course.packs(CASES, tokens=4000) == packs


def test_training_lowers_the_loss(base, adapter, packs):
    with torch.no_grad():
        before, after = (sum(map(network_of(base, path), packs)) for path in (None, adapter))
    assert after < 0.7 * before


def test_an_interrupted_run_resumes_to_the_same_adapter(base, packs, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_STEPS", 1)
    packs, steps = (packs * 2)[:12], []

    def interrupt(step, *_):
        if step == 2:
            raise KeyboardInterrupt

    trainer.train(base, packs, tmp_path / "whole", [])
    with pytest.raises(KeyboardInterrupt):
        trainer.train(base, packs, tmp_path / "resumed", [], progress=interrupt)
    trainer.train(base, packs, tmp_path / "resumed", [], progress=lambda step, *_: steps.append(step))
    whole, resumed = (network_of(base, tmp_path / name).state_dict() for name in ("whole", "resumed"))
    assert steps == [2, 3] and all(torch.equal(whole[name], resumed[name]) for name in whole)
    assert not list(tmp_path.glob("*.checkpoint"))


def test_the_merged_file_chooses_as_the_network_does(base, adapter, packs, tmp_path):
    engine = Engine(Weights(gguf_of(base, tmp_path / "merged.gguf", adapter, "F16")), 1, 1024)
    tuned, untuned = network_of(base, adapter), network_of(base)
    choices = [(pack, choice) for pack in packs for choice in pack.choices if len(choice.allowed) <= 4]
    errors = {tuned: [], untuned: []}
    for pack, choice in random.Random(0).sample(choices, 12):
        branches = (0, pack.branches[choice.after])
        seen = [pack.tokens[n] for n in range(choice.after + 1) if pack.branches[n] in branches]
        logits = engine.evaluate(seen, {len(seen): choice.allowed}, time.monotonic() + 60)[len(seen)]
        merged = torch.tensor([logits[token] for token in choice.allowed]).softmax(0)
        for network, found in errors.items():
            with torch.no_grad():
                losses = [network(replace(pack, choices=[choice._replace(token=t)])) for t in choice.allowed]
            found.append((merged - (-torch.stack(losses)).exp()).abs().max())
    assert max(errors[tuned]) < 0.02 and max(errors[untuned]) > 0.2


def test_tune_builds_a_model_that_the_agent_can_use(base, adapter, tmp_path, monkeypatch, capsys):
    tiny = replace(catalogue.entry("default"), sha256=None, adapter=str(adapter))
    monkeypatch.setitem(catalogue.catalogue(), "default", tiny)
    monkeypatch.setenv("EDGE_AGENT_MODELS", str(tmp_path / "my models"))
    pack, file = tmp_path / "bees.py", tmp_path / "bees.jsonl"
    pack.write_text(SOURCE)
    rows = ({"text": case.text, "tool": "hive_weight", "args": case.calls[0].args} for case in CASES)
    file.write_text("\n".join(map(json.dumps, rows)))
    assert main(["tune", str(file), "--tools", str(pack), "--from", str(base), "--tokens", "2000"]) == 0
    lines = dict(line.split(": ", 1) for line in capsys.readouterr().out.splitlines() if ": " in line)
    assert (
        " of 4 right" in lines["Held-out examples before"]
        and " of 4 right" in lines["Held-out examples after"]
    )
    _, _, *options = shlex.split(lines["Try it"])
    built = tmp_path / "my models" / "bees-tuned.gguf"
    assert "hive_weight" in Weights(built, vocabulary_only=True).metadata(TOOLS_KEY).split(",")
    assert json.loads(cli("ask", "How heavy is hive 3?", "--json", *options).stdout)["by"] == "model"
