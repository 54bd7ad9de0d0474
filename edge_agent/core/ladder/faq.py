"""The last rung: a fixed answer, matched by the words of its example questions."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from edge_agent.language.text import clean, terms
from edge_agent.tools.pack import Faq, Pack

_CLOSE_MATCH = 0.6
_LOOSE_MATCH = 0.2


def best_entry(packs: Iterable[Pack], question: str, *, static: bool) -> Faq | None:
    """With tools at hand only a close match will do; at level 3 anything near beats nothing."""
    entries = [entry for pack in packs for entry in pack.faq if static or not entry.fallback]
    scored = (
        (_likeness(question, example), -n) for n, entry in enumerate(entries) for example in entry.questions
    )
    score, index = max(scored, default=(0.0, 0))
    return entries[-index] if score >= (_LOOSE_MATCH if static else _CLOSE_MATCH) else None


def _likeness(question: str, example: str) -> float:
    (asked, asked_words), (known, known_words) = _features(question), _features(example)
    if not known or not asked:  # "What can you do?" is all small words.
        overlap = len(asked_words & known_words) / max(len(asked_words | known_words), 1)
        return overlap if overlap >= _CLOSE_MATCH else 0.0
    shared = len(asked & known)
    return shared / len(known) * math.sqrt(shared / len(asked))


@lru_cache(maxsize=1024)
def _features(text: str) -> tuple[frozenset[str], frozenset[str]]:
    cleaned = clean(text)
    return frozenset(terms(cleaned)), frozenset(re.findall(r"\w+", cleaned.lower()))
