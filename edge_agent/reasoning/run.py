"""What one request's rungs, plans and loops share."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from edge_agent.llm.model import Exchange
from edge_agent.tools.ledger import Done
from edge_agent.tools.runner import Runner
from edge_agent.types import Mode, Status

Phase = Literal["PLANNING", "ACTING", "OBSERVING", "REASONING"]


class HandDown(Exception):
    """This rung cannot finish. The message says why, and the ladder tries the next."""


class Unsure(HandDown):
    """The model doubts its own choice, so the rules decide."""


@dataclass(frozen=True)
class Task:
    """A whole question, or one step of a plan."""

    text: str
    known: tuple[str, ...] = ()
    """Facts that arguments may be copied from, as "name: value, name: value"."""
    tool_hint: str | None = None
    instructions: str = ""
    """A skill's. They replace the owner's general ones, and stand for the order of each of its tools."""
    max_turns: int | None = None
    """How often the model may act. None: until the request's step limit."""


@dataclass(frozen=True)
class Outcome:
    """The calls that an answer rests on. With neither calls nor text, the task was declined."""

    done: tuple[Done, ...] = ()
    text: str | None = None
    """Replaces the tools' own wording."""

    @property
    def declined(self) -> bool:
        return not self.done and not self.text

    @property
    def status(self) -> Status:
        statuses = {done.result.status for done in self.done} or {"answered" if self.text else "declined"}
        ranking: Sequence[Status] = ("needs_input", "answered", "no_data", "declined")
        return next(status for status in ranking if status in statuses)

    @property
    def verdict(self) -> bool | None:
        verdicts = {done.result.verdict for done in self.done} - {None}
        return verdicts.pop() if len(verdicts) == 1 else None

    @property
    def wording(self) -> str:
        sentences = dict.fromkeys(done.result.text for done in self.done if done.result.text)
        return self.text or " ".join(sentences).replace("。 ", "。")


Solver = Callable[[Task], Outcome]
"""A rung's way of doing one task: the model's loop, or the rules."""


@dataclass
class Run:
    runner: Runner
    mode: Mode = "auto"
    history: tuple[Exchange, ...] = ()
    summary: str = ""
    """Of the turns before `history`."""
    memories: tuple[str, ...] = ()
    phases_ms: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def phase(self, name: Phase) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self.phases_ms[name] = self.phases_ms.get(name, 0.0) + 1000 * (time.monotonic() - began)
