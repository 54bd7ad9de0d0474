import re
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import edge_agent.language
from edge_agent.language import LANGUAGES, all_words, words
from edge_agent.language.foreign import is_foreign
from edge_agent.language.marks import Quantity, Recurrence
from edge_agent.language.names import find_levels, find_names
from edge_agent.language.text import language_of
from edge_agent.language.units import convert, dimension, implied_unit, unit_named
from edge_agent.language.wording import (
    word_duration,
    word_list,
    word_moment,
    word_number,
    word_quantity,
    word_recurrence,
)

DEVICES = {
    "lamp": ["Living Room Lamp"],
    "room": ["living_room", "客厅"],
    "bed 2": ["bed 2"],
    "bed 12": ["bed 12"],
    "battery": ["battery"],
    "left": ["blind"],
    "right": ["blind"],
    "all": ["blinds"],
}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("dim the LIVINGROOM lamps", [("LIVINGROOM lamps", "lamp")]),
        ("the living-room's heat", [("living-room", "room")]),
        ("living room, lamp", [("living room", "room")]),
        ("把客廳的灯关了", [("客廳", "room")]),
        ("bed two and bed12", [("bed two", "bed 2"), ("bed12", "bed 12")]),
        ("bed 1 2 or bed 21", []),
        ("charge the batteries", [("batteries", "battery")]),
        ("one blind", [("blind", "left"), ("blind", "right")]),
        ("the blinds", [("blinds", "all")]),
        ("blindly", []),
    ],
)
def test_names_are_found_however_they_are_written(text, wanted):
    assert [(text[m.start : m.end], m.value.value) for m in find_names(text, DEVICES, "device")] == wanted


@pytest.mark.parametrize(
    ("text", "percent"), [("half way", 50), ("on full", 100), ("开到最大", 100), ("开一半", 50)]
)
def test_levels_in_words(text, percent):
    assert [one.value for one in find_levels(text)] == [Quantity(percent, "percent")]


def test_conversions():
    assert convert(68, "fahrenheit", "celsius") == 20
    assert convert(9, "fahrenheit", "celsius", step=True) == 5
    assert convert(20, "degree", "fahrenheit") == 20
    assert convert(1.5, "hour", "minute") == 90
    assert convert(3, "jin", "kilogram") == 1.5
    assert convert(40, "percent", "fraction") == 0.4
    assert convert(45, "kmh", "beaufort") == 6
    assert convert(2, "litre", "minute") is None
    assert convert(2, "dollar", "euro") is None


@pytest.mark.parametrize(
    ("name", "description", "unit"),
    [
        ("minutes", "", "minute"),
        ("temperature_c", "", "celsius"),
        ("depthMm", "", "millimetre"),
        ("degrees", "The target, in Fahrenheit.", "fahrenheit"),
        ("delay_ms", "", "millisecond"),
        ("wind_ms", "", "ms"),
        ("amount", "How much to pour (litres)", "litre"),
        ("level", "0-100 %", "percent"),
        ("重量", "单位为公斤", "kilogram"),
        ("hour", "", None),
        ("litres_per_minute", "", None),
        ("bed", "The bed in a garden", None),
        ("dose", "in grams, or in ml", None),
    ],
)
def test_an_argument_implies_a_unit(name, description, unit):
    assert implied_unit(name, description) == unit


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_unit_has_a_size_and_is_worded_so_that_it_reads_back(language):
    units = words(language, "units")
    assert set(units["spoken"]) == set(words("en", "units")["names"])
    for unit in units["names"]:
        assert dimension(unit)
    assert unit_named(word_quantity(Quantity(2, "litre"), language).lstrip("2 ")) == "litre"


@pytest.mark.parametrize(
    ("word", "english", "chinese"),
    [
        (lambda language: word_quantity(Quantity(1, "litre"), language), "1 litre", "1升"),
        (lambda language: word_quantity(Quantity(-2.5, "celsius"), language), "-2.5 °C", "-2.5°C"),
        (lambda language: word_duration(timedelta(minutes=90), language), "1 hour 30 minutes", "1小时30分钟"),
        (lambda language: word_list("abc", language, "or"), "a, b or c", "a、b或c"),
        (
            lambda language: word_recurrence(
                Recurrence("FREQ=WEEKLY;BYDAY=MO,TH;BYHOUR=6;BYMINUTE=5"), language
            ),
            "every Monday and Thursday at 06:05",
            "每周一和周四06:05",
        ),
        (
            lambda language: word_recurrence(
                Recurrence("FREQ=DAILY", "sunset", timedelta(hours=-1)), language
            ),
            "every day 1 hour before sunset",
            "每天日落前1小时",
        ),
    ],
)
def test_wording(word, english, chinese):
    assert (word("en"), word("zh")) == (english, chinese)


def test_numbers_and_moments_are_worded_plainly():
    assert [word_number(n) for n in (3.0, 0.1 + 0.2, -0.0, 1200, 1e-7)] == ["3", "0.3", "0", "1200", "1e-07"]
    now = datetime(2026, 7, 26, 9, tzinfo=ZoneInfo("Europe/Copenhagen"))
    moment = datetime(2026, 7, 26, 23, tzinfo=ZoneInfo("UTC"))
    assert word_moment(moment, now, "en") == "at 01:00 tomorrow (Mon 27 Jul)"


@pytest.mark.parametrize(
    "text",
    [
        "Starte die Pumpe nicht",
        "n'ouvre pas la porte",
        "no abras la puerta del garaje",
        "выключи насос",
        "ポンプを止めて",
    ],
)
def test_another_language_is_recognised(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        *("pump off", "bed 2", "ORD-1042", "rio de janeiro", "los angeles", "las vegas tomorrow", "El Paso"),
        *("weather Москва", "play Für Elise", "café lights off", "Le Mans Sunday", "打开pump", "5 µg", ""),
    ],
)
def test_terse_requests_names_and_ids_are_not_foreign(text):
    assert not is_foreign(text)


def test_a_name_does_not_decide_the_language():
    assert [language_of(text) for text in ("rain in 北京?", "打开 pump", "42")] == ["en", "zh", "en"]


def test_every_pattern_in_the_data_belongs_to_a_rule():
    sources = Path(edge_agent.language.__file__).with_name("times").glob("*.py")
    rules = {name for source in sources for name in re.findall(r'worded="(\w+)"', source.read_text())}
    assert {name for tables in all_words("times") for name in tables["rules"]} == rules
