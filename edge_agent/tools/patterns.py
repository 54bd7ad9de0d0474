"""Matching a question to a `Rule`'s sentence patterns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from edge_agent.language import all_words, phrases
from edge_agent.language.clause import Stretch
from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import as_words
from edge_agent.tools.automaton import WILDCARD, captures, program_of
from edge_agent.tools.glossary import with_english
from edge_agent.tools.pack import Rule
from edge_agent.tools.tool import Tool
from edge_agent.types import Call, JsonObject

MAX_PATTERN_TEXT = 200
"""Longer questions match no pattern."""


@dataclass(frozen=True)
class RuleMatch:
    """Where things stand in the question. All else is the pattern's own words, or courtesy."""

    arguments: Mapping[str, Stretch]
    pointers: Mapping[str, Stretch]
    """Arguments that only point at a value: "it", or the "order" of "cancel my order"."""
    skipped: tuple[Stretch, ...]
    """What `*` swallowed."""


def matches(rule: Rule, tool: Tool, text: str) -> Iterator[RuleMatch]:
    """Each way in which one of the patterns matches the whole of `text`, the likeliest first."""
    if len(text) > MAX_PATTERN_TEXT:
        return
    properties = tool.parameters.get("properties", {}).items()
    numbers = frozenset(name for name, item in properties if item.get("type") in ("integer", "number"))
    stretches = dict.fromkeys((_inside_courtesy(text), (0, len(text.rstrip(_final_marks())))))
    for pattern in rule.patterns:
        for start, end in stretches:
            if (found := captures(program_of(pattern, numbers), text, start, end)) is not None:
                yield _sorted_out(found, text)


def argument_names(pattern: str) -> set[str]:
    """Raises if the pattern cannot be read."""
    return {step for step in program_of(pattern) if isinstance(step, str)} - {WILDCARD}


def without_courtesy(text: str) -> str:
    return text[slice(*_inside_courtesy(text))]


def is_pronoun(value: object) -> bool:
    """Whether an argument only points at something, as "it" does. "IT" is a name."""
    return value in _listed("pronouns")


def _sorted_out(found: list[tuple[str, Stretch]], text: str) -> RuleMatch:
    arguments, pointers, skipped = {}, {}, []
    for name, (start, end) in found:
        said = text[start:end].rstrip()
        stretch = (start + len(said) - len(said.lstrip()), start + len(said))
        if name == WILDCARD:
            skipped += [stretch] if said else []
        elif is_pronoun(said) or said.lower() == as_words(name).split()[0]:
            pointers[name] = stretch
        else:
            arguments[name] = stretch
    return RuleMatch(arguments, pointers, tuple(skipped))


def _inside_courtesy(text: str) -> Stretch:
    """The closing words are matched backwards from the end: a search for them would start everywhere."""
    opening, closing = _courtesy()
    start = found.end() if (found := opening.match(text)) else 0
    return start, len(text) - (found.end() if (found := closing.match(text[start:][::-1])) else 0)


@cache
def _courtesy() -> tuple[re.Pattern[str], re.Pattern[str]]:
    def any_of(listed: list[str]) -> str:
        whole = (re.escape(words) + r"\b[ ,]*" * words.isascii() for words in listed)
        return "|".join(sorted(whole, key=len, reverse=True))

    closings = any_of([words[::-1] for words in _listed("closings")])
    return (
        re.compile(f"(?ai)(?:{any_of(_listed('openings'))})++"),
        re.compile(f"(?ai)(?:{closings}|[{re.escape(_final_marks())}])++"),
    )


@cache
def _listed(kind: str) -> list[str]:
    return [phrase for words in all_words("patterns") for phrase in phrases(words[kind])]


def _final_marks() -> str:
    return " " + "".join(words["final_marks"] for words in all_words("patterns"))


compiled = program_of
_CODE_NAMES = ("id", "code", "number", "no", "ref")
_TRUTHS = {True: "yes|on|true|^是的?|^开", False: "no|off|false|^不是?|^否|^关"}
_LEAD_IN = (
    r"(?i)^(?:(?:it'?s|it is|that'?s|i'?m|i am|i live|in|at|for|use|try|i mean|i meant)\b\W*|我?[是在])+"
)


def match(rule: Rule, tool: Tool, text: str) -> Call | None:
    properties = tool.parameters.get("properties", {})
    for found in matches(rule, tool, text):
        args = {
            name: value_in(text[start:end], name, properties.get(name, {}))
            for name, (start, end) in found.arguments.items()
        }
        if None not in args.values():
            return Call(tool.name, rule.args | args)
    return None


def reply_value(text: str, name: str, schema: JsonObject) -> Any:
    """The argument in a reply such as "It's order A-17." """
    return value_in(re.sub(_LEAD_IN, "", text).strip(" .!。") or text, name, schema)


def value_in(words: str, name: str, schema: JsonObject) -> Any:
    """The one value of this type that `words` hold, else None."""
    found: list[Any]
    if options := schema.get("enum"):
        found = options_in(words, options)
    elif schema.get("type") in ("integer", "number"):
        found = numbers_in(words, name)
    elif schema.get("type") == "boolean":
        found = [truth for truth, said in _TRUTHS.items() if _holds(words, said)]
    else:
        codes = re.findall(r"(?a)(?=[\w-]{0,40}\d)\w[\w-]*", words) if is_code(name, schema) else []
        # Beside a code with letters, a bare number is a quantity.
        found = [*{code for code in codes if not code.isdigit()}] or codes or [words.strip()]
    return found[0] if len(found) == 1 else None


def options_in(words: str, options: Sequence[Any]) -> list[Any]:
    said = as_words(with_english(words))
    return [option for option in options if _holds(said, f"{re.escape(as_words(str(option)))}(?:e?s)?")]


def is_code(name: str, schema: JsonObject) -> bool:
    return schema.get("type") == "string" and as_words(name).split()[-1] in _CODE_NAMES


def _holds(words: str, alternatives: str) -> bool:
    return bool(re.search(rf"(?ai)(?<!\w)(?:{alternatives})(?!\w)", words))


def numbers_in(words: str, name: str) -> list[float]:
    """Of several numbers, those beside the argument's name: "bed 2", "5 minutes"."""
    lower, noun = words.lower(), as_words(name).split()[0]
    lower = re.sub(r"\b(first|second|third|fourth|fifth|number \w+) one\b", r"\1", lower)
    numerals = [n for n in find_numerals(lower) if not lower.startswith(("一下", "一点", "一些"), n.start)]
    labelled = [n for n in numerals if lower[: n.start].rstrip(" #").endswith(noun)]
    counted = [n for n in numerals if lower[n.end :].lstrip().startswith(noun.rstrip("s"))]
    return [numeral.value for numeral in labelled or counted or numerals]
