from datetime import datetime
from fractions import Fraction

import pytest
from fleet_servers import box
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from edge_agent import Context, Failed, Result
from edge_agent.base import notices
from edge_agent.builtin import builtin_pack
from edge_agent.builtin.arithmetic import evaluate
from edge_agent.builtin.calculator import calculate
from edge_agent.builtin.spoken import tokens
from edge_agent.language.text import clean, language_of

NOW = datetime.fromisoformat("2026-03-31T14:05+08:00")


def ask(settings, text):
    """The result of the first rule that takes the question, or None."""
    pack, context = builtin_pack(settings), Context(clean(text), language_of(text), NOW, settings)
    for call in (call for rule in pack.rules for call in rule(context)):
        return next(tool for tool in pack.tools if tool.name == call.tool).invoke(call.args, context)
    return None


def test_the_tools_are_those_the_model_learnt(home, settings):
    tools = builtin_pack(box(home, notes="notes")).tools
    assert [(tool.name, tool.description, tool.parameters["required"]) for tool in tools] == [
        ("clock", "Tell the current time or date.", []),
        ("calculate", "Work out an arithmetic expression.", ["expression"]),
        ("search_notes", "Search the owner's notes.", ["query"]),
    ]
    assert all(tool.read_only for tool in tools) and len(builtin_pack(settings).tools) == 2


def test_every_faq_entry_speaks_both_languages(settings):
    for entry in builtin_pack(settings).faq:
        assert {language_of(question) for question in entry.questions} == {"en", "zh"}
        assert [language_of(entry.answer[language]) for language in ("en", "zh")] == ["en", "zh"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What time is it?", "It's 14:05 on Tuesday 31 March 2026."),
        ("can you tell me the time please", "It's 14:05 on Tuesday 31 March 2026."),
        ("What's today's date?", "Today is Tuesday 31 March 2026."),
        ("What day is it today?", "Today is Tuesday 31 March 2026."),
        ("what day is tomorrow", "Tomorrow is Wednesday 1 April 2026."),
        ("现在几点了？", "现在是14:05，2026年3月31日，星期二。"),
        ("今天星期几", "今天是2026年3月31日，星期二。"),
        ("明天是几月几号", "明天是2026年4月1日，星期三。"),
    ],
)
def test_the_clock(settings, question, answer):
    assert ask(settings, question).text == answer


@pytest.mark.parametrize(
    "question", ["What time is it in Tokyo?", "what's the time in lima now", "纽约现在几点"]
)
def test_the_clock_owns_up_about_other_places(settings, question):
    assert "UTC+08:00" in ask(settings, question).text


@pytest.mark.parametrize(
    ("question", "result"),
    {
        "What is 15% of 80?": 12,
        "twelve times 7": 84,
        "calculate (2 + 3) * 4 - 1": 19,
        "what's 2^3^2": 512,
        "-3 squared plus 1": -8,
        "0.1 + 0.2": 0.3,
        "1,200 divided by one hundred and fifty": 8,
        "how much is 20 percent off $50": 40,
        "80 + 10%": 88,
        "17 % 5": 2,
        "square root of 144": 12,
        "subtract 3 from ten": 7,
        "half of two point five": 1.25,
        "1.5 million / 3": 500_000,
        "3x4=": 12,
        "what is 10-3": 7,
        "三十乘以四": 120,
        "一百五加两万三等于多少": 23_150,
        "一百零五减五是多少": 100,
        "八十的百分之十五是多少？": 12,
        "帮我算一下2的10次方": 1024,
        "三点一四乘二": 6.28,
        "200打八五折是多少钱": 170,
        "九十的三分之一": 30,
        "根号十六加负一": 3,
    }.items(),
)
def test_sums(settings, question, result):
    assert ask(settings, question).data["result"] == result


def test_the_answer_shows_what_was_understood_and_whether_it_is_exact(settings):
    assert ask(settings, "fifteen percent of 80").text == "15% of 80 = 12"
    assert ask(settings, "根号2").text == "√2 ≈ 1.414213562"
    assert ask(settings, "5 minus negative 2 to the 3rd power").text == "5 - -2 ^ 3 = 13"
    assert ask(settings, "what is 2 / 3").text == "2 ÷ 3 ≈ 0.6666666667"
    assert ask(settings, "123456789 * 987654321").text.endswith("= 121932631112635269")


@pytest.mark.parametrize("question", ["what is 1/0", "9^9^9^9", "square root of -4", "0 ^ -1", "5 mod 0"])
def test_sums_with_no_answer_say_so(settings, question):
    assert ask(settings, question).status == "no_data"


@pytest.mark.parametrize(
    "question",
    [
        *(
            "What time is sunset?",
            "What time will it rain?",
            "What day is the warmest?",
            "日出几点",
            "明天几点下雨",
        ),
        *(
            "2026-07-26",
            "555-1234",
            "What is -5?",
            "Is it over 30 tomorrow?",
            "Add 2 apples",
            "two fifty plus one",
        ),
        *("__import__('os').getcwd() + 1", "50%", "加拿大天气", "今天几度", "tomorrow", "day"),
    ],
)
def test_other_questions_are_left_alone(settings, question):
    assert ask(settings, question) is None


@hypothesis_settings(derandomize=True, deadline=None)
@given(*[st.integers(1, 10**9)] * 4)
def test_precedence(a, b, c, d):
    assert evaluate(tokens(f"{a} - {b} / {c} * {d} - -{a}")) == a - Fraction(b, c) * d + a


PIECES = [
    *"0129.()+-*/^%√e 十万亿点的折负",
    "of",
    "half",
    "hundred",
    "1e99",
    "squared",
    "分之",
    "mod",
    "٣",
    "³",
]


@hypothesis_settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.sampled_from([1, 1, 1, 150]))
def test_any_expression_gets_a_result_or_a_refusal(text, repeats):
    assert isinstance(calculate(text * repeats, Context(text, "en", NOW, None)), Result | Failed)


@pytest.fixture
def with_notes(home):
    (folder := home / "notes/house").mkdir(parents=True)
    boiler = (
        "# Boiler\r\n\r\nTo reset it, hold the red button.\r\n\r\n# Bins\r\n- Glass goes out on Friday.\r\n"
    )
    (folder / "Manual.MD").write_text(boiler, encoding="utf-16")
    (folder / "花园.txt").write_text("番茄每两天浇一次水。\n\n月季三月修剪。", encoding="utf-8-sig")
    (folder / "broken.txt").write_bytes(b"\x81\x82")
    (folder / ".hidden.md").write_text("The alarm code is 1.")
    (home / "outside.md").write_text("The alarm code is 2.")
    (folder / "link.md").symlink_to(home / "outside.md")
    return box(home, notes="notes")


def test_notes_are_found_with_their_source(with_notes):
    found = ask(with_notes, "What do my notes say about resetting the boiler?")
    assert found.text == "From house/Manual.MD: “To reset it, hold the red button.”"
    assert (
        ask(with_notes, "search my notes for glass").data["found"][0]["text"] == "Glass goes out on Friday."
    )
    assert (
        ask(with_notes, "在笔记里查一下番茄怎么浇水").text == "house/花园.txt 里写着：“番茄每两天浇一次水。”"
    )
    assert "broken.txt" in notices.drain()[0]


def test_only_visible_files_inside_the_folder_are_searched(with_notes, home):
    assert ask(with_notes, "find the alarm code in my notes").status == "no_data"
    assert ask(box(home, notes="nowhere"), "search my notes for glass").code == "NO_NOTES"
