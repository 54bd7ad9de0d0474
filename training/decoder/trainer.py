"""The training loop: one pass over the packs, on every core, with checkpoints."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor

from edge_agent.base.files import publish
from training.decoder.network import Network
from training.decoder.packing import PackedRow

PACKS_PER_STEP = 4
_WARM_UP_STEPS = 12
_CHECKPOINT_STEPS = 20


def train(
    base: Path,
    packs: Sequence[PackedRow],
    target: Path,
    tools: Sequence[str],
    *,
    start: Path | None = None,
    learning_rate: float = 1e-3,
    progress: Callable[[int, int, float], None] = lambda step, steps, loss: None,
) -> None:
    """Write an adapter to `target`. An interrupted run on the same packs resumes from its checkpoint."""
    torch.manual_seed(0)
    # A thread for each pack beats threads within each small product, and a busy core stalls no other.
    torch.set_num_threads(1)
    network = Network(base)
    if start:
        network.load_adapter(start)
    parameters = list(network.parameters())
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    steps = [packs[n : n + PACKS_PER_STEP] for n in range(0, len(packs), PACKS_PER_STEP)]
    fingerprint = hashlib.sha256(str([pack.tokens for pack in packs]).encode()).hexdigest()[:8]
    checkpoint = target.with_suffix(f".{fingerprint}.checkpoint")
    first = _resume(checkpoint, network, optimizer)

    def gradients(pack: PackedRow) -> tuple[float, Sequence[Tensor]]:
        loss = network(pack)
        return loss.item(), torch.autograd.grad(loss, parameters)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, PACKS_PER_STEP)) as pool:
        for step in range(first, len(steps)):
            longest_first = sorted(steps[step], key=lambda pack: -len(pack.tokens))
            losses, parts = zip(*pool.map(gradients, longest_first), strict=True)
            for parameter, *shares in zip(parameters, *parts, strict=True):
                parameter.grad = torch.stack(shares).sum(0)
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.param_groups[0]["lr"] = learning_rate * _schedule(step, len(steps))
            optimizer.step()
            progress(step + 1, len(steps), sum(losses) / sum(len(pack.choices) for pack in steps[step]))
            if (step + 1) % _CHECKPOINT_STEPS == 0:
                partial = checkpoint.with_suffix(".partial")
                torch.save((step + 1, network.state_dict(), optimizer.state_dict()), partial)
                publish(partial, checkpoint)
                network.save_adapter(target, tools)
    network.save_adapter(target, tools)
    checkpoint.unlink(missing_ok=True)


def _schedule(step: int, steps: int) -> float:
    """Warm up, hold, then fall to nothing over the last 60%."""
    return min((step + 1) / min(_WARM_UP_STEPS, steps / 4), 1.0, (steps - step) / (0.6 * steps))


def _resume(checkpoint: Path, network: Network, optimizer: torch.optim.Optimizer) -> int:
    if not checkpoint.exists():
        return 0
    step, weights, moments = torch.load(checkpoint, weights_only=True)
    network.load_state_dict(weights)
    optimizer.load_state_dict(moments)
    return int(step)
