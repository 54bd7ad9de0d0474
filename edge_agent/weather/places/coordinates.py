"""Latitude and longitude as people write them."""

import re
from functools import cache

from edge_agent.weather.places.vocabulary import words

_PART = r"(\d{1,2}(?:\.\d{1,6})?) ?"


def parse(text: str) -> tuple[float, float] | None:
    """The latitude and longitude, if that is all the text holds and they are on the globe."""
    match = _pattern().fullmatch(text.strip(" ()[]?")) if any(map(str.isdigit, text)) else None
    if match is None:
        return None
    first, second = match.groups()[:5], match.groups()[5:]
    if _is_marked(first, "east", "west", "longitude"):
        first, second = second, first
    lat, lon = _degrees(first), _degrees(second)
    return (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 else None


def spans(question: str) -> list[tuple[int, int]]:
    """Pairs that can only be coordinates: both have decimals, or both a compass side."""
    if sum(map(str.isdigit, question)) < 3:
        return []
    found = []
    for match in _pattern().finditer(question):
        halves = match.groups()[:5], match.groups()[5:]
        if all(half[0] or half[4] or "." in half[1] for half in halves):
            found.append((match.start(), match.start() + len(match.group().rstrip())))
    return found


def _is_marked(half: tuple[str, ...], *lists: str) -> bool:
    """Whether the word before or after the angle is in one of these lists."""
    return any((word or "").lower() in words(name) for word in (half[0], half[4]) for name in lists)


def _degrees(half: tuple[str, ...]) -> float:
    _, whole, minutes, seconds, _ = half
    size = float(whole.lstrip("-+−")) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -size if whole[0] in "-−" or _is_marked(half, "south", "west") else size


@cache
def _pattern() -> re.Pattern[str]:
    minutes = rf"{_PART}(?:{_any_of('minute_signs')}) ?(?:{_PART}(?:{_any_of('second_signs')}))?"
    angle = rf"([-+−]?\d{{1,3}}(?:\.\d{{1,15}})?) ?(?:{_any_of('degree_signs')})? ?(?:{minutes})?"
    before = rf"(?:(?<![a-z])({_any_of('before_angle', 'longitude')})[:=]? ?)?"
    half = rf"{before}(?<![0-9.]){angle} ?(?:({_any_of('after_angle')})(?![a-z]))?"
    return re.compile(rf"{half}(?: ?[,，;/] ?| (?:{_any_of('between_angles')}) | )?{half}", re.IGNORECASE)


def _any_of(*lists: str) -> str:
    longest_first = sorted((word for name in lists for word in words(name)), key=len, reverse=True)
    return "|".join(map(re.escape, longest_first))
