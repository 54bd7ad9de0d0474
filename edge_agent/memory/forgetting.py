"""Finding every entry that holds something which is to be forgotten."""

import json
import re
from collections.abc import Sequence

from edge_agent.memory import profile, sentences
from edge_agent.memory.entries import Entry, Kind


def doomed(
    entries: Sequence[Entry], about: str | None, kind: Kind | None, session: str | None
) -> list[Entry]:
    """The entries chosen, the turns that repeat them, and the dialogue state of those turns' sessions.

    `about` is some words, which choose whatever mentions them, or the id of the one entry that is to go.
    """
    if named := next((entry for entry in entries if entry.id == about), None):
        ids = {named.id, *(turn.id for turn in entries if turn.kind == "turn" and _only_repeats(turn, named))}
    else:
        kinds = ("session", "turn") if kind == "session" or session is not None else (kind,)
        chosen = [
            entry
            for entry in entries
            if (kinds == (None,) or entry.kind in kinds)
            and session in (None, entry.key)
            and (about is None or _mentions(entry, about))
        ]
        echoes = [echo for entry in chosen for echo in _echoes(entry)]
        ids = {entry.id for entry in chosen}
        ids |= {e.id for e in entries if e.kind == "turn" and any(_mentions(e, echo) for echo in echoes)}
    touched = {entry.key for entry in entries if entry.kind == "turn" and entry.id in ids}
    return [e for e in entries if e.id in ids or (e.kind == "session" and e.key in touched)]


def is_same(statement: str, other: str) -> bool:
    """Whether two statements say the same, or give a value to the same thing."""
    key = sentences.key_of(statement)
    return key == sentences.key_of(other) if key else sentences.words(statement) == sentences.words(other)


def _only_repeats(turn: Entry, entry: Entry) -> bool:
    """A turn that tells of the back gate's code stays when the gate's code goes."""
    told = sentences.statements(turn.text)
    if entry.kind == "profile":
        return entry.key in profile.find(turn.text)
    if told:
        return any(is_same(statement, own) for statement in told for own in entry.passages()[1])
    return any(_mentions(turn, echo) for echo in _echoes(entry))


def _echoes(entry: Entry) -> list[str]:
    """A fact's key also finds the turns that gave its earlier values."""
    if entry.kind == "fact":
        return [entry.text, sentences.subject(entry.text)]
    return [entry.text] if entry.kind in ("note", "profile") else []


def _mentions(entry: Entry, about: str) -> bool:
    label = entry.key if entry.kind == "profile" else ""
    data = json.dumps(list(entry.data.values()), ensure_ascii=False)
    content, phrase = f"{label} {entry.text} {data}".casefold(), about.casefold().strip()
    if phrase and re.search(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", content):
        return True
    wanted = set(sentences.words(about))
    return bool(wanted) and wanted <= set(sentences.words(content))
