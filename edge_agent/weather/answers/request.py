"""A question in its dialogue: what it asks, and which places and times it names or inherits."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge_agent.language.times import resolve
from edge_agent.tools.tool import Context
from edge_agent.types import JsonObject
from edge_agent.weather.answers.arguments import Where, places_named, position, times_named
from edge_agent.weather.answers.asked import Asked, understand
from edge_agent.weather.answers.hearing import Heard, hear
from edge_agent.weather.answers.topics import SUN
from edge_agent.weather.places import Found, Place, Unknown, is_here
from edge_agent.weather.station import Station

STATE_VERSION = 1
# A whole new question stops inheriting the last place and time after this; a fragment never does.
DIALOGUE_LAPSES = timedelta(hours=2)
_AGREEMENT = r"(?i)(?:y|yes|yeah|yep|right|correct|是的?|对的?|嗯|没错)(?:,? please)?\W*"
_NEIGHBOURING_DAY = (
    r"(?i)(?:the )?(?:day after|next day|following day|(?P<before>day before|前一天)|第二天|次日|后一天)"
)
_THAT_THAN = r"\bthat\b|than today"
_FALLING_NOW = r"\bis it (?:still )?(?:rain|snow)ing|在下"
_HERE_IN_A_LIST = (
    r"\b(?:here|home) (?:and|or)\b|\b(?:and|or) (?:here|at home)\b|(?:这[里儿边]|本地)[和跟]|[和跟][这本]"
)


class Request(NamedTuple):
    heard: Heard
    asked: Asked
    places: Sequence[Where]
    times: Sequence[str]
    times_inherited: bool
    time_words: str | None
    """This turn's words for an inherited time: "the day after", or "in the evening"."""
    home: Place | None
    learned_home: Place | None
    """The reply to "Which place?", which stands in for home during this session."""

    def state(self, context: Context, day: date | None) -> JsonObject:
        """What the next turn inherits. `day` is the last one answered for."""
        unknown = (where.found for where in self.places if isinstance(where.found, Unknown))
        suggested = next((place for found in unknown for place in found.suggestions), None)
        return {
            "version": STATE_VERSION,
            # To the hour, so that asking again leaves the state, and so the cache key, unchanged.
            "hour": context.now.replace(minute=0, second=0, microsecond=0).isoformat(),
            "places": [where.place.to_json() for where in self.places if where.place],
            "suggested": suggested and suggested.to_json(),
            "when": list(self.times),
            "day": day and day.isoformat(),
            "asked": self.asked.to_json(),
            "home": self.learned_home.to_json() if self.learned_home else _earlier(context).get("home"),
        }


def read_request(context: Context, place: Sequence[str], when: Sequence[str]) -> Request:
    earlier, heard = _earlier(context), hear(context)
    asked = understand(heard)
    if earlier and heard.is_fragment:
        asked = _follow_up(asked, Asked.from_json(earlier["asked"]), heard)
    refers_back = heard.is_fragment or not heard.roles.isdisjoint({"there", "then"})
    if earlier and not (refers_back or _is_recent(earlier, context.now)):
        earlier = {}

    home, named = _home(context), places_named(context, heard, place)
    if earlier.get("suggested") and len(place) == 1 and re.fullmatch(_AGREEMENT, place[0]):
        meant = Where(None, Found(Place.from_json(earlier["suggested"])))
        named = [where if where.place else meant for where in places_named(context, heard, ())]
    says_here = "here" in heard.roles or any(text.strip() and is_here(text) for text in place)
    inherited = [Where(None, Found(Place.from_json(one))) for one in earlier.get("places", ())]
    unspoken = inherited if inherited and not says_here else [Where(None, Found(home) if home else None)]
    places = _with_unspoken(named, unspoken[0], heard, asked, says_here) if named else unspoken

    times = times_named(context, heard, when)
    inherits = not times and bool(earlier.get("when")) and _keeps_time(heard, asked, names_place=bool(named))
    kept = earlier["when"] if inherits else times
    if earlier.get("day") and len(times) == 1:
        now = context.now.astimezone(ZoneInfo(places[0].place.timezone)) if places[0].place else context.now
        if anchored := _anchored(times[0], date.fromisoformat(earlier["day"]), heard, now):
            kept, inherits = [anchored], True
        elif follows_than(heard, "time") and (heard.is_fragment or re.search(_THAT_THAN, heard.folded)):
            kept = [*earlier["when"][:1], *times]
    is_reply = (
        len(named) == 1 and not heard.spans("place") and not position(heard.question, named[0].text or "")
    )
    learned = named[0].place if is_reply and home is None else None
    return Request(heard, asked, places, kept, inherits, next(iter(times), None), home or learned, learned)


def _anchored(text: str, day: date, heard: Heard, now: datetime) -> str | None:
    """A time that leans on the day last answered for, spelt out."""
    if step := re.fullmatch(_NEIGHBOURING_DAY, text):
        return (day + timedelta(days=-1 if step["before"] else 1)).isoformat()
    if not heard.is_fragment or day == now.date():
        return None
    (words, period), *others = resolve([day.isoformat(), text], now)
    return words if period and not others and period.kind in ("hour", "part") else None


def follows_than(heard: Heard, kind: str) -> bool:
    """Whether only the second of two compared places or times is named: "Is it colder than yesterday?"."""
    names = [word.kind if word.kind == kind else word.name for word in heard.words]
    return "than" in names and kind in names and names.index("than") < names.index(kind)


def _earlier(context: Context) -> JsonObject:
    state = context.state.get("weather")
    return state if isinstance(state, dict) and state.get("version") == STATE_VERSION else {}


def _is_recent(earlier: JsonObject, now: datetime) -> bool:
    return abs(now - datetime.fromisoformat(earlier["hour"])) < DIALOGUE_LAPSES


def _home(context: Context) -> Place | None:
    station = Station.of(context.settings)
    if (own := context.profile.get("home")) and isinstance(found := station.locate(own), Found):
        return found.place
    learned = _earlier(context).get("home")
    return station.home() or (Place.from_json(learned) if learned else None)


def _follow_up(asked: Asked, before: Asked, heard: Heard) -> Asked:
    units = tuple(unit for unit in before.units if unit not in asked.units) + asked.units
    if asked.limit and asked.topics == ("temperature",):
        return before._replace(limit=asked.limit, form="yes_no", negated=False, rank=None, units=units)
    if asked.topics:
        return asked._replace(units=units)
    if "than" in heard.roles:
        topics = ("hot",) if before.topic in ("general", "temperature") else before.topics
        return Asked(topics, rank="more", units=units)
    if asked.form in ("when", "amount") and heard.words and not heard.spans("time") + heard.spans("place"):
        topics = ("rain",) if before.topic in ("umbrella", "general", "dry") else before.topics
        return Asked(topics, asked.form, stops=asked.stops, units=units)
    return before._replace(units=units)


def _with_unspoken(
    named: list[Where], other: Where, heard: Heard, asked: Asked, says_here: bool
) -> list[Where]:
    """Add the place that a comparison or a list leaves unnamed: "Is it warmer here than in Oslo?"."""
    is_listed = says_here and (asked.rank or re.search(_HERE_IN_A_LIST, heard.folded))
    if len(named) > 1 or not (is_listed or follows_than(heard, "place")):
        return named
    first = next(
        (word for word in heard.words if word.name in ("here", "than") or word.kind == "place"), None
    )
    return [*named, other] if first and first.kind == "place" else [other, *named]


def _keeps_time(heard: Heard, asked: Asked, *, names_place: bool) -> bool:
    if "now" in heard.roles:
        return False
    if heard.is_fragment or "then" in heard.roles:
        return True
    asks_when = asked.form == "when" and asked.topic not in SUN and not asked.stops
    return not (names_place or asks_when or asked.rank == "most" or re.search(_FALLING_NOW, heard.folded))
