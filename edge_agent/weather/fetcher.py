"""Asking one service politely: its caching headers, its limits, and a pause after every failure."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from edge_agent.base.files import decode, parse_json
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean
from edge_agent.weather import providers
from edge_agent.weather.forecast import DAY, HOUR
from edge_agent.weather.ledger import ProviderLedger
from edge_agent.weather.providers.reply import BadReply, ProviderReply
from edge_agent.weather.providers.request import FetchError, ProviderRequest

if TYPE_CHECKING:
    from edge_agent.weather.providers.http import Response

FIRST_PAUSE_S = 300
LONGEST_PAUSE_S = HOUR
_REFUSED_PAUSE_S = 6 * HOUR  # QWeather suspends accounts that repeat a refused request.
_SHORTEST_TRY_S = 0.05


class Fetcher:
    def __init__(self, ledger: ProviderLedger, clock: Callable[[], float], secrets: list[str]) -> None:
        self._ledger = ledger
        self._clock = clock
        self._secrets = secrets

    def pause(self, service: str, retry: bool = False) -> FetchError | None:
        """Why `service` is not to be asked now. `retry` overrides all but the service's own wish."""
        if (noted := self._ledger.get(f"pause {service}")) is None:
            return None
        since, pause = noted
        # A clock set back ends the pause, where a fixed end would stretch it by days.
        if 0 <= self._clock() - since < pause["asked_s" if retry else "length_s"]:
            return FetchError(pause["gap"], f"{pause['reason']} (waiting before the next try)")
        return None

    @contextmanager
    def breaker(self, service: str, retry: bool = False) -> Iterator[None]:
        """Raise at once while `service` is paused, and pause it if the block fails."""
        if paused := self.pause(service, retry):
            raise paused
        topic = f"pause {service}"
        try:
            yield
        except FetchError as error:
            before = noted[1]["length_s"] if (noted := self._ledger.get(topic)) else 0
            length_s = max(min(2 * before, LONGEST_PAUSE_S), FIRST_PAUSE_S, error.wait_s)
            asked_s = 0 if isinstance(error, Refused) else error.wait_s
            pause = {"gap": error.gap, "reason": str(error), "length_s": length_s, "asked_s": asked_s}
            self._ledger.note(topic, self._clock(), pause)
            raise
        self._ledger.forget(topic)

    def fetch(self, request: ProviderRequest, deadline: float, since: str | None = None) -> "Fetched":
        """`since` is the Last-Modified of the copy that is held."""
        from edge_agent.weather.providers.http import get

        if since:
            request = replace(request, headers={**request.headers, "If-Modified-Since": since})
        response = get(request, max(deadline - time.monotonic(), _SHORTEST_TRY_S))
        if response.status == 304 and since:
            return Fetched(None, response, self._clock())
        if response.status == 400:
            raise self._bad_request(response.body)
        if response.status not in (200, 203):
            raise _failure(response.status, response)
        try:
            return Fetched(_parse(response.body), response, self._clock())
        except BadReply as error:
            if error.status:
                raise _failure(error.status, response) from None
            raise FetchError("provider_error", self._safe(f"its reply cannot be used: {error}")) from None
        except EdgeAgentError:
            raise FetchError("provider_error", "its reply was cut short or garbled") from None

    def _bad_request(self, body: bytes) -> FetchError:
        """Open-Meteo refuses a key with this status too, and only the body tells which it is."""
        reason = ""
        try:
            _parse(body)
        except (BadReply, EdgeAgentError) as error:
            reason = self._safe(f"; {error}") if body.lstrip().startswith(b"{") else ""
        if re.search(r"(?i)api ?key", reason):
            advice = "check weather.open_meteo_key"
            return Refused("provider_error", f"it refused the key (HTTP 400); {advice}", _REFUSED_PAUSE_S)
        return FetchError("provider_error", f"it answered with HTTP 400{reason}")

    def _safe(self, message: str) -> str:
        for secret in self._secrets:
            message = message.replace(secret, "…")
        return clean(message)


class Refused(FetchError):
    """The request was wrong. The owner can mend the settings and try again at once."""


class Fetched:
    """A reply, or None if the copy that is held still stands, with what its headers say."""

    def __init__(self, reply: ProviderReply | None, response: "Response", now: float) -> None:
        self.reply = reply
        self.is_deprecated = response.status == 203
        modified = response.headers.get("last-modified", "")
        self.modified = modified if modified.isascii() and modified.isprintable() else ""
        served, expires = response.time("date") or now, response.time("expires")
        self.fresh_for_s = min(max(expires - served, 0), DAY) if expires else 0
        # The service's clock is the better one, and the gap between the two shows that ours is wrong.
        self.at = int(served if abs(served - now) > HOUR else now)


def _parse(body: bytes) -> ProviderReply:
    text = decode(body, "the reply")
    if providers.is_xml(text):
        return providers.read_xml(text)[0]
    return providers.read_json(parse_json(text, "the reply"))[0]


def _failure(status: int, response: "Response") -> FetchError:
    if status in (402, 429):
        return FetchError(
            "provider_error", f"its request limit is reached (HTTP {status})", _wait_s(response)
        )
    if status in (401, 403):
        advice = "check the key, address and contact in the [weather] settings, and the clock"
        return Refused("provider_error", f"it refused access (HTTP {status}); {advice}", _REFUSED_PAUSE_S)
    return FetchError("provider_error", f"it answered with HTTP {status}")


def _wait_s(response: "Response") -> float:
    if (seconds := response.headers.get("retry-after", "").strip()).isdecimal():
        return min(float(seconds), DAY)
    # Open-Meteo sets no header, but names the counter that ran out. Each resets on the UTC clock.
    period_s = DAY if b"Daily" in response.body else HOUR if b"Hourly" in response.body else 0
    return period_s - (response.time("date") or time.time()) % period_s if period_s else 60
