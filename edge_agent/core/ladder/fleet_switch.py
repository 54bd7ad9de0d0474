"""The fleet's level: one Redis key that every box watches."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, cast

from pydantic import BaseModel, Field, ValidationError

from edge_agent.base import notices
from edge_agent.base.fleet import KEY_PREFIX, Away, redis_link
from edge_agent.base.paths import how_to_install
from edge_agent.errors import EdgeAgentError
from edge_agent.types import LEVELS

if TYPE_CHECKING:
    from redis import Redis

FORMAT_VERSION = 1
KEY = f"{KEY_PREFIX}level"
# Polling, unlike publish and subscribe, cannot miss a switch made while the box was cut off.
_POLL_S = 0.3

Level = Annotated[int, Field(strict=True, ge=min(LEVELS), le=max(LEVELS))] | None
"""None is auto."""


class _Published(BaseModel, defer_build=True):
    version: int = Field(le=FORMAT_VERSION)
    id: str
    level: Level
    at_s: float


@dataclass(frozen=True)
class FleetSetting:
    id: str
    level: int | None
    age_s: float
    """By the server's clock alone."""


class FleetSwitch:
    def __init__(self, url: str, on_setting: Callable[[FleetSetting], None]) -> None:
        self._link = redis_link(url, longest_pause_s=0.5)
        self._on_setting = on_setting
        self._starting = threading.Lock()
        self._is_watching = False
        self._closed = threading.Event()

    def watch(self) -> None:
        """The first call waits for the fleet's level; from then on a thread follows it."""
        with self._starting:
            if not self._is_watching:
                self._is_watching = True
                self.poll()
                threading.Thread(target=self._follow, name="fleet-level", daemon=True).start()

    def poll(self) -> None:
        with suppress(Away):
            if self._link and (setting := self._link.run(_fetch)):
                self._on_setting(setting)

    def publish(self, level: int | None) -> None:
        if self._link is None:
            raise EdgeAgentError(f"A fleet needs the Redis client. {how_to_install('fleet')}")
        try:
            self._link.run(lambda redis: _store(redis, level))
        except Away as away:
            raise EdgeAgentError(f"{away}. Try again, or leave out --fleet to set this box alone.") from None
        self.poll()

    def close(self) -> None:
        self._closed.set()
        if self._link:
            self._link.close()

    def _follow(self) -> None:
        while not self._closed.wait(_POLL_S):
            self.poll()


def _server_time_s(redis: "Redis") -> float:
    seconds, microseconds = redis.time()
    return seconds + microseconds / 1e6


def _store(redis: "Redis", level: int | None) -> None:
    now_s = _server_time_s(redis)
    published = _Published(version=FORMAT_VERSION, id=os.urandom(8).hex(), level=level, at_s=now_s)
    redis.set(KEY, published.model_dump_json())


def _fetch(redis: "Redis") -> FleetSetting | None:
    if (raw := cast(Any, redis.get(KEY))) is None:
        return None
    with suppress(ValidationError):
        found = _Published.model_validate_json(raw)
        return FleetSetting(found.id, found.level, max(0.0, _server_time_s(redis) - found.at_s))
    notices.report(
        "The fleet's level is damaged or in a newer format. Upgrade, or set it again with --fleet."
    )
    return None
