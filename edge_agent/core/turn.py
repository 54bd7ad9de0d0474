"""An agent's parts, and the one way to run a turn with them."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from edge_agent.base import notices
from edge_agent.base.settings import Settings
from edge_agent.cache import Caches
from edge_agent.core.assembly import Extra, assemble, check_tables
from edge_agent.core.inquiry import Inquiry
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.core.request import Request
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import Model
from edge_agent.memory import Memory
from edge_agent.reasoning.reading import Condition, Reading
from edge_agent.tools.loading import close_pack
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.traces import TraceLog
from edge_agent.types import Answer, JsonObject, Language


@dataclass(frozen=True)
class Core:
    """An agent's parts. `dataclasses.replace` swaps the tools or the model and shares the rest."""

    settings: Settings
    toolbox: Toolbox
    model: Model
    caches: Caches
    memory: Memory
    switch: LevelSwitch
    traces: TraceLog

    @classmethod
    def assemble(
        cls, settings: Settings, tools: Sequence[Extra] = (), model: str | Model | None = None
    ) -> Self:
        memory = Memory(settings)
        opened = open_model(settings, model) if model is None or isinstance(model, str) else model
        toolbox = assemble(settings, memory, tools)
        check_tables(settings, toolbox.packs)
        return cls(
            settings, toolbox, opened, Caches(settings), memory, LevelSwitch(settings), TraceLog(settings)
        )

    def answer(self, request: Request) -> Answer:
        return self.converse(request, None)[0]

    def converse(self, request: Request, state: JsonObject | None) -> tuple[Answer, JsonObject]:
        """The answer and the next dialogue state, for a caller that keeps the state instead of a session."""
        began = time.monotonic()
        with notices.collect() as notes:
            answer, state = Inquiry(self, request, state).answer()
            return self._finished(request, answer, began, notes), state

    def carry_out(self, reading: Reading, *, user: str, language: Language, now: datetime) -> Answer:
        """Stored intents, confirmed when they were set: now, whatever their timing, and with no model."""
        from edge_agent.core import working

        began, words = time.monotonic(), " ".join(intent.words for intent in reading)
        with notices.collect() as notes:
            answer = working.carry_out(self, Context(words, language, now, self.settings, user), reading)
            return self._finished(Request(words, now, user=user), answer, began, notes)

    def holds(
        self, conditions: Sequence[Condition], *, user: str, language: Language, now: datetime
    ) -> Answer:
        """Its verdict is whether the conditions are as wanted, or None if that cannot be settled."""
        from edge_agent.core import working

        return working.settle(self, Context("", language, now, self.settings, user), conditions)

    def close(self) -> None:
        for part in (self.model, self.caches, self.memory, self.switch, self.traces):
            part.close()
        for pack in self.toolbox.packs:
            close_pack(pack)

    def _finished(self, request: Request, answer: Answer, began: float, notes: Sequence[str]) -> Answer:
        answer = replace(
            answer,
            reports={name: [] for pack in self.toolbox.packs for name in pack.reports} | dict(answer.reports),
            trace_id=os.urandom(6).hex(),
            elapsed_ms=round(1000 * (time.monotonic() - began), 2),
            notes=(*answer.notes, *notes),
        )
        if not request.rehearsal:
            self.traces.record(request, answer)
        return answer
