"""Keeps the box's memory file in step with PostgreSQL.

The file holds all that the server has on the users this box serves, and queues its own changes in
the transaction that makes them. So an outage loses nothing, and answers stay complete during it.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import psycopg

from edge_agent.base import notices
from edge_agent.base.files import unwritable
from edge_agent.base.fleet import Away, Link
from edge_agent.base.locks import locked
from edge_agent.errors import EdgeAgentError
from edge_agent.memory import postgres, store
from edge_agent.memory.entries import EntryChange
from edge_agent.memory.store import Connection, FileStore

_WAIT_S = 1.5
Cursor = tuple[str, int]
"""The server's epoch, empty until first heard, and the last version applied."""
_NO_FILE: tuple[dict[int, EntryChange], Cursor, bool] = ({}, ("", 0), False)


class Replica:
    def __init__(self, url: str, file: FileStore, lock_file: Path) -> None:
        self._file, self._lock_file = file, lock_file
        self._link = Link("The fleet's PostgreSQL", partial(postgres.connect, url), (psycopg.Error,), _WAIT_S)

    def sync(self, user: str) -> None:
        """Send every user's queued changes and fetch this user's. What cannot be sent stays queued."""
        try:
            # Two processes that sent the same queue at once could deliver an older value last.
            with locked(self._lock_file):
                while self._exchange(user):
                    pass
        except Away:
            pass
        except EdgeAgentError as error:
            notices.report(str(error))
        except OSError as error:
            notices.report(str(unwritable(self._lock_file, error)))

    def nearest(self, user: str, embedder: str, vector: bytes, limit: int) -> list[tuple[str, float]] | None:
        try:
            return self._link.run(lambda server: postgres.nearest(server, user, embedder, vector, limit))
        except Away:
            return None

    def enrol(self, connection: Connection, user: str) -> None:
        """Start queueing this user's changes, beginning with whatever the box knew before it joined."""
        if connection.execute("INSERT OR IGNORE INTO synced VALUES (?, '', 0)", (user,)).rowcount:
            everything = "SELECT user, id FROM entries WHERE user = ? ORDER BY number"
            connection.execute(f"INSERT OR IGNORE INTO unsent (user, id) {everything}", (user,))

    def close(self) -> None:
        self._link.close()

    def _exchange(self, user: str) -> bool:
        """One batch each way. True if there may be more."""
        self._link.check()
        unsent, cursor, is_stranger = self._file.read(partial(_outgoing, user=user), _NO_FILE)
        if unsent:
            self._link.run(lambda server: postgres.push(server, list(unsent.values())))
        pulled = self._link.run(lambda server: postgres.pull(server, user, cursor[1]))
        was_replaced = cursor[0] not in ("", pulled.epoch) or pulled.latest < cursor[1]

        def settle(connection: Connection) -> None:
            connection.executemany("DELETE FROM unsent WHERE number = ?", [(number,) for number in unsent])
            if was_replaced:  # By an empty database or an old backup: give it all that we have.
                connection.execute("DELETE FROM synced WHERE user = ?", (user,))
            self.enrol(connection, user)
            if not was_replaced:
                _apply(connection, user, pulled)

        if unsent or pulled.changes or was_replaced or is_stranger:
            self._file.write(settle)
        return was_replaced or is_stranger or len(unsent) == postgres.BATCH or pulled.reached < pulled.latest


def _outgoing(connection: Connection, user: str) -> tuple[dict[int, EntryChange], Cursor, bool]:
    """The head of the queue, the user's cursor, and whether they have entries but no cursor yet."""
    queued = connection.execute(
        "SELECT number, user, id FROM unsent ORDER BY number LIMIT ?", (postgres.BATCH,)
    )
    unsent = {
        number: EntryChange(owner, id, next(iter(store.select(connection, owner, "AND id = ?", id)), None))
        for number, owner, id in queued.fetchall()
    }
    cursor = connection.execute("SELECT epoch, version FROM synced WHERE user = ?", (user,)).fetchone()
    return unsent, cursor or ("", 0), not cursor and bool(store.select(connection, user, "LIMIT 1"))


def _apply(connection: Connection, user: str, pulled: postgres.Pulled) -> None:
    for change in pulled.changes:
        names = (user, change.id)
        if connection.execute("SELECT 1 FROM unsent WHERE user = ? AND id = ?", names).fetchone():
            continue  # Ours is newer, and on its way.
        ours = store.select(connection, user, "AND id = ?", change.id)
        if (entry := change.entry) is None:
            store.remove(connection, user, [change.id])
        elif ours != [entry]:
            is_new_vector = ours and replace(ours[0], embedder=entry.embedder, vector=entry.vector) == entry
            (store.put_vector if is_new_vector else store.put)(connection, user, entry)
        connection.execute("DELETE FROM unsent WHERE user = ? AND id = ?", names)
    connection.execute(
        "UPDATE synced SET epoch = ?, version = ? WHERE user = ?", (pulled.epoch, pulled.reached, user)
    )
