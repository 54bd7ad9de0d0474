"""Running one request's calls: validated, checked, confirmed, and each change made only once."""

import time
from collections.abc import Callable, Collection, Sequence
from contextvars import copy_context
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from edge_agent.base.settings import unknown
from edge_agent.base.validation import InvalidValue
from edge_agent.language.clause import TIMING
from edge_agent.language.messages import message
from edge_agent.language.text import inert, shorten
from edge_agent.tools.actions import describe
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.calling import TRANSIENT, attempt, bound, first_objection
from edge_agent.tools.conforming import conform, unread_date
from edge_agent.tools.ledger import Consent, Done, Ledger, key_of
from edge_agent.tools.pack import BuiltInPack, Deferred
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox, source_stamp
from edge_agent.tools.wording import MAX_TEXT_CHARS, question_for, worded
from edge_agent.types import Call, Failed, Handoff, JsonObject, Result, Status, Step

MAX_NESTED_CALLS = 4
WITHIN = "within "
"""Opens the thought of a step that another tool made."""
_LAST_CHANCE_S = 1.0
"""What a read-only tool gets even when the deadline is upon us, so that the rules can still answer."""
_ALREADY_WORDED: dict[str, Status] = {
    "HANDOFF": "answered",
    "NEEDS_INPUT": "needs_input",
    "NEEDS_CONFIRMATION": "needs_input",
    "NOT_CONFIRMED": "declined",
}
"""What an inner call passes up as it is."""


@dataclass(frozen=True)
class Permissions:
    allowed: Collection[str] = ()
    """The tools whose changes need no confirmation."""
    can_ask: bool = True
    """Whether the user has a way to reply."""
    only_reads: bool = False
    passing: Collection[str] = ()
    """The tools that this request brought in a pack of its own, and that are gone after it."""


@dataclass(frozen=True)
class Origin:
    """Where a call comes from."""

    words: str
    thought: str = ""
    doubt: str = ""
    """The check's reason to ask first, whatever is allowed."""
    confirmed: bool = False
    """The confirmation of an outer tool covers this call."""
    depth: int = 0
    inside_change: bool = False


class Runner:
    """Shared by every rung that tries the request, which is what keeps a change from happening twice."""

    def __init__(
        self, toolbox: Toolbox, context: Context, deadline: float, consent: Consent, permissions: Permissions
    ) -> None:
        self.toolbox, self.context, self.deadline = toolbox, context, deadline
        self.consent, self.permissions = consent, permissions
        self.steps: list[Step] = []
        self.waiting: tuple[Done, str] | None = None
        """The innermost call that awaits the user's reply, and its key in `Consent.supplied`."""
        self._allowance_s = deadline - time.monotonic()
        self._ledger = Ledger(consent)
        self._rung_began = 0

    def start_rung(self) -> None:
        self._ledger, self._rung_began, self.waiting = Ledger(self.consent), len(self.steps), None

    @property
    def steps_left(self) -> int:
        """To this rung. Plans, and the calls that tools made themselves, cost none."""
        steps = self.steps[self._rung_began :]
        taken = sum(bool(step.tool or step.error) and not step.thought.startswith(WITHIN) for step in steps)
        return self.context.settings.general.max_steps - taken

    def inherited_changes(self) -> list[Done]:
        """The changes that an earlier run attempted and that this one has not told of."""
        return self._ledger.unmet()

    def supplied(self, call: Call, words: str) -> JsonObject:
        """The arguments that the user gave in replies."""
        return self.consent.supplied.get(f"{call.tool} {words}", {})

    def run(self, call: Call, origin: Origin, instead: Callable[[Call], Done] | None = None) -> Done:
        """Make a call and log it. With `instead`, that gets the call once its arguments are valid."""
        began = time.monotonic()
        given = {name: value for name, value in self.supplied(call, origin.words).items() if name != TIMING}
        valid = self._validated(Call(call.tool, call.args | given), origin)
        done = valid if isinstance(valid, Done) else instead(valid) if instead else self._make(valid, origin)
        return self.log(done, origin, round(1000 * (time.monotonic() - began), 2))

    def run_side_by_side(self, reads: Sequence[tuple[Call, Origin]]) -> list[Done]:
        if len(reads) < 2:
            return [self.run(*read) for read in reads]
        from concurrent.futures import ThreadPoolExecutor

        first = len(self.steps)
        with ThreadPoolExecutor(min(len(reads), 4)) as pool:
            jobs = [pool.submit(copy_context().run, partial(self.run, *read)) for read in reads]
        finished = [job.result() for job in jobs]
        places = {key_of(done.call): place for place, done in enumerate(finished)}
        self.steps[first:] = sorted(
            self.steps[first:], key=lambda step: places.get(key_of(Call(step.tool or "", step.args)), -1)
        )
        return finished

    def log(self, done: Done, origin: Origin, elapsed_ms: float = 0.0) -> Done:
        asker = f"{done.call.tool} {origin.words}"
        if done.result.status == "needs_input" and asker in self.consent.refused:
            done = self.stopped(
                done.call, "NOT_CONFIRMED", "declined", "withdrawn", action=self.action(done.call)
            )
        if done.result.status == "needs_input" and not self.waiting:
            self.waiting = done, asker
        seen = {"error": done.error, "detail": done.result.text} if done.error else done.result.data
        # A step with no error is a call that ran, which one that was put off is not.
        error = done.error or ("SCHEDULED" if done.is_put_off else None)
        self.steps.append(
            Step(origin.thought, done.call.tool, done.call.args, seen, error, done.cached, elapsed_ms)
        )
        return done

    def action(self, call: Call) -> str:
        tool = self.toolbox.tools.get(call.tool)
        if tool and isinstance(pack := self.toolbox.pack_of(tool), BuiltInPack) and pack.describe:
            return pack.describe(call, self.context.language)
        if tool and tool.confirm:
            words = attempt(tool, bound(tool.confirm, call.args, self.context), tool.timeout_s)
            if isinstance(words, str) and words:
                return words
        return describe(call, self.context.language, tool)

    def unconfirmed(self, call: Call, origin: Origin, action: Callable[[], str]) -> Done | None:
        """The question that must be answered before a change, if any."""
        consent, permissions = self.consent, self.permissions
        if key_of(call) in consent.approved and not permissions.only_reads:
            return None
        if origin.doubt:
            return self.stopped(
                call, "NEEDS_CONFIRMATION", "needs_input", "doubt", reason=origin.doubt, action=action()
            )
        if (
            consent.everything or origin.confirmed or call.tool in permissions.allowed
        ) and not permissions.only_reads:
            return None
        wording = "confirm" if permissions.can_ask else "confirm_flag"
        return self.stopped(call, "NEEDS_CONFIRMATION", "needs_input", wording, action=action())

    def once(
        self, call: Call, origin: Origin, hold: Callable[[], Done | None], work: Callable[[], Done]
    ) -> Done:
        """Do `work`, unless this request has done it or `hold` objects."""
        if settled := self._ledger.earlier_change(call) or hold():
            return settled
        note = partial(self._ledger.note_change, tell=not origin.inside_change)
        # Entered before the call, so that not even a failure or a timeout leads to a second attempt.
        note(self.stopped(call, "UNFINISHED", "no_data", "interrupted"))
        done = work()
        if done.error in ("NEEDS_INPUT", "DEFERRED"):
            self._ledger.withdraw(call)
        else:
            note(done)
        return done

    def objection(self, call: Call, words: str) -> Done | None:
        """What the tool's own checks have against a call."""
        return self._objection(self.toolbox.tools[call.tool], call, replace(self.context, question=words))

    def unknown(self, call: Call, toolbox: Toolbox) -> Done:
        return self._failed(call, Failed("UNKNOWN_TOOL", f"Here {unknown('tool', call.tool, toolbox.tools)}"))

    def _validated(self, call: Call, origin: Origin) -> Call | Done:
        if (tool := self.toolbox.tools.get(call.tool)) is None:
            return self.unknown(call, self.toolbox)
        if origin.depth > MAX_NESTED_CALLS:
            return self._failed(call, Failed("TOO_DEEP", f"Tools nest over {MAX_NESTED_CALLS} deep."))
        arguments = arguments_of(tool)
        if missing := [a for a in arguments.values() if a.is_required and call.args.get(a.name) is None]:
            return self._ask_for(call, missing[0])
        args = conform(tool.parameters, call.args, self.context.now)
        if name := unread_date(tool.parameters, args):
            return self._ask_for(call, arguments[name])
        try:
            return Call(call.tool, tool.validate(args))
        except InvalidValue as error:
            return self._failed(call, Failed("ARGUMENTS_INVALID", f"{error}. Correct the argument."))

    def _make(self, call: Call, origin: Origin) -> Done:
        tool = self.toolbox.tools[call.tool]
        ask = partial(self.unconfirmed, call, origin, partial(self.action, call))
        context = replace(self.context, question=origin.words, call=partial(self._nested, tool, origin))
        if tool.function is None or isinstance(tool, Skill):
            # Neither changes anything here: the caller does, or each step when it comes.
            if origin.doubt and (question := ask()):
                return question
            if tool.function is None:
                return Done(call, Result(text=""), "DEFERRED", deferred=(call,))
            return self._invoke(tool, call, context)
        if tool.read_only:
            return self._read(tool, call, context)
        work = partial(self._invoke, tool, call, context)
        return self.once(call, origin, lambda: self._objection(tool, call, context) or ask(), work)

    def _nested(self, caller: Tool, outer: Origin, call: Call) -> Result | Failed:
        callee = self.toolbox.tools.get(call.tool)
        if callee and caller.read_only and not callee.read_only:
            return Failed("NOT_ORDERED", f"{caller.name} is read-only and cannot call {call.tool}.")
        if isinstance(callee, Skill) and not callee.steps:
            return Failed("TOO_DEEP", f"A tool cannot call {callee.name}: it lists no steps.")
        is_change = not caller.read_only and not isinstance(caller, Skill)
        origin = Origin(
            outer.words,
            WITHIN + caller.name,
            confirmed=outer.confirmed or is_change or caller.name in self.permissions.allowed,
            depth=outer.depth + 1,
            inside_change=outer.inside_change or is_change,
        )
        done = self.run(call, origin)
        return Failed(done.error, done.result.text or "") if done.error else done.result

    def _read(self, tool: Tool, call: Call, context: Context) -> Done:
        done = (
            self._ledger.earlier_reading(call, context.question)
            or self._objection(tool, call, context)
            or self._fetch(tool, call, context)
        )
        if not done.ends_run and not done.deferred:
            self._ledger.note_reading(done, context.question)
        return done

    def _fetch(self, tool: Tool, call: Call, context: Context) -> Done:
        fresh: list[Done] = []

        def compute() -> JsonObject | None:
            for _ in range(1 + tool.retries):
                fresh.append(done := self._invoke(tool, call, context))
                if done.error not in TRANSIENT or time.monotonic() > self.deadline:
                    break
            if done.error or not tool.fresh_for:
                return None
            return replace(done, result=_expiring(done.result, context.now, tool.fresh_for)).to_json()

        # A tool that sees the context depends on more than its arguments, and caches for itself.
        if tool.fresh_for and not tool.context_parameters:
            key = f"{key_of(call)} {source_stamp(tool)} {context.language} {context.user}"
            stored = context.cached(key, tool.fresh_for, compute)
        else:
            stored = compute()
        return replace(Done.from_json(stored), cached=not fresh) if stored else fresh[-1]

    def _objection(self, tool: Tool, call: Call, context: Context) -> Done | None:
        objection = first_objection(tool, call.args, context, self._timeout_s(tool))
        return self._failed(call, objection) if objection else None

    def _invoke(self, tool: Tool, call: Call, context: Context) -> Done:
        def work() -> Any:
            value = tool.invoke(call.args, context)
            is_final = isinstance(value, Failed | Handoff | Deferred)
            return value if is_final else worded(tool, call, value, context.language)

        began, deadline = time.monotonic(), self.deadline
        value = attempt(tool, work, self._timeout_s(tool))
        if tool.timeout_s > self._allowance_s:
            self.deadline = deadline + time.monotonic() - began
        if isinstance(value, Deferred):
            return Done(call, Result(text="", state=value.state), "DEFERRED", deferred=tuple(value.calls))
        if isinstance(value, Result):
            return Done(call, value, "NEEDS_INPUT" if value.status == "needs_input" else None)
        return self._failed(call, value)

    def _timeout_s(self, tool: Tool) -> float:
        """A change is never abandoned early, nor is a tool that declares more than the whole deadline."""
        if not tool.read_only or tool.timeout_s > self._allowance_s:
            return tool.timeout_s
        return min(tool.timeout_s, max(self.deadline - time.monotonic(), _LAST_CHANCE_S))

    def _ask_for(self, call: Call, argument: Argument) -> Done:
        text = question_for(argument, self.context.language)
        return Done(call, Result(text=text, status="needs_input", asks=argument.name), "NEEDS_INPUT")

    def _failed(self, call: Call, fault: Failed | Handoff) -> Done:
        if isinstance(fault, Handoff):
            return self.stopped(call, "HANDOFF", "answered", "handoff", reason=fault.reason)
        if fault.code in _ALREADY_WORDED:
            text = inert(shorten(fault.hint, MAX_TEXT_CHARS))
            return Done(call, Result(text=text, status=_ALREADY_WORDED[fault.code]), fault.code)
        status: Status = "declined" if fault.code == "CHECK_FAILED" else "no_data"
        lead = message("failed", self.context.language, hint="")
        return self.stopped(call, fault.code, status, "failed", hint=str(fault.hint).replace(lead, ""))

    def stopped(self, call: Call, code: str, status: Status, wording: str, **values: object) -> Done:
        text = inert(shorten(message(wording, self.context.language, **values), MAX_TEXT_CHARS))
        return Done(call, Result(text=text, status=status), code)


def _expiring(result: Result, now: datetime, fresh_for: timedelta) -> Result:
    return replace(result, valid_until=min(now + fresh_for, result.valid_until or now + fresh_for))
