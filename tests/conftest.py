from pathlib import Path

import pytest

from edge_agent import notices
from edge_agent.settings import Settings

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a scratch home and no weather service."""
    monkeypatch.setenv("EDGE_AGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EDGE_AGENT_OFFLINE", "1")
    notices.drain()
    return tmp_path / "home"


@pytest.fixture
def settings(home):
    return Settings.load()


@pytest.fixture(scope="session")
def shared():
    """Recordings and public corpora that are kept outside the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the recordings in ../shared")
    return SHARED
