"""Reading a saved reply or a bundle into the store."""

import time
import zlib
from pathlib import Path
from zoneinfo import ZoneInfo

from edge_agent.base import notices
from edge_agent.base.files import decode, parse_json, read_bytes
from edge_agent.errors import EdgeAgentError
from edge_agent.weather import providers
from edge_agent.weather.bundle import Bundle
from edge_agent.weather.forecast import DAY, Provenance
from edge_agent.weather.normals import Normals
from edge_agent.weather.places import Found, Place
from edge_agent.weather.providers.reply import FAR_KM, BadReply, ProviderReply
from edge_agent.weather.station import Station
from edge_agent.weather.store import Record

_GRID_KM = 20.0
_LONGEST_FORECAST_S = (92 + 16) * DAY  # With all the past days that Open-Meteo will add.


def import_file(
    station: Station,
    file: Path,
    place: Place | None = None,
    fetched_at: int | None = None,
    units: str | None = None,
) -> list[Record]:
    """Store the whole of `file`, or nothing. With `place`, only the part that is for it."""
    text = decode(_unzipped(read_bytes(file, providers.MAX_REPLY_BYTES), file), str(file))
    try:
        if not text.strip():
            raise BadReply("it is empty")
        document = None if providers.is_xml(text) else parse_json(text, str(file))
        if bundle := Bundle.from_json(document, file):
            bundle = _part_for(bundle, place) if place else bundle
            station.store.put(bundle.records, bundle.saved)
            return bundle.records
        replies = providers.read_xml(text) if providers.is_xml(text) else providers.read_json(document, units)
        if place:
            replies = [min(replies, key=lambda reply: place.distance_km(*reply.position or (0, 0)))]
        records = [
            _record(reply, place or _place_of(reply, station), fetched_at, file.stat().st_mtime)
            for reply in replies
        ]
    except BadReply as error:
        raise EdgeAgentError(f"Cannot import {file}: {error}. Nothing was changed.") from None
    station.store.put(records)
    return records


def _unzipped(raw: bytes, file: Path) -> bytes:
    """QWeather compresses whether asked to or not, so that is how curl saves its replies."""
    if not raw.startswith(b"\x1f\x8b"):
        return raw
    try:
        plain = zlib.decompressobj(31).decompress(raw, providers.MAX_REPLY_BYTES + 1)
    except zlib.error:
        raise EdgeAgentError(f"{file} is a damaged gzip file. Download it again.") from None
    if len(plain) > providers.MAX_REPLY_BYTES:
        raise EdgeAgentError(f"{file} unpacks to over {providers.MAX_REPLY_BYTES >> 20} MiB. Split it.")
    return plain


def _part_for(bundle: Bundle, place: Place) -> Bundle:
    def away_km(record: Record) -> float:
        return place.distance_km(record.place.lat, record.place.lon)

    nearest = min(bundle.records, key=away_km, default=None)
    if nearest is None or away_km(nearest) > FAR_KM:
        held = ", ".join(record.place.name for record in bundle.records[:8]) or "no place"
        raise BadReply(f"the bundle has nothing near {place.label('en')}; it holds {held}")
    if nearest.place.timezone != place.timezone:
        raise BadReply(f"{nearest.place.name} in the bundle is in another time zone than {place.label('en')}")
    return Bundle([Record(place, nearest.forecast, nearest.normals)], {})


def _place_of(reply: ProviderReply, station: Station) -> Place:
    """A grid cell's nearest town is often a suburb, so places that the owner has named come first."""
    if reply.position is None:
        raise BadReply(f"{reply.source} replies like this one name no place; give it with --place")
    lat, lon = reply.position
    known = filter(None, (station.home(), *station.saved().values(), *station.store.places()))
    if near := [place for place in known if place.distance_km(lat, lon) <= _GRID_KM]:
        return min(near, key=lambda place: place.distance_km(lat, lon))
    town = station.places.town_around(lat, lon)
    notices.report("The place was taken from the file's coordinates. To store it for another, pass --place.")
    if town.distance_km(lat, lon) > _GRID_KM and isinstance(found := station.locate(f"{lat}, {lon}"), Found):
        return found.place
    return town


def _record(reply: ProviderReply, place: Place, fetched_at: int | None, modified_at: float) -> Record:
    reply.check_position(place)
    zone, (start, end) = ZoneInfo(place.timezone), reply.extent()
    is_history = end - start > _LONGEST_FORECAST_S
    is_guessed = fetched_at is None
    if fetched_at is None:
        # A file copied long after its download is not fresh for that, so its date counts only if it fits.
        fits = start - DAY <= modified_at <= min(end, time.time())
        fetched_at = reply.issued_at or (int(modified_at) if fits else end if is_history else start)
    origin = Provenance(reply.source, fetched_at, archive=is_history or fetched_at > end, guessed=is_guessed)
    forecast = reply.forecast(origin, zone)
    return Record(place, forecast, Normals.of(forecast, zone) if is_history else None)
