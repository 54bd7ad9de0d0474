"""The private socket by which the owner's commands reach the daemon. `client` is the other end.

Confirming in advance and choosing a model are offered only here, out of reach of pages and other users.
"""

import asyncio
import json
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from edge_agent import __version__
from edge_agent.base import notices
from edge_agent.base.files import encoded
from edge_agent.base.locks import locked
from edge_agent.base.paths import Paths, offline
from edge_agent.core.request import Request, parse_time
from edge_agent.daemon.client import REQUEST_FIELDS, SOCKET_NAME, socket_address
from edge_agent.daemon.daemon import Daemon
from edge_agent.daemon.model_queue import QueuedModel
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import Model, ModelUnavailable, Prompt
from edge_agent.llm.process import LocalModel
from edge_agent.types import JsonObject

_MAX_LINE_BYTES = 4 << 20
_HEARTBEAT_S = 1.0


@contextmanager
def claim_home(paths: Paths) -> Iterator[socket.socket | None]:
    """Be this home's only daemon, and listen. None on a disk that cannot hold the socket."""
    with ExitStack() as stack:
        listener = None
        try:
            stack.enter_context(locked(paths.data / "daemon.lock", wait_s=0))
            listener = stack.enter_context(_listening(paths))
        except BlockingIOError:
            raise EdgeAgentError(
                f"A daemon already serves {paths.data}. Stop it, or set EDGE_AGENT_HOME to another folder."
            ) from None
        except OSError as error:
            notices.report(f"Commands will not find this daemon: {paths.data}: {error}. Make it writable.")
        yield listener


@contextmanager
def _listening(paths: Paths) -> Iterator[socket.socket]:
    path = paths.data / SOCKET_NAME
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with socket_address(paths) as address:
            listener.bind(address)
        try:
            path.chmod(0o600)  # Before `listen`, so that nobody gets in meanwhile.
            listener.listen()
            yield listener
        finally:
            with suppress(OSError):
                path.unlink()


class SocketServer:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._server: asyncio.Server | None = None
        self._replies: set[asyncio.Task[JsonObject]] = set()
        self._is_stopping = False

    async def start(self, listener: socket.socket) -> None:
        self._server = await asyncio.start_unix_server(self._talk, sock=listener, limit=_MAX_LINE_BYTES)

    async def stop(self, grace_s: float) -> None:
        """Finish what was asked. Clients that stay connected then go on by themselves."""
        self._is_stopping = True
        if self._server:
            self._server.close()
        if self._replies:
            await asyncio.wait(self._replies, timeout=grace_s)
            await asyncio.sleep(0.05)

    async def _talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        visit = _Visit(self._daemon)
        try:
            with suppress(OSError, ValueError, asyncio.CancelledError):
                while (line := await reader.readline()) and not self._is_stopping:
                    reply = asyncio.create_task(visit.handle(json.loads(line)))
                    self._replies.add(reply)
                    reply.add_done_callback(self._replies.discard)
                    while (await asyncio.wait([reply], timeout=_HEARTBEAT_S))[1]:
                        writer.write(b"\n")
                    writer.write(encoded(reply.result()) + b"\n")
                    await writer.drain()
        finally:
            writer.close()
            visit.end()


class _Visit:
    """One command's connection, and the model that it asked for if that is not the daemon's."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._guest: Model | None = None

    async def handle(self, message: JsonObject) -> JsonObject:
        try:
            match message["op"]:
                case "hello":
                    return await self._hello(message)
                case "ask":
                    now = parse_time(message["now"]) if message["now"] else None
                    request = Request(now=now, **{name: message[name] for name in REQUEST_FIELDS})
                    return (await self._daemon.answer(request, self._guest and self._model)).to_json()
                case "complete":
                    model, prompt = self._model, Prompt.from_json(message["prompt"])
                    return {"text": await self._daemon.complete(model, prompt, message["deadline"])}
                case "flush_traces":
                    await asyncio.to_thread(self._daemon.core.traces.flush)
                    return {}
                case _:
                    return self._daemon.health()
        except ModelUnavailable as error:
            return {"unavailable": str(error)}
        except EdgeAgentError as error:
            return {"refused": str(error)}

    def end(self) -> None:
        if self._guest:
            self._daemon.background.guests -= isinstance(self._guest, LocalModel)
            self._guest.close()

    @property
    def _model(self) -> Model:
        if isinstance(self._guest, LocalModel):
            return QueuedModel(self._daemon.queue, self._guest, measured=False)
        return self._guest or self._daemon.core.model

    async def _hello(self, message: JsonObject) -> JsonObject:
        if message["version"] != __version__:
            return {"version": __version__}
        daemon = self._daemon
        core = await asyncio.to_thread(daemon.live.current)
        if name := message["model"]:
            model = await asyncio.to_thread(open_model, core.settings, name)
            if model.identity != core.model.identity:
                self._guest = model
                daemon.background.guests += isinstance(model, LocalModel)
        return daemon.health() | {
            "identity": self._model.identity,
            "reads": self._model.reads,
            "offline": offline(),
            "broken": daemon.live.problems,
            "problems": [*daemon.live.problems, *daemon.background.faults],
        }
