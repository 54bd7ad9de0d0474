"""A cache that the boxes of a fleet share through Redis or Valkey."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, cast

from edge_agent.base.fleet import KEY_PREFIX, Away, Link, redis_link
from edge_agent.cache.disk import FORMAT_VERSION

if TYPE_CHECKING:
    from redis import Redis


class SharedStore:
    def __init__(self, link: "Link[Redis]", name: str, kept_for: timedelta) -> None:
        self._link, self._kept_for = link, kept_for
        self._prefix = f"{KEY_PREFIX}cache:{FORMAT_VERSION}:{name}:"

    def get(self, key: str, when_away: Callable[[str], bytes | None]) -> bytes | None:
        """A miss here is final, so that clearing the fleet's cache reaches every box."""
        try:
            return cast(bytes | None, self._link.run(lambda redis: redis.get(self._prefix + key)))
        except Away:
            return when_away(key)

    def set(self, key: str, value: bytes) -> None:
        with suppress(Away):
            self._link.run(lambda redis: redis.set(self._prefix + key, value, ex=self._kept_for))

    def count(self) -> int | None:
        return self._sweep(lambda redis, keys: None)

    def clear(self) -> None:
        self._sweep(lambda redis, keys: redis.unlink(*keys))

    def close(self) -> None:
        self._link.close()

    def _sweep(self, visit: "Callable[[Redis, list[bytes]], object]") -> int | None:
        """Visit our keys a page at a time, so that no one call is slow, and count them."""
        cursor, total = 0, 0

        def next_page(redis: "Redis") -> tuple[int, int]:
            following, keys = cast(Any, redis.scan(cursor, match=f"{self._prefix}*", count=1000))
            if keys:
                visit(redis, keys)
            return following, len(keys)

        with suppress(Away):
            while True:
                cursor, found = self._link.run(next_page)
                total += found
                if cursor == 0:
                    return total
        return None


def shared_stores(url: str, kept_for: Mapping[str, timedelta]) -> dict[str, SharedStore]:
    link = redis_link(url)
    return {name: SharedStore(link, name, time) for name, time in kept_for.items()} if link else {}
