"""A stretch of a request as words, and which of them say what device is meant."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from edge_agent.home_assistant.directory import Directory
from edge_agent.home_assistant.vocabulary import AREA, DEVICE, Word, words_of
from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Mark, Quantity
from edge_agent.language.names import find_levels

NOUNS = (DEVICE, AREA, "kind", "floor", "same")
SCOPES = ("all", "everywhere", "here", "indoors", "just_one", "what")
"""No nouns, but they narrow or widen what a noun means."""
PADDING = ("filler", "determiner", "pause", "also", "aside", "within", "pronoun", "there", "any")
ACTING = ("verb", "way")
_LEVEL_UNITS = ("percent", "degree", "celsius", "fahrenheit", "kelvin")
_NOTHING = Word(0, 0, (), frozenset(), False)


class Phrase:
    def __init__(
        self, directory: Directory, text: str, stretch: Stretch | None = None, without: Iterable[Stretch] = ()
    ) -> None:
        self.directory, self.text, self.stretch = directory, text, stretch or (0, len(text))
        start, end = self.stretch
        self._gaps = list(without)
        self._all = [
            replace(w, start=w.start + start, end=w.end + start)
            for w in words_of(text[start:end], directory.names)
        ]
        self.words = [word for word in self._all if not touches(word, self._gaps)]
        self._places = {word.start: index for index, word in enumerate(self.words)}

    def over(self, stretch: Stretch) -> "Phrase":
        return Phrase(self.directory, self.text, stretch)

    def without(self, gaps: Iterable[Stretch]) -> "Phrase":
        return Phrase(self.directory, self.text, self.stretch, [*self._gaps, *gaps])

    def parts_beside(self, step: int) -> list["Phrase"]:
        """What stands between joints before (-1) or after (1) this phrase, the nearest first."""
        side = self.over((0, self.stretch[0]) if step < 0 else (self.stretch[1], len(self.text)))
        return [self.over(span(run)) for run in between_joints(side.words)][::step]

    def having(self, *tags: str) -> list[Word]:
        return [word for word in self.words if word.has(*tags)]

    def beside(self, word: Word, offset: int) -> Word:
        index = self._places[word.start] + offset
        return self.words[index] if 0 <= index < len(self.words) else _NOTHING

    def said(self, found: Sequence[Word]) -> str:
        return " ".join(self.text[start:end] for start, end in self.runs(found))

    def runs(self, found: Sequence[Word]) -> tuple[Stretch, ...]:
        """The stretches in which these words stand side by side."""
        starts = {word.start for word in found}
        runs = (list(run) for is_in, run in groupby(self._all, lambda w: w.start in starts) if is_in)
        return tuple(map(span, runs))

    @property
    def first(self) -> Word:
        """The first word that is no courtesy."""
        content = (w for w in self.words if not w.has("filler", "pause", "also") or w.has(DEVICE, "verb"))
        return next(content, _NOTHING)

    def nouns(self) -> list[Word]:
        """The words that name a device or a place, and the words of a name that stand beside them."""
        nouns = [word for word in self.having(*NOUNS) if self._is_noun(word)]
        return [word for word in self.words if word in nouns or self._qualifies(word, nouns)]

    def with_links(self, found: Sequence[Word]) -> list[Word]:
        """With what links them, as "by the" does, and the "our" of "our room"."""
        linked = list(found)
        for word in self.having("within", "determiner", "filler"):
            after = self.beside(word, 2) if self.beside(word, 1).has("determiner") else self.beside(word, 1)
            is_link = word.has("within") and not word.has("absolute") and self.beside(word, -1) in found
            if after in found and not after.has("what") and (is_link or self.beside(word, -1) in linked):
                linked.append(word)
        return [word for word in self.words if word in linked]

    def is_level(self, found: Mark) -> bool:
        """Whether a number can be nothing but a level: it has a level's unit, or follows "to"."""
        if not isinstance(found.value, Quantity):
            return False
        lead = [word for word in self.words if word.end <= found.start][-1:]
        is_led = any(word.has("absolute") and not word.has("within") for word in lead)
        return found.value.unit in _LEVEL_UNITS or (found.value.unit is None and is_led)

    def named_levels(self) -> list[Stretch]:
        """Such as "half", "max" and "high"."""
        said = [
            word
            for word in self.having("level")
            if not word.has("way") or self.beside(word, -1).has("absolute")
        ]
        levels = [*self.runs(said), *((found.start, found.end) for found in find_levels(self.text))]
        return [at for at in levels if any(touches(word, [at]) for word in self.words)]

    def is_known(self, word: Word) -> bool:
        """Whether some name in the home has the word."""
        pieces = [*self.beside(word, -1).pieces[-1:], *word.pieces, *self.beside(word, 1).pieces[:1]]
        first = len(self.beside(word, -1).pieces[-1:])
        return all(self.directory.knows(pieces, first + n, word) for n in range(len(word.pieces)))

    def _is_noun(self, word: Word) -> bool:
        """ "Lock", "switch" and "vacuum" are verbs when they open an order, or when it has no other."""
        before, after = self.beside(word, -1), self.beside(word, 1)
        if word.has("same") and not word.has(DEVICE, AREA, "kind", "floor", "aside"):
            return not word.has("filler") and not (before.has("kind") and word.has("same.tasks"))
        if word.has("kind.music") and before.has("determiner") and self.beside(word, -2).has("purpose"):
            return False  # "Turn them off for the movie" says why.
        if word.has("aside"):
            return after.has(*NOUNS) or before.has("determiner")
        if not word.has(*ACTING, "ask", "is") or word.is_plural or before.has("determiner"):
            return True
        if word is self.first:
            return word.has("kind.person")
        if word.has("ask") and not word.has(DEVICE) and word.pieces[0].is_word:
            return False
        others = (other for other in self.words if other is not word and other.has(*ACTING, "is"))
        return not word.has("verb") or any(others)

    def _qualifies(self, word: Word, nouns: Sequence[Word]) -> bool:
        before, after = self.beside(word, -1), self.beside(word, 1)
        if word.has(
            "filler", "determiner", "within", "pause", "joint", "aside", *SCOPES
        ) or not self.is_known(word):
            return False
        if word.has(*ACTING, "is", "colour", "level"):
            is_one_character = word.end - word.start == 1
            return (before.has("determiner") or is_one_character) and (after in nouns or not after.tags)
        return not word.has("ask", "telling") or before.has("determiner") or after in nouns


def touches(word: Word | Mark, stretches: Iterable[Stretch]) -> bool:
    return any(start < word.end and word.start < end for start, end in stretches)


def span(found: Sequence[Word]) -> Stretch:
    return found[0].start, found[-1].end


def between_joints(found: Sequence[Word]) -> list[list[Word]]:
    cut = groupby(found, lambda word: word.has("joint", "pause") and not word.has(DEVICE, AREA))
    return [list(run) for is_joint, run in cut if not is_joint]
