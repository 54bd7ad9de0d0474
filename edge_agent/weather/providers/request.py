"""What to ask a service, and how asking can fail."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edge_agent.weather.summary import Gap


@dataclass(frozen=True, repr=False)  # No repr, because keys travel in `query` and `headers`.
class ProviderRequest:
    url: str
    query: Mapping[str, str | int | float] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    redirects: bool = True
    """Off where a key is in a header, which would follow a redirect to any host."""


class FetchError(Exception):
    """The message never holds a URL or a key."""

    def __init__(self, gap: Gap, message: str, wait_s: float = 0) -> None:
        super().__init__(message)
        self.gap = gap
        self.wait_s = wait_s
        """How long the service wants to be left alone."""


class NotSetUp(Exception):
    """A provider lacks a setting, which the message names."""


def joined(base: str, path: str) -> str:
    base = base.strip().rstrip("/")
    return f"{base}{path}" if "://" in base else f"https://{base}{path}"
