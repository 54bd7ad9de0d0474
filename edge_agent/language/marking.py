"""Marking a request: its quantities, times and cues, found once for every consumer."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise, takewhile

from edge_agent.language.cues import find_cues, find_steps
from edge_agent.language.marks import Duration, Mark, Moment, Quantity
from edge_agent.language.names import find_levels
from edge_agent.language.numerals import find_numerals, tidy
from edge_agent.language.quantities import find_quantities, named_values
from edge_agent.language.spans import Cover
from edge_agent.language.times.days import Vantage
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
    context = Vantage(now, now, _countries().get(zone, ""), past)
    times, quantities = _times(text, context, cues, loose)
    loners = _outside(quantities, times)
    values = [
        *times,
        *_pairs_as_clocks(text, context, loners),
        *(_with_named(text, quantities) if loose else quantities),
        *_lengths_as_quantities(times),
        *_quantities_as_lengths(loners),
    ]
    steps = [] if loose else find_steps(text, values)
    marks = dict.fromkeys([*values, *_outside(cues, values), *steps])
    return tuple(sorted(marks, key=lambda one: (one.start, -one.end)))


@cache
def _countries() -> dict[str, str]:
    """Each time zone's country, which says whether 3/4 is in March, and when Mother's Day is."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {zone: country for country, _, zone, *_ in rows}


def _with_named(text: str, quantities: Sequence[Mark]) -> list[Mark]:
    """A number that is only part of a named value, as in "a fiver", gives way to it."""
    named = [*named_values(text), *find_levels(text)]
    spans = {(one.start, one.end) for one in named}
    same = [one for one in quantities if (one.start, one.end) in spans]
    return [*same, *named, *_outside(quantities, named)]


def _times(text: str, context: Vantage, cues: Sequence[Mark], loose: bool) -> tuple[list[Mark], list[Mark]]:
    """The times, and the quantities that are no part of one or may be read either way."""
    quantities = sorted(find_quantities(text, loose=loose), key=lambda one: one.start)
    marker = _marker(text, quantities, loose)
    starts = [one.start for one in quantities]
    pauses = [index for index, char in enumerate(text) if char in _CLAUSE_ENDS]
    past_clauses = {bisect_right(pauses, cue.start) for cue in cues if cue.value == "past"}
    times: list[Mark] = []
    taken: set[Mark] = set()
    for node in marker.find():
        start, end = marker.span(node)
        here = context._replace(past=context.past or bisect_right(pauses, start) in past_clauses)
        if found := marker.marks(node, here):
            inside = quantities[bisect_left(starts, start) : bisect_left(starts, end)]
            spans = list(marker.open_numbers(node)) if inside else []
            either = [one for one in inside if any(one.start <= a and b <= one.end for a, b in spans)]
            taken |= {one for one in inside if one not in either and one.end <= end}
            times += [*found, *_rest_of_time(marker, found, either, here)]
    return times, [one for one in quantities if one not in taken]


def _marker(text: str, quantities: Sequence[Mark], loose: bool) -> TimeMarker:
    pairs = set(_pairs(quantities))
    numbers = Cover(_firm_part(one, text) for one in quantities if one not in pairs)
    return TimeMarker(text, numbers, Cover(one for one in quantities if _is_measure(one, text)), loose=loose)


def _firm_part(one: Mark, text: str) -> Mark:
    """Most counters are verbs too, so after minutes, as in 一点五十把奶温上, one binds nothing."""
    if isinstance(one.value, Quantity) and one.value == Quantity(one.value.number) and one.value.number >= 10:
        ends = (one.start + numeral.end for numeral in find_numerals(text[one.start : one.end]))
        return replace(one, end=next(ends, one.end))
    return one


def _pairs(quantities: Sequence[Mark]) -> Iterator[Mark]:
    """Those such as "two thirty", which may as well be two numbers."""
    return (one for one, after in pairwise(quantities) if one.start == after.start and one.end > after.end)


def _rest_of_time(
    marker: TimeMarker, found: Sequence[Mark], numbers: Sequence[Mark], context: Vantage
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


def _pairs_as_clocks(text: str, context: Vantage, quantities: Sequence[Mark]) -> Iterator[Mark]:
    """Two thirty is 230, or a time of day."""
    for pair in _pairs(quantities):
        if _dimension(pair) is None:
            marker = _marker(text[pair.start : pair.end], (), loose=True)
            for node in marker.find():
                if marker.span(node) == (0, pair.end - pair.start):
                    yield from (Mark(pair.start, pair.end, one.value) for one in marker.marks(node, context))


def _is_measure(quantity: Mark, text: str) -> bool:
    """Whether its unit or sign rules out a time. "Half" is a percentage too, but does not."""
    if isinstance(quantity.value, Quantity) and quantity.value.number < 0:
        return True
    if _dimension(quantity) != "share":
        return _dimension(quantity) not in (None, "time")
    return any(numeral.percent for numeral in find_numerals(text[quantity.start : quantity.end]))


def _dimension(one: Mark) -> str | None:
    return dimension(one.value.unit) if isinstance(one.value, Quantity) and one.value.unit else None


def _outside(marks: Sequence[Mark], others: Sequence[Mark]) -> list[Mark]:
    cover = Cover(others)
    return [one for one in marks if not cover.holds(one.start, one.end)]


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


def _quantities_as_lengths(quantities: Sequence[Mark]) -> Iterator[Mark]:
    for one in quantities:
        if isinstance(one.value, Quantity) and _dimension(one) == "time":
            seconds = convert(one.value.number, one.value.unit or "", "second") or 0
            if 0 < seconds < _MAX_SECONDS:
                yield Mark(one.start, one.end, Duration(timedelta(seconds=seconds)))
