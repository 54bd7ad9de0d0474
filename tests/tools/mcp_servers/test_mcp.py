"""Real MCP servers as packs."""

import gc
import json
import os
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from fleet_servers import QUIET, eventually, free_port
from support import DONE, Scripted, action

from edge_agent import Agent
from edge_agent.base import notices
from edge_agent.base.paths import Paths
from edge_agent.base.settings import Settings
from edge_agent.tools.mcp.packs import mcp_packs
from edge_agent.types import Failed

pytest.importorskip("mcp")

BARN = [sys.executable, str(Path(__file__).with_name("barn.py"))]
PATIENT = {"timeout_s": 60, "start_timeout_s": 60}
DEAF = ["sh", "-c", "echo $$ > deaf; trap '' TERM; exec sleep 600"]


@pytest.fixture
def load(home):
    home.mkdir(exist_ok=True)
    packs = []

    def load(**servers):
        packs.extend(loaded := mcp_packs(Settings(Paths.from_environment(), {"mcp": servers})))
        return {tool.name: tool for pack in loaded for tool in pack.tools}

    yield load
    for pack in packs:
        pack.close()


def pid_in(file):
    eventually(lambda: file.exists() and file.read_text().strip())
    return int(file.read_text())


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def test_the_agent_uses_a_server_and_ends_it(home):
    home.mkdir()
    barn = {"command": shlex.join(BARN), "env": {"FARM": "Hill"}} | PATIENT
    settings = Settings(Paths.from_environment(), {"mcp": {"barn": barn}})
    hay = action("feed", ration={"kind": "hay"}) + DONE
    turns = action("count_animals", pen=3) + DONE, hay, hay, action("barn_remember", fact="mud") + DONE
    with Agent(model=Scripted(*turns), settings=settings) as agent:
        assert agent.run("How many animals are in pen 3?").steps[0].observation == 13
        assert agent.run("Feed the animals hay", use_cache=False).steps[0].error == "NEEDS_CONFIRMATION"
        assert agent.run("Feed the animals hay", confirmed=True).text == "Fed."
        assert agent.run("Keep the fact mud", confirmed=True).steps[0].observation == {
            "fact": "mud",
            "farm": "Hill",
        }
    assert (home / "fed").read_text() == "hay\n"
    del agent
    gc.collect()
    assert is_gone(pid_in(home / "pid"))


def test_bad_servers_are_reported_and_the_rest_load(load, home):
    tools = load(
        missing={"command": ["no-such-program"]},
        dead={"command": ["false"]},
        hung={"command": DEAF, "start_timeout_s": 1},
        away={"url": f"http://ann:sesame@127.0.0.1:{free_port()}/mcp?key=sesame"},
        vague={"timeout_s": 3},
        loose="value",
        barn={"command": BARN, "read_only": ["remember", "fead"], "tools": ["feed", "remember"]} | PATIENT,
    )
    assert {name: tool.read_only for name, tool in tools.items()} == {"feed": False, "remember": True}
    ration = tools["feed"].parameters["properties"]["ration"]["properties"]
    assert ration == {"kind": {"type": "string", "enum": ["hay", "oats"]}, "kg": {"type": "number"}}
    notes = "\n".join(notices.drain())
    for part in (
        "no-such-program",
        "dead did not start",
        "within 1 s",
        "away did not",
        "vague",
        "loose",
        "'feed'?",
    ):
        assert part in notes
    assert "sesame" not in notes
    eventually(lambda: is_gone(pid_in(home / "deaf")))


def test_a_change_that_kills_its_server_is_not_repeated_and_the_server_comes_back(load, home):
    tools = load(barn={"command": BARN} | PATIENT)
    assert "only nine pens" in tools["count_animals"](pen=12).hint
    assert "may still take effect" in tools["feed"](ration={"kind": "oats"}).hint
    (home / "counting-changes").touch()
    assert tools["feed"](ration={"kind": "hay"}) == "Fed."
    assert (home / "fed").read_text() == "oats\nhay\n"
    assert "has changed" in tools["count_animals"](pen=1).hint


def test_a_server_that_hangs_is_replaced(load, home):
    count = load(barn={"command": BARN, "timeout_s": 1, "start_timeout_s": 60})["count_animals"]
    os.kill(frozen := pid_in(home / "pid"), signal.SIGSTOP)
    eventually(lambda: count(pen=1) == 11, 60)
    eventually(lambda: is_gone(frozen))


def test_http_with_a_server_that_is_down_at_the_start(load, home):
    port = free_port()
    table = {"url": f"http://127.0.0.1:{port}/mcp"} | PATIENT

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def while_up(work):
        with subprocess.Popen([*BARN, str(port)], cwd=home, **QUIET) as process:
            try:
                eventually(is_listening, 60)
                return work()
            finally:
                process.kill()

    first = while_up(lambda: load(barn=table))["count_animals"]
    later = load(barn=table)["count_animals"]
    assert "barn did not start" in notices.drain()[0]
    assert isinstance(later(pen=2), Failed)
    while_up(lambda: eventually(lambda: first(pen=2) == later(pen=2) == 12))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can tie a child to its parent")
def test_a_server_ends_even_if_the_agent_is_killed(home):
    home.mkdir()
    (home / "settings.toml").write_text(f"[mcp.deaf]\ncommand = {json.dumps(DEAF)}\nstart_timeout_s = 600\n")
    with subprocess.Popen([sys.executable, "-c", "from edge_agent import Agent; Agent()"]) as agent:
        try:
            server = pid_in(home / "deaf")
        finally:
            agent.kill()
    eventually(lambda: is_gone(server))


def test_nothing_is_imported_without_a_server():
    code = "import sys; from edge_agent import Agent; Agent(); print([m for m in sys.modules if 'mcp' in m])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
