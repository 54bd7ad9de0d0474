"""Activities as data: ours in `data/activities.toml`, and the owner's in a file of the same name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from edge_agent.base import notices
from edge_agent.base.files import read_toml, stamp_of
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.tools.tool import Wording
from edge_agent.types import JsonObject
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.spell import TimeOfDay
from edge_agent.weather.answers.voice import DATA
from edge_agent.weather.options import ACTIVITIES_FILE


@dataclass(frozen=True)
class Activity:
    name: Wording
    """As it stands in "good for …" or "you will need …"."""
    unless: Sequence[Limit] = ()
    """The answer is yes unless one of these is met."""
    when: Sequence[Limit] = ()
    """The answer is yes when one of these is met."""
    hours: int = 2
    """The shortest stretch that is of any use."""
    time: TimeOfDay = "day"
    words: Sequence[str] = ()
    """By which a question names one of the owner's."""
    yes: Wording | None = None
    no: Wording | None = None


def activities(settings: Settings) -> Mapping[str, Activity]:
    return {**_ours(), **owners_activities(settings)}


def owners_activities(settings: Settings) -> Mapping[str, Activity]:
    """A faulty file is reported and left out, so that the weather can still be asked about."""
    path = settings.paths.config / ACTIVITIES_FILE
    try:
        return _owners(path, stamp) if (stamp := stamp_of(path)) else {}
    except EdgeAgentError as error:
        notices.report(str(error))
        return {}


@cache
def _ours() -> dict[str, Activity]:
    return _built(read_toml(DATA / ACTIVITIES_FILE)["activity"])


@lru_cache(4)
def _owners(path: Path, stamp: object) -> dict[str, Activity]:
    from edge_agent.weather.answers.activity_file import checked

    return _built(checked(path))


def _built(tables: JsonObject) -> dict[str, Activity]:
    def limits(table: JsonObject) -> JsonObject:
        return {key: tuple(Limit(**limit) for limit in table.get(key, ())) for key in ("unless", "when")}

    return {key: Activity(**table | limits(table)) for key, table in tables.items()}
