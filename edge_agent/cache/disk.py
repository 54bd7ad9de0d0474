"""One diskcache folder, used so that its faults cost a miss and never an answer."""

import shutil
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import diskcache
from diskcache.core import DBNAME, MODE_RAW

from edge_agent.base import notices
from edge_agent.base.files import private_folder, set_aside
from edge_agent.errors import EdgeAgentError

FORMAT_VERSION = 1
_LOCK_WAIT_S, _OPEN_WAIT_S = 0.025, 0.25
_PAUSE_AFTER_FAULT_S = 1.0
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_NONSENSE = (ValueError, TypeError, AttributeError)
"""What diskcache raises when its own rows are garbled."""
_PAGE_BYTES = 4096
_LARGE_VALUE_BYTES = 1024
T = TypeVar("T")


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """No pickles and no side files: whoever can write a row must not run code or name a file to delete."""

    def store(self, value: bytes, read: bool, key: Any = None) -> tuple[int, int, None, bytes]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> bytes | None:
        return value if mode == MODE_RAW and isinstance(value, bytes) else None

    def remove(self, file_path: str) -> None:
        pass


class DiskStore:
    def __init__(self, folder: Path, cap_bytes: int) -> None:
        self._folder, self._file, self._cap_bytes = folder, folder / DBNAME, cap_bytes
        self._lock = threading.Lock()
        self._cache: diskcache.Cache | None = None
        self._inode = 0
        self._paused_until = {"read": 0.0, "write": 0.0}

    def get(self, key: str) -> bytes | None:
        stored: bytes | None = self._guard("read", lambda cache: cache.get(key))
        return stored[8:] if stored and stored[:8] == _checksum(key, stored[8:]) else None

    def set(self, key: str, value: bytes) -> None:
        def put(cache: diskcache.Cache) -> None:
            cache.set(key, _checksum(key, value) + value)
            if len(value) > _LARGE_VALUE_BYTES:  # `set` evicts ten entries at most, which may free less.
                cache.cull()

        self._guard("write", put)

    def count(self) -> int:
        return self._guard("read", len) or 0

    def size_bytes(self) -> int:
        with suppress(OSError):
            return sum(file.stat().st_size for file in self._folder.glob(f"{DBNAME}*"))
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

    def _guard(self, access: str, work: Callable[[diskcache.Cache], T]) -> T | None:
        with self._lock:
            if time.monotonic() < self._paused_until[access]:
                return None
            try:
                if access == "read" and not self._file.exists():
                    return None
                return work(self._opened())
            except diskcache.Timeout:
                self._pause(access, "it is locked")
            except (sqlite3.Error, OSError, EdgeAgentError, *_NONSENSE) as error:
                self._recover(access, error)
            return None

    def _recover(self, access: str, error: Exception) -> None:
        if isinstance(error.__context__, sqlite3.Error):
            error = error.__context__  # On a full disk diskcache's rollback fails too, and hides the cause.
        if isinstance(error, _NONSENSE) or getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
            self._disconnect()
            with suppress(OSError):
                self._remove_set_aside()  # One copy is evidence enough, and a dying card makes many.
                kept = set_aside(self._folder)
                notices.report(f"{self._file} was damaged ({error}) and is kept in {kept}.")
                return
        self._pause(access, error)

    def _pause(self, access: str, cause: object) -> None:
        notices.report(f"Cannot {access} the cache {self._folder} ({cause}); answering without it.")
        self._paused_until[access] = time.monotonic() + _PAUSE_AFTER_FAULT_S

    def _opened(self) -> diskcache.Cache:
        if not self._file.exists():
            self._disconnect()
            private_folder(self._folder)
            self._file.touch(0o600)
        if (inode := self._file.stat().st_ino) != self._inode or self._cache is None:
            self._disconnect()
            self._cache, self._inode = _open(self._file, self._cap_bytes), inode
        return self._cache

    def _disconnect(self) -> None:
        if self._cache is not None:
            self._cache.close()  # Other threads' connections end with the object.
        self._cache = None

    def _remove_set_aside(self) -> None:
        for old in self._folder.parent.glob(f"{self._folder.name}.damaged-*"):
            shutil.rmtree(old) if old.is_dir() else old.unlink()


def _open(file: Path, cap_bytes: int) -> diskcache.Cache:
    # Opening writes, and diskcache would wait a minute for a lock, so first see that there is none.
    with closing(sqlite3.connect(file, _OPEN_WAIT_S, isolation_level=None)) as probe:
        probe.execute("BEGIN IMMEDIATE")
        if (version := probe.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            remedy = "upgrade, or run `edge-agent cache clear`"
            raise EdgeAgentError(f"it has the newer format {version}: {remedy}")
    log_bytes = min(cap_bytes // 4, 1000 * _PAGE_BYTES)
    # Every setting is named, because diskcache otherwise inherits those of an earlier run.
    settings = diskcache.DEFAULT_SETTINGS | {
        "size_limit": cap_bytes - log_bytes,
        "sqlite_cache_size": 16,  # For each thread.
        "sqlite_mmap_size": 0,
        "sqlite_synchronous": 0,  # A sync would hold up a question for as long as the card likes.
        "sqlite_wal_autocheckpoint": log_bytes // _PAGE_BYTES // 2,
        "sqlite_journal_size_limit": log_bytes,
        "sqlite_user_version": FORMAT_VERSION,
    }
    return diskcache.Cache(file.parent, _LOCK_WAIT_S, _BytesOnly, **settings)


def _checksum(key: str, value: bytes) -> bytes:
    """Writes are never synced, so after a power cut a key may lead to a torn value, or to another key's."""
    return b"%08x" % zlib.crc32(value, zlib.crc32(key.encode()))
