"""Made-up replies in each provider's shape, with figures simple enough to add up by eye."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from edge_agent.weather.importing import import_file
from edge_agent.weather.places import Place

BERGEN = Place("Bergen", "NO", 60.39, 5.32, "Europe/Oslo")
MIDNIGHT = datetime(2031, 6, 2, tzinfo=ZoneInfo("Europe/Oslo"))
UNITS = {
    "temperature": "°C",
    "precipitation": "mm",
    "wind": "km/h",
    "rain": "mm",
    "showers": "mm",
    "snowfall": "cm",
}
_numbers = count()


def at(hours):
    return MIDNIGHT + timedelta(hours=hours)


def utc(hours, form="%Y-%m-%dT%H:%M:%SZ"):
    return at(hours).astimezone(UTC).strftime(form)


def open_meteo(first=0, daily=None, place=BERGEN, **hourly):
    reply = {"latitude": place.lat, "longitude": place.lon, "utc_offset_seconds": 7200}
    for part, columns, step, form in (
        ("hourly", hourly, 1, "%Y-%m-%dT%H:%M"),
        ("daily", daily, 24, "%Y-%m-%d"),
    ):
        if columns:
            length = len(next(iter(columns.values())))
            reply[part] = {"time": [at(first + step * i).strftime(form) for i in range(length)], **columns}
            reply[f"{part}_units"] = {name: UNITS.get(name.split("_")[0], "") for name in columns}
            reply[f"{part}_units"] |= {name: "%" for name in columns if "probability" in name}
    return reply


def steady(temp_c, first=0, hours=49, rain_mm=0, chance=10, place=BERGEN):
    return open_meteo(
        first,
        place=place,
        temperature_2m=[temp_c] * hours,
        precipitation=[rain_mm] * hours,
        precipitation_probability=[chance] * hours,
    )


def met(first=0, temp_c=11, hourly=26, blocks=4):
    """1 mm an hour throughout, said both by the hour and by overlapping six hours."""

    def step(hours, lengths):
        data = {"instant": {"details": {"air_temperature": temp_c, "wind_speed": 5}}}
        for length in lengths:
            block = {"summary": {"symbol_code": "lightrain"}, "details": {"precipitation_amount": length}}
            data[f"next_{length}_hours"] = block
        return {"time": utc(first + hours), "data": data}

    steps = [step(hour, (1, 6)) for hour in range(hourly)] + [
        step(hourly + 6 * i, (6,)) for i in range(blocks)
    ]
    properties = {"meta": {"updated_at": utc(first)}, "timeseries": [*steps, step(hourly + 6 * blocks, ())]}
    return {
        "type": "Feature",
        "geometry": {"coordinates": [BERGEN.lon, BERGEN.lat, 9]},
        "properties": properties,
    }


def openweathermap(temp=285.15, steps=9):
    """Only the three hours before midnight, and those before 03:00, are wet."""
    entries = [
        {
            "dt": int(at(3 * i).timestamp()),
            "main": {"temp": temp},
            "wind": {"speed": 10},
            "weather": [{"id": 500 if i < 2 else 800}],
            "pop": (0.9, 0.4, 0)[min(i, 2)],
            **({"rain": {"3h": (7, 1.5)[i]}} if i < 2 else {}),
        }
        for i in range(steps)
    ]
    return {"cod": "200", "list": entries, "city": {"coord": {"lat": BERGEN.lat, "lon": BERGEN.lon}}}


def openweathermap_xml():
    form = "%Y-%m-%dT%H:%M:%S"
    steps = "".join(
        f'<time from="{utc(3 * i - 3, form)}" to="{utc(3 * i, form)}"><symbol number="500"/>'
        f'<precipitation probability="0.4" value="{1.5 if i == 1 else 0}"/><windSpeed mps="10"/>'
        '<temperature unit="celsius" value="12"/></time>\n'
        for i in range(9)
    )
    where = f'<location><location latitude="{BERGEN.lat}" longitude="{BERGEN.lon}"/></location>'
    body = f"<weatherdata>{where}<forecast>{steps}</forecast></weatherdata>"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def qweather_v7(daily=False):
    reply = {"code": "200", "updateTime": at(-1).isoformat(timespec="minutes")}
    if daily:
        day = {"tempMax": "17", "tempMin": "8", "precip": "3.5", "iconDay": "100", "iconNight": "305"}
        return reply | {"daily": [day | {"fxDate": at(24 * i).strftime("%Y-%m-%d")} for i in range(3)]}
    hour = {"temp": "12", "precip": "0.5", "pop": "", "windSpeed": "36", "icon": "305"}
    return reply | {"hourly": [hour | {"fxTime": at(i).isoformat(timespec="minutes")} for i in range(24)]}


def qweather_v1(daily=False):
    def wet(mm, chance):
        return {"precipitation": {"amount": {"value": mm, "unit": "mm"}, "probability": chance}}

    reply = {"metadata": {"attributions": ["https://example.org/credit"]}}
    if daily:
        day = {
            "temperatureMax": {"value": 17, "unit": "°C"},
            "daytime": wet(1, 0.3),
            "nighttime": wet(2, 0.6),
        }
        return reply | {"days": [day | {"forecastStartTime": utc(24 * i)} for i in range(3)]}
    hour = {"temperature": {"value": 12, "unit": "°C"}, "wind": {"speed": {"value": 10, "unit": "m/s"}}}
    return reply | {"hours": [hour | wet(0.5, 0.4) | {"forecastTime": utc(i)} for i in range(24)]}


def decade():
    """Highs of 20 and lows of 10, with 4 mm on every other day, up to the year before MIDNIGHT."""
    days = 3652
    daily = {
        "temperature_2m_max": [20] * days,
        "temperature_2m_min": [10] * days,
        "precipitation_sum": [4, 0] * (days // 2),
    }
    return open_meteo(-24 * (days + 152), daily)


def load(station, reply, fetched=0, place=BERGEN, **options):
    folder = station.settings.paths.config
    folder.mkdir(exist_ok=True)
    file = folder / f"reply-{next(_numbers)}"
    content = reply if isinstance(reply, str | bytes) else json.dumps(reply)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_file(
        station, file, place, None if fetched is None else int(at(fetched).timestamp()), **options
    )


def between(station, first, last, now=0, place=BERGEN):
    return station.summarize(place, at(first), at(last), at(now))
