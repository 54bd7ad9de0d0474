"""How tools, options and arguments are put to the reader: by their words, or a built-in one by its key."""

from typing import Any, get_args

from edge_agent.language.clause import Way
from edge_agent.language.text import as_words
from edge_agent.llm.model import ToolSpec
from edge_agent.types import Call, JsonObject

ROLES = ("call", "remark", "dont", "foreign", "if", "unless", "whenever", "else")
"""`none` is a `call` for which no tool wins."""
WAYS = get_args(Way)
KINDS = ("string", "number", "date")
NOTHING = "nothing"
"""The key of choosing no tool."""
_OPTIONS_SHOWN = 8


def tool_text(tool: ToolSpec) -> str:
    options = (o for schema in _schemas(tool).values() for o in schema.get("enum", ())[:_OPTIONS_SHOWN])
    extras = ", ".join(dict.fromkeys([*(as_words(str(option)) for option in options), *tool.keywords]))
    return f"{as_words(tool.name)}: {tool.description} {extras}".strip()


def choices(tool: ToolSpec) -> dict[str, list[tuple[Any, str]]]:
    """For each argument that is chosen, its values and their words."""
    found: dict[str, list[tuple[Any, str]]] = {}
    for name, schema in _schemas(tool).items():
        if "enum" in schema:
            found[name] = [(option, as_words(str(option))) for option in schema["enum"] if option != ""]
        elif schema.get("type") == "boolean":
            found[name] = [(True, as_words(name)), (False, f"not {as_words(name)}")]
    return found


def copied(tool: ToolSpec) -> dict[str, tuple[str, str]]:
    """For each argument that is copied from the request, its kind and its words."""
    chosen = choices(tool)
    return {
        name: (_kind(schema), as_words(name)) for name, schema in _schemas(tool).items() if name not in chosen
    }


def may_recur(tool: ToolSpec, name: str) -> bool:
    """Whether an argument's words may stand in several places: a list, or "the lights … upstairs"."""
    is_list = tool.parameters["properties"][name].get("type") == "array"
    return is_list or (tool.built_in and name == "target") or copied(tool)[name][0] != "string"


def key(tool: str, argument: str, value: Any = None) -> str:
    """With no value: leaving the option out, or copying the argument."""
    return f"{tool}.{argument}" if value is None else f"{tool}.{argument}={value}"


def was_given(last: Call | None, value: Any) -> bool:
    return last is not None and any(_same(value, given) for given in last.args.values())


def _same(one: Any, other: Any) -> bool:
    return as_words(str(one)) == as_words(str(other))


def _schemas(tool: ToolSpec) -> JsonObject:
    """A list is filled as its items are."""
    return {name: s.get("items") or s for name, s in tool.parameters.get("properties", {}).items()}


def _kind(schema: JsonObject) -> str:
    if schema.get("type") in ("integer", "number"):
        return "number"
    return "date" if schema.get("format") in ("date", "date-time", "time") else "string"
