"""One question, with everything that its asker decides about it."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from edge_agent.base.validation import InvalidValue, checked
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.model import Exchange
from edge_agent.tools.pack import BuiltInPack
from edge_agent.tools.tool import Tool
from edge_agent.types import LEVELS, JsonObject, Mode

MODES: tuple[Mode, ...] = ("auto", "react", "plan", "research")
MAX_NAME_CHARS = 128
_YEARS = range(1900, 2200)


@dataclass(frozen=True)
class Request:
    text: str
    now: datetime | None = None
    """None: the box's clock. Without a zone: the box's zone."""
    session: str | None = None
    user: str = "owner"
    level: int | None = None
    """None: the level that the owner set, or else `auto_level`."""
    use_cache: bool = True
    confirmed: bool = False
    """Changes are confirmed in advance."""
    mode: Mode = "auto"
    auto_level: int = 0
    """Where the load puts the ladder when no level is set."""
    deadline: float | None = None
    """On the monotonic clock. None: the configured time from now."""
    arrived: float | None = field(default=None, repr=False)
    """On the wall clock, if it has waited. A "yes" cannot answer a question that was asked after it came."""
    history: tuple[Exchange, ...] = ()
    """Earlier turns that the caller keeps itself, instead of a session."""
    caller_tools: tuple[Tool, ...] = ()
    bare: bool = False
    """Use the caller's tools only, and no memory."""
    pack: BuiltInPack | None = None
    """An adapter's tools for this request alone. They are checked, but not confirmed."""
    rehearsal: bool = False
    """Only read: change nothing, learn nothing, and leave no trace."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise EdgeAgentError('"text" must be a string with the question.')
        if self.level is not None and (type(self.level) is not int or self.level not in LEVELS):
            raise EdgeAgentError(f"There is no level {self.level!r}. Choose 0, 1, 2 or 3.")
        if self.mode not in MODES:
            raise EdgeAgentError(f"There is no mode {self.mode!r}. Choose from: {', '.join(MODES)}.")
        if type(self.confirmed) is not bool:
            raise EdgeAgentError('"confirmed" must be True or False.')
        if not isinstance(self.now, datetime | None):
            raise EdgeAgentError('"now" must be a datetime, or an ISO time such as 2026-07-26T09:00+02:00.')
        if self.now and self.now.year not in _YEARS:
            raise EdgeAgentError(f'The year of "now" must be from {_YEARS[0]} to {_YEARS[-1]}.')
        for which, name in (("session", "-" if self.session is None else self.session), ("user", self.user)):
            if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_CHARS or not name.isprintable():
                raise EdgeAgentError(
                    f'"{which}" must be a name of 1 to {MAX_NAME_CHARS} printable characters.'
                )


def parse_time(written: object) -> datetime:
    text = str(written).strip().upper()
    if " " in text:  # In a URL, the + before a zone arrives as a space.
        text = re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise EdgeAgentError(
            f"{written!r} is not an ISO time. Write it like 2026-07-26T09:00+02:00."
        ) from None


@dataclass(frozen=True)
class _Row:
    """Beside the text, which may hold anything and is cleaned later."""

    now: str | None = None
    session: str | None = None
    user: str | None = None


def fields_of(row: JsonObject) -> JsonObject:
    """The `Request` fields in a batch line or an HTTP body. Other keys are the sender's own business."""
    if not isinstance(row.get("text"), str):
        fault = "must be a string with the question" if "text" in row else "is missing"
        raise EdgeAgentError(f'"text" {fault}. Send {{"text": "Will it rain tomorrow?"}}.')
    try:
        sent = checked(_Row, row)
    except InvalidValue as error:
        raise EdgeAgentError(
            f'{error}. Give "now" as an ISO time, and "session" and "user" as names.'
        ) from None
    optional = {"session": sent.session, "user": sent.user, "now": sent.now and parse_time(sent.now)}
    return {"text": row["text"]} | {name: value for name, value in optional.items() if value}
