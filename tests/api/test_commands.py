import json
import os
import signal
import stat
from contextlib import closing

import pytest
from support import NOW

from edge_agent.base.settings import Settings
from edge_agent.cli import main
from edge_agent.core.request import Request, parse_time
from edge_agent.daemon import client

RAIN = "Will it rain tomorrow?"


@pytest.fixture
def ask(capsys):
    def run(*words):
        capsys.readouterr()
        assert main(["ask", "--json", "--now", NOW, *map(str, words)]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()][-1]

    return run


def test_commands_go_through_the_daemon_until_it_ends(
    configure, spawn, ask, garden, watered, home, tmp_path, capsys
):
    configure('model = "absent.gguf"\npacks = ["absent.py"]')
    process, http = spawn()
    assert stat.S_IMODE((home / "data" / client.SOCKET_NAME).stat().st_mode) == 0o600
    (batch := tmp_path / "batch.jsonl").write_text('{"text": "Rain in Bergen?"}\n{"text": "And Tuesday?"}\n')
    assert ask("--batch", batch, "--session", "s", "--user", "ada")["weather"][0]["place"]["name"] == "Bergen"
    assert ask(RAIN, "--level", 3)["by"] == "faq"
    assert http.health()["load"]["answers"] == 3

    assert ask("Water bed 4", "--tools", garden, "--yes")["status"] == "answered"
    assert http.ask("Water bed 4")["status"] == "declined"
    assert watered() == ["4"]

    for words, told in (
        (["level", "2"], "2 (rules), set by this box."),
        (["level", "auto"], "auto, now at 2 (rules). No model is built"),
        (["ask", RAIN, "--model", "other.gguf"], f"no model file {os.path.abspath('other.gguf')}"),  # noqa: PTH100
        (["ask", RAIN], "absent.py"),
        (["serve", "--port", "0"], "already serves"),
    ):
        main(words)
        assert told in "".join(capsys.readouterr())

    process.terminate()
    assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
    assert not (home / "data" / client.SOCKET_NAME).exists()


def test_a_fresh_trace_is_found_hides_a_new_key_and_outlasts_a_hang_up(configure, spawn, ask, capsys):
    configure('model = "absent.gguf"\n[traces]\nflush_s = 3000')
    process, _ = spawn()
    main(["config", "set", "weather.qweather_key", "QW-123456"])
    assert main(["trace", ask("Is QW-123456 a good key?")["trace_id"]]) == 0
    assert "Is [hidden] a good key?" in capsys.readouterr().out
    trace_id = ask(RAIN)["trace_id"]
    process.send_signal(
        signal.SIGTERM if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else signal.SIGHUP
    )
    assert process.wait(60) == main(["trace", trace_id]) == 0


def test_a_lost_daemon_costs_no_answer_and_repeats_no_change(
    configure, spawn, ask, garden, watered, monkeypatch
):
    configure(f'model = "absent.gguf"\npacks = ["{garden}"]')
    process, _ = spawn()
    with monkeypatch.context() as patch:
        patch.setattr(client, "SILENCE_S", 0.2)
        process.send_signal(signal.SIGSTOP)
        assert "does not respond" in ask(RAIN)["notes"][-1]
        process.send_signal(signal.SIGCONT)
    monkeypatch.setattr(client, "SILENCE_S", 60)
    chatting = client.Client(Settings.load())
    assert "Check whether that was done" in ask("Water bed 13", "--yes")["text"]
    assert watered() == ["13"]
    assert ask(RAIN)["verdict"] is True  # Past the socket that it left behind.
    with closing(chatting):
        assert chatting.answer(Request(RAIN, parse_time(NOW), session="s")).verdict is True


def test_a_job_that_a_silent_daemon_may_have_set_is_not_set_again(configure, spawn, monkeypatch, capsys):
    configure('model = "absent.gguf"')
    process, _ = spawn()
    monkeypatch.setattr(client, "SILENCE_S", 2)
    texts = ("Set a timer for ten minutes", "Remind me to feed the cat at 6 pm", "Weather tomorrow")
    clients = [client.Client(Settings.load()) for _ in texts]
    process.send_signal(signal.SIGSTOP)
    answers = []
    for asker, text in zip(clients, texts, strict=True):
        with closing(asker):
            answers.append(asker.answer(Request(text, parse_time(NOW))))
    assert ["Check whether that was done" in answer.text for answer in answers] == [True, True, False]
    assert answers[-1].status == "answered"
    capsys.readouterr()
    assert main(["schedule", "list", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scheduled"] == []


def test_the_one_real_model_is_lent_out_and_brought_back(
    model_path, spawn, ask, eventually, garden, tmp_path, monkeypatch
):
    monkeypatch.setattr(client, "SILENCE_S", 60)
    _, http = spawn()
    first = http.health()["model"]["pid"]
    with monkeypatch.context() as patch:
        patch.setattr("edge_agent.llm.process.LocalModel._start", None)  # A second model would fail the rung.
        assert ask(RAIN, "--tools", garden, "--no-cache")["by"] == "model"
        assert http.health()["model"]["pid"] == first
        (other := tmp_path / "other.gguf").symlink_to(model_path)
        # The decoder alone names no subject, so it would hand a question about rain to the rules.
        assert ask("What is the weather tomorrow?", "--model", other, "--no-cache")["by"] == "model"
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    eventually(lambda: (h := http.health())["model"]["pid"] and not h["load"]["model_queue"])
    os.kill(second := http.health()["model"]["pid"], signal.SIGKILL)
    assert http.ask(RAIN, no_cache=True)["verdict"] is True
    eventually(lambda: (h := http.health())["model"]["pid"] not in (None, second) and h["effective"] == 0)
    assert http.ask(RAIN, no_cache=True)["by"] == "model"
