"""The values that an argument may take: stretches of the request, its numbers, or the schema's options."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import as_words, terms
from edge_agent.llm.spelling import Speller, Tokens, calm
from edge_agent.tools.glossary import with_english
from edge_agent.types import JsonObject

_MENTIONED = 2.5
_FRACTION = re.compile(r"decimal|fraction|\b0 (?:and|to) 1\b|\b0-1\b|\b0\.\d")
_RATE = re.compile(r"rate|probab|yield|return|proportion|alpha|confidence|significance")
_PREFIXES = {"M": 6, "k": 3, "c": -2, "m": -3, "μ": -6, "u": -6, "n": -9, "p": -12}
_BASE_UNITS = {"m": "met(?:er|re)", "g": "gram", "s": "second", "L": "lit(?:er|re)", "l": "lit(?:er|re)"}
_BASE_UNITS |= {"A": "amp", "V": "volt", "W": "watt", "F": "farad", "H": "henr", "Hz": "hertz", "J": "joule"}
_PREFIXED = re.compile(rf" ?([{''.join(_PREFIXES)}])({'|'.join(_BASE_UNITS)})(?![\w/^²³])")


class Candidate(NamedTuple):
    tokens: Tokens
    value: Any
    source: int = -1
    """Which text it was copied from, 0 being the question. -1: from the schema."""
    start: int = 0
    end: int = 0
    leaning: float = 0.0
    """In logits: how much the question's own words speak for a value that is not copied from it."""


class Candidates:
    """The candidates of one prompt. `sources` starts with the question."""

    def __init__(self, speller: Speller, sources: Sequence[str]) -> None:
        self._speller = speller
        self._sources = sources
        self._spans: dict[int, list[Candidate]] = {}

    def of(self, name: str, schema: JsonObject, required: bool) -> list[Candidate]:
        phrase = self._speller.phrase
        if "enum" in schema:
            names = {as_words(str(option)): option for option in schema["enum"] if option != ""}
            return [
                Candidate(phrase(words), option, leaning=self._mentioned(words))
                for words, option in names.items()
            ]
        kind = schema.get("type")
        if kind == "boolean":
            leaning = max(map(self._mentioned, as_words(name).split()))
            return [
                Candidate(phrase("yes"), True, leaning=leaning),
                Candidate(phrase("no"), False, leaning=leaning),
            ]
        if kind in ("object", "array"):
            return []
        # An optional argument comes from the question alone: yesterday's "tomorrow" must not linger.
        sources = range(len(self._sources) if required else 1)
        if kind in ("integer", "number"):
            return [found for source in sources for found in self._numbers(source, name, schema)]
        return [found for source in sources for found in self._stretches(source)]

    @cached_property
    def _asked(self) -> set[str]:
        return set(terms(with_english(self._sources[0])))

    def _mentioned(self, words: str) -> float:
        return _MENTIONED if (named := set(terms(words))) and named <= self._asked else 0.0

    def _stretches(self, source: int) -> list[Candidate]:
        if source not in self._spans:
            text = self._sources[source]
            self._spans[source] = [
                Candidate(tokens, text[start:end], source, start, end)
                for tokens, start, end in self._speller.spans(calm(text))
            ]
        return self._spans[source]

    def _numbers(self, source: int, name: str, schema: JsonObject) -> list[Candidate]:
        text, found = calm(self._sources[source]), []
        for numeral in find_numerals(text):
            value = numeral.value
            if numeral.percent and _wants_fraction(name, schema):
                value = round(value / 100, 12)
            if power := _prefix_power(text[numeral.end :], schema.get("description", "")):
                value = value * 10**power if power > 0 else float(f"{value:f}e{power}")
            if schema["type"] == "number" or isinstance(value, int):
                tokens = self._speller.phrase(text[numeral.start : numeral.end])
                found.append(Candidate(tokens, value, source, numeral.start, numeral.end))
        return found


def _wants_fraction(name: str, schema: JsonObject) -> bool:
    """Whether 5% should be passed as 0.05."""
    about = f"{name} {schema.get('description', '')}".lower()
    says_percent = "percent" in about or "%" in about or "pct" in about
    is_rate = bool(_RATE.search(name.lower())) and not says_percent
    return schema["type"] == "number" and (bool(_FRACTION.search(about)) or is_rate)


def _prefix_power(rest: str, description: str) -> int:
    """The power of ten that takes "250 ml" to an argument that is described as in litres."""
    unit = _PREFIXED.match(rest)
    return _PREFIXES[unit[1]] if unit and re.search(rf"(?i)\bin {_BASE_UNITS[unit[2]]}", description) else 0
