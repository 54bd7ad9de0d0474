"""From a sum as people say it, in English or Chinese, to tokens."""

import re

from edge_agent.builtin.arithmetic import NoAnswer
from edge_agent.language.numerals import find_numerals

MAX_CHARS = 200
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_SCALES = "hundred|thousand|million|billion|trillion"
_WORD = f"(?:{_TENS}|(?:thir|four|fif|six|seven|eigh|nine)teen|ten|eleven|twelve|zero|{_UNITS}|{_SCALES})"
_SPELLED = rf"\b{_WORD}(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and ){_WORD})*\b"
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_SCALES = "十百千万"
_N = r"(-?\d+(?:\.\d+)?)"
_BEFORE_NUMBERS_ZH = (("一半", "0.5"), ("百分之", " pct "), ("两", "二"), ("千分之", " 1000分之"))
_REWRITES = (
    (r"(?<=\d) ?(?:point|点) ?(?=\d)", "."),
    (r"(?<=\d) and a half", ".5"),
    (r"^(?:add|(?:the )?sum of) (.+) (?:and|to) (.+)", r"\1 + \2"),
    (r"^(?:subtract|take) (.+) from (.+)", r"\2 - \1"),
    (r"^(?:multiply|(?:the )?product of) (.+) (?:by|and|with) (.+)", r"\1 × \2"),
    (r"^divide (.+) by (.+)", r"\1 ÷ \2"),
    (r"(?:the )?square root of|sqrt|root of", "√"),
    (r"(?:raised )?to the power(?: of)?|\*\*", "^"),
    (r"(?:raised )?to the (\d+)(?:st|nd|rd|th)(?: power)?", r"^ \1"),
    (r"squared|²", "^ 2"),
    (r"cubed|³", "^ 3"),
    (r"(?:a |1 )?half(?: of)?", "0.5 of"),
    (r"(?:a |1 )third of", "(1 ÷ 3) of"),
    (r"(?:a |1 )quarter of", "0.25 of"),
    (r"\b(?:double|twice)\b", "2 of"),
    (r"per ?cent", "%"),
    (r"% (?:tip|tax) on", "% of"),
    (r"% ?(?=\d)", " mod "),
    (r"modulo", "mod"),
    (r"plus|added to", "+"),
    (r"minus|take away|negative|−", "-"),
    (r"multiplied by|times|\*|(?<![a-z])x(?![a-z])", "×"),
    (r"divided by|over|/", "÷"),
    (r"(?<=[\d)]) ?\(", " × ("),
    (r"[$£€¥]", ""),
)
_REWRITES_ZH = (
    (rf" ?pct ?{_N}", r"\1%"),
    (rf"{_N} ?分之 ?{_N}", r"(\2 ÷ \1)"),
    (r"打?(\d)\.?(\d?)折", r" of 0.\1\2"),
    (r"的?(?:算术)?平方根|开平方|开根号|开方", "^ 0.5"),
    (rf"的 ?{_N} ?次[方幂]", r"^ \1"),
    (r"的?平方", "^ 2"),
    (r"的?立方", "^ 3"),
    (r"根号下?", "√"),
    (r"再|倍|[元块]钱?", ""),
    (r"加上?", "+"),
    (r"减[去掉]?|负", "-"),
    (r"乘[以上]?", "×"),
    (r"除以?", "÷"),
    (r"的", " of "),
)


def tokens(expression: str) -> list[str]:
    if len(expression) > MAX_CHARS:
        raise NoAnswer("range")
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", expression.lower())
    text = re.sub(rf"(?:\d+(?:\.\d+)?) ?(?:(?:{_SCALES})\b|[万亿]|千(?!分))", _scaled, text)
    text = re.sub(_SPELLED, _english_number, re.sub(rf"\ba (?={_SCALES})", "one ", text))
    is_chinese = any(char >= "\u3400" for char in text)
    if is_chinese:
        for old, new in _BEFORE_NUMBERS_ZH:
            text = text.replace(old, new)
        text = re.sub(f"[{_HAN_DIGITS}{_HAN_SCALES}亿]+", _chinese_number, text)
    for pattern, replacement in _REWRITES + (_REWRITES_ZH if is_chinese else ()):
        text = re.sub(pattern, replacement, text)
    return re.findall(
        r"\d+(?:\.\d+)?(?:e-?\d{1,2}(?!\d))?|[a-z]+|\S", re.sub(r"(?<!\d)\.(?=\d)", "0.", text), re.ASCII
    )


def _value(numeral: str) -> str:
    found = list(find_numerals(numeral))
    if len(found) != 1 or (found[0].start, found[0].end) != (0, len(numeral)):
        raise NoAnswer("unreadable")
    return f"{found[0].value:.15g}".replace("e+", "e")


def _scaled(match: re.Match[str]) -> str:
    return _value(match[0])


def _english_number(match: re.Match[str]) -> str:
    parts = re.split("[ -]", match[0].replace(" and ", " "))
    if all(
        re.fullmatch(f"zero|{_UNITS}", part) for part in parts
    ):  # The "one four" of "three point one four".
        return "".join(map(_value, parts))
    shape = "".join(
        "S" if re.fullmatch(_SCALES, p) else "T" if re.fullmatch(_TENS, p) else "n" for p in parts
    )
    if re.search("n[nT]|TT", shape):  # "two fifty" may be 250 or 2.50.
        raise NoAnswer("unreadable")
    return _value(" ".join(parts))


def _chinese_number(match: re.Match[str]) -> str:
    numeral = match[0]
    if all(char in _HAN_DIGITS for char in numeral):
        return "".join(str(_HAN_DIGITS.index(char)) for char in numeral)
    if re.search(f"[{_HAN_DIGITS[1:]}]{{2}}|万.*亿|亿[^零]$", numeral):
        raise NoAnswer("unreadable")
    if numeral[-1] in _HAN_DIGITS and numeral[-2] in _HAN_SCALES[1:]:  # 一百五 is 150.
        numeral += _HAN_SCALES[_HAN_SCALES.index(numeral[-2]) - 1]
    return _value(numeral)
