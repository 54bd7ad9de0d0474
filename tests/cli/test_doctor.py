import json
import os
import socket
import time
from dataclasses import replace
from datetime import datetime

import pytest

from edge_agent.base.paths import Paths
from edge_agent.cli.checks import examine
from edge_agent.llm.catalogue import CatalogueEntry, catalogue
from edge_agent.llm.seal import seal


@pytest.fixture
def found(tmp_path):
    """What is amiss under a topic, on a board whose /proc and /sys hold only `files`."""

    def look(topic, files=(), thorough=False):
        for name, content in dict(files).items():
            (tmp_path / "root" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "root" / name).write_text(content)
        findings = [one for name, one in examine(thorough, tmp_path / "root") if name == topic]
        return "\n".join(f"{one.state}: {one.text} {one.remedy}" for one in findings if one.state != "ok")

    return look


@pytest.fixture
def at(monkeypatch):
    return lambda moment: monkeypatch.setattr(time, "time", datetime.fromisoformat(moment).timestamp)


def test_a_new_home_has_warnings_but_no_problem_and_nothing_is_contacted(run, monkeypatch):
    monkeypatch.delenv("EDGE_AGENT_OFFLINE")
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: attempts.append(host) or [])
    assert "config set home" in run("doctor", "--quick")[1]
    run("config", "set", "home", "Oslo")
    status, shown = run("doctor", "--quick", "--json")
    assert status == 0 and json.loads(shown)["ok"] and "Oslo has no forecast" in shown
    assert attempts == []


def test_heat_low_voltage_and_short_memory_get_remedies(found):
    assert found("board") == found("memory") == ""
    files = {
        "sys/devices/platform/soc/soc:firmware/get_throttled": "50005",
        "proc/meminfo": "MemAvailable: 9000 kB",
    }
    assert "problem: The supply voltage" in found("board", files) and "heat sink" in found("board")
    assert "8 MB is free" in found("memory")


def test_throttling_is_seen_on_a_pi_5(found):
    flags = "sys/devices/platform/soc@107c000000/soc@107c000000:firmware/get_throttled"
    assert "slowing the CPU" in found("board", {flags: "60006"})


def test_a_clock_at_1970_is_the_problem_and_no_forecast_is_measured_by_it(aarhus, found, at):
    at("1970-01-01T00:05+00:00")
    assert found("clock").startswith("problem: It says 19")
    assert "dated after the clock" in found("forecasts") and "days" not in found("forecasts")


def test_the_providers_terms_are_pointed_out(aarhus, found, at, configure):
    at("2026-07-26T12:00+02:00")
    configure('[weather]\ncontact = "owner@example.org"\nproviders = ["met-norway", "qweather"]')
    assert "machine-written" in found("forecasts") and "QWeather is not asked" in found("forecasts")
    configure('qweather_key = "an-api-key"')
    assert "January 2027" in found("forecasts") and "not asked" not in found("forecasts")


def test_a_reader_that_is_missing_or_damaged_is_found(found, tmp_path, monkeypatch):
    pytest.importorskip("llama_cpp")
    monkeypatch.setenv("EDGE_AGENT_MODELS", str(tmp_path))
    monkeypatch.setitem(catalogue(), "second", CatalogueEntry("second", "", "owner/encoder", is_encoder=True))
    monkeypatch.setitem(catalogue(), "default", replace(catalogue()["default"], companions=["second"]))
    decoder, reader = (part.built_path(Paths.from_environment()) for part in catalogue()["default"].parts)
    assert found("model").count("No model is built") == 1
    decoder.write_bytes(b"GGUF")
    assert "part of the model is not built" in found("model")
    reader.write_bytes(b"GGUF")
    seal(reader, reader)
    assert found("model") == ""
    reader.write_bytes(b"GGUX")
    os.utime(reader, (1, 1))
    assert f"{reader} fails its checksum" in found("model")


def test_a_clock_that_is_behind_or_unchecked_is_noticed(found, at):
    assert found("clock") == ""
    assert "unchecked since boot" in found("clock", {"run/systemd/timesync/other": ""})
    assert found("clock", {"run/systemd/timesync/synchronized": ""}) == ""
    at("2019-02-14T10:00+00:00")
    assert found("clock").startswith("problem")


def test_a_forecast_is_judged_by_its_age_and_reach(aarhus, found, at):
    at("2026-07-26T12:00+02:00")
    assert found("forecasts") == ""
    at("2026-07-29T12:00+02:00")
    assert "3 days old" in found("forecasts")
    at("2026-08-09T12:00+02:00")
    assert "ran out 10 days ago. Run: edge-agent weather import" in found("forecasts")


def test_weights_that_changed_unseen_fail_the_thorough_checksum(configure, home, found):
    configure('model = "own.gguf"')
    assert "no model file" in found("model")
    (model := home / "own.gguf").write_bytes(b"GGUF weights")
    seal(model, model)
    before = model.stat()
    model.write_bytes(b"GGUF wxights")
    os.utime(model, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "checksum" not in found("model")
    assert "fails its checksum" in found("model", thorough=True)


def test_the_model_is_really_started(model_path, configure, home, found):
    assert found("model", thorough=True) == ""
    configure('model = "own.gguf"')
    (home / "own.gguf").write_bytes(b"not a model")
    assert "does not answer" in found("model", thorough=True)


def test_a_broken_pack_is_a_problem_and_is_reported_once(configure, home, run):
    configure('packs = ["garden.py"]\nunist = "metric"')
    (home / "garden.py").write_text("\nimport no_such_library\n")
    status, shown = run("doctor", "--quick")
    assert status == 1 and shown.count("garden.py, line 2") == 1 and "Did you mean 'units'" in shown


def test_broken_settings_do_not_stop_the_other_checks(configure, run):
    configure("home = ")
    status, shown = run("doctor", "--quick")
    assert status == 1 and "not valid TOML" in shown and "clock" in shown


def test_files_that_were_set_aside_are_listed(aarhus, home, found):
    assert found("files") == ""
    (home / "data" / "level.json").write_text("{")
    assert "level.json.damaged-" in found("files")


def test_a_data_folder_that_is_a_file_is_a_problem(home, found):
    home.mkdir()
    (home / "data").touch()
    assert found("disk").startswith("problem")


def test_an_mcp_table_is_a_known_one(found, configure):
    configure("[mcp]")
    assert found("settings") == ""


def test_a_key_that_other_users_can_read_is_pointed_out(found, configure, home):
    configure('model_api_key = "s3cret"')
    home.chmod(0o755)
    (home / "settings.toml").chmod(0o644)
    assert "chmod 600" in found("settings")
    (home / "settings.toml").chmod(0o600)
    assert found("settings") == ""
