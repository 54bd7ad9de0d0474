"""Telling that a request is in a language that has no words here."""

import re
import tomllib
from functools import cache
from pathlib import Path

from edge_agent.language.data import all_words
from edge_agent.language.text import is_stop_word

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


def is_foreign(text: str) -> bool:
    """True only on evidence: another script, or another language's small words. Names give none."""
    written = _WORD.findall(text)
    weights = _weights()
    # Capitals after the first word mark a name, such as Rio de Janeiro, unless all is in capitals.
    plain = [w.lower() for n, w in enumerate(written) if n == 0 or w.islower() or text.isupper()]
    known = sum(is_stop_word(word) and word not in weights for word in plain)
    score = sum(weights.get(word, 0) for word in set(plain) if not is_stop_word(word))
    return (score >= 1 and score > known and _is_more_than_names(plain)) or _is_other_script(text, known)


def _is_more_than_names(plain: list[str]) -> bool:
    return any(_weights().get(word) == 1 for word in plain) or sum(word in _weights() for word in plain) > 2


def _is_other_script(text: str, known: int) -> bool:
    letters = "".join(filter(str.isalpha, text.lower()))
    others = re.sub("|".join(tables["script"] for tables in all_words("text")), "", letters)
    count = sum(letter > "\u036f" and not "\u1e00" <= letter <= "\u1eff" for letter in others)
    # Japanese shares its other characters with Chinese, so a quarter is enough.
    return not known and count >= 2 and 4 * count >= len(letters) and count > sum(map(str.isascii, letters))


@cache
def _weights() -> dict[str, float]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return dict.fromkeys(tables["words"].split(), 1.0) | dict.fromkeys(tables["shared"].split(), 0.5)
