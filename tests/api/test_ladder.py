import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge_agent.base import board
from edge_agent.base.settings import Settings
from edge_agent.core.ladder import signals
from edge_agent.core.ladder.governor import CALM_S, Governor, Load
from edge_agent.core.ladder.signals import Signals
from edge_agent.daemon.model_queue import ModelQueue
from edge_agent.llm.model import ModelUnavailable, Prompt

IDLE = Load(deadline_s=8, usual_s=0.3, model_mb=180)


def levels(*moments):
    """The level after each of a series of (load, signals), a calm spell apart."""
    governor, seen = Governor(), []
    for number, (load, readings) in enumerate(moments):
        governor.update(load, readings, number * CALM_S)
        seen.append(governor.level)
    return seen


@pytest.mark.parametrize(
    ("load", "readings", "level"),
    [
        (Load(8, 0.3, model_wait_s=1.5), Signals(), 1),
        (Load(8, 0.3, model_wait_s=3), Signals(), 2),
        (Load(8, 0.3, model_latency_s=5), Signals(), 1),
        (Load(15, 5, model_latency_s=6, model_wait_s=5), Signals(), 0),
        (Load(8, 0.3, thread_wait_s=5), Signals(), 3),
        (Load(8, 0.3, concurrent=32), Signals(), 0),
        (IDLE, Signals(temp_c=81), 1),
        (IDLE, Signals(temp_c=85), 2),
        (IDLE, Signals(throttled=True), 1),
        (IDLE, Signals(under_voltage=True), 2),
        (IDLE, Signals(free_mb=20), 2),
    ],
)
def test_strain_lowers_the_level_at_once(load, readings, level):
    assert levels((load, readings)) == [level]


def test_it_climbs_back_a_level_at_a_time_once_the_crowd_has_gone():
    queue, crowd = Load(8, 0.3, model_wait_s=3), Load(8, 0.3, concurrent=32)
    assert levels(*((load, Signals()) for load in (queue, crowd, crowd, IDLE, IDLE))) == [2, 2, 2, 1, 0]


def test_heat_and_memory_must_clear_by_a_margin():
    assert levels(*((IDLE, Signals(temp_c=c)) for c in (79, 80, 79, 76, 74))) == [0, 1, 1, 1, 0]
    assert levels(*((IDLE, Signals(free_mb=mb)) for mb in (40, 20, 200, 260, 60))) == [0, 2, 2, 1, 0]


def test_an_idle_slow_board_keeps_its_model_and_gets_a_longer_deadline(serve, model, home, monkeypatch):
    # A Zero 2 W in miniature: the model needs more than the usual deadline leaves it.
    monkeypatch.setattr(board, "DEFAULT_DEADLINE_S", 0.25)
    (home / "settings.toml").write_text('home = "Aarhus"\n')
    quick = model.complete
    model.complete = lambda prompt, deadline: time.sleep(0.4) or quick(prompt, deadline)
    http = serve()
    answers = [http.ask("Will it rain tomorrow?", no_cache=True) for _ in range(4)]
    assert {(answer["level"], answer["by"]) for answer in answers} == {(0, "model")}
    assert http.health()["deadline_s"] >= 2 <= board.deadline_s(Settings.load())


def test_a_deadline_that_the_model_cannot_meet_never_reaches_it(model):
    queue = ModelQueue()
    for _ in range(3):
        queue.main.latency.add(100)
    with pytest.raises(ModelUnavailable, match="too slow"):
        queue.complete(model, Prompt("Hello", ()), time.monotonic() + 50)
    assert not model.prompts


def test_a_caller_leaves_the_queue_behind_a_stuck_call(model, eventually):
    queue = ModelQueue()
    model.running.clear()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(queue.complete, model, Prompt("First", ()), time.monotonic() + 60)
        eventually(lambda: model.prompts)
        with pytest.raises(ModelUnavailable, match="queue"):
            queue.complete(model, Prompt("Second", ()), time.monotonic() + 0.5)
        model.running.set()
    assert (len(model.prompts), queue.length) == (1, 0)


def test_a_long_call_to_the_decoder_is_no_strain_and_turns_no_reading_away(model, eventually):
    queue, model.reads = ModelQueue(), True
    reading, far = Prompt("Hello", (), whole=True), time.monotonic() + 600
    for _ in range(3):
        queue.complete(model, reading, far)
        queue.decoding.add(100)
    model.running.clear()
    with ThreadPoolExecutor(5) as pool:
        pool.submit(queue.complete, model, Prompt("Hello", ()), far)
        eventually(lambda: queue.length == 1)
        readings = [pool.submit(queue.complete, model, reading, time.monotonic() + 150) for _ in range(4)]
        eventually(lambda: queue.length == 5)
        with pytest.raises(ModelUnavailable, match="queue"):
            queue.complete(model, Prompt("Hello", ()), time.monotonic() + 150)
        assert queue.wait_s(600) < 50
        model.running.set()
    assert all(one.result() for one in readings) and queue.main.usual_s < 50 < queue.decoding.usual_s


def test_signals_are_read_from_a_pis_files_and_unknown_without_them(tmp_path):
    assert signals.read(tmp_path) == Signals()
    files = {
        "proc/meminfo": "MemTotal: 512000 kB\nMemAvailable: 307200 kB\n",
        "proc/self/cgroup": "0::/system.slice/agent.service\n",
        "sys/fs/cgroup/system.slice/agent.service/memory.max": "max\n",
        "sys/fs/cgroup/system.slice/memory.max": f"{256 << 20}\n",
        "sys/fs/cgroup/system.slice/memory.current": f"{250 << 20}\n",
        "sys/fs/cgroup/system.slice/memory.stat": f"anon 1\ninactive_file {100 << 20}\n",
        "sys/class/thermal/thermal_zone0/type": "battery\n",
        "sys/class/thermal/thermal_zone0/temp": "90000\n",
        "sys/class/thermal/thermal_zone1/type": "cpu-thermal\n",
        "sys/class/thermal/thermal_zone1/temp": "48300\n",
        "sys/devices/platform/soc/soc:firmware/get_throttled": "50000\n",
        "sys/class/hwmon/hwmon3/name": "rpi_volt\n",
        "sys/class/hwmon/hwmon3/in0_lcrit_alarm": "1\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert signals.read(tmp_path) == Signals(106, 48.3, throttled=False, under_voltage=True)
    for name in files:
        (tmp_path / name).write_bytes(b"\xff garbage")
    assert signals.read(tmp_path) == Signals()
