"""One turn: the dialogue, the result cache, the ladder, and what the session keeps of it."""

import time
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from edge_agent.base import notices
from edge_agent.builtin.introductions import Introduction
from edge_agent.core import dialogue
from edge_agent.core.assembly import introduction
from edge_agent.core.dialogue import PENDING, SETTLED, Pending
from edge_agent.core.ladder.freshness import cached_answer, store_answer
from edge_agent.core.request import Request
from edge_agent.core.situation import Situation
from edge_agent.errors import EdgeAgentError
from edge_agent.language.messages import message
from edge_agent.language.text import MAX_QUESTION_CHARS, clean, joined, language_of
from edge_agent.memory import Session, Turn
from edge_agent.reasoning.moods import mood
from edge_agent.tools.ledger import Consent
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import RULES, STATIC, Answer, Call, JsonObject, Status

if TYPE_CHECKING:
    from edge_agent.core.turn import Core

_RACE_S = 60.0
"""A reply that came longer than this before its question shows a clock that was set back."""

Said = tuple[Answer, JsonObject]
"""An answer, and what it changes in the dialogue state."""


class Inquiry:
    def __init__(self, core: "Core", request: Request, state: JsonObject | None) -> None:
        self._core, self._request, self._arrived = core, request, request.arrived or time.time()
        chosen = core.switch.get() if request.level is None else request.level
        self._top = request.auto_level if chosen is None else chosen
        # A set level is honoured exactly, while `auto` is glad of a better answer that costs nothing.
        self._cached_levels = range(0 if chosen is None else chosen, min(self._top, RULES) + 1)
        self._is_lent = bool(request.caller_tools or request.pack)
        toolbox = Toolbox() if request.bare else core.toolbox
        self._toolbox = toolbox.with_callers(request.caller_tools, request.pack) if self._is_lent else toolbox
        text = clean(request.text[: 4 * MAX_QUESTION_CHARS])
        now = request.now or datetime.now().astimezone()
        self._context = Context(
            text, language_of(text), now if now.tzinfo else now.astimezone(), core.settings, request.user
        )
        self._session_id = None if request.bare or request.rehearsal else request.session
        self._session = Session("", "", "", (), state or {})
        self._can_ask = bool(request.session) or state is not None

    def answer(self) -> Said:
        """With the whole of the next state."""
        request, text = self._request, self._context.question
        if len(text) > MAX_QUESTION_CHARS or len(request.text) > 4 * MAX_QUESTION_CHARS:
            return self._worded("too_long", "declined", limit=MAX_QUESTION_CHARS), self._session.state
        if not any(map(str.isalnum, text)):
            return self._worded("empty", "needs_input"), self._session.state
        with self._core.memory.turn_in(request.user, self._session_id) if self._session_id else nullcontext():
            answer, changes = self._respond(self._recollect())
            kept = {key: value for key, value in self._session.state.items() if key not in (PENDING, SETTLED)}
            state = {
                key: value for key, value in (kept | changes).items() if value or key not in dialogue.OWN_KEYS
            }
            self._record(answer, state)
        awaits = self._can_ask and bool(state.get(PENDING, {}).get("confirms"))
        return replace(answer, awaits_confirmation=awaits), state

    def _respond(self, introduced: Introduction | None) -> Said:
        context, state = self._context, self._session.state
        pending = dialogue.pending_in(state, context.now)
        if pending and self._top < STATIC and (consent := self._consent_after(pending)):
            return self._resume(pending, consent)
        if dialogue.is_bare(context.question) and (pending or not dialogue.is_order(context.question)):
            return self._acknowledge(pending)
        changes: JsonObject
        if introduced and introduced.is_whole:
            answer, changes = self._plain(introduced.text, introduced.status), {}
        else:
            answer, changes = self._solve(Consent())
            answer = replace(answer, text=joined([introduced.text, answer.text])) if introduced else answer
        if (settled := state.get(SETTLED)) and settled["is_unfinished"]:
            answer = replace(answer, text=joined([settled["text"], answer.text]))
        if pending and pending.confirms and PENDING not in changes and self._is_aside(answer):
            reminder = message("still_waiting", context.language, question=pending.prompt)
            return replace(answer, text=joined([answer.text, reminder])), changes | {PENDING: state[PENDING]}
        return answer, changes

    def _resume(self, pending: Pending, consent: Consent) -> Said:
        state, language = self._session.state, language_of(pending.question)
        is_early = 0 < pending.shown - self._arrived < _RACE_S
        if is_early and pending.confirms and dialogue.said_yes(self._context.question):
            # It was sent before this question was asked, so it repeats the reply to the one before.
            return self._plain(pending.said, "needs_input"), {PENDING: state[PENDING]}
        self._context = replace(self._context, question=pending.question, language=language)
        at = self._context.now.isoformat()
        unfinished = {
            "text": message("maybe_done", language, words=pending.question),
            "at": at,
            "is_unfinished": True,
        }
        changes: JsonObject
        if pending.asker in consent.refused and not consent.changes:
            answer, changes = self._worded("unchanged", "declined"), {}
        elif self._claim({**state, PENDING: None, SETTLED: unfinished}):
            answer, changes = self._solve(consent, pending)
        else:
            return self._worded("not_claimed", "declined"), {}
        return answer, changes | {SETTLED: {"text": answer.text, "at": at, "is_unfinished": False}}

    def _claim(self, state: JsonObject) -> bool:
        """Spend the reply before acting on it, so that neither a twin nor a crash can spend it again."""
        try:
            memory, user = self._core.memory, self._request.user
            return not self._session_id or memory.claim(user, self._session_id, self._session.state, state)
        except EdgeAgentError as error:
            notices.report(str(error))
            return False

    def _acknowledge(self, pending: Pending | None) -> Said:
        """For a yes, a no or thanks that settles nothing."""
        state, settled = self._session.state, self._session.state.get(SETTLED)
        if pending:
            question = pending.prompt or pending.question
            return self._worded("still_waiting", "needs_input", question=question), {PENDING: state[PENDING]}
        if settled and settled["is_unfinished"]:
            return self._plain(settled["text"], "no_data"), {SETTLED: settled}
        if dialogue.said_yes(self._context.question) is None:
            return self._worded("welcome", "answered"), {SETTLED: settled}
        if settled and dialogue.is_recent(settled["at"], self._context.now):
            return self._worded("settled", "answered", outcome=settled["text"]), {SETTLED: settled}
        return self._worded("nothing_pending", "declined"), {}

    def _is_aside(self, answer: Answer) -> bool:
        """Whether this turn was a question that leaves a waiting confirmation as it is."""
        tools = self._toolbox.tools
        has_changed = any(step.tool in tools and not tools[step.tool].read_only for step in answer.steps)
        is_asked = mood(self._context.question) in ("question", "lookup") or answer.status == "answered"
        return is_asked and not has_changed

    def _worded(self, wording: str, status: Status, **values: object) -> Answer:
        return self._plain(message(wording, self._context.language, **values), status)

    def _plain(self, text: str, status: Status) -> Answer:
        return Answer(
            text, status, self._context.language, self._top, "faq" if self._top == STATIC else "rules"
        )

    def _recollect(self) -> Introduction | None:
        """Load the session and the profile, and return what this question added to the profile."""
        memory, request, introduced = self._core.memory, self._request, None
        try:
            if self._session_id:
                self._session = memory.session(request.user, self._session_id)
            state = {key: value for key, value in self._session.state.items() if key not in dialogue.OWN_KEYS}
            last = [
                (one.question, one.answer, tuple(call.tool for call in one.calls))
                for one in self._situation.history[-1:]
            ]
            self._context = replace(self._context, state=state, previous=next(iter(last), None))
            if not request.bare:
                self._context = replace(self._context, profile=memory.profile(request.user))
                if not request.rehearsal and (introduced := introduction(self._context, memory)):
                    self._context = replace(
                        self._context, profile={**self._context.profile, **introduced.learned}
                    )
        except EdgeAgentError as error:
            notices.report(str(error))
        return introduced

    def _record(self, answer: Answer, state: JsonObject) -> None:
        if self._session_id:
            calls = tuple(Call(step.tool, step.args) for step in answer.steps if step.tool and not step.error)
            try:
                turn = Turn(self._context.question, answer.text, calls)
                self._core.memory.record(self._request.user, self._session_id, turn, state)
            except EdgeAgentError as error:
                notices.report(str(error))

    @property
    def _situation(self) -> Situation:
        return Situation(
            self._core, self._request, self._context, self._toolbox, self._session, self._can_ask
        )

    def _consent_after(self, pending: Pending) -> Consent | None:
        from edge_agent.core.working import consent_after

        return consent_after(self._situation, pending)

    def _solve(self, consent: Consent, resumed: Pending | None = None) -> Said:
        situation, results = self._situation, self._core.caches.result
        question, now = self._context.question, self._context.now
        use_results = self._request.use_cache and not resumed and not self._is_lent
        keys = map(situation.result_key, self._cached_levels)
        if use_results and (hit := cached_answer(results, keys, question, now)):
            return hit
        from edge_agent.core.working import work_out

        answer, changes, until = work_out(situation, self._top, consent, resumed)
        if use_results and until:
            store_answer(results, situation.result_key(answer.level), question, answer, changes, (now, until))
        return answer, changes
