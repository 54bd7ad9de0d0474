"""The orchestrator: think, act, observe, repeat."""

import time
from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.messages import message
from edge_agent.llm.model import UNSURE, Model, Triple
from edge_agent.reasoning import prompts
from edge_agent.reasoning.grounding import is_grounded
from edge_agent.reasoning.observations import Observer
from edge_agent.reasoning.protocol import Malformed, Turn, parse
from edge_agent.reasoning.run import HandDown, Outcome, Run, Task, Unsure
from edge_agent.tools.ledger import Done, key_of
from edge_agent.tools.matching import is_certain
from edge_agent.types import Call, Result, Step

_RESERVE_S = 1.0
"""Of the deadline, kept back for the tools and the rules. A short deadline keeps a quarter."""
_IDLE_TURNS = 3
_CORRECTABLE = ("UNKNOWN_TOOL", "ARGUMENTS_INVALID")
_REPEATED = "error: you already made this call. Answer with what you have."


class Loop:
    """One task, done by the model. `lean` drops thoughts, the observation diff and the model's wording."""

    def __init__(self, run: Run, model: Model, task: Task, draft: Sequence[Call], lean: bool) -> None:
        self._run, self._model, self._task, self._draft, self._lean = run, model, task, draft, lean
        self._observer = Observer(diff=not lean)
        self._triples: list[Triple] = []
        self._results: dict[str, Done] = {}
        self._made: set[str] = set()
        """The calls since the last change: making one of them again can show nothing new."""
        self._repaired = self._warned = False
        self._turns = self._idle_turns = 0

    def solve(self) -> Outcome:
        while not out_of_steps(self._run):
            turn = self._think()
            if isinstance(turn, Malformed):
                self._repair(turn)
                continue
            if not turn.calls:
                return self._finish(turn.answer)
            calls = [
                call for key, call in {key_of(c): c for c in turn.calls}.items() if key not in self._made
            ]
            if not calls:
                if self._warned:
                    return self._finish()
                self._warn(turn)
                continue
            finished = self._act(turn.thought, calls)
            if any(done.ends_run for done in finished):
                return self._finish()
            if turn.answer is not None and not any(done.error in _CORRECTABLE for done in finished):
                return self._finish()
            self._observe(turn.thought, finished)
            self._turns += 1
            if self._idle_turns >= _IDLE_TURNS or self._turns == self._task.max_turns:
                return self._finish()
        return Outcome((*self._results.values(), step_limit(self._run)))

    def _think(self) -> Turn | Malformed:
        with self._run.phase("REASONING" if self._triples else "PLANNING"):
            prompt = prompts.build(self._run, self._task, self._triples, self._draft, think=not self._lean)
            if not prompt.tools:
                return Turn("", (), "")
            deadline = self._run.runner.deadline
            reserve_s = min(_RESERVE_S, max(deadline - time.monotonic(), 0.0) / 4)
            turn = parse(self._model.complete(prompt, deadline - reserve_s))
        return self._doubted(turn) if isinstance(turn, Turn) and turn.thought == UNSURE else turn

    def _doubted(self, turn: Turn) -> Turn:
        """Defer to the rules only where they can do it all: a whole question, and built-in tools."""
        runner = self._run.runner
        built_in = {tool.name for pack in runner.toolbox.standing for tool in pack.tools}
        involved = {call.tool for call in (*turn.calls, *self._draft)}
        if self._task == Task(runner.context.question) and involved <= built_in:
            raise Unsure("The model was not sure, so the rules decided.")
        return replace(turn, thought="") if self._lean else turn

    def _repair(self, fault: Malformed) -> None:
        self._run.runner.steps.append(
            Step("", None, {}, {"error": fault.code, "detail": fault.detail}, fault.code)
        )
        if self._repaired:
            raise HandDown(f"The model's output was malformed twice ({fault.code}).")
        self._repaired = True
        self._triples.append(Triple("", None, f"error: {fault.code}. {fault.detail}"))

    def _warn(self, turn: Turn) -> None:
        call, self._warned = turn.calls[0], True
        observation = {"error": "REPEATED_CALL", "detail": _REPEATED}
        self._run.runner.steps.append(Step(turn.thought, call.tool, call.args, observation, "REPEATED_CALL"))
        self._triples.append(Triple(turn.thought, call, _REPEATED))

    def _act(self, thought: str, calls: list[Call]) -> list[Done]:
        runner = self._run.runner
        with self._run.phase("ACTING"):
            observed = any(triple.call for triple in self._triples) and not self._task.instructions
            finished = runner.run_all(
                calls[: steps_left(self._run)], self._task.text, thought, named=observed
            )
        if any(not done.error and not runner.toolbox.tools[done.call.tool].read_only for done in finished):
            self._made.clear()
        self._made.update(map(key_of, calls))
        # A fault that the model has gone on from is no part of the answer.
        self._results = {key: done for key, done in self._results.items() if done.error not in _CORRECTABLE}
        self._results |= {key_of(done.call): done for done in finished}
        return finished

    def _observe(self, thought: str, finished: list[Done]) -> None:
        with self._run.phase("OBSERVING"):
            seen = {triple.observation for triple in self._triples}
            triples = [Triple(thought, done.call, self._observer.show(done)) for done in finished]
        is_news = any(
            not done.error and t.observation not in seen for done, t in zip(finished, triples, strict=True)
        )
        self._idle_turns = 0 if is_news else self._idle_turns + 1
        self._triples += triples

    def _passed_over_rule(self, outcome: Outcome) -> bool:
        """Whether the model did nothing, or fell back on the broadest pack where a narrower rule matches."""
        runner = self._run.runner
        if outcome.done and all(done.error == "NOT_ORDERED" for done in outcome.done):
            return True
        broadest = {tool.name for pack in runner.toolbox.standing[:1] for tool in pack.tools}
        is_fallback = {done.call.tool for done in outcome.done} <= broadest - {c.tool for c in self._draft}
        return is_fallback and is_certain(runner.toolbox, replace(runner.context, question=self._task.text))

    def _finish(self, written: str | None = None) -> Outcome:
        outcome = Outcome(tuple(self._results.values()))
        if outcome.done and all(done.error in _CORRECTABLE for done in outcome.done):
            raise HandDown(f"The model made no valid call: {outcome.wording}")
        if self._draft and self._passed_over_rule(outcome):
            raise HandDown("The model did not do what was asked, though a rule fits.")
        sources = [self._task.text, outcome.wording, *(triple.observation for triple in self._triples)]
        is_safe = bool(outcome.done) and not self._lean and not any(done.error for done in outcome.done)
        return (
            Outcome(outcome.done, written)
            if written and is_safe and is_grounded(written, sources)
            else outcome
        )


def steps_left(run: Run) -> int:
    return run.runner.context.settings.general.max_steps - run.runner.steps_taken


def out_of_steps(run: Run) -> bool:
    return steps_left(run) <= 0


def step_limit(run: Run) -> Done:
    """End the run, by passing the case to a person if the owner wants that."""
    context = run.runner.context
    general = context.settings.general
    text = message("step_limit", context.language, limit=general.max_steps)
    code = "STEP_LIMIT"
    run.runner.steps.append(Step("", None, {}, {"error": code, "detail": text}, code))
    if general.handoff_at_step_limit:
        code, text = "HANDOFF", message("handoff", context.language, reason=text)
    return Done(Call(""), Result(text=text, status="no_data"), code)
