"""Whether a reader stumbled over a plan, and whether reading it step by step did better."""

from collections.abc import Sequence
from itertools import pairwise

from edge_agent.language.clause import Clause
from edge_agent.reasoning.binding.binder import bind
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.reading import Intent, Reading
from edge_agent.reasoning.rules.cutting import CONDITIONS, body, cut
from edge_agent.reasoning.utterance import Utterance, span
from edge_agent.tools.vocabulary import opening

_BRANCHES = (*CONDITIONS.values(), "else")


def is_misread_plan(utterance: Utterance, clauses: Sequence[Clause], reading: Reading) -> bool:
    """Whether a request has several steps, with the owner's tools, and the reader stumbled over them."""
    text, toolbox = utterance.text, utterance.toolbox
    pieces = (Clause(piece.role, piece.start, piece.end) for piece in cut(text) if not piece.is_joined)
    steps = [piece for piece in pieces if is_step(text, piece)] if toolbox.owned else []
    if not steps[1:] or not _may_cut(utterance, clauses, steps):
        return False
    readers = [reader_of(text, step, clauses) for step in steps]
    is_merged = any(one is other for one, other in pairwise(readers))
    is_miscast = [step.role in _BRANCHES for step in steps] != [one.role in _BRANCHES for one in readers]
    afters = utterance.find((0, len(text)), "afters")
    is_shifted = any(start < one.end <= end + 1 for start, end in afters for one in clauses)
    reads = (condition.read for intent in reading for condition in intent.conditions)
    is_lacking = any(intent.borrows and not intent.leans for intent in reading) or not all(
        read.tool and toolbox.tools[read.tool].is_satisfied_by(read.args) for read in reads
    )
    is_sure = all(clause.sure for clause in clauses)
    return is_merged or is_shifted or is_miscast or is_lacking or not is_sure or not _is_complete(reading)


def is_better(again: Reading, first: Reading) -> bool:
    """It leaves no doubt, or it keeps a condition that the first has lost."""
    orders = [intent for intent in again if intent.act == "order"]
    keeps_condition = any(map(_is_guarded, orders)) and not any(map(_is_guarded, first))
    return _is_complete(again) or (keeps_condition and all(intent.call for intent in orders))


def _is_guarded(intent: Intent) -> bool:
    return bool(intent.conditions or intent.timing.whenever)


def _is_complete(reading: Reading) -> bool:
    """Every order has its call, and nothing is doubted or left out."""
    return any(intent.call for intent in reading) and not any(
        intent.doubt or intent.left_out or (intent.act == "order" and not intent.call) for intent in reading
    )


def is_step(text: str, piece: Clause) -> bool:
    said = text[slice(*body(text, span(piece)))]
    return piece.role in _BRANCHES or mood(said) in ("order", "lookup", "question")


def _may_cut(utterance: Utterance, clauses: Sequence[Clause], steps: Sequence[Clause]) -> bool:
    """Not a correction, a prohibition or a message, nor questions that only our own tools answer."""
    if any(clause.withdrawn or (clause.sure and clause.role in ("dont", "foreign")) for clause in clauses):
        return False
    if any(found.value == "correction" for found in utterance.marks):
        return False
    bindings = [bind(utterance, clause) for clause in clauses if clause.tool]
    is_ours = all(utterance.toolbox.is_built_in(binding.tool) for binding in bindings)
    has_order = any(
        opening(utterance.text, "changing_verbs", at=body(utterance.text, span(s))[0]) for s in steps
    )
    if is_ours and not has_order and all(step.role == "call" for step in steps):
        return False
    return not any(start < step.start < end for one in bindings for start, end in one.texts for step in steps)


def reader_of(text: str, step: Clause, clauses: Sequence[Clause]) -> Clause:
    start, end = body(text, span(step))
    return max(clauses, key=lambda clause: min(end, clause.end) - max(start, clause.start))
