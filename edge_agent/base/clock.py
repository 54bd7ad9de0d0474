"""Whether to believe the date. Most Pis have no clock that runs while the power is off."""

import time
from datetime import datetime

_WRITTEN_YEAR = 2026
_LAST_RESET_YEAR = 2000
"""A clock that lost its power starts again at 1970 or at 2000."""
_PRESENT_S = 3600


def looks_wrong(now: datetime) -> bool:
    """A caller may replay an earlier year with `--now`, but the box's own clock cannot predate this code."""
    is_own = abs(now.timestamp() - time.time()) < _PRESENT_S
    return now.year <= _LAST_RESET_YEAR or (is_own and now.year < _WRITTEN_YEAR)
