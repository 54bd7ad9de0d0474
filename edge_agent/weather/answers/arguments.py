"""Checking the tool's arguments against the question, so that nothing the user named is lost or cut short."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from edge_agent.language.times import resolve
from edge_agent.tools.tool import Context
from edge_agent.weather.answers.hearing import Heard, overlap
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS, Span, Word, fold, scan
from edge_agent.weather.places import Found, Place, Unknown, is_here
from edge_agent.weather.places.place import CITY_POPULATION
from edge_agent.weather.places.spelling import has_han
from edge_agent.weather.station import Station

MAX_ARGUMENTS = 16
MAX_ARGUMENT_CHARS = 120
_IN_A_WORD = frozenset("abcdefghijklmnopqrstuvwxyz0123456789")
_LIST_MARK = r"\s+(?:and|or|vs\.?|versus)\s+|[、;]|还是|[和与跟]"


class Where(NamedTuple):
    text: str | None
    """The user's words in this turn; None for home or an inherited place."""
    found: Found | Unknown | None
    """None: home is meant, and there is none."""

    @property
    def place(self) -> Place | None:
        return self.found.place if isinstance(self.found, Found) else None

    @property
    def is_area(self) -> bool:
        return isinstance(self.found, Found) and self.found.via in ("region", "country")


def places_named(context: Context, heard: Heard, given: Sequence[str]) -> list[Where]:
    station, question = Station.of(context.settings), context.question
    spans, foreign = _complete(context, heard, "place", [text for text in _tidy(given) if not is_here(text)])
    spoken = [Where(text, station.locate(text)) for text in (question[start:end] for start, end in spans)]
    named = _join_areas(spoken, question, station)
    added = _join_areas(
        [where for text in foreign for where in _split(text, station)], ", ".join(foreign), station
    )
    if named and all(where.place for where in named):
        added = []  # The question is clear, so these were miscopied.
    elif added:
        named = [where for where in named if where.place]  # The reply to "Did you mean…?" replaces the rest.
    return list({where.place.key if where.place else where.text: where for where in named + added}.values())


def times_named(context: Context, heard: Heard, given: Sequence[str]) -> list[str]:
    unheard = [text for text in _tidy(given) if not any(text in known for known in heard.texts("time"))]
    timed = [text for text in unheard if any(word.name != "now" for word in scan(text, context.language))]
    spans, foreign = _complete(context, heard, "time", timed)
    spoken = list(dict.fromkeys(context.question[start:end] for start, end in spans))
    if foreign and not all(period for _, period in resolve(spoken, context.now)):
        return foreign  # The reply to "Which day do you mean?".
    return spoken or foreign


def position(question: str, text: str) -> Span | None:
    """Where `text` stands in the question, as whole words if it can."""
    sought, folded = fold(text, "en"), fold(question, "en")
    starts = (start for start in range(len(folded)) if folded.startswith(sought, start))
    spans = [(start, start + len(sought)) for start in starts if folded[start - 1 : start] not in _IN_A_WORD]
    whole = (span for span in spans if folded[span[1] : span[1] + 1] not in _IN_A_WORD)
    return next(whole, spans[0] if spans else None)


def _tidy(items: Sequence[str]) -> list[str]:
    return [text for item in items[:MAX_ARGUMENTS] if (text := item.strip(" ,?!。")[:MAX_ARGUMENT_CHARS])]


def _complete(
    context: Context, heard: Heard, kind: str, given: Sequence[str]
) -> tuple[list[Span], list[str]]:
    """Unite the arguments with what was heard. Also returns those that the question does not hold."""
    question, spans, foreign = context.question, heard.spans(kind), []
    others = heard.spans("time" if kind == "place" else "place") + heard.spans("limit")
    for text in given:
        if (span := position(question, text)) is None:
            foreign.append(text)
            continue
        touching = [other for other in spans if overlap(span, other)]
        rest = [word for word in heard.words if overlap(span, (word.start, word.end))]
        is_new = not touching and not any(overlap(span, other) for other in others)
        says_more = any(word.kind in ("unknown", "number") for word in rest)
        if any(word.kind == "aside" for word in rest) or (
            says_more and _overshoots(context, heard, kind, text, rest)
        ):
            continue
        if says_more or (is_new and kind == "place" and _is_town(context, text)):
            starts, ends = zip(span, *touching, strict=True)
            spans = [*(other for other in spans if other not in touching), (min(starts), max(ends))]
    return sorted(spans), foreign


def _overshoots(context: Context, heard: Heard, kind: str, text: str, words: Sequence[Word]) -> bool:
    """Whether the argument runs on into ordinary words, or is nothing else: "Oslo for the wedding"."""
    extra = [context.question[word.start : word.end] for word in words if word.kind in ("unknown", "number")]
    if kind == "time":
        is_heard = any(word.kind in ("time", "place") for word in words)
        is_read = all(period for _, period in resolve([text], context.now))
        # A number may belong to a date that we failed to read, but not that of 明天早上20度.
        may_be_date = any(word.kind == "number" for word in words) and words[-1].kind not in TOPIC_KINDS
        return is_heard and not is_read and not may_be_date
    station = Station.of(context.settings)
    are_ordinary = all(word.islower() and station.places.is_word(word) for word in extra)
    are_ordinary |= has_han(text) and station.places.is_word(text)
    is_heard = any(word.kind == "place" for word in words)
    if isinstance(found := station.locate(text), Found):
        # There is an Airport in Hawaii, but the search saw "the airport" in its sentence and passed it over.
        is_obscure = found.via != "own" and found.place.population < CITY_POPULATION
        return are_ordinary and is_obscure and not (is_heard or has_han(text))
    is_phrase = has_han(text) and any(word.end - word.start > 1 for word in words if word.kind != "place")
    are_ordinary |= has_han(text) and is_heard and station.places.is_word("".join(extra))
    is_opening_typo = text == context.question.split(" ")[0] and not is_heard and bool(heard.spans("place"))
    return are_ordinary or is_phrase or is_opening_typo


def _is_town(context: Context, text: str) -> bool:
    """Whether an ordinary word that the caller took for a place, such as "Nice", can be one."""
    found = Station.of(context.settings).locate(text)
    return (
        isinstance(found, Found)
        and found.via == "name"
        and text[0].isupper()
        and not context.question.startswith(text)
    )


def _split(text: str, station: Station) -> list[Where]:
    whole = Where(text, station.locate(text))
    if whole.place:
        return [whole]
    parts = [Where(part, station.locate(part)) for part in _tidy(re.split(_LIST_MARK, text))]
    return parts if parts and all(part.place for part in parts) else [whole]


def _join_areas(places: Sequence[Where], source: str, station: Station) -> list[Where]:
    """Make one place of "Portland" and "Maine", or of 辽宁 and 朝阳, where they stand side by side."""
    joined: list[Where] = []
    for where in places:
        last = joined[-1] if joined and joined[-1].is_area != where.is_area else None
        pair = last and re.search(f"{re.escape(last.text or '')},? ?{re.escape(where.text or '')}", source)
        if pair and isinstance(found := station.locate(pair[0]), Found):
            joined[-1] = Where(pair[0], found)
        else:
            joined.append(where)
    return joined
