"""The HTTP routes. A handler gets the daemon from `web.daemon_of`; `openapi.yaml` describes each route."""

import asyncio
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, StrictBool
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from edge_agent import __version__
from edge_agent.api import completions, page, schedule
from edge_agent.api.connections import WholeBodies
from edge_agent.api.conversations import Conversations
from edge_agent.api.guard import AccessGuard
from edge_agent.api.web import body_as, daemon_of, read_body, refusal, reply
from edge_agent.base.files import read_text
from edge_agent.base.validation import checked
from edge_agent.core.request import Request, fields_of
from edge_agent.daemon.daemon import Daemon
from edge_agent.errors import EdgeAgentError
from edge_agent.types import LEVELS, JsonObject, Mode

_OPENAPI = Path(__file__).with_name("openapi.yaml")


def _level_named(written: object) -> int | None:
    choices = {"auto": None} | {str(level): level for level in LEVELS}
    if (name := str(written).strip().lower()) not in choices:
        raise ValueError('must be 0, 1, 2, 3 or "auto"')
    return choices[name]


_Level = Annotated[int | None, BeforeValidator(_level_named)]


class _LevelBody(BaseModel):
    level: _Level


class _AskBody(BaseModel):
    """Beside the fields that a batch line has too."""

    level: _Level | None = None
    mode: Annotated[Mode, BeforeValidator(lambda mode: mode or "auto")] = "auto"
    no_cache: StrictBool | None = None


def _request_in(fields: JsonObject) -> Request:
    body = checked(_AskBody, fields)
    return Request(**fields_of(fields), level=body.level, mode=body.mode, use_cache=not body.no_cache)


async def ask(http: HttpRequest) -> Response:
    return reply((await daemon_of(http).answer(await read_body(http, _request_in))).to_json())


async def healthz(http: HttpRequest) -> Response:
    health = daemon_of(http).health()
    return reply(health if http.scope["trusted"] else {"ready": health["ready"]})


async def level(http: HttpRequest) -> Response:
    daemon = daemon_of(http)
    if http.method == "PUT":
        chosen = (await body_as(http, _LevelBody)).level
        await asyncio.to_thread(daemon.core.switch.set, chosen)
    return reply(daemon.level())


async def metrics(http: HttpRequest) -> Response:
    daemon = daemon_of(http)
    text = daemon.metrics.render(daemon.health(), daemon.queue.refusals, daemon.background.starts)
    return Response(text, media_type="text/plain; version=0.0.4")


async def openapi(http: HttpRequest) -> Response:
    return reply(await asyncio.to_thread(_openapi_document))


@cache
def _openapi_document() -> JsonObject:
    import yaml

    document: JsonObject = yaml.safe_load(read_text(_OPENAPI))
    document["info"]["version"] = __version__
    return document


ROUTES: list[BaseRoute] = [
    Route("/v1/ask", ask, methods=["POST"]),
    Route("/v1/chat/completions", completions.complete, methods=["POST"]),
    Route("/v1/models", completions.models),
    Route("/v1/models/{name}", completions.models),
    Route("/v1/level", level, methods=["GET", "PUT"]),
    Route("/healthz", healthz),
    Route("/metrics", metrics),
    Route("/openapi.json", openapi),
    *schedule.ROUTES,
    *page.ROUTES,
]


def create_app(daemon: Daemon, exposed: bool = False) -> ASGIApp:
    handlers = dict.fromkeys((EdgeAgentError, HTTPException, Exception), _explain)
    app = Starlette(routes=ROUTES, exception_handlers=handlers)
    app.state.daemon, app.state.conversations = daemon, Conversations()
    return AccessGuard(WholeBodies(app), lambda: daemon.options, exposed)


async def _explain(http: HttpRequest, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        advice = (
            ". /openapi.json lists the routes." if error.detail in ("Not Found", "Method Not Allowed") else ""
        )
        return refusal(error.status_code, error.detail + advice, error.headers)
    if isinstance(error, EdgeAgentError):
        return refusal(400, str(error))
    return refusal(500, "The daemon failed; its log has the cause. Please report this.")
