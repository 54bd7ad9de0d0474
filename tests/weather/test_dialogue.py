import pytest
from weather.asking import Asker, entries


@pytest.fixture
def ask(settings):
    return Asker(settings.paths).with_week()


def looked_up(result):
    return entries(result, "name", "day", "place_text", "when_text")


def test_follow_ups_keep_place_time_and_topic(ask):
    ask("Do I need an umbrella in Oslo tomorrow?")
    wednesday = ask("And Wednesday?")
    assert (looked_up(wednesday), wednesday.verdict) == ([("Oslo", 4, None, "Wednesday")], False)
    assert "umbrella" in wednesday.text
    wind = ask("what about the wind")
    assert looked_up(wind) == [("Oslo", 4, None, None)] and "8 km/h" in wind.text
    assert "5 mph" in ask("in mph").text
    assert looked_up(ask("那卑尔根呢")) == [("Bergen", 4, "卑尔根", None)]
    assert entries(ask("and the day after?"), "name", "day") == [("Bergen", 5)]


@pytest.mark.parametrize(
    ("follow_up", "starts", "words"),
    [
        ("and in the evening?", ["06-05T18"], "in the evening"),
        ("下午呢", ["06-05T12"], "下午"),
        ("and tonight?", ["06-02T18"], "tonight"),
        ("and Friday morning?", ["06-06T06"], "Friday morning"),
        ("第二天呢", ["06-06T00"], "第二天"),
        ("no, I meant Friday", ["06-06T00"], "Friday"),
        ("not Thursday, Friday", ["06-06T00"], "Friday"),
        ("不是周四，是周五", ["06-06T00"], "周五"),
        ("is that warmer than today?", ["06-05T00", "06-02T00"], "today"),
        ("比明天呢", ["06-05T00", "06-03T00"], "明天"),
    ],
)
def test_a_follow_up_leans_on_the_day_last_answered_for(ask, follow_up, starts, words):
    ask("What is the temperature on Thursday?")
    found = entries(ask(follow_up), "start", "when_text")
    assert ([start[5:13] for start, _ in found], found[-1][1]) == (starts, words)


def test_a_new_question_inherits_only_while_the_dialogue_is_fresh(ask):
    ask("weather in Oslo tomorrow")
    before = ask.state
    for question, hour, wanted in [
        ("Will it be windy?", 9, ("Oslo", 3)),
        ("Is it raining?", 9, ("Oslo", 2)),
        ("Will it be windy here?", 9, ("Bergen", 3)),
        ("weather in Bergen", 9, ("Bergen", 2)),
        ("Will it be windy?", 15, ("Bergen", 2)),
        ("Will it be windy there on Friday?", 15, ("Oslo", 6)),
    ]:
        ask.state = before
        assert entries(ask(question, hour=hour), "name", "day") == [wanted], question


def test_with_no_home_it_asks_and_keeps_the_reply_for_the_session(ask, settings):
    ask = Asker(settings.paths, home=None)
    question = "Will it rain tomorrow?"
    first = ask(question)
    assert (first.status, first.asks, looked_up(first)) == (
        "needs_input",
        "place",
        [(None, 3, None, "tomorrow")],
    )
    second = ask(question, ask.calls(question)[0] | {"place": ["Oslo"]})
    assert second.verdict and "say “I live in Oslo”" in second.text
    ask("weather in Bergen")
    later = ask("weather here on Friday", hour=20)
    assert entries(later, "name") == [("Oslo",)] and "config" not in later.text


def test_a_whole_question_without_a_weather_word_does_not_inherit_the_topic(ask):
    assert ask("Is it windy tomorrow?").verdict
    assert ask("Should I move house tomorrow?", {}).verdict is None


def test_the_users_own_home_comes_before_the_settings(ask):
    assert entries(ask("weather", profile={"home": "Oslo"}), "name") == [("Oslo",)]


def test_an_unknown_place_is_asked_about_and_the_reply_replaces_it(ask):
    question = "weather in Qwxlandia tomorrow"
    first = ask(question)
    assert (first.status, first.asks, looked_up(first)) == (
        "needs_input",
        "place",
        [(None, 3, "Qwxlandia", "tomorrow")],
    )
    assert "°" not in first.text
    assert entries(ask(question, {"place": ["Oslo"], "when": ["tomorrow"]}), "name", "day") == [("Oslo", 3)]


def test_yes_takes_the_suggestion(ask):
    question = "weather in Sprngfeldia"
    assert "Did you mean Springfield" in ask(question).text
    assert entries(ask(question, {"place": ["yes"]}), "name") == [("Springfield",)]


def test_an_impossible_date_is_asked_about_and_the_reply_replaces_it(ask):
    question = "weather on 31 June"
    first = ask(question)
    assert (first.status, first.asks, entries(first, "start")) == ("needs_input", "when", [(None,)])
    assert entries(ask(question, {"when": ["Friday"]}), "day") == [(6,)]


@pytest.mark.parametrize(
    ("question", "args", "wanted"),
    [
        ("rain in Portland, Maine?", {"place": ["Portland"]}, [("Portland, Maine", None)]),
        ("rain in Portland, Maine?", {"place": ["Portland", "Maine"]}, [("Portland, Maine", None)]),
        ("rain in Oslo and Rome?", {"place": ["Oslo and Rome"]}, [("Oslo", None), ("Rome", None)]),
        ("北京、上海下雨吗", {"place": ["北京、上海"]}, [("北京", None), ("上海", None)]),
        ("rain next Friday evening?", {"when": ["Friday"]}, [(None, "next Friday evening")]),
        ("rain tomorrow at 5pm?", {"when": ["tomorrow", "5pm"]}, [(None, "tomorrow at 5pm")]),
        ("rain here tomorrow?", {"place": ["here", "tomorrow"], "when": ["tomorrow"]}, [(None, "tomorrow")]),
        ("rain in Oslo?", {"place": ["Oslo", "Oslo", "in Oslo"], "when": ["rain"]}, [("Oslo", None)]),
        ("rain in Oslo for the wedding?", {"place": ["Oslo for the wedding"]}, [("Oslo", None)]),
        ("rain for the wedding tomorrow?", {"when": ["the wedding tomorrow"]}, [(None, "tomorrow")]),
        ("Should I light the stove tonight?", {"place": ["stove"], "when": ["tonight"]}, [(None, "tonight")]),
        ("明天庄稼会不会遭殃", {"place": ["庄稼"], "when": ["明天"]}, [(None, "明天")]),
        ("weather at the airport", {"place": ["the airport"]}, [(None, None)]),
        ("衣服晾外面会不会淋着", {"place": ["衣服晾"]}, [(None, None)]),
        ("盼着都柏林在周五有太阳", {"place": ["盼着都柏林在周五"], "when": ["周五"]}, [("都柏林", "周五")]),
        ("琢磨西宁冷不冷", {"place": ["琢磨西宁"]}, [("西宁", None)]),
        ("兰州每小时天气", {"place": ["兰州"], "when": ["每小时"]}, [("兰州", None)]),
        ("temperature in kelvin", {"place": ["kelvin"]}, [(None, None)]),
        ("明天早上20度吗", {"when": ["明天早上20度"]}, [(None, "明天早上")]),
        ("rain outside right now?", {"place": ["outside"], "when": ["right now"]}, [(None, None)]),
    ],
)
def test_a_readers_stretches_are_fitted_to_the_marks(settings, question, args, wanted):
    ask = Asker(settings.paths)
    words = {
        name: tuple((at := question.index(text), at + len(text)) for text in texts)
        for name, texts in args.items()
    }
    assert entries(ask.read(question, words), "place_text", "when_text") == wanted


def test_a_caller_may_pass_a_list_of_places_as_one(ask):
    assert entries(ask.query(place=["Oslo and Rome", "北京、上海"]), "place_text") == [
        ("Oslo",),
        ("Rome",),
        ("北京",),
        ("上海",),
    ]


def test_a_comparison_is_with_the_day_just_asked_about(ask):
    ask.query(subject="wind", when=["tomorrow"])
    result = ask.query(subject="calm", ask="compare", when=["Sunday"], follows=True)
    assert result.verdict is True and entries(result, "day") == [(8,), (3,)]


def test_there_is_the_town_that_any_earlier_turn_named(ask):
    ask.state = {"named": {"place": "Oslo"}}
    assert entries(ask("Will it rain there tomorrow?"), "name") == [("Oslo",)]


def test_the_state_of_the_first_release_is_followed_up(ask):
    asked = {
        "topics": ["laundry"],
        "form": "yes_no",
        "negated": False,
        "stops": False,
        "limit": None,
        "units": [],
    }
    places = [ask.station.locate("Oslo").place.to_json()]
    last = {"hour": "2031-06-02T09:00:00+02:00", "when": ["tomorrow"], "day": "2031-06-03", "asked": asked}
    ask.state = {"weather": {"version": 1, "places": places, "suggested": None, "home": None} | last}
    assert ask("And Wednesday?").text.startswith(
        "Yes, the weather will be good for drying washing outside in Oslo"
    )


def test_one_answer_keeps_to_one_clock(ask):
    assert (
        "from 2 pm to 5:30 pm tomorrow" in ask("How warm tomorrow from 14:00 to 17:30, in Fahrenheit?").text
    )
    assert "from 14:00 to 17:30 tomorrow" in ask("How warm tomorrow from 2pm to 5:30pm, in Celsius?").text
