"""A line of JSON for every question."""

from edge_agent.request import Request
from edge_agent.settings import Settings
from edge_agent.types import Answer


class TraceLog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def record(self, request: Request, answer: Answer) -> None:
        pass

    def close(self) -> None:
        pass
