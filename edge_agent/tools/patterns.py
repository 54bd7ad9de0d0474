"""Sentence patterns, as `Rule` describes them, and arguments read from plain words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from edge_agent.errors import EdgeAgentError
from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import as_words, clean
from edge_agent.tools.glossary import with_english
from edge_agent.tools.pack import Rule
from edge_agent.tools.tool import Tool
from edge_agent.types import Call, JsonObject

MAX_PATTERN_TEXT = 200
"""Longer questions match no pattern, and `MAX_WILDCARDS` bounds the rest of the backtracking."""
MAX_WILDCARDS = 4

_PIECE = re.compile(r"\{\w+\}|[a-z0-9']+|\S", re.IGNORECASE)
_SYNTAX = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", "*": ".*?", ",": ",?", "?": "", ".": r"\.?"}
_COURTESY = (
    r"(?i)^(?:(?:please|hey|ok|(?:can|could|would) you)\b[ ,]*|请问?|帮我|麻烦)+|(?:[ ,]+please|[ ?!.。]+)+$"
)
_CODE_NAMES = ("id", "code", "number", "no", "ref")
_TRUTHS = {True: "yes|on|true|^是的?|^开", False: "no|off|false|^不是?|^否|^关"}
_PRONOUNS = r"it|its|them|their|him|his|her|(?:that|this)(?: one)?|the same one|[它他她]们?|[那这]个"
_NUMBER_START = r"(?=[ -~¥£€零一二两三四五六七八九十半第它那这])"
_LEAD_IN = (
    r"(?i)^(?:(?:it'?s|it is|that'?s|i'?m|i am|i live|in|at|for|use|try|i mean|i meant)\b\W*|我?[是在])+"
)


@lru_cache(maxsize=512)
def compiled(pattern: str, numbers: frozenset[str] = frozenset()) -> re.Pattern[str]:
    """`numbers` are the arguments that take one, which tells where 杭州 ends in 杭州400元."""
    pieces = _PIECE.findall(clean(pattern))
    if sum(piece == "*" or piece[0] == "{" for piece in pieces) > MAX_WILDCARDS:
        raise EdgeAgentError(
            f"The pattern {pattern!r} has over {MAX_WILDCARDS} wildcards and arguments. Split it."
        )
    try:
        return re.compile("".join(_translated(p, numbers) for p in pieces) + " ?", re.IGNORECASE | re.ASCII)
    except re.error as error:
        raise EdgeAgentError(
            f"The pattern {pattern!r} cannot be read: {error.msg}. Check its brackets."
        ) from error


def _translated(piece: str, numbers: frozenset[str]) -> str:
    if piece in _SYNTAX:
        return _SYNTAX[piece]
    if piece[0] == "{" and (name := piece[1:-1]):
        # An argument neither starts nor ends inside a word or a code such as A-17.
        edge = r"(?:(?<![\w-])|(?![\w-]))"
        return f" ?{edge}{_NUMBER_START * (name in numbers)}(?P<{name}>\\S.*?){edge}"
    return rf" ?\b{re.escape(piece)}\b" if piece.isascii() and piece.isalnum() else f" ?{re.escape(piece)}"


def match(rule: Rule, tool: Tool, text: str) -> Call | None:
    if len(text) > MAX_PATTERN_TEXT:
        return None
    properties = tool.parameters.get("properties", {})
    numbers = frozenset(
        name for name, item in properties.items() if item.get("type") in ("integer", "number")
    )
    spellings = dict.fromkeys((without_courtesy(text), text.rstrip(" ?!.。")))
    for pattern in rule.patterns:
        for found in filter(None, map(compiled(pattern, numbers).fullmatch, spellings)):
            args = {
                name: value_in(words, name, properties.get(name, {}))
                for name, words in found.groupdict().items()
                # Neither "it" nor the "order" of "cancel my order" is an order_id.
                if words and not is_pronoun(words) and words.lower() != as_words(name).split()[0]
            }
            if None not in args.values():
                return Call(tool.name, rule.args | args)
    return None


def without_courtesy(text: str) -> str:
    return re.sub(_COURTESY, "", text)


def is_pronoun(value: object) -> bool:
    """Whether an argument only points at something, as "it" does. "IT" is a name."""
    return isinstance(value, str) and bool(re.fullmatch(_PRONOUNS, value))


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
