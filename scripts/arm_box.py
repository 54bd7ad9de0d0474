"""Make an emulated ARM box for each processor: build/arm/PROCESSOR/bin/python runs this checkout on it.

Debian's arm64 Python is unpacked into a folder, so neither root nor binfmt is needed.
"""

import shlex
import shutil
import sys
from pathlib import Path

from arm_wheels import ARM, PROCESSORS, require, wheel_for
from set_up import PYTHON, project
from steps import ROOT, StepFailed, step

SYSTEM = ARM / "system"
PURE_PYTHON_SOURCES = ("lunar-python",)
"""The dependencies that PyPI has only as source. Every other one must have a wheel that fits aarch64."""
_PLATFORMS = ("linux_aarch64", "manylinux2014_aarch64", *(f"manylinux_2_{n}_aarch64" for n in range(17, 37)))
"""Up to the C library of Pi OS Bookworm."""


def unpack_system() -> Path:
    """Fetch with a private apt state, which leaves this machine's packages and architectures alone."""
    if not SYSTEM.exists():
        apt, partial = ARM / "apt", ARM / "system.partial"
        for folder in ("lists", "archives"):
            (apt / folder / "partial").mkdir(parents=True, exist_ok=True)
        (apt / "status").touch()
        options = {
            "APT::Architecture": "arm64",
            "APT::Architectures": "arm64",
            "Dir::State": apt,
            "Dir::State::status": apt / "status",
            "Dir::Cache": apt,
        }
        apt_get = ["apt-get", *(f"-o{name}={value}" for name, value in options.items())]
        step("Listing Debian's arm64 packages", [*apt_get, "update"])
        fetch = ("install", "--yes", "--download-only", "--no-install-recommends", "python3", "libstdc++6")
        step("Downloading an arm64 Python", [*apt_get, *fetch])
        unpack = 'for package in "$1"/*.deb; do dpkg-deb --extract "$package" "$2" || exit; done'
        step("Unpacking it", ["sh", "-c", unpack, "sh", apt / "archives", partial])
        if not (partial / "lib").exists():
            (partial / "lib").symlink_to("usr/lib")
        partial.replace(SYSTEM)
    return (SYSTEM / "usr" / "bin" / "python3").resolve()


def install_packages(processor: str, interpreter: Path) -> None:
    box, version = ARM / processor, interpreter.name.removeprefix("python")
    packages = box / "lib" / interpreter.name / "site-packages"
    requirements = project()["dependencies"] + project()["optional-dependencies"]["model"]
    stamp, wheel = box / "requirements.txt", wheel_for(processor)
    if stamp.exists() and stamp.read_text().splitlines() == requirements:
        return
    shutil.rmtree(packages, ignore_errors=True)
    pip, pure = (PYTHON, "-m", "pip"), ARM / "pure"
    step("Building the pure Python wheels", [*pip, "wheel", "--no-deps", "-w", pure, *PURE_PYTHON_SOURCES])
    for_arm = ["--only-binary=:all:", f"--python-version={version}", *(f"--platform={p}" for p in _PLATFORMS)]
    step(
        f"Installing aarch64 wheels for the {processor}",
        [*pip, "install", "--no-compile", *for_arm, "-t", packages, "-f", pure, wheel, *requirements],
    )
    (packages / "edge_agent.pth").write_text(f"{ROOT}\n")
    stamp.write_text("\n".join(requirements))


def write_launcher(processor: str, interpreter: Path) -> Path:
    """The script passes its own name as argv[0]: it becomes sys.executable, so children are emulated too."""
    launcher = ARM / processor / "bin" / "python"
    launcher.parent.mkdir(exist_ok=True)
    qemu = f"qemu-aarch64 -cpu {processor} -L {shlex.quote(str(SYSTEM))}"
    launcher.write_text(f'#!/bin/sh\nexec {qemu} -0 "$0" {shlex.quote(str(interpreter))} "$@"\n')
    launcher.chmod(0o755)
    (ARM / processor / "pyvenv.cfg").write_text(f"home = {interpreter.parent}\n")
    return launcher


if __name__ == "__main__":
    try:
        require({"qemu-aarch64": "qemu-user", "apt-get": "apt"})
        python = unpack_system()
        for name in PROCESSORS:
            install_packages(name, python)
            print(write_launcher(name, python))
    except StepFailed as failure:
        sys.exit(str(failure))
