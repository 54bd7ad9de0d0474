"""Numbers that pick things out: "bed 2", "beds 1, 3 and 4", "beds 1 to 4"."""

from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Mark, Quantity
from edge_agent.tools.arguments import Argument
from edge_agent.tools.glossary import spellings
from edge_agent.tools.vocabulary import any_of, blanked, is_only, listed, opening

MAX_RANGE = 32
_UNKNOWN_NOUN_CHARS = 2


def is_labelled(text: str, found: Mark, argument: Argument) -> bool:
    """Whether the argument's own noun stands beside the number, or the number is an ordinal."""
    if not isinstance(found.value, Quantity):
        return False
    nouns = _nouns(argument)
    if argument.kind != "label":
        return not found.value.unit and text[found.end :].lstrip().lower().startswith(nouns)
    before = text[: found.start].lower().rstrip()
    for lead in listed("before_number"):
        before = before.removesuffix(lead).rstrip()
    is_marked = found.value.is_ordinal or opening(text, "after_label", at=found.end)
    return not found.value.unit and bool(before.endswith(nouns) or is_marked)


def listed_with(
    text: str, first: Mark, others: list[Mark], argument: Argument, takes_or: bool
) -> tuple[list[float], Stretch]:
    """The numbers of the list or range that goes on from `first`, and the stretch of it all."""
    numbers: list[float] = []
    last = first
    is_plural = text[: first.start].rstrip().lower().endswith(f"{argument.noun}s")
    for found in others:
        if (
            found.start < last.end
            or not isinstance(found.value, Quantity)
            or not isinstance(last.value, Quantity)
        ):
            continue
        gap = without_nouns(text[last.end : found.start], argument)
        low, high = last.value.number, found.value.number
        if gap.strip() in listed("range_joiners") or (not gap and high < 0):
            if not (is_plural or found.value.is_ordinal) or not 0 < abs(high) - low <= MAX_RANGE:
                break
            numbers += range(int(low) + 1, abs(int(high)) + 1)
        elif gap.strip() and is_only(gap, "list_joiners", "determiners", *["alternatives"] * takes_or):
            numbers.append(high)
        else:
            break
        last = found
    return numbers, (first.start, last.end)


def _nouns(argument: Argument) -> tuple[str, ...]:
    return tuple(spellings(argument.noun))


def without_nouns(gap: str, argument: Argument) -> str:
    nouns = any_of(frozenset({*_nouns(argument), *listed("after_label", "before_number")}))
    gap = blanked(gap, (found.span() for found in nouns.finditer(gap)))
    joiner = any_of(listed("list_joiners", "range_joiners", "alternatives")).search(gap)
    # The glossary cannot know every noun, as the 床 of 1号床和3号床.
    is_noun = joiner and not gap.isascii() and len(gap[: joiner.start()].strip()) <= _UNKNOWN_NOUN_CHARS
    return gap[joiner.start() :] if joiner and is_noun else gap
