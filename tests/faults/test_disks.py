"""A full disk and a read-only one, as small tmpfs mounts. Mounting needs root."""

import errno
import shutil
import subprocess

import pytest
from faults.box import Box, note, question, remember, temperature


class Disk:
    def __init__(self, path):
        self.path = path

    def fill(self):
        with pytest.raises(OSError) as refusal:
            (self.path / "filler").write_bytes(bytes(shutil.disk_usage(self.path).total))
        assert refusal.value.errno == errno.ENOSPC

    def protect(self):
        subprocess.run(["mount", "-o", "remount,ro", self.path], check=True)

    def mend(self):
        subprocess.run(["mount", "-o", "remount,rw", self.path], check=True)
        (self.path / "filler").unlink(missing_ok=True)


@pytest.fixture
def disk(tmp_path):
    path = tmp_path / "disk"
    path.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", path], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount")
    yield Disk(path)
    subprocess.run(["umount", "--lazy", path], check=True)


@pytest.fixture
def box(disk, tmp_path):
    return Box(disk.path / "home", tmp_path)


spoiled = pytest.mark.parametrize("spoil", [Disk.fill, Disk.protect], ids=["full", "read-only"])


@spoiled
def test_questions_are_answered_and_changes_refused(box, disk, spoil):
    box.stock()
    spoil(disk)
    assert temperature(box.ask("How warm is Oslo tomorrow?", "--session", "kitchen")) == 12
    assert box.notes() == [note(0)]
    refused = box.ask(remember(1))
    assert refused["status"] != "answered" and "disk" in str(refused)
    for change in (box.import_words("Oslo", 20), ("level", 3), ("config", "set", "units", "imperial")):
        assert "Cannot" in box.run(*change, status=1).stderr
    disk.mend()
    answer = box.ask(question("Oslo"), "--no-cache")
    assert (temperature(answer), answer["level"], box.notes()) == (12, 2, [note(0)])
    assert "°C" in answer["text"] and not box.damaged_files()
    assert box.ask(remember(1))["status"] == "answered"


@spoiled
def test_a_box_that_never_stored_anything(box, disk, spoil):
    shutil.rmtree(box.home / "data")
    spoil(disk)
    assert box.ask("What is 6 times 7?", "--level", 2, "--session", "new")["text"].count("42")
    assert box.ask(question("Oslo"), "--level", 2)["status"] == "no_data"
    assert "Cannot" in box.run(*box.import_words("Oslo", 20), status=1).stderr
    disk.mend()
    assert "note:" not in box.run(*box.import_words("Oslo", 20)).stderr
    assert not box.damaged_files()


@spoiled
def test_a_sync_that_cannot_be_stored_is_not_acknowledged(box, disk, provider, spoil):
    box.stock().go_online(provider)
    spoil(disk)
    assert "not updated" in box.run("weather", "sync", "Lisbon", status=1).stdout
    assert box.temperatures(["Oslo", "Lisbon"]) == {"Oslo": 12, "Lisbon": None}
    disk.mend()
    assert "Lisbon: updated" in box.run("weather", "sync", "Lisbon").stdout


@spoiled
def test_the_daemon_starts_and_recovers(box, disk, spoil):
    box.stock()
    spoil(disk)
    with box.daemon() as daemon:
        assert temperature(daemon.ask(question("Oslo"), session="hall")) == 12
        assert daemon.ask(remember(1))["status"] != "answered"
        disk.mend()
        assert daemon.ask(remember(2))["status"] == "answered"
    assert sorted(box.notes()) == [note(0), note(2)]


def test_the_disk_fills_under_the_daemon(box, disk):
    box.stock()
    with box.daemon() as daemon:
        assert daemon.ask(remember(1), session="hall")["status"] == "answered"
        disk.fill()
        for day in ("Monday", "Tuesday", "Friday", "Sunday"):
            assert temperature(daemon.ask(f"How warm is Oslo on {day}?", session="hall")) == 12
    assert sorted(box.notes()) == [note(0), note(1)]


def test_a_model_that_does_not_fit_leaves_nothing_behind(box, disk, base_model):
    box.variables["EDGE_AGENT_MODELS"] = str(models := disk.path / "models")
    assert "space" in box.run("model", "pull", "--from", base_model, status=1).stderr
    assert not sum(file.stat().st_size for file in models.iterdir())
