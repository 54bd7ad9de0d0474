"""New lessons out of old ones: joined, corrected, with other values, and as speech."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edge_agent.language import words
from edge_agent.language.clause import TIMING, Stretch
from edge_agent.language.text import as_words, language_of
from edge_agent.llm.reader import labels
from edge_agent.tuning.markup import Kit, Line, Part
from edge_agent.types import Call, Language

_PUNCTUATION = re.compile(r"[,.?!;:。、](?!\d)")
_ENDS = " ,.?!。"
_MESSAGES = ("message", "text", "note", "msg", "body")
"""Arguments that can hold any sentence, orders too."""
_SHORT = 60
_REWORDED, _SPOKEN, _IN_A_SESSION = 0.35, 0.2, 0.4


class Variations:
    def __init__(self, kits: Sequence[Kit], rng: random.Random) -> None:
        self._rng = rng
        self._sentences: dict[Language, list[str]] = defaultdict(list)
        self._values: dict[tuple[Language, str], list[str]] = defaultdict(list)
        self._corrections: dict[Language, list[str]] = defaultdict(list)
        self._conditions: dict[Language, list[Line]] = defaultdict(list)
        """Those on the weather, which suit any pack."""
        for line in (line for kit in kits for line in kit.lines):
            self._collect(line, language_of(line.text))

    def of(self, line: Line, kit: Kit) -> Line:
        """Often the line itself."""
        line = self.reworded(line, kit)
        if _stands_alone(line):
            mates = [mate for mate in kit.lines if language_of(mate.text) == language_of(line.text)]
            ways = (self._joined, self._corrected, self._conditional, lambda line, *_: line)
            line = self._rng.choices(ways, (0.17, 0.09, 0.04, 0.7))[0](line, mates, kit)
        return self.heard(line, kit.lines)

    def heard(self, line: Line, others: Sequence[Line]) -> Line:
        """Drop the punctuation, as speech does; and give a whole request a last turn that it must ignore."""
        if self._rng.random() < _SPOKEN and any(map(str.isalnum, line.text)):
            for found in reversed(list(_PUNCTUATION.finditer(line.text))):
                line = _spliced(line, found.span(), " " * (self._rng.random() < 0.3))
        earlier = self._rng.choice(others).parts[-1]
        if not line.follows and earlier.tool and self._rng.random() < _IN_A_SESSION:
            return replace(line, after=Call(earlier.tool, earlier.options))
        return line

    def _collect(self, line: Line, language: Language) -> None:
        if _stands_alone(line):
            self._sentences[language].append(line.text.rstrip(_ENDS))
        for part in line.parts:
            for name, ((start, end), *more) in part.words.items():
                self._values[language, name] += [] if more else [line.text[start:end]]
        for start, end in line.withdrawn:
            if 0 < len(said := line.text[start:end].partition(",")[2].strip(_ENDS)) < 24:
                self._corrections[language] += [] if any(map(str.isdigit, said)) else [said]
        self._conditions[language] += (c for c in _conditions(line) if c.parts[0].tool in (None, "weather"))

    def reworded(self, line: Line, kit: Kit) -> Line:
        """Another free text, or another option where one is named in its own words."""
        rng, language = self._rng, language_of(line.text)
        index = rng.randrange(len(line.parts))
        part, is_plain = line.parts[index], line.labelled == "all" and not line.follows and not line.withdrawn
        if part.tool is None or not is_plain or rng.random() > _REWORDED:
            return line
        kinds = labels.copied(kit.tools[part.tool]) | {TIMING: ("string", "")}
        for name, found in part.words.items():
            if len(found) == 1 and kinds[name][0] == "string" and name in (*_MESSAGES, "item", "place"):
                is_any = name in _MESSAGES and rng.random() < 0.5
                pool = self._sentences[language] if is_any else self._values[language, name]
                return _spliced(line, found[0], rng.choice(pool)) if pool else line
        for name, stretch, other in self._named_options(line, part, kit):
            line = _spliced(line, stretch, as_words(other))
            line.parts[index] = replace(line.parts[index], options=part.options | {name: other})
            break
        return line

    def _named_options(self, line: Line, part: Part, kit: Kit) -> Iterator[tuple[str, Stretch, str]]:
        """Those that name a thing, each with where it stands and another that could stand there."""
        tool = kit.tools[part.tool or ""]
        for name, choices in labels.choices(tool).items():
            given = part.options.get(name)
            found = list(re.finditer(rf"\b{re.escape(as_words(str(given)))}\b", line.text.lower()))
            is_first = name == next(iter(tool.parameters["properties"])) and len(line.parts) == 1
            if (
                isinstance(given, str)
                and len(found) == 1
                and len(choices) > 2
                and is_first
                and not tool.built_in
            ):
                yield (
                    name,
                    found[0].span(),
                    self._rng.choice([value for value, _ in choices if value != given]),
                )

    def _joined(self, line: Line, mates: Sequence[Line], kit: Kit) -> Line:
        first, second = self._rng.sample([line, self._rng.choice([line, *filter(_stands_alone, mates)])], 2)
        if first is second:
            return line
        is_sequence = first.parts[0].role == second.parts[0].role == "call"
        return _join(first, self._joint(line, "sequences" if is_sequence else "pauses"), second)

    def _conditional(self, line: Line, mates: Sequence[Line], kit: Kit) -> Line:
        own = [condition for mate in mates for condition in _conditions(mate)]
        pool = own if own and self._rng.random() < 0.6 else self._conditions[language_of(line.text)]
        if not pool or line.parts[0].role != "call" or kit.tools[line.parts[0].tool or ""].read_only:
            return line
        first, second = self._rng.sample([line, self._rng.choice(pool)], 2)
        return _join(first, self._joint(line, "breaths"), second)

    def _corrected(self, line: Line, mates: Sequence[Line], kit: Kit) -> Line:
        """Take back a value, an option, or the whole order."""
        rng, part, language = self._rng, line.parts[0], language_of(line.text)
        if part.tool is None or line.withdrawn or not self._corrections[language]:
            return line
        breath = self._joint(line, "breaths")
        correction = breath + rng.choice(self._corrections[language]) + breath
        kin = [
            mate
            for mate in mates
            if _stands_alone(mate) and (mate.parts[0].tool, mate.parts[0].way) == (part.tool, part.way)
        ]
        changes: list[tuple[str, Stretch, str]] = [
            (name, found[0], mate.text[slice(*mate.parts[0].words[name][0])])
            for mate in kin
            for name, found in part.words.items()
            if name in mate.parts[0].words and mate.text != line.text and found[0][1] - found[0][0] < 20
        ]
        if changes := changes + 2 * list(self._named_options(line, part, kit)):
            return _amended(line, *rng.choice(changes), correction)
        other = rng.choice([line, *kin])
        if other.parts[0].options == part.options or kit.tools[part.tool].read_only:
            return line
        taken_back = Line(other.text.rstrip(_ENDS) + correction, [Part("dont", 0)])
        return _join(taken_back, breath, line)

    def _joint(self, line: Line, kind: str) -> str:
        return str(self._rng.choice(words(language_of(line.text), "joints")[kind]))


def _amended(line: Line, name: str, stretch: Stretch, other: str, correction: str) -> Line:
    """The request goes on to put `other` in the place of what stands at `stretch`."""
    head, part = line.text.rstrip(_ENDS), line.parts[0]
    text = head + correction + (as_words(other) if name in part.options else other)
    withdrawn = [stretch, (len(head), len(head + correction))]
    if name in part.options:
        return Line(text, [replace(part, options=part.options | {name: other})], withdrawn)
    return Line(text, [replace(part, words=part.words | {name: [(withdrawn[1][1], len(text))]})], withdrawn)


def _stands_alone(line: Line) -> bool:
    is_whole = line.labelled == "all" and not line.follows and not line.unoffered and len(line.parts) == 1
    return is_whole and line.parts[0].role in ("call", "none", "remark", "dont") and len(line.text) < _SHORT


def _conditions(line: Line) -> Iterator[Line]:
    """Each as a line of its own."""
    for part in line.parts:
        if part.role in ("if", "unless", "whenever") and len(line.parts) == 2:
            alone = Line(line.text[: part.end].rstrip(_ENDS), [part])
            yield _spliced(alone, (0, part.start), "")


def _join(first: Line, joint: str, second: Line) -> Line:
    head = first.text.rstrip(_ENDS) + joint
    moved = _spliced(second, (0, 0), head)
    parts = [replace(moved.parts[0], start=len(head) - len(joint.lstrip(_ENDS))), *moved.parts[1:]]
    return Line(moved.text, [*first.parts, *parts], [*first.withdrawn, *moved.withdrawn])


def _spliced(line: Line, stretch: Stretch, new: str) -> Line:
    """With `new` in the place of a stretch. An argument that was just that stretch is now `new`."""
    start, end = stretch

    def at(offset: int) -> int:
        return offset + len(new) - (end - start) if offset >= end else min(offset, start)

    def moved(stretches: Sequence[Stretch]) -> list[Stretch]:
        return [(at(first), at(last)) for first, last in stretches]

    parts = [
        replace(part, start=at(part.start), words={name: moved(found) for name, found in part.words.items()})
        for part in line.parts
    ]
    return replace(
        line, text=line.text[:start] + new + line.text[end:], parts=parts, withdrawn=moved(line.withdrawn)
    )
