"""Matching a question to a `Rule`'s sentence patterns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from edge_agent.language import all_words, phrases
from edge_agent.language.clause import Stretch
from edge_agent.language.text import as_words
from edge_agent.tools.automaton import WILDCARD, captures, program_of
from edge_agent.tools.pack import Rule
from edge_agent.tools.tool import Tool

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
    return {step for step in program_of(pattern).steps if isinstance(step, str)} - {WILDCARD}


def _sorted_out(found: list[tuple[str, Stretch]], text: str) -> RuleMatch:
    arguments, pointers, skipped = {}, {}, []
    for name, (start, end) in found:
        said = text[start:end].rstrip()
        stretch = (start + len(said) - len(said.lstrip()), start + len(said))
        if name == WILDCARD:
            skipped += [stretch] if said else []
        elif said in _listed("pronouns") or said.lower() == as_words(name).split()[0]:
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
