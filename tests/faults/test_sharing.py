"""Several processes on one home, and other users on one machine."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

from faults.box import TOWNS, note, question, remember, temperature


def at_once(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def dictate(box, crates):
    printed = box.run("ask", "--session", "kitchen", "--batch", box.batch(map(remember, crates))).stdout
    assert {json.loads(line)["status"] for line in printed.splitlines()} == {"answered"}


def test_the_command_line_and_the_daemon_write_at_once(box):
    """No database exists at the start, so they also race to create each."""

    def over_http(crates):
        for crate in crates:
            assert daemon.ask(remember(crate), session="kitchen")["status"] == "answered"

    with box.daemon() as daemon:
        at_once(
            lambda: over_http(range(20)),
            lambda: over_http(range(20, 40)),
            lambda: dictate(box, range(40, 60)),
            lambda: dictate(box, range(60, 80)),
            *(lambda town=town: box.run(*box.import_words(town, len(town))) for town in TOWNS),
            lambda: box.run("config", "set", "home", "Oslo"),
            lambda: box.run("config", "set", "units", "metric"),
            lambda: box.run("cache", "clear"),
        )
        assert [temperature(daemon.ask(question(town))) for town in TOWNS] == [len(town) for town in TOWNS]
    assert sorted(box.notes()) == sorted(map(note, range(80)))
    assert [box.run("config", "get", key).stdout for key in ("home", "units")] == ["Oslo\n", "metric\n"]
    assert not box.damaged_files()


def test_processes_that_meet_the_same_damage_set_it_aside_once(box):
    box.stock()
    (box.home / "data/memory.db").write_bytes(b"no database" * 1000)
    at_once(*(lambda first=first: dictate(box, range(first, first + 5)) for first in range(10, 40, 5)))
    assert sorted(box.notes()) == sorted(map(note, range(10, 40)))
    assert len(box.damaged_files()) == 1


def test_every_file_is_private_whatever_the_umask(box, provider, tmp_path):
    box.stock().go_online(provider)
    box.run("config", "set", "weather.openweathermap_key", "not-a-real-key")
    box.run("weather", "sync", "Lisbon")
    box.run("weather", "export", bundle := tmp_path / "bundle.json")
    with box.daemon() as daemon:
        daemon.ask("My name is Ada", session="hall")
        daemon.ask(question("Oslo"), session="hall")
        modes = {path: path.stat().st_mode for path in (box.home, bundle, *box.home.rglob("*"))}
    assert len(modes) > 12
    assert not {path: stat.filemode(mode) for path, mode in modes.items() if mode & 0o077}
