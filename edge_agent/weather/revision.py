"""The store's change mark. It stands apart so that a cached answer loads nothing else of the weather."""

import os
from pathlib import Path

FILE_NAME = "weather.sqlite"


def revision(folder: Path) -> str:
    """Changes whenever any process stores a forecast or saves a place."""
    try:
        status = os.stat(f"{folder}/{FILE_NAME}")  # noqa: PTH116 - twice as fast, and asked for every question.
    except OSError:
        return "empty"
    return f"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}"
