"""The rule for an order that its speaker corrects: "kettle on, no wait, the lamp"."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.home_assistant.order_rules import read_order
from edge_agent.home_assistant.phrase import ACTING, PADDING, Phrase, between_joints, span
from edge_agent.home_assistant.question_rules import is_question
from edge_agent.home_assistant.sorting import Sorted
from edge_agent.home_assistant.vocabulary import Word
from edge_agent.language.clause import Clause
from edge_agent.language.marks import Mark


def read_corrected(whole: Phrase, marks: Sequence[Mark]) -> Clause | None:
    """One plain order, and after the correction another order, another device or another figure."""
    cues = [word for word in whole.having("correcting") if _stands_alone(whole, word)]
    if len(cues) != 1:
        return None
    cue, end = span(cues), len(whole.text)
    first, second = (Sorted(whole.over(at), marks) for at in ((0, cue[0]), (cue[1], end)))
    if (
        not (_is_single(first) and _is_single(second))
        or len(orders := read_order(first, has_last=False)) != 1
    ):
        return None
    if second.is_only_target and not second.value:
        name, words = "target", second.phrase.runs(second.target)
    elif second.value and not second.target and all(word.has(*PADDING) for word in second.rest):
        name, words = "value", second.value
    elif second.nouns and second.has(*ACTING) and len(instead := read_order(second, has_last=False)) == 1:
        return replace(instead[0], start=0, withdrawn=((0, cue[1]),))
    else:
        return None
    (order,) = orders
    if name not in order.words:
        return None
    return replace(order, end=end, words={**order.words, name: words}, withdrawn=(*order.words[name], cue))


def _stands_alone(whole: Phrase, cue: Word) -> bool:
    """Not the "no" of "lights on, no music"."""
    is_phrase = len(cue.pieces) > 1 and cue.pieces[0].is_word
    return whole.beside(cue, -1).has("pause") and (is_phrase or whole.beside(cue, 1).has("pause"))


def _is_single(part: Sorted) -> bool:
    is_joined = part.has("joint", "also", "except") or bool(between_joints(part.phrase.words)[1:])
    return not (is_joined or part.timing or is_question(part, ()))
