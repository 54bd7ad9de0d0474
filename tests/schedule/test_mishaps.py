"""Lateness, wrong clocks, and tools that fail or are gone."""

import sqlite3
from contextlib import closing

import pytest

NOTHING = ([], [])


def at(clock, day=26):
    return f"2026-07-{day}T{clock}+02:00"


@pytest.mark.parametrize(("clock", "changes"), [("18:15:00", ["coop"]), ("18:15:01", [])])
def test_a_change_may_be_15_minutes_late(owner, clock, changes):
    owner.set("Close the coop at 6 pm")
    made, (message,) = owner.run(at(clock))
    assert made == changes and ("skipped" in message) == (not changes) and not owner.jobs()


def test_after_days_off_only_today_s_change_is_made(owner):
    owner.set("Water bed 2 every day at 6 am")
    changes, (missed, _) = owner.run(at("06:05", day=30))
    assert changes == ["bed 2"] and "skipped" in missed
    assert owner.upcoming() == [at("06:00", day=31)]


def test_the_off_and_a_reminder_come_however_late(owner):
    owner.set("Run the pump for 20 minutes")
    owner.set("Remind me every day at noon to feed the hens")
    changes, messages = owner.run(at("15:00", day=29))
    assert changes == ["pump off"] and len(messages) == 2 and all("late" in text for text in messages)


def test_an_unsettled_condition_changes_nothing(owner):
    changes, (message,) = owner.run(owner.set("Water bed 2 at six every morning unless it rained"))
    assert not changes and "couldn't tell" in message and owner.upcoming() == [at("06:00", day=28)]


def test_a_change_that_fails_is_reported_and_not_tried_again(owner, home):
    due = owner.set("Close the coop at 6 pm")
    (home / "jammed").touch()
    assert "failed" in owner.run(due)[1][0]
    (home / "jammed").unlink()
    assert owner.run(due) == NOTHING


def test_a_job_waits_for_its_tool(owner, home):
    owner.set("Run the pump for 20 minutes")
    owner.set("Close the coop at 9:20 am")
    owner.command("config", "unset", "packs")
    assert all("not loaded" in text for text in owner.run(at("09:20"))[1]) and len(owner.inbox()) == 2
    assert owner.run(at("09:21")) == NOTHING
    assert owner.run(at("11:00"), "--tools", home / "smallholding.py")[0] == ["pump off"]
    assert not owner.jobs()


def test_level_3_runs_only_the_off_and_reminders(owner):
    for text in ("Run the pump for 20 minutes", "Close the coop at 9:20 am", "Set a timer for 20 minutes"):
        owner.set(text)
    owner.command("level", "3")
    changes, messages = owner.run(at("09:20"))
    assert changes == ["pump off"] and "Time is up." in messages and "level" in messages[-1]


def test_jobs_outlast_1970_and_a_clock_that_goes_back(owner):
    due = owner.set("Water bed 2 every day at 6 am")
    assert owner.run("1970-01-01T00:00:30Z") == NOTHING and "clock" in owner.notes
    assert owner.run(due)[0] == ["bed 2"]
    for now in ("1970-01-01T06:00+01:00", at("05:00", day=25), due):
        assert owner.run(now) == NOTHING
    assert owner.upcoming() == [at("06:00", day=28)]


def test_the_off_comes_even_if_the_clock_stays_in_1970(owner):
    owner.set("Run the pump for 20 minutes")
    changes, (message,) = owner.run("1970-01-01T00:01Z")
    assert not changes and "clock" in message
    assert owner.run("1970-01-01T00:20Z") == NOTHING
    assert owner.run("1970-01-01T00:21Z")[0] == ["pump off"]
    assert owner.run(at("09:20")) == NOTHING


def test_in_1970_only_lengths_can_be_set(owner):
    assert "1970" in owner.ask("Close the coop at 6 pm", "1970-01-01T00:05Z")["text"] and not owner.jobs()
    owner.set("Set a timer for ten minutes", "1970-01-01T00:05Z")
    assert owner.run("1970-01-01T00:15Z")[1] == ["Time is up."]


def test_a_clock_that_ran_years_ahead_does_not_put_a_schedule_off(owner):
    due = owner.set("Water bed 2 every day at 6 am")
    assert owner.run("2036-02-07T12:00Z")[0] == []
    assert owner.run(at("10:00")) == NOTHING
    assert owner.run(due)[0] == ["bed 2"]


def test_a_newer_format_is_left_untouched(owner, home):
    owner.set("Set a timer for ten minutes")
    with closing(sqlite3.connect(file := home / "data" / "schedule.db")) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    owner.command("schedule", "run", status=1)
    assert "Upgrade" in owner.notes and file.read_bytes() == before


def test_one_damaged_job_does_not_stop_the_rest(owner, home):
    owner.set("Close the coop at 6 pm")
    due = owner.set("Water bed 1 at 6 pm")
    with closing(sqlite3.connect(home / "data" / "schedule.db")) as database, database:
        database.execute("UPDATE jobs SET job = '{' WHERE id = 1")
    assert owner.run(due)[0] == ["bed 1"] and "damaged" in owner.notes


def test_the_off_runs_though_nothing_can_be_written(owner, home):
    due = owner.set("Run the pump for 20 minutes")
    owner.set("Close the coop at 9:20 am")
    with closing(sqlite3.connect(home / "data" / "schedule.db")) as database:
        # SQLite treats a file with a newer "write version" as read-only, even for root.
        with (home / "data" / "schedule.db").open("r+b") as file:
            file.seek(18)
            file.write(b"\3")
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            database.execute("DELETE FROM jobs")
    assert owner.run(due)[0] == ["pump off"] and "writable" in owner.notes
