"""Cutting text into atoms (a word, a run of digits, any other character) and looking phrases up."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from edge_agent.language.data import all_words, phrases

T = TypeVar("T")

LETTERS = "a-z\u00df-\u00f6\u00f8-\u024f"
_PLAIN_FORMS = str.maketrans("İ：／～–—−’，", "i:/~---',")
_ATOM = re.compile(rf"[0-9]+|[{LETTERS}]+(?:'(?!s\b)[a-z]{{1,2}}\b)?|'s\b|\S")


class Atom(NamedTuple):
    text: str
    start: int  # counted in characters
    end: int

    @property
    def is_digits(self) -> bool:
        return "0" <= self.text[:1] <= "9"

    @property
    def is_word(self) -> bool:
        """Letters between spaces, as opposed to one character of a script that has none."""
        return self.text[:1].isalpha() and self.text[0] < "\u0250"


NOTHING = Atom("", -1, -1)


def fold(text: str) -> str:
    """Lower case and one form of each character, with every offset kept."""
    return simplified(text).translate(_PLAIN_FORMS).lower()


def simplified(text: str) -> str:
    """Traditional Chinese characters as simplified ones. The length stays the same, so spans carry over."""
    return text if text.isascii() else text.translate(_variants())


@cache
def _variants() -> dict[int, int]:
    """A language's `variants.txt` has a line of characters, and a line of their usual forms."""
    table: dict[int, int] = {}
    for path in Path(__file__).parent.glob("*/variants.txt"):
        written, usual = path.read_text("utf-8").split()
        table |= str.maketrans(written, usual)
    return table


def atoms_of(text: str) -> list[Atom]:
    return [Atom(match[0], *match.span()) for match in _ATOM.finditer(fold(text))]


def atom_at(atoms: Sequence[Atom], index: int) -> Atom:
    return atoms[index] if 0 <= index < len(atoms) else NOTHING


def is_glued(atoms: Sequence[Atom], index: int) -> bool:
    """Whether no space stands before this atom."""
    return 0 < index < len(atoms) and atoms[index - 1].end == atoms[index].start


class Phrases(Generic[T]):
    """Phrases of one or more atoms, and what each can mean."""

    def __init__(self, entries: Iterable[tuple[Sequence[str], T]]) -> None:
        self._meanings: dict[tuple[str, ...], list[T]] = {}  # every prefix of a phrase is a key too
        self._longest = 0
        for parts, meaning in entries:
            for length in range(1, len(parts)):
                self._meanings.setdefault(tuple(parts[:length]), [])
            self._meanings.setdefault(tuple(parts), []).append(meaning)
            self._longest = max(self._longest, len(parts))

    @classmethod
    def listed(cls, lists: Iterable[tuple[str, T]]) -> "Phrases[T]":
        """From lists as the data files write them, each with the meaning of its phrases."""
        return cls(
            (_ATOM.findall(fold(phrase)), meaning) for listed, meaning in lists for phrase in phrases(listed)
        )

    def starting(self, atoms: Sequence[Atom], start: int) -> Iterator[tuple[int, list[T]]]:
        """The end and the meanings of each phrase that starts at an atom, the shortest first."""
        key: tuple[str, ...] = ()
        for index in range(start, len(atoms)):
            key += (atoms[index].text,)
            if key not in self._meanings:
                return
            if self._meanings[key]:
                yield index + 1, self._meanings[key]

    def longest(self, atoms: Sequence[Atom], start: int) -> tuple[int, list[T]]:
        """With no phrase there, `start` and no meanings."""
        found: tuple[int, list[T]] = (start, [])
        for found in self.starting(atoms, start):  # noqa: B007
            pass
        return found

    def ending(self, atoms: Sequence[Atom], end: int) -> tuple[int, list[T]]:
        """The start and the meanings of the longest phrase that ends before an atom."""
        for start in range(max(0, end - self._longest), end):
            if meanings := self._meanings.get(tuple(atom.text for atom in atoms[start:end])):
                return start, meanings
        return end, []

    def scan(self, atoms: Sequence[Atom]) -> Iterator[tuple[int, int, list[T]]]:
        """From left to right, the longest phrases that do not overlap."""
        start = 0
        while start < len(atoms):
            end, meanings = self.longest(atoms, start)
            if meanings:
                yield start, end, meanings
            start = max(end, start + 1)


@cache
def word_class(subject: str, name: str) -> Phrases[bool]:
    """One list of a subject, in every language that has it."""
    return Phrases.listed((tables.get(name, ""), True) for tables in all_words(subject))


@cache
def word_table(subject: str, name: str) -> Phrases[str]:
    """One table of a subject, in every language that has it. Each list means its key."""
    entries = (entry for tables in all_words(subject) for entry in tables.get(name, {}).items())
    return Phrases.listed((listed, key) for key, listed in entries)
