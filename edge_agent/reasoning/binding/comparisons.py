"""What a condition or a yes-or-no question asks of a result."""

from dataclasses import dataclass, field, replace
from typing import Literal

from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Mark, Quantity
from edge_agent.language.names import find_levels
from edge_agent.reasoning.reading import Comparison
from edge_agent.reasoning.utterance import Utterance, span, touches
from edge_agent.tools.vocabulary import blanked, is_only, listed

Relation = Literal["<", "<=", "==", ">=", ">"]
_RELATIONS: dict[str, Relation] = {
    "at_least": ">=",
    "at_most": "<=",
    "above": ">",
    "below": "<",
    "exactly": "==",
}
_TRAILING = {f"{kind}_after": relation for kind, relation in _RELATIONS.items()}
_REACH = 12
"""Characters between a comparison and its figure."""


@dataclass
class Criterion:
    comparisons: list[Comparison] = field(default_factory=list)
    is_denied: bool = False
    used: list[Stretch] = field(default_factory=list)
    rival: tuple[Relation, Stretch] | None = None
    """For "drier than bed 1": how to compare, and the words for the other thing to read."""

    @property
    def words(self) -> str:
        """Without its figures."""
        return next((str(one.value if one.figure is None else one.figure) for one in self.comparisons), "")

    @property
    def is_numeric(self) -> bool:
        return any(not isinstance(comparison.value, str) for comparison in self.comparisons)


def criterion_in(utterance: Utterance, stretch: Stretch) -> Criterion:
    test = Criterion()
    figures = [
        m for m in (*utterance.marks_in(stretch), *find_levels(utterance.text)) if _is_figure(m, stretch)
    ]
    if (between := utterance.find(stretch, "between")) and len(figures) > 1:
        low, high = sorted(figures[-2:], key=lambda m: getattr(m.value, "number", 0))
        _compare(test, ">=", low, between[0])
        _compare(test, "<=", high, between[0])
    for found in () if test.used else utterance.find(stretch, *_RELATIONS, *_TRAILING):
        _threshold(utterance, test, found, figures, stretch)
    denials = [
        found for found in utterance.find(stretch, "denials") if not _is_in_word(utterance, found, test)
    ]
    test.is_denied = len(denials) % 2 == 1
    words = " ".join(blanked(utterance.text, [*test.used, *denials])[slice(*stretch)].split())
    if test.rival:
        test.comparisons = [Comparison(test.rival[0], 0, words)]
    else:
        test.comparisons = [replace(one, figure=words) for one in test.comparisons] or [
            Comparison("==", words)
        ]
    test.comparisons = [replace(one, is_denied=test.is_denied) for one in test.comparisons]
    return test


def _is_figure(found: Mark, stretch: Stretch) -> bool:
    return isinstance(found.value, Quantity) and not found.value.is_ordinal and touches(found, [stretch])


def _threshold(
    utterance: Utterance, test: Criterion, found: Stretch, figures: list[Mark], clause: Stretch
) -> None:
    said, text = utterance.said(found).lower(), utterance.text
    free = [m for m in figures if not touches(m, test.used)]
    after = [m for m in free if found[1] <= m.start <= found[1] + _REACH]
    after = [m for m in after if is_only(text[found[1] : m.start], "determiners", "padding", "roughly")]
    before = [m for m in free if found[0] - _REACH <= m.end <= found[0]]
    leading = next((relation for kind, relation in _RELATIONS.items() if said in listed(kind)), None)
    trailing = next((relation for kind, relation in _TRAILING.items() if said in listed(kind)), None)
    if leading and after:
        _compare(test, leading, after[0], found)
    elif trailing and before:
        _compare(test, trailing, before[-1], found)
    elif leading and not test.comparisons and utterance.find(found, "than"):
        test.rival = leading, (found[1], clause[1])
        test.used.append((found[0], clause[1]))


def _compare(test: Criterion, relation: Relation, figure: Mark, words: Stretch) -> None:
    if isinstance(figure.value, Quantity):
        test.comparisons.append(Comparison(relation, figure.value.number, unit=figure.value.unit))
        test.used += [words, span(figure)]


def _is_in_word(utterance: Utterance, denial: Stretch, test: Criterion) -> bool:
    """The "no" of "no more than", and the second half of 开不开."""
    start, end = denial
    is_repeat = utterance.text[start - 1 : start] == utterance.text[end : end + 1] != " "
    return touches(denial, test.used) or is_repeat
