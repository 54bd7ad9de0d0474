"""Carrying out a plan: a bounded run for each step, conditions settled in code, and replanning."""

import re
from dataclasses import replace
from typing import Any

from edge_agent.messages import message
from edge_agent.reasoning import conditions
from edge_agent.reasoning.plan import Condition, PlanStep, Reader
from edge_agent.reasoning.run import HandDown, Outcome, Run, Solver, Task
from edge_agent.text import as_words
from edge_agent.tools.calling import TRANSIENT
from edge_agent.tools.runner import Done
from edge_agent.tools.wording import joined, plain
from edge_agent.types import Call, JsonObject, Result, Step

_TURNS_PER_STEP = 2
_FACTS_SHOWN = 6
_PLACES = ("destination", "city", "place", "location", "town")
_REFERS_BACK = r"(?i)\b(?:it|its|that|them|those|there|the same)\b|它|那[个里边]|这个"


class Execution:
    def __init__(self, run: Run, solver: Solver, reader: Reader, replans: int) -> None:
        self._run, self._solver, self._reader, self._replans = run, solver, reader, replans
        self._tools, self._language = run.runner.toolbox.tools, run.runner.context.language
        self._done: list[Done] = []
        """Everything that the user will hear of, in order."""
        self._results: dict[str, Outcome] = {}
        """By the words that led to them."""
        self._verdicts: dict[str, bool | None] = {}
        self._previous: Outcome | None = None
        self._has_failed = False

    def carry_out(self, plan: list[PlanStep]) -> Outcome:
        self._show("plan", {"plan": [step.to_json() for step in plan]})
        while plan and not self._must_stop:
            step, *plan = plan
            if self._may_run(step) and (outcome := self._attempt(step)):
                if _is_recoverable(outcome) and (again := self._replanned(step, plan, outcome)):
                    plan = again
                else:
                    self._accept(step, outcome)
        if not any(done.call.tool or done.error != "NO_TOOL" for done in self._done):
            return Outcome()
        return Outcome(tuple(self._done), joined(done.result.text or "" for done in self._done))

    @property
    def _must_stop(self) -> bool:
        return any(done.ends_run for done in self._done)

    def _may_run(self, step: PlanStep) -> bool:
        for condition in step.conditions:
            verdict = self._verdict(condition, step)
            if self._must_stop:
                return False
            if verdict is None:
                self._note("UNSETTLED", "unsettled", condition=condition.text, step=step.description)
            elif verdict != condition.wanted:
                self._note(None, "not_needed", step=step.description)
            if verdict != condition.wanted:
                return False
        leans_on_it = step.follows or re.search(_REFERS_BACK, step.description)
        if self._has_failed and leans_on_it and not step.conditions and self._reader.changes(step):
            self._note("SKIPPED", "skipped", step=step.description)
            return False
        return True

    def _attempt(self, step: PlanStep, reading: bool = False) -> Outcome:
        subject = self._subject(step)
        text = _with_place(step.description, subject)
        # A step can only make a change that its own words name, whatever the earlier results say.
        names = [tool.name for tool in self._reader.candidates(step.description, reading)[:2]]
        names += [name for name, tool in self._tools.items() if tool.read_only and not reading]
        names = [step.tool_hint] if step.insists and step.tool_hint else names
        task = Task(text, self._known(step, subject), step.tool_hint, max_turns=_TURNS_PER_STEP)
        with self._run.runner.confined(names, subject):
            try:
                return self._solver(task)
            except HandDown:
                if not self._replans or step.insists:
                    raise
                return Outcome()

    def _accept(self, step: PlanStep, outcome: Outcome) -> None:
        self._done += outcome.done
        self._results[step.description] = self._previous = outcome
        self._has_failed = outcome.declined or any(done.error for done in outcome.done)
        if outcome.declined:
            self._note("NO_TOOL", "no_tool", step=step.description)

    def _replanned(self, step: PlanStep, rest: list[PlanStep], failure: Outcome) -> list[PlanStep] | None:
        """A plan that differs from the one that failed: another tool, or two steps as one."""
        if not self._replans:
            return None
        if other := self._with_other_tool(step, failure):
            plan = [other, *rest]
        elif failure.declined and not step.tool_hint and rest and rest[0].conditions == step.conditions:
            plan = [replace(rest[0], description=f"{step.description}, {rest[0].description}"), *rest[1:]]
            if self._reader.changes(rest[0]):
                return None
        else:
            return None
        self._replans -= 1
        self._show("replan", {"failed": step.id, "plan": [one.to_json() for one in plan]})
        return plan

    def _with_other_tool(self, step: PlanStep, failure: Outcome) -> PlanStep | None:
        """Only a reading is tried another way: no other change can stand in for the one that was ordered."""
        if any(not self._tools[done.call.tool].read_only for done in failure.done):
            return None
        if failure.declined and step.tool_hint and not step.insists:
            return replace(step, insists=True)
        if self._reader.changes(step):
            return None
        tried = {step.tool_hint, *(one.tool for one in self._run.runner.steps if one.error)}
        others = [
            tool.name for tool in self._reader.candidates(step.description, True) if tool.name not in tried
        ]
        return replace(step, tool_hint=others[0], insists=True) if others else None

    def _verdict(self, condition: Condition, step: PlanStep) -> bool | None:
        if condition.text not in self._verdicts:
            parts, one_is_enough = conditions.parts_of(condition.text)
            found: list[bool | None] = []
            for part in parts:
                if one_is_enough not in found and not self._must_stop:
                    plain_part, negated = conditions.affirmed(part)
                    truth = self._truth(part, plain_part, step)
                    found.append(None if truth is None else truth != negated)
            verdict = one_is_enough if one_is_enough in found else None if None in found else found[0]
            self._verdicts[condition.text] = verdict
            self._show("condition", {"condition": condition.text, "holds": verdict})
        return self._verdicts[condition.text]

    def _truth(self, written: str, text: str, step: PlanStep) -> bool | None:
        if written in self._results:
            asked = self._results[written]
            # The tool judged these very words, negation and all.
            is_judged = text != written and any(
                self._tools[d.call.tool].context_parameters for d in asked.done
            )
            return None if is_judged else self._settled(text, asked)
        previous = self._previous
        if previous and previous.done and (success := conditions.about_success(text)) is not None:
            return success == all(not d.error and d.result.verdict is not False for d in previous.done)
        if (
            previous
            and self._is_about(previous, text)
            and (truth := self._settled(text, previous)) is not None
        ):
            return truth
        question = self._reader.question_for(text, step)
        return self._settled(text, self._probe(replace(question, id=step.id))) if question else None

    def _is_about(self, previous: Outcome, text: str) -> bool:
        """Whether a condition is about the result before it, as in "check bed 2, and if it is under 30…"."""
        if len(previous.done) != 1 or not (tool := self._tools.get(previous.done[0].call.tool)):
            return False
        if tool.context_parameters and previous.verdict is not None:
            return False  # That verdict is about another question.
        meant = self._reader.candidates(text, True)
        names_it = tool in meant[:1] or (not tool.read_only and not meant)
        is_same = names_it and not conditions.names_another(text, previous.done[0], tool)
        return is_same or conditions.has_no_subject(text, previous.done[0])

    def _probe(self, step: PlanStep) -> Outcome:
        outcome = self._attempt(step, reading=True)
        while _is_recoverable(outcome) and (again := self._replanned(step, [], outcome)):
            step = again[0]
            outcome = self._attempt(step, reading=True)
        self._done += outcome.done
        self._results[step.description] = self._previous = outcome
        return outcome

    def _settled(self, text: str, outcome: Outcome) -> bool | None:
        found = {conditions.settle(text, d, self._tools[d.call.tool]) for d in outcome.done if not d.error}
        return found.pop() if len(found) == 1 else None

    def _subject(self, step: PlanStep) -> JsonObject:
        """What the earlier steps were about and found, the latest last."""
        facts: JsonObject = {}
        if re.search(r"(?i)\b(?:an)?other\b|另一|其他|别的", step.description):
            return facts
        for done in (done for done in self._done if done.call.tool and not done.error):
            for name, value in (*conditions.scalars(done.result.data), *conditions.scalars(done.call.args)):
                key = (name or done.call.tool).replace(" ", "_")
                facts.pop(key, None)
                facts[key] = value
        return facts

    def _known(self, step: PlanStep, subject: JsonObject) -> tuple[str, ...]:
        tool = self._tools.get(step.tool_hint or "")
        required = tool.parameters.get("required", ()) if tool else ()
        shown = {name: subject[name] for name in required if name in subject}
        if tool and len(shown) == len(required):
            return _lines(shown)
        latest = dict(list(subject.items())[-_FACTS_SHOWN:])
        rest = self._run.runner.context.question.replace(step.description.rstrip("?"), "").strip(" ,.?。")
        return _lines(latest | shown, {"request": rest})

    def _note(self, code: str | None, wording: str, **values: str) -> None:
        quoted = {name: value.rstrip("?") for name, value in values.items()}
        result = Result(
            text=message(wording, self._language, **quoted), status="no_data" if code else "answered"
        )
        self._done.append(Done(Call(""), result, code or "SKIPPED"))

    def _show(self, thought: str, observation: JsonObject) -> None:
        self._run.runner.steps.append(Step(thought, None, {}, observation))


def _is_recoverable(outcome: Outcome) -> bool:
    """Whether the step came to nothing, for a reason other than a refusal."""
    return all(done.error in (*TRANSIENT, "ARGUMENTS_INVALID") for done in outcome.done)


def _lines(*groups: dict[str, Any]) -> tuple[str, ...]:
    lines = (
        ", ".join(f"{as_words(name)}: {plain(value)}" for name, value in g.items() if value != "")
        for g in groups
    )
    return tuple(line for line in lines if line)


def _with_place(text: str, subject: JsonObject) -> str:
    """An optional argument is copied from the step's own words alone, so "there" is spelled out."""
    place = next((subject[name] for name in reversed(subject) if name in _PLACES), None)
    if not isinstance(place, str):
        return text
    text = re.sub(r"(?i)(?<!\bis )(?<!\bare )\bthere\b(?!'s| is| are)", lambda _: f"in {place}", text)
    return re.sub("那里|那边|那儿|当地", lambda _: place, text)
