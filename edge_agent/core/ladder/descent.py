"""Going down the ladder until a rung answers."""

from dataclasses import dataclass

from edge_agent.base import notices
from edge_agent.core.ladder import faq, rules
from edge_agent.language.messages import message
from edge_agent.llm.model import Model, ModelUnavailable
from edge_agent.reasoning import planner
from edge_agent.reasoning.react import Loop
from edge_agent.reasoning.run import HandDown, Outcome, Run, Task, Unsure
from edge_agent.tools.intent import is_statement, moods
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import in_language
from edge_agent.types import Decider, Status

RULES, STATIC = 2, 3
_MEANT = 0.3


@dataclass(frozen=True)
class Landing:
    level: int
    by: Decider
    outcome: Outcome
    text: str
    status: Status
    reasons: tuple[str, ...]
    """Why each higher rung handed the question down."""


def descend(run: Run, model: Model, top: int) -> Landing:
    reasons: list[str] = []
    level = top
    while level < STATIC:
        run.runner.start_rung(level)
        try:
            outcome = _try(run, model, level)
            return _landing(run, level, _with_earlier_changes(run, outcome), reasons)
        except (ModelUnavailable, Unsure) as error:
            reasons.append(str(error))
            level = RULES  # The lean model is the same model.
        except HandDown as error:
            reasons.append(str(error))
            level += 1
        except Exception as error:  # A bug in one rung must not cost the answer.
            notices.report(f"Level {level} failed with {error!r}. Please report this.")
            level += 1
    run.runner.start_rung(STATIC)
    return _landing(run, STATIC, _with_earlier_changes(run, Outcome()), reasons)


def _try(run: Run, model: Model, level: int) -> Outcome:
    def solver(task: Task) -> Outcome:
        if level == RULES:
            return rules.solve(run, task)
        return Loop(run, model, task, rules.draft(run, task), lean=level == 1).solve()

    return planner.solve(run, solver, level)


def _with_earlier_changes(run: Run, outcome: Outcome) -> Outcome:
    """A change that a failed rung made is still made, and the user must hear of it."""
    told = {done.call.tool for done in outcome.done}
    untold = tuple(done for done in run.runner.inherited_changes() if done.call.tool not in told)
    if not untold:
        return outcome
    rest = outcome.wording or message("interrupted", run.runner.context.language)
    return Outcome(untold + outcome.done, f"{Outcome(untold).wording} {rest}")


def _landing(run: Run, level: int, outcome: Outcome, reasons: list[str]) -> Landing:
    by: Decider = "faq" if level == STATIC else "rules" if level == RULES else "model"
    text, status = (outcome.wording, outcome.status)
    if outcome.declined:
        context, toolbox = run.runner.context, run.runner.toolbox
        if entry := faq.best_entry(toolbox.packs, context.question, static=level == STATIC):
            text, status, by = in_language(entry.answer, context.language), "answered", "faq"
        elif invalid := [step for step in run.runner.steps if step.error == "ARGUMENTS_INVALID"]:
            text, status = invalid[-1].observation["detail"], "no_data"
        else:
            text = message(_why_not(run, level), context.language)
    return Landing(level, by, outcome, text, status, tuple(dict.fromkeys(reasons)))


def _why_not(run: Run, level: int) -> str:
    """The name of the message for a request that called nothing."""
    text, toolbox = run.runner.context.question, run.runner.toolbox
    if level == STATIC:
        return "static"
    if level == RULES and toolbox.ordered(text):
        return "needs_model"
    changes = [t for t in toolbox.tools.values() if not t.read_only and relevance(t, text) >= _MEANT]
    is_order = {mood for _, mood in moods(text)} == {"order"}
    if not is_order and not all(toolbox.permits(text, tool) for tool in changes):
        return "not_ordered"
    return "statement" if is_statement(text) else "declined"
