import pytest


@pytest.mark.parametrize(
    ("text", "room", "reply"),
    [
        ("Is the kitchen light on?", None, "Yes, Kitchen Light is on."),
        ("Is the back door open?", None, "No, Back Door is closed."),
        ("Is the back door locked?", None, "Yes, Back Door is locked."),
        ("Is the garage door open or closed?", None, "Garage Door is closed."),
        ("Are all the doors locked?", None, "No, Smart Lock is unlocked."),
        ("Are any windows open?", "Entry", "Yes, Kitchen Window is open."),
        ("Are any lights on in the workshop?", None, "No, none of the lights is on."),
        ("Which lights are on?", None, "Living Room Light, Kitchen Light and Left Reading Lamp are on."),
        ("How cold is it in here?", "Workshop", "Aqara 7 reads 11.5 °C."),
        ("What's the temperature?", "Living Room", "Thermostat reads 19.5°."),
        ("What is the thermostat set to?", None, "Thermostat is set to 20°."),
        ("How humid is the workshop?", None, "Aqara 8 reads 71%."),
        ("What's the temperature in the kitchen?", None, "Nothing there reports that."),
        ("How bright is the kitchen light?", None, "Kitchen Light is at 80% brightness."),
        ("What's playing?", None, "Kitchen is playing Blue Train."),
        ("What's the water tank at?", None, "Water Tank is unavailable."),
        ("Is Ada home?", None, "No, Ada is away."),
        ("What's on my shopping list?", None, "Shopping List has Oat milk and Eggs."),
        ("What do I need to buy?", None, "Shopping List has Oat milk and Eggs."),
        ("Is the house locked?", None, "No, Smart Lock is unlocked."),
        ("Is the garage open?", None, "No, Garage Door is closed."),
        ("后门锁了吗", None, "是的，后门锁着。"),
    ],
)
def test_a_question_is_answered_about_the_thing_asked(house, text, room, reply):
    assert house.say(text, room) == reply
    assert house.changes == {}


def test_a_floor_gets_no_yes_or_no_since_its_rooms_are_unknown(house):
    reply = house.say("Are any lights on upstairs?")
    assert "whole home" in reply and not reply.startswith(("Yes", "No"))


@pytest.mark.parametrize(
    "text",
    [
        "What's the temperature outside?",
        "What's the temperature tomorrow?",
        "Is it warm out?",
        "What's the wind speed?",
        "Will it rain in the backyard tonight?",
        "明天多少度",
    ],
)
def test_the_weather_stays_the_forecasts(house, text):
    house.say(text, "Living Room")
    assert house.calls == []


def test_a_calendar_is_read_for_the_day_asked(house):
    events = [
        {"summary": "Vet", "start": "2026-07-27T10:00:00+02:00", "end": "2026-07-27T11:00:00+02:00"},
        {"summary": "Fair", "start": "2026-07-29", "end": "2026-07-30", "all_day": True},
    ]
    house.offer("calendar__get_events", {"events": events}, calendar={"type": "string", "enum": ["Farm"]})
    reply = house.say("What's on the farm calendar tomorrow?")
    assert "Vet at 10:00" in reply and "Fair" not in reply
