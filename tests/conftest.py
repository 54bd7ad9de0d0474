from importlib.util import find_spec
from pathlib import Path

import pytest
from support import aarhus_forecast

from edge_agent.base import notices
from edge_agent.base.paths import Paths
from edge_agent.base.settings import Settings
from edge_agent.cli import main
from edge_agent.llm.catalogue import entry

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a scratch home and no weather service."""
    monkeypatch.setenv("EDGE_AGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EDGE_AGENT_OFFLINE", "1")
    with notices.collect():
        yield tmp_path / "home"


@pytest.fixture
def settings(home):
    return Settings.load()


@pytest.fixture(scope="session")
def shared():
    """Recordings and public corpora that are kept outside the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the recordings in ../shared")
    return SHARED


@pytest.fixture
def aarhus(home, tmp_path):
    """Home is Aarhus, with a forecast fetched an hour before `support.NOW`."""
    home.mkdir(exist_ok=True)
    # A long deadline, so that a busy test machine never sends a question down the ladder.
    (home / "settings.toml").write_text('home = "Aarhus"\ndeadline_s = 120\n')
    forecast = aarhus_forecast(tmp_path / "aarhus.json")
    assert (
        main(
            [
                "weather",
                "import",
                str(forecast),
                "--place",
                "Aarhus",
                "--fetched-at",
                "2026-07-26T08:00+02:00",
            ]
        )
        == 0
    )


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    """A folder of models with none in it. It borrows the place index, which is slow to build."""
    (models := tmp_path / "models").mkdir()
    for index in Paths.from_environment().models.glob("places*"):
        (models / index.name).symlink_to(index)
    monkeypatch.setenv("EDGE_AGENT_MODELS", str(models))
    return models


@pytest.fixture(scope="session")
def model_path():
    """The built default model."""
    path, reader, _ = (part.built_path(Paths.from_environment()) for part in entry("default").parts)
    if not (path.exists() and reader.exists() and find_spec("llama_cpp")):
        pytest.skip("needs the model: run `make run`")
    return path
