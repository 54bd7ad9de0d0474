"""What one chat request says about a home: its devices, the speaker's room and the tools on offer."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from edge_agent.home_assistant.devices import MAX_NAME_CHARS, Device, listed
from edge_agent.home_assistant.directory import Directory
from edge_agent.language.text import as_words
from edge_agent.tools.tool import Tool

_LIST_START = re.compile(r"^(?:Static Context:|An overview of the areas)[^\n]*\n", re.MULTILINE)
_LIST_END = re.compile(r"\n(?![- \n])")
_ROOM = re.compile(
    r"You are in area (.{1,120}?)(?: \(floor .{1,120}\))?(?: and all generic|\.?$)", re.MULTILINE
)
_OWN_PREFIXES = (
    *("intent", "homeassistant", "llm", "light", "climate", "fan", "media_player", "vacuum", "todo"),
    *("calendar", "humidifier", "lawn_mower", "assist_satellite"),
)
_BARE_NAMES = {
    "todo_get_items": "get_items",
    "calendar_get_events": "get_events",
    "GetLiveContext": "GetLiveContext",
    "GetDateTime": "GetDateTime",
}
_NOTHING_EXPOSED = "tell them to expose entities"
_ULID = re.compile(r"[0-7][0-9A-HJKMNP-TV-Z]{25}")
_ALIASES = re.compile(r"Aliases: (\[[^\[\]]{0,400}\])$")


@dataclass(frozen=True, eq=False, repr=False)
class Home:
    directory: Directory
    room: str
    """The speaker's area, or "" if unknown."""
    offered: Mapping[str, str]
    """The name under which each of Home Assistant's tools was sent, and of each script."""
    others: tuple[Tool, ...]
    """The owner's scripts and any other tools, which are read like anyone's."""


def home_of(prompt: str, tools: tuple[Tool, ...]) -> Home | None:
    """None unless the tools are Home Assistant's and its prompt says what it exposes."""
    if not _has_its_tools(tool.name for tool in tools):
        return None
    if not (start := _LIST_START.search(prompt)):
        return _home("", "", tools) if _NOTHING_EXPOSED in prompt else None
    end = _LIST_END.search(prompt, start.end() - 1)
    stop = end.start() if end else len(prompt)
    room = _ROOM.search(prompt, stop) or _ROOM.search(prompt, 0, start.start())
    return _home(prompt[start.end() : stop], room[1] if room else "", tools)


def is_conversation_id(user: str, prompt: str, tools: Iterable[str]) -> bool:
    """Home Assistant's `user` is no person. It sends no tools if it may not control the home."""
    return _has_its_tools(tools) or ("Home Assistant" in prompt and bool(_ULID.fullmatch(user)))


def _has_its_tools(names: Iterable[str]) -> bool:
    return any(own_name(name) in ("HassTurnOn", "GetLiveContext") for name in names)


def own_name(sent: str) -> str | None:
    """The name of one of Home Assistant's own tools, without the prefixes that vary by release."""
    *prefixes, name = sent.split("__")
    if name.startswith("Hass") or (prefixes and prefixes[-1] in _OWN_PREFIXES):
        return name
    return _BARE_NAMES.get(name)


@lru_cache(maxsize=32)
def _home(devices: str, room: str, tools: tuple[Tool, ...]) -> Home:
    offered = {name: tool.name for tool in tools if (name := own_name(tool.name))}
    others = tuple(tool for tool in tools if not own_name(tool.name))
    scripts = {
        _script_names(tool): tool.name
        for tool in others
        if "script" in tool.name.split("__")[:-1] and not tool.parameters["required"]
    }
    calendars = [
        str(name)
        for tool in tools
        if own_name(tool.name) == "get_events"
        for name in tool.parameters["properties"].get("calendar", {}).get("enum", ())
    ]
    unlisted = (*((names, "script") for names in scripts), *(((name,), "calendar") for name in calendars))
    offered |= {f"script {names[0]}": sent for names, sent in scripts.items()}
    return Home(_directory(devices, unlisted), room, offered, others)


@lru_cache(maxsize=4)
def _directory(devices: str, unlisted: tuple[tuple[tuple[str, ...], str], ...]) -> Directory:
    """Every satellite of a home sends the same list, and indexing it is the cost that grows with it."""
    return Directory([*(device for device, _ in listed(devices)), *(Device(*entry) for entry in unlisted)])


def _script_names(tool: Tool) -> tuple[str, ...]:
    names = [as_words(tool.name.rpartition("__")[2])]
    if aliases := _ALIASES.search(tool.description):
        with suppress(ValueError, SyntaxError, TypeError):
            names += map(str, ast.literal_eval(aliases[1]))
    return tuple(name[:MAX_NAME_CHARS] for name in names)
