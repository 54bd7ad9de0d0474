"""Standard output and error, made safe: no text that a command prints can steer the terminal."""

import io
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from edge_agent.base import notices

_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
"""Control codes but tab and newline, and the codes that reorder text."""


def printable(text: str) -> str:
    """Codes are spelled out as JSON spells them, so JSON output keeps its meaning."""
    return _STEERING.sub(lambda code: f"\\u{ord(code[0]):04x}", text.replace("\r\n", "\n"))


class _Printable:
    def __init__(self, stream: TextIO) -> None:
        self.raw = stream

    def write(self, text: str) -> int:
        self.raw.write(printable(text))
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.raw, name)


def unfiltered(stream: TextIO) -> TextIO:
    """For our own colours and progress bars. Pass anyone else's text through `printable` first."""
    return unfiltered(stream.raw) if isinstance(stream, _Printable) else stream


@contextmanager
def safe_streams() -> Iterator[None]:
    """Filter both streams, and show the owner's log as notes."""
    # Under cron the locale may be ASCII and a stream closed, and JSON is UTF-8.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    out, err = (cast(TextIO, _Printable(stream)) for stream in (sys.stdout, sys.stderr))
    handler = logging.StreamHandler(err)
    handler.setFormatter(logging.Formatter("note: %(message)s"))
    notices.log.addHandler(handler)
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
    finally:
        notices.log.removeHandler(handler)
