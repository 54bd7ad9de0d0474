"""Turning the tool's arguments, the question and the dialogue so far into places and periods."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from edge_agent.tools.tool import Context
from edge_agent.types import JsonObject
from edge_agent.weather.answers.asked import Asked, understand
from edge_agent.weather.answers.hearing import Heard, hear, is_ordinary, overlap
from edge_agent.weather.answers.vocabulary import Span, fold, scan
from edge_agent.weather.places import Found, Place, Unknown, is_here
from edge_agent.weather.station import Station

STATE_VERSION = 1
MAX_ARGUMENT_CHARS = 120
# A whole new question stops inheriting the last place and time after this; a fragment never does.
DIALOGUE_LAPSES = timedelta(hours=2)
_LIST_MARK = re.compile(r"\s+(?:and|or|vs\.?|versus)\s+|[、;]|还是|[和与跟]")


@dataclass(frozen=True)
class Where:
    text: str | None
    """The user's words in this turn; None for home or an inherited place."""
    found: Found | Unknown | None
    """None: home is meant, and there is none."""


@dataclass(frozen=True)
class Request:
    asked: Asked
    places: Sequence[Where]
    times: Sequence[str]
    times_inherited: bool
    home: Place | None
    heard: Heard
    learned_home: bool = False
    """The place is the reply to "Where?", and stands in for home during this session."""

    def state(self, now: datetime, earlier: JsonObject) -> JsonObject:
        """What the next turn inherits."""
        found = [where.found for where in self.places if isinstance(where.found, Found)]
        home = self.home.to_json() if self.home and self.learned_home else earlier.get("home")
        return {
            "version": STATE_VERSION,
            # To the hour, so that asking again leaves the state, and so the cache key, unchanged.
            "hour": now.replace(minute=0, second=0, microsecond=0).isoformat(),
            "places": [one.place.to_json() for one in found],
            "when": list(self.times),
            "asked": self.asked.to_json(),
            "home": home,
            "waiting": len(found) < len(self.places),
        }


def dialogue(context: Context) -> JsonObject:
    state = context.state.get("weather")
    return state if isinstance(state, dict) and state.get("version") == STATE_VERSION else {}


def read_request(context: Context, place: Sequence[str], when: Sequence[str]) -> Request:
    station, earlier, heard = Station.of(context.settings), dialogue(context), hear(context)
    asked = understand(heard.words, heard.limit, context.question, context.language)
    continues = bool(earlier) and (heard.is_fragment or _is_recent(earlier, context.now))
    if earlier and heard.is_fragment:
        asked = _follow_up(asked, Asked.from_json(earlier["asked"]), heard)

    home = _home(context, station, earlier)
    named = _places(context, heard, _tidy(place), station)
    times = _times(context, heard, _tidy(when))
    says_here = "here" in heard.roles or any(is_here(text) for text in place)
    at_home = Where(None, Found(home) if home else None)
    inherited = [Where(None, Found(Place.from_json(one))) for one in earlier.get("places", ())]
    if not named:
        inherits = not says_here and (continues or "there" in heard.roles)
        places = inherited if inherits and inherited else [at_home]
    elif len(named) == 1 and (
        says_here and (asked.rank or _joins_here(heard)) or _follows_than(heard, "place")
    ):
        other = inherited[0] if inherited and continues and not says_here else at_home
        places = (
            [other, *named] if _follows_than(heard, "place") or _here_is_first(heard) else [*named, other]
        )
    else:
        places = named

    keeps_time = (
        heard.is_fragment or "then" in heard.roles or (continues and not named and not _is_present(heard))
    )
    times_inherited = bool(
        not times
        and earlier.get("when")
        and keeps_time
        and "now" not in heard.roles
        and (asked.form != "when" or heard.is_fragment or asked.topic.startswith("sun"))
    )
    is_reply = (
        len(named) == 1
        and not heard.spans("place")
        and _locate(context.question, named[0].text or "") is None
    )
    learned = (
        named[0].found.place if is_reply and home is None and isinstance(named[0].found, Found) else None
    )
    return Request(
        asked,
        places,
        earlier["when"] if times_inherited else times,
        times_inherited,
        home or learned,
        heard,
        learned is not None,
    )


def _is_recent(earlier: JsonObject, now: datetime) -> bool:
    return abs(now - datetime.fromisoformat(earlier["hour"])) < DIALOGUE_LAPSES


def _is_present(heard: Heard) -> bool:
    """ "Is it raining?" is about now, whatever day was asked about before."""
    return bool(re.search(r"(?i)\bis it (?:still )?(?:rain|snow)ing|在下", heard.question))


def _follow_up(asked: Asked, before: Asked, heard: Heard) -> Asked:
    units = before.units + asked.units
    if asked.topics and not (asked.limit and asked.topics == ("temperature",)):
        return replace(asked, units=units)
    if asked.limit:
        return replace(before, limit=asked.limit, form="yes_no", rank=None, units=units)
    form = asked.form if not heard.roles.isdisjoint({"when", "amount"}) else before.form
    return replace(before, form=form, stops=asked.stops or before.stops, units=units)


def _home(context: Context, station: Station, earlier: JsonObject) -> Place | None:
    if (own := context.profile.get("home")) and isinstance(found := station.locate(own), Found):
        return found.place
    return station.home() or (Place.from_json(earlier["home"]) if earlier.get("home") else None)


def _tidy(items: Sequence[str]) -> list[str]:
    return [text for item in items if (text := item.strip(" ,?!。")[:MAX_ARGUMENT_CHARS])]


def _locate(question: str, text: str) -> Span | None:
    pattern = rf"(?<![a-z]){re.escape(fold(text, 'en'))}"
    folded = fold(question, "en")
    match = re.search(pattern + "(?![a-z])", folded) or re.search(pattern, folded)
    return match.span() if match else None


def _complete(
    context: Context, heard: Heard, kind: str, given: Sequence[str]
) -> tuple[list[Span], list[str]]:
    """Join the arguments with what the question itself names. Also returns those that it does not hold."""
    question, spans, foreign = context.question, heard.spans(kind), []
    others = heard.spans("time" if kind == "place" else "place") + heard.spans("limit")
    for text in given:
        if (span := _locate(question, text)) is None:
            foreign.append(text)
            continue
        touching = [other for other in spans if overlap(span, other)]
        rest = "".join(
            " " if any(start <= index < end for start, end in touching + others) else question[index]
            for index in range(*span)
        )
        is_new = not touching and not any(overlap(span, other) for other in others)
        if not is_ordinary(rest, context.language) or (is_new and _stands_alone(context, kind, text)):
            starts, ends = zip(span, *touching, strict=True)
            spans = [*(other for other in spans if other not in touching), (min(starts), max(ends))]
    return sorted(spans), foreign


def _stands_alone(context: Context, kind: str, text: str) -> bool:
    """Whether ordinary words that the caller took for a place, such as "Nice", can be one."""
    if kind == "time":
        return False
    found = Station.of(context.settings).locate(text)
    return isinstance(found, Found) and (found.via == "own" or (found.via == "name" and text[0].isupper()))


def _places(context: Context, heard: Heard, given: Sequence[str], station: Station) -> list[Where]:
    question = context.question
    spans, foreign = _complete(context, heard, "place", [text for text in given if not is_here(text)])
    named = _join_areas(
        [Where(text, station.locate(text)) for text in (question[a:b] for a, b in spans)], question, station
    )
    added = _join_areas(
        [where for text in foreign for where in _split(text, station)], ", ".join(foreign), station
    )
    if any(isinstance(where.found, Found) for where in added):
        # The reply to "Did you mean…?" replaces the name that was not found.
        named = [where for where in named if isinstance(where.found, Found)]
    elif named and all(isinstance(where.found, Found) for where in named):
        added = []
    unique: dict[str | None, Where] = {}
    for where in named + added:
        unique.setdefault(where.found.place.key if isinstance(where.found, Found) else where.text, where)
    return list(unique.values())


def _split(text: str, station: Station) -> list[Where]:
    whole = Where(text, station.locate(text))
    if isinstance(whole.found, Found):
        return [whole]
    parts = [Where(part, station.locate(part)) for part in _tidy(_LIST_MARK.split(text))]
    return parts if parts and all(isinstance(part.found, Found) for part in parts) else [whole]


def _join_areas(places: Sequence[Where], source: str, station: Station) -> list[Where]:
    """Make one place of "Portland" and "Maine", or of 辽宁 and 朝阳, where they stand side by side."""
    joined: list[Where] = []
    for where in places:
        last = joined[-1] if joined else None
        pair = last and re.search(
            rf"{re.escape(last.text or '')}(?:,? ?| in |的){re.escape(where.text or '')}", source
        )
        if last and pair and (_is_area(where) != _is_area(last) or isinstance(where.found, Unknown)):
            found = station.locate(pair[0].replace(" in ", ", ").replace("的", ""))
            if isinstance(found, Found) or _is_area(where):
                joined[-1] = Where(pair[0], found)
                continue
        joined.append(where)
    return joined


def _is_area(where: Where) -> bool:
    return isinstance(where.found, Found) and where.found.via in ("region", "country")


def _times(context: Context, heard: Heard, given: Sequence[str]) -> list[str]:
    timed = [text for text in given if any(word.name != "now" for word in scan(text, context.language))]
    spans, foreign = _complete(context, heard, "time", timed)
    return list(dict.fromkeys([context.question[start:end] for start, end in spans] or foreign))


def _follows_than(heard: Heard, kind: str) -> bool:
    names = [word.kind if word.kind == kind else word.name for word in heard.words]
    return "than" in names and kind in names and names.index("than") < names.index(kind)


def _here_is_first(heard: Heard) -> bool:
    return next(
        (word.name == "here" for word in heard.words if word.name == "here" or word.kind == "place"), False
    )


def _joins_here(heard: Heard) -> bool:
    """ "Here and in Oslo" is two places; "here in Oslo" is one."""
    return bool(
        re.search(
            r"(?i)\b(?:here|home) (?:and|or)\b|\b(?:and|or) (?:here|at home)\b|[里儿边地]和|和[这本]",
            heard.question,
        )
    )


def compares_with_today(request: Request) -> bool:
    """ "Is it colder than yesterday?" names only the second of its two days."""
    return len(request.times) == 1 and len(request.places) == 1 and _follows_than(request.heard, "time")
