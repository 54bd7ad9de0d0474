"""Leaving something alone after it has failed, for twice as long each time."""

import time

_LONGEST_S = 60.0


class BackOff:
    def __init__(self, first_s: float) -> None:
        self._first_s = self._next_s = first_s
        self._until = 0.0
        self.fault = ""
        """What went wrong last, to tell whoever asks during the pause."""

    @property
    def is_pausing(self) -> bool:
        return time.monotonic() < self._until

    def failed(self, fault: str = "") -> None:
        self.fault, self._until = fault, time.monotonic() + self._next_s
        self._next_s = min(2 * self._next_s, _LONGEST_S)

    def succeeded(self) -> None:
        self._next_s = self._first_s
