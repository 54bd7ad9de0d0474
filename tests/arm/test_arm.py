"""The product on emulated ARM processors, which scripts/arm_box.py makes. Timings here mean nothing."""

import filecmp
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import NOW

ARM = Path(__file__).resolve().parents[2] / "build" / "arm"
A53, A76 = (ARM / name / "bin" / "python" for name in ("cortex-a53", "cortex-a76"))
QUESTIONS = ("Do I need an umbrella tomorrow?", "How warm will Aarhus be on Tuesday?", "奥胡斯后天热不热")
COMPARED = ("text", "status", "verdict", "language", "level", "by", "weather")

on_both = pytest.mark.parametrize("python", [A53, A76], ids=["cortex-a53", "cortex-a76"])


def run(python, *words, stdin=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run([python, *words], input=stdin, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def answers(python, level, questions=QUESTIONS, **variables):
    lines = "\n".join(json.dumps({"text": text, "now": NOW}) for text in questions)
    words = ("-m", "edge_agent", "ask", "--batch", "-", "--no-cache", "--level", str(level))
    return [json.loads(line) for line in run(python, *words, stdin=lines, **variables).splitlines()]


def essence(answer):
    return {key: answer[key] for key in COMPARED} | {
        "calls": [(s["tool"], s["args"]) for s in answer["steps"]]
    }


@pytest.fixture(autouse=True)
def patience(aarhus, home):
    (home / "settings.toml").write_text('home = "Aarhus"\ndeadline_s = 3000\n')


@on_both
def test_a_child_process_runs_on_the_same_emulated_processor(python):
    child = (
        "import platform, llama_cpp; llama_cpp.llama_backend_init();"
        "print(platform.machine(), llama_cpp.llama_print_system_info())"
    )
    said = run(python, "-c", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])")
    assert said.startswith("aarch64") and "NEON = 1" in said
    assert ("DOTPROD = 1" in said) == (python == A76)


@on_both
@pytest.mark.parametrize(("level", "by"), [(0, "model"), (2, "rules")])
def test_the_answers_are_the_hosts(python, level, by, model_path):
    emulated = answers(python, level)
    assert [(answer["by"], answer["status"]) for answer in emulated] == [(by, "answered")] * len(QUESTIONS)
    assert list(map(essence, emulated)) == list(map(essence, answers(sys.executable, level)))


def test_a_pi_5_build_on_an_older_board_costs_only_the_model(model_path):
    (libraries,) = A76.parents[1].glob("lib/*/site-packages/llama_cpp/lib")
    (answer,) = answers(A53, 0, QUESTIONS[:1], LLAMA_CPP_LIB_PATH=libraries)
    assert answer["by"] == "rules" and "88%" in answer["text"]
    assert "died" in " ".join(answer["notes"])


def test_the_models_built_on_arm_are_the_hosts(model_path, tmp_path):
    from edge_agent.base.paths import Paths
    from edge_agent.llm.catalogue import entry
    from edge_agent.llm.pull import base_folder

    for part in entry("default").parts:
        base_folder(part)
    run(A53, "-m", "edge_agent", "model", "pull", EDGE_AGENT_MODELS=tmp_path, HF_HUB_OFFLINE=1)
    for built in (part.built_path(Paths.from_environment()) for part in entry("default").parts):
        assert filecmp.cmp(tmp_path / built.name, built, shallow=False)
