"""Small facts that every process should know, and that are no great loss: pauses, fetch times, readings.

They live apart from the forecasts, so that noting one does not void the cached answers.
"""

import contextlib
import json
from pathlib import Path
from typing import Any

from edge_agent.base import notices
from edge_agent.base.database import Database
from edge_agent.errors import EdgeAgentError

_MIGRATIONS = (("CREATE TABLE notes (topic TEXT PRIMARY KEY, at REAL NOT NULL, value TEXT NOT NULL)",),)
_KEPT = 500


class ProviderLedger:
    """On a full or read-only disk it remembers for as long as the process lives."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / "weather-ledger.sqlite", _MIGRATIONS)
        self._unwritten: dict[str, tuple[float, Any]] = {}

    def get(self, topic: str) -> tuple[float, Any] | None:
        return self._unwritten.get(topic) or self._select("topic = ?", topic).get(topic)

    def under(self, prefix: str) -> dict[str, tuple[float, Any]]:
        """The time and value of every topic that starts with `prefix`."""
        return self._select("instr(topic, ?) = 1", prefix)

    def note(self, topic: str, at: float, value: Any) -> None:
        def work(connection: Any) -> None:
            connection.execute("REPLACE INTO notes VALUES (?, ?, ?)", (topic, at, json.dumps(value)))
            oldest = "SELECT rowid FROM notes ORDER BY rowid DESC LIMIT -1 OFFSET ?"
            connection.execute(f"DELETE FROM notes WHERE rowid IN ({oldest})", (_KEPT,))

        try:
            self._database.write(work)
            self._unwritten.pop(topic, None)
        except EdgeAgentError:
            self._unwritten[topic] = (at, value)

    def forget(self, topic: str) -> None:
        self._unwritten.pop(topic, None)
        if self.get(topic):
            with contextlib.suppress(EdgeAgentError):
                self._database.write(lambda db: db.execute("DELETE FROM notes WHERE topic = ?", (topic,)))

    def _select(self, condition: str, argument: str) -> dict[str, tuple[float, Any]]:
        query = f"SELECT topic, at, value FROM notes WHERE {condition}"
        try:
            rows = self._database.read(lambda connection: connection.execute(query, (argument,)).fetchall())
            return {topic: (float(at), json.loads(value)) for topic, at, value in rows}
        except EdgeAgentError as error:
            notices.report(str(error))
        except (TypeError, ValueError):
            notices.report(f"An entry in {self._database.path} is damaged and was passed over.")
        return {}
