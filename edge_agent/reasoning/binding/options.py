"""Finding a call's options and flags."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from edge_agent.language.clause import Stretch
from edge_agent.language.text import as_words, terms
from edge_agent.reasoning.binding.finder import Finder
from edge_agent.reasoning.binding.labels import without_nouns
from edge_agent.reasoning.binding.values import options_in, truths_in
from edge_agent.reasoning.utterance import is_time, span, touches
from edge_agent.tools.arguments import Argument
from edge_agent.tools.glossary import with_english
from edge_agent.tools.vocabulary import find, is_named, is_only


class OptionFinder(Finder):
    kinds = ("option", "flag")

    def place_chosen(self, argument: Argument) -> None:
        """Account for the words of the reader's choice. If they are part of a list, all of it is meant."""
        binding, chosen = self._binding, self._binding.args[argument.name]
        named = [one for one in self._named(argument, self._whole) if not touches(one[0], binding.reserved)]
        places, options = [at for at, _ in named], [option for _, option in named]
        if named[1:] and chosen in options and self._is_list(argument, places):
            del binding.args[argument.name]
            binding.give(argument, options, places)
        else:
            binding.give(argument, [chosen], [at for at, option in named if option == chosen])

    def is_unspoken_extra(self, argument: Argument) -> bool:
        """An optional flag, such as `express`, that no word of the request asks for."""
        is_extra = self._binding.args.get(argument.name) is True and not argument.schema.get("default")
        if not is_extra or argument.is_required or is_named(argument.name, "switch_names"):
            return False
        telling = [word for word in as_words(argument.name).split() if word not in self._tool.name]
        said = terms(with_english(self._text))
        return bool(telling) and not self._clause.follows and set(terms(" ".join(telling))).isdisjoint(said)

    def from_stretches(self, argument: Argument, stretches: Sequence[Stretch]) -> None:
        self._choose(argument, stretches[0])

    def plainly_meant(self, argument: Argument) -> None:
        if argument.kind == "option" and argument.is_required:
            self._choose(argument, self._whole)

    def only_fit(self, argument: Argument) -> None:
        """An option that is not named is never guessed."""

    def candidates(self, argument: Argument, stretch: Stretch) -> list[Stretch]:
        return [at for at, _ in self._named(argument, stretch)] if argument.kind == "option" else []

    def _choose(self, argument: Argument, stretch: Stretch) -> None:
        """One option, a list of them, or all but some."""
        named = [one for one in self._named(argument, stretch) if not touches(one[0], self._binding.used)]
        places, options = [at for at, _ in named], [option for _, option in named]
        is_list = self._is_list(argument, places)
        every, exceptions = (self._utterance.find(stretch, kind) for kind in ("every", "exceptions"))
        if every and is_list and bool(exceptions) == bool(named):
            if not places or exceptions[0][1] <= places[0][0]:
                rest = [option for option in argument.options if option not in options]
                self._binding.give(argument, rest, [*places, *exceptions, *every])
        elif named and (len(set(options)) == 1 or is_list):
            self._binding.give(argument, options, places)

    def _named(self, argument: Argument, stretch: Stretch) -> Sequence[tuple[Stretch, Any]]:
        """The "on" of "on Monday" switches nothing."""
        text, times = self._text, [span(m) for m in self._utterance.marks_in(stretch) if is_time(m)]
        named = truths_in(text, stretch) if argument.kind == "flag" else options_in(text, stretch, argument)
        return [(at, option) for at, option in named if not (argument.is_switch and touches(at, times))]

    def _is_list(self, argument: Argument, places: list[Stretch]) -> bool:
        """Whether things are joined as in "the fan and the lamp"."""
        gaps = [without_nouns(self._text[one[1] : other[0]], argument) for one, other in pairwise(places)]
        is_joined = not gaps or bool(find(gaps[-1], "list_joiners"))
        is_bare = all(is_only(gap, "list_joiners", "determiners") for gap in gaps)
        return argument.is_subject and is_joined and is_bare
