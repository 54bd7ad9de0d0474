"""One box's memory of its users."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from edge_agent.base import board, notices
from edge_agent.base.locks import locked
from edge_agent.base.settings import Settings
from edge_agent.base.validation import InvalidValue
from edge_agent.cache import digest
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import MAX_QUESTION_CHARS, clean, shorten
from edge_agent.llm import catalogue
from edge_agent.memory import forgetting, search, sentences, sessions, store
from edge_agent.memory.entries import Entry, Kind, Shelf
from edge_agent.memory.search import Hit
from edge_agent.memory.sessions import Session, Strategy, Turn
from edge_agent.memory.store import Connection, FileStore, ProcessStore, Store
from edge_agent.types import JsonObject

if TYPE_CHECKING:
    from edge_agent.memory.meaning import Meaning
    from edge_agent.memory.replica import Replica

MAX_FACT_CHARS = 1000
MAX_ANSWER_CHARS = 4000
_PROCESS_STORE_BYTES = 4 << 20
T = TypeVar("T")


@dataclass(frozen=True)
class MemorySettings:
    """The `[memory]` table."""

    strategy: Annotated[Strategy, "How much of a session the model sees"] = "window+summary"
    window: Annotated[int, "Turns shown in full"] = 4
    summary_chars: Annotated[int, "The length of the summary of earlier turns"] = 200
    store: Annotated[Literal["sqlite", "in-process"], "Where sessions are kept"] = "sqlite"
    url: Annotated[str | None, "PostgreSQL with pgvector, to share memory between boxes"] = None
    embeddings: Annotated[str | None, "minilm, a folder with its files or an OpenAI-compatible URL"] = None
    embeddings_model: Annotated[str, "The model to ask an embeddings URL for"] = "all-minilm"
    embeddings_api_key: Annotated[str | None, "The key for an embeddings URL"] = None

    def __post_init__(self) -> None:
        for name in ("window", "summary_chars"):
            if not 0 < getattr(self, name) <= 10_000:
                raise InvalidValue(f"{name} must be from 1 to 10000")


class Memory:
    """Safe to share between threads. A read that fails is reported and finds nothing; a write raises."""

    def __init__(self, settings: Settings) -> None:
        self._options = settings.table("memory", MemorySettings)
        self._file = FileStore(settings.paths.data / "memory.db")
        self._turns = settings.paths.data / "turns"
        in_process = self._options.store == "in-process"
        self._sessions: Store = ProcessStore(_PROCESS_STORE_BYTES) if in_process else self._file
        self._stores = list(dict.fromkeys([self._file, self._sessions]))
        self._replica = _open_replica(settings, self._options.url, self._file) if self._options.url else None
        self._settings = settings
        self._meaning = _open_meaning(settings, self._options, self._file, self._replica)

    def session(self, user: str, id: str) -> Session:
        options = self._options
        if self._sessions is self._file:
            self.sync(user)
        view = options.strategy, options.window, options.summary_chars
        return self._read(
            user, lambda db, user: sessions.load(db, user, _name(id), *view), Session(id), self._sessions
        )

    def record(self, user: str, id: str, turn: Turn, state: JsonObject) -> None:
        """Add a turn. `state` replaces the session's dialogue state."""
        question = (
            shorten(turn.question, MAX_QUESTION_CHARS).replace("\0", " ").encode(errors="replace").decode()
        )
        turn = replace(turn, question=question, answer=shorten(turn.answer, MAX_ANSWER_CHARS))
        self._write(user, lambda db, user: sessions.append(db, user, _name(id), turn, state), self._sessions)

    def claim(self, user: str, id: str, expected: JsonObject, state: JsonObject) -> bool:
        """Replace a session's state durably. Of those who expect the same state, only one succeeds."""
        return self._write(
            user, lambda db, user: sessions.swap(db, user, _name(id), expected, state), self._sessions
        )

    @contextmanager
    def turn_in(self, user: str, id: str) -> Iterator[None]:
        """Held for a whole turn, so that a session has one at a time, whichever process answers."""
        with ExitStack() as held:
            with suppress(
                OSError
            ):  # A disk that takes no file still answers, and `claim` guards each change.
                held.enter_context(locked(self._turns / digest(user, id), temporary=True))
            yield

    def profile(self, user: str) -> dict[str, str]:
        self.sync(user)
        return self._read(user, _profile, {})

    def set_profile(self, user: str, values: Mapping[str, str]) -> None:
        self._put(user, [Entry.named("profile", key, value) for key, value in values.items()])

    def remember(self, user: str, text: str) -> Entry:
        """Keep a note or, if `text` gives the value of something, a fact that replaces the older value."""
        if not 0 < len(text := clean(text)) <= MAX_FACT_CHARS:
            raise EdgeAgentError(f"Give something to remember, in at most {MAX_FACT_CHARS} characters.")
        key = sentences.key_of(text)
        entry = Entry.named("fact" if key else "note", key, text)
        self._put(user, [entry])
        return entry

    def revision(self, user: str) -> str:
        """A stamp of everything that the user has told us; empty when that is nothing."""
        self.sync(user)
        return "".join(self._read(user, store.revision, "", where) for where in self._stores)

    def relevant(self, user: str, question: str, limit: int = 3) -> list[str]:
        return [hit.text for hit in self.search(user, question, limit)]

    def search(self, user: str, question: str, limit: int = 3) -> list[Hit]:
        """Facts, notes and statements from any of the user's sessions, best first."""
        question, revision = clean(question[:MAX_QUESTION_CHARS]), self.revision(user)
        is_about_questions = sentences.is_about_questions(question)
        if not revision and not is_about_questions:  # Questions leave the revision as it is.
            return []
        shelves: list[Shelf] = ["asked"] if is_about_questions else ["kept", "said"]
        wanted = sentences.words(question)
        hits: list[Hit] = []
        for where in self._stores:
            hits += self._read(user, partial(search.by_words, shelves=shelves, wanted=wanted), [], where)
        if self._meaning and revision and not any(hit.is_sure for hit in hits):
            hits += self._meaning.search(_name(user), revision, question, limit)
        return search.best(hits, wanted, limit)

    def recollect(self, user: str, question: str) -> list[Hit]:
        """The fact or note that is nearest in meaning, for a question that words found nothing for."""
        # `search` has already tried the embeddings that the owner chose.
        if self._meaning or not (revision := self.revision(user)) or not self._own_meaning:
            return []
        return self._own_meaning.search(_name(user), revision, clean(question[:MAX_QUESTION_CHARS]), 1)

    def closest(self, question: str, texts: Sequence[str]) -> int | None:
        """Which of some other texts is near enough in meaning to answer."""
        meaning = texts and (self._meaning or self._own_meaning)
        return meaning.closest(question, texts) if meaning else None

    @cached_property
    def _own_meaning(self) -> "Meaning | None":
        """By the default model's encoder, if that is built."""
        path = catalogue.entry("encoder").built_path(self._settings.paths)
        if not path.is_file() or not find_spec("llama_cpp"):
            return None
        from edge_agent.memory.embedders import Multilingual
        from edge_agent.memory.meaning import Meaning

        return Meaning(Multilingual(path, board.threads()), self._file, self._replica)

    def entries(self, user: str) -> list[Entry]:
        """Everything kept about a user, oldest first."""
        self.sync(user)
        return [entry for where in self._stores for entry in where.select(_name(user), "ORDER BY number")]

    def forget(
        self, user: str, about: str | None = None, *, kind: Kind | None = None, session: str | None = None
    ) -> list[Entry]:
        """Remove what matches, or everything, along with the turns that repeat it. Returns what went."""
        doomed = forgetting.doomed(self.entries(user), about, kind, session)
        for where in self._stores if doomed else ():
            self._write(user, partial(store.remove, ids=[entry.id for entry in doomed]), where)
        return doomed

    def sync(self, user: str = "owner") -> None:
        """With PostgreSQL: send what is queued and fetch `user`'s news. Every read and write does this."""
        if self._replica:
            self._replica.sync(_name(user))

    def close(self) -> None:
        for part in (self._meaning, vars(self).get("_own_meaning"), self._replica, *self._stores):
            if part:
                part.close()

    def _put(self, user: str, entries: list[Entry]) -> None:
        def put_all(connection: Connection, user: str) -> None:
            for entry in entries:
                store.put(connection, user, entry)

        self._write(user, put_all, self._file)

    def _read(
        self, user: str, work: Callable[[Connection, str], T], empty: T, where: Store | None = None
    ) -> T:
        try:
            return (where or self._file).read(lambda connection: work(connection, _name(user)), empty)
        except EdgeAgentError as error:
            notices.report(str(error))
            return empty

    def _write(self, user: str, work: Callable[[Connection, str], T], where: Store) -> T:
        replica = self._replica if where is self._file else None

        def transaction(connection: Connection) -> T:
            if replica:
                replica.enrol(connection, _name(user))
            return work(connection, _name(user))

        value = where.write(transaction)
        if replica:
            self.sync(user)
        return value


def _open_replica(settings: Settings, url: str, file: FileStore) -> "Replica | None":
    from edge_agent.base.fleet import import_extra

    if not import_extra("psycopg", "postgres"):
        return None
    from edge_agent.memory.replica import Replica

    return Replica(url, file, settings.paths.data / "memory.lock")


def _open_meaning(
    settings: Settings, options: MemorySettings, file: FileStore, replica: "Replica | None"
) -> "Meaning | None":
    if not (source := options.embeddings):
        return None
    from edge_agent.base.fleet import import_extra

    if not import_extra("numpy", "embeddings"):
        return None
    from edge_agent.memory.embedders import MINILM_FOLDER, Endpoint, MiniLM
    from edge_agent.memory.meaning import Meaning

    if source.lower().startswith(("http://", "https://")):
        return Meaning(Endpoint(source, options.embeddings_model, options.embeddings_api_key), file, replica)
    is_default = source.lower() in ("minilm", MINILM_FOLDER.lower())
    folder = settings.paths.models / MINILM_FOLDER if is_default else settings.resolve(source)
    return Meaning(MiniLM(folder), file, replica)


def _profile(connection: Connection, user: str) -> dict[str, str]:
    return {entry.key: entry.text for entry in store.select(connection, user, "AND kind = 'profile'")}


def _name(text: str) -> str:
    """A user's or session's name as databases accept it. Different names stay different."""
    return text if text.isprintable() and len(text) <= 200 else f"\t{digest(text)}"
