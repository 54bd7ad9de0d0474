"""The wall clock jumps by days under a running daemon, as when a board without a battery meets NTP."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from faults.box import note, question, remember, temperature

DAY_S = 86_400
pytestmark = pytest.mark.usefixtures("clock")


def day_meant(answer):
    return date.fromisoformat(answer["weather"][0]["start"][:10])


def tomorrow(shift_days):
    return (datetime.now(UTC) + timedelta(shift_days)).astimezone(ZoneInfo("Europe/Oslo")).date() + timedelta(
        1
    )


def test_tomorrow_follows_the_clock_and_the_forecast_outlives_it(box):
    with box.stock().daemon() as daemon:
        for days, expected_c in ((0, 12), (3, 12), (0, 12), (-5, None), (40, None), (-400, None), (0, 12)):
            box.shift_clock(days * DAY_S)
            for answer in (daemon.ask(question("Oslo")), box.ask(question("Oslo"), "--session", "kitchen")):
                assert (day_meant(answer), temperature(answer)) == (tomorrow(days), expected_c)
                assert ("clock" in answer["text"]) or days >= 0
                assert ("3 days" in answer["text"]) == (days == 3)
    assert box.notes() == [note(0)]


def test_memory_keeps_its_order(box):
    with box.stock().daemon() as daemon:
        for number, (days, town) in enumerate(((9, "Lisbon"), (-9, "Vienna"), (0, "Dublin")), 1):
            box.shift_clock(days * DAY_S)
            assert daemon.ask(remember(number))["status"] == "answered"
            daemon.ask(question(town), session="kitchen")
            assert daemon.ask("And on Sunday?", session="kitchen")["weather"][0]["place"]["name"] == town
    assert sorted(box.notes()) == [note(number) for number in range(4)]


@pytest.mark.parametrize("days", [-6, 6])
def test_a_sync_under_a_wrong_clock_does_not_block_the_next(box, provider, days):
    box.go_online(provider)
    provider.temp_c, provider.shift_s = 5, 0
    box.shift_clock(days * DAY_S)
    box.run("weather", "sync", "Oslo")
    provider.temp_c, provider.shift_s = 9, 3600
    box.shift_clock(provider.shift_s)
    assert "Oslo: updated" in box.run("weather", "sync", "Oslo").stdout
    assert box.temperatures(["Oslo"]) == {"Oslo": 9}
