"""Models for tests: the stock base, and a random two-layer network with the same tokenizer."""

import json
import shutil
import struct
from pathlib import Path

import pytest

from edge_agent.base.paths import Paths
from edge_agent.llm.catalogue import entry

WIDTH, INNER, HEADS, KEY_HEADS = 64, 128, 4, 2


def stock_folder():
    pytest.importorskip("llama_cpp")
    hub, stock = pytest.importorskip("huggingface_hub"), entry("smollm2-135m")
    found = hub.try_to_load_from_cache(stock.repository, "model.safetensors", revision=stock.revision)
    if not isinstance(found, str):
        pytest.skip("needs the base model's files: run `make run`")
    return Path(found).parent


def stock_model(folder):
    base, built = stock_folder(), entry("smollm2-135m").built_path(Paths.from_environment())
    return built if built.exists() else gguf_of(base, folder / "stock.gguf")


def gguf_of(base, target, adapter=None, quantization="Q8_0"):
    from edge_agent.llm.convert import convert

    convert(base, adapter, target, quantization)
    return target


def tiny_base(folder):
    """Fill `folder` like a hub repository."""
    stock = stock_folder()
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(stock / name, folder / name)
    config = json.loads((stock / "config.json").read_text()) | {
        "hidden_size": WIDTH,
        "intermediate_size": INNER,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KEY_HEADS,
        "num_hidden_layers": 2,
    }
    (folder / "config.json").write_text(json.dumps(config))
    _write_random_weights(folder / "model.safetensors", _shapes(config["vocab_size"]))
    return folder


def _shapes(vocabulary):
    keys = WIDTH // HEADS * KEY_HEADS
    layer = {
        "input_layernorm": [WIDTH],
        "post_attention_layernorm": [WIDTH],
        "self_attn.q_proj": [WIDTH, WIDTH],
        "self_attn.k_proj": [keys, WIDTH],
        "self_attn.v_proj": [keys, WIDTH],
        "self_attn.o_proj": [WIDTH, WIDTH],
        "mlp.gate_proj": [INNER, WIDTH],
        "mlp.up_proj": [INNER, WIDTH],
        "mlp.down_proj": [WIDTH, INNER],
    }
    layers = {f"model.layers.{n}.{name}.weight": shape for n in (0, 1) for name, shape in layer.items()}
    return {"model.embed_tokens.weight": [vocabulary, WIDTH], "model.norm.weight": [WIDTH]} | layers


def _write_random_weights(path, shapes):
    import numpy as np

    rng, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        raw = (rng.normal(0, 0.12, shape) + (len(shape) == 1)).astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    index = json.dumps(header).encode()
    index += b" " * (-len(index) % 8)
    path.write_bytes(struct.pack("<Q", len(index)) + index + data)
