"""Reading safetensors and writing GGUF, a block of rows at a time."""

import json
import math
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from edge_agent.types import JsonObject

Floats = NDArray[np.float32]

ROWS_AT_ONCE = 4096


class Safetensors:
    """Reads rows from the file on demand. The library maps it whole, which a 512 MB board feels."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            (length,) = struct.unpack("<Q", file.read(8))
            self.tensors: JsonObject = json.loads(file.read(length))
        self.metadata: dict[str, str] = self.tensors.pop("__metadata__", {})
        self._start = 8 + length

    def read(self, name: str, first: int = 0, rows: int | None = None) -> Floats:
        tensor = self.tensors[name]
        height, *rest = tensor["shape"]
        dtype = np.dtype({"BF16": "<u2", "F16": "<f2", "F32": "<f4"}[tensor["dtype"]])
        offset = self._start + tensor["data_offsets"][0] + first * math.prod(rest) * dtype.itemsize
        count = min(rows or height, height - first) * math.prod(rest)
        raw = np.fromfile(self._path, dtype, count, offset=offset).reshape(-1, *rest)
        # bfloat16 is the upper half of a float32.
        return (raw.astype(np.uint32) << 16).view(np.float32) if dtype.kind == "u" else raw.astype(np.float32)


def low_rank_update(up: Floats, down: Floats, scale: float) -> Floats:
    """Summed in double precision, so that every processor rounds to the same file."""
    return (up.astype(np.float64) @ down.astype(np.float64) * scale).astype(np.float32)


def write_tensors(
    writer: gguf.GGUFWriter,
    names: gguf.TensorNameMap,
    tensors: dict[str, tuple[list[int], str]],
    blocks: Callable[[str], Iterator[Floats]],
    progress: Callable[[int, int], None],
) -> None:
    """Finish the file, holding one tensor at a time. `tensors` has each one's shape and quantization."""
    kinds = {name: gguf.GGMLQuantizationType[kind] for name, (_, kind) in tensors.items()}
    for name, kind in kinds.items():
        shape = gguf.quants.quant_shape_to_byte_shape(tensors[name][0], kind)
        renamed = str(names.get_name(name, try_suffixes=(".weight", ".bias")))
        writer.add_tensor_info(renamed, shape, np.dtype(np.uint8), math.prod(shape), kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for done, (name, kind) in enumerate(kinds.items(), 1):
        writer.write_tensor_data(
            np.concatenate([gguf.quants.quantize(block, kind) for block in blocks(name)])
        )
        progress(done, len(kinds))
    writer.close()
