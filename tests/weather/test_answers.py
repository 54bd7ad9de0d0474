import json
import re
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from weather.asking import Asker, entries
from weather.replies import at, decade, load, met, open_meteo

from edge_agent.weather.answers.voice import sentences_of
from edge_agent.weather.importing import import_file
from edge_agent.weather.sample import store_sample

ANSWERS = [
    (
        "Do I need an umbrella tomorrow?",
        True,
        "^Yes, definitely.* Bergen .*Tue 3 Jun.* 94% .*12 mm.*13:00 to 16:00",
    ),
    ("Do I need an umbrella on Thursday?", True, "^Yes, you will need an umbrella"),
    ("Will it rain on Saturday?", False, "^No, it will be dry .* 30%"),
    ("Will it stay dry on Wednesday?", True, "^Yes, it will be dry"),
    ("Won't it rain tomorrow?", True, "^Yes"),
    ("It won't rain tomorrow, will it?", False, "94%"),
    ("Can I leave my umbrella at home on Wednesday?", True, "^Yes: you will not need"),
    ("Will it rain tomorrow or not?", True, "^Yes"),
    ("What is the chance of rain tomorrow?", None, "94%"),
    ("How much rain tomorrow, in inches?", None, "0.47 in"),
    ("When will it rain?", None, r"from 13:00 tomorrow \(Tue 3 Jun\) until 16:00"),
    ("Will it rain on Friday?", True, "^Yes, snow is forecast"),
    ("Will it snow this week?", True, "Fri 6 Jun"),
    ("Will it snow tomorrow?", False, "no snow .* a 94% chance of rain"),
    ("Any thunderstorms on Thursday?", True, "thunderstorms"),
    ("Will there be hail on Thursday?", None, "possible"),
    ("Will it be hot on Wednesday?", True, "31°C"),
    ("Is it cold tomorrow?", False, "9 to 14°C"),
    ("Will there be frost on Friday?", True, "-3°C"),
    ("What is the temperature?", None, "Bergen right now.*: 10°C"),
    ("What is the high on Wednesday in fahrenheit?", None, "88°F"),
    ("Is there much wind tomorrow?", True, "windy .* 42 km/h"),
    ("Is the humidity low tomorrow?", False, "80%"),
    ("Do I need sunscreen on Wednesday?", True, r"8 \(very high\)"),
    ("Will it be sunny on Wednesday?", True, "clear skies"),
    ("Will it be above 25 on Wednesday?", True, "31°C, from about 10:00 to 18:00"),
    ("Will it stay above 25 on Wednesday?", False, "below 25°C at times.*: 18 to"),
    ("Will it get over 90 on Wednesday?", False, "88°F"),
    ("Will it drop below minus two degrees on Friday?", True, "below -2°C.*: -3 to"),
    ("Will the wind exceed 30 mph tomorrow?", False, "26 mph"),
    ("Will we get more than 10 mm of rain tomorrow?", True, "12 mm"),
    ("it is colder than 5 degrees tonight", False, ": 9 to"),
    ("it rains in Oslo tomorrow", True, "Oslo"),
    ("What should I wear on Friday?", None, "heavy coat"),
    ("Can I wear shorts on Wednesday?", True, "^Yes"),
    ("Is tomorrow a good day for a run?", False, "poor for exercise"),
    ("Can I wash the car today?", False, "12 mm.*counting the 24 hours after"),
    ("Which day this week is best for a picnic?", None, "best for being outdoors on (Wed|Sat)"),
    ("What is the wettest day this week?", None, "wettest tomorrow"),
    ("Is Bergen warmer than Oslo?", False, "^No, Oslo will be warmer .*21°C.*18°C"),
    ("Is Oslo warmer than here?", True, "^Yes, Oslo"),
    ("Is Oslo warmer than here today?", True, "^Yes, Oslo"),
    ("Which is warmer tomorrow, Bergen or Oslo?", None, "^Oslo will be warmer"),
    ("Will it be colder tomorrow?", True, "14°C, against .*18°C"),
    ("Will it rain on Wednesday or Thursday?", True, "^Yes, [^.]* Bergen .*45%.* dry on Wed"),
    ("three day forecast", None, "Today: .*Tomorrow: .*Wed 4 Jun: clear skies, 18 to 31°C"),
    ("weather in Norway", None, "Oslo to stand for Norway"),
    ("后天热不热", True, "后天.*31°C"),
    ("明天下雨", True, "94%"),
    ("后天不会下雨吧", True, "^对，.*没有雨"),
    ("明天用不用带伞", True, "^是的，一定要带"),
    ("明天几级风", None, "6级"),
    ("明天多少华氏度", None, "48～57°F"),
    ("周五有霜冻吗", True, "^[^。]+。$"),
    ("周五会到零下吗", True, "低于0°C：-3～"),
    ("周五最低气温会低于零下五度吗", False, "-3°C"),
    ("后天比明天热吗", True, "31°C.*14°C"),
    ("明天适合晒被子吗", False, "不适合晾晒"),
    ("后天温差大吗", None, "18～31°C"),
    # Jobs that the weather decides.
    ("Should I cover my tomatoes on Friday?", True, "^Yes, you will need frost cover.* -3°C"),
    ("Should I bring the lemon tree in?", False, "^No, you will not need frost cover.* tonight"),
    ("Should I water the beans this evening?", False, "^No, you need not water.*12 mm"),
    ("Can I skip watering on Saturday?", False, "^No: water if"),
    ("Should I open the greenhouse vents on Wednesday?", True, "^Yes, .* ventilation"),
    ("Will the polytunnel overheat tomorrow?", False, "^No, you will not need ventilation"),
    ("Is Thursday a good day for spraying?", False, "45% chance"),
    ("周五菜苗要不要盖膜", True, "需要给植物防冻"),
    ("后天大棚要通风吗", True, "需要给大棚通风"),
    # Choosing between days.
    ("明天和后天哪天热", None, "后天.*比明天.*气温高"),
    ("后天和今天哪天风大", None, "今天.*比后天"),
    ("What is the coldest night this week?", None, "coldest on Fri 6 Jun: -3"),
    ("Which days this week are dry?", None, "today.*Wed 4 Jun, Sat 7 Jun and Sun 8 Jun"),
    ("这周哪天不下雨", None, "今天.*后天、周六和周日"),
    ("When will it get above 25?", None, "from 10:00 on Wednesday"),
    ("Will it rain every day this week?", False, "^No, not every day"),
    ("Will the wind be over 50 km/h tomorrow?", False, "42 km/h"),
    # What comes before the question is neither its denial, its tense, its topic nor its place.
    ("I don't have a car, will it rain tomorrow?", True, "^Yes"),
    ("We're off on Friday. What's the forecast?", None, r"Friday \(6 Jun"),
    ("I was away last week, will it snow on Friday?", True, r"^Yes, [^.]*Friday \(6 Jun[^.]*\.$"),
    ("It's windy today, will it be hot on Wednesday?", True, r"^Yes, it will be hot[^.]*\.$"),
    ("my name is Ada and I live in Oslo, will it rain tomorrow?", True, r"^Yes, [^.]*Oslo[^.]*\.$"),
    ("I live in Oslo, is it cold in Bergen on Friday?", True, r"^Yes, [^.]*Bergen[^.]*\.$"),
    ("Will it be raining when I open at 2pm tomorrow?", True, "^Yes"),
]


@pytest.fixture
def ask(settings):
    return Asker(settings.paths).with_week()


def test_answers_give_the_verdict_first_and_the_figures_behind_it(ask):
    assert ask.misses(ANSWERS) == []


@pytest.mark.parametrize(
    ("english", "chinese", "asks_for_rain"),
    [
        ("Will it rain {}?", "{}会下雨吗", True),
        ("Won't it rain {}?", "{}不是要下雨吗", True),
        ("Isn't it going to rain {}?", "难道{}不下雨吗", True),
        ("Will it stay dry {}?", "{}不会下雨吧", False),
        ("Will the rain hold off {}?", "{}没雨吧", False),
        ("I don't need an umbrella {}, do I?", "{}不用带伞吧", False),
        ("It won't be windy {}, will it?", "{}风不大吧", False),
    ],
)
def test_denials_get_the_same_verdict_in_both_languages(ask, english, chinese, asks_for_rain):
    for days, is_wet in ((("tomorrow", "明天"), True), (("on Wednesday", "后天"), False)):
        results = [ask(frame.format(day)) for frame, day in zip((english, chinese), days, strict=True)]
        assert [result.verdict for result in results] == [is_wet == asks_for_rain] * 2
        assert results[0].text.startswith(
            ("Yes", "That is right") if results[0].verdict else ("No", "On the")
        )


def test_on_a_sunday_the_best_day_this_week_is_among_the_days_to_come(ask):
    (entry,) = ask("Which day this week is best for a run?", hour=-12).report["weather"]
    assert (entry["start"][:10], entry["end"][:10]) == ("2031-06-01", "2031-06-08")


def test_two_days_that_tie_are_said_to(settings):
    ask = Asker(settings.paths)
    load(ask.station, open_meteo(temperature_2m=[20] * 73))
    assert "差不多，都是最高20°C" in ask("明天和后天哪天热").text


def test_a_figure_asked_of_soil_is_said_to_be_the_airs(ask):
    assert ask("How warm is the soil tomorrow?", {"subject": "hot", "hints": ["indoors"]}).text.endswith(
        "That is the air outdoors."
    )


def test_likely_showers_count_though_their_hours_show_no_amount(settings):
    ask = Asker(settings.paths)
    chances, amounts = [0] * 15 + [95] + [0] * 9, [0] * 11 + [2] + [0] * 13
    reply = open_meteo(temperature_2m=[9] * 25, precipitation_probability=chances, precipitation=amounts)
    load(ask.station, reply)
    assert "on and off from 10:00 to 15:00" in ask("Will it rain today?").text


def test_the_report_and_the_observation(ask):
    result = ask("Will it rain tomorrow?")
    assert result.report["weather"] == [
        {
            "place_text": None,
            "when_text": "tomorrow",
            "place": {"name": "Bergen", "country": "NO", "lat": 60.39, "lon": 5.32},
            "start": "2031-06-03T00:00:00+02:00",
            "end": "2031-06-04T00:00:00+02:00",
            "basis": "forecast",
            "temp_min_c": 9,
            "temp_max_c": 14,
            "precip_mm": 12,
            "precip_chance_pct": 94,
            "units": {"temperature": "C", "speed": "km/h", "depth": "mm"},
            "focus": "2031-06-03T00:00:00+02:00",
        }
    ]
    assert {"source": "Open-Meteo", "age_h": 9, "lead_h": 24}.items() <= result.data.items()


def test_one_entry_for_each_place_and_period_in_the_order_asked(ask):
    assert entries(ask("weather in Oslo and Paris tomorrow and Friday"), "name", "day", "basis") == [
        ("Oslo", 3, "forecast"),
        ("Oslo", 6, "forecast"),
        ("Paris", 3, "none"),
        ("Paris", 6, "none"),
    ]
    assert entries(ask("weather in Oslo today and Bergen tomorrow"), "name", "day") == [
        ("Oslo", 2),
        ("Bergen", 3),
    ]
    assert entries(ask("卑尔根明天和后天的天气"), "day") == [(3,), (4,)]
    many = ask("weather in Oslo, Rome and Paris on Monday, Wednesday and Friday")
    assert len(many.report["weather"]) == 8 and "8 places or periods" in many.text


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Will it rain in Paris?", "offline"),
        ("Will it rain on 12 June?", "only goes up to Sun 8 Jun"),
        ("Will it rain on 12 August?", "too far ahead"),
        ("Did it rain yesterday?", "no record"),
        ("Is the pollen count high?", "unavailable"),
        ("Is the air quality good?", "unavailable"),
        ("巴黎明天冷吗", "没有联网"),
    ],
)
def test_without_data_there_is_a_reason_and_no_figure(ask, question, reason):
    result = ask(question)
    assert (result.status, result.verdict) == ("no_data", None)
    assert reason in result.text and not re.search("°|%|mm", result.text)


def test_sun_times_need_no_data(settings):
    ask = Asker(settings.paths)
    assert re.search("London .* 04:4[23]", ask("When is sunrise in London on 21 June?").text)
    assert "stays up" in ask("When is sunset in Tromsø?").text
    assert "does not rise" in ask("When is sunrise in Tromsø on 21 December?").text


def test_answers_say_what_they_rest_on(ask):
    assert "old" not in ask("weather on Saturday").text
    assert "4 days old" in ask("weather on Saturday", hour=4 * 24 + 9).text
    assert "looks wrong" in ask("weather on 3 June", hour=-72).text
    assert "what was forecast" in ask("Did it rain yesterday?", hour=57).text
    assert "“Bergenn” to mean Bergen" in ask("weather in Bergenn").text
    store_sample(ask.station.store, ask.station.locate("Rome").place, int(at(9).timestamp()))
    assert "sample" in ask("weather in Rome").text


def test_air_quality_is_banded_and_rules_out_a_run(ask):
    home = ask.station.home()
    reply = open_meteo(place=home, us_aqi=[160] * 72)
    reply["hourly_units"]["us_aqi"] = "USAQI"
    load(ask.station, reply, place=home)
    assert "US AQI of 160 (unhealthy)" in ask("How is the air quality?").text
    questions = "Is the air quality good today?", "今天有雾霾吗", "Can I go for a run today?"
    assert [ask(question).verdict for question in questions] == [False, True, False]


def test_normals_are_typical_and_settle_nothing(ask):
    load(ask.station, decade(), place=ask.station.home())
    result = ask("Will it rain on 12 August?")
    assert (result.status, result.verdict, entries(result, "basis")) == ("answered", None, [("normals",)])
    assert "10 to 20°C is typical" in result.text


def test_a_no_needs_most_of_the_period(ask):
    result = ask("Will it snow from Saturday to next Wednesday?")
    assert result.verdict is None and "only go up to Sun 8 Jun" in result.text


def test_without_a_chance_the_amount_decides(settings):
    ask = Asker(settings.paths)
    load(ask.station, met(), place=ask.station.home())
    result = ask("Do I need an umbrella today?")
    assert result.verdict and "15 mm" in result.text and "%" not in result.text


def test_now_is_measured_where_there_is_a_sensor(settings, tmp_path):
    (file := tmp_path / "now.json").write_text('{"temp_c": 12.6}')
    result = Asker(settings.paths, weather={"sensor": str(file)}).with_week()("How warm is it?")
    assert "13°C" in result.text and "measured" in result.text
    assert result.valid_until == at(9) + timedelta(minutes=1)


def test_units_and_thresholds_follow_the_question_the_user_the_settings_and_the_country(ask, settings):
    question = "What is the high in Oslo?"
    assert "70°F" in Asker(settings.paths, home="Boston")(question).text
    assert "21°C" in Asker(settings.paths, home="Boston", units="metric")(question).text
    assert "70°F" in Asker(settings.paths, units="metric")(question, profile={"units": "imperial"}).text
    assert "21°C" in ask("What is the high in Oslo in celsius?", profile={"units": "imperial"}).text
    assert (
        "32°F" in Asker(settings.paths, units="imperial")("Will it be below freezing in Oslo on Friday?").text
    )
    assert Asker(settings.paths, weather={"hot_c": 18})("Is it hot today?").verdict is True


def test_an_answer_lapses_when_its_words_would_mean_something_else(ask):
    assert ask("weather tomorrow").valid_until == at(9.25)
    assert ask("weather tomorrow", hour=23.9).valid_until == at(24)


def test_summaries_are_shared_between_wordings_through_the_cache(ask):
    stored = {}

    def cached(key, fresh_for, compute):
        return json.loads(stored.get(key) or stored.setdefault(key, json.dumps(compute())))

    texts = [ask(question, cached=cached).text for question in ("rain tomorrow?", "rain on Tuesday?")]
    assert len(stored) == 1 and texts[0] == texts[1] == ask("rain tomorrow?").text


def test_a_real_recording(settings, shared):
    ask = Asker(settings.paths, home="Beijing")
    import_file(
        ask.station, shared / "weather/recordings/met_compact_beijing_2020-07-20.json", ask.station.home()
    )
    result = ask("2020年7月22日北京热不热")
    assert result.verdict is True and "34°C" in result.text


def test_both_languages_have_the_same_sentences():
    english, chinese = (sentences_of(language) for language in ("en", "zh"))
    assert {name: table.keys() for name, table in english.items()} == {
        name: table.keys() for name, table in chinese.items()
    }


PIECES = """rain umbrella warmer hottest than not or above below 25 -3 1e99 零下 度 % mph tomorrow week
    yesterday when stop Oslo here there Qwxland 明天 比 冷不冷 呢 sunset 9999 {place} İ ? , and"""


@hypothesis_settings(
    derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(st.sampled_from(PIECES.split()), max_size=8).map(" ".join),
    st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=6), max_size=2),
    st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=6), max_size=2),
)
def test_any_words_and_arguments_get_a_plain_answer(ask, question, place, when):
    ask.calls(question)
    result = ask(question, {"place": place, "when": when})
    assert result.text and result.report["weather"]
    ask.state = json.loads(json.dumps([result.data, result.report, result.state], allow_nan=False))[2]
