"""The built reader, by the clauses that it gives."""

import time
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent import Call, Pack, tool
from edge_agent.base.settings import Settings
from edge_agent.language.text import clean
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import ModelUnavailable
from edge_agent.llm.reader.pieces import UNKNOWN, Vocabulary
from edge_agent.reasoning.model_clauses import model_clauses
from edge_agent.tools.toolbox import Toolbox


@tool
def switch_kiln(on: bool) -> None:
    """Switch the kiln on or off."""


@tool
def set_radiator(room: Literal["attic", "kitchen", "cellar"], celsius: float) -> None:
    """Set the temperature of a room's radiator."""


@tool
def text_neighbour(message: str) -> None:
    """Send the neighbour a text."""


@tool(read_only=True)
def oil_left() -> int:
    """Read how much heating oil is left in the tank, in litres."""


TOOLBOX = Toolbox(owned=[Pack("house", [switch_kiln, set_radiator, text_neighbour, oil_left])])


@pytest.fixture(scope="module")
def read(model_path, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EDGE_AGENT_HOME", str(tmp_path_factory.mktemp("home")))
        model = open_model(Settings.load())
    yield lambda text, last=None: model_clauses(model, TOOLBOX, clean(text), last, time.monotonic() + 120)
    model.close()


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Could you switch the kiln off?", [("call", "switch_kiln", {"on": False})]),
        ("Don't switch the kiln on", [("dont", None, {})]),
        ("I switched the kiln on yesterday", [("remark", None, {})]),
        ("Schalte bitte den Ofen ein", [("foreign", None, {})]),
        ("Who wrote Ulysses?", [("none", None, {})]),
        ("把厨房的暖气调到二十度", [("call", "set_radiator", {"room": "kitchen"})]),
        ("油箱里还剩多少油", [("call", "oil_left", {})]),
        (
            "If the oil is below 200 litres, turn the kiln off",
            [("if", "oil_left", {}), ("call", "switch_kiln", {"on": False})],
        ),
    ],
)
def test_acts_tools_and_options_of_a_pack_that_it_never_saw(read, text, clauses):
    assert [(clause.role, clause.tool, clause.options) for clause in read(text)] == clauses


def test_a_message_is_one_stretch_whatever_it_orders(read):
    text = "Text the neighbour saying turn the kiln off at six"
    (clause,) = read(text)
    (stretch,) = clause.words["message"]
    assert clause.tool == "text_neighbour" and text[slice(*stretch)].endswith("turn the kiln off at six")


def test_a_step_is_told_from_a_target(read):
    texts = ("Turn the attic radiator up by two degrees", "Turn the attic radiator up to 20 degrees")
    assert [read(text)[0].way for text in texts] == ["up", "to"]


def test_a_follow_up_leans_on_the_last_call(read):
    (clause,) = read("and the cellar too", Call("set_radiator", {"room": "attic", "celsius": 18}))
    assert (clause.tool, clause.options, clause.follows) == ("set_radiator", {"room": "cellar"}, True)


def test_a_request_past_its_length_is_left_to_the_rules(read):
    with pytest.raises(ModelUnavailable, match="budget"):
        read("kiln and oil " * 150)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.text("abk iln.,7雨开灯İß😀", min_size=1, max_size=30).map(clean).filter(bool))
def test_clauses_leave_no_word_out(read, text):
    clauses = read(text)
    assert "".join(text[clause.start : clause.end] for clause in clauses) == text


@settings(derandomize=True)
@given(st.text("abAB c雨İ", max_size=40))
def test_pieces_cover_every_character_once(text):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "a", "b", "▁ab", "ab", "雨"]
    cut = Vocabulary(dict.fromkeys(pieces, -1.0)).cut(text)
    assert "".join(text[piece.start : piece.end] for piece in cut) == text.replace(" ", "")
    assert all((piece.token == UNKNOWN) == (text[piece.start] in "cİ") for piece in cut)
