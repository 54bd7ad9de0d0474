"""From a sum as people say it to the tokens of `arithmetic`."""

import re
from collections.abc import Iterator
from fractions import Fraction

from edge_agent.builtin.arithmetic import NoAnswer
from edge_agent.builtin.forms import forms_of
from edge_agent.language import all_words
from edge_agent.language.atoms import atom_at, atoms_of, is_glued, word_table
from edge_agent.language.marks import Quantity
from edge_agent.language.numerals import find_numerals

MAX_CHARS = 200
PREVIOUS = "that"
"""The token that stands for the last result."""
_LARGEST_PART = 100
"""Of "a third" and the like, which are kept exact."""
_SPELT_OUT = {
    "add": "{a} + {b}",
    "subtract": "{a} - {b}",
    "multiply": "{a} × {b}",
    "divide": "{a} ÷ {b}",
    "share": "{a} ÷ {b} × 100",
    "part": "{a} of {b}",
}


def tokens(expression: str) -> list[str]:
    if len(expression) > MAX_CHARS:
        raise NoAnswer("range")
    if form := next(forms_of("sum", expression, (0, len(expression))), None):
        parts = {name: expression[start:end] for name, (start, end) in form.parts.items()}
        expression = _mean_of(parts["a"]) if form.name == "mean" else _SPELT_OUT[form.name].format(**parts)
    found: list[str] = []
    units = set()
    for operand, operator in _pieces(expression):
        if operator == "tenths":
            found.append(_tenths(operand))
            continue
        if operand:
            quantity = _quantity(operand)
            units.add(quantity.unit)
            found += _written(quantity)
        found += operator.split()
    if len(units - {None, "percent"}) > 1:  # 2 km and 300 m do not make 302.
        raise NoAnswer("unreadable")
    return _with_implied(found)


def _mean_of(listed: str) -> str:
    joints = "|".join(tables["list_joint"] for tables in all_words("sums"))
    terms = re.split(joints, listed)
    if len(terms) < 2:  # "1,200" is one number, and the mean of one is not what anybody asks.
        raise NoAnswer("unreadable")
    return f"({' + '.join(terms)}) ÷ {len(terms)}"


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each operator, with the words before it."""
    atoms, done = atoms_of(text), 0
    for start, end, (operator, *_) in word_table("sums", "operators").scan(atoms):
        before, after = atom_at(atoms, start - 1), atom_at(atoms, end)
        is_hyphen = before.is_word and after.is_word and is_glued(atoms, start) and is_glued(atoms, end)
        if not (atoms[start].text == "-" and is_hyphen):
            yield text[done : atoms[start].start].strip(), operator
            done = atoms[end - 1].end
    yield text[done:].strip(), ""


def _quantity(words: str) -> Quantity:
    """Of "half" as 50% and as 0.5, the plain number comes last."""
    from edge_agent.language.quantities import find_quantities

    for found in reversed(find_quantities(words, loose=True)):
        if isinstance(found.value, Quantity) and (found.start, found.end) == (0, len(words)):
            return found.value
    raise NoAnswer("unreadable")


def _tenths(words: str) -> str:
    """八五, 85 and 8.5 are all 0.85."""
    digits = "".join(str(numeral.value).replace(".", "") for numeral in find_numerals(words))
    if not re.fullmatch(r"\d{1,3}", digits):
        raise NoAnswer("unreadable")
    return f"0.{digits}"


def _written(quantity: Quantity) -> list[str]:
    size = abs(quantity.number)
    digits = str(size) if isinstance(size, int) and size < 10**30 else f"{size:.15g}"
    part = Fraction(size).limit_denominator(_LARGEST_PART)
    is_recurring = part != Fraction(digits) and f"{float(part):.15g}" == digits
    written = ["(", str(part.numerator), "÷", str(part.denominator), ")"] if is_recurring else [digits]
    return ["-"] * (quantity.number < 0) + written + ["%"] * (quantity.unit == "percent")


def _with_implied(tokens: list[str]) -> list[str]:
    """What only the neighbours tell: 2(3 + 4), 17 % 5 and 2的10次方."""
    found: list[str] = []
    for token in tokens:
        last = found[-1] if found else ""
        if token == "power":
            if found[-2:-1] == ["of"]:
                found[-2] = "^"
            continue
        if token == "(" and (last == ")" or last[:1].isdigit()):
            found.append("×")
        elif last == "%" and token[0].isdigit():
            found[-1] = "mod"
        found.append(token)
    return found
