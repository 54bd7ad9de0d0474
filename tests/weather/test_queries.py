"""The tool as a reader calls it: a query and no question."""

import random
import re
from datetime import datetime
from pathlib import Path
from typing import get_args

import pytest
from weather.asking import Asker, entries
from weather.replies import load, open_meteo

from edge_agent.base import notices
from edge_agent.tools.tool import Context
from edge_agent.tuning.markup import built_in
from edge_agent.weather.pack import PACK
from edge_agent.weather.query import ActivityName, Also, Ask, Bound, Subject

BEYOND_THE_RULES = [
    ("give me the five day", {"subject": "general", "when": ["five day"]}, None, "next 5 days"),
    (
        "Can I leave the geraniums out on Friday?",
        {"activity": "covering_plants", "negated": True, "when": ["Friday"]},
        False,
        "^No: you will need frost cover",
    ),
    (
        "Will the lake be frozen on Friday?",
        {"subject": "ice", "ask": "whether", "when": ["Friday"], "hints": ["on_water"]},
        None,
        "cannot tell whether any will bear",
    ),
    ("明天日照几个小时", {"subject": "sunny", "ask": "how_long", "when": ["明天"]}, None, "云比较多"),
    ("明天下不下", {"subject": "rain", "ask": "whether", "when": ["明天"]}, True, "94%"),
]


@pytest.fixture
def ask(settings):
    return Asker(settings.paths).with_week()


def test_the_tool_has_the_arguments_that_the_reader_learnt():
    learnt = built_in()["built-in"]["weather"].parameters["properties"]
    ours = PACK.tools[0].parameters["properties"]
    assert {name: (ours[name]["type"], ours[name].get("enum")) for name in learnt} == {
        name: (schema["type"], schema.get("enum")) for name, schema in learnt.items()
    }


@pytest.mark.parametrize(("question", "args", "verdict", "words"), BEYOND_THE_RULES)
def test_a_reader_reaches_further_than_the_rules(ask, question, args, verdict, words):
    result = ask(question, args)
    assert result.verdict == verdict and re.search(words, result.text)


def test_the_question_itself_is_never_read(ask):
    result = ask("Will it snow in Oslo on Friday?", {})
    assert entries(result, "name", "day") == [("Bergen", 2)] and result.verdict is None


def test_any_combination_of_arguments_gets_a_short_plain_answer(ask):
    options = {
        "subject": get_args(Subject),
        "also": get_args(Also),
        "ask": get_args(Ask),
        "bound": get_args(Bound),
        "activity": get_args(ActivityName),
        "negated": [True],
        "follows": [True],
        "threshold": ["12", "zero", "20 mph", "五级", "5 mm", "60%", "1e99", "lots"],
        "length": ["two hours", "三天", "a fortnight", "ages"],
        "place": [["Oslo"], ["Oslo", "Bergen"]],
        "when": [["tonight"], ["Thursday"], ["this week"], ["at 3pm"], ["Tuesday", "Friday morning"]],
    }
    shares = {"subject": 0.7, "ask": 0.85, "when": 0.7, "activity": 0.3}
    dice = random.Random(1)
    for _ in range(400):
        args = {
            name: dice.choice(among)
            for name, among in options.items()
            if dice.random() < shares.get(name, 0.15)
        }
        result = ask.query(dice.choice(["en", "zh"]), **args)
        assert result.status != "needs_input" and re.search("Bergen|Oslo|卑尔根|奥斯陆", result.text), args
        assert not re.search(r"None|[{}]|  |\.\.|。。|: [.,]", result.text), args
        assert len(result.text) < 450 * len(result.report["weather"]), args
        assert result.verdict is None or result.text.startswith(
            ("Yes", "是的", "对") if result.verdict else ("No", "不")
        )


@pytest.mark.parametrize(
    ("args", "verdict", "words"),
    [
        ({"ask": "whether", "when": ["tomorrow"]}, None, "9 to 14°C"),
        ({"activity": "other", "when": ["tomorrow"]}, False, "94% chance"),
        ({"activity": "spraying", "ask": "amount", "when": ["tomorrow"]}, None, "42 km/h"),
        ({"subject": "wind", "activity": "cycling", "ask": "amount", "when": ["tomorrow"]}, None, "42 km/h"),
        ({"subject": "hot", "activity": "shorts", "ask": "whether", "when": ["Saturday"]}, True, "23°C"),
        ({"subject": "cold", "threshold": "5", "when": ["Friday"]}, True, "below 5°C"),
        ({"subject": "wind", "threshold": "force 5", "when": ["tomorrow"]}, True, "42 km/h"),
        ({"subject": "rain", "ask": "whether", "threshold": "lots", "when": ["tomorrow"]}, None, "“lots”"),
        ({"subject": "dry", "length": "two dry days"}, True, "from Sat 7 Jun to Sun 8 Jun"),
        ({"subject": "dry", "length": "two days", "when": ["Monday to Friday"]}, False, "longest is 1 day"),
        ({"subject": "rain", "ask": "when_ends", "when": ["tomorrow"]}, None, "until 16:00"),
        ({"subject": "frost", "ask": "whether"}, True, "on Fri 6 Jun: a low of -3°C"),
        (
            {"subject": "hazards", "ask": "whether"},
            True,
            "thunderstorms on Thu.*frost on Fri.*not an official",
        ),
        ({"activity": "washing", "when": ["tomorrow afternoon"]}, False, "nearest good time"),
        ({"activity": "snow_chains", "when": ["Friday at 8pm"]}, True, "not thawed"),
        ({"subject": "rain", "ask": "whether", "when": ["Tuesday at 11pm"]}, False, "ground will be wet"),
    ],
)
def test_queries(ask, args, verdict, words):
    result = ask.query(**args)
    assert (result.status, result.verdict) == ("answered", verdict) and re.search(words, result.text)


def test_a_night_lasts_until_sunrise(settings):
    ask = Asker(settings.paths, home="Lisbon")
    home = ask.station.home()
    temps = [-0.6 if hour == 24 + 6 else 4 for hour in range(72)]
    load(ask.station, open_meteo(place=home, temperature_2m=temps), place=home)
    result = ask.query(subject="frost", ask="whether", when=["tonight"])
    assert result.verdict is True and "-1°C" in result.text


def test_a_past_tense_with_no_time_looks_back_a_day(ask):
    assert ask("it rained", hour=24 + 23).verdict is True
    ask.state = {}
    assert ask("it rained", hour=48 + 23).verdict is False


def test_a_watch_can_tell_one_event_from_the_next(ask):
    hours = ["2031-06-05T18:00+02:00", "2031-06-06T18:00+02:00"]
    data = ask.query(subject="frost", ask="whether", between=hours).data
    assert (data["event_start"], data["severity"]) == ("2031-06-06T00:00:00+02:00", 3)
    assert ask.query(subject="frost", ask="whether", hour=20 * 24).data["run_out"]
    assert ask.query(subject="frost", between=["soon", "later"]).status == "needs_input"


def test_a_dry_sky_is_never_named_beside_real_rain(settings):
    ask = Asker(settings.paths)
    load(ask.station, open_meteo(temperature_2m=[9] * 25, precipitation=[4] * 25, weather_code=[0] * 25))
    text = ask.query(when=["at 3pm"]).text
    assert "4 mm" in text and "clear" not in text


def test_sun_times_warn_of_a_clock_that_was_never_set(ask):
    context = Context("", "en", datetime.fromisoformat("1970-01-01T12:00Z"), ask.settings)
    assert "looks wrong" in PACK.tools[0].invoke({"subject": "sunset"}, context).text


OWN = """
version = 1

[activity.bees]
name = "opening the hives"
words = ["open the hives", "开箱"]
unless = [{ what = "wet" }, { what = "high", below = 20 }]
"""


def test_an_owners_activity_is_found_by_its_words_whatever_the_reader_said(ask):
    Path(ask.settings.paths.config, "activities.toml").write_text(OWN.replace("open the", "open\xa0the"))
    result = ask("Can I open the hives on Wednesday?")
    assert result.verdict is True and "good for opening the hives" in result.text
    assert ask("今天能开箱吗").verdict is False
    assert ask.read("Could we open the hives today?", activity="other").verdict is False


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "version"),
        ('"wet"', '"moist"', "`what` must be one of"),
        (", below = 20", "", "either `above` or `below`"),
        ("unless", "unles", "unles"),
        ("[activity.bees]", "[activity.bees", "activities.toml"),
    ],
)
def test_a_faulty_file_of_activities_is_named_and_the_weather_still_answers(ask, old, new, cause):
    Path(ask.settings.paths.config, "activities.toml").write_text(OWN.replace(old, new))
    with notices.collect() as notes:
        assert ask.query(activity="washing", when=["Wednesday"]).verdict is True
    assert cause in " ".join(notes)
