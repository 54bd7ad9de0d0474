import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from edge_agent.api.app import ROUTES, create_app
from edge_agent.base.settings import Settings
from edge_agent.cli import main
from edge_agent.core.ladder import governor
from edge_agent.core.ladder.signals import Signals
from edge_agent.daemon import daemon
from edge_agent.daemon.model_queue import MAX_QUEUE
from edge_agent.traces import TraceLog

RAIN = "Will it rain tomorrow?"


def test_an_answer_comes_from_the_model_and_then_from_the_cache(http):
    first, second = http.ask(RAIN), http.ask(RAIN)
    assert (first["by"], first["verdict"], first["weather"][0]["precip_chance_pct"]) == ("model", True, 88)
    assert (first["cached"], second["cached"]) == (False, True)
    families = text_string_to_metric_families(http.get("/metrics").text)
    samples = [(one.name.removeprefix("edge_agent_"), *one[1:3]) for f in families for one in f.samples]
    assert (
        "answers_total",
        {"level": "0", "by": "model", "status": "answered", "cached": "true"},
        1,
    ) in samples
    assert ("tool_calls_total", {"tool": "weather", "outcome": "ok"}, 1) in samples
    assert ("answer_seconds_bucket", {"le": "+Inf"}, 2) in samples
    assert ("ready", {}, 1) in samples and ("model_refusals_total", {}, 0) in samples


def test_the_level_is_set_over_http_or_by_the_command(http):
    assert http.put("/v1/level", json={"level": 2}).json()["effective"] == 2
    assert http.ask(RAIN)["by"] == "rules"
    main(["level", "3"])
    assert http.ask(RAIN)["by"] == "faq"
    assert http.put("/v1/level", json={"level": "auto"}).json()["level"] == "auto"
    assert [http.put("/v1/level", json=body).status_code for body in ({}, {"level": 4}, {"level": True})] == [
        400
    ] * 3


def test_a_zone_may_be_typed_into_a_url_with_its_plus(http):
    assert http.get("/v1/meteogram?now=2026-07-26T09:00+01:00").json()["now"] == "2026-07-26T10:00+02:00"


def test_bad_bodies_are_refused_with_a_reason(http):
    bodies = [b"", b"[]", b"{}", b'{"text": 3}', b"\xff\xff", b"[" * 100_000, b'{"text": "a", "now": "soon"}']
    bodies += [b'{"text": "a", "mode": [1]}', b'{"text": "a", "session": {}}', b'{"text": "a", "level": 9}']
    for body in [*bodies, b'{"text": "a", "no_cache": "yes"}']:
        reply = http.post("/v1/ask", content=body)
        assert (reply.status_code, reply.json()["error"]["type"]) == (400, "invalid_request_error")
    assert http.post("/v1/ask", content=iter([b" " * 600_000] * 2)).status_code == 413
    assert http.post("/v1/ask", content=b'{"text": "\\ud800 rain?"}').status_code == 200
    assert (http.get("/v1/ask").status_code, http.get("/v2").status_code) == (405, 404)


def test_http_cannot_confirm_in_advance_or_load_tools(configure, serve, garden, watered):
    configure(f'packs = ["{garden}"]')
    http = serve()
    assert http.ask("Water bed 2", yes=True, confirmed=True)["status"] == "needs_input"
    assert watered() == []


def test_other_sites_and_names_are_refused_unless_listed(configure, serve):
    configure('[server]\nhosts = ["shed.example"]\norigins = ["https://panel.example"]')
    http = serve()

    def status(**headers):
        return http.get("/v1/level", headers=headers).status_code

    assert {status(host="other.example"), status(host="localhost.example"), status(origin="null")} == {403}
    assert {status(origin="http://other.example"), status(origin="http://127.0.0.1:1")} == {403}
    assert {status(host="shed.example:80"), status(host="[::1]:80"), status(origin=str(http.base_url))} == {
        200
    }
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    for method, headers in (("OPTIONS", asking), ("GET", {})):
        reply = http.request(method, "/v1/level", headers={"origin": "https://panel.example", **headers})
        assert reply.is_success and reply.headers["access-control-allow-origin"] == "https://panel.example"


def test_with_a_token_only_the_listed_routes_are_public(configure, serve):
    configure('[server]\ntoken = "sesame"')
    http = serve()
    paths = {re.sub(r"{.*}", "app.js", route.path) for route in ROUTES} | {"/new", "//v1/level", "/page/a/b"}
    public = {path for path in paths if http.get(f"{http.base_url}{path}").status_code != 401}
    assert public == {"/", "/page/app.js", "/healthz", "/openapi.json"}


def test_beyond_loopback_a_token_is_needed_and_the_rate_limited(configure, model, capsys):
    assert main(["serve", "--host", "0.0.0.0"]) == 1
    assert "server.token" in capsys.readouterr().err
    configure('[server]\ntoken = "sesame"\nrate_per_minute = 4')
    running = daemon.Daemon(Settings.load(), model)

    async def statuses(client, *tokens, path="/v1/level"):
        transport = httpx.ASGITransport(app, client=(client, 5000))
        async with httpx.AsyncClient(transport=transport, base_url="http://192.0.2.1") as http:
            return [
                (await http.get(path, headers={"Authorization": f"Bearer {t}"})).status_code for t in tokens
            ]

    app = create_app(running, exposed=True)
    assert asyncio.run(statuses("192.0.2.7", "", "wrong", *["sesame"] * 3)) == [401, 401, 200, 200, 429]
    assert asyncio.run(statuses("192.0.2.8", "", path="/healthz")) == [200]
    assert asyncio.run(statuses("127.0.0.1", *["sesame"] * 6)) == [200] * 6
    running.close()


def test_the_openapi_document_describes_every_route(http):
    document = http.get("/openapi.json")
    paths, schemas = document.json()["paths"], document.json()["components"]["schemas"]
    assert {route.path for route in ROUTES if route.path.startswith("/v1")} <= paths.keys()
    assert set(re.findall(r'#/components/schemas/(\w+)"', document.text)) <= schemas.keys()
    for name, sample in (
        ("Answer", http.ask(RAIN)),
        ("Health", http.health()),
        ("Level", http.get("/v1/level").json()),
    ):
        assert set(schemas[name]["required"]) <= sample.keys()
        assert name == "Answer" or sample.keys() == schemas[name]["properties"].keys()


def test_identical_questions_share_one_run_and_their_traces_say_so(http, model, eventually, monkeypatch):
    traced = []
    monkeypatch.setattr(TraceLog, "record", lambda self, request, answer: traced.append(answer))
    model.running.clear()
    with ThreadPoolExecutor(5) as pool:
        asked = [pool.submit(http.ask, RAIN, no_cache=True) for _ in range(5)]
        eventually(lambda: http.health()["load"]["in_flight"] == 5)
        model.running.set()
    answers = [one.result() for one in asked]
    assert len(model.prompts) == len({answer["text"] for answer in answers}) == 1
    assert len({answer["trace_id"] for answer in answers}) == len(traced) == 5
    assert [len(answer.steps) for answer in traced] == [1, 0, 0, 0, 0]
    assert traced[1].notes == (f"Shared the run of trace {traced[0].trace_id}.",)


def test_identical_orders_each_make_their_change(configure, serve, model, eventually, garden, watered):
    configure(f'packs = ["{garden}"]\nallow = ["water"]')
    http = serve()
    model.running.clear()
    with ThreadPoolExecutor(2) as pool:
        pool.map(http.ask, ["Water bed 2"] * 2)
        eventually(lambda: http.health()["load"]["in_flight"] == 2)
        model.running.set()
    assert watered() == ["2", "2"]


def test_a_yes_sent_twice_confirms_once(configure, serve, model, eventually, garden, watered):
    configure(f'packs = ["{garden}"]')
    http = serve()
    assert http.ask("Water bed 2", session="s", no_cache=True)["status"] == "needs_input"
    model.running.clear()
    with ThreadPoolExecutor(2) as pool:
        pool.map(lambda text: http.ask(text, session="s", no_cache=True), ["yes"] * 2)
        eventually(lambda: http.health()["load"]["in_flight"] == 2)
        model.running.set()
    assert watered() == ["2"]


def test_past_the_models_queue_the_rules_answer_at_once(http, model, eventually):
    model.running.clear()
    with ThreadPoolExecutor(MAX_QUEUE) as pool:
        queued = [pool.submit(http.ask, RAIN, user=f"u{n}") for n in range(MAX_QUEUE)]
        eventually(lambda: http.health()["load"]["model_queue"] == MAX_QUEUE)
        late = http.ask(RAIN)
        model.running.set()
    assert (late["by"], late["verdict"]) == ("rules", True)
    assert "queue" in late["notes"][0]
    assert {one.result()["by"] for one in queued} == {"model"}


@pytest.mark.parametrize("limit", ["MAX_IN_FLIGHT", "THREADS"])
def test_past_every_queue_a_stock_answer_is_given(serve, model, eventually, monkeypatch, limit):
    monkeypatch.setattr(daemon, limit, 1)
    http = serve()
    model.running.clear()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(http.ask, RAIN, user="first")
        eventually(lambda: model.prompts)
        main(["config", "set", "deadline_s", "0.2"])
        eventually(lambda: http.health()["deadline_s"] == 0.2)
        shed = http.ask(RAIN)
        model.running.set()
    assert (shed["level"], shed["by"]) == (3, "faq")
    assert "too busy" in shed["notes"][-1]


def test_short_memory_unloads_the_model_until_there_is_room(serve, model, eventually, monkeypatch):
    monkeypatch.setattr(daemon, "_BOARD_S", 0)
    monkeypatch.setattr(governor, "CALM_S", 0)
    board = {"free_mb": 300}
    http = serve(board=lambda: Signals(**board))
    board["free_mb"] = 10
    eventually(lambda: model.unloads)
    assert http.ask(RAIN, level=0)["by"] == "rules"
    assert "memory" in http.get("/v1/level").json()["reason"]
    board["free_mb"] = 300
    eventually(lambda: http.health()["effective"] == 0)
    assert http.ask("Will it be hot tomorrow?")["by"] == "model"
