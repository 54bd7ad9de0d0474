"""What the core asks of the pack: its marks, its rules' reading, and a clause's last parts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Name, Recurrence
from edge_agent.tools.tool import Context
from edge_agent.weather.places import Found, Unknown
from edge_agent.weather.places.place import CITY_POPULATION
from edge_agent.weather.rules.filling import options_of, words_of
from edge_agent.weather.rules.hearing import ASKING, Heard
from edge_agent.weather.rules.recognising import Cues, has_cue
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, Word, scan
from edge_agent.weather.station import Station

MAX_QUESTION_CHARS = 400
_LAST: list[Heard] = []


def mark(context: Context) -> list[Mark]:
    """Every place in a weather question. Elsewhere only cities, lest a room be taken for a village."""
    heard = _hear(context, (0, len(context.question)))
    if len(context.question) > MAX_QUESTION_CHARS:
        return []
    is_ours = _follows(heard) is not None
    if not (is_ours or any(word.name in ("in", "at") or word.kind in TOPIC_KINDS for word in heard.plain)):
        return []
    places = [(word, context.question[word.start : word.end]) for word in heard.words if word.kind == "place"]
    return [
        Mark(word.start, word.end, Name("place", text))
        for word, text in places
        if is_ours or _is_city(context, text)
    ]


def read(context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
    heard = _hear(context, stretch)
    if stretch[1] - stretch[0] > MAX_QUESTION_CHARS or (follows := _follows(heard)) is None:
        return []
    if _is_an_aside(heard, marks):
        return []
    words = _with_timing(heard, words_of(heard), marks) | {"used": (stretch,)}
    return [Clause("call", *stretch, "weather", options_of(heard, follows=follows), words, follows=follows)]


def bind(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """Adds what closed lists of words settle, whoever read the clause: units, hints and an owner's job."""
    heard = _hear(context, (clause.start, min(clause.end, clause.start + MAX_QUESTION_CHARS)))
    places = tuple(span for span in clause.words.get("place", ()) if not _is_a_thing(context, span, marks))
    named = [Word("place", "", *span) for span in places] + [
        Word("time", "", *span) for span in clause.words.get("when", ())
    ]
    added = {
        "units": [word.name for word in scan(heard.folded, kinds=("unit",)) if word.kind == "unit"],
        "hints": _hints(heard, sorted(named, key=lambda word: word.start)),
        "job": next((job.name for job in heard.jobs), None) if _wants_job(clause) else None,
    }
    # The "sunset" of "When is sunset?" is no time that was left out.
    untimely = [
        one
        for one in marks
        if isinstance(one.value, Moment | Duration) and not heard.is_time(one.start, one.end)
    ]
    used = (*clause.words.get("used", ()), *((one.start, one.end) for one in untimely))
    words = {name: spans for name, spans in {**clause.words, "place": places, "used": used}.items() if spans}
    return replace(
        clause, options={name: value for name, value in added.items() if value} | clause.options, words=words
    )


def _hear(context: Context, stretch: Stretch) -> Heard:
    """Marking, reading and binding hear the same words one after another."""
    for last in _LAST[:]:
        if last.stretch == stretch and last.context is context:
            return last
    _LAST[:] = [heard := Heard(context, stretch)]
    return heard


def _follows(heard: Heard) -> bool | None:
    """Whether it completes the last question. None: it is not plainly about the weather."""
    in_dialogue = "weather" in heard.context.state
    if not (in_dialogue or has_cue(heard)):
        return None
    cues = Cues(heard)
    if in_dialogue and cues.opening != "order" and cues.is_follow_up():
        is_whole = cues.topics and (cues.asks or cues.is_open) and heard.words[0].name != "follow"
        if not (is_whole and cues.is_weather()):
            return True
    return False if cues.is_weather() else None


def _is_an_aside(heard: Heard, marks: Sequence[Mark]) -> bool:
    """ "It's starting to rain" beside an order asks nothing, unless it is the order's condition."""
    is_part = heard.text.strip(" .?!。") != heard.context.question.strip(" .?!。")
    asks = heard.has(*ASKING, "open", "which", "tell") or "general" in heard.names("sure")
    return is_part and not asks and not any(one.value == "condition" for one in marks)


def _with_timing(
    heard: Heard, words: dict[str, tuple[Stretch, ...]], marks: Sequence[Mark]
) -> dict[str, tuple[Stretch, ...]]:
    """ "The forecast every morning" is a briefing, but "rain every day this week" is a question."""
    start, end = heard.stretch
    every = next(
        (one for one in marks if isinstance(one.value, Recurrence) and start <= one.start < end), None
    )
    if every is None or heard.has("polar"):
        return words
    others = tuple(span for span in words.get("when", ()) if span[1] <= every.start or every.end <= span[0])
    if any(span[1] > every.end for span in words.get("when", ())):
        return words
    return words | {"when": others, TIMING: ((every.start, every.end),)}


def _hints(heard: Heard, named: Sequence[Word]) -> list[str]:
    places = [word for word in named if word.kind == "place"]
    found = [
        word for word in scan(heard.folded, places, ("hint",)) if word.kind == "hint" and word.name != "none"
    ]
    # The tense, and most else, is that of the question and not of its background.
    asking = (heard.main[0].start, heard.main[-1].end) if heard.main else heard.stretch
    found = [word for word in found if word.overlaps(*asking) or word.name in ("ground", "there")]
    if any(word.name in ("future", "now") for word in found):
        found = [word for word in found if word.name not in ("past", "present", "future")]
    times = [word for word in named if word.kind == "time"]
    found = [
        word
        for word in found
        if word.name not in ("now", "ahead", "day") or not any(word.overlaps(t.start, t.end) for t in times)
    ]
    hints = [word.name for word in found if word.name != "than" or _names_only_the_other(word, named)]
    if len(named) >= 4 and all(one.kind != other.kind for one, other in pairwise(named)):
        hints.append("paired")  # "Oslo today and Bergen tomorrow" is two look-ups, not four.
    return list(dict.fromkeys(hints))


def _names_only_the_other(than: Word, named: Sequence[Word]) -> bool:
    """As in "Is it colder than yesterday?", where what is compared goes without saying."""
    after = next((word for word in named if word.start >= than.end), None)
    return after is not None and not any(word.kind == after.kind and word.end <= than.start for word in named)


def _wants_job(clause: Clause) -> bool:
    """An owner's name for a job beats the reader's nearest one, but not a question about the weather."""
    return "activity" in clause.options or clause.options.get("subject") in (None, "general", "nice", "other")


def _is_city(context: Context, text: str) -> bool:
    found = Station.of(context.settings).locate(text)
    return isinstance(found, Found) and found.via == "name" and found.place.population >= CITY_POPULATION


def _is_a_thing(context: Context, span: Stretch, marks: Sequence[Mark]) -> bool:
    """Whether a reader took an ordinary word, such as "polytunnel", for a town."""
    if any(isinstance(one.value, Name) and one.start < span[1] and span[0] < one.end for one in marks):
        return False
    station, text = Station.of(context.settings), context.question[span[0] : span[1]]
    return (
        text == text.lower()
        and isinstance(station.locate(text), Unknown)
        and station.places.is_word(text.split()[-1])
    )
