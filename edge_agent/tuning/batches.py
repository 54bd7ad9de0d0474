"""From lessons to batches: one owner's requests, varied and composed, among some to built-in tools."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from edge_agent.language.clause import Stretch
from edge_agent.language.text import clean, language_of
from edge_agent.llm.model import ToolSpec
from edge_agent.llm.reader import labels
from edge_agent.tuning.markup import Kit, Line, built_in
from edge_agent.types import Call

T = TypeVar("T")

_OWN_LINES, _STANDING_LINES, _PUBLIC_LINES = 26, 13, 4
_COMPOSED, _SPOKEN, _IN_A_SESSION = 0.12, 0.2, 0.4
_JOINTS = {
    "en": (" and ", ", and ", ", then ", " then ", ". ", ", also ", " "),
    "zh": (",", "。", ",再", ",然后", ",顺便"),
}
_PUNCTUATION = re.compile(r"[,.?!;:。、](?!\d)")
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
            lines = [_composed(line, [*kit.lines, *kit.lines, *guests], rng) for line in own] + guests
            yield Batch(
                list(kit.tools.values()), [_varied(line, [*kit.lines, *guests], rng) for line in lines]
            )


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


def _composed(line: Line, others: Sequence[Line], rng: random.Random) -> Line:
    """Join two requests that lean on nothing."""
    language = language_of(line.text)
    fitting = [other for other in others if _stands_alone(other) and language_of(other.text) == language]
    if rng.random() >= _COMPOSED or not _stands_alone(line) or not fitting:
        return line
    first, second = rng.sample([line, rng.choice(fitting)], 2)
    is_sequence = first.parts[-1].role == second.parts[0].role == "call"
    joint = rng.choice(
        _JOINTS[language] if is_sequence else {"en": (", ", ". ", " "), "zh": (",", "。")}[language]
    )
    head = first.text.rstrip(" ,.?!。") + joint
    opening = len(head) - len(joint.lstrip(" ,.。"))
    parts = [
        replace(part, start=part.start + len(head), words=_moved(part.words, len(head)))
        for part in second.parts
    ]
    parts[0] = replace(parts[0], start=opening)
    withdrawn = [*first.withdrawn, *_moved({"": second.withdrawn}, len(head))[""]]
    return Line(head + second.text, [*first.parts, *parts], withdrawn)


def _stands_alone(line: Line) -> bool:
    is_whole = line.labelled == "all" and not line.follows and not line.unoffered
    return is_whole and len(line.parts) == 1 and line.parts[0].role != "foreign" and len(line.text) < 60


def _moved(words: dict[str, list[Stretch]], by: int) -> dict[str, list[Stretch]]:
    return {name: [(start + by, end + by) for start, end in found] for name, found in words.items()}


def _varied(line: Line, others: Sequence[Line], rng: random.Random) -> Line:
    """Drop the punctuation, as speech does; and give a whole request a last turn that it must ignore."""
    if rng.random() < _SPOKEN:
        line = _unpunctuated(line)
    earlier = rng.choice(others).parts[-1]
    if not line.follows and earlier.tool and rng.random() < _IN_A_SESSION:
        return replace(line, after=Call(earlier.tool, earlier.options))
    return line


def _unpunctuated(line: Line) -> Line:
    dropped = [found.start() for found in _PUNCTUATION.finditer(line.text)]

    def at(offset: int) -> int:
        return offset - sum(position < offset for position in dropped)

    def moved(stretches: list[Stretch]) -> list[Stretch]:
        return [(at(start), at(end)) for start, end in stretches]

    text = _PUNCTUATION.sub("", line.text)
    parts = [
        replace(p, start=at(p.start), words={k: moved(v) for k, v in p.words.items()}) for p in line.parts
    ]
    return replace(line, text=text, parts=parts, withdrawn=moved(line.withdrawn)) if clean(text) else line
