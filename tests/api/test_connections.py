import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from edge_agent.api import connections, web

RAIN = "Will it rain tomorrow?"
HEAD = b"POST /v1/ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000\r\n\r\n"
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture
def connect(http):
    with ExitStack() as stack:

        def open_with(sent):
            client = stack.enter_context(
                socket.create_connection((http.base_url.host, http.base_url.port), 60)
            )
            client.sendall(sent)
            return client

        yield open_with


def until_closed(client):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := client.recv(1 << 16):
            received += chunk
    return received


def test_silent_and_half_sent_connections_are_closed(connect, monkeypatch):
    monkeypatch.setattr(connections, "HEAD_S", 1)
    monkeypatch.setattr(connections, "BODY_S", 0.3)
    monkeypatch.setattr(connections, "IDLE_S", 0.3)
    silent, half_head, half_body, second = map(connect, (b"", HEAD[:30], HEAD + b"{", HEALTH))
    assert b"200 OK" in second.recv(1 << 16)
    second.sendall(HEAD[:30])
    assert until_closed(silent) == until_closed(half_head) == b""
    assert b"Send it again" in until_closed(half_body)
    assert b"HTTP" not in until_closed(second)


def test_the_clock_stands_while_a_client_waits_for_its_answer(connect, model, eventually, monkeypatch):
    monkeypatch.setattr(connections, "HEAD_S", 0.5)
    monkeypatch.setattr(connections, "BODY_S", 0.5)
    model.running.clear()
    body = b'{"text": "Will it rain tomorrow?"}'
    asker = connect(HEAD.replace(b"900000", b"%d" % len(body)) + body)
    eventually(lambda: model.prompts)
    assert [until_closed(connect(b"")) for _ in range(3)] == [b""] * 3
    model.running.set()
    assert b"200 OK" in asker.recv(1 << 16)


def test_idle_connections_make_room_for_a_question(connect, http, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 20)
    monkeypatch.setattr(connections, "HEAD_S", 600)
    idle = [connect(b"") for _ in range(40)]
    assert http.ask(RAIN)["verdict"] is True
    assert {until_closed(client) for client in idle[:20]} == {b""}


def test_unfinished_bodies_make_room_for_a_whole_one(connect, http, monkeypatch):
    monkeypatch.setattr(connections, "MAX_HELD_BYTES", 1_000_000)
    monkeypatch.setattr(connections, "BODY_S", 600)
    unfinished = [connect(HEAD + b" " * 800_000) for _ in range(4)]
    assert {until_closed(client)[:12] for client in unfinished[:3]} <= {b"HTTP/1.1 408", b""}
    assert http.ask(RAIN, padding="x" * 900_000)["verdict"] is True


def test_the_daemon_answers_while_a_body_is_being_parsed(http, monkeypatch):
    has_begun, may_end, parse = threading.Event(), threading.Event(), web.json_object

    def slowly(*arguments):
        has_begun.set()
        assert may_end.wait(60)
        return parse(*arguments)

    monkeypatch.setattr(web, "json_object", slowly)
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(http.ask, RAIN)
        assert has_begun.wait(60) and http.health()["ready"] and not asked.done()
        may_end.set()
        assert asked.result()["verdict"] is True
