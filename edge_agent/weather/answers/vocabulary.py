"""Splitting a question into the words that the tables in `data/` know, and those they do not."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from edge_agent.base.prepared import prepared
from edge_agent.types import JsonObject, Language
from edge_agent.weather.places import simplified

Span = tuple[int, int]
DATA = Path(__file__).parent / "data"
TOPIC_KINDS = frozenset({"sure", "likely", "faint", "more", "most", "chore"})

_LETTER = r"[^\W\d\u3400-\u9fff]"
_TOKEN = rf"[a-z]+(?:'[a-z]+)?(?!{_LETTER})|\d+(?:\.\d+)?|{_LETTER}+|\w"
_ASCII_TOKEN = _TOKEN.replace(_LETTER, "[a-z_]")
# 冷不冷 and 有没有 ask; they do not deny.
_A_NOT_A = r"(..?)[不没](?=\1)"


class Word(NamedTuple):
    kind: str
    """A table of the vocabulary, or `number`, `unknown`, `place`, `time`, `limit`, `chore` or `aside`."""
    name: str
    """The key within that table; for an unknown word or a number, the word."""
    start: int
    end: int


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
    return list(_scan(text, language, tuple(places), tuple(times)))


@lru_cache(4)  # The rule looks for a cue in the same words that are then heard.
def _scan(text: str, language: Language, places: tuple[Span, ...], times: tuple[Span, ...]) -> list[Word]:
    folded = fold(text, language)
    if language == "zh":
        folded = re.sub(_A_NOT_A, lambda match: "吗" * len(match[0]), folded)
    fixed = [Word("place", "", *span) for span in places] + [Word("time", "", *span) for span in times]
    words: list[Word] = []
    position = 0
    for word in sorted(fixed, key=lambda word: word.start):
        words += [*_match(folded, position, word.start, language), word]
        position = max(position, word.end)
    return [*words, *_match(folded, position, len(folded), language)]


def _tokens(text: str) -> re.Pattern[str]:
    """A range of Chinese characters takes milliseconds to compile, which most English can do without."""
    return re.compile(_ASCII_TOKEN if text.isascii() else _TOKEN)


def _match(folded: str, start: int, end: int, language: Language) -> Iterator[Word]:
    phrases, prefixes = _phrases(language)
    matches = list(_tokens(folded).finditer(folded, start, end))
    # "We're" keeps its apostrophe, or it would put the question in the past.
    tokens = [match[0] if match[0] == "we're" else match[0].replace("'", "") for match in matches]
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
    return prepared(DATA / f"words.{language}.toml", _index)


def _index(tables: JsonObject) -> tuple[dict[str, tuple[str, str]], set[str]]:
    """Each phrase's table and key, and every run of tokens that a longer phrase begins with."""
    phrases: dict[str, tuple[str, str]] = {}
    prefixes: set[str] = set()
    for kind, table in tables.items():
        for name, listed in table.items():
            meaning = kind, name
            for phrase in listed.split(","):
                tokens = _tokens(phrase).findall(phrase)
                phrases.setdefault(" ".join(tokens), meaning)
                prefixes.update(" ".join(tokens[:count]) for count in range(1, len(tokens)))
    return phrases, prefixes
