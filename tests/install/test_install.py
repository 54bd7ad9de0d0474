"""Installing as a stranger would, outside the checkout. It needs the package index and the model hub.

llama.cpp is never compiled again: the copy in this environment is zipped back into a wheel.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest
from support import NOW, aarhus_forecast

from edge_agent import __version__
from edge_agent.llm.catalogue import catalogue

ROOT = Path(__file__).resolve().parents[2]
PIP = (sys.executable, "-m", "pip")


def run(*command, cwd=None, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "PYTHON"))}
    inherited.pop("EDGE_AGENT_MODELS", None)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, cwd=cwd, env=inherited | variables, **options)
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


def project_files():
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    return [name for name in listed if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit: whatever git ignores is not in it."""
    copy = tmp_path_factory.mktemp("repository")
    for name in project_files():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, copy / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for words in (("init",), ("add", "."), (*author, "commit", "-m", "Snapshot")):
        run("git", *words, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder := tmp_path_factory.mktemp("dist"), repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def llama_wheel(tmp_path_factory):
    installed = distribution("llama-cpp-python")
    tag = installed.read_text("WHEEL").partition("Tag: ")[2].split()[0]
    path = tmp_path_factory.mktemp("llama") / f"llama_cpp_python-{installed.version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for file in installed.files:
            if file.parts[0].startswith("llama_cpp") and file.suffix != ".pyc":
                archive.write(file.locate(), file)
    return path


def test_the_wheel_carries_the_package_the_adapters_and_the_credits(wheel):
    expected = {name for name in project_files() if name.startswith("edge_agent/")}
    shipped = {"catalogue.toml", *(model.adapter for model in catalogue().values() if model.adapter)}
    expected |= {f"edge_agent/models/{name}" for name in shipped}
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name for name in names if ".dist-info/" not in name} == expected
    assert {"LICENSE", "CREDITS.md"} <= {name.partition("/licenses/")[2] for name in names}


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_clean_environment_pulls_the_model_and_answers(route, wheel, repository, llama_wheel, tmp_path):
    def edge_agent(*words):
        return run(
            tmp_path / "venv/bin/edge-agent", *words, cwd=tmp_path, XDG_DATA_HOME=str(tmp_path / "data")
        )

    # After "name @", the pip that comes with Python 3.11 refuses a git URL that has no host.
    url = wheel.as_uri() if route == "wheel" else f"git+file://localhost{repository}"
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", llama_wheel, f"edge-agent[model] @ {url}")
    assert edge_agent("--version") == f"edge-agent {__version__}\n"
    assert "weather" in edge_agent("completion", "bash")
    edge_agent("model", "pull")
    assert Path(edge_agent("model", "path").strip()).is_relative_to(tmp_path / "data")
    edge_agent("config", "set", "deadline_s", "120")
    forecast = aarhus_forecast(tmp_path / "aarhus.json")
    edge_agent("weather", "import", forecast, "--place", "Aarhus", "--fetched-at", NOW)
    for question in ("Do I need an umbrella in Aarhus tomorrow?", "奥胡斯明天会下雨吗"):
        answer = json.loads(edge_agent("ask", "--json", "--now", NOW, question))
        assert (answer["by"], answer["level"], answer["verdict"]) == ("model", 0, True)
        assert "88%" in answer["text"]


def test_make_from_a_fresh_clone(repository, llama_wheel, tmp_path, home):
    """One clone goes from no compiler, through no download, to the model and onto the PATH."""
    run("git", "clone", repository, clone := tmp_path / "my clone")
    home.mkdir()
    (home / "settings.toml").write_text("deadline_s = 120\n")

    said = run("make", "run", cwd=clone, CC="/missing/cc", CXX="/missing/c++", WHEEL_LINKS=str(home))
    assert "No compiler" in said or "prebuilt llama.cpp failed" in said
    assert "London" in said and "SAMPLE" in said and "by rules" in said

    no_hub = {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    said = run("make", "run", f"WHEEL={llama_wheel}", cwd=clone, **no_hub)
    assert "Cannot download" in said and "SAMPLE" in said and "by rules" in said

    said = run("make", "run", "Q=北京后天热不热", cwd=clone)
    assert "示例数据" in said and "by the model" in said and "by rules" not in said

    # As after an upgrade from a release that had fewer parts.
    (last_part,) = (clone / "models").glob(f"{catalogue()['default'].parts[-1].name}-*.gguf")
    last_part.unlink()
    assert "building it" in run("make", "run", cwd=clone) and last_part.exists()

    odd = """What's the "weather" in Paris? $HOME $(shell touch made) `touch made` #"""
    said = run("make", "run", f"Q={odd}", cwd=clone)
    assert f"> {odd}\n" in said and not any(
        word in said for word in ("Installing", "Downloading", "Indexing")
    )
    assert not run("git", "status", "--porcelain", cwd=clone)
    assert "fetched" not in run(clone / ".venv/bin/edge-agent", "weather", "list"), "a sample was kept"

    run("make", "install", f"PREFIX={tmp_path / 'local'}", cwd=clone)
    assert __version__ in run("edge-agent", "--version", PATH=str(tmp_path / "local/bin"))
    run("make", "uninstall", f"PREFIX={tmp_path / 'local'}", cwd=clone)
    assert not [path for path in (tmp_path / "local").rglob("*") if not path.is_dir()]
