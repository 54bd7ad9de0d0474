"""The forecasts, normals and saved places of one box."""

import contextlib
import json
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from edge_agent.base import notices
from edge_agent.base.database import Database
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean
from edge_agent.weather.forecast import MALFORMED, Forecast
from edge_agent.weather.normals import Normals
from edge_agent.weather.places import Place
from edge_agent.weather.revision import FILE_NAME, revision

T = TypeVar("T")
SAME_TOWN_KM = 4.0
MAX_NAME_CHARS = 80
_PARSED_KEPT = 8
_MIGRATIONS = (
    (
        "CREATE TABLE places (key TEXT PRIMARY KEY, place TEXT NOT NULL)",
        "CREATE TABLE forecasts (key TEXT PRIMARY KEY, body BLOB NOT NULL)",
        "CREATE TABLE normals (key TEXT PRIMARY KEY, body BLOB NOT NULL)",
        "CREATE TABLE saved (name TEXT PRIMARY KEY, place TEXT NOT NULL)",
        "CREATE TABLE damaged (key TEXT, body BLOB)",
    ),
)


class Record(NamedTuple):
    place: Place
    forecast: Forecast
    normals: Normals | None = None


class WeatherStore:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / FILE_NAME, _MIGRATIONS)
        self._folder = folder
        self._lock = threading.Lock()
        self._view = _View(self._database, "")

    def revision(self) -> str:
        return revision(self._folder)

    def fingerprint(self) -> str:
        """Like `revision`, but equal on boxes that hold the same data, so that they can share answers."""
        return self._current().fingerprint

    def saved(self) -> Mapping[str, Place]:
        return self._current().saved

    def places(self) -> list[Place]:
        """Every place that has data."""
        return list(self._current().places.values())

    def forecast(self, place: Place) -> Forecast:
        return self._current().forecast(place)

    def normals(self, place: Place) -> Normals | None:
        return self._current().normals(place)

    def put(self, records: Iterable[Record], saved: Mapping[str, Place] = {}, live: bool = False) -> None:
        """Merge all of `records` in, or none. `live` data is the newest there is, whatever stamps say."""
        listed = list(records)

        def work(connection: sqlite3.Connection) -> None:
            for record in listed:
                _merge_in(connection, record, live)
            for name, place in saved.items():
                connection.execute(
                    "INSERT OR IGNORE INTO saved VALUES (?, ?)", (name, _dump(place.to_json()))
                )

        self._write(work)

    def save(self, name: str, place: Place) -> None:
        def work(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM saved WHERE name = ? COLLATE NOCASE", (name,))
            connection.execute("INSERT INTO saved VALUES (?, ?)", (name, _dump(place.to_json())))

        self._write(work)

    def remove(self, names: Iterable[str], data_of: Place | None) -> None:
        listed = [(name,) for name in names]

        def work(connection: sqlite3.Connection) -> None:
            connection.executemany("DELETE FROM saved WHERE name = ?", listed)
            if data_of and (key := key_for(data_of, _places(connection, "key", "places"))):
                for table in ("places", "forecasts", "normals"):
                    connection.execute(f"DELETE FROM {table} WHERE key = ?", (key,))

        self._write(work)

    def _write(self, work: Callable[[sqlite3.Connection], None]) -> None:
        self._database.write(work)
        # The kernel's own stamp moves in ticks of milliseconds, and two writes can share one.
        with contextlib.suppress(OSError):
            os.utime(self._database.path, ns=(time.time_ns(),) * 2)

    def _current(self) -> "_View":
        revision = self.revision()
        with self._lock:
            if self._view.revision != revision:
                self._view = _View(self._database, revision)
            return self._view


class _View:
    """What has been parsed since the file last changed."""

    def __init__(self, database: Database, revision: str) -> None:
        self._database = database
        self.revision = revision
        self.forecast = lru_cache(_PARSED_KEPT)(self._forecast)
        self.normals = lru_cache(_PARSED_KEPT)(self._normals)

    @cached_property
    def saved(self) -> dict[str, Place]:
        return self._database.read(lambda connection: _places(connection, "name", "saved"))

    @cached_property
    def places(self) -> dict[str, Place]:
        return self._database.read(lambda connection: _places(connection, "key", "places"))

    @cached_property
    def fingerprint(self) -> str:
        def checksum(connection: sqlite3.Connection) -> int:
            tables = ("saved", "forecasts", "normals")
            rows = (
                row for table in tables for row in connection.execute(f"SELECT * FROM {table} ORDER BY 1")
            )
            return reduce(lambda total, row: zlib.crc32(repr(row).encode(), total), rows, 0)

        try:
            return f"{self._database.read(checksum):x}"
        except EdgeAgentError:  # The tool will meet the same fault, and tell the user.
            return self.revision

    def _forecast(self, place: Place) -> Forecast:
        return self._load("forecasts", place, Forecast.from_json) or Forecast()

    def _normals(self, place: Place) -> Normals | None:
        return self._load("normals", place, lambda data: Normals(**data))

    def _load(self, table: str, place: Place, build: Callable[[Any], T]) -> T | None:
        if (key := key_for(place, self.places)) is None:
            return None
        return _parsed(self._database.read(lambda connection: _body(connection, table, key)), build, place)


def checked_name(name: str) -> str:
    """The owner's name for a place, cleaned as questions are, so that they can match it."""
    if not 0 < len(cleaned := clean(name)) <= MAX_NAME_CHARS:
        raise EdgeAgentError(f"A place's name must have 1 to {MAX_NAME_CHARS} characters. Choose another.")
    return cleaned


def key_for(place: Place, known: Mapping[str, Place]) -> str | None:
    """The key under which this place, or the same town resolved a little differently, is kept."""
    if place.key in known:
        return place.key
    distance_km, key = min(
        ((other.distance_km(place.lat, place.lon), key) for key, other in known.items()), default=(0, None)
    )
    return key if key and distance_km <= SAME_TOWN_KM and known[key].timezone == place.timezone else None


def _places(connection: sqlite3.Connection, column: str, table: str) -> dict[str, Place]:
    places = {}
    for key, text in connection.execute(f"SELECT CAST({column} AS BLOB), CAST(place AS BLOB) FROM {table}"):
        try:
            places[key.decode()] = Place.from_json(json.loads(text))
        except MALFORMED:
            notices.report(f"A place in {FILE_NAME} is damaged and was passed over. Add or import it again.")
    return places


def _body(connection: sqlite3.Connection, table: str, key: str) -> bytes | None:
    row = connection.execute(f"SELECT body FROM {table} WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def _dump(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def _packed(data: Any) -> bytes:
    """zlib spares the SD card, and its checksum catches a changed digit, which SQLite would not."""
    return zlib.compress(_dump(data).encode())


def _parsed(body: bytes | None, build: Callable[[Any], T], place: Place) -> T | None:
    try:
        return None if body is None else build(json.loads(zlib.decompress(body)))
    except (*MALFORMED, zlib.error):
        notices.report(f"The weather stored for {place.name} is damaged and unused. Sync or import it again.")
        return None


def _merge_in(connection: sqlite3.Connection, record: Record, live: bool) -> None:
    from edge_agent.weather.merge import dated_no_later_than, merge

    place, new = record.place, record.forecast
    if (key := key_for(place, _places(connection, "key", "places"))) is None:
        key = place.key
        connection.execute("REPLACE INTO places VALUES (?, ?)", (key, _dump(place.to_json())))
    if new:
        body = _body(connection, "forecasts", key)
        if (stored := _parsed(body, Forecast.from_json, place)) is None and body is not None:
            connection.execute("INSERT INTO damaged VALUES (?, ?)", (key, body))
        if stored and live:
            stored = dated_no_later_than(stored, new.newest.fetched_at)
        merged = merge(stored or Forecast(), new, ZoneInfo(place.timezone))
        connection.execute("REPLACE INTO forecasts VALUES (?, ?)", (key, _packed(merged.to_json())))
    if record.normals:
        held = _parsed(_body(connection, "normals", key), lambda data: Normals(**data), place)
        if held is None or _worth(record.normals) >= _worth(held):
            connection.execute("REPLACE INTO normals VALUES (?, ?)", (key, _packed(record.normals.to_json())))


def _worth(normals: Normals) -> tuple[bool, int, int]:
    return normals.precip_mm is not None, normals.years, normals.fetched_at
