"""Trains the decoder's adapter: `python -m training.decoder.recipe --help`."""

import argparse
import tempfile
import time
from pathlib import Path

from edge_agent.llm.catalogue import entry
from edge_agent.llm.convert import convert
from edge_agent.llm.engine import Weights
from edge_agent.llm.pull import base_folder
from edge_agent.llm.spelling import Speller
from training.decoder.curriculum import BROAD, BUILT_IN, TOOLS, curriculum
from training.decoder.trainer import train

ROUNDS = ((BROAD, 380_000, 1e-3), (TOOLS, 480_000, 7e-4))
"""Each round's mix, tokens and learning rate. A round goes on from the one before."""


def speller_of(base: Path) -> Speller:
    """Tokenize with llama.cpp itself, so that training sees the very tokens that decoding will."""
    with tempfile.TemporaryDirectory() as folder:
        convert(base, None, Path(folder) / "base.gguf")
        return Speller(Weights(Path(folder) / "base.gguf", vocabulary_only=True).tokenize)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the decoder's adapter. Run it again to resume.")
    parser.add_argument("folder", type=Path, help="where each round's adapter is written")
    parser.add_argument("--public", type=Path, help="a folder with questions/train and tool-calls/train")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    base, began = base_folder(entry("default")), time.monotonic()
    speller, tools, start = speller_of(base), [tool.name for tool in BUILT_IN], None

    def report(step: int, steps: int, loss: float) -> None:
        print(f"step {step}/{steps}  loss {loss:.3f}  {time.monotonic() - began:.0f} s", flush=True)

    for number, (mix, tokens, rate) in enumerate(ROUNDS, 1):
        if not (finished := options.folder / f"round-{number}.safetensors").exists():
            packs = curriculum(speller, tokens, number, options.public, mix)
            running = options.folder / "running.safetensors"
            train(base, packs, running, tools, start=start, learning_rate=rate, progress=report)
            running.rename(finished)
        start = finished
    print(f"Copy {start} to models/adapter.safetensors and run `edge-agent model pull`.")


if __name__ == "__main__":
    main()
