"""Things the owner should hear about that did not stop the work, such as a file set aside."""

from collections import deque

_pending: deque[str] = deque(maxlen=32)


def report(message: str) -> None:
    if message not in tuple(_pending):
        _pending.append(message)


def drain() -> list[str]:
    """Take what has been reported. The next answer carries it in `notes`; a command prints it."""
    taken: list[str] = []
    try:
        while True:
            taken.append(_pending.popleft())
    except IndexError:
        return taken
