"""The last parts of a weather clause, whoever read it: what the marks and closed lists of words settle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marking import mark_value
from edge_agent.language.marks import Duration, Mark, Moment, Recurrence
from edge_agent.tools.tool import Context
from edge_agent.tools.vocabulary import find
from edge_agent.weather.rules.doubts import trust_in
from edge_agent.weather.rules.filling import bound_of
from edge_agent.weather.rules.hints import hints_of, units_of
from edge_agent.weather.rules.question import MAX_QUESTION_CHARS, Heard, hear
from edge_agent.weather.rules.stretches import places_of, times_of


def bind(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    heard = hear(context, (clause.start, min(clause.end, clause.start + MAX_QUESTION_CHARS)))
    clause = _with_threshold(heard, replace(clause, words=with_timing(heard, clause.words, marks)))
    trust = trust_in(heard, clause)
    places, times = places_of(heard, clause), times_of(heard, clause)
    added = {
        "units": units_of(heard),
        "hints": hints_of(heard, clause, places, times, is_sure=trust.in_verdict),
        "job": next((job.name for job in heard.jobs), None) if _wants_job(clause) else None,
    }
    words = {
        **clause.words,
        "place": tuple(places),
        "when": tuple(times),
        "used": _used(heard, clause, marks),
    }
    for name in ("threshold", "length"):
        words[name] = tuple(span for span in words.get(name, ()) if _may_be_a_figure(heard, span))
    return replace(
        clause,
        sure=trust.in_reading,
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
    if every is None:
        return dict(words)
    is_wanted = heard.has("tell") or "general" in heard.names("sure")
    if heard.is_polar and not is_wanted:
        untimed = {name: spans for name, spans in words.items() if name != TIMING}
        return untimed | {"used": (*words.get("used", ()), (every.start, every.end))}
    if TIMING in words or heard.has("polar") or not is_wanted:
        return dict(words)
    times = words.get("when", ())
    if any(first < every.end < last for first, last in times):
        return dict(words)
    others = tuple(span for span in times if span[1] <= every.start or every.end <= span[0])
    return {**words, "when": others, TIMING: ((every.start, every.end),)}


def _used(heard: Heard, clause: Clause, marks: Sequence[Mark]) -> tuple[Stretch, ...]:
    """What was weighed and is no argument, such as the "sunset" of "When is sunset?"."""
    timely = ((one.start, one.end) for one in marks if isinstance(one.value, Moment | Duration))
    return (
        *(span for name in ("used", "place", "when") for span in clause.words.get(name, ())),
        *(span for span in timely if not heard.is_time(*span)),
        *find(heard.context.question, "that_day", within=heard.stretch),
    )


def _may_be_a_figure(heard: Heard, span: Stretch) -> bool:
    has_unknown = any(word.kind == "unknown" for word in heard.plain if word.overlaps(*span))
    return has_unknown or bool(mark_value(heard.context.question[span[0] : span[1]], heard.context.now))


def _with_threshold(heard: Heard, clause: Clause) -> Clause:
    """The marked threshold, where the reader pointed at none or at a piece of it."""
    marked = next((word for word in heard.main if word.kind == "threshold"), None)
    if marked is None or not clause.options or "activity" in clause.options:
        return clause
    pointed = clause.words.get("threshold", ())
    if not all(marked.overlaps(*span) for span in pointed):
        return clause
    edges = [marked.start, marked.end, *(edge for span in pointed for edge in span)]
    bound = {"bound": bound_of(heard, clause.options.get("subject"))}
    words = {**clause.words, "threshold": ((min(edges), max(edges)),)}
    return replace(clause, options=bound | clause.options, words=words)


def _wants_job(clause: Clause) -> bool:
    """An owner's name for a job beats the reader's nearest one, but not a question about the weather."""
    return "activity" in clause.options or clause.options.get("subject") in (None, "general", "nice", "other")
