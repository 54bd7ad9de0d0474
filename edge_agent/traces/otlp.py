"""Traces as OpenTelemetry spans. The SDK is imported at the first export, after the answer has gone out."""

import logging
import time
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from edge_agent.base import notices
from edge_agent.base.paths import how_to_install
from edge_agent.types import JsonObject

if TYPE_CHECKING:
    from edge_agent.traces.spans import Sender

MISSING = f"traces.otlp_url needs an extra. {how_to_install('otlp')}"
_PAUSE_S = 30.0


class Exporter:
    def __init__(self, url: str, with_text: bool) -> None:
        self._url, self._with_text = url, with_text
        self._retry_at = 0.0

    def send(self, records: Iterable[JsonObject]) -> None:
        """A collector that is away costs one timeout a pause. The files keep what it missed."""
        if time.monotonic() >= self._retry_at and self._sender and not self._sender.send(records):
            self._retry_at = time.monotonic() + _PAUSE_S
            notices.report("The OTLP collector did not take the traces. Check it, and traces.otlp_url.")

    @cached_property
    def _sender(self) -> "Sender | None":
        try:
            from edge_agent.traces.spans import Sender
        except ImportError:
            notices.report(MISSING)
            return None
        # Otherwise the SDK prints every retry, where one notice says enough.
        logging.getLogger("opentelemetry").addHandler(logging.NullHandler())
        return Sender(self._url, self._with_text)
