"""The store's change mark. It stands apart so that a cached answer loads nothing else of the weather."""

from pathlib import Path

from edge_agent.base.files import stamp_of

FILE_NAME = "weather.sqlite"


def revision(folder: Path) -> str:
    """Changes whenever any process stores a forecast or saves a place."""
    return str(stamp_of(folder / FILE_NAME))
