"""The prompt engine: what the model is shown for a task.

No date goes into a prompt: it would void the cached prefix and the step cache every midnight.
"""

from collections.abc import Sequence

from edge_agent.llm.model import Prompt, ToolSpec, Triple
from edge_agent.reasoning.run import Run, Task
from edge_agent.text import clean
from edge_agent.tools.relevance import relevance
from edge_agent.types import Call


def build(run: Run, task: Task, steps: Sequence[Triple], draft: Sequence[Call], think: bool) -> Prompt:
    general = run.runner.context.settings.general
    favoured = {call.tool for call in draft} | ({task.tool_hint} if task.tool_hint else set())
    recent = {call.tool for exchange in run.history[-1:] for call in exchange.calls}
    # A tool's output could ask for anything, so after one only changes that the user named stay on offer.
    tools = run.runner.toolbox.offered(
        task.text, favoured, recent, named=bool(steps) and not task.instructions
    )
    return Prompt(
        question=task.text,
        tools=tuple(ToolSpec(tool.name, clean(tool.description), tool.parameters) for tool in tools),
        instructions=clean(task.instructions or f"{general.role} {general.task}"),
        known=tuple(map(clean, (*run.memories, *task.known))),
        history=run.history,
        summary=clean(run.summary),
        steps=tuple(steps),
        think=think,
        draft=() if steps else tuple(draft),
        relevance={
            tool.name: 1.0
            if tool.name in favoured
            else max(round(relevance(tool, task.text), 3), 0.3 * (tool.name in recent))
            for tool in tools
        },
    )
