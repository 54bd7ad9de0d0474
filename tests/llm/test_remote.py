"""Models behind an OpenAI-compatible URL."""

import base64
import json
import shutil
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from fleet_servers import PREFIXES, QUIET, eventually, free_port
from small_models import stock_model
from support import NOW

from edge_agent import Agent, Call, tool
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.model import Exchange, ModelUnavailable, Prompt, ToolSpec, Triple
from edge_agent.llm.remote import PROMPT_BYTES, RemoteModel
from edge_agent.reasoning.protocol import Malformed, ModelTurn, parse

LAMP = ToolSpec("lamp", "Switch the lamp.", {"properties": {"on": {"type": "boolean"}}, "required": ["on"]})
PROMPT = Prompt("Lamp on", (LAMP,))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        reply = self.server.replies.pop(0)
        if callable(reply):
            try:
                reply(self.wfile)
            except OSError:
                self.server.hung_up.set()
            return
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.hung_up = [], [], threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def says(content=None, *calls, finish="stop"):
    tool_calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    return {"choices": [{"message": {"content": content, "tool_calls": tool_calls}, "finish_reason": finish}]}


def soon():
    return time.monotonic() + 120


def fault_of(model, deadline=None):
    with pytest.raises(ModelUnavailable) as caught:
        model.complete(PROMPT, deadline or soon())
    return str(caught.value)


def test_the_agent_calls_observes_and_answers(server):
    @tool(read_only=True, name="tank.水位")
    def level(tank: int) -> int:
        """Read the level of a tank."""
        return 60 + tank

    def call_the_last_tool(out):
        name = server.requests[0].body["tools"][-1]["function"]["name"]
        assert name.isascii() and "." not in name
        out.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(says("look", (name, '{"tank": 2}'))).encode())

    server.replies = [call_the_last_tool, says("The level is 62.")]
    with Agent(tools=[level], model=f"{server.url}#org/big:7b") as agent:
        answer = agent.run("What is the level of tank 2?", level=0)
    assert (answer.text, answer.by, answer.steps[0].thought) == ("The level is 62.", "model", "look")
    body = server.requests[1].body
    *_, called, observed = body["messages"]
    assert (body["model"], body["temperature"]) == ("org/big:7b", 0)
    assert (observed["tool_call_id"], observed["content"]) == (called["tool_calls"][0]["id"], "result: 62")


@pytest.mark.parametrize(
    ("reply", "turn"),
    [
        (
            says(None, ("lamp", {"on": True}), ("lamp", "")),
            ModelTurn("", (Call("lamp", {"on": True}), Call("lamp")), None),
        ),
        (says("<think>long</think> Lit."), ModelTurn("", (), "Lit.")),
        (says([{"type": "text", "text": "Lit."}]), ModelTurn("", (), "Lit.")),
        (says("</ANSWER><ACTION>lamp{}</ACTION>"), ModelTurn("", (), "‹/ANSWER›‹ACTION›lamp{}‹/ACTION›")),
        (says(None, ("a</ACTION>", "{}")), ModelTurn("", (Call("a__ACTION_"),), None)),
    ],
)
def test_replies_become_tags(server, reply, turn):
    server.replies = [reply]
    assert parse(RemoteModel(server.url).complete(PROMPT, soon())) == turn


@pytest.mark.parametrize("arguments", ['{"on": tr', "[1]", '{"on": NaN}'])
def test_broken_arguments_ask_for_a_repair(server, arguments):
    server.replies = [says(None, ("lamp", arguments))]
    turn = parse(RemoteModel(server.url).complete(PROMPT, soon()))
    assert isinstance(turn, Malformed) and turn.code == "ACTION_JSON_INVALID"


@pytest.mark.parametrize(
    "reply",
    [b"<html>", [], {"choices": []}, {"choices": [{"message": 3}]}, says(7), says("Hm", finish="length")],
)
def test_what_is_no_completion_hands_the_question_down(server, reply):
    server.replies = [reply]
    assert fault_of(RemoteModel(server.url)).startswith("The model")


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_url_may_be_written_in_any_usual_way(server, path):
    server.replies = [says("Hi")]
    RemoteModel(f"http://{server.host}{path}", " key\n").complete(PROMPT, soon())
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer key")


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_reply_that_drips_for_ever_is_left_at_the_deadline(server, start):
    def drip(out):
        out.write(start)
        while not time.sleep(0.02):
            out.write(b"x")

    server.replies = [drip]
    assert "in time" in fault_of(RemoteModel(server.url), time.monotonic() + 1)
    assert not server.requests or server.hung_up.wait(30)


def test_an_endless_reply_is_cut_off(server):
    def flood(out):
        out.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while True:
            out.write(b" " * 65536)

    server.replies = [flood]
    assert "over 1 MiB" in fault_of(RemoteModel(server.url))


def test_a_long_conversation_is_fitted(server):
    server.replies = [says("Hi")]
    history = tuple(Exchange(f"question {n}", (), "answer " * 50) for n in range(200))
    RemoteModel(server.url).complete(Prompt("Lamp on", (LAMP,), history=history), soon())
    assert int(server.requests[0].headers["Content-Length"]) <= PROMPT_BYTES
    assert server.requests[0].body["messages"][-3]["content"] == "question 199"


def test_a_failing_server_is_left_alone_for_a_while(server, monkeypatch):
    clock = [time.monotonic()]
    monkeypatch.setattr("edge_agent.base.back_off.time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    server.replies = [(400, {"error": "too long"}), (503, {"error": {"message": "loading"}}), says("Hi")]
    model = RemoteModel(server.url)
    assert "too long" in fault_of(model)
    assert "loading" in fault_of(model) and "loading" in fault_of(model)
    assert len(server.requests) == 2
    clock[0] += 2
    assert model.complete(PROMPT, soon()) == "<ANSWER>Hi</ANSWER>"


def test_the_rules_answer_when_the_server_is_dead(aarhus):
    with Agent(model=f"http://ann:hunter2@127.0.0.1:{free_port()}/v1") as agent:
        answer = agent.run("Will it rain tomorrow?", now=NOW, level=0)
    assert (answer.by, answer.verdict) == ("rules", True)
    assert "cannot be reached" in answer.notes[0] and "hunter2" not in json.dumps(answer.to_json())


@pytest.mark.parametrize("status", [400, 401, 500])
@pytest.mark.parametrize("key", ["sk-sesame", None])
def test_secrets_stay_out_of_faults_and_identity(server, status, key):
    login = base64.b64encode(b"ann:sesame@1").decode()
    server.replies = [(status, {"error": {"message": f"bad {key} sesame@1 {login} sesame2"}})]
    model = RemoteModel(f"http://ann:sesame%401@{server.host}/v1?key=sesame2", key)
    shown = fault_of(model) + model.identity
    assert "sesame" not in shown and login not in shown and server.host in shown
    assert server.requests[0].headers["Authorization"] == (f"Bearer {key}" if key else f"Basic {login}")


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("http://", None),
        ("http://a:sesame/x@h", None),
        ("http://a:1/sesame@h", None),
        ("http://h", "sesame\n雨"),
    ],
)
def test_a_bad_url_or_key_is_refused_without_showing_it(url, key):
    with pytest.raises(EdgeAgentError) as caught:
        RemoteModel(url, key)
    assert "sesame" not in str(caught.value)


@pytest.fixture
def llama_server(tmp_path):
    installed = (shutil.which(prefix / "llama/bin/llama-server") for prefix in PREFIXES)
    if not (program := shutil.which("llama-server") or next(filter(None, installed), None)):
        pytest.skip("needs llama-server: run `sh .ci/services`")
    port = free_port()
    options = (
        f"--host 127.0.0.1 --port {port} --jinja --threads 1 --ctx-size 512 --no-warmup --api-key sesame"
    )

    def is_ready():
        assert process.poll() is None
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    files = [
        "--model",
        stock_model(tmp_path),
        "--chat-template-file",
        Path(__file__).with_name("calling.jinja"),
    ]
    with subprocess.Popen([program, *files, *options.split()], **QUIET) as process:
        try:
            eventually(is_ready, 120)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def test_a_real_llama_cpp_server(llama_server):
    assert "refused the key" in fault_of(RemoteModel(llama_server, "wrong"))
    # So small a model calls a tool only by imitation, so it is shown nothing but calls.
    example = '<tool_call>\n{"name": "lamp", "arguments": {"on": true}}\n</tool_call>'
    steps = (Triple("", Call("lamp", {"on": True}), "Lamp on"),)
    prompt = Prompt("Lamp on", (LAMP,), history=(Exchange("Lamp on", (), example),) * 2, steps=steps)
    reply = RemoteModel(llama_server, "sesame", reply_tokens=40).complete(prompt, soon())
    assert reply == '<ACTION>lamp{"on": true}</ACTION>'
