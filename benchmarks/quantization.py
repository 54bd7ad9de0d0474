"""Build the default model in other quantizations, to score with `--model FILE`. Needs the `tune` extra.

python benchmarks/quantization.py FOLDER
"""

import argparse
import ctypes
from collections import defaultdict
from pathlib import Path

import gguf
import llama_cpp as llama
import torch

from edge_agent.llm.catalogue import entry
from edge_agent.llm.convert import FUSED, convert
from edge_agent.llm.pull import base_folder
from edge_agent.tuning.curriculum import BROAD, curriculum
from edge_agent.tuning.network import Network
from edge_agent.tuning.recipe import speller_of

CALIBRATION_TOKENS = 12_000
KINDS = {
    "q4_0": ("Q4_0", False, None),
    "q4_0-imatrix": ("Q4_0", True, None),
    "mixed": ("Q4_0", True, r"attn_|ffn_down"),
}
"""The type, whether it is rounded by importance, and a pattern of the tensors that stay in Q8_0."""


def importance(base: Path, adapter: Path) -> dict[str, list[float]]:
    """The mean square of every projection's inputs over model-written lessons, by GGUF tensor name."""
    network = Network(base)
    network.load_adapter(adapter)
    seen: dict[tuple[int, str], list[torch.Tensor]] = defaultdict(list)
    for number, layer in enumerate(network.layers):
        for group in FUSED:
            getattr(layer, group).register_forward_pre_hook(
                lambda _, inputs, key=(number, group): seen[key].append(inputs[0].square().mean(0))
            )
    with torch.no_grad():
        for pack in curriculum(speller_of(base), CALIBRATION_TOKENS, 0, mix=BROAD):
            network(pack)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, len(network.layers))
    return {
        f"{names.get_name(f'model.layers.{number}.{member}')}.weight": torch.stack(means).mean(0).tolist()
        for (number, group), means in seen.items()
        for member in FUSED[group]
    }


def quantize(source: Path, target: Path, kind: str, matrix: dict[str, list[float]], kept: str | None) -> None:
    options = llama.llama_model_quantize_default_params()
    options.ftype = gguf.LlamaFileType[f"MOSTLY_{kind}"]
    options.token_embedding_type = options.output_tensor_type = gguf.GGMLQuantizationType.Q8_0
    # Both arrays end at an empty entry.
    if matrix:
        rows = [(name.encode(), (ctypes.c_float * len(row))(*row), len(row)) for name, row in matrix.items()]
        options.imatrix = (llama.llama_model_imatrix_data * (len(rows) + 1))(*rows)
    if kept:
        override = (kept.encode(), gguf.GGMLQuantizationType.Q8_0)
        options.tt_overrides = (llama.llama_model_tensor_override * 2)(override)
    if llama.llama_model_quantize(bytes(source), bytes(target), ctypes.byref(options)):
        raise SystemExit(f"llama.cpp could not write {target}; its log is above.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, model = parser.parse_args().folder, entry("default")
    folder.mkdir(parents=True, exist_ok=True)
    base, unrounded = base_folder(model), folder / "f16.gguf"
    convert(base, model.adapter_path, unrounded, "F16")
    matrix = importance(base, model.adapter_path)
    for name, (kind, by_importance, kept) in KINDS.items():
        quantize(unrounded, folder / f"{name}.gguf", kind, matrix if by_importance else {}, kept)
    for path in sorted(folder.glob("*.gguf")):
        print(f"{path}  {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
