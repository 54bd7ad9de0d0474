"""Running the long steps of a set-up: a line of progress on the screen, and the details in a log."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOG = ROOT / "build" / "set-up.log"
SCRATCH = ROOT / "build" / "tmp"
"""Where pip unpacks and compiles. Pi OS 13 keeps /tmp in memory, too small for that."""

_PROGRESS = re.compile(r"^\s*(\[\d+/\d+\]|\[ *\d+%\]|Collecting [\w.-]+|Installing collected)", re.M)
_ERROR = re.compile(r"^.*(?:\berror:|\bKilled|No space left).*$|CMake Error.*\n(?:.*\S.*\n)*", re.M | re.I)
_QUIET_REPORT_S = 30


class StepFailed(Exception):
    """The message names the cause and the remedy."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def step(title: str, command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> None:
    say(f"{title}…")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    # Our own make's flags would reach any make that a build starts.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    with LOG.open("a") as log, tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        print(f"\n# {title}", file=log, flush=True)
        offset = log.tell()
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=ROOT,
            env={**environment, "PYTHONUNBUFFERED": "1", "TMPDIR": scratch, **(variables or {})},
        ) as process:
            _follow(process, offset)
    if process.returncode:
        output = _logged_since(offset).strip()
        cause = next(iter(_ERROR.findall(output)), output.rpartition("\n")[2])
        cause = " ".join(cause.split())[:300]
        raise StepFailed(f"{title} failed: {cause or f'exit status {process.returncode}'} (see {LOG})")


def _follow(process: subprocess.Popen[bytes], offset: int) -> None:
    started, on_screen = time.monotonic(), sys.stderr.isatty()
    while True:
        try:
            process.wait(1 if on_screen else _QUIET_REPORT_S)
            break
        except subprocess.TimeoutExpired:
            minutes, seconds = divmod(int(time.monotonic() - started), 60)
            latest = "".join(_PROGRESS.findall(_logged_since(offset))[-1:])
            line = f"  {minutes}:{seconds:02} {latest}"
            print(f"\033[K{line}\r" if on_screen else f"{line}\n", end="", file=sys.stderr, flush=True)
    if on_screen:
        print("\033[K", end="", file=sys.stderr, flush=True)


def _logged_since(offset: int) -> str:
    with LOG.open("rb") as log:
        log.seek(offset)
        return log.read().decode(errors="replace")
