"""The rung that answers without the model."""

from dataclasses import replace

from edge_agent.reasoning.react import out_of_steps, step_limit, steps_left
from edge_agent.reasoning.run import Outcome, Run, Task
from edge_agent.tools.matching import calls_for, plain_call
from edge_agent.types import Call


def draft(run: Run, task: Task) -> list[Call]:
    toolbox = run.runner.toolbox
    calls = calls_for(toolbox, replace(run.runner.context, question=task.text))
    hinted = toolbox.tools.get(task.tool_hint or "")
    if not calls and hinted and hinted.read_only:
        calls = plain_call(hinted, task.text, run.runner.subject)
    return [run.runner.with_subject(call) for call in calls]


def solve(run: Run, task: Task) -> Outcome:
    if out_of_steps(run):
        return Outcome((step_limit(run),))
    with run.phase("PLANNING"):
        calls = draft(run, task)[: steps_left(run)]
    with run.phase("ACTING"):
        return Outcome(tuple(run.runner.run_all(calls, task.text)))
