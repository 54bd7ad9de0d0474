"""A small bottom-up chart parser. It keeps every reading, so 下周三 need not be cut into words first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

MAX_ATOMS = 32  # in one expression; this keeps parsing linear in the length of the text


class Node(NamedTuple):
    kind: str
    value: Any  # None for words that only hold others together
    start: int  # counted in atoms
    end: int
    parts: tuple["Node", ...] = ()

    def has(self, *kinds: str) -> bool:
        """Whether any node below this one is of one of these kinds."""
        return any(part.kind in kinds or part.has(*kinds) for part in self.parts)


class Symbol(NamedTuple):
    kinds: list[str]
    optional: bool


class Production(NamedTuple):
    kind: str
    build: Callable[..., Any]
    rest: tuple[Symbol, ...]  # what follows the symbol under which the rule is filed


Row = dict[str, dict[int, Node]]  # the nodes that start at one atom, by kind and end


class Grammar:
    """Rules such as "MONTH the? ORDINAL|NUMBER": capitals are kinds, anything else is a literal atom."""

    def __init__(self, worded: Mapping[str, Sequence[str]]) -> None:
        self._worded = worded
        self._rules: dict[str, list[Production]] = defaultdict(list)

    def add(self, kind: str, build: Callable[..., Any], *patterns: str, worded: str = "") -> None:
        """`build` gets the values of the matched nodes that have one, and returns None to refuse them.

        Patterns that hold words of a language are data, filed under the name `worded`.
        """
        for pattern in (*patterns, *(self._worded[worded] if worded else ())):
            symbols = tuple(map(_symbol, pattern.split()))
            for index, symbol in enumerate(symbols):
                rule = Production(kind, build, symbols[index + 1 :])
                for first in symbol.kinds:
                    self._rules[first].append(rule)
                if not symbol.optional:
                    break

    def copy(self) -> "Grammar":
        other = Grammar(self._worded)
        other._rules.update((first, list(rules)) for first, rules in self._rules.items())
        return other

    def parse(self, words: Sequence[Iterable[Node]]) -> list[Row]:
        """Fill the chart from the right. Of two readings of the same atoms, the simpler one stays."""
        chart: list[Row] = [{} for _ in range(len(words) + 1)]
        for start in reversed(range(len(words))):
            agenda, row = list(words[start]), chart[start]
            for node in agenda:
                ends = row.setdefault(node.kind, {})
                if node.end not in ends and node.end - start <= MAX_ATOMS:
                    ends[node.end] = node
                    if node.kind in self._rules:
                        self._grow(node, chart, agenda)
        return chart

    def _grow(self, first: Node, chart: list[Row], agenda: list[Node]) -> None:
        following = chart[first.end].keys()
        for kind, build, rest in self._rules[first.kind]:
            if not rest:
                value = build() if first.value is None else build(first.value)
                if value is not None:
                    agenda.append(Node(kind, value, first.start, first.end, (first,)))
            elif rest[0].optional or not following.isdisjoint(rest[0].kinds):
                for nodes in _matches(rest, first, chart):
                    value = build(*[node.value for node in nodes if node.value is not None])
                    if value is not None:
                        agenda.append(Node(kind, value, first.start, nodes[-1].end, nodes))


@cache
def _symbol(text: str) -> Symbol:
    return Symbol(text.removesuffix("?").split("|"), text.endswith("?"))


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
