"""Making the place index from GeoNames and our own tables."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from edge_agent.base.files import publish, read_toml
from edge_agent.base.locks import locked
from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.language.atoms import simplified
from edge_agent.types import JsonObject
from edge_agent.weather.places import sources
from edge_agent.weather.places.areas import add_areas
from edge_agent.weather.places.china import add_divisions
from edge_agent.weather.places.draft import Draft
from edge_agent.weather.places.index import MAJOR_WEIGHT, index_path, is_current
from edge_agent.weather.places.spelling import has_han, key_of

_FAME = 3
_OUTRANKING_WEIGHT = 20_000_000
_CHINESE_NAME = re.compile("[\u3400-\u9fff][\u3400-\u9fff·-]+")
_TOWN_SUFFIX = re.compile("(?<=..)(?:街道|[市县区镇乡町])$")
_SHORTER_NAME = re.compile(r"^The | City$|-si$|-shi$| \(.*| (?:am|an der|im|upon) .*|-(?:on|upon|sur)-.*")


def build(paths: Paths, progress: Callable[[str], None] | None = None) -> Path:
    path = index_path(paths)
    if is_current(path, thorough=True):
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # The kernel drops the lock of a killed builder, and the next one reuses its partial file's name.
        with locked(path.with_name(".places.lock")):
            if not is_current(path, thorough=True):
                _replace(path, progress or (lambda message: None))
    except (OSError, sqlite3.OperationalError) as error:
        remedy = "Free 100 MB there, or set EDGE_AGENT_MODELS to a writable folder."
        raise EdgeAgentError(f"Cannot build the place index in {path.parent}: {error}. {remedy}") from error
    return path


def _replace(path: Path, progress: Callable[[str], None]) -> None:
    partial = path.with_name(".places.partial")
    partial.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(partial)) as connection:
            _fill(Draft(connection), progress)
        publish(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _fill(draft: Draft, progress: Callable[[str], None]) -> None:
    names = read_toml(sources.DATA / "names.toml")
    draft.add_words(sources.table("words.tsv.gz"))
    for count, town in enumerate(sources.towns()):
        if count % 50_000 == 0:
            progress(f"Indexing places: {count:,} so far")
        _add_town(draft, town)
    progress("Adding regions, countries and Chinese names")
    for country, cities in names["cities"].items():
        for city in cities.split(";"):
            _add_famous_city(draft, country, *city.strip().split("="))
    capitals = add_divisions(draft, names["provinces"])
    add_areas(draft, names, capitals)
    draft.finish(sources.fingerprint())


def _add_town(draft: Draft, town: JsonObject) -> None:
    chinese = [name for name in town["alternatenames"] if _CHINESE_NAME.fullmatch(name)]
    located = town["countrycode"], town["admin1code"], town["latitude"], town["longitude"], town["timezone"]
    number = draft.add_place(town["name"], _usual_name(chinese), town["population"], *located)
    population = max(town["population"], 500)
    # Alternate names include old, foreign and mistaken ones, so they count for much less than the main one.
    weights = dict.fromkeys(_alternate_keys(draft, town), population**0.8 / 3)
    for key in map(key_of, chinese):
        weights[key] = weights[_TOWN_SUFFIX.sub("", key)] = min(population / 3, MAJOR_WEIGHT * 1.5)
    if not draft.is_word(shorter := key_of(_SHORTER_NAME.sub("", town["name"]))):
        weights[shorter] = population / 2
    weights[key_of(town["name"])] = population
    draft.add_names(weights, number)


def _alternate_keys(draft: Draft, town: JsonObject) -> Iterator[str]:
    for name in town["alternatenames"]:
        # Names in lower case are machine transliterations, and those in capitals are airport codes.
        is_proper = name[:1].isupper() and not name.isupper()
        if is_proper and (name[0] < "\u0250" or town["population"] >= MAJOR_WEIGHT) and not has_han(name):
            key = key_of(name)
            if len(key) > 3 and not draft.is_word(key):
                yield key


def _usual_name(chinese: list[str]) -> str | None:
    """The form that most of a town's Chinese names share."""
    stems = Counter(_TOWN_SUFFIX.sub("", simplified(name)) for name in chinese)
    return max(stems, key=lambda stem: (stems[stem], stem in chinese), default=None)


def _add_famous_city(draft: Draft, country: str, name: str, others: str) -> None:
    name, _, admin = name.partition(", ")
    if (town := draft.largest_named(name, country, admin)) is None:
        return
    aliases = [name, *others.split("|")]
    weight = max(town.population, MAJOR_WEIGHT) * _FAME
    for alias in aliases:
        draft.add_names({key_of(alias): _OUTRANKING_WEIGHT if alias[0] == "!" else weight}, town.number)
    if name_zh := next(filter(has_han, aliases), None):
        draft.add_names({f"{name_zh}市": weight}, town.number)
        draft.set_chinese_name(town.number, name_zh)
