"""The weather pack. Importing it loads no place index, vocabulary or provider."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from edge_agent.base.files import read_toml, stamp_of
from edge_agent.base.settings import Settings
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.tools.pack import BuiltInPack, Faq
from edge_agent.tools.tool import Context
from edge_agent.weather.options import ACTIVITIES_FILE, WeatherSettings
from edge_agent.weather.revision import revision
from edge_agent.weather.tool import weather


def _mark(context: Context) -> Sequence[Mark]:
    from edge_agent.weather.rules.reading import mark

    return mark(context)


def _read(context: Context, marks: Sequence[Mark], stretch: Stretch) -> Sequence[Clause]:
    from edge_agent.weather.rules.reading import read

    return read(context, marks, stretch)


def _bind(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    from edge_agent.weather.rules.binding import bind

    return bind(context, clause, marks)


def _revision(settings: Settings) -> str:
    activities = stamp_of(settings.paths.config / ACTIVITIES_FILE)
    if not settings.general.fleet_url:
        return f"{revision(settings.paths.data)} {activities}"
    from edge_agent.weather.station import Station

    return f"{Station.of(settings).store.fingerprint()} {activities}"


def _refresh(settings: Settings) -> None:
    from edge_agent.weather.station import Station

    Station.of(settings).refresh(datetime.now(UTC))


def _advice() -> list[Faq]:
    data = read_toml(Path(__file__).with_name("faq.toml"))
    return [
        Faq(
            entry["questions"],
            {language: data["opening"][language] + text for language, text in entry["answer"].items()},
            fallback=True,
        )
        for entry in data["faq"]
    ]


PACK = BuiltInPack(
    "weather",
    tools=[weather],
    faq=_advice(),
    reports=["weather"],
    settings=WeatherSettings,
    revision=_revision,
    refresh=_refresh,
    mark=_mark,
    read=_read,
    bind=_bind,
)
