import json
import stat
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import DONE, NOW, Scripted, action

from edge_agent import Agent, tool
from edge_agent.base import notices
from edge_agent.base.settings import Settings
from edge_agent.core.request import Request
from edge_agent.traces import TraceLog
from edge_agent.traces.folder import TraceFolder
from edge_agent.types import Answer, Step

ANSWER = Answer("It is dry.", "answered", "en", 2, "rules", trace_id="abc123", elapsed_ms=3.0)


def step(tool="probe", error=None, ms=5.0, cached=False):
    return Step("look", tool, {"bed": 2}, {"wet": False}, error, cached, ms)


def leave(*answers, user="owner", text="Is it dry?"):
    log = TraceLog(Settings.load())
    for answer in answers:
        log.record(Request(text, user=user), answer)
    log.close()


def numbered(*changes):
    return [replace(ANSWER, trace_id=f"{number:012x}", **change) for number, change in enumerate(changes, 1)]


@pytest.fixture
def file(home):
    return home / "data" / "traces" / "traces.jsonl"


@pytest.fixture
def stored(home):
    return lambda: list(TraceFolder(home / "data").read())


def test_a_question_leaves_a_private_trace_that_the_command_shows(aarhus, run, file):
    with Agent() as agent:
        answer = agent.run("Will it rain tomorrow?", now=NOW, level=2)
    status, shown = run("trace", answer.trace_id[:6])
    assert status == 0
    assert "> Will it rain tomorrow?" in shown and 'weather{"when"' in shown and answer.text in shown
    assert shown == run("trace", "last")[1]
    assert answer.trace_id in run("trace")[1]
    assert json.loads(run("trace", "last", "--json")[1]) == json.loads(file.read_text())
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]


def test_an_unknown_or_ambiguous_id_is_explained(run):
    leave(*numbered({}, {}))
    assert run("trace", "ffff")[0] == 1
    status, shown = run("trace", "0000")
    assert status == 1 and "could be" in shown


def test_what_was_typed_stays_on_one_line_and_cannot_steer_the_terminal(run, file):
    leave(replace(ANSWER, text="\x1b[2Jhello", notes=("\x07",)), text='雨\n{"version": 1}\x1b]0;x\ud800')
    assert file.read_bytes().count(b"\n") == 1
    shown = run("trace", "last")[1] + run("trace")[1]
    assert "雨" in shown and not {"\x1b", "\x07"} & set(shown)


def test_keys_are_hidden_wherever_they_turn_up(configure, file):
    configure('fleet_url = "redis://:hunter22@127.0.0.1/0"\n[weather]\nqweather_key = "QW-123456"')
    login = Step('use o"pen', "login", {"Password": 'o"pen', "max_tokens": 4096}, [{"accessToken": "tok-99"}])
    leave(
        replace(ANSWER, text="x" * 495 + "QW-123456", steps=(login,), notes=("hunter22",)), text='Try o"pen'
    )
    line = file.read_text()
    assert not any(secret in line for secret in ("hunter22", "QW-1", '"pen', "tok-99"))
    assert "4096" in line


def test_traces_wait_in_memory_and_are_readable_there(configure, file):
    configure("[traces]\nflush_s = 3600")
    log = TraceLog(Settings.load())
    log.record(Request("Is it dry?"), ANSWER)
    assert not file.exists() and len(list(log.read())) == 1
    log.close()
    assert file.exists() and len(list(log.read())) == 1


@pytest.mark.parametrize(("flush_s", "count"), [(0.05, 1), (3600, 1000)])
def test_traces_are_written_unasked_after_a_while_or_once_there_are_many(configure, stored, flush_s, count):
    configure(f"[traces]\nflush_s = {flush_s}")
    log, give_up_at = TraceLog(Settings.load()), time.monotonic() + 60
    for _ in range(2):
        before = len(stored())
        for _ in range(count):
            log.record(Request("Is it dry?"), ANSWER)
        while len(stored()) == before:
            assert time.monotonic() < give_up_at
            time.sleep(0.02)
    log.close()
    assert len(stored()) == 2 * count


def test_the_files_stay_under_the_cap_and_keep_the_newest(configure, file, stored):
    configure("[traces]\nmax_mb = 1")
    answers = numbered(*[{"text": "雨" * 9000}] * 1000)
    leave(*answers)
    assert 0.7 < sum(path.stat().st_size for path in file.parent.iterdir()) / (1 << 20) <= 1
    kept = [record["trace_id"] for record in stored()]
    assert kept == [answer.trace_id for answer in answers[::-1][: len(kept)]]


def test_a_cap_of_zero_writes_nothing(configure, file):
    configure("[traces]\nmax_mb = 0")
    leave(ANSWER)
    assert not file.parent.exists()


WRITER = """
import sys
from edge_agent.core.request import Request
from edge_agent.base.settings import Settings
from edge_agent.traces import TraceLog
from edge_agent.types import Answer

log = TraceLog(Settings.load())
for n in range(201):
    log.record(Request("x" * 400), Answer("y", "answered", "en", 2, "rules", trace_id=f"{sys.argv[1]}{n}"))
    if n % 2:
        log.flush()
"""


def test_processes_share_the_files_through_a_rotation_and_flush_at_exit(configure, file, stored):
    configure("[traces]\nmax_mb = 1")
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert file.with_name("traces.1.jsonl").exists()
    assert sorted(r["trace_id"] for r in stored()) == sorted(f"{w}{n}" for w in "abc" for n in range(201))


def test_damaged_lines_cost_only_themselves(run, file):
    leave(ANSWER)
    good = json.loads(file.read_text())
    wrong = [{"level": 9}, {"steps": [1]}, {"@timestamp": "soon"}, {"elapsed_ms": None}, {"version": 2}]
    with file.open("ab") as damaged:
        damaged.writelines(json.dumps(good | change).encode() + b"\n" for change in wrong)
        damaged.write(b'\0\0\xff\n[]\n{"version":1,"cut')
    leave(ANSWER)
    shown = run("stats")[1]
    assert shown.startswith("2 questions") and "format 2" in shown


def test_a_folder_that_cannot_be_written_costs_no_answer(aarhus, file):
    file.parent.write_text("in the way")
    with Agent() as agent:
        assert agent.run("Will it rain tomorrow?", now=NOW, level=2).verdict is True
    assert "Traces cannot be written" in " ".join(notices.drain())


def test_forgetting_removes_one_users_traces_even_those_still_waiting(configure, run, stored):
    configure("[traces]\nflush_s = 3600")
    leave(ANSWER, user="ana")
    leave(ANSWER, user="bo")
    daemon = TraceLog(Settings.load())
    daemon.record(Request("before", user="ana"), ANSWER)
    assert run("memory", "forget", "--traces", "--user", "ana") == (0, "Removed 1 trace.\n")
    daemon.record(Request("after", user="ana"), ANSWER)
    daemon.close()
    assert [(r["user"], r["question"]) for r in stored()] == [("ana", "after"), ("bo", "Is it dry?")]


def test_forgetting_a_fact_takes_the_traces_that_may_quote_it(run, file):
    with Agent() as agent:
        agent.run("Remember that the spare key is under the heron", level=2)
    assert "Nothing matched" in run("memory", "forget", "walrus")[1] and "heron" in file.read_text()
    run("memory", "forget", "heron")
    assert "heron" not in file.read_text()


def test_stats_count_what_ran_and_flag_what_went_wrong(run):
    leave(
        *numbered(
            *[{"steps": (step(), step("edge"))}] * 18,
            {"steps": (step(error="TOOL_ERROR"), step("edge", "TOOL_ERROR")), "level": 0, "elapsed_ms": 40},
            {"steps": (step("edge", ms=2000), step("pump", ms=2001), step(cached=True))},
            {"steps": (step("pump", "NEEDS_CONFIRMATION"),), "status": "needs_input"},
            {"steps": (step(None, "STEP_LIMIT"),), "level": 0, "elapsed_ms": 60},
            {"steps": (step(ms=9000),), "cached": True},
        )
    )
    stats = json.loads(run("stats", "--json", "--since", "1h")[1])
    assert stats["steps"] == {"1": 2, "2": 19, "3": 1}
    assert stats["levels"]["0"] == {"questions": 2, "total_ms": 100, "p50_ms": 40, "p95_ms": 60, "max_ms": 60}
    assert stats["caches"]["result"]["rate"] == 1 / 23 and stats["caches"]["tool"]["rate"] == 1 / 41
    success = {name: round(row["success"], 3) for name, row in stats["tools"].items()}
    assert success == {"edge": 0.95, "probe": 0.947, "pump": 1}
    assert [(flag["kind"], flag["tool"], int(flag["traces"][0], 16)) for flag in stats["flags"]] == [
        ("step_limit", None, 22),
        ("failing_tool", "probe", 19),
        ("slow_call", "pump", 20),
    ]
    assert "! probe is under 95% success (1 TOOL_ERROR)" in run("stats")[1]


def test_a_call_that_was_put_off_is_no_failure_of_its_tool(run):
    leave(*numbered({"steps": (step("pump"),)}, {"steps": (step("pump", "SCHEDULED"),)}))
    stats = json.loads(run("stats", "--json")[1])
    assert (stats["tools"]["pump"]["success"], stats["flags"]) == (1, [])


def test_stats_leave_out_what_is_older_than_asked(run, file):
    assert "no traces yet" in run("stats")[1]
    leave(ANSWER)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"@timestamp": "2020-01-01T00:00+00:00"}))
    assert "from that period" in run("stats", "--since", "7d")[1]
    assert run("stats")[1].startswith("1 question,")


def test_a_real_failing_tool_is_flagged(run):
    @tool(read_only=True)
    def tank_level() -> int:
        """Read the tank level."""
        raise OSError("no probe")

    with Agent(tools=[tank_level], model=Scripted(action("tank_level") + DONE, DONE)) as agent:
        agent.run("What is the tank level?")
    assert "tank_level is under 95%" in run("stats")[1]


@pytest.fixture
def collector(configure, monkeypatch):
    wire = pytest.importorskip("opentelemetry.proto.collector.trace.v1.trace_service_pb2")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.posts.append((self.path, wire.ExportTraceServiceRequest.FromString(body)))
            self.send_response(server.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        configure(f'[traces]\notlp_url = "http://127.0.0.1:{server.server_port}"')
        yield server
        server.shutdown()


@pytest.mark.parametrize("with_text", [False, True])
def test_a_collector_gets_a_span_for_the_question_and_each_step(collector, configure, with_text):
    configure(f"otlp_text = {str(with_text).lower()}")
    leave(replace(ANSWER, elapsed_ms=50, steps=(step(), step("pump", "TOOL_ERROR", 20))))
    [(path, sent)] = collector.posts
    probe, pump, root = sent.resource_spans[0].scope_spans[0].spans
    assert path == "/v1/traces" and root.trace_id.hex() == "abc123".zfill(32)
    assert probe.parent_span_id == pump.parent_span_id == root.span_id
    assert [span.end_time_unix_nano - span.start_time_unix_nano for span in (root, pump)] == [50e6, 20e6]
    assert (pump.name, pump.status.message, probe.status.code) == ("execute_tool pump", "TOOL_ERROR", 0)
    assert ("Is it dry?" in str(sent)) == ("bed" in str(sent).replace("\\", "").split('"')) == with_text


def test_a_refusing_collector_is_left_alone_and_the_files_keep_everything(collector, stored):
    collector.status = 400
    log = TraceLog(Settings.load())
    for _ in range(3):
        log.record(Request("Is it dry?"), ANSWER)
        log.flush()
    assert (len(collector.posts), len(stored())) == (1, 3)
    assert "OTLP collector" in " ".join(notices.drain())


def test_a_missing_extra_is_named(collector, monkeypatch, stored):
    monkeypatch.setitem(sys.modules, "edge_agent.traces.spans", None)
    leave(ANSWER)
    assert "[otlp]'`" in " ".join(notices.drain()) and stored()
