"""Numbers as people write them: 1,200.5, 3e8, 1/4, twenty-one, 2.5 million, 三十五, 5%."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS: dict[str, float] = (
    {word: n for n, word in enumerate(_SMALL.split())}
    | {word: n * 10 for n, word in enumerate(_TENS.split(), 2)}
    | {digit: n for n, digit in enumerate("零一二三四五六七八九")}
    | {"两": 2}
)
_LONE_WORDS: dict[str, float] = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {
    "once": 1,
    "single": 1,
    "twice": 2,
    "couple": 2,
    "dozen": 12,
    "half": 0.5,
    "半": 0.5,
}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SUFFIXES = {"k": 1000, "K": 1000, "M": 10**6} | _SCALES | _HAN_SCALES


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: float
    percent: bool


@cache
def _pattern() -> re.Pattern[str]:
    word = "|".join(sorted((w for w in [*_WORDS, *_SCALES] if w.isascii()), key=len, reverse=True))
    return re.compile(
        r"(?:(?P<top>\d{1,3})/(?P<bottom>[1-9]\d{0,2})(?![\d/])(?<![\d/]{8})"
        r"|(?P<digits>(?:(?<![A-Za-z\d)])-)?(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,30})(?:\.\d{1,20})?)"
        r"(?:(?:[eE]|\s?[x*×]\s?10\^)(?P<power>[-+]?\d{1,2}))?"
        rf"(?:(?P<suffix>[kKM]\b|[百千万亿]|\s(?:{'|'.join(_SCALES)})\b))?"
        rf"|(?i:\b(?P<words>(?:{word})(?:(?:[ -]|(?<=hundred) and )(?:{word})){{0,12}})\b)"
        rf"|(?i:(?P<lone>\b(?:{'|'.join(_LONE_WORDS)})\b|半))"
        r"|(?P<han>[零一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]{0,20}))"
        r"(?P<percent>\s?%|\s?per ?cent\b)?",
        re.ASCII,
    )


def find_numerals(text: str) -> Iterator[Numeral]:
    for match in _pattern().finditer(text):
        if match["top"]:
            value = int(match["top"]) / int(match["bottom"])
        elif digits := match["digits"]:
            written = digits.replace(",", "")
            value = (
                float(f"{written}e{match['power'] or 0}")
                if "." in written or match["power"]
                else int(written)
            )
            is_money = text[: match.start()].endswith(("$", "£", "€", "¥"))
            # Only in a sum of money are K and M thousands and millions, not kelvins and moles.
            if match["suffix"] and (is_money or match["suffix"] not in "KM"):
                value *= _SUFFIXES[match["suffix"].strip()]
        elif match["lone"]:
            value = _LONE_WORDS[match["lone"].lower()]
        else:
            value = _spelled(list(match["han"] or re.findall("[a-z]+", match["words"].lower())))
        yield Numeral(
            match.start(), match.end(), int(value) if value == int(value) else value, bool(match["percent"])
        )


def _spelled(words: list[str]) -> float:
    total = group = digit = 0.0
    for word in words:
        scale = _SCALES.get(word) or _HAN_SCALES.get(word)
        if scale is None:
            digit += _WORDS.get(word, 0)
        elif scale < 1000 or word == "千":
            group, digit = group + (digit or 1) * scale, 0
        else:
            total, group, digit = total + (group + digit or 1) * scale, 0, 0
    return total + group + digit
