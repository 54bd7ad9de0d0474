"""What a reader's GGUF file holds besides the encoder."""

from pathlib import Path

READER_VERSION = 1
READER_KEY = "edge_agent.reader"
"""JSON: its `version`, the adapter's `scale`, the built-in `keys`, and the confidence that is `sure`."""
PIECES_KEY = "edge_agent.pieces"
HEADS_KEY = "edge_agent.heads"
"""Base64 of float16 numbers, in the order of `heads.shapes`."""


def is_reader(path: Path) -> bool:
    """The key is among the first in the file, so nothing need be parsed or loaded."""
    try:
        with path.open("rb") as file:
            return READER_KEY.encode() in file.read(4096)
    except OSError:
        return False
