"""A checksum beside each built model. llama.cpp loads overwritten weights without complaint."""

import hashlib
from pathlib import Path

from edge_agent.files import write_atomically

_FORMAT = "1"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seal_of(model: Path) -> Path:
    return model.with_suffix(".seal")


def seal(built: Path, target: Path) -> None:
    """Record the checksum of `built`, which is about to be renamed to `target`."""
    write_atomically(seal_of(target), f"{_FORMAT} {sha256_of(built)} {built.stat().st_mtime_ns}\n", 0o644)


def is_intact(model: Path, *, thorough: bool = False) -> bool:
    """Hashing takes seconds on an SD card, so it is done only if the file was touched, or if `thorough`."""
    try:
        version, checksum, modified = seal_of(model).read_text("ascii").split()
    except (OSError, ValueError):
        return True  # The owner's own GGUF file has no seal.
    untouched = modified == str(model.stat().st_mtime_ns) and not thorough
    return version != _FORMAT or untouched or sha256_of(model) == checksum
