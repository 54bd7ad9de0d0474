"""The file that carries forecasts, normals and saved places to a box that is never online."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from edge_agent.base.settings import check_version
from edge_agent.types import JsonObject
from edge_agent.weather.forecast import (
    ATTRIBUTIONS,
    DAY,
    EARLIEST,
    HOUR,
    LATEST,
    MALFORMED,
    SAMPLE,
    VARIABLES,
    Forecast,
)
from edge_agent.weather.normals import DAYS, Normals
from edge_agent.weather.places import Place
from edge_agent.weather.providers.reply import BadReply, lower_keys, position, quoted
from edge_agent.weather.store import Record, WeatherStore, checked_name

FORMAT = "edge-agent weather bundle"
VERSION = 1


@dataclass(frozen=True)
class Bundle:
    records: list[Record]
    saved: Mapping[str, Place]

    @classmethod
    def of(cls, store: WeatherStore) -> "Bundle":
        """Everything but samples."""
        records = (Record(place, store.forecast(place), store.normals(place)) for place in store.places())
        real = [r for r in records if (r.forecast.newest.source != SAMPLE if r.forecast else r.normals)]
        return cls(real, store.saved())

    def dumps(self) -> str:
        places = [
            {
                "place": record.place.to_json(),
                "forecast": record.forecast.to_json(),
                "normals": record.normals and record.normals.to_json(),
            }
            for record in self.records
        ]
        saved = [{"name": name, "place": place.to_json()} for name, place in self.saved.items()]
        document = {"format": FORMAT, "version": VERSION, "places": places, "saved": saved}
        return json.dumps(document, ensure_ascii=False, separators=(",", ":")) + "\n"

    @classmethod
    def from_json(cls, document: Any, file: Path) -> "Bundle | None":
        """None if the document is something else."""
        if not isinstance(document, dict) or "format" not in map(str.lower, map(str.strip, document)):
            return None
        document = _with_integers(lower_keys(document))
        if str(document["format"]).strip().lower() != FORMAT:
            return None
        check_version(document.get("version"), VERSION, file)
        try:
            saved = {checked_name(entry["name"]): _place(entry["place"]) for entry in document["saved"]}
            return cls([_record(entry) for entry in document["places"]], saved)
        except MALFORMED as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise BadReply(f"it is a damaged bundle ({cause}); export it again") from None


def _with_integers(value: Any) -> Any:
    """Some JSON tools write every number back with a point."""
    if isinstance(value, dict):
        return {key: _with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_integers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _record(entry: JsonObject) -> Record:
    normals = Normals(**entry["normals"]) if entry.get("normals") else None
    record = Record(_place(entry["place"]), Forecast.from_json(entry["forecast"]), normals)
    _check_forecast(record.forecast)
    if normals:
        _check_stamp(normals.source, normals.fetched_at)
        _require(type(normals.years) is int, "its normals have no count of years")
        for name in ("temp_min_c", "temp_max_c", "precip_mm", "wet_days_pct"):
            if (column := getattr(normals, name)) is not None:
                _require(len(column) == DAYS, "its normals do not span a year")
                _check_values("chance_pct" if name == "wet_days_pct" else name, column)
    return record


def _check_forecast(forecast: Forecast) -> None:
    for longest_s, table in ((6 * HOUR, forecast.hourly), (2 * DAY, forecast.daily)):
        for name, series in table.items():
            _check_values(name, series.values)
            is_sound = (
                all(span.end - span.start <= longest_s for span in series) and series.ends[-1] <= LATEST
            )
            _require(is_sound, f"the times of {name} are impossible")
            for origin in set(series.origins):
                _check_stamp(origin.source, origin.fetched_at)
                _require(tuple(map(type, origin[2:])) == (bool, bool, str), "an origin is malformed")


def _check_values(name: str, values: Any) -> None:
    _require(name in VARIABLES, f"{quoted(name)} is not a variable")
    _, lowest, highest = VARIABLES[name]
    _require(all(lowest <= value <= highest for value in values), f"a value of {name} is impossible")


def _check_stamp(source: str, fetched_at: int) -> None:
    _require(source in ATTRIBUTIONS and source != SAMPLE, f"{quoted(source)} is not a provider")
    _require(type(fetched_at) is int and EARLIEST <= fetched_at <= LATEST, "a fetch time is impossible")


def _place(data: JsonObject) -> Place:
    place = Place.from_json(data)
    _require(position(place.lat, place.lon) == (place.lat, place.lon), "a place has no coordinates")
    _require(type(place.population) is int, "a population is not a number")
    for name, value in vars(place).items():
        is_optional = value is None and name not in ("name", "country", "timezone")
        if name not in ("lat", "lon", "population") and not is_optional:
            _require(isinstance(value, str) and value.isprintable(), f"a place's {name} is not plain text")
    try:
        ZoneInfo(place.timezone)
    except (LookupError, OSError, ValueError):
        raise ValueError(f"{quoted(place.timezone)} is not a time zone") from None
    return place


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
