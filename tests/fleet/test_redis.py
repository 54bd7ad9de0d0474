import signal
import time
from contextlib import ExitStack, closing

import pytest
from fleet_servers import Redis, box, eventually, running

from edge_agent.base import notices
from edge_agent.cache import Caches
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.errors import EdgeAgentError


@pytest.fixture
def redis():
    with running(Redis) as server:
        yield server


@pytest.fixture
def on(redis, tmp_path):
    """`on("a", Caches)` opens a part on the box named a."""
    with ExitStack() as stack:
        yield lambda name, part: stack.enter_context(closing(part(box(tmp_path / name, fleet_url=redis.url))))


def test_boxes_share_hits_and_clearing_spares_other_keys(on, redis):
    a, b = on("a", Caches), on("b", Caches)
    redis.client().set("somebody-else", 1)
    a.result.set("k", {"text": "晴"})
    assert b.result.get("k") == {"text": "晴"}
    assert b.stats()["result"].fleet_entries == 1
    b.clear()
    assert a.result.get("k") is None
    assert redis.client().keys() == [b"somebody-else"]


def test_caches_carry_on_alone_and_rejoin(on, redis):
    a, b = on("a", Caches), on("b", Caches)
    a.step.set("before", 1)
    redis.kill()
    a.step.set("during", 2)
    assert (a.step.get("before"), a.step.get("during"), b.step.get("during")) == (1, 2, None)
    assert "own storage" in notices.drain()[0]
    redis.start()
    eventually(lambda: a.step.set("after", 3) or b.step.get("after") == 3)


def test_a_frozen_server_is_given_up_on(on, redis):
    caches = on("a", Caches)
    caches.tool.set("k", 1)
    redis.process.send_signal(signal.SIGSTOP)
    assert [caches.tool.get("k") for _ in range(1000)] == [1] * 1000
    assert "no answer in time" in notices.drain()[0]
    redis.process.send_signal(signal.SIGCONT)
    eventually(lambda: caches.stats()["tool"].fleet_entries == 1)


def test_a_wrong_url_is_a_notice(home):
    pytest.importorskip("redis")
    with closing(Caches(box(home, fleet_url="not a url"))) as caches:
        caches.tool.set("k", 1)
        assert caches.tool.get("k") == 1
    assert "redis://" in notices.drain()[0]


def test_the_newest_setting_wins_whatever_the_clocks_say(on, monkeypatch):
    a, b = on("a", LevelSwitch), on("b", LevelSwitch)
    assert b.get() is None
    a.set(2, fleet=True)
    eventually(lambda: (b.get(), b.describe()) == (2, "set by the fleet"))
    real_time = time.time
    monkeypatch.setattr(time, "time", lambda: real_time() + 10 * 86400)
    b.set(0)
    monkeypatch.setattr(time, "time", real_time)
    assert (a.get(), on("b", LevelSwitch).get(), b.describe()) == (2, 0, "set by this box")
    a.set(2, fleet=True)
    eventually(lambda: b.get() == 2)
    assert on("new", LevelSwitch).get() == 2


def test_a_box_that_was_cut_off_compares_ages(on, tmp_path):
    def set_while_cut_off(name, level):
        LevelSwitch(box(tmp_path / name)).set(level)

    set_while_cut_off("earlier", 1)
    time.sleep(0.2)
    on("a", LevelSwitch).set(3, fleet=True)
    time.sleep(0.2)
    set_while_cut_off("later", 1)
    assert (on("earlier", LevelSwitch).get(), on("later", LevelSwitch).get()) == (3, 1)


def test_the_fleet_level_outlives_redis(on, redis):
    a, b = on("a", LevelSwitch), on("b", LevelSwitch)
    a.set(3, fleet=True)
    assert b.get() == 3
    redis.kill()
    assert (b.get(), on("b", LevelSwitch).get()) == (3, 3)
    with pytest.raises(EdgeAgentError, match="leave out --fleet"):
        a.set(1, fleet=True)
    redis.start()
    assert on("b", LevelSwitch).get() == 3
    on("a", LevelSwitch).set(None, fleet=True)
    eventually(lambda: b.get() is None)


def test_a_newer_fleet_format_is_reported(on, redis, caplog):
    redis.client().set("edge-agent:level", '{"version": 2, "id": "x", "level": 3, "at_s": 0}')
    assert on("a", LevelSwitch).get() is None
    assert "newer format" in caplog.text
