"""One step for each item of a list, where the tool takes only one: "water beds 1, 2 and 4"."""

import re
from collections.abc import Iterator

from edge_agent.text import as_words
from edge_agent.tools.stated import is_unit
from edge_agent.tools.tool import Tool

_NUMBER = r"(?<![\w.-])\d+(?![\d.,]\d|[\w-])|[一二三四五六七八九十](?=号)"
_CODE = r"(?<![\w-])[A-Za-z]{1,4}-?\d[\w-]*"
_BETWEEN = (
    r"(?: [a-z]+|[号#][^\x00-\x7f]{0,3}?)?(?:, and |, ?| and | & |和|跟|、|以及|与)(?:the )?(?:[a-z]+ |订单)?"
)
"""A joint, perhaps with the noun of the item before or after it: "bed 1 and bed 2"."""
_NO_LIST = r"(?i)between|except|but not|之间|除了"


def one_by_one(text: str, tool: Tool) -> list[str]:
    schemas = tool.parameters.get("properties", {})
    if any(s.get("type") == "array" for s in schemas.values()) or re.search(_NO_LIST, text):
        return [text]
    for value, room in _kinds(tool):
        found = re.search(rf"(?ai)(?:{value})(?:{_BETWEEN}(?:{value}))+", text)
        if found and len(items := re.findall(f"(?ai){value}", found[0])) > room:
            head = re.sub(r"(?i)\b(?:both )?(\w{2,}[^s\W])s $", r"\1 ", text[: found.start()])
            return [head + item + text[found.end() :] for item in items]
    return [text]


def _kinds(tool: Tool) -> Iterator[tuple[str, int]]:
    """The pattern of each kind of value that the tool takes, and how many of them one call has room for."""
    schemas = tool.parameters.get("properties", {})
    free = {name: schema.get("type") for name, schema in schemas.items() if "enum" not in schema}
    required = tool.parameters.get("required", ())
    for value, types in ((_NUMBER, ("integer", "number")), (_CODE, ("string",))):
        if names := [name for name, kind in free.items() if kind in types]:
            yield value, max(sum(name in required and not is_unit(name) for name in names), 1)
    for options in (schema["enum"] for schema in schemas.values() if "enum" in schema):
        words = "|".join(re.escape(as_words(str(option))) for option in options)
        yield rf"\b(?:{words})\b", sum(schema.get("enum") == options for schema in schemas.values())
