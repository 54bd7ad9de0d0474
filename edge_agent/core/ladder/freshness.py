"""The result and tool caches, judged by the request's own clock. An entry from the future is a miss."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from edge_agent.cache import Cache, digest
from edge_agent.types import Answer, JsonObject

_CLOCK_SLACK_S = 2.0
"""Questions answered side by side, or on two boxes, read the clock a little apart."""


def _fresh(entry: Any, now: datetime) -> bool:
    return isinstance(entry, dict) and entry["from"] - _CLOCK_SLACK_S <= now.timestamp() < entry["until"]


class ToolCache:
    """`Context.cached` for one request. `scope` holds the revisions of the packs' stored data."""

    def __init__(self, cache: Cache, now: datetime, scope: Callable[[], object]) -> None:
        self._cache, self._now, self._scope = cache, now, scope

    def __call__(self, key: str, fresh_for: timedelta, compute: Callable[[], Any]) -> Any:
        entry = self._cache.get(digest(self._scope(), key))
        if entry and _fresh(entry, self._now):
            return entry["value"]
        if (value := compute()) is not None:
            period = {"from": self._now.timestamp(), "until": (self._now + fresh_for).timestamp()}
            # The scope is read again, since computing may have fetched and stored new data.
            self._cache.set(digest(self._scope(), key), period | {"value": value})
        return value


def cached_answer(
    cache: Cache, keys: Iterable[str], text: str, now: datetime
) -> tuple[Answer, JsonObject] | None:
    """The first fresh answer under `keys`, with the dialogue state that it leaves."""
    for entry in map(cache.get, keys):
        # Keys ignore letter case, but order "ab12" need not be order "AB12".
        if entry and _fresh(entry, now) and all(code in text for code in entry["codes"]):
            return replace(Answer.from_json(entry["answer"]), cached=True, phases_ms={}), entry["state"]
    return None


def store_answer(
    cache: Cache, key: str, text: str, answer: Answer, state: JsonObject, period: tuple[datetime, datetime]
) -> None:
    values = (value for step in answer.steps for value in step.args.values())
    codes = [value for value in values if isinstance(value, str) and value in text]
    entry = {"from": period[0].timestamp(), "until": period[1].timestamp(), "codes": codes, "state": state}
    cache.set(key, entry | {"answer": replace(answer, notes=()).to_json()})
