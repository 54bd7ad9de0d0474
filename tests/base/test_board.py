import json
import os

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
