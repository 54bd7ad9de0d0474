"""Real replies, against figures worked out here straight from the files."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest

from edge_agent.errors import EdgeAgentError
from edge_agent.weather.importing import import_file
from edge_agent.weather.outlook import RAIN_PCT
from edge_agent.weather.places import Place
from edge_agent.weather.station import Station

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
REFUSED = {
    ".headers.": "not a reply",
    "_error-": "is an error from",
    "airquality_beijing": "only .'carbon_monoxide'",
    "synthetic": "times contradict",
}
TO_METRIC = {"°F": lambda f: (f - 32) / 1.8, "inch": lambda inches: inches * 25.4}


def instant(label, offset_s=0):
    if isinstance(label, int):
        return datetime.fromtimestamp(label, UTC)
    parsed = datetime.fromisoformat(label)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC) - timedelta(seconds=offset_s)


def open_meteo(reply):
    """Temperatures by time; rain as (start, end, mm); and highs by the start of their day."""

    def column(part, name):
        convert = TO_METRIC.get(reply.get(f"{part}_units", {}).get(name), float)
        values = zip(reply.get(part, {}).get("time", ()), reply.get(part, {}).get(name, ()), strict=False)
        return {instant(t, reply["utc_offset_seconds"]): convert(v) for t, v in values if v is not None}

    rain = column("hourly", "precipitation")
    if not rain and (showers := column("hourly", "showers")):
        rain = {time: mm + showers[time] for time, mm in column("hourly", "rain").items()}
    spans = [(time - HOUR, time, mm) for time, mm in rain.items()]
    return column("hourly", "temperature_2m"), spans, column("daily", "temperature_2m_max")


def met(reply):
    temperatures, rain = {}, []
    for step in reply["properties"]["timeseries"]:
        time, data = instant(step["time"]), step["data"]
        temperatures[time] = data["instant"]["details"]["air_temperature"]
        if hours := next((hours for hours in (1, 6) if f"next_{hours}_hours" in data), None):
            rain.append(
                (time, time + hours * HOUR, data[f"next_{hours}_hours"]["details"]["precipitation_amount"])
            )
    return temperatures, rain, {}


def openweathermap(reply):
    steps = {instant(entry["dt_txt"]): entry for entry in reply["list"]}
    rain = [
        (t - 3 * HOUR, t, sum(e.get(k, {}).get("3h", 0) for k in ("rain", "snow"))) for t, e in steps.items()
    ]
    return {time: entry["main"]["temp"] - 273.15 for time, entry in steps.items()}, rain, {}


def openweathermap_xml(text):
    temperatures, rain = {}, []
    for step in ElementTree.fromstring(text).iter("time"):
        start, end, temperature = instant(step.get("from")), instant(step.get("to")), step.find("temperature")
        temperatures[end] = float(temperature.get("value")) - 273.15 * (temperature.get("unit") == "kelvin")
        rain.append((start, end, float(step.find("precipitation").get("value", 0))))
    return temperatures, rain, {}


def qweather(reply):
    hours = [(h["fxTime"], h["temp"], h["precip"]) for h in reply.get("hourly", ())] + [
        (h["forecastTime"], h["temperature"]["value"], h["precipitation"]["amount"]["value"])
        for h in reply.get("hours", ())
    ]
    highs = {instant(day["fxDate"], 8 * 3600): float(day["tempMax"]) for day in reply.get("daily", ())}
    highs |= {instant(d["forecastStartTime"]): d["temperatureMax"]["value"] for d in reply.get("days", ())}
    rain = [(instant(time), instant(time) + HOUR, float(mm)) for time, _, mm in hours]
    return {instant(time): float(temp) for time, temp, _ in hours}, rain, highs


def read(file):
    if file.suffix == ".xml":
        return [openweathermap_xml(file.read_text("utf-8"))]
    reader = {"openmeteo": open_meteo, "met": met, "owm": openweathermap, "qweather": qweather}
    document = json.loads(file.read_text("utf-8"))
    return map(reader[file.name.split("_")[0]], document if isinstance(document, list) else [document])


def check(station, place, temperatures, rain, highs, has_extremes):
    """Compare each stamp, and then each local day. Returns how many figures were compared."""

    def summary(start, end):
        return station.summarize(place, start, end, start)

    zone = ZoneInfo(place.timezone)
    pairs = [(summary(time, time + HOUR).temp_mean_c, temp) for time, temp in temperatures.items()]
    pairs += [(summary(start, end).precip_mm, mm) for start, end, mm in rain if start >= min(temperatures)]
    days = {time.astimezone(zone).date() for time in temperatures}
    for day in days:
        if {day - DAY, day + DAY} <= days:
            start, end = (
                datetime(d.year, d.month, d.day, tzinfo=zone).astimezone(UTC) for d in (day, day + DAY)
            )
            got, inside = summary(start, end), [c for time, c in temperatures.items() if start <= time < end]
            if has_extremes and len(inside) < 20:
                assert got.temp_min_c <= min(inside) <= max(inside) <= got.temp_max_c
            else:
                pairs += [(got.temp_min_c, min(inside)), (got.temp_max_c, max(inside))]
            if rain and rain[-1][1] >= end:
                shares = (mm * max(min(b, end) - max(a, start), timedelta()) / (b - a) for a, b, mm in rain)
                pairs.append((got.precip_mm, sum(shares)))
    for time, high in () if temperatures else highs.items():
        start = (time + 12 * HOUR).astimezone(zone).replace(hour=0)
        pairs.append((summary(start, start + DAY).temp_max_c, high))
    assert [(got, wanted) for got, wanted in pairs if got is None or abs(got - wanted) > 0.07] == []
    return len(pairs)


def test_every_recording_gives_its_figures_or_a_true_reason(shared, settings):
    station, faults = Station.of(settings), {}
    files = [file for file in sorted((shared / "weather" / "recordings").iterdir()) if file.suffix != ".md"]
    assert len(files) > 30
    for file in files:
        place = None
        if file.name.startswith("qweather"):
            place = Place("Anywhere", "", 0, 0, "Europe/Berlin" if "v1" in file.name else "Asia/Shanghai")
        if reason := next((reason for mark, reason in REFUSED.items() if mark in file.name), None):
            with pytest.raises(EdgeAgentError, match=reason):
                import_file(station, file, place)
            continue
        for record, expected in zip(import_file(station, file, place), read(file), strict=True):
            try:
                assert check(station, record.place, *expected, "complete" in file.name) or check_air(
                    station, record.place, json.loads(file.read_text("utf-8"))
                )
            except AssertionError as error:
                faults[file.name] = str(error)[:300]
            station.store.remove([], record.place)
    assert faults == {}


def check_air(station, place, reply):
    hours = reply["hourly"]
    start = instant(hours["time"][0], reply["utc_offset_seconds"])
    got = station.summarize(place, start, start + len(hours["time"]) * HOUR, start)
    return (got.us_aqi, got.pm2_5_ugm3) == (max(hours["us_aqi"]), max(hours["pm2_5"]))


def test_the_outlooks_rates_are_those_that_the_benchmark_counts(shared):
    script = Path(__file__).parents[2] / "benchmarks" / "outlook.py"
    log = next((shared / "weather" / "observations").glob("*.csv"))
    printed = subprocess.run([sys.executable, script, log], capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in printed.splitlines() if "hours, rain followed" in line]
    assert {row[0]: int(row[-1].rstrip("%")) for row in rows} == RAIN_PCT
