"""The check between a reading and a change, the same for every reader. It asks; it never repairs."""

import re
from collections.abc import Sequence
from itertools import chain

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.foreign import is_foreign
from edge_agent.language.marks import Mark, Moment, Name, Quantity
from edge_agent.language.messages import message
from edge_agent.reasoning.binding import Binding
from edge_agent.reasoning.comparisons import criterion_in
from edge_agent.reasoning.contradictions import against_call, from_neighbours, is_ceasing
from edge_agent.reasoning.corroboration import is_spelled_out, other_orders
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.relative import takes_steps
from edge_agent.reasoning.timing import is_present
from edge_agent.reasoning.utterance import Utterance, is_time, span, touches
from edge_agent.reasoning.values import measures
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.vocabulary import blanked, find, is_named, is_only, listed

_PAUSE = re.compile(r"(?<![ -~]) (?![ -~])|^ (?![ -~])")
"""Dictation sets Chinese clauses apart by spaces."""


class Check:
    """`used` holds every stretch that the whole reading has accounted for."""

    def __init__(self, utterance: Utterance, clauses: Sequence[Clause], used: Sequence[Stretch]) -> None:
        self._utterance, self._clauses, self._used = utterance, clauses, used
        self._text, self._now = utterance.text, utterance.context.now

    def doubt(self, binding: Binding, index: int, *, is_deferred: bool) -> str:
        """Why the change in clause `index` must be asked about first, or nothing."""
        utterance, language = self._utterance, self._utterance.context.language
        if is_foreign(" ".join(blanked(self._text, binding.texts).split())):
            return message("foreign", language)
        objections = chain(
            (span(m) for m in self._unused(binding) if not self._is_harmless(m, binding, is_deferred)),
            against_call(utterance, binding, self._used),
            from_neighbours(utterance, self._clauses, index, self._used),
        )
        if stretch := next(objections, None):
            return message("unused", language, words=utterance.said(stretch).strip(" ,."))
        return (
            "" if binding.clause.sure or is_spelled_out(utterance, binding) else message("unsure", language)
        )

    def left_out(self, binding: Binding) -> str:
        """A time, name or measure that a read does not cover, or an order that the clause has swallowed."""
        is_owned = not self._utterance.toolbox.is_built_in(binding.tool)
        compared = {start for start, _ in criterion_in(self._utterance, span(binding.clause)).used}
        found = [
            span(m)
            for m in self._unused(binding)
            if is_time(m)
            or isinstance(m.value, Name)
            or (is_owned and measures(m) not in (None, "share") and m.start not in compared)
        ]
        found = (found if binding.tool.read_only else []) or other_orders(
            self._utterance, binding, self._used
        )
        return self._utterance.said(found[0]).strip(" ,.。") if found else ""

    def _unused(self, binding: Binding) -> list[Mark]:
        """Leaving out those in a courtesy, "today", and the 3 of a tool's own 3D."""
        stretch, tool = span(binding.clause), binding.tool
        courtesies = self._utterance.find(stretch, "courtesies", "wishes")
        own = f" {tool.name.replace('_', ' ')} {' '.join(tool.keywords)} ".lower()

        def is_explained(found: Mark) -> bool:
            said, word = (self._text[found.start : found.end + more].lower().strip() for more in (0, 1))
            is_own = f" {said} " in own or (word != said and f" {word}" in f"{own}{tool.description.lower()}")
            is_courtesy = any(start <= found.start and found.end <= end for start, end in courtesies)
            return is_own or is_courtesy or is_present(found, self._now) or touches(found, self._used)

        return [m for m in self._utterance.marks_in(stretch) if m.start >= stretch[0] and not is_explained(m)]

    def _is_harmless(self, found: Mark, binding: Binding, is_deferred: bool) -> bool:
        tool, said = binding.tool, self._utterance.said(span(found))
        is_record = is_named(tool.name, "recording_verbs")
        if isinstance(found.value, Quantity):
            is_half = said.lower() in listed("halves") and any(a.options for a in arguments_of(tool).values())
            return is_half or (found.value == Quantity(1) and not said.isdigit())
        if isinstance(found.value, Moment):
            return is_record and found.value.at.date() <= self._now.date()
        before, after = (
            self._text[binding.clause.start : found.start],
            self._text[found.end : binding.clause.end],
        )
        whole = before + said + after
        is_inside_order = mood(whole) == "order" and bool(find(before, "changing_verbs"))
        is_preamble = _is_preamble(before + said, after)
        is_otherwise = binding.clause.role == "else" and is_only(before, "fillers", "ifs")
        harmless = {
            "negation": is_preamble or is_otherwise or is_ceasing(self._utterance, binding),
            "question": is_preamble
            or mood(whole) == "order"
            or (said == "?" and bool(find(before, "favours"))),
            "past": is_preamble or is_record or is_inside_order,
            "reported": bool(binding.texts) or (is_inside_order and not is_only(after)),
            "correction": is_only(before, "fillers", "retractions")
            or (is_only(after) and binding.clause.follows),
            "relative": binding.clause.way != "to" or not takes_steps(tool),
            "condition": is_deferred or bool(find(after, "wishing_ends")),
            "later": is_deferred or (said.lower() in listed("urging") and not find(whole, "befores")),
        }
        return harmless.get(str(found.value), False)


def _is_preamble(lead: str, rest: str) -> bool:
    """Whether a cue stands in what only leads up to the order: "it isn't needed, switch it off"."""
    inside, _, order = _PAUSE.sub(",", rest).partition(",")
    is_prohibition = mood(lead.rpartition(",")[2] + inside) == "prohibition"
    has_verb = mood(order) == "bare" and bool(find(order, "changing_verbs", "on", "off"))
    return mood(order) == "order" or (has_verb and not is_prohibition)
