"""Two real daemons, each with its own home, on one real Redis."""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress

import httpx
from fleet_servers import QUIET, Redis, eventually, free_port, running
from support import NOW, aarhus_forecast, cli


class Box:
    def __init__(self, home, forecast, redis, stack):
        self.environment = {"EDGE_AGENT_HOME": str(home)}
        home.mkdir()
        (home / "settings.toml").write_text(
            f'home = "Aarhus"\nmodel = "absent.gguf"\nfleet_url = "{redis.url}"'
        )
        self.run("weather", "import", forecast, "--place", "Aarhus", "--fetched-at", NOW)
        port = free_port()
        command = [sys.executable, "-m", "edge_agent", "serve", "--port", str(port)]
        daemon = stack.enter_context(subprocess.Popen(command, env=os.environ | self.environment, **QUIET))
        stack.callback(daemon.terminate)
        self.http = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False))
        eventually(self.is_ready)

    def run(self, *words):
        assert cli(*words, **self.environment).returncode == 0

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").json()["ready"]

    def ask(self, text):
        return self.http.post("/v1/ask", json={"text": text, "now": NOW}).raise_for_status().json()


def test_they_share_answers_and_a_switch_and_outlive_redis(tmp_path):
    forecast = aarhus_forecast(tmp_path / "forecast.json")
    with running(Redis) as redis, ExitStack() as stack:
        shed, shop = (Box(tmp_path / name, forecast, redis, stack) for name in ("shed", "shop"))

        shed.run("level", 3, "--fleet")
        eventually(lambda: shop.ask("Rain tomorrow?")["level"] == 3)
        shop.run("level", 2, "--fleet")
        eventually(lambda: shed.ask("Rain today?")["level"] == shop.ask("Rain today?")["level"] == 2)

        first, second = shed.ask("Will it rain tomorrow?"), shop.ask("Will it rain tomorrow?")
        assert (first["cached"], second["cached"], second["text"]) == (False, True, first["text"])

        redis.kill()
        answers = [box.ask("Do I need an umbrella tomorrow?") for box in (shed, shop)]
        assert [(answer["level"], "88%" in answer["text"]) for answer in answers] == [(2, True)] * 2
        assert any("fleet" in note.lower() for answer in answers for note in answer["notes"])
