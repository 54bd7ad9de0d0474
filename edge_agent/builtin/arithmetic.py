"""Exact arithmetic on a list of tokens, by precedence climbing."""

import math
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, NamedTuple

MAX_MAGNITUDE = 10**100
_MAX_DENOMINATOR_BITS = 2000
_BINDING = {"+": 1, "-": 1, "×": 2, "÷": 2, "mod": 2, "of": 3, "off": 3, "^": 5}
_SIGN_BINDING = 4
Fault = Literal["unreadable", "zero", "range", "imaginary"]


class NoAnswer(ValueError):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class _Term(NamedTuple):
    value: Fraction
    is_percent: bool = False


def evaluate(tokens: Iterable[str]) -> Fraction:
    """The value of tokens such as ["15", "%", "of", "80"]. The caller bounds their number."""
    rest = deque(tokens)
    value = _expression(rest, 0).value
    if rest:
        raise NoAnswer("unreadable")
    return value


def _expression(rest: deque[str], binding: int) -> _Term:
    left = _operand(rest)
    while rest and _BINDING.get(rest[0], 0) > binding:
        operator = rest.popleft()
        right = _expression(rest, _BINDING[operator] - (operator == "^"))
        left = _Term(_bounded(_apply(operator, left, right)))
    return left


def _operand(rest: deque[str]) -> _Term:
    token = rest.popleft() if rest else ""
    if token in ("-", "+"):
        term = _expression(rest, _SIGN_BINDING)
        return term._replace(value=-term.value) if token == "-" else term
    if token == "√":
        return _Term(_power(_operand(rest).value, Fraction(1, 2)))
    if token == "(":
        value = _expression(rest, 0).value
        if not rest or rest.popleft() != ")":
            raise NoAnswer("unreadable")
    elif token[:1].isdigit():
        value = _bounded(Fraction(token))
    else:
        raise NoAnswer("unreadable")
    if rest and rest[0] == "%":
        rest.popleft()
        return _Term(value / 100, is_percent=True)
    return _Term(value)


def _apply(operator: str, left: _Term, right: _Term) -> Fraction:
    a, b = left.value, right.value
    if operator in ("÷", "mod") and b == 0:
        raise NoAnswer("zero")
    if operator in ("+", "-") and right.is_percent and not left.is_percent:
        b *= a  # As on a pocket calculator, 80 + 10% is 88.
    match operator:
        case "+":
            return a + b
        case "-":
            return a - b
        case "÷":
            return a / b
        case "mod":
            return a % b
        case "off":
            return b * (1 - a) if left.is_percent else b - a
        case "^":
            return _power(a, b)
    return a * b


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if base == 0:
        if exponent < 0:
            raise NoAnswer("zero")
        return Fraction(exponent == 0)
    if base < 0 and exponent.denominator != 1:
        raise NoAnswer("imaginary")
    if abs(float(exponent) * math.log10(abs(base))) > math.log10(MAX_MAGNITUDE):
        raise NoAnswer("range")
    if exponent.denominator == 1 and abs(exponent) <= 400:
        return base ** int(exponent)
    return Fraction(f"{math.pow(base, exponent):.15g}")


def _bounded(value: Fraction) -> Fraction:
    if value and not Fraction(1, MAX_MAGNITUDE) <= abs(value) <= MAX_MAGNITUDE:
        raise NoAnswer("range")
    return Fraction(float(value)) if value.denominator.bit_length() > _MAX_DENOMINATOR_BITS else value
