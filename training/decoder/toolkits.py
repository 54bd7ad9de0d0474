"""Model-written kits of tools with marked-up requests, and the lessons that can be made from them."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from edge_agent.base.files import read_toml
from edge_agent.language.text import language_of
from edge_agent.llm.model import Exchange, Prompt, ToolSpec, Triple
from edge_agent.llm.transcript import Reply
from edge_agent.types import Call, JsonObject
from training.decoder.packing import Lesson

FOLDER = Path(__file__).parent / "data" / "toolkits"
MARKER = re.compile(r"<(\w+)(?:=([^:>]*))?:([^>]*)>")
_PARAMETER = re.compile(r"(\w+)(\?)?:\s*(\w+)(?:\((.*?)\))?(\[\])?\s*(?:\|\s*(.*))?")
_JOINERS = {"en": [" and ", " Also, ", ", then ", " And "], "zh": [",再", ",然后", ",另外"]}
_PRONOUNS = {"en": ["it", "that", "that one", "the same one", ""], "zh": ["它", "那个", "这个", ""]}
_NOISE: dict[str, list[object]] = {
    "status": ["ok", "open", "ready"],
    "count": [3, 12, 40],
    "ref": ["ZX-81", "Q7", "55120"],
    "cost": [9.5, 120],
}


@dataclass(frozen=True)
class Ask:
    tool: ToolSpec
    marked: str

    @property
    def text(self) -> str:
        return " ".join(MARKER.sub(r"\3", self.marked).split())

    @property
    def call(self) -> Call:
        arguments: JsonObject = {}
        for name, given, words in MARKER.findall(self.marked):
            schema = self.tool.parameters["properties"][name]
            value = _typed(schema.get("items", schema), given or words)
            arguments[name] = [*arguments.get(name, []), value] if "items" in schema else value
        return Call(self.tool.name, arguments)

    def without(self, name: str, stand_in: str) -> "Ask":
        return replace(self, marked=MARKER.sub(lambda m: stand_in if m[1] == name else m[0], self.marked))

    def varied(self, rng: random.Random) -> "Ask":
        """With other digits, so that a second pass cannot be learnt by heart."""

        def other_digits(marker: re.Match[str]) -> str:
            if marker[2] or "enum" in str(self.tool.parameters["properties"][marker[1]]):
                return marker[0]
            return f"<{marker[1]}:{re.sub('[1-9]', lambda _: rng.choice('123456789'), marker[3])}>"

        return replace(self, marked=MARKER.sub(other_digits, self.marked))


@dataclass(frozen=True)
class Toolkit:
    subject: str
    tools: tuple[ToolSpec, ...]
    asks: tuple[Ask, ...]
    unfit: tuple[str, ...]


def load_kits() -> list[Toolkit]:
    kits = []
    for path in sorted(FOLDER.glob("*.toml")):
        for kit in read_toml(path)["kit"]:
            tools = [_spec(tool) for tool in kit["tool"]]
            asks = [
                Ask(spec, ask) for spec, tool in zip(tools, kit["tool"], strict=True) for ask in tool["asks"]
            ]
            kits.append(Toolkit(path.stem, tuple(tools), tuple(asks), tuple(kit["unfit"])))
    return kits


def _spec(tool: JsonObject) -> ToolSpec:
    properties, required = {}, []
    for line in tool.get("params", []):
        if not (match := _PARAMETER.fullmatch(line.strip())):
            raise ValueError(f"{tool['name']}: cannot read the parameter {line!r}")
        name, optional, kind, options, is_list, description = match.groups()
        schema: JsonObject = (
            {"type": "string", "enum": re.split(r",\s*", options)} if options else {"type": kind}
        )
        schema = {"type": "array", "items": schema} if is_list else schema
        properties[name] = schema | ({"description": description} if description else {})
        required += [] if optional else [name]
    return ToolSpec(
        tool["name"], tool["about"], {"type": "object", "properties": properties, "required": required}
    )


def _typed(schema: JsonObject, written: str) -> Any:
    if schema["type"] == "boolean":
        return written.lower() == "true"
    if schema["type"] in ("integer", "number"):
        number = float(written.replace(",", ""))
        return int(number) if number.is_integer() else number
    return written


def direct_lessons(kit: Toolkit, rng: random.Random) -> Iterator[Lesson]:
    """Every request once, in groups that are offered the same few tools, among which one may not fit."""
    tools = rng.sample(kit.tools, len(kit.tools))
    alone = rng.randrange(len(tools))
    groups = [(tool,) for tool in tools[:alone]] + [tuple(tools[alone:])]
    unfit = rng.sample(kit.unfit, len(kit.unfit))
    for index, group in enumerate(groups):
        for ask in kit.asks:
            if ask.tool in group:
                varied = ask.varied(rng)
                yield Lesson(Prompt(varied.text, group), Reply((varied.call,)))
        meant_for_others = [ask.text for ask in kit.asks if ask.tool not in group]
        for text in unfit[index :: len(groups)] + rng.sample(meant_for_others, min(1, len(meant_for_others))):
            yield Lesson(Prompt(text, group), Reply())


def contextual_lessons(kit: Toolkit, rng: random.Random, count: int) -> Iterator[Lesson]:
    """Requests that lean on a result, a memory or the turn before, or that need two calls."""
    tools = tuple(rng.sample(kit.tools, len(kit.tools)))
    for _ in range(count):
        ask, other = (ask.varied(rng) for ask in rng.sample(kit.asks, 2))
        language, call = language_of(ask.text), ask.call
        needed = [
            n for n in ask.tool.parameters["required"] if _is_copied(ask.tool.parameters["properties"][n])
        ]
        name = rng.choice([n for n in needed if n in call.args] or [""])
        short = (
            ask.without(name, rng.choice(_PRONOUNS[language]) if _is_named(ask, name) else "")
            if rng.random() < 0.7
            else ask
        )
        carried = {name: call.args[name]} if name and short is not ask else {}
        facts = _facts(
            rng,
            carried
            | {k: v for k, v in other.call.args.items() if k not in ask.tool.parameters["properties"]},
        )
        joiner = rng.choice(_JOINERS[language])
        both = f"{other.text.rstrip('.?。？')}{joiner}"
        match rng.choice(["known", "known", "history", "history", "two", "chain", "failed"]):
            case "known":
                yield Lesson(Prompt(short.text, tools, known=(facts,)), Reply((call,)))
            case "history":
                earlier = Exchange(other.text, (Call(other.tool.name, other.call.args | carried),), "")
                yield Lesson(Prompt(short.text, tools, history=(earlier,)), Reply((call,)))
            case "chain" if carried:
                prompt = Prompt(both + short.text, tools)
                yield Lesson(prompt, Reply((other.call,), final=False))
                yield Lesson(replace(prompt, steps=(Triple("", other.call, facts),)), Reply((call,)))
            case "failed":
                seen = rng.choice(
                    [facts, "error: not found. Tell the user.", "error: it took too long. Do not try again."]
                )
                yield Lesson(Prompt(ask.text, tools, steps=(Triple("", call, seen),)), Reply())
            case _:
                yield Lesson(Prompt(both + ask.text, tools), Reply((other.call, call)))


def _is_copied(schema: JsonObject) -> bool:
    return schema["type"] in ("string", "integer", "number") and "enum" not in schema


def _is_named(ask: Ask, name: str) -> bool:
    """Whether a pronoun can stand for the argument."""
    return isinstance(ask.call.args.get(name), str)


def _facts(rng: random.Random, values: JsonObject) -> str:
    noise = {key: rng.choice(_NOISE[key]) for key in rng.sample(sorted(_NOISE), rng.randint(1, 2))}
    items = list((noise | values).items())
    rng.shuffle(items)
    return ", ".join(f"{key.replace('_', ' ')}: {value}" for key, value in items)
