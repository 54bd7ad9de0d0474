"""The `[weather]` table of the settings."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from edge_agent.base.validation import InvalidValue

ProviderName = Literal["open-meteo", "met-norway", "openweathermap", "qweather"]
ACTIVITIES_FILE = "activities.toml"


@dataclass(frozen=True)
class WeatherSettings:
    providers: Annotated[list[ProviderName], "The services to try, in order"] = field(
        default_factory=lambda: ["open-meteo", "met-norway"]
    )
    contact: Annotated[str | None, "Your e-mail address or site; MET Norway is not asked without it"] = None
    open_meteo_key: Annotated[str | None, "The key of a paid Open-Meteo plan"] = None
    openweathermap_key: Annotated[str | None, "The OpenWeatherMap key"] = None
    qweather_key: Annotated[str | None, "The QWeather API key"] = None
    qweather_key_file: Annotated[str | None, "Your Ed25519 private key (PEM), for QWeather's JWT"] = None
    qweather_key_id: Annotated[str | None, "The ID of that QWeather credential"] = None
    qweather_project: Annotated[str | None, "The ID of your QWeather project"] = None
    qweather_url: Annotated[str | None, "Your account's QWeather host"] = None
    qweather_api: Annotated[Literal["v1", "v7"], "The QWeather interface; v7 ends on 2027-06-01"] = "v1"
    open_meteo_url: Annotated[str | None, "Your own Open-Meteo server"] = None
    met_norway_url: Annotated[str, "Where MET Norway is reached"] = "https://api.met.no"
    openweathermap_url: Annotated[str, "Where OpenWeatherMap is reached"] = "https://api.openweathermap.org"
    refresh_minutes: Annotated[int, "The age at which a forecast is fetched again"] = 60
    timeout_s: Annotated[float, "How long a question waits for the network"] = 2.5

    sensor: Annotated[str | None, "bme280, an IIO device's folder, or a JSON file of readings"] = None
    sensor_outdoors: Annotated[bool, "false: the sensor is indoors, so only its pressure is used"] = True
    sensor_altitude_m: Annotated[float | None, "The sensor's height above sea level"] = None

    rain_chance_pct: Annotated[int, "Rain is a yes above this chance"] = 30
    rain_sure_pct: Annotated[int, "An umbrella is strongly advised above this chance"] = 80
    rain_mm: Annotated[float, "With no chance figure, rain is a yes from this amount"] = 0.2
    hot_c: Annotated[float, "Hot is a high of this or more"] = 30.0
    cold_c: Annotated[float, "Cold is a high under this"] = 10.0
    frost_c: Annotated[float, "Frost is a low of this or less"] = 0.0

    def __post_init__(self) -> None:
        if self.refresh_minutes < 10:
            raise InvalidValue("refresh_minutes must be 10 or more, as the providers' terms ask")
        if not 0 < self.timeout_s <= 4:
            raise InvalidValue("timeout_s must be above 0 and at most 4")
        for name in ("rain_chance_pct", "rain_sure_pct"):
            if not 0 <= getattr(self, name) <= 100:
                raise InvalidValue(f"{name} must be from 0 to 100")
        for name in ("contact", "open_meteo_key", "openweathermap_key", "qweather_key"):
            if (value := getattr(self, name)) and not (value.isascii() and value.isprintable()):
                raise InvalidValue(f"{name} must be one line of ASCII")
