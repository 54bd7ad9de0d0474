"""Each stored file is truncated or overwritten in turn, or comes from a newer release."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from faults.box import Box, note, question, remember, temperature

PAGE = 4096
WEATHER, LEDGER, MEMORY = "data/weather.sqlite", "data/weather-ledger.sqlite", "data/memory.db"
DATABASES = (WEATHER, LEDGER, MEMORY)
CACHES = tuple(f"cache/{name}/cache.db" for name in ("result", "step", "tool"))


def noise(length):
    return random.Random(length).randbytes(length)


DAMAGE = {
    "emptied": lambda raw: b"",
    "cut to a stub": lambda raw: raw[:50],
    "cut in half": lambda raw: raw[: len(raw) // 2],
    "zeroed": lambda raw: bytes(len(raw)),
    "overwritten": lambda raw: noise(len(raw)),
    "header kept": lambda raw: raw[:100] + noise(len(raw[100:])),
    "first page kept": lambda raw: raw[:PAGE] + noise(len(raw[PAGE:])),
    "schema garbled": lambda raw: raw.replace(b"CREATE TABLE", b"CREATE \xff\xfeBLE"),
}
damaging = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)


@pytest.fixture(scope="module")
def used_home(tmp_path_factory, model_path, provider):
    folder = tmp_path_factory.mktemp("used")
    box = Box(folder / "home", folder).stock()
    box.ask(question("Oslo"), "--level", 0)
    box.go_online(provider)
    box.run("weather", "sync", "Lisbon")
    return box.home


@pytest.fixture
def box(box, used_home):
    shutil.copytree(used_home, box.home, dirs_exist_ok=True)
    return box


def spoil(path, damage):
    path.write_bytes(damaged := damage(path.read_bytes()))
    return damaged


def use_everything(box):
    """The answers, and everything that was said on the way."""
    asked = box.run("ask", "--session", "kitchen", "--batch", box.batch([question("Oslo"), remember(1)]))
    listed = box.run("weather", "list")
    return [
        json.loads(line) for line in asked.stdout.splitlines()
    ], asked.stdout + asked.stderr + listed.stderr


@damaging
@pytest.mark.parametrize("name", DATABASES)
def test_a_damaged_database_is_kept_and_reported(box, name, damage):
    damaged = spoil(box.home / name, damage)
    (weather, noted), said = use_everything(box)
    (kept,) = box.damaged_files()
    assert kept.read_bytes() == damaged and str(kept) in said
    assert temperature(weather) == (None if name == WEATHER else 12)
    assert noted["status"] == "answered"
    assert sorted(box.notes()) == ([note(1)] if name == MEMORY else [note(0), note(1)])


@pytest.mark.parametrize("name", DATABASES)
def test_a_few_changed_bytes_never_make_a_wrong_figure(box, used_home, name):
    """SQLite has no checksums, so such damage may go unnoticed; it must not stop the box."""
    original, chance = (used_home / name).read_bytes(), random.Random(name)
    in_use = [at for at, byte in enumerate(original) if byte and at >= 100]
    for _ in range(12):
        raw = bytearray(original)
        for at in chance.sample(in_use, 6):
            raw[at] = chance.randrange(256)
        (box.home / name).write_bytes(raw)
        (weather, _), _ = use_everything(box)
        assert weather["level"] == 2 and temperature(weather) in (12, None)
        box.notes()


def test_a_garbled_turn_does_not_stop_its_session(box):
    with closing(sqlite3.connect(box.home / MEMORY)) as connection, connection:
        connection.execute("UPDATE entries SET data = '{#' || data")
    answer = box.ask(question("Oslo"), "--session", "kitchen")
    (kept,) = box.damaged_files()
    assert temperature(answer) == 12 and str(kept) in " ".join(answer["notes"])


@damaging
def test_damaged_caches_cost_only_a_miss(box, damage):
    for name in CACHES:
        spoil(box.home / name, damage)
    first, second = (box.ask(question("Oslo"), "--level", 0) for _ in range(2))
    assert (temperature(first), first["by"], first["cached"]) == (12, "model", False)
    assert (temperature(second), second["cached"]) == (12, True)


@pytest.mark.parametrize("name", DATABASES + CACHES)
def test_damage_under_the_running_daemon(box, name):
    with box.daemon() as daemon:
        assert temperature(daemon.ask(question("Oslo"), session="kitchen")) == 12
        spoil(box.home / name, DAMAGE["overwritten"])
        answer = daemon.ask("How warm is Oslo tomorrow?", session="kitchen")
        assert temperature(answer) == (None if name == WEATHER else 12)
        box.run(*box.import_words("Vienna", 20))
        assert temperature(daemon.ask(question("Vienna"))) == 20
        assert daemon.ask(remember(1))["status"] == "answered"
    assert note(1) in box.notes()


@pytest.mark.parametrize("damage", ["emptied", "cut in half", "zeroed", "overwritten"])
def test_a_damaged_level_is_kept_and_reported(box, damage):
    spoil(box.home / "data/level.json", DAMAGE[damage])
    answer = box.ask(question("Oslo"))
    (kept,) = box.damaged_files()
    assert temperature(answer) == 12 and str(kept) in " ".join(answer["notes"])


def test_damaged_settings_are_named_and_left_for_the_owner(box):
    damaged = spoil(file := box.home / "settings.toml", DAMAGE["overwritten"])
    assert str(file) in box.run("ask", question("Oslo"), status=1).stderr
    assert file.read_bytes() == damaged


@pytest.mark.parametrize("damage", ["truncated", "overwritten"])
@pytest.mark.parametrize("name", ["default", "reader"])
def test_a_damaged_model_hands_over_to_the_rules(box, parts, base_model, name, damage):
    (built,) = (path for path in parts if path.name.startswith(name))
    with built.open("r+b") as file:
        file.seek(built.stat().st_size // 2)
        file.truncate() if damage == "truncated" else file.write(noise(PAGE))
    answer = box.ask(question("Oslo"), "--level", 0, "--no-cache")
    assert (temperature(answer), answer["by"]) == (12, "rules")
    assert "model pull" in " ".join(answer["notes"])
    box.run("model", "pull", "--from", base_model)
    assert box.ask(question("Oslo"), "--level", 0, "--no-cache")["by"] == "model"


def test_a_damaged_place_index_is_built_again(box, models):
    spoil(*models.glob("places-*"), DAMAGE["first page kept"])
    assert temperature(box.ask(question("Oslo"), "--no-cache")) == 12


@pytest.mark.parametrize("name", DATABASES + CACHES)
def test_a_newer_database_is_refused_and_untouched(box, name):
    with closing(sqlite3.connect(file := box.home / name)) as connection:
        connection.execute("PRAGMA user_version = 99")
    newer = file.read_bytes()
    asked = box.run("ask", "--level", 0, "--session", "kitchen", "How warm is Oslo tomorrow?")
    said = asked.stdout + asked.stderr + box.run("weather", "list", status=None).stderr
    assert "format 99" in said and "upgrade" in said.lower()
    assert file.read_bytes() == newer and not box.damaged_files()


@pytest.mark.parametrize(
    ("name", "newer", "change"),
    [
        ("settings.toml", "version = 99\n", ("config", "set", "units", "metric")),
        ("data/level.json", '{"version": 99}', ("level", 1)),
    ],
)
def test_a_newer_file_is_refused_and_untouched(box, name, newer, change):
    (file := box.home / name).write_text(newer)
    assert "Upgrade" in box.run(*change, status=1).stderr
    assert file.read_text() == newer


def test_a_newer_measurement_or_trace_is_passed_over(box):
    (board := box.home / "data/board.json").write_text('{"version": 99}')
    (box.home / "settings.toml").write_text("")
    assert "format 99" in box.run("ask", question("Oslo")).stderr
    assert board.read_text() == '{"version": 99}'
    with (box.home / "data/traces/traces.jsonl").open("a") as traces:
        traces.write('{"version": 99}\n')
    assert "format 99" in box.run("stats").stderr


@pytest.mark.parametrize("damage", ["cut in half", "overwritten"])
def test_damaged_traces_cost_only_their_own_lines(box, damage):
    spoil(box.home / "data/traces/traces.jsonl", DAMAGE[damage])
    assert "Oslo" in box.run("trace", box.ask(question("Oslo"))["trace_id"]).stdout


def test_a_newer_bundle_is_refused(box, tmp_path):
    bundle = json.loads(box.run("weather", "export").stdout)
    (file := tmp_path / "bundle.json").write_text(json.dumps(bundle | {"version": 99}))
    assert "Upgrade" in box.run("weather", "import", file, status=1).stderr
