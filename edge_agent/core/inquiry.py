"""One turn: the dialogue, the result cache, the ladder, and what the session keeps of it."""

import time
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Protocol

from edge_agent import __version__
from edge_agent.base import board, notices
from edge_agent.base.settings import Settings
from edge_agent.base.timeouts import within
from edge_agent.builtin.introductions import Introduction
from edge_agent.cache import Caches, digest
from edge_agent.core import dialogue, replies
from edge_agent.core.assembly import UNCONFIRMED, introduction
from edge_agent.core.dialogue import PENDING, SETTLED, Pending
from edge_agent.core.ladder.descent import RULES, STATIC, answer_of, descend
from edge_agent.core.ladder.freshness import ToolCache, cached_answer, store_answer
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.core.request import Request
from edge_agent.errors import EdgeAgentError
from edge_agent.language.messages import message
from edge_agent.language.text import MAX_QUESTION_CHARS, clean, language_of
from edge_agent.llm.model import Exchange, Model
from edge_agent.memory import Memory, Session, Turn
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.run import Outcome, Run
from edge_agent.reasoning.step_cache import Remembering
from edge_agent.reasoning.utterance import Utterance
from edge_agent.tools.ledger import Consent
from edge_agent.tools.pack import Pack
from edge_agent.tools.runner import Permissions, Runner
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tools.wording import joined
from edge_agent.types import Answer, Call, JsonObject, Status

_REVISION_S = 2.0
_RACE_S = 60.0
"""A reply that came longer than this before its question shows a clock that was set back."""

Said = tuple[Answer, JsonObject]
"""An answer, and what it changes in the dialogue state."""


class Parts(Protocol):
    @property
    def settings(self) -> Settings: ...
    @property
    def toolbox(self) -> Toolbox: ...
    @property
    def model(self) -> Model: ...
    @property
    def caches(self) -> Caches: ...
    @property
    def memory(self) -> Memory: ...
    @property
    def switch(self) -> LevelSwitch: ...


class Inquiry:
    def __init__(self, core: Parts, request: Request, state: JsonObject | None) -> None:
        self._core, self._request, self._arrived = core, request, request.arrived or time.time()
        self._deadline = request.deadline or time.monotonic() + board.deadline_s(core.settings)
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
        if pending and self._top < STATIC and (consent := replies.consent_after(pending, self._utterance())):
            return self._resume(pending, consent)
        if replies.is_bare(context.question) and (pending or not replies.is_order(context.question)):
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
        if is_early and pending.confirms and replies.said_yes(self._context.question):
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
        if replies.said_yes(self._context.question) is None:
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
                for one in self._history[-1:]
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
    def _history(self) -> tuple[Exchange, ...]:
        return self._request.history or tuple(
            Exchange(t.question, t.calls, t.answer) for t in self._session.turns
        )

    def _utterance(self) -> Utterance:
        return Utterance(self._context, self._toolbox, dialogue.last_turn(self._session.state, self._history))

    def _solve(self, consent: Consent, resumed: Pending | None = None) -> Said:
        core, request, context = self._core, self._request, self._context
        use_results = request.use_cache and not resumed and not self._is_lent
        keys = map(self._result_key, self._cached_levels)
        if use_results and (hit := cached_answer(core.caches.result, keys, context.question, context.now)):
            return hit
        consent.everything |= request.confirmed
        run = self._run(consent, is_resumed=bool(resumed))
        model = Remembering(core.model, core.caches.step, request.user) if request.use_cache else core.model
        reading = resumed.stored_reading() if resumed else None
        landing = descend(
            run, model, max(self._top, resumed.level) if resumed and reading else self._top, reading
        )
        answer, changes = answer_of(landing, run), dialogue.state_after(run, landing.outcome)
        if use_results and not consent.changes and (until := _valid_until(landing.outcome)):
            key = self._result_key(landing.level)
            store_answer(core.caches.result, key, context.question, answer, changes, (context.now, until))
        is_asking = answer.status == "needs_input" and self._can_ask
        pending = dialogue.pending_after(run, landing.level, answer.text) if is_asking else None
        if any(intent.doubt for intent in run.reading or ()) and pending:
            changes[dialogue.LAST] = dialogue.UNCLEAR  # "That one" would mean what we failed to understand.
        return answer, changes | ({PENDING: pending} if pending else {})

    def _run(self, consent: Consent, is_resumed: bool) -> Run:
        core, request, context = self._core, self._request, self._context
        if request.use_cache:
            context = replace(context, cached=ToolCache(core.caches.tool, context.now, self._data_revision))
        passing = [tool.name for tool in request.pack.tools] if request.pack else []
        ours = [
            name
            for name in UNCONFIRMED
            if name in self._toolbox.tools and self._toolbox.is_built_in(self._toolbox.tools[name])
        ]
        allowed = (*ours, *passing, *core.settings.general.allow)
        permissions = Permissions(allowed, self._can_ask, request.rehearsal, passing)
        # After a reply a decoder must make the same calls again, so it gets the prompt that it had before.
        history = tuple(one for one in self._history if not is_resumed or one.question != context.question)
        memories = tuple(one for one in self._memories() if not is_resumed or context.question not in one)
        runner = Runner(self._toolbox, context, self._deadline, consent, permissions)
        utterance = replace(self._utterance(), context=context)
        return Run(runner, utterance, request.mode, history, self._session.summary, memories)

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
        packs = (pack for pack in self._toolbox.packs if pack.revision)
        return [__version__, self._core.settings.values, *map(self._revision_of, packs)]

    def _revision_of(self, pack: Pack) -> object:
        revision = partial(pack.revision or str, self._core.settings)
        try:
            return within(_REVISION_S, revision, pack.name) if pack in self._toolbox.owned else revision()
        except Exception as error:  # An owner's code must not cost the answer.
            notices.report(f"The revision of {pack.name} failed, so nothing is cached: {error}")
            return time.time()

    def _result_key(self, level: int) -> str:
        core, context = self._core, self._context
        question = [context.question.casefold().rstrip(" ?!.。"), mood(context.question)]
        dialogue_state = [
            context.state,
            repr(self._utterance().last),
            [one.question for one in self._history[-1:]],
        ]
        user = [context.user, context.profile, core.memory.revision(context.user)]
        agent = [
            level,
            self._request.mode,
            self._toolbox.signature,
            core.model.identity if level < RULES else "",
        ]
        return digest(question, dialogue_state, user, agent, self._data_revision())


def _valid_until(outcome: Outcome) -> datetime | None:
    """When the earliest observation goes stale, or None if the answer must not be reused at all."""
    moments = [one.result.valid_until for one in outcome.done if one.result.valid_until and not one.error]
    return min(moments) if moments and len(moments) == len(outcome.done) else None
