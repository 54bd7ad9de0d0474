"""Limits on clients that are slow, silent or many: their number, their time and their memory.

Room is made by dropping whoever has kept us waiting longest, so a client that behaves always gets in.
"""

import asyncio
from typing import Any, cast

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from edge_agent.api.web import refusal

MAX_CONNECTIONS = 640
HEAD_S, BODY_S, IDLE_S = 10.0, 20.0, 30.0
MAX_BODY_BYTES = 1 << 20
MAX_HELD_BYTES = 12 << 20
"""Of all large bodies together, from their first byte until they are answered."""
_SMALL_BYTES = 16 << 10

_Peer = tuple[Any, ...]


class Connections:
    """Used from the event loop only."""

    def __init__(self) -> None:
        self._open: dict[_Peer, asyncio.Transport] = {}
        self._awaited: dict[_Peer, asyncio.TimerHandle] = {}
        """Those whose turn it is to send or to read, the longest waited for first."""

    def protocol(self) -> type[asyncio.Protocol]:
        """uvicorn's, which by itself times only the silence between two requests."""
        connections = self

        class Counted(H11Protocol):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(cast(asyncio.Transport, transport))
                self._peer = tuple(transport.get_extra_info("peername") or (id(self),))[:2]
                connections._add(self._peer, cast(asyncio.Transport, transport))

            def connection_lost(self, error: Exception | None) -> None:
                super().connection_lost(error)
                connections._drop(self._peer)

        return Counted

    def timing(self, app: ASGIApp) -> ASGIApp:
        """The clock runs while we wait for a client, and stands while it waits for us."""

        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            peer = tuple(scope.get("client") or ())

            async def timed_receive() -> Message:
                message = await receive()
                if message["type"] == "http.request" and not message.get("more_body"):
                    self._stop_clock(peer)
                return message

            async def timed_send(message: Message) -> None:
                self._start_clock(peer, IDLE_S)
                await send(message)
                if message["type"] == "http.response.start" or message.get("more_body"):
                    self._stop_clock(peer)

            self._start_clock(peer, BODY_S + HEAD_S)
            await app(scope, timed_receive, timed_send)

        return timed

    def _add(self, peer: _Peer, transport: asyncio.Transport) -> None:
        self._drop(peer)
        self._open[peer] = transport
        self._start_clock(peer, HEAD_S)
        if len(self._open) > MAX_CONNECTIONS:
            self._drop(next(iter(self._awaited)))

    def _drop(self, peer: _Peer) -> None:
        self._stop_clock(peer)
        if transport := self._open.pop(peer, None):
            transport.abort()

    def _start_clock(self, peer: _Peer, limit_s: float) -> None:
        self._stop_clock(peer)
        if peer in self._open:
            self._awaited[peer] = asyncio.get_running_loop().call_later(limit_s, self._drop, peer)

    def _stop_clock(self, peer: _Peer) -> None:
        if timer := self._awaited.pop(peer, None):
            timer.cancel()


class WholeBodies:
    """Middleware that passes a request on only once its body is all there."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._held: dict[asyncio.Timeout, int] = {}
        self._arriving: set[asyncio.Timeout] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = asyncio.timeout(BODY_S)
        try:
            unread = [{"type": "http.request", "body": await self._body(scope, receive, limit)}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, replay, send)
        except HTTPException as error:
            await refusal(error.status_code, error.detail, error.headers)(scope, receive, send)
        finally:
            self._held.pop(limit, None)

    async def _body(self, scope: Scope, receive: Receive, limit: asyncio.Timeout) -> bytes:
        body, has_more = bytearray(), True
        try:
            _check_size(int(Headers(scope=scope).get("content-length", 0)))
            async with limit:
                while has_more:
                    if (message := await receive())["type"] == "http.disconnect":
                        raise TimeoutError
                    body += message.pop("body", b"")
                    has_more = message.get("more_body", False)
                    _check_size(len(body))
                    if len(body) > _SMALL_BYTES:
                        self._hold(limit, len(body))
            return bytes(body)
        except TimeoutError:
            advice = "The body did not arrive in time, or too many large ones came at once. Send it again."
            raise HTTPException(408, advice, {"Connection": "close"}) from None
        finally:
            self._arriving.discard(limit)
            body.clear()  # A traceback would keep it.

    def _hold(self, limit: asyncio.Timeout, size: int) -> None:
        self._held[limit] = size
        self._arriving.add(limit)
        while sum(self._held.values()) > MAX_HELD_BYTES:
            oldest = next(one for one in self._held if one in self._arriving)
            del self._held[oldest]
            if oldest is limit:
                raise TimeoutError
            if not oldest.expired():
                oldest.reschedule(0)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES >> 10} KiB. Shorten it.")
