from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.language.times import describe, find_times, resolve

WORDS = """next last this the of in at from to until after before between and half past quarter a first
31st day week weekend month year hours minutes ago later tomorrow tonight Friday sat May
February Easter winter end early morning night noon midnight pm ish now rest since for
0 1 5 12 24 31 2027 99999999 twenty five hundred : / - . , ² ٣
下 上 个 周 天 月 号 年 点 半 到 后 前 内 初 闰 第 一 三 十 廿 百 零
明天 今晚 凌晨 未来 最近 农历 底""".split()  # noqa: SIM905
ZONES = ["Europe/Copenhagen", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu"]

phrases = st.builds(str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(WORDS), max_size=7))
moments = st.builds(
    lambda minutes, zone: (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)).astimezone(
        ZoneInfo(zone)
    ),
    st.integers(0, 365 * 24 * 60),
    st.sampled_from(ZONES),
)
quick = settings(derandomize=True, deadline=None, max_examples=400, database=None)


@quick
@given(phrases | st.text(max_size=60))
def test_spans_are_ordered_and_inside_the_text(text):
    edges = [0, *(edge for span in find_times(text) for edge in span), len(text)]
    assert edges == sorted(edges)


@quick
@given(st.lists(phrases | st.text(max_size=20), max_size=3), moments, st.booleans())
def test_any_words_give_a_sound_period_or_none(texts, now, past):
    spans = [text[start:end] for text in texts for start, end in find_times(text)]
    for _, period in resolve(texts, now, past=past) + resolve(spans, now, past=past):
        if period:
            assert period.start.timestamp() < period.end.timestamp()
            assert period.start.tzinfo is period.end.tzinfo is now.tzinfo
            assert now.timestamp() < period.valid_until.timestamp() <= now.timestamp() + 25 * 3600
            assert all(str(period.start.day) in describe(period, now, language) for language in ("en", "zh"))


def test_a_question_made_only_of_time_words_is_still_read():
    for piece in ("monday to ", "1 day and ", "5 - ", "十", "下午三点到"):
        assert all(end - start < 200 for start, end in find_times(piece * (2000 // len(piece))))
