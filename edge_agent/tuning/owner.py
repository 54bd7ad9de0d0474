"""Teaching the reader an owner's tools, without losing what it knows."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from edge_agent.errors import EdgeAgentError
from edge_agent.language.clause import Stretch
from edge_agent.language.marking import mark
from edge_agent.language.marks import Quantity
from edge_agent.llm.model import ToolSpec
from edge_agent.llm.reader import labels
from edge_agent.tuning.batches import Batch, batches, cycled
from edge_agent.tuning.evaluation import Case
from edge_agent.tuning.markup import REPLAY, Line, Part, built_in, read_kits
from edge_agent.types import Call

MIN_EXAMPLES = 5
LEARNING_RATE = 3e-4
TOKENS_PER_STEP = 900
_HELD_OUT_SHARE = 0.2
_PASSES = 6
_MIN_STEPS = 40
_OWN_LINES, _STANDING_LINES = 20, 12
_FAULTS_SHOWN = 20


class Unlearnable(Exception):
    """No amount of training could make this example come true."""


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Those to learn from, and those to score on. A repeated request falls on one side only."""
    texts = sorted({case.text.casefold() for case in cases}, key=lambda t: (zlib.crc32(t.encode()), t))
    if len(texts) < MIN_EXAMPLES:
        raise EdgeAgentError(
            f"Tuning needs at least {MIN_EXAMPLES} different examples, and there are {len(texts)}. "
            "Write twenty or more for each tool."
        )
    held = set(texts[: round(_HELD_OUT_SHARE * len(texts))])
    return (
        [case for case in cases if case.text.casefold() not in held],
        [case for case in cases if case.text.casefold() in held],
    )


def steps_for(examples: int) -> int:
    return max(2 * _PASSES * examples // _OWN_LINES, _MIN_STEPS)


def lines_of(cases: Sequence[Case], tools: Sequence[ToolSpec]) -> list[Line]:
    """Each example as a lesson. Those that cannot be one are refused, by line."""
    lines, faults = [], []
    for case in cases:
        try:
            lines.append(case.line or _line(case, {tool.name: tool for tool in tools}))
        except Unlearnable as fault:
            faults.append(f"{case.where}: {fault}")
    if faults:
        more = [f"… and {len(faults) - _FAULTS_SHOWN} more."] if faults[_FAULTS_SHOWN:] else []
        raise EdgeAgentError("\n".join(["Mend these examples first.", *faults[:_FAULTS_SHOWN], *more]))
    return lines


def course(lines: Sequence[Line], tools: Sequence[ToolSpec]) -> Iterator[Batch]:
    """In turn: the owner's examples among weather questions, and another owner's lessons.

    The same input gives the same batches, which is what lets an interrupted run resume.
    """
    rng = random.Random(0)
    kits = [kit for path in sorted(REPLAY.glob("*.txt")) for kit in read_kits(path)]
    weather = [
        line for kit in kits for line in kit.lines if {part.tool for part in line.parts} == {"weather"}
    ]
    own, standing = cycled(lines, rng), cycled(weather, rng)
    known = built_in()["built-in"]
    offered = known | {
        t.name: replace(t, built_in=False) for t in tools if not (t.built_in and t.name in known)
    }
    for replayed in batches(kits, [], rng):
        yield Batch(list(offered.values()), [*islice(own, _OWN_LINES), *islice(standing, _STANDING_LINES)])
        yield replayed


def _line(case: Case, tools: dict[str, ToolSpec]) -> Line:
    parts, start = [], 0
    for call in case.calls:
        parts.append(part := _part(call, tools[call.tool], case.text, start))
        start = max((end for found in part.words.values() for _, end in found), default=start)
    if not parts:
        return Line(case.text, [Part("none", 0)], labelled="calls")
    if len({part.start for part in parts}) < len(parts):
        raise Unlearnable('it does not show where each call\'s words begin. Write it as a "lesson".')
    return Line(case.text, parts, labelled="calls")


def _part(call: Call, tool: ToolSpec, text: str, start: int) -> Part:
    part, chosen = Part("call", start, tool=call.tool), labels.choices(tool)
    for name, given in call.args.items():
        values = given if isinstance(given, list) else [given]
        if name in chosen:
            part.options[name] = values[0]
        else:
            part.words[name] = [_located(name, value, text, start) for value in values]
    return part


def _located(name: str, value: Any, text: str, start: int) -> Stretch:
    """Where a value is said: after `start` if it can be."""
    marks = mark(text, datetime.now(UTC))
    found = [(m.start, m.end) for m in marks if isinstance(m.value, Quantity) and m.value.number == value]
    words = str(value).lower()
    found = found or [(at, at + len(words)) for at in range(len(text)) if text.lower().startswith(words, at)]
    if not found:
        raise Unlearnable(
            f"the {name} {value!r} is not in the text. The model copies values, "
            "so use the text's own words, or give the argument a Literal type."
        )
    return min(found, key=lambda stretch: stretch[0] < start)
