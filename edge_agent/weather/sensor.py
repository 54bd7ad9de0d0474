"""The owner's own thermometer and barometer: a BME280 through the kernel's IIO files, or a JSON file."""

import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from edge_agent.base import notices
from edge_agent.base.files import json_object, read_text
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.forecast import HOUR
from edge_agent.weather.ledger import ProviderLedger
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.outlook import LOOKS_BACK_S, Outlook
from edge_agent.weather.providers.reply import BadReply, moment, number, plausible

IIO_DEVICES = Path("/sys/bus/iio/devices")
STALE_S = 30 * 60
_CHIPS = ("bme280", "bmp280")
_NAMES = ("temp_c", "humidity_pct", "pressure_hpa")
_LOG_EVERY_S = 15 * 60
_LOG_SLACK_S = 45 * 60

Values = dict[str, float]


@dataclass(frozen=True)
class Reading:
    at: datetime
    temp_c: float | None = None
    """Outdoors. None from a sensor that is indoors, as is the humidity."""
    humidity_pct: float | None = None
    pressure_hpa: float | None = None
    """At sea level if the sensor's altitude is set, else as measured."""
    outlook: Outlook | None = None


def read(
    settings: Settings, options: WeatherSettings, ledger: ProviderLedger, now: datetime
) -> Reading | None:
    """None, with a notice for the owner, if the sensor gives nothing usable."""
    if not options.sensor:
        return None
    try:
        path = _chip() if options.sensor.strip().lower() in _CHIPS else settings.resolve(options.sensor)
        values = _from_iio(path) if path.is_dir() else _from_file(path, now)
    except (EdgeAgentError, BadReply, OSError) as error:
        notices.report(f"The sensor was not used: {error}")
        return None
    pressure = values.get("pressure_hpa")
    outlook = None if pressure is None else _outlook(ledger, pressure, now.timestamp())
    outdoors = values if options.sensor_outdoors else {}
    if pressure is not None and options.sensor_altitude_m is not None:
        pressure = sea_level_hpa(pressure, options.sensor_altitude_m, outdoors.get("temp_c", 15))
    return Reading(now, outdoors.get("temp_c"), outdoors.get("humidity_pct"), pressure, outlook)


def sea_level_hpa(station_hpa: float, altitude_m: float, temp_c: float) -> float:
    cooling = 0.0065 * altitude_m
    return round(float(station_hpa * (1 - cooling / (temp_c + cooling + 273.15)) ** -5.257), 1)


def _chip() -> Path:
    for name in sorted(IIO_DEVICES.glob("iio:device*/name")):
        if name.read_text().strip() in _CHIPS:
            return name.parent
    raise EdgeAgentError("no BME280 was found. Add dtoverlay=i2c-sensor,bme280 to config.txt and reboot.")


def _from_iio(device: Path) -> Values:
    values = {}
    for name, file, scale in (
        ("temp_c", "in_temp_input", 0.001),
        ("humidity_pct", "in_humidityrelative_input", 0.001),
        ("pressure_hpa", "in_pressure_input", 10),
    ):
        try:
            if (value := number((device / file).read_text(errors="replace"))) is not None:
                # Old kernels give humidity in percent. Both forms may have decimals, so only the size tells.
                is_percent = name == "humidity_pct" and value <= 100
                values[name] = round(plausible(name, value if is_percent else value * scale), 1)
        except OSError:  # A BMP280 has no humidity, and a skipped measurement fails with EIO.
            continue
        except BadReply as error:
            notices.report(f"The sensor's {file} was not used: {error}.")
    if not values:
        raise EdgeAgentError(f"{device} gave no reading. Check the wiring.")
    return values


def _from_file(path: Path, now: datetime) -> Values:
    data = json_object(read_text(path, 1 << 16), str(path))
    if data.get("at") is None:
        age_s = time.time() - path.stat().st_mtime
    else:
        age_s = now.timestamp() - moment(data["at"], time.localtime(now.timestamp()).tm_gmtoff)
    if abs(age_s) > STALE_S:
        raise EdgeAgentError(f"{path} is {abs(age_s) / HOUR:.1f} hours out of date. Check what writes it.")
    values = {
        name: plausible(name, value) for name in _NAMES if (value := number(data.get(name))) is not None
    }
    if not values:
        raise EdgeAgentError(f"{path} has none of {', '.join(_NAMES)}. Use those keys.")
    return values


def _outlook(ledger: ProviderLedger, pressure_hpa: float, now: float) -> Outlook | None:
    _, noted = ledger.get("pressure") or (0, [])
    log = [(at, hpa) for at, hpa in noted if 0 <= now - at <= LOOKS_BACK_S + _LOG_SLACK_S]
    if not log or now - log[-1][0] >= _LOG_EVERY_S:
        ledger.note("pressure", now, [*log, (now, pressure_hpa)])
    at, earlier_hpa = min(log, key=lambda entry: abs(now - LOOKS_BACK_S - entry[0]), default=(now, 0))
    if abs(now - LOOKS_BACK_S - at) > _LOG_SLACK_S:
        return None
    return Outlook.of((pressure_hpa - earlier_hpa) * LOOKS_BACK_S / (now - at))
