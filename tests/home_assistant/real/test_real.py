"""A real Home Assistant, set up through its config flow, with our daemon as its conversation agent."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from support import cli

HERE = Path(__file__).parent
LEVELS = os.environ.get("LEVELS", "2 0").split()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_ready(url):
    try:
        return httpx.get(f"{url}/healthz", trust_env=False).json()["ready"]
    except httpx.TransportError:
        return False


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    installer = [sys.executable, HERE.parents[2] / "scripts" / "home_assistant.py"]
    python = subprocess.run(installer, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    folder, port = tmp_path_factory.mktemp("home_assistant"), free_port()
    environment = {
        "EDGE_AGENT_HOME": str(folder / "agent"),
        "EDGE_AGENT_OFFLINE": "1",
        "no_proxy": "127.0.0.1",
    }
    for words in (("home", "Aarhus"), ("deadline_s", "120")):
        assert cli("config", "set", *words, **environment).returncode == 0
    with ExitStack() as stack:

        def start(*command, **options):
            process = subprocess.Popen(
                list(map(str, command)), env=os.environ | environment, text=True, **options
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        daemon = start(sys.executable, "-m", "edge_agent", "serve", "--port", port)
        while not is_ready(f"http://127.0.0.1:{port}"):
            assert daemon.poll() is None
            time.sleep(0.2)
        driver = (python, "-I", HERE / "driver.py", HERE.parent / "farmhouse.toml", folder, port, free_port())
        yield start(*driver, stdin=subprocess.PIPE, stdout=subprocess.PIPE), environment


@pytest.fixture(scope="module", params=LEVELS, ids="level {}".format)
def say(running, request):
    driver, environment = running
    assert cli("level", request.param, **environment).returncode == 0

    def say(text, room="", goes_on=False, awaits=0):
        print(
            json.dumps({"text": text, "room": room, "goes_on": goes_on, "awaits": awaits}),
            file=driver.stdin,
            flush=True,
        )
        heard = json.loads(driver.stdout.readline())
        heard["changes"] = sorted(
            (
                call["service"],
                *(
                    str(v[0] if isinstance(v, list) and not v[1:] else v)
                    for v in call["service_data"].values()
                ),
            )
            for call in heard["services"]
            if call["service"] != "get_items" and call["domain"] != "homeassistant"  # That one only forwards.
        )
        return heard

    return say


@pytest.mark.parametrize(
    ("text", "room", "changes"),
    [
        ("Switch on the floor lamp", "", [("turn_on", "light.floor")]),
        ("Lights off", "Kitchen", [("turn_off", "light.island"), ("turn_off", "light.kitchen")]),
        ("Turn on the overhead light", "Bedroom 2", [("turn_on", "light.second")]),
        ("Turn off the fans upstairs", "", [("turn_off", "fan.ceiling")]),
        ("Dim the kitchen light", "", [("turn_on", "light.kitchen", "60")]),
        ("Make the floor lamp warm white", "", [("turn_on", "light.floor", "2700")]),
        ("Set the irrigation valve to 50%", "", [("set_valve_position", "valve.irrigation", "50")]),
        ("Close the curtains in the living room", "", [("close_cover", "cover.living")]),
        ("Open the garage door", "", [("open_cover", "cover.garage")]),
        ("Lock the back door", "", [("lock", "lock.back")]),
        ("Turn the thermostat up two degrees", "", [("set_temperature", "22.0", "climate.main")]),
        ("Set the ceiling fan to 75%", "", [("turn_on", "fan.ceiling", "75")]),
        ("Pause the music", "", [("media_pause", "media_player.kitchen")]),
        ("Set the TV volume to 30", "", [("volume_set", "media_player.tv", "0.3")]),
        ("Vacuum the kitchen", "", [("start", "vacuum.robot")]),
        ("Run feed the hens", "", [("feed_hens",)]),
        ("把后门锁上", "", [("lock", "lock.back")]),
        ("Lock the garage door", "", []),
        ("Don't open the garage door", "", []),
        ("Turn on the sauna", "Kitchen", []),
        ("Turn off the lights in the attic", "Kitchen", []),
    ],
)
def test_an_order_reaches_its_devices_and_no_others(say, text, room, changes):
    heard = say(text, room)
    assert heard["changes"] == changes, heard["reply"]
    assert not set("{}_") & set(heard["reply"])


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Is the back door locked?", "Yes, Back Door is locked."),
        ("How warm is it in the workshop?", "Aqara 7 reads 11.5 °C."),
        ("Pause the TV", "Bravia isn't playing."),
    ],
)
def test_states_and_failures_are_put_into_words(say, text, reply):
    heard = say(text)
    assert (heard["reply"], heard["changes"]) == (reply, [])


def test_a_question_back_keeps_it_listening_and_the_reply_completes_the_order(say):
    asked = say("Unlock the door")
    assert (asked["listens"], asked["changes"]) == (True, [])
    assert say("The back one", goes_on=True)["changes"] == [("unlock", "lock.back")]
    assert say("Lock it again", goes_on=True)["changes"] == [("lock", "lock.back")]


def test_the_shopping_list(say):
    say("Add oat milk to the shopping list")
    assert say("What's on the shopping list?")["reply"] == "Shopping list has Oat milk."
    say("Take the milk off the shopping list")
    assert say("What's on the shopping list?")["reply"] == "Shopping list is empty."


def test_timers_are_the_satellites_own(say):
    assert say("Set a pasta timer for ten minutes")["timers"] == ["started"]
    assert "pasta timer has" in say("How long is left on the timer?")["reply"]
    assert say("Cancel the pasta timer")["timers"] == ["cancelled"]


def test_a_delayed_order_comes_back_and_is_carried_out(say):
    assert say("Turn off the floor lamp in 2 seconds", awaits=1)["changes"] == [("turn_off", "light.floor")]


def test_each_conversation_is_the_households(say):
    assert "Århus" in say("Will it rain tomorrow?")["reply"].replace("Aarhus", "Århus")
    say("Remember that the spare key is under the blue pot")
    assert "blue pot" in say("Where is the spare key?")["reply"]
