"""SQLite files that hold the owner's data: versioned, private, and set aside when damaged."""

import os
import sqlite3
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from edge_agent import notices
from edge_agent.errors import EdgeAgentError
from edge_agent.files import private_folder, set_aside

T = TypeVar("T")
_LOCK_WAIT_S = 5.0
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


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
                except sqlite3.DatabaseError as error:
                    if not getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                        raise
                    self.close()
                    notices.report(
                        f"{self.path} was damaged ({error}) and is kept as {set_aside(self.path)}."
                    )
                    return self._transact(work, writing)
            except (sqlite3.OperationalError, OSError) as error:
                remedy = "Check that the disk is writable and has space; what was stored is intact."
                raise EdgeAgentError(f"Cannot use {self.path}: {error}. {remedy}") from error

    def _transact(self, work: Callable[[sqlite3.Connection], T], writing: bool) -> T:
        connection = self._connect(writing)
        with connection:
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            return work(connection)

    def _connect(self, writing: bool) -> sqlite3.Connection:
        if writing and not self.path.exists():
            private_folder(self.path.parent)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        # Another process may have created the file, or set it aside, since we last looked.
        inode = self.path.stat().st_ino if self.path.exists() else 0
        if self._connection is None or inode != self._inode:
            self.close()
            target = self.path if inode else ":memory:"
            connection = sqlite3.connect(target, _LOCK_WAIT_S, isolation_level=None, check_same_thread=False)
            try:
                # EXTRA also syncs the folder once the journal is gone, so a commit outlives a power cut.
                connection.execute("PRAGMA synchronous = EXTRA")
                self._migrate(connection)
            except BaseException:
                connection.close()
                raise
            self._connection, self._inode = connection, inode
        return self._connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) == len(self._migrations):
            return
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for statements in self._migrations[self._version(connection) :]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise EdgeAgentError(
                f"{self.path} has format {version}, and this release reads up to {len(self._migrations)}. "
                "Upgrade edge-agent; the file is untouched."
            )
        return version
