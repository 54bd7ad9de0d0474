"""One connection to an MCP server. The SDK is asynchronous, so each has a thread with its own loop."""

import asyncio
import logging
import math
import os
import shlex
import shutil
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar

from edge_agent.base.files import MAX_TEXT_BYTES, parse_json
from edge_agent.base.settings import Seconds, WebAddress
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, shorten
from edge_agent.types import Failed, JsonObject

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

T = TypeVar("T")

MAX_TOOLS = 256
_SHUTDOWN_S = 8.0
# Linux then kills the server even if the agent itself is killed and the server ignores its closed input.
_DIE_WITH_PARENT = (
    "import ctypes, os, signal, sys; ctypes.CDLL(None).prctl(1, signal.SIGKILL);"
    "signal.signal(signal.SIGPIPE, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
)


@dataclass(frozen=True)
class McpServer:
    """A table `[mcp.NAME]` of the settings."""

    command: Annotated[list[str], "The program that speaks over stdio"] = field(default_factory=list)
    args: Annotated[list[str], "More words for the command"] = field(default_factory=list)
    env: Annotated[dict[str, str], "Variables for the command"] = field(default_factory=dict)
    url: Annotated[WebAddress | None, "The address of a streamable HTTP server"] = None
    headers: Annotated[dict[str, str], "Sent to the url"] = field(default_factory=dict)
    tools: Annotated[list[str], "Load only these"] = field(default_factory=list)
    read_only: Annotated[list[str], "Tools that change nothing"] = field(default_factory=list)
    timeout_s: Annotated[Seconds, "Time allowed for a call"] = 5.0
    start_timeout_s: Annotated[Seconds, "Time allowed to connect"] = 15.0

    def __post_init__(self) -> None:
        if any(map(str.strip, self.command)) == bool(self.url):
            raise ValueError("command: give either a command or a url")


class Listed(NamedTuple):
    name: str
    description: str
    schema: JsonObject
    read_only: bool


class McpUnreachable(Exception):
    """The message goes on from "The MCP server NAME"."""


class McpSession:
    def __init__(self, server: McpServer, folder: Path) -> None:
        """Start connecting. A command runs in `folder`."""
        self._server, self._folder = server, folder
        self._first_listing: Future[list[Listed] | str] = Future()
        """Or the fault, as text: a stored exception would keep its callers' frames alive."""
        self._stopping: Future[None] = Future()
        self._open: tuple[Client, asyncio.AbstractEventLoop] | None = None
        self._thread = threading.Thread(target=self._run, name="mcp", daemon=True)
        self._thread.start()

    @property
    def is_starting(self) -> bool:
        return not self._first_listing.done()

    def started(self, deadline: float | None = None) -> list[Listed]:
        try:
            outcome = self._first_listing.result(None if deadline is None else deadline - time.monotonic())
        except TimeoutError:
            outcome = "is still starting"
        if isinstance(outcome, str):
            raise McpUnreachable(outcome)
        return outcome

    def tools(self, deadline: float) -> list[Listed]:
        self.started(deadline)
        return self._ask(_listing, deadline)

    def call(self, name: str, args: JsonObject, deadline: float) -> Any:
        return _value(self._ask(lambda client: client.call_tool(name, args), deadline))

    def stop(self) -> None:
        self._stopping.cancel()

    def close(self) -> None:
        self.stop()
        if threading.current_thread() is not self._thread:
            self._thread.join(_SHUTDOWN_S)

    def _ask(self, question: Callable[["Client"], Awaitable[T]], deadline: float) -> T:
        if not (opened := self._open):
            raise McpUnreachable("has closed the connection")
        if time.monotonic() >= deadline:
            raise McpUnreachable("was not ready in time")

        async def ask() -> T:
            return await question(opened[0])

        try:
            reply = asyncio.run_coroutine_threadsafe(ask(), opened[1])
            try:
                return reply.result(deadline - time.monotonic())
            finally:
                reply.cancel()
        except TimeoutError:
            raise McpUnreachable("gave no answer in time") from None
        except Exception as error:  # The SDK passes on whatever its transports and parsers raise.
            raise McpUnreachable(f"failed ({self._cause(error)})") from None

    def _run(self) -> None:
        # Its tracebacks would land among the answers; every fault is reported from here instead.
        logging.getLogger("mcp").propagate = False
        logging.getLogger("mcp").handlers = [logging.NullHandler()]
        fault = "was stopped"
        try:
            asyncio.run(self._serve())
        except McpUnreachable as error:
            fault = str(error)
        except Exception as error:
            fault = f"did not start ({self._cause(error)})"
        finally:
            self._fail(fault)

    def _fail(self, fault: str) -> None:
        self._open = None
        if self.is_starting:
            self._first_listing.set_result(fault)

    async def _serve(self) -> None:
        import anyio
        from mcp import Client

        loop, patience_s = asyncio.get_running_loop(), self._server.start_timeout_s
        with anyio.CancelScope() as scope:

            def give_up() -> None:
                if self.is_starting:  # Told at once, since ending a hung process takes seconds.
                    self._fail(f"did not answer within {patience_s:g} s")
                    scope.cancel()

            loop.call_later(patience_s, give_up)
            asyncio.wrap_future(self._stopping).add_done_callback(lambda _: scope.cancel())
            async with AsyncExitStack() as stack:
                client = Client(self._transport(stack), cache=None, validate_tool_results=False)
                listing = await _listing(await stack.enter_async_context(client))
                self._open = client, loop
                self._first_listing.set_result(listing)
                await anyio.sleep(math.inf)

    def _transport(self, stack: AsyncExitStack) -> Any:
        import httpx2
        from mcp.client.stdio import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        if url := self._server.url:
            is_local = httpx2.URL(url).host in ("localhost", "127.0.0.1", "::1")
            http = httpx2.AsyncClient(headers=self._server.headers, timeout=None, trust_env=not is_local)
            stack.push_async_callback(http.aclose)
            return streamable_http_client(url, http_client=http)
        guard = [sys.executable, "-I", "-S", "-c", _DIE_WITH_PARENT] if sys.platform == "linux" else []
        program, *words = *guard, *self._command()
        process = StdioServerParameters(command=program, args=words, env=self._server.env, cwd=self._folder)
        return stdio_client(process, errlog=stack.enter_context(Path(os.devnull).open("w")))

    def _command(self) -> list[str]:
        written = self._server.command
        is_whole_line = len(written) == 1 and not self._server.args and not self._located(written[0])
        program, *words = shlex.split(written[0]) if is_whole_line else [*written, *self._server.args]
        if not (located := self._located(program)):
            raise McpUnreachable(f"did not start: there is no program {program!r}")
        return [located, *words]

    def _located(self, program: str) -> str | None:
        path = str(self._folder / Path(program).expanduser()) if "/" in program else program
        return shutil.which(path, path=self._server.env.get("PATH"))

    def _cause(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, CancelledError):
            return "the connection was lost"
        # The HTTP client quotes addresses and headers, which may hold keys.
        if type(error).__module__.partition(".")[0] in ("httpx2", "httpcore2", "h11"):
            return type(error).__name__
        text = str(error)
        for secret in filter(None, (self._server.url, *self._server.headers.values())):
            text = text.replace(secret, "***")
        return shorten(clean(text[:1000]), 160) or type(error).__name__


async def _listing(client: "Client") -> list[Listed]:
    listing: list[Listed] = []
    cursor = None
    for _ in range(MAX_TOOLS):
        page = await client.list_tools(cursor=cursor)
        listing += [
            Listed(
                t.name,
                t.description or "",
                t.input_schema,
                bool(t.annotations and t.annotations.read_only_hint),
            )
            for t in page.tools
        ]
        if not (cursor := page.next_cursor) or len(listing) >= MAX_TOOLS:
            break
    return listing[:MAX_TOOLS]


def _value(result: "CallToolResult") -> Any:
    text = "\n".join(part.text if part.type == "text" else f"[{part.type}]" for part in result.content)
    if result.is_error:
        return Failed("TOOL_REFUSED", shorten(text, 300) or "The tool reported an error.")
    if (data := result.structured_content) is not None:
        # Servers wrap a plain value, since the protocol long allowed only objects here.
        return data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data
    if text.startswith(("{", "[")) and len(text) <= MAX_TEXT_BYTES:
        with suppress(EdgeAgentError):
            return parse_json(text, "The result")
    return text or None
