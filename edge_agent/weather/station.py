"""The one door to weather data: places, the store, the providers and the sensor."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from edge_agent.base import notices
from edge_agent.base.clock import looks_wrong
from edge_agent.base.paths import offline
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.weather import figures
from edge_agent.weather.forecast import DAY, HOUR, Forecast, day_of
from edge_agent.weather.ledger import ProviderLedger
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Found, Place, Places, Unknown, is_here
from edge_agent.weather.store import SAME_TOWN_KM, WeatherStore
from edge_agent.weather.summary import Gap, Summary

if TYPE_CHECKING:
    from edge_agent.weather.sensor import Reading
    from edge_agent.weather.sync import Sync, SyncOutcome

RECENT_PLACES = 12
RECENT_DAYS = 14
SYNC_TIMEOUT_S = 15.0
_NORMALS_PER_SYNC = 5  # Each costs about 80 of the 600 calls a minute that Open-Meteo allows.
_ASKED = "asked "
_creating = threading.Lock()


class Station:
    def __init__(self, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        """`clock` times the fetches. Questions bring their own `now`, which may be any time at all."""
        self.settings = settings
        self.options = settings.table("weather", WeatherSettings)
        if key_file := self.options.qweather_key_file:
            self.options = replace(self.options, qweather_key_file=str(settings.resolve(key_file)))
        self.places = Places(settings.paths)
        self.store = WeatherStore(settings.paths.data)
        self._ledger = ProviderLedger(settings.paths.data)
        self._clock = clock
        self._home: tuple[str, Place | None] | None = None
        self._noted: dict[str, float] = {}
        self._synced_at = 0.0

    @classmethod
    def of(cls, settings: Settings) -> "Station":
        # Kept on the settings themselves, so that the two are collected together.
        with _creating:
            station: Station = vars(settings).get("_station") or cls(settings)
            vars(settings)["_station"] = station
        return station

    def saved(self) -> Mapping[str, Place]:
        """Every request is marked with these, so a store that cannot be read must not stop it."""
        try:
            return self.store.saved()
        except EdgeAgentError as error:
            notices.report(str(error))
            return {}

    def locate(self, text: str) -> Found | Unknown:
        return self.places.resolve(text, near=self.home(), saved=self.saved())

    def means_home(self, text: str) -> bool:
        """Words such as "here" or "the allotment", unless the owner has saved a place by that name."""
        if not is_here(text):
            return False
        found = self.locate(text) if self.saved() else None
        return not (isinstance(found, Found) and found.via == "own")

    def home_for(self, profile: Mapping[str, str]) -> Place | None:
        """A user's own home comes before the one in the settings."""
        if (own := profile.get("home")) and isinstance(found := self.locate(own), Found):
            return found.place
        return self.home()

    def home(self) -> Place | None:
        """None if no home is set, or the one that is set is not known."""
        if not (text := self.settings.general.home):
            return None
        revision, known = self.store.revision(), self._home
        if known is None or known[0] != revision:
            found = self.places.resolve(text, saved=self.saved())
            known = self._home = (revision, found.place if isinstance(found, Found) else None)
        if known[1] is None:
            notices.report(f"The home {text!r} is not a known place. Run: edge-agent config set home PLACE")
        return known[1]

    def summarize(
        self, place: Place, start: datetime, end: datetime, now: datetime, *, may_fetch: bool = True
    ) -> Summary:
        """At home, a period of an hour or less that holds `now` has basis `sensor` if there is one."""
        first, last, present = int(start.timestamp()), int(end.timestamp()), int(now.timestamp())
        self._note_asked(place)
        gap: Gap | None = "offline"
        if not offline():
            gap = self._fetch_for(place, first, last, present) if may_fetch else "slow"
        summary = self._stored(place, first, last, present, "clock" if looks_wrong(now) else gap)
        is_now = first <= present < last <= first + HOUR
        if is_now and self.options.sensor and self._is_home(place) and (reading := self.reading(now)):
            return _measured(summary, reading, ZoneInfo(place.timezone))
        return summary

    def reading(self, now: datetime) -> "Reading | None":
        """What the sensor at home says, with the outlook once three hours of pressure are logged."""
        if not self.options.sensor:
            return None
        from edge_agent.weather import sensor

        return sensor.read(self.settings, self.options, self._ledger, now)

    def refresh(self, now: datetime) -> None:
        """Background work: log the pressure, and fetch what is due."""
        self.reading(now)
        # The random wait keeps boxes that were switched on together from calling together.
        if not offline() and not 0 <= self._clock() - self._synced_at < os.urandom(1)[0]:
            if not self._synced_at and (terms := self.terms_notice()):
                notices.tell_owner(terms)
            self._synced_at = self._clock()
            try:
                list(self.sync(self.followed()))
            except EdgeAgentError as error:
                notices.report(str(error))

    def terms_notice(self) -> str | None:
        """What the owner must know about a provider's terms before it is asked."""
        from edge_agent.weather.providers.met_norway import terms_notice

        return terms_notice(self.options)

    def sync(self, places: list[Place], insist: bool = False) -> Iterator[tuple[Place, "SyncOutcome"]]:
        normals_left = _NORMALS_PER_SYNC
        for index, place in enumerate(places):
            # Insisting on a dead network again for every place would cost a timeout each.
            outcome = self._sync.forecast(place, SYNC_TIMEOUT_S, insist, retry=insist and index == 0)
            if normals_left and not outcome.gap:
                normals_left -= self._sync.normals(place, SYNC_TIMEOUT_S)
            yield place, outcome

    def followed(self) -> list[Place]:
        """Home, the saved places, and those asked about lately."""
        asked = sorted(self._ledger.under(_ASKED).values(), key=lambda noted: -noted[0])[:RECENT_PLACES]
        recent = []
        for at, stored in asked:
            with suppress(TypeError):  # The ledger has no checksums; a damaged entry costs only a refresh.
                recent += [Place.from_json(stored)] if self._clock() - at < RECENT_DAYS * DAY else []
        places = filter(None, (self.home(), *self.saved().values(), *recent))
        return list({place.key: place for place in places}.values())

    def unfollow(self, place: Place) -> None:
        self._ledger.forget(_ASKED + place.key)
        self._noted.pop(place.key, None)

    @cached_property
    def _sync(self) -> "Sync":
        from edge_agent.weather.sync import Sync

        return Sync(self.options, self.store, self._ledger, self._clock)

    def _is_home(self, place: Place) -> bool:
        return (home := self.home()) is not None and home.distance_km(place.lat, place.lon) <= SAME_TOWN_KM

    def _note_asked(self, place: Place) -> None:
        """Once a day for a place, and for no more places than are followed, to spare the SD card."""
        now = self._clock()
        self._noted = {key: at for key, at in self._noted.copy().items() if abs(now - at) < DAY}
        if place.key in self._noted or len(self._noted) >= 2 * RECENT_PLACES:
            return
        self._noted[place.key] = now
        noted = self._ledger.get(_ASKED + place.key)
        if not noted or abs(now - noted[0]) >= DAY:
            self._ledger.note(_ASKED + place.key, now, place.to_json())

    def _fetch_for(self, place: Place, start: int, end: int, now: int) -> Gap | None:
        """Fetch what the period lacks, within one timeout. Returns why the forecast could not be had."""
        deadline, zone = time.monotonic() + self.options.timeout_s, ZoneInfo(place.timezone)
        try:
            gap = self._sync.forecast(place, self.options.timeout_s).gap if end > now - 2 * DAY else None
            stored = self.store.forecast(place)
            if gap in ("offline", "clock"):
                return gap
            if start < now - DAY:
                known = figures.summarize(stored, start, min(end, now), zone)
                if known is None or known.partial:
                    days = day_of(start, zone), day_of(min(end, now) - 1, zone)
                    self._sync.history(place, *days, deadline - time.monotonic())
            elif stored and start >= stored.end:
                self._sync.normals(place, deadline - time.monotonic())
        except EdgeAgentError as error:  # A full disk: answer from what is stored.
            notices.report(str(error))
            return "provider_error"
        return gap

    def _stored(self, place: Place, start: int, end: int, now: int, gap: Gap | None) -> Summary:
        zone, forecast = ZoneInfo(place.timezone), self.store.forecast(place)
        summary = figures.summarize(forecast, start, end, zone)
        clock_suspect = gap == "clock" or _is_before(now, forecast)
        if summary is None or _is_sliver(summary, forecast, start, end):
            gap = "clock" if clock_suspect else _gap(forecast, start, end, now, gap)
            normals = self.store.normals(place) if end > now and not clock_suspect else None
            summary = (normals.summarize(start, end, zone) if normals else Summary())._replace(gap=gap)
        data_end = datetime.fromtimestamp(forecast.end, zone) if forecast else None
        return summary._replace(clock_suspect=clock_suspect, data_end=data_end)


def _is_before(now: int, forecast: Forecast) -> bool:
    return bool(forecast) and now < forecast.newest.fetched_at - (DAY if forecast.newest.guessed else HOUR)


def _is_sliver(summary: Summary, forecast: Forecast, start: int, end: int) -> bool:
    """A forecast that ends at two in the morning knows nothing of that day's high."""
    if not summary.partial or summary.covered_end is None:
        return False
    is_cut_off = summary.covered_end.timestamp() < end or forecast.end <= start
    covered_s = summary.coverage * (end - start)
    has_temperature = summary.temp_max_c is not None or forecast.start < end
    return not has_temperature or (is_cut_off and covered_s < min(end - start, DAY) / 2)


def _gap(forecast: Forecast, start: int, end: int, now: int, fetch_gap: Gap | None) -> Gap:
    if not forecast:
        return fetch_gap or ("before_data" if end <= now else "never_fetched")
    if end > forecast.end:
        return "past_horizon"
    if start < forecast.start:
        return "before_data"
    return "daily_only" if any(days.covered_s(start, end) for days in forecast.daily.values()) else "hole"


def _measured(forecast: Summary, reading: "Reading", zone: ZoneInfo) -> Summary:
    """The measured temperature and humidity, with the rest from the forecast if that is real and fresh."""
    if reading.temp_c is None:
        return forecast
    is_fresh = forecast.fetched_at and abs((reading.at - forecast.fetched_at).total_seconds()) < DAY
    rest = forecast if forecast.basis == "forecast" and is_fresh and not forecast.sample else Summary()
    return rest._replace(
        basis="sensor",
        source="sensor",
        fetched_at=reading.at.astimezone(zone),
        coverage=1.0,
        temp_min_c=reading.temp_c,
        temp_max_c=reading.temp_c,
        temp_mean_c=reading.temp_c,
        feels_min_c=None,
        feels_max_c=None,
        humidity_pct=rest.humidity_pct if reading.humidity_pct is None else round(reading.humidity_pct),
    )
