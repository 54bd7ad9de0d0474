"""The reader's training loop, with checkpoints."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import torch

from edge_agent.base.files import publish
from edge_agent.language.text import as_words
from edge_agent.llm.model import ToolSpec
from edge_agent.llm.reader.reader import label_tokens
from edge_agent.llm.tensors import Safetensors
from edge_agent.tuning import owner
from edge_agent.tuning.batches import Batch
from edge_agent.tuning.loss import loss_of
from edge_agent.tuning.markup import Line
from edge_agent.tuning.network import ReaderNetwork

_WARM_UP_STEPS = 30
_CHECKPOINT_STEPS = 50
_HEADS_RATE = 2.5
"""The heads start from nothing, so they learn this much faster than the adapter."""


def start_keys(network: ReaderNetwork) -> None:
    """Point each built-in option at the meaning of its name, which a rare one has few lessons to find."""
    names = [as_words(key.rpartition("=")[2]) if "=" in key else "" for key in network.keys]
    with torch.no_grad():
        encoded = network([label_tokens(network.vocabulary, name) for name in names])
        means = torch.stack([encoded.states[span.start : span.stop].mean(0) for span in encoded.spans])
        named = torch.tensor([bool(name) for name in names])
        means = torch.nn.functional.normalize(means - means[named].mean(0)) * named[:, None]
        network.heads["keys/mean"][:-1] = 1.5 * means.T
        network.heads["tokens"][-1] = -3.0


def tune_further(
    base: Path,
    shipped: Path,
    target: Path,
    lines: Sequence[Line],
    tools: Sequence[ToolSpec],
    steps: int,
    progress: Callable[[int, int], None],
) -> None:
    """Go on from the shipped adapter with an owner's lessons, and write the result to `target`."""
    about = json.loads(Safetensors(shipped).metadata["reader"])
    network = ReaderNetwork(base, about["keys"])
    network.load_adapter(shipped)
    checkpoint = target.with_suffix(f".{zlib.crc32(repr((lines, tools, steps)).encode()):08x}.checkpoint")
    lessons = owner.course(lines, tools)
    train(network, lessons, steps, owner.LEARNING_RATE, checkpoint, lambda step, _, __: progress(step, steps))
    network.save_adapter(target, about["sure"])


def train(
    network: ReaderNetwork,
    batches: Iterator[Batch],
    steps: int,
    rate: float,
    checkpoint: Path,
    progress: Callable[[int, int, float], None],
) -> None:
    """An interrupted run resumes from `checkpoint`, so name that after the lessons."""
    groups = [{"params": list(network.layers.parameters())}, {"params": list(network.heads.parameters())}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    first = 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    for step, batch in enumerate(islice(batches, first, steps), first + 1):
        share = min(step / min(_WARM_UP_STEPS, steps / 4), 1.0, (steps + 1 - step) / (0.7 * steps))
        for group, factor in zip(optimizer.param_groups, (1.0, _HEADS_RATE), strict=True):
            group["lr"] = rate * factor * share
        torch.manual_seed(step)  # So that a resumed run adds the same noise.
        optimizer.zero_grad()
        loss = loss_of(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        progress(step, steps, loss.item())
        if step % _CHECKPOINT_STEPS == 0:
            partial = checkpoint.with_suffix(".partial")
            torch.save((step, network.state_dict(), optimizer.state_dict()), partial)
            publish(partial, checkpoint)
    checkpoint.unlink(missing_ok=True)
