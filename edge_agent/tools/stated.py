"""What a request says so plainly that no model's reading of it may differ, where a change is at stake."""

import re

from edge_agent.numerals import find_numerals
from edge_agent.text import as_words, terms
from edge_agent.tools.glossary import chinese_words, with_english
from edge_agent.tools.patterns import value_in
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.types import JsonObject

_UNITS = {
    "minute": "分钟|mins?\\b",
    "second": "秒|secs?\\b",
    "hour": "个?小时",
    "day": "天",
    "degree": "度|°",
    "litre": "升|liters?\\b",
    "liter": "升|litres?\\b",
}
_AMOUNTS = (
    r"amount|count|quantity|level|percent|pct|temp|speed|price|cost|fee|value|volume|bright|size|[^s]s$"
)
_THING_UNSAID = r"(?i)\b(?:it|them|him|her|that one)\b|[它他她]|\d[块元]"
_SWITCHED = r"(?i)\b(?:turn|switch|put|power) (?:(on|off)\b|.{1,40} (on|off)\W*$)"
_SWITCHED_THING = (
    r"(?:start|stop|open|close|shut|(?:un)?lock|turn|switch)(?: on| off)? (?:the|my|our) "
    r"|请?(?:打开|开启|启动|关掉|关闭|停止)"
)
_DIRECTIONS = (
    r"\b(?:start|open|unlock|grant|give|allow|enable|activate|add|raise|increase|resume|arm|on$|turn on)\b"
    r"|打开|开启|启动|开通|授予|添加|解锁",
    r"\b(?:stop|close|shut|lock|revoke|withdraw|remove|take away|disable|deactivate|delete|lower|decrease"
    r"|pause|disarm|kill|off|turn off)\b|关[掉闭上]|停[止掉]|收回|撤销|删除|锁上|关了",
)
_EMPTY_WORDS = frozenset([*terms("now again right away kindly thanks"), *"把给请帮我你一下了吧吗的着就上"])


def is_unit(name: str) -> bool:
    return _noun(name) in _UNITS


def _noun(name: str) -> str:
    return as_words(name).split()[0].removesuffix("s")


def label_of(tool: Tool) -> str | None:
    """The one required number that says which thing is meant, as `bed` does, and not how much."""
    labels = [name for name in required_numbers(tool) if not is_unit(name) and not re.search(_AMOUNTS, name)]
    return labels[0] if len(labels) == 1 else None


def required_numbers(tool: Tool) -> list[str]:
    schemas = tool.parameters.get("properties", {})
    return [n for n in tool.parameters.get("required", ()) if schemas[n].get("type") in ("integer", "number")]


def reassigned(tool: Tool, args: JsonObject, text: str, subject: JsonObject) -> JsonObject:
    """In "set it to 60", with the thing known from before, the number is the amount and not the thing."""
    label = label_of(tool)
    written = [numeral.value for numeral in find_numerals(text)]
    lacking = [name for name in required_numbers(tool) if args.get(name) not in written]
    if label is None or label not in subject or label in lacking or label in stated(tool, text):
        return args
    is_misplaced = len(lacking) == 1 and args[label] != subject[label] and re.search(_THING_UNSAID, text)
    return args | {label: subject[label], lacking[0]: args[label]} if is_misplaced else args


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
            is_share = "percent" in f"{name} {schema.get('description', '')}".lower()
            for numeral in find_numerals(lower):
                before, after = lower[: numeral.start].rstrip(" #"), lower[numeral.end :]
                is_named = re.match(unit, after) if unit else before.rpartition(" ")[2] == noun
                is_numbered = after.startswith("号") and name == label_of(tool)
                if is_named or is_numbered or (is_share and numeral.percent):
                    values.add(numeral.value)
        elif set(map(str, schema.get("enum", ()))) == {"on", "off"}:
            values.update(switched)
        elif schema.get("type") == "boolean" and name in ("on", "enabled", "state"):
            values.update(word == "on" for word in switched)
        if len(values) == 1:
            found[name] = values.pop()
    return found


def corrected(tool: Tool, args: JsonObject, text: str) -> JsonObject:
    """`args` with "on" and "off" as they were said, and without what `text` contradicts.

    An argument that is dropped here is asked for.
    """
    plain = stated(tool, text)
    numbers = [numeral.value for numeral in find_numerals(text)]
    switches = {name: value for name, value in plain.items() if isinstance(value, str | bool)}
    # A number that fits two arguments belongs to neither for sure.
    figures = [value for name, value in plain.items() if name not in switches]
    owners = {
        v: n for n, v in plain.items() if n not in switches and numbers.count(v) == figures.count(v) == 1
    }
    taken = [n for n, v in args.items() if type(v) in (int, float) and owners.get(v, n) != n]
    kept = {n: v for n, v in args.items() if n not in taken and not _is_other_option(tool, n, v, text)}
    if taken or any(args.get(name) is None for name in owners.values() if name in required_numbers(tool)):
        return plain | kept
    # With two things to switch, one word cannot speak for both.
    is_one_order = len(re.findall(r"(?i)\b(?:on|off)\b", text)) == 1 and not re.search(r"(?i),| and ", text)
    return kept | switches if is_one_order else kept


def only_names(tool: Tool, text: str) -> bool:
    """Whether `text` does no more than name the tool, so that nothing in it can stand for an argument."""
    own = set(terms(" ".join([tool.name, *tool.parameters.get("properties", ())]))) | _EMPTY_WORDS
    words = [{word} for word in terms(text) if word.isascii()]
    words += [{word, *terms(" ".join(english))} for word, english in chinese_words(text)]
    return all(own & readings for readings in words)


def without_guesses(tool: Tool, args: JsonObject, text: str, last_turn: str) -> JsonObject:
    """`args` less a required option that nobody chose: "unlock the door" does not say which."""
    if not only_names(tool, text):
        return args
    said = with_english(f"{text} {last_turn}")
    schemas = tool.parameters.get("properties", {})
    choices = [name for name in tool.parameters.get("required", ()) if schemas[name].get("enum", [])[1:]]
    guesses = [name for name in choices if not set(terms(str(args.get(name)))) <= set(terms(said))]
    return {name: value for name, value in args.items() if name not in guesses}


def _is_other_option(tool: Tool, name: str, value: object, text: str) -> bool:
    """Whether `text` names one option of a required argument, and `value` is another."""
    schema = tool.parameters.get("properties", {}).get(name, {})
    # "On" is also a preposition, so it counts only beside its verb.
    is_choice = name in tool.parameters.get("required", ()) and "on" not in schema.get("enum", ["on"])
    text = with_english(text)
    named = value_in(text, name, schema) if is_choice else None
    return isinstance(named, str) and not set(terms(str(value))) <= set(terms(text)) and named != value


def is_opposed(tool: Tool, text: str) -> bool:
    """Whether the tool does the reverse of what `text` orders, as `grant_access` to "take it away"."""
    # A tool's own words come first: Home Assistant locks with "turn on" and unlocks with "turn off".
    own = set(re.findall(r"\w+", f"{as_words(tool.name)} {tool.description}".lower()))
    ordered = set(re.findall(r"\b(?:un)?(?:lock|mute|block|subscribe)\b", with_english(text).lower()))
    if len(ordered) == 1 and ((verb := ordered.pop()) in own) != (_undoing(verb) in own):
        return verb not in own
    said = [bool(re.search(words, text.lower())) for words in _DIRECTIONS]
    done = [bool(re.match(words, as_words(tool.name).removeprefix("hass "))) for words in _DIRECTIONS]
    return any(said) and any(done) and said == done[::-1]


def is_for_another_thing(tool: Tool, text: str) -> bool:
    """Whether `text` switches something that the tool neither mentions nor could take as an argument."""
    schemas = tool.parameters.get("properties", {}).values()
    if any(
        schema.get("type") in ("string", "array", "object") and "enum" not in schema for schema in schemas
    ):
        return False
    found = re.match(_SWITCHED_THING, text.lower())
    thing = re.sub(r"\b(?:on|off|for .*)\b|\d+\D{0,3}$", "", text[found.end() :]) if found else ""
    # Of a Chinese word that the glossary lacks, nothing can be said.
    is_known = thing.isascii() or any(english for _, english in chinese_words(thing))
    return bool(thing.strip()) and is_known and not relevance(tool, thing)


def _undoing(verb: str) -> str:
    return verb.removeprefix("un") if verb.startswith("un") else f"un{verb}"
