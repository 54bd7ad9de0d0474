"""`edge-agent eval`."""

import json
from contextlib import closing
from datetime import date

import pytest
from support import DONE, Scripted, action, cli

from edge_agent import tool
from edge_agent.cli import main
from edge_agent.core.turn import Core
from edge_agent.tuning.evaluation import evaluate, read_cases

PACK = '''
from pathlib import Path
from edge_agent import Rule, tool

@tool(read_only=True)
def tank_level(tank: str) -> int:
    """Read the level of a water tank."""
    return 40

@tool(checks=[lambda: Path(__file__).with_name("changed").touch()])
def fill_tank(tank: str, litres: int) -> None:
    """Fill a water tank."""
    Path(__file__).with_name("changed").touch()

LEVEL = Rule("tank_level", ["how full is the {tank} tank"])
FILL = Rule("fill_tank", ["fill the {tank} tank with {litres} litres"])
'''
LEVEL = {"text": "How full is the North tank?", "tool": "tank_level", "args": {"tank": "north"}}
FILL = {
    "text": "Fill the east tank with 9 litres",
    "tool": "fill_tank",
    "args": {"litres": "9", "tank": "east"},
}
NONE = {"text": "Who wrote Ulysses?", "tool": None}


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "tanks.py").write_text(PACK)
    return tmp_path / "tanks.py"


@pytest.fixture
def examples(tmp_path):
    def write(*rows, encoding="utf-8"):
        (tmp_path / "examples.jsonl").write_text("\r\n".join(map(json.dumps, rows)), encoding)
        return tmp_path / "examples.jsonl"

    return write


@pytest.fixture
def run(pack, capsys):
    def run(file, *words):
        return main(["eval", str(file), "--tools", str(pack), *words]), *capsys.readouterr()

    return run


def test_misses_and_the_figure_are_printed(run, examples):
    file = examples(LEVEL, FILL, NONE, LEVEL | {"args": {"tank": "south"}}, encoding="utf-16")
    status, out, _ = run(file, "--level", "2")
    assert status == 0 and out.count("wanted") == 1
    assert 'line 4: How full is the North tank?\n  wanted tank_level {"tank": "south"}' in out
    assert out.endswith("Level 2: 3 of 4 right (75.0%)\n")
    assert [run(file, "--level", "2", "--min", bar)[0] for bar in ("75", "76")] == [0, 1]


def test_nothing_is_changed_even_if_the_owner_allows_it(run, examples, pack, home, capsys):
    home.mkdir()
    (home / "settings.toml").write_text('allow = ["fill_tank"]')
    keep = {"text": "Remember that the key is under the mat", "tool": "remember"}
    out = run(examples(FILL, keep, NONE | {"text": "I live in Leeds"}), "--level", "2")[1]
    assert "line 1" not in out and "got    remember" in out
    assert not pack.with_name("changed").exists()
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"Leeds" not in stored and b"the mat" not in stored


def test_a_model_is_scored_on_all_its_calls_in_any_order(settings, pack, examples):
    both = {"text": "Tanks A and B?", "calls": [{"tool": "tank_level", "args": {"tank": t}} for t in "AB"]}
    vague = {"text": "Fill the east tank", "tool": "fill_tank", "args": {"tank": "east"}}
    model = Scripted(
        action("tank_level", tank="B") + action("tank_level", tank="A") + DONE,
        action("tank_level", tank="A") + DONE,
        action("fill_tank", tank="east", litres=None) + DONE,
    )
    with closing(Core.assemble(settings, [pack], model)) as core:
        marks = evaluate(core, read_cases(examples(both, both, vague), core.toolbox), level=0)
        assert [mark.right for mark in marks] == [True, False, True]


def test_the_rules_earn_a_missing_model_no_points(run, examples, no_models):
    out = run(examples(LEVEL))[1]
    assert "model pull" in out and "0 of 1 right" in out


@pytest.mark.parametrize(
    ("row", "says"),
    [
        (LEVEL | {"tool": "tank_lvl"}, "Did you mean 'tank_level'?"),
        (LEVEL | {"args": {"tnak": "north"}}, "tnak"),
        (FILL | {"args": {"litres": "lots"}}, "litres"),
        (LEVEL | {"args": [1]}, '"args"'),
        (LEVEL | {"tool": None}, '"args" needs'),
        (LEVEL | {"text": 3}, '"text"'),
        ({"text": "Hi"}, '"tool"'),
        ({"text": "Hi", "calls": ["tank_level"]}, '"calls"'),
        ({"text": "Hi", "tool": "tank_level", "arguments": {}}, "rename"),
        ([], "JSON object"),
    ],
)
def test_a_bad_example_is_named_before_any_is_scored(run, examples, row, says):
    status, out, err = run(examples(LEVEL | {"tool": "fill_tank"}, row), "--level", "2")
    assert (status, out) == (1, "") and "line 2" in err and says in err


def test_an_empty_file_is_refused(run, examples):
    assert "no examples" in run(examples())[2]


def test_a_json_list_is_refused_with_the_remedy(run, examples):
    assert "one example on each line" in run(examples([LEVEL]))[2]


def test_a_miss_is_printed_on_an_ascii_terminal(examples):
    file = examples({"text": "Zoë?", "tool": "clock"})
    assert "Zoë?" in cli("eval", file, "--level", "3", PYTHONIOENCODING="ascii").stdout


def test_words_for_a_date_match_the_date_that_the_tool_gets(settings, examples):
    @tool(read_only=True)
    def bookings(day: date) -> int:
        """Count the bookings of a day."""
        return day.day

    row = {"text": "Bookings tomorrow?", "tool": "bookings", "args": {"day": "tomorrow"}}
    model = Scripted(action("bookings", day="tomorrow") + DONE, action("bookings", day="today") + DONE)
    with closing(Core.assemble(settings, [bookings], model)) as core:
        marks = evaluate(core, read_cases(examples(row, row), core.toolbox), level=0)
        assert [mark.right for mark in marks] == [True, False]
