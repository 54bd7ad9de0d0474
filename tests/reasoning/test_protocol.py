from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent import Call
from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import clean, language_of
from edge_agent.llm.model import as_tags
from edge_agent.reasoning.protocol import Malformed, ModelTurn, parse

quick = settings(derandomize=True, deadline=None, max_examples=150)
PIECES = [
    "<THINK>",
    "</THINK>",
    "<ACTION>",
    "</ACTION>",
    "<ANSWER>",
    "</ANSWER>",
    "f",
    "{",
    "}",
    '"a":',
    "1",
    "[",
    "\n",
]
values = st.one_of(
    st.integers(), st.booleans(), st.text(), st.sampled_from(PIECES), st.lists(st.text(), max_size=2)
)
calls = st.builds(
    Call,
    st.text(ascii_lowercase + "_", min_size=1, max_size=9),
    st.dictionaries(st.text(), values, max_size=3),
)


@quick
@given(st.lists(calls, min_size=1, max_size=3), st.sampled_from(["", None]))
def test_actions_survive_the_tags_whatever_their_arguments_hold(calls, answer):
    assert parse(as_tags("look", calls, answer)) == ModelTurn("look", tuple(calls), answer)


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_output_is_a_usable_turn_or_a_named_fault(output):
    turn = parse(output)
    assert turn.code.isupper() if isinstance(turn, Malformed) else turn.calls or turn.answer is not None


@pytest.mark.parametrize(
    ("output", "code"),
    [
        ("It is sunny.", "NO_ACTION_OR_ANSWER"),
        ("<ACTION>f{'a': 1}</ACTION>", "ACTION_JSON_INVALID"),
        ("<ACTION>f[1]</ACTION>", "ACTION_JSON_INVALID"),
        ("<ACTION>f" + "[" * 9000, "ACTION_JSON_INVALID"),
        ('<ACTION>{"a": 1}</ACTION>', "ACTION_NAME_MISSING"),
        ('<ACTION>f{"a": 1}', "TAG_UNCLOSED"),
        ("<ANSWER>Half a", "TAG_UNCLOSED"),
        ("<ACTION>f</ACTION>" * 9, "TOO_MANY_ACTIONS"),
        ("x" * 20_000, "OUTPUT_TOO_LONG"),
    ],
    ids=lambda value: value[:24],
)
def test_faults_are_named(output, code):
    assert parse(output).code == code


def test_an_invented_observation_and_what_follows_it_are_dropped():
    turn = parse("<ACTION>f{}</ACTION><OBSERVATION>99</OBSERVATION><ANSWER>It is 99.</ANSWER>")
    assert turn == ModelTurn("", (Call("f"),), None)


@quick
@given(
    st.lists(st.one_of(st.sampled_from([*PIECES, "<|im_end|>", "＜", "ACTION＞", "\u200b", "<"]), st.text()))
)
def test_a_cleaned_question_holds_no_tag_or_chat_token(pieces):
    cleaned = clean("".join(pieces))
    assert parse(cleaned).code in ("NO_ACTION_OR_ANSWER", "OUTPUT_TOO_LONG")
    assert "<|im_end|>" not in cleaned
    assert "\n" not in cleaned


def test_cleaning_folds_width_and_drops_invisible_characters():
    assert clean("\u202eＯｓ\u200bｌｏ\u3000２５°？\x00") == "Oslo 25°?"


@pytest.mark.parametrize(
    ("text", "language"),
    [("Oslo天气", "zh"), ("What is the weather in 成都?", "en"), ("几度", "zh"), ("Oslo", "en")],
)
def test_language(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("$1,200.50 at -3 or 4-5", [1200.5, -3, 4, 5]),
        ("twenty-one, two hundred and five, 1.5 million, 40k", [21, 205, 1_500_000, 40_000]),
        ("3e8 and 2 x 10^-3 and 1/4", [300_000_000, 0.002, 0.25]),
        ("三十五号和两千零八，3万", [35, 2008, 30_000]),
        ("someone often weighs 5 kg", [5]),
    ],
)
def test_numerals(text, numbers):
    assert [numeral.value for numeral in find_numerals(text)] == numbers
