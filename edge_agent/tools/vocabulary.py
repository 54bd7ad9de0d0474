"""Finding the phrases of `language/*/requests.toml` in a text. A request may mix languages."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from string import ascii_lowercase, ascii_uppercase, digits

from edge_agent.language import all_words, phrases
from edge_agent.language.clause import Stretch
from edge_agent.language.text import as_words

PUNCTUATION = " ,.;:!?。、…—–-"
_LETTERS = frozenset(ascii_lowercase + digits + "'")
_LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)
_WORD_EDGE, _WORD_END = re.compile(r"\b", re.ASCII), re.compile(r"\b(?!')", re.ASCII)


@cache
def listed(*kinds: str) -> frozenset[str]:
    tables = all_words("requests")
    return frozenset(phrase for table in tables for kind in kinds for phrase in phrases(table.get(kind, "")))


@lru_cache(maxsize=512)
def any_of(said: frozenset[str]) -> re.Pattern[str]:
    """Matches the longest of these phrases, but never part of a word in an alphabet."""

    def whole(phrase: str) -> str:
        opens, closes = phrase[0] in _LETTERS, phrase[-1] in _LETTERS
        return _WORD_EDGE.pattern * opens + re.escape(phrase) + _WORD_END.pattern * closes

    longest_first = sorted(said, key=lambda phrase: (-len(phrase), phrase))
    return re.compile("|".join(map(whole, longest_first)) or "(?!)", re.IGNORECASE | re.ASCII)


def find(text: str, *kinds: str, within: Stretch | None = None) -> list[Stretch]:
    """From left to right, the longest phrases that do not overlap."""
    at, end = within or (0, len(text))
    lowered, by_initial, found = _lowered(text)[:end], _by_initial(kinds), []
    for start, initial in enumerate(lowered[at:], at):
        if initial in by_initial and start >= at and (phrase := _longest(lowered, start, by_initial)):
            at = start + len(phrase)
            found += [(start, at)] if phrase in listed(*kinds) else []
    return found


def opening(text: str, *kinds: str, at: int = 0) -> int | None:
    """Where the phrase that starts `at` ends, if one does."""
    phrase = _longest(_lowered(text), at, _by_initial(kinds))
    return at + len(phrase) if phrase in listed(*kinds) else None


def _longest(lowered: str, start: int, by_initial: Mapping[str, tuple[str, ...]]) -> str:
    """What `any_of` would match here, or "". Compiling the lists would cost each command 40 ms."""
    candidates = by_initial.get(lowered[start : start + 1], ())
    if lowered.startswith(candidates, start) and not _is_inside_word(lowered, start):
        for phrase in candidates:
            if lowered.startswith(phrase, start) and _may_end(lowered, start + len(phrase)):
                return phrase
    return ""


def _is_inside_word(lowered: str, at: int) -> bool:
    return lowered[at] in _LETTERS and not _WORD_EDGE.match(lowered, at)


def _may_end(lowered: str, at: int) -> bool:
    return lowered[at - 1] not in _LETTERS or bool(_WORD_END.match(lowered, at))


@cache
def _by_initial(kinds: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The longest first. A mask is a longer phrase that hides those in it."""
    said = sorted(listed(*kinds, *(f"{kind}_masks" for kind in kinds)), key=lambda one: (one[0], -len(one)))
    return {initial: tuple(group) for initial, group in groupby(said, key=itemgetter(0))}


@lru_cache(maxsize=64)
def _lowered(text: str) -> str:
    """ASCII only, so that offsets hold."""
    return text.translate(_LOWER_CASE)


def skip(text: str, *kinds: str, at: int = 0) -> int:
    """The first position from `at` that is neither punctuation nor one of these phrases."""
    while at < len(text):
        if text[at] in PUNCTUATION:
            at += 1
        elif end := opening(text, *kinds, at=at):
            at = end
        else:
            break
    return at


def is_only(text: str, *kinds: str) -> bool:
    return skip(text, *kinds) == len(text)


def blanked(text: str, stretches: Iterable[Stretch]) -> str:
    """With spaces for these stretches, so that offsets still hold."""
    characters = list(text)
    for start, end in stretches:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def without(text: str, *kinds: str) -> str:
    return blanked(text, find(text, *kinds))


def is_named(name: str, *kinds: str) -> bool:
    """Whether a word of a tool's or an argument's name is of these kinds."""
    return not listed(*kinds).isdisjoint(as_words(name).split())
