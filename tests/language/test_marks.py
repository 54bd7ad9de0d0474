from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from edge_agent.language.marking import mark, mark_value
from edge_agent.language.marks import Duration, Moment, Quantity, Recurrence

SUNDAY = datetime(2026, 7, 26, 9, tzinfo=ZoneInfo("Europe/Copenhagen"))


def each(table):
    return [(text, wanted) for wanted, texts in table.items() for text in texts]


def values(text, kind, now=SUNDAY):
    return [one.value for one in mark(text, now) if isinstance(one.value, kind)]


def whole(text, kind, now=SUNDAY):
    """The first value of its kind that takes all of the text."""
    marks = mark(text, now)
    return next(m.value for m in marks if (m.start, m.end) == (0, len(text)) and isinstance(m.value, kind))


def stretches(text, kind):
    return [text[one.start : one.end] for one in mark(text, SUNDAY) if isinstance(one.value, kind)]


QUANTITIES = {
    (-18, None): ["minus eighteen", "-18", "−18", "negative 18", "负十八"],
    (-18, "degree"): ["18 below", "eighteen degrees below zero", "零下十八度"],
    (-0.5, "celsius"): ["minus point five celsius", "-0.5°C", "零下零点五摄氏度"],
    (2.5, "litre"): ["two and a half litres", "two litres and a half", "2.5l", "2 1/2 litres", "两升半"],
    (0.5, "inch"): ["half an inch", "1/2 inch"],
    (1.5, "degree"): ["a degree and a half", "一度半", "一点五度"],
    (35000, None): ["三万五", "3万5千", "35k", "35,000", "thirty-five thousand"],
    (12000, None): ["1万2", "一萬二", "1.2万"],
    (105, None): ["a hundred and five", "一百零五", "one oh five", "一零五"],
    (150, None): ["one fifty", "一百五", "一百五十个"],
    (2500000, None): ["2.5 million", "two and a half million", "两百五十万"],
    (6, None): ["half a dozen"],
    (1.5, None): ["a bag and a half", "一箱半"],
    (15000, None): ["fifteen k"],
    (15, "percent"): ["15%", "fifteen per cent", "百分之十五", "一成五"],
    (75, "percent"): ["three quarters", "四分之三"],
    (1200.5, "dollar"): ["$1,200.50"],
    (6.4, "pound_sterling"): ["six pound forty", "£6.40"],
    (3.5, "yuan"): ["三块五", "¥3.5"],
    (3.5, "kilometre"): ["3.5千米", "3 km 500 m"],
    (5.5, "foot"): ["five foot six"],
    (5, "beaufort"): ["force five"],
    (10, "ms"): ["每秒十米", "10 m/s"],
    (70, "minute"): ["for an hour and ten minutes", "in 70 minutes"],
}


@pytest.mark.parametrize(("text", "wanted"), each(QUANTITIES))
def test_a_quantity_is_one_value(text, wanted):
    assert whole(text, Quantity) == Quantity(*wanted)


@pytest.mark.parametrize("text", ["the third", "3rd", "number three", "#3", "第三", "三号"])
def test_a_number_that_picks_something_out_is_an_ordinal(text):
    assert values(text, Quantity) == [Quantity(3, is_ordinal=True)]


@pytest.mark.parametrize(
    "text",
    [
        *("open the west one", "which one is on", "wait a second", "first shut the gate", "at once"),
        *("order ORD-1042", "room 12b", "shelf A12", "ring 555-0134", "host 10.0.0.7", "switch it off now"),
        *(
            "开一下",
            "暖和一点",
            "一起关了",
            "三文鱼解冻",
            "十分感谢",
            "设一个闹钟",
            "统一关灯",
            "night light on",
        ),
    ],
)
def test_words_that_only_look_like_numbers_or_times_get_no_value(text):
    assert values(text, Quantity | Duration | Moment | Recurrence) == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("water bed one", [1]),
        ("open the zone one valve", [1]),
        ("beds 2-4", [2, 4]),
        ("freezer to - 18", [-18]),
        ("bin four's fan", [4]),
        ("加两三勺", [2, 3]),
        ("周五升温到二十度", [20]),
    ],
)
def test_numbers_are_told_from_their_neighbours(text, wanted):
    assert [quantity.number for quantity in values(text, Quantity)] == wanted


DURATIONS = {
    5400: ["an hour and a half", "for 90 mins", "1h30", "one hour thirty", "一个半小时", "一小时三十分钟"],
    4200: ["一个钟头零十分"],
    2700: ["three quarters of an hour", "三刻钟"],
    1800: ["half an hour", "半个钟头"],
    90: ["a minute and a half", "90s", "一分半", "1分30秒"],
    7200: ["for a couple of hours", "for the next two hours", "俩小时"],
    9 * 3600: ["until 6pm", "till six"],
    4 * 86400 + 15 * 3600: ["until Friday"],
    5 * 86400 + 15 * 3600: ["through Friday"],
}


@pytest.mark.parametrize(("text", "seconds"), each(DURATIONS))
def test_a_duration_is_one_value(text, seconds):
    assert whole(text, Duration).length == timedelta(seconds=seconds)


MOMENTS = {
    "2026-07-26 19:45": ["quarter to eight", "at 7:45 pm", "晚上七点三刻", "a quarter of an hour before 8pm"],
    "2026-07-26 10:30": ["十点半", "half past ten", "in an hour and a half", "一个半小时后"],
    "2026-07-26 14:30": ["two thirty", "at 2.30", "下午两点半"],
    "2026-07-27 06:30": ["at 0630", "tomorrow at half six", "明早六点半", "6:30am"],
    "2026-07-27 15:00": ["tomorrow at 9am EDT", "北京时间明天晚上九点"],
    "2026-07-26 21:00": ["at nine"],
    "2026-08-02 08:00": ["Sunday at 8am"],
    "2026-11-02 05:00": ["十一月二号早上"],
    "2026-08-07 00:00": ["on Friday week", "on Friday after next", "下下周五"],
    "2027-01-05 00:00": ["5 January", "on the fifth of January", "一月五号", "5/1"],
}


@pytest.mark.parametrize(("text", "wanted"), each(MOMENTS))
def test_a_moment_is_the_next_one(text, wanted):
    assert f"{whole(text, Moment).at:%Y-%m-%d %H:%M}" == wanted


def test_a_date_looks_back_only_in_a_clause_about_the_past():
    def years(text):
        return [moment.day.year for moment in values(text, Moment)]

    assert years("how much did we sell on 5 January") == [2026]
    assert years("it was cancelled, so book 5 January") == [2027]
    assert mark("5 January", SUNDAY, past=True)[0].value.day == date(2026, 1, 5)


def test_the_time_zone_settles_the_order_of_a_date():
    assert whole("9/8", Moment).day == date(2026, 8, 9)
    assert whole("9/8", Moment, SUNDAY.astimezone(ZoneInfo("America/Chicago"))).day == date(2026, 9, 8)


def test_a_moment_says_what_its_words_leave_open():
    seven, tonight = whole("at 7", Moment), whole("tonight", Moment)
    assert (seven.is_ambiguous, seven.clock, seven.at.hour, seven.day) == (True, time(7), 19, None)
    assert not whole("at 7 in the evening", Moment).is_ambiguous
    assert (tonight.clock, tonight.at.hour, tonight.end.hour) == (None, 18, 6)


@pytest.mark.parametrize("text", ["half an hour before sunset", "日落前半小时"])
def test_an_offset_from_the_sun(text):
    moment = whole(text, Moment)
    assert (moment.sun, moment.offset) == ("sunset", timedelta(minutes=-30))


@pytest.mark.parametrize("text", ["after sunset", "after dark", "日落后"])
def test_a_stretch_that_begins_with_the_sun_says_so(text):
    assert whole(text, Moment).sun == "sunset"


def test_elapsed_time_crosses_a_clock_change():
    night = datetime(2026, 3, 29, 1, tzinfo=SUNDAY.tzinfo)
    assert whole("in two hours", Moment, night).at.hour == 4


RULES = {
    "DAILY;BYHOUR=6;BYMINUTE=0": [
        "at six every morning",
        "every day at 6am",
        "每天早上六点",
        "daily at 06:00",
    ],
    "DAILY;BYHOUR=21;BYMINUTE=30": ["每晚九点半", "nine thirty every night"],
    "DAILY;BYHOUR=7,19;BYMINUTE=0": ["at 7am and 7pm every day"],
    "DAILY;INTERVAL=2": ["every other day", "每两天", "every other morning"],
    "WEEKLY;BYDAY=MO,WE,FR": ["每周一三五", "every Mon, Wed and Fri", "on Mondays, Wednesdays and Fridays"],
    "WEEKLY;BYDAY=MO;BYHOUR=15;BYMINUTE=0": ["每周一下午三点", "Mondays at 3pm"],
    "WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=7;BYMINUTE=0": [
        *("weekdays at 7am", "at 7am on Monday to Friday", "工作日早上七点", "周一到周五早上七点"),
        "every day except weekends at 7am",
    ],
    "HOURLY;INTERVAL=8": ["every eight hours", "three times a day", "每隔八个小时"],
    "MINUTELY;INTERVAL=30;BYHOUR=9,10": ["every half hour between 9am and 11am"],
    "MONTHLY;BYMONTHDAY=1": ["on the first of every month", "每月1号"],
    "MONTHLY;BYDAY=-1FR": ["the last Friday of every month"],
    "YEARLY;BYMONTH=5;BYMONTHDAY=5": ["every year on 5 May"],
}


@pytest.mark.parametrize(("text", "rule"), each(RULES))
def test_a_recurrence_is_one_rule(text, rule):
    found = whole(text, Recurrence).rule
    assert found == f"FREQ={rule}"
    assert rrulestr(found, dtstart=SUNDAY).after(SUNDAY)


def test_a_recurrence_keeps_the_sun_and_the_part_of_the_day():
    assert whole("every morning", Recurrence) == Recurrence("FREQ=DAILY", part=(6, 12))
    wanted = Recurrence("FREQ=DAILY", "sunrise", timedelta(minutes=20))
    assert whole("20 minutes after sunrise every day", Recurrence) == wanted


@pytest.mark.parametrize(
    ("text", "number"), [("two thirty", 230), ("三点五", 3.5), ("at 6", 6), ("3/4", 0.75)]
)
def test_words_of_two_kinds_get_both(text, number):
    assert values(text, Moment)
    assert number in [quantity.number for quantity in values(text, Quantity)]


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("water bed 2 in the morning", "in the morning"),
        ("heat to 20 tonight", "tonight"),
        ("set it to minus 2 tonight", "tonight"),
        ("heat to twenty five tonight", "tonight"),
        ("suite at twenty tomorrow at two", "tomorrow at two"),
        ("turn it on tomorrow", "tomorrow"),
        ("六点三号泵开", "六点"),
        ("日落时关鸡舍", "日落时"),
        ("八点半提醒我", "八点半"),
        ("一点五十把奶温上", "一点五十"),
    ],
)
def test_a_time_beside_an_argument_has_a_mark_of_its_own(text, rest):
    assert rest in stretches(text, Moment)


def test_in_advance_is_not_the_past():
    assert stretches("提前三天提醒我", Moment | Duration) == ["三天"]


def test_a_range_is_a_start_and_a_length_side_by_side():
    assert stretches("from 6pm to 8pm", Moment | Duration) == ["from 6pm", "to 8pm", "8pm"]
    assert stretches("every day from 6pm to 8pm", Recurrence | Duration) == ["every day", "from 6pm to 8pm"]
    assert stretches("风扇开到下午六点", Duration) == ["到下午六点"]


@pytest.mark.parametrize("text", ["on 30 February", "every 2nd Tuesday", "每周三次"])
def test_a_time_that_cannot_be_read_is_not_dropped(text):
    assert "later" in values(text, str)


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("that one", Quantity(1)),
        ("a bag", Quantity(1)),
        ("max", Quantity(100, "percent")),
        ("freezing", Quantity(0, "celsius")),
        ("three dry days", Duration(timedelta(days=3))),
        ("five frost-free nights", Duration(timedelta(days=5))),
    ],
)
def test_words_that_a_reader_picked_are_read_loosely(words, wanted):
    assert wanted in [one.value for one in mark_value(words, SUNDAY)]


CUES = {
    "negation": [
        "don't start it",
        "never open that",
        "leave it alone",
        "别开水泵",
        "这个别关",
        "一区别浇水",
        "先不断电",
        "不要关",
    ],
    "condition": ["unless it rains, water", "如果下雨就关窗", "下雨就关窗", "等水烧开"],
    "correction": ["bed 2, no sorry, bed 4", "bed 2, I mean 4", "Start it. No.", "三号，不对，四号"],
    "reported": ["tell Tom to stop the pump", "she said open it", "他说把灯关了"],
    "question": ["is the pump on", "pump on?", "热不热", "门关了没", "灯开着吗", "需要不需要浇水"],
    "relative": ["up by two degrees", "raise it by one", "3 degrees warmer", "knock 10% off", "调高两度"],
    "later": ["open it afterwards", "待会开灯", "日落关门"],
    "exception": ["all except the porch", "除了门厅都关"],
    "past": ["the gate was open", "刚才开了"],
}


@pytest.mark.parametrize(("text", "cue"), each(CUES))
def test_a_cue_is_found_alone(text, cue):
    assert set(values(text, str)) == {cue}


@pytest.mark.parametrize(
    "text",
    [
        *("could you start the pump?", "why don't you open it?", "don't forget to lock up", "sorry, shut it"),
        *("turn it up to 22 degrees", "add two litres", "shut it if you can", "once a day", "half past six"),
        *("tell me the level", "put down two lambs", "能不能把灯关了？", "帮我开灯好吗", "别忘了关窗"),
        *("开一半就行", "把别的灯打开", "加两升水", "六点就开"),
    ],
)
def test_plain_orders_hold_no_cue(text):
    assert values(text, str) == []
