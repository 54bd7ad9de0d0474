"""Choosing another read for a question whose own has failed."""

from collections.abc import Collection

from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.relevance import relevance
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tools.vocabulary import without
from edge_agent.types import Call


def spare_read(toolbox: Toolbox, question: str, failed: Call, tried: Collection[str | None]) -> Call | None:
    """The owner's read that shares most words with the question, and needs no other arguments."""
    about = without(question, "reading_verbs")
    spares = [
        tool
        for tool in toolbox.owners_reads
        if tool.name not in tried and relevance(tool, about) and tool.is_satisfied_by(failed.args)
    ]
    best = max(spares, key=lambda tool: relevance(tool, about), default=None)
    if best is None:
        return None
    return Call(best.name, {name: value for name, value in failed.args.items() if name in arguments_of(best)})
