"""Jobs, the inbox and the messages still to be sent on: one file, so that they change together."""

import hashlib
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from edge_agent.base import notices
from edge_agent.base.database import Database
from edge_agent.base.settings import Settings
from edge_agent.schedule.job import Job
from edge_agent.schedule.options import MAX_JOBS, MAX_JOBS_IN_ALL, MAX_WATCHES, ScheduleSettings
from edge_agent.types import JsonObject

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FILE_NAME = "schedule.db"
MAX_MESSAGES = 250
"""For each user, and as many routine ones again, which thus never push out a warning."""
MAX_UNSENT = 50
"""For each address. After a long outage the oldest are in the inbox only."""
_WAITING = "(due <= ?1 OR seen_at > ?1)"
_MIGRATIONS = [
    [
        # AUTOINCREMENT: an id that was shown once never comes to mean another job or message.
        "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, "
        "user TEXT, due REAL, seen_at REAL, job TEXT)",
        "CREATE TABLE attempts (user TEXT, at TEXT, text TEXT)",
        "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, "
        "user TEXT, at TEXT, text TEXT, routine INT)",
        "CREATE TABLE unsent (address TEXT, message INT, PRIMARY KEY (address, message))",
    ]
]


@dataclass(frozen=True)
class Message:
    user: str
    at: str
    """ISO, in the home's zone."""
    text: str
    is_routine: bool = False
    id: int = 0

    @property
    def when(self) -> str:
        return self.at[:16].replace("T", " ")

    def to_json(self) -> JsonObject:
        return {"id": self.id, "at": self.at, "text": self.text}


class TooMany(Exception):
    def __init__(self, what: str, limit: int) -> None:
        self.what, self.limit = what, limit


class JobStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._database = Database(settings.paths.data / FILE_NAME, _MIGRATIONS)

    def close(self) -> None:
        self._database.close()

    def jobs(self, user: str) -> list[Job]:
        """Soonest first, and watches last."""
        found = self._database.read(lambda db: _jobs(db, "user = ?", user))
        return sorted(found, key=lambda job: job.watch is not None)

    def has_work(self, now: datetime) -> bool:
        """Cheap enough to ask twice a second."""
        query = f"SELECT 1 FROM attempts UNION ALL SELECT 1 FROM jobs WHERE {_WAITING} LIMIT 1"
        return self._database.read(lambda db: bool(db.execute(query, (now.timestamp(),)).fetchall()))

    def waiting(self, now: datetime, but: Collection[int]) -> list[Job]:
        """Everyone's jobs that are due, and those that have seen a later time than `now`."""
        where = f"{_WAITING} AND id NOT IN ({', '.join(map(str, but))})"
        return self._database.read(lambda db: _jobs(db, where, now.timestamp()))

    def add(self, job: Job) -> tuple[Job, bool]:
        """The job with its id, and whether it is new: asking twice must not water twice."""

        def add(db: sqlite3.Connection) -> tuple[Job, bool]:
            own = _jobs(db, "user = ?", job.user)
            if same := next((other for other in own if _is_same(job, other)), None):
                return same, False
            if job.watch and sum(other.watch is not None for other in own) >= MAX_WATCHES:
                raise TooMany("watches", MAX_WATCHES)
            if len(own) >= MAX_JOBS:
                raise TooMany("jobs", MAX_JOBS)
            if db.execute("SELECT count(*) FROM jobs").fetchone()[0] >= MAX_JOBS_IN_ALL:
                raise TooMany("jobs_in_all", MAX_JOBS_IN_ALL)
            return _insert(db, job), True

        return self._database.write(add)

    def move_on(
        self,
        job: Job,
        then: Job | None,
        messages: Sequence[Message] = (),
        *,
        if_killed: Message | None = None,
        ending: Job | None = None,
    ) -> bool:
        """Replace or remove a job, with all that goes with it. False if it was cancelled meanwhile.

        Whoever gets True owns the occurrence. `if_killed` is posted later unless `finish` is called first.
        """

        def move_on(db: sqlite3.Connection) -> bool:
            if _jobs(db, "id = ?", job.id) != [job]:
                return False
            db.execute("DELETE FROM jobs WHERE id = ?", (job.id,))
            for new in filter(None, (then, ending)):
                _insert(db, new)
            for message in messages:
                self._post(db, message)
            if if_killed:
                db.execute("INSERT INTO attempts VALUES (?, ?, ?)", (job.user, if_killed.at, if_killed.text))
            return True

        return self._database.write(move_on)

    def finish(self, outcome: Message) -> None:
        def finish(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM attempts WHERE rowid = (SELECT max(rowid) FROM attempts)")
            self._post(db, outcome)

        self._database.write(finish)

    def report_unfinished(self) -> None:
        """Only for the holder of the firing lock, to whom any attempt is that of a dead process."""

        def attempts(db: sqlite3.Connection) -> list[Message]:
            return [Message(*row) for row in db.execute("SELECT user, at, text FROM attempts")]

        def report(db: sqlite3.Connection) -> None:
            for message in attempts(db):
                self._post(db, message)
            db.execute("DELETE FROM attempts")

        if self._database.read(attempts):
            self._database.write(report)

    def messages(self, user: str, after: int = 0) -> list[Message]:
        return self._database.read(lambda db: _messages(db, "user = ? AND id > ?", user, after))

    def unsent(self, url: str) -> list[Message]:
        waiting = "id IN (SELECT message FROM unsent WHERE address = ?)"
        return self._database.read(lambda db: _messages(db, waiting, _address(url)))

    def note_sent(self, url: str, message: Message) -> None:
        sent = "DELETE FROM unsent WHERE address = ? AND message = ?"
        self._database.write(lambda db: db.execute(sent, (_address(url), message.id)))

    def clear_inbox(self, user: str) -> int:
        def clear(db: sqlite3.Connection) -> int:
            db.execute("PRAGMA secure_delete = ON")
            return db.execute("DELETE FROM messages WHERE user = ?", (user,)).rowcount

        return self._database.write(clear) if self.messages(user) else 0

    def _post(self, db: sqlite3.Connection, message: Message) -> None:
        row = (message.user, message.at, message.text, message.is_routine)
        id = db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        db.execute(
            "DELETE FROM messages WHERE id IN "
            "(SELECT id FROM messages WHERE user = ? AND routine = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            (message.user, message.is_routine, MAX_MESSAGES),
        )
        options = self._settings.table("schedule", ScheduleSettings)
        for url in options.urls_of(message.user) if options.notify_routine or not message.is_routine else ():
            db.execute("INSERT OR IGNORE INTO unsent VALUES (?, ?)", (_address(url), id))
            db.execute(
                "DELETE FROM unsent WHERE rowid IN "
                "(SELECT rowid FROM unsent WHERE address = ? ORDER BY message DESC LIMIT -1 OFFSET ?)",
                (_address(url), MAX_UNSENT),
            )


def _jobs(db: sqlite3.Connection, where: str, value: object) -> list[Job]:
    found = []
    for id, stored in db.execute(f"SELECT id, job FROM jobs WHERE {where} ORDER BY due, id", (value,)):
        try:
            found.append(replace(_codec().validate_json(stored), id=id))
        except ValueError:
            notices.report(f"Job {id} in {FILE_NAME} is damaged and will not run. Set it again.")
    return found


def _insert(db: sqlite3.Connection, job: Job) -> Job:
    if job.kind == "ending" and not job.id:
        # "For 30 minutes" after "for 10 minutes" must not stop at the tenth.
        for other in _jobs(db, "user = ?", job.user):
            if other.kind == "ending" and other.intent.call == job.intent.call:
                db.execute("DELETE FROM jobs WHERE id = ?", (other.id,))
    stored = _codec().dump_json(job, exclude_defaults=True).decode()
    row = (job.id or None, job.user, job.due.timestamp(), job.seen_at.timestamp(), stored)
    return replace(job, id=db.execute("INSERT INTO jobs VALUES (?, ?, ?, ?, ?)", row).lastrowid or 0)


def _is_same(job: Job, other: Job) -> bool:
    def essence(one: Job) -> object:
        conditions = (*one.intent.conditions, *([one.watch.condition] if one.watch else ()))
        trigger = one.watch.is_once if one.watch else (one.due, one.repeat and one.repeat.recurrence)
        return one.kind, one.intent.call, one.intent.way, conditions, trigger, one.undo, one.expires

    return job.kind not in ("timer", "ending") and essence(job) == essence(other)


def _messages(db: sqlite3.Connection, where: str, *values: object) -> list[Message]:
    rows = db.execute(f"SELECT user, at, text, routine, id FROM messages WHERE {where} ORDER BY id", values)
    return [Message(*row) for row in rows]


def _address(url: str) -> str:
    """A URL holds its password, and stays in the settings."""
    return hashlib.sha256(url.encode()).hexdigest()[:16]


@cache
def _codec() -> "TypeAdapter[Job]":
    from pydantic import TypeAdapter

    return TypeAdapter(Job)
