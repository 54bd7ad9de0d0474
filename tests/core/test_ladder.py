"""Levels and caches, over a stored forecast."""

from pathlib import Path

import pytest
from support import DONE, NOW, Scripted, aarhus_forecast, action, cli

from edge_agent import Agent, EdgeAgentError
from edge_agent.cli import main

pytestmark = pytest.mark.usefixtures("aarhus")
RAIN = "Will it rain tomorrow?"
TOMORROW = action("weather", when=["tomorrow"], subject="rain", ask="whether") + DONE


def test_the_level_changes_in_a_running_agent_and_outlives_it():
    with Agent(model=Scripted(TOMORROW)) as agent:
        assert agent.run(RAIN, now=NOW).by == "model"
        assert cli("level", "2").returncode == 0
        answer = agent.run(RAIN, now=NOW)
    assert (answer.level, answer.by, answer.cached) == (2, "rules", False)
    with Agent(model=Scripted(TOMORROW)) as agent:
        assert agent.run(RAIN, now=NOW).level == 2
        main(["level", "3"])
        static = agent.run(RAIN, now=NOW)
    assert (static.by, static.to_json()["weather"]) == ("faq", [])
    assert "umbrella" in static.text
    assert not any(map(str.isdigit, static.text))


def test_a_dead_model_hands_down_to_the_rules_and_says_so():
    answer = Agent(model=Scripted()).run(RAIN, now=NOW)
    assert (answer.level, answer.by, answer.verdict, answer.notes) == (
        2,
        "rules",
        True,
        ("The script ran out.",),
    )


@pytest.mark.parametrize(
    ("text", "turn", "status"), [(RAIN, DONE, "answered"), ("Is it bin day tomorrow?", TOMORROW, "declined")]
)
def test_a_model_that_doubts_itself_leaves_the_choice_to_the_rules(text, turn, status):
    unsure = Agent(model=Scripted("<THINK>not sure</THINK>" + turn)).run(text, now=NOW, use_cache=False)
    assert (unsure.level, unsure.by, unsure.status) == (2, "rules", status)
    assert "not sure" in unsure.notes[0]


@pytest.mark.parametrize("turn", [DONE, action("weather") + DONE])
def test_a_model_is_not_credited_with_what_only_the_rules_read(turn):
    answer = Agent(model=Scripted(turn)).run(RAIN, now=NOW, use_cache=False)
    assert (answer.level, answer.by, answer.verdict) == (2, "rules", True)


def test_the_result_cache_ignores_case_and_ends_with_its_observation():
    with Agent(model=Scripted(TOMORROW)) as agent:
        first = agent.run(RAIN, now=NOW)
        again = agent.run("will it  rain tomorrow", now="2026-07-26T09:10+02:00")
        stale = agent.run(RAIN, now="2026-07-26T09:16+02:00")
        earlier = agent.run(RAIN, now="2026-07-26T08:30+02:00")
    assert [answer.cached for answer in (first, again, stale, earlier)] == [False, True, False, False]
    assert (again.text, again.reports, again.by) == (first.text, first.reports, "model")
    assert again.trace_id != first.trace_id


def test_the_step_cache_outlives_midnight_and_the_result_cache_does_not():
    model = Scripted(TOMORROW)
    with Agent(model=model) as agent:
        before = agent.run(RAIN, now="2026-07-26T23:58+02:00")
        after = agent.run(RAIN, now="2026-07-27T00:02+02:00")
    assert (before.verdict, after.verdict, after.by, len(model.prompts)) == (True, False, "model", 1)


def test_a_new_forecast_voids_cached_answers(tmp_path):
    with Agent() as agent:
        assert "88%" in agent.run(RAIN, now=NOW, level=2).text
        newer = aarhus_forecast(tmp_path / "newer.json", tomorrow_chance=61)
        assert cli("weather", "import", newer, "--place", "Aarhus", "--fetched-at", NOW).returncode == 0
        assert "61%" in agent.run(RAIN, now=NOW, level=2).text


def test_users_share_no_cached_answers_and_questions_no_context():
    with Agent() as agent:
        agent.run("Weather in Oslo tomorrow", now=NOW, level=2, user="a")
        assert not agent.run("Weather in Oslo tomorrow", now=NOW, level=2, user="b").cached
        assert (
            agent.run("Rain on Monday?", now=NOW, level=2, user="a").reports["weather"][0]["place"]["country"]
            == "DK"
        )


def test_a_cached_answer_still_moves_the_dialogue_on():
    with Agent() as agent:
        agent.run("Weather in Oslo tomorrow", now=NOW, level=2)
        assert agent.run("Weather in Oslo tomorrow", now=NOW, level=2, session="s").cached
        follow_up = agent.run("And on Friday?", now=NOW, level=2, session="s")
    assert follow_up.reports["weather"][0]["place"]["name"] == "Oslo"


def test_with_no_home_it_asks_where_and_takes_the_reply(home):
    (home / "settings.toml").write_text("")
    with Agent() as agent:
        assert agent.run(RAIN, now=NOW, level=2, session="s").status == "needs_input"
        assert "88%" in agent.run("Aarhus", now=NOW, level=2, session="s").text


def test_an_unknown_place_can_be_corrected():
    with Agent() as agent:
        assert "°" not in agent.run("Will it rain in Qwxzville tomorrow?", now=NOW, level=2, session="s").text
        assert "88%" in agent.run("I meant Aarhus", now=NOW, level=2, session="s").text


def test_a_profile_is_used_in_a_later_session():
    Agent().run("Use Fahrenheit", now=NOW, level=2)
    assert "70°F" in Agent().run("What is the high tomorrow?", now=NOW, level=2).text.replace(" °", "°")


@pytest.mark.parametrize(
    ("text", "status", "says"),
    [
        ("", "needs_input", "question"),
        (" \u200b?? ", "needs_input", "question"),
        ("rain " * 500, "declined", "2000"),
        ("雨" * 1_000_000, "declined", "2000"),
        ("Who painted the ceiling?", "declined", "can't help"),
        ("给我讲个故事", "declined", "帮不上"),
        ("What can you do?", "answered", "weather"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_and_off_topic_questions_get_a_plain_message(text, status, says):
    answer = Agent().run(text, now=NOW, level=2)
    assert (answer.status, answer.reports["weather"]) == (status, [])
    assert says in answer.text


def test_a_fact_that_the_model_takes_for_nothing_is_offered_to_be_kept():
    answer = Agent(model=Scripted(DONE)).run("The shed code is 2290", now=NOW)
    assert answer.status == "declined" and "Remember that" in answer.text


def test_the_owner_extends_rules_and_faq(home):
    (home / "rules.toml").write_text('[[rule]]\ntool = "weather"\npatterns = ["hay check [for] {when}"]')
    (home / "faq.toml").write_text(
        '[[faq]]\nquestions = ["Where is the fuse box?"]\nanswer = "Behind the door."'
    )
    with Agent() as agent:
        assert agent.run("Hay check for Monday", now=NOW, level=2).steps[0].args == {"when": ["Monday"]}
        assert [agent.run("where's the fuse box", level=level).text for level in (2, 3)] == [
            "Behind the door."
        ] * 2


def test_from_config(tmp_path):
    (tmp_path / "other.toml").write_text('home = "Oslo"')
    answer = Agent.from_config(tmp_path / "other.toml").run(RAIN, now=NOW, level=2)
    assert answer.reports["weather"][0]["place"]["name"] == "Oslo"


@pytest.mark.parametrize(
    ("made_with", "run_with", "remedy"),
    [
        ({"tools": "garden.py"}, {}, "a list"),
        ({"tools": [len]}, {}, "@tool"),
        ({"model": Path("gone.gguf")}, {}, "no model file"),
        ({}, {"now": 1700000000}, "datetime"),
        ({}, {"confirmed": "no"}, "True or False"),
    ],
)
def test_a_wrong_argument_raises_with_its_remedy(made_with, run_with, remedy):
    with pytest.raises(EdgeAgentError, match=remedy), Agent(**made_with) as agent:
        agent.run("hello", **run_with)
