"""Binding: a clause and the marks in it give a call's typed arguments."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, product
from typing import Any

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marking import mark, mark_value
from edge_agent.language.marks import Duration, Mark, Moment, Name, Quantity
from edge_agent.language.names import find_levels
from edge_agent.language.units import dimension
from edge_agent.reasoning.labels import is_labelled, listed_with, without_nouns
from edge_agent.reasoning.utterance import USED, Utterance, is_time, span, touches
from edge_agent.reasoning.values import codes_in, measures, options_in, truths_in, value_of
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.pack import BuiltInPack
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import blanked, find, is_named, is_only, without
from edge_agent.types import Call, JsonObject

MAX_CALLS = 32
"""Of one clause, whose lists multiply."""
_WRAPPING = ' ,.;:!。、"“”‘'
_FROM_MARKS = ("hour", "minute", "day", "clock", "label", "amount")


@dataclass
class Binding:
    clause: Clause
    tool: Tool
    args: JsonObject = field(default_factory=dict)
    several: dict[str, list[Any]] = field(default_factory=dict)
    """Arguments that take one value and were given a list: each gets a call of its own."""
    used: list[Stretch] = field(default_factory=list)
    places: dict[str, list[Stretch]] = field(default_factory=dict)
    """Where each argument was found."""
    claimed: list[Stretch] = field(default_factory=list)
    """Of `used`, what fills no argument, but the reader has accounted for."""

    @property
    def calls(self) -> list[Call]:
        choices = islice(product(*self.several.values()), MAX_CALLS)
        return [
            Call(self.tool.name, self.args | dict(zip(self.several, one, strict=True))) for one in choices
        ]

    @property
    def missing(self) -> list[Argument]:
        return [a for a in arguments_of(self.tool).values() if a.name not in self.args | self.several]

    @property
    def texts(self) -> list[Stretch]:
        """What is passed on whole."""
        names = [argument.name for argument in arguments_of(self.tool).values() if argument.kind == "text"]
        return [stretch for name in names for stretch in self.clause.words.get(name, ())]

    def give(self, argument: Argument, values: Sequence[Any], stretches: Iterable[Stretch]) -> None:
        if argument.is_list:
            self.args[argument.name] = list(values)
        elif len(distinct := list(dict.fromkeys(values))) == 1:
            self.args[argument.name] = values[0]
        else:
            self.several[argument.name] = distinct
        self.places[argument.name] = list(stretches)
        self.used += self.places[argument.name]


def bind(utterance: Utterance, clause: Clause, taken: Iterable[Stretch] = ()) -> Binding:
    """`taken` are words that give no argument, such as the figure that a condition compares with."""
    tool = utterance.toolbox.tools[clause.tool or ""]
    pack = utterance.toolbox.pack_of(tool)
    if isinstance(pack, BuiltInPack) and pack.bind:
        clause = pack.bind(utterance.context, clause, utterance.marks_in(span(clause), clause.withdrawn))
        tool = utterance.toolbox.tools[clause.tool or ""]
    binding = Binding(clause, tool, dict(clause.options), used=[*clause.withdrawn, *taken])
    if utterance.toolbox.is_built_in(tool):
        _bind_words(utterance, binding)
    elif tool.function or USED not in clause.words:  # A decoder's call to a caller's tool stays as it is.
        _Binder(utterance, binding).bind()
    known = {*arguments_of(tool), TIMING}
    binding.claimed = [
        at for name, stretches in clause.words.items() if name not in known for at in stretches
    ]
    binding.used += binding.claimed
    return binding


def _bind_words(utterance: Utterance, binding: Binding) -> None:
    """Our own tools take the request's very words."""
    clause, arguments = binding.clause, arguments_of(binding.tool)
    for name in [name for name in clause.words if name in arguments]:
        if stretches := _whole(utterance, clause.words[name]):
            said = [utterance.said(stretch) for stretch in stretches]
            binding.give(arguments[name], said if arguments[name].is_list else [" ".join(said)], stretches)
    extras = {"way": clause.way != "to" and clause.way, "follows": clause.follows}
    binding.args |= {name: value for name, value in extras.items() if value and name in arguments}


def _whole(utterance: Utterance, stretches: Iterable[Stretch]) -> list[Stretch]:
    """Widened so that no word or value is cut, and without the punctuation around them."""
    text, found = utterance.text, list[Stretch]()
    for start, end in stretches:
        values = [m for m in utterance.marks_in((start, end)) if not isinstance(m.value, str)]
        # A mark may hold a preposition or a neighbour that the reader was right to leave out.
        if not any(start <= m.start and m.end <= end and not is_time(m) for m in values):
            end = max([end, *(m.end for m in values)])
        start = min([start, *(m.start for m in values if isinstance(m.value, Quantity | Name))])
        while start and re.fullmatch(r"(?a)\w\w", text[start - 1 : start + 1]):
            start -= 1
        while re.fullmatch(r"(?a)\w\w", text[end - 1 : end + 1]):
            end += 1
        said = text[start:end]
        start, end = end - len(said.lstrip(_WRAPPING)), start + len(said.rstrip(_WRAPPING))
        if found and start <= found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        elif start < end:
            found.append((start, end))
    return found


class _Binder:
    """For an owner's tool. What the reader pointed at goes first; then what only one mark can fill."""

    def __init__(self, utterance: Utterance, binding: Binding) -> None:
        self._utterance, self._binding, self._tool = utterance, binding, binding.tool
        self._clause, self._text = binding.clause, utterance.text
        self._arguments = list(arguments_of(binding.tool).values())
        self._unusable = list(binding.used)
        self._points_back = not self._tool.read_only and bool(utterance.find(span(self._clause), "pronouns"))

    def bind(self) -> None:
        for argument in self._arguments:
            if argument.kind == "option" and argument.name in self._binding.args:
                named, chosen = self._named(argument, span(self._clause)), self._binding.args[argument.name]
                named = [(at, option) for at, option in named if not touches(at, self._unusable)]
                self._binding.give(argument, [chosen], [at for at, option in named if option == chosen])
                if (
                    named[1:]
                    and chosen in dict(named).values()
                    and self._is_list(argument, [at for at, _ in named])
                ):
                    del self._binding.args[argument.name]
                    self._binding.give(argument, [option for _, option in named], [at for at, _ in named])
        pointed = [a for a in self._binding.missing if self._clause.words.get(a.name)]
        for argument in sorted(pointed, key=lambda a: a.kind in _FROM_MARKS):
            self._from_stretches(argument, self._clause.words[argument.name])
        for choose in (self._plainly_meant, self._only_fit):
            for argument in sorted(self._binding.missing, key=lambda a: a.kind in ("label", "amount")):
                if argument in self._binding.missing:
                    choose(argument)
        for argument in self._arguments:
            self._binding.used += self._superseded(argument)

    def _superseded(self, argument: Argument) -> list[Stretch]:
        """In "four bags, actually make it six", the six accounts for the four and for the correction."""
        places = self._binding.places.get(argument.name)
        before = (self._clause.start, min(places)[0]) if places else (0, 0)
        cues = [span(m) for m in self._free(before) if m.value == "correction"]
        if not cues:
            return []
        said = (before[0], cues[0][0])
        marks = [m for m in self._fitting(argument, said) if not touches(m, self._binding.used)]
        rivals = (
            [at for at, _ in self._named(argument, said)]
            if argument.kind == "option"
            else list(map(span, marks))
        )
        return [*rivals, *cues] if rivals and all(touches(at, rivals[:1]) for at in rivals) else []

    def _from_stretches(self, argument: Argument, stretches: Sequence[Stretch]) -> None:
        if argument.kind in _FROM_MARKS:
            fitting = [self._fitting(argument, stretch) for stretch in stretches]
            if chosen := [
                self._best(marks, stretch, argument)
                for marks, stretch in zip(fitting, stretches, strict=True)
                if marks
            ]:
                self._take(argument, chosen if argument.kind == "label" or argument.is_list else chosen[-1:])
            else:
                self._loosely(argument, stretches[0])
        elif argument.kind in ("option", "flag"):
            self._choose(argument, stretches[0])
        elif codes := self._codes(argument, stretches):
            self._binding.give(argument, [self._utterance.said(code) for code in codes], codes)
        elif whole := [at for at in _whole(self._utterance, stretches) if self._is_value(argument, at)]:
            said = [self._utterance.said(stretch) for stretch in whole]
            self._binding.give(argument, said if argument.is_list else [" ".join(said)], whole)
            self._unusable += whole

    def _is_value(self, argument: Argument, stretch: Stretch) -> bool:
        """The word "part" names no part, and another argument's option is no code."""
        said = self._utterance.said(stretch)
        is_noun = is_only(without_nouns(said, argument), "determiners")
        if (
            argument.kind == "code" or self._points_back
        ):  # Nor is the target of "aim the lamp at it" the lamp.
            words = without(said, "determiners").split()
            is_noun = is_noun or all(relevance(self._tool, word) for word in words)
        is_taken = argument.kind == "code" and touches(stretch, self._binding.used)
        is_message = is_named(argument.name, "message_names")
        return argument.kind != "object" and not is_taken and (is_message or not is_noun)

    def _codes(self, argument: Argument, stretches: Sequence[Stretch]) -> list[Stretch]:
        """Also for a text that is nothing else, as "part MT-42" is."""
        codes = [code for stretch in stretches for code in codes_in(self._text, stretch)]
        codes = [code for code in codes if not touches(code, self._unusable)]
        rest = blanked(self._text, codes)[stretches[0][0] : stretches[-1][1]]
        is_list = is_only(without_nouns(rest, argument), "list_joiners", "determiners")
        if argument.kind == "code":  # In "D-200 shows error E42" only the first is a device.
            gaps = (without_nouns(self._text[a[1] : b[0]], argument) for a, b in pairwise(codes))
            is_listed = all(is_only(gap, "list_joiners", "alternatives", "determiners") for gap in gaps)
            return codes if is_listed or not self._tool.read_only else codes[:1]
        is_code = codes and not self._utterance.said(codes[0]).isdigit()
        return codes if argument.kind == "text" and is_list and is_code else []

    def _loosely(self, argument: Argument, stretch: Stretch) -> None:
        """Words that are a value only where a reader says so: "a bag", "max", "off"."""
        if argument.kind == "amount":
            self._level(argument, stretch)
        is_marked = any(not isinstance(m.value, str) for m in self._utterance.marks_in(stretch))
        if argument in self._binding.missing and (not is_marked or argument.kind in ("hour", "clock", "day")):
            loose = mark_value(self._utterance.said(stretch), self._utterance.context.now)
            marks = [m for m in loose if measures(m) != "share" or argument.unit == "percent"]
            values = [value for m in marks if (value := self._value(m, argument)) is not None]
            if values and not touches(stretch, self._unusable):
                self._binding.give(argument, values[:1], [stretch])
        if argument.is_required and argument in self._binding.missing and not self._other_numbers(argument):
            self._binding.used.append(stretch)  # It will be asked for.

    def _other_numbers(self, argument: Argument) -> bool:
        return any(a is not argument and a.kind in _FROM_MARKS for a in self._arguments)

    def _plainly_meant(self, argument: Argument) -> None:
        """By the noun beside a number, by its unit, or by an option's name."""
        marks = self._fitting(argument, span(self._clause))
        if argument.kind in ("label", "amount"):
            unit = argument.unit and dimension(argument.unit)
            marks = [
                m for m in marks if (unit and measures(m) == unit) or is_labelled(self._text, m, argument)
            ]
        elif argument.kind == "option" and argument.is_required:
            self._choose(argument, span(self._clause))
        marks = [m for m in marks if argument.kind != "amount" or not self._is_a_time(m, argument)]
        marks = [m for m in marks if argument.kind not in ("hour", "minute") or isinstance(m.value, Moment)]
        if marks and (argument.kind == "label" or _are_one(marks)):
            self._take(argument, marks[:1])

    def _only_fit(self, argument: Argument) -> None:
        stretch = span(self._clause)
        marks = [m for m in self._fitting(argument, stretch) if not self._is_a_time(m, argument)]
        if argument.kind == "label":  # "That one" numbers nothing.
            marks = [m for m in marks if m.value != Quantity(1) or self._utterance.said(span(m)).isdigit()]
        rivals = [a for a in self._binding.missing if a.kind in ("label", "amount") and a.is_required]
        if argument.kind == "amount":
            rivals = [a for a in rivals if a.kind == "amount" or not self._is_target(marks)] or [argument]
        if marks and _are_one(marks) and rivals == [argument] and (argument.is_required or not argument.unit):
            self._take(argument, [self._best(marks, stretch, argument)])
        elif argument.kind == "amount" and not marks and self._clause.way == "to":
            self._level(argument, stretch)
        elif argument.kind == "code" and argument.is_required:
            codes = [code for code in codes_in(self._text, stretch) if not touches(code, self._binding.used)]
            if codes and all(is_only(self._text[a[1] : b[0]], "list_joiners") for a, b in pairwise(codes)):
                self._from_stretches(argument, codes)
        elif argument.kind == "text" and is_named(argument.name, "time_names", "day_names"):
            times = [m for m in self._free(stretch) if isinstance(m.value, Moment)]
            if times and _are_one(times) and TIMING not in self._clause.words:
                self._from_stretches(argument, [span(times[0])])

    def _free(self, stretch: Stretch) -> list[Mark]:
        return self._utterance.marks_in(stretch, self._binding.used)

    def _fitting(self, argument: Argument, stretch: Stretch) -> list[Mark]:
        """One moment may give the day, the hour and the minute; any other mark is used once."""
        kinds = [a.kind for a in self._arguments if a.name in self._binding.args]
        taken = self._binding.used if argument.kind in kinds else self._unusable
        moments = [m for m in self._utterance.marks_in(stretch, taken) if isinstance(m.value, Moment)]
        marks = dict.fromkeys([*moments, *self._free(stretch)])
        return [
            m for m in marks if self._value(m, argument) is not None and not self._is_for_another(m, argument)
        ]

    def _is_for_another(self, found: Mark, argument: Argument) -> bool:
        """The 7 of "7 minutes" is never the bed, nor the 32 of "to 32"."""
        others = [other for other in self._arguments if other is not argument]
        if any(other.kind == "label" and is_labelled(self._text, found, other) for other in others):
            return not is_labelled(self._text, found, argument)
        if argument.unit or argument.kind not in ("label", "amount"):
            return False
        amounts = [other for other in others if other.kind == "amount"]
        if argument.kind == "label" and amounts and not is_labelled(self._text, found, argument):
            return bool(measures(found)) or self._is_target([found])
        is_pointed = touches(found, self._clause.words.get(argument.name, ()))
        return measures(found) == "time" and not (is_pointed and argument.kind == "amount")

    def _is_target(self, marks: list[Mark]) -> bool:
        ends = {end for _, end in self._utterance.find(span(self._clause), "targets")}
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

    def _best(self, marks: list[Mark], stretch: Stretch, argument: Argument) -> Mark:
        """The one that covers most of the stretch. "Half" is 0.5, and only for a level 50."""
        is_level = is_named(argument.name, "level_names") or argument.unit == "percent"

        def rank(found: Mark) -> tuple[int, int, bool]:
            covered = min(found.end, stretch[1]) - max(found.start, stretch[0])
            return covered, found.start - found.end, (measures(found) == "share") == is_level

        return max(marks, key=rank)

    def _value(self, found: Mark, argument: Argument) -> Any:
        return value_of(found, argument, self._tool, is_step=self._clause.way != "to")

    def _take(self, argument: Argument, marks: list[Mark]) -> None:
        used = [span(found) for found in marks]
        values = [self._value(self._dated(found, argument), argument) for found in marks]
        if argument.kind == "label" or (argument.kind == "amount" and argument.is_list):
            free = [m for m in self._free(span(self._clause)) if self._value(m, argument) is not None]
            pointed = {**self._clause.words, argument.name: (), USED: ()}
            others = [at for stretches in pointed.values() for at in stretches]
            free = [m for m in free if not touches(m, others) and (argument.is_list or not measures(m))]
            more, stretch = listed_with(self._text, marks[-1], free, argument, self._clause.role != "call")
            values, used = values + more, [*used, stretch]
        self._binding.give(argument, values, used)

    def _dated(self, found: Mark, argument: Argument) -> Mark:
        """A date that is logged, or asked about in the past tense, is the last one and not the next."""
        cues = [m.value for m in self._utterance.marks_in(span(self._clause))]
        is_past = is_named(self._tool.name, "recording_verbs") or (self._tool.read_only and "past" in cues)
        if argument.kind != "day" or not is_past:
            return found
        marks = mark(self._text, self._utterance.context.now, past=True)
        return next((m for m in marks if span(m) == span(found) and isinstance(m.value, Moment)), found)

    def _level(self, argument: Argument, stretch: Stretch) -> None:
        """Half, full and off, for an argument in percent."""
        if argument.unit != "percent" and (argument.unit or not is_named(argument.name, "level_names")):
            return
        found = [(span(m), m.value.number) for m in find_levels(self._text) if isinstance(m.value, Quantity)]
        found = [(at, number) for at, number in found if touches(at, [stretch])]
        found = found or [(at, 0) for at, is_on in truths_in(self._text, stretch) if not is_on]
        found = [(at, number) for at, number in found if not touches(at, self._unusable)]
        most = 100 if argument.unit or argument.name == "brightness" else None
        most = argument.schema.get("maximum", most)
        if len({number for _, number in found}) == 1 and (most or not found[0][1]):
            self._binding.give(argument, [round(found[0][1] * (most or 0) / 100)], [at for at, _ in found])

    def _named(self, argument: Argument, stretch: Stretch) -> Sequence[tuple[Stretch, Any]]:
        """The "on" of "on Monday" switches nothing."""
        text, times = self._text, [span(m) for m in self._utterance.marks_in(stretch) if is_time(m)]
        named = truths_in(text, stretch) if argument.kind == "flag" else options_in(text, stretch, argument)
        return [(at, option) for at, option in named if not (argument.is_switch and touches(at, times))]

    def _is_list(self, argument: Argument, places: list[Stretch]) -> bool:
        """Whether things are joined as in "the fan and the lamp"."""
        gaps = [without_nouns(self._text[one[1] : other[0]], argument) for one, other in pairwise(places)]
        is_joined = not gaps or bool(find(gaps[-1], "list_joiners"))
        return (
            argument.is_subject
            and is_joined
            and all(is_only(gap, "list_joiners", "determiners") for gap in gaps)
        )

    def _choose(self, argument: Argument, stretch: Stretch) -> None:
        """One option, a list of them, or all but some."""
        named = [
            (at, option)
            for at, option in self._named(argument, stretch)
            if not touches(at, self._binding.used)
        ]
        places, options = [at for at, _ in named], [option for _, option in named]
        is_list = self._is_list(argument, places)
        every, exceptions = (find(self._text, kind, within=stretch) for kind in ("every", "exceptions"))
        if every and is_list and bool(exceptions) == bool(named):
            if not places or exceptions[0][1] <= places[0][0]:
                rest = [option for option in argument.options if option not in options]
                self._binding.give(argument, rest, [*places, *exceptions, *every])
        elif named and (len(set(options)) == 1 or is_list):
            self._binding.give(argument, options, places)


def _are_one(marks: list[Mark]) -> bool:
    """Whether the marks are all readings of the same words."""
    return all(touches(other, [span(marks[0])]) for other in marks)
