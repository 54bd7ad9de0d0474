"""The functions that a chat request offers, as tools that the caller runs."""

import json
from functools import lru_cache
from typing import Any

from edge_agent.base.schema import simplify
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import shorten
from edge_agent.tools.effects import looks_read_only
from edge_agent.tools.tool import Tool
from edge_agent.types import JsonObject

MAX_TOOLS = 256
MAX_TOOL_CHARS = 32_000
_MAX_SCHEMA_PARTS, _SCHEMA_DEPTH = 2000, 7
_MAX_DESCRIPTION_CHARS = 400


def tool_of(name: str, description: object, parameters: object) -> Tool:
    return _tool(name, shorten(str(description or ""), _MAX_DESCRIPTION_CHARS), json.dumps(parameters))


@lru_cache(maxsize=4 * MAX_TOOLS)
def _tool(name: str, description: str, schema: str) -> Tool:
    """Clients send the same tools with every question, and a tool's word weights are kept by identity."""
    if len(schema) > MAX_TOOL_CHARS or _unfolds_too_far(written := json.loads(schema, object_hook=_merged)):
        raise EdgeAgentError(
            f"The parameters of {name} are over the limit of {MAX_TOOL_CHARS:,} characters, "
            f"or {_MAX_SCHEMA_PARTS:,} parts with their references followed. Simplify them."
        )
    simple = simplify(written)
    parameters = {
        "type": "object",
        "properties": simple.get("properties", {}),
        "required": simple.get("required", []),
    }
    return Tool(name, description, parameters, None, looks_read_only(name, description))


def _merged(schema: JsonObject) -> JsonObject:
    """Home Assistant gives a value's type and its bounds as separate members of `allOf`."""
    parts = schema.get("allOf")
    if not isinstance(parts, list) or not all(isinstance(p, dict) and "properties" not in p for p in parts):
        return schema
    return {key: value for part in (*parts, schema) for key, value in part.items() if key != "allOf"}


def _unfolds_too_far(root: Any) -> bool:
    """A few references to each other can stand for millions of parts."""
    pending, work = [(root, 0)], 0
    while pending and work <= _MAX_SCHEMA_PARTS:
        schema, depth = pending.pop()
        if isinstance(schema, dict) and depth < _SCHEMA_DEPTH:
            parts = _parts_of(schema, root)
            pending += ((part, depth + 1) for part in parts)
            work += len(parts) + len(str(schema.get("enum", ""))) // 100
    return work > _MAX_SCHEMA_PARTS


def _parts_of(schema: JsonObject, root: JsonObject) -> list[Any]:
    parts = [schema["items"]] if "items" in schema else []
    for inner in map(schema.get, ("properties", "anyOf", "oneOf", "allOf")):
        parts += inner.values() if isinstance(inner, dict) else inner if isinstance(inner, list) else ()
    definitions = root.get("$defs") or root.get("definitions")
    if "$ref" in schema and isinstance(definitions, dict):
        parts.append(definitions.get(str(schema["$ref"]).rpartition("/")[2]))
    return parts
