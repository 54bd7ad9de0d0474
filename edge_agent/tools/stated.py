"""What a request says so plainly that no model's reading of it may differ, where a change is at stake."""

import re

from edge_agent.numerals import find_numerals
from edge_agent.text import as_words, terms
from edge_agent.tools.patterns import value_in
from edge_agent.tools.tool import Tool
from edge_agent.types import JsonObject

_UNITS = {
    "minute": "分钟|mins?\\b",
    "second": "秒|secs?\\b",
    "hour": "个?小时",
    "day": "天",
    "degree": "度|°",
}
_SWITCHED = r"(?i)\b(?:turn|switch|put|power) (?:(on|off)\b|.{1,40} (on|off)\W*$)"
_DIRECTIONS = (
    r"\b(?:start|open|unlock|grant|give|allow|enable|activate|add|raise|increase|resume|arm|on$|turn on)\b"
    r"|打开|开启|启动|开通|授予|添加|解锁",
    r"\b(?:stop|close|shut|lock|revoke|withdraw|remove|take away|disable|deactivate|delete|lower|decrease"
    r"|pause|disarm|kill|off|turn off)\b|关[掉闭上]|停[止掉]|收回|撤销|删除|锁上",
)


def is_unit(name: str) -> bool:
    return _noun(name) in _UNITS


def _noun(name: str) -> str:
    return as_words(name).split()[0].removesuffix("s")


def stated(tool: Tool, text: str) -> JsonObject:
    """The arguments that `text` gives by name or unit: "bed 2", "for 5 minutes", "turn it off"."""
    lower, found = text.lower(), {}
    switched = {on_or_off for pair in re.findall(_SWITCHED, lower) for on_or_off in pair if on_or_off}
    for name, schema in tool.parameters.get("properties", {}).items():
        noun = _noun(name)
        values: set[object] = set()
        if schema.get("type") in ("integer", "number"):
            # A number is labelled by the noun before it, but counted by the unit after it.
            unit = f"[ -]?(?:{noun}|{_UNITS[noun]})" if noun in _UNITS else None
            for numeral in find_numerals(lower):
                before, after = lower[: numeral.start].rstrip(" #"), lower[numeral.end :]
                if re.match(unit, after) if unit else before.rpartition(" ")[2] == noun:
                    values.add(numeral.value)
        elif set(map(str, schema.get("enum", ()))) == {"on", "off"}:
            values.update(switched)
        if len(values) == 1:
            found[name] = values.pop()
    return found


def corrected(tool: Tool, args: JsonObject, text: str) -> JsonObject:
    """`args` with "on" and "off" as they were said, and without what `text` contradicts.

    An argument that is dropped here is asked for.
    """
    plain = stated(tool, text)
    numbers = [numeral.value for numeral in find_numerals(text)]
    owners = {value: name for name, value in plain.items() if numbers.count(value) == 1}
    taken = [n for n, v in args.items() if type(v) in (int, float) and owners.get(v, n) != n]
    kept = {n: v for n, v in args.items() if n not in taken and not _is_other_option(tool, n, v, text)}
    if taken:
        return plain | kept
    # With two things to switch, one word cannot speak for both.
    is_one_order = len(re.findall(r"(?i)\b(?:on|off)\b", text)) == 1 and not re.search(r"(?i),| and ", text)
    return kept | {name: value for name, value in plain.items() if value in ("on", "off") and is_one_order}


def _is_other_option(tool: Tool, name: str, value: object, text: str) -> bool:
    """Whether `text` names one option of a required argument, and `value` is another."""
    schema = tool.parameters.get("properties", {}).get(name, {})
    # "On" is also a preposition, so it counts only beside its verb.
    is_choice = name in tool.parameters.get("required", ()) and "on" not in schema.get("enum", ["on"])
    named = value_in(text, name, schema) if is_choice else None
    return isinstance(named, str) and not set(terms(str(value))) <= set(terms(text)) and named != value


def is_opposed(tool: Tool, text: str) -> bool:
    """Whether the tool does the reverse of what `text` orders, as `grant_access` to "take it away"."""
    said = [bool(re.search(words, text.lower())) for words in _DIRECTIONS]
    done = [bool(re.match(words, as_words(tool.name).removeprefix("hass "))) for words in _DIRECTIONS]
    return any(said) and any(done) and said == done[::-1]
