"""Latitude and longitude as people write them."""

import re
from functools import cache

_PART = r"(\d{1,2}(?:\.\d{1,6})?) ?"
_ANGLE = rf"""([-+−]?\d{{1,3}}(?:\.\d{{1,15}})?) ?[°度]? ?(?:{_PART}['′分] ?(?:{_PART}(?:["″秒]|′′|''))?)?"""
_COMPASS = {"北纬": "n", "南纬": "s", "东经": "e", "西经": "w"}


def parse(text: str) -> tuple[float, float] | None:
    """The latitude and longitude, if that is all the text holds and they are on the globe."""
    match = _pattern().fullmatch(text.strip(" ()[]?")) if any(map(str.isdigit, text)) else None
    if match is None:
        return None
    first, second = match.groups()[:5], match.groups()[5:]
    if _side(first) in ("e", "w") or (first[0] or "").lower().startswith(("lon", "经")):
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


def _side(half: tuple[str, ...]) -> str:
    return _COMPASS.get(half[0]) or (half[4] or "")[:1].lower()


def _degrees(half: tuple[str, ...]) -> float:
    _, whole, minutes, seconds, _ = half
    size = float(whole.lstrip("-+−")) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -size if whole[0] in "-−" or _side(half) in ("s", "w") else size


@cache
def _pattern() -> re.Pattern[str]:
    label = r"(?:([北南]纬|[东西]经|[经纬]度|\blat(?:itude)?|\blon(?:g|gitude)?)[:=]? ?)?"
    half = rf"{label}(?<![0-9.]){_ANGLE} ?(?:(north|south|east|west|[nsew])(?![a-z]))?"
    return re.compile(rf"{half}(?: ?[,，;/] ?| and | )?{half}", re.IGNORECASE)
