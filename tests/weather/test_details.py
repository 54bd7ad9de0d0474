"""Questions that ask something narrower than their topic, over the made-up week of `asking`."""

import re

import pytest
from weather.asking import Asker, entries
from weather.replies import load, open_meteo

ANSWERS = [
    # How hard and how long it rains: 12 mm from 13:00 to 16:00 tomorrow.
    ("Will it rain heavily tomorrow?", False, "^No, no heavy rain .*12 mm"),
    ("明天雨大吗", False, "没有大雨.*12毫米"),
    ("明天会下暴雨吗", False, "没有暴雨"),
    ("后天会下大雨吗", False, "没有大雨：晴"),
    ("Will it rain all day tomorrow?", False, "^No, only for part"),
    ("Will it stay dry all day on Wednesday?", True, "^Yes"),
    ("Has it stopped raining?", True, "right now"),
    ("Do I need a raincoat tomorrow?", True, "raincoat"),
    # Counting days and hours.
    ("How many days will it rain this week?", None, "3 of the 7 days"),
    ("How many days above 20 this week?", None, "3 of the 7 days"),
    ("这周有几天不下雨", None, "7天里有4天"),
    ("How many hours of sun on Wednesday?", None, "19 hours"),
    ("hourly forecast for tomorrow", None, "00:00: .* 12:00: rain, 14°C, a 94% .* 21:00: [^:]*$"),
    ("What is the average temperature on Wednesday?", None, "22°C on average"),
    # Choosing an hour.
    ("What time will it be warmest tomorrow?", None, "warmest around 10:00: 14°C"),
    ("When is the best time for a run on Wednesday?", None, "from 07:00|around 07:00"),
    ("When is the best time for a walk today?", None, "from 10:00"),
    ("What time should I hang the washing out on Wednesday?", None, "from 07:00"),
    ("How many days until it rains?", None, r"tomorrow \(Tue 3 Jun"),
    ("When will the wind die down?", None, "light in Bergen from now"),
    # Comparing.
    ("Will it be as warm tomorrow as today?", False, "^No, .* warmer today"),
    ("Is it as warm in Oslo as in Bergen?", True, "^Yes, Oslo is warmer"),
    ("后天有明天热吗", True, "31°C.*14°C"),
    ("明天没今天热吧", True, "^对"),
    ("How much warmer is Wednesday than today?", None, "difference of 13°"),
    ("Will it rain more tomorrow or on Thursday?", None, "wetter tomorrow"),
    ("When will it be more humid?", None, "humid in Bergen tomorrow"),
    ("When will it be less windy?", None, "light in Bergen from now"),
    # Thresholds.
    ("more than an inch of rain tomorrow?", False, "0.47 in"),
    ("后天有没有30度", True, "31°C"),
    ("后天到不到35度", False, "31°C"),
    ("后天超不超过30度", True, "31°C"),
    ("周五有零下两度吗", True, "低于-2°C：-3～"),
    ("明天风有七级吗", False, "6级"),
    # The sun.
    ("Is it dark yet?", False, "^No, the sun is up"),
    ("Is it dark at 2am tomorrow?", True, "^Yes, the sun is down"),
    ("Will it be dark by 11pm?", True, "^Yes, the sun is down .* 23:00"),
    ("天亮了吗", True, "天是亮的"),
    # The house and the garden.
    ("Should I light the stove on Friday?", True, "^Yes, you will need heating"),
    ("Should I put the heating on on Wednesday?", False, "^No"),
    ("Will I need the air con on Wednesday?", True, "^Yes"),
    ("明天要开空调吗", False, "不用开空调"),
    ("Do the seedlings need shade cloth on Wednesday?", True, "need shade"),
    ("Do I need to de-ice the car on Friday?", True, "^Yes, there will be frost"),
    ("Can I fly my drone on Wednesday?", True, "good for flying a drone"),
    # Questions whose yes is the topic's no.
    ("Is it too cold for shorts tomorrow?", True, "^Yes: .* only 14°C"),
    ("Is it too warm for a coat on Wednesday?", True, "^Yes: you will not need"),
    ("Is a light jacket enough on Friday?", False, "^No: you will need a winter coat"),
    ("Is it cold enough for a jacket on Friday?", True, "^Yes"),
    ("明天穿短袖冷不冷", None, "不适合穿夏装"),
    ("Is tomorrow a bad day for a run?", None, "poor"),
    ("What is the worst day for a picnic this week?", None, "worst (tomorrow|on Fri)"),
    ("Which is the least windy day this week?", None, "calmest on Wed"),
    ("Which day this week has the lowest humidity?", None, "least humid"),
    ("Will it rain both tomorrow and Wednesday?", False, "^No, it will be dry .*94%"),
    ("It won't freeze tomorrow, will it?", True, "^Yes: there will be no frost"),
    ("Will Friday night be colder than Thursday night?", False, "a low of -3°C"),
    ("这周天天都下雨吗", False, "^不，不是每天"),
    ("Isn't tomorrow colder than today?", True, "^Yes"),
    ("Can I put the top down on Wednesday?", True, "^Yes, it will be dry"),
    ("卑尔根没奥斯陆热吧", True, "^对"),
    # Several things at once.
    ("high, low and wind for tomorrow", None, "9 to 14°C.* 42 km/h"),
    ("Do I need an umbrella and gloves on Friday?", True, "umbrella"),
    ("coldest in five days", None, "coldest on Fri 6 Jun: -3"),
    ("Can I leave the washing out overnight?", False, "^No, .* tonight.*94%"),
    ("Have I got two dry days in a row?", True, "Sat 7 Jun to Sun 8 Jun"),
    ("Temperature on Saturday thanks?", None, "14 to 23°C"),
    # A correction.
    ("weather not in Oslo but in Bergen", None, "^In Bergen(?!.*Oslo)"),
]


@pytest.fixture
def ask(settings):
    return Asker(settings.paths).with_week()


def test_the_narrower_question_is_the_one_answered(ask):
    assert ask.misses(ANSWERS) == []


def test_a_long_downpour_is_heavy_and_lasts(settings):
    ask = Asker(settings.paths)
    load(ask.station, open_meteo(temperature_2m=[9] * 25, precipitation=[1.5] * 25))
    questions = "Will it rain heavily today?", "Will it rain all day today?", "今天有暴雨吗"
    assert [ask(question).verdict for question in questions] == [True, True, False]


def test_a_difference_is_that_of_the_figures_said(settings):
    ask = Asker(settings.paths)
    load(ask.station, open_meteo(temperature_2m=[22.4] * 24 + [23.6] * 25, precipitation=[0] * 49))
    assert "24°C, against a high of 22°C, a difference of 2°" in ask("Is tomorrow warmer than today?").text


def test_spells_are_told_from_where_the_day_has_got_to(settings):
    ask = Asker(settings.paths)
    amounts = [int(hour in (3, 12, 18)) for hour in range(25)]
    load(ask.station, open_meteo(temperature_2m=[9] * 25, precipitation=amounts))
    assert "2 mm of rain, on and off from 11:00 to 18:00" in ask("Will it rain today?").text
    assert "until 12:00: 1 mm of rain. Also from 17:00" in ask("When will it rain?").text


def test_a_wind_is_judged_by_the_direction_asked_about(ask, settings):
    assert ask("Is the wind from the north tomorrow?").verdict is None
    reply = open_meteo(place=ask.station.home(), wind_speed_10m=[9] * 72, wind_direction_10m=[225] * 72)
    reply["hourly_units"]["wind_direction_10m"] = "°"
    load(ask.station, reply, place=ask.station.home())
    questions = "Is the wind from the south-west today?", "Is there a north wind today?", "今天是西南风吗"
    assert [ask(question).verdict for question in questions] == [True, False, True]


def test_a_limit_on_gusts_is_not_tested_against_the_steady_wind(ask):
    question = "Will gusts be over 40 km/h today?"
    assert ask(question).status == "no_data"
    reply = open_meteo(place=ask.station.home(), wind_gusts_10m=[55] * 72)
    reply["hourly_units"]["wind_gusts_10m"] = "km/h"
    load(ask.station, reply, place=ask.station.home())
    assert ask(question).verdict is True


def test_zero_in_chinese_is_freezing_whatever_the_units(ask, settings):
    assert Asker(settings.paths, units="imperial")("周五会跌破零度吗").verdict is True


def test_a_stretch_of_hours_lists_nothing_from_outside_it(ask):
    assert "Wed 4 Jun: clear skies, 18°C." in ask("weather for the next 48 hours").text


@pytest.mark.parametrize("question", ["weather on my birthday", "weather on blursday", "我生日那天天气"])
def test_a_day_that_only_the_user_knows_is_asked_about(ask, question):
    assert ask(question).asks == "when"


def test_a_dotted_number_in_chinese_is_a_date(ask):
    assert entries(ask("6.15天气"), "day", "when_text") == [(15, "6.15")]


def test_the_wind_eases_when_its_windy_hours_end(ask):
    assert "light in Bergen from 00:00 tomorrow (Wed 4 Jun)" in ask("When will the wind drop?", hour=33).text


def test_a_change_that_does_not_come_is_said_not_to(ask):
    assert ask("When will it get warmer?", hour=57).text.startswith("The high will not be above 33°C")
    assert "on Wednesday" in ask("When will it get warmer?").text


def test_this_week_on_a_sunday_goes_on_to_the_next(ask):
    sunday = open_meteo(place=ask.station.home(), temperature_2m=[5] * 24 * 14, precipitation=[0] * 24 * 14)
    load(ask.station, sunday, place=ask.station.home())
    result = ask("What is the weather this week?", hour=6 * 24 + 9)
    assert entries(result, "day") == [(8,)]
    assert re.search(r"today \(Sun 8 Jun\).* This week ends today\. .*[Nn]ext week \(9–15 Jun\)", result.text)


@pytest.mark.parametrize(
    "question", ["weather in 90210", "Is it raining at my mum's?", "我老家下雨吗", "东北冷吗"]
)
def test_a_place_that_is_no_town_is_asked_about_without_guesses(ask, question):
    result = ask(question)
    assert result.status == "needs_input" and re.search("Which town|哪个城市", result.text)
