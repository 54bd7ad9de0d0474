"""Who may use the HTTP interface: Host, Origin, rate and token."""

import hmac
import ipaddress
import re
import socket
import time
from collections.abc import Callable
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edge_agent.api.web import refusal
from edge_agent.base.server_settings import ServerSettings

PUBLIC = re.compile(r"/|/page/[^/]+|/healthz|/openapi\.json")
"""All else needs the token. These hold no data, and a browser or a watchdog sends none for them."""
_MAX_CLIENTS = 1024
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]


@lru_cache(maxsize=256)
def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = _address(host[:64])
    return address.is_loopback if address else host == "localhost"


class AccessGuard:
    def __init__(self, app: ASGIApp, options: Callable[[], ServerSettings], exposed: bool) -> None:
        """`exposed`: the daemon listens beyond loopback."""
        self._app, self._options, self._exposed = app, options, exposed
        name = socket.gethostname().lower()
        self._own_names = (name, f"{name}.local", f"{name}.lan", "host.docker.internal")
        self._allowances: dict[str, tuple[float, float]] = {}
        self._with_cors = lru_cache(maxsize=1)(self._cors_for)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        options = self._options()
        origins = tuple(origin.lower().rstrip("/") for origin in options.origins)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        handler = self._objection_to_site(Headers(scope=scope), options, origins) or self._with_cors(origins)
        await handler(scope, receive, send_with_headers)

    def _cors_for(self, origins: tuple[str, ...]) -> ASGIApp:
        return CORSMiddleware(self._admit, origins, allow_methods=["*"], allow_headers=["*"])

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        options = self._options()
        scope["trusted"] = self._has_token(Headers(scope=scope), options)
        await (self._objection_to_client(scope, options) or self._app)(scope, receive, send)

    def _objection_to_site(
        self, headers: Headers, options: ServerSettings, origins: tuple[str, ...]
    ) -> Response | None:
        """CORS only hides the reply from a stranger's page; the request itself must not run either."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_our_name(host, options):
            return refusal(403, "This Host is not known here. If it names this box, add it to server.hosts.")
        if origin is not None and origin.lower() not in (*origins, f"http://{host}", f"https://{host}"):
            return refusal(
                403, "Pages of this Origin may not call the agent. If it is yours, add it to server.origins."
            )
        return None

    def _objection_to_client(self, scope: Scope, options: ServerSettings) -> Response | None:
        client, rate = (scope.get("client") or ("",))[0], options.rate_per_minute
        if rate and not is_loopback(client) and not self._is_within_rate(client, rate):
            pause = {"Retry-After": str(60 // rate + 1)}
            return refusal(429, "Too many requests. Slow down, or raise server.rate_per_minute.", pause)
        if not scope["trusted"] and not PUBLIC.fullmatch(scope["path"]):
            advice = "Send the server.token setting as `Authorization: Bearer TOKEN`, or as the API key."
            return refusal(401, advice, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_our_name(self, host: str, options: ServerSettings) -> bool:
        """A stranger's domain that resolves to this box must not make their page our own."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if is_loopback(name) or name in map(str.lower, options.hosts):
            return True
        return self._exposed and (name in self._own_names or _address(name[:64]) is not None)

    def _has_token(self, headers: Headers, options: ServerSettings) -> bool:
        if not options.token:
            return not self._exposed  # Removing the token from a running daemon must not open it up.
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(
            token.strip().encode(), options.token.encode()
        )

    def _is_within_rate(self, client: str, per_minute: int) -> bool:
        now = time.monotonic()
        left, at = self._allowances.pop(client, (per_minute, now))
        left = min(left + (now - at) * per_minute / 60, per_minute)
        self._allowances[client] = (left - (left >= 1), now)
        if len(self._allowances) > _MAX_CLIENTS:
            del self._allowances[next(iter(self._allowances))]
        return left >= 1
