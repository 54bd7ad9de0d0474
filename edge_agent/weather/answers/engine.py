"""Searches over consecutive hours or days. They know nothing of what is being tested."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Literal, TypeVar

Step = TypeVar("Step")
Quantifier = Literal["any", "all", "most"]


def runs(steps: Iterable[Step], holds: Callable[[Step], bool | None]) -> list[list[Step]]:
    """Each unbroken run of steps for which the test holds. An unknown step breaks a run."""
    return [list(run) for is_held, run in groupby(steps, lambda step: bool(holds(step))) if is_held]


def best_window(
    found: Iterable[Sequence[Step]], length: int, score: Callable[[Step], float | None]
) -> Sequence[Step]:
    """The `length` neighbours within one run that score most, the earliest of equals; empty if none."""
    best: Sequence[Step] = ()
    most = float("-inf")
    for run in found:
        scores = [score(step) for step in run]
        for first in range(len(run) - length + 1):
            known = [one for one in scores[first : first + length] if one is not None]
            if len(known) == length and (total := round(sum(known), 6)) > most:
                best, most = run[first : first + length], total
    return best


def settle(verdicts: Sequence[bool | None], quantifier: Quantifier) -> bool | None:
    """One verdict from several; None if the unknown ones could change it."""
    needed = {"any": 1, "all": len(verdicts), "most": (len(verdicts) + 1) // 2}[quantifier]
    if verdicts and verdicts.count(True) >= needed:
        return True
    return False if verdicts and len(verdicts) - verdicts.count(False) < needed else None
