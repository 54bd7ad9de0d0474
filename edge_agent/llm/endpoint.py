"""Posting to an OpenAI-compatible server: on time, within a size limit, and with its secrets kept."""

import base64
import contextlib
import ssl
import time
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

from edge_agent.base.back_off import BackOff
from edge_agent.base.files import parse_json
from edge_agent.base.timeouts import Overdue, within
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, shorten
from edge_agent.llm.model import ModelUnavailable

if TYPE_CHECKING:
    import httpx

MAX_REPLY_BYTES = 1 << 20
_ROUTE = "/chat/completions"
_REQUEST_FAULTS = (400, 413, 422)
"""These say nothing about the next question, so they start no back-off."""
_BAD_URL = (
    "The model's URL is not valid. Write it like http://host:8080/v1#model-name, "
    "with any of @ / ? # in a password or name percent-encoded."
)


class ModelServer:
    def __init__(self, url: str, api_key: str | None) -> None:
        try:
            parts = urlsplit(url.strip())
            # A later @ means that part of a password was taken for the path, and would be shown.
            if not parts.hostname or parts.port == 0 or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
        except ValueError:
            raise EdgeAgentError(_BAD_URL) from None
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise EdgeAgentError("model_api_key has a character that no key has. Set it again.")
        host, path = parts.netloc.rpartition("@")[2], parts.path.rstrip("/").removesuffix(_ROUTE)
        path = path if parts.path.strip("/") else "/v1"
        self.address = urlunsplit((parts.scheme, host, path, "", ""))
        """Fit to be shown: no user, password or query."""
        self.model_name = unquote(parts.fragment)
        self._url = urlunsplit((parts.scheme, host, path + _ROUTE, parts.query, ""))
        self._is_local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        # A compressed reply could unfold to any size.
        self._headers = {"Accept-Encoding": "identity", "Content-Type": "application/json"}
        if key or login:
            self._headers["Authorization"] = f"Bearer {key}" if key else f"Basic {login}"
        secrets = [key, login, password or user, parts.query, *(v for _, v in parse_qsl(parts.query))]
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        self._back_off = BackOff(first_s=1.0)

    def post(self, body: bytes, deadline: float) -> Any:
        """The JSON reply, or `ModelUnavailable`."""
        if self._back_off.is_pausing:
            raise ModelUnavailable(self._back_off.fault)
        if time.monotonic() >= deadline:
            raise ModelUnavailable("The model ran out of time.")
        status, raw = self._exchange(body, deadline)
        try:
            reply = parse_json(raw.decode(errors="replace"), "The reply")
        except EdgeAgentError:
            reply = None
        if status != 200:
            raise self._failed(self._refusal(status, reply), back_off=status not in _REQUEST_FAULTS)
        if reply is None:
            raise self._failed("sent something other than JSON. Check the URL.")
        self._back_off.succeeded()
        return reply

    def _exchange(self, body: bytes, deadline: float) -> tuple[int, bytes]:
        """httpx times each read, not the call, and never a name look-up: hence a thread to walk away from."""
        import httpx

        verify = _tls() if self._url.startswith("https") else False
        patience_s = max(deadline - time.monotonic(), 0.0) + 1
        client = httpx.Client(verify=verify, timeout=patience_s, trust_env=not self._is_local)
        try:
            result = within(deadline - time.monotonic(), lambda: self._fetch(client, body), "endpoint")
        except Overdue:
            raise self._failed("did not answer in time. Check it, or raise deadline_s.") from None
        finally:
            with contextlib.suppress(OSError):
                client.close()
        if isinstance(result, Exception):
            cause = self._scrubbed(str(result) or type(result).__name__)
            raise self._failed(f"cannot be reached ({cause}). Check the URL and the server.")
        if len(result[1]) > MAX_REPLY_BYTES:
            raise self._failed(f"sent over {MAX_REPLY_BYTES >> 20} MiB. Check the URL.")
        return result

    def _fetch(self, client: "httpx.Client", body: bytes) -> tuple[int, bytes] | Exception:
        raw = bytearray()
        try:
            with client.stream("POST", self._url, content=body, headers=self._headers) as response:
                for chunk in response.iter_raw():
                    raw += chunk
                    if len(raw) > MAX_REPLY_BYTES:
                        break
                return response.status_code, bytes(raw)
        except Exception as error:  # Handed to the thread that waits.
            return error

    def _refusal(self, status: int, reply: Any) -> str:
        if status in (401, 403):  # Servers quote parts of a wrong key, which no scrubbing would find.
            return f"refused the key (HTTP {status}). Run `edge-agent config set model_api_key KEY`."
        error = reply.get("error", "") if isinstance(reply, dict) else ""
        cause = self._scrubbed(str(error.get("message", "") if isinstance(error, dict) else error))
        remedy = "Check the URL, and the model's name after its #." if status < 429 else "Check the server."
        return f"answered HTTP {status}{f' ({cause})' if cause else ''}. {remedy}"

    def _scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return shorten(clean(text[:1000]), 200)

    def _failed(self, fault: str, back_off: bool = True) -> ModelUnavailable:
        fault = f"The model at {self.address} {fault}"
        if back_off:
            self._back_off.failed(fault)
        return ModelUnavailable(fault)


@cache
def _tls() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()
