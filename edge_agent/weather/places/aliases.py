"""Towns that are named by an airport's code, or as the capital of a country."""

import re
from functools import cache

from edge_agent.language.atoms import simplified
from edge_agent.language.clause import Stretch
from edge_agent.weather.places import sources
from edge_agent.weather.places.index import Index, Referent
from edge_agent.weather.places.spelling import key_of
from edge_agent.weather.places.vocabulary import pattern, words

_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{3}(?![A-Za-z0-9])")
_REACH_CHARS = 30


def airport_town(index: Index, code: str) -> Referent | None:
    """In lower case, a code counts only if it is neither a word nor a town's name."""
    if code.upper() not in _airports() or not (code.isupper() or _means_nothing_else(index, code.lower())):
        return None
    country, name = _airports()[code.upper()]
    towns = (entry for entry in index.named(key_of(name)) if (entry.kind, entry.country) == ("town", country))
    return max(towns, key=lambda entry: entry.weight, default=None)


def _means_nothing_else(index: Index, key: str) -> bool:
    return key not in words("people") and not index.words([key]) and not index.named(key)


def airport_spans(index: Index, question: str) -> list[Stretch]:
    """In a question that is all capitals, capitals show nothing."""
    text = question.lower() if question.isupper() and len(question) > 3 else question
    codes = (match for match in _CODE.finditer(text) if match[0].upper() in _airports())
    return [
        match.span()
        for match in codes
        if match[0].lower() not in words("grammar") and airport_town(index, match[0])
    ]


def capital_of(text: str) -> str | None:
    """The Norway of "the capital of Norway" and of "the Norwegian capital"."""
    match = pattern(
        "{}(?P<after>.+)|{}?(?P<before>.+?){}", "capital_before", "articles", "capital_after"
    ).fullmatch(text)
    name = match and (match["after"] or match["before"])
    return _adjectives().get(name.lower(), name) if name else None


def with_capitals(question: str, spans: list[Stretch]) -> list[Stretch]:
    """Widen a country's name to take in "the capital of", and find "the British capital"."""
    text = simplified(question)
    widened: list[Stretch] = []
    for start, end in sorted(spans):
        if widened and start < widened[-1][1]:
            continue
        before = pattern("{}$", "capital_before").search(text, max(0, start - _REACH_CHARS), start)
        after = pattern("{}", "capital_after").match(text, end)
        widened.append((before.start() if before else start, after.end() if after else end))
    for match in pattern("\\b{}?([a-z]{{4,12}}){}", "articles", "capital_after").finditer(text):
        if match[1].lower() in _adjectives():
            widened = [(a, b) for a, b in widened if b <= match.start() or match.end() <= a] + [match.span()]
    return widened


@cache
def _adjectives() -> dict[str, str]:
    return dict(pair.split(":") for pair in words("adjectives"))


@cache
def _airports() -> dict[str, tuple[str, str]]:
    return {code: (country, town) for code, country, town in sources.table("airports.tsv")}
