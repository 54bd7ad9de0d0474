"""Joints whose meaning is the same however a reader has cut the words around them."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.clause import Clause
from edge_agent.language.text import terms
from edge_agent.reasoning.utterance import Utterance, span
from edge_agent.tools.vocabulary import find, is_named, is_only, opening, skip, without


def recut(utterance: Utterance, clauses: Sequence[Clause]) -> list[Clause]:
    kept: list[Clause] = []
    for clause in (one for given in clauses for one in _with_answer_apart(utterance.text, given)):
        if kept and (whole := _as_one_message(utterance, kept[-1], clause)):
            kept[-1] = whole
        else:
            kept.append(_with_its_own_sense(utterance.text, clause))
    return _with_veto_as_unless(utterance, kept)


def _with_answer_apart(text: str, clause: Clause) -> list[Clause]:
    """The words "if so," are a condition, in whichever clause they stand first."""
    opened = opening(text, "ifs", at=skip(text, "fillers", at=clause.start))
    end = opened and opening(text, "so", "not_so", at=skip(text, at=opened))
    is_plain = clause.start and clause.role in ("call", "none", "remark")
    if not end or not is_plain or text[end : end + 1] != ",":
        return [clause]
    rest = [] if is_only(text[end : clause.end]) else [replace(clause, start=end + 1)]
    return [Clause("if", clause.start, end + 1), *rest]


def _with_its_own_sense(text: str, clause: Clause) -> Clause:
    """An "unless" that was read as an "if" would make the change just when it is not wanted."""
    start = skip(text, "fillers", "joints", at=clause.start)
    is_unless = clause.role == "if" and opening(text, "plain_unlesses", at=start)
    return replace(clause, role="unless") if is_unless else clause


def _as_one_message(utterance: Utterance, first: Clause, second: Clause) -> Clause | None:
    """The "and" of "ask Jo to buy milk and eggs" belongs to the message."""
    name = next((name for name in first.words if is_named(name, "message_names")), "")
    is_same = (first.role, first.tool, first.options) == (second.role, second.tool, second.options)
    if not is_same or second.words.keys() != {name}:
        return None
    (start, cut_at), (resumes, end) = first.words[name][-1], second.words[name][0]
    is_adjacent = cut_at <= resumes and not without(utterance.said((cut_at, resumes)), "joints").strip(" ,")
    if not is_adjacent or (second.sure and not opening(utterance.text, "joints", at=resumes)):
        return None
    message = (*first.words[name][:-1], (start, end), *second.words[name][1:])
    return replace(first, end=second.end, words={**first.words, name: message})


def _with_veto_as_unless(utterance: Utterance, clauses: list[Clause]) -> list[Clause]:
    """In "water bed 3, but if it rains, don't", the rain is what stops it."""
    if [clause.role for clause in clauses[-3:]] != ["call", "if", "dont"]:
        return clauses
    *earlier, order, condition, veto = clauses
    said, is_alone = utterance.said(span(veto)), not any(clause.tool for clause in earlier)
    is_corrected = any(found.value == "correction" for found in utterance.marks_in(span(veto)))
    is_veto = find(said, "prohibitions") and repeats(said, utterance.said(span(order)))
    if is_corrected or not (is_alone and is_veto and is_set_off(utterance.text, condition)):
        return clauses
    return [*earlier, order, replace(condition, role="unless"), replace(veto, role="remark")]


def repeats(prohibition: str, order: str) -> bool:
    """Whether a prohibition names nothing but what the order does."""
    named = without(prohibition, "prohibitions", "fillers", "courtesies", "pronouns", "doing")
    return all(term in order.lower() for term in terms(named))


def is_set_off(text: str, condition: Clause) -> bool:
    """By a pause or a joint, so that it may belong to what follows it."""
    start = skip(text, at=condition.start)
    return bool(opening(text, "joints", at=start)) or text[:start].rstrip()[-1:] in ",.;!。"
