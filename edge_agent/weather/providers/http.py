"""One GET with a deadline that holds, whatever the network does."""

import contextlib
import logging
import re
import ssl
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache

import httpx

from edge_agent import __version__
from edge_agent.base.timeouts import within
from edge_agent.weather.providers import MAX_REPLY_BYTES
from edge_agent.weather.providers.request import FetchError, ProviderRequest

_CERTIFICATE_DATE_ERRORS = (9, 10)  # OpenSSL's "not yet valid" and "has expired".
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def time(self, header: str) -> float | None:
        try:
            return parsedate_to_datetime(self.headers[header]).timestamp()
        except (KeyError, ValueError, OverflowError):
            return None


def _without_keys(record: logging.LogRecord) -> bool:
    """httpx logs each URL, and two providers take their key there."""
    record.msg, record.args = re.sub(r"\b(appid|apikey)=[^&\s]+", r"\1=…", record.getMessage()), ()
    return True


def prepare() -> None:
    """Do the slow part of a first request. A fault in it comes up again in `get`, which words it."""
    with contextlib.suppress(OSError):
        httpx.HTTPTransport(verify=_tls()).close()


@cache
def _tls() -> ssl.SSLContext:
    logging.getLogger("httpx").addFilter(_without_keys)
    return httpx.create_ssl_context()


def get(request: ProviderRequest, timeout_s: float) -> Response:
    # httpx times each step on its own and a DNS look-up not at all, so the wait is kept apart from the work.
    try:
        return within(timeout_s, lambda: _get(request, timeout_s), "weather-fetch")
    except (TimeoutError, httpx.TimeoutException):
        raise FetchError("offline", f"no reply within {timeout_s:.1f} s") from None
    except (httpx.RemoteProtocolError, httpx.TooManyRedirects, zlib.error):
        raise FetchError("provider_error", "its reply was cut short or garbled") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError, ImportError):
        raise FetchError("provider_error", "its address, or a proxy's, is not usable") from None
    except (httpx.HTTPError, OSError) as error:
        if _is_about_dates(error):
            raise FetchError("clock", "its certificate's dates do not fit this box's clock") from None
        raise FetchError("offline", f"it cannot be reached ({type(error).__name__})") from None


def _get(request: ProviderRequest, timeout_s: float) -> Response:
    deadline = time.monotonic() + timeout_s
    headers = {"User-Agent": f"edge-agent/{__version__}", "Accept-Encoding": "gzip", **request.headers}
    with (
        httpx.Client(verify=_tls(), timeout=timeout_s, follow_redirects=request.redirects) as client,
        client.stream("GET", request.url, params=dict(request.query), headers=headers) as response,
    ):
        body = bytearray()
        for chunk in response.iter_raw():
            body += _within_limit(chunk, len(body))
            if time.monotonic() > deadline:
                raise TimeoutError
    if body.startswith(_GZIP_MAGIC):
        body = bytearray(_within_limit(zlib.decompressobj(31).decompress(body, MAX_REPLY_BYTES + 1), 0))
    return Response(response.status_code, response.headers, bytes(body))


def _within_limit(chunk: bytes, already: int) -> bytes:
    if already + len(chunk) > MAX_REPLY_BYTES:
        raise FetchError("provider_error", f"its reply is over {MAX_REPLY_BYTES >> 20} MiB")
    return chunk


def _is_about_dates(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return getattr(error, "verify_code", None) in _CERTIFICATE_DATE_ERRORS
