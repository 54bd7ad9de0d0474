"""The `[server]` table of the settings."""

from dataclasses import dataclass, field
from typing import Annotated

from edge_agent.base.schema import InvalidValue


@dataclass(frozen=True)
class ServerSettings:
    host: Annotated[str, "The address to listen on; any but loopback needs a token"] = "127.0.0.1"
    port: Annotated[int, "The port to listen on"] = 8765
    token: Annotated[str | None, "The bearer token that HTTP clients must send"] = None
    hosts: Annotated[list[str], "More names by which this box is reached"] = field(default_factory=list)
    origins: Annotated[list[str], "Other sites whose pages may call it"] = field(default_factory=list)
    rate_per_minute: Annotated[int, "Requests allowed from each address beyond loopback; 0: any"] = 300

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise InvalidValue("port must be from 0 to 65535")
        if self.rate_per_minute < 0:
            raise InvalidValue("rate_per_minute must be 0 or more")
        if self.token and not (self.token.isascii() and self.token.isprintable()):
            raise InvalidValue("token must be one line of ASCII")
