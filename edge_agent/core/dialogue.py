"""What a session keeps between turns, and the bare replies to a question that waits in it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from edge_agent.base.validation import checked
from edge_agent.reasoning.reading import Reading, from_json
from edge_agent.tools.ledger import Consent
from edge_agent.tools.vocabulary import find, is_only, listed
from edge_agent.types import JsonObject

PENDING, SETTLED, LAST = OWN_KEYS = ("pending", "settled", "last_call")
"""The keys in a session's state that no tool sees."""
UNCLEAR = {"tool": None}
WAIT_S = 600
_BARE = ("yes", "no", "thanks")


@dataclass(frozen=True)
class Pending:
    """A request that stopped at a question. The first release stored no field that has a default."""

    question: str
    tool: str
    asker: str
    asks: str | None
    confirms: str | None
    consent: Consent
    at: str
    args: JsonObject = field(default_factory=dict)
    reading: Any = None
    """None: read the question again."""
    level: int = 0
    said: str = ""
    """The whole answer that asked."""
    prompt: str = ""
    shown: float = 0.0
    """When it was asked, on the wall clock."""

    def stored_reading(self) -> Reading | None:
        return from_json(self.reading) if self.reading else None


def pending_in(state: JsonObject, now: datetime) -> Pending | None:
    if not (stored := state.get(PENDING)):
        return None
    try:
        pending: Pending = checked(Pending, stored)
        pending.stored_reading()
        return pending if is_recent(pending.at, now) else None
    except ValueError:
        return None


def is_recent(at: str, now: datetime) -> bool:
    return abs((now - datetime.fromisoformat(at)).total_seconds()) <= WAIT_S


def spent(state: JsonObject) -> JsonObject:
    """The state without a confirmation, which is good for one reply only."""
    pending = state.get(PENDING) or {}
    is_harmless = pending.get("asks") and not pending["consent"]["approved"]
    return state if is_harmless else {key: value for key, value in state.items() if key != PENDING}


def said_yes(text: str) -> bool | None:
    """None unless the text is a bare yes or no. Thanks are neither."""
    words = {text[start:end].lower() for start, end in find(text, *_BARE)}
    if not is_only(text, *_BARE) or "?" in text:
        return None
    return False if words & listed("no") else True if words & listed("yes") else None


def is_bare(text: str) -> bool:
    return is_only(text, *_BARE)


def is_order(text: str) -> bool:
    """With nothing waiting, "stop" and "forget that" are no replies."""
    return bool(find(text, "changing_verbs"))
