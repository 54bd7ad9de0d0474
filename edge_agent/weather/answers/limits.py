"""Thresholds in a question: "above 25", "colder than five degrees", 零下十度以下."""

import re
from dataclasses import dataclass
from functools import cache

from edge_agent.types import Language
from edge_agent.weather.answers.vocabulary import Span, fold

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBERS = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {digit: value for value, digit in enumerate("零一二三四五六七八九十")}
    | {"两": 2, "百": 100, "an": 1, "a": 1}
)
_UNITS = {
    "F": r"(?:°|degrees?)? ?f(?:ahrenheit)?\b|华氏度?",
    "C": r"(?:°|degrees?)? ?c(?:elsius|entigrade)?\b|摄氏度?",
    "degrees": r"°|degrees?|度",
    "%": r"%|per ?cent",
    "km/h": r"km/?h|kph|公里",
    "mph": r"mph|miles",
    "m/s": r"m/s|米每秒",
    "knots": r"knots",
    "force": r"级",
    "mm": r"mm|millimet\w+|毫米",
    "cm": r"cm|centimet\w+|厘米",
    "in": r"inch(?:es)?|英寸",
}
_SIDES = {
    "en": {
        "above": r"above|over|exceeds?|(?:more|higher|hotter|warmer|greater|stronger|faster) than",
        "from": r"at least|reach(?:es)?|hits?|(?:get|go|up|rise|climb)s? to",
        "below": r"below|under|(?:less|lower|colder|cooler) than",
        "to": r"at most|(?:down|drop|fall|dip)s? to",
    },
    "zh": {
        "above": "超过|高于|大于|高过|多于",
        "from": "达到|升到|至少|到|上",
        "below": "低于|不到|小于|少于|跌破",
        "to": "降到|降至",
    },
}
_ABOVE_AFTER = r"以上|or (?:more|higher|above|warmer)"
_BELOW_AFTER = r"以下|or (?:less|lower|below|colder)"
_NOT_A_FIGURE = re.compile(
    r" ?(?:[:/点号日月天时个周下些-]|[ap]\.?m\b|o'clock|st\b|nd\b|rd\b|th\b|days?|hours?|weeks?|min)"
)


@dataclass(frozen=True)
class Limit:
    value: float
    unit: str | None
    above: bool
    inclusive: bool = False

    def is_met(self, figure: float) -> bool:
        return self.inclusive if figure == self.value else (figure > self.value) == self.above


def find_limit(question: str, language: Language) -> tuple[Limit, Span] | None:
    text = fold(question, language)
    if language == "zh" and (bare := re.search(r"零下(?![\d一二三四五六七八九十两多几])|冰点以下", text)):
        return Limit(0, "C", above=False), bare.span()
    if named := re.search(r"(above|below|under) freezing", text):
        return Limit(0, "C", above=named[1] == "above"), named.span()
    for match in _pattern(language).finditer(text):
        side = next((side for side in _SIDES[language] if match[side]), None)
        side = "from" if match["up"] else "to" if match["down"] else side
        unit = match["unit"] and next(u for u, form in _UNITS.items() if re.fullmatch(form, match["unit"]))
        needs_unit = match["number"] in ("a", "an") or (language == "zh" and side in ("from", "to"))
        if side and (unit or not (needs_unit or _NOT_A_FIGURE.match(text, match.end("number")))):
            value = _number(match["number"]) * (-1 if match["minus"] else 1)
            return Limit(value, unit, side in ("above", "from"), side in ("from", "to")), match.span()
    return None


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    sides = "|".join(f"(?P<{side}>{forms})" for side, forms in _SIDES[language].items())
    word = rf"(?:{'|'.join(word for word in _NUMBERS if word.isascii())})\b"
    spelled = rf"\b{word}(?:[ -]{word})?" if language == "en" else "[零一二两三四五六七八九十百]{1,4}"
    return re.compile(
        rf"(?:(?<![a-z])(?:{sides}) ?)?(?P<minus>-|−|minus |negative |零下|负)?"
        rf"(?P<number>(?<!\d)\d{{1,4}}(?:\.\d{{1,2}})?(?!\d)|{spelled}) ?(?P<unit>{'|'.join(_UNITS.values())})?"
        rf" ?(?:(?P<up>{_ABOVE_AFTER})|(?P<down>{_BELOW_AFTER}))?"
    )


def _number(text: str) -> float:
    if text[0].isdecimal():
        return float(text)
    total = 0
    for part in re.split("[ -]", text) if text.isascii() else text:
        value = _NUMBERS[part]
        is_multiplier = part in ("十", "百", "hundred") and total % 10
        total += total % 10 * (value - 1) if is_multiplier else value
    return total
