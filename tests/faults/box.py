"""A box that is reached only as its owner would reach it: through real processes."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx

from edge_agent.base.files import write_atomically
from edge_agent.base.paths import Paths
from edge_agent.base.settings import Settings
from edge_agent.core.ladder.switch import LevelSwitch

TOWNS = {"Oslo": (59.91, 10.75), "Lisbon": (38.73, -9.15), "Vienna": (48.21, 16.37), "Dublin": (53.33, -6.25)}
PATIENCE_S = 300
PROGRAM = (sys.executable, "-m", "edge_agent")


def forecast(lat, lon, temp_c, now):
    """One temperature for ten days, so that an answer shows which write it came from, and if whole."""
    start = datetime.fromtimestamp(now, UTC).replace(minute=0, second=0) - timedelta(days=1)
    hours = [f"{start + timedelta(hours=n):%Y-%m-%dT%H:%M}" for n in range(240)]
    return {
        "latitude": lat,
        "longitude": lon,
        "utc_offset_seconds": 0,
        "hourly_units": {"temperature_2m": "°C"},
        "hourly": {"time": hours, "temperature_2m": [temp_c] * len(hours)},
    }


def question(town):
    return f"What is the temperature in {town} tomorrow?"


def temperature(answer):
    (entry,) = answer["weather"]
    assert entry["temp_min_c"] == entry["temp_max_c"], "two forecasts are mixed"
    return entry["temp_max_c"]


def remember(number):
    return f"Remember that crate {number} holds apples"


def note(number):
    return f"crate {number} holds apples"


class Box:
    def __init__(self, home, scratch):
        self.home, self.scratch = home, scratch
        self.variables = {"EDGE_AGENT_HOME": str(home), "EDGE_AGENT_OFFLINE": "1"}
        self.shift_s = 0
        write_atomically(home / "settings.toml", "deadline_s = 120\n")  # A busy machine is no fault.
        LevelSwitch(Settings.load(Paths.from_environment(home))).set(2)

    def start(self, *words, program=PROGRAM):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command, environment = [*program, *map(str, words)], os.environ | self.variables
        # With no umask, only the product's own care keeps a file private.
        return subprocess.Popen(command, env=environment, text=True, umask=0, process_group=0, **pipes)

    def run(self, *words, status=0):
        process = self.start(*words)
        out, err = process.communicate(timeout=PATIENCE_S)
        assert "Traceback" not in err, err
        assert status in (None, process.returncode), err
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def ask(self, text, *options):
        return json.loads(self.run("ask", "--json", *options, text).stdout)

    def batch(self, texts):
        file = self.scratch / f"batch-{threading.get_ident()}.jsonl"
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return file

    def temperatures(self, towns=TOWNS):
        """What is stored for each town, by asking; no service may fill a gap."""
        online, self.variables["EDGE_AGENT_OFFLINE"] = self.variables["EDGE_AGENT_OFFLINE"], "1"
        lines = self.run("ask", "--batch", self.batch(map(question, towns))).stdout.splitlines()
        self.variables["EDGE_AGENT_OFFLINE"] = online
        return {town: temperature(json.loads(line)) for town, line in zip(towns, lines, strict=True)}

    def notes(self):
        return json.loads(self.run("memory", "list", "--json").stdout)["notes"]

    def import_words(self, town, temp_c):
        file, now = self.scratch / f"{town}.json", time.time() + self.shift_s
        file.write_text(json.dumps(forecast(*TOWNS[town], temp_c, now)))
        fetched_at = datetime.fromtimestamp(now, UTC).isoformat()
        return "weather", "import", file, "--place", town, "--fetched-at", fetched_at

    def stock(self):
        """Give every store something to lose."""
        self.run(*self.import_words("Oslo", 12))
        self.run("ask", "--session", "kitchen", "--batch", self.batch([remember(0), question("Oslo")]))
        return self

    def go_online(self, provider):
        with (self.home / "settings.toml").open("a") as settings:
            settings.write('[weather]\nproviders = ["open-meteo"]\ntimeout_s = 4\n')
            settings.write(f'open_meteo_url = "http://127.0.0.1:{provider.server_port}"\n')
        self.variables |= {"EDGE_AGENT_OFFLINE": "0", "no_proxy": "127.0.0.1"}

    def shift_clock(self, seconds):
        """Takes effect at once, in running processes too. Needs the `clock` fixture."""
        self.shift_s = seconds
        (new := self.scratch / "shift.new").write_text(str(seconds))
        new.replace(self.variables["CLOCK_SHIFT_FILE"])

    def damaged_files(self):
        return sorted(self.home.rglob("*.damaged-*"))

    @contextmanager
    def daemon(self):
        process = self.start("serve", "--port", 0)
        try:
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", line := process.stderr.readline())):
                assert line, "the daemon did not start"
            with httpx.Client(base_url=address[0], timeout=PATIENCE_S, trust_env=False) as client:
                yield Daemon(process, client)
        finally:
            process.terminate()
            _, err = process.communicate(timeout=PATIENCE_S)
        assert "Traceback" not in err, err


class Daemon:
    def __init__(self, process, client):
        self.process, self._client = process, client

    def ask(self, text, **fields):
        return self._client.post("/v1/ask", json={"text": text, **fields}).raise_for_status().json()


class Provider(ThreadingHTTPServer):
    """Open-Meteo's forecast endpoint, on loopback."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Forecasts)
        self.temp_c, self.shift_s = 15, 0

    def handle_error(self, request, client_address):
        """Its clients are killed in the middle of their requests."""


class _Forecasts(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/v1/forecast":
            return self.send_error(404)
        query = dict(parse_qsl(url.query))
        where = float(query["latitude"]), float(query["longitude"])
        body = json.dumps(forecast(*where, self.server.temp_c, time.time() + self.server.shift_s)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def date_time_string(self, timestamp=None):
        return formatdate(time.time() + self.server.shift_s, usegmt=True)

    def log_message(self, *arguments):
        pass
