"""A real daemon in real time, and a real server for Apprise to reach."""

import json
import logging
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

pytest.importorskip("apprise")
PROGRAM = (sys.executable, "-m", "edge_agent")
SECRET = "s3cret-topic"


class Phone(HTTPServer):
    """Holds its port from the start, and refuses connections until it is `up`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Notifications, bind_and_activate=False)
        self.server_bind()
        self.url, self.received = f"json://127.0.0.1:{self.server_port}/{SECRET}", []

    @contextmanager
    def up(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        yield
        self.shutdown()


class _Notifications(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        )
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def phone(owner, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Phone() as server:
        assert SECRET not in owner.command("config", "set", "schedule.notify", server.url)
        yield server


def eventually(condition):
    until = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.1)
    return value


def test_messages_outlast_an_outage_and_come_once_in_order(owner, phone, home, caplog):
    caplog.set_level(logging.INFO)
    owner.set("Remind me at 10 am to feed the hens")
    owner.set("Remind me at 11 am to collect the eggs")
    owner.set("Close the coop at 11 am")
    owner.set("Remind me at 11 am to buy the present", "2026-07-26T09:00+02:00", "--user", "anna")
    owner.run("2026-07-26T10:00+02:00")
    assert "did not reach" in owner.notes and SECRET not in owner.notes + caplog.text
    with phone.up():
        owner.run("2026-07-26T11:00+02:00")
        owner.run("2026-07-26T11:01+02:00")
    assert phone.received == ["Reminder: “feed the hens”.", "Reminder: “collect the eggs”."]
    assert not any(
        SECRET.encode() in file.read_bytes() for file in (home / "data").rglob("*") if file.is_file()
    )


def test_a_daemon_runs_jobs_on_time_and_its_messages_reach_everyone(owner, phone):
    owner.command("level", "2")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([*PROGRAM, "serve", "--port", "0"], **pipes) as daemon,
        subprocess.Popen([*PROGRAM, "chat"], **pipes) as chat,
    ):
        try:
            url = daemon.stderr.readline().split()[2].rstrip(".")
            with httpx.Client(base_url=url, timeout=90, trust_env=False) as http:
                eventually(lambda: http.get("/healthz").json()["ready"])
                assert "daemon" not in owner.command("ask", "--yes", "Run the pump for 2 seconds")
                assert eventually(lambda: owner.changes()[1:]) == ["pump off"]
                eventually(owner.inbox)

                print("Set a timer for 1 second", file=chat.stdin, flush=True)
                assert any("Time is up." in line for line in chat.stdout)
                _check_routes(http)
            with phone.up():
                assert eventually(lambda: phone.received) == ["Time is up."]
        finally:
            daemon.terminate()
            chat.kill()


def _check_routes(http):
    first, second = http.get("/v1/inbox").json()["messages"]
    assert http.get("/v1/inbox", params={"after": first["id"]}).json() == {"messages": [second]}
    assert http.get("/v1/inbox", params={"after": "x"}).status_code == 400
    jobs = http.post("/v1/ask", json={"text": "Remind me in two hours to rest"}).json()["scheduled"]
    assert http.get("/v1/schedule").json() == {"scheduled": jobs}
    assert http.get("/v1/schedule", params={"language": "zh"}).json()["scheduled"][0]["text"] == "提醒“rest”"
    assert http.get("/v1/schedule", params={"language": "xx"}).status_code == 400
    path = f"/v1/schedule/{jobs[0]['id']}"
    assert [http.delete(path, params={"user": user}).status_code for user in ("anna", "", "")] == [
        404,
        200,
        404,
    ]
