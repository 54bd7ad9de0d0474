"""The encoder with a low-rank adapter and the reader's heads, written for training on a CPU."""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from edge_agent.base.files import publish
from edge_agent.llm.reader.convert import FUSED, embedding_blocks, kept_pieces
from edge_agent.llm.reader.format import READER_VERSION
from edge_agent.llm.reader.heads import SHARPNESS, WIDTH, Array, Heads, shapes
from edge_agent.llm.reader.pieces import Vocabulary
from edge_agent.llm.reader.reader import Reader
from edge_agent.llm.reader.scores import Encoded
from edge_agent.llm.tensors import Safetensors

RANK = 32
SCALE = 2.0
_ATTENTION_HEADS = 12
_EPSILON = 1e-12
_DROPOUT = 0.1
_ATTENTION_GROUPS = 3
"""Texts of like length attend together, so that little is padded."""


class LowRank(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias
        self.down = nn.Parameter(torch.empty(RANK, weight.shape[1]).uniform_(-1, 1) / weight.shape[1] ** 0.5)
        self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))

    def forward(self, x: Tensor) -> Tensor:
        frozen = functional.linear(x, self.weight, self.bias)
        return frozen.addmm_(functional.linear(x, self.down), self.up.T, alpha=SCALE)


class Block(nn.Module):
    def __init__(self, weights: Safetensors, prefix: str) -> None:
        super().__init__()
        self.qkv, self.out, self.expand, self.shrink = (
            LowRank(*_pair(weights, *(f"{prefix}.{member}" for member in members)))
            for members in FUSED.values()
        )
        self.attention_norm = _pair(weights, f"{prefix}.attention.output.LayerNorm")
        self.output_norm = _pair(weights, f"{prefix}.output.LayerNorm")

    def forward(
        self, x: Tensor, groups: Sequence[tuple[Tensor, Tensor]], order: Tensor, learning: bool
    ) -> Tensor:
        projected, attended = self.qkv(x), []
        for rows, real in groups:
            padded = projected.index_select(0, rows.flatten()).view(*rows.shape, 3, _ATTENTION_HEADS, -1)
            seen = functional.scaled_dot_product_attention(
                *padded.permute(2, 0, 3, 1, 4), real[:, None, None]
            )
            attended.append(seen.transpose(1, 2).reshape(-1, WIDTH))
        gathered = self.out(torch.cat(attended).index_select(0, order))
        x = _normed(x + _dropped(gathered, learning), self.attention_norm)
        return _normed(x + _dropped(self.shrink(functional.gelu(self.expand(x))), learning), self.output_norm)


class ReaderNetwork(nn.Module):
    def __init__(self, base: Path, keys: Sequence[str]) -> None:
        super().__init__()
        weights, pieces = Safetensors(base / "model.safetensors"), kept_pieces(base)
        layers = json.loads((base / "config.json").read_text("utf-8"))["num_hidden_layers"]
        self.keys, self.vocabulary = list(keys), Vocabulary(dict(pieces.values()))
        self.embedding = torch.from_numpy(np.concatenate(list(embedding_blocks(weights, list(pieces)))))
        self.positions = torch.from_numpy(
            weights.read("embeddings.position_embeddings.weight")
            + weights.read("embeddings.token_type_embeddings.weight")[0]
        )
        self.norm = _pair(weights, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(Block(weights, f"encoder.layer.{n}") for n in range(layers))
        # torch takes no dot in a parameter's name.
        self.heads = nn.ParameterDict(
            {n.replace(".", "/"): torch.zeros(s) for n, s in shapes(len(keys)).items()}
        )

    def forward(self, texts: Sequence[Sequence[int]], learning: bool = False) -> Encoded:
        spans = [range(start, end) for start, end in pairwise(accumulate(map(len, texts), initial=0))]
        tokens = torch.tensor([token for text in texts for token in text])
        x = _normed(
            self.embedding[tokens] + self.positions[[n for t in texts for n in range(len(t))]], self.norm
        )
        x = _dropped(x, learning)
        groups, order = _attention_groups(spans)
        for layer in self.layers:
            x = layer(x, groups, order, learning)
        return Encoded(tokens, _dropped(x, learning), [span[1:-1] for span in spans])

    def torch_heads(self) -> Heads:
        return Heads(torch, {name.replace("/", "."): weight for name, weight in self.heads.items()})

    def reader(self) -> Reader:
        """The network as it is now, reading as its GGUF file would without rounding."""

        def encode(tokens: Sequence[int]) -> Array:
            with torch.no_grad():
                return self([tokens]).states.numpy()

        heads = Heads(np, {name.replace("/", "."): w.detach().numpy() for name, w in self.heads.items()})
        return Reader(self.vocabulary, encode, heads, self.keys)

    def favour_unseen_tools(self, logits: float) -> None:
        """Tools that it was taught score higher than any owner's will, which makes "no tool" too strong."""
        with torch.no_grad():
            self.heads["tool/mix"][-1] += logits / SHARPNESS

    def load_adapter(self, path: Path) -> None:
        self.load_state_dict({name: tensor.float() for name, tensor in load_file(path).items()})

    def save_adapter(self, path: Path, sure: float) -> None:
        partial = path.with_suffix(".partial")
        about = {"version": READER_VERSION, "scale": SCALE, "keys": self.keys, "sure": sure}
        save_file(
            {n: tensor.half() for n, tensor in self.state_dict().items()},
            partial,
            {"reader": json.dumps(about)},
        )
        publish(partial, path)


def _attention_groups(spans: Sequence[range]) -> tuple[list[tuple[Tensor, Tensor]], Tensor]:
    """Each group's padded rows and which of them are real; and each row's place among the padded ones."""
    by_length, size = sorted(spans, key=len), -(-len(spans) // _ATTENTION_GROUPS)
    groups = []
    for first in range(0, len(spans), size):
        starts, stops = torch.tensor([(span.start, span.stop) for span in by_length[first : first + size]]).T
        rows = starts[:, None] + torch.arange(int((stops - starts).max()))
        groups.append((rows.minimum(stops[:, None] - 1), rows < stops[:, None]))
    rows, real = (torch.cat([group[part].flatten() for group in groups]) for part in (0, 1))
    return groups, real.nonzero()[:, 0][rows[real].argsort()]


def _pair(weights: Safetensors, *names: str) -> tuple[Tensor, Tensor]:
    """The stacked weights and biases of these modules."""
    weight, bias = (
        np.concatenate([weights.read(f"{n}.{part}") for n in names]) for part in ("weight", "bias")
    )
    return torch.from_numpy(weight), torch.from_numpy(bias)


def _dropped(x: Tensor, learning: bool) -> Tensor:
    return functional.dropout(x, _DROPOUT, learning)


def _normed(x: Tensor, norm: tuple[Tensor, Tensor]) -> Tensor:
    return functional.layer_norm(x, (WIDTH,), *norm, _EPSILON)
