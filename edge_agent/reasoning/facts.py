"""The figures and labels in results, by name. A tool's prose is never among them."""

from collections.abc import Iterator, Sequence
from typing import Any

from edge_agent.language.text import as_words
from edge_agent.language.units import implied_unit
from edge_agent.tools.arguments import Argument
from edge_agent.tools.ledger import Done
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import is_named
from edge_agent.types import JsonObject

_MAX_LABEL_BYTES = 32


def facts_in(finished: Sequence[Done]) -> JsonObject:
    """What calls were about and what they found, the latest last."""
    facts: JsonObject = {}
    for done in (done for done in finished if done.error in (None, "DEFERRED")):
        for name, value in (*scalars(done.result.data), *scalars(done.call.args)):
            facts.pop(name, None)
            facts[name] = value
    return facts


def facts_of(done: Done, tool: Tool) -> JsonObject:
    """The result's figures and labels. A bare one is named by its tool."""
    facts = {k: v for k, v in scalars(done.result.data) if k not in map(as_words, done.call.args)}
    if done.result.verdict is not None:
        facts.setdefault("", done.result.verdict)
    return {key or as_words(tool.name): value for key, value in facts.items()}


def figures_of(facts: JsonObject, tool: Tool) -> dict[str, tuple[float, str | None]]:
    """The numbers among the facts, each with its unit if that is known."""
    numbers = {key: value for key, value in facts.items() if type(value) in (int, float)}
    about = tool.description if len(numbers) == 1 else ""
    return {key: (value, implied_unit(key, about)) for key, value in numbers.items()}


def scalars(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Numbers, booleans and short labels, by their own names."""
    if isinstance(value, dict):
        for name, item in value.items():
            if len(name) <= _MAX_LABEL_BYTES:
                yield from scalars(item, as_words(name))
    elif isinstance(value, list):
        if len(value) == 1:
            yield from scalars(value[0], key)
    elif isinstance(value, str):
        if 0 < len(value.encode()) <= _MAX_LABEL_BYTES and len(value.split()) <= 3 and "," not in value:
            yield key, value
    elif value is not None:
        yield key, value


def known_values(arguments: Sequence[Argument], facts: JsonObject) -> JsonObject:
    return {a.name: value for a in arguments if (value := _known_value(a, facts)) is not None}


def _known_value(argument: Argument, facts: JsonObject) -> object:
    """The fact of the argument's name or, for a town, the latest that is one."""
    named = {as_words(name): value for name, value in facts.items()}
    value = named.get(as_words(argument.name))
    if value is None and is_named(argument.name, "place_names"):
        value = next((named[name] for name in reversed(named) if is_named(name, "place_names")), None)
    if isinstance(value, list) and not argument.is_list:
        value = value[0] if len(value) == 1 else None
    return None if argument.options and value not in argument.options else value
