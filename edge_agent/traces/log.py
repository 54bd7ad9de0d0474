"""Traces wait in memory for a few seconds, so that a question never waits for the SD card."""

import atexit
import json
import threading
import time
from collections.abc import Iterator

from edge_agent.base import notices
from edge_agent.base.secrets import secrets_in
from edge_agent.base.settings import Settings
from edge_agent.base.trace_settings import TraceSettings
from edge_agent.traces.folder import TraceFolder, TraceLine
from edge_agent.traces.record import Traced, encode, record_of
from edge_agent.types import Answer, JsonObject

_FLUSH_BYTES = 256 << 10
_MAX_WAITING_BYTES = 2 << 20


class TraceLog:
    def __init__(self, settings: Settings) -> None:
        self._options = options = settings.table("traces", TraceSettings)
        self._folder = TraceFolder(settings.paths.data)
        self._secrets = tuple(secrets_in(settings.values))
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._waiting: list[TraceLine] = []
        self._waiting_bytes = 0
        self._due = threading.Event()
        self._flushes_at_exit = False
        self._exporter = None
        if options.otlp_url:
            from edge_agent.traces.otlp import Exporter

            self._exporter = Exporter(options.otlp_url, options.otlp_text)

    def record(self, request: Traced, answer: Answer) -> None:
        if not (self._options.max_mb or self._exporter):
            return
        now = time.time()
        try:
            content = (encode(record_of(request, answer, now, self._secrets)) + "\n").encode(errors="replace")
            self._hold(TraceLine(now, request.user, content))
        except (ValueError, TypeError, RuntimeError) as error:  # A tool's odd data, or no thread to be had.
            notices.report(f"A trace could not be recorded: {error}.")

    def read(self) -> Iterator[JsonObject]:
        """Every trace, newest first, including those that are not written yet."""
        with self._lock:
            waiting = self._waiting[::-1]
        seen = set()
        for line in waiting:
            seen.add((record := json.loads(line.content))["trace_id"])
            yield record
        yield from (record for record in self._folder.read() if record["trace_id"] not in seen)

    def flush(self) -> None:
        with self._writing:
            with self._lock:
                lines, self._waiting, self._waiting_bytes = self._waiting, [], 0
                self._due.set()
            try:
                if lines and self._options.max_mb:
                    self._folder.append(lines, self._options.max_mb << 20)
            except OSError as error:
                notices.report(
                    f"Traces cannot be written to {self._folder.path}: {error.strerror}. "
                    "Free some space or make the folder writable."
                )
            if lines and self._exporter:
                self._exporter.send(json.loads(line.content) for line in lines)

    def close(self) -> None:
        self.flush()
        atexit.unregister(self.flush)
        self._flushes_at_exit = False

    def _hold(self, line: TraceLine) -> None:
        with self._lock:
            if self._waiting_bytes > _MAX_WAITING_BYTES:
                notices.report("Some traces were dropped, because the disk cannot keep up.")
                return
            if not self._waiting:
                self._due = threading.Event()
                threading.Thread(
                    target=self._flush_when, args=[self._due], name="traces", daemon=True
                ).start()
            if not self._flushes_at_exit:
                self._flushes_at_exit = True
                atexit.register(self.flush)  # For a program that never closes its agent.
            self._waiting.append(line)
            self._waiting_bytes += len(line.content)
            if self._waiting_bytes >= _FLUSH_BYTES:
                self._due.set()

    def _flush_when(self, due: threading.Event) -> None:
        due.wait(self._options.flush_s)
        if due is self._due:
            self.flush()
