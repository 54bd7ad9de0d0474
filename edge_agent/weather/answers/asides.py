"""Words that their neighbours change: "I don't have a car, will it rain?" denies no rain."""

import re
from collections.abc import Sequence
from itertools import pairwise

from edge_agent.weather.answers.topics import ACTIVITIES, WARMTH
from edge_agent.weather.answers.vocabulary import Word

_ASKING = frozenset({"polar", "open", "when", "which", "quantity", "suit", "past", "contraction"})
_SETTING = frozenset({"here", "now", "there", "follow", "order", "deliver", "subject"})
_NAMING = r"(?:name is|name's|call me|我叫|我是) ?$"
_LIVING = r"(?:(?:live|living|based) in|住在) ?$"
_LIKENESS = r"\bas (?!well|soon|long|far)\w+ (?:\w+ ){0,3}as (?:it (?:is|was) )?(?:in |on )?$"
_HAN_LIKENESS = "(?:有|没|不如)$"
_DENIED = r"(?:\bnot (?:in |on |for )?|不是)$"
_RESTATED = r",|\bbut\b|是"
_HAILING = r"good (?:morning|afternoon|evening)\b|([一-鿿]{2})\1"
"""A greeting, or a wake word of the kind that is said twice."""


def with_likeness(words: Sequence[Word], folded: str) -> list[Word]:
    """Mark "as warm as today" and 有今天热 as comparisons, which have no word of their own."""
    for index, word in enumerate(words):
        if word.kind not in ("place", "time"):
            continue
        before = folded[: word.start]
        is_han = any(other.kind == word.kind for other in words[:index]) and any(
            other.name in WARMTH for other in words[index + 1 : index + 3]
        )
        if (is_han and re.search(_HAN_LIKENESS, before)) or (
            "as " in before and re.search(_LIKENESS, before)
        ):
            marks = [Word("role", name, word.start, word.start) for name in ("than", "equal")]
            return [*words[:index], *marks, *words[index:]]
    return list(words)


def _corrected(words: Sequence[Word], folded: str) -> list[Word]:
    """Without the Thursday of "not Thursday, Friday"."""
    named = [word for word in words if word.kind in ("place", "time")]
    for wrong, right in pairwise(named):
        denial = wrong.kind == right.kind and re.search(_DENIED, folded[: wrong.start])
        between = [word for word in words if wrong.end <= word.start < right.start]
        if denial and len(between) <= 2 and re.search(_RESTATED, folded[wrong.end : right.start]):
            return [
                word._replace(kind="aside", name="follow")
                if denial.start() <= word.start < right.start
                else word
                for word in words
            ]
    return list(words)


def with_asides(words: Sequence[Word], folded: str) -> list[Word]:
    """The remark still lends the question a place, a time or an activity that it lacks."""
    if hailing := re.match(_HAILING, folded):
        words = [
            word._replace(kind="aside", name="filler")
            if word.kind == "unknown" and word.end <= hailing.end()
            else word
            for word in words
        ]
    if any(word.name == "not" for word in words):
        words = _corrected(words, folded)
    start = _question_start(words, folded)
    asked = words[start:]
    topics = {word.name for word in asked if word.kind in ("sure", "likely", "chore")}
    if not (start and topics):
        return list(words)
    named = {word.kind for word in asked}
    is_comparison = any(word.name == "than" or word.kind in ("more", "most") for word in asked)

    def counts(word: Word) -> bool:
        if word.kind == "place":
            is_home = "place" in named and re.search(_LIVING, folded[: word.start])
            return not (is_home or re.search(_NAMING, folded[: word.start]))
        if word.kind == "time":
            return "time" not in named or is_comparison or word.start == words[0].start
        if word.kind in ("sure", "likely"):
            return topics == {"general"}
        return word.kind in ("unit", "limit", "chore") or word.name in _SETTING | ACTIVITIES

    aside = (word if counts(word) else word._replace(kind="aside", name="filler") for word in words[:start])
    return [*aside, *asked]


def _question_start(words: Sequence[Word], folded: str) -> int:
    """The first word of the first clause that asks. English asks with that word, Chinese with any."""
    start = 0
    for index, word in enumerate(words):
        if index and any(mark in folded[words[index - 1].end : word.start] for mark in ",.!;。"):
            start = index
        if word.kind == "role" and word.name in _ASKING and (index == start or folded[word.start] > "z"):
            return start
    return 0
