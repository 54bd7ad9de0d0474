"""The HTTP routes. A handler gets the daemon from `web.daemon_of`; `openapi.yaml` describes each route."""

import asyncio
from functools import cache
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from edge_agent import __version__
from edge_agent.api import completions, page
from edge_agent.api.conversations import Conversations
from edge_agent.api.guard import Guard
from edge_agent.api.web import body_of, daemon_of, refusal, reply
from edge_agent.base.files import read_text
from edge_agent.core.request import Request, fields_of
from edge_agent.daemon.daemon import Daemon
from edge_agent.errors import EdgeAgentError
from edge_agent.types import LEVELS, JsonObject

_OPENAPI = Path(__file__).with_name("openapi.yaml")


async def ask(http: HttpRequest) -> Response:
    body = await body_of(http)
    if not isinstance(no_cache := body.get("no_cache"), bool | None):
        raise EdgeAgentError('"no_cache" must be true or false.')
    request = Request(
        **fields_of(body),
        level=None if body.get("level") is None else _level_in(body),
        mode=body.get("mode") or "auto",
        use_cache=not no_cache,
    )
    return reply((await daemon_of(http).answer(request)).to_json())


async def healthz(http: HttpRequest) -> Response:
    health = daemon_of(http).health()
    return reply(health if http.scope["trusted"] else {"ready": health["ready"]})


async def level(http: HttpRequest) -> Response:
    daemon = daemon_of(http)
    if http.method == "PUT":
        chosen = _level_in(await body_of(http))
        await asyncio.to_thread(daemon.core.switch.set, chosen)
    return reply(daemon.level())


async def metrics(http: HttpRequest) -> Response:
    daemon = daemon_of(http)
    health = daemon.health()
    load, board = health["load"], health["board"]
    readings = {
        "model_refusals_total": daemon.gate.refusals,
        "model_starts_total": daemon.keeper.starts,
        "ready": health["ready"],
        "effective_level": health["effective"],
        "in_flight": load["in_flight"],
        "model_queue": load["model_queue"],
        "model_wait_seconds": load["model_wait_s"],
        "model_usual_seconds": health["model"]["usual_s"],
        "deadline_seconds": health["deadline_s"],
        "memory_free_bytes": board["free_mb"] and board["free_mb"] << 20,
        "cpu_celsius": board["temp_c"],
        "throttled": board["throttled"],
        "under_voltage": board["under_voltage"],
    }
    return Response(daemon.metrics.render(readings), media_type="text/plain; version=0.0.4")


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
    *page.ROUTES,
]


def create_app(daemon: Daemon, exposed: bool = False) -> ASGIApp:
    handlers = dict.fromkeys((EdgeAgentError, HTTPException, Exception), _explain)
    app = Starlette(routes=ROUTES, exception_handlers=handlers)
    app.state.daemon, app.state.conversations = daemon, Conversations()
    return Guard(app, lambda: daemon.options, exposed)


async def _explain(http: HttpRequest, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        advice = (
            ". /openapi.json lists the routes." if error.detail in ("Not Found", "Method Not Allowed") else ""
        )
        return refusal(error.status_code, error.detail + advice, error.headers)
    if isinstance(error, EdgeAgentError):
        return refusal(400, str(error))
    return refusal(500, "The daemon failed; its log has the cause. Please report this.")


def _level_in(body: JsonObject) -> int | None:
    choices = {"auto": None} | {str(n): n for n in LEVELS}
    if (written := str(body.get("level")).strip().lower()) not in choices:
        raise EdgeAgentError('"level" must be 0, 1, 2, 3 or "auto".')
    return choices[written]
