"""The `[traces]` table of the settings."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from edge_agent.base.settings import Seconds, WebAddress


@dataclass(frozen=True)
class TraceSettings:
    max_mb: Annotated[int, Field(ge=0, le=64), "The size cap of the trace files; 0 writes none"] = 8
    flush_s: Annotated[Seconds, "How long a trace may wait in memory"] = 5.0
    otlp_url: Annotated[WebAddress | None, "An OTLP/HTTP collector, such as http://localhost:4318"] = None
    otlp_text: Annotated[bool, "Also export questions, answers, arguments and observations"] = False
