"""Reading requests and writing replies, the same way on every route."""

import asyncio
from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from edge_agent.base.files import decode, encoded, json_object
from edge_agent.daemon.daemon import Daemon
from edge_agent.types import JsonObject

MAX_BODY_BYTES = 1 << 20
_BODY_PATIENCE_S = 20.0


def daemon_of(http: HttpRequest) -> Daemon:
    daemon: Daemon = http.app.state.daemon
    return daemon


async def body_of(http: HttpRequest) -> JsonObject:
    too_large = HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES >> 10} KiB. Shorten it.")
    if int(http.headers.get("content-length", 0)) > 8 * MAX_BODY_BYTES:
        raise too_large
    raw = bytearray()
    try:
        async with asyncio.timeout(_BODY_PATIENCE_S):
            async for chunk in http.stream():
                raw += chunk
                if len(raw) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The body did not arrive in time. Send it again.") from None
    return json_object(decode(bytes(raw), "The body"), "The body")


def reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encoded(value), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """In OpenAI's shape, so that its clients show the message."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return reply({"error": {"message": message, "type": kind, "param": None, "code": None}}, status, headers)
