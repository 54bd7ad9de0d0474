"""Working an answer out. It needs all of the reasoning, which a cached answer never imports."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from edge_agent.base import board, notices
from edge_agent.core import replies
from edge_agent.core.assembly import unconfirmed
from edge_agent.core.dialogue import LAST, PENDING, UNCLEAR, Pending
from edge_agent.core.ladder.descent import Landing, answer_of, descend
from edge_agent.core.ladder.freshness import ToolCache
from edge_agent.core.situation import Situation
from edge_agent.errors import EdgeAgentError
from edge_agent.language.marks import Name
from edge_agent.reasoning import reading
from edge_agent.reasoning.acting.execution import Execution
from edge_agent.reasoning.facts import facts_in, scalars
from edge_agent.reasoning.reading import Condition, Reading
from edge_agent.reasoning.run import Outcome, Run
from edge_agent.reasoning.solving import Rung
from edge_agent.reasoning.step_cache import Remembering
from edge_agent.reasoning.timing import NOW
from edge_agent.reasoning.utterance import LastTurn, Utterance
from edge_agent.tools.ledger import Consent, key_of
from edge_agent.tools.runner import Permissions, Runner
from edge_agent.tools.tool import Context
from edge_agent.types import RULES, STATIC, Answer, Call, JsonObject

if TYPE_CHECKING:
    from edge_agent.core.turn import Core

_FACTS_KEPT = 12


class Worked(NamedTuple):
    answer: Answer
    state: JsonObject
    """What it adds to the dialogue state."""
    valid_until: datetime | None
    """None if the answer must not be reused at all."""


def work_out(situation: Situation, top: int, consent: Consent, resumed: Pending | None) -> Worked:
    core, request = situation.core, situation.request
    consent.everything |= request.confirmed
    run = _run(situation, top, consent, is_resumed=bool(resumed))
    model = Remembering(core.model, core.caches.step, request.user) if request.use_cache else core.model
    stored = resumed.stored_reading() if resumed else None
    landing = descend(run, model, max(top, resumed.level) if resumed and stored else top, stored)
    answer, state = answer_of(landing, run), _state_after(run, landing.outcome)
    if landing.level < STATIC:  # Stock answers are what an overloaded box falls back on, and need no marks.
        state |= _named(run)
    is_asking = answer.status == "needs_input" and situation.can_ask
    if is_asking and (pending := _pending_after(run, landing.level, answer.text)):
        state[PENDING] = pending
        if any(intent.doubt for intent in run.reading or ()):
            state[LAST] = UNCLEAR  # "That one" would mean what we failed to understand.
    # A question back from the cache would wait for no reply.
    is_reusable = not consent.changes and answer.status != "needs_input"
    return Worked(answer, state, _valid_until(landing.outcome) if is_reusable else None)


def consent_after(situation: Situation, pending: Pending) -> Consent | None:
    """None if the request is no reply to the question that waits."""
    return replies.consent_after(pending, Utterance(situation.context, situation.toolbox, _last(situation)))


def carry_out(core: "Core", context: Context, stored: Reading) -> Answer:
    run = _unattended_run(core, context)
    outcome = Rung(run, None).carry_out(tuple(replace(intent, timing=NOW, doubt="") for intent in stored))
    return _by_rules(run, outcome)


def settle(core: "Core", context: Context, conditions: Sequence[Condition]) -> Answer:
    run = _unattended_run(core, context)
    verdict, outcome = Execution(run).settled(conditions)
    answer = _by_rules(run, outcome)
    return replace(answer, verdict=verdict, steps=tuple(step for step in answer.steps if step.tool))


def _unattended_run(core: "Core", context: Context) -> Run:
    context = replace(context, profile=core.memory.profile(context.user))
    deadline = time.monotonic() + board.deadline_s(core.settings)
    runner = Runner(core.toolbox, context, deadline, Consent(everything=True), Permissions(can_ask=False))
    return Run(runner, Utterance(context, core.toolbox))


def _by_rules(run: Run, outcome: Outcome) -> Answer:
    return answer_of(Landing(RULES, "rules", outcome, outcome.wording, outcome.status, ()), run)


def _run(situation: Situation, top: int, consent: Consent, is_resumed: bool) -> Run:
    core, request, context, toolbox = situation.core, situation.request, situation.context, situation.toolbox
    if request.use_cache:
        context = replace(context, cached=ToolCache(core.caches.tool, context.now, situation.data_revision))
    passing = [tool.name for tool in request.pack.tools] if request.pack else []
    allowed = (*unconfirmed(toolbox, core.settings), *passing)
    permissions = Permissions(allowed, situation.can_ask, request.rehearsal, passing)
    history, memories = situation.history, _memories(situation) if top < RULES else ()
    if is_resumed:  # A decoder must make the same calls again, so it gets the prompt that it had before.
        history = tuple(one for one in history if one.question != context.question)
        memories = tuple(one for one in memories if context.question not in one)
    deadline = request.deadline or time.monotonic() + board.deadline_s(core.settings)
    runner = Runner(toolbox, context, deadline, consent, permissions)
    utterance = Utterance(context, toolbox, _last(situation))
    return Run(runner, utterance, request.mode, history, situation.session.summary, memories)


def _memories(situation: Situation) -> tuple[str, ...]:
    """Only an owner's tool can take an argument from memory; for the rest it would be wasted tokens."""
    if situation.request.bare or not any(pack.tools for pack in situation.toolbox.owned):
        return ()
    try:
        return tuple(situation.core.memory.relevant(situation.context.user, situation.context.question, 2))
    except EdgeAgentError as error:
        notices.report(str(error))
        return ()


def _valid_until(outcome: Outcome) -> datetime | None:
    """When the earliest observation goes stale."""
    moments = [one.result.valid_until for one in outcome.done if one.result.valid_until and not one.error]
    return min(moments) if moments and len(moments) == len(outcome.done) else None


def _pending_after(run: Run, level: int, said: str) -> JsonObject | None:
    runner = run.runner
    if not runner.waiting:
        return None
    waiting, asker = runner.waiting
    confirms = (waiting.confirms or key_of(waiting.call)) if waiting.error == "NEEDS_CONFIRMATION" else None
    if not waiting.result.asks and (not confirms or runner.permissions.only_reads):
        return None
    pending = Pending(
        runner.context.question,
        waiting.call.tool,
        asker,
        waiting.result.asks,
        confirms,
        runner.consent,
        runner.context.now.isoformat(),
        waiting.call.args,
        run.reading and reading.to_json(run.reading),
        level,
        said,
        waiting.result.text or "",
        time.time(),
    )
    return asdict(pending)


def _state_after(run: Run, outcome: Outcome) -> JsonObject:
    state = {key: value for done in outcome.done for key, value in done.result.state.items()}
    made = [done for done in outcome.done if done.call.tool and done.error in (None, "DEFERRED")]
    if made:
        # A step's result must not be repeated for the next thing: "up by two" there is another value.
        steps = {intent.step for intent in run.reading or ()}
        args = {name: value for name, value in made[-1].call.args.items() if name not in steps}
        facts = [(name, value) for name, value in facts_in(made).items() if name not in steps]
        state[LAST] = {"tool": made[-1].call.tool, "args": args, "facts": dict(facts[-_FACTS_KEPT:])}
    return state


def _named(run: Run) -> JsonObject:
    named = {m.value.kind: m.value.value for m in run.utterance.marks if isinstance(m.value, Name)}
    return {"named": {kind: text for kind, text in named.items() if isinstance(text, str)}} if named else {}


def _last(situation: Situation) -> LastTurn:
    state, history = situation.session.state, situation.history
    if state.get(LAST) == UNCLEAR:
        return LastTurn(is_unclear=True)
    if last := state.get(LAST):
        return LastTurn(Call(last["tool"], last["args"]), last["facts"])
    calls = history[-1].calls if history else ()
    return LastTurn(calls[-1], dict(scalars(calls[-1].args))) if calls else LastTurn()
