"""`edge-agent inbox`, and its new messages inside `chat`."""

import argparse
import json
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from edge_agent.base.settings import Settings
from edge_agent.cli.tables import counted
from edge_agent.errors import EdgeAgentError
from edge_agent.schedule.store import JobStore, Message

_LOOK_EVERY_S = 0.5


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print JSON")
    parser.add_argument("--user", default="owner", help="Whose messages (default: owner)")
    parser.add_argument("--clear", action="store_true", help="Remove the messages instead")
    parser.set_defaults(run=_show)


def _show(arguments: argparse.Namespace) -> None:
    with closing(JobStore(Settings.load())) as store:
        if arguments.clear:
            print(f"Removed {counted(store.clear_inbox(arguments.user), 'message')}.")
            return
        messages = store.messages(arguments.user)
    if arguments.json:
        print(json.dumps({"messages": [message.to_json() for message in messages]}, ensure_ascii=False))
    else:
        print("\n".join(map(_line, messages)) or "The inbox is empty.")


@contextmanager
def showing_messages(settings: Settings, user: str) -> Iterator[None]:
    """Print the user's messages as they come."""
    stopped, screen = threading.Event(), sys.stdout  # While a tool runs, `sys.stdout` is another stream.

    def follow(store: JobStore, seen: int) -> None:
        is_last = False
        while not is_last:
            is_last = stopped.wait(_LOOK_EVERY_S)
            with suppress(EdgeAgentError):
                for message in store.messages(user, seen):
                    print("\n" * screen.isatty() + _line(message), file=screen, flush=True)
                    seen = message.id

    with closing(JobStore(settings)) as store:
        seen = 0
        with suppress(EdgeAgentError):  # Talking needs no inbox.
            seen = max((message.id for message in store.messages(user)), default=0)
        follower = threading.Thread(target=follow, args=(store, seen), name="inbox", daemon=True)
        follower.start()
        try:
            yield
        finally:
            stopped.set()
            follower.join()


def _line(message: Message) -> str:
    return f"[{message.when}] {message.text}"
