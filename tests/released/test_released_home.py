"""Whatever an owner stored with the release opens whole."""

import json
import tomllib
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "files"
pytestmark = pytest.mark.usefixtures("old_home")


@pytest.fixture
def changes(old_home):
    log = old_home / "changes.log"
    return lambda: log.read_text().splitlines() if log.exists() else []


def figures(answer):
    (entry,) = answer["weather"]
    return entry["temp_min_c"], entry["temp_max_c"], entry["precip_mm"], entry["precip_chance_pct"]


def test_every_setting_keeps_its_value_and_its_comment(run, old_home):
    stored = tomllib.loads((old_home / "settings.toml").read_text())
    del stored["version"]
    for name, table in stored.items():
        values = {f"{name}.{k}": v for k, v in table.items()} if isinstance(table, dict) else {name: table}
        for key, value in values.items():
            shown = run("config", "get", key).strip()
            assert (shown if isinstance(value, str) else json.loads(shown)) == value
    run("config", "set", "units", "imperial")
    assert "# By the harbour." in (old_home / "settings.toml").read_text()


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Probe the plot 3", "Bed 3 is at 23% moisture."),
        ("4号地湿不湿", "24%"),
        ("What about the strawberries?", "Bed 7 is at 27% moisture."),
        ("How big is the butt?", "350 litres"),
        ("When do you open?", "We open at nine."),
        ("几点开门", "我们九点开门。"),
        ("Tend bed 9", "Bed 9 is moist enough."),
        ("What is my locker code?", "4411"),
        ("What am I allergic to?", "nuts"),
        ("What do my notes say about the boiler?", "every October"),
    ],
)
def test_rules_faq_skills_memory_and_notes_answer(ask, changes, question, said):
    answer = ask(question)
    assert said in answer["text"]
    assert (answer["status"], answer["notes"], changes()) == ("answered", [], [])


def test_a_skill_and_an_allowed_tool_make_their_changes(ask, changes):
    ask("--yes", "Tend bed 1")
    ask("Open the vent")
    assert changes() == ["water 1", "vent"]


def test_each_user_keeps_their_own_memory(ask, run):
    assert "4411" in run("memory", "list", "--json")
    assert "4411" not in ask("--user", "guest", "What is my locker code?")["text"]
    assert "°F" in ask("--user", "guest", "How warm will it be tomorrow?")["text"]
    assert "°C" in ask("How warm will it be tomorrow?")["text"]


def test_a_waiting_confirmation_is_spent_once(ask, changes):
    assert "Bed 2 is being watered." in ask("--session", "confirming", "yes")["text"]
    ask("--session", "confirming", "yes")
    assert changes() == ["water 2"]


def test_a_waiting_confirmation_can_be_refused(ask, changes):
    for reply in ("no", "yes"):
        ask("--session", "confirming", reply)
    assert changes() == []


def test_a_waiting_question_takes_its_reply(ask, changes):
    assert (ask("--session", "asking", "3")["status"], changes()) == ("needs_input", [])
    ask("--session", "asking", "yes")
    assert changes() == ["water 3"]


def test_a_conversation_about_the_weather_goes_on(ask):
    answer = ask("--session", "weather", "And on Tuesday?")
    assert (answer["verdict"], figures(answer)) == (False, (16, 23, 0, 3))


def test_forecasts_saved_places_and_thresholds(ask):
    assert figures(ask("Will it rain at the allotment tomorrow?")) == (14, 21, 9, 88)
    assert ask("Will it be hot tomorrow?")["verdict"] is True


def test_a_bundle_fills_a_new_home(new_home, run, ask):
    run("weather", "import", FILES / "bundle.json")
    assert figures(ask("--level", 2, "Will it rain at the allotment tomorrow?")) == (14, 21, 9, 88)


def test_the_level(run, ask):
    assert json.loads(run("level", "--json"))["level"] == ask("Probe plot 1")["level"] == 2


def test_traces_are_read_and_added_to(run, ask, old_home):
    stored = list(map(json.loads, (old_home / "data/traces/traces.jsonl").read_text().splitlines()))
    new = ask("Probe plot 1")
    for trace in stored:
        assert json.loads(run("trace", trace["trace_id"], "--json")).items() >= trace.items()
    assert json.loads(run("trace", new["trace_id"], "--json")).keys() >= stored[0].keys() - {"planning_ms"}
    assert json.loads(run("stats", "--json"))["questions"] == len(stored) + 1


def test_doctor_finds_the_boards_figures_and_nothing_damaged(run, old_home):
    findings = json.loads(run("doctor", "--quick", "--json"))["findings"]
    assert {one["state"] for one in findings if one["topic"] in ("settings", "packs", "files")} == {"ok"}
    board = " ".join(one["text"] for one in findings if one["topic"] == "board")
    is_same_board = json.loads((old_home / "data/board.json").read_text())["board"] in board
    assert ("took the model 4 s" in board) == is_same_board


def test_an_example_file_is_scored(run, changes):
    assert "4 of 4" in run("eval", FILES / "examples.jsonl", "--level", 2, "--min", 100)
    assert changes() == []
