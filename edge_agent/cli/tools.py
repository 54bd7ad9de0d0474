"""`edge-agent tools`: what loads, and what is broken."""

import argparse
import json
from contextlib import closing
from pathlib import Path

from edge_agent.base import notices
from edge_agent.base.settings import Settings
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Tool
from edge_agent.types import JsonObject


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tools", action="append", default=[], type=Path, metavar="FILE", help="load a pack or a skill too"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_list)


def _list(options: argparse.Namespace) -> int:
    from edge_agent.core.assembly import assemble, unconfirmed
    from edge_agent.memory import Memory

    settings = Settings.load()
    with closing(Memory(settings)) as memory:
        toolbox = assemble(settings, memory, options.tools)
    allowed = unconfirmed(toolbox, settings)
    rows = [
        _row(tool, pack.name, tool.name in allowed)
        for pack in (*toolbox.standing, *toolbox.owned)
        for tool in pack.tools
        if toolbox.tools[tool.name] is tool
    ]
    broken = notices.drain()
    if options.json:
        print(json.dumps({"tools": rows, "broken": broken}, ensure_ascii=False, default=str))
    else:
        print("\n".join([*map(_line, rows), *(f"broken: {fault}" for fault in broken)]))
    return 1 if broken else 0


def _row(tool: Tool, pack: str, is_allowed: bool) -> JsonObject:
    return {
        "name": tool.name,
        "kind": "skill" if isinstance(tool, Skill) else "tool",
        "source": tool.source if isinstance(tool, Skill) else pack,
        "effect": "reads" if tool.read_only else "changes" if is_allowed else "changes, once confirmed",
        "description": tool.description,
        "parameters": tool.parameters,
    }


def _line(row: JsonObject) -> str:
    required = row["parameters"].get("required", ())
    names = (name if name in required else f"[{name}]" for name in row["parameters"].get("properties", {}))
    about = f"{row['kind']} in {row['source']}; {row['effect']}"
    return f"{row['name']}({', '.join(names)})  {about}\n    {row['description']}"
