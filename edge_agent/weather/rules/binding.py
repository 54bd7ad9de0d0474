"""The last parts of a weather clause, whoever read it: what the marks and closed lists of words settle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marking import mark_value
from edge_agent.language.marks import Duration, Mark, Moment, Recurrence
from edge_agent.language.times import resolve
from edge_agent.tools.tool import Context
from edge_agent.tools.vocabulary import find
from edge_agent.weather.places import Found
from edge_agent.weather.rules.filling import OPPOSITES, options_of
from edge_agent.weather.rules.question import MAX_QUESTION_CHARS, Heard, hear
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, WeatherWord, scan
from edge_agent.weather.station import Station

_ALSO_FROM_BACKGROUND = ("ground", "mud", "lying", "there")
_FAMILIES = (
    {"temperature", "hot", "cold", "high", "low", "feels", "frost"},
    {"frost", "ice", "snow", "cold"},
    {"rain", "dry", "snow", "storm", "hail", "humidity"},
    {"wind", "calm", "storm"},
    {"sunny", "cloudy", "fog", "dry"},
)
"""Subjects whose words may well stand for each other."""
_PART_OF_TIMES = ("now", "ahead", "day", "either")


def bind(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    heard = hear(context, (clause.start, min(clause.end, clause.start + MAX_QUESTION_CHARS)))
    clause = _with_threshold(heard, replace(clause, words=with_timing(heard, clause.words, marks)))
    is_sure = (clause.sure or _is_confirmed(heard, clause)) and not _is_contradicted(heard, clause)
    places, times = (
        sorted({found for span in _spans(heard, clause, name) for found in snap(heard, span)})
        for name, snap in (("place", _place), ("when", _time))
    )
    times = _from_background(context, clause, times)
    named = [WeatherWord("place", "", *span) for span in places] + [
        WeatherWord("time", "", *span) for span in times
    ]
    added = {
        "units": [word.name for word in scan(heard.folded, kinds=("unit",)) if word.kind == "unit"],
        "hints": _hints(heard, sorted(named, key=lambda word: word.start)) + ["unsure"] * (not is_sure),
        "job": next((job.name for job in heard.jobs), None) if _wants_job(clause) else None,
    }
    # The "sunset" of "When is sunset?" is no time that was left out.
    timely = ((one.start, one.end) for one in marks if isinstance(one.value, Moment | Duration))
    used = (*clause.words.get("used", ()), *(span for span in timely if not heard.is_time(*span)))
    used += tuple(span for span in clause.words.get("place", ()) if span not in places)
    used += tuple(find(context.question, "that_day", within=heard.stretch))
    words = {**clause.words, "place": tuple(places), "when": tuple(times), "used": used}
    for name in ("threshold", "length"):
        words[name] = tuple(span for span in words.get(name, ()) if _may_be_a_figure(heard, span))
    return replace(
        clause,
        sure=is_sure,
        options={name: value for name, value in added.items() if value} | clause.options,
        words={name: spans for name, spans in words.items() if spans},
    )


def with_timing(
    heard: Heard, words: Mapping[str, tuple[Stretch, ...]], marks: Sequence[Mark]
) -> dict[str, tuple[Stretch, ...]]:
    """ "The forecast every morning" is a briefing, but "rain every day this week" is a question."""
    start, end = heard.stretch
    every = next(
        (one for one in marks if isinstance(one.value, Recurrence) and start <= one.start < end), None
    )
    is_wanted = heard.has("tell") or "general" in heard.names("sure")
    if every is None or TIMING in words or heard.has("polar") or not is_wanted:
        return dict(words)
    times = words.get("when", ())
    if any(first < every.end < last for first, last in times):
        return dict(words)
    others = tuple(span for span in times if span[1] <= every.start or every.end <= span[0])
    return {**words, "when": others, TIMING: ((every.start, every.end),)}


def _spans(heard: Heard, clause: Clause, name: str) -> list[Stretch]:
    """The reader's stretches, and the marked places or times in its question that it did not point at.

    A clause that asks nothing gets none: the check must see that they were left out.
    """
    pointed = list(clause.words.get(name, ()))
    # Beside a time that it chose, another is more often background than a second day.
    is_chosen = name == "when" and pointed and clause.options.get("ask") not in ("which", "compare")
    if is_chosen or not (clause.options or clause.follows):
        return pointed
    taken = [*clause.withdrawn, *(span for spans in clause.words.values() for span in spans)]
    free = [
        word
        for word in heard.main
        if word.kind == {"when": "time"}.get(name, name) and not any(word.overlaps(*span) for span in taken)
    ]
    station, text = Station.of(heard.context.settings), heard.context.question
    spans = [(word.start, word.end) for word in free]
    return pointed + [
        (a, b) for a, b in spans if name == "when" or isinstance(station.locate(text[a:b]), Found)
    ]


def _from_background(context: Context, clause: Clause, times: list[Stretch]) -> list[Stretch]:
    """ "We move on Tuesday. Will it be dry?" asks about Tuesday, and so does "… dry that day?"."""
    text, pointers = context.question, find(context.question, "that_day", within=(clause.start, clause.end))
    if clause.role != "call" or not clause.options or not set(times) <= set(pointers):
        return times
    before = min(pointers)[0] if pointers else clause.start
    earlier = (
        [(word.start, word.end) for word in hear(context, (0, min(before, MAX_QUESTION_CHARS))).times]
        if before
        else []
    )
    periods = [period for start, end in earlier[-1:] for _, period in resolve([text[start:end]], context.now)]
    is_ahead = bool(periods) and all(period and period.start > context.now for period in periods)
    return (
        earlier[-1:]
        if is_ahead and (pointers or not find(text, "now", within=(before, clause.end)))
        else times
    )


def _place(heard: Heard, span: Stretch) -> Iterator[Stretch]:
    """The marked places that a reader's stretch touches; else itself, unless it is ordinary words."""
    inside = [word for word in heard.words if word.overlaps(*span)]
    station, text = Station.of(heard.context.settings), heard.context.question[span[0] : span[1]]
    marked = [(word.start, word.end) for word in inside if word.kind == "place"]
    is_found = isinstance(station.locate(text), Found)
    if not is_found and inside and not any(word in heard.main for word in inside):
        return  # An unknown place in the background is no reason to ask back.
    is_wider = len(marked) == 1 and span[0] <= marked[0][0] and marked[0][1] <= span[1]
    if marked and not (is_found and is_wider):
        yield from marked
        return
    is_ordinary = not any(word.kind in ("unknown", "number", "place") for word in inside)
    is_ordinary |= text == text.lower() and station.places.is_word(text.rpartition(" ")[2])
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
    if all(period for _, period in resolve([heard.context.question[whole[0] : whole[1]]], heard.context.now)):
        # Beside a marked time, an unmarked one is part of a name: "the autumn meeting".
        yield from [whole] if marked or (heard.is_time(*span) and not heard.times) else []
    elif marked:
        yield from marked
    elif any(word.kind in ("unknown", "number") for word in inside):
        yield span


def _may_be_a_figure(heard: Heard, span: Stretch) -> bool:
    has_unknown = any(word.kind == "unknown" for word in heard.plain if word.overlaps(*span))
    return has_unknown or bool(mark_value(heard.context.question[span[0] : span[1]], heard.context.now))


def _hints(heard: Heard, named: Sequence[WeatherWord]) -> list[str]:
    places, times = ([word for word in named if word.kind == kind] for kind in ("place", "time"))
    # The tense, and most else, is that of the question and not of its background.
    asking = (heard.main[0].start, heard.main[-1].end) if heard.main else heard.stretch
    found = [
        word
        for word in scan(heard.folded, places, ("hint",))
        if word.kind == "hint"
        and (word.overlaps(*asking) or word.name in _ALSO_FROM_BACKGROUND)
        and not (word.name in _PART_OF_TIMES and any(word.overlaps(time.start, time.end) for time in times))
        and (word.name != "than" or _names_only_the_other(heard, word, named))
    ]
    hints = dict.fromkeys(word.name for word in found)
    untrue = {"none", "future", *(("past", "present") if "future" in hints or "now" in hints else ())}
    # "Oslo today and Bergen tomorrow" is two look-ups, not four.
    is_paired = len(named) >= 4 and all(one.kind != other.kind for one, other in pairwise(named))
    return [hint for hint in hints if hint not in untrue] + ["paired"] * is_paired


def _names_only_the_other(heard: Heard, than: WeatherWord, named: Sequence[WeatherWord]) -> bool:
    """As in "Is it colder than yesterday?", where what is compared goes without saying."""
    if any(word.name == "here" and word.start >= than.end for word in heard.words):
        return False
    after = next((word for word in named if word.start >= than.end), None)
    return after is not None and not any(word.kind == after.kind and word.end <= than.start for word in named)


def _is_confirmed(heard: Heard, clause: Clause) -> bool:
    """Doubt between "warm" and "the high" is harmless where plain words ask for the same kind of figure."""
    read, ruled = clause.options, options_of(heard, follows=clause.follows) if heard.main else {}
    subjects = {read.get("subject"), ruled.get("subject")}
    is_a_figure = read.get("ask") == ruled.get("ask") == "amount" and "activity" not in read
    return is_a_figure and (
        subjects <= {"temperature", "hot", "high"} or subjects <= {"temperature", "cold", "low"}
    )


def _is_contradicted(heard: Heard, clause: Clause) -> bool:
    """Whether the question's plain words name another subject than the reader's, or the other side of it."""
    read = clause.options
    ruled = options_of(heard, follows=clause.follows) if heard.main else {}
    if "activity" in read or "activity" in ruled:
        return False
    if "threshold" in clause.words:
        sides = {str(one["bound"]).removeprefix("always_") for one in (read, ruled) if "bound" in one}
        return len(sides) > 1 and bool(read.get("negated")) == bool(ruled.get("negated"))
    subject, other = read.get("subject", ""), ruled.get("subject", "")
    is_denied = any(word.name in ("not", "contraction", "undo", "leave") for word in heard.main)
    if subject == other:
        is_negated = bool(ruled.get("negated"))
        return not (is_negated or is_denied) if read.get("negated") else is_negated
    if OPPOSITES.get(subject) == other or OPPOSITES.get(other) == subject:
        return bool(read.get("negated")) == bool(ruled.get("negated"))
    named = {word.name for word in heard.main if word.kind in TOPIC_KINDS}
    akin = {name for family in _FAMILIES if subject in family for name in family}
    return bool(akin) and any(other in family for family in _FAMILIES) and named.isdisjoint(akin)


def _with_threshold(heard: Heard, clause: Clause) -> Clause:
    """The marked threshold, where the reader pointed at none or at a piece of it."""
    marked = next((word for word in heard.main if word.kind == "threshold"), None)
    if marked is None or not clause.options or "activity" in clause.options:
        return clause
    pointed = clause.words.get("threshold", ())
    if not all(marked.overlaps(*span) for span in pointed):
        return clause
    edges = [marked.start, marked.end, *(edge for span in pointed for edge in span)]
    bound = {name: side for name, side in options_of(heard, follows=False).items() if name == "bound"}
    words = {**clause.words, "threshold": ((min(edges), max(edges)),)}
    return replace(clause, options=bound | clause.options, words=words)


def _wants_job(clause: Clause) -> bool:
    """An owner's name for a job beats the reader's nearest one, but not a question about the weather."""
    return "activity" in clause.options or clause.options.get("subject") in (None, "general", "nice", "other")
