"""Sending the inbox's messages on through Apprise, in order, until each address has taken them."""

import logging
import time
from contextlib import closing

from edge_agent.base import notices
from edge_agent.base.locks import locked
from edge_agent.base.paths import how_to_install
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.schedule.locks import lock_file
from edge_agent.schedule.options import ScheduleSettings
from edge_agent.schedule.store import JobStore, Message

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 2.0, 120.0


class Forwarder:
    def __init__(self) -> None:
        self._pauses: dict[str, tuple[float, float]] = {}
        """For each address that is failing: when to try it next, and how long the wait is."""

    def send(self, settings: Settings) -> None:
        options = settings.table("schedule", ScheduleSettings)
        with closing(JobStore(settings)) as store:
            for user in sorted(options.users):
                for number, url in enumerate(options.urls_of(user), 1):
                    if time.monotonic() >= self._pauses.get(url, (0.0, 0.0))[0] and store.unsent(url):
                        with locked(lock_file(settings.paths, "sending")):
                            self._send_to(url, store, f"notify address {number} of {user}")

    def _send_to(self, url: str, store: JobStore, name: str) -> None:
        """`name` stands for the URL in the log, for any part of that may be a secret."""
        pause_s = min(2 * self._pauses.get(url, (0.0, _FIRST_PAUSE_S / 2))[1], _LONGEST_PAUSE_S)
        # In case the disk or Apprise fails.
        self._pauses[url] = (time.monotonic() + _LONGEST_PAUSE_S, pause_s)
        for message in store.unsent(url):
            if not _notify(url, message, name):
                self._pauses[url] = (time.monotonic() + pause_s, pause_s)
                return
            store.note_sent(url, message)
        del self._pauses[url]


def _notify(url: str, message: Message, name: str) -> bool:
    try:
        import apprise
    except ImportError:
        raise EdgeAgentError(f"Sending messages on needs an extra. {how_to_install('notify')}") from None

    logging.getLogger("apprise").propagate = False  # Its warnings quote URLs and servers' replies.
    services = apprise.Apprise()
    if not services.add(url):
        notices.report(f"Apprise cannot use {name}. Check the URL, and the packages that its service needs.")
        return False
    if not services.notify(message.text, f"edge-agent {message.when}", body_format=apprise.NotifyFormat.TEXT):
        notices.report(f"A message did not reach {name}. It is in the inbox, and will be sent again.")
        return False
    return True
