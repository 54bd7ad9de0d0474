"""A small bottom-up chart parser. It keeps every reading, so 下周三 need not be cut into words first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

MAX_ATOMS = 32  # in one expression; this keeps parsing linear in the length of the text


class Node(NamedTuple):
    kind: str
    value: Any  # None for words that only hold others together
    start: int  # counted in atoms
    end: int
    made_of: frozenset[str] = frozenset()  # the kinds of all the nodes below this one


class Symbol(NamedTuple):
    kinds: list[str]
    optional: bool


@dataclass(frozen=True)
class Rule:
    kind: str
    build: Callable[..., Any]
    rest: tuple[Symbol, ...]  # what follows the symbol under which the rule is filed


Row = dict[str, dict[int, Node]]  # the nodes that start at one atom, by kind and end


class Grammar:
    """Rules such as "MONTH the? ORDINAL|NUMBER": capitals are kinds, anything else is a literal atom."""

    def __init__(self) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)

    def add(self, kind: str, build: Callable[..., Any], *patterns: str) -> None:
        """`build` gets the values of the matched nodes that have one, and returns None to refuse them."""
        for pattern in patterns:
            symbols = [Symbol(s.removesuffix("?").split("|"), s.endswith("?")) for s in pattern.split()]
            for index, symbol in enumerate(symbols):
                for first in symbol.kinds:
                    self._rules[first].append(Rule(kind, build, tuple(symbols[index + 1 :])))
                if not symbol.optional:
                    break

    def parse(self, words: Sequence[Iterable[Node]]) -> list[Row]:
        """Fill the chart from the right. Of two readings of the same atoms, the simpler one stays."""
        chart: list[Row] = [{} for _ in range(len(words) + 1)]
        for start in reversed(range(len(words))):
            agenda = list(words[start])
            for node in agenda:
                ends = chart[start].setdefault(node.kind, {})
                if node.end not in ends and node.end - start <= MAX_ATOMS:
                    ends[node.end] = node
                    agenda.extend(self._grow(node, chart))
        return chart

    def _grow(self, first: Node, chart: list[Row]) -> Iterator[Node]:
        for rule in self._rules.get(first.kind, ()):
            for nodes in _matches(rule.rest, first, chart):
                value = rule.build(*(node.value for node in nodes if node.value is not None))
                if value is not None:
                    made_of = frozenset(kind for node in nodes for kind in (node.kind, *node.made_of))
                    yield Node(rule.kind, value, first.start, nodes[-1].end, made_of)


def same(value: T) -> T:
    return value


def flipped(build: Callable[[Any, Any], T]) -> Callable[[Any, Any], T]:
    return lambda first, second: build(second, first)


def _matches(symbols: Sequence[Symbol], first: Node, chart: list[Row]) -> list[tuple[Node, ...]]:
    paths: list[tuple[Node, ...]] = [(first,)]
    for kinds, optional in symbols:
        longer = list(paths) if optional else []
        for path in paths:
            row = chart[path[-1].end]
            for kind in kinds:
                if kind in row:
                    longer += [(*path, node) for node in row[kind].values()]
        paths = longer
        if not paths:
            break
    return paths
