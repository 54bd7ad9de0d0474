"""`eval` and `tune`."""

import argparse
import json
import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from edge_agent.base.paths import how_to_install
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.types import LEVELS, Call

if TYPE_CHECKING:
    from edge_agent.core.turn import Core
    from edge_agent.llm.catalogue import CatalogueEntry
    from edge_agent.tuning.evaluation import Case, Grade


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help='lines of {"text", "tool", "args"}')
    parser.add_argument(
        "--tools", action="append", default=[], type=Path, metavar="FILE.py", help="load a pack"
    )
    if command == "eval":
        parser.add_argument("--model", help="a catalogue name, a GGUF file or an OpenAI-compatible URL")
        parser.add_argument("--level", type=int, choices=LEVELS, default=0, help="the rung to score")
        parser.add_argument("--min", type=float, default=0, metavar="PERCENT", help="exit 1 below this score")
    else:
        parser.add_argument("--output", type=Path, metavar="FILE.gguf", help="where to put the tuned model")
        parser.add_argument("--tokens", type=int, metavar="N", help="how much to train, the replay included")
        parser.add_argument(
            "--from", dest="source", type=Path, metavar="FOLDER", help="the base's files, not the hub's"
        )
    parser.set_defaults(run=score if command == "eval" else tune)


def score(options: argparse.Namespace) -> int:
    from edge_agent.tuning.evaluation import evaluate, read_cases

    with closing(_core(options.tools, options.model)) as core:
        grades = []
        for grade in evaluate(core, read_cases(options.file, core.toolbox), options.level):
            grades.append(grade)
            if not grade.right:
                print(_miss(grade), end="\n\n", flush=True)
    print(f"Level {options.level}: {_figure(grades)}")
    return int(100 * _right(grades) < options.min * len(grades))


def tune(options: argparse.Namespace) -> None:
    from edge_agent.llm.catalogue import entry

    if missing := [name for name in ("torch", "safetensors", "gguf", "llama_cpp") if not find_spec(name)]:
        raise EdgeAgentError(f"Tuning needs {missing[0]}. {how_to_install('tune')}")
    if options.tokens is not None and options.tokens <= 0:
        raise EdgeAgentError("--tokens must be above 0. Leave it out to have it fitted to the examples.")
    with closing(_core(options.tools, "default")) as core:
        target = options.output or core.settings.paths.models / f"{options.file.stem}-tuned.gguf"
        if target.suffix.lower() != ".gguf":
            raise EdgeAgentError(f"{target} does not end in .gguf. Name the model's file after --output.")
        _tune(core, entry("reader"), target.absolute(), options)
    packs = [word for path in options.tools for word in ("--tools", str(path))]
    model = str(target.absolute())
    print(f"Try it:  {shlex.join(['edge-agent', 'chat', '--model', model, *packs])}")
    print(f"Keep it: {shlex.join(['edge-agent', 'config', 'set', 'model', model])}")


def _tune(core: "Core", shipped: "CatalogueEntry", target: Path, options: argparse.Namespace) -> None:
    from edge_agent.cli.progress import progress_bar
    from edge_agent.llm.catalogue import entry
    from edge_agent.llm.pull import base_folder, install, pull
    from edge_agent.llm.reader.convert import convert_reader
    from edge_agent.reasoning.model_clauses import specs
    from edge_agent.tuning import owner
    from edge_agent.tuning.evaluation import read_cases

    cases, tools = read_cases(options.file, core.toolbox), specs(core.toolbox)
    learnt, held_out = owner.split(cases)
    owner.lines_of(cases, tools)  # Refuses a bad example before any time is spent.
    if not entry("default").built_path(core.settings.paths).exists():
        raise EdgeAgentError("The default model is not built yet. Run `edge-agent model pull` first.")
    source = options.source and options.source / shipped.name
    base, adapter = base_folder(shipped, source), _writable(target).with_suffix(".safetensors")
    if not (untuned := shipped.built_path(core.settings.paths)).exists():
        pull(shipped, core.settings.paths, source)
    before = _grades(core, untuned, held_out)
    print(f"Held-out examples before: {_figure(before)}")
    steps = -(-options.tokens // owner.TOKENS_PER_STEP) if options.tokens else owner.steps_for(len(learnt))
    print(f"Training on {len(learnt)} examples and a replay, in {steps} steps.")
    print("If it is interrupted, the same command goes on from the last checkpoint.", flush=True)

    from edge_agent.tuning.trainer import tune_further

    assert shipped.adapter_path
    with progress_bar("Training") as advance:
        tune_further(
            base, shipped.adapter_path, adapter, owner.lines_of(learnt, tools), tools, steps, advance
        )
    with progress_bar("Building") as advance:
        install(target, lambda partial: convert_reader(base, adapter, partial, shipped.quantization, advance))
    after = _grades(core, target, held_out)
    print("".join(f"{_miss(grade)}\n\n" for grade in after if not grade.right), end="")
    print(f"Held-out examples after: {_figure(after)}")
    if _right(after) < _right(before):
        print("That is worse than before. Add more varied examples, or stay with the default model.")


def _core(tools: Sequence[Path], model: str | None) -> "Core":
    from edge_agent.core.turn import Core

    for path in tools:
        if not path.is_file():
            raise EdgeAgentError(f"There is no file {path}. Check the path after --tools.")
    return Core.assemble(Settings.load(), tools, model)


def _writable(target: Path) -> Path:
    """Find out before the training, not after it."""
    from edge_agent.base.files import write_atomically

    write_atomically(probe := target.with_suffix(".partial"), b"")
    probe.unlink()
    return target


def _grades(core: "Core", model: Path, cases: Sequence["Case"]) -> list["Grade"]:
    from edge_agent.llm.choice import open_model
    from edge_agent.tuning.evaluation import evaluate

    with closing(open_model(core.settings, str(model))) as opened:
        return list(evaluate(replace(core, model=opened), cases, level=0))


def _right(grades: Sequence["Grade"]) -> int:
    return sum(grade.right for grade in grades)


def _figure(grades: Sequence["Grade"]) -> str:
    return f"{_right(grades)} of {len(grades)} right ({_right(grades) / len(grades):.1%})"


def _miss(grade: "Grade") -> str:
    why = grade.handed_down
    got = _shown(grade.made) if why is None else f"no answer from the model. {why}"
    return f"{grade.case.where}: {grade.case.text}\n  wanted {_shown(grade.wanted)}\n  got    {got}"


def _shown(calls: Sequence[Call]) -> str:
    return "; ".join(f"{c.tool} {json.dumps(c.args, ensure_ascii=False)}" for c in calls) or "no tool"
