"""Splitting a question into the words that `words.*.toml` know, and those they do not."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from edge_agent.base.files import read_toml
from edge_agent.language import LANGUAGES, phrases
from edge_agent.types import JsonObject, Language

TOPIC_KINDS = ("sure", "likely", "faint", "job", "more", "most")
MAIN_KINDS = (*TOPIC_KINDS, "unit", "role", "elsewhere")
VAGUE = frozenset({"general", "nice", "bad", "high", "low", "temperature"})
"""Subjects that give way to any other."""

_LETTER = r"[^\W\d\u3400-\u9fff]"
_TOKEN = re.compile(rf"[a-z]+(?:'[a-z]+)?(?!{_LETTER})|\d+(?:\.\d+)?|{_LETTER}+|\w")


class WeatherWord(NamedTuple):
    kind: str
    """A table of the vocabulary, or `number`, `unknown`, `place`, `time`, `threshold` or `length`."""
    name: str
    """The key within that table; for an unknown word or a number, the word."""
    start: int
    end: int

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


@cache
def tables(language: Language) -> JsonObject:
    return read_toml(Path(__file__).with_name(f"words.{language}.toml"))


@cache
def spellings(name: str) -> tuple[str, ...]:
    """The very words that a rule looks for, where others of the same meaning would not do."""
    return tuple(word for one in LANGUAGES for word in phrases(tables(one)["spellings"].get(name, "")))


def scan(
    folded: str, fixed: Sequence[WeatherWord] = (), kinds: tuple[str, ...] = MAIN_KINDS
) -> list[WeatherWord]:
    """The words in order. Each of `fixed` stands as it is."""
    (particle,) = spellings("question_particle")
    # The verb of 下不下雨 belongs to what follows it, but a hint, as in 雨大不大, to what comes before.
    pad = str.ljust if kinds == ("hint",) else str.rjust
    folded = _verb_not_verb().sub(lambda match: pad(match[1], len(match[0]), particle), folded)
    words: list[WeatherWord] = []
    position = 0
    for word in sorted(fixed, key=lambda word: word.start):
        words += [*_match(folded, position, word.start, kinds), word]
        position = max(position, word.end)
    return [*words, *_match(folded, position, len(folded), kinds)]


@cache
def _verb_not_verb() -> re.Pattern[str]:
    """冷不冷 and 有没有 ask; they do not deny."""
    return re.compile(rf"(..?)(?:{'|'.join(spellings('between_verbs'))})\1")


def _match(folded: str, start: int, end: int, kinds: tuple[str, ...]) -> Iterator[WeatherWord]:
    meanings, prefixes = _index(kinds)
    matches = list(_TOKEN.finditer(folded, start, end))
    tokens = [_plain(match[0]) for match in matches]
    first = 0
    while first < len(tokens):
        phrase = tokens[first]
        meaning = meanings.get(phrase) or meanings.get(matches[first][0].removesuffix("'s"))
        last = reach = first
        while phrase in prefixes and (reach := reach + 1) < len(tokens):
            phrase += " " + tokens[reach]
            if phrase in meanings:
                meaning, last = meanings[phrase], reach
        kind, name = meaning or ("number" if tokens[first][0].isdecimal() else "unknown", tokens[first])
        yield WeatherWord(kind, name, matches[first].start(), matches[last].end())
        first = last + 1


def _plain(token: str) -> str:
    """ "We're" keeps its apostrophe, or it would put the question in the past."""
    return token if token.endswith("'re") else token.replace("'", "")


@cache
def _index(kinds: tuple[str, ...]) -> tuple[dict[str, tuple[str, str]], set[str]]:
    """Each phrase's table and key, and every run of tokens that a longer phrase begins with."""
    meanings: dict[str, tuple[str, str]] = {}
    prefixes: set[str] = set()
    listed = ((kind, *item) for one in LANGUAGES for kind in kinds for item in tables(one)[kind].items())
    for kind, name, text in listed:
        for phrase in phrases(text):
            tokens = [_plain(token) for token in _TOKEN.findall(phrase)]
            meanings.setdefault(" ".join(tokens), (kind, name))
            prefixes.update(" ".join(tokens[:count]) for count in range(1, len(tokens)))
    return meanings, prefixes
