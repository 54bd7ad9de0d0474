"""Finding the time expressions in a text."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from edge_agent.language.times.chart import Node, Row
from edge_agent.language.times.grammar import Purpose, grammar
from edge_agent.language.times.lexicon import respell, time_atoms, words_at

_COARSE = ("SEASONAL", "YEAR", "YEAR_HALF")


class Parsed:
    """A text with every reading of its time words."""

    def __init__(self, text: str, purpose: Purpose) -> None:
        self.atoms = time_atoms(text)
        if purpose in ("periods", "values"):
            self.atoms = list(map(respell, self.atoms))
        self.chart = grammar(purpose).parse([words_at(self.atoms, start) for start in range(len(self.atoms))])

    def span(self, node: Node) -> tuple[int, int]:
        """In characters, less a first or last word that only shows the others to be a time."""
        first = last = node
        while last.parts:
            last = last.parts[-1]
        while first.parts:
            first = first.parts[0]
        start = first.end if first.kind == "LEADING" else node.start
        end = last.start if last.kind == "TRAILING" else node.end
        return self.atoms[start].start, self.atoms[end - 1].end

    def longest(
        self, kinds: Sequence[str], start: int, end: int, is_allowed: Callable[[int, int], bool]
    ) -> Iterator[Node]:
        """From left to right between two offsets, the longest expressions whose span is allowed."""
        position = bisect_left(self.atoms, start, key=lambda atom: atom.start)
        while position < len(self.atoms) and self.atoms[position].start < end:
            for node in longest_first(self.chart[position], *kinds):
                first, last = self.span(node)
                if last <= end and is_allowed(first, last) and not self._is_vetoed(node):
                    yield node
                    position = node.end - 1
                    break
            position += 1

    def _is_vetoed(self, node: Node) -> bool:
        rows = self.chart[max(0, node.start - 8) : node.end]
        return any(
            veto.end > node.start
            and (
                veto.start < node.start
                or veto.end > node.end
                or veto.end - veto.start == node.end - node.start
            )
            for row in rows
            for veto in row.get("VETO", {}).values()
        )


@lru_cache(8)  # A request is marked in the clock's zone and in the home's.
def parse(text: str, purpose: Purpose) -> Parsed:
    return Parsed(text, purpose)


def longest_first(row: Row, *kinds: str) -> list[Node]:
    return sorted((node for kind in kinds for node in row.get(kind, {}).values()), key=lambda n: -n.end)


def find_times(question: str) -> list[tuple[int, int]]:
    """The character spans of the time expressions in a question, in order."""
    return list(_find_times(question))


@lru_cache(8)
def _find_times(question: str) -> tuple[tuple[int, int], ...]:
    parsed = Parsed(question, "questions")
    nodes = list(parsed.longest(("TIME", "RANGE"), 0, len(question), lambda *_: True))
    nodes = nodes or list(parsed.longest(("UNLISTED",), 0, len(question), lambda *_: True))
    if any(node.has("DAY", "HOURS", "DAY_PART") for node in nodes):
        nodes = [node for node in nodes if not names_event(parsed, node)]
    return tuple(map(parsed.span, nodes))


def names_event(parsed: Parsed, node: Node) -> bool:
    """Whether a season or a year is only part of a name, as in "the autumn planning meeting"."""
    if not node.has(*_COARSE) or node.has("DAY", "HOURS", "SHIFT") or node.end == len(parsed.atoms):
        return False
    following, row = parsed.atoms[node.end], parsed.chart[node.end]
    if following.is_word:
        return "OTHER_WORD" in row
    ahead = parsed.chart[node.end : node.end + 5]
    return following.text.isalpha() and any("EVENT" in later for later in ahead)
