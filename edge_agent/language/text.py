"""Cleaning and measuring what users write."""

import re
import unicodedata

from edge_agent.types import Language

MAX_QUESTION_CHARS = 2000
HAN = "\u3400-\u9fff"

_MARKUP = re.compile(r"(?i)<\s*(/?\s*(?:think|action|answer|observation)\s*|\|[^<>|]{1,40}\|)>")
_TERM = re.compile(r"[a-z]+|\d+|[^\x00-\x7f\W]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ating|ated|ates?|ions?|ing|ies|ed|es|(?<!s)s|ly|y|e)$")
_STOP_WORDS = frozenset(
    """a about all also am an and any are as at be been but by can could did do does for from get give given
    had has have he her his how i if in into is it its just know let like me much my need of on or our out
    please s she should show so some t tell than that the their them then there these they this to up us use
    using want was we were what whats when where which who why will with would you your""".split()  # noqa: SIM905
)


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
    """Chinese, unless the characters are only a name inside an English sentence."""
    characters = sum(map(is_han, text))
    words = re.findall(r"[a-z]+", text.lower())
    is_english_frame = any(word in _STOP_WORDS for word in words) and 2 * len(words) >= characters
    return "zh" if characters and not is_english_frame else "en"


def terms(text: str) -> list[str]:
    """What to match texts by: stems of English content words, and pairs of Chinese characters."""
    found: list[str] = []
    for word in _TERM.findall(_CAMEL_HUMP.sub(" ", text).lower()):
        if is_han(word[0]):
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        elif word not in _STOP_WORDS:
            found.append(_SUFFIX.sub("", word))
    return found


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def as_words(name: str) -> str:
    """soil_moisture and soilMoisture both read "soil moisture"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", name).lower().split()) or name
