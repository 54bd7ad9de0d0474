"""The tag protocol and the tools' schemas as a GBNF grammar.

A schema's numeric bounds are left to validation: llama.cpp refuses large repetitions.
"""

import json
from collections.abc import Sequence

from edge_agent.llm.model import ToolSpec
from edge_agent.types import JsonObject

# Every repetition that a small model could get stuck in has an end.
_COMMON = r"""
thought ::= "<THINK>" [^<\n]{1,60} "</THINK>"
answer ::= "<ANSWER>" [^<]{0,400} "</ANSWER>"
character ::= [^"\\\x00-\x1f] | "\\" (["\\/nt] | "u" [0-9a-fA-F]{4})
string ::= "\"" character{0,200} "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,17})
number ::= integer ("." [0-9]{1,12})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | "null" | array | object
"""
_MAX_ACTIONS = 4
_MAX_ITEMS = 12


def grammar(tools: Sequence[ToolSpec], think: bool) -> str:
    rules = _Rules()
    endings = ["answer"]
    if tools:
        calls = " | ".join(f"{_literal(tool.name)} {rules.members(tool.parameters)}" for tool in tools)
        action = rules.add(f'"<ACTION>" ({calls}) "</ACTION>"')
        endings.append(f'{action}{{1,{_MAX_ACTIONS}}} "<ANSWER></ANSWER>"?')
    root = f"root ::= {'thought ' if think else ''}({' | '.join(endings)})"
    return "\n".join([root, *rules.lines, _COMMON])


class _Rules:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, body: str) -> str:
        name = f"rule{len(self.lines)}"
        self.lines.append(f"{name} ::= {body}")
        return name

    def value(self, schema: JsonObject) -> str:
        if options := schema.get("enum"):
            return self.add(" | ".join(map(_json_literal, options)))
        if "properties" in schema:
            return self.members(schema)
        if (kind := schema.get("type")) == "array":
            item = self.value(schema.get("items", {}))
            return self.add(f'"[" ({item} (", " {item}){{0,{_MAX_ITEMS - 1}}})? "]"')
        return str(kind) if kind in ("string", "integer", "number", "boolean", "object") else "value"

    def members(self, schema: JsonObject) -> str:
        """An object with its members in the schema's order, built from the last one back."""
        as_first = as_later = '""'
        for name, item in reversed(schema.get("properties", {}).items()):
            key, value = f'{_json_literal(name)} ": "', self.value(item)
            if name in schema.get("required", ()):
                # With null as a way out, a value that the user never gave is asked for, not invented.
                as_first = self.add(f'{key} ({value} | "null") {as_later}')
                as_later = self.add(f'", " {as_first}')
            else:
                onward = self.add(f"{key} {value} {as_later}")
                as_first = self.add(f"{onward} | {as_first}")
                as_later = self.add(f'", " {onward} | {as_later}')
        return self.add(f'"{{" {as_first} "}}"')


def _json_literal(value: object) -> str:
    return _literal(json.dumps(value, ensure_ascii=False))


def _literal(text: str) -> str:
    return '"' + "".join(c if c.isascii() and c.isalnum() else f"\\U{ord(c):08x}" for c in text) + '"'
