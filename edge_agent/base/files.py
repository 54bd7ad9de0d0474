"""Reading files as people save them, and writing files that survive a power cut."""

import json
import os
import re
import threading
import time
import tomllib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from edge_agent.errors import EdgeAgentError
from edge_agent.types import JsonObject

MAX_TEXT_BYTES = 1 << 20
MAX_NESTING = 32

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise EdgeAgentError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(raw) > limit:
        raise EdgeAgentError(f"{path} is over the limit of {limit >> 10:,} KiB. Split or shorten it.")
    return raw


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def decode(raw: bytes, source: str) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a mark, and give it Unix line ends."""
    # A guess among older code pages would misread short files, and nearly any of them passes for UTF-16.
    may_be_wide = b"\0" in raw or raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    try:
        text = _guessed(raw) if may_be_wide else raw.decode("utf-8-sig")
    except UnicodeError:
        raise EdgeAgentError(f"{source} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _guessed(raw: bytes) -> str:
    from charset_normalizer import from_bytes

    if (text := from_bytes(raw, cp_isolation=_ENCODINGS).best()) is None:
        raise UnicodeError
    return str(text)


def read_if_there(path: Path) -> str:
    """For the kernel's files, any of which may be missing or unreadable: then the text is empty."""
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def stamp_of(path: Path | str) -> tuple[int, int, int] | None:
    """Changes whenever the file does. None if there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path costs more than the call)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def read_toml(path: Path) -> JsonObject:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EdgeAgentError(f"{path} is not valid TOML: {error}. Correct that line.") from error


def parse_json(text: str | bytes, source: str) -> Any:
    """Parse JSON from outside, refusing deep nesting, NaN and Infinity."""
    try:
        value = json.loads(text, parse_constant=_refuse_constant)
        too_deep = _is_deeper(value, MAX_NESTING)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise EdgeAgentError(f"{source} is not valid JSON: {error}. Correct it and try again.") from error
    if too_deep:
        raise EdgeAgentError(f"{source} nests deeper than {MAX_NESTING} levels. Flatten it.")
    return value


def json_lines(text: str, source: str) -> Iterator[tuple[str, JsonObject]]:
    """Yield each object of a JSON Lines text, keys in lower case, with a label that names its line."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            where = f"{source}, line {number}"
            yield where, json_object(line, where)


def json_object(text: str | bytes, source: str) -> JsonObject:
    value = parse_json(text, source)
    if not isinstance(value, dict):
        raise EdgeAgentError(f'{source} must be a JSON object, such as {{"text": "…"}}.')
    return {key.strip().lower(): item for key, item in value.items()}


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in items)


def private_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, exist_ok=True)
    except FileNotFoundError:  # `parents=True` would leave the folders above open to everyone.
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Replace `path` so that a reader, or the next boot, sees the old content or the new, whole."""
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        private_folder(path.parent)
        _sweep_partials(path)
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        publish(partial, path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> EdgeAgentError:
    remedy = "Free some space or make the folder writable; the old content is intact."
    return EdgeAgentError(f"Cannot write {path}: {error.strerror}. {remedy}")


def _sweep_partials(path: Path) -> None:
    """Remove what killed writers of `path` left behind."""
    for left in path.parent.glob(".*.partial"):
        if writer := re.fullmatch(rf"\.{re.escape(path.name)}\.(\d{{1,7}})-\d+\.partial", left.name):
            with suppress(PermissionError):  # Another user's process, or file.
                try:
                    os.kill(int(writer[1]), 0)
                except ProcessLookupError:
                    left.unlink(missing_ok=True)


def publish(partial: Path, path: Path) -> None:
    """Move a finished file into place, durably."""
    _flush(partial)
    partial.replace(path)
    _flush(path.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def set_aside(path: Path) -> Path:
    """Rename a damaged file or folder, with any SQLite side files, and return its new name."""
    aside = path.with_name(f"{path.name}.damaged-{time.time_ns() // 1_000_000}")
    for suffix in ("-wal", "-shm", "-journal", ""):
        if (part := Path(f"{path}{suffix}")).exists():
            part.replace(f"{aside}{suffix}")
    return aside


def encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).encode(errors="replace")
