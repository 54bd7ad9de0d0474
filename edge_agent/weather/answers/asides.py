"""Setting aside a remark made before the question: "I don't have a car, will it rain?" denies no rain."""

import re
from collections.abc import Sequence

from edge_agent.weather.answers.topics import ACTIVITIES
from edge_agent.weather.answers.vocabulary import Word

_ASKING = frozenset({"polar", "open", "when", "which", "quantity", "suit", "past", "contraction"})
_SETTING = frozenset({"here", "now", "there", "follow", "order", "deliver", "subject"})
_NAMING = r"(?:name is|name's|call me|我叫|我是) ?$"
_LIVING = r"(?:(?:live|living|based) in|住在) ?$"


def with_asides(words: Sequence[Word], folded: str) -> list[Word]:
    """The remark still lends the question a place, a time or an activity that it lacks."""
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
