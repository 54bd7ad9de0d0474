"""From text to periods: finding the expressions in a question, and resolving them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from edge_agent.language.times.chart import Node, Row
from edge_agent.language.times.days import Context, monday_of
from edge_agent.language.times.grammar import grammar
from edge_agent.language.times.lexicon import Atom, atoms_of, respell, words_at
from edge_agent.language.times.meanings import Meaning
from edge_agent.language.times.period import Period, later, next_midnight

MAX_TEXT_CHARS = 200


class Reading(NamedTuple):
    words: str
    node: Node | None  # None: not understood

    def has(self, *kinds: str) -> bool:
        return self.node is not None and self.node.has(*kinds)


def find_times(question: str) -> list[tuple[int, int]]:
    """The character spans of the time expressions in a question, in order."""
    atoms = atoms_of(question)
    chart = _parse(atoms, loose=False)
    vetoes = [tuple(row.get("VETO", {}).values()) for row in chart]
    spans = []
    position = 0
    while position < len(atoms):
        if "TIME" not in chart[position] and "RANGE" not in chart[position]:
            position += 1
            continue
        allowed = (
            node for node in _longest_first(chart[position], "TIME", "RANGE") if not _is_vetoed(node, vetoes)
        )
        if node := next(allowed, None):
            last = node.end - (2 if atoms[node.end - 1].text == "time" and node.has("PART") else 1)
            spans.append((atoms[node.start].start, atoms[last].end))
        position = node.end if node else position + 1
    return spans


def resolve(
    texts: Sequence[str], now: datetime, *, country: str = "", past: bool = False
) -> list[tuple[str, Period | None]]:
    """One entry for each time that `texts` name: its words, and its period or None if not understood.

    `now` is in the zone of the place asked about. With `past`, bare weekdays and dates look back.
    """
    readings: list[Reading] = []
    for text in filter(None, map(str.strip, texts)):
        first, *others = _read(text)
        if readings and (merged := _merge(readings[-1], first)):
            readings[-1] = merged
        else:
            readings.append(first)
        readings += others
    context = Context(now, now, country.upper(), past)
    return [
        (reading.words, _evaluate(_with_neighbours(readings, index), context) if reading.node else None)
        for index, reading in enumerate(readings)
    ]


def _parse(atoms: Sequence[Atom], *, loose: bool) -> list[Row]:
    return grammar(loose=loose).parse([words_at(atoms, start) for start in range(len(atoms))])


def _longest_first(row: Row, *kinds: str) -> list[Node]:
    return sorted((node for kind in kinds for node in row.get(kind, {}).values()), key=lambda n: -n.end)


def _is_vetoed(node: Node, vetoes: Sequence[tuple[Node, ...]]) -> bool:
    nearby = (veto for row in vetoes[max(0, node.start - 8) : node.end] for veto in row)
    return any(
        veto.end > node.start
        and (
            veto.start < node.start or veto.end > node.end or (veto.start, veto.end) == (node.start, node.end)
        )
        for veto in nearby
    )


@lru_cache(128)  # People use the same few time words again and again.
def _read(text: str) -> Sequence[Reading]:
    """The times in one text. A word that is neither time nor filler spoils its clause."""
    if len(text) > MAX_TEXT_CHARS:
        return [Reading(text, None)]
    atoms = [respell(atom) for atom in atoms_of(text)]
    clauses = list(_clauses(_parse(atoms, loose=True)))
    if len(clauses) == 1:
        return [Reading(text, clauses[0][2])]
    if not any(node for _, _, node in clauses):
        return [Reading(text, None)]
    return [Reading(text[atoms[start].start : atoms[end - 1].end], node) for start, end, node in clauses]


def _clauses(chart: list[Row]) -> Iterator[tuple[int, int, Node | None]]:
    times: list[Node] = []
    start = position = 0
    is_spoiled = False
    while position < len(chart):
        node = next(
            iter(_longest_first(chart[position], "TIME", "RANGE", "LAST_RESORT", "OR", "FILLER")), None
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


def _merge(first: Reading, second: Reading) -> Reading | None:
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


def _with_neighbours(readings: Sequence[Reading], index: int) -> Meaning:
    """In "tomorrow morning or evening" and 下周一和周二, the second time borrows from the first."""
    reading = readings[index]
    assert reading.node is not None
    meaning: Meaning = reading.node.value
    if reading.has("HOURS", "BARE_CLOCK") and not reading.has("DAYS", "DAY_PART"):
        for other in (*reversed(readings[:index]), *readings[index + 1 : index + 2]):
            if other.node and (other.has("DAY_PART") or (other.has("DAY") and other.has("HOURS"))):
                day: Meaning = other.node.value
                return lambda c: meaning(c.onward_from(day(c).start.date()))
    if reading.has("DOW") and not reading.has("SHIFT", "this", "COMING", "DATE", "DOM"):
        for other in reversed(readings[:index]):
            if other.node and other.has("SHIFT") and other.has("DOW"):
                week: Meaning = other.node.value
                return lambda c: meaning(c.onward_from(monday_of(week(c).start.date())))
    return meaning


def _evaluate(meaning: Meaning, context: Context) -> Period | None:
    period = _try(meaning, context)
    if period is None or period.kind == "now":
        return period
    return period._replace(valid_until=_first_change(meaning, context, period))


def _try(meaning: Meaning, context: Context) -> Period | None:
    try:
        period = meaning(context)
        return period if period.start.timestamp() < period.end.timestamp() else None
    except (ValueError, OverflowError):
        return None


def _first_change(meaning: Meaning, context: Context, period: Period) -> datetime:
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
