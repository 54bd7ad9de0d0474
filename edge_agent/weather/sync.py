"""Filling the store from the services, in the configured order."""

import contextlib
import math
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge_agent.base import notices
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.fetcher import Fetched, Fetcher
from edge_agent.weather.forecast import DAY, SAMPLE, Forecast, Provenance, day_of
from edge_agent.weather.ledger import ProviderLedger
from edge_agent.weather.normals import YEARS, Normals
from edge_agent.weather.options import ProviderName, WeatherSettings
from edge_agent.weather.places import Place
from edge_agent.weather.providers import PROVIDERS, open_meteo
from edge_agent.weather.providers.reply import BadReply
from edge_agent.weather.providers.request import FetchError, NotSetUp, ProviderRequest
from edge_agent.weather.store import Record, WeatherStore
from edge_agent.weather.summary import Gap

SHORTEST_INTERVAL_S = 600
"""Between two fetches for one place: OpenWeather's rule, and fair to the others."""
ARCHIVE_BEGINS = date(1940, 1, 1)
_FIRST_SHARE = 0.6
_WORTH_TRYING_S = 0.4
_AIR, _ARCHIVE = "open-meteo air", "open-meteo archive"


@dataclass(frozen=True)
class SyncOutcome:
    source: str | None = None
    """Who answered; None if nobody did, or nobody needed to."""
    gap: Gap | None = None
    faults: tuple[str, ...] = ()


class _Choice(NamedTuple):
    ready: list[tuple[ProviderName, list[ProviderRequest]]]
    errors: dict[ProviderName, FetchError]
    """Why each of the others is not asked."""
    is_current: bool
    """The provider after `ready` gave what is held, and says that it still stands."""


class Sync:
    def __init__(
        self,
        options: WeatherSettings,
        store: WeatherStore,
        ledger: ProviderLedger,
        clock: Callable[[], float],
    ) -> None:
        self._options, self._store, self._ledger, self._clock = options, store, ledger, clock
        keys = [value for name, value in vars(options).items() if name.endswith("_key") and value]
        self._fetcher = Fetcher(ledger, clock, keys)
        # Open-Meteo allows one request at a time, and waiting questions then share one failure.
        self._turn = threading.Lock()
        # A pause is tied to the settings, so that mending a key takes effect at once.
        self._setup = f"{zlib.crc32(repr(options).encode()) & 0xFFFF:x}"

    def is_due(self, place: Place, insist: bool = False) -> bool:
        stored = self._store.forecast(place)
        if not stored or stored.newest.source == SAMPLE:
            return True
        wanted_s = SHORTEST_INTERVAL_S if insist else self._options.refresh_minutes * 60
        if not stored.newest.archive and 0 <= self._clock() - stored.newest.fetched_at < wanted_s:
            return False
        at, _ = self._ledger.get(f"fetched {place.key}") or (0, None)
        return not (at and 0 <= self._clock() - at < wanted_s)

    def forecast(
        self, place: Place, timeout_s: float, insist: bool = False, retry: bool = False
    ) -> SyncOutcome:
        """Fetch the forecast if it is due. `insist` makes it due sooner; `retry` ends our own pauses."""
        if not self.is_due(place, insist):
            return SyncOutcome()
        ready, errors, is_current = self._ready(place, retry)
        if ready:
            with self._taking_turn(timeout_s, wait=insist or not self._store.forecast(place)) as deadline:
                if deadline is None:
                    return SyncOutcome(gap="offline", faults=("another fetch is still under way",))
                if not self.is_due(place, insist):
                    return SyncOutcome()
                for index, (name, requests) in enumerate(ready, 1):
                    share = 1 if index == len(ready) else _FIRST_SHARE
                    until = time.monotonic() + share * (deadline - time.monotonic())
                    try:
                        with self._fetcher.breaker(self._service(name), retry):
                            self._pull(name, place, requests, until)
                    except FetchError as error:
                        errors[name] = error
                    else:
                        self._air(place, deadline, answered=name)
                        return SyncOutcome(PROVIDERS[name].source, None, _faults(errors))
        if is_current:
            return SyncOutcome(faults=_faults(errors))
        gaps = {error.gap for error in errors.values()}
        telling: tuple[Gap, ...] = ("clock", "provider_error", "offline")
        return SyncOutcome(
            None, next((gap for gap in telling if gap in gaps), "never_fetched"), _faults(errors)
        )

    def history(self, place: Place, first: date, last: date, timeout_s: float) -> None:
        zone = ZoneInfo(place.timezone)
        # A day to each side, for the offset that the service assumes and the rain stamped an hour late.
        first = max(first - timedelta(1), ARCHIVE_BEGINS)
        last = min(last + timedelta(1), day_of(int(self._clock()), zone) - timedelta(1))
        if first <= last and (past := self._archive(place, first, last, timeout_s)):
            self._store.put([Record(place, past)])

    def normals(self, place: Place, timeout_s: float) -> bool:
        """Work the normals out, unless that was done. Returns whether it was done now."""
        if (held := self._store.normals(place)) and held.precip_mm:
            return False
        zone = ZoneInfo(place.timezone)
        year = day_of(int(self._clock()), zone).year
        past = self._archive(place, date(year - YEARS, 1, 1), date(year - 1, 12, 31), timeout_s)
        if normals := past and Normals.of(past, zone):
            self._store.put([Record(place, Forecast(), normals)])
        return bool(normals)

    def _service(self, name: str) -> str:
        return f"{name} {self._setup}"

    def _ready(self, place: Place, retry: bool) -> _Choice:
        ready: list[tuple[ProviderName, list[ProviderRequest]]] = []
        errors: dict[ProviderName, FetchError] = {}
        for name in dict.fromkeys(self._options.providers):
            at, rest_s = self._ledger.get(f"rest {name} {place.key}") or (0, 0)
            if 0 <= (waited_s := self._clock() - at) < rest_s:
                if (held := self._store.forecast(place)) and held.newest.source == PROVIDERS[name].source:
                    return _Choice(ready, errors, is_current=True)
                minutes = math.ceil((rest_s - waited_s) / 60)
                errors[name] = FetchError("never_fetched", f"not asked: its terms allow it in {minutes} min")
                continue
            try:
                requests = PROVIDERS[name].requests(place, self._options)
            except NotSetUp as lack:
                errors[name] = FetchError("never_fetched", f"not asked: {lack}")
                continue
            if paused := self._fetcher.pause(self._service(name), retry):
                errors[name] = paused
            else:
                ready.append((name, requests))
        return _Choice(ready, errors, is_current=False)

    @contextlib.contextmanager
    def _taking_turn(self, timeout_s: float, wait: bool) -> Iterator[float | None]:
        """Gives the deadline, or None if there is no time left to fetch in."""
        from edge_agent.weather.providers.http import prepare

        prepare()  # Before the clock starts: on a slow board this alone would look like a dead network.
        deadline = time.monotonic() + timeout_s
        if not self._turn.acquire(timeout=timeout_s * _FIRST_SHARE if wait else 0):
            yield None
            return
        try:
            yield deadline
        finally:
            self._turn.release()

    def _pull(
        self, name: ProviderName, place: Place, requests: list[ProviderRequest], deadline: float
    ) -> None:
        topic, source, held = f"fetched {place.key}", PROVIDERS[name].source, self._store.forecast(place)
        _, last = self._ledger.get(topic) or (0, {})
        is_held = len(requests) == 1 and held and held.newest.source == last.get("source") == source
        fetched = [self._fetcher.fetch(r, deadline, last["modified"] if is_held else None) for r in requests]
        first = fetched[0]
        if rest_s := max(first.fresh_for_s, PROVIDERS[name].rest_s(place)):
            self._ledger.note(f"rest {name} {place.key}", self._clock(), rest_s)
        records = [Record(place, forecast) for one in fetched if (forecast := _forecast_of(one, place))]
        try:
            if records:
                self._store.put(records, live=True)
        except EdgeAgentError as error:  # Without a pause, a full disk would mean a fetch for every question.
            notices.report(str(error))
            raise FetchError("provider_error", "its reply could not be stored") from None
        modified = first.modified or (last["modified"] if is_held and not records else "")
        self._ledger.note(topic, self._clock(), {"source": source, "modified": modified})
        if first.is_deprecated:
            notices.report(f"{source} marks the interface that this release uses as deprecated. Upgrade.")

    def _air(self, place: Place, deadline: float, answered: ProviderName) -> None:
        if answered != "open-meteo" and not self._may_ask_open_meteo():
            return
        if deadline - time.monotonic() > _WORTH_TRYING_S:
            with contextlib.suppress(FetchError), self._fetcher.breaker(self._service(_AIR)):
                fetched = self._fetcher.fetch(open_meteo.air_request(place, self._options), deadline)
                self._store.put([Record(place, _forecast_of(fetched, place))])

    def _may_ask_open_meteo(self) -> bool:
        return "open-meteo" in self._options.providers and not self._fetcher.pause(
            self._service("open-meteo")
        )

    def _archive(self, place: Place, first: date, last: date, timeout_s: float) -> Forecast | None:
        topic, service = f"archive {place.key} {first} {last}", self._service(_ARCHIVE)
        tried = self._ledger.get(topic)
        if timeout_s < _WORTH_TRYING_S or (tried and 0 <= self._clock() - tried[0] < DAY):
            return None
        if not self._may_ask_open_meteo() or self._fetcher.pause(service):
            return None
        request = open_meteo.archive_request(place, self._options, first, last)
        with self._taking_turn(timeout_s, wait=True) as deadline, contextlib.suppress(FetchError):
            if deadline is not None:
                with self._fetcher.breaker(service):
                    past = _forecast_of(self._fetcher.fetch(request, deadline), place, archive=True)
                self._ledger.note(topic, self._clock(), None)
                return past
        return None


def _forecast_of(fetched: Fetched, place: Place, archive: bool = False) -> Forecast:
    if (reply := fetched.reply) is None:
        return Forecast()
    try:
        reply.check_position(place)
        return reply.forecast(Provenance(reply.source, fetched.at, archive), ZoneInfo(place.timezone))
    except BadReply as error:
        raise FetchError("provider_error", f"its reply cannot be used: {error}") from None


def _faults(errors: dict[ProviderName, FetchError]) -> tuple[str, ...]:
    return tuple(f"{PROVIDERS[name].source}: {error}" for name, error in errors.items())
