"""From lessons to batches: one owner's requests, varied and composed, among some to built-in tools."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from edge_agent.llm.model import ToolSpec
from edge_agent.llm.reader import labels
from edge_agent.tuning.markup import Kit, Line, built_in
from edge_agent.tuning.variations import Variations

T = TypeVar("T")

_OWN_LINES, _STANDING_LINES, _PUBLIC_LINES = 26, 15, 4
_NO_RIVALS = ("weather", "clock", "calculate", "abilities")
"""No owner's pack does these jobs. One might do those of the others, or of a request that found no tool."""


@dataclass(frozen=True)
class Batch:
    tools: Sequence[ToolSpec]
    lines: Sequence[Line]


def keys() -> list[str]:
    """Every built-in tool, argument and option."""
    found = [labels.NOTHING]
    for tool in (tool for pack in built_in().values() for tool in pack.values()):
        found += [tool.name, *(labels.key(tool.name, name) for name in tool.parameters["properties"])]
        found += [
            labels.key(tool.name, n, value) for n, each in labels.choices(tool).items() for value, _ in each
        ]
    return found


def batches(kits: Sequence[Kit], public: Sequence[Sequence[Line]], rng: random.Random) -> Iterator[Batch]:
    """Without end. Each pool of `public` is drawn on equally."""
    standing = built_in()["built-in"].keys()
    owners = [kit for kit in kits if kit.tools.keys() != standing]
    plain = cycled([line for kit in kits if kit.tools.keys() == standing for line in kit.lines], rng)
    pools = [cycled(pool, rng) for pool in public]
    vary = Variations(kits, rng)
    while True:
        chunks = [(kit, lines) for kit in owners for lines in _chunks(kit.lines, rng)]
        for kit, own in rng.sample(chunks, len(chunks)):
            guests = [
                *islice(plain, _STANDING_LINES),
                *(next(rng.choice(pools)) for _ in range(_PUBLIC_LINES) if pools),
            ]
            guests = [
                _as_guest(line, kit)
                for line in guests
                if all(p.tool in (None, *kit.tools) for p in line.parts)
            ]
            lines = [vary.of(line, kit) for line in own] + [
                vary.heard(vary.reworded(g, kit), [*kit.lines, *guests]) for g in guests
            ]
            yield Batch(list(kit.tools.values()), lines)


def cycled(items: Sequence[T], rng: random.Random) -> Iterator[T]:
    while items:
        yield from rng.sample(items, len(items))


def _chunks(lines: Sequence[Line], rng: random.Random) -> list[list[Line]]:
    shuffled, count = rng.sample(lines, len(lines)), max(1, round(len(lines) / _OWN_LINES))
    return [shuffled[first::count] for first in range(count)]


def _as_guest(line: Line, kit: Kit) -> Line:
    if line.labelled == "not weather" or all(
        part.tool in _NO_RIVALS for part in line.parts if part.role != "remark"
    ):
        return line
    called = {part.tool for part in line.parts}
    return replace(line, unoffered=kit.tools.keys() - built_in()["built-in"].keys() - called)
