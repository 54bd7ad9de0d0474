"""Which calls a question asks for, decided without the model."""

from collections.abc import Collection, Sequence

from edge_agent.base import notices
from edge_agent.tools import patterns
from edge_agent.tools.pack import BuiltInPack, Matcher, Pack, Rule
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import Call, JsonObject

_CLEAR_RELEVANCE = 0.4
_CLEAR_LEAD = 0.08


def calls_for(toolbox: Toolbox, context: Context) -> list[Call]:
    """The first rule that matches, the owner's before the built-in ones; else a tool named outright."""
    return _ruled(toolbox.packs, toolbox, context) or _by_name(toolbox, context.question)


def is_certain(toolbox: Toolbox, context: Context) -> bool:
    """Whether a rule other than those of the broadest pack matches, so that declining would be wrong."""
    return bool(
        _ruled([pack for pack in toolbox.packs if pack not in toolbox.standing[:1]], toolbox, context)
    )


def _ruled(packs: Sequence[Pack], toolbox: Toolbox, context: Context) -> list[Call]:
    for pack in packs:
        if isinstance(pack, BuiltInPack) and pack.read and (read := _read(pack, toolbox, context)):
            return read
        for rule in pack.rules:
            calls = [call for call in _apply(rule, pack, toolbox, context) if call.tool in toolbox.tools]
            if calls and all(toolbox.permits(context.question, toolbox.tools[call.tool]) for call in calls):
                return calls
    return []


def _read(pack: BuiltInPack, toolbox: Toolbox, context: Context) -> list[Call]:
    from edge_agent import language

    text, calls = context.question, []
    marks = [*language.mark(text, context.now)] if hasattr(language, "mark") else []
    marks += pack.mark(context) if pack.mark else ()
    for clause in pack.read(context, marks, (0, len(text))) if pack.read else ():
        if tool := toolbox.tools.get(clause.tool or ""):
            args, schemas = dict(clause.options), tool.parameters["properties"]
            for name in clause.words.keys() & schemas.keys():
                said = [text[start:end] for start, end in clause.words[name]]
                args[name] = said if schemas[name].get("type") == "array" else " ".join(said)
            calls.append(Call(tool.name, args))
    return calls


def _apply(rule: Rule | Matcher, pack: Pack, toolbox: Toolbox, context: Context) -> Sequence[Call]:
    if isinstance(rule, Rule):
        tool = toolbox.tools.get(rule.tool)
        call = tool and patterns.match(rule, tool, context.question)
        return (call,) if call else ()
    try:
        return rule(context) or ()
    except Exception as error:  # An owner's rule is code like any tool, and must not take the others down.
        notices.report(f"A rule in {pack.name} failed: {error}")
        return ()


def _by_name(toolbox: Toolbox, text: str) -> list[Call]:
    """A guess is good enough for reading, never for a change."""
    tools = [tool for pack in toolbox.owned for tool in pack.tools if toolbox.permits(text, tool)]
    ranked = sorted(((relevance(tool, text), tool) for tool in tools), key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < _CLEAR_RELEVANCE or not ranked[0][1].read_only:
        return []
    if ranked[1:] and ranked[0][0] - ranked[1][0] < _CLEAR_LEAD:
        return []
    return plain_call(ranked[0][1], text)


def plain_call(tool: Tool, text: str, known: Collection[str] = ()) -> list[Call]:
    """The call, if each required argument is `known`, or the text's one number, option or code."""
    args: JsonObject = {}
    for name in tool.parameters.get("required", ()):
        value = patterns.value_in(text, name, tool.parameters["properties"][name])
        if value is not None and value != text and value not in args.values():
            args[name] = value
        elif name not in known:
            return []
    return [Call(tool.name, args)]
