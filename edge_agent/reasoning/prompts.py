"""The prompt engine: what the model is shown for a task.

No date goes into a prompt: it would void the cached prefix and the step cache every midnight.
"""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.text import clean
from edge_agent.llm.model import Prompt, ToolSpec, Triple
from edge_agent.reasoning.run import Run, Task
from edge_agent.tools.matching import is_certain
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.types import Call

# On the scale of `relevance`, which shared words alone never take to 1.
_RULED, _HINTED, _JUST_USED = 1.5, 1.0, 0.3


def build(run: Run, task: Task, steps: Sequence[Triple], draft: Sequence[Call], think: bool) -> Prompt:
    general = run.runner.context.settings.general
    toolbox = run.runner.toolbox
    hint = task.tool_hint or (None if steps else toolbox.ordered(task.text))
    favoured = {call.tool for call in draft} | ({hint} if hint else set())
    built_in = {tool.name for pack in toolbox.standing for tool in pack.tools}
    # A small model takes whatever it is shown, so a built-in job sees no memories and no unrelated tools.
    is_built_in = bool(draft) and favoured <= built_in
    recent = {call.tool for exchange in run.history[-1:] for call in exchange.calls}
    # A tool's output could ask for anything, so after one only changes that the user named stay on offer.
    tools = toolbox.offered(task.text, favoured, recent, named=bool(steps) and not task.instructions)
    if is_built_in and toolbox.owned and is_certain(toolbox, replace(run.runner.context, question=task.text)):
        tools = [tool for tool in tools if tool.name in built_in or relevance(tool, task.text)]

    def evidence(tool: Tool) -> float:
        if tool.name in favoured:
            return _RULED if any(call.tool == tool.name for call in draft) else _HINTED
        return max(round(relevance(tool, task.text), 3), _JUST_USED * (tool.name in recent))

    return Prompt(
        question=task.text,
        tools=tuple(ToolSpec(tool.name, clean(tool.description), tool.parameters) for tool in tools),
        instructions=clean(task.instructions or f"{general.role} {general.task}"),
        known=tuple(map(clean, task.known if is_built_in else (*run.memories, *task.known))),
        history=run.history,
        summary=clean(run.summary),
        steps=tuple(steps),
        think=think,
        draft=() if steps else tuple(draft),
        relevance={tool.name: evidence(tool) for tool in tools},
    )
