"""Finding a call's free texts and codes, which are the request's very words."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from edge_agent.language.clause import TIMING, Stretch
from edge_agent.language.marks import Moment, Name, Quantity
from edge_agent.language.names import codes_in
from edge_agent.reasoning.binding.finder import Finder, are_one
from edge_agent.reasoning.binding.labels import without_nouns
from edge_agent.reasoning.utterance import Utterance, is_time, span, touches
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.relevance import relevance
from edge_agent.tools.vocabulary import blanked, is_named, is_only, opening, skip, without

_WRAPPING = ' ,.;:!。、"“”‘'


class TextFinder(Finder):
    """An object is no stretch of the request, so it stays missing."""

    kinds = ("text", "code", "object")

    def from_stretches(self, argument: Argument, stretches: Sequence[Stretch]) -> None:
        said = self._utterance.said
        if codes := self._codes(argument, stretches):
            self._binding.give(argument, list(map(said, codes)), codes)
        elif whole := [at for at in whole_words(self._utterance, stretches) if self._is_value(argument, at)]:
            values = list(map(said, whole))
            self._binding.give(argument, values if argument.is_list else [" ".join(values)], whole)
            self._binding.reserved += whole

    def plainly_meant(self, argument: Argument) -> None:
        if argument.kind != "text" or not argument.is_required:
            return
        if is_named(argument.name, "origin_names"):
            self._split_route(argument)
        elif [other for other in self._binding.missing if other.is_required] == [argument]:
            self._take_recipient(argument)

    def _split_route(self, origin: Argument) -> None:
        """A reader may give all of "from Leeds to York" to the destination."""
        starts = {end + 1 for _, end in self._utterance.find(self._whole, "starts")}
        texts = (
            (a, self._binding.places.get(a.name))
            for a in arguments_of(self._tool).values()
            if a.kind == "text"
        )
        for destination, (start, end) in [(a, places[0]) for a, places in texts if places]:
            joints = self._utterance.find((start + 1, end - 1), "route_joiners")
            if start in starts and len(joints) == 1:
                for argument, half in (
                    (origin, (start, joints[0][0] - 1)),
                    (destination, (joints[0][1] + 1, end)),
                ):
                    self._binding.give(argument, [self._utterance.said(half)], [half])

    def _take_recipient(self, argument: Argument) -> None:
        """The name between the verb and the message: "tell Jo to lock up"."""
        text, places = self._text, self._binding.places
        messages = [at for name in places if is_named(name, "message_names") for at in places[name]]
        start = opening(text, "passing_verbs", at=skip(text, "fillers", "wishes", at=self._clause.start))
        if start and messages:
            between = without(text[start : messages[0][0]], "quoting", "infinitives").rstrip(" ,")
            name = start + 1, start + len(between)
            if between.istitle() and not touches(name, self._binding.used):
                self.from_stretches(argument, [name])

    def only_fit(self, argument: Argument) -> None:
        if argument.kind == "code" and argument.is_required:
            codes = self._free_codes()
            if codes and all(is_only(self._text[a[1] : b[0]], "list_joiners") for a, b in pairwise(codes)):
                self.from_stretches(argument, codes)
        elif argument.kind == "text" and is_named(argument.name, "time_names", "day_names"):
            times = [m for m in self._free(self._whole) if isinstance(m.value, Moment)]
            if are_one(times) and TIMING not in self._clause.words:
                self.from_stretches(argument, [span(times[0])])
        elif argument.kind == "text" and argument.is_required and self._tool.read_only:
            codes = [code for code in self._free_codes() if self._text[code[0]].isupper()]
            if len(codes) == 1:
                self.from_stretches(argument, codes)

    def _free_codes(self) -> list[Stretch]:
        return [at for at in codes_in(self._text, self._whole) if not touches(at, self._binding.used)]

    def _is_value(self, argument: Argument, stretch: Stretch) -> bool:
        """Not words that are all used up, as an option's or a condition's figure are."""
        used = self._binding.used
        if argument.kind == "object" or (argument.kind == "code" and touches(stretch, used)):
            return False
        is_used_up = is_only(blanked(self._text, used)[slice(*stretch)], "list_joiners")
        is_message = is_named(argument.name, "message_names")
        return is_message or not (is_used_up or self._is_mere_noun(argument, stretch))

    def _is_mere_noun(self, argument: Argument, stretch: Stretch) -> bool:
        """The word "part" names no part, nor is the target of "aim the lamp at it" the lamp."""
        said = self._utterance.said(stretch)
        points_back = not self._tool.read_only and self._utterance.find(self._whole, "pronouns")
        is_tools_own = all(relevance(self._tool, word) for word in without(said, "determiners").split())
        is_noun = is_only(without_nouns(said, argument), "determiners")
        return is_noun or (is_tools_own and bool(argument.kind == "code" or points_back))

    def _codes(self, argument: Argument, stretches: Sequence[Stretch]) -> list[Stretch]:
        """Also for a text that is nothing else, as "part MT-42" is."""
        codes = [code for stretch in stretches for code in codes_in(self._text, stretch)]
        codes = [code for code in codes if not touches(code, self._binding.reserved)]
        if argument.kind == "code":  # In "D-200 shows error E42" only the first is a device.
            gaps = (without_nouns(self._text[a[1] : b[0]], argument) for a, b in pairwise(codes))
            is_listed = all(is_only(gap, "list_joiners", "alternatives", "determiners") for gap in gaps)
            return codes if is_listed or not self._tool.read_only else codes[:1]
        rest = blanked(self._text, codes)[stretches[0][0] : stretches[-1][1]]
        is_list = is_only(without_nouns(rest, argument), "list_joiners", "determiners")
        is_code = codes and not self._utterance.said(codes[0]).isdigit()
        return codes if argument.kind == "text" and is_list and is_code else []


def whole_words(utterance: Utterance, stretches: Iterable[Stretch]) -> list[Stretch]:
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
