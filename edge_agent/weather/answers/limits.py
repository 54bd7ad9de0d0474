"""Thresholds in a question: "above 25", "colder than five degrees", 零下十度以下."""

import re
from typing import NamedTuple

from edge_agent.language.numerals import find_numerals
from edge_agent.weather.answers.vocabulary import Span

_UNITS = {
    "F": r"(?:°|degrees?)? ?f(?:ahrenheit)?\b|华氏度?",
    "C": r"(?:°|degrees?)? ?c(?:elsius|entigrade)?\b|摄氏度?",
    "degrees": r"°|degrees?|度",
    "km/h": r"km/?h|kph|公里",
    "mph": r"mph|miles",
    "m/s": r"m/s|米每秒",
    "knots": r"knots",
    "force": r"级",
    "mm": r"mm|millimet\w+|毫米",
    "cm": r"cm|centimet\w+|厘米",
    "in": r"inch(?:es)?|英寸",
}
_BEFORE = (
    r"(?<![a-z])(?:(?P<above>above|over|tops?|exceeds?"
    r"|(?:more|higher|hotter|warmer|greater|stronger|faster) than|(?:超不)?超过|高于|大于|高过|多于)"
    r"|(?P<below>below|under|(?:less|lower|colder|cooler) than|低于|不到|小于|少于|跌破)"
    r"|(?P<to>at most|(?:down|drop|fall|dip)s? to|降到|降至)"
    r"|(?P<from>at least|reach(?:es)?|hits?|(?:get|up|rise|climb)s? to|达到|升到|至少|(?:到不)?到)"
    r"|(?P<about>(?:有没)?有|(?:上不|能|会)上))?"
    r" *(?P<minus>−|minus |negative |零下|负)?$"
)
_AFTER = r" ?(?:(?P<from>以上|or (?:more|higher|above|warmer))|(?P<to>以下|or (?:less|lower|below|colder)))"
_NOT_A_FIGURE = (
    r" ?(?:[:/点号日月天时个周下些-]|[ap]\.?m\b|o'clock|st\b|nd\b|rd\b|th\b|day|hour|week|min|month)"
)
_FREEZING = r"(?:above|below|under) freezing|\bthaw\b|零下(?![\d一二三四五六七八九十两多几])|冰点以下"


class Limit(NamedTuple):
    value: float
    unit: str | None
    above: bool
    inclusive: bool = False

    def is_met(self, figure: float) -> bool:
        return self.inclusive if figure == self.value else (figure > self.value) == self.above


def find_limit(folded: str) -> tuple[Limit, Span] | None:
    if freezing := re.search(_FREEZING, folded):
        return Limit(0, "freezing", above=freezing[0].startswith(("above", "thaw"))), freezing.span()
    # 零下 is a minus sign, not a zero; "an inch" is a one.
    text = folded.replace("零下", " 负").replace(" an inch", "  1 inch")
    for numeral in find_numerals(text):
        offset = max(0, numeral.start - 30)
        before = re.search(_BEFORE, text[offset : numeral.start])
        unit, end = ("%", numeral.end) if numeral.percent else _unit_at(text, numeral.end)
        after = re.compile(_AFTER).match(text, end)
        sides = (after or before).groupdict() if before else {}
        side = next((name for name, words in sides.items() if words and name != "minus"), None)
        if side == "about":  # 有35度吗 asks if it gets that far from mild, whichever way that is.
            is_downward = bool(before and before["minus"])
            side = None if unit not in ("degrees", "force") else "to" if is_downward else "from"
        is_figure = unit or not (re.compile(_NOT_A_FIGURE).match(text, end) or sides.get("from") == "到")
        if before and side and is_figure:
            value = -numeral.value if before["minus"] else numeral.value
            if value <= 0 and unit == "degrees" and not text.isascii():
                unit = "C"  # 零度 and 零下 speak of frost, even where the home uses Fahrenheit.
            limit = Limit(value, unit, above=side in ("above", "from"), inclusive=side in ("from", "to"))
            return limit, (offset + before.start(), after.end() if after else end)
    return None


def _unit_at(text: str, position: int) -> tuple[str | None, int]:
    for unit, forms in _UNITS.items():
        if match := re.compile(f" ?(?:{forms})").match(text, position):
            return unit, match.end()
    return None, position
