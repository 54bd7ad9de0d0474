"""The `[traces]` table of the settings."""

from dataclasses import dataclass
from typing import Annotated

from edge_agent.base.schema import InvalidValue


@dataclass(frozen=True)
class TraceSettings:
    max_mb: Annotated[int, "The size cap of the trace files; 0 writes none"] = 8
    flush_s: Annotated[float, "How long a trace may wait in memory"] = 5.0
    otlp_url: Annotated[str | None, "An OTLP/HTTP collector, such as http://localhost:4318"] = None
    otlp_text: Annotated[bool, "Also export questions, answers, arguments and observations"] = False

    def __post_init__(self) -> None:
        if not 0 <= self.max_mb <= 64:
            raise InvalidValue("max_mb must be from 0 to 64")
        if not 0 < self.flush_s <= 3600:
            raise InvalidValue("flush_s must be above 0 and at most 3600")
        if self.otlp_url and not self.otlp_url.startswith(("http://", "https://")):
            raise InvalidValue("otlp_url must start with http:// or https://")
