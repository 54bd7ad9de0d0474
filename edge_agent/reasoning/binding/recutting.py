"""Joints whose meaning is the same however a reader has cut the words around them."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.clause import Clause
from edge_agent.reasoning.utterance import Utterance
from edge_agent.tools.vocabulary import is_only, opening, skip


def recut(utterance: Utterance, clauses: Sequence[Clause]) -> list[Clause]:
    return [one for clause in clauses for one in _with_answer_apart(utterance.text, clause)]


def _with_answer_apart(text: str, clause: Clause) -> list[Clause]:
    """The words "if so," are a condition, in whichever clause they stand first."""
    opened = opening(text, "ifs", at=skip(text, "fillers", at=clause.start))
    end = opened and opening(text, "so", "not_so", at=skip(text, at=opened))
    is_plain = clause.start and clause.role in ("call", "none", "remark")
    if not end or not is_plain or text[end : end + 1] != ",":
        return [clause]
    rest = [] if is_only(text[end : clause.end]) else [replace(clause, start=end + 1)]
    return [Clause("if", clause.start, end + 1), *rest]
