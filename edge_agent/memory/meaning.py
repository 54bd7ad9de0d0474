"""Search of facts and notes by meaning, for questions that share few words with their answer."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from edge_agent.base import notices
from edge_agent.base.fleet import Away
from edge_agent.errors import EdgeAgentError
from edge_agent.memory import store
from edge_agent.memory.embedders import Embedder
from edge_agent.memory.entries import Entry
from edge_agent.memory.search import Hit
from edge_agent.memory.store import Connection, FileStore

if TYPE_CHECKING:
    from edge_agent.memory.replica import Replica

_BATCH = 16
_KEPT = "AND kind IN ('fact', 'note')"


class Meaning:
    def __init__(self, embedder: Embedder, file: FileStore, replica: "Replica | None") -> None:
        self._embedder, self._file, self._replica = embedder, file, replica
        self._lock = threading.Lock()
        self._loaded: tuple[str, str] | None = None
        self._texts: list[str] = []
        self._vectors = b""
        self._passages: dict[str, bytes | None] = {}

    def search(self, user: str, revision: str, question: str, limit: int) -> list[Hit]:
        """Finds nothing, and says why, when the model or endpoint cannot be used."""
        try:
            with self._lock:
                if (vector := self._embedder.embed([question])[0]) is None:
                    return []
                if self._loaded != (user, revision):
                    is_complete = self._load(user, len(vector))
                    self._loaded = (user, revision) if is_complete else None
                found = self._nearest(user, vector, limit)
        except Away:
            return []
        except EdgeAgentError as error:
            notices.report(str(error))
            return []
        return [
            Hit(text, "kept", min(likeness, 0.99))
            for text, likeness in found
            if likeness >= self._embedder.alike
        ]

    def closest(self, question: str, texts: Sequence[str]) -> int | None:
        """Which of some texts that are not in memory may answer. Each search gets to know a batch more."""
        try:
            with self._lock:
                new = [text for text in texts if text not in self._passages][:_BATCH]
                asked, *vectors = self._embedder.embed([question, *new])
                known = self._passages | dict(zip(new, vectors, strict=True))
                self._passages = known = {text: known[text] for text in texts if text in known}
        except (Away, EdgeAgentError):
            return None
        scores = {
            index: float(np.frombuffer(vector, np.float32) @ np.frombuffer(asked, np.float32))
            for index, vector in enumerate(map(known.get, texts))
            if vector and asked
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best is not None and scores[best] >= self._embedder.alike else None

    def close(self) -> None:
        self._embedder.close()

    def _nearest(self, user: str, vector: bytes, limit: int) -> list[tuple[str, float]]:
        if self._replica and (found := self._replica.nearest(user, self._embedder.name, vector, limit)):
            return found
        query = np.frombuffer(vector, np.float32)
        likeness = np.frombuffer(self._vectors, np.float32).reshape(-1, len(query)) @ query
        return [(self._texts[index], float(likeness[index])) for index in np.argsort(-likeness)[:limit]]

    def _load(self, user: str, vector_bytes: int) -> bool:
        """Hold one user's vectors, first making a batch of those missing. False if more are missing."""
        name = self._embedder.name
        unmade = f"{_KEPT} AND embedder IS NOT ? ORDER BY number DESC LIMIT {_BATCH}"
        missing = self._file.select(user, unmade, name)
        if missing:
            vectors = self._embedder.embed([entry.text for entry in missing])
            self._save(
                user, [replace(e, embedder=name, vector=v) for e, v in zip(missing, vectors, strict=True)]
            )
        made = f"{_KEPT} AND embedder = ? AND length(vector) = ?"
        entries = self._file.select(user, made, name, vector_bytes)
        self._texts = [entry.text for entry in entries]
        self._vectors = b"".join(entry.vector or b"" for entry in entries)
        return len(missing) < _BATCH

    def _save(self, user: str, entries: list[Entry]) -> None:
        def put_vectors(connection: Connection) -> None:
            for entry in entries:
                store.put_vector(connection, user, entry)

        self._file.write(put_vectors)
        if self._replica:
            self._replica.sync(user)
