"""diskcache without its pickles, side files, connection per thread and minute-long waits."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import MODE_RAW

_PAGE_BYTES = 4096
_LARGE_VALUE_BYTES = 1024


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    def store(self, value: bytes, read: bool, key: Any = None) -> tuple[int, int, None, bytes]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return value if mode == MODE_RAW else None

    def remove(self, file_path: str) -> None:
        """We make no side files, so a row that names one is not to be obeyed."""


class Writer(diskcache.Cache):  # type: ignore[misc]
    """Stores and evicts on a connection that the caller owns and locks."""

    def __init__(self, connection: sqlite3.Connection, folder: Path, cap_bytes: int) -> None:
        self._connection = connection
        log_bytes = min(cap_bytes // 4, 1000 * _PAGE_BYTES)
        # Every setting is named, because diskcache otherwise inherits those of an earlier run.
        ours = {
            "size_limit": cap_bytes - log_bytes,
            "sqlite_cache_size": 128,
            "sqlite_mmap_size": 0,
            "sqlite_synchronous": 0,  # A sync would hold up a question for as long as the card likes.
            "sqlite_wal_autocheckpoint": log_bytes // _PAGE_BYTES // 2,
            "sqlite_journal_size_limit": log_bytes,
        }
        super().__init__(str(folder), disk=_BytesOnly, **diskcache.DEFAULT_SETTINGS | ours)

    def put(self, key: str, value: bytes) -> None:
        self.set(key, value)
        if len(value) > _LARGE_VALUE_BYTES:  # `set` evicts ten entries at most, which may free less.
            self.cull()

    @property
    def _con(self) -> sqlite3.Connection:
        return self._connection

    @property
    def _sql(self) -> Callable[..., sqlite3.Cursor]:
        return self._execute

    def _execute(self, statement: str, values: Any = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, values)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_ERROR" and not statement.startswith("BEGIN"):
                raise  # diskcache finds a new file by its missing tables.
            # It would retry an OperationalError for 60 s, or report it as a bare Timeout.
            raise OSError(str(error)) from error
