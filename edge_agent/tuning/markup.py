"""Reading lesson files, whose format `training/README.md` describes. Run it to check a file."""

import re
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from edge_agent.errors import EdgeAgentError
from edge_agent.language.clause import Stretch
from edge_agent.language.text import clean
from edge_agent.llm.model import ToolSpec
from edge_agent.types import Call, JsonObject

REPLAY = Path(__file__).with_name("replay")
"""The lessons that are installed, for `tune` to mix in against forgetting."""

_TOOL = re.compile(r"(read|change) (\w+)\((.*?)\) (.+)")
_AFTER = re.compile(r"\(after ([^)]+)\) *")
_PIECE = re.compile(r"\[([^\[\]]+)\] ?|<(\w+):([^<>]+)>|(~)|([^\[\]<>~]+)|(.)")
_TYPES: dict[str, JsonObject] = {
    "bool": {"type": "boolean"},
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "str": {"type": "string"},
    "date": {"type": "string", "format": "date"},
    "list": {"type": "array", "items": {"type": "string"}},
}
_WITHOUT_TOOL = ("none", "remark", "dont", "foreign")
_CONDITIONS = ("if", "unless", "whenever")


@dataclass
class Part:
    """One labelled clause."""

    role: str
    start: int
    end: int = 0
    tool: str | None = None
    options: JsonObject = field(default_factory=dict)
    words: dict[str, list[Stretch]] = field(default_factory=dict)
    way: str = "to"


@dataclass
class Line:
    """One labelled request."""

    text: str
    parts: list[Part]
    withdrawn: list[Stretch] = field(default_factory=list)
    after: Call | None = None
    follows: bool = False
    """It leans on `after`."""
    labelled: Literal["all", "calls", "words", "not weather"] = "all"
    """An owner's example may give only the calls, and a public set only the copied words, or less."""
    unoffered: Collection[str] = ()
    """Tools that its writer did not know of, and that may well fit."""


@dataclass
class Kit:
    """An imagined owner's tools, the built-in ones included, and requests to them."""

    title: str
    tools: dict[str, ToolSpec]
    lines: list[Line] = field(default_factory=list)


@cache
def built_in() -> dict[str, dict[str, ToolSpec]]:
    """The standing tools and Home Assistant's, by the title of their pack."""
    packs = Path(__file__).with_name("built_in.txt").read_text("utf-8").split("\n== ")[1:]
    rows = (pack.splitlines() for pack in packs)
    return {title: {t.name: t for t in (_tool(row, True) for row in tools)} for title, *tools in rows}


def read_kits(path: Path) -> list[Kit]:
    kits: list[Kit] = []
    faults = []
    for number, row in enumerate(map(clean, path.read_text("utf-8").splitlines()), 1):
        try:
            if row.startswith("== "):
                home = built_in()["home-assistant"] if row.startswith("== home-assistant") else {}
                kits.append(Kit(row[3:], built_in()["built-in"] | home))
            elif row.startswith(("read ", "change ")):
                tool = _tool(row, False)
                kits[-1].tools[tool.name] = tool
            elif row and not row.startswith("#"):
                kits[-1].lines.append(parse_line(row, kits[-1].tools))
        except (ValueError, IndexError) as error:
            faults.append(f"{path}, line {number}: {error}: {row}")
    if faults:
        raise EdgeAgentError("\n".join(faults))
    return kits


def _tool(row: str, is_built_in: bool) -> ToolSpec:
    if not (declared := _TOOL.fullmatch(row)):
        raise ValueError("write a tool as `read name(argument: type) Description.`")
    effect, name, arguments, description = declared.groups()
    properties, required = {}, []
    for argument, _, kind in (part.strip().partition(": ") for part in arguments.split(",") if part):
        required += [] if kind.endswith("?") else [argument]
        kind = kind.removesuffix("?")
        if kind not in _TYPES and "|" not in kind:
            raise ValueError(f"{kind!r} is no type")
        properties[argument] = _TYPES.get(kind) or {"type": "string", "enum": kind.split("|")}
    parameters = {"type": "object", "properties": properties, "required": required}
    return ToolSpec(name, description, parameters, effect == "read", is_built_in)


def parse_line(row: str, tools: Mapping[str, ToolSpec]) -> Line:
    line, opened = Line("", []), None
    if after := _AFTER.match(row):
        name, *pairs = after[1].split()
        line.after = Call(_named(name, tools).name, dict(_pairs(pairs)))
        line.follows, row = True, row[after.end() :]
    if not row.startswith("["):
        raise ValueError("a request starts with a label")
    for label, name, words, tilde, plain, stray in _PIECE.findall(row):
        here = len(line.text)
        if stray:
            raise ValueError(f"{stray} does not belong here")
        if label:
            line.parts.append(_part(label.split(), here, tools))
        elif name:
            _check_words(line.parts[-1], name, tools)
            line.parts[-1].words.setdefault(name, []).append((here, here + len(words)))
        elif tilde:
            line.withdrawn += [] if opened is None else [(opened, here)]
            opened = here if opened is None else None
        line.text += words + plain
        line.parts[-1].end = len(line.text)
    if opened is not None or any(not line.text[part.start : part.end].strip() for part in line.parts):
        raise ValueError("a ~ is not closed, or a clause is empty")
    return line


def _part(label: list[str], start: int, tools: Mapping[str, ToolSpec]) -> Part:
    role = label.pop(0) if label[0] in (*_WITHOUT_TOOL, *_CONDITIONS, "else") else "call"
    if not label and role != "else":
        return Part(role, start)
    if role in _WITHOUT_TOOL:
        raise ValueError(f"[{role}] takes no tool")
    tool = _named(label[0], tools)
    if role in _CONDITIONS and not tool.read_only:
        raise ValueError("only a read tool settles a condition")
    way = next((word for word in label[1:] if word in ("up", "down")), "to")
    options = {n: _option(tool, n, value) for n, value in _pairs([w for w in label[1:] if w != way])}
    return Part(role, start, tool=tool.name, options=options, way=way)


def _named(name: str, tools: Mapping[str, ToolSpec]) -> ToolSpec:
    if name not in tools:
        raise ValueError(f"this pack has no tool {name}")
    return tools[name]


def _pairs(words: list[str]) -> Iterator[tuple[str, str]]:
    for name, equals, value in (word.partition("=") for word in words):
        if not equals:
            raise ValueError(f"write {name} as name=value, with _ for a space")
        yield name, value


def _option(tool: ToolSpec, name: str, value: str) -> Any:
    schema = tool.parameters["properties"].get(name, {})
    options = {option.replace(" ", "_"): option for option in schema.get("enum", ())}
    options |= {"true": True, "false": False} if schema.get("type") == "boolean" else {}
    if value not in options:
        raise ValueError(f"{name}={value} is no option of {tool.name}; mark other values as <{name}:words>")
    return options[value]


def _check_words(part: Part, name: str, tools: Mapping[str, ToolSpec]) -> None:
    schema = tools[part.tool].parameters["properties"].get(name) if part.tool else None
    is_copied = schema and "enum" not in schema and schema["type"] != "boolean"
    if not is_copied and not (name == "timing" and part.tool):
        raise ValueError(f"<{name}:…> is no argument that this clause's tool copies")


if __name__ == "__main__":
    try:
        read = read_kits(Path(sys.argv[1]))
    except EdgeAgentError as fault:
        sys.exit(str(fault))
    print(f"{len(read)} packs, {sum(len(kit.lines) for kit in read)} requests")
