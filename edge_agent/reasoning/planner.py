"""The router between ReAct, plan-and-execute and research."""

from edge_agent.reasoning.run import Outcome, Run, Solver, Task


def solve(run: Run, solver: Solver, level: int) -> Outcome:
    return solver(Task(run.runner.context.question))
