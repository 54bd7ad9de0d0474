import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.language import LANGUAGES
from edge_agent.language.marking import mark, mark_value
from edge_agent.language.marks import Moment, Quantity, Recurrence
from edge_agent.language.numerals import find_numerals
from edge_agent.language.wording import word_recurrence

NOW = datetime(2026, 10, 24, 23, 30, tzinfo=ZoneInfo("Europe/Copenhagen"))
WORDS = """every other day weekday Mondays month morning sunset at on for in by to from until and a half
quarter past before after minus point one two twenty hundred million third times hour minutes litres degrees
pound below no not 0 1 6 12 30 2027 1e99 99999999999 $ % - + . , : / ? EDT İ
每 周 天 月 号 点 半 到 就 不 零 一 三 十 百 万 分之 度 块 第 次 日落 前 后 晚""".split()  # noqa: SIM905
SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905

texts = st.builds(str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(WORDS), max_size=8))
quick = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def in_english(number):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            count, rest = divmod(number, size)
            joint = " and " if rest < 100 else " "
            return f"{in_english(count)} {name}" + (joint + in_english(rest) if rest else "")
    if number < 20:
        return SMALL[number]
    return TENS[number // 10] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def in_chinese(number):
    for size, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= size:
            count, rest = divmod(number, size)
            joint = "零" if rest < size // 10 else ""
            return in_chinese(count) + name + (joint + in_chinese(rest) if rest else "")
    return "零一二三四五六七八九"[number]


@quick
@given(st.integers(0, 10**9 - 1) | st.integers(0, 20000))
def test_a_number_spelt_out_reads_back(number):
    for text in (in_english(number), in_chinese(number), f"{number:,}"):
        assert [numeral.value for numeral in find_numerals(text)] == [number]


@quick
@given(st.integers(1, 99), st.sampled_from(["", " tonight", " at 6", " for an hour", " in the morning"]))
def test_a_spoken_sign_is_never_lost(number, rest):
    marks = mark(f"set it to minus {in_english(number)}{rest}", NOW)
    at_number = [one.value for one in marks if one.start < len(f"set it to minus {in_english(number)}")]
    assert at_number == [Quantity(-number)]


@quick
@given(texts | st.text(max_size=40), st.sampled_from([mark, mark_value]))
def test_any_text_gives_sound_marks(text, marker):
    marks = marker(text, NOW)
    assert [one.start for one in marks] == sorted(one.start for one in marks)
    for one in marks:
        assert 0 <= one.start < one.end <= len(text)
        if isinstance(one.value, Moment):
            assert one.value.at.tzinfo is NOW.tzinfo
        if isinstance(one.value, Recurrence):
            assert all(word_recurrence(one.value, language) for language in LANGUAGES)


@pytest.mark.parametrize("piece", ["5 kg ", "two thirty ", "十", "每周一三五", "at 6 and ", "not, "])
def test_the_work_grows_in_step_with_the_text(piece):
    def calls(count):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            mark(piece * count, NOW)
        finally:
            sys.setprofile(None)
        return len(events)

    mark(piece, NOW)
    assert calls(240) < 3.6 * calls(80)
