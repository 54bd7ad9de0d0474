"""Entries in SQLite, with a word index.

The index is a plain table. FTS5 keeps the words of deleted rows in its segments, and scores every
match of every user; this one forgets at once, and a search reads a bounded number of rows.
"""

import json
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from edge_agent.base.database import Database
from edge_agent.cache import digest
from edge_agent.memory.entries import Entry, Shelf
from edge_agent.memory.sentences import words

T = TypeVar("T")
Connection = sqlite3.Connection
_COLUMNS = "id, kind, key, text, data, position, embedder, vector"
_CANDIDATES = 8
_COMMON_FROM = 32
_MAX_QUERY_WORDS = 12

_QUEUE = """INSERT OR REPLACE INTO unsent (user, id)
    SELECT user, {row}.id FROM synced WHERE user = {row}.user"""
MIGRATIONS = (
    (
        """CREATE TABLE entries (
            number INTEGER PRIMARY KEY, user TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL,
            key TEXT NOT NULL, text TEXT NOT NULL, data TEXT NOT NULL, position INTEGER NOT NULL,
            embedder TEXT, vector BLOB, stamp INTEGER NOT NULL, UNIQUE (user, id))""",
        "CREATE INDEX entries_in_order ON entries (user, kind, key, position)",
        """CREATE TABLE words (
            user TEXT, shelf TEXT, word TEXT, number INTEGER, PRIMARY KEY (user, shelf, word, number))
            WITHOUT ROWID""",
        "CREATE INDEX words_of_entry ON words (number)",
        "CREATE TABLE revisions (user TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID",
        # A user's revision is the sum of their entries' stamps, so boxes that agree share cached answers.
        """CREATE TRIGGER entry_added AFTER INSERT ON entries WHEN new.stamp BEGIN
            INSERT INTO revisions VALUES (new.user, new.stamp)
            ON CONFLICT DO UPDATE SET stamp = stamp + new.stamp; END""",
        """CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
            DELETE FROM words WHERE number = old.number;
            UPDATE revisions SET stamp = stamp - old.stamp WHERE user = old.user AND old.stamp;
            DELETE FROM revisions WHERE user = old.user AND stamp = 0; END""",
        # Once a user is on a server, each change is queued for it in the transaction that makes it.
        "CREATE TABLE synced (user TEXT PRIMARY KEY, epoch TEXT NOT NULL, version INTEGER NOT NULL)",
        """CREATE TABLE unsent (
            number INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT, id TEXT, UNIQUE (user, id))""",
        f"CREATE TRIGGER queue_added AFTER INSERT ON entries BEGIN {_QUEUE.format(row='new')}; END",
        f"CREATE TRIGGER queue_changed AFTER UPDATE ON entries BEGIN {_QUEUE.format(row='new')}; END",
        f"CREATE TRIGGER queue_removed AFTER DELETE ON entries BEGIN {_QUEUE.format(row='old')}; END",
    ),
)


class Store(ABC):
    @abstractmethod
    def read(self, work: Callable[[Connection], T], empty: T) -> T:
        """Run `work`, or return `empty` if nothing was ever written."""

    @abstractmethod
    def write(self, work: Callable[[Connection], T]) -> T: ...

    @abstractmethod
    def close(self) -> None: ...

    def select(self, user: str, clause: str, *values: object) -> list[Entry]:
        return self.read(lambda connection: select(connection, user, clause, *values), [])


class FileStore(Store):
    def __init__(self, path: Path) -> None:
        self._database = Database(path, MIGRATIONS)

    def read(self, work: Callable[[Connection], T], empty: T) -> T:
        with suppress(OSError):  # The read meets the same fault, and names the remedy.
            if not self._database.path.exists():
                return empty
        return self._database.read(work)

    def write(self, work: Callable[[Connection], T]) -> T:
        def wiping(connection: Connection) -> T:
            connection.execute("PRAGMA secure_delete = ON")
            return work(connection)

        return self._database.write(wiping)

    def close(self) -> None:
        self._database.close()


class ProcessStore(Store):
    """The same tables in RAM. The oldest entries go once they fill `cap_bytes`."""

    def __init__(self, cap_bytes: int) -> None:
        self._cap_bytes = cap_bytes
        self._lock = threading.Lock()
        self._connection: Connection | None = None

    def read(self, work: Callable[[Connection], T], empty: T) -> T:
        with self._lock:
            return work(self._connection) if self._connection else empty

    def write(self, work: Callable[[Connection], T]) -> T:
        with self._lock:
            if self._connection is None:
                self._connection = sqlite3.connect(":memory:", check_same_thread=False)
                self._connection.executescript(";".join(line for step in MIGRATIONS for line in step))
            with self._connection as connection:
                value = work(connection)
                while _used_bytes(connection) > self._cap_bytes:
                    oldest = "SELECT number FROM entries ORDER BY number LIMIT 16"
                    connection.execute(f"DELETE FROM entries WHERE number IN ({oldest})")
                return value

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None


def put(connection: Connection, user: str, entry: Entry) -> None:
    remove(connection, user, [entry.id])
    shelf, passages = entry.passages()
    shapes_answers = entry.kind != "session" and shelf != "asked"
    stamp = int(digest(user, entry.id, entry.text)[:11], 16) if shapes_answers else 0
    number = connection.execute(
        f"INSERT INTO entries (user, stamp, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (user, stamp, *to_row(entry)),
    ).lastrowid
    rows = [(user, shelf, word, number) for word in words(" ".join(passages))]
    connection.executemany("INSERT INTO words VALUES (?, ?, ?, ?)", rows)


def put_vector(connection: Connection, user: str, entry: Entry) -> None:
    """Give an entry its vector, unless its text has changed meanwhile."""
    connection.execute(
        "UPDATE entries SET embedder = ?, vector = ? WHERE user = ? AND id = ? AND text = ?",
        (entry.embedder, entry.vector, user, entry.id, entry.text),
    )


def remove(connection: Connection, user: str, ids: Iterable[str]) -> None:
    connection.executemany("DELETE FROM entries WHERE user = ? AND id = ?", [(user, id) for id in ids])


def select(connection: Connection, user: str, clause: str, *values: object) -> list[Entry]:
    """One user's entries. `clause` is our own SQL; whatever a user wrote goes in `values`."""
    query = f"SELECT {_COLUMNS} FROM entries WHERE user = ? {clause}"
    return [from_row(row) for row in connection.execute(query, (user, *values))]


def revision(connection: Connection, user: str) -> str:
    row = connection.execute("SELECT stamp FROM revisions WHERE user = ?", (user,)).fetchone()
    return f"{row[0]:x}" if row else ""


def candidates(connection: Connection, user: str, shelf: Shelf, wanted: Sequence[str]) -> dict[int, Entry]:
    """The newest entries with all the known words or with a rare one, by their order of arrival."""
    having = "SELECT number FROM words AS outer WHERE user = ? AND shelf = ? AND word = ?"
    also = " AND EXISTS (SELECT 1 FROM words WHERE (user, shelf, word, number) = (?1, ?2, ?, outer.number))"

    def newest(limit: int, first: str, *others: str) -> list[int]:
        query = f"{having}{also * len(others)} ORDER BY number DESC LIMIT {limit}"
        return [number for (number,) in connection.execute(query, (user, shelf, first, *others))]

    found = {word: numbers for word in wanted[:_MAX_QUERY_WORDS] if (numbers := newest(_COMMON_FROM, word))}
    if 2 * len(found) < len(wanted[:_MAX_QUERY_WORDS]) or not found:
        return {}
    rarest = sorted(found, key=lambda word: len(found[word]))
    numbers = newest(_CANDIDATES, *rarest) or [n for word in rarest[:3] for n in found[word][:_CANDIDATES]]
    query = f"SELECT number, {_COLUMNS} FROM entries WHERE number IN ({', '.join('?' * len(numbers))})"
    return {row[0]: from_row(row[1:]) for row in connection.execute(query, numbers)}


def to_row(entry: Entry) -> tuple[Any, ...]:
    data = json.dumps(entry.data, separators=(",", ":"), default=str)
    return entry.id, entry.kind, entry.key, entry.text, data, entry.position, entry.embedder, entry.vector


def from_row(row: Sequence[Any]) -> Entry:
    id, kind, key, text, data, position, embedder, vector = row
    return Entry(id, kind, key, text, json.loads(data), position, embedder, vector)


def _used_bytes(connection: Connection) -> int:
    pages, free, size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
