"""JSON values under string keys, on this box's disk and, in a fleet, in Redis too."""

import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from edge_agent.base.settings import Settings
from edge_agent.cache.disk import DiskStore
from edge_agent.cache.shared import SharedStore, shared_stores

MAX_VALUE_BYTES = 128 << 10
_SHARE_OF_CAP = {"result": 0.5, "step": 0.25, "tool": 0.25}
_KEPT_IN_REDIS = {"result": timedelta(days=1), "step": timedelta(days=30), "tool": timedelta(days=1)}
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str).encode
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def digest(*parts: Any) -> str:
    """A key for JSON values that ignores the order of their keys. Other values count as their `str`."""
    return hashlib.blake2b(_canonical(parts).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class CacheStats:
    entries: int
    bytes: int
    hits: int
    """In this process, like `misses`: counting on the disk would turn every read into a write."""
    misses: int
    fleet_entries: int | None = None
    """None without a fleet, or while it is away."""


class Cache:
    """Entries never expire here, because the box's clock may jump: callers store a time and judge it."""

    def __init__(self, disk: DiskStore, shared: SharedStore | None = None) -> None:
        self._disk, self._shared = disk, shared
        self._hits = self._misses = 0

    def get(self, key: str) -> Any | None:
        text = self._shared.get(key, self._disk.get) if self._shared else self._disk.get(key)
        try:
            value = None if text is None else json.loads(text)
        except (ValueError, RecursionError):
            value = None
        self._hits += value is not None
        self._misses += value is None
        return value

    def set(self, key: str, value: Any) -> None:
        """Keep `value` if it is JSON of a sensible size and there is somewhere to put it."""
        try:
            encoded = _compact(value).encode()
        except (TypeError, ValueError, RecursionError):
            return
        if len(encoded) <= MAX_VALUE_BYTES:
            self._disk.set(key, encoded)
            if self._shared:
                self._shared.set(key, encoded)

    def stats(self) -> CacheStats:
        in_fleet = self._shared.count() if self._shared else None
        return CacheStats(self._disk.count(), self._disk.size_bytes(), self._hits, self._misses, in_fleet)

    def clear(self) -> None:
        self._disk.clear()
        if self._shared:
            self._shared.clear()

    def close(self) -> None:
        self._disk.close()
        if self._shared:
            self._shared.close()


class Caches:
    """The three caches. Each opens at its first use."""

    def __init__(self, settings: Settings) -> None:
        url = settings.general.fleet_url
        shared = shared_stores(url, _KEPT_IN_REDIS) if url else {}
        cap_bytes = settings.general.cache_mb << 20
        self._all = {
            name: Cache(DiskStore(settings.paths.cache / name, int(cap_bytes * share)), shared.get(name))
            for name, share in _SHARE_OF_CAP.items()
        }
        self.result, self.step, self.tool = self._all.values()

    def stats(self) -> dict[str, CacheStats]:
        return {name: cache.stats() for name, cache in self._all.items()}

    def clear(self) -> None:
        """Empty the caches for every process on this box, and the fleet's."""
        for cache in self._all.values():
            cache.clear()

    def close(self) -> None:
        for cache in self._all.values():
            cache.close()
