"""From the hub's SmolLM2 and an adapter to the decoder's GGUF file."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import gguf

from edge_agent.base.settings import check_version
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.tensors import ROWS_AT_ONCE, Floats, Safetensors, low_rank_update, write_tensors
from edge_agent.llm.transcript import LAYOUT_KEY, LAYOUT_VERSION, TOOLS_KEY
from edge_agent.types import JsonObject

FUSED = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.o_proj",),
    "gate_up": ("mlp.gate_proj", "mlp.up_proj"),
    "down": ("mlp.down_proj",),
}
"""Projections that read the same input share one low-rank pair, with their rows stacked in this order."""


def convert(
    base: Path,
    adapter: Path | None,
    target: Path,
    quantization: str = "Q8_0",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    config = json.loads((base / "config.json").read_text("utf-8"))
    if config.get("model_type") != "llama":
        raise EdgeAgentError(f"{base} does not hold a SmolLM2 model. Pass other models as GGUF files.")
    weights, lora = Safetensors(base / "model.safetensors"), Safetensors(adapter) if adapter else None
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, config, quantization)
    _add_vocabulary(writer, base, config)
    if lora and adapter:
        check_version(lora.metadata.get("layout"), LAYOUT_VERSION, adapter)
        writer.add_string(LAYOUT_KEY, lora.metadata["layout"])
        writer.add_string(TOOLS_KEY, lora.metadata["tools"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = {
        name: (t["shape"], _kind(name, t["shape"], quantization)) for name, t in weights.tensors.items()
    }
    write_tensors(writer, names, tensors, lambda name: _blocks(weights, lora, name, config), progress)


def _kind(name: str, shape: list[int], quantization: str) -> str:
    if len(shape) == 1:
        return "F32"
    # The embedding doubles as the output layer, where four bits blur the choice between tokens.
    return "Q8_0" if "embed_tokens" in name else quantization


def _blocks(
    weights: Safetensors, lora: Safetensors | None, name: str, config: JsonObject
) -> Iterator[Floats]:
    if "_proj" not in name:
        for first in range(0, weights.tensors[name]["shape"][0], ROWS_AT_ONCE):
            yield weights.read(name, first, ROWS_AT_ONCE)
        return
    matrix = weights.read(name) + (_update(weights, lora, name) if lora else 0)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    if count := heads.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows; the hub's layout pairs each row with one half a head away.
        matrix = matrix.reshape(count, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)
    yield matrix


def _update(weights: Safetensors, lora: Safetensors, name: str) -> Floats:
    _, _, layer, projection = name.removesuffix(".weight").split(".", 3)
    group, members = next((group, members) for group, members in FUSED.items() if projection in members)
    heights = [weights.tensors[f"model.layers.{layer}.{member}.weight"]["shape"][0] for member in members]
    index = members.index(projection)
    up = lora.read(f"layers.{layer}.{group}.up", sum(heights[:index]), heights[index])
    return low_rank_update(up, lora.read(f"layers.{layer}.{group}.down"), float(lora.metadata["scale"]))


def _describe(writer: gguf.GGUFWriter, config: JsonObject, quantization: str) -> None:
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantization}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_vocabulary(writer: gguf.GGUFWriter, base: Path, config: JsonObject) -> None:
    tokenizer = json.loads((base / "tokenizer.json").read_text("utf-8"))
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    control = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.__getitem__))
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in control else gguf.TokenType.NORMAL for n in range(len(ids))]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((base / "tokenizer_config.json").read_text("utf-8"))["chat_template"])
