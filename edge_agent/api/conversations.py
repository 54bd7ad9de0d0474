"""The dialogue state of conversations whose history the client keeps, found again by what was said."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from edge_agent.cache import digest
from edge_agent.core import dialogue
from edge_agent.core.request import Request
from edge_agent.core.turn import Core
from edge_agent.home_assistant.turns import Underway
from edge_agent.language.text import MAX_QUESTION_CHARS, clean, shorten
from edge_agent.llm.model import Exchange
from edge_agent.types import Answer, Call, JsonObject

MAX_KEPT = 256
_MAX_KEPT_CHARS = 64_000
_SHOWN_TURNS, _REPLAYED_TURNS = 4, 8
_ANSWER_CHARS = 400

Said = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Thread:
    state: JsonObject = field(default_factory=dict)
    history: tuple[Exchange, ...] = ()
    underway: Underway | None = None
    """The turn whose calls Home Assistant is running."""

    def after(self, question: str, calls: Sequence[Call], answer: str, state: JsonObject) -> "Thread":
        exchange = Exchange(
            clean(question[:MAX_QUESTION_CHARS]), tuple(calls), clean(shorten(answer, _ANSWER_CHARS))
        )
        return Thread(state, (*self.history, exchange)[-_SHOWN_TURNS:])


class Conversations:
    """Used from the event loop only. The least recently used is forgotten, and replayed if it comes back."""

    def __init__(self) -> None:
        self._threads: dict[str, Thread] = {}

    def take(self, asker: object, said: Said) -> Thread | None:
        if not said:
            return Thread()
        key = digest(asker, said)
        if thread := self._threads.pop(key, None):
            # A request for confirmation is good for one reply: "regenerate" must not repeat the change.
            self._threads[key] = replace(thread, state=dialogue.spent(thread.state))
        return thread

    def keep(self, asker: object, said: Said, thread: Thread) -> None:
        if len(repr(thread)) <= _MAX_KEPT_CHARS:
            self._threads[digest(asker, said)] = thread
        if len(self._threads) > MAX_KEPT:
            del self._threads[next(iter(self._threads))]


def calls_in(answer: Answer) -> list[Call]:
    return [Call(s.tool, s.args) for s in answer.steps if s.tool and s.error in (None, "DEFERRED")]


def replay(core: Core, request: Request, said: Said, deadline: float) -> Thread:
    """Work the state out again by rules. Only read-only tools run, and nothing is learned or traced."""
    thread = Thread()
    replies = (text if role == "assistant" else "" for role, text in (*said[1:], ("user", "")))
    turns = [(text, reply) for (role, text), reply in zip(said, replies, strict=True) if role == "user"]
    for question, reply in turns[-_REPLAYED_TURNS:]:
        if time.monotonic() > deadline:
            return Thread()  # Better to ask again than to go on from a place that was since replaced.
        earlier = replace(request, text=question, level=2, deadline=deadline, rehearsal=True)
        answer, state = core.converse(earlier, thread.state)
        thread = thread.after(question, calls_in(answer), reply, state)
    return thread
