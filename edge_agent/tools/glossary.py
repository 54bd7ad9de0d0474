"""Other words for the English ones that owners name their tools with, for the rules and for replies."""

import re
from collections.abc import Iterator
from functools import cache

from edge_agent.language import LANGUAGES, all_words, phrases, words
from edge_agent.language.text import as_words
from edge_agent.tools.vocabulary import any_of
from edge_agent.types import Language


def with_english(text: str) -> str:
    """`text`, followed by the English for the words in it that the glossary has."""
    return " ".join(
        [text, *(english for word in known_words(text) for english in _meanings()[word[0].lower()])]
    )


def known_words(text: str) -> Iterator[re.Match[str]]:
    return _pattern(text.isascii()).finditer(text)


def spellings(name: str) -> list[str]:
    """What an option or a thing may be called."""
    english = as_words(name)
    forms = dict.fromkeys((english, english.removesuffix("s"), f"{english}s", f"{english}es"))
    return [*forms, *(word for language in LANGUAGES for word in _entry(english, language))]


def local_name(name: str, language: Language) -> str:
    """A name in the language if the glossary has all its words; else whole, as the owner wrote it."""
    rest, found = as_words(name).split(), []
    while rest:
        count = 2 if _entry(" ".join(rest[:2]), language) else 1
        found.append(next(iter(_entry(" ".join(rest[:count]), language)), " ".join(rest[:count])))
        rest = rest[count:]
    if not any(word.isascii() for word in found):
        return "".join(found)
    as_written = name if re.fullmatch(r"[A-Z][a-z]+|.* .*", name) else as_words(name)
    return str(words(language, "glossary")["untranslated"].format(as_written))


def _entry(english: str, language: Language) -> list[str]:
    entries = _entries(language)
    return entries.get(english) or entries.get(english.removesuffix("s"), [])


@cache
def _entries(language: Language) -> dict[str, list[str]]:
    pairs = (entry.split("=") for entry in phrases(words(language, "glossary")["entries"]))
    return {as_words(english): others.split("/") for english, others in pairs}


@cache
def _meanings() -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {
        m: [] for table in all_words("glossary") for m in phrases(table["masks"])
    }
    for language in LANGUAGES:
        for english, others in _entries(language).items():
            for word in others:
                meanings.setdefault(word, []).append(english)
    return meanings


@cache
def _pattern(only_ascii: bool) -> re.Pattern[str]:
    """An English request is spared compiling a thousand Chinese words."""
    return any_of(frozenset(word for word in _meanings() if word.isascii() or not only_ascii))
