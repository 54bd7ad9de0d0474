"""Reading requests and writing replies, the same way on every route."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from edge_agent.base.files import encoded, json_object
from edge_agent.base.validation import InvalidValue, checked
from edge_agent.daemon.daemon import Daemon
from edge_agent.errors import EdgeAgentError
from edge_agent.types import JsonObject

T = TypeVar("T")

PRIVATE = {"Cache-Control": "no-store"}
"""Headers for a reply that holds what users said or set."""

_parsers = ThreadPoolExecutor(2, "parse")
"""Few, because JSON can take many times its size once parsed."""


def daemon_of(http: HttpRequest) -> Daemon:
    daemon: Daemon = http.app.state.daemon
    return daemon


async def body_as(http: HttpRequest, shape: type[T]) -> T:
    """The JSON body as a pydantic model or a dataclass."""
    return await read_body(http, partial(checked, shape))


async def read_body(http: HttpRequest, read: Callable[[JsonObject], T]) -> T:
    """What `read` makes of the JSON body, worked out away from the event loop."""
    raw = await http.body()
    try:
        return await asyncio.wrap_future(_parsers.submit(lambda: read(json_object(raw, "The body"))))
    except InvalidValue as error:
        raise EdgeAgentError(f"{error}. /openapi.json describes the body.") from None


def reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encoded(value), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """In OpenAI's shape, so that its clients show the message."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return reply({"error": {"message": message, "type": kind, "param": None, "code": None}}, status, headers)
