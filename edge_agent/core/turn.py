"""One request's way through the agent: dialogue, result cache, ladder, then memory and the trace."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from edge_agent import __version__
from edge_agent.base import board, notices
from edge_agent.base.settings import Settings
from edge_agent.cache import Caches, digest
from edge_agent.core.assembly import UNCONFIRMED, Extra, assemble, check_tables
from edge_agent.core.ladder import dialogue
from edge_agent.core.ladder.descent import RULES, STATIC, Landing, descend
from edge_agent.core.ladder.freshness import ToolCache, cached_answer, store_answer
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.core.request import Request
from edge_agent.errors import EdgeAgentError
from edge_agent.language.messages import message
from edge_agent.language.text import MAX_QUESTION_CHARS, clean, language_of
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import Exchange, Model
from edge_agent.memory import Memory, Session, Turn, profile
from edge_agent.reasoning.run import Outcome, Run
from edge_agent.reasoning.step_cache import Remembering
from edge_agent.tools.intent import moods
from edge_agent.tools.ledger import Consent
from edge_agent.tools.runner import Runner
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.traces import TraceLog
from edge_agent.types import Answer, Call, JsonObject, Status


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
        answer, state = _Inquiry(self, request, began, state).answer()
        answer = replace(
            answer,
            reports={name: [] for pack in self.toolbox.packs for name in pack.reports} | dict(answer.reports),
            trace_id=os.urandom(6).hex(),
            elapsed_ms=round(1000 * (time.monotonic() - began), 2),
            notes=(*answer.notes, *notices.drain()),
        )
        if not request.rehearsal:
            self.traces.record(request, answer)
        return answer, state

    def close(self) -> None:
        for part in (self.model, self.caches, self.memory, self.switch, self.traces):
            part.close()
        for pack in self.toolbox.packs:
            if pack.close:
                pack.close()


class _Inquiry:
    def __init__(self, core: Core, request: Request, began: float, state: JsonObject | None) -> None:
        self._core, self._request = core, request
        self._deadline = request.deadline or began + board.deadline_s(core.settings)
        chosen = core.switch.get() if request.level is None else request.level
        self._top = request.auto_level if chosen is None else chosen
        # A set level is honoured exactly, while `auto` is glad of a better answer that costs nothing.
        self._cached_levels = range(0 if chosen is None else chosen, min(self._top, RULES) + 1)
        toolbox = Toolbox() if request.bare else core.toolbox
        self._toolbox = toolbox.with_tools(request.caller_tools) if request.caller_tools else toolbox
        text = clean(request.text[: 4 * MAX_QUESTION_CHARS])
        now = request.now or datetime.now().astimezone()
        now = now if now.tzinfo else now.astimezone()
        self._context = Context(text, language_of(text), now, core.settings, request.user)
        self._session = Session("", "", "", (), state or {})
        self._can_ask = bool(request.session) or state is not None

    def answer(self) -> tuple[Answer, JsonObject]:
        text = self._context.question
        if len(text) > MAX_QUESTION_CHARS or len(self._request.text) > 4 * MAX_QUESTION_CHARS:
            too_long = message("too_long", self._context.language, limit=MAX_QUESTION_CHARS)
            return self._plain(too_long, "declined"), self._session.state
        if not any(map(str.isalnum, text)):
            return self._plain(message("empty", self._context.language), "needs_input"), self._session.state
        learned = self._recollect()
        resumed = dialogue.resume(self._session.state.get(dialogue.PENDING), self._context, self._toolbox)
        state: JsonObject = {}
        if resumed:
            self._context = replace(
                self._context, question=resumed.question, language=language_of(resumed.question)
            )
        if resumed and not resumed.consent:
            answer = self._plain(message("unchanged", self._context.language), "declined")
        elif not resumed and dialogue.is_bare_reply(text) and not self._session.state.get(dialogue.PENDING):
            answer = self._plain(message("nothing_pending", self._context.language), "declined")
        elif learned and not resumed and profile.is_only_profile(text):
            answer = self._plain(profile.acknowledge(learned, self._context.language), "answered")
        else:
            answer, state = self._solve(resumed.consent if resumed else None)
        self._record(answer, state)
        return answer, {**self._context.state, **state}

    def _plain(self, text: str, status: Status) -> Answer:
        return Answer(
            text, status, self._context.language, self._top, "faq" if self._top == STATIC else "rules"
        )

    def _recollect(self) -> dict[str, str]:
        """Load the session and the profile, and return what this question added to the profile."""
        memory, request, learned = self._core.memory, self._request, {}
        if request.bare:
            return {}
        try:
            if request.session:
                self._session = memory.session(request.user, request.session)
            state = {key: value for key, value in self._session.state.items() if key != dialogue.PENDING}
            self._context = replace(self._context, state=state, profile=memory.profile(request.user))
            if learned := memory.learn(request.user, self._context.question):
                self._context = replace(self._context, profile={**self._context.profile, **learned})
        except EdgeAgentError as error:
            notices.report(str(error))
        return learned

    def _record(self, answer: Answer, state: JsonObject) -> None:
        request = self._request
        if request.session and not request.bare:
            calls = tuple(Call(step.tool, step.args) for step in answer.steps if step.tool and not step.error)
            try:
                turn = Turn(self._context.question, answer.text, calls)
                self._core.memory.record(
                    request.user, request.session, turn, {**self._context.state, **state}
                )
            except EdgeAgentError as error:
                notices.report(str(error))

    def _solve(self, consent: Consent | None) -> tuple[Answer, JsonObject]:
        core, request, context = self._core, self._request, self._context
        history = request.history or tuple(
            Exchange(t.question, t.calls, t.answer) for t in self._session.turns
        )
        use_results = request.use_cache and not consent and not request.caller_tools
        keys = (self._result_key(level, history) for level in self._cached_levels)
        if use_results and (hit := cached_answer(core.caches.result, keys, context.question, context.now)):
            return hit
        model = core.model
        if request.use_cache:
            context = replace(context, cached=ToolCache(core.caches.tool, context.now, self._data_revision))
            model = Remembering(model, core.caches.step, request.user)
        consent = consent or Consent()
        consent.everything |= request.confirmed
        allowed = (*UNCONFIRMED, *core.settings.general.allow)
        said = " ".join(f"{last.question} {[call.args for call in last.calls]}" for last in history[-1:])
        asked = [exchange for exchange in history if exchange.question != context.question]
        given = {k: v for last in asked[-1:] for call in last.calls for k, v in call.args.items()}
        runner = Runner(self._toolbox, context, self._deadline, consent, allowed, self._can_ask, said, given)
        run = Run(runner, request.mode, history, self._session.summary, self._memories())
        landing = descend(run, model, self._top)
        answer, state = (
            _answer_of(landing, run),
            {k: v for d in landing.outcome.done for k, v in d.result.state.items()},
        )
        if use_results and (until := _valid_until(landing, runner)):
            key = self._result_key(landing.level, history)
            store_answer(core.caches.result, key, context.question, answer, state, (context.now, until))
        pending = dialogue.pending_after(runner) if answer.status == "needs_input" else None
        return answer, state | ({dialogue.PENDING: pending} if pending else {})

    def _memories(self) -> tuple[str, ...]:
        """Only an owner's tool can take an argument from memory; for the rest it would be wasted tokens."""
        if self._request.bare or self._top >= RULES or not any(pack.tools for pack in self._toolbox.owned):
            return ()
        try:
            return tuple(self._core.memory.relevant(self._request.user, self._context.question, 2))
        except EdgeAgentError as error:
            notices.report(str(error))
            return ()

    def _data_revision(self) -> list[object]:
        settings = self._core.settings
        return [
            __version__,
            settings.values,
            *(pack.revision(settings) for pack in self._toolbox.packs if pack.revision),
        ]

    def _result_key(self, level: int, history: tuple[Exchange, ...]) -> str:
        core, context = self._core, self._context
        question = [
            context.question.casefold().rstrip(" ?!.。"),
            [mood for _, mood in moods(context.question)],
        ]
        dialogue_state = [
            context.state,
            [(exchange.question, repr(exchange.calls)) for exchange in history[-1:]],
        ]
        user = [context.user, context.profile, core.memory.revision(context.user)]
        agent = [
            level,
            self._request.mode,
            self._toolbox.signature,
            core.model.identity if level < RULES else "",
        ]
        return digest(question, dialogue_state, user, agent, self._data_revision())


def _answer_of(landing: Landing, run: Run) -> Answer:
    done = landing.outcome.done
    reports: dict[str, list[JsonObject]] = {}
    for name, entries in (item for one in done for item in one.result.report.items()):
        reports.setdefault(name, []).extend(entries)
    return Answer(
        landing.text,
        landing.status,
        run.runner.context.language,
        landing.level,
        landing.by,
        _verdict(landing.outcome, run.runner),
        steps=tuple(run.runner.steps),
        reports=reports,
        tool_calls=tuple(one.call for one in done if one.error == "DEFERRED"),
        phases_ms={phase: round(ms, 2) for phase, ms in run.phases_ms.items()},
        handoff=any(one.error == "HANDOFF" for one in done),
        notes=landing.reasons,
    )


def _verdict(outcome: Outcome, runner: Runner) -> bool | None:
    """A bare True from `door_locked` is a no to "Is the door unlocked?"."""
    done = outcome.done[0] if len(outcome.done) == 1 else None
    if done and isinstance(done.result.data, bool) and (tool := runner.toolbox.tools.get(done.call.tool)):
        from edge_agent.reasoning.conditions import affirmed, settle

        question, negated = affirmed(runner.context.question)
        if (settled := settle(question, done, tool)) is not None:
            return settled != negated
    return outcome.verdict


def _valid_until(landing: Landing, runner: Runner) -> datetime | None:
    """When the earliest observation goes stale, or None if the answer must not be reused at all."""
    done = landing.outcome.done
    moments = [one.result.valid_until for one in done if one.result.valid_until and not one.error]
    return min(moments) if done and len(moments) == len(done) and not runner.consent.changes else None
