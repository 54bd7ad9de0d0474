"""Marks in a clause that its call does not account for."""

import re
from collections.abc import Iterator, Sequence

from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Mark, Moment, Name, Quantity
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.comparisons import criterion_in
from edge_agent.reasoning.binding.values import measures
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.objections.in_clause import is_ceasing
from edge_agent.reasoning.timing import is_present
from edge_agent.reasoning.utterance import Utterance, is_time, span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.effects import takes_steps
from edge_agent.tools.vocabulary import find, is_named, is_only, listed, opening

_PAUSE = r"(?<![ -~]) (?![ -~])|^ (?![ -~])"
"""Dictation sets Chinese clauses apart by spaces."""


def overlooked(
    utterance: Utterance, binding: Binding, used: Sequence[Stretch], *, is_deferred: bool
) -> Iterator[Stretch]:
    """Those that may alter a change. One that `is_deferred` has a condition or a timing."""
    for found in _unused(utterance, binding, used):
        if isinstance(found.value, str):
            is_harmless = _Cue(utterance, binding, found, is_deferred).is_harmless
        else:
            is_harmless = _is_harmless_value(utterance, binding, found)
        if not is_harmless:
            yield span(found)


def beyond_read(utterance: Utterance, binding: Binding, used: Sequence[Stretch]) -> list[Stretch]:
    """The times, names and measures that a read does not cover."""
    if not binding.tool.read_only:
        return []
    is_owned = not utterance.toolbox.is_built_in(binding.tool)
    compared = {start for start, _ in criterion_in(utterance, span(binding.clause)).used}

    def is_measure(found: Mark) -> bool:
        return is_owned and measures(found) not in (None, "share") and found.start not in compared

    unused = _unused(utterance, binding, used)
    return [span(m) for m in unused if is_time(m) or isinstance(m.value, Name) or is_measure(m)]


def _unused(utterance: Utterance, binding: Binding, used: Sequence[Stretch]) -> list[Mark]:
    """Leaving out those in a courtesy, "today", and the 3 of a tool's own 3D."""
    stretch, tool = span(binding.clause), binding.tool
    courtesies = utterance.find(stretch, "courtesies", "wishes")
    own = f" {tool.name.replace('_', ' ')} {' '.join(tool.keywords)} ".lower()

    def is_explained(found: Mark) -> bool:
        said, word = (utterance.text[found.start : found.end + more].lower().strip() for more in (0, 1))
        is_own = f" {said} " in own or (word != said and f" {word}" in f"{own}{tool.description.lower()}")
        is_courtesy = any(start <= found.start and found.end <= end for start, end in courtesies)
        return is_own or is_courtesy or is_present(found, utterance.context.now)

    return [m for m in utterance.marks_in(stretch, used) if m.start >= stretch[0] and not is_explained(m)]


def _is_harmless_value(utterance: Utterance, binding: Binding, found: Mark) -> bool:
    """The "half" of an option, a "one" that counts nothing, and the past day of something that is logged."""
    said = utterance.said(span(found))
    if isinstance(found.value, Quantity):
        has_options = any(argument.options for argument in arguments_of(binding.tool).values())
        is_half = has_options and said.lower() in listed("halves")
        return is_half or (found.value == Quantity(1) and not said.isdigit())
    is_over = isinstance(found.value, Moment) and found.value.at.date() <= utterance.context.now.date()
    return is_over and is_named(binding.tool.name, "recording_verbs")


class _Cue:
    """A cue in a change's clause, and the words on each side of it."""

    def __init__(self, utterance: Utterance, binding: Binding, found: Mark, is_deferred: bool) -> None:
        self._utterance, self._binding, self._is_deferred = utterance, binding, is_deferred
        self._kind, self._said = found.value, utterance.said(span(found))
        self._whole = utterance.said(span(binding.clause))
        self._before = utterance.said((binding.clause.start, found.start))
        self._after = utterance.said((found.end, binding.clause.end))

    @property
    def is_harmless(self) -> bool:
        binding, clause, before, after = self._binding, self._binding.clause, self._before, self._after
        match self._kind:
            case "negation":
                is_otherwise = clause.role == "else" and is_only(before, "fillers", "ifs")
                is_lead = is_otherwise or self._is_reply or self._is_in_preamble
                return is_lead or is_ceasing(self._utterance, binding)
            case "question":
                is_favour = self._said == "?" and bool(find(before, "favours"))
                return is_favour or self._is_in_preamble or mood(self._whole) == "order"
            case "past":
                is_record = is_named(binding.tool.name, "recording_verbs")
                return is_record or self._is_in_preamble or self._is_inside_order
            case "reported":
                return bool(binding.texts) or (self._is_inside_order and not is_only(after))
            case "correction":
                return is_only(before, "fillers", "retractions") or (is_only(after) and clause.follows)
            case "relative":
                return clause.way != "to" or not takes_steps(binding.tool)
            case "condition":
                return self._is_deferred or bool(find(after, "wishing_ends"))
            case "later":
                is_urging = self._said.lower() in listed("urging") and not find(self._whole, "befores")
                return self._is_deferred or is_urging
        return False

    @property
    def _is_reply(self) -> bool:
        """The "no" of "no put it back on" is to the last turn."""
        is_first = self._binding.clause.follows and is_only(self._before, "fillers")
        has_verb = opening(self._after.lstrip(), "changing_verbs") and find(self._after, "pronouns")
        return is_first and self._said.lower() in listed("bare_no") and bool(has_verb)

    @property
    def _is_inside_order(self) -> bool:
        return mood(self._whole) == "order" and bool(find(self._before, "changing_verbs"))

    @property
    def _is_in_preamble(self) -> bool:
        """In what only leads up to the order: "it isn't needed, switch it off"."""
        inside, _, order = re.sub(_PAUSE, ",", self._after).partition(",")
        preamble = (self._before + self._said).rpartition(",")[2] + inside
        has_verb = mood(order) == "bare" and bool(find(order, "changing_verbs", "on", "off"))
        return mood(order) == "order" or (has_verb and mood(preamble) != "prohibition")
