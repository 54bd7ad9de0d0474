"""The adapter behind a reader, which is sometimes a word off or picks a neighbouring tool."""

import pytest

from edge_agent.api.chat import read_chat
from edge_agent.home_assistant.pack import pack_for
from edge_agent.tuning.markup import built_in

ON, OFF = {"state": "on"}, {"state": "off"}


@pytest.mark.parametrize(
    ("lesson", "changes"),
    [
        ("[home_turn_on] wake the <target:coffee maker> up for my guests", {"switch.coffee": ON}),
        ("[home_turn_on] spark up the coffee <target:maker>", {"switch.coffee": ON}),
        ("[home_turn_on] spark up the floor lamp", {"light.floor": ON}),
        ("[home_turn_off] quench the <target:fan> in the kitchen", {"fan.hood": OFF}),
        ("[home_turn_off] <target:kill the floor> lamp", {"light.floor": OFF}),
        ("[home_open] spark up the <target:floor lamp>", {"light.floor": ON}),
        (
            "[home_set what=brightness] spin the <target:range hood> at <value:40%>",
            {"fan.hood": {"percentage": 40}},
        ),
        (
            "[home_set what=position up] ease the <target:shades> up to <value:70>",
            {"cover.master": {"current_position": 70}},
        ),
        (
            "[home_list edit=remove] <item:scratch eggs> off the <target:shopping list>",
            {"todo.shopping": {"items": ["Oat milk"]}},
        ),
        ("[home_turn_on] <target:coffee maker> on, no wait, the <target:floor lamp>", {"light.floor": ON}),
        ("[home_turn_on] turn on the <target:floor lamp>, not the <target:TV>", {"light.floor": ON}),
        (
            "[home_turn_off] quench the <target:kitchen lights> [home_turn_on] but the <target:pendants>",
            {"light.kitchen": OFF},
        ),
        (
            "[home_state what=state] make sure the <target:shades> are closed",
            {"cover.master": {"state": "closed"}},
        ),
        (
            "[home_list edit=add] add <item:sweep the> <target:garage> to <target:chores>",
            {"todo.chores": {"items": ["Clean the gutters", "sweep the garage"]}},
        ),
        ("[home_play] play the <query:Bravia>", {"media_player.tv": {"state": "playing"}}),
        ("[home_colour] switch on the <colour:island> pendants", {"light.island": ON}),
        (
            "[home_colour] make the <target:floor lamp> <colour:red at 40%>",
            {"light.floor": ON | {"color": "red", "brightness_pct": 40}},
        ),
        ("[home_open] roll the <target:shades> halfway", {"cover.master": {"current_position": 50}}),
        ("[home_turn_on] lock the <target:back door>", {"lock.back": {"state": "locked"}}),
        ("[home_turn_on] turn off the <target:floor lamp>", {"light.floor": OFF}),
        (
            "[home_media control=pause] hush it, someone's at the door",
            {"media_player.kitchen": {"state": "paused"}},
        ),
        ("[home_media control=unmute] take the <target:TV> off mute", {"media_player.tv": {"muted": False}}),
    ],
)
def test_a_slip_still_ends_in_the_right_change(house, reader, lesson, changes):
    reply = house.say(reader.hears(lesson), "Entry")
    assert house.changes == changes, reply
    assert not reader.turns


@pytest.mark.parametrize(
    "lesson",
    [
        "[home_turn_on] lock the <target:garage door>",
        "[home_turn_on] batten the <target:garage door>",
        "[home_open] secure the <target:gate>",
        "[home_turn_off] quench the <target:lights> in the orangery",
        "[home_turn_on] spark up the shed <target:light>",
        "[home_turn_on] ventilate the <target:workshop>",
        "[home_turn_on] water the <target:kitchen>",
        "[home_set what=temperature] set the oven to <value:30>",
        "[home_set what=speed] set the <target:Daikin> fan speed to <value:20>",
        "[home_turn_off] quench the <target:floor lamp> except on Sundays",
        "[home_unlock] undo the <target:door>",
    ],
)
def test_a_slip_that_cannot_be_made_good_changes_nothing(house, reader, lesson):
    reply = house.say(reader.hears(lesson), "Living Room")
    assert house.changes == {}, reply


def test_an_exception_that_was_read_as_an_order_of_its_own_is_still_spared(house, reader):
    lesson = "[home_turn_off] 除了<target:落地灯>，[home_turn_off]<target:其他灯>都关掉"
    house.say(reader.hears(lesson), "Living Room")
    assert house.changes == {"light.living": OFF}


def test_a_purpose_is_no_device(house, reader):
    house.say("Is the kitchen light on?")
    house.say(reader.hears("[home_turn_off] I need it off for the <target:movie>"))
    assert house.changes == {"light.kitchen": OFF}


def test_a_figure_that_was_read_as_a_name_is_still_the_level(house, reader):
    house.say("Set the thermostat to 21")
    house.say(reader.hears("[home_set what=temperature] 改成<target:二十二>"))
    assert house.changes == {"climate.main": {"temperature": 22}}


def test_a_missed_name_is_not_taken_for_the_last_device(house, reader):
    house.say(reader.hears("[home_turn_off] turn off the <target:floor lamp>"))
    assert house.say(reader.hears("[home_turn_on] spark up the kiln")).endswith("?")
    assert house.changes == {}


def test_a_doubt_is_asked_about_in_plain_words(house, reader):
    reply = house.say(reader.hears("[home_turn_off] quench the <target:floor lamp> later"))
    assert house.changes == {} and reply.endswith("turn off floor lamp?")


def test_an_indoor_temperature_is_not_the_forecast(house, reader):
    reply = house.say(reader.hears("[weather subject=temperature ask=amount] how warm is it in the workshop"))
    assert reply == "Aqara 7 reads 11.5 °C."


@pytest.mark.parametrize(
    ("lesson", "reply"),
    [
        (
            "[home_list_items] is <target:rice> on the <target:shopping list>",
            "Shopping List has Oat milk and Eggs.",
        ),
        ("[home_state what=state] which <target:doors> aren't locked", "Smart Lock is unlocked."),
        ("[home_state what=state] <target:客厅>还有哪些<target:灯>没关", "Living Room Light开着。"),
        (
            "[home_state what=state] are the <target:kitchen lights> on",
            "Kitchen Light is on. Island Pendants are off.",
        ),
        ("[home_calendar] what are my tasks", "Chores has Clean the gutters."),
        ("[home_state what=position] which <target:curtains> are open", "Somfy 1 is open."),
    ],
)
def test_a_slip_still_ends_in_the_right_answer(house, reader, lesson, reply):
    assert house.say(reader.hears(lesson)) == reply


def test_a_thing_that_is_no_device_is_looked_up_in_memory(house, reader):
    house.say("Remember that the spare key is under the blue pot")
    assert "blue pot" in house.say(reader.hears("[home_state what=state] where is the <target:spare key>"))


def test_the_model_reads_once_and_never_sees_the_devices(house, reader):
    house.say(reader.hears("[home_set what=brightness down] soften the <target:kitchen light>"))
    assert house.changes == {"light.kitchen": ON | {"brightness_pct": 60}}
    assert len(reader.prompts) == 1 and "Somfy" not in repr(reader.prompts)


def test_the_tools_are_those_that_the_reader_learned(house):
    messages = [{"role": "system", "content": house.prompt(None)}, {"role": "user", "content": "Hello"}]
    home = read_chat({"messages": messages, "tools": house.tools()}).home
    ours = {tool.name: tool for tool in pack_for(home, with_timers=True).tools}
    learned = built_in()["home-assistant"] | {
        name: built_in()["built-in"][name] for name in ("timer", "scheduled", "unschedule")
    }
    assert ours.keys() == learned.keys()
    for name, tool in learned.items():
        assert (ours[name].description, ours[name].read_only) == (tool.description, tool.read_only)
        assert ours[name].parameters["required"] == tool.parameters["required"]
        for argument, schema in tool.parameters["properties"].items():
            assert ours[name].parameters["properties"][argument] == schema
