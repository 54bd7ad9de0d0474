"""The words around places."""

import re
from functools import cache

from edge_agent.base.prepared import tables
from edge_agent.types import JsonObject, Language
from edge_agent.weather.places.sources import DATA
from edge_agent.weather.places.spelling import has_han, simplified

MAX_NAME_CHARS = 120


@cache
def words(language: Language, name: str) -> frozenset[str]:
    return frozenset(listed(language, name).split())


def listed(language: Language, name: str) -> str:
    text: str = _lists()[language][name]
    return text


def is_here(text: str) -> bool:
    """Whether the words mean no particular place, so that the owner's home is meant."""
    text = " ".join(simplified(text).lower().split()).strip(" ?!.,。？！，")
    if len(text) > MAX_NAME_CHARS:
        return False
    return not text or bool(_here_pattern("zh" if has_han(text) else "en").fullmatch(text))


@cache
def _here_pattern(language: Language) -> re.Pattern[str]:
    here = listed(language, "here").replace("\n", "")
    if language == "zh":
        return re.compile(f"在?(?:{here}){{1,2}}的?")
    return re.compile(f"(?:(?:in|at|for|near|around|of|outside|back) ){{0,2}}(?:{here})")


@cache
def _lists() -> JsonObject:
    return tables(DATA / "vocabulary.toml")
