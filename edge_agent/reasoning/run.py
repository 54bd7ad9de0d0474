"""What one request's rungs, plans and loops share."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from edge_agent.language.messages import message
from edge_agent.language.text import joined
from edge_agent.llm.model import Exchange
from edge_agent.reasoning.reading import Reading
from edge_agent.reasoning.utterance import Utterance
from edge_agent.tools.ledger import Done
from edge_agent.tools.runner import Runner
from edge_agent.types import Call, Mode, Result, Status, Step

Phase = Literal["PLANNING", "ACTING", "OBSERVING", "REASONING"]
_RESERVE_S = 1.0
"""Of the deadline, kept back for the tools and the rules. A short deadline keeps a quarter."""


class HandDown(Exception):
    """This rung cannot finish. The message says why, and the ladder tries the next."""


class Unsure(HandDown):
    """The rules read the request better than the model, so they decide."""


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
        return self.text or joined(done.result.text or "" for done in self.done)


@dataclass
class Run:
    runner: Runner
    utterance: Utterance
    mode: Mode = "auto"
    history: tuple[Exchange, ...] = ()
    summary: str = ""
    """Of the turns before `history`."""
    memories: tuple[str, ...] = ()
    reading: Reading | None = None
    """What the last rung read, unless a model went step by step. After a reply, what was read before it."""
    phases_ms: dict[str, float] = field(default_factory=dict)

    @property
    def model_deadline(self) -> float:
        deadline = self.runner.deadline
        return deadline - min(_RESERVE_S, max(deadline - time.monotonic(), 0.0) / 4)

    @contextmanager
    def phase(self, name: Phase) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self.phases_ms[name] = self.phases_ms.get(name, 0.0) + 1000 * (time.monotonic() - began)

    def step_limit(self) -> Done:
        """End the run, by passing the case to a person if the owner wants that."""
        context = self.runner.context
        general = context.settings.general
        code, text = "STEP_LIMIT", message("step_limit", context.language, limit=general.max_steps)
        self.runner.steps.append(Step("", None, {}, {"error": code, "detail": text}, code))
        if general.handoff_at_step_limit:
            code, text = "HANDOFF", message("handoff", context.language, reason=text)
        return Done(Call(""), Result(text=text, status="no_data"), code)
