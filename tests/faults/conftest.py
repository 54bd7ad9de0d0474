import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from faults.box import Box, Provider

from edge_agent.base.paths import Paths
from edge_agent.llm.catalogue import entry
from edge_agent.llm.seal import seal_of
from edge_agent.weather.places import build_index


@pytest.fixture
def box(home, tmp_path):
    return Box(home, tmp_path)


@pytest.fixture(scope="module")
def provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def clock_library(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    library, source = (
        tmp_path_factory.mktemp("clock") / "clock.so",
        Path(__file__).with_name("shifted_clock.c"),
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.fixture
def clock(box, clock_library, tmp_path):
    """Lets `box.shift_clock` move the wall clock of the box's processes, and of no others."""
    box.variables |= {"LD_PRELOAD": str(clock_library), "CLOCK_SHIFT_FILE": str(tmp_path / "shift")}


@pytest.fixture
def models(box, tmp_path):
    """A models folder of the box's own, with a copy of the place index."""
    folder = tmp_path / "models"
    folder.mkdir()
    shutil.copy2(build_index(Paths.from_environment()), folder)
    box.variables["EDGE_AGENT_MODELS"] = str(folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def parts(models, model_path):
    """The default model's files, copied into the box's folder, each with the original."""
    originals = [part.built_path(Paths.from_environment()) for part in entry("default").parts]
    for original in originals:
        for file in (original, seal_of(original)):
            shutil.copy2(file, models)
    return {models / original.name: original for original in originals}


@pytest.fixture(scope="session")
def base_model(model_path, tmp_path_factory):
    """A folder for `model pull --from`."""
    from edge_agent.llm.pull import base_folder

    folder = tmp_path_factory.mktemp("base")
    for file in base_folder(entry("default")).iterdir():
        (folder / file.name).symlink_to(file)
    (folder / "reader").symlink_to(base_folder(entry("reader")))
    return folder


def pytest_terminal_summary(terminalreporter):
    """Print how many kills each test made, and how many met a write."""
    for report in terminalreporter.getreports("passed"):
        for name, figures in report.user_properties:
            terminalreporter.write_line(f"{name}: {figures}")
