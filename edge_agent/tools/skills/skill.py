"""A skill: a procedure over other tools, which the agent sees as one tool."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from edge_agent.language.text import joined
from edge_agent.tools.tool import Context, Tool, Wording, in_language
from edge_agent.tools.wording import plain
from edge_agent.types import Call, Failed, Handoff, JsonObject, Language, Result

REFERENCE = re.compile(r"\{(\w+(?:\.\w+)*)\}")
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class _Unsettled(Exception):
    """A step refers to a value that is not there, or cannot be compared."""


@dataclass(frozen=True)
class Guard:
    """The `if` or `unless` of a step: `order.total > 100`, or just `order.delivered`."""

    path: str
    comparison: str | None = None
    value: Any = None
    wanted: bool = True


@dataclass(frozen=True)
class SkillStep:
    """Calls `tool`, or else ends the skill with `say` or `handoff`."""

    tool: str | None = None
    args: JsonObject = field(default_factory=dict)
    name: str = ""
    """What later steps call the result."""
    guard: Guard | None = None
    say: Wording | None = None
    handoff: Wording | None = None


@dataclass(frozen=True, eq=False)
class Skill(Tool):
    tools: Sequence[str] = ()
    """The only tools that it may call."""
    steps: Sequence[SkillStep] = ()
    instructions: str = ""
    """Shown to the model only while a skill without steps runs."""
    source: str = ""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError(f"{self.name} is a skill: run it with Context.call")

    def invoke(self, args: JsonObject, context: Context) -> Any:
        return perform(self.steps, dict.fromkeys(self.parameters["properties"]) | args, context)


def perform(steps: Sequence[SkillStep], values: JsonObject, context: Context) -> Result | Failed | Handoff:
    """Carry out listed steps. The answer is a `say` step's, or else every result's own wording."""
    results: JsonObject = {}
    said: list[str] = []
    try:
        for step in steps:
            known = values | results
            if step.guard and not _passes(step.guard, known):
                continue
            if step.handoff:
                return Handoff(_worded(step.handoff, known, context.language))
            if step.tool is None:
                return Result(results, _worded(step.say or "", known, context.language))
            result = context.call(Call(step.tool, _arguments(step.args, known, context.language)))
            if isinstance(result, Failed):
                return Failed(result.code, joined([*said, result.hint]))
            results[step.name] = result.data
            said.append(result.text or "")
            if result.status != "answered":
                return Result(results, joined(said), result.status)
    except _Unsettled as error:
        return Failed("SKILL_STOPPED", joined([*said, f"The skill cannot use {error}. Tell the owner."]))
    return Result(results, joined(said))


def _look_up(path: str, values: JsonObject) -> Any:
    value: Any = values
    for key in path.split("."):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, dict) and key in value:
            value = value[key]
        else:
            raise _Unsettled(path)
    return value


def _passes(guard: Guard, values: JsonObject) -> bool:
    found = _look_up(guard.path, values)
    try:
        holds = COMPARISONS[guard.comparison](found, guard.value) if guard.comparison else found
    except TypeError:
        raise _Unsettled(guard.path) from None
    return bool(holds) == guard.wanted


def _arguments(args: JsonObject, values: JsonObject, language: Language) -> JsonObject:
    def filled(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        whole = REFERENCE.fullmatch(value)
        return _look_up(whole[1], values) if whole else _worded(value, values, language)

    return {name: filled(value) for name, value in args.items()}


def _worded(wording: Wording, values: JsonObject, language: Language) -> str:
    return REFERENCE.sub(lambda m: plain(_look_up(m[1], values), language), in_language(wording, language))
