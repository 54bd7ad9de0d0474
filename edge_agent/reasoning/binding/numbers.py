"""Finding a call's numbers, dates and clock times among the marks."""

from collections.abc import Sequence
from typing import Any

from edge_agent.language.clause import TIMING, Stretch
from edge_agent.language.marking import mark, mark_value
from edge_agent.language.marks import Duration, Mark, Moment, Quantity
from edge_agent.language.names import find_levels
from edge_agent.language.units import dimension
from edge_agent.reasoning.binding.finder import Finder, are_one
from edge_agent.reasoning.binding.labels import is_labelled, listed_with
from edge_agent.reasoning.binding.values import measures, truths_in, value_of
from edge_agent.reasoning.utterance import USED, span, touches
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.vocabulary import is_named, listed


class NumberFinder(Finder):
    kinds = ("hour", "minute", "day", "clock", "label", "amount")

    def from_stretches(self, argument: Argument, stretches: Sequence[Stretch]) -> None:
        fitting = [(self._fitting(argument, stretch), stretch) for stretch in stretches]
        if chosen := [_best(marks, stretch, argument) for marks, stretch in fitting if marks]:
            self._take(argument, chosen if argument.kind == "label" or argument.is_list else chosen[-1:])
        else:
            self._loosely(argument, stretches[0])

    def plainly_meant(self, argument: Argument) -> None:
        """By the noun beside a number, or by its unit."""
        marks = self._fitting(argument, self._whole)
        if argument.kind in ("label", "amount"):
            unit = argument.unit and dimension(argument.unit)
            marks = [
                m for m in marks if (unit and measures(m) == unit) or is_labelled(self._text, m, argument)
            ]
        if argument.kind == "amount":
            marks = [m for m in marks if not self._is_a_time(m, argument)]
        elif argument.kind in ("hour", "minute"):
            marks = [m for m in marks if isinstance(m.value, Moment)]
        if marks and (argument.kind == "label" or are_one(marks)):
            self._take(argument, marks[:1])

    def only_fit(self, argument: Argument) -> None:
        marks = [m for m in self._fitting(argument, self._whole) if not self._is_a_time(m, argument)]
        if argument.kind == "label":  # "That one" numbers nothing.
            marks = [m for m in marks if m.value != Quantity(1) or self._utterance.said(span(m)).isdigit()]
        rivals = [a for a in self._binding.missing if a.kind in ("label", "amount") and a.is_required]
        if argument.kind == "amount":
            rivals = [a for a in rivals if a.kind == "amount" or not self._is_target(marks)] or [argument]
        if are_one(marks) and rivals == [argument] and (argument.is_required or not argument.unit):
            self._take(argument, [_best(marks, self._whole, argument)])
        elif argument.kind == "amount" and not marks and self._clause.way == "to":
            self._level(argument, self._whole)

    def candidates(self, argument: Argument, stretch: Stretch) -> list[Stretch]:
        return [span(m) for m in self._fitting(argument, stretch) if not touches(m, self._binding.used)]

    def _others(self, argument: Argument) -> list[Argument]:
        return [other for other in arguments_of(self._tool).values() if other is not argument]

    def _value(self, found: Mark, argument: Argument) -> Any:
        return value_of(found, argument, self._tool, is_step=self._clause.way != "to")

    def _fitting(self, argument: Argument, stretch: Stretch) -> list[Mark]:
        """One moment may give the day, the hour and the minute; any other mark is used once."""
        kinds = [a.kind for a in arguments_of(self._tool).values() if a.name in self._binding.args]
        taken = self._binding.used if argument.kind in kinds else self._binding.reserved
        moments = [m for m in self._utterance.marks_in(stretch, taken) if isinstance(m.value, Moment)]
        marks = [
            m for m in dict.fromkeys([*moments, *self._free(stretch)]) if self._value(m, argument) is not None
        ]
        return [m for m in marks if not self._is_for_another(m, argument)]

    def _is_for_another(self, found: Mark, argument: Argument) -> bool:
        """The 7 of "7 minutes" is never the bed, nor the 32 of "to 32"."""
        others = self._others(argument)
        if any(other.kind == "label" and is_labelled(self._text, found, other) for other in others):
            return not is_labelled(self._text, found, argument)
        if argument.unit or argument.kind not in ("label", "amount"):
            return False
        has_amount = any(other.kind == "amount" for other in others)
        if argument.kind == "label" and has_amount and not is_labelled(self._text, found, argument):
            return bool(measures(found)) or self._is_target([found])
        is_pointed = touches(found, self._clause.words.get(argument.name, ()))
        return measures(found) == "time" and not (is_pointed and argument.kind == "amount")

    def _is_target(self, marks: list[Mark]) -> bool:
        ends = {end for _, end in self._utterance.find(self._whole, "targets")}
        return any({m.start, m.start - 1} & ends for m in marks)

    def _is_a_time(self, found: Mark, argument: Argument) -> bool:
        """Whether a bare number may as well say when: "at six"."""
        if touches(found, self._clause.words.get(TIMING, ())) and not isinstance(found.value, Duration):
            return True
        moments = [m.value for m in self._utterance.marks_in(span(found)) if isinstance(m.value, Moment)]
        is_needed = argument.is_required or bool(measures(found))
        return argument.kind in ("label", "amount") and any(
            not m.is_ambiguous or not is_needed for m in moments
        )

    def _take(self, argument: Argument, marks: list[Mark]) -> None:
        used = [span(found) for found in marks]
        values = [self._value(self._dated(found, argument), argument) for found in marks]
        if argument.kind == "label" or (argument.kind == "amount" and argument.is_list):
            free = [m for m in self._free(self._whole) if self._value(m, argument) is not None]
            pointed = {**self._clause.words, argument.name: (), USED: ()}
            others = [at for stretches in pointed.values() for at in stretches]
            free = [m for m in free if not touches(m, others) and (argument.is_list or not measures(m))]
            more, stretch = listed_with(self._text, marks[-1], free, argument, self._clause.role != "call")
            values, used = values + more, [*used, stretch]
        self._binding.give(argument, values, used)

    def _dated(self, found: Mark, argument: Argument) -> Mark:
        """A date that is logged, or asked about in the past tense, is the last one and not the next."""
        cues = [m.value for m in self._utterance.marks_in(self._whole)]
        is_past = is_named(self._tool.name, "recording_verbs") or (self._tool.read_only and "past" in cues)
        if argument.kind != "day" or not is_past:
            return found
        marks = mark(self._text, self._utterance.context.now, past=True)
        return next((m for m in marks if span(m) == span(found) and isinstance(m.value, Moment)), found)

    def _loosely(self, argument: Argument, stretch: Stretch) -> None:
        """Words that are a value only where a reader says so: "a bag", "max", "off"."""
        binding = self._binding
        if argument.kind == "amount":
            self._level(argument, stretch)
        is_marked = any(not isinstance(m.value, str) for m in self._utterance.marks_in(stretch))
        if argument in binding.missing and (not is_marked or argument.kind in ("hour", "clock", "day")):
            loose = mark_value(self._utterance.said(stretch), self._utterance.context.now)
            marks = [m for m in loose if measures(m) != "share" or argument.unit == "percent"]
            values = [value for m in marks if (value := self._value(m, argument)) is not None]
            if values and not touches(stretch, binding.reserved):
                binding.give(argument, values[:1], [stretch])
        is_only_number = not any(other.kind in self.kinds for other in self._others(argument))
        if argument.is_required and argument in binding.missing and is_only_number:
            binding.used.append(stretch)  # It will be asked for.

    def _level(self, argument: Argument, stretch: Stretch) -> None:
        """Half, full and off, for an argument in percent."""
        if argument.unit != "percent" and (argument.unit or not is_named(argument.name, "level_names")):
            return
        found = [(span(m), m.value.number) for m in find_levels(self._text) if isinstance(m.value, Quantity)]
        found = [(at, number) for at, number in found if touches(at, [stretch])]
        found = found or [(at, 0) for at, is_on in truths_in(self._text, stretch) if not is_on]
        found = [(at, number) for at, number in found if not touches(at, self._binding.reserved)]
        is_percent = argument.unit or argument.name in listed("percent_names")
        most = argument.schema.get("maximum", 100 if is_percent else None)
        if len({number for _, number in found}) == 1 and (most or not found[0][1]):
            self._binding.give(argument, [round(found[0][1] * (most or 0) / 100)], [at for at, _ in found])


def _best(marks: list[Mark], stretch: Stretch, argument: Argument) -> Mark:
    """The one that covers most of the stretch. "Half" is 0.5, and only for a level 50."""
    is_level = is_named(argument.name, "level_names") or argument.unit == "percent"

    def rank(found: Mark) -> tuple[int, int, bool]:
        covered = min(found.end, stretch[1]) - max(found.start, stretch[0])
        return covered, found.start - found.end, (measures(found) == "share") == is_level

    return max(marks, key=rank)
