"""Finding the phrases of `language/*/requests.toml` in a text. A request may mix languages."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from edge_agent.language import all_words, phrases
from edge_agent.language.clause import Stretch
from edge_agent.language.text import as_words

PUNCTUATION = " ,.;:!?。、…—–-"
_LETTER = "[a-z0-9']"


@cache
def listed(*kinds: str) -> frozenset[str]:
    tables = all_words("requests")
    return frozenset(phrase for table in tables for kind in kinds for phrase in phrases(table.get(kind, "")))


@lru_cache(maxsize=512)
def any_of(said: frozenset[str]) -> re.Pattern[str]:
    """Matches the longest of these phrases, but never part of a word in an alphabet."""

    def whole(phrase: str) -> str:
        ends = (re.fullmatch(_LETTER, character) for character in (phrase[0], phrase[-1]))
        opens, closes = map(bool, ends)
        return rf"\b{re.escape(phrase)}" * opens + re.escape(phrase) * (not opens) + r"\b(?!')" * closes

    longest_first = sorted(said, key=lambda phrase: (-len(phrase), phrase))
    return re.compile("|".join(map(whole, longest_first)) or "(?!)", re.IGNORECASE | re.ASCII)


@cache
def _pattern(kinds: tuple[str, ...]) -> re.Pattern[str]:
    return any_of(listed(*kinds, *(f"{kind}_masks" for kind in kinds)))


def find(text: str, *kinds: str, within: Stretch | None = None) -> list[Stretch]:
    found = _pattern(kinds).finditer(text, *(within or (0, len(text))))
    return [match.span() for match in found if match[0].lower() in listed(*kinds)]


def opening(text: str, *kinds: str, at: int = 0) -> int | None:
    """Where the phrase that starts `at` ends, if one does."""
    match = _pattern(kinds).match(text, at)
    return match.end() if match and match[0].lower() in listed(*kinds) else None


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
