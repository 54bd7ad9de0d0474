"""Orders reach the device that was named, with tools shaped like Home Assistant's."""

import pytest
from support import DONE, Scripted, action

from edge_agent import Call
from edge_agent.api.chat import read_chat
from edge_agent.core.request import Request
from edge_agent.core.turn import Core

TEXT = {"type": "string"}
TARGET = {"name": TEXT, "area": TEXT, "floor": TEXT, "domain": {"type": "array", "items": TEXT}}
LIGHT = {"temperature": {"type": "integer"}, "brightness": {"type": "integer", "description": "A percentage"}}
TOOLS = [
    {"name": name, "description": description, "parameters": {"properties": properties}}
    for name, description, properties in (
        ("HassTurnOn", "Turns on/opens a device. For locks, this is 'lock'.", TARGET),
        ("HassTurnOff", "Turns off/closes a device. For locks, this is 'unlock'.", TARGET),
        ("HassLightSet", "Sets the brightness of a light", TARGET | LIGHT),
        ("GetLiveContext", "Provides the current state of devices.", {}),
    )
]


def calls(settings, text, *turns):
    chat = read_chat({"messages": [{"role": "user", "content": text}], "tools": TOOLS})
    core = Core.assemble(settings, model=Scripted(*(turn + DONE for turn in turns)))
    try:
        return list(core.answer(Request(text, caller_tools=chat.tools)).tool_calls)
    finally:
        core.close()


@pytest.mark.parametrize(
    ("text", "name", "targets"),
    [
        ("Could you turn the study fan off?", "HassTurnOff", [{"name": "study fan"}]),
        ("porch lights on", "HassTurnOn", [{"area": "porch", "domain": ["light"]}]),
        ("Switch off the light in the attic", "HassTurnOff", [{"area": "attic", "domain": ["light"]}]),
        ("Turn off the fan and the kettle", "HassTurnOff", [{"name": "fan"}, {"name": "kettle"}]),
        ("Lock the back door", "HassTurnOn", [{"name": "back door"}]),
        ("Unlock the back door", "HassTurnOff", [{"name": "back door"}]),
        ("把书房的灯关了", "HassTurnOff", [{"area": "书房", "domain": ["light"]}]),
        ("Is the back door locked?", "GetLiveContext", [{}]),
        ("Don't turn the fan off", "", []),
        ("I turned the fan off", "", []),
        ("Turn off the lights except the lamp", "", []),
        ("Turn the fan on and the lamp off", "", []),
    ],
)
def test_plain_orders_work_without_the_model(settings, text, name, targets):
    assert calls(settings, text) == [Call(name, target) for target in targets]


def test_half_a_name_never_switches_a_whole_room(settings):
    made = calls(settings, "Turn the study fan off", action("HassTurnOff", area="study"))
    assert made == [Call("HassTurnOff", {"name": "study fan"})]


def test_a_percentage_is_the_brightness(settings):
    made = calls(settings, "Set the desk lamp to 40%", action("HassLightSet", temperature=40))
    assert made == [Call("HassLightSet", {"name": "desk lamp", "brightness": 40})]
