"""Running one request's calls: validated, permitted, checked, confirmed, and each change made only once."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from edge_agent.messages import message
from edge_agent.schema import InvalidValue
from edge_agent.settings import unknown
from edge_agent.text import as_words, inert, shorten
from edge_agent.tools.calling import TRANSIENT, attempt, first_objection
from edge_agent.tools.intent import permits
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox, source_stamp
from edge_agent.tools.wording import MAX_TEXT_CHARS, describe, worded
from edge_agent.types import Call, Failed, Handoff, JsonObject, Result, Step

MAX_NESTED_CALLS = 4
_WITHIN = "within "
_LAST_CHANCE_S = 0.25
"""What a read-only tool gets even when the deadline is upon us, so that the rules can still answer."""


@dataclass(frozen=True)
class Done:
    """A call and what came of it. `result.text` is always set, for failures too."""

    call: Call
    result: Result
    error: str | None = None
    """A code. NEEDS_INPUT, NEEDS_CONFIRMATION, HANDOFF, DEFERRED and STEP_LIMIT end the run."""
    cached: bool = False

    @property
    def ends_run(self) -> bool:
        return self.error in ("NEEDS_INPUT", "NEEDS_CONFIRMATION", "HANDOFF", "DEFERRED", "STEP_LIMIT")


@dataclass
class Consent:
    """What the user has settled for this request. It is kept in the session while a reply is awaited."""

    everything: bool = False
    approved: list[str] = field(default_factory=list)
    supplied: dict[str, JsonObject] = field(default_factory=dict)
    """By tool, the arguments given in replies."""
    changes: dict[str, JsonObject] = field(default_factory=dict)
    """The changes already attempted, and what came of each."""


def key_of(call: Call) -> str:
    return json.dumps([call.tool, call.args], sort_keys=True, ensure_ascii=False, default=str)


class Runner:
    """Shared by every rung that tries the request, which is what keeps a change from happening twice."""

    def __init__(
        self,
        toolbox: Toolbox,
        context: Context,
        deadline: float,
        consent: Consent | None = None,
        allowed: Collection[str] = (),
        can_ask: bool = True,
    ) -> None:
        self.toolbox, self.context, self.deadline = toolbox, context, deadline
        self.consent = consent or Consent()
        self.steps: list[Step] = []
        self.waiting: Done | None = None
        """The innermost call that awaits the user's reply."""
        self._allowed, self._can_ask = allowed, can_ask
        self._allowance_s = deadline - time.monotonic()
        self._changed_by: dict[str, int] = {}
        self._rung = self._rung_began = 0

    def start_rung(self, level: int) -> None:
        self._rung, self._rung_began, self.waiting = level, len(self.steps), None

    @property
    def steps_taken(self) -> int:
        """By this rung, leaving out the calls that tools made themselves."""
        return sum(not step.thought.startswith(_WITHIN) for step in self.steps[self._rung_began :])

    def inherited_changes(self) -> list[Done]:
        """The changes that a higher rung attempted before it failed."""
        return [
            _from_json(self.consent.changes[key])
            for key, rung in self._changed_by.items()
            if rung != self._rung
        ]

    def run_all(
        self, calls: Sequence[Call], text: str, thought: str = "", *, named: bool = False
    ) -> list[Done]:
        """Run the calls that `text` led to: side by side if all are read-only, else in order."""
        tools = [self.toolbox.tools.get(call.tool) for call in calls]
        if len(calls) > 1 and all(tool and tool.read_only for tool in tools):
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(min(len(calls), 4)) as pool:
                return list(pool.map(lambda call: self.run(call, text, thought), calls))
        finished: list[Done] = []
        for call in calls:
            finished.append(self.run(call, text, thought, named=named))
            if finished[-1].error:
                break
        return finished

    def run(self, call: Call, text: str, thought: str = "", *, named: bool = False, depth: int = 0) -> Done:
        began = time.monotonic()
        call = Call(call.tool, call.args | self.consent.supplied.get(call.tool, {}))
        done = self._guarded(call, text, named, depth)
        if done.result.status == "needs_input" and not self.waiting:
            self.waiting = done
        failure = {"error": done.error, "detail": done.result.text} if done.error else None
        elapsed_ms = round(1000 * (time.monotonic() - began), 2)
        self.steps.append(
            Step(
                thought,
                call.tool,
                done.call.args,
                failure or done.result.data,
                done.error,
                done.cached,
                elapsed_ms,
            )
        )
        return done

    def _guarded(self, call: Call, text: str, named: bool, depth: int) -> Done:
        tool = self.toolbox.tools.get(call.tool)
        if tool is None:
            return self._failed(
                call, Failed("UNKNOWN_TOOL", f"Here {unknown('tool', call.tool, self.toolbox.tools)}")
            )
        if depth > MAX_NESTED_CALLS:
            return self._failed(
                call, Failed("TOO_DEEP", f"Tools call each other over {MAX_NESTED_CALLS} deep.")
            )
        # The order for an outer tool, like its confirmation, covers the calls that it makes.
        if depth == 0 and not permits(text, tool, named=named):
            return self._stopped(call, "NOT_ORDERED", "declined", "not_ordered")
        if missing := [name for name in tool.parameters.get("required", ()) if call.args.get(name) is None]:
            return self._ask_for(call, missing[0], tool.parameters["properties"][missing[0]])
        try:
            call = Call(call.tool, tool.validate(call.args))
        except InvalidValue as error:
            return self._failed(call, Failed("ARGUMENTS_INVALID", f"{error}. Correct the argument."))
        if tool.function is None:
            return Done(call, Result(text=""), "DEFERRED")
        context = replace(self.context, question=text, call=partial(self._nested, tool, text, depth))
        if tool.read_only:
            return self._objection(tool, call, context) or self._read(tool, call, context)
        return self._change(tool, call, context)

    def _nested(self, caller: Tool, text: str, depth: int, call: Call) -> Result | Failed:
        callee = self.toolbox.tools.get(call.tool)
        if callee and caller.read_only and not callee.read_only:
            return Failed("NOT_ORDERED", f"{caller.name} is read-only and cannot call {call.tool}.")
        done = self.run(call, text, _WITHIN + caller.name, depth=depth + 1)
        return Failed(done.error, done.result.text or "") if done.error else done.result

    def _read(self, tool: Tool, call: Call, context: Context) -> Done:
        fresh: list[Done] = []

        def compute() -> JsonObject | None:
            for _ in range(1 + tool.retries):
                fresh.append(self._invoke(tool, call, context))
                if fresh[-1].error not in TRANSIENT or time.monotonic() > self.deadline:
                    break
            if fresh[-1].error or not tool.fresh_for:
                return None
            return _to_json(
                replace(fresh[-1], result=_expiring(fresh[-1].result, context.now, tool.fresh_for))
            )

        # A tool that sees the context depends on more than its arguments, and caches for itself.
        if tool.fresh_for and not tool.context_parameters:
            key = f"{key_of(call)} {source_stamp(tool)} {context.language} {context.user}"
            stored = context.cached(key, tool.fresh_for, compute)
        else:
            stored = compute()
        return replace(_from_json(stored), cached=not fresh) if stored else fresh[-1]

    def _change(self, tool: Tool, call: Call, context: Context) -> Done:
        key, changes = key_of(call), self.consent.changes
        # A lower rung may word the same change with other arguments, so it inherits what a higher one did.
        inherited = [done for done in self.inherited_changes() if done.call.tool == tool.name]
        if key in changes or inherited:
            return _from_json(changes[key]) if key in changes else inherited[0]
        if objection := self._objection(tool, call, context):
            return objection
        inside_change = any(entry["error"] == "UNFINISHED" for entry in changes.values())
        if not (
            self.consent.everything
            or inside_change
            or key in self.consent.approved
            or tool.name in self._allowed
        ):
            wording = "confirm" if self._can_ask else "confirm_flag"
            return self._stopped(
                call, "NEEDS_CONFIRMATION", "needs_input", wording, action=describe(call, context.language)
            )
        # Entered before the call, so that not even a failure or a timeout leads to a second attempt.
        changes[key], self._changed_by[key] = (
            _to_json(self._stopped(call, "UNFINISHED", "no_data", "interrupted")),
            self._rung,
        )
        done = self._invoke(tool, call, context)
        if done.error == "NEEDS_INPUT":
            del changes[key], self._changed_by[key]
        else:
            changes[key] = _to_json(done)
        return done

    def _objection(self, tool: Tool, call: Call, context: Context) -> Done | None:
        objection = first_objection(tool, call.args, context, self._timeout_s(tool))
        return self._failed(call, objection) if objection else None

    def _invoke(self, tool: Tool, call: Call, context: Context) -> Done:
        def work() -> Any:
            value = tool.invoke(call.args, context)
            return (
                value if isinstance(value, Failed | Handoff) else worded(tool, call, value, context.language)
            )

        began = time.monotonic()
        value = attempt(tool, work, self._timeout_s(tool))
        if tool.timeout_s > self._allowance_s:
            self.deadline += time.monotonic() - began
        if isinstance(value, Result):
            return Done(call, value, "NEEDS_INPUT" if value.status == "needs_input" else None)
        return self._failed(call, value)

    def _timeout_s(self, tool: Tool) -> float:
        """A change is never abandoned early, nor is a tool that declares more than the whole deadline."""
        if not tool.read_only or tool.timeout_s > self._allowance_s:
            return tool.timeout_s
        return min(tool.timeout_s, max(self.deadline - time.monotonic(), _LAST_CHANCE_S))

    def _ask_for(self, call: Call, name: str, schema: JsonObject) -> Done:
        options = ", ".join(map(str, schema.get("enum", ())))
        text = message(
            "missing_choice" if options else "missing",
            self.context.language,
            argument=as_words(name),
            options=options,
        )
        return Done(call, Result(text=text, status="needs_input", asks=name), "NEEDS_INPUT")

    def _failed(self, call: Call, fault: Failed | Handoff) -> Done:
        if isinstance(fault, Handoff):
            return self._stopped(call, "HANDOFF", "answered", "handoff", reason=fault.reason)
        if fault.code in ("HANDOFF", "NEEDS_INPUT"):  # Passed up from an inner call, already worded.
            return Done(
                call,
                Result(text=fault.hint, status="answered" if fault.code == "HANDOFF" else "needs_input"),
                fault.code,
            )
        status = "declined" if fault.code == "CHECK_FAILED" else "no_data"
        lead = message("failed", self.context.language, hint="")
        return self._stopped(call, fault.code, status, "failed", hint=fault.hint.removeprefix(lead))

    def _stopped(self, call: Call, code: str, status: Any, wording: str, **values: str) -> Done:
        text = inert(shorten(message(wording, self.context.language, **values), MAX_TEXT_CHARS))
        return Done(call, Result(text=text, status=status), code)


def _expiring(result: Result, now: datetime, fresh_for: timedelta) -> Result:
    return replace(result, valid_until=min(now + fresh_for, result.valid_until or now + fresh_for))


def _to_json(done: Done) -> JsonObject:
    until = done.result.valid_until
    result = vars(done.result) | {"valid_until": until and until.isoformat()}
    return asdict(done.call) | {"result": result, "error": done.error}


def _from_json(data: JsonObject) -> Done:
    until = data["result"]["valid_until"]
    result = Result(**data["result"] | {"valid_until": until and datetime.fromisoformat(until)})
    return Done(Call(data["tool"], data["args"]), result, data["error"])
