"""Each kind of job from the request to the inbox, on a plain day and across both changes of the clocks."""

from datetime import datetime, timedelta

import pytest

NOTHING = ([], [])
EVES = pytest.mark.parametrize(
    ("eve", "day", "before", "after"),
    [
        ("2026-07-25", "2026-07-26", "+02:00", "+02:00"),
        ("2026-03-28", "2026-03-29", "+01:00", "+02:00"),
        ("2026-10-24", "2026-10-25", "+02:00", "+01:00"),
    ],
    ids=["summer", "spring", "autumn"],
)


def later(iso, **length):
    return (datetime.fromisoformat(iso) + timedelta(**length)).isoformat()


def fires_once(owner, due):
    assert owner.run(later(due, seconds=-1)) == NOTHING
    outcome = owner.run(due)
    assert owner.run(due) == NOTHING
    return outcome


@EVES
@pytest.mark.parametrize("text", ["Set a timer for ten minutes", "计时十分钟"])
def test_a_timer_counts_time_that_passes(owner, text, eve, day, before, after):
    due = owner.set(text, f"{day}T00:55+00:00")  # The clocks change at 01:00 UTC.
    assert datetime.fromisoformat(due) == datetime.fromisoformat(f"{day}T01:05+00:00")
    assert due.endswith(after) and not owner.inbox()
    _, (message,) = fires_once(owner, due)
    assert message in ("Time is up.", "时间到了。") and not owner.jobs()


@EVES
@pytest.mark.parametrize(
    ("text", "says"),
    [("Remind me at 7 am to take the bins out", "take the bins out"), ("七点提醒我倒垃圾", "倒垃圾")],
)
def test_a_reminder_keeps_to_the_home_s_clock(owner, text, says, eve, day, before, after):
    assert (due := owner.set(text, f"{eve}T21:00{before}")) == f"{day}T07:00{after}"
    assert says in fires_once(owner, due)[1][0]


@EVES
def test_later_by_the_sun_and_by_a_length(owner, eve, day, before, after):
    sunset = {"07-26": "21:3", "03-29": "19:5", "10-25": "16:5"}[day[5:]]
    due = owner.set("Close the coop at sunset", f"{eve}T23:30{before}")
    assert due.startswith(f"{day}T{sunset}") and due.endswith(after) and not owner.changes()
    assert fires_once(owner, due)[0] == ["coop"]
    owner.set("两小时后关鸡舍", now := f"{day}T01:30{before}")
    assert fires_once(owner, later(now, hours=2))[0] == ["coop"]


@EVES
@pytest.mark.parametrize("text", ["Run the pump for 20 minutes", "打开水泵二十分钟"])
def test_for_a_while_is_on_now_and_off_then(owner, text, eve, day, before, after):
    owner.set(text, now := f"{day}T00:50+00:00")
    assert owner.changes() == ["pump on"]
    assert fires_once(owner, later(now, minutes=20))[0] == ["pump off"]


def test_without_an_opposite_nothing_changes(owner):
    answer = owner.ask("Close the coop for 20 minutes")
    assert answer["status"] != "answered" and not answer["scheduled"]
    assert not owner.changes() and not owner.jobs()


@EVES
def test_a_repeating_change_settles_its_condition_each_time(owner, eve, day, before, after):
    owner.forecast(f"{eve}T00:00{before}", days=4, wet=range(38, 42))
    due = owner.set("Water bed 2 at six every morning unless it rained", f"{eve}T09:00{before}")
    assert due == f"{day}T06:00{after}"
    assert fires_once(owner, due)[0] == ["bed 2"]
    changes, (message,) = fires_once(owner, later(due, days=1))
    assert not changes and "skipped" in message
    assert fires_once(owner, later(due, days=2))[0] == ["bed 2"]


@EVES
@pytest.mark.parametrize("text", ["Give me the forecast every morning at 7", "每天早上七点告诉我天气预报"])
def test_a_briefing_is_about_its_own_day(owner, text, eve, day, before, after):
    owner.forecast(f"{eve}T00:00{before}", cold=range(28, 34), low_c=4)
    due = owner.set(text, f"{eve}T09:00{before}")
    assert due == f"{day}T07:00{after}"
    _, (message,) = fires_once(owner, due)
    assert day[-2:] in message and "9" in message
    assert owner.upcoming() == [f"{later(due, days=1)[:10]}T07:00{after}"]


@EVES
def test_a_watch_tells_of_the_night_s_frost(owner, eve, day, before, after):
    owner.forecast(f"{eve}T00:00{before}", cold=range(28, 31))
    owner.set("Warn me whenever frost is coming", now := f"{eve}T12:00{before}")
    _, (message,) = owner.run(now)
    assert "-2" in message
    assert owner.run(f"{day}T04:30{after}") == NOTHING


@EVES
def test_managing(owner, eve, day, before, after):
    now = f"{eve}T23:00{before}"
    owner.set("Water bed 2 at six every morning", now)
    owner.set("Set a timer for five hours", now)
    assert "06:00" in owner.ask("What have I got scheduled?", now)["text"]
    assert "1 hour 30 minutes left" in owner.ask("How long is left?", later(now, hours=3.5))["text"]
    assert "Cancelled" in owner.ask("Cancel the watering", now)["text"]
    assert owner.run(f"{day}T06:00{after}")[0] == [] and not owner.jobs()


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2026-03-28T09:00+01:00", ["2026-03-29T03:30+02:00", "2026-03-30T02:30+02:00"]),
        ("2026-10-24T09:00+02:00", ["2026-10-25T02:30+02:00", "2026-10-26T02:30+01:00"]),
    ],
)
def test_an_hour_that_is_skipped_or_repeated_comes_once(owner, start, expected):
    assert owner.set("Water bed 1 every day at 2:30 am", start) == expected[0]
    assert owner.run(expected[0])[0] == ["bed 1"]
    assert owner.run(later(expected[0], hours=1)) == NOTHING
    assert owner.upcoming() == expected[1:]


def test_hours_apart_are_hours_that_pass(owner):
    owner.run(owner.set("Remind me every two hours to drink", "2026-10-24T23:30+02:00"))
    assert owner.upcoming() == ["2026-10-25T02:30+01:00"]


def test_a_box_in_another_zone_follows_the_home(owner):
    assert owner.set("Remind me tomorrow at 7 am to go", "2026-07-26T22:30+00:00") == "2026-07-28T07:00+02:00"


def test_a_bed_s_number_is_no_date(owner):
    assert owner.set("每天早上六点给二号菜畦浇水") == "2026-07-27T06:00+02:00"
    assert owner.run("2026-07-27T06:00+02:00")[0] == ["bed 2"]


def test_the_sun_is_computed_for_each_day(owner):
    first = owner.set("Close the coop every day at sunset", "2026-09-20T09:00+02:00")
    owner.run(first)
    gap = datetime.fromisoformat(owner.upcoming()[0]) - datetime.fromisoformat(first)
    assert timedelta(minutes=2) <= timedelta(days=1) - gap <= timedelta(minutes=3)


def test_each_repeat_of_a_lasting_change_gets_its_own_ending(owner):
    due = owner.set("Run the pump for ten minutes every day at 6 pm")
    for days in range(2):
        assert owner.run(later(due, days=days, minutes=4))[0] == ["pump on"]
        assert fires_once(owner, later(due, days=days, minutes=14))[0] == ["pump off"]


def test_until_holds_however_late_it_began(owner):
    owner.set("Run the pump until 6 pm")
    assert fires_once(owner, "2026-07-26T18:00+02:00")[0] == ["pump off"]


def test_a_longer_while_replaces_the_shorter(owner):
    owner.set("Run the pump for 10 minutes")
    owner.set("Run the pump for 30 minutes")
    assert owner.upcoming() == ["2026-07-26T09:30+02:00"]


@pytest.mark.usefixtures("model_path")
@pytest.mark.parametrize(
    ("text", "due", "changes"),
    [
        ("Set a timer for ten minutes", "2026-07-26T09:10", []),
        ("晚上七点提醒我倒垃圾", "2026-07-26T19:00", []),
        ("Close the coop in two hours", "2026-07-26T11:00", ["coop"]),
        ("Run the pump for 20 minutes", "2026-07-26T09:20", ["pump off"]),
    ],
)
def test_with_the_model(owner, text, due, changes):
    assert owner.set(text, "2026-07-26T09:00+02:00", "--level", "0") == f"{due}+02:00"
    made, messages = owner.run(f"{due}+02:00")
    assert made == changes and len(messages) == 1
