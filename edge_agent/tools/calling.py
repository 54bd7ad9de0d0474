"""Calling the owner's code: a timeout, retries, checks, and every fault turned into a value."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from edge_agent.base.timeouts import Overdue, within
from edge_agent.base.validation import InvalidValue
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import as_words, shorten
from edge_agent.tools.tool import Context, Tool
from edge_agent.types import Failed, Handoff, JsonObject

MAX_HUNG_CALLS = 4
"""Python cannot kill a thread, so a tool with this many calls past their timeout is given no more."""
TRANSIENT = ("TOOL_TIMEOUT", "TOOL_ERROR")

_hung: defaultdict[str, set[Future[Any]]] = defaultdict(set)


def attempt(tool: Tool, work: Callable[[], Any], timeout_s: float) -> Any:
    """The value of `work`, or `Failed`."""
    if len(_hung.get(tool.name, ())) >= MAX_HUNG_CALLS:
        return Failed("TOOL_TIMEOUT", f"{tool.name} is still stuck in earlier calls. Try again later.")
    try:
        return within(timeout_s, lambda: _caught(tool, work), f"tool {tool.name}")
    except Overdue as overdue:
        _hung[tool.name].add(overdue.outcome)
        overdue.outcome.add_done_callback(_hung[tool.name].discard)
    advice = (
        "Try again later." if tool.read_only else "It may still take effect, so check before repeating it."
    )
    return Failed("TOOL_TIMEOUT", f"{tool.name} gave no answer within {timeout_s:.2g} s. {advice}")


def _caught(tool: Tool, work: Callable[[], Any]) -> Any:
    try:
        return work()
    except InvalidValue as error:
        return Failed("ARGUMENTS_INVALID", f"{error}. Correct the argument.")
    except EdgeAgentError as error:
        return Failed("TOOL_REFUSED", str(error))
    except BaseException as error:
        cause = shorten(f"{type(error).__name__}: {error}", 200)
        return Failed("TOOL_ERROR", f"{tool.name} failed with {cause}. Check the request, or tell the owner.")


def first_objection(
    tool: Tool, args: JsonObject, context: Context, timeout_s: float
) -> Failed | Handoff | None:
    """Run the tool's checks in order. One that raises or hangs refuses the call too."""
    for check in tool.checks:
        verdict = attempt(tool, bound(check, args, context), timeout_s)
        if isinstance(verdict, Failed | Handoff):
            return verdict
        if isinstance(verdict, str):
            return Failed("CHECK_FAILED", verdict)
        if verdict is not None and not verdict:
            name = check.name if isinstance(check, Tool) else getattr(check, "__name__", "check")
            return Failed("CHECK_FAILED", f'The check "{as_words(name)}" did not pass.')
    return None


def bound(check: Callable[..., Any], args: JsonObject, context: Context) -> Callable[[], Any]:
    function = check.function if isinstance(check, Tool) and check.function else check
    parameters = inspect.signature(function).parameters.items()
    contexts = {name: context for name, p in parameters if p.annotation in (Context, "Context")}
    return lambda: function(**{name: args[name] for name, _ in parameters if name in args} | contexts)
