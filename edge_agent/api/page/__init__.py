"""The page at `/`, and the two routes that feed it."""

import asyncio
import zlib
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from edge_agent.api.web import daemon_of, reply
from edge_agent.core.request import parse_time
from edge_agent.core.turn import Core
from edge_agent.errors import EdgeAgentError
from edge_agent.traces.stats import RECENT, hit_rate, summarize
from edge_agent.types import JsonObject

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_PRIVATE = {"Cache-Control": "no-store"}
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
    return reply(await asyncio.to_thread(_stats, daemon.core), headers=_PRIVATE)


async def meteogram(http: HttpRequest) -> Response:
    from edge_agent.api.page.chart import chart_of

    daemon, query = daemon_of(http), http.query_params
    now = parse_time(query["now"]) if query.get("now") else datetime.now(UTC)
    try:
        day = date.fromisoformat(query["day"]) if query.get("day") else None
    except ValueError:
        raise EdgeAgentError('"day" must be a date, such as 2026-07-27.') from None
    if now.year not in _YEARS or (day or now).year not in _YEARS:
        raise EdgeAgentError(f"The year must be from {_YEARS[0]} to {_YEARS[-1]}.")
    chart = await asyncio.to_thread(
        lambda: chart_of(daemon.live.current().settings, query.get("place", ""), now, day)
    )
    return reply(chart, headers=_PRIVATE)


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
]
