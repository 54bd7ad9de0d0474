"""Adding countries and regions, each with the town that stands in for it."""

import re
from collections.abc import Iterator, Mapping

from edge_agent.types import JsonObject
from edge_agent.weather.places import sources
from edge_agent.weather.places.draft import Draft
from edge_agent.weather.places.spelling import has_han, key_of

_KNOWN_BY_REGION = ("US", "CA", "AU", "CN", "GB", "IN")
"""Countries whose states are asked for more often than towns of the same name."""
_MIN_WEIGHT = 1_000_000
_GENERIC = re.compile(
    r"^(?:State|Province|Region|Republic|Canton|Department) of | (?:State|Province|Region|County|Prefecture"
    r"|Oblast|Governorate|Department|District|Division)$"
)


def add_areas(draft: Draft, names: JsonObject, capitals: Mapping[str, int]) -> None:
    largest = draft.largest_by_area()
    _add_countries(draft, names["countries"], largest)
    for code, called in _regions(names):
        if code in largest:
            town, population = largest[code]
            _add_region(draft, code, called, capitals.get(code, town), population)


def _add_countries(draft: Draft, others: Mapping[str, str], largest: Mapping[str, tuple[int, int]]) -> None:
    facts = sources.geonames("countries")
    for code, name, name_zh in sources.table("countries.tsv"):
        if code not in largest:
            continue
        aliases = others.get(code, "").split("|")
        shown = {has_han(alias): alias[1:] for alias in aliases if alias.startswith("=")}
        draft.add_area(code, shown.get(False, name), shown.get(True, name_zh))
        capital = draft.largest_named(facts[code]["capital"], code)
        town = capital.number if capital else largest[code][0]
        weights: dict[str, float] = {key_of(code): 0, key_of(facts[code]["iso3"]): 0}  # Only ever qualifiers.
        called = [name, name_zh, facts[code]["name"].removeprefix("The "), *aliases]
        weight = max(facts[code]["population"], _MIN_WEIGHT)
        weights |= dict.fromkeys(map(key_of, [*called, "US"] if code == "US" else called), weight)
        draft.add_names(weights, town, code)
        if capital:
            draft.add_names({key_of(capital.name): max(capital.population, 50_000) * 2}, town)


def _regions(names: JsonObject) -> Iterator[tuple[str, list[str]]]:
    """Each region's code and names, the usual English one first."""
    states = sources.geonames("us_states")
    for province in names["provinces"].values():
        admin, *called = province.split("|")
        yield f"CN.{admin}", [*called, f"{called[1]}省", f"{called[0]} Province"]
    for country, admin, name in sources.table("regions.tsv"):
        if country == "CN":
            continue
        name = states[admin]["name"] if country == "US" and admin in states else name
        short = _GENERIC.sub("", name) if country != "US" else name
        called = [short, name, *names["regions"].get(country, {}).get(short, "").split("|")]
        suffix = "省" if country == "CA" else "州"
        called += [alias + suffix for alias in called if has_han(alias) and not alias.endswith(suffix)]
        yield f"{country}.{admin}", [*called, admin, f"{name} State"] if country == "US" else called


def _add_region(draft: Draft, code: str, called: list[str], town: int, population: int) -> None:
    country, admin = code.split(".")
    draft.add_area(code, called[0], next(filter(has_han, called), None))
    is_known = country in _KNOWN_BY_REGION or any(map(has_han, called))
    weight = max(population, _MIN_WEIGHT) if is_known else population / 10
    for name in called:
        # "Madrid" means the city, though it is also the region around it.
        namesake = draft.largest_named(name, country, admin)
        is_city = namesake and (namesake.number == town or namesake.population >= 100_000)
        if namesake and country == "US" and namesake.name == f"{name} City":
            is_city = namesake.population >= _MIN_WEIGHT  # "New York" is the city, but "Kansas" is the state.
        is_minor_code = len(name) <= 3 and name.isupper() and country != "US"
        draft.add_names({key_of(name): 1 if is_city else 1000 if is_minor_code else weight}, town, code)
