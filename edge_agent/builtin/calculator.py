"""The `calculate` tool and its rule."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction

from edge_agent.builtin import sums
from edge_agent.builtin.arithmetic import NoAnswer, evaluate
from edge_agent.builtin.conversions import Conversion, conversion_in
from edge_agent.builtin.forms import call_of, reply, trimmed
from edge_agent.language import words
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark, Quantity
from edge_agent.language.numerals import tidy
from edge_agent.language.units import MONEY, dimension
from edge_agent.language.wording import word_quantity
from edge_agent.tools.tool import Context
from edge_agent.types import Failed, Language, Result

_OPERATORS = frozenset(("+", "-", "×", "÷", "^", "of", "off", "mod"))
_CONVERTED_FIGURES = 4


def calculate(expression: str, context: Context, follows: bool = False) -> Result | Failed:
    """Work out an arithmetic expression."""
    language = context.language
    text = expression[slice(*trimmed(expression, (0, len(expression)), "sums"))]
    if len(text) <= sums.MAX_CHARS and (conversion := conversion_in(text)):
        return _converted(conversion, language)
    try:
        tokens = _continued(sums.tokens(text), context, follows)
        value = evaluate(tokens)
    except NoAnswer as error:
        hint = reply(f"sum_{error.fault}", language)
        if error.fault == "unreadable":
            return Failed("BAD_EXPRESSION", hint)
        return Result({"error": hint}, hint, status="no_data")
    written = " ".join(words(language, "sums")["shown"].get(token, token) for token in tokens)
    written = re.sub(r"(^|[-+×÷^] |\()- ", r"\1-", re.sub(r"(?<=[(√]) | (?=[)%])", "", written))
    figure, is_exact = _figure(value)
    data = {"expression": written, "result": int(figure) if figure.lstrip("-").isdigit() else float(figure)}
    return Result(data, f"{written} {'=' if is_exact else '≈'} {figure}", state={"calculated": figure})


def read_sum(context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
    inside = trimmed(context.question, stretch, "sums")
    text = context.question[slice(*inside)]
    is_bare = text == context.question[slice(*stretch)].strip(" ?.")
    if len(text) > sums.MAX_CHARS or (is_bare and re.fullmatch(r"[-+]?[\d/-]+", text)):
        return []  # A date, a range or a telephone number.
    if conversion := conversion_in(text):
        is_ours = conversion.number is not None or _is_money(conversion)
    else:
        is_ours = _is_sum(text, context, is_later_clause=stretch[0] > 0)
    return call_of("calculate", stretch, expression=inside) if is_ours else []


def bind_sum(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """A reader may point at only a part of a sum, whose result would be wrong. Take all of it."""
    whole = [] if clause.withdrawn else read_sum(context, marks, (clause.start, clause.end))
    return replace(clause, words=whole[0].words) if whole else clause


def _is_sum(text: str, context: Context, *, is_later_clause: bool) -> bool:
    try:
        tokens = _continued(sums.tokens(text), context, follows=False)
        # In a later clause "it" is the result of the one before, which is put in when that has run.
        evaluate("1" if token == sums.PREVIOUS and is_later_clause else token for token in tokens)
    except NoAnswer as error:
        return error.fault != "unreadable"
    return "√" in tokens or not _OPERATORS.isdisjoint(tokens[1:])


def _continued(tokens: list[str], context: Context, follows: bool) -> list[str]:
    """ "Times twelve" and "divide that by four" go on from the last result; "minus five" only may."""
    is_next = follows or (context.previous and "calculate" in context.previous[2])
    if not tokens or not is_next or not (last := context.state.get("calculated")):
        return tokens
    if tokens[0] in (_OPERATORS if follows else ("×", "÷", "^")):
        tokens = [sums.PREVIOUS, *tokens]
    value = ["(", "-", last[1:], ")"] if last.startswith("-") else [last]
    return [part for token in tokens for part in (value if token == sums.PREVIOUS else [token])]


def _is_money(conversion: Conversion) -> bool:
    return {dimension(conversion.given.unit or ""), dimension(conversion.unit)} <= MONEY


def _converted(conversion: Conversion, language: Language) -> Result:
    given, unit, number = conversion
    if number is None:
        hint = reply("no_exchange_rates" if _is_money(conversion) else "other_measure", language)
        return Result({"error": hint}, hint, status="no_data")
    source, rounded = Quantity(_rounded(given.number), given.unit), _rounded(number)
    written, converted = word_quantity(source, language), word_quantity(Quantity(rounded, unit), language)
    text = f"{written} {'=' if (source, rounded) == (given, number) else '≈'} {converted}"
    return Result(
        {"expression": written, "result": rounded, "unit": unit}, text, state={"calculated": str(rounded)}
    )


def _rounded(number: float) -> float:
    return tidy(round(number, 2) if abs(number) >= 10 else float(f"{number:.{_CONVERTED_FIGURES}g}"))


def _figure(value: Fraction) -> tuple[str, bool]:
    """The value in full if it is short, else to ten figures or the cent; and whether that is exact."""
    if value.denominator == 1 and abs(value) < 10**30:
        return str(value), True
    with localcontext(prec=11) as precision:
        rounded = Decimal(value.numerator) / value.denominator
        if rounded != value:
            precision.prec = min(30, max(10, rounded.adjusted() + 3))
            rounded = Decimal(value.numerator) / value.denominator
        rounded = rounded.normalize()
    return f"{rounded:f}" if -9 < rounded.adjusted() < 30 else f"{rounded:e}", rounded == value
