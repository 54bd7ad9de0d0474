"""Offline place lookup in English and Chinese, from GeoNames."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from edge_agent.paths import Paths
from edge_agent.weather.places.place import Found, Place, Unknown, Via

__all__ = ["Found", "Place", "Places", "Unknown", "Via", "build_index", "is_here", "simplified"]


class Places:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def resolve(
        self, text: str, *, near: Place | None = None, saved: Mapping[str, Place] = {}
    ) -> Found | Unknown:
        raise NotImplementedError

    def nearest(self, lat: float, lon: float) -> Place:
        raise NotImplementedError

    def spot(
        self, question: str, *, skip: Sequence[tuple[int, int]] = (), own: Collection[str] = ()
    ) -> list[tuple[int, int]]:
        raise NotImplementedError


def build_index(paths: Paths, progress: Callable[[str], None] | None = None) -> Path:
    raise NotImplementedError


def is_here(text: str) -> bool:
    raise NotImplementedError


def simplified(text: str) -> str:
    raise NotImplementedError
