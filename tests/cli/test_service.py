import os
import shutil
import subprocess

import pytest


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
