"""What one weather question leaves for the next, and what the next takes from it."""

from datetime import date, datetime, timedelta
from typing import NamedTuple, get_args

from edge_agent.tools.tool import Context
from edge_agent.types import JsonObject
from edge_agent.weather.places import Place
from edge_agent.weather.query import ActivityName, Query, Subject

STATE_VERSION = 2
# A whole new question stops inheriting the last place and time after this; a follow-up never does.
LAPSES = timedelta(hours=2)
_OF_ONE_TURN = frozenset({
    "here", "there", "than", "versus", "now", "then", "past", "ahead", "paired", "either", "both", "day",
    "hour", "thaw", "polar",
})  # fmt: skip
_RELEASED_TOPICS = {
    "warm": "hot", "cool": "cold", "sleet": "ice", "smog": "air", "arid": "humidity",
    "warnings": "hazards", "laundry": "washing", "outing": "outdoors", "carwash": "car_wash",
    "stars": "stargazing", "swim": "swimming", "spray": "spraying", "paint": "painting", "ski": "skiing",
    "cover": "covering_plants", "jacket": "coat",
}  # fmt: skip


class Earlier(NamedTuple):
    """The session's last weather question."""

    query: Query = Query()
    places: tuple[Place, ...] = ()
    day: date | None = None
    """The last one answered for."""
    hour: datetime | None = None
    """To the hour, so that asking again leaves the state, and so the cache key, unchanged."""
    suggested: Place | None = None
    wants_home: bool = False
    home: Place | None = None
    """The reply to "Which place?", which stands in for home during this session."""
    anchor: date | None = None
    """The day that its `when` leant on."""

    @classmethod
    def of(cls, context: Context) -> "Earlier":
        state = context.state.get("weather")
        if not isinstance(state, dict) or state.get("version") not in (1, STATE_VERSION):
            return cls()
        stored = state["query"] if "query" in state else _released_query(state)
        query = Query._make(
            tuple(value) if isinstance(value := stored.get(name, default), list) else value
            for name, default in Query._field_defaults.items()
        )
        return cls(
            query,
            tuple(map(Place.from_json, state["places"])),
            state["day"] and date.fromisoformat(state["day"]),
            datetime.fromisoformat(state["hour"]),
            state["suggested"] and Place.from_json(state["suggested"]),
            state.get("wants_home", False),
            state["home"] and Place.from_json(state["home"]),
            date.fromisoformat(state["anchor"]) if state.get("anchor") else None,
        )

    def to_json(self) -> JsonObject:
        query = self.query._replace(place=(), follows=False, between=())._asdict()
        return {
            "version": STATE_VERSION,
            "query": {
                name: list(part) if isinstance(part, tuple) else part for name, part in query.items() if part
            },
            "places": [place.to_json() for place in self.places],
            "day": self.day and self.day.isoformat(),
            "hour": self.hour and self.hour.isoformat(),
            "suggested": self.suggested and self.suggested.to_json(),
            "wants_home": self.wants_home,
            "home": self.home and self.home.to_json(),
            "anchor": self.anchor and self.anchor.isoformat(),
        }

    def seen_by(self, query: Query, now: datetime) -> "Earlier":
        """All of it while the dialogue is fresh or is referred to; else only what outlasts a question."""
        is_fresh = self.hour is not None and abs(now - self.hour) < LAPSES
        return self if is_fresh or query.follows or query.has("there", "then") else Earlier(home=self.home)


def completed(query: Query, last: Query) -> Query:
    """A follow-up with the parts that it leaves out, but for its places and times."""
    if not query.follows:
        return query
    units = (*(unit for unit in last.units if unit not in query.units), *query.units)
    if query.subject or query.activity:
        is_same = (query.subject or query.activity) == (last.subject or last.activity)
        is_figure = query.subject in ("temperature", "high", "low", "feels", "general")
        kept = last.ask if last.ask != "compare" and not is_figure and not query.activity else None
        if not is_same or query.threshold:
            return query._replace(ask=query.ask or (None if query.threshold else kept), units=units)
    # A reading that was in doubt stays so for "And tomorrow?", until the question is put again.
    spent = _OF_ONE_TURN | ({"unsure"} if query.ask or query.subject or query.activity else set())
    base = last._replace(hints=tuple(hint for hint in last.hints if hint not in spent))
    if query.ask and query.ask != last.ask:
        base = base._replace(negated=False, length=None)
        base = base._replace(threshold=None, bound=None) if query.ask in ("amount", "chance") else base
        base = base._replace(subject="rain", activity=None) if base.activity == "umbrella" else base
    elif query.threshold:
        base = base._replace(ask=last.ask if last.threshold else "whether")
    elif last.ask in ("which", "compare") and len(last.when) > 1:
        base = base._replace(ask="compare" if query.has("than") else "outlook")
    given: JsonObject = {name: part for name, part in query._asdict().items() if part}
    return base._replace(**given)._replace(
        place=query.place, when=query.when, units=units, hints=(*base.hints, *query.hints)
    )


def _released_query(state: JsonObject) -> JsonObject:
    """Version 1 kept topics and a form."""
    asked = state["asked"]
    topic = next((_RELEASED_TOPICS.get(topic, topic) for topic in asked["topics"]), "general")
    ask = (
        "when_ends"
        if asked["stops"]
        else {"yes_no": "whether", "open": "outlook"}.get(asked["form"], asked["form"])
    )
    query = {"when": state["when"], "ask": ask, "negated": asked["negated"], "units": asked["units"]}
    if limit := asked["limit"]:
        query |= {"threshold": f"{limit['value']:g}", "bound": "above" if limit["above"] else "below"}
    if topic in get_args(Subject):
        return query | {"subject": topic}
    return query | ({"activity": topic} if topic in get_args(ActivityName) else {"subject": "general"})
