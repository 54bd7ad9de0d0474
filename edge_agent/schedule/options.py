"""The `[schedule]` table of the settings, and the limits."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Annotated

from edge_agent.base.validation import InvalidValue

MAX_JOBS, MAX_WATCHES = 100, 20
"""For each user."""
MAX_JOBS_IN_ALL = 500
MIN_INTERVAL = timedelta(minutes=1)
MAX_LASTING = timedelta(days=31)
MAX_YEARS_AHEAD = 5
GRACE = timedelta(minutes=15)
"""A change that is later than this is skipped."""


@dataclass(frozen=True)
class ScheduleSettings:
    notify: Annotated[list[str], "Apprise URLs for the owner's messages"] = field(default_factory=list)
    notify_others: Annotated[dict[str, list[str]], "The same for other users, by name"] = field(
        default_factory=dict
    )
    notify_routine: Annotated[bool, "Also send word of changes that went as planned"] = False

    def __post_init__(self) -> None:
        if not all("://" in url for user in self.users for url in self.urls_of(user)):
            raise InvalidValue("notify takes Apprise URLs, such as ntfy://ntfy.example.org/garden")

    @property
    def users(self) -> set[str]:
        return {"owner", *self.notify_others}

    def urls_of(self, user: str) -> list[str]:
        return [*(self.notify if user == "owner" else ()), *self.notify_others.get(user, ())]
