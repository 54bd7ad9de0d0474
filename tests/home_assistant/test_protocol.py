"""Home Assistant's prompt, tool names, results and conversations."""

import json
import random

import pytest
from stand_in_home import StandIn

from edge_agent.api import conversations
from edge_agent.api.chat import read_chat
from edge_agent.errors import EdgeAgentError

TIMERS = "StartTimer CancelTimer CancelAllTimers IncreaseTimer PauseTimer TimerStatus"


def home_in(house, prompt):
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": "Hello"}]
    return read_chat({"messages": messages, "tools": house.tools()}).home


def test_an_older_release_has_bare_names_and_bare_results(farmhouse, complete):
    house = StandIn(farmhouse, complete, prefixed=False)
    assert house.say("Dim the kitchen light") == "Set Kitchen Light to 60%."
    assert house.say("What's on the chores list?") == "Chores has Clean the gutters."
    assert "couldn't" in house.say("Turn on the bench strip")


def test_the_devices_are_indexed_once_for_all_rooms(house):
    house.entities["light.floor"]["name"] = "A name that no other test has had indexed"
    kitchen, entry = (
        home_in(house, house.prompt(room)) for room in ("Kitchen (floor Ground Floor)", "Entry")
    )
    assert (kitchen.room, entry.room) == ("Kitchen", "Entry")
    assert kitchen.directory is entry.directory


@pytest.mark.parametrize(
    "listing", ["- names: 'Lamp\n", "- " + "[" * 100_000, "- names: a\n  domain: b\n" * 5001], ids=len
)
def test_a_broken_or_huge_list_is_refused(house, listing):
    with pytest.raises(EdgeAgentError, match="Home Assistant"):
        home_in(house, f"Static Context:\n{listing}")


def test_any_names_are_read_back_and_can_be_ordered(complete):
    names = [
        "on",
        "007",
        "null",
        "Tom's: lamp #2",
        "[LG] {tv}",
        "Éclairage",
        "灯 2",
        "a very long name " * 6 + "end",
    ]
    entities = {
        f"light.l{n}": {"name": name, "aliases": [f"unit {chr(98 + n) * 4}"]} for n, name in enumerate(names)
    }
    house = StandIn({"areas": {}, "entities": entities}, complete)
    assert [device.names[0] for device in home_in(house, house.prompt(None)).directory.devices] == names
    for key, entity in entities.items():
        house.say(f"Switch off {entity['aliases'][0]}")
        assert list(house.changes) == [key]


def test_no_jumble_of_words_breaks_it_or_opens_a_way_in(house):
    words = """turn on off set to the kitchen light lights all except and 50% by up down fan door garage
        lock is it upstairs list add timer in here , ? 把 灯 调到 一半 关 吗"""
    chance = random.Random(14)
    for _ in range(150):
        text = " ".join(chance.choices(words.split(), k=chance.randint(1, 8)))
        house.messages.clear()
        assert house.say(text, chance.choice([None, "Kitchen"])), text
        assert house.changes.get("lock.back", {}).get("state") != "unlocked", text
        assert house.changes.get("cover.gate", {}).get("state") != "open", text


@pytest.mark.parametrize("result", ['{"error": "TimeoutError"}', "", "[]", '{"success": false}'])
def test_a_result_that_is_no_success_is_never_reported_as_done(house, result):
    house.run = lambda *_: json.loads(result or "null")
    assert house.say("Turn on the floor lamp") == "Home Assistant couldn't do that for Floor Lamp."
    assert house.say("Is the floor lamp on?") == "Home Assistant didn't give me that information."


def test_a_change_is_not_made_again_when_the_turn_was_forgotten(house, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_KEPT", 0)
    assert house.say("Dim the kitchen light") == "Done for Kitchen Light."
    assert [name for name, _ in house.calls] == ["GetLiveContext", "HassLightSet"]


def test_a_conversation_is_the_households_and_shares_nothing_with_the_next(house, daemon):
    house.say("Remember that the spare key is under the blue pot")
    house.say("Turn on the floor lamp")
    house.messages.clear()
    assert "blue pot" in daemon.core.memory.relevant("owner", "spare key", 1)[0]
    assert house.say("Turn it off").endswith("?")


def test_a_script_is_run_by_its_alias_and_its_failure_told(house):
    house.offer("script__feed_1", {"result": {}}, "Aliases: ['Hen feeder']")
    assert house.say("Run the hen feeder") == "Started Hen feeder."
    assert house.calls == [("feed_1", {})]
    house.offer("script__feed_1", {"error": "HomeAssistantError"}, "Aliases: ['Hen feeder']")
    assert "couldn't" in house.say("Run the hen feeder")


@pytest.mark.parametrize(
    ("text", "call"),
    [
        (
            "Set a pasta timer for 90 seconds",
            ("HassStartTimer", {"name": "pasta", "minutes": 1, "seconds": 30}),
        ),
        (
            "Add two minutes to the ten minute timer",
            ("HassIncreaseTimer", {"start_minutes": 10, "minutes": 2}),
        ),
        ("Pause the kitchen timer", ("HassPauseTimer", {"area": "kitchen"})),
        ("Cancel all my timers", ("HassCancelAllTimers", {})),
        ("把煮面计时器取消", ("HassCancelTimer", {"name": "煮面"})),
    ],
)
def test_timers_are_the_satellites_when_it_has_them(house, text, call):
    for name in TIMERS.split():
        house.offer(f"intent__Hass{name}", {})
    house.say(text)
    assert house.calls == [call]


def test_without_them_a_timer_is_the_agents_own(house):
    assert "timer" in house.say("Set a timer for ten minutes").lower()
    assert house.calls == []


def test_the_end_of_a_while_is_arranged_before_its_start(house):
    house.offer("intent__schedule_command", {"error": "HomeAssistantError"})
    house.say("Open the irrigation valve for ten minutes")
    assert house.changes == {}
    house.offer("intent__schedule_command", {"success": True})
    house.say("Open the irrigation valve for ten minutes")
    (name, later), _ = house.calls
    assert (name, later["minutes"], house.changes) == (
        "schedule_command",
        10,
        {"valve.irrigation": {"state": "open"}},
    )
    house.messages.clear()
    house.say(later["command"])
    assert house.changes == {"valve.irrigation": {"state": "closed"}}


def test_media_is_searched_for_and_the_first_playable_hit_played(house):
    hits = [
        {"title": "Jazz", "can_play": False},
        {"title": "So What", "can_play": True, "media_content_id": "7", "media_content_type": "track"},
    ]
    house.offer("media_player__search_media", {"results": hits})
    house.offer("media_player__play_media", {"success": True})
    assert house.say("Play Miles Davis on the kitchen speaker") == "Playing So What on Kitchen."
    assert house.calls[-1] == (
        "play_media",
        {"player_name": "Kitchen", "media_content_id": "7", "media_content_type": "track"},
    )


def test_a_scripts_fields_are_read_through_all_of(house):
    house.offer("script__mist", {}, seconds={"allOf": [{"type": "integer"}, {"minimum": 1}]})
    (script,) = home_in(house, house.prompt(None)).others
    assert script.parameters["properties"]["seconds"] == {"type": "integer", "minimum": 1}
