import json
import os
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from fleet_servers import Redis, box, running

from edge_agent.base import notices
from edge_agent.cache import Caches, digest
from edge_agent.cli import main


@pytest.fixture
def caches(settings):
    with closing(Caches(settings)) as caches:
        yield caches


@pytest.fixture(params=["disk", "redis"])
def any_caches(request, home, caches):
    if request.param == "disk":
        yield caches
        return
    with running(Redis) as redis, closing(Caches(box(home, fleet_url=redis.url))) as shared:
        yield shared


@pytest.fixture
def file(home, caches):
    """The result cache's database, holding one entry and closed."""
    caches.result.set("k", "v")
    caches.close()
    return home / "cache/result/cache.db"


def in_python(code):
    opening = (
        "from edge_agent.cache import Caches\nfrom edge_agent.base.settings import Settings\nimport sys\n"
    )
    program = f"{opening}caches = Caches(Settings.load())\n{code}"
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout


def test_digest_ignores_key_order_and_nothing_else():
    assert digest({"a": 1, "b": [2]}) == digest({"b": [2], "a": 1})
    assert len({digest("ab", "c"), digest("a", "bc"), digest(1), digest("1"), digest("\ud800")}) == 5


def test_values_round_trip_apart_and_are_counted(any_caches):
    value = {"text": "明天有雨", "figures": [0, 1.5, None, False]}
    any_caches.result.set("k", value)
    any_caches.tool.set("k", 0)
    assert (any_caches.result.get("k"), any_caches.step.get("k"), any_caches.tool.get("k")) == (
        value,
        None,
        0,
    )
    stats = any_caches.stats()
    assert (stats["result"].entries, stats["result"].hits, stats["step"].misses) == (1, 1, 1)
    any_caches.clear()
    assert any_caches.result.get("k") is None


@pytest.mark.parametrize("value", [object(), "x" * 200_000, "\ud800"], ids=["object", "huge", "surrogate"])
def test_what_cannot_be_kept_is_skipped(caches, value):
    caches.tool.set("k", value)
    assert caches.tool.get("k") is None


def test_a_miss_creates_nothing(caches, home):
    assert caches.result.get("k") is None
    assert caches.stats()["result"].entries == 0
    assert not home.exists()


def test_once_it_is_open_a_hit_writes_nothing(caches, file):
    assert caches.result.get("k") == "v"
    before = [part.read_bytes() for part in (file, file.with_name("cache.db-wal"))]
    assert caches.result.get("k") == "v"
    assert [part.read_bytes() for part in (file, file.with_name("cache.db-wal"))] == before


def test_files_are_private(caches, home):
    caches.result.set("k", 1)
    assert {path.stat().st_mode & 0o077 for path in (home / "cache").rglob("*")} == {0}


def test_a_planted_pickle_is_not_loaded_and_its_side_file_is_left(caches, file, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (other := tmp_path / "other.txt").write_text("keep")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(
            "UPDATE Cache SET mode = 4, value = ?, filename = ?", (pickle.dumps(Trap()), str(other))
        )
    assert caches.result.get("k") is None
    caches.result.set("k", "new")
    assert other.exists() and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("damage", [lambda raw: b"junk" * 999, lambda raw: raw[:5000]], ids=["junk", "cut"])
def test_a_damaged_cache_is_set_aside_and_works_again(caches, file, home, damage):
    file.write_bytes(damage(file.read_bytes()))
    assert caches.result.get("k") is None
    assert "damaged" in notices.drain()[0]
    assert len(list(home.glob("cache/result.damaged-*"))) == 1
    caches.result.set("k", 2)
    assert caches.result.get("k") == 2


def test_a_changed_figure_is_a_miss(caches, file):
    caches.result.set("rain", "94%")
    caches.close()
    file.write_bytes(file.read_bytes().replace(b"94%", b"14%"))
    assert (caches.result.get("rain"), caches.result.get("k")) == (None, "v")


def test_a_locked_cache_drops_the_write_and_still_reads(caches, file):
    assert caches.result.get("k") == "v"
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN IMMEDIATE")
        caches.result.set("new", 1)
        assert (caches.result.get("k"), caches.result.get("new")) == ("v", None)
    assert "locked" in notices.drain()[0]


def test_a_cache_that_is_locked_before_it_opens_is_a_miss(caches, file):
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert caches.result.get("k") is None
    assert "locked" in notices.drain()[0]


def test_a_full_disk_drops_writes_and_still_reads(file):
    output = in_python(
        "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))\n"
        "for n in range(50): caches.result.set(str(n), 'x' * 100_000)\n"
        "print(caches.result.get('k'), caches.result.get('49'))"
    )
    assert output == "v None\n"


def test_a_folder_that_cannot_be_made_is_reported(caches, home):
    home.write_text("a file where the folder should be")
    caches.step.set("k", 1)
    assert caches.step.get("k") is None
    assert "answering without it" in notices.drain()[0]


def test_a_newer_format_is_refused_and_untouched(caches, file):
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    caches.result.set("other", 1)
    assert caches.result.get("k") is None
    assert "newer format 99" in notices.drain()[0]
    assert file.read_bytes() == before


def test_the_cap_holds_and_the_oldest_go(home):
    with closing(Caches(box(home, cache_mb=2))) as caches:
        for n in range(1200):
            for cache in (caches.result, caches.step, caches.tool):
                cache.set(str(n), "x" * (20_000 if n % 50 == 0 else 900))
        assert sum(stats.bytes for stats in caches.stats().values()) < 2.2 * (1 << 20)
        assert caches.step.get("1") is None and caches.step.get("1199")


def test_threads_share_a_cache(caches):
    def round_trip(n):
        caches.tool.set(str(n), n)
        return caches.tool.get(str(n))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(round_trip, range(200))) == list(range(200))


def test_clear_reaches_a_process_that_has_the_cache_open(caches, capsys):
    caches.result.set("k", 1)
    subprocess.run([sys.executable, "-m", "edge_agent", "cache", "clear"], check=True, capture_output=True)
    assert caches.result.get("k") is None
    caches.result.set("k", 2)
    assert main(["cache", "stats", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["result"]["entries"] == 1
    assert notices.drain() == []
