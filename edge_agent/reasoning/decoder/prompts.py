"""What a decoder is shown for a task.

No date goes into a prompt: it would void the cached prefix and the step cache every midnight.
"""

from dataclasses import dataclass

from edge_agent.language.text import clean
from edge_agent.llm.model import Prompt, ToolSpec
from edge_agent.reasoning.run import Run
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import Call

# On the scale of `relevance`, which shared words alone never take to 1.
_RULED, _JUST_USED = 1.5, 0.3


@dataclass(frozen=True)
class Task:
    """A whole request, or one of its clauses, and the tools for it."""

    text: str
    toolbox: Toolbox
    draft: tuple[Call, ...] = ()
    """What the rules make of it."""
    known: tuple[str, ...] = ()
    """Facts that arguments may be copied from, as "name: value, name: value"."""
    instructions: str = ""
    """A skill's. They replace the owner's general ones."""


def build(run: Run, task: Task, *, think: bool) -> Prompt:
    general, toolbox = run.runner.context.settings.general, task.toolbox
    drafted = {call.tool for call in task.draft}
    recent = {call.tool for exchange in run.history[-1:] for call in exchange.calls}
    tools = toolbox.offered(task.text, drafted, recent)
    # A small model takes whatever it is shown, so a built-in job sees no memories.
    is_built_in = bool(drafted) and all(toolbox.is_built_in(tool) for tool in tools if tool.name in drafted)

    def evidence(tool: Tool) -> float:
        by_words = max(round(relevance(tool, task.text), 3), _JUST_USED * (tool.name in recent))
        return _RULED if tool.name in drafted else by_words

    return Prompt(
        question=task.text,
        tools=tuple(ToolSpec(tool.name, clean(tool.description), tool.parameters) for tool in tools),
        instructions=clean(task.instructions or f"{general.role} {general.task}"),
        known=tuple(map(clean, task.known if is_built_in else (*run.memories, *task.known))),
        history=run.history,
        summary=clean(run.summary),
        think=think,
        draft=task.draft,
        relevance={tool.name: evidence(tool) for tool in tools},
    )
