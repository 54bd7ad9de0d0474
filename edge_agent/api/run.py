"""The daemon's life: binding, serving, and a clean end."""

import asyncio
import errno
import signal
import socket
import sys
from contextlib import closing
from contextvars import Context

import uvicorn

from edge_agent.api.app import create_app
from edge_agent.api.connections import IDLE_S, MAX_CONNECTIONS, Connections
from edge_agent.api.guard import is_loopback
from edge_agent.base import notices
from edge_agent.base.server_settings import ServerSettings
from edge_agent.base.settings import Settings
from edge_agent.daemon.daemon import Daemon
from edge_agent.daemon.socket_server import SocketServer, claim_home
from edge_agent.errors import EdgeAgentError

_GRACE_S = 15
_RECEIVE_BYTES = 64 << 10
"""For each connection, in the kernel and in one read. The default grows to megabytes."""


def serve(settings: Settings, host: str | None = None, port: int | None = None) -> None:
    host, port = address_of(settings, host, port)
    with (
        claim_home(settings.paths) as private,
        listen(host, port) as listener,
        closing(Daemon(settings)) as daemon,
    ):
        server = http_server(daemon, exposed=not is_loopback(host))
        for number in (signal.SIGINT, signal.SIGTERM):
            # uvicorn passes the signal on when it is done, which by default would skip the cleaning up.
            signal.signal(number, server.handle_exit)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
            signal.signal(signal.SIGHUP, server.handle_exit)
        daemon.start()
        address = f"[{host}]" if ":" in host else host
        print(f"Serving on http://{address}:{listener.getsockname()[1]}. Ctrl-C stops it.", file=sys.stderr)
        for notice in (*notices.drain(), *daemon.live.problems):
            notices.tell_owner(notice)
        # In a fresh context nobody is collecting, so notices reach the log as they arise.
        Context().run(asyncio.run, _serve_both(server, listener, SocketServer(daemon), private))


def address_of(settings: Settings, host: str | None, port: int | None) -> tuple[str, int]:
    """Where to listen, given the flags. An address that may not be used is refused."""
    options = settings.table("server", ServerSettings)
    host, port = host or options.host, options.port if port is None else port
    if not 0 <= port <= 65535:
        raise EdgeAgentError(f"There is no port {port}. Choose one from 1 to 65535.")
    if not is_loopback(host) and not options.token:
        raise EdgeAgentError(
            f"Listening on {host} would let the network in, so it needs a token: "
            'edge-agent config set server.token "$(openssl rand -hex 16)"'
        )
    return host, port


async def _serve_both(
    server: uvicorn.Server, listener: socket.socket, local: SocketServer, private: socket.socket | None
) -> None:
    if private:
        await local.start(private)
    await server.serve([listener])
    await local.stop(_GRACE_S)


def http_server(daemon: Daemon, exposed: bool = False) -> uvicorn.Server:
    connections = Connections()
    config = uvicorn.Config(
        connections.timing(create_app(daemon, exposed)),
        http=connections.protocol(),
        backlog=MAX_CONNECTIONS // 2,  # Also how many are accepted before any is read.
        interface="asgi3",
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=int(IDLE_S),
        timeout_graceful_shutdown=_GRACE_S,
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = "the port is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise EdgeAgentError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from None
    # Inherited by connections. Without it a reply's body waits 40 ms for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BYTES)
    return listener
