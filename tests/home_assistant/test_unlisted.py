"""Home Assistant's tools without its list of devices, read by the rules."""

import json

import pytest
from stand_in_home import function

TEXT = {"type": "string"}
TOOLS = [
    function(name, name=TEXT, area=TEXT, floor=TEXT, domain={"type": "array", "items": TEXT})
    for name in ("HassTurnOn", "intent__HassTurnOff")
]


def calls(complete, text):
    message = complete({"messages": [{"role": "user", "content": text}], "tools": TOOLS})
    made = (call["function"] for call in message.get("tool_calls", ()))
    return [(call["name"].rpartition("Turn")[2], json.loads(call["arguments"])) for call in made]


@pytest.mark.parametrize(
    ("text", "way", "targets"),
    [
        ("Could you turn the study fan off?", "Off", [{"name": "study fan"}]),
        ("Turn on the porch light", "On", [{"name": "porch light"}]),
        ("Turn on the back door light, please", "On", [{"name": "back door light"}]),
        ("porch lights on", "On", [{"area": "porch", "domain": ["light"]}]),
        ("Switch off the light in the attic", "Off", [{"area": "attic", "domain": ["light"]}]),
        ("Turn off all the lights", "Off", [{"domain": ["light"]}]),
        ("Turn off the fan and the TV", "Off", [{"name": "fan"}, {"name": "TV"}]),
        ("把书房的灯关了", "Off", [{"area": "书房", "domain": ["light"]}]),
        ("打开台灯", "On", [{"name": "台灯"}]),
    ],
)
def test_the_users_words_name_the_device(complete, text, way, targets):
    assert calls(complete, text) == [(way, target) for target in targets]


@pytest.mark.parametrize("name", ["kettle", "Nuki"])
def test_a_name_of_no_known_kind_cannot_reach_a_lock(complete, name):
    ((way, target),) = calls(complete, f"Turn off the {name}")
    assert (way, target["name"]) == ("Off", name)
    assert "switch" in target["domain"] and not {"lock", "cover", "valve"} & set(target["domain"])


@pytest.mark.parametrize(
    "text",
    [
        "Lock the back door",
        "Unlock the back door",
        "Turn off the front door lock",
        "Turn on the garage",
        "打开后门",
        "Don't turn the fan off",
        "别关风扇",
        "I turned the fan off",
        "Is the fan on?",
        "Fan on?",
        "Turn it off",
        "Turn off the lights",
        "Turn off everything",
        "Turn off the fan in ten minutes",
        "Turn off the lights except the lamp",
        "Turn the fan on and the lamp off",
    ],
)
def test_nothing_else_is_sent(complete, text):
    assert calls(complete, text) == []
