"""The places and times of a weather clause: a reader's stretches, held against the marked words."""

from collections.abc import Iterator

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.times import Period, resolve
from edge_agent.tools.vocabulary import find
from edge_agent.weather.places import Found
from edge_agent.weather.rules.question import MAX_QUESTION_CHARS, Heard, hear
from edge_agent.weather.station import Station


def places_of(heard: Heard, clause: Clause) -> list[Stretch]:
    missed = [span for span in _missed(heard, clause, "place") if _is_found(heard, span)]
    spans = (*clause.words.get("place", ()), *missed)
    return sorted({place for span in spans for place in _place(heard, span)})


def times_of(heard: Heard, clause: Clause) -> list[Stretch]:
    spans, is_choice = list(clause.words.get("when", ())), clause.options.get("ask") in ("which", "compare")
    # Beside a time that the reader chose, another is more often background than a second day.
    spans += _missed(heard, clause, "time") if is_choice or not spans else []
    times = sorted({time for span in spans for time in _time(heard, span)})
    return _from_background(heard, clause, times if is_choice else _without_background(heard, times))


def _missed(heard: Heard, clause: Clause, kind: str) -> list[Stretch]:
    """The marked places or times in the question that the reader did not point at.

    A clause that asks nothing gets none: the check must see that they were left out.
    """
    if not (clause.options or clause.follows):
        return []
    taken = [*clause.withdrawn, *(span for spans in clause.words.values() for span in spans)]
    marked = (word for word in heard.main if word.kind == kind)
    return [(word.start, word.end) for word in marked if not any(word.overlaps(*span) for span in taken)]


def _without_background(heard: Heard, times: list[Stretch]) -> list[Stretch]:
    """ "We are away till Monday. Will Saturday be dry?" asks about Saturday alone.

    A time from another sentence stays if the question's own needs it: "… on Monday. Dry at noon?".
    """
    start, end = heard.asking
    own = [span for span in times if start < span[1] and span[0] < end]
    alone = _periods(heard, own)
    if not own or not all(alone):
        return times

    def matters(span: Stretch) -> bool:
        together, (*_, period) = _periods(heard, sorted([*own, span])), _periods(heard, [span])
        is_listed = period is not None and period.kind != "days" and period.start > heard.context.now
        return is_listed or (period is not None and any(one not in together for one in alone))

    return [span for span in times if span in own or matters(span)]


def _from_background(heard: Heard, clause: Clause, times: list[Stretch]) -> list[Stretch]:
    """ "We move on Tuesday. Will it be dry?" asks about Tuesday, and so does "… dry that day?"."""
    context, text = heard.context, heard.context.question
    pointers = find(text, "that_day", within=(clause.start, clause.end))
    if clause.role != "call" or not clause.options or not set(times) <= set(pointers):
        return times
    pointers = pointers or [(word.start, word.end) for word in heard.main if word.name == "then"]
    if not (before := min(pointers)[0] if pointers else clause.start):
        return times
    earlier = [(word.start, word.end) for word in hear(context, (0, min(before, MAX_QUESTION_CHARS))).times]
    periods = _periods(heard, earlier[-1:])
    if pointers:  # "… until Thursday. Will it rain before then?" points at days that have begun.
        is_meant = all(period and period.end > context.now for period in periods)
    else:
        is_meant = all(period and period.start > context.now for period in periods)
        is_meant &= not find(text, "now", within=(before, clause.end))
    return earlier[-1:] if periods and is_meant else times


def _place(heard: Heard, span: Stretch) -> Iterator[Stretch]:
    """The marked places that a reader's stretch touches; else itself, unless it is ordinary words."""
    inside = [word for word in heard.words if word.overlaps(*span)]
    if len(inside) == 1 and heard.said(inside[0]).isascii():  # A piece of a word stands for all of it.
        span = min(span[0], inside[0].start), max(span[1], inside[0].end)
    marked = [(word.start, word.end) for word in inside if word.kind == "place"]
    text, is_found = heard.context.question[span[0] : span[1]], _is_found(heard, span)
    if not is_found and inside and not any(word in heard.main for word in inside):
        return  # An unknown place in the background is no reason to ask back.
    is_wider = len(marked) == 1 and span[0] <= marked[0][0] and marked[0][1] <= span[1]
    if marked and not (is_found and is_wider):
        yield from marked
        return
    places = Station.of(heard.context.settings).places
    is_ordinary = not any(word.kind in ("unknown", "number", "place") for word in inside)
    is_ordinary |= text == text.lower() and places.is_word(text.rpartition(" ")[2])
    if (is_found and (marked or text != text.lower())) or not is_ordinary:
        yield span


def _time(heard: Heard, span: Stretch) -> Iterator[Stretch]:
    """The same for a time. A stretch that can be read only grows: "Friday" to "next Friday evening"."""
    inside = [word for word in heard.words if word.overlaps(*span)]
    marked = [(word.start, word.end) for word in inside if word.kind == "time"]
    if marked and all(
        word.kind in ("time", "threshold") or word.name in ("in", "at", "the", "above", "below")
        for word in inside
    ):
        yield from marked
        return
    whole = min(start for start, _ in [span, *marked]), max(end for _, end in [span, *marked])
    if all(_periods(heard, [whole])):
        # Beside a marked time, an unmarked one is part of a name: "the autumn meeting".
        yield from [whole] if marked or (heard.is_time(*span) and not heard.times) else []
    elif marked:
        yield from marked
    elif any(word.kind in ("unknown", "number") for word in inside):
        # Words in the background that cannot be read are no reason to ask back, if others can.
        yield from [span] if any(word in heard.main for word in inside) or not heard.times else []


def _is_found(heard: Heard, span: Stretch) -> bool:
    text = heard.context.question[span[0] : span[1]]
    return isinstance(Station.of(heard.context.settings).locate(text), Found)


def _periods(heard: Heard, spans: list[Stretch]) -> list[Period | None]:
    texts = [heard.context.question[start:end] for start, end in spans]
    return [period for _, period in resolve(texts, heard.context.now)] if texts else []
