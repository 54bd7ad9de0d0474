import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest
from stand_in_home import StandIn
from starlette.testclient import TestClient
from support import NOW, Scripted, action

from edge_agent.api.app import create_app
from edge_agent.base.settings import Settings
from edge_agent.daemon.daemon import Daemon
from edge_agent.tuning.markup import built_in, parse_line

collect_ignore = ["real"]
"""It runs when it is named: `make test-home-assistant`."""


class Reader(Scripted):
    """Reads a request as a lesson's markup says, rightly or not. With none left, the rules take over."""

    reads = True

    def hears(self, lesson):
        line = parse_line(
            lesson, {name: tool for tools in built_in().values() for name, tool in tools.items()}
        )
        clauses = (asdict(part) | {"follows": bool(line.after)} for part in line.parts)
        self.turns.append("".join(action("clause", **clause) for clause in clauses))
        return line.text


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture
def daemon(home, reader):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text('home = "Aarhus"\ndeadline_s = 120\n')
    daemon = Daemon(Settings.load(), reader)
    yield daemon
    daemon.close()


@pytest.fixture
def complete(daemon):
    client = TestClient(create_app(daemon), base_url="http://127.0.0.1", client=("127.0.0.1", 1))

    def complete(body):
        reply = client.post("/v1/chat/completions", json=body | {"now": NOW})
        assert reply.status_code == 200, reply.json()["error"]["message"]
        return reply.json()["choices"][0]["message"]

    return complete


@pytest.fixture
def farmhouse():
    return tomllib.loads(Path(__file__).with_name("farmhouse.toml").read_text("utf-8"))


@pytest.fixture
def house(farmhouse, complete):
    return StandIn(farmhouse, complete)
