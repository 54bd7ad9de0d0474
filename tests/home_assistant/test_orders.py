"""What each order does to the home, read by the rules."""

import pytest
from stand_in_home import StandIn

ON, OFF = {"state": "on"}, {"state": "off"}
OPEN, CLOSED = {"state": "open"}, {"state": "closed"}
KITCHEN, UPSTAIRS = "light.kitchen light.island", "light.master light.left light.right light.second light.fan"


def each(entities, change):
    return dict.fromkeys(entities.split(), change)


def lit(percent):
    return ON | {"brightness_pct": percent}


@pytest.mark.parametrize(
    ("text", "room", "entities", "change"),
    [
        ("Turn on the kitchen light", None, "light.kitchen", ON),
        ("Turn off the kitchen lights", None, KITCHEN, OFF),
        ("Turn off the kitchen", None, KITCHEN, OFF),
        ("Lights out", "Kitchen", KITCHEN, OFF),
        ("porch lights on", None, "switch.porch", ON),
        ("Turn on the lamp", "Living Room", "light.floor", ON),
        ("Turn on the bedroom two lights", None, "light.second light.fan", ON),
        ("Turn on the lounge lights", None, "light.living light.floor", ON),
        ("Turn on the reading lamps", None, "light.left light.right", ON),
        ("Turn on the fan light", None, "light.fan", ON),
        ("Could you turn the fan off?", "Bedroom 2", "fan.ceiling", OFF),
        ("turn on bulb three", None, "light.lathe", ON),
        ("turn on the cofee maker", None, "switch.coffee", ON),
        ("Turn on the upstairs lights", None, UPSTAIRS, ON),
        ("Turn everything off in the kitchen", None, f"{KITCHEN} fan.hood media_player.kitchen", OFF),
        ("Turn on the kitchen and living room lights", None, f"{KITCHEN} light.living light.floor", ON),
        ("Kitchen light and coffee maker off", None, "light.kitchen switch.coffee", OFF),
        ("Turn off the master bedroom lights except the overhead", None, "light.left light.right", OFF),
        ("Turn off the kitchen lights but the island pendants", None, "light.kitchen", OFF),
        ("Turn off the kitchen lights, not the island ones", None, "light.kitchen", OFF),
        ("Kitchen lights off, but keep the island pendants", None, "light.kitchen", OFF),
        ("Turn off the kitchen lights and leave the pendants alone", None, "light.kitchen", OFF),
        ("Turn off the kitchen lights, the pendants can stay on", None, "light.kitchen", OFF),
        ("Turn off the living room lights except the lamp", None, "light.living", OFF),
        ("客厅的灯除了落地灯都关掉", None, "light.living", OFF),
        ("客厅的灯都关了，留着落地灯", None, "light.living", OFF),
        ("Turn on all three master bedroom lights", None, "light.master light.left light.right", ON),
        ("Turn the kitchen light down by half", None, "light.kitchen", lit(40)),
        ("Dim the kitchen light to half", None, "light.kitchen", lit(50)),
        ("Double the left reading lamp brightness", None, "light.left", lit(20)),
        ("吊扇风速减半", None, "fan.ceiling", {"percentage": 25}),
        ("Open the shades a crack", None, "cover.master", {"current_position": 60}),
        ("Turn the thermostat down by one and a half degrees", None, "climate.main", {"temperature": 18.5}),
        ("Turn the thermostat up by half a degree", None, "climate.main", {"temperature": 20.5}),
        ("空调调低半度", None, "climate.master", {"temperature": 23.5}),
        ("Mark oat milk as complete", None, "todo.shopping", {"items": ["Eggs"]}),
        ("Turn on the espresso machine", None, "switch.coffee", ON),
        ("Make it 22 in here", "Living Room", "climate.main", {"temperature": 22}),
        ("Turn the volume off on the TV", None, "media_player.tv", {"muted": True}),
        ("Set the kitchen brightness to 30", None, KITCHEN, lit(30)),
        ("Dim the kitchen light", None, "light.kitchen", lit(60)),
        ("Dim the left reading lamp", None, "light.left", lit(5)),
        ("Brighten the living room", None, "light.living", lit(80)),
        ("Turn the kitchen light down to 15%", None, "light.kitchen", lit(15)),
        ("Make the floor lamp warm white", None, "light.floor", ON | {"kelvin": 2700}),
        ("Make the floor lamp warmer", None, "light.floor", ON | {"kelvin": 2700}),
        ("Change the floor lamp color to green", None, "light.floor", ON | {"color": "green"}),
        ("Open the living room curtains", None, "cover.living", OPEN),
        ("Open all the covers", None, "cover.living cover.master", OPEN),
        ("Lower the bedroom shades", None, "cover.master", CLOSED),
        ("Raise the shades a bit", None, "cover.master", {"current_position": 60}),
        ("Close the bedroom shades halfway", None, "cover.master", {"current_position": 50}),
        ("Open the garage", None, "cover.garage", OPEN),
        ("Set the irrigation valve to 50%", None, "valve.irrigation", {"current_position": 50}),
        ("Water the backyard", None, "valve.irrigation", OPEN),
        ("Get the kitchen lit up", None, KITCHEN, ON),
        ("Stop the sprinklers", None, "valve.irrigation", CLOSED),
        ("Lock the front door", None, "lock.front", {"state": "locked"}),
        ("Lock the doors", None, "lock.front lock.back", {"state": "locked"}),
        ("Unlock the back door", None, "lock.back", {"state": "unlocked"}),
        ("Set the temperature to 21", "Living Room", "climate.main", {"temperature": 21}),
        ("Set the thermostat to 70 degrees fahrenheit", None, "climate.main", {"temperature": 21}),
        ("Make the living room 2 degrees warmer", None, "climate.main", {"temperature": 22}),
        ("Set the ceiling fan to high", None, "fan.ceiling", {"percentage": 100}),
        ("Pause", None, "media_player.kitchen", {"state": "paused"}),
        ("Resume", None, "media_player.tv", {"state": "playing"}),
        ("Next track", None, "media_player.kitchen", {"track": "next"}),
        ("Mute the music on the TV", "Kitchen", "media_player.tv", {"muted": True}),
        ("Set the volume to 50", "Living Room", "media_player.tv", {"volume_level": 0.5}),
        ("Start roborock downstairs", None, "vacuum.robot", {"state": "cleaning"}),
        ("Stop vacuuming", None, "vacuum.robot", {"state": "returning"}),
        ("Tell the vacuum to go back to the dock", None, "vacuum.robot", {"state": "returning"}),
        (
            "Add rice and light bulbs to the shopping list",
            None,
            "todo.shopping",
            {"items": ["Oat milk", "Eggs", "rice", "light bulbs"]},
        ),
        ("Take milk off the grocery list", None, "todo.shopping", {"items": ["Eggs"]}),
        ("Film night", None, "scene.film", ON),
        ("Coffee maker on, no sorry, the floor lamp", None, "light.floor", ON),
        ("Open the garage door, no wait, close the shades", None, "cover.master", CLOSED),
        ("Set the floor lamp to 80%, I mean 30%", None, "light.floor", lit(30)),
        ("Turn on the floor lamp, no music", None, "light.floor", ON),
        ("Lock everything", None, "lock.front lock.back", {"state": "locked"}),
        ("Open the shades by another 10%", None, "cover.master", {"current_position": 50}),
        ("The ceiling fan is too noisy, turn it down", None, "fan.ceiling", {"percentage": 25}),
        ("We got the eggs, cross them off", None, "todo.shopping", {"items": ["Oat milk"]}),
        ("Mark clean the gutters as done", None, "todo.chores", {"items": []}),
        ("打开吊扇，不对，落地灯", None, "light.floor", ON),
        ("扫地机别扫了，回去充电", None, "vacuum.robot", {"state": "returning"}),
        ("主卧窗帘开条缝", None, "cover.master", {"current_position": 60}),
        ("给花浇水", None, "valve.irrigation", OPEN),
        ("把后门锁上", None, "lock.back", {"state": "locked"}),
        ("把灯都关了", "Kitchen", KITCHEN, OFF),
        ("把楼上的灯打开", None, UPSTAIRS, ON),
        ("空调调低两度", None, "climate.master", {"temperature": 22}),
    ],
)
def test_an_order_reaches_its_devices_and_no_others(house, text, room, entities, change):
    reply = house.say(text, room)
    assert house.changes == each(entities, change), reply


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("Lock the garage door", "Garage Door has no lock"),
        ("Lock the gate", "gate"),
        ("Open the back door", "is a lock"),
        ("Turn off the back door", "is a lock"),
        ("Turn on the garage door", "Do you want me to open Garage Door?"),
        ("Unlock all the doors", "Which do you mean"),
        ("Turn on bulb 4", "I don't know “bulb 4”"),
        ("Switch off the light in the attic", "no floor called “attic”"),
        ("Turn off the lights in the orangery", "I don't know"),
        ("Turn on the bench strip", "couldn't do that for Bench Strip"),
        ("Set the garage door to 50%", "can't do that"),
        ("Take caviar off the shopping list", "isn't on"),
        ("Turn it off", "Which"),
        ("客厅的灯都关了，落地灯开着就行", "吗？"),
        ("Make the left reading lamp less dim", "up?"),
        ("Turn off all the lights but the orangery", "I don't know “the orangery”"),
        ("Turn off all the lights but this one", "?"),
        ("Turn off all the lights except downstairs", "?"),
        ("Turn off the living room lights, just the floor lamp", "?"),
        ("Turn off the kitchen light every night at ten", "can't schedule"),
        ("Don't turn the fan off", ""),
        ("Do not open the garage door", ""),
        ("I turned the fan off", ""),
        ("The kitchen light is on", ""),
        ("How do I unlock the back door?", ""),
    ],
)
def test_these_change_nothing(house, text, says):
    assert says in house.say(text, "Kitchen")
    assert house.changes == {}


@pytest.mark.parametrize(
    ("text", "reply", "changes"),
    [
        ("Turn on the reading lamp", "the right one", {"light.right": ON}),
        ("Turn on the reading lamp", "both", each("light.left light.right", ON)),
        ("Turn on the reading lamp", "neither", {}),
        ("Turn on the reading lamp", "Close the garage door", {"cover.garage": CLOSED}),
        ("Turn on the overhead light", "the second one", {"light.second": ON}),
        ("Turn on the lights", "kitchen", each(KITCHEN, ON)),
        ("Turn on the percolator", "the coffee maker", {"switch.coffee": ON}),
        ("Unlock the door", "back", {"lock.back": {"state": "unlocked"}}),
        ("Turn on the garage door", "yes", {"cover.garage": OPEN}),
        ("Turn on the garage door", "no", {}),
        ("Set the kitchen light to 150%", "50", {"light.kitchen": lit(50)}),
        ("Add rice to the list", "shopping", {"todo.shopping": {"items": ["Oat milk", "Eggs", "rice"]}}),
    ],
)
def test_the_reply_to_a_question_completes_the_order(house, text, reply, changes):
    assert house.say(text).endswith("?")
    assert house.changes == {}
    house.say(reply)
    assert house.changes == changes


def test_the_only_lock_is_not_clearly_named_by_being_the_only_one(farmhouse, complete):
    del farmhouse["entities"]["lock.front"]
    house = StandIn(farmhouse, complete)
    assert house.say("Unlock the door") == "Do you mean Back Door?"
    house.say("yes")
    assert house.changes == {"lock.back": {"state": "unlocked"}}


@pytest.mark.parametrize(
    ("before", "text", "changes"),
    [
        ("Is the back door locked?", "Unlock it", {"lock.back": {"state": "unlocked"}}),
        ("Pause the kitchen speaker", "Turn it off", {"media_player.kitchen": OFF}),
        ("Set the floor lamp to 30%", "And the kitchen light too", {"light.kitchen": lit(30)}),
        ("暂停", "继续", {"media_player.kitchen": {"state": "playing"}}),
        ("Turn the TV up", "A bit more", {"media_player.tv": {"volume_level": 0.4}}),
        ("Turn off the fan in bedroom 2", "And the kitchen", {"fan.hood": OFF}),
        ("Lock the back door", "Turn it off", {}),
        ("Turn off the master bedroom lights except the overhead", "Turn them on", {}),
    ],
)
def test_a_follow_up_leans_on_the_turn_before(house, before, text, changes):
    house.say(before)
    house.say(text)
    assert house.changes == changes


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("If the kitchen window is open, turn off the thermostat", {"climate.main": OFF}),
        ("If the garage door is open, close it", {}),
        ("If the workshop temperature is below 15, turn on bulb 3", {"light.lathe": ON}),
        ("If the workshop temperature is above 15, turn on bulb 3", {}),
    ],
)
def test_a_condition_is_settled_from_the_live_context(house, text, changes):
    house.say(text)
    assert house.changes == changes


def test_a_room_carries_over_to_the_next_order(house):
    house.say("Turn off the living room lights and turn off the heating")
    assert house.changes == each("light.living light.floor climate.main", OFF)
    house.say("Turn off the kitchen lights and turn on the fan", "Bedroom 2")
    assert house.changes == each(KITCHEN, OFF) | {"fan.hood": ON}


def test_an_exception_ends_where_the_next_order_begins(house):
    house.say("Turn off the kitchen lights but the pendants and lock the front door")
    assert house.changes == {"light.kitchen": OFF, "lock.front": {"state": "locked"}}


def test_what_is_to_be_left_on_is_never_switched_off(house):
    house.say("Turn off the kitchen lights but leave the island pendants on")
    assert [args["name"] for name, args in house.calls if name == "HassTurnOff"] == ["Kitchen Light"]


@pytest.mark.parametrize(
    ("entity", "name", "text", "change"),
    [
        ("cover.a", "Awning", "Wind the awning out", OPEN),
        ("valve.a", "Rose Bed", "Start the rose bed sprinklers", OPEN),
        ("valve.a", "Lawn Sprinklers", "Water the lawn", OPEN),
        ("light.a", "Guest Room", "Spare bedroom light on", ON),
    ],
)
def test_everyday_words_find_a_device_that_is_named_otherwise(
    farmhouse, complete, entity, name, text, change
):
    farmhouse["entities"][entity] = {"name": name}
    house = StandIn(farmhouse, complete)
    assert house.say(text) and house.changes == {entity: change}


def test_a_group_names_what_failed(house):
    assert (
        house.say("Turn on the workshop lights")
        == "Turned on Bulb 3. Home Assistant couldn't do that for Bench Strip."
    )


def test_a_home_without_floors_may_have_one_in_its_names(complete):
    names = {"light.a": "Upstairs Hall", "light.b": "Upstairs Landing", "light.c": "Porch"}
    house = StandIn({"areas": {}, "entities": {key: {"name": name} for key, name in names.items()}}, complete)
    house.say("Turn on the upstairs lights")
    assert house.changes == each("light.a light.b", ON)
