"""Reading an OpenAI chat request. System prompts are dropped: the small model could not use their bulk."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from edge_agent.base.files import parse_json
from edge_agent.base.schema import simplify
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import shorten
from edge_agent.tools.effects import looks_read_only
from edge_agent.tools.tool import Tool
from edge_agent.types import Call, JsonObject

MAX_TOOLS = 256
MAX_TOOL_CHARS = 32_000
_MAX_SCHEMA_PARTS, _SCHEMA_DEPTH = 2000, 7
_MAX_DESCRIPTION_CHARS = 400
_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


@dataclass(frozen=True)
class Chat:
    said: tuple[tuple[str, str], ...]
    """Role and text of what the user and the assistant said before `question`."""
    question: str
    results: tuple[tuple[Call, str], ...]
    """The calls that the client has run for `question`, with what each returned."""
    tools: tuple[Tool, ...]
    must_call: bool


def read_chat(body: JsonObject) -> Chat:
    messages = body.get("messages")
    if not isinstance(messages, list) or not all(
        isinstance(m, dict) and m.get("role") in _ROLES for m in messages
    ):
        raise EdgeAgentError(
            '"messages" must be a list such as [{"role": "user", "content": "Will it rain?"}].'
        )
    last = max((n for n, message in enumerate(messages) if message["role"] == "user"), default=None)
    if last is None:
        raise EdgeAgentError('"messages" has no question. Add one with the role "user".')
    said = ((m["role"], _text(m)) for m in messages[:last] if m["role"] in ("user", "assistant"))
    choice = body.get("tool_choice")
    return Chat(
        tuple((role, text) for role, text in said if text),
        _text(messages[last]),
        _results(messages[last + 1 :]),
        _chosen(_tools(body.get("tools") or []), choice),
        choice == "required" or isinstance(choice, dict),
    )


def _text(message: JsonObject) -> str:
    content = message.get("content")
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str)).strip()
    if content is None or isinstance(content, str):
        return (content or "").strip()
    if message["role"] in ("tool", "function"):
        return json.dumps(content)
    raise EdgeAgentError('A message\'s "content" must be a string or a list of parts.')


def _results(messages: list[JsonObject]) -> tuple[tuple[Call, str], ...]:
    calls = {
        str(entry.get("id")): _call(entry["function"])
        for message in messages
        if isinstance(message.get("tool_calls"), list)
        for entry in message["tool_calls"]
        if isinstance(entry, dict) and isinstance(entry.get("function"), dict)
    }
    return tuple(
        (calls.get(str(message.get("tool_call_id"))) or _call(message), _text(message))
        for message in messages
        if message["role"] in ("tool", "function")
    )


def _call(function: JsonObject) -> Call:
    arguments = function.get("arguments")
    if isinstance(arguments, str):
        with suppress(EdgeAgentError):
            arguments = parse_json(arguments, "arguments")
    return Call(str(function.get("name") or "result"), arguments if isinstance(arguments, dict) else {})


def _tools(entries: Any) -> tuple[Tool, ...]:
    if (
        not isinstance(entries, list)
        or len(entries) > MAX_TOOLS
        or not all(isinstance(e, dict) for e in entries)
    ):
        raise EdgeAgentError(f'"tools" must be a list of at most {MAX_TOOLS} objects.')
    tools = {}
    for entry in (entry for entry in entries if entry.get("type", "function") == "function"):
        function = entry.get("function", entry)
        name = function.get("name") if isinstance(function, dict) else None
        if not isinstance(name, str) or not re.fullmatch(r"[\w.\-]{1,128}", name):
            raise EdgeAgentError('Each tool needs a "function" with a "name" of letters, digits, _ . or -.')
        schema = json.dumps(function.get("parameters"))
        tools[name] = _tool(
            name, shorten(str(function.get("description") or ""), _MAX_DESCRIPTION_CHARS), schema
        )
    return tuple(tools.values())


@lru_cache(maxsize=128)
def _tool(name: str, description: str, schema: str) -> Tool:
    """Clients send the same tools with every question, and a tool's word weights are kept by identity."""
    if len(schema) > MAX_TOOL_CHARS or _unfolds_too_far(written := json.loads(schema)):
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


def _unfolds_too_far(root: Any) -> bool:
    """A few references to each other can stand for millions of parts."""
    pending, work = [(root, 0)], 0
    while pending and work <= _MAX_SCHEMA_PARTS:
        schema, depth = pending.pop()
        if isinstance(schema, dict) and depth < _SCHEMA_DEPTH:
            parts = [schema.get("items")] if "items" in schema else []
            for key in ("properties", "anyOf", "oneOf", "allOf"):
                inner = schema.get(key)
                parts += (
                    inner.values() if isinstance(inner, dict) else inner if isinstance(inner, list) else ()
                )
            if "$ref" in schema and isinstance(
                definitions := root.get("$defs") or root.get("definitions"), dict
            ):
                parts.append(definitions.get(str(schema["$ref"]).rpartition("/")[2]))
            pending += ((part, depth + 1) for part in parts)
            work += len(parts) + len(str(schema.get("enum", ""))) // 100
    return work > _MAX_SCHEMA_PARTS


def _chosen(tools: tuple[Tool, ...], choice: Any) -> tuple[Tool, ...]:
    if isinstance(choice, dict):
        function = choice.get("function", choice)
        name = function.get("name") if isinstance(function, dict) else None
        if not (tools := tuple(tool for tool in tools if tool.name == name)):
            raise EdgeAgentError('"tool_choice" must name one of "tools".')
    return () if choice == "none" else tools
