"""SmolLM2 with a low-rank adapter, written for training on a CPU.

transformers and peft would do, but this form fuses the projections, lets many requests share one tool
list within a sequence, and scores only the tokens that the grammar allows.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from edge_agent.base.files import publish
from edge_agent.llm.convert import FUSED
from edge_agent.llm.transcript import LAYOUT_VERSION
from training.decoder.packing import PackedRow

RANK = 20
SCALE = 2.0
_PRODUCTS = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
"""Without the processor's own instructions, bfloat16 is emulated and far slower than float32."""


class Adapted(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = weight.to(_PRODUCTS)
        self.down = nn.Parameter(torch.empty(RANK, weight.shape[1]).uniform_(-1, 1) / weight.shape[1] ** 0.5)
        self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))

    def forward(self, x: Tensor) -> Tensor:
        x, down, up = x.to(_PRODUCTS), self.down.to(_PRODUCTS), self.up.to(_PRODUCTS)
        return functional.linear(x, self.weight).addmm_(functional.linear(x, down), up.T, alpha=SCALE).float()


class Layer(nn.Module):
    def __init__(
        self, weights: dict[str, Tensor], prefix: str, heads: tuple[int, int], epsilon: float
    ) -> None:
        super().__init__()
        self.qkv, self.out, self.gate_up, self.down = (
            Adapted(torch.cat([weights.pop(f"{prefix}.{member}.weight") for member in members]))
            for members in FUSED.values()
        )
        self.attention_norm = weights[f"{prefix}.input_layernorm.weight"].float()
        self.mlp_norm = weights[f"{prefix}.post_attention_layernorm.weight"].float()
        self.heads, self.epsilon = heads, epsilon

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, mask: Tensor) -> Tensor:
        queries, keys = self.heads
        projected = self.qkv(_normed(x, self.attention_norm, self.epsilon))
        turning, v = projected.view(1, len(x), queries + 2 * keys, -1).split([queries + keys, keys], 2)
        turned = torch.addcmul(turning * cos, turning.roll(turning.shape[-1] // 2, -1), sin)
        q, k = torch.split(turned.transpose(1, 2), [queries, keys], 1)
        attended = functional.scaled_dot_product_attention(q, k, v.transpose(1, 2), mask, enable_gqa=True)
        x = x + self.out(attended.transpose(1, 2).reshape(x.shape))
        gate, up = self.gate_up(_normed(x, self.mlp_norm, self.epsilon)).chunk(2, -1)
        result: Tensor = x + self.down(functional.silu(gate) * up)
        return result


class Network(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        config = json.loads((base / "config.json").read_text("utf-8"))
        weights = load_file(base / "model.safetensors")
        heads = (config["num_attention_heads"], config["num_key_value_heads"])
        self.epsilon: float = config["rms_norm_eps"]
        self.layers = nn.ModuleList(
            Layer(weights, f"model.layers.{n}", heads, self.epsilon)
            for n in range(config["num_hidden_layers"])
        )
        self.embedding = weights["model.embed_tokens.weight"].float()
        self.final_norm = weights["model.norm.weight"].float()
        head_size = config["hidden_size"] // heads[0]
        self.frequencies = config["rope_theta"] ** -(torch.arange(0, head_size, 2) / head_size)

    def forward(self, pack: PackedRow) -> Tensor:
        """The summed loss of the pack's choices, each among its allowed tokens only."""
        angles = torch.tensor(pack.positions)[:, None, None] * self.frequencies
        cos, sin = torch.cat([angles.cos()] * 2, -1), torch.cat([-angles.sin(), angles.sin()], -1)
        branches = torch.tensor(pack.branches)
        visible = ((branches[:, None] == branches) | (branches == 0)).tril()
        mask = torch.zeros(visible.shape).masked_fill(~visible, -torch.inf)
        x = self.embedding[pack.tokens]
        for layer in self.layers:
            x = layer(x, cos, sin, mask)
        hidden = _normed(x[[choice.after for choice in pack.choices]], self.final_norm, self.epsilon)
        losses = [
            -(self.embedding[list(choice.allowed)] @ state).log_softmax(0)[choice.allowed.index(choice.token)]
            for choice, state in zip(pack.choices, hidden, strict=True)
        ]
        return torch.stack(losses).sum()

    def load_adapter(self, path: Path) -> None:
        self.load_state_dict({name: tensor.float() for name, tensor in load_file(path).items()})

    def save_adapter(self, path: Path, tools: Sequence[str]) -> None:
        partial = path.with_suffix(".partial")
        metadata = {"layout": str(LAYOUT_VERSION), "scale": str(SCALE), "tools": ",".join(tools)}
        save_file({name: tensor.half() for name, tensor in self.state_dict().items()}, partial, metadata)
        publish(partial, path)


def _normed(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return functional.rms_norm(x, weight.shape, weight, epsilon)
