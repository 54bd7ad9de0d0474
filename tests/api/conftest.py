import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
from support import NOW

from edge_agent.api.run import http_server, listen
from edge_agent.base.settings import Settings
from edge_agent.core.ladder.signals import Signals
from edge_agent.daemon.daemon import Daemon
from edge_agent.llm.model import as_tags

GARDEN = """
from pathlib import Path
from edge_agent import tool
from edge_agent.tools.pack import Rule

LOG = Path(__file__).with_name("watered.log")

@tool
def water(bed: int) -> None:
    '''Water a garden bed.'''
    import os, signal
    with LOG.open("a") as log:
        log.write(f"{bed}\\n")
    if bed == 13:
        os.kill(os.getpid(), signal.SIGKILL)

RULE = Rule("water", ["water bed {bed}"])
"""


class Puppet:
    """A model that agrees with the rules unless given lines, and answers only while `running` is set."""

    identity = "puppet"
    reads = False

    def __init__(self):
        self.running = threading.Event()
        self.running.set()
        self.prompts, self.lines, self.unloads = [], [], 0

    def complete(self, prompt, deadline):
        self.prompts.append(prompt)
        assert self.running.wait(60)
        return self.lines.pop(0) if self.lines else as_tags("secret thought", prompt.draft, "")

    def close(self):
        self.unloads += 1


class Http(httpx.Client):
    def ask(self, text, **fields):
        return self.post("/v1/ask", json={"text": text, "now": NOW, **fields}).raise_for_status().json()

    def health(self):
        return self.get("/healthz").json()


def _eventually(condition):
    until = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.02)
    return value


@pytest.fixture
def eventually():
    return _eventually


@pytest.fixture
def configure(aarhus, home):
    def add(lines):
        file = home / "settings.toml"
        file.write_text(file.read_text() + lines + "\n")

    return add


@pytest.fixture
def garden(tmp_path):
    """A pack that logs each change, and whose bed 13 kills the process that waters it."""
    (tmp_path / "garden.py").write_text(GARDEN)
    (tmp_path / "watered.log").touch()
    return tmp_path / "garden.py"


@pytest.fixture
def watered(garden):
    return lambda: garden.with_name("watered.log").read_text().split()


@pytest.fixture
def model():
    return Puppet()


@pytest.fixture
def serve(aarhus, model):
    """Start a daemon with the puppet in this process, on a real loopback port."""
    with ExitStack() as stack:

        def start(exposed=False, board=Signals):
            daemon, listener = Daemon(Settings.load(), model, board), listen("127.0.0.1", 0)
            stack.callback(daemon.close)
            server = http_server(daemon, exposed)
            thread = threading.Thread(target=server.run, args=([listener],))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            daemon.start()
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            stack.callback(model.running.set)
            assert daemon.background.ready.wait(60)
            model.prompts.clear()
            return stack.enter_context(Http(base_url=url, timeout=90, trust_env=False, verify=False))

        yield start


@pytest.fixture
def http(serve):
    return serve()


@pytest.fixture
def spawn(aarhus):
    """Start `edge-agent serve` as its own process."""
    with ExitStack() as stack:

        def start():
            command = [sys.executable, "-m", "edge_agent", "serve", "--port", "0"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            url = process.stderr.readline().split()[2].rstrip(".")
            http = stack.enter_context(Http(base_url=url, timeout=150, trust_env=False, verify=False))
            _eventually(lambda: http.health()["ready"])
            return process, http

        yield start
