"""Finding the places, times and threshold in a question. The rule and the tool hear it the same way."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge_agent.tools.tool import Context
from edge_agent.types import Language
from edge_agent.weather.answers.asked import SUN, roles_of
from edge_agent.weather.answers.limits import Limit, find_limit
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS, Span, Word, scan
from edge_agent.weather.places import Found, is_here
from edge_agent.weather.station import Station
from edge_agent.weather.times import find_times


@dataclass(frozen=True)
class Heard:
    question: str
    words: Sequence[Word]
    limit: Limit | None

    def spans(self, kind: str) -> list[Span]:
        return [(word.start, word.end) for word in self.words if word.kind == kind]

    def texts(self, kind: str) -> list[str]:
        return list(dict.fromkeys(self.question[start:end] for start, end in self.spans(kind)))

    @property
    def roles(self) -> set[str]:
        return roles_of(self.words)

    @property
    def is_fragment(self) -> bool:
        """Whether it only makes sense after another question: "And Sunday?", 那上海呢."""
        return "follow" in self.roles or not any(word.kind in TOPIC_KINDS for word in self.words)


def hear(context: Context) -> Heard:
    question, language = context.question, context.language
    station = Station.of(context.settings)
    limit, (start, end) = find_limit(question, language) or (None, (0, 0))
    text = question[:start] + " " * (end - start) + question[end:]
    plain = scan(text, language)
    times = [span for span in find_times(text) if _is_time(span, plain)]
    spotted = station.places.spot(text, skip=times, own=station.saved())
    places = [span for span in spotted if _is_place(span, plain, text, station)]
    words = scan(text, language, places, times)
    if limit:
        words = sorted([*words, Word("limit", "", start, end)], key=lambda word: word.start)
    return Heard(question, words, limit)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def is_ordinary(text: str, language: Language) -> bool:
    """Whether `text` holds only words of the vocabulary, and so no name."""
    return all(word.kind not in ("unknown", "number") for word in scan(text, language))


def _is_time(span: Span, words: Sequence[Word]) -> bool:
    """Not "now", nor the "sunset" of "When is sunset?", which is the topic."""
    inside = [word for word in words if overlap(span, (word.start, word.end))]
    if all(word.name in ("now", "at", "the") for word in inside):
        return False
    others = [word for word in words if word.kind in ("sure", "likely") and word not in inside]
    return bool(others) or not all(word.name in SUN for word in inside)


def _is_place(span: Span, words: Sequence[Word], text: str, station: Station) -> bool:
    """Not "here", nor words that the vocabulary knows and the index does not, such as "flip flops"."""
    name = text[span[0] : span[1]]
    inside = [word for word in words if overlap(span, (word.start, word.end))]
    if is_here(name):
        return False
    if any(word.kind in ("unknown", "number") for word in inside):
        return True
    found = station.locate(name)
    is_piece = len(inside) == 1 and (inside[0].start, inside[0].end) != span
    return isinstance(found, Found) and (found.via == "own" or (found.via != "typo" and not is_piece))
