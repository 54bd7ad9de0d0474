"""A reader's clause beside the question's plain words: what they complete, and what they put in doubt."""

import re

import pytest
from weather.asking import Asker, arguments, entries
from weather.replies import load, open_meteo

from edge_agent.language.clause import Clause
from edge_agent.language.marking import mark
from edge_agent.weather.pack import PACK


@pytest.fixture
def ask(settings):
    return Asker(settings.paths).with_week()


def at(question, **texts):
    """Where the arguments' words stand in the question."""
    return {
        name: tuple((question.index(text), question.index(text) + len(text)) for text in listed)
        for name, listed in texts.items()
    }


def is_sure(ask, question, /, **options):
    context = ask.context(question)
    return PACK.bind(context, Clause("call", 0, len(context.question), "weather", options), ()).sure


@pytest.mark.parametrize(
    ("question", "right", "wrong", "verdict"),
    [
        ("Will it rain tomorrow?", {"subject": "rain"}, {"subject": "rain", "negated": True}, True),
        ("Will it rain tomorrow?", {"subject": "rain"}, {"subject": "dry"}, True),
        ("Will it get above 10 degrees tomorrow?", {"bound": "above"}, {"bound": "below"}, True),
        ("Does it ever get above 12 tomorrow?", {"bound": "above"}, {"bound": "always_above"}, True),
        ("Is it staying above 12 tomorrow?", {"bound": "always_above"}, {"bound": "above"}, False),
        (
            "Can the deckchairs stay out tomorrow?",
            {"activity": "washing"},
            {"activity": "washing", "negated": True},
            False,
        ),
        (
            "Will the fuchsias survive outside on Friday?",
            {"activity": "covering_plants", "negated": True},
            {"activity": "covering_plants"},
            False,
        ),
        ("Will my scooter get wet tomorrow?", {"subject": "rain"}, {"activity": "cycling"}, True),
        ("明天被子要不要收进屋", {"activity": "washing", "negated": True}, {"activity": "washing"}, True),
        (
            "Shall we cancel the picnic tomorrow?",
            {"activity": "outdoors", "negated": True},
            {"activity": "outdoors"},
            True,
        ),
    ],
)
def test_a_reading_whose_yes_may_go_the_other_way_gets_the_facts_alone(ask, question, right, wrong, verdict):
    assert ask.read(question, ask="whether", **right).verdict is verdict
    result = ask.read(question, ask="whether", **wrong)
    assert (result.status, result.verdict) == ("answered", None) and re.search("%|°C", result.text)
    assert not result.text.startswith(("Yes", "No", "是的", "不，", "对"))


def test_a_limit_of_the_job_is_not_taken_for_what_is_asked(ask):
    question = "The awning cannot take wind over 30 km/h. Is tomorrow all right?"
    words = at(question, threshold=["30 km/h"], when=["tomorrow"])
    verdicts = [
        ask.read(question, words, ask="whether", activity="other", bound=bound).verdict
        for bound in ("always_below", "above")
    ]
    assert verdicts == [False, None]


def test_a_question_of_how_much_gets_no_yes(ask):
    question = "How much warmer is Wednesday than today?"
    result = ask.read(question, at(question, when=["Wednesday", "today"]), ask="compare", subject="hot")
    assert result.verdict is None and "difference of 13°" in result.text


def test_warm_enough_is_not_judged_by_the_coldest_hour(ask):
    question = "Is Wednesday warm enough for a dip? It has to be 25"
    words = at(question, threshold=["25"], when=["Wednesday"])
    assert ask.read(question, words, ask="whether", activity="swimming", bound="always_above").verdict is None


def test_a_piece_of_an_ordinary_word_is_no_place(ask):
    question = "any frost on the cabbages on friday"
    result = ask.read(question, at(question, place=["bba"], when=["friday"]), ask="whether", subject="frost")
    assert result.verdict is True


def test_a_doubted_job_that_no_word_names_gets_the_outlook(ask):
    result = ask.read("Can the sander stay out tomorrow?", ask="whether", activity="concrete", negated=True)
    assert "94%" in result.text and "concrete" not in result.text


def test_doubt_lasts_through_a_follow_up_that_changes_only_the_day(ask):
    ask.read("Can the washing stay out tomorrow?", ask="whether", activity="washing", negated=True)
    assert ask("And Wednesday?").verdict is None
    assert ask("And will it rain on Wednesday?").verdict is False


def test_the_rules_may_take_over_where_they_know_every_word_or_see_another_subject(ask):
    assert not is_sure(ask, "Will it rain tomorrow?", ask="whether", subject="dry")
    assert is_sure(ask, "Will it rain on the regatta tomorrow?", ask="whether", subject="dry")
    assert not is_sure(ask, "Is a blizzard due on Friday?", ask="whether", subject="storm")
    assert not is_sure(ask, "What is the lowest wind chill on Friday?", ask="amount", subject="low")
    assert not is_sure(ask, "Do I want a raincoat tomorrow?", ask="whether", activity="coat")
    assert not is_sure(ask, "Will it be windy tomorrow?", ask="whether")
    assert is_sure(ask, "Is it less windy on Friday than today?", ask="compare", subject="calm")


@pytest.mark.parametrize(
    ("question", "options", "verdict", "words"),
    [
        ("Is there any risk of thunder on Thursday?", {"subject": "storm", "ask": "chance"}, True, "thunder"),
        ("Is the chance of rain on Saturday under 40%?", {"subject": "rain", "ask": "chance"}, True, "30%"),
        ("What is the risk of thunder on Thursday?", {"subject": "storm", "ask": "chance"}, None, "thunder"),
        ("Does it get below freezing on Friday?", {"subject": "temperature"}, True, "below 0°C"),
        ("Will the high be under 25 on Wednesday?", {"subject": "temperature"}, False, "high of 31°C"),
        ("Will the ice thaw on Saturday?", {"subject": "ice"}, True, "above 0°C"),
        ("Must I defrost the car on Friday?", {"subject": "ice"}, True, "frost"),
        ("Will the trough be frozen on Friday?", {}, True, "frost"),
        ("Will it be foggy tomorrow?", {"subject": "wind"}, None, "42 km/h"),
        ("Is there a dry patch tomorrow?", {"subject": "dry"}, False, "no such run of 2 hours"),
        ("Will the rain have stopped by noon on Wednesday?", {"subject": "rain"}, True, "at 12:00"),
        ("Is there enough wind for the dinghy on Wednesday?", {"activity": "sailing"}, False, "8 km/h"),
        ("Is there any day without rain this week?", {"subject": "dry"}, True, "Wed 4 Jun"),
        ("这周有没有不下雨的日子", {"subject": "rain", "negated": True}, True, "没有雨"),
        ("Will it be under 25 on Wednesday?", {"subject": "temperature"}, False, "above 25°C at times"),
        ("Will it drop under 25 on Wednesday?", {"subject": "temperature"}, True, "below 25°C"),
        ("Will it be cooler tomorrow?", {"subject": "cold"}, True, "than today"),
        ("明天雨大不大", {"subject": "rain"}, False, "没有大雨"),
        ("Do I need a coat today?", {"activity": "coat"}, False, "coat or jacket"),
        ("Do I need a coat tomorrow?", {"activity": "coat"}, True, "coat or jacket"),
        ("明天要穿羽绒服吗", {"activity": "coat"}, False, "不用穿厚外套"),
        ("Is a fleece enough tomorrow?", {"activity": "coat"}, True, "not need a winter coat"),
        ("How much hotter is Wednesday than today?", {"subject": "hot", "ask": "amount"}, None, "13°"),
    ],
)
def test_marked_words_complete_a_reading(ask, question, options, verdict, words):
    result = ask.read(question, **{"ask": "whether"} | options)
    assert result.verdict == verdict and words in result.text


@pytest.mark.parametrize(
    ("question", "times", "days"),
    [
        ("The plumber is off till Friday. Will it rain on Wednesday?", ["till Friday", "Wednesday"], [4]),
        ("First swim since the operation. Will it rain tomorrow?", ["since the operation", "tomorrow"], [3]),
        ("We travel on Thursday. Will it rain in the afternoon?", ["Thursday", "in the afternoon"], [5]),
    ],
)
def test_a_time_in_the_background_counts_only_where_the_question_needs_it(ask, question, times, days):
    result = ask.read(question, at(question, when=times), ask="whether", subject="rain")
    assert result.status == "answered" and entries(result, "day") == [(day,) for day in days]


def test_here_is_one_of_the_choices_wherever_it_stands(ask):
    question = "Oslo or here, where is it warmer today?"
    result = ask.read(question, at(question, place=["Oslo"]), ask="which", subject="hot")
    assert result.text.startswith("Oslo will be warmer than Bergen")


def test_a_question_about_every_day_sets_no_briefing(ask):
    context = ask.context(question := "Will it rain every day next week?")
    words = at(question, timing=["every day"], when=["next week"])
    clause = Clause("call", 0, len(question), "weather", {"subject": "rain", "ask": "whether"}, words)
    assert "timing" not in PACK.bind(context, clause, mark(question, context.now)).words


def test_a_condition_under_a_figure_is_met_by_the_coldest_hour(ask):
    context = ask.context(question := "if it will be under 25 on Wednesday")
    clause = Clause("if", 0, len(question), "weather", {"subject": "temperature", "ask": "whether"})
    assert ask(question, arguments(context, clause)).verdict is True


def test_a_length_that_cannot_be_read_costs_the_verdict(ask):
    result = ask.query(subject="hot", threshold="20", length="ages", when=["Wednesday"])
    assert result.verdict is None and "“ages”" in result.text


def test_figures_for_some_days_are_not_those_of_the_others(ask):
    text = ask.query(subject="dry", ask="whether", when=["this week"], hints=["some_day"]).text
    assert "Sat 7 Jun" in text and "94%" not in text


def test_two_named_days_are_one_run_that_stops_with_them(ask):
    result = ask.query(subject="hot", length="two days", when=["Tuesday", "Wednesday"])
    assert result.verdict is False and entries(result, "day") == [(3,)]


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("Will Wednesday be less wet than tomorrow?", True),
        ("Will tomorrow be less cold than today?", False),
        ("后天的风比明天小吗", True),
        ("Will there be hardly any wind on Wednesday?", True),
        ("车还没洗，明天有雨没", True),
        ("明天伞就不带了行吗", None),
        ("Are we okay to pour on Wednesday?", None),
        ("I stop if it is over 20 km/h. Will the wind allow it tomorrow?", None),
        ("Will it be colder than 5 degrees on Friday?", True),
        ("明天降雨量", None),
    ],
)
def test_the_rules_give_the_right_verdict_or_none(ask, question, verdict):
    assert ask(question).verdict is verdict


def test_a_dry_frost_gets_no_flat_no_about_ice(settings):
    ask = Asker(settings.paths)
    load(ask.station, open_meteo(temperature_2m=[-6] * 49, precipitation=[0] * 49, weather_code=[0] * 49))
    result = ask.query(subject="ice", ask="whether", when=["tomorrow"])
    assert result.verdict is None and "any water will freeze" in result.text
