"""Trains the default adapter: `python -m edge_agent.tuning.recipe --help`."""

import argparse
import tempfile
import time
from pathlib import Path

from edge_agent.llm.catalogue import entry
from edge_agent.llm.convert import convert
from edge_agent.llm.engine import Weights
from edge_agent.llm.pull import base_folder
from edge_agent.llm.spelling import Speller
from edge_agent.tuning.curriculum import BUILT_IN, curriculum
from edge_agent.tuning.trainer import train


def speller_of(base: Path) -> Speller:
    """Tokenize with llama.cpp itself, so that training sees the very tokens that decoding will."""
    with tempfile.TemporaryDirectory() as folder:
        convert(base, None, Path(folder) / "base.gguf")
        return Speller(Weights(Path(folder) / "base.gguf", vocabulary_only=True).tokenize)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the default adapter.")
    parser.add_argument("target", type=Path, help="the adapter file to write")
    parser.add_argument("--public", type=Path, help="a folder with questions/train and tool-calls/train")
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--tokens", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--learning-rate", type=float, default=1e-3)
    options = parser.parse_args()
    base = base_folder(entry("default"))
    packs = curriculum(speller_of(base), options.tokens, options.seed, options.public)
    began = time.monotonic()

    def report(step: int, steps: int, loss: float) -> None:
        print(f"step {step}/{steps}  loss {loss:.3f}  {time.monotonic() - began:.0f} s", flush=True)

    tools = [tool.name for tool in BUILT_IN]
    train(
        base,
        packs,
        options.target,
        tools,
        start=options.start,
        learning_rate=options.learning_rate,
        progress=report,
    )


if __name__ == "__main__":
    main()
