"""Trains the reader's adapter: `python -m training.recipe --help`."""

import argparse
import random
import time
from pathlib import Path

import torch

from edge_agent.llm.catalogue import entry
from edge_agent.llm.pull import base_folder
from edge_agent.tuning import validation
from edge_agent.tuning.batches import batches, keys
from edge_agent.tuning.markup import REPLAY, read_kits
from edge_agent.tuning.network import ReaderNetwork
from edge_agent.tuning.trainer import start_keys, train
from training import borrowed, public

ROUNDS = ((1700, 1e-3), (1800, 8e-4), (2400, 7e-4))
"""Each one's steps and learning rate."""
UNSEEN_LOGITS = 1.5
"""What did best on the held-out packs."""
LESSONS = (Path(__file__).with_name("lessons"), REPLAY)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the reader's adapter. Run it again to resume.")
    parser.add_argument("adapter", type=Path, help="the file to write")
    parser.add_argument("--public", type=Path, help="a folder with questions/train")
    options = parser.parse_args()
    files = sorted((path for folder in LESSONS for path in folder.glob("*.txt")), key=lambda path: path.name)
    kits = [kit for path in files for kit in read_kits(path)]
    taught = [kit for kit in kits if not validation.held_out(kit)] + list(borrowed.kits())
    torch.manual_seed(0)
    network, began = ReaderNetwork(base_folder(entry("reader")), keys()), time.monotonic()

    def report(step: int, steps: int, loss: float) -> None:
        print(f"step {step}/{steps}  loss {loss:.3f}  {time.monotonic() - began:.0f} s", flush=True)

    start_keys(network)
    pools = public.pools(options.public) if options.public else []
    for number, (steps, rate) in enumerate(ROUNDS, 1):
        if (finished := options.adapter.with_suffix(f".round-{number}")).exists():
            network.load_adapter(finished)
            continue
        course = batches(taught, pools, random.Random(number))
        train(network, course, steps, rate, options.adapter.with_suffix(".checkpoint"), report)
        network.save_adapter(finished, sure=1.0)
    network.favour_unseen_tools(UNSEEN_LOGITS)
    trials = list(validation.trials(network.reader(), list(filter(validation.held_out, kits))))
    network.save_adapter(options.adapter, sure := validation.sure_from(trials))
    print(f"Held out: {sum(trial.is_right for trial in trials)} of {len(trials)} right. Sure above {sure}.")
    print(f"Copy {options.adapter} to models/reader.safetensors and run `edge-agent model pull`.")


if __name__ == "__main__":
    main()
