"""One step for each item of a list, where the tool takes only one: "water beds 1, 2 and 4"."""

import re

from edge_agent.text import as_words
from edge_agent.tools.tool import Tool

_NUMBER = r"(?<![\w.-])\d+(?![\d.,]\d|[\w-])|[一二三四五六七八九十](?=号)"
_CODE = r"(?<![\w-])[A-Za-z]{1,4}-?\d[\w-]*"
_JOINT = r"(?:, and |, ?| and | & |和|跟|、|以及|与)"


def one_by_one(text: str, tool: Tool) -> list[str]:
    schemas = list(tool.parameters.get("properties", {}).values())
    if any(schema.get("type") == "array" for schema in schemas) or re.search(
        "(?i)between|except|but not|之间|除了", text
    ):
        return [text]
    numbers = sum(s.get("type") in ("integer", "number") and "enum" not in s for s in schemas)
    kinds = [(_NUMBER, numbers), (_CODE, sum(s.get("type") == "string" and "enum" not in s for s in schemas))]
    for options in (schema["enum"] for schema in schemas if "enum" in schema):
        names = "|".join(re.escape(as_words(str(option))) for option in options)
        kinds.append((rf"\b(?:{names})\b", sum(schema.get("enum") == options for schema in schemas)))
    for value, room in kinds:
        values = re.compile(value, re.ASCII | re.IGNORECASE)
        # Between two items there may be the noun of the one before or the one after: "bed 1 and bed 2".
        between = rf"(?: [a-z]+|[号#][^\x00-\x7f]{{0,3}}?)?{_JOINT}(?:the )?(?:[a-z]+ |订单)?"
        run = rf"(?:{value})(?:{between}(?:{value}))+"
        found = re.search(run, text, re.ASCII | re.IGNORECASE)
        if found and 0 < room < len(values.findall(text)):
            head = re.sub(r"(?i)\b(?:both )?(\w{2,}[^s\W])s $", r"\1 ", text[: found.start()])
            return [head + item + text[found.end() :] for item in values.findall(found[0])]
    return [text]
