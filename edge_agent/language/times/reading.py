"""From the words of a time to its period."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from edge_agent.language.times.chart import Node, Row
from edge_agent.language.times.days import Vantage, monday_of
from edge_agent.language.times.finding import Parsed, longest_first
from edge_agent.language.times.meanings import AtHours, Meaning, Whole
from edge_agent.language.times.period import Period, SunTimes, later, next_midnight

MAX_TEXT_CHARS = 200


class _Piece(NamedTuple):
    words: str
    node: Node | None  # None: not understood

    def has(self, *kinds: str) -> bool:
        return self.node is not None and self.node.has(*kinds)


def resolve(
    texts: Sequence[str],
    now: datetime,
    *,
    country: str = "",
    past: bool = False,
    sun: SunTimes | None = None,
    anchor: date | None = None,
) -> list[tuple[str, Period | None]]:
    """One entry for each time that `texts` name: its words, and its period or None if not understood.

    `now` is in the zone of the place asked about. With `past`, bare weekdays and dates look back.
    With `sun`, nights end at sunrise and "dark" is sunset. `anchor` is the day that was last spoken of.
    """
    readings: list[_Piece] = []
    for text in filter(None, map(str.strip, texts)):
        first, *others = _read(text)
        if readings and (merged := _merge(readings[-1], first)):
            readings[-1] = merged
        else:
            readings.append(first)
        readings += others
    context = Vantage(now, now, country.upper(), past, sun, anchor)
    return [
        (reading.words, period)
        for index, reading in enumerate(readings)
        for period in (_periods(_with_neighbours(readings, index), context) if reading.node else [None])
    ]


def _periods(meaning: Meaning, context: Vantage) -> list[Period | None]:
    if isinstance(meaning, AtHours) and _try(meaning, context):
        return [_evaluate(one, context) for one in meaning.each_day(context)]
    return [_evaluate(meaning, context)]


@lru_cache(128)  # People use the same few time words again and again.
def _read(text: str) -> Sequence[_Piece]:
    """The times in one text. A word that is neither time nor filler spoils its clause."""
    if len(text) > MAX_TEXT_CHARS:
        return [_Piece(text, None)]
    parsed = Parsed(text, "periods")
    atoms, clauses = parsed.atoms, list(_clauses(parsed.chart))
    if len(clauses) == 1:
        return [_Piece(text, clauses[0][2])]
    if not any(node for _, _, node in clauses):
        return [_Piece(text, None)]
    return [_Piece(text[atoms[start].start : atoms[end - 1].end], node) for start, end, node in clauses]


def _clauses(chart: list[Row]) -> Iterator[tuple[int, int, Node | None]]:
    times: list[Node] = []
    start = position = 0
    is_spoiled = False
    while position < len(chart):
        node = next(
            iter(longest_first(chart[position], "TIME", "RANGE", "LAST_RESORT", "OR", "FILLER")), None
        )
        if position == len(chart) - 1 or (node and node.kind == "OR"):
            # A stray number beside a time, as in "Friday 13 14", is something that we failed to read.
            if is_spoiled or (len(times) > 1 and any(time.kind == "LAST_RESORT" for time in times)):
                yield start, position, None
            else:
                yield from ((time.start, time.end, time) for time in times)
            times, is_spoiled, start = [], False, node.end if node else position
        elif node is None:
            is_spoiled = True
        elif node.kind != "FILLER":
            times.append(node)
        position = node.end if node else position + 1


def _merge(first: _Piece, second: _Piece) -> _Piece | None:
    """Two pieces of one time, such as "tomorrow" and "5pm", or "from Friday" and "to Sunday"."""
    if first.has("LENGTH") and second.has("LENGTH"):
        return None
    joined = _read(f"{first.words} {second.words}")
    # Run together, 明天 and 后天 or 周六 and 周日 would make one word for two days named apart.
    is_new_word = any(
        joined[0].has(kind) and not (first.has(kind) or second.has(kind))
        for kind in ("TWO_DAYS", "WEEKEND_WORD")
    )
    return joined[0] if len(joined) == 1 and joined[0].node and not is_new_word else None


def _with_neighbours(readings: Sequence[_Piece], index: int) -> Meaning:
    """In "tomorrow morning or evening" and 下周一和周二, the second time borrows from the first."""
    reading = readings[index]
    assert reading.node is not None
    meaning: Meaning = reading.node.value
    if reading.has("HOURS", "BARE_CLOCK") and not reading.has("DAYS", "DAY_PART"):
        for other in (*reversed(readings[:index]), *readings[index + 1 : index + 2]):
            if other.node and (other.has("DAY_PART") or (other.has("DAY") and other.has("HOURS"))):
                day: Meaning = other.node.value
                return lambda c: meaning(c.onward_from(day(c).start.date()))
    if isinstance(meaning, Whole) and reading.has("DAY") and (timed := _shared_hours(readings, index)):
        meaning = AtHours(meaning.days, timed.hours)
    if reading.has("DOW") and not reading.has("SHIFT", "THIS", "COMING", "DATE", "DOM"):
        for other in reversed(readings[:index]):
            if other.node and other.has("SHIFT") and other.has("DOW"):
                week: Meaning = other.node.value
                return lambda c: meaning(c.onward_from(monday_of(week(c).start.date())))
    return meaning


def _shared_hours(readings: Sequence[_Piece], index: int) -> AtHours | None:
    """In "Tuesday and Thursday at six", the clock time is that of both."""
    for other in (readings[-1], readings[0]):
        if other.node and isinstance(other.node.value, AtHours) and other.has("DAY"):
            is_first = other is readings[0]
            if other.has("TIMED") or (not is_first and other.has("DOW") and readings[index].has("DOW")):
                return other.node.value
    return None


def _evaluate(meaning: Meaning, context: Vantage) -> Period | None:
    period = _try(meaning, context)
    if period is None or period.kind == "now":
        return period
    return period._replace(valid_until=_first_change(meaning, context, period))


def _try(meaning: Meaning, context: Vantage) -> Period | None:
    try:
        period = meaning(context)
        return period if period.start.timestamp() < period.end.timestamp() else None
    except (ValueError, OverflowError):
        return None


def _first_change(meaning: Meaning, context: Vantage, period: Period) -> datetime:
    """The first minute at which the words mean something else, by bisection; midnight at the latest."""
    minute = context.now.replace(second=0, microsecond=0)

    def has_changed(minutes: int) -> bool:
        moment = later(minute, timedelta(minutes=minutes))
        then = _try(meaning, context._replace(now=moment, since=moment))
        return then is None or (then.start, then.end) != (period.start, period.end)

    minutes_left = round(next_midnight(context.now).timestamp() - minute.timestamp()) // 60
    if has_changed(1):
        minutes_left = 1
    elif has_changed(minutes_left - 1):
        minutes_left = bisect_left(range(minutes_left), True, lo=1, key=has_changed)
    return later(minute, timedelta(minutes=minutes_left))
