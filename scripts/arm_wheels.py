"""Cross-compile llama-cpp-python for 64-bit Pi OS: a wheel for any Pi, and a faster one for the Pi 5.

They hold only the four libraries that the binding loads. A wheel that exists is not built again.
"""

import base64
import hashlib
import os
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

from machine import Machine
from set_up import PYTHON, binding, refuse
from steps import ROOT, StepFailed, step

ARM = ROOT / "build" / "arm"
PROCESSORS = {"cortex-a53": "armv8-a", "cortex-a76": "armv8.2-a+dotprod+fp16"}
TOOLS = {"aarch64-linux-gnu-g++": "g++-aarch64-linux-gnu", "cmake": "cmake", "ninja": "ninja-build"}
"""Each program, and the Debian package that has it."""

_RELEASE = binding().replace("-", "_").replace("==", "-")
_SOURCE = ARM / _RELEASE
_TAG = "py3-none-linux_aarch64"
_PROJECT = f"""
cmake_minimum_required(VERSION 3.21)
project(arm_wheel C CXX)
add_subdirectory({_RELEASE}/vendor/llama.cpp llama)
# The arithmetic is all in ggml. This library is most of the compile time, and little of the run time.
target_compile_options(llama PRIVATE -O1)
"""
_OPTIONS = {
    "CMAKE_SYSTEM_NAME": "Linux",
    "CMAKE_SYSTEM_PROCESSOR": "aarch64",
    "CMAKE_C_COMPILER": "aarch64-linux-gnu-gcc",
    "CMAKE_CXX_COMPILER": "aarch64-linux-gnu-g++",
    "CMAKE_BUILD_TYPE": "Release",
    "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",  # A wheel cannot hold symbolic links.
    "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
    "CMAKE_INSTALL_RPATH": "$ORIGIN",
    "BUILD_SHARED_LIBS": "ON",
    "GGML_NATIVE": "OFF",
    "GGML_OPENMP": "OFF",  # A board without a compiler may have no libgomp.
    "LLAMA_BUILD_COMMON": "OFF",
}


def require(tools: dict[str, str]) -> None:
    if missing := [package for program, package in tools.items() if not shutil.which(program)]:
        refuse([f"Some tools are missing. On Debian, run `sudo apt install {' '.join(missing)}`."])


def wheel_for(processor: str) -> Path:
    wheel = ARM / processor / f"{_RELEASE}-{_TAG}.whl"
    if not wheel.exists():
        require(TOOLS)
        _fetch_source()
        _pack(wheel, _compile(processor))
    return wheel


def _fetch_source() -> None:
    project = ARM / "CMakeLists.txt"
    if not project.exists() or project.read_text() != _PROJECT:
        download = ("download", "--no-deps", "--no-binary", "llama-cpp-python", "--dest", ARM, binding())
        step("Downloading llama.cpp's source", [PYTHON, "-m", "pip", *download])
        with tarfile.open(ARM / f"{_RELEASE}.tar.gz") as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(ARM)
        project.write_text(_PROJECT)


def _compile(processor: str) -> list[Path]:
    """Both processors share one folder of objects, since only the CPU backend differs."""
    options = _OPTIONS | {"GGML_CPU_ARM_ARCH": PROCESSORS[processor]}
    definitions = [f"-D{name}={value}" for name, value in options.items()]
    objects = ARM / "objects"
    step(f"Configuring for a {processor}", ["cmake", "-G", "Ninja", "-S", ARM, "-B", objects, *definitions])
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(Machine.probe(ROOT).compile_jobs)
    step(f"Compiling for a {processor}", ["cmake", "--build", objects, "--target", "llama", "-j", jobs])
    if not (libraries := sorted((objects / "bin").glob("*.so"))):
        refuse([f"The compile left no libraries in {objects / 'bin'}. See build/set-up.log."])
    return libraries


def _pack(wheel: Path, libraries: list[Path]) -> None:
    info = f"{_RELEASE}.dist-info"
    modules = sorted((_SOURCE / "llama_cpp").rglob("*.py"))
    files = {str(path.relative_to(_SOURCE)): path.read_bytes() for path in modules}
    files |= {f"llama_cpp/lib/{path.name}": path.read_bytes() for path in libraries}
    files[f"{info}/licenses/LICENSE.md"] = (_SOURCE / "LICENSE.md").read_bytes()
    files[f"{info}/licenses/llama.cpp"] = (_SOURCE / "vendor" / "llama.cpp" / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = (_SOURCE / "PKG-INFO").read_bytes()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {_TAG}\n".encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()
    wheel.parent.mkdir(exist_ok=True)
    partial = wheel.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    partial.replace(wheel)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


if __name__ == "__main__":
    try:
        for name in PROCESSORS:
            print(wheel_for(name))
    except StepFailed as failure:
        sys.exit(str(failure))
