"""A tool is a typed function. Its signature yields the validator, the grammar and the prompt line."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, get_type_hints, overload

from edge_agent.base.schema import json_schema, validate
from edge_agent.base.validation import checked
from edge_agent.types import Call, Failed, JsonObject, Language, Result

if TYPE_CHECKING:
    from edge_agent.base.settings import Settings

Wording = str | Mapping[str, str]
"""One text, or one for each language: {"en": …, "zh": …}."""

_ARGUMENT_LINE = re.compile(r"^\s*(?::param\s+)?(\w+)(?:\s*\(.*?\))?:\s+(.+)$", re.MULTILINE)


def _uncached(key: str, fresh_for: timedelta, compute: Callable[[], Any]) -> Any:
    return compute()


def _no_tools(call: Call) -> Result | Failed:
    return Failed("UNKNOWN_TOOL", f"{call.tool} cannot be called from here.")


@dataclass(frozen=True)
class Context:
    """The request as a tool or rule sees it. A tool receives it by having a parameter of this type."""

    question: str
    """Cleaned. Inside a plan, the words of the current step."""
    language: Language
    now: datetime
    """With a time zone. Use this, never the system clock."""
    settings: "Settings"
    user: str = "owner"
    state: Mapping[str, Any] = field(default_factory=dict)
    """What earlier turns of this session left through `Result.state`."""
    profile: Mapping[str, str] = field(default_factory=dict)
    """What this user has said about themselves: `home`, `units` (metric or imperial), `name`."""
    cached: Callable[[str, timedelta, Callable[[], Any]], Any] = _uncached
    """`cached(key, fresh_for, compute)`: the tool cache, for JSON values under a key of the tool's own."""
    call: Callable[[Call], Result | Failed] = _no_tools
    """Run another tool, with its checks, confirmation and at-most-once rule."""
    previous: tuple[str, str, tuple[str, ...]] | None = None
    """The last turn of this session: its question, its answer, and the tools that it called."""


@dataclass(frozen=True, eq=False)
class Tool:
    """Something the agent can call. `@tool` makes one from a function."""

    name: str
    description: str
    parameters: JsonObject
    """The JSON Schema of the arguments."""
    function: Callable[..., Any] | None
    """None for a tool that the caller runs."""
    read_only: bool = False
    """Only read-only tools are cached, retried, run in parallel or run without confirmation."""
    fresh_for: timedelta | None = None
    timeout_s: float = 5.0
    retries: int = 0
    checks: Sequence[Callable[..., Any]] = ()
    """Run first, each with the arguments that it names. False, a string or `Failed` refuses the call."""
    say: Wording | None = None
    """How to word a result: a format string over the arguments, `{result}` and the result's keys."""
    keywords: Sequence[str] = ()
    """More words, in any language, by which to tell that a question is about this tool."""
    confirm: Callable[..., str] | None = None
    """Words the change for "Shall I …?", from the arguments that it names."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.function is None:
            raise TypeError(f"{self.name} is run by the caller that sent it")
        return self.function(*args, **kwargs)

    def is_satisfied_by(self, args: JsonObject) -> bool:
        """Whether no required argument is missing."""
        return args.keys() >= set(self.parameters.get("required", ()))

    def validate(self, args: JsonObject) -> JsonObject:
        checked: JsonObject = validate(self.parameters, args)
        return checked

    def invoke(self, args: JsonObject, context: Context) -> Any:
        """Call the function with validated arguments."""
        rich = {
            name: checked(self._hints[name], value) for name, value in args.items() if name in self._hints
        }
        value = self(**args | rich | dict.fromkeys(self.context_parameters, context))
        if inspect.iscoroutine(value):
            import asyncio

            return asyncio.run(value)
        return value

    @cached_property
    def context_parameters(self) -> list[str]:
        return [name for name, hint in self._hints.items() if hint is Context]

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True) if inspect.isroutine(self.function) else {}


class ToolOptions(TypedDict, total=False):
    name: str
    read_only: bool
    fresh_for: timedelta
    timeout_s: float
    retries: int
    checks: Sequence[Callable[..., Any]]
    say: Wording
    keywords: Sequence[str]
    confirm: Callable[..., str]


@overload
def tool(function: Callable[..., Any], /, **options: Unpack[ToolOptions]) -> Tool: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Unpack[ToolOptions]) -> Any:
    """Make a tool from a function. Without `read_only=True` it counts as changing something."""
    if function is None:
        return lambda function: tool(function, **options)
    if not options.get("read_only") and (options.get("fresh_for") or options.get("retries")):
        raise ValueError(f"{function.__name__}: only a tool with read_only=True can be cached or retried")
    summary, _, details = (inspect.getdoc(function) or function.__name__.replace("_", " ")).partition("\n\n")
    fields: JsonObject = {"name": function.__name__, **options}
    parameters = _parameters(function, dict(_ARGUMENT_LINE.findall(details)))
    return Tool(description=" ".join(summary.split()), parameters=parameters, function=function, **fields)


def _parameters(function: Callable[..., Any], described: dict[str, str]) -> JsonObject:
    hints = get_type_hints(function, include_extras=True)
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ValueError(f"{function.__name__}: give each argument a name; {parameter} cannot be filled")
        if hints.get(name) is not Context:
            description = {"description": described[name]} if name in described else {}
            properties[name] = description | json_schema(hints.get(name, str))
            if parameter.default is parameter.empty:
                required.append(name)
    return {"type": "object", "properties": properties, "required": required}


def in_language(wording: Wording, language: Language) -> str:
    return wording if isinstance(wording, str) else wording.get(language) or next(iter(wording.values()))
