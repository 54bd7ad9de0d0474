"""Each language's folder of words: one TOML file for each subject."""

import tomllib
from functools import cache
from pathlib import Path
from typing import get_args

from edge_agent.types import JsonObject, Language

LANGUAGES: tuple[Language, ...] = get_args(Language)


@cache
def words(language: Language, subject: str) -> JsonObject:
    """The tables of `language/LANGUAGE/SUBJECT.toml`. They are shared, so never change them."""
    return tomllib.loads(Path(__file__).with_name(language).joinpath(f"{subject}.toml").read_text("utf-8"))


def all_words(subject: str) -> list[JsonObject]:
    """A subject in every language, for reading: one request may mix them."""
    return [words(language, subject) for language in LANGUAGES]


def phrases(listed: str) -> list[str]:
    """The items of a list that is written "one, two, three"."""
    return [" ".join(phrase.split()) for phrase in listed.split(",") if phrase.strip()]
