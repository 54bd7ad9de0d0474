"""Reading a skill from Markdown with YAML front matter."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

import yaml

from edge_agent.base.files import MAX_NESTING, read_text
from edge_agent.base.schema import simplify
from edge_agent.base.settings import check_version, normal_key, unknown
from edge_agent.errors import EdgeAgentError
from edge_agent.tools.pack import Pack, Rule
from edge_agent.tools.patterns import argument_names
from edge_agent.tools.skills.skill import COMPARISONS, REFERENCE, Guard, Skill, SkillStep, perform
from edge_agent.tools.tool import Tool, Wording
from edge_agent.types import JsonObject

FORMAT_VERSION = 1
MAX_SKILL_BYTES = 32 << 10
MAX_STEPS = 16
_FIELDS = ("version", "name", "description", "tools", "parameters", "keywords", "patterns", "steps")
_STEP_FIELDS = ("tool", "with", "as", "if", "unless", "say", "handoff")
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_TRUTHS = {"true": True, "false": False, "null": None}


class _Fault(Exception):
    def __init__(self, line: int, remedy: str) -> None:
        super().__init__(f"line {line}: {remedy}")


class _Table(dict[str, Any]):
    """A YAML mapping that knows on which line each key stands."""

    line: int
    lines: dict[str, int]

    def fault(self, key: str, remedy: str) -> _Fault:
        return _Fault(self.lines.get(key, self.line), remedy)

    def texts(self, key: str) -> list[str]:
        value = self.get(key) or []
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise self.fault(key, f"`{key}` must be a list of texts. Put each in quotes.")
        return items

    def check_fields(self, fields: tuple[str, ...]) -> None:
        if strange := self.keys() - set(fields):
            raise self.fault(min(strange), unknown("field", min(strange), fields))


def load_skill(path: Path, tools: Mapping[str, Tool]) -> Pack:
    """The skill and the rule for its patterns. `tools` are those that it may declare."""
    try:
        header, instructions = _parts(read_text(path, MAX_SKILL_BYTES))
        check_version(header.get("version", FORMAT_VERSION), FORMAT_VERSION, path)
        skill = _skill(header, instructions, tools, path)
        return Pack(skill.name, [skill], _rules(header, skill.name))
    except _Fault as fault:
        raise EdgeAgentError(f"{path}, {fault} This skill is left out until that is mended.") from None


def _parts(text: str) -> tuple[_Table, str]:
    found = re.match(r"(?s)(\s*---.*?\n)---[ \t]*(?:\n|$)(.*)", text)
    if not found:
        raise _Fault(1, "start with front matter between two lines of ---.")
    # PyYAML takes seconds over a few thousand open brackets.
    if max(accumulate((c in "[{") - (c in "]}") for c in found[1])) > MAX_NESTING:
        raise _Fault(1, "the front matter nests too deep. Close its brackets.")
    try:
        root = yaml.compose(found[1], yaml.BaseLoader)
        header = root and _value(root, set())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _Fault(line, f"{error.problem}. Quote any text that holds a colon or a brace.") from None
    except (yaml.YAMLError, RecursionError):
        raise _Fault(1, "the front matter nests too deep or holds a control character.") from None
    if not isinstance(header, _Table):
        raise _Fault(1, "the front matter needs `name`, `description` and `tools`.")
    return header, found[2].strip()


def _value(node: yaml.Node, seen: set[int]) -> Any:
    """Built from nodes to keep their lines. "on" and "no" stay words, and aliases cannot multiply."""
    if id(node) in seen:
        raise _Fault(node.start_mark.line + 1, "aliases are not read. Write the value out.")
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, seen) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _typed(node.value)
    if not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
        raise _Fault(node.start_mark.line + 1, "a key must be a word. Quote any text that holds a brace.")
    if node.flow_style and len(node.value) == 1 and node.value[0][1].value == "":  # type: ignore[attr-defined]
        return f"{{{node.value[0][0].value}}}"  # A reference that was left unquoted.
    table = _Table((_key(key.value), _value(item, seen)) for key, item in node.value)
    table.line = node.start_mark.line + 1
    table.lines = {_key(key.value): key.start_mark.line + 1 for key, _ in node.value}
    return table


def _key(written: str) -> str:
    return normal_key(written) if normal_key(written) in (*_FIELDS, *_STEP_FIELDS) else written


def _typed(word: str) -> Any:
    if re.fullmatch(r"-?(?:0|[1-9]\d{0,15})(?:\.\d+)?", word, re.ASCII):
        return float(word) if "." in word else int(word)
    return _TRUTHS.get(word.lower(), word or None)


def _skill(header: _Table, instructions: str, tools: Mapping[str, Tool], path: Path) -> Skill:
    header.check_fields(_FIELDS)
    for name in ("name", "description", "tools"):
        if not header.get(name):
            raise header.fault(name, f"add `{name}`.")
    if not re.fullmatch(r"[A-Za-z][\w-]{0,63}", name := str(header["name"]), re.ASCII) or name in tools:
        raise header.fault("name", "the name must be one word of letters, digits, _ or - that no tool has.")
    declared = [name.strip() for entry in header.texts("tools") for name in entry.split(",")]
    for tool in declared:
        if tool not in tools:
            raise header.fault("tools", unknown("tool", tool, tools))
    parameters = _parameters(header)
    steps = list(_steps(header, {tool: tools[tool] for tool in declared}, set(parameters["properties"])))
    if not steps and not instructions:
        raise header.fault("steps", "list `steps`, or write instructions below the front matter.")
    return Skill(
        name,
        " ".join(str(header["description"]).split()),
        parameters,
        perform,
        read_only=all(tools[tool].read_only for tool in declared),
        timeout_s=1 + sum(_longest_s(tools[step.tool]) for step in steps if step.tool),
        keywords=header.texts("keywords"),
        tools=declared,
        steps=steps,
        instructions=instructions,
        source=str(path),
    )


def _longest_s(tool: Tool) -> float:
    return tool.timeout_s * (1 + tool.retries + len(tool.checks))


def _parameters(header: _Table) -> JsonObject:
    """From a JSON Schema, or from `name: type` and `name: {type, description, enum, required}`."""
    given = header.get("parameters") or {}
    if isinstance(given, list):
        given = dict.fromkeys(header.texts("parameters"), "string")
    if not isinstance(given, dict):
        raise header.fault("parameters", "write each parameter as `name: type`.")
    if not isinstance(given.get("properties"), dict):
        items = {name: item if isinstance(item, dict) else {"type": item} for name, item in given.items()}
        given = {
            "properties": {name: {"type": "string"} | item for name, item in items.items()},
            "required": [name for name, item in items.items() if item.get("required", True)],
        }
    schema = simplify(given)
    for name, item in schema["properties"].items():
        if item.get("type") not in _TYPES:
            raise header.fault("parameters", f"{name}: {unknown('type', str(item.get('type')), _TYPES)}")
    return schema


def _steps(header: _Table, tools: Mapping[str, Tool], known: set[str]) -> Iterator[SkillStep]:
    entries = header.get("steps") or []
    if not isinstance(entries, list) or not all(isinstance(entry, _Table) for entry in entries):
        raise header.fault("steps", "start each step with `- tool:`, `- say:` or `- handoff:`.")
    if len(entries) > MAX_STEPS:
        raise header.fault("steps", f"a skill has at most {MAX_STEPS} steps. Split it.")
    for entry in entries:
        entry.check_fields(_STEP_FIELDS)
        if sum(bool(entry.get(kind)) for kind in ("tool", "say", "handoff")) != 1:
            raise entry.fault("", "give the step exactly one of `tool`, `say` and `handoff`.")
        tool = str(entry["tool"]) if entry.get("tool") else None
        if tool and tool not in tools:
            raise entry.fault("tool", f"add {tool} to `tools`.")
        step = SkillStep(
            tool,
            _arguments(entry, tools[tool], known) if tool else {},
            str(entry.get("as") or tool),
            _guard(entry),
            _wording(entry.get("say")),
            _wording(entry.get("handoff")),
        )
        paths = REFERENCE.findall(repr((step.args, step.say, step.handoff)))
        for path in (*paths, *([step.guard.path] if step.guard else ())):
            if (root := path.partition(".")[0]) not in known:
                raise entry.fault("", unknown("parameter or earlier result", root, known))
        known.add(step.name)
        yield step


def _arguments(entry: _Table, tool: Tool, known: set[str]) -> JsonObject:
    """Those under `with`, and the skill's own parameters that the tool has too."""
    given, properties = entry.get("with") or {}, tool.parameters.get("properties", {})
    if not isinstance(given, dict):
        raise entry.fault("with", 'write the arguments as `with: {name: "{value}"}`.')
    if strange := given.keys() - properties.keys():
        raise entry.fault("with", f"in {tool.name} {unknown('argument', min(strange), properties)}")
    return {name: f"{{{name}}}" for name in properties if name in known} | given


def _guard(entry: _Table) -> Guard | None:
    kinds = [kind for kind in ("if", "unless") if kind in entry]
    if not kinds:
        return None
    form = rf"(\w+(?:\.\w+)*)(?: ?({'|'.join(COMPARISONS)}) ?(\"[^\"]*\"|'[^']*'|[\w.-]+))?"
    if kinds[1:] or not (found := re.fullmatch(form, " ".join(str(entry[kinds[0]]).split()))):
        raise entry.fault(kinds[0], "write one condition, such as `if: order.total > 100`.")
    written = found[3] or ""
    value = written[1:-1] if written.startswith(("'", '"')) else _typed(written)
    return Guard(found[1], found[2], value, wanted=kinds[0] == "if")


def _wording(value: Any) -> Wording | None:
    if not value:
        return None
    return {key: str(text) for key, text in value.items()} if isinstance(value, dict) else str(value)


def _rules(header: _Table, name: str) -> list[Rule]:
    patterns = header.texts("patterns")
    try:
        for pattern in patterns:
            argument_names(pattern)
    except EdgeAgentError as error:
        raise header.fault("patterns", str(error)) from None
    return [Rule(name, patterns)] if patterns else []
