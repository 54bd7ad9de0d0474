"""One step for each item of a list, where the tool takes only one: "water beds 1, 2 and 4"."""

import re
from collections.abc import Iterator

from edge_agent.language.text import as_words
from edge_agent.tools.glossary import spellings
from edge_agent.tools.patterns import options_in
from edge_agent.tools.phrasing import exclusions
from edge_agent.tools.relevance import relevance
from edge_agent.tools.stated import is_unit, label_of
from edge_agent.tools.tool import Tool

_NUMBER = r"(?<![\w.-])\d+(?![\d.,]\d|[\w-])|[一二三四五六七八九十](?=号)"
_CODE = r"(?<![\w-])[A-Za-z]{1,4}-?\d[\w-]*"
_BETWEEN = (
    r"(?: [a-z]+|[号#][^\x00-\x7f]{0,3}?)?(?:, and |, ?| and | & |和|跟|、|以及|与)(?:the )?(?:[a-z]+ |订单)?"
)
"""A joint, perhaps with the noun of the item before or after it: "bed 1 and bed 2"."""
_NO_LIST = r"(?i)between|except|之间|除了"
_EVERY = r"(?i)\b(?:all|both)(?: of)?(?: the| my| our)? |\b(?:every|each) |所有的?|全部的?|两[个扇盏]"
_MAX_RANGE = 12


def one_by_one(text: str, tool: Tool) -> list[str]:
    schemas = tool.parameters.get("properties", {})
    if any(s.get("type") == "array" for s in schemas.values()):
        return [text]
    if each := _every_option(text, tool):
        return each
    if re.search(_NO_LIST, text) or exclusions(text)[1]:
        return [text]
    text = _without_range(text, tool)
    for value, room in _kinds(tool):
        found = re.search(rf"(?ai)(?:{value})(?:{_BETWEEN}(?:{value}))+", text)
        if found and len(items := re.findall(f"(?ai){value}", found[0])) > room:
            head = re.sub(r"(?i)\b(?:both )?(\w{2,}[^s\W])s $", r"\1 ", text[: found.start()])
            return [head + item + text[found.end() :] for item in items]
    return [text]


def _every_option(text: str, tool: Tool) -> list[str]:
    """Read "all the doors but the back one" as each option that is left."""
    meant, excluded = exclusions(text)
    schemas = tool.parameters.get("properties", {})
    choices = [schemas[name].get("enum", ()) for name in tool.parameters.get("required", ())]
    unsaid = [options for options in choices if options and not options_in(meant, options)]
    found = re.search(_EVERY, meant)
    if not found or len(unsaid) != 1 or not relevance(tool, meant[found.end() :]):
        return []
    left_out = options_in(excluded, unsaid[0])
    is_both = re.match("(?i)both|两", found[0])
    if (excluded and not left_out) or re.search(r"\bbut\b", meant) or (is_both and len(unsaid[0]) != 2):
        return []
    head, tail = meant[: found.start()], re.sub(r"^(\w{2,}[^s\W])s\b", r"\1", meant[found.end() :])
    article = "the " * text.isascii()
    return [f"{head}{article}{as_words(str(one))} {tail}" for one in unsaid[0] if one not in left_out]


def _without_range(text: str, tool: Tool) -> str:
    """Only after a plural is "1 to 3" a range: "set bed 1 to 3" is none."""
    if not (label := label_of(tool)):
        return text

    def listed(found: re.Match[str]) -> str:
        first, last = map(int, re.findall(r"\d+", found[0]))
        return ", ".join(map(str, range(first, last + 1))) if 0 < last - first < _MAX_RANGE else found[0]

    noun = re.escape(as_words(label).split()[0])
    return re.sub(
        rf"(?i)(?<={noun}s )\d{{1,4}}(?: to | through |-)\d{{1,4}}\b|\d{{1,4}}号?[到至]\d{{1,4}}(?=号)",
        listed,
        text,
    )


def _kinds(tool: Tool) -> Iterator[tuple[str, int]]:
    """The pattern of each kind of value that the tool takes, and how many of them one call has room for."""
    schemas = tool.parameters.get("properties", {})
    free = {name: schema.get("type") for name, schema in schemas.items() if "enum" not in schema}
    required = tool.parameters.get("required", ())
    for value, types in ((_NUMBER, ("integer", "number")), (_CODE, ("string",))):
        if names := [name for name, kind in free.items() if kind in types]:
            yield value, max(sum(name in required and not is_unit(name) for name in names), 1)
    for options in (schema["enum"] for schema in schemas.values() if "enum" in schema):
        names = [as_words(str(option)) for option in options]
        words = [rf"\b{re.escape(name)}\b" if name.isascii() else re.escape(name) for name in names]
        words += [word for name in names for word in spellings(name)]
        yield "|".join(words), sum(schema.get("enum") == options for schema in schemas.values())
