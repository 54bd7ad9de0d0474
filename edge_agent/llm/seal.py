"""A checksum beside each built model. llama.cpp loads overwritten weights without complaint."""

import hashlib
from functools import lru_cache
from pathlib import Path

from edge_agent.base.files import write_atomically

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
    if (sealed := _read(model)) is None:
        return True  # The owner's own GGUF file has no seal.
    checksum, modified_ns = sealed
    return (modified_ns == model.stat().st_mtime_ns and not thorough) or sha256_of(model) == checksum


@lru_cache(maxsize=4)
def fingerprint(model: Path, modified_ns: int) -> str:
    """The checksum, which boxes with the same model have in common, while the file is as it was sealed."""
    sealed = _read(model)
    return sealed[0] if sealed and sealed[1] == modified_ns else f"{model} {modified_ns}"


def _read(model: Path) -> tuple[str, int] | None:
    try:
        version, checksum, modified_ns = seal_of(model).read_text("ascii").split()
        return (checksum, int(modified_ns)) if version == _FORMAT else None
    except (OSError, ValueError):
        return None
