"""One span for a question and one below it for each step, sent over OTLP/HTTP by the official SDK."""

import socket
from collections.abc import Iterable, Sequence

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace import StatusCode, set_span_in_context

from edge_agent import __version__
from edge_agent.traces.record import PHASES, moment_of
from edge_agent.traces.stats import has_failed
from edge_agent.types import JsonObject

_TIMEOUT_S = 2.0
_ROUTE = "/v1/traces"
_FIELDS = ("status", "verdict", "language", "level", "by", "cached", "step_count", "step_limit", "handoff")
_TEXT_FIELDS = ("user", "session", "question", "answer")
_STEP_FIELDS, _STEP_TEXT_FIELDS = ("tool", "cached", "error"), ("thought", "args", "observation")


class _OurIds(RandomIdGenerator):
    """A span's trace id is ours with zeros in front, so that either finds the other."""

    trace_id = ""

    def generate_trace_id(self) -> int:
        return int(self.trace_id or "0", 16) or super().generate_trace_id()

    def is_trace_id_random(self) -> bool:
        return False


class Sender:
    def __init__(self, url: str, with_text: bool) -> None:
        self._fields = (*_FIELDS, *PHASES.values(), *(_TEXT_FIELDS if with_text else ()))
        self._step_fields = (*_STEP_FIELDS, *(_STEP_TEXT_FIELDS if with_text else ()))
        self._ids, self._finished = _OurIds(), InMemorySpanExporter()
        service = {"service.name": "edge-agent", "service.version": __version__}
        resource = Resource.create(service | {"host.name": socket.gethostname()})
        provider = TracerProvider(resource=resource, id_generator=self._ids, shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(self._finished))
        self._tracer = provider.get_tracer("edge_agent", __version__)
        self._exporter = OTLPSpanExporter(url.rstrip("/").removesuffix(_ROUTE) + _ROUTE, timeout=_TIMEOUT_S)

    def send(self, records: Iterable[JsonObject]) -> bool:
        try:
            for record in records:
                self._add(record)
            return self._exporter.export(self._finished.get_finished_spans()) is SpanExportResult.SUCCESS
        except (OSError, ValueError):
            return False
        finally:
            self._finished.clear()

    def _add(self, record: JsonObject) -> None:
        end = int(moment_of(record).timestamp() * 1e9)
        start = end - _ns(record["elapsed_ms"])
        self._ids.trace_id = record["trace_id"]
        root = self._tracer.start_span(
            "invoke_agent edge-agent",
            Context(),
            attributes=_attributes(record, self._fields),
            start_time=start,
        )
        # A step records how long it took and not when, so the steps are laid end to end before the answer.
        steps = [] if record["cached"] else record["steps"]
        at = max(start, end - sum(_ns(step["elapsed_ms"]) for step in steps))
        for step in steps:
            at = max(start, min(at, end - _ns(step["elapsed_ms"])))
            name = f"execute_tool {step['tool']}" if step["tool"] else "step"
            attributes = _attributes(step, self._step_fields)
            span = self._tracer.start_span(
                name, set_span_in_context(root), attributes=attributes, start_time=at
            )
            if has_failed(step):
                span.set_status(StatusCode.ERROR, step["error"])
            span.end(at := at + _ns(step["elapsed_ms"]))
        root.end(end)


def _attributes(fields: JsonObject, names: Sequence[str]) -> JsonObject:
    return {f"edge_agent.{name}": fields[name] for name in names if fields.get(name) is not None}


def _ns(ms: float) -> int:
    return round(ms * 1e6)
