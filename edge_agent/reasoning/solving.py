"""One rung's try at a request: who reads it, whether the rules overrule that, and carrying it out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from edge_agent.language.clause import Clause
from edge_agent.language.marks import Moment, Recurrence
from edge_agent.language.messages import message
from edge_agent.llm.model import Model, ModelUnavailable
from edge_agent.reasoning.acting.execution import Execution
from edge_agent.reasoning.composing import compose
from edge_agent.reasoning.model_clauses import model_clauses
from edge_agent.reasoning.overruling import check_reader
from edge_agent.reasoning.reading import Intent, Reading, calls_in
from edge_agent.reasoning.rules.clauses import rule_clauses
from edge_agent.reasoning.rules.rewording import spelled_out
from edge_agent.reasoning.run import HandDown, Outcome, Run
from edge_agent.reasoning.stumbles import is_better, is_misread_plan
from edge_agent.reasoning.timing import NOW
from edge_agent.reasoning.utterance import span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.ledger import Done
from edge_agent.tools.runner import Origin
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.toolbox import best_change
from edge_agent.tools.vocabulary import opening
from edge_agent.types import Call, JsonObject, Result, Step

if TYPE_CHECKING:
    from edge_agent.reasoning.decoder.decoding import Decoding

_REREAD = "The model stumbled over the whole request, so the rules cut it and the model read each step."


class Rung:
    """With no model, the rules. A lean one has no thoughts, no replanning and no wording of the model's."""

    def __init__(self, run: Run, model: Model | None, *, lean: bool = False) -> None:
        self._run, self._model, self._lean = run, model, lean
        self._utterance, self._toolbox = spelled_out(run.utterance), run.runner.toolbox
        self._has_callers_tools = any(not tool.function for tool in self._toolbox.tools.values())

    def solve(self) -> Outcome:
        run, model = self._run, self._model
        if run.mode == "research" or (run.mode == "auto" and opening(self._utterance.text, "research")):
            from edge_agent.reasoning.research import research

            if not (outcome := research(run)).declined:
                return outcome
        is_loop = run.mode == "react" or (self._has_callers_tools and not run.runner.permissions.passing)
        if model is None:
            with run.phase("PLANNING"):
                reading = self._ruled
            if skipped := self._not_needed(reading):
                return skipped
        elif model.reads and not is_loop:
            reading = self._by_reader(model)
        elif is_loop or (self._is_simple and run.mode != "plan"):
            return self._decoding(model).solve(calls_in(self._ruled))
        else:
            reading = self._stepwise(model)
        return self.carry_out(reading)

    def carry_out(self, reading: Reading) -> Outcome:
        run, general = self._run, self._run.runner.context.settings.general
        run.reading = reading
        asked = [intent for intent in reading if intent.call]
        if asked[1:] or any(intent.conditions for intent in asked) or (asked and run.mode == "plan"):
            plan = [_shown(number, intent) for number, intent in enumerate(reading, 1)]
            run.runner.steps.append(Step("plan", None, {}, {"plan": plan}))
        elif not asked and not self._lean:
            run.runner.steps += (
                Step(i.act, None, {}, i.words) for i in reading if i.act in ("prohibition", "remark")
            )
        replans = general.max_replans if self._model and not self._lean else 0
        return Execution(run, self._follow, "" if self._lean else None, replans).carry_out(reading)

    def _not_needed(self, reading: Reading) -> Outcome | None:
        """A change that has no rule needs none while its condition does not hold."""
        asked = [intent for intent in reading if intent.act in ("order", "question")]
        if len(asked) != 1 or (order := asked[0]).call or not order.conditions:
            return None
        is_readable = all(condition.read.tool for condition in order.conditions)
        tested = " ".join(condition.words for condition in order.conditions)
        times = (m for m in self._utterance.marks if isinstance(m.value, Moment | Recurrence))
        is_for_now = all(self._utterance.said(span(found)) in tested for found in times)
        if not (is_readable and is_for_now and best_change(self._toolbox, order.words)):
            return None
        holds, seen = Execution(self._run).settled(order.conditions)
        skipped = self._run.runner.stopped(Call(""), "SKIPPED", "answered", "not_needed", words=order.words)
        return Outcome((*seen.done, skipped)) if holds is False else None

    @cached_property
    def _rule_clauses(self) -> list[Clause]:
        return rule_clauses(self._utterance, may_cut=self._run.mode != "react")

    @cached_property
    def _ruled(self) -> Reading:
        return compose(self._utterance, self._rule_clauses)

    @property
    def _is_simple(self) -> bool:
        """One thing to do, and now."""
        asked = [clause for clause in self._rule_clauses if clause.role != "remark"]
        is_plain = all(clause.role in ("call", "none") for clause in asked)
        return is_plain and len(set(map(span, asked))) < 2 and all(i.timing == NOW for i in self._ruled)

    def _by_reader(self, model: Model) -> Reading:
        utterance = self._utterance
        with self._run.phase("PLANNING"):
            clauses = model_clauses(
                model, self._toolbox, utterance.text, utterance.last.call, self._run.model_deadline
            )
            reading = compose(utterance, clauses)
        if is_misread_plan(utterance, clauses, reading) and (again := self._reread(model, clauses, reading)):
            clauses, reading = [], again
        with self._run.phase("PLANNING"):
            check_reader(utterance, clauses, reading, lambda: self._ruled)
        is_sure = all(clause.sure for clause in clauses)
        return tuple(self._filled(model, intent, is_sure) for intent in reading)

    def _reread(self, model: Model, whole: Sequence[Clause], first: Reading) -> Reading:
        """Nothing unless it is better. The first reading then stands, with its questions back."""
        try:
            reading = self._stepwise(model, whole)
        except (ModelUnavailable, HandDown):
            return ()
        if not is_better(reading, first):
            return ()
        self._run.runner.steps.append(Step("reread", None, {}, _REREAD))
        return reading

    def _filled(self, model: Model, intent: Intent, is_sure: bool) -> Intent:
        """The decoder writes what is no stretch of the request: an object, or a value from memory."""
        if not intent.call:
            return intent
        tool = self._toolbox.tools[intent.call.tool]
        missing = [a for a in arguments_of(tool).values() if a.is_required and a.name not in intent.call.args]
        if missing and tool.read_only and (intent.left_out or not is_sure):
            return replace(intent, call=None)  # A stray read must not ask "Which order?".
        wanted = [
            a.name
            for a in missing
            if a.kind == "object" or (self._run.memories and a.kind in ("text", "code"))
        ]
        if not wanted or self._toolbox.is_built_in(tool):
            return intent
        args = self._decoding(model).write(intent.words, tool, wanted)
        return replace(intent, call=Call(tool.name, intent.call.args | args))

    def _decoding(self, model: Model) -> "Decoding":
        from edge_agent.reasoning.decoder.decoding import Decoding  # Most requests need only the reader.

        return Decoding(self._run, self._utterance, model, self._lean, self._follow)

    def _stepwise(self, model: Model, whole: Sequence[Clause] = ()) -> Reading:
        from edge_agent.reasoning.stepwise import Stepwise

        return Stepwise(self._run, self._utterance, model, self._lean).read(self._rule_clauses, whole)

    def _follow(self, skill: Skill, origin: Origin, call: Call) -> Done:
        """Give a skill that lists no steps to this rung, with its instructions and only its tools."""
        runner = self._run.runner
        if origin.doubt and (question := runner.unconfirmed(call, origin, lambda: runner.action(call))):
            return question
        inner = Origin(origin.words, confirmed=skill.name in runner.permissions.allowed)
        if self._model:
            outcome = self._decoding(self._model).follow(skill, call, inner)
        else:
            context, toolbox = replace(runner.context, question=origin.words), self._toolbox.only(skill.tools)
            confined = replace(self._utterance, context=context, toolbox=toolbox)
            calls = calls_in(compose(confined, rule_clauses(confined)))
            outcome = Outcome(tuple(runner.run(one, inner) for one in calls))
        if outcome.declined:
            wording = message("no_tool", runner.context.language, words=origin.words)
            return Done(call, Result(text=wording, status="declined"), "NO_TOOL")
        data = {done.call.tool: done.result.data for done in outcome.done if not done.error}
        error = next((done.error for done in reversed(outcome.done) if done.error), None)
        return Done(call, Result(data, outcome.wording, outcome.status, outcome.verdict), error)


def _shown(number: int, intent: Intent) -> JsonObject:
    conditions = [
        {"if" if condition.wanted else "unless": condition.words} for condition in intent.conditions
    ]
    shown = {
        "id": number,
        "act": intent.act,
        "description": intent.words,
        "tool_hint": intent.call and intent.call.tool,
    }
    return shown | ({"conditions": conditions} if conditions else {})
