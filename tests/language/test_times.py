from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from edge_agent.language.times import day_name, day_period, describe, find_times, now_period, resolve

COPENHAGEN = ZoneInfo("Europe/Copenhagen")
WEDNESDAY = datetime(2026, 7, 22, 9, 20, tzinfo=COPENHAGEN)


def found(question):
    return [question[start:end] for start, end in find_times(question)]


def period_of(text, now=WEDNESDAY, **options):
    [(_, period)] = resolve([text], now, **options)
    return period


def shown(period):
    """Whole days as first..last, anything else as start..end; the year only when it is not 2026."""
    if period is None:
        return None
    if period.kind in ("day", "days") and period.start.hour == period.end.hour == 0:
        days = dict.fromkeys([period.start.date(), period.end.date() - timedelta(days=1)])
        return "..".join(map(str, days)).replace("2026-", "")
    return f"{period.start:%Y-%m-%d %H:%M}..{period.end:%d %H:%M}".replace("2026-", "")


MEANINGS = {
    "07-22": ["today", "Wednesday", "今天", "周三"],
    "07-23": ["tomorrow", "tmrw", "the next day", "明日"],
    "07-24": ["the day after tomorrow", "in 2 days", "Friday 24th", "Fri", "后天", "這週五"],
    "07-25": ["大后天", "三天后", "on sat"],
    "07-27": ["this Monday", "next Monday", "2026-07-27", "27/7", "27.7.2026", "July twenty-seventh"],
    "07-20": ["day before yesterday", "Monday 20 July", "本周一", "两天前"],
    "07-31": ["a week from Friday", "Friday next week", "next Friday", "the last day of July", "下個禮拜五"],
    "08-03": ["Monday in two weeks", "first Monday of August", "下下周一", "下个月3号", "八月的第一个星期一"],
    "08-15": ["the 15th", "the 15th of next month", "15号"],
    "08-13": ["农历初一"],
    "09-25": ["中秋节", "农历八月十五"],
    "11-26": ["Thanksgiving"],
    "12-22": ["冬至"],
    "12-23": ["two days before Christmas"],
    "2027-07-04": ["the 4th of July", "27年7月4日"],
    "08-04..08-23": ["from 4 to 23 next month"],
    "2027-02-05": ["除夕"],
    "2027-02-06": ["明年春节", "正月初一", "Chinese New Year"],
    "2027-03-06": ["惊蛰"],
    "08-14..08-23": ["末伏"],
    "2027-01-09..2027-01-17": ["三九天"],
    "12-26..2027-01-01": ["the week after Christmas"],
    "2027-07-20": ["入伏"],
    "07-22..07-23": ["midweek"],
    "07-23 18:00..23 20:00": ["明天傍晚六七点"],
    "2027-03-28": ["Easter"],
    "2027-05-02": ["Orthodox Easter"],
    "2028-02-29": ["Feb 29"],
    "2038-04-25": ["Easter 2038"],
    "07-22..07-26": ["this week", "rest of the week", "until Sunday", "这周"],
    "07-22..07-24": ["3 day", "within three days", "这几天", "三天内"],
    "07-23..07-25": ["next few days", "the next three days", "未来三天"],
    "07-23..07-24": ["明后天"],
    "07-15..07-21": ["last 7 days", "过去一周"],
    "07-24..07-26": ["from Friday to Sunday", "between Friday and Sunday", "July 24-26", "周五到周日"],
    "07-25..07-26": ["this weekend", "周末", "周末两天"],
    "07-27..07-29": ["下周一到周三", "下周一到三", "Monday to Wednesday next week", "27th to 29th of July"],
    "07-22..07-31": ["end of the month", "this month", "月底"],
    "08-11..08-20": ["mid-August", "8月中旬"],
    "06-01..06-30": ["last month", "上个月"],
    "12-01..2027-02-28": ["next winter", "今年冬天"],
    "07-22 09:00..22 10:00": ["right now", "现在"],
    "07-22 12:20..22 13:20": ["in three hours", "3 hours from now", "三个小时后"],
    "07-22 17:00..22 18:00": ["5pm", "at 5", "5ish", "around five", "at five o'clock", "下午五点"],
    "07-22 17:30..22 18:30": ["half past five", "5.30 pm", "17:30", "at five thirty", "五点半"],
    "07-22 17:45..22 18:45": ["quarter to six"],
    "07-22 09:00..22 12:00": ["两小时内", "before noon", "until noon"],
    "07-22 18:00..23 06:00": ["tonight", "overnight", "今晚"],
    "07-23 02:00..23 03:00": ["tonight at 2", "2 in the morning", "凌晨两点", "半夜两点"],
    "07-23 00:00..23 01:00": ["midnight", "晚上12点"],
    "07-23 00:00..23 12:00": ["before noon tomorrow", "明天12点之前"],
    "07-23 09:00..23 10:00": ["this time tomorrow", "tomorrow morning at 9", "明早九点"],
    "07-23 15:00..23 17:00": ["3-5pm tomorrow", "between 3 and 5 tomorrow afternoon", "明天下午三点到五点"],
    "07-24 18:00..26 12:00": ["Friday evening to Sunday morning", "周五晚上到周日上午"],
    "07-31 12:00..31 18:00": ["Friday afternoon next week", "下周五下午"],
    None: ["Feb 30", "31/31", "25:00", "2月30日", "Tuesday 24 July", "fifth Monday of July"],
}


@pytest.mark.parametrize(("text", "wanted"), [(t, w) for w, texts in MEANINGS.items() for t in texts])
def test_an_expression_is_found_whole_and_resolved(text, wanted):
    assert found(f"{text}会下雨吗" if not text.isascii() else f"Will it rain {text}?") == [text]
    assert shown(period_of(text)) == wanted


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("today or tomorrow", ["today", "tomorrow"]),
        ("今天和明天哪天热", ["今天", "明天"]),
        ("What's today's high?", ["today"]),
        ("Will it be around 20 tomorrow?", ["tomorrow"]),
        ("Rain around 3:45 pm?", ["around 3:45 pm"]),
        ("Any sun next week?", ["next week"]),
        ("When is sunset tomorrow?", ["tomorrow"]),
        ("Is it wet in May?", ["in May"]),
        ("查一下周三的天气", ["周三"]),
        ("周一下雨吗", ["周一"]),
        ("这周天气", ["这周"]),
        ("下周三亚天气", ["下周"]),
        ("明天会冷一点吗", ["明天"]),
        ("明天有大雪吗", ["明天"]),
    ],
)
def test_only_the_time_words_are_found(question, wanted):
    assert found(question) == wanted


@pytest.mark.parametrize(
    "question",
    [
        *("May I go out?", "It may rain", "I sat in the sun", "Wait a second", "Is it below 40?"),
        *("Weather in March, England", "Christmas Island", "Will snow fall?", "at 20 degrees"),
        *("at 12.5, 13.4", "Good morning", "my current location", "昆明天气", "查一下", "多穿一点", "几度"),
    ],
)
def test_other_words_are_left_alone(question):
    assert found(question) == []


@pytest.mark.parametrize(
    ("texts", "wanted"),
    [
        (["tomorrow", "5pm"], [("tomorrow 5pm", "07-23 17:00..23 18:00")]),
        (["morning", "Friday"], [("morning Friday", "07-24 06:00..24 12:00")]),
        (["today", "next week"], [("today", "07-22"), ("next week", "07-27..08-02")]),
        (["today, tomorrow"], [("today", "07-22"), ("tomorrow", "07-23")]),
        (["today or blursday"], [("today", "07-22"), ("blursday", None)]),
        (["for tomorow's"], [("for tomorow's", "07-23")]),
        (["next wendesday"], [("next wendesday", "07-29")]),
        (["中秋那天的"], [("中秋那天的", "09-25")]),
        (["明天上午和下午"], [("明天上午", "07-23 06:00..23 12:00"), ("下午", "07-23 12:00..23 18:00")]),
        (["下周一", "周五"], [("下周一", "07-27"), ("周五", "07-31")]),
        (["the third blue moon"], [("the third blue moon", None)]),
        (["in 99999999 years"], [("in 99999999 years", None)]),
        (["today " * 50], [(("today " * 50).strip(), None)]),
        (["late tonight at 25:00 8pm"], [("late tonight at 25:00", None), ("8pm", None)]),
        (["", " "], []),
    ],
)
def test_pieces_merge_and_separate_times_do_not(texts, wanted):
    assert [(words, shown(period)) for words, period in resolve(texts, WEDNESDAY)] == wanted


@pytest.mark.parametrize(
    ("text", "country", "wanted"),
    [
        ("9/8", "US", "09-08"),
        ("9/8", "GB", "08-09"),
        ("9/8", "", "08-09"),
        ("8/9", "", "08-09"),
        ("Thanksgiving", "CA", "10-12"),
        ("summer", "AU", "12-01..2027-02-28"),
    ],
)
def test_the_country_settles_dates_holidays_and_seasons(text, country, wanted):
    assert shown(period_of(text, country=country)) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("Friday", "07-17"), ("the 25th", "06-25"), ("Christmas", "2025-12-25"), ("this week", "07-20..07-22")],
)
def test_the_past_tense_looks_back(text, wanted):
    assert shown(period_of(text, past=True)) == wanted


def test_tonight_in_the_small_hours_is_the_night_we_are_in():
    period = period_of("tonight", WEDNESDAY.replace(hour=2))
    assert shown(period) == "07-22 00:00..22 06:00"
    assert period.valid_until == WEDNESDAY.replace(hour=5, minute=0)


def test_the_weekend_moves_on_on_sunday_evening():
    sunday = WEDNESDAY.replace(day=26)
    assert shown(period_of("this weekend", sunday)) == "07-26"
    assert shown(period_of("this weekend", sunday.replace(hour=19))) == "08-01..08-02"


def test_clock_changes_and_half_hour_zones():
    saturday = datetime(2026, 3, 28, 23, 0, tzinfo=COPENHAGEN)
    sunday = period_of("tomorrow", saturday)
    assert sunday.end.timestamp() - sunday.start.timestamp() == 23 * 3600
    assert period_of("in 4 hours", saturday).start.isoformat() == "2026-03-29T04:00:00+02:00"
    assert period_of("2:30am", saturday).start.isoformat() == "2026-03-29T03:30:00+02:00"
    delhi = WEDNESDAY.replace(tzinfo=ZoneInfo("Asia/Kolkata"))
    assert period_of("5pm", delhi).start.isoformat() == "2026-07-22T17:00:00+05:30"


@pytest.mark.parametrize(
    ("text", "until"),
    [("tomorrow", "23 00:00"), ("now", "22 10:00"), ("5pm", "22 18:00"), ("in an hour", "22 09:21")],
)
def test_a_period_is_valid_until_its_words_mean_another(text, until):
    assert f"{period_of(text).valid_until:%d %H:%M}" == until


@pytest.mark.parametrize(
    ("text", "english", "chinese"),
    [
        ("now", "right now (Wed 22 Jul, 09:20)", "现在（7月22日 09:20）"),
        ("tomorrow", "tomorrow (Thu 23 Jul)", "明天（7月23日，周四）"),
        ("Saturday", "on Saturday (25 Jul)", "周六（7月25日）"),
        ("afternoon", "this afternoon (Wed 22 Jul)", "今天下午（7月22日，周三）"),
        ("tonight", "tonight (Wed 22 Jul)", "今天晚上（7月22日，周三）"),
        ("5pm tomorrow", "at 17:00 tomorrow (Thu 23 Jul)", "明天17:00（7月23日，周四）"),
        ("weekend", "this weekend (25–26 Jul)", "本周末（7月25日至26日）"),
        ("next week", "next week (27 Jul – 2 Aug)", "下周（7月27日至8月2日）"),
        ("1 March", "on Mon 1 Mar 2027", "2027年3月1日（周一）"),
    ],
)
def test_a_description_always_has_the_date(text, english, chinese):
    period = period_of(text)
    assert (describe(period, WEDNESDAY, "en"), describe(period, WEDNESDAY, "zh")) == (english, chinese)


def test_short_names_and_default_periods():
    days = [date(2026, 7, day) for day in (23, 25, 31)]
    assert [day_name(day, WEDNESDAY.date(), "en") for day in days] == ["tomorrow", "Sat 25 Jul", "Fri 31 Jul"]
    assert [day_name(day, WEDNESDAY.date(), "zh") for day in days] == ["明天", "周六", "7月31日"]
    assert now_period(WEDNESDAY) == period_of("now")
    assert day_period(WEDNESDAY, 1) == period_of("tomorrow")


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("巴黎明天天气", ["明天"]),
        ("明天黎明冷吗", ["明天黎明"]),
        ("how cold was it last week", ["last week"]),
        ("the coldest night this week", ["this week"]),
    ],
)
def test_neighbouring_words_neither_lend_to_a_time_nor_hide_it(question, wanted):
    assert [question[start:end] for start, end in find_times(question)] == wanted


@pytest.mark.parametrize("days", [["明天", "后天"], ["周六", "周日"]])
def test_two_days_named_apart_stay_two(days):
    assert [(words, period.kind) for words, period in resolve(days, WEDNESDAY)] == [
        (day, "day") for day in days
    ]


def sun(day, event):
    return datetime.combine(day, time(7, 40) if event == "sunrise" else time(16, 10), COPENHAGEN)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        *((text, "07-22 18:00..23 08:00") for text in ("tonight", "overnight", "一宿")),
        *((text, "07-25 18:00..26 08:00") for text in ("Saturday night into Sunday", "礼拜六那一宿")),
        *((text, "07-22 09:00..22 17:00") for text in ("till dark", "before sunset", "天黑前")),
        ("after dark", "07-22 16:00..23 08:00"),
        ("at dawn tomorrow", "07-23 07:00..23 08:00"),
        ("the small hours tonight", "07-23 00:00..23 06:00"),
        ("tomorrow arvo", "07-23 12:00..23 18:00"),
    ],
)
def test_nights_and_dusks_follow_the_sun(text, wanted):
    assert shown(period_of(text, sun=sun)) == wanted


def test_a_night_that_ends_at_sunrise_keeps_its_name_and_has_a_fallback():
    assert describe(period_of("tonight", sun=sun), WEDNESDAY, "en") == "tonight (Wed 22 Jul)"
    assert shown(period_of("tonight", sun=lambda *_: None)) == "07-22 18:00..23 06:00"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("tomorrow at 9am EDT", "07-23 15:00..23 16:00"),
        ("Friday 12:00 UTC+8", "07-24 06:00..24 07:00"),
        ("an hour before 3pm", "07-22 14:00..22 15:00"),
        ("three hours before midnight tonight", "07-22 21:00..22 22:00"),
        ("3 hours before", "07-22 06:20..22 07:20"),
        ("before Tuesday", "07-22..07-27"),
        ("Friday onwards", "07-24..07-30"),
        ("two Sundays from now", "08-02"),
        ("after eleven tonight", "07-22 23:00..23 06:00"),
        ("Easter Monday", "2027-03-29"),
    ],
)
def test_zones_offsets_and_open_spans(text, wanted):
    assert found(f"Will it rain {text}?") == [text]
    assert shown(period_of(text)) == wanted


def test_noon_that_has_passed_is_not_midnight():
    assert shown(period_of("today at 12:00", WEDNESDAY.replace(hour=15))) == "07-22 12:00..22 13:00"


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("from 6 to 8 am from Monday to Wednesday", ["Mon 06", "Tue 06", "Wed 06"]),
        ("at 5pm every day from Thursday to Saturday", ["Thu 17", "Fri 17", "Sat 17"]),
        ("Friday and Sunday at 7am", ["Fri 07", "Sun 07"]),
        ("周四周六下午三点", ["Thu 15", "Sat 15"]),
        ("today or tomorrow morning", ["Wed 00", "Thu 06"]),
    ],
)
def test_the_same_hours_on_each_day(question, wanted):
    assert [f"{period.start:%a %H}" for _, period in resolve(found(question), WEDNESDAY)] == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("the day after", "07-26"),
        ("第二天", "07-26"),
        ("then", "07-25"),
        ("in the evening", "07-25 18:00..26 00:00"),
    ],
)
def test_a_follow_up_counts_from_the_day_last_spoken_of(text, wanted):
    assert shown(period_of(text, anchor=date(2026, 7, 25))) == wanted


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("rain for the summer fair on Friday?", ["Friday"]),
        ("周五开上半年总结会下雨吗", ["周五"]),
        ("What is summer weather like?", ["summer"]),
        ("Will it rain on my birthday?", ["my birthday"]),
        ("八点多少度", ["八点"]),
    ],
)
def test_a_season_in_the_name_of_an_event_is_no_time(question, wanted):
    assert found(question) == wanted


def test_an_age_is_no_time():
    assert find_times("my five-year-old wants to go out") == []
