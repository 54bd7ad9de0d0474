"""Finding the places, times and threshold in a question. The rule and the tool hear it the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from edge_agent.tools.tool import Context
from edge_agent.weather.answers.limits import Limit, find_limit
from edge_agent.weather.answers.topics import GARMENTS, SUN
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS, Span, Word, fold, scan
from edge_agent.weather.places import Found, is_here
from edge_agent.weather.station import Station
from edge_agent.weather.times import find_times


@dataclass(frozen=True)
class Heard:
    question: str
    folded: str
    words: Sequence[Word]
    limit: Limit | None

    def spans(self, kind: str) -> list[Span]:
        return [(word.start, word.end) for word in self.words if word.kind == kind]

    def texts(self, kind: str) -> list[str]:
        return list(dict.fromkeys(self.question[start:end] for start, end in self.spans(kind)))

    def text(self, word: Word) -> str:
        return self.folded[word.start : word.end]

    @cached_property
    def roles(self) -> frozenset[str]:
        return frozenset(word.name for word in self.words if word.kind == "role")

    @cached_property
    def is_fragment(self) -> bool:
        """Whether it only makes sense after another question: "And Sunday?", 那上海呢."""
        opens_so = bool(self.words) and self.words[0].name == "follow"
        names_topic = any(word.kind in TOPIC_KINDS for word in self.words)
        is_short = self.roles.isdisjoint({"open", "polar", "which", "quantity"}) and "呢" in self.folded
        return opens_so or is_short or not names_topic


def hear(context: Context, plain: Sequence[Word] | None = None) -> Heard:
    """`plain` is the question's scan, if the caller has it already."""
    question, language = context.question, context.language
    station, folded = Station.of(context.settings), fold(question, language)
    plain = plain or scan(question, language)
    limit, (start, end) = (may_hold_limit(plain) and find_limit(folded)) or (None, (0, 0))
    text = question[:start] + " " * (end - start) + question[end:]
    times = [_trim(span, plain) for span in find_times(text) if _is_time(span, plain)]
    spotted = station.places.spot(text, skip=times, own=station.saved())
    places = [span for span in spotted if _is_place(span, plain, text, station)]
    words = scan(text, language, places, times)
    if limit:
        words = sorted([*words, Word("limit", "", start, end)], key=lambda word: word.start)
    return Heard(question, folded, words, limit)


def may_hold_limit(words: Sequence[Word]) -> bool:
    return any(word.name in ("side", "than", "frost") for word in words)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _within(span: Span, words: Sequence[Word]) -> list[Word]:
    return [word for word in words if overlap(span, (word.start, word.end))]


def _is_time(span: Span, words: Sequence[Word]) -> bool:
    """Not "now", the "winter" of "winter gloves", nor the "sunset" of "When is sunset?"."""
    inside = _within(span, words)
    if all(word.name in ("now", "at", "the") for word in inside):
        return False
    following = _within((span[1], span[1] + 2), words)
    if len(inside) == 1 and inside[0].name == "season" and following and following[0].name in GARMENTS:
        return False
    if len(inside) == 1 and inside[0].kind in TOPIC_KINDS and (inside[0].start, inside[0].end) != span:
        return False
    others = [word for word in words if word.kind in ("sure", "likely") and word not in inside]
    return bool(others) or not all(word.name in SUN for word in inside)


def _trim(span: Span, words: Sequence[Word]) -> Span:
    """Give the 多 of 八点多少度 back to the topic."""
    last = _within(span, words)[-1]
    is_cut = last.kind in ("sure", "likely") and span[0] < last.start and span[1] < last.end
    return span[0], last.start if is_cut else span[1]


def _is_place(span: Span, words: Sequence[Word], text: str, station: Station) -> bool:
    """Not "here", nor words that the vocabulary knows and the index does not, such as "flip flops"."""
    name, inside = text[span[0] : span[1]], _within(span, words)
    if is_here(name):
        return False
    if any(word.kind in ("unknown", "number") for word in inside):
        return True
    found = station.locate(name)
    is_piece = len(inside) == 1 and (inside[0].start, inside[0].end) != span
    return isinstance(found, Found) and (found.via == "own" or (found.via != "typo" and not is_piece))
