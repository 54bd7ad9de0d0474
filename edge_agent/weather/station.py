"""The one door to weather data: places, the store, the providers and the sensor."""

from collections.abc import Mapping
from datetime import datetime

from edge_agent.settings import Settings
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Found, Place, Places, Unknown
from edge_agent.weather.sensor import Reading
from edge_agent.weather.summary import Summary


class Station:
    options: WeatherSettings
    places: Places

    @classmethod
    def of(cls, settings: Settings) -> "Station":
        raise NotImplementedError

    def saved(self) -> Mapping[str, Place]:
        raise NotImplementedError

    def locate(self, text: str) -> Found | Unknown:
        raise NotImplementedError

    def home(self) -> Place | None:
        raise NotImplementedError

    def revision(self) -> str:
        raise NotImplementedError

    def summarize(self, place: Place, start: datetime, end: datetime, now: datetime) -> Summary:
        """At home, a period of an hour or less that holds `now` has basis `sensor` if there is one."""
        raise NotImplementedError

    def reading(self, now: datetime) -> Reading | None:
        raise NotImplementedError

    def refresh(self, now: datetime) -> None:
        raise NotImplementedError
