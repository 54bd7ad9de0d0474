"""Cleaning and measuring what users write."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from edge_agent.language.data import LANGUAGES, all_words, words
from edge_agent.types import Language

MAX_QUESTION_CHARS = 2000
HAN = "\u3400-\u9fff"

_MARKUP = re.compile(r"(?i)<\s*(/?\s*(?:think|action|answer|observation)\s*|\|[^<>|]{1,40}\|)>")
_TERM = re.compile(r"[a-z]+|\d+|[^\x00-\x7f\W]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def clean(text: str) -> str:
    """Fold full-width forms, drop invisible characters, and make tags and chat tokens inert."""
    if not (text.isascii() and text.isprintable()):
        folded = "".join(c if c in "²³" else unicodedata.normalize("NFKC", c) for c in text)
        visible = (c for c in folded if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
        text = unicodedata.normalize("NFC", "".join(visible)).replace("’", "'")
    return inert(" ".join(text.split()))


def inert(text: str) -> str:
    """Swap the brackets of protocol tags and chat tokens for look-alikes that nothing parses."""
    return _MARKUP.sub(r"‹\1›", text)


def is_han(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff"


def language_of(text: str) -> Language:
    """The language with most of the text. Its script alone is not enough for one that lists stop words."""
    lower = text.lower()
    if lower.isascii():  # Compiling another script's class of characters takes milliseconds.
        return LANGUAGES[0]

    def share(language: Language) -> tuple[int, int]:
        tables, stops = words(language, "text"), _stop_words(language)
        written = re.findall(tables["script"], lower)
        framing = sum(word in stops for word in written)
        return len(written) * tables["weight"] if framing or not stops else 0, framing

    return max(LANGUAGES, key=share)


def is_stop_word(word: str) -> bool:
    return any(word in _stop_words(language) for language in LANGUAGES)


@cache
def _stop_words(language: Language) -> frozenset[str]:
    return frozenset(words(language, "text").get("stop_words", "").split())


@cache
def _suffix() -> re.Pattern[str]:
    endings = "|".join(tables["suffixes"] for tables in all_words("text") if "suffixes" in tables)
    return re.compile(rf"(?<=\w{{3}})(?:{endings})$")


def terms(text: str) -> list[str]:
    """What to match texts by: stems of English content words, and pairs of Chinese characters."""
    found: list[str] = []
    for word in _TERM.findall(_CAMEL_HUMP.sub(" ", text).lower()):
        if is_han(word[0]):
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        elif not is_stop_word(word):
            found.append(_suffix().sub("", word))
    return found


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def as_words(name: str) -> str:
    """soil_moisture and soilMoisture both read "soil moisture"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", name).lower().split()) or name


def joined(sentences: Iterable[str]) -> str:
    """Each sentence once, with no space after a Chinese full stop."""
    return " ".join(filter(None, dict.fromkeys(sentences))).replace("。 ", "。")
