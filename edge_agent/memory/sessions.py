"""Conversations: adding a turn, and reading back as much as the strategy shows."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from edge_agent.language.text import shorten
from edge_agent.memory import sentences
from edge_agent.memory.entries import Entry
from edge_agent.memory.store import Connection, put, select
from edge_agent.types import Call, JsonObject

Strategy = Literal["window+summary", "window", "summary", "whole"]
MAX_WHOLE_TURNS = 1000
_SUMMARISED_TURNS = 8
_TITLE_CHARS = 48
_GIST_CHARS = 64
_TURNS = "AND kind = 'turn' AND key = ? ORDER BY position {0}, number {0} LIMIT ?"


@dataclass(frozen=True)
class Turn:
    question: str
    answer: str
    calls: tuple[Call, ...] = ()


@dataclass(frozen=True)
class Session:
    id: str
    title: str = ""
    summary: str = ""
    """What came before `turns`."""
    turns: tuple[Turn, ...] = ()
    state: JsonObject = field(default_factory=dict)


def append(connection: Connection, user: str, id: str, turn: Turn, state: JsonObject) -> None:
    last = select(connection, user, _TURNS.format("DESC"), id, 1)
    data = {"answer": turn.answer, "calls": [[call.tool, call.args] for call in turn.calls]}
    # A random id, so that two boxes that were cut off from each other both keep their turn.
    position = last[0].position + 1 if last else 0
    put(connection, user, Entry(os.urandom(16).hex(), "turn", id, turn.question, data, position))
    put(connection, user, Entry.named("session", id, "", state))


def swap(connection: Connection, user: str, id: str, expected: JsonObject, state: JsonObject) -> bool:
    """Replace the dialogue state, if it is still as expected."""
    head = select(connection, user, "AND kind = 'session' AND key = ?", id)
    if is_unchanged := bool(head) and head[0].data == expected:
        put(connection, user, Entry.named("session", id, "", state))
    return is_unchanged


def load(connection: Connection, user: str, id: str, strategy: Strategy, window: int, chars: int) -> Session:
    """Reads the first turn and a few of the last, however long the session is."""
    shown = {"whole": MAX_WHOLE_TURNS, "summary": 0}.get(strategy, window)
    summarised = _SUMMARISED_TURNS if "summary" in strategy else 0
    if not (first := select(connection, user, _TURNS.format("ASC"), id, 1)):
        return Session(id)
    latest = select(connection, user, _TURNS.format("DESC"), id, shown + summarised)
    earlier = [entry.text for entry in latest[shown:]]
    head = select(connection, user, "AND kind = 'session' AND key = ?", id)
    return Session(
        id,
        title(first[0].text),
        _summary(first[0].text, earlier, chars) if earlier else "",
        tuple(_turn(entry) for entry in reversed(latest[:shown])),
        head[0].data if head else {},
    )


def title(first_question: str) -> str:
    return shorten(first_question, _TITLE_CHARS)


def _turn(entry: Entry) -> Turn:
    return Turn(entry.text, entry.data["answer"], tuple(Call(*call) for call in entry.data["calls"]))


def _summary(opening: str, newest_first: Sequence[str], chars: int) -> str:
    """How the session began, then as many of the latest topics as fit, in the user's own words."""
    gists = [_gist(opening)]
    for gist in map(_gist, newest_first):
        if gist not in gists:
            if len("; ".join([*gists, gist])) > chars:
                break
            gists.insert(1, gist)
    return shorten("; ".join(gists), chars)


def _gist(question: str) -> str:
    return shorten(" ".join(sentences.statements(question)) or question, _GIST_CHARS).rstrip(".。")
