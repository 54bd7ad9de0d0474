"""Scoring an agent on its owner's examples, without changing anything."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from edge_agent.base.files import json_lines, read_text
from edge_agent.base.paths import Paths
from edge_agent.base.schema import validate
from edge_agent.base.settings import Settings, unknown
from edge_agent.base.validation import InvalidValue
from edge_agent.core.request import Request
from edge_agent.core.turn import Core
from edge_agent.errors import EdgeAgentError
from edge_agent.language.clause import Clause
from edge_agent.language.text import MAX_QUESTION_CHARS, clean
from edge_agent.llm.model import ModelUnavailable
from edge_agent.memory import Memory
from edge_agent.reasoning.model_clauses import model_clauses, specs
from edge_agent.reasoning.run import HandDown
from edge_agent.tools.conforming import conform
from edge_agent.tools.ledger import key_of
from edge_agent.tools.pack import Pack
from edge_agent.tools.runner import WITHIN
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.traces import TraceLog
from edge_agent.tuning.markup import Line, Part, parse_line
from edge_agent.types import RULES, Call, JsonObject

MAX_EXAMPLES_BYTES = 16 << 20
_PATIENCE_S = 120.0
"""The score is of what the agent decides, so a busy board must not lower it."""
_FORM = 'Write {"text": "How wet is bed 3?", "tool": "soil_moisture", "args": {"bed": 3}}, or "tool": null.'
_NEVER_MADE = ("UNKNOWN_TOOL", "ARGUMENTS_INVALID", "REPEATED_CALL", "NOT_ORDERED")


@dataclass(frozen=True)
class Case:
    where: str
    """The file and the line."""
    text: str
    calls: tuple[Call, ...]
    """Empty if no tool should be called."""
    line: Line | None = None
    """An example that is written as a lesson is scored on its whole reading."""


@dataclass(frozen=True)
class Grade:
    case: Case
    wanted: tuple[Call, ...]
    """The case's calls as a tool would receive them: for a date argument, "tomorrow" is a date."""
    made: tuple[Call, ...]
    handed_down: str | None = None
    """Why the rules had to answer in the model's place. That counts against the model."""

    @property
    def right(self) -> bool:
        return self.handed_down is None and _comparable(self.made) == _comparable(self.wanted)


def read_cases(path: Path, toolbox: Toolbox) -> list[Case]:
    cases, text = [], read_text(path, MAX_EXAMPLES_BYTES)
    if text.lstrip().startswith("["):
        raise EdgeAgentError(f"{path} is a JSON list. Put one example on each line, with no [ ] around them.")
    for where, row in json_lines(text, str(path)):
        try:
            cases.append(
                _lesson(where, row, toolbox)
                if "lesson" in row
                else Case(where, _text(row), _calls(row, toolbox))
            )
        except InvalidValue as error:
            raise EdgeAgentError(f"{where}: {error}") from None
    if not cases:
        raise EdgeAgentError(f"{path} has no examples. {_FORM}")
    return cases


def _lesson(where: str, row: JsonObject, toolbox: Toolbox) -> Case:
    try:
        line = parse_line(clean(str(row["lesson"])), {tool.name: tool for tool in specs(toolbox)})
    except ValueError as error:
        raise InvalidValue(f'the "lesson" cannot be read: {error}.') from None
    return Case(where, _text({"text": line.text}), (), line)


def _text(row: JsonObject) -> str:
    text = row.get("text")
    if not isinstance(text, str) or not 0 < len(clean(text)) <= MAX_QUESTION_CHARS:
        raise InvalidValue(f'"text" must be a request of 1 to {MAX_QUESTION_CHARS} characters. {_FORM}')
    return clean(text)


def _calls(row: JsonObject, toolbox: Toolbox) -> tuple[Call, ...]:
    if ("tool" in row) == ("calls" in row):
        raise InvalidValue(f'give either "tool" or "calls". {_FORM}')
    if row.get("tool") in (None, "") and row.get("args"):
        raise InvalidValue(f'"args" needs a "tool" beside it. {_FORM}')
    entries = row.get("calls", [] if row.get("tool") in (None, "") else [row])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InvalidValue('"calls" must be a list of {"tool": …, "args": {…}}.')
    return tuple(_call({key.strip().lower(): v for key, v in entry.items()}, toolbox) for entry in entries)


def _call(entry: JsonObject, toolbox: Toolbox) -> Call:
    name = str(entry.get("tool")).strip()
    if name not in toolbox.tools:
        raise InvalidValue(f"{unknown('tool', name, toolbox.tools)} Load your pack with --tools.")
    if misnamed := entry.keys() & {"arg", "arguments", "params", "parameters"}:
        raise InvalidValue(f'rename "{min(misnamed)}" to "args".')
    try:
        return Call(name, _typed(toolbox.tools[name], entry.get("args") or {}))
    except InvalidValue as error:
        raise InvalidValue(f'the "args" do not fit {name} ({error}). Correct them.') from None


def _typed(tool: Tool, args: Any) -> JsonObject:
    """A required value may be left out: the agent then names the tool and asks for it."""
    typed: JsonObject = validate(tool.parameters | {"required": []}, args)
    return {name: value for name, value in typed.items() if value != []}


def evaluate(core: Core, cases: Sequence[Case], level: int) -> Iterator[Grade]:
    """Ask each case as a new user would. Read-only tools run; the others only pretend to."""
    toolbox = Toolbox(_harmless(core.toolbox.standing), _harmless(core.toolbox.owned))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Settings(Paths.from_environment(home=Path(folder)), {})
        with closing(Memory(scratch)) as memory, closing(TraceLog(scratch)) as traces:
            rehearsal = replace(core, toolbox=toolbox, memory=memory, traces=traces)
            for number, case in enumerate(cases):
                yield (
                    _read(core, case, level)
                    if case.line
                    else _grade(rehearsal, case, level, f"example {number}")
                )


def _read(core: Core, case: Case, level: int) -> Grade:
    """Each clause as a call, with its act and its copied words among the arguments."""
    assert case.line
    wanted, deadline = _clauses(case.text, case.line.parts), time.monotonic() + _PATIENCE_S
    if level >= RULES or not core.model.reads:
        return Grade(case, wanted, (), "A lesson is scored on a model with a reader, at level 0 or 1.")
    try:
        clauses = model_clauses(core.model, core.toolbox, case.text, case.line.after, deadline)
    except (ModelUnavailable, HandDown) as error:
        return Grade(case, wanted, (), str(error))
    return Grade(case, wanted, _clauses(case.text, clauses))


def _clauses(text: str, clauses: Sequence[Clause | Part]) -> tuple[Call, ...]:
    def call(clause: Clause | Part) -> Call:
        words = {name: " ".join(text[a:b] for a, b in found) for name, found in clause.words.items()}
        way = {} if clause.way == "to" else {"way": clause.way}
        return Call(
            f"{clause.role} {clause.tool or ''}".strip().removeprefix("call "), clause.options | words | way
        )

    return tuple(call(clause) for clause in clauses if clause.role != "remark")


def _grade(core: Core, case: Case, level: int, user: str) -> Grade:
    now, deadline = datetime.now().astimezone(), time.monotonic() + _PATIENCE_S
    answer = core.answer(
        Request(case.text, now, user=user, level=level, use_cache=False, confirmed=True, deadline=deadline)
    )
    made = [
        Call(step.tool, step.args)
        for step in answer.steps
        if step.tool and step.error not in _NEVER_MADE and not step.thought.startswith(WITHIN)
    ]
    return Grade(
        case,
        tuple(_as_received(call, core.toolbox, now) for call in case.calls),
        tuple(_as_received(call, core.toolbox, now) for call in made),
        " ".join(answer.notes) if level < RULES <= answer.level else None,
    )


def _harmless(packs: Sequence[Pack]) -> list[Pack]:
    def pretending(tool: Tool) -> Tool:
        # A skill without steps would add calls of the model's own, which are no part of the example.
        if tool.read_only and (not isinstance(tool, Skill) or tool.steps):
            return tool
        return Tool(tool.name, tool.description, tool.parameters, lambda **args: None, keywords=tool.keywords)

    return [replace(pack, tools=[pretending(tool) for tool in pack.tools]) for pack in packs]


def _as_received(call: Call, toolbox: Toolbox, now: datetime) -> Call:
    tool = toolbox.tools[call.tool]
    try:
        return Call(call.tool, _typed(tool, conform(tool.parameters, call.args, now)))
    except InvalidValue:  # The agent stopped to ask for one argument before it checked the others.
        return call


def _comparable(calls: Sequence[Call]) -> set[str]:
    """Neither the order of the calls nor the case of their words matters."""
    return {clean(key_of(call)).casefold() for call in calls}
