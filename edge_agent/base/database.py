"""SQLite files that hold the owner's data: versioned, private, and set aside when damaged."""

import json
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypeVar

from edge_agent.base import notices
from edge_agent.base.files import private_folder, set_aside, write_atomically
from edge_agent.base.locks import locked_folder
from edge_agent.errors import EdgeAgentError

T = TypeVar("T")
_LOCK_WAIT_S = 5.0
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_SCHEMA = "SELECT name, sql FROM sqlite_master"


class _Emptied(Exception):
    """The file was cut down to nothing, which SQLite would take for a new database."""


class Database:
    """One connection, opened at first use and shared between threads.

    `migrations` only ever grows: entry n holds the statements that take format n to format n + 1.
    The rollback journal is used instead of WAL, because a WAL file cannot be read on a read-only disk.
    """

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]]) -> None:
        self.path = path
        self._migrations = migrations
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` on one snapshot. A file that does not exist yet reads as empty and is not created."""
        return self._run(work, writing=False)

    def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` in one transaction, which is on the disk when this returns."""
        return self._run(work, writing=True)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _run(self, work: Callable[[sqlite3.Connection], T], writing: bool) -> T:
        with self._lock:
            try:
                try:
                    return self._transact(work, writing)
                except (sqlite3.DatabaseError, UnicodeDecodeError, json.JSONDecodeError, _Emptied) as error:
                    if not self._is_damage(error):
                        raise
                    self._set_aside(error)
                    return self._transact(work, writing)
            except (sqlite3.OperationalError, OSError) as error:
                self.close()  # A connection opened on a read-only disk stays read-only once it is mended.
                remedy = "Check that the disk is writable and has space; what was stored is intact."
                raise EdgeAgentError(f"Cannot use {self.path}: {error}. {remedy}") from error

    def _is_damage(self, error: Exception) -> bool:
        """A garbled name or row can raise almost anything, so an unclear error is followed by a check."""
        name = getattr(error, "sqlite_errorname", "")
        if isinstance(error, json.JSONDecodeError | _Emptied) or name.startswith(_DAMAGE):
            return True
        if not self._inode or (name and not name.startswith(("SQLITE_ERROR", "SQLITE_CONSTRAINT"))):
            return False
        try:
            with locked_folder(self.path.parent):
                if self._look()[0] != self._inode:
                    return True  # Another process has come to that verdict already.
                found = _open(self.path)
            with closing(found):
                if found.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                    return True
                with closing(self._blank(self._version(found))) as expected:
                    return not set(expected.execute(_SCHEMA)) <= set(found.execute(_SCHEMA))
        except (sqlite3.DatabaseError, UnicodeDecodeError) as second:
            return getattr(second, "sqlite_errorname", "SQLITE_ERROR").startswith((*_DAMAGE, "SQLITE_ERROR"))

    def _set_aside(self, error: Exception) -> None:
        self.close()
        with locked_folder(self.path.parent):
            # Another process may have met the same damage first, and have written to a new file since.
            if self._look()[0] == self._inode:
                cause = "garbled text" if isinstance(error, UnicodeDecodeError) else error
                notices.report(f"{self.path} was damaged ({cause}) and is kept as {set_aside(self.path)}.")

    def _transact(self, work: Callable[[sqlite3.Connection], T], writing: bool) -> T:
        connection = self._connect(writing)
        with connection:
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            return work(connection)

    def _connect(self, writing: bool) -> sqlite3.Connection:
        # Another process may have created the file, or set it aside, since we last looked.
        inode, size = self._look()
        if self._connection and inode == self._inode and (size or not (inode or writing)):
            return self._connection
        self.close()
        connection = self._open_file(writing) if inode or writing else None
        if connection is None:
            connection, self._inode = _open(":memory:"), 0
        try:
            # EXTRA also syncs the folder once the journal is gone, so a commit outlives a power cut.
            connection.execute("PRAGMA synchronous = EXTRA")
            self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _open_file(self, create: bool) -> sqlite3.Connection | None:
        private_folder(self.path.parent)
        with locked_folder(self.path.parent):
            if create and not self.path.exists():
                # The file appears with its tables in it, so an empty one is always damage.
                with closing(self._blank(len(self._migrations))) as blank:
                    write_atomically(self.path, blank.serialize())
            self._inode, size = self._look()
            if self._inode and not size:
                raise _Emptied("it is empty")
            return _open(self.path) if self._inode else None

    def _look(self) -> tuple[int, int]:
        """The file's inode and size; zeros if there is none."""
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return 0, 0
        return status.st_ino, status.st_size

    def _blank(self, version: int) -> sqlite3.Connection:
        connection = _open(":memory:")
        _apply(connection, self._migrations[:version], version)
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) == len(self._migrations):
            return
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            _apply(connection, self._migrations[self._version(connection) :], len(self._migrations))

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise EdgeAgentError(
                f"{self.path} has format {version}, and this release reads up to {len(self._migrations)}. "
                "Upgrade edge-agent; the file is untouched."
            )
        return version


def _open(target: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(target, _LOCK_WAIT_S, isolation_level=None, check_same_thread=False)
    # One garbled byte should cost one character, not every query that meets its row.
    connection.text_factory = partial(str, encoding="utf-8", errors="replace")
    return connection


def _apply(connection: sqlite3.Connection, migrations: Sequence[Sequence[str]], version: int) -> None:
    for statements in migrations:
        for statement in statements:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {version}")
