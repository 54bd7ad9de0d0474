"""Public training sets, in the JSON Lines forms that the model card describes."""

import re
from collections.abc import Iterator
from pathlib import Path

from edge_agent.base.files import json_lines, read_text
from edge_agent.base.schema import simplify
from edge_agent.language.text import clean
from edge_agent.llm.model import Prompt, ToolSpec
from edge_agent.llm.transcript import Reply
from edge_agent.types import Call, JsonObject
from training.decoder.example import Example
from training.decoder.packing import Lesson

_MAX_CORPUS_BYTES = 64 << 20
_BUILT_IN_INTENTS = re.compile(r"^(time|date|timezone|datetime_.*|calculator|qa_maths)$")
"""Labelled "not weather", yet a built-in tool may fit, so they teach neither a call nor a refusal."""
_NO_PLACE = re.compile(r"(?i)\b(here|outside|current|my|our|this|local|nearby|home|area)\b")
_NO_TIME = re.compile(r"(?i)^(right )?now$|^current(ly)?$|^at the moment$")
_JOINING_WORDS = re.compile(r"(?i)[ ,]*(?:(?:in|at|on|of|the|for|around) )*")
_LEADING_PREPOSITION = re.compile(r"(?i)^(?:(?:on|for|at|during|over) )?(?:the )?")


def _rows(path: Path) -> Iterator[JsonObject]:
    return (row for _, row in json_lines(read_text(path, _MAX_CORPUS_BYTES), str(path)))


def questions(path: Path) -> Iterator[Example]:
    for row in _rows(path):
        text = clean(row["text"])
        if not row["weather"]:
            if not _BUILT_IN_INTENTS.match(row.get("intent", "")):
                yield Example(text)
        elif "place" in row and all(span in text for span in row["place"] + row["time"]):
            places = _joined(text, [span for span in row["place"] if not _NO_PLACE.search(span)])
            times = _joined(text, [span for span in row["time"] if not _NO_TIME.match(span)])
            when = [_LEADING_PREPOSITION.sub("", span).removesuffix("'s") for span in times]
            yield Example(
                text, (Call("weather", {k: v for k, v in (("place", places), ("when", when)) if v}),)
            )


def _joined(text: str, spans: list[str]) -> list[str]:
    """Make one item of spans that stand next to each other, such as a town and its state."""
    bounds: list[tuple[int, int]] = []
    for start, end in sorted(
        found.span() for s in spans if (found := re.search(rf"(?<!\w){re.escape(s)}(?!\w)", text))
    ):
        if bounds and (start <= bounds[-1][1] or _JOINING_WORDS.fullmatch(text[bounds[-1][1] : start])):
            bounds[-1] = (bounds[-1][0], max(end, bounds[-1][1]))
        else:
            bounds.append((start, end))
    return [text[start:end] for start, end in bounds]


def tool_calls(path: Path, max_tools: int = 3) -> Iterator[Lesson]:
    """Rows with one call, or none. Distractors beyond `max_tools` cost more than they teach."""
    for row in _rows(path):
        calls = tuple(Call(call["name"], call["arguments"]) for call in row["calls"])
        functions = [tool.get("function", tool) for tool in row["tools"]]
        others = [f["name"] for f in functions if f["name"] not in {call.tool for call in calls}]
        dropped = others[max(0, max_tools - len(calls)) :]
        tools = tuple(
            ToolSpec(f["name"], f.get("description", ""), simplify(f.get("parameters")))
            for f in functions
            if f["name"] not in dropped
        )
        if len(calls) <= 2:
            yield Lesson(Prompt(clean(row["text"]), tools), Reply(calls))
