from datetime import datetime
from fractions import Fraction

import pytest
from fleet_servers import box
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from labelled import Labelled, unlabelled

from edge_agent import Agent, Context, Failed, Result, tool
from edge_agent.builtin import builtin_pack
from edge_agent.builtin.arithmetic import evaluate
from edge_agent.builtin.calculator import bind_sum, calculate
from edge_agent.builtin.sums import tokens
from edge_agent.language.clause import Clause
from edge_agent.language.text import language_of
from edge_agent.memory import Memory

NOW = datetime.fromisoformat("2026-03-31T14:05+08:00")


def test_every_faq_entry_speaks_both_languages(settings):
    for entry in builtin_pack(settings, Memory(settings), lambda text: None, list).faq:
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
        ("What is today?", "Today is Tuesday 31 March 2026."),
        ("What day was it yesterday?", "Yesterday was Monday 30 March 2026."),
        ("What day was the 3rd of March?", "That was Tuesday 3 March 2026."),
        ("What day does Christmas fall on?", "That is Friday 25 December 2026."),
        ("What time will it be in 90 minutes?", "It will be 15:35 on Tuesday 31 March 2026."),
        ("What time will it be in 24 hours?", "It will be 14:05 on Wednesday 1 April 2026."),
        ("How many days until Christmas?", "That is in 269 days, on Friday 25 December 2026."),
        ("How long ago was 1 March?", "That was 30 days ago, on Sunday 1 March 2026."),
        ("离国庆还有几天", "还有184天，那天是2026年10月1日，星期四。"),
        ("What time is it in Tokyo?", "It's 15:05 on Tuesday 31 March 2026 in Tokyo."),
        ("what's the time in honolulu now", "It's 20:05 on Monday 30 March 2026 in Honolulu."),
        ("纽约现在几点", "纽约现在是02:05，2026年3月31日，星期二。"),
        ("現在幾點鐘了", "现在是14:05，2026年3月31日，星期二。"),
        ("现在几点了？", "现在是14:05，2026年3月31日，星期二。"),
        ("今天星期几", "今天是2026年3月31日，星期二。"),
        ("明天是几月几号", "明天是2026年4月1日，星期三。"),
    ],
)
def test_the_clock(ask, question, answer):
    assert ask(question).text == answer


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("what's the time in <place:Tokyo> at 6pm", "19:00 on Tuesday 31 March 2026 in Tokyo"),
        ("what time is it here when it's <when:3pm> in <place:London>", "22:00 on Tuesday 31 March 2026."),
        ("9am in <place:London> is what time in Tokyo", "17:00 on Tuesday 31 March 2026 in Tokyo"),
        ("我们这里<timing:下午三点>的时候<place:纽约>是几点", "纽约那时是03:00"),
        ("<place:纽约>下午<timing:三点>是我们这里几点", "那时是03:00，2026年4月1日"),
    ],
)
def test_a_clock_time_is_converted_from_the_town_that_it_is_said_with(line, says):
    with Agent(model=Labelled(f"[clock wanted=time] {line}")) as agent:
        answer = agent.run(unlabelled(line), now=NOW, level=0)
    assert says in answer.text and not answer.to_json()["scheduled"]


def test_an_unknown_town_is_asked_about(chat):
    ask = chat()
    assert ask("What time is it in Qqxzzyw?").status == "needs_input"
    assert ask("Tokyo").text == "It's 15:05 on Tuesday 31 March 2026 in Tokyo."


@pytest.mark.parametrize(("question", "warning"), [("What is today?", "looks wrong"), ("今天几号", "不对")])
def test_a_clock_that_was_never_set_gives_a_warning(chat, question, warning):
    ask = chat()
    text = ask(question, now="1970-01-01T00:05Z").text
    assert "1970" in text and warning in text and warning not in ask(question).text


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
        "thirty-eight dollars times six": 228,
        "a third of 96": 32,
        "what is 6/2/3": 1,
        "42 is what percent of 56": 75,
        "split 127.50 between three people": 42.5,
        "How much is a 20% tip on 45 dollars?": 9,
        "What's the average of 1,200, two hundred and fifty, and 50?": 500,
        "4、8和15的平均数是多少": 9,
        "120块三个人平分每人多少": 40,
        "45占180的百分之几": 25,
        "三千八百乘两块六": 9880,
    }.items(),
)
def test_sums(ask, question, result):
    assert ask(question).steps[0].observation["result"] == result


def test_the_answer_shows_what_was_understood_and_whether_it_is_exact(ask):
    assert ask("fifteen percent of 80").text == "15% of 80 = 12"
    assert ask("根号2").text == "√2 ≈ 1.414213562"
    assert ask("5 minus negative 2 to the 3rd power").text == "5 - -2 ^ 3 = 13"
    assert ask("what is 2 / 3").text == "2 ÷ 3 ≈ 0.6666666667"
    assert ask("123456789 * 987654321").text.endswith("= 121932631112635269")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("convert 5 miles to kilometres", "5 miles ≈ 8.047 km"),
        ("What is 20 degrees in Fahrenheit?", "20 °C = 68 °F"),
        ("minus forty Fahrenheit in Celsius", "-40 °F = -40 °C"),
        ("How many grams in a pound?", "1 lb ≈ 453.59 g"),
        ("how many seconds are there in three hours", "3 hours = 10800 seconds"),
        ("三斤半是多少克", "3.5斤 = 1750克"),
        ("华氏212度等于多少摄氏度", "212°F = 100°C"),
        ("ten dollars in euros", "I have no exchange rates, so I can't convert between currencies."),
    ],
)
def test_conversions(ask, question, answer):
    assert ask(question).text == answer


def test_a_sum_is_taken_whole_where_the_reader_points_at_a_part():
    text = "What is 12 times 3 plus 4?"
    clause = Clause("call", 0, len(text), "calculate", words={"expression": ((8, 18),)})
    ((start, end),) = bind_sum(Context(text, "en", NOW, None), clause, ()).words["expression"]
    assert text[start:end] == "12 times 3 plus 4"


def test_a_sum_goes_on_from_the_last(chat):
    ask = chat()
    texts = [ask(text).text for text in ("what is 3 minus 7", "times twelve", "divide that by four")]
    assert texts == ["3 - 7 = -4", "(-4) × 12 = -48", "(-48) ÷ 4 = -12"]


@pytest.mark.parametrize(("question", "gloss"), [("What can you do?", ""), ("你能做什么？", "水位（tank")])
def test_abilities_name_the_owners_tools(chat, question, gloss):
    @tool
    def start_pump() -> None:
        """启动水泵。"""

    @tool(read_only=True, keywords=["full", "水位"])
    def tank_level() -> int:
        """Read the tank."""
        return 40

    text = chat(tools=[start_pump, tank_level])(question).text
    assert "start pump" in text and "tank level" in text and gloss in text
    assert ("水泵" in text) == bool(gloss)


@pytest.mark.parametrize("question", ["what is 1/0", "9^9^9^9", "square root of -4", "0 ^ -1", "5 mod 0"])
def test_sums_with_no_answer_say_so(ask, question):
    assert ask(question).status == "no_data"


@pytest.mark.parametrize(
    "question",
    [
        *(
            "What time is sunset?",
            "What time will it rain?",
            "What day is the warmest?",
            "日出几点",
            "明天几点下雨",
            "How long until sunset?",
            "What's the average of the highs and lows?",
        ),
        *(
            "2026-07-26",
            "2 km plus 300 m",
            "How many mm in 3 days?",
            "times twelve",
            "555-1234",
            "What is -5?",
            "Is it over 30 tomorrow?",
            "Add 2 apples",
        ),
        *("__import__('os').getcwd() + 1", "50%", "加拿大天气", "今天几度", "tomorrow", "day"),
    ],
)
def test_other_questions_are_left_alone(ask, question):
    assert {step.tool for step in ask(question).steps}.isdisjoint({"clock", "calculate"})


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
def with_notes(home, chat):
    (folder := home / "notes/house").mkdir(parents=True)
    boiler = (
        "# Boiler\r\n\r\nTo reset it, hold the red button.\r\n\r\n# Bins\r\n- Glass goes out on Friday.\r\n"
    )
    (folder / "Manual.MD").write_text(boiler, encoding="utf-16")
    (folder / "花园.txt").write_text("番茄每两天浇一次水。\n\n月季三月修剪。", encoding="utf-8-sig")
    (folder / "huge.txt").write_text("x" * 2_000_000)
    (folder / ".hidden.md").write_text("The alarm code is 1.")
    (home / "outside.md").write_text("The alarm code is 2.")
    (folder / "link.md").symlink_to(home / "outside.md")
    return chat(settings=box(home, notes="notes"))


def test_notes_are_found_with_their_source(with_notes):
    found = with_notes("What do my notes say about resetting the boiler?")
    assert found.text == "From house/Manual.MD: “To reset it, hold the red button.”"
    assert (
        with_notes("search my notes for glass").steps[0].observation["found"][0]["text"]
        == "Glass goes out on Friday."
    )
    assert with_notes("在笔记里查一下番茄怎么浇水").text == "house/花园.txt 里写着：“番茄每两天浇一次水。”"
    assert "huge.txt" in found.notes[0]


def test_memory_and_the_notes_each_answer_for_the_other(with_notes):
    with_notes("Remember that the spare key is under the flowerpot")
    assert "flowerpot" in with_notes("Search my notes for the spare key").text
    assert "Friday" in with_notes("What did I tell you about glass?").text
    assert with_notes("Research the spare key").text.count("flowerpot") == 1


def test_only_visible_files_inside_the_folder_are_searched(with_notes, home, chat):
    assert with_notes("find the alarm code in my notes").status == "no_data"
    assert chat(settings=box(home, notes="nowhere"))("search my notes for glass").steps[0].error == "NO_NOTES"


def test_a_fact_and_a_note_are_found_by_meaning_in_another_language(model_path, with_notes):
    with_notes("Remember that my daughter is allergic to peanuts")
    assert "peanuts" in with_notes("你还记得我女儿对什么过敏吗").text
    assert "red button" in with_notes("在笔记里查一下按红色按钮重启").text
    assert "peanuts" not in with_notes("Who wrote Ulysses?").text
