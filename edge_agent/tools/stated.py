"""What a request says so plainly that no model's reading of it may differ, where a change is at stake."""

import re

from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import as_words, terms
from edge_agent.tools.glossary import chinese_words, with_english
from edge_agent.tools.patterns import value_in
from edge_agent.tools.phrasing import exclusions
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
    "kilo": "公斤|千克|kgs?\\b",
    "gram": "克|g\\b",
    "week": "周|个?星期",
    "night": "晚",
}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600}
_SPELLED_DURATIONS = (
    (r"\ban hour and a half\b|一个半小时", "90 minutes"),
    (r"\bhalf an hour\b|半个?小时", "30 minutes"),
    (r"\ba quarter of an hour\b|一刻钟", "15 minutes"),
    (r"(?<=\bfor )an? (?=(?:minute|hour|day|night|week)\b)", "1 "),
)
_SETTINGS = {"on", "off", "open", "close", "closed", "up", "down", "start", "stop"}
_AMOUNTS = (
    r"amount|count|quantity|level|percent|pct|temp|speed|price|cost|fee|value|volume|bright|size|[^s]s$"
)
_THING_UNSAID = r"(?i)\b(?:it|them|him|her|that one)\b|[它他她]|\d[块元]"
_SWITCHED = r"(?i)\b(?:turn|switch|put|power) (?:(on|off)\b|.{1,40} (on|off)\W*$)"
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
    lower, found = _in_figures(exclusions(text)[0]), {}
    switched = {on_or_off for pair in re.findall(_SWITCHED, lower) for on_or_off in pair if on_or_off}
    if not lower.isascii():
        switched.update({"on", "off"}.intersection(with_english(lower).split()))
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
    numbers = [numeral.value for numeral in find_numerals(_in_figures(text))]
    switches = {name: value for name, value in plain.items() if isinstance(value, str | bool)}
    # A number that fits two arguments belongs to neither for sure.
    figures = [value for name, value in plain.items() if name not in switches]
    owners = {
        v: n for n, v in plain.items() if n not in switches and numbers.count(v) == figures.count(v) == 1
    }
    taken = [n for n, v in args.items() if type(v) in (int, float) and owners.get(v, n) != n]
    kept = {n: v for n, v in args.items() if n not in taken and not _is_other_option(tool, n, v, text)}
    kept = {n: v for n, v in kept.items() if not _is_ruled_out(v, text)} | duration(tool, text)
    kept |= _quantity(tool, kept, text)
    if taken or any(kept.get(name) is None for name in required_numbers(tool) if name in owners.values()):
        return plain | kept
    # With two things to switch, one word cannot speak for both.
    is_one_order = len(re.findall(r"(?i)\b(?:on|off)\b|[开关]", text)) == 1 and not re.search(",| and ", text)
    return kept | switches if is_one_order else kept


def _in_figures(text: str) -> str:
    text = text.lower()
    for spelled, figure in _SPELLED_DURATIONS:
        text = re.sub(spelled, figure, text)
    return text


def duration(tool: Tool, text: str) -> JsonObject:
    """The tool's one length of time, in its own unit: "for 2 hours" is 120 for `minutes`."""
    schemas = tool.parameters.get("properties", {})
    lengths = [(n, unit) for n in schemas for unit in _SECONDS if f"{unit}s" in as_words(n).split()]
    if len(lengths) != 1 or schemas[lengths[0][0]].get("type") not in ("integer", "number"):
        return {}
    lower = _in_figures(text)
    said = [
        (seconds, numeral.value * seconds)
        for numeral in find_numerals(lower)
        for unit, seconds in _SECONDS.items()
        if re.match(f"[ -]?(?:{unit}|{_UNITS[unit]})", lower[numeral.end :])
    ]
    # "1 hour 15 minutes" is one length, but "5 minutes in 2 hours" is two.
    if not said or (said[1:] and not re.search(r"(?:hours?|minutes?|小时|分钟?)(?: and)? ?\d", lower)):
        return {}
    if len(dict(said)) < len(said):
        return {}
    value = sum(dict(said).values()) / _SECONDS[lengths[0][1]]
    return {lengths[0][0]: int(value) if value == int(value) else value}


def _quantity(tool: Tool, args: JsonObject, text: str) -> JsonObject:
    """In "buy 4 more", the number is for the tool's one count, though that has a default."""
    schemas = tool.parameters.get("properties", {})
    counts = [name for name, schema in schemas.items() if schema.get("type") in ("integer", "number")]
    numerals = list(find_numerals(text))
    if len(counts) != 1 or counts[0] in args or is_unit(counts[0]) or len(numerals) != 1:
        return {}
    before, after = text[: numerals[0].start], text[numerals[0].end :]
    is_count = re.fullmatch(r"(?i)\w+ (?:another )?", before) or re.match("[个卷件份张瓶箱袋包盒杯本]", after)
    return {counts[0]: numerals[0].value} if is_count and re.search(_AMOUNTS, counts[0]) else {}


def _is_ruled_out(value: object, text: str) -> bool:
    """Whether only "not …" or "instead of …" holds this value."""

    def holds(words: str) -> bool:
        if type(value) in (int, float):
            return any(numeral.value == value for numeral in find_numerals(words))
        return isinstance(value, str) and as_words(value) in as_words(with_english(words))

    meant, excluded = exclusions(text)
    return holds(excluded) and not holds(meant)


def only_names(tool: Tool, text: str, *, with_options: bool = False) -> bool:
    """Whether `text` does no more than name the tool, so that nothing in it can stand for an argument."""
    schemas = tool.parameters.get("properties", {})
    options = [str(schema.get("enum", "")) for schema in schemas.values() if with_options]
    own = set(terms(" ".join([tool.name, *schemas, *options]))) | _EMPTY_WORDS
    words = [{word} for word in terms(text) if word.isascii()]
    words += [{word, *terms(" ".join(english))} for word, english in chinese_words(text)]
    return all(own & readings for readings in words)


def without_guesses(tool: Tool, args: JsonObject, text: str, last_turn: str) -> JsonObject:
    """`args` less a required option that nobody chose: "unlock the door" does not say which.

    A model may read a synonym into an option, but not for a change: "the shed door" is no `back`.
    """
    is_bare = only_names(tool, text)
    if not is_bare and (tool.read_only or not tool.function):
        return args
    said = with_english(f"{text} {last_turn}").lower()
    heard = {*terms(said), *(str(numeral.value) for numeral in find_numerals(said))} - set(terms(tool.name))

    def is_guess(name: str) -> bool:
        options, value = tool.parameters["properties"][name].get("enum", []), str(args.get(name))
        if not options[1:] or (not is_bare and _SETTINGS.intersection(map(str, options))):
            return False
        words = set(terms(value)) - set(terms(tool.name))
        return value.lower() not in said if not (words and value.isascii()) else heard.isdisjoint(words)

    guesses = [name for name in tool.parameters.get("required", ()) if is_guess(name)]
    return {name: value for name, value in args.items() if name not in guesses}


def _is_other_option(tool: Tool, name: str, value: object, text: str) -> bool:
    """Whether `text` names one option of a required argument, and `value` is another."""
    schema = tool.parameters.get("properties", {}).get(name, {})
    # "On" is also a preposition, so it counts only beside its verb.
    is_choice = name in tool.parameters.get("required", ()) and "on" not in schema.get("enum", ["on"])
    text = with_english(text)
    named = value_in(text, name, schema) if is_choice else None
    return isinstance(named, str) and not set(terms(str(value))) <= set(terms(text)) and named != value
