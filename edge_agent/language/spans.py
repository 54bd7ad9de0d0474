"""Asking what lies inside what, in constant time."""

from collections.abc import Iterable
from itertools import accumulate

from edge_agent.language.marks import Mark


class Cover:
    """The stretches of a text that some marks take."""

    def __init__(self, marks: Iterable[Mark] = ()) -> None:
        ends: dict[int, int] = {}
        for one in marks:
            ends[one.start] = max(one.end, ends.get(one.start, 0))
        # For each offset, the farthest end of a mark that starts there or before.
        self._reach = list(accumulate((ends.get(n, 0) for n in range(max(ends.values(), default=0))), max))

    def holds(self, start: int, end: int) -> bool:
        """Whether one mark takes all of this stretch."""
        return start < len(self._reach) and self._reach[start] >= end

    def is_cut_at(self, offset: int) -> bool:
        return offset > 0 and self.holds(offset - 1, offset + 1)
