"""Running one request's calls: validated, permitted, checked, confirmed, and each change made only once."""

import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from edge_agent.base.schema import InvalidValue
from edge_agent.base.settings import unknown
from edge_agent.language.messages import message
from edge_agent.language.text import inert, shorten
from edge_agent.tools.calling import TRANSIENT, attempt, first_objection
from edge_agent.tools.conforming import conform, unread_date
from edge_agent.tools.home_assistant import aimed
from edge_agent.tools.intent import message_in
from edge_agent.tools.ledger import Consent, Done, Ledger, key_of
from edge_agent.tools.mismatch import is_for_later
from edge_agent.tools.patterns import is_pronoun
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.stated import corrected, reassigned, stated, without_guesses
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox, source_stamp
from edge_agent.tools.wording import MAX_TEXT_CHARS, describe, question_for, worded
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
class _Origin:
    """Where a call comes from."""

    text: str
    named: bool = False
    depth: int = 0
    confirmed: bool = False
    """The confirmation of an outer tool covers this call."""
    inside_change: bool = False


@dataclass(frozen=True)
class _Scope:
    """What the current step of a plan, or the current skill, brings to its calls."""

    subject: JsonObject = field(default_factory=dict)
    skill: Skill | None = None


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
        last_turn: str = "",
        last_args: JsonObject | None = None,
    ) -> None:
        self.toolbox, self.context, self.deadline = toolbox, context, deadline
        self.consent = consent or Consent()
        self.steps: list[Step] = []
        self.waiting: tuple[Done, str] | None = None
        """The innermost call that awaits the user's reply, and its key in `Consent.supplied`."""
        self.follow_instructions: Callable[[Skill, Call, str], Done] | None = None
        """The current rung's way of carrying out a skill that lists no steps."""
        self._everything, self._scope = toolbox, _Scope()
        self._allowed, self._can_ask, self._last_turn = allowed, can_ask, last_turn
        self._last_args = last_args or {}
        self._allowance_s = deadline - time.monotonic()
        self._ledger = Ledger(self.consent)
        self._rung_began = 0

    def start_rung(self, level: int) -> None:
        self._ledger, self._rung_began, self.waiting = Ledger(self.consent), len(self.steps), None

    @property
    def steps_taken(self) -> int:
        """By this rung, leaving out plans and the calls that tools made themselves."""
        steps = self.steps[self._rung_began :]
        return sum(bool(step.tool or step.error) and not step.thought.startswith(WITHIN) for step in steps)

    def inherited_changes(self) -> list[Done]:
        """The changes that an earlier run attempted and that this one has not told of."""
        return self._ledger.unmet()

    @contextmanager
    def confined(
        self, names: Collection[str], subject: JsonObject | None = None, skill: Skill | None = None
    ) -> Iterator[None]:
        """Show and run only these tools. `subject` stands in for a required argument that is left as "it"."""
        before = self.toolbox, self._scope
        self.toolbox, self._scope = self._everything.only(names), _Scope(subject or {}, skill)
        try:
            yield
        finally:
            self.toolbox, self._scope = before

    def run_all(
        self, calls: Sequence[Call], text: str, thought: str = "", *, named: bool = False
    ) -> list[Done]:
        """Run the calls that `text` led to: side by side if all are read-only, else in order."""
        tools = [self.toolbox.tools.get(call.tool) for call in calls]
        if len(calls) > 1 and all(tool and tool.read_only and not isinstance(tool, Skill) for tool in tools):
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(min(len(calls), 4)) as pool:
                return list(pool.map(lambda call: self.run(call, text, thought), calls))
        finished: list[Done] = []
        for call in aimed(calls, text):
            finished.append(self.run(call, text, thought, named=named))
            if finished[-1].error not in (None, "DEFERRED"):
                break
        return finished

    def run(self, call: Call, text: str, thought: str = "", *, named: bool = False) -> Done:
        skill, tool = self._scope.skill, self.toolbox.tools.get(call.tool)
        if tool and not tool.read_only:
            args = reassigned(tool, corrected(tool, call.args, text), text, self.subject or self._last_args)
            call = Call(call.tool, _with_whole_message(args, text))
        elif (
            tool and tool.function and (lacking := set(tool.parameters.get("required", ())) - set(call.args))
        ):
            call = Call(call.tool, call.args | {n: v for n, v in stated(tool, text).items() if n in lacking})
        if tool and not skill and not self.toolbox.has_pattern_for(text, tool):
            call = Call(call.tool, without_guesses(tool, call.args, text, self._last_turn))
        origin = _Origin(text, named, confirmed=bool(skill and skill.name in self._allowed))
        return self._logged(self.with_subject(call), origin, thought)

    @property
    def subject(self) -> JsonObject:
        return self._scope.subject

    def with_subject(self, call: Call) -> Call:
        tool = self.toolbox.tools.get(call.tool)
        required = tool.parameters.get("required", ()) if tool and tool.function else ()
        said = {k: v for k, v in call.args.items() if v is not None and not (k in required and is_pronoun(v))}
        # An option is in the subject only if the step names none, so the model's own would be a guess.
        schemas = tool.parameters.get("properties", {}) if tool else {}
        open_names = [name for name in required if name not in said or "enum" in schemas[name]]
        meant = {name: self.subject[name] for name in open_names if name in self.subject}
        return Call(call.tool, said | meant)

    def _logged(self, call: Call, origin: _Origin, thought: str) -> Done:
        began, asker = time.monotonic(), f"{call.tool} {origin.text}"
        done = self._guarded(Call(call.tool, call.args | self.consent.supplied.get(asker, {})), origin)
        if done.result.status == "needs_input" and asker in self.consent.refused:
            action = describe(done.call, self.context.language)
            done = self._stopped(done.call, "NOT_CONFIRMED", "declined", "withdrawn", words=action)
        if done.result.status == "needs_input" and not self.waiting:
            self.waiting = done, asker
        seen = {"error": done.error, "detail": done.result.text} if done.error else done.result.data
        elapsed_ms = round(1000 * (time.monotonic() - began), 2)
        self.steps.append(Step(thought, call.tool, done.call.args, seen, done.error, done.cached, elapsed_ms))
        return done

    def _guarded(self, call: Call, origin: _Origin) -> Done:
        tools = (self._everything if origin.depth else self.toolbox).tools
        if (tool := tools.get(call.tool)) is None:
            return self._failed(call, Failed("UNKNOWN_TOOL", f"Here {unknown('tool', call.tool, tools)}"))
        if origin.depth > MAX_NESTED_CALLS:
            return self._failed(call, Failed("TOO_DEEP", f"Tools nest over {MAX_NESTED_CALLS} deep."))
        # The order for an outer tool covers the calls that it makes.
        if not origin.depth and not self.toolbox.permits(origin.text, tool, named=origin.named):
            return self._stopped(call, "NOT_ORDERED", "declined", "not_ordered")
        if not origin.depth and self._is_for_later(tool, call, origin):
            return self._stopped(call, "NOT_NOW", "declined", "not_now")
        if missing := [name for name in tool.parameters.get("required", ()) if call.args.get(name) is None]:
            return self._ask_for(call, missing[0], tool.parameters["properties"][missing[0]])
        args = conform(tool.parameters, call.args, self.context.now.date())
        if name := unread_date(tool.parameters, args):
            return self._ask_for(call, name, {})
        try:
            call = Call(call.tool, tool.validate(args))
        except InvalidValue as error:
            return self._failed(call, Failed("ARGUMENTS_INVALID", f"{error}. Correct the argument."))
        if tool.function is None:
            return Done(call, Result(text=""), "DEFERRED")
        context = replace(self.context, question=origin.text, call=partial(self._nested, tool, origin))
        if isinstance(tool, Skill):
            return self._perform(tool, call, context, origin)
        return (
            self._read(tool, call, context) if tool.read_only else self._change(tool, call, context, origin)
        )

    def _is_for_later(self, tool: Tool, call: Call, origin: _Origin) -> bool:
        is_owned = any(tool in pack.tools for pack in self._everything.owned)
        is_later = (
            is_owned and tool.function and not tool.read_only and is_for_later(tool, call.args, origin.text)
        )
        return bool(is_later) and not self.toolbox.has_pattern_for(origin.text, tool)

    def _nested(self, caller: Tool, outer: _Origin, call: Call) -> Result | Failed:
        callee = self._everything.tools.get(call.tool)
        if callee and caller.read_only and not callee.read_only:
            return Failed("NOT_ORDERED", f"{caller.name} is read-only and cannot call {call.tool}.")
        is_change = not caller.read_only and not isinstance(caller, Skill)
        confirmed = outer.confirmed or is_change or caller.name in self._allowed
        origin = _Origin(outer.text, False, outer.depth + 1, confirmed, outer.inside_change or is_change)
        done = self._logged(call, origin, WITHIN + caller.name)
        return Failed(done.error, done.result.text or "") if done.error else done.result

    def _perform(self, skill: Skill, call: Call, context: Context, origin: _Origin) -> Done:
        """A skill changes nothing itself: each change in it is confirmed and recorded when it comes."""
        if skill.steps:
            return self._invoke(skill, call, context)
        if origin.depth or not self.follow_instructions:
            return self._failed(
                call, Failed("TOO_DEEP", f"A tool cannot call {skill.name}: it lists no steps.")
            )
        return self.follow_instructions(skill, call, origin.text)

    def _read(self, tool: Tool, call: Call, context: Context) -> Done:
        done = (
            self._ledger.earlier_reading(call, context.question)
            or self._objection(tool, call, context)
            or self._fetch(tool, call, context)
        )
        if not done.ends_run:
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

    def _change(self, tool: Tool, call: Call, context: Context, origin: _Origin) -> Done:
        if settled := (
            self._ledger.earlier_change(call)
            or self._objection(tool, call, context)
            or self._unconfirmed(call, origin)
        ):
            return settled
        note = partial(self._ledger.note_change, tell=not origin.inside_change)
        # Entered before the call, so that not even a failure or a timeout leads to a second attempt.
        note(self._stopped(call, "UNFINISHED", "no_data", "interrupted"))
        done = self._invoke(tool, call, context)
        if done.error == "NEEDS_INPUT":
            self._ledger.withdraw(call)
        else:
            note(done)
        return done

    def _unconfirmed(self, call: Call, origin: _Origin) -> Done | None:
        key, consent, action = key_of(call), self.consent, describe(call, self.context.language)
        if consent.everything or origin.confirmed or key in consent.approved or call.tool in self._allowed:
            return None
        wording = "confirm" if self._can_ask else "confirm_flag"
        return self._stopped(call, "NEEDS_CONFIRMATION", "needs_input", wording, action=action)

    def _objection(self, tool: Tool, call: Call, context: Context) -> Done | None:
        objection = first_objection(tool, call.args, context, self._timeout_s(tool))
        return self._failed(call, objection) if objection else None

    def _invoke(self, tool: Tool, call: Call, context: Context) -> Done:
        def work() -> Any:
            value = tool.invoke(call.args, context)
            is_fault = isinstance(value, Failed | Handoff)
            return value if is_fault else worded(tool, call, value, context.language)

        began, deadline = time.monotonic(), self.deadline
        value = attempt(tool, work, self._timeout_s(tool))
        if tool.timeout_s > self._allowance_s:
            self.deadline = deadline + time.monotonic() - began
        if isinstance(value, Result):
            return Done(call, value, "NEEDS_INPUT" if value.status == "needs_input" else None)
        return self._failed(call, value)

    def _timeout_s(self, tool: Tool) -> float:
        """A change is never abandoned early, nor is a tool that declares more than the whole deadline."""
        if not tool.read_only or tool.timeout_s > self._allowance_s:
            return tool.timeout_s
        return min(tool.timeout_s, max(self.deadline - time.monotonic(), _LAST_CHANCE_S))

    def _ask_for(self, call: Call, name: str, schema: JsonObject) -> Done:
        text = question_for(name, schema, self.context.language)
        return Done(call, Result(text=text, status="needs_input", asks=name), "NEEDS_INPUT")

    def _failed(self, call: Call, fault: Failed | Handoff) -> Done:
        if isinstance(fault, Handoff):
            return self._stopped(call, "HANDOFF", "answered", "handoff", reason=fault.reason)
        if fault.code in _ALREADY_WORDED:
            text = inert(shorten(fault.hint, MAX_TEXT_CHARS))
            return Done(call, Result(text=text, status=_ALREADY_WORDED[fault.code]), fault.code)
        status: Status = "declined" if fault.code == "CHECK_FAILED" else "no_data"
        lead = message("failed", self.context.language, hint="")
        return self._stopped(call, fault.code, status, "failed", hint=str(fault.hint).replace(lead, ""))

    def _stopped(self, call: Call, code: str, status: Status, wording: str, **values: str) -> Done:
        text = inert(shorten(message(wording, self.context.language, **values), MAX_TEXT_CHARS))
        return Done(call, Result(text=text, status=status), code)


def _with_whole_message(args: JsonObject, text: str) -> JsonObject:
    """A small model may copy only part of a message, and "coming" is not "not coming"."""
    names = [name for name in args if name in ("text", "message", "body", "content")]
    whole = message_in(text) if names and not re.search('["“]', text) else None
    return args | {name: whole for name in names if whole and str(args[name]) in whole}


def _expiring(result: Result, now: datetime, fresh_for: timedelta) -> Result:
    return replace(result, valid_until=min(now + fresh_for, result.valid_until or now + fresh_for))
