"""The packs that an agent is made of. This is the only place where the core meets the weather."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from edge_agent.base import board
from edge_agent.base.server_settings import ServerSettings
from edge_agent.base.settings import Settings
from edge_agent.base.trace_settings import TraceSettings
from edge_agent.builtin import builtin_pack, memory_pack
from edge_agent.builtin.introductions import Introduction, introduce
from edge_agent.memory import Memory, MemorySettings
from edge_agent.schedule.options import ScheduleSettings
from edge_agent.schedule.pack import schedule_pack
from edge_agent.tools.loading import file_packs, owner_packs, with_skills
from edge_agent.tools.pack import Pack
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.weather.pack import PACK as WEATHER

if TYPE_CHECKING:
    from edge_agent.weather.places import Found

Extra = Tool | Pack | Path | str
CORE_TABLES: dict[str, type] = {
    "memory": MemorySettings,
    "server": ServerSettings,
    "traces": TraceSettings,
    "schedule": ScheduleSettings,
}
_UNCONFIRMED = ("remember", "forget", "timer", "remind", "unschedule")
"""Built-in tools that change something, yet need no confirmation."""


def assemble(settings: Settings, memory: Memory, extras: Sequence[Extra] = ()) -> Toolbox:
    given = [extra for extra in extras if isinstance(extra, Pack)]
    if tools := [extra for extra in extras if isinstance(extra, Tool)]:
        given.append(Pack("tools", tools))
    files = [Path(extra) for extra in extras if isinstance(extra, Path | str)]
    configured = {settings.resolve(path).resolve() for path in settings.general.packs}
    given += file_packs([file for file in files if file.resolve() not in configured])
    kept = owner_packs(settings)
    lent = _names_in(given) - _names_in(kept)
    builtin = builtin_pack(settings, memory, partial(_locate, settings), lambda: toolbox.owned)
    ours = (WEATHER, builtin, memory_pack(memory), schedule_pack(lambda: toolbox, lent))
    toolbox: Toolbox = Toolbox([_paced(pack, settings) for pack in ours], given + kept)
    if settings.values.get("mcp"):
        from edge_agent.tools.mcp.packs import mcp_packs

        toolbox = Toolbox(toolbox.standing, [*toolbox.owned, *mcp_packs(settings, taken=toolbox.tools)])
    toolbox = with_skills(toolbox, settings, files)  # The lambdas above must see the whole of it.
    return toolbox


def unconfirmed(toolbox: Toolbox, settings: Settings) -> list[str]:
    """The tools that may change things without asking. An owner's tool is not one by taking our name."""
    ours = (tool.name for tool in toolbox.tools.values() if toolbox.is_built_in(tool))
    return [*(name for name in ours if name in _UNCONFIRMED), *settings.general.allow]


def introduction(context: Context, memory: Memory) -> Introduction | None:
    return introduce(context, memory, partial(_locate, context.settings))


def _locate(settings: Settings, text: str) -> "Found | None":
    from edge_agent.weather.places import Found
    from edge_agent.weather.station import Station

    return found if isinstance(found := Station.of(settings).locate(text), Found) else None


def _names_in(packs: Sequence[Pack]) -> set[str]:
    return {tool.name for pack in packs for tool in pack.tools}


def _paced(pack: Pack, settings: Settings) -> Pack:
    """A board that needs a longer deadline is as much slower at running our own tools."""
    if (slowness := board.deadline_s(settings) / board.DEFAULT_DEADLINE_S) <= 1:
        return pack
    return replace(pack, tools=[replace(tool, timeout_s=tool.timeout_s * slowness) for tool in pack.tools])


def configurable(settings: Settings) -> list[Pack]:
    """The packs that may have a table, without starting any MCP server."""
    return [WEATHER, *owner_packs(settings)]


def tables(packs: Sequence[Pack]) -> dict[str, type]:
    """The tables that the settings may hold, and the dataclass that describes each."""
    return CORE_TABLES | {pack.name: pack.settings for pack in packs if pack.settings}


def check_tables(settings: Settings, packs: Sequence[Pack]) -> None:
    """Find a wrong value now, and not when a question happens to need it."""
    settings.report_unknown_tables({*CORE_TABLES, "mcp", *(pack.name for pack in packs)})
    for name, shape in tables(packs).items():
        if name in settings.values:
            settings.table(name, shape)
