"""The words around places, in every language."""

import re
from functools import cache

from edge_agent.language import all_words
from edge_agent.language.atoms import simplified

MAX_NAME_CHARS = 120


@cache
def listed(name: str) -> str:
    return " ".join(tables[name] for tables in all_words("places") if name in tables)


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(listed(name).split())


@cache
def characters(*names: str) -> frozenset[str]:
    return frozenset("".join(word for name in names for word in words(name)))


@cache
def pattern(form: str, *names: str) -> re.Pattern[str]:
    """The named patterns of all languages, put into `form`."""
    premises = "|".join(words("premises"))
    each = ("|".join(tables[name] for tables in all_words("places") if name in tables) for name in names)
    parts = (f"(?:{part})".replace("\n", "").replace("{premises}", premises) for part in each)
    return re.compile(form.format(*parts), re.IGNORECASE)


def is_here(text: str) -> bool:
    """Whether the owner's home is meant: the words name no particular place, or a shed or the like."""
    text = " ".join(simplified(text).lower().split()).strip(" ?!.,。？！，")
    if len(text) > MAX_NAME_CHARS:
        return False
    return not text or bool(pattern("{}{{0,2}}{}", "before_here", "here").fullmatch(text))
