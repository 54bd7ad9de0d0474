"""What a tool's name tells of its effect: whether it only reads, which way it switches, what undoes it."""

from collections.abc import Mapping, Sequence
from functools import cache

from edge_agent.language import all_words, phrases
from edge_agent.language.text import as_words
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import listed, skip
from edge_agent.types import Call, JsonObject


def looks_read_only(name: str, description: str) -> bool:
    """For a caller's tool, which carries no flag: judge by its verbs."""
    words = as_words(name).split()
    reading = listed("reading_verbs", "reading_names")
    changing = listed("changing_verbs") - reading
    head = description[skip(description, "preambles") :].lower().partition(" ")[0]
    verbs = {head, head.removesuffix("s"), head.removesuffix("es")}
    if not reading.isdisjoint({words[0], *verbs}):
        return True
    return changing.isdisjoint(verbs) and (changing.isdisjoint(words) or not reading.isdisjoint(words))


def polarity(value: object) -> bool | None:
    """True for a value or a name that switches on, opens or locks, and False for the reverse."""
    if isinstance(value, bool):
        return value
    words = as_words(str(value)).split()
    stems = {*words, *(word.removesuffix(ending) for word in words for ending in ("d", "ed"))}
    is_on, is_off = (not listed(kind).isdisjoint(stems) for kind in ("on", "off"))
    return is_on if is_on != is_off else None


def direction(tool: Tool, args: JsonObject) -> bool | None:
    """Whether a call switches something on or off."""
    for name, value in args.items():
        if isinstance(value, bool) and (polarity(name) is not None or name in listed("switch_names")):
            return value != (polarity(name) is False)
        if "enum" in tool.parameters.get("properties", {}).get(name, {}) and polarity(value) is not None:
            return polarity(value)
    return polarity(tool.name)


def opposed_words(tool: Tool, args: JsonObject) -> tuple[set[str], set[str]]:
    """For a call that locks, mutes or arms, or the reverse: its own word, and the opposite one."""
    flags = [name for name, value in args.items() if isinstance(value, bool)]
    for name in flags:
        if sides := flag_words(name):
            return set(sides[args[name]]), set(sides[not args[name]])
    said = " ".join(flags or [tool.name, *(value for value in args.values() if isinstance(value, str))])
    words = {word.removesuffix("ed") for word in as_words(said).split()}
    for pair in _pairs():
        if any(word.startswith(("un", "dis")) for word in pair) and len(own := pair & words) == 1:
            is_reversed = any(args[name] is False for name in flags)
            return (set(pair - own), set(own)) if is_reversed else (set(own), set(pair - own))
    return set(), set()


def flag_words(name: str) -> list[list[str]]:
    """For a flag such as `locked`: the words for False and for True, each led by its verb."""
    return [phrases(side) for table in all_words("requests") for side in table.get("flags", {}).get(name, ())]


def opposite(call: Call, tools: Mapping[str, Tool]) -> Call | None:
    """The one call that undoes `call`: its switch the other way, or the tool with the opposite name."""
    schemas = tools[call.tool].parameters.get("properties", {})
    flipped = [
        Call(call.tool, call.args | {name: other})
        for name, value in call.args.items()
        for other in (
            [not value] if isinstance(value, bool) else _opposed(value, schemas[name].get("enum", ()))
        )
    ]
    if flipped:
        return None if flipped[1:] else flipped[0]
    for name in _opposed(call.tool, [name for name, tool in tools.items() if not tool.read_only]):
        parameters = tools[name].parameters
        if tools[name].is_satisfied_by(call.args):
            return Call(name, {k: v for k, v in call.args.items() if k in parameters.get("properties", {})})
    return None


def _opposed(name: object, others: Sequence[object]) -> list[str]:
    """Those of `others` that differ from `name` in one word, which is its opposite."""
    words = set(as_words(str(name)).split())
    differences = {
        other: frozenset(words ^ set(as_words(other).split())) for other in others if type(other) is str
    }
    return [other for other, difference in differences.items() if difference in _pairs()]


@cache
def _pairs() -> set[frozenset[str]]:
    return {frozenset(pair.split()) for pair in listed("opposites")}


def takes_steps(tool: Tool) -> bool:
    """Whether "more" changes the meaning of its amount. It does for a thermostat, and not for an order."""
    verbs = (as_words(tool.name).split()[0], tool.description.lower().partition(" ")[0])
    has_number = any(argument.kind in ("amount", "label") for argument in arguments_of(tool).values())
    return has_number and (listed("adding_verbs").isdisjoint(verbs) or verbs[0] in listed("setting_verbs"))
