"""Set a checkout up: .venv, llama.cpp, the model and the place index. The Makefile is its front end.

Every step is skipped when it is done already. Only the model may fail: the rules answer without it.
An old Python must be able to load these scripts, so that it can be told that it is too old.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from first_answer import answer_first_question
from machine import BUILT_DISK_MB, DOWNLOAD_MB, RULES_DISK_MB, Machine
from steps import ROOT, SCRATCH, StepFailed, say, step

VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
PROGRAM = VENV / "bin" / "edge-agent"
PIP_INSTALL = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check")
OLDEST_PYTHON = (3, 11)
TEST_EXTRAS = ("dev", "fleet", "postgres")
MAKERS_WHEELS = "https://abetlen.github.io/llama-cpp-python/whl/cpu/llama-cpp-python/"
CMAKE_ARGS = "-DLLAVA_BUILD=OFF"
"""The vision library is never loaded."""


def set_up(options: argparse.Namespace) -> None:
    if sys.version_info < OLDEST_PYTHON:
        found = sys.version.split()[0]
        raise StepFailed(f"This needs Python 3.11 or later, and {sys.executable} is {found}. Set PYTHON=….")
    machine = Machine.probe(SCRATCH)
    if not PROGRAM.exists():
        check_first(machine, options)
    make_venv()
    extras = TEST_EXTRAS if options.goal == "develop" else ()
    install_extras(*extras, *(["model"] if has_binding() else []))
    # pip compiles no editable project, and under its unit the daemon may not write in the checkout.
    subprocess.call([PYTHON, "-m", "compileall", "-qq", ROOT / "edge_agent"])
    try:
        add_model(machine, options.wheel, options.native)
    except StepFailed as failure:
        if options.goal == "develop":
            raise
        say(f"\n{failure}\nUntil that is mended, the rules answer. Then run `make run` again.\n")
    if subprocess.call([PYTHON, "-m", "edge_agent.weather.places"], stdout=subprocess.DEVNULL):
        raise StepFailed("The place index is not built. Mend what was reported, and try again.")


def check_first(machine: Machine, options: argparse.Namespace) -> None:
    """Name everything that is missing before the first long step, so that the owner can stop and mend it."""
    memory = f"{machine.memory_mb:,} MB of memory, " if machine.memory_mb else ""
    say(f"{machine.bits}-bit, {machine.cores} cores, {memory}{machine.disk_mb:,} MB of disk free.")
    compiles = options.native or not (options.wheel or machine.is_arm)
    refuse(machine.lacks_disk(RULES_DISK_MB, "Installing"))
    for lack in machine.lacks_for_model() or (machine.lacks_for_compiling() if compiles else []):
        say(f"Missing: {lack}")
    for lack in machine.lacks_disk(RULES_DISK_MB + DOWNLOAD_MB + BUILT_DISK_MB, "A set-up with the model"):
        say(f"Missing: {lack}")


def refuse(lacks: list[str]) -> None:
    if lacks:
        raise StepFailed("\n".join(lacks))


def make_venv() -> None:
    # A script names its interpreter by full path, so a checkout that was moved needs a new environment.
    pip = VENV / "bin" / "pip"
    if not (PYTHON.exists() and pip.exists() and os.fsencode(VENV.resolve()) in pip.read_bytes()):
        try:
            step("Creating .venv", [sys.executable, "-m", "venv", "--clear", VENV])
        except StepFailed as failure:
            raise StepFailed(f"{failure}\nOn Debian or Pi OS, run `sudo apt install python3-venv`.") from None


def project() -> dict:
    import tomllib

    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def binding() -> str:
    """The pinned requirement for llama-cpp-python."""
    return next(name for name in project()["optional-dependencies"]["model"] if name.startswith("llama"))


def install_extras(*extras: str) -> None:
    """Install the project with these extras, unless its requirements are as they were last time."""
    wanted = repr([project()[key] for key in ("dependencies", "optional-dependencies", "scripts")])
    folder = VENV / "installed" / hashlib.sha256(wanted.encode()).hexdigest()[:12]
    stamps = [folder / name for name in ("core", *extras)]
    if PROGRAM.exists() and all(stamp.exists() for stamp in stamps):
        return
    listed = f"[{','.join(extras)}]" if extras else ""
    step(f"Installing edge-agent{listed}", [*PIP_INSTALL, "--prefer-binary", "--editable", f".{listed}"])
    for outdated in set(folder.parent.glob("*")) - {folder}:
        shutil.rmtree(outdated)
    folder.mkdir(parents=True, exist_ok=True)
    for stamp in stamps:
        stamp.touch()


def add_model(machine: Machine, wheel: Path | None, native: bool) -> None:
    refuse(machine.lacks_for_model())
    if wheel:
        install_wheel(wheel)
    elif native:
        compile_binding("--no-cache-dir", "--no-binary", "llama-cpp-python")
    elif not has_binding():
        fetch_binding(machine) if machine.is_arm else compile_binding()
    if not has_binding():
        raise StepFailed(f"The installed llama.cpp is not {binding()}. Use a wheel of that version.")
    install_extras("model")
    if subprocess.run([PYTHON, "-c", "import llama_cpp"], capture_output=True).returncode:
        raise StepFailed(
            "The installed llama.cpp does not load here. Use a wheel that was built for this processor "
            "and system, or compile one with `make run NATIVE=1`."
        )
    if not has_model():
        models = Path(os.environ.get("EDGE_AGENT_MODELS") or ROOT / "models").expanduser()
        refuse(Machine.probe(models).lacks_disk(BUILT_DISK_MB, "Building the model"))
        say(f"Downloading what is missing of the model's {DOWNLOAD_MB} MB, and building it…")
    if subprocess.call([PROGRAM, "model", "pull"], stdout=subprocess.DEVNULL):
        raise StepFailed("The model is not built, for the reason above.")


def has_model() -> bool:
    """With every part, where `model path` asks only for the first: an upgrade may add one."""
    listed = subprocess.run([PROGRAM, "model", "list"], capture_output=True, text=True).stdout
    return ["default", "built"] in (line.split()[:2] for line in listed.splitlines())


def has_binding() -> bool:
    name = binding().replace("-", "_").replace("==", "-")
    return any(VENV.glob(f"lib/python*/site-packages/{name}.dist-info"))


def install_binding(title: str, *arguments: str | Path, **variables: str) -> None:
    step(title, [*PIP_INSTALL, "--no-deps", "--force-reinstall", *arguments], variables)


def install_wheel(wheel: Path) -> None:
    if not wheel.is_file():
        raise StepFailed(f"There is no file {wheel}. WHEEL names a wheel of {binding()}.")
    install_binding(f"Installing {wheel.name}", wheel.resolve())


def fetch_binding(machine: Machine) -> None:
    """A board would compile for hours, so it tries the maker's wheel and compiles only if it is quick."""
    # As a page of links and not as an index, the maker's site can supply no other package.
    links = os.environ.get("WHEEL_LINKS") or MAKERS_WHEELS
    try:
        only_these = ("--no-index", "--only-binary", ":all:", "--retries", "1", "--find-links", links)
        install_binding("Fetching a prebuilt llama.cpp", *only_these, binding())
    except StepFailed as failure:
        if machine.compile_jobs < 4:
            raise StepFailed(
                f"{failure}\nCompiling could take hours on this board. Build a wheel elsewhere and pass "
                "WHEEL=FILE (see docs/install.md), or compile all the same with `make run NATIVE=1`."
            ) from None
        say(str(failure))
        compile_binding()
    else:
        if machine.has_dot_product:
            say("`make run NATIVE=1` compiles a faster llama.cpp, with this processor's dot product.")


def compile_binding(*pip_options: str) -> None:
    machine = Machine.probe(SCRATCH)  # Afresh, since installing has used some of the disk.
    if lacks := machine.lacks_for_compiling():
        refuse([*lacks, "Or pass a wheel that was built elsewhere: make run WHEEL=FILE"])
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(machine.compile_jobs)
    say(f"llama.cpp is compiled once, which takes minutes. Parallel jobs: {jobs}.")
    install_binding(
        "Compiling llama.cpp",
        *("--verbose", *pip_options, binding()),
        CMAKE_BUILD_PARALLEL_LEVEL=jobs,
        CMAKE_ARGS=f"{CMAKE_ARGS} {os.environ.get('CMAKE_ARGS', '')}".strip(),
    )


def launcher(prefix: Path) -> tuple[Path, Path]:
    """The link on the PATH, and the file from which bash loads completions."""
    return prefix / "bin" / "edge-agent", prefix / "share" / "bash-completion" / "completions" / "edge-agent"


def install(prefix: Path) -> None:
    link, completion = launcher(prefix)
    if link.exists() and link.resolve() != PROGRAM.resolve():
        raise StepFailed(f"{link} is another copy of edge-agent. Remove it, or choose another PREFIX.")
    for path in (link, completion):
        path.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(PROGRAM)
    print(f"Installed {link}, a link into this checkout.")
    if script := subprocess.run([PROGRAM, "completion", "bash"], stdout=subprocess.PIPE).stdout:
        completion.write_bytes(script)
    if link.parent not in map(Path, os.get_exec_path()):
        print(f'That folder is not on your PATH yet. Add to ~/.profile: export PATH="{link.parent}:$PATH"')


def uninstall(prefix: Path) -> None:
    link, completion = launcher(prefix)
    if not link.is_symlink() or link.resolve() != PROGRAM.resolve():
        raise StepFailed(f"{link} is not a link into this checkout, so it is left alone. Check PREFIX.")
    link.unlink()
    completion.unlink(missing_ok=True)
    print(f"Removed {link}. Settings and data are kept.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("goal", choices=("run", "develop", "install", "uninstall"))
    parser.add_argument("--wheel", type=Path, help="a llama-cpp-python wheel that was built elsewhere")
    parser.add_argument("--native", action="store_true", help="compile llama.cpp for this very processor")
    parser.add_argument("--prefix", type=Path, default=Path("~/.local"), help="where `install` links to")
    options = parser.parse_args()
    options.wheel = options.wheel and options.wheel.expanduser()
    prefix = options.prefix.expanduser().absolute()
    if options.goal == "uninstall":
        uninstall(prefix)
        return
    set_up(options)
    if options.goal == "install":
        install(prefix)
    elif options.goal == "run":
        answer_first_question(PROGRAM, os.environ.get("Q", ""))
        print("\nAsk more with `.venv/bin/edge-agent chat`. `make install` puts edge-agent on your PATH.")


if __name__ == "__main__":
    try:
        main()
    except StepFailed as failure:
        sys.exit(str(failure))
    except BrokenPipeError:
        sys.exit(141)
    except OSError as error:
        sys.exit(f"Cannot set up: {error}. Check that the folder is writable and that the disk has space.")
    except KeyboardInterrupt:
        sys.exit("\nStopped. The same command goes on from here.")
