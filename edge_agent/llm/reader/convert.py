"""From the hub's encoder and our adapter to the reader's GGUF file."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import gguf
import numpy as np

from edge_agent.base.settings import check_version
from edge_agent.llm.reader import heads
from edge_agent.llm.reader.format import HEADS_KEY, PIECES_KEY, READER_KEY, READER_VERSION
from edge_agent.llm.reader.pieces import SPACE, UNKNOWN
from edge_agent.llm.tensors import ROWS_AT_ONCE, Floats, Safetensors, low_rank_update, write_tensors
from edge_agent.types import JsonObject

EMBEDDING = "embeddings.word_embeddings.weight"
FUSED = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "expand": ("intermediate.dense",),
    "shrink": ("output.dense",),
}
"""Projections that read the same input share one low-rank pair, with their rows stacked in this order."""
_USEFUL_PIECE = re.compile(rf"{SPACE}?(?:[ -@\[-~\u3000-\u303f\u3400-\u9fff°]*|[à-ž])")


def kept_pieces(base: Path) -> dict[int, tuple[str, float]]:
    """The third of the vocabulary that lower-case Latin and Han text can use, by row."""
    pieces = json.loads((base / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
    return {
        row: (piece, round(score, 2))
        for row, (piece, score) in enumerate(pieces)
        if row <= UNKNOWN or _USEFUL_PIECE.fullmatch(piece)
    }


def embedding_blocks(weights: Safetensors, rows: list[int]) -> Iterator[Floats]:
    for first, wanted in groupby(rows, lambda row: row - row % ROWS_AT_ONCE):
        yield weights.read(EMBEDDING, first, ROWS_AT_ONCE)[[row - first for row in wanted]]


def convert_reader(
    base: Path,
    adapter: Path | None,
    target: Path,
    quantization: str = "Q8_0",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """With no adapter, the plain encoder, which compares meanings and cannot read."""
    config = json.loads((base / "config.json").read_text("utf-8"))
    weights, pieces = Safetensors(base / "model.safetensors"), kept_pieces(base)
    writer, tuned = gguf.GGUFWriter(target, "bert"), Safetensors(adapter) if adapter else None
    _describe(writer, config, len(pieces))
    if tuned and adapter:
        check_version(json.loads(tuned.metadata.get("reader", "{}")).get("version"), READER_VERSION, adapter)
        writer.add_string(READER_KEY, tuned.metadata["reader"])
        writer.add_string(HEADS_KEY, _packed_heads(tuned))
    writer.add_string(PIECES_KEY, json.dumps(dict(pieces.values()), ensure_ascii=False))
    shapes = {
        name: tensor["shape"]
        for name, tensor in weights.tensors.items()
        if not name.startswith("pooler") and not name.endswith("position_ids")
    }
    shapes[EMBEDDING] = [len(pieces), config["hidden_size"]]

    def blocks(name: str) -> Iterator[Floats]:
        if name == EMBEDDING:
            return embedding_blocks(weights, list(pieces))
        return iter([weights.read(name) + (_update(tuned, name) if tuned else 0)])

    def kind(name: str) -> str:
        is_matrix = name.startswith("encoder") and len(shapes[name]) == 2
        return quantization if is_matrix or name == EMBEDDING else "F32"

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    write_tensors(
        writer, names, {name: (shape, kind(name)) for name, shape in shapes.items()}, blocks, progress
    )


def _update(tuned: Safetensors, name: str) -> Floats | float:
    if not name.startswith("encoder") or not name.endswith(".weight") or "LayerNorm" in name:
        return 0.0
    _, _, layer, projection = name.removesuffix(".weight").split(".", 3)
    group, members = next((group, members) for group, members in FUSED.items() if projection in members)
    up = np.split(tuned.read(f"layers.{layer}.{group}.up"), len(members))[members.index(projection)]
    down = tuned.read(f"layers.{layer}.{group}.down")
    return low_rank_update(up, down, json.loads(tuned.metadata["reader"])["scale"])


def _packed_heads(tuned: Safetensors) -> str:
    """As metadata, because llama.cpp refuses a file with tensors that it does not know."""
    names = heads.shapes(len(json.loads(tuned.metadata["reader"])["keys"]))
    packed = (tuned.read(f"heads.{name.replace('.', '/')}").astype("<f2").tobytes() for name in names)
    return base64.b64encode(b"".join(packed)).decode()


def _describe(writer: gguf.GGUFWriter, config: JsonObject, pieces: int) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_vocab_size(pieces)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("none")
