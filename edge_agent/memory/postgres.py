"""The fleet's memory in PostgreSQL. Every function here runs on the link's thread."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from edge_agent.errors import EdgeAgentError
from edge_agent.memory.entries import EntryChange
from edge_agent.memory.store import from_row, to_row

Server = psycopg.Connection[tuple[Any, ...]]
FORMAT_VERSION = 1
BATCH = 200
_SCHEMA = f"""
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE TABLE edge_agent_format AS SELECT {FORMAT_VERSION} AS version, gen_random_uuid()::text AS epoch;
    CREATE TABLE edge_agent_users (name text PRIMARY KEY, version bigint NOT NULL);
    CREATE TABLE edge_agent_entries (
        owner text, version bigint NOT NULL, id text, kind text, key text, text text, data text,
        position integer, embedder text, vector vector, PRIMARY KEY (owner, id));
    CREATE INDEX ON edge_agent_entries (owner, version);
    CREATE INDEX ON edge_agent_entries (owner, embedder) WHERE embedder IS NOT NULL"""
# The user's row stays locked until the commit, so versions become visible in order and a pull skips none.
_UPSERT = """
    WITH next AS (
        INSERT INTO edge_agent_users AS old VALUES (%s, 1)
        ON CONFLICT (name) DO UPDATE SET version = old.version + 1 RETURNING name, version)
    INSERT INTO edge_agent_entries
    SELECT name, version, %s, %s, %s, %s, %s, %s, %s, %s::real[]::vector FROM next
    ON CONFLICT (owner, id) DO UPDATE SET
        (version, kind, key, text, data, position, embedder, vector) = (excluded.version, excluded.kind,
        excluded.key, excluded.text, excluded.data, excluded.position, excluded.embedder, excluded.vector)"""
_HEAD = (
    "SELECT epoch, coalesce((SELECT version FROM edge_agent_users WHERE name = %s), 0) FROM edge_agent_format"
)
_SINCE = """SELECT version, id, kind, key, text, data, position, embedder, vector::real[]
    FROM edge_agent_entries WHERE owner = %s AND version > %s ORDER BY version LIMIT %s"""
_NEAREST = """SELECT text, 1 - (vector <=> %s::real[]::vector) AS likeness FROM edge_agent_entries
    WHERE owner = %s AND embedder = %s AND vector_dims(vector) = %s ORDER BY likeness DESC LIMIT %s"""


@dataclass(frozen=True)
class Pulled:
    epoch: str
    """Names this database, so that a box can tell when it has been replaced."""
    latest: int
    reached: int
    changes: list[EntryChange]


def connect(url: str) -> Server:
    try:
        options: dict[str, Any] = {"connect_timeout": 3, "tcp_user_timeout": 5000} | conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # Its message may quote the password.
        raise EdgeAgentError("memory.url is not a valid PostgreSQL URL") from None
    server = psycopg.connect(autocommit=True, **options)
    try:
        _prepare(server)
    except BaseException:
        server.close()
        raise
    return server


def _prepare(server: Server) -> None:
    with server.transaction():
        server.execute("SELECT pg_advisory_xact_lock(hashtext('edge_agent_format'))")
        if server.execute("SELECT to_regclass('edge_agent_format')").fetchone() == (None,):
            server.execute(_SCHEMA)
        ((version,),) = server.execute("SELECT version FROM edge_agent_format")
    if version > FORMAT_VERSION:
        raise EdgeAgentError(f"its memory has the newer format {version}: upgrade edge-agent")


def push(server: Server, changes: Sequence[EntryChange]) -> None:
    """A removed entry leaves only its id, from which the other boxes learn to remove their copies."""
    rows = []
    for change in sorted(changes, key=lambda change: change.user):  # One locking order, so no deadlock.
        *fields, vector = to_row(change.entry) if change.entry else (change.id, *[None] * 7)
        rows.append((change.user, *fields, vector and array("f", vector).tolist()))
    with server.transaction(), server.cursor() as cursor:
        cursor.executemany(_UPSERT, rows)


def pull(server: Server, user: str, since: int) -> Pulled:
    ((epoch, latest),) = server.execute(_HEAD, (user,))
    rows = server.execute(_SINCE, (user, since, BATCH)).fetchall() if latest > since else []
    changes = [
        EntryChange(user, id, kind and from_row((id, kind, *fields, vector and array("f", vector).tobytes())))
        for _, id, kind, *fields, vector in rows
    ]
    return Pulled(epoch, latest, rows[-1][0] if rows else latest, changes)


def nearest(server: Server, user: str, embedder: str, vector: bytes, limit: int) -> list[tuple[str, float]]:
    numbers = array("f", vector).tolist()
    return list(server.execute(_NEAREST, (numbers, user, embedder, len(numbers), limit)))
