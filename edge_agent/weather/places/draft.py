"""The place index while it is being written."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from edge_agent.weather.places.index import BANDS_PER_DEGREE, MAJOR_WEIGHT
from edge_agent.weather.places.spelling import key_of

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -16000;
CREATE TABLE place (id INTEGER PRIMARY KEY, name TEXT, name_zh TEXT, population INTEGER,
                    country TEXT, admin TEXT, lat REAL, lon REAL, timezone TEXT, band INTEGER);
CREATE TABLE name (key TEXT, place INTEGER, area TEXT, kind TEXT, weight INTEGER,
                   PRIMARY KEY (key, place, area)) WITHOUT ROWID;
CREATE TABLE area (code TEXT PRIMARY KEY, name TEXT, name_zh TEXT) WITHOUT ROWID;
CREATE TABLE word (key TEXT PRIMARY KEY, uses INTEGER) WITHOUT ROWID;
"""
_TOWN = "SELECT place.id, place.name, population, lat, lon FROM name JOIN place ON place.id = name.place"


class DraftTown(NamedTuple):
    number: int
    name: str
    population: int
    lat: float
    lon: float


class Draft:
    def __init__(self, connection: sqlite3.Connection) -> None:
        connection.executescript(_SCHEMA)
        self._connection = connection
        self._words: set[str] = set()

    def add_words(self, rows: Iterable[Sequence[str]]) -> None:
        self._connection.executemany("INSERT OR IGNORE INTO word VALUES (?, ?)", rows)
        self._words = {key for (key,) in self._connection.execute("SELECT key FROM word")}

    def is_word(self, key: str) -> bool:
        return key in self._words

    def add_place(
        self,
        name: str,
        name_zh: str | None,
        population: int,
        country: str,
        admin: str,
        lat: float,
        lon: float,
        timezone: str,
    ) -> int:
        row = (
            name,
            name_zh,
            population,
            country,
            admin,
            lat,
            lon,
            timezone,
            int((lat + 90) * BANDS_PER_DEGREE),
        )
        cursor = self._connection.execute("INSERT INTO place VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return cursor.lastrowid or 0

    def add_names(self, weights: Mapping[str, float], town: int, area: str = "") -> None:
        """Let each key mean the town, or the area that the town stands in for."""
        kind = "region" if "." in area else "country" if area else "town"
        self._connection.executemany(
            "INSERT INTO name VALUES (?, ?, ?, ?, ?) ON CONFLICT (key, place, area) "
            "DO UPDATE SET weight = max(weight, excluded.weight)",
            [(key, town, area, kind, int(weight)) for key, weight in weights.items() if key],
        )

    def add_area(self, code: str, name: str, name_zh: str | None) -> None:
        self._connection.execute("INSERT INTO area VALUES (?, ?, ?)", (code, name, name_zh))

    def set_chinese_name(self, town: int, name_zh: str) -> None:
        self._connection.execute("UPDATE place SET name_zh = ? WHERE id = ?", (name_zh, town))

    def towns_named(self, name: str, country: str, admin: str = "") -> list[DraftTown]:
        """Likeliest first."""
        query = (
            f"{_TOWN} WHERE key = ? AND area = '' AND country = ? AND ?3 IN ('', admin) ORDER BY weight DESC"
        )
        return [DraftTown(*row) for row in self._connection.execute(query, (key_of(name), country, admin))]

    def largest_named(self, name: str, country: str, admin: str = "") -> DraftTown | None:
        return next(iter(self.towns_named(name, country, admin)), None)

    def largest_by_area(self) -> dict[str, tuple[int, int]]:
        """For each country and region: its largest town, and the population of all its towns."""
        query = "SELECT {}, id, sum(population), max(population) FROM place GROUP BY 1"
        codes = ("country", "country || '.' || admin")
        return {row[0]: row[1:3] for code in codes for row in self._connection.execute(query.format(code))}

    def finish(self, fingerprint: int) -> None:
        self._connection.executescript(f"""
            CREATE INDEX by_position ON place (band, lon, lat);
            CREATE INDEX major ON name (key, weight) WHERE weight >= {MAJOR_WEIGHT};
            PRAGMA user_version = {fingerprint};""")
