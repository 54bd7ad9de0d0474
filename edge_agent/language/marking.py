"""Marking a request: its quantities, times and cues, found once for every consumer."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise

from edge_agent.language.atoms import atoms_of, word_class
from edge_agent.language.cues import find_cues
from edge_agent.language.marks import Duration, Mark, Moment, Quantity
from edge_agent.language.names import find_levels
from edge_agent.language.numerals import tidy
from edge_agent.language.quantities import find_quantities, named_values
from edge_agent.language.times.days import Context
from edge_agent.language.times.marking import TimeMarker
from edge_agent.language.units import convert, dimension

_MAX_SECONDS = 1e11
_CLAUSE_ENDS = frozenset(",;.!?。")


def mark(text: str, now: datetime, past: bool = False) -> tuple[Mark, ...]:
    """In order, the longest first. Marks that overlap, cues aside, are alternatives for the same words.

    A date with no year is the next one, unless `past` is set or its clause is in the past tense.
    """
    # Equal moments in two zones compare equal, so the zone is part of the key.
    return _mark(text, now, str(now.tzinfo), past, loose=False)


def mark_value(words: str, now: datetime, past: bool = False) -> tuple[Mark, ...]:
    """For words that a reader has picked out as a value, so that "one", "a bag", "max" and "four" count."""
    return _mark(words, now, str(now.tzinfo), past, loose=True)


@lru_cache(64)
def _mark(text: str, now: datetime, zone: str, past: bool, *, loose: bool) -> tuple[Mark, ...]:
    quantities = find_quantities(text, loose=loose)
    cues = [] if loose else find_cues(text, quantities)
    times, kept = _times(text, Context(now, now, "", past), quantities, cues, loose)
    if loose:
        extra = [*named_values(text), *find_levels(text)]
        kept = [*extra, *(one for one in kept if not _is_inside(one, extra) or one.start in _starts(extra))]
    lengths = [*_lengths_as_quantities(times, kept), *_quantities_as_lengths(kept, times)]
    cues = [cue for cue in cues if not _is_inside(cue, times if cue.value == "relative" else [*times, *kept])]
    marks = (_trimmed(one, text) for one in (*times, *kept, *lengths, *cues))
    return tuple(sorted(dict.fromkeys(marks), key=lambda one: (one.start, -one.end)))


def _times(
    text: str, context: Context, quantities: Sequence[Mark], cues: Sequence[Mark], loose: bool
) -> tuple[list[Mark], list[Mark]]:
    """The times, and the quantities that are no part of one or may be read either way."""
    marker, times, taken = TimeMarker(text, loose=loose), [], set()
    measured = [(one.start, one.end) for one in quantities if _dimension(one) not in (None, "time", "share")]
    measured += [
        (one.start, one.end) for one in quantities if _dimension(one) == "share" and _is_percent(one, text)
    ]
    pauses = [index for index, char in enumerate(text) if char in _CLAUSE_ENDS]
    past_clauses = {bisect_right(pauses, cue.start) for cue in cues if cue.value == "past"}
    for node in marker.find(0, len(text), measured):
        start, end = marker.span(node)
        here = context._replace(past=context.past or bisect_right(pauses, start) in past_clauses)
        found = marker.marks(node, here)
        if not found:
            continue
        times += found
        inside = [one for one in quantities if one.start < end and start < one.end]
        spans = list(marker.open_numbers(node)) if inside else []
        is_length = isinstance(found[0].value, Duration) and not found[0].value.until
        open_ = [one for one in inside if any(one.start <= a and b <= one.end for a, b in spans)]
        taken |= {one for one in inside if one not in open_ and not _reaches_out(one, start, end, is_length)}
        # If the number turns out to be an argument, the rest is still a time that must be used.
        for gap_start, gap_end in _gaps(start, end, open_):
            parts = (one for part in marker.find(gap_start, gap_end) for one in marker.marks(part, here))
            times += (one for one in parts if all((one.start, one.end) != (f.start, f.end) for f in found))
    times += list(_pairs_as_clocks(text, context, [one for one in quantities if not _is_inside(one, times)]))
    return times, [one for one in quantities if one not in taken]


def _pairs_as_clocks(text: str, context: Context, quantities: Sequence[Mark]) -> Iterator[Mark]:
    """Two thirty is 230, or a time of day."""
    for pair, first in pairwise(quantities):
        if pair.start == first.start and pair.end > first.end and _dimension(pair) is None:
            marker = TimeMarker(text[pair.start : pair.end], loose=True)
            for node in marker.find(0, pair.end - pair.start):
                if marker.span(node) == (0, pair.end - pair.start):
                    yield from (Mark(pair.start, pair.end, one.value) for one in marker.marks(node, context))


def _reaches_out(quantity: Mark, start: int, end: int, is_length: bool) -> bool:
    """Such as the pair that "bed two twenty minutes" might hold."""
    return (
        quantity.start < start
        or quantity.end > end
        or (is_length and _dimension(quantity) not in (None, "time", "share"))
    )


def _is_percent(quantity: Mark, text: str) -> bool:
    """As opposed to "half", which a time may hold."""
    atoms = atoms_of(text[quantity.start : quantity.end])
    return bool(word_class("numbers", "percent_after").ending(atoms, len(atoms))[1])


def _gaps(start: int, end: int, marks: Sequence[Mark]) -> Iterator[tuple[int, int]]:
    if marks:
        yield start, min(one.start for one in marks)
        yield max(one.end for one in marks), end


def _dimension(one: Mark) -> str | None:
    return dimension(one.value.unit) if isinstance(one.value, Quantity) and one.value.unit else None


def _starts(marks: Sequence[Mark]) -> set[int]:
    return {one.start for one in marks}


def _is_inside(inner: Mark, marks: Sequence[Mark]) -> bool:
    return any(one.start <= inner.start and inner.end <= one.end for one in marks)


def _lengths_as_quantities(times: Sequence[Mark], quantities: Sequence[Mark]) -> Iterator[Mark]:
    """In the largest unit that gives a whole number. "In ten minutes" can fill an argument too."""
    for one in times:
        if isinstance(one.value, Duration) and not one.value.until:
            seconds = one.value.length.total_seconds()
        elif isinstance(one.value, Moment) and one.value.offset > timedelta() and not one.value.sun:
            seconds = one.value.offset.total_seconds()
        else:
            continue
        sizes = {"day": 86400, "hour": 3600, "minute": 60}
        unit = next((unit for unit, size in sizes.items() if seconds % size == 0), "second")
        yield Mark(one.start, one.end, Quantity(tidy(seconds / sizes.get(unit, 1)), unit))


def _quantities_as_lengths(quantities: Sequence[Mark], times: Sequence[Mark]) -> Iterator[Mark]:
    for one in quantities:
        if isinstance(one.value, Quantity) and _dimension(one) == "time" and not _is_inside(one, times):
            seconds = convert(one.value.number, one.value.unit or "", "second") or 0
            if 0 < seconds < _MAX_SECONDS:
                yield Mark(one.start, one.end, Duration(timedelta(seconds=seconds)))


def _trimmed(one: Mark, text: str) -> Mark:
    words = text[one.start : one.end]
    return Mark(one.end - len(words.lstrip()), one.start + len(words.rstrip()), one.value)
