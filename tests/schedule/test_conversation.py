"""Setting, listing and cancelling."""

import random

import pytest

from edge_agent.schedule import store

NOW = "2026-07-26T09:00+02:00"
SESSION = ("--session", "kitchen")


@pytest.mark.parametrize(
    ("text", "due", "listed"),
    [
        ("Please set an egg timer for 6 minutes", "07-26T09:06", "timer “egg” for 6 minutes"),
        ("Start a 20 minute timer called dough", "07-26T09:20", "timer “dough” for 20 minutes"),
        ("Remind me to ring the vet in an hour", "07-26T10:00", "reminder “ring the vet”"),
        ("Remind me at 4 pm that the train is at 5", "07-26T16:00", "reminder “the train is at 5”"),
        (
            "Remind me at noon to run the pump for 20 minutes",
            "07-26T12:00",
            "reminder “run the pump for 20 minutes”",
        ),
        ("Remind me on Tuesday to pay the rent", "07-28T09:00", "reminder “pay the rent”"),
        ("Don't let me forget to lock up at 10 pm", "07-26T22:00", "reminder “lock up”"),
        ("Wake me up tomorrow at 6:30", "07-27T06:30", "alert"),
        (
            "Remind me every weekday at 8 am to stretch",
            "07-27T08:00",
            "reminder “stretch”, every weekday at 08:00",
        ),
        ("Wake me at six thirty", "07-27T06:30", "alert"),
        ("Remember to call Mum at 6 pm", "07-26T18:00", "reminder “call Mum”"),
        ("中午提醒我吃药", "07-26T12:00", "提醒“吃药”"),
        ("定个五分钟的计时器", "07-26T09:05", "计时5分钟"),
        ("提醒我下午四点接孩子", "07-26T16:00", "提醒“接孩子”"),
    ],
)
def test_plain_forms(owner, text, due, listed):
    assert owner.set(text) == f"2026-{due}+02:00"
    assert [job["text"] for job in owner.jobs()] == [listed] and not owner.changes()


@pytest.mark.parametrize(
    "text",
    [
        "Don't set a timer for ten minutes",
        "Did you close the coop at sunset?",
        "Don't water bed 2 at six",
        "Remind me every second to breathe",
        "Water bed 2 every 10 seconds",
        "Run the pump for 2 hours every hour",
        "Run the pump for 90 days",
        "Water bed 2 tomorrow",
        "Remind me today at 8 am to eat",
        "Water bed 2 at six if the moon is cheese",
    ],
)
def test_what_sets_nothing(owner, text):
    assert owner.ask(text)["scheduled"] == []
    assert not owner.jobs() and not owner.changes()


def test_a_change_is_confirmed_once_when_it_is_set(owner):
    asked = owner.ask("Water bed 2 at six every morning", NOW, *SESSION, confirmed=False)
    assert asked["status"] == "needs_input" and "every day at 06:00" in asked["text"] and not owner.jobs()
    assert owner.ask("yes", NOW, *SESSION, confirmed=False)["scheduled"]
    assert not owner.ask("yes", NOW, *SESSION, confirmed=False)["scheduled"]
    assert owner.run("2026-07-27T06:00+02:00")[0] == ["bed 2"]


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("Please give me the forecast every morning at 7", "briefing “the forecast”, every day at 07:00"),
        ("每天早上七点给我播报天气", "每天07:00播报“天气”"),
        ("Warn me whenever frost is coming", "tell you whenever “frost is coming” (looking 24 hours ahead)"),
        ("Run the pump for 20 minutes", "turn the pump off, to end “Run the pump for 20 minutes”"),
    ],
)
def test_a_job_is_listed_by_what_it_does(owner, text, listed):
    assert [job["text"] for job in owner.ask(text)["scheduled"]] == [listed]


def test_a_list_is_in_its_readers_language_but_for_the_users_own_words(owner):
    owner.set("Remind me every weekday at 8 am to stretch")
    owner.set("Run the pump for 10 minutes every day at 6 pm")
    listing = owner.ask("我有哪些定时任务")["text"]
    assert "每个工作日08:00提醒“stretch”" in listing and "每天18:00打开水泵，10分钟后再关闭水泵" in listing


def test_the_forecast_is_no_other_briefing(owner):
    owner.set("Tell me the tank level every day at 6 pm")
    owner.ask("Cancel the morning forecast")
    assert len(owner.jobs()) == 1


@pytest.mark.parametrize(
    "text", ["Add five minutes to the egg timer", "Move my reminder to 4 pm", "把计时器延长五分钟"]
)
def test_changing_a_job_sets_no_second_one(owner, text):
    answer = owner.ask(text)
    assert answer["status"] == "declined" and not owner.jobs()
    assert "set a new one" in answer["text"] or "重新设置" in answer["text"]


def test_a_missing_time_is_asked_for(owner):
    assert owner.ask("Remind me to ring Dad", NOW, *SESSION, confirmed=False)["status"] == "needs_input"
    assert owner.set("at 5 pm", NOW, *SESSION) == "2026-07-26T17:00+02:00"
    assert owner.ask("Water bed 3 tomorrow", NOW, *SESSION)["status"] == "needs_input"
    assert owner.set("at 7 am", NOW, *SESSION) == "2026-07-27T07:00+02:00"


def test_asking_twice_does_not_water_twice(owner):
    owner.set("Water bed 2 at 6 pm")
    assert "already" in owner.ask("Water bed 2 at 6 pm")["text"]
    assert owner.run("2026-07-26T18:00+02:00")[0] == ["bed 2"]


def test_the_reply_says_what_is_missing_to_run_it(owner, home):
    pack = ("--tools", home / "smallholding.py")
    said = owner.ask("Close the coop at 9 pm", NOW, *pack)["text"]
    assert "No daemon" in said and "`packs`" not in said
    owner.command("config", "unset", "packs")
    assert "`packs`" in owner.ask("Water bed 1 at 9 pm", NOW, *pack)["text"]


def test_the_sun_needs_a_home(owner):
    owner.command("config", "unset", "home")
    assert "config set home" in owner.ask("Close the coop at sunset")["text"]
    assert owner.set("Close the coop at 9 pm") == "2026-07-26T21:00+02:00"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Cancel the egg timer", ["rice", "bins", "2", "3"]),
        ("Cancel all timers", ["bins", "2", "3"]),
        ("Cancel the 4 pm reminder", ["egg", "rice", "2", "3"]),
        ("Cancel watering bed three", ["egg", "rice", "bins", "2"]),
        ("Cancel everything", []),
        ("Cancel the pasta timer", ["egg", "rice", "bins", "2", "3"]),
        ("Cancel the watering", ["egg", "rice", "bins", "2", "3"]),
        ("Don't cancel the egg timer", ["egg", "rice", "bins", "2", "3"]),
        ("Stop the watering", ["egg", "rice", "bins", "2", "3"]),
    ],
)
def test_only_what_is_named_is_cancelled(owner, text, left):
    for job in (
        "Set an egg timer for 6 minutes",
        "Set a rice timer for 12 minutes",
        "Remind me at 4 pm about the bins",
        "Water bed 2 at 6 pm",
        "Water bed 3 at 7 pm",
    ):
        owner.set(job)
    owner.ask(text)
    assert all(word in job["text"] for word, job in zip(left, owner.jobs(), strict=True))


def test_of_several_it_asks_which(owner):
    owner.set("明天早上八点提醒我吃药")
    owner.set("下午四点提醒我倒垃圾")
    assert owner.ask("取消提醒", NOW, *SESSION)["status"] == "needs_input"
    owner.ask("第二个", NOW, *SESSION)
    assert [job["text"] for job in owner.jobs()] == ["提醒“倒垃圾”"]
    owner.ask("把倒垃圾的提醒取消")
    assert not owner.jobs()


def test_that_is_the_job_just_set_and_no_other(owner):
    owner.set("Water bed 2 at 6 pm")
    owner.ask("Cancel that")
    owner.set("Set a timer for ten minutes", NOW, *SESSION)
    owner.ask("Cancel that", NOW, *SESSION)
    assert [job["text"] for job in owner.jobs()] == ["water bed 2"]


def test_cancelling_a_while_ends_it_now(owner):
    owner.set("Run the pump for 20 minutes")
    owner.command("schedule", "cancel", owner.jobs()[0]["id"])
    assert owner.changes() == ["pump on", "pump off"] and not owner.jobs()


def test_jobs_and_messages_belong_to_their_user(owner):
    due = owner.set("Remind me at 5 pm to buy the present", NOW, "--user", "anna")
    (job,) = owner.jobs("--user", "anna")
    assert not owner.jobs() and "present" not in owner.ask("What have I got scheduled?")["text"]
    owner.ask("Cancel all reminders")
    owner.command("schedule", "cancel", job["id"], status=1)
    assert owner.run(due) == ([], []) and len(owner.inbox("--user", "anna")) == 1
    owner.command("memory", "forget", "--all", "--user", "anna")
    assert not owner.inbox("--user", "anna")


def test_the_owner_s_timer_wins(owner, home):
    (pack := home / "kitchen.py").write_text(
        "from edge_agent import tool\n@tool\n"
        'def kitchen_timer(minutes: int) -> None:\n    """Start the timer."""\n'
    )
    answer = owner.ask("Set a timer for half an hour", NOW, "--tools", pack)
    assert [(step["tool"], step["args"]) for step in answer["steps"]] == [("kitchen_timer", {"minutes": 30})]
    assert not owner.jobs()


def test_past_the_limit_nothing_is_set_or_switched_on(owner, monkeypatch):
    monkeypatch.setattr(store, "MAX_JOBS", 2)
    owner.set("Set a timer for one minute")
    owner.set("Set a timer for two minutes")
    answer = owner.ask("Run the pump for 20 minutes")
    assert "limit" in answer["text"] and not owner.changes() and len(owner.jobs()) == 2


def test_a_reminder_s_text_stays_text(owner):
    text = "feed {action} '); DROP TABLE jobs; --"
    assert text[:14] in owner.run(owner.set(f"Remind me at 5 pm to {text}"))[1][0]


def test_no_jumble_of_its_words_upsets_the_rules(owner):
    pieces = "remind me|to|timer|set a|cancel|all|every day|at 6|for 5 minutes|until 3|"
    pieces += "at sunset|the|,|提醒我|取消|每天|七点|计时|吃药"
    chance = random.Random(13)
    for _ in range(25):
        answer = owner.ask(" ".join(chance.choices(pieces.split("|"), k=chance.randint(2, 6))))
        assert not answer["notes"] and all(job["next"] > NOW for job in answer["scheduled"])
