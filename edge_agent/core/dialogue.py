"""What a session keeps between turns: a question that awaits its reply, and what "it" stands for."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from edge_agent.base.validation import InvalidValue, checked
from edge_agent.language.marks import Name
from edge_agent.llm.model import Exchange
from edge_agent.reasoning import reading
from edge_agent.reasoning.acting import facts_in
from edge_agent.reasoning.conditions import scalars
from edge_agent.reasoning.run import Outcome, Run
from edge_agent.reasoning.utterance import LastTurn
from edge_agent.tools.ledger import Consent, key_of
from edge_agent.types import Call, JsonObject

PENDING, SETTLED, LAST = OWN_KEYS = ("pending", "settled", "last_call")
"""The keys in a session's state that no tool sees."""
UNCLEAR = {"tool": None}
WAIT_S = 600
_FACTS_KEPT = 12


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

    def stored_reading(self) -> "reading.Reading | None":
        return reading.from_json(self.reading) if self.reading else None


def pending_in(state: JsonObject, now: datetime) -> Pending | None:
    if not (stored := state.get(PENDING)):
        return None
    try:
        pending: Pending = checked(Pending, stored)
        pending.stored_reading()
        return pending if is_recent(pending.at, now) else None
    except (InvalidValue, ValueError):
        return None


def is_recent(at: str, now: datetime) -> bool:
    return abs((now - datetime.fromisoformat(at)).total_seconds()) <= WAIT_S


def pending_after(run: Run, level: int, said: str) -> JsonObject | None:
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


def spent(state: JsonObject) -> JsonObject:
    """The state without a confirmation, which is good for one reply only."""
    pending = state.get(PENDING) or {}
    is_harmless = pending.get("asks") and not pending["consent"]["approved"]
    return state if is_harmless else {key: value for key, value in state.items() if key != PENDING}


def state_after(run: Run, outcome: Outcome) -> JsonObject:
    """What a turn adds to the dialogue state."""
    state = {key: value for done in outcome.done for key, value in done.result.state.items()}
    made = [done for done in outcome.done if done.call.tool and done.error in (None, "DEFERRED")]
    if made:
        # A step's result must not be repeated for the next thing: "up by two" there is another value.
        steps = {intent.step for intent in run.reading or ()}
        args = {name: value for name, value in made[-1].call.args.items() if name not in steps}
        facts = [(name, value) for name, value in facts_in(made).items() if name not in steps]
        state[LAST] = {"tool": made[-1].call.tool, "args": args, "facts": dict(facts[-_FACTS_KEPT:])}
    if named := {m.value.kind: m.value.value for m in run.utterance.marks if isinstance(m.value, Name)}:
        state["named"] = {kind: value for kind, value in named.items() if isinstance(value, str)}
    return state


def last_turn(state: JsonObject, history: Sequence[Exchange]) -> LastTurn:
    if state.get(LAST) == UNCLEAR:
        return LastTurn(is_unclear=True)
    if last := state.get(LAST):
        return LastTurn(Call(last["tool"], last["args"]), last["facts"])
    calls = history[-1].calls if history else ()
    return LastTurn(calls[-1], dict(scalars(calls[-1].args))) if calls else LastTurn()
