"""The `[server]` table of the settings."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from edge_agent.base.settings import AsciiLine


@dataclass(frozen=True)
class ServerSettings:
    host: Annotated[str, "The address to listen on; any but loopback needs a token"] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535), "The port to listen on"] = 8765
    token: Annotated[AsciiLine | None, "The bearer token that HTTP clients must send"] = None
    hosts: Annotated[list[str], "More names by which this box is reached"] = field(default_factory=list)
    origins: Annotated[list[str], "Other sites whose pages may call it"] = field(default_factory=list)
    rate_per_minute: Annotated[
        int, Field(ge=0), "Requests allowed from each address beyond loopback; 0: any"
    ] = 300
