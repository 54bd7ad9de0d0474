"""The page at `/`, and the routes that feed it."""

import asyncio
import zlib
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from edge_agent.api.web import PRIVATE, body_as, daemon_of, reply
from edge_agent.base.validation import InvalidValue, checked
from edge_agent.core.request import parse_time
from edge_agent.core.turn import Core
from edge_agent.errors import EdgeAgentError
from edge_agent.traces.stats import RECENT, hit_rate, summarize
from edge_agent.types import JsonObject

_USER = "owner"
_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_YEARS = range(1940, 2200)


def asset(http: HttpRequest) -> Response:
    """Not async, so that starlette reads the file in a thread."""
    name = http.path_params.get("name", "index.html")
    file = next((file for file in _STATIC.iterdir() if file.name == name and file.suffix in _TYPES), None)
    if file is None:
        raise HTTPException(404)
    content = file.read_bytes()
    headers = _HEADERS | {"ETag": f'"{zlib.crc32(content):08x}"'}
    if http.headers.get("if-none-match") == headers["ETag"]:
        return Response(None, 304, headers)
    return Response(content, 200, headers, _TYPES[file.suffix])


async def stats(http: HttpRequest) -> Response:
    daemon = daemon_of(http)
    return reply(await asyncio.to_thread(_stats, daemon.core), headers=PRIVATE)


async def meteogram(http: HttpRequest) -> Response:
    from edge_agent.api.page.chart import ChartQuery, chart_of

    daemon, given = daemon_of(http), {name: value for name, value in http.query_params.items() if value}
    now = _now(given.pop("now", ""))
    try:
        query = checked(ChartQuery, given)
    except InvalidValue as error:
        raise EdgeAgentError(f"{error}. /openapi.json describes the query.") from None

    def draw() -> JsonObject:
        core = daemon.live.current()
        return chart_of(core.settings, core.memory.profile(_USER), query, now)

    return reply(await asyncio.to_thread(draw), headers=PRIVATE)


async def home(http: HttpRequest) -> Response:
    from edge_agent.api.page.home import HomeBody, settle

    daemon, body = daemon_of(http), await body_as(http, HomeBody)
    return reply(await asyncio.to_thread(lambda: settle(daemon.live.current(), _USER, body)))


def _now(written: str) -> datetime:
    now = parse_time(written) if written else datetime.now(UTC)
    if now.year not in _YEARS:
        raise EdgeAgentError(f"The year must be from {_YEARS[0]} to {_YEARS[-1]}.")
    return now


def _stats(core: Core) -> JsonObject:
    summary = summarize(islice(core.traces.read(), RECENT))
    step = core.caches.step.stats()
    summary["caches"]["step"] = hit_rate(step.hits, step.hits + step.misses)
    return summary


ROUTES: list[BaseRoute] = [
    Route("/", asset),
    Route("/page/{name}", asset),
    Route("/v1/stats", stats),
    Route("/v1/meteogram", meteogram),
    Route("/v1/home", home, methods=["PUT"]),
]
