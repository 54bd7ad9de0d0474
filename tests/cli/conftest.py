import pytest

from edge_agent.cli import main


@pytest.fixture
def run(capsys):
    """Run a command, and return its exit status with all that it printed."""

    def command(*words):
        capsys.readouterr()
        status = main(list(map(str, words)))
        return status, "".join(capsys.readouterr())

    return command


@pytest.fixture
def configure(home):
    def write(text):
        home.mkdir(exist_ok=True)
        with (home / "settings.toml").open("a") as file:
            file.write(text + "\n")

    return write
