import pytest

NOTHING = ([], [])
MIDNIGHT = "2026-10-10T00:00+02:00"


def at(day, clock):
    return f"2026-10-{day}T{clock}+02:00"


def test_a_weather_watch_tells_once_for_each_event(owner):
    owner.forecast(MIDNIGHT, days=5, cold=[*range(51, 55), *range(75, 79)])
    owner.set("Warn me whenever frost is coming", at(10, "09:00"))
    assert owner.run(at(10, "09:00")) == NOTHING  # It is more than 24 hours away.
    (told,) = owner.run(at(11, "09:00"))[1]
    assert told.startswith("Watch “frost is coming”: there will be frost")
    assert owner.run(at(11, "21:00")) == owner.run(at(12, "04:00")) == NOTHING
    assert len(owner.run(at(12, "09:00"))[1]) == 1
    assert owner.run(at(12, "10:00")) == NOTHING


@pytest.mark.parametrize("lead", ["three days ahead", "72 hours in advance"])
def test_it_looks_as_far_ahead_as_it_is_told(owner, lead):
    owner.forecast(MIDNIGHT, days=5, cold=range(75, 79))
    owner.set(f"Warn me {lead} when frost is coming", at(10, "09:00"))
    assert "-2" in owner.run(at(10, "09:00"))[1][0]


def test_it_tells_again_only_when_clearly_worse(owner):
    owner.set("有霜冻提前告诉我", now := at(10, "09:00"))
    told = []
    for low_c in (-1, -2, 5, -1, -6, -6):
        owner.forecast(MIDNIGHT, cold=range(27, 31), low_c=low_c)
        told.append(owner.run(now)[1])
    assert list(map(len, told)) == [1, 0, 0, 0, 1, 0] and "加重" in told[4][0]


def test_heavy_rain_is_not_any_rain(owner):
    owner.set("有大雨提前告诉我", now := at(10, "09:00"))
    owner.forecast(MIDNIGHT, wet=range(20, 22), rain_mm=0.5)
    assert owner.run(now) == NOTHING
    owner.forecast(MIDNIGHT, wet=range(20, 26), rain_mm=12)
    assert len(owner.run(now)[1]) == 1


def test_it_says_once_that_the_forecast_has_run_out(owner):
    owner.forecast(MIDNIGHT)
    owner.set("Warn me whenever frost is forecast", at(10, "09:00"))
    assert "run out" in owner.run(at(15, "09:00"))[1][0]
    assert owner.run(at(16, "09:00")) == NOTHING
    owner.forecast(at(16, "00:00"), cold=range(27, 31))
    assert "-2" in owner.run(at(16, "10:00"))[1][0]


def test_a_named_day_does_not_slide(owner):
    owner.forecast(MIDNIGHT, days=4, cold=range(51, 55))
    owner.set("Warn me when frost is forecast tomorrow", at(10, "09:00"))
    assert owner.run(at(11, "09:00")) == NOTHING
    assert "stopped watching" in owner.run(at(12, "00:30"))[1][0] and not owner.jobs()


def test_a_change_waits_for_the_weather_itself(owner):
    owner.forecast(MIDNIGHT, wet=range(18, 21))
    owner.set("Close the coop whenever it rains", at(10, "09:00"))
    assert [owner.run(at(10, clock))[0] for clock in ("09:00", "17:30", "18:30")] == [[], ["coop"], []]


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("Tell me if the tank drops below 20%", [0, 1, 0, 0, 1]),
        ("水箱低于20%就告诉我", [0, 1, 0, 0, 1]),
        ("Tell me as soon as the tank is below 20%", [0, 1, 0, 0, 0]),
    ],
)
def test_a_watch_on_the_owner_s_tool_tells_when_it_turns_true(owner, text, messages):
    owner.tank(80)
    owner.set(text, now := at(10, "09:00"))
    assert [len(owner.tank(level) or owner.run(now)[1]) for level in (50, 19, 12, 60, 5)] == messages
    assert "19" in owner.inbox()[0]


@pytest.mark.parametrize(("opening", "times"), [("Whenever", 2), ("As soon as", 1)])
def test_a_change_is_made_again_only_after_whenever(owner, opening, times):
    owner.set(f"{opening} the tank is below 20%, run the pump for 5 minutes", at(10, "09:00"))
    for minute, level in enumerate((10, 10, 50, 10, 50)):
        owner.tank(level)
        owner.run(at(10, f"09:{minute}0"))
    assert owner.changes() == ["pump on", "pump off"] * times


def test_a_dead_sensor_is_reported_once(owner):
    owner.set("Whenever the tank is below 20%, run the pump", now := at(10, "09:00"))
    changes, (message,) = owner.run(now)
    assert not changes and "can't watch" in message
    assert owner.run(now) == NOTHING
