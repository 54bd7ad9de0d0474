"""Reducing the ways to write a name to one key."""

import re
import unicodedata

from edge_agent.language.atoms import simplified
from edge_agent.language.text import is_han

_WORD = re.compile(r"[^\W_]+")
_SHORT_FORMS = {"saint": "st", "sainte": "ste", "sankt": "st", "mount": "mt", "fort": "ft"}
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ə": "a", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("ʻʼʾʿ", "")
)
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"


def has_han(text: str) -> bool:
    return not text.isascii() and any(map(is_han, text))


def key_of(name: str) -> str:
    """The name without case, accents, spaces or punctuation: "St. Étienne" and "saint-etienne" agree."""
    name = name.casefold()
    if not name.isascii():
        letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        name = simplified("".join(letters).casefold().translate(_PLAIN_LETTERS))
    return "".join([_SHORT_FORMS.get(word, word) for word in _WORD.findall(name.replace("&", " and "))])


def slips(key: str) -> set[str]:
    """Every key that is one dropped, added, changed or swapped letter away."""
    found: set[str] = set()
    for cut in range(len(key) + 1):
        head, tail = key[:cut], key[cut:]
        found.update((head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]))
        found.update(head + letter + rest for letter in _ALPHABET for rest in (tail, tail[1:]))
    return found - {key}


def outline(key: str) -> str:
    """The key with its vowels and doubled letters blurred, which is where long names get misspelt."""
    return re.sub(r"(.)\1+", r"\1", re.sub("[aeiouy]", "a", key))
