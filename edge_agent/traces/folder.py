"""The trace files: appended to by any process, rotated by renaming, and read newest first."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from edge_agent.base import notices
from edge_agent.base.files import private_folder, write_atomically
from edge_agent.base.locks import locked_folder
from edge_agent.errors import EdgeAgentError
from edge_agent.traces.record import FORMAT_VERSION, is_sound
from edge_agent.types import JsonObject

_NAMES = ("traces.jsonl", "traces.1.jsonl", "traces.2.jsonl", "traces.3.jsonl")
_LOCK_WAIT_S = 2.0


class TraceLine(NamedTuple):
    at: float
    user: str
    content: bytes


class TraceFolder:
    def __init__(self, data: Path) -> None:
        self.path = data / "traces"

    def append(self, lines: Sequence[TraceLine], cap_bytes: int) -> None:
        """Nothing is synced: a power cut may cost the last traces, and the card is spared."""
        with self._locked():
            forgot_at = {user: self._forgot_at(user) for user in {line.user for line in lines}}
            kept = [line.content for line in lines if line.at > forgot_at[line.user]]
            while kept := kept[self._fill(kept, cap_bytes // len(_NAMES)) :]:
                self._rotate()

    def read(self) -> Iterator[JsonObject]:
        """Every sound trace, newest first. Only one file is in memory at a time."""
        seen = set()
        for name in _NAMES:
            try:
                with (self.path / name).open("rb") as file:
                    inode = os.fstat(file.fileno()).st_ino  # A rotation meanwhile shows a file twice.
                    lines = [] if inode in seen else file.readlines()
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                raise self._unusable(error) from error
            seen.add(inode)
            yield from filter(None, map(self._parsed, reversed(lines)))

    def forget(self, user: str) -> int:
        """Remove a user's traces, also those that a daemon has yet to write. Returns how many were stored."""
        try:
            with self._locked():
                self._marker(user).touch(0o600)
                os.utime(self._marker(user), (time.time(),) * 2)  # The kernel's own stamp lags by a tick.
                files = (self.path / name for name in _NAMES)
                return sum(_remove_from(file, user) for file in files if file.exists())
        except OSError as error:
            raise self._unusable(error) from error

    def _fill(self, lines: Sequence[bytes], file_bytes: int) -> int:
        """Append as many lines as the newest file has room for, in one write, and return their number."""
        with open(self.path / _NAMES[0], "a+b", opener=_private) as file:
            size = file.tell()
            is_torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            count, size = 0, size + is_torn
            while count < len(lines) and (not size or size + len(lines[count]) <= file_bytes):
                count, size = count + 1, size + len(lines[count])
            file.write(b"\n" * is_torn + b"".join(lines[:count]))
        return count

    def _rotate(self) -> None:
        for newer, older in zip(_NAMES[-2::-1], _NAMES[:0:-1], strict=True):
            with suppress(FileNotFoundError):
                (self.path / newer).replace(self.path / older)

    def _locked(self) -> AbstractContextManager[object]:
        """The wait is bounded, because the holder may be a process that someone has suspended."""
        return locked_folder(private_folder(self.path), wait_s=_LOCK_WAIT_S)

    def _marker(self, user: str) -> Path:
        return self.path / f".forgot-{sha256(user.encode(errors='replace')).hexdigest()[:16]}"

    def _forgot_at(self, user: str) -> float:
        try:
            moment = self._marker(user).stat().st_mtime
        except FileNotFoundError:
            return 0.0
        return moment if moment <= time.time() else 0.0  # The clock has gone back since.

    def _parsed(self, line: bytes) -> JsonObject | None:
        record = _object(line)
        if isinstance(version := record.get("version"), int) and version > FORMAT_VERSION:
            notices.report(
                f"{self.path} has traces of format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. They are left out; upgrade edge-agent to read them."
            )
        return record if version == FORMAT_VERSION and is_sound(line) else None

    def _unusable(self, error: OSError) -> EdgeAgentError:
        return EdgeAgentError(f"Cannot use {self.path}: {error.strerror}. Check its owner, and try again.")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _object(line: bytes) -> JsonObject:
    try:
        value = json.loads(line, parse_constant=str)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _remove_from(file: Path, user: str) -> int:
    """A torn line goes too: it may be this user's."""
    lines = file.read_bytes().splitlines(keepends=True)
    owners = [_object(line).get("user") for line in lines]
    kept = [line for line, owner in zip(lines, owners, strict=True) if owner not in (user, None)]
    if len(kept) < len(lines):
        write_atomically(file, b"".join(kept))
    return owners.count(user)
