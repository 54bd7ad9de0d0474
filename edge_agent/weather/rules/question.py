"""A question as words, with its places, times, threshold and length each standing as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from edge_agent.language import LANGUAGES, phrases
from edge_agent.language.atoms import fold
from edge_agent.language.clause import Stretch
from edge_agent.language.marking import mark
from edge_agent.language.marks import Quantity
from edge_agent.language.names import find_names
from edge_agent.language.times import find_times
from edge_agent.language.units import dimension
from edge_agent.tools.tool import Context
from edge_agent.weather.answers.activities import activities
from edge_agent.weather.places import Found
from edge_agent.weather.query import SUN
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, WeatherWord, scan, spellings, tables
from edge_agent.weather.station import Station

MAX_QUESTION_CHARS = 400
ASKING = frozenset({
    "polar", "past", "whether", "suit", "enough", "contraction", "when", "quantity", "figure", "chance",
    "long",
})  # fmt: skip
_SIDES = ("above", "below", "than")
_BREAKS = frozenset(",.!?;。-")


@dataclass(frozen=True)
class Heard:
    context: Context
    stretch: Stretch

    @cached_property
    def text(self) -> str:
        """The stretch at its own offsets."""
        start, end = self.stretch
        return " " * start + self.context.question[start:end]

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def plain(self) -> list[WeatherWord]:
        """Without the search for places and times, which most other requests can be spared."""
        words = scan(self.folded, self.jobs)
        return [word if self._counts(word) else word._replace(kind="unknown") for word in words]

    @cached_property
    def jobs(self) -> list[WeatherWord]:
        """The activities that are found by words of their own, as an owner's are."""
        names = {key: one.words for key, one in activities(self.context.settings).items() if one.words}
        found = {(one.start, one.end): one.value for one in find_names(self.text, names, "job")}
        return [WeatherWord("job", getattr(name, "value", ""), *span) for span, name in found.items()]

    @cached_property
    def words(self) -> list[WeatherWord]:
        fixed = [*self.jobs, *self._figures]
        fixed += [time for time in self.times if not any(time.overlaps(one.start, one.end) for one in fixed)]
        words = scan(self.folded, [*fixed, *self._places(fixed)])
        # "Three dry days" is a length and a subject at once.
        words += [WeatherWord("sure", one.name, one.end, one.end) for one in self._figures if one.name]
        words.sort(key=lambda word: word.start)
        return [word if self._counts(word) else word._replace(kind="unknown") for word in words]

    @cached_property
    def times(self) -> list[WeatherWord]:
        masked = self.text
        for word in self._figures:
            masked = masked[: word.start] + "#" * (word.end - word.start) + masked[word.end :]
        return [self._trimmed(*span) for span in find_times(masked) if self.is_time(*span)]

    @cached_property
    def main(self) -> list[WeatherWord]:
        """The clause that asks and has a subject; else all the words."""
        clauses, asking = self._clauses, self._asking_clauses
        about = (one for one in asking if any(word.kind in (*TOPIC_KINDS, "threshold") for word in one))
        # With no asking word, a weather word and a time will do, unless the clause before begins a list.
        is_list = len(clauses[0]) <= 2 and any(word.kind in TOPIC_KINDS for word in clauses[0])
        timed = (one for one in clauses if {"time", "likely"} <= {word.kind for word in one})
        return next(about if asking or is_list else timed, self.words)

    @property
    def asking(self) -> Stretch:
        return (self.main[0].start, self.main[-1].end) if self.main else self.stretch

    @property
    def put(self) -> Stretch:
        """Like `asking`, but only the sentence that asks even if the subject is in another."""
        own = next(iter(self._asking_clauses), None) if self.main is self.words else None
        return (own[0].start, own[-1].end) if own else self.asking

    @property
    def has_threshold_in_background(self) -> bool:
        return any(word.kind == "threshold" and not word.overlaps(*self.put) for word in self.words)

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(word.kind for word in self.words)

    @cached_property
    def roles(self) -> frozenset[str]:
        return frozenset(word.name for word in self.words if word.kind == "role")

    @property
    def is_terse(self) -> bool:
        """Whether its language does without "it" and most other small words."""
        return bool(tables(self.context.language)["terse"])

    @cached_property
    def frames(self) -> frozenset[str]:
        """How the question is put: keys of `frame` in the vocabulary."""
        found = scan(self.folded, kinds=("frame",))
        return frozenset(word.name for word in found if word.kind == "frame" and word.overlaps(*self.put))

    @property
    def is_polar(self) -> bool:
        """Whether it opens or ends as a question for a yes or no does."""
        edges = (*self.main[:1], *self.main[-1:])
        is_open = self.asks_with("open", "which", "when", "quantity", "figure")
        return not is_open and any(word.name == "polar" for word in edges)

    @cached_property
    def has_loose_figure(self) -> bool:
        """Whether the question holds a speed, a depth or the like that is not its threshold."""
        start, end = self.asking
        measures = (one for one in self._quantities if one[2].unit and dimension(one[2].unit) != "time")
        return "threshold" not in self.kinds and any(start <= one[0] < end for one in measures)

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def asks_with(self, *names: str) -> bool:
        """Like `has`, but not in the background."""
        return any(word.name in names and word.kind != "unknown" for word in self.main)

    def is_parted(self, word: WeatherWord, following: WeatherWord) -> bool:
        gap = self.folded[word.end : following.start]
        return gap != "-" and gap.strip() in _BREAKS

    def names(self, *kinds: str) -> set[str]:
        return {word.name for word in self.words if word.kind in kinds}

    def said(self, word: WeatherWord) -> str:
        return self.folded[word.start : word.end]

    def is_time(self, start: int, end: int) -> bool:
        """Not "now", the "winter" of "winter gloves", nor the "sunset" of "When is sunset?"."""
        inside = self._within(start, end)
        if all(word.name in ("now", "at", "the") for word in inside):
            return False
        if any(word.name == "when" and word.start < start for word in inside):
            return False
        is_sought = any(word.name == "when" and word.end <= start for word in self.plain)
        if is_sought and all(word.name == "stay" for word in inside):  # "When is it dry all day?"
            return False
        following = self._within(end, end + 2)
        if len(inside) == 1 and inside[0].name == "season" and following and following[0].kind == "likely":
            return False
        if (
            len(inside) == 1
            and inside[0].kind in TOPIC_KINDS
            and (inside[0].start, inside[0].end) != (start, end)
        ):
            return False
        others = [word for word in self.plain if word.kind in ("sure", "likely") and word not in inside]
        return bool(others) or not all(word.name in SUN for word in inside)

    @cached_property
    def _clauses(self) -> list[list[WeatherWord]]:
        clauses = [self.words[:1]]
        for before, word in pairwise(self.words):
            if self.is_parted(before, word):
                clauses.append([])
            clauses[-1].append(word)
        return clauses

    @cached_property
    def _asking_clauses(self) -> list[list[WeatherWord]]:
        """Those with a question mark first."""
        asking = (
            one for one in self._clauses if any(word.name in ASKING | {"open", "which"} for word in one)
        )
        return sorted(asking, key=lambda one: not self.folded[one[-1].end :].lstrip().startswith("?"))

    def _within(self, start: int, end: int) -> list[WeatherWord]:
        return [word for word in self.plain if word.overlaps(start, end)]

    def _counts(self, word: WeatherWord) -> bool:
        """ "Cover the" is about frost only if plants are named."""
        stems = [tables(one)["with"].get(word.name, "") for one in LANGUAGES] if word.kind == "job" else []
        return not any(stems) or any(stem in self.folded for stem in phrases(",".join(stems)))

    def _trimmed(self, start: int, end: int) -> WeatherWord:
        """Give the 多 of 八点多少度 back to the subject."""
        last = self._within(start, end)[-1]
        is_cut = last.name in ("temperature", "quantity") and start < last.start == end - 1 < last.end - 1
        return WeatherWord("time", "", start, last.start if is_cut else end)

    @cached_property
    def _quantities(self) -> list[tuple[int, int, Quantity]]:
        marks = ((one.start, one.end, one.value) for one in mark(self.text, self.context.now))
        return [
            (a, b, value) for a, b, value in marks if isinstance(value, Quantity) and not value.is_ordinal
        ]

    @cached_property
    def _figures(self) -> list[WeatherWord]:
        """At most one threshold and one length."""
        found: dict[str, WeatherWord] = {}
        for quantity in self._quantities:
            word = self._length(*quantity) or self._threshold(*quantity)
            if word and not any(word.overlaps(other.start, other.end) for other in found.values()):
                found.setdefault(word.kind, word)
        for before, word in pairwise(self.plain):
            if before.name in _SIDES and self.said(word) in spellings("freezing_point"):
                found.setdefault("threshold", word._replace(kind="threshold", name=""))
        return list(found.values())

    def _threshold(self, start: int, end: int, quantity: Quantity) -> WeatherWord | None:
        if quantity.unit and dimension(quantity.unit) == "time":
            return None
        before = [word for word in self.plain if word.end <= start][-1:]
        after = [word for word in self.plain if word.start >= end][:1]
        is_bounded = any(word.name in _SIDES for word in before) or any(
            word.name in _SIDES and self.said(word) not in spellings("no_bound_after") for word in after
        )
        has_unit = bool(quantity.unit) or any(word.name == "force" for word in self._within(start, end))
        is_bounded |= has_unit and any(self.said(word).endswith(spellings("as_much_as")) for word in before)
        is_figure = has_unit or any(self.said(word).endswith(spellings("bound_of_figure")) for word in before)
        is_a_time = not is_figure and any(
            a <= start and end <= b for a, b in find_times(self.text) if b > end or a == start
        )
        return WeatherWord("threshold", "", start, end) if is_bounded and not is_a_time else None

    def _length(self, start: int, end: int, quantity: Quantity) -> WeatherWord | None:
        """ "Three days in a row", "four dry hours"."""
        near = self._within(start - 12, end + 24)
        if quantity.unit in ("day", "hour"):
            is_run = any(
                word.name == "run" or (word.name == "dry" and word.end >= start - 1 and word.start <= end + 1)
                for word in near
            )
            return WeatherWord("length", "", start, end) if is_run else None
        after = [word for word in near if word.start >= end][:2]
        unit = next(
            (word for word in after if word.name == "span" or self.said(word).endswith(spellings("spans"))),
            None,
        )
        is_run = not quantity.unit and bool(after) and after[0].kind in TOPIC_KINDS
        return WeatherWord("length", after[0].name, start, unit.end) if unit and is_run else None

    def _places(self, fixed: Sequence[WeatherWord]) -> list[WeatherWord]:
        station, skip = Station.of(self.context.settings), [(word.start, word.end) for word in fixed]
        own = tuple(station.saved())
        if not (own or self._may_name_place(fixed)):
            return []
        spans = station.places.spot(self.text, skip=skip, own=own)
        return [WeatherWord("place", "", *span) for span in spans if self._is_place(*span)]

    def _may_name_place(self, fixed: Sequence[WeatherWord]) -> bool:
        """The search is the dearest step, and many questions hold nothing but the vocabulary's words."""
        free = (word for word in self.plain if not any(word.overlaps(one.start, one.end) for one in fixed))
        return not self.text.isascii() or any(
            word.kind in ("unknown", "number", "elsewhere")
            or word.name == "in"
            or (
                self.text[word.start].isupper()
                and word.end - word.start > 1
                and (word.start or len(self.plain) < 4)
            )
            for word in free
        )

    def _is_place(self, start: int, end: int) -> bool:
        """Not "here", nor words that the vocabulary knows and the index does not, such as "flip flops"."""
        name, inside = self.text[start:end], self._within(start, end)
        if Station.of(self.context.settings).means_home(name):
            return False
        if any(word.kind in ("unknown", "number") for word in inside):
            return True
        found = Station.of(self.context.settings).locate(name)
        is_piece = len(inside) == 1 and (inside[0].start, inside[0].end) != (start, end)
        return isinstance(found, Found) and (found.via == "own" or (found.via != "typo" and not is_piece))


_last: list[Heard] = []


def hear(context: Context, stretch: Stretch) -> Heard:
    """Marking, reading and binding hear the same words one after another, so the last are kept."""
    for last in _last[:]:
        if last.stretch == stretch and last.context is context:
            return last
    _last[:] = [heard := Heard(context, stretch)]
    return heard
