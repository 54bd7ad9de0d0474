"""Release 2524eda's promises, tested through the command line and the names in `edge_agent` alone."""

import json
import shutil
from importlib.metadata import entry_points
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def old_home(tmp_path, monkeypatch):
    """A copy of the home that write_home.sh made with the release."""
    monkeypatch.setenv("EDGE_AGENT_HOME", str(tmp_path / "old"))
    monkeypatch.setenv("EDGE_AGENT_OFFLINE", "1")
    return shutil.copytree(HERE / "home", tmp_path / "old")


@pytest.fixture
def new_home(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_AGENT_HOME", str(folder := tmp_path / "new"))
    monkeypatch.setenv("EDGE_AGENT_OFFLINE", "1")
    folder.mkdir()
    (folder / "settings.toml").write_text("deadline_s = 120\n")
    return folder


@pytest.fixture
def run(capsys):
    """What a command prints. It must succeed, with nothing for the owner to mend."""
    main = entry_points(group="console_scripts")["edge-agent"].load()

    def command(*words):
        status = main(list(map(str, words)))
        printed = capsys.readouterr()
        assert status == 0 and "note:" not in printed.err, printed
        return printed.out

    return command


@pytest.fixture
def ask(run):
    """A minute after the release's last turn."""
    return lambda *words: json.loads(run("ask", "--json", "--now", "2026-07-26T09:01+02:00", *words))
