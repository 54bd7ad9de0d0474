"""The home town that a first visit asks for.

It goes into the user's profile, as "I live in…" does, because the service may not write its own settings.
"""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field

from edge_agent.core.turn import Core
from edge_agent.language import LANGUAGES
from edge_agent.language.text import clean
from edge_agent.types import JsonObject, Language
from edge_agent.weather.places import Unknown
from edge_agent.weather.station import Station


class HomeBody(BaseModel):
    place: str = Field(min_length=1, max_length=200)
    language: Language = LANGUAGES[0]


def settle(core: Core, user: str, body: HomeBody) -> JsonObject:
    """Store a known place and fetch its forecast; for an unknown one, give the nearest names."""
    station, text = Station.of(core.settings), clean(body.place)
    if isinstance(found := station.locate(text), Unknown):
        return {"place": None, "suggestions": [place.label(body.language) for place in found.suggestions]}
    if found.via == "typo":
        return {"place": None, "suggestions": [found.place.label(body.language)]}
    core.memory.set_profile(user, {"home": text})
    now = datetime.now(UTC)
    station.summarize(found.place, now, now + timedelta(days=1), now)
    return {"place": found.place.label(body.language), "suggestions": []}
