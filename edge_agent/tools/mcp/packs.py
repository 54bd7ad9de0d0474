"""The MCP servers named in the settings, as packs."""

import json
import re
import threading
import time
import weakref
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from edge_agent.base import notices
from edge_agent.base.back_off import BackOff
from edge_agent.base.files import parse_json, read_text, write_atomically
from edge_agent.base.paths import how_to_install
from edge_agent.base.schema import simplify
from edge_agent.base.settings import Settings, normal_key, unknown
from edge_agent.base.validation import InvalidValue, checked
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, shorten
from edge_agent.tools.mcp.session import Listed, McpServer, McpSession, McpUnreachable
from edge_agent.tools.pack import Pack
from edge_agent.tools.shelf import current_shelf
from edge_agent.tools.tool import Tool
from edge_agent.types import Failed, JsonObject

_DESCRIPTION_CHARS = 500
_FIRST_BACK_OFF_S = 1.0


def mcp_packs(settings: Settings, taken: Collection[str] = ()) -> list[Pack]:
    """A tool whose name is `taken` gets its server's name in front, so no server can replace a tool."""
    if find_spec("mcp") is None:
        notices.report(f"[mcp] needs the MCP SDK. {how_to_install('mcp')}")
        return []
    shelf, servers, names = current_shelf(), settings.values["mcp"], set(taken)
    found: dict[str, Pack | _Link] = {}
    for name, table in servers.items() if isinstance(servers, dict) else [("mcp", servers)]:
        try:
            server = _server(settings, name, table)
        except EdgeAgentError as error:
            notices.report(str(error))
            continue
        running = shelf.recall(key := f"mcp {name} {server}")
        if running and running.tools and names.isdisjoint(tool.name for tool in running.tools):
            found[key] = running
            names.update(tool.name for tool in running.tools)
        else:
            found[key] = _Link(name, server, settings)
    # The new ones have been starting side by side.
    return [shelf.keep(key, one if isinstance(one, Pack) else one.pack(names)) for key, one in found.items()]


def _server(settings: Settings, name: str, table: object) -> McpServer:
    if not isinstance(table, dict):
        raise EdgeAgentError(f"{settings.file}: put {name} under a heading for its server, like [mcp.files].")
    key = normal_key(f"mcp.{name}")
    return Settings(settings.paths, {key: table}, settings.file).table(key, McpServer)


class _Link:
    """One server over time: a session that has died or hangs is replaced at the next call."""

    def __init__(self, name: str, server: McpServer, settings: Settings) -> None:
        self._name, self._server, self._folder = name, server, settings.file.parent
        stamp = zlib.crc32(repr((name, server.command, server.args, server.url)).encode())
        self._last_listing = settings.paths.cache / "mcp" / f"v1-{stamp:08x}.json"
        self._lock = threading.Lock()
        self._back_off, self._is_closed = BackOff(_FIRST_BACK_OFF_S), False
        self._session = McpSession(server, self._folder)

    def pack(self, names: set[str]) -> Pack:
        listing = self._listing()
        known = [listed.name for listed in listing]
        for name in {*self._server.tools, *self._server.read_only}.difference(known) if known else ():
            notices.report(f"On the MCP server {self._name} {unknown('tool', name, known)}")
        tools = []
        for listed in listing:
            if listed.name in self._server.tools or not self._server.tools:
                name = f"{self._name}_{listed.name}" if _callable(listed.name) in names else listed.name
                tools.append(self._tool(_callable(name), listed))
                names.add(tools[-1].name)
        pack = Pack(f"mcp.{self._name}", tools, close=self._close)
        weakref.finalize(pack, self._close)
        return pack

    def _listing(self) -> list[Listed]:
        """A server that is down keeps the tools that it last had, so that they work once it is back."""
        try:
            listing = self._session.started()
        except McpUnreachable as fault:
            notices.report(self._worded(fault))
            return _recalled(self._last_listing)
        if listing != _recalled(self._last_listing):
            with suppress(EdgeAgentError):
                write_atomically(self._last_listing, json.dumps(listing))
        return listing

    def _tool(self, name: str, listed: Listed) -> Tool:
        read_only = self._is_read_only(listed)
        summary = listed.description.strip().partition("\n\n")[0] or listed.name
        return Tool(
            name,
            clean(shorten(summary, _DESCRIPTION_CHARS)),
            {"type": "object", "properties": {}, "required": []} | simplify(listed.schema),
            partial(self._call, listed.name, read_only),
            read_only=read_only,
            timeout_s=self._server.timeout_s,
        )

    def _is_read_only(self, listed: Listed) -> bool:
        return listed.read_only or listed.name in self._server.read_only

    def _call(self, name: str, read_only: bool, /, **args: Any) -> Any:
        deadline = time.monotonic() + self._server.timeout_s
        if not self._lock.acquire(timeout=self._server.timeout_s):
            return Failed("TOOL_TIMEOUT", f"The MCP server {self._name} is busy. Try again later.")
        try:
            return self._call_alone(name, read_only, args, deadline)
        finally:
            self._lock.release()

    def _call_alone(self, name: str, read_only: bool, args: JsonObject, deadline: float) -> Any:
        try:
            listed = next((tool for tool in self._alive(deadline) if tool.name == name), None)
        except McpUnreachable as fault:
            return Failed("TOOL_ERROR", self._worded(fault))
        if listed is None or (read_only and not self._is_read_only(listed)):
            return Failed("TOOL_REFUSED", f"{name} has changed on its MCP server. Restart the agent.")
        try:
            return self._session.call(name, args, deadline)
        except McpUnreachable as fault:  # The call may have arrived, so it is never sent again.
            warning = "" if read_only else " It may still take effect, so check before repeating it."
            return Failed("TOOL_ERROR", f"The MCP server {self._name} {fault}.{warning}")

    def _alive(self, deadline: float) -> list[Listed]:
        """Ask for the listing before each call: unlike a change, that is safe to try on a dead session."""
        if not self._session.is_starting:
            try:
                listing = self._session.tools((time.monotonic() + deadline) / 2)
            except McpUnreachable:
                if self._is_closed or self._back_off.is_pausing:
                    raise
                self._back_off.failed()
                self._session.stop()
                self._session = McpSession(self._server, self._folder)
            else:
                self._back_off.succeeded()
                return listing
        return self._session.started(deadline)

    def _close(self) -> None:
        self._is_closed = True
        self._session.close()

    def _worded(self, fault: McpUnreachable) -> str:
        remedy = "Check its url." if self._server.url else "Run its command by hand to see why."
        return f"The MCP server {self._name} {fault}. {remedy}"


def _callable(name: str) -> str:
    """As an action's tag can hold it."""
    return re.sub(r"[^\w.\-]", "_", name[:128]) or "_"


def _recalled(path: Path) -> list[Listed]:
    try:
        return checked(list[Listed], parse_json(read_text(path), str(path)))
    except (EdgeAgentError, InvalidValue):
        return []
