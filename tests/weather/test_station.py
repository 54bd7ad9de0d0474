import json
import os
import sqlite3
import subprocess
import sys
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from weather.replies import BERGEN, at, between, decade, load, met, open_meteo, steady

from edge_agent.base import notices
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.sample import generate, store_sample
from edge_agent.weather.station import Station
from edge_agent.weather.summary import Summary


@pytest.fixture
def station(settings):
    return Station.of(settings)


def test_rain_stamped_at_midnight_fell_the_day_before(station):
    rain = [9] + [0] * 23 + [2] + [0] * 24
    load(station, open_meteo(temperature_2m=list(range(49)), precipitation=rain))
    day = between(station, 0, 24)
    assert (day.temp_min_c, day.temp_max_c, day.precip_mm, day.partial) == (0, 23, 2, False)
    assert (between(station, 23, 24).precip_mm, between(station, 24, 48).precip_mm) == (2, 0)
    assert day.precip_chance_pct is None
    assert Summary.from_json(json.loads(json.dumps(day.to_json()))) == day


def test_hours_beat_days_and_days_fill_in_but_never_for_part_of_one(station):
    daily = {"temperature_2m_max": [30, 31], "precipitation_sum": [8, 5]}
    load(station, open_meteo(daily=daily, temperature_2m=[15] * 30))
    first, second, morning = between(station, 0, 24), between(station, 24, 48), between(station, 6, 12)
    assert (first.temp_max_c, first.precip_mm) == (15, 8)
    assert (second.temp_max_c, second.temp_min_c) == (31, None)
    assert (morning.temp_max_c, morning.precip_mm) == (15, None)
    assert between(station, 36, 42).gap == "daily_only"
    assert between(station, 0, 48).precip_mm == 13


def test_a_day_of_25_hours_is_cut_by_the_real_clock(station):
    zone = ZoneInfo(BERGEN.timezone)
    start, end = datetime(2031, 10, 26, tzinfo=zone), datetime(2031, 10, 27, tzinfo=zone)
    load(station, steady(5, first=24 * 146, rain_mm=1))
    assert station.summarize(BERGEN, start, end, start).precip_mm == 25


def test_a_forecast_that_starts_in_the_evening_answers_today_in_part(station):
    load(station, met(first=20), fetched=20)
    today = between(station, 0, 24, now=20)
    assert (today.basis, today.partial, today.covered_start, today.precip_mm) == ("forecast", True, at(20), 4)


def test_a_few_hours_after_midnight_are_not_that_days_weather(station):
    load(station, steady(9, hours=27))
    tomorrow = between(station, 24, 48)
    assert (tomorrow.basis, tomorrow.gap, tomorrow.temp_max_c) == ("none", "past_horizon", None)
    assert tomorrow.data_end == at(27)
    assert between(station, 0, 72).partial
    assert between(station, -24, 0).gap == "before_data"


def test_an_hour_between_six_hourly_steps_is_interpolated(station):
    reply = met(hourly=0, blocks=2)
    reply["properties"]["timeseries"][1]["data"]["instant"]["details"]["air_temperature"] = 23
    load(station, reply)
    assert between(station, 4, 5).temp_mean_c == 20


@pytest.mark.parametrize(
    ("codes", "expected"),
    [([0] * 23 + [45], "clear"), ([1] * 20 + [61] * 4, "light_rain"), ([0] * 22 + [95] * 2, "thunderstorm")],
)
def test_the_condition_is_what_a_person_would_call_the_day(station, codes, expected):
    load(station, open_meteo(weather_code=codes))
    day = between(station, 0, 24)
    assert (day.condition, len(day.conditions)) == (expected, 2)


def test_winds_either_side_of_north_average_to_north(station):
    load(station, open_meteo(wind_direction_10m=[350, 10] * 12))
    assert between(station, 0, 24).wind_from_deg == 0


def test_a_newer_forecast_replaces_the_future_and_keeps_the_past(station):
    load(station, steady(10, hours=97))
    load(station, steady(20, first=24, hours=24), fetched=24)
    load(station, steady(-5, hours=121), fetched=-24)
    days = [between(station, start, start + 24, now=30) for start in range(0, 120, 24)]
    assert [day.temp_min_c for day in days] == [10, 20, 10, 10, -5]
    assert [day.fetched_at for day in days[:3]] == [at(0), at(24), at(0)]


def test_an_old_chance_never_stands_beside_a_new_amount(station):
    reply = steady(10, chance=95) | open_meteo(daily={"precipitation_probability_max": [95, 95]})
    load(station, reply)
    load(station, met(first=8, hourly=40), fetched=8)
    for day in (between(station, 0, 24, now=9), between(station, 24, 48, now=9)):
        assert (day.source, day.precip_chance_pct) == ("MET Norway", None)


def test_a_newer_reply_with_fewer_variables_leaves_the_others(station):
    load(station, steady(10, rain_mm=1))
    load(station, open_meteo(temperature_2m=[12] * 12 + [None] * 12), fetched=1)
    load(station, open_meteo(us_aqi=[40] * 24), fetched=2)
    day = between(station, 0, 24, now=3)
    assert (day.temp_min_c, day.temp_max_c, day.precip_mm, day.us_aqi) == (10, 12, 24, 40)
    assert "CAMS" in day.attribution


def test_much_newer_days_beat_old_hours(station):
    load(station, steady(10))
    load(station, open_meteo(24, {"temperature_2m_max": [25]}), fetched=20)
    assert between(station, 24, 48, now=21).temp_max_c == 25


def test_old_hours_become_days(station):
    for day in range(0, 40, 4):
        load(station, steady(day, first=24 * day, hours=97, rain_mm=0.5), fetched=24 * day)
    first = between(station, 24, 48, now=24 * 40)
    assert (first.temp_max_c, first.precip_mm) == (0, 12)
    assert between(station, 0, 24 * 40, now=24 * 40).precip_mm == 480
    assert len(station.store.forecast(BERGEN).hourly["temp_c"]) <= 24 * 29


def test_the_same_town_shares_a_forecast_and_the_next_town_does_not(station):
    load(station, steady(10))
    assert between(station, 0, 24, place=replace(BERGEN, lat=60.41)).temp_max_c == 10
    assert between(station, 0, 24, place=replace(BERGEN, lat=60.5)).gap == "offline"


def test_past_the_forecast_normals_answer_without_a_chance(station):
    load(station, decade(), fetched=None)
    load(station, steady(3))
    typical = between(station, 24 * 30, 24 * 31)
    assert (typical.basis, typical.gap, typical.normal_years) == ("normals", "past_horizon", 10)
    assert (typical.temp_min_c, typical.temp_max_c, typical.precip_chance_pct) == (10, 20, None)
    assert typical.wet_days_pct == pytest.approx(50, abs=2)
    assert between(station, 24 * 30, 24 * 30 + 6).precip_mm is None
    assert between(station, 0, 24).basis == "forecast"
    assert between(station, -24 * 200, -24 * 199).archive
    assert between(station, -24 * 30, -24 * 29).basis == "none"


def test_a_clock_before_the_data_is_reported_and_loses_nothing(station):
    load(station, steady(10))
    assert between(station, -240, -216, now=-240).gap == "clock"
    assert between(station, 2400, 2424, now=2400).gap == "past_horizon"
    assert not between(station, 0, 24).clock_suspect
    assert between(station, 0, 24, now=-5).clock_suspect


def test_a_sample_is_marked_and_gives_way_to_real_data_only(station):
    store_sample(station.store, BERGEN, int(at(9).timestamp()))
    assert between(station, 72, 96, now=9).sample
    load(station, steady(10), fetched=-1)
    assert between(station, 72, 96).basis == "none"
    with pytest.raises(EdgeAgentError, match="real data"):
        store_sample(station.store, BERGEN, int(at(9).timestamp()))


def test_the_revision_follows_stored_data_but_not_questions(station):
    other, seen = Station(Settings.load()), {station.store.revision()}
    for temp_c in range(5):
        load(other, steady(temp_c))
        seen.add(station.store.revision())
        assert between(station, 0, 24).temp_max_c == temp_c
        assert station.store.revision() in seen
    assert len(seen) == 6
    assert other.followed() == [BERGEN]


def test_a_question_is_answered_when_nothing_can_be_written(station, settings):
    load(station, steady(10))
    (settings.paths.data / "weather-ledger.sqlite").mkdir()
    assert between(station, 0, 24).temp_max_c == 10


def test_a_damaged_file_is_set_aside(station, settings):
    load(station, steady(10))
    (settings.paths.data / "weather.sqlite").write_bytes(b"rubbish" * 999)
    assert between(Station(settings), 0, 24).basis == "none"
    assert "kept as" in notices.drain()[0]


def test_a_damaged_row_is_reported_and_kept_when_replaced(station, settings):
    load(station, steady(10))
    database = sqlite3.connect(settings.paths.data / "weather.sqlite", isolation_level=None)
    database.execute("UPDATE forecasts SET body = substr(body, 1, 40)")
    assert between(Station(settings), 0, 24).basis == "none"
    assert "damaged" in notices.drain()[0]
    load(station, steady(12))
    assert between(station, 0, 24).temp_max_c == 12
    assert database.execute("SELECT count(*) FROM damaged").fetchone() == (1,)
    database.close()


def test_an_offline_question_imports_nothing_heavy(station):
    load(station, steady(10))
    script = f"""
import sys
from datetime import datetime
from edge_agent.base.settings import Settings
from edge_agent.weather.places import Place
from edge_agent.weather.station import Station
start, end = map(datetime.fromisoformat, ("{at(0)}", "{at(24)}"))
print(Station.of(Settings.load()).summarize({BERGEN!r}, start, end, start).temp_max_c)
print([name for name in ("httpx", "ssl", "rich") if name in sys.modules])"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["10.0", "[]"]


def with_sensor(settings, **options):
    station = Station(Settings(settings.paths, {"home": "the porch", "weather": options}))
    station.store.save("the porch", BERGEN)
    return station


def test_now_at_home_is_measured(settings, tmp_path):
    for name, text in (("temp", "21340"), ("pressure", "100.653218750"), ("humidityrelative", "46333")):
        (tmp_path / f"in_{name}_input").write_text(text + "\n")
    station = with_sensor(settings, sensor=str(tmp_path), sensor_altitude_m=80)
    load(station, steady(10))
    now = between(station, 9, 10, now=9.5)
    assert (now.basis, now.temp_mean_c, now.humidity_pct, now.precip_chance_pct) == ("sensor", 21.3, 46, 10)
    assert station.reading(at(9)).pressure_hpa == pytest.approx(1016, abs=0.3)
    assert between(station, 10, 11, now=9.5).basis == "forecast"
    assert between(station, 9, 10, now=9.5, place=replace(BERGEN, lat=61)).basis == "none"
    indoors = with_sensor(settings, sensor=str(tmp_path), sensor_outdoors=False)
    assert between(indoors, 9, 10, now=9.5).temp_mean_c == 10


@pytest.mark.parametrize(
    ("written", "percent"),
    [("46333.007812500", 46.3), ("46333", 46.3), ("46.333007812", 46.3), ("999999", None)],
)
def test_humidity_is_read_from_any_kernel_and_never_costs_the_temperature(
    settings, tmp_path, written, percent
):
    (tmp_path / "in_temp_input").write_text("21340\n")
    (tmp_path / "in_humidityrelative_input").write_text(written + "\n")
    reading = with_sensor(settings, sensor=str(tmp_path)).reading(at(9))
    assert (reading.temp_c, reading.humidity_pct) == (21.3, percent)


def test_a_clock_that_was_never_set_is_suspect_even_with_nothing_stored(settings):
    boot = at(0).replace(year=1970)
    summary = Station(settings).summarize(BERGEN, boot, boot.replace(hour=23), boot)
    assert (summary.gap, summary.clock_suspect) == ("clock", True)


def test_the_outlook_needs_three_hours_of_pressure(settings, tmp_path):
    station, outlooks = with_sensor(settings, sensor=str(file := tmp_path / "now.json")), []
    for hour in range(4):
        file.write_text(json.dumps({"pressure_hpa": 1010 - 1.5 * hour}))
        outlooks.append(station.reading(at(hour)).outlook)
    assert outlooks[:3] == [None] * 3
    assert (outlooks[3].trend, outlooks[3].change_hpa) == ("falling_fast", -4.5)


@pytest.mark.parametrize(
    ("text", "age_s", "cause"),
    [('{"temp_c": 9}', 7200, "out of date"), ('{"temp_c": 850}', 0, "impossible"), ("{", 0, "JSON")],
)
def test_a_faulty_sensor_gives_way_to_the_forecast(settings, tmp_path, text, age_s, cause):
    (file := tmp_path / "now.json").write_text(text)
    os.utime(file, (file.stat().st_mtime - age_s,) * 2)
    station = with_sensor(settings, sensor=str(file))
    load(station, steady(10))
    assert between(station, 9, 10, now=9).basis == "forecast"
    assert cause in notices.drain()[0]


def test_a_samples_temperature_has_no_step_at_midnight():
    temps = generate(BERGEN, int(at(0).timestamp())).hourly["temp_c"].values
    assert max(abs(later - earlier) for earlier, later in pairwise(temps)) < 2
