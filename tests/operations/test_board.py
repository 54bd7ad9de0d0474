import json
import os
import shutil
import subprocess

import pytest

from edge_agent.base import board, notices
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError

V2, V1 = "sys/fs/cgroup", "sys/fs/cgroup/cpu"


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 3),
        ({"proc/self/cgroup": "0::/a/b", f"{V2}/a/b/cpu.max": "max 100000"}, 3),
        ({"proc/self/cgroup": "0::/a/b", f"{V2}/a/cpu.max": "300000 100000"}, 2),
        ({"proc/self/cgroup": "0::/", f"{V2}/cpu.max": "50000 100000"}, 1),
        ({"proc/self/cgroup": "0::/", f"{V2}/cpu.max": "7 0"}, 3),
        (
            {
                "proc/self/cgroup": "4:cpu,cpuacct:/x",
                f"{V1}/cpu.cfs_quota_us": "2",
                f"{V1}/cpu.cfs_period_us": "1",
            },
            1,
        ),
        ({"proc/self/cgroup": "4:cpu:/", f"{V1}/cpu.cfs_quota_us": "-1", f"{V1}/cpu.cfs_period_us": "1"}, 3),
    ],
)
def test_threads_on_four_cores_follow_the_cgroup_quota(tmp_path, monkeypatch, files, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 3}, raising=False)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    assert board.threads(tmp_path) == threads


def test_the_deadline_follows_the_latest_measurement_unless_the_owner_set_one(settings):
    assert board.deadline_s(settings) == 8
    for seconds, deadline in ((5, 15), (0.1, 8), (500, 60)):
        board.record_speed(settings, seconds, "bench")
        assert board.deadline_s(settings) == deadline
    assert board.deadline_s(Settings(settings.paths, {"deadline_s": 2})) == 2


def test_a_measurement_counts_only_for_its_own_board_and_model(settings, monkeypatch):
    board.record_speed(settings, 5, "daemon")
    assert board.deadline_s(Settings(settings.paths, {"model": "other.gguf"})) == 8
    monkeypatch.setattr(board, "name", lambda: "Raspberry Pi 5")
    assert board.deadline_s(settings) == 8


def test_a_damaged_measurement_is_replaced_and_a_newer_format_is_not(settings):
    board.record_speed(settings, 5, "bench")
    file = settings.paths.data / "board.json"
    file.write_bytes(b"\xff\0")
    assert board.deadline_s(settings) == 8 and "damaged" in notices.drain()[0]
    board.record_speed(settings, 5, "bench")
    file.write_text(newer := json.dumps(json.loads(file.read_text()) | {"version": 2}))
    assert board.deadline_s(settings) == 8
    with pytest.raises(EdgeAgentError, match="Upgrade"):
        board.record_speed(settings, 1, "bench")
    assert file.read_text() == newer


def test_bench_without_a_model_times_the_rules_and_leaves_the_home_alone(configure, run, home):
    configure('model = "absent.gguf"')
    status, shown = run("bench", "--questions", 3)
    assert status == 0 and "2 rules" in shown and "cached" in shown and "was not measured" in shown
    assert [path.name for path in home.iterdir()] == ["settings.toml"]


def test_bench_stores_the_models_speed(model_path, run, settings):
    report = json.loads(run("bench", "--questions", 3, "--json")[1])
    assert set(report["rungs"]) == {"0 full", "1 lean", "2 rules", "cached"}
    assert board.question_s(settings) == pytest.approx(
        report["rungs"]["0 full"]["median_ms"] / 1000, abs=1e-3
    )


@pytest.fixture
def no_sudo(monkeypatch):
    monkeypatch.delenv("SUDO_USER", raising=False)


def test_the_unit_names_this_user_and_home_and_printing_it_writes_nothing(no_sudo, run, home):
    lines = run("service", "install", "--print", "--port", 9000)[1].splitlines()
    user = subprocess.check_output(["id", "-un"], text=True).strip()
    assert {f"User={user}", f"Environment=EDGE_AGENT_HOME={home}", "ProtectSystem=strict"} <= set(lines)
    assert any(line.endswith("-m edge_agent serve --port 9000") for line in lines)
    assert not home.exists()


def test_the_daemon_works_in_a_folder_where_lgpio_may_write(no_sudo, run, home, tmp_path):
    run("service", "install", "--folder", tmp_path)
    lines = (tmp_path / "edge-agent.service").read_text().splitlines()
    unit = dict(line.split("=", 1) for line in lines if "=" in line)
    assert unit["WorkingDirectory"] in unit["ReadWritePaths"].split()
    assert unit["WorkingDirectory"] == f"-{home / 'data'}" and (home / "data").is_dir()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit_for_an_awkward_home(no_sudo, run, tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_AGENT_HOME", str(tmp_path / 'my "100%z" 家'))
    status, shown = run("service", "install", "--folder", tmp_path / "units")
    assert status == 0 and "systemctl enable edge-agent" in shown
    unit = tmp_path / "units" / "edge-agent.service"
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verdict.returncode == 0 and "edge-agent" not in verdict.stdout + verdict.stderr


def test_installing_replaces_our_unit_but_nobody_elses(no_sudo, run, tmp_path):
    assert [run("service", "install", "--folder", tmp_path)[0] for _ in range(2)] == [0, 0]
    (tmp_path / "edge-agent.service").write_text("[Unit]\n")
    assert run("service", "install", "--folder", tmp_path)[0] == 1
    assert (tmp_path / "edge-agent.service").read_text() == "[Unit]\n"


def test_no_unit_is_written_for_an_address_that_the_daemon_would_refuse(no_sudo, run):
    status, shown = run("service", "install", "--print", "--host", "0.0.0.0")
    assert status == 1 and "server.token" in shown


def test_a_line_break_cannot_add_to_the_unit(no_sudo, run):
    run("config", "set", "server.token", "sesame")
    status, shown = run("service", "install", "--print", "--host", "x\nUser=root")
    assert status == 1 and "cannot hold" in shown


def test_sudo_is_refused_because_the_home_would_be_roots(run, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv("SUDO_USER", "pi")
    assert "Leave sudo out" in run("service", "install", "--print")[1]
