import sys

import pytest

from edge_agent.base.paths import Paths
from edge_agent.cli import main
from edge_agent.daemon import reload
from edge_agent.daemon.client import daemon_health
from edge_agent.daemon.model_queue import ModelQueue
from edge_agent.daemon.reload import LiveCore
from edge_agent.llm.process import LocalModel
from edge_agent.tools import shelf

RAIN = "Will it rain tomorrow?"
COUNTER = """
import itertools
from edge_agent import Rule, tool
{opening}
turns = itertools.count(1)

@tool(read_only=True)
def {name}() -> str:
    '''Count the {name}.'''
    return f"{{WORD}} {{next(turns)}}"

RULE = Rule("{name}", ["count the {name}"])
"""
HANG = "import pathlib, time\nwhile not pathlib.Path(__file__).with_name('go').exists(): time.sleep(0.02)\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    def pack(name, opening):
        (file := tmp_path / f"{name}.py").write_text(COUNTER.format(name=name, opening=opening))
        return str(file)

    yield pack
    (tmp_path / "go").touch()
    for name in [name for name in sys.modules if name.startswith("barn_")]:
        del sys.modules[name]


@pytest.fixture
def patient(monkeypatch):
    """However busy the machine, a question waits for the reload."""
    monkeypatch.setattr(reload, "WAIT_S", 60)
    monkeypatch.setattr(shelf, "RELOAD_WAIT_S", 60)


def count(http, name):
    steps = http.ask(f"count the {name}", level=2)["steps"]
    return steps[0]["observation"] if steps else None


def test_changed_settings_apply_at_once_and_broken_ones_never(patient, http, home, caplog):
    main(["config", "set", "home", "Bergen"])
    assert http.ask(RAIN)["weather"][0]["place"]["name"] == "Bergen"
    for broken in ("home = ", "cache_mb = 8\n[weather]\ntimeout_s = 99", "cache_mb = 8\n[server]\nport = -1"):
        caplog.clear()
        (home / "settings.toml").write_text(broken)
        answer = http.ask(RAIN)
        assert (answer["weather"][0]["place"]["name"], answer["notes"]) == ("Bergen", [])
        assert "keeps its last settings" in caplog.text


def test_an_edited_skill_is_read_again(patient, http, home, caplog):
    (home / "skills").mkdir()
    for version in (98, 999):
        (home / "skills" / "outing.md").write_text(f"---\nversion: {version}\n---\n")
        http.ask(RAIN)
        assert f"format {version}" in caplog.text


def test_only_what_changed_is_loaded_again(patient, configure, serve, write, tmp_path):
    (tmp_path / "barn_words").mkdir()
    (tmp_path / "barn_words" / "__init__.py").write_text("from .deep import WORD")
    (deep := tmp_path / "barn_words" / "deep.py").write_text("WORD = 'old'")
    configure(f"packs = {[write('hens', 'from barn_words import WORD'), write('goats', 'WORD = 0')]}")
    http = serve()
    assert (count(http, "hens"), count(http, "goats")) == ("old 1", "0 1")
    for setting in (("units", "metric"), ("cache_mb", "8"), ("memory.window", "2")):
        main(["config", "set", *setting])
    assert (count(http, "hens"), count(http, "goats")) == ("old 2", "0 2")
    deep.write_text("WORD = 'new'")
    assert (count(http, "hens"), count(http, "goats")) == ("new 1", "0 3")
    deep.write_text("WORD = ")
    write("goats", "WORD = 11")
    assert (count(http, "hens"), count(http, "goats")) == ("new 2", "11 1")
    deep.write_text("WORD = 'mended'")
    (tmp_path / "goats.py").unlink()
    assert (count(http, "hens"), count(http, "goats")) == ("mended 1", None)


def test_a_pack_that_hangs_is_kept_as_it_was_and_taken_up_when_it_ends(
    configure, serve, write, tmp_path, eventually, monkeypatch
):
    monkeypatch.setattr(shelf, "RELOAD_WAIT_S", 0.1)
    configure(f"packs = {[write('hens', 'WORD = 0')]}")
    http = serve()
    write("hens", f"{HANG}WORD = 1")
    assert count(http, "hens") == "0 1"
    main(["config", "set", "home", "Bergen"])
    eventually(lambda: http.ask(RAIN)["weather"][0]["place"]["name"] == "Bergen")
    (tmp_path / "go").touch()
    eventually(lambda: count(http, "hens") == "1 1")


def test_a_daemon_with_a_hung_pack_tells_the_owner_and_ends_when_asked(configure, spawn, write, eventually):
    configure(f"model = 'absent.gguf'\npacks = {[write('hens', 'WORD = 0')]}")
    process, http = spawn()
    write("hens", HANG)
    assert (count(http, "hens"), http.ask(RAIN, level=2)["notes"]) == ("0 1", [])
    eventually(lambda: "still loading" in str(daemon_health(Paths.from_environment())["problems"]))
    process.terminate()
    assert process.wait(60) == 0 and "last good version" in process.stderr.read()


def test_a_command_leaves_out_a_pack_that_hangs(write, monkeypatch, capsys):
    monkeypatch.setattr(shelf, "LOAD_LIMIT_S", 0.1)
    assert main(["ask", "What is 2 + 2?", "--level", "2", "--tools", write("hens", HANG)]) == 0
    out, err = capsys.readouterr()
    assert "4" in out and "still loading" in err


def test_a_pack_may_set_a_signal_handler(write, capsys):
    opening = "import signal\nsignal.signal(signal.SIGUSR2, signal.SIG_DFL)\nWORD = 'clucks'"
    main(["ask", "count the hens", "--level", "2", "--tools", write("hens", opening)])
    assert "clucks 1" in capsys.readouterr().out


def test_the_reader_of_an_upgrade_is_taken_up_once_it_is_built(settings, tmp_path, monkeypatch):
    decoder, old, new = (tmp_path / f"{name}.gguf" for name in ("decoder", "old", "new"))
    decoder.touch()
    old.touch()
    shipped = [old]
    monkeypatch.setattr(
        "edge_agent.daemon.reload.open_model", lambda _: LocalModel(decoder, 1, reader=shipped[-1])
    )
    live = LiveCore(settings, ModelQueue())
    shipped.append(new)
    live.adopt_new_build()
    assert live.model.files == [decoder, old]
    new.touch()
    live.adopt_new_build()
    assert live.model.files == [decoder, new]
    live.core.close()
