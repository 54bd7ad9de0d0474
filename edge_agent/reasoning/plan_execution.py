"""Carrying out a plan: a bounded run for each step, conditions settled in code, and replanning."""

import re
from dataclasses import replace

from edge_agent.language.messages import message
from edge_agent.reasoning import conditions
from edge_agent.reasoning.plan import Condition, PlanStep, Reader
from edge_agent.reasoning.plan_briefing import brief, refers_back
from edge_agent.reasoning.run import HandDown, Outcome, Run, Solver, Task
from edge_agent.tools.calling import TRANSIENT
from edge_agent.tools.ledger import Done
from edge_agent.tools.relevance import relevance
from edge_agent.tools.wording import joined
from edge_agent.types import Call, JsonObject, Result, Status, Step

_TURNS_PER_STEP = 2
_READING_VERBS = r"(?i)\b(?:read|check|look|find|search|measure|report)\b"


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
        self._failed: PlanStep | None = None
        self._branches: set[Condition] = set()

    def carry_out(self, plan: list[PlanStep]) -> Outcome:
        self._show("plan", {"plan": [step.to_json() for step in plan]})
        self._branches = {condition for step in plan for condition in step.conditions}
        while plan and not self._must_stop:
            step, *plan = plan
            if self._may_run(step):
                outcome = self._attempt(step)
                if again := self._replanned(step, plan, outcome):
                    plan = again
                else:
                    self._accept(step, outcome)
        if all(done.error == "NO_TOOL" for done in self._done):
            return Outcome()
        return Outcome(tuple(self._done), joined(done.result.text or "" for done in self._done))

    @property
    def _must_stop(self) -> bool:
        return any(done.ends_run for done in self._done)

    def _may_run(self, step: PlanStep) -> bool:
        if step.withdrawn:
            self._note("SKIPPED", "declined", "withdrawn", step.description)
            return False
        for condition in step.conditions:
            verdict = self._verdict(condition, step)
            if self._must_stop:
                return False
            if verdict is None:
                self._note("UNSETTLED", "no_data", "unsettled", condition.text)
            elif verdict != condition.wanted and condition.opposite() not in self._branches:
                self._note("SKIPPED", "answered", "not_needed", step.description)
            if verdict != condition.wanted:
                return False
        if self._leans_on_failure(step):
            self._note("SKIPPED", "declined", "skipped", step.description)
            return False
        return True

    def _leans_on_failure(self, step: PlanStep) -> bool:
        """Whether a change was to follow the step that failed, and is not itself the fallback for that."""
        if not self._failed or not self._reader.changes(step) or step.conditions != self._failed.conditions:
            return False
        return step.follows or refers_back(step.description)

    def _attempt(self, step: PlanStep) -> Outcome:
        briefing = brief(step, self._done, self._reader, self._run.runner)
        task = Task(briefing.text, briefing.known, step.tool_hint, max_turns=_TURNS_PER_STEP)
        with self._run.runner.confined(self._on_offer(step), briefing.subject):
            try:
                return self._solver(task)
            except HandDown:
                if not self._replans or step.tools:
                    raise
                return Outcome()

    def _on_offer(self, step: PlanStep) -> tuple[str, ...]:
        """A step can only make a change that its own words name, whatever the earlier results say."""
        named = tuple(
            tool.name for tool in self._reader.tools_for(step.description, step.reads_only, step.topic)
        )
        return step.tools or named or self._readers()

    def _readers(self) -> tuple[str, ...]:
        return tuple(name for name, tool in self._tools.items() if tool.read_only)

    def _accept(self, step: PlanStep, outcome: Outcome) -> None:
        self._done += outcome.done
        self._results[step.description] = self._previous = outcome
        self._failed = step if outcome.declined or any(done.error for done in outcome.done) else None
        if outcome.declined:
            self._note("NO_TOOL", "declined", "no_tool", step.description)

    def _replanned(self, step: PlanStep, rest: list[PlanStep], outcome: Outcome) -> list[PlanStep] | None:
        """A plan that differs from the one that failed: other tools, or two steps as one."""
        if not self._replans or not all(self._is_recoverable(done) for done in outcome.done):
            return None
        if other := self._with_other_tools(step, outcome):
            plan = [other, *rest]
        elif outcome.declined and rest and self._can_merge(step, rest[0]):
            plan = [replace(rest[0], description=f"{step.description}, {rest[0].description}"), *rest[1:]]
        else:
            return None
        self._replans -= 1
        self._show("replan", {"failed": step.id, "plan": [one.to_json() for one in plan]})
        return plan

    def _is_recoverable(self, done: Done) -> bool:
        """A refusal stands, and no other change can stand in for one that failed."""
        return done.error in TRANSIENT and self._tools[done.call.tool].read_only

    def _can_merge(self, step: PlanStep, following: PlanStep) -> bool:
        is_stray = not step.tool_hint and step.conditions == following.conditions
        return is_stray and not self._reader.changes(following)

    def _with_other_tools(self, step: PlanStep, failure: Outcome) -> PlanStep | None:
        offered = self._on_offer(step)
        if failure.declined:
            return replace(step, tools=(step.tool_hint,)) if step.tool_hint and offered[1:] else None
        broken = {one.tool for one in self._run.runner.steps if one.error}
        subject = re.sub(_READING_VERBS, "", step.description)
        # A figure that a condition will rest on must not come from a tool that is merely related.
        spare = [name for name in self._readers() if name in offered or not self._branches]
        scores = {name: relevance(self._tools[name], subject) for name in spare if name not in broken}
        others = sorted((name for name in scores if scores[name]), key=lambda name: -scores[name])
        return replace(step, tool_hint=others[0], tools=(others[0],)) if others else None

    def _verdict(self, condition: Condition, step: PlanStep) -> bool | None:
        if condition.text not in self._verdicts:
            parts, one_is_enough = self._reader.parts_of(condition.text)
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
        if (compared := conditions.compared_with(text)) and not (text := self._with_figure(*compared, step)):
            return None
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
        return self._settled(text, self._probe(question)) if question else None

    def _with_figure(self, test: str, other: str, step: PlanStep) -> str:
        """The test with the figure that `other` reads, or nothing if that is not one number."""
        question = self._reader.question_for(other, step)
        if not question or self._tools[question.tool_hint or ""].context_parameters:
            return test + other
        found = [v for done in self._probe(question).done for _, v in conditions.scalars(done.result.data)]
        figures = [value for value in found if type(value) in (int, float)]
        return f"{test}{figures[0]}" if len(figures) == 1 else ""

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
        outcome = self._asked_again(step) or self._attempt(step)
        while again := self._replanned(step, [], outcome):
            step = again[0]
            outcome = self._attempt(step)
        self._done += outcome.done
        self._previous = outcome
        return outcome

    def _asked_again(self, step: PlanStep) -> Outcome | None:
        """After "the weather in Oslo tomorrow", "if it rains" is about that place and day."""
        earlier = [done.call for done in self._done if done.call.tool == step.tool_hint and not done.error]
        ruled = [call for call in self._reader.calls(step.description) if call.tool == step.tool_hint]
        if not (earlier and ruled and earlier[-1].args.keys() - ruled[0].args.keys()):
            return None
        call = Call(ruled[0].tool, earlier[-1].args | ruled[0].args)
        return Outcome((self._run.runner.run(call, step.description),))

    def _settled(self, text: str, outcome: Outcome) -> bool | None:
        found = {conditions.settle(text, d, self._tools[d.call.tool]) for d in outcome.done if not d.error}
        return found.pop() if len(found) == 1 else None

    def _note(self, code: str, status: Status, wording: str, words: str) -> None:
        text = message(wording, self._language, words=words.rstrip("?"))
        self._done.append(Done(Call(""), Result(text=text, status=status), code))

    def _show(self, thought: str, observation: JsonObject) -> None:
        self._run.runner.steps.append(Step(thought, None, {}, observation))
