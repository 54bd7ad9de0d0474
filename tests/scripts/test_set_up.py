import importlib
import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch, tmp_path):
    """Import one of scripts/, with its build folder moved here."""
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "scripts")
    monkeypatch.setattr("steps.LOG", tmp_path / "build" / "set-up.log")
    for module in ("steps", "set_up"):
        monkeypatch.setattr(f"{module}.SCRATCH", tmp_path / "build" / "tmp")
    return importlib.import_module


def test_a_step_works_in_the_build_folder_and_leaves_nothing_there(script, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script("steps").step("Unpacking", [sys.executable, "-c", "import tempfile; print(tempfile.mkdtemp())"])
    used = Path((tmp_path / "build" / "set-up.log").read_text().splitlines()[-1])
    assert used.is_relative_to(tmp_path / "build" / "tmp") and not used.exists()


def test_the_first_question_is_answered_from_a_sample_when_there_is_no_forecast(script, capsys, home):
    home.mkdir()
    (home / "settings.toml").write_text("deadline_s = 120\n")
    script("first_answer").answer_first_question(Path(sys.executable).with_name("edge-agent"), "")
    before, _, after = capsys.readouterr().out.partition("SAMPLE forecast")
    assert "London" in before and "London" in after and "(level" in after


def test_room_for_compiling_is_measured_where_it_happens(script, tmp_path, monkeypatch):
    (scratch := tmp_path / "build" / "tmp").mkdir(parents=True)
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(
        shutil, "disk_usage", lambda path: usage._replace(free=200 << 20 if path == scratch else 1 << 40)
    )
    monkeypatch.setattr("set_up.install_binding", lambda *_, **__: pytest.fail("it compiled"))
    with pytest.raises(script("steps").StepFailed, match="1500 MB of disk, and 200 MB are free"):
        script("set_up").compile_binding()
