"""The pack's marks in a request, and its reading of one without a model."""

from collections.abc import Sequence

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Mark, Name
from edge_agent.tools.tool import Context
from edge_agent.weather.places import Found
from edge_agent.weather.places.place import CITY_POPULATION
from edge_agent.weather.rules.binding import with_timing
from edge_agent.weather.rules.filling import options_of, words_of
from edge_agent.weather.rules.question import MAX_QUESTION_CHARS, Heard, hear
from edge_agent.weather.rules.recognising import Cues, has_cue
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, WeatherWord
from edge_agent.weather.station import Station


def mark(context: Context) -> list[Mark]:
    """Every place in a weather question. Elsewhere only cities, lest a room be taken for a village."""
    heard = hear(context, (0, len(context.question)))
    if len(context.question) > MAX_QUESTION_CHARS:
        return []
    is_ours = _follows(heard) is not None
    if not (is_ours or any(_may_lead_to_a_town(heard, word) for word in heard.plain)):
        return []
    places = [(word, context.question[word.start : word.end]) for word in heard.words if word.kind == "place"]
    return [
        Mark(word.start, word.end, Name("place", text))
        for word, text in places
        if is_ours or _is_city(context, text)
    ]


def read(context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
    if len(context.question) > MAX_QUESTION_CHARS:
        return []
    heard = _with_its_frame(context, stretch)
    if (follows := _follows(heard)) is None:
        return []
    words = with_timing(heard, words_of(heard), marks)
    # The rules have weighed every mark, but a timing is for the core to take.
    start, end = next(iter(words.get(TIMING, ())), stretch[:1] * 2)
    words["used"] = tuple(span for span in ((stretch[0], start), (end, stretch[1])) if span[0] < span[1])
    return [Clause("call", *stretch, "weather", options_of(heard, follows=follows), words, follows=follows)]


def _follows(heard: Heard) -> bool | None:
    """Whether it completes the last question. None: it is not plainly about the weather."""
    in_dialogue = "weather" in heard.context.state
    if not (in_dialogue or has_cue(heard)):
        return None
    cues = Cues(heard)
    if in_dialogue and cues.opening != "order" and cues.is_follow_up():
        is_whole = (
            cues.topics
            and (cues.asks or cues.is_open or "place" in cues.kinds)
            and heard.words[0].name != "follow"
        )
        if not (is_whole and cues.is_weather()):
            return True
    return False if cues.is_weather() else None


def _with_its_frame(context: Context, stretch: Stretch) -> Heard:
    """The core leaves out an opening "and" or "what about", which is what makes a follow-up."""
    whole = hear(context, (0, len(context.question)))
    outside = (word for word in whole.plain if not word.overlaps(*stretch))
    if all(word.name in ("follow", "filler") for word in outside):
        return whole
    # Nor is the "first" of "first day" the first step of a plan.
    start = min([stretch[0], *(word.start for word in whole.plain if word.overlaps(*stretch))])
    return hear(context, (start, stretch[1]))


def _may_lead_to_a_town(heard: Heard, word: WeatherWord) -> bool:
    is_a_name = word.kind == "unknown" and word.start > 0 and heard.text[word.start].isupper()
    return is_a_name or word.name in ("in", "at", "above") or word.kind in TOPIC_KINDS


def _is_city(context: Context, text: str) -> bool:
    found = Station.of(context.settings).locate(text)
    return isinstance(found, Found) and found.via == "name" and found.place.population >= CITY_POPULATION
