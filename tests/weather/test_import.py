import copy
import gzip
import json
import re
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as fuzzing
from hypothesis import strategies as st
from weather import replies
from weather.replies import BERGEN, at, between, decade, load, met, open_meteo, steady

from edge_agent.base import notices
from edge_agent.base.paths import Paths
from edge_agent.base.settings import Settings
from edge_agent.cli import main
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.bundle import Bundle
from edge_agent.weather.station import Station


@pytest.fixture
def station(settings):
    return Station.of(settings)


def figures(summary):
    return summary.temp_max_c, summary.precip_mm, summary.precip_chance_pct, summary.wind_kmh


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (met(), (11, 24, None, 18)),
        (met(first=-22, blocks=5), (11, 24, None, 18)),
        (replies.openweathermap(), (12, 1.5, 40, 36)),
        (replies.openweathermap(temp=12), (12, 1.5, 40, 36)),
        (replies.openweathermap(temp=68), (20, 1.5, 40, 16.1)),
        (replies.openweathermap_xml(), (12, 1.5, 40, 36)),
        (replies.qweather_v7(), (12, 12, None, 36)),
        (replies.qweather_v7(daily=True), (17, 3.5, None, None)),
        (replies.qweather_v7(daily=True) | {"updateTime": "2031-06-01T13:00-08:00"}, (17, 3.5, None, None)),
        (replies.qweather_v1(), (12, 12, 40, 36)),
        (replies.qweather_v1(daily=True), (17, 1.8, 60, None)),
        (open_meteo(rain=[1] * 25, showers=[0.5] * 25, snowfall=[0.35] * 25), (None, 48, None, None)),
    ],
    ids=lambda value: "",
)
def test_each_format_gives_its_own_figures(station, reply, expected):
    load(station, reply)
    assert figures(between(station, 0, 24)) == expected


def test_open_meteos_sky_belongs_to_the_hour_of_its_rain(station):
    load(
        station,
        open_meteo(precipitation=[0, 0, 4, 0, 0], weather_code=[0, 0, 63, 0, 0], temperature_2m=[9] * 5),
    )
    hours = [between(station, hour, hour + 1) for hour in range(3)]
    assert [(hour.precip_mm, hour.condition) for hour in hours] == [(0, "clear"), (4, "rain"), (0, "clear")]


def test_qweathers_night_is_shared_between_its_two_dates(station):
    def half(mm, chance, code):
        return {"precipitation": {"amount": mm, "probability": chance}, "condition": {"code": code}}

    reply, dry = replies.qweather_v1(daily=True), half(0, 0, "100")
    for day, night in zip(reply["days"], (half(12, 0.9, "306"), dry, dry), strict=True):
        day |= {"daytime": dry, "nighttime": night}
    load(station, reply)
    days = [between(station, start, start + 24) for start in (0, 24, 48)]
    assert [(day.precip_mm, day.precip_chance_pct, day.condition) for day in days] == [
        (5, 90, "rain"),
        (7, 90, "rain"),
        (0, 0, "clear"),
    ]


def test_units_are_read_from_the_reply_or_the_owner(station):
    reply = open_meteo(temperature_2m=[50] * 25, precipitation=[0.1] * 25, windspeed_10m=[10] * 25)
    reply["hourly_units"] = {"temperature_2m": "°F", "precipitation": "inch", "windspeed_10m": "mp/h"}
    load(station, reply)
    assert figures(between(station, 0, 24)) == (10, 61, None, 16.1)
    load(station, replies.openweathermap(temp=41))
    assert "--units imperial" in notices.drain()[0]
    load(station, replies.openweathermap(temp=41), units="imperial")
    assert between(station, 0, 24).temp_max_c == 5


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: "\r\n\r\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.upper().replace("<?XML VERSION", "<?xml version").replace("ENCODING", "encoding"),
        lambda text: gzip.compress(text.encode()),
    ],
)
@pytest.mark.parametrize(
    "reply", [steady(12), met(temp_c=12), replies.qweather_v1(), replies.openweathermap_xml()]
)
def test_a_file_reads_the_same_however_it_was_saved(station, reply, save):
    load(station, save(reply if isinstance(reply, str) else json.dumps(reply, indent=1, ensure_ascii=False)))
    assert between(station, 0, 24).temp_max_c == 12


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "empty"),
        (json.dumps(steady(1))[:-30], "not valid JSON"),
        ("[" * 5000, "nests"),
        (b" " * (9 << 20), "limit"),
        (gzip.compress(b" " * (9 << 20)), "unpacks"),
        ("<html><p>Sign in</p></html>", "not an OpenWeather forecast"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><weatherdata>&b;</weatherdata>', "not sound XML"),
        ({"soup": 1}, "not a reply"),
        ({"error": True, "reason": "Too many"}, "error from Open-Meteo"),
        ({"code": "402"}, "error from QWeather"),
        (steady(1) | {"latitude": 48}, "km from Bergen"),
        (steady(1) | {"utc_offset_seconds": None}, "utc_offset_seconds"),
        (steady(1) | {"hourly_units": {}}, "unit of temperature_2m"),
        (steady(-999), "impossible"),
        (steady("warm"), "where a number belongs"),
        (open_meteo(temperature_2m=[1, 2], precipitation=[1]), "one value for each"),
        (open_meteo(temperature_2m=[None]), "no hourly or daily values"),
        (open_meteo(daily={"temperature_2m_max": [1]}) | {"utc_offset_seconds": -21600}, "calendar days"),
        ({"format": "edge-agent weather bundle", "version": 2}, "Upgrade"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "file",
)
def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(station, reply, cause):
    load(station, steady(10))
    revision = station.store.revision()
    with pytest.raises(EdgeAgentError, match=cause):
        load(station, reply, fetched=1)
    assert station.store.revision() == revision


def test_only_a_file_without_coordinates_needs_a_place(station):
    station.store.save("work", BERGEN)
    with pytest.raises(EdgeAgentError, match="--place"):
        load(station, replies.qweather_v7(), place=None)
    load(station, steady(10, place=replace(BERGEN, lat=60.5)), place=None)
    assert between(station, 0, 24).temp_max_c == 10


def test_a_grid_cell_over_a_suburb_is_stored_for_the_city(station):
    load(station, steady(10, place=replace(BERGEN, lat=55.75, lon=12.5)), place=None)
    assert [place.name for place in station.store.places()] == ["Copenhagen"]


def test_the_right_place_is_taken_from_a_reply_for_several(station):
    load(station, [steady(30, place=replace(BERGEN, lat=40)), steady(10)])
    assert between(station, 0, 24).temp_max_c == 10


def test_a_bundle_carries_everything_to_another_box(station, tmp_path):
    load(station, decade(), fetched=None)
    load(station, met())
    station.store.save("The Boat", BERGEN)
    other = Station(Settings.load(Paths.from_environment(tmp_path / "other")))
    with_points = json.loads(Bundle.of(station.store).dumps(), parse_int=float)
    load(other, with_points, fetched=None, place=None)
    assert other.saved() == {"The Boat": BERGEN}
    for hours in (0, 24, 2400):
        assert between(other, hours, hours + 24) == between(station, hours, hours + 24)
    with pytest.raises(EdgeAgentError, match="nothing near"):
        load(other, Bundle.of(station.store).dumps(), place=replace(BERGEN, lat=40))


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 4)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


ODD = [
    None,
    True,
    -1,
    0,
    0.5,
    1e300,
    10**30,
    "",
    "x",
    "\ud800",
    "1e999",
    "0001-01-01",
    [],
    [[]],
    [1],
    {},
    {"a": 1},
]


@fuzzing(derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_a_mangled_file_is_stored_soundly_or_refused(station, data):
    if not station.store.places():
        load(station, steady(10))
        station.store.save("work", BERGEN)
        station.bundle = json.loads(Bundle.of(station.store).dumps())
    seeds = [steady(1, hours=3), met(hourly=2, blocks=1), replies.openweathermap(steps=2), station.bundle]
    seeds += [make(daily) for make in (replies.qweather_v1, replies.qweather_v7) for daily in (False, True)]
    parent = document = copy.deepcopy(data.draw(st.sampled_from(seeds)))
    *path, last = data.draw(st.sampled_from(list(paths_in(document))))
    for key in path:
        parent = parent[key]
    parent[last] = data.draw(st.sampled_from(ODD))
    if data.draw(st.integers(0, 9)) == 0:
        del parent[last]
    try:
        load(station, document, fetched=None)
    except EdgeAgentError as error:
        assert str(error).encode()
    assert -100 <= between(station, 0, 24).temp_max_c <= 70
    assert not any("damaged" in notice for notice in notices.drain())


def run(capsys, *words):
    status = main(["weather", *map(str, words)])
    printed = capsys.readouterr()
    return status, printed.out + printed.err


def test_the_commands_from_adding_a_place_to_removing_it(capsys, tmp_path):
    (file := tmp_path / "bergen.json").write_text(json.dumps(steady(14, rain_mm=0.5, chance=70)))
    assert run(capsys, "add", "Bergen, Norway", "--name", "[the] boat")[0] == 0
    assert run(capsys, "import", file, "--fetched-at", at(0).isoformat())[0] == 0
    assert re.search(
        r"saved as '\[the\] boat'\n  Open-Meteo, 2031-06-02 to 2031-06-04", run(capsys, "list")[1]
    )
    drawn = run(capsys, "show", "Bergen", "--now", "2031-06-02T08:00")[1]
    assert re.search(r"Tue 3 Jun .*14°C .*70% +12.0 mm", drawn)
    assert re.search(r"Thu 5 Jun +no data", drawn)
    assert "open-meteo.com" in drawn
    assert run(capsys, "export", tmp_path / "bundle.json")[0] == 0
    assert run(capsys, "remove", "[The] Boat")[0] == 0
    assert "No places" in run(capsys, "list")[1]
    assert "Imported Bergen" in run(capsys, "import", tmp_path / "bundle.json")[1]


def test_a_sample_is_drawn_as_one_and_never_exported(capsys):
    assert run(capsys, "sample", "--place", "Lisbon")[0] == 0
    assert "not real weather" in run(capsys, "show", "Lisbon")[1]
    assert "No real forecast" in run(capsys, "export")[1]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["show"], "config set home"),
        (["show", "Lisbon"], "weather sync"),
        (["show", "Lisbon", "--now", "soon"], "2026-07-26T09:00"),
        (["add", "Qqqxyzzy"], "no place called"),
        (["add", "Lisbon", "--name", " "], "1 to 80"),
        (["remove", "Lisbon"], "weather list"),
        (["sync"], "EDGE_AGENT_OFFLINE"),
        (["import", "missing.json"], "Check the path"),
    ],
)
def test_a_wrong_call_names_the_remedy(capsys, words, remedy):
    status, printed = run(capsys, *words)
    assert status == 1
    assert remedy in printed
