"""The `calculate` tool and its rule. The parser loads only when a question looks like a sum."""

import re
from typing import TYPE_CHECKING

from edge_agent.tools.tool import Context, tool
from edge_agent.types import Call, Failed, Result

if TYPE_CHECKING:
    from fractions import Fraction

_CUE = (
    r"[-+*/×÷^] ?[-\d(.$]|\d ?[x%²³]|[√加减乘除根折倍]|[平立次开]方|一半|分之"
    r"|\b(?:plus|minus|times|multipl|divide|per ?cent|square|cubed|root|sqrt|power|mod\b|modulo|half|over\b"
    r"|third of|quarter of|double|twice|add|sum of|product of|subtract|take (?:away|\d))"
)
_FRAME = (
    r"(?i)(?:(?:hey|ok|so|and|please|(?:can|could) you|tell me|do you know),? ){0,4}"
    r"(?P<asks>(?:what(?:'s| is| does|s)?|how much is|calculate|compute|work out|evaluate):? "
    r"|(?:请问|请?你?(?:帮我)?(?:计算|算)(?:一下|一算|算|下)?)[:,]? ?)?"
    r"(?P<sum>.+?)"
    r"(?P<equals> ?=| is(?: what)?| equals?(?: what)?| makes?"
    r"|,?(?:等于|是|得|为)?(?:多少钱?|几)[呀啊呢]?|等于)?"
    r"(?:,? please)?[ ?.!。]*"
)
_OPERATORS = frozenset(("+", "-", "×", "÷", "^", "√", "of", "off", "mod"))
_FAULTS = {
    "unreadable": (
        "I can't read that as arithmetic. Try something like 15% of 80.",
        "我看不懂这个算式。可以这样问：三十乘以四。",
    ),
    "zero": ("That divides by zero, so it has no answer.", "除数是零，没有结果。"),
    "range": ("That is too long or too large for me to work out.", "这个算式超出了我能计算的范围。"),
    "imaginary": ("A negative number has no real root of that kind.", "负数没有这样的实数根。"),
}


@tool(
    read_only=True, keywords=("plus", "minus", "times", "divided", "percent", "计算", "等于", "乘以", "除以")
)
def calculate(expression: str, context: Context) -> Result | Failed:
    """Work out an arithmetic expression."""
    from edge_agent.builtin import arithmetic, spoken

    # A small model may copy only part of the sum, which has another answer.
    for call in calculate_rule(context):
        expression = call.args["expression"] if expression in call.args["expression"] else expression
    try:
        framed = re.fullmatch(_FRAME, expression.strip()[: 2 * spoken.MAX_CHARS])
        tokens = spoken.tokens(framed["sum"] if framed else expression)
        value = arithmetic.evaluate(tokens)
    except arithmetic.NoAnswer as error:
        hint = _FAULTS[error.fault][context.language == "zh"]
        if error.fault == "unreadable":
            return Failed("BAD_EXPRESSION", hint)
        return Result({"error": hint}, hint, status="no_data")
    written = re.sub(r"(?<=[(√]) | (?=[)%])", "", " ".join(tokens))
    written = re.sub(r"(^|[-+×÷^] |\()- ", r"\1-", written)
    if context.language == "zh":
        written = written.replace(" of ", " × ")
    figure, is_exact = _figure(value)
    data = {"expression": written, "result": int(figure) if figure.lstrip("-").isdigit() else float(figure)}
    return Result(data, f"{written} {'=' if is_exact else '≈'} {figure}")


def calculate_rule(context: Context) -> list[Call]:
    question = context.question
    if len(question) > 250 or not re.search(_CUE, question.lower()):
        return []
    if not (match := re.fullmatch(_FRAME, question)):
        return []
    if not (match["asks"] or match["equals"]) and re.fullmatch(r"[-+]?[\d/-]+", match["sum"]):
        return []  # A date, a range or a telephone number.
    return [Call("calculate", {"expression": match["sum"]})] if _is_a_sum(match["sum"]) else []


def _is_a_sum(text: str) -> bool:
    from edge_agent.builtin import arithmetic, spoken

    try:
        tokens = spoken.tokens(text)
        arithmetic.evaluate(tokens)
    except arithmetic.NoAnswer as error:
        return error.fault != "unreadable" and len(text) <= spoken.MAX_CHARS
    return "√" in tokens or not _OPERATORS.isdisjoint(tokens[1:])


def _figure(value: "Fraction") -> tuple[str, bool]:
    """The value in full if it is short, else to ten figures or the cent; and whether that is exact."""
    from decimal import Decimal, localcontext

    if value.denominator == 1 and abs(value) < 10**30:
        return str(value), True
    with localcontext(prec=11) as precision:
        rounded = Decimal(value.numerator) / value.denominator
        if rounded != value:
            precision.prec = min(30, max(10, rounded.adjusted() + 3))
            rounded = Decimal(value.numerator) / value.denominator
        rounded = rounded.normalize()
    return f"{rounded:f}" if -9 < rounded.adjusted() < 30 else f"{rounded:e}", rounded == value
