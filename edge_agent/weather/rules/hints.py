"""The closed classes of words that narrow a weather question, whoever read it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from edge_agent.language.clause import Clause, Stretch
from edge_agent.weather.rules.question import Heard
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, WeatherWord, scan

_ALSO_FROM_BACKGROUND = frozenset({"ground", "mud", "lying", "there"})
_PART_OF_TIMES = ("now", "ahead", "day", "either")
_SETTLING = {"rain": {"ceased"}, "snow": {"ceased", "thaw"}, "coat": {"enough"}}
"""Beside these subjects and jobs, such a hint itself says which way the yes goes."""


def units_of(heard: Heard) -> list[str]:
    return [word.name for word in scan(heard.folded, kinds=("unit",)) if word.kind == "unit"]


def hints_of(
    heard: Heard, clause: Clause, places: Sequence[Stretch], times: Sequence[Stretch], *, is_sure: bool
) -> list[str]:
    named = [WeatherWord("place", "", *span) for span in places]
    named = sorted([*named, *(WeatherWord("time", "", *span) for span in times)], key=lambda word: word.start)
    hints = dict.fromkeys(
        "versus" if word.name == "than" and not _names_only_the_other(heard, word, named) else word.name
        for word in _hint_words(heard, clause, named)
    )
    untrue = {"none", "future", *(("past", "present") if hints.keys() & {"future", "now", "ceased"} else ())}
    if clause.role != "call":  # A guard against "under 3 degrees" must act on the coldest hour.
        untrue.add("ceiling")
    topics = heard.names(*TOPIC_KINDS)
    derived = {
        "now": "ceased" in hints and "now" not in hints,
        # "Oslo today and Bergen tomorrow" is two look-ups, not four.
        "paired": len(named) >= 4 and all(one.kind != other.kind for one, other in pairwise(named)),
        "polar": clause.options.get("ask") == "chance" and heard.is_polar,
        "advice": "activity" in clause.options and (heard.asks_with("suit") or "may" in heard.frames),
        "unsure": not is_sure and not hints.keys() & _SETTLING.get(_topic(clause), set()),
        "guessed_job": not is_sure and "activity" in clause.options and _topic(clause) not in topics,
    }
    return [hint for hint in hints if hint not in untrue] + [hint for hint, holds in derived.items() if holds]


def _topic(clause: Clause) -> str:
    return str(clause.options.get("activity") or clause.options.get("subject"))


def _hint_words(heard: Heard, clause: Clause, named: Sequence[WeatherWord]) -> Iterator[WeatherWord]:
    """The tense, and most else, is that of the question and not of its background."""
    anywhere = set(_ALSO_FROM_BACKGROUND)
    anywhere |= {"here"} if clause.options.get("ask") == "which" else set()  # "Oslo or here, which is …"
    anywhere |= {"gusts"} if "threshold" in clause.words else set()
    places, times = ([word for word in named if word.kind == kind] for kind in ("place", "time"))
    for word in scan(heard.folded, places, ("hint",)):
        is_in_reach = word.overlaps(*heard.asking) or word.name in anywhere
        is_of_a_time = word.name in _PART_OF_TIMES and any(word.overlaps(one.start, one.end) for one in times)
        if word.kind == "hint" and is_in_reach and not is_of_a_time:
            yield word


def _names_only_the_other(heard: Heard, than: WeatherWord, named: Sequence[WeatherWord]) -> bool:
    """As in "Is it colder than yesterday?", where what is compared goes without saying."""
    if any(word.name == "here" and word.start >= than.end for word in heard.words):
        return False
    after = next((word for word in named if word.start >= than.end), None)
    return after is not None and not any(word.kind == after.kind and word.end <= than.start for word in named)
