"""Marking a request: its quantities, times and cues, found once for every consumer."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise, takewhile

from edge_agent.language.cues import find_cues, find_steps
from edge_agent.language.marks import Duration, Mark, Moment, Quantity
from edge_agent.language.names import find_levels
from edge_agent.language.numerals import find_numerals, tidy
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
    cues = [] if loose else find_cues(text)
    times, quantities = _times(text, Context(now, now, "", past), cues, loose)
    if loose:
        named = [*named_values(text), *find_levels(text)]
        starts = {one.start for one in named}
        quantities = [
            *named,
            *(one for one in quantities if one.start in starts or not _is_inside(one, named)),
        ]
    values = [*times, *quantities, *_lengths_as_quantities(times), *_quantities_as_lengths(quantities, times)]
    cues = [cue for cue in cues if not _is_inside(cue, values)]
    steps = [] if loose else find_steps(text, [*quantities, *filter(_is_length, values)])
    return tuple(sorted(dict.fromkeys([*values, *cues, *steps]), key=lambda one: (one.start, -one.end)))


def _times(text: str, context: Context, cues: Sequence[Mark], loose: bool) -> tuple[list[Mark], list[Mark]]:
    """The times, and the quantities that are no part of one or may be read either way."""
    marker, quantities = TimeMarker(text, loose=loose), find_quantities(text, loose=loose)
    measures = [(one.start, one.end) for one in quantities if _is_measure(one, text)]
    pauses = [index for index, char in enumerate(text) if char in _CLAUSE_ENDS]
    past_clauses = {bisect_right(pauses, cue.start) for cue in cues if cue.value == "past"}
    times: list[Mark] = []
    taken: set[Mark] = set()
    for node in marker.find(vetoed=measures):
        start, end = marker.span(node)
        here = context._replace(past=context.past or bisect_right(pauses, start) in past_clauses)
        if found := marker.marks(node, here):
            touching = [one for one in quantities if one.start < end and start < one.end]
            spans = list(marker.open_numbers(node)) if touching else []
            either = [one for one in touching if any(one.start <= a and b <= one.end for a, b in spans)]
            taken |= {one for one in touching if one not in either and start <= one.start and one.end <= end}
            times += [*found, *_rest_of_time(marker, found, either, here)]
    outside = [one for one in quantities if not _is_inside(one, times)]
    return [*times, *_pairs_as_clocks(text, context, outside)], [q for q in quantities if q not in taken]


def _rest_of_time(
    marker: TimeMarker, found: Sequence[Mark], numbers: Sequence[Mark], context: Context
) -> Iterator[Mark]:
    """If the 2 of "bed 2 in the morning" is an argument, the morning must still be used."""
    if numbers:
        before = (min(one.start for one in found), min(one.start for one in numbers))
        # What follows may run on past the first reading: "at twenty tomorrow at two".
        end = max(one.end for one in found)
        after = takewhile(lambda node: marker.span(node)[0] < end, marker.find(max(n.end for n in numbers)))
        spans = {(one.start, one.end) for one in found}
        for node in (*marker.find(*before), *after):
            yield from (one for one in marker.marks(node, context) if (one.start, one.end) not in spans)


def _pairs_as_clocks(text: str, context: Context, quantities: Sequence[Mark]) -> Iterator[Mark]:
    """Two thirty is 230, or a time of day."""
    for pair, first in pairwise(quantities):
        if pair.start == first.start and pair.end > first.end and _dimension(pair) is None:
            marker = TimeMarker(text[pair.start : pair.end], loose=True)
            for node in marker.find():
                if marker.span(node) == (0, pair.end - pair.start):
                    yield from (Mark(pair.start, pair.end, one.value) for one in marker.marks(node, context))


def _is_measure(quantity: Mark, text: str) -> bool:
    """Whether its unit rules out a time. "Half" is a percentage too, but does not."""
    if _dimension(quantity) != "share":
        return _dimension(quantity) not in (None, "time")
    return any(numeral.percent for numeral in find_numerals(text[quantity.start : quantity.end]))


def _is_length(one: Mark) -> bool:
    return _dimension(one) == "time"


def _dimension(one: Mark) -> str | None:
    return dimension(one.value.unit) if isinstance(one.value, Quantity) and one.value.unit else None


def _is_inside(inner: Mark, marks: Sequence[Mark]) -> bool:
    return any(one.start <= inner.start and inner.end <= one.end for one in marks)


def _lengths_as_quantities(times: Sequence[Mark]) -> Iterator[Mark]:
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
