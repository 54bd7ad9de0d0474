"""One rung's try at a request: who reads it, whether the rules overrule that, and carrying it out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from edge_agent.language.clause import Clause
from edge_agent.language.messages import message
from edge_agent.llm.model import UNSURE, Model, ModelUnavailable, Triple
from edge_agent.reasoning.acting.execution import Execution
from edge_agent.reasoning.composing import compose
from edge_agent.reasoning.decoder import prompts
from edge_agent.reasoning.decoder.clauses import placed
from edge_agent.reasoning.decoder.prompts import Task
from edge_agent.reasoning.decoder.react import Transcript, model_deadline, outcome_of, react, think
from edge_agent.reasoning.model_clauses import model_clauses
from edge_agent.reasoning.overruling import calls_in, check_decoder, check_reader
from edge_agent.reasoning.protocol import ModelTurn
from edge_agent.reasoning.reading import Intent, Reading
from edge_agent.reasoning.rules.clauses import rule_clauses
from edge_agent.reasoning.rules.rewording import spelled_out
from edge_agent.reasoning.run import HandDown, Outcome, Run
from edge_agent.reasoning.stepwise import Stepwise, is_better, is_misread_plan
from edge_agent.reasoning.timing import NOW
from edge_agent.reasoning.utterance import span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.ledger import Done
from edge_agent.tools.relevance import relevance
from edge_agent.tools.runner import Origin
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.vocabulary import opening
from edge_agent.tools.wording import plain
from edge_agent.types import Call, JsonObject, Result, Step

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
        elif model.reads and not is_loop:
            reading = self._by_reader(model)
        elif is_loop or (self._is_simple and run.mode != "plan"):
            return self._loop(model, Task(self._utterance.text, self._toolbox, calls_in(self._ruled)))
        else:
            reading = Stepwise(run, self._utterance, model, self._lean).read(self._rule_clauses)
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
                model, self._toolbox, utterance.text, utterance.last.call, model_deadline(self._run)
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
            reading = Stepwise(self._run, self._utterance, model, self._lean).read(self._rule_clauses, whole)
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
        task = Task(intent.words, self._toolbox.only([tool.name]))
        turn = think(self._run, model, Transcript(prompts.build(self._run, task, think=False)))
        memories = " ".join(self._run.memories)
        written = {name: v for call in turn.calls[:1] for name, v in call.args.items() if name in wanted}
        args = {
            name: v
            for name, v in written.items()
            if not isinstance(v, str) or (v in memories and v not in intent.words)
        }
        return replace(intent, call=Call(tool.name, intent.call.args | args))

    def _loop(self, model: Model, task: Task, skill: Origin | None = None) -> Outcome:
        """Inside a skill, the order for the skill covers its tools."""
        run, utterance = self._run, self._utterance
        transcript = Transcript(prompts.build(run, task, think=not self._lean))

        def act(turn: ModelTurn, seen: Sequence[Triple]) -> list[Done]:
            thought = "" if self._lean else turn.thought
            calls = turn.calls[: run.runner.steps_left]
            if strange := [call for call in calls if call.tool not in task.toolbox.tools]:
                return [
                    run.runner.log(run.runner.unknown(strange[0], task.toolbox), Origin(task.text, thought))
                ]
            if skill:
                return [run.runner.run(call, replace(skill, thought=thought)) for call in calls]
            evidence = " ".join((*transcript.prompt.known, *(triple.observation for triple in seen)))
            clauses = placed(utterance, calls, evidence, [call.tool for call in task.draft])
            reading = tuple(i for i in compose(utterance, clauses) if i.call and not self._is_stray(i))
            is_ours = all(self._toolbox.is_built_in(self._toolbox.tools[call.tool]) for call in calls)
            is_final = turn.answer is not None or is_ours or any(intent.act == "order" for intent in reading)
            if is_final and not any(triple.call for triple in seen):
                check_decoder(
                    utterance, calls_in(reading, doubted=True), task.draft, is_unsure=turn.thought == UNSURE
                )
            return list(Execution(run, self._follow, thought).carry_out(reading).done)

        return outcome_of(react(run, model, transcript, act), transcript)

    def _is_stray(self, intent: Intent) -> bool:
        """A read that lacks an argument, and shares no word with the request, must not ask for it."""
        tool = self._toolbox.tools[intent.call.tool if intent.call else ""]
        lacks = intent.call and not tool.is_satisfied_by(intent.call.args)
        return bool(lacks and tool.read_only and tool.function and not relevance(tool, intent.words))

    def _follow(self, skill: Skill, origin: Origin, call: Call) -> Done:
        """Give a skill that lists no steps to this rung, with its instructions and only its tools."""
        runner, toolbox = self._run.runner, self._toolbox.only(skill.tools)
        if origin.doubt and (question := runner.unconfirmed(call, origin, lambda: runner.action(call))):
            return question
        inner = Origin(origin.words, confirmed=skill.name in runner.permissions.allowed)
        if self._model:
            task = Task(
                origin.words,
                toolbox,
                known=(plain(call.args),) * bool(call.args),
                instructions=skill.instructions,
            )
            outcome = self._loop(self._model, task, inner)
        else:
            confined = replace(
                self._utterance, context=replace(runner.context, question=origin.words), toolbox=toolbox
            )
            outcome = Outcome(
                tuple(runner.run(one, inner) for one in calls_in(compose(confined, rule_clauses(confined))))
            )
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
