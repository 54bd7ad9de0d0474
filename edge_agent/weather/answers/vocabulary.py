"""Splitting a question into the words that the tables in `data/` know, and those they do not."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from edge_agent.types import JsonObject, Language
from edge_agent.weather.places import simplified

Span = tuple[int, int]
TOPIC_KINDS = frozenset({"sure", "likely", "faint", "more", "most"})

_TOKEN = re.compile(
    r"[a-z]+(?:'[a-z]+)?(?![^\W\d\u3400-\u9fff])|\d+(?:\.\d+)?|[\u3400-\u9fff]|[^\W\d\u3400-\u9fff]+"
)
# 冷不冷 and 有没有 ask; they do not deny.
_A_NOT_A = re.compile(r"(..?)[不没](?=\1)")


class Word(NamedTuple):
    kind: str
    """A table of the vocabulary, or `number`, `unknown`, `place` or `time`."""
    name: str
    """The key within that table; for an unknown word or a number, the word."""
    start: int
    end: int


def load(name: str, language: Language) -> JsonObject:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.{language}.toml").read_text("utf-8"))


def fold(text: str, language: Language) -> str:
    """Lower case and simplified characters, with every offset unchanged."""
    lower = text.lower()
    if len(lower) != len(text):
        lower = "".join(char.lower()[0] for char in text)
    return simplified(lower) if language == "zh" else lower


def scan(
    text: str, language: Language, places: Sequence[Span] = (), times: Sequence[Span] = ()
) -> list[Word]:
    """The words of `text` in order; each given span stands as one word."""
    folded = fold(text, language)
    if language == "zh":
        folded = _A_NOT_A.sub(lambda match: "吗" * len(match[0]), folded)
    fixed = [Word("place", "", *span) for span in places] + [Word("time", "", *span) for span in times]
    words: list[Word] = []
    position = 0
    for word in sorted(fixed, key=lambda word: word.start):
        words += [*_match(folded, position, word.start, language), word]
        position = max(position, word.end)
    return [*words, *_match(folded, position, len(folded), language)]


def _match(folded: str, start: int, end: int, language: Language) -> Iterator[Word]:
    phrases, prefixes = _phrases(language)
    matches = list(_TOKEN.finditer(folded, start, end))
    tokens = [match[0].replace("'", "") for match in matches]
    first = 0
    while first < len(tokens):
        phrase = tokens[first]
        meaning = phrases.get(phrase) or phrases.get(matches[first][0].removesuffix("'s"))
        last = reach = first
        while phrase in prefixes and (reach := reach + 1) < len(tokens):
            phrase += " " + tokens[reach]
            if phrase in phrases:
                meaning, last = phrases[phrase], reach
        kind, name = meaning or ("number" if tokens[first][0].isdecimal() else "unknown", tokens[first])
        yield Word(kind, name, matches[first].start(), matches[last].end())
        first = last + 1


@cache
def _phrases(language: Language) -> tuple[dict[str, tuple[str, str]], set[str]]:
    """Each phrase's table and key, and every run of tokens that a longer phrase begins with."""
    phrases: dict[str, tuple[str, str]] = {}
    prefixes: set[str] = set()
    for kind, table in load("words", language).items():
        for name, listed in table.items():
            meaning = kind, name
            for phrase in listed.split(","):
                tokens = _TOKEN.findall(phrase)
                phrases.setdefault(" ".join(tokens), meaning)
                prefixes.update(" ".join(tokens[:count]) for count in range(1, len(tokens)))
    return phrases, prefixes
