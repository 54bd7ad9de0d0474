"""Asking a model that reads whole requests for their clauses."""

from dataclasses import replace

from edge_agent.language.clause import Clause
from edge_agent.language.text import clean
from edge_agent.llm.model import Exchange, Model, Prompt, ToolSpec
from edge_agent.reasoning.protocol import Malformed, parse
from edge_agent.reasoning.run import HandDown
from edge_agent.tools.pack import BuiltInPack
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import Call


def model_clauses(
    model: Model, toolbox: Toolbox, text: str, last: Call | None, deadline: float
) -> list[Clause]:
    """`last` is the last turn's call, if a follow-up may lean on it."""
    history = (Exchange("", (last,), ""),) if last else ()
    turn = parse(model.complete(Prompt(text, specs(toolbox), history=history, whole=True), deadline))
    if isinstance(turn, Malformed):
        raise HandDown(f"The model's reading was malformed ({turn.code}).")
    return [_clause(action) for action in turn.calls]


def specs(toolbox: Toolbox) -> tuple[ToolSpec, ...]:
    ours = {tool for pack in toolbox.packs if isinstance(pack, BuiltInPack) for tool in pack.tools}
    return tuple(
        ToolSpec(t.name, clean(t.description), t.parameters, t.read_only, t in ours, tuple(t.keywords))
        for t in toolbox.tools.values()
    )


def _clause(action: Call) -> Clause:
    clause = Clause(**action.args)
    words = {name: tuple((start, end) for start, end in found) for name, found in clause.words.items()}
    return replace(clause, words=words, withdrawn=tuple((start, end) for start, end in clause.withdrawn))
