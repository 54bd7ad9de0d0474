"""One diskcache folder, used so that its faults cost a miss and never an answer."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from edge_agent.base import notices
from edge_agent.base.files import private_folder, set_aside
from edge_agent.errors import EdgeAgentError

if TYPE_CHECKING:
    from edge_agent.cache.writer import Writer

FORMAT_VERSION = 1
_LOCK_WAIT_S = 0.025
_PAUSE_AFTER_FAULT_S = 1.0
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
# Opening a diskcache.Cache writes 99 KB, so reads go straight to its table. Mode 1 is a plain
# value: a row that claims to be a pickle or a side file is never looked at.
_SELECT = "SELECT CAST(value AS BLOB) FROM Cache WHERE key = ? AND raw = 1 AND mode = 1"
T = TypeVar("T")


class DiskStore:
    def __init__(self, folder: Path, cap_bytes: int) -> None:
        self._folder, self._file, self._cap_bytes = folder, folder / "cache.db", cap_bytes
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._writer: Writer | None = None
        self._inode = 0
        self._is_ready = False
        self._paused_until = {"read": 0.0, "write": 0.0}

    def get(self, key: str) -> bytes | None:
        rows = self._guard("read", lambda: self._read(_SELECT, key))
        stored = rows[0][0] if rows and rows[0][0] else b""
        return stored[8:] if stored and stored[:8] == _checksum(key, stored[8:]) else None

    def set(self, key: str, value: bytes) -> None:
        self._guard("write", lambda: self._open_writer().put(key, _checksum(key, value) + value))

    def count(self) -> int:
        rows = self._guard("read", lambda: self._read("SELECT count(*) FROM Cache"))
        return int(rows[0][0]) if rows else 0

    def size_bytes(self) -> int:
        with suppress(OSError):
            return sum(file.stat().st_size for file in self._folder.glob("cache.db*"))
        return 0

    def clear(self) -> None:
        """Remove the files, which works however locked or damaged they are. Other processes notice."""
        with self._lock:
            self._disconnect()
            try:
                if self._folder.exists():
                    set_aside(self._folder)
                self._remove_set_aside()
            except OSError as error:
                remedy = "Make the folder writable."
                raise EdgeAgentError(f"Cannot clear {self._folder}: {error.strerror}. {remedy}") from error

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _guard(self, access: str, work: Callable[[], T]) -> T | None:
        with self._lock:
            if time.monotonic() < self._paused_until[access]:
                return None
            try:
                return work()
            except (sqlite3.Error, OSError, UnicodeError, EdgeAgentError) as error:
                self._recover(access, error)
                return None

    def _recover(self, access: str, error: Exception) -> None:
        self._disconnect()
        if isinstance(error, UnicodeDecodeError) or getattr(error, "sqlite_errorname", "").startswith(
            _DAMAGE
        ):
            with suppress(OSError):
                self._remove_set_aside()  # One copy is evidence enough, and a dying card makes many.
                notices.report(
                    f"{self._file} was damaged ({error}) and is kept in {set_aside(self._folder)}."
                )
                return
        notices.report(f"Cannot {access} the cache {self._folder} ({error}); answering without it.")
        self._paused_until[access] = time.monotonic() + _PAUSE_AFTER_FAULT_S

    def _read(self, query: str, *values: str) -> list[tuple[bytes]]:
        if (connection := self._connect()) is None:
            return []
        self._is_ready = self._is_ready or _version(connection) == FORMAT_VERSION
        return connection.execute(query, values).fetchall() if self._is_ready else []

    def _open_writer(self) -> "Writer":
        if (connection := self._connect()) is None:
            private_folder(self._folder)
            os.close(os.open(self._file, os.O_CREAT | os.O_WRONLY, 0o600))
            return self._open_writer()
        if self._writer is None:
            from edge_agent.cache.writer import Writer

            is_new = _version(connection) < FORMAT_VERSION
            self._writer = Writer(connection, self._folder, self._cap_bytes)
            if is_new:
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        return self._writer

    def _connect(self) -> sqlite3.Connection | None:
        try:
            inode = self._file.stat().st_ino
        except FileNotFoundError:
            self._disconnect()
            return None
        if self._connection is None or inode != self._inode:
            self._disconnect()
            self._connection = sqlite3.connect(
                self._file, _LOCK_WAIT_S, isolation_level=None, check_same_thread=False
            )
            self._inode = inode
            self._connection.executescript("PRAGMA cache_size = 128; PRAGMA synchronous = OFF")
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._writer, self._is_ready = None, None, False

    def _remove_set_aside(self) -> None:
        import shutil

        for old in self._folder.parent.glob(f"{self._folder.name}.damaged-*"):
            shutil.rmtree(old) if old.is_dir() else old.unlink()


def _checksum(key: str, value: bytes) -> bytes:
    """Writes are never synced, so after a power cut a key may lead to a torn value, or to another key's."""
    return b"%08x" % zlib.crc32(value, zlib.crc32(key.encode()))


def _version(connection: sqlite3.Connection) -> int:
    """0 until the tables are complete."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise EdgeAgentError(f"it has the newer format {version}: upgrade, or run `edge-agent cache clear`")
    return version
