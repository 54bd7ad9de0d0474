"""Word lists, parsed once and kept beside the place index: parsing them would be most of a start."""

import marshal
import sys
import tomllib
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from edge_agent.base.files import write_atomically
from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.types import JsonObject

T = TypeVar("T")
_CHECKSUM_BYTES = 4


def prepared(source: Path, prepare: Callable[[JsonObject], T]) -> T:
    """`prepare` applied to a TOML file. It must return built-in types, and use only its own module's code.

    A copy that is missing, stale or damaged is made again; where it cannot be written, it is done without.
    """
    text = source.read_bytes()
    code = Path(prepare.__code__.co_filename)
    stamp = zlib.crc32(text + sys.version.encode() + (code.read_bytes() if code.is_file() else b""))
    copy = Paths.from_environment().models / f".{source.stem}.words"
    with suppress(OSError):
        stored = copy.read_bytes()
        if stored[:_CHECKSUM_BYTES] == _checksum(body := stored[_CHECKSUM_BYTES:], stamp):
            return cast(T, marshal.loads(body))
    value = prepare(tomllib.loads(text.decode()))
    body = marshal.dumps(value)  # type: ignore[arg-type]
    with suppress(EdgeAgentError):
        write_atomically(copy, _checksum(body, stamp) + body, 0o644)
    return value


def tables(source: Path) -> JsonObject:
    return prepared(source, lambda parsed: parsed)


def _checksum(body: bytes, stamp: int) -> bytes:
    return zlib.crc32(body, stamp).to_bytes(_CHECKSUM_BYTES)
