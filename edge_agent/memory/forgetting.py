"""Finding every entry that holds something which is to be forgotten."""

import json
import re
from collections.abc import Sequence

from edge_agent.memory import sentences
from edge_agent.memory.entries import Entry, Kind


def doomed(
    entries: Sequence[Entry], about: str | None, kind: Kind | None, session: str | None
) -> list[Entry]:
    """The entries chosen, the turns that repeat them, and the dialogue state of those turns' sessions."""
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
