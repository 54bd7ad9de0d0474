"""Finding the names of options and devices, codes, and levels that are said in words."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import TypeVar

from edge_agent.language.atoms import Atom, atoms_of, word_table
from edge_agent.language.clause import Stretch
from edge_agent.language.data import all_words
from edge_agent.language.marks import Mark, Name, Quantity
from edge_agent.language.numerals import whole_numbers
from edge_agent.language.text import as_words

T = TypeVar("T")

MAX_NAME_ATOMS = 24
_CODE = r"(?a)(?<![\w-])(?=[\w-]{0,40}\d)\w[\w-]*"


def find_names(text: str, names: Mapping[T, Iterable[str]], kind: str) -> tuple[Mark, ...]:
    """The longest names in a text, whatever their case, plurals, spacing and way of writing numbers.

    A name that several values share gives a mark for each, unless only some are spelt as in the text.
    """
    named: dict[str, list[tuple[T, str]]] = {}
    for value, listed in names.items():
        for name in listed:
            named.setdefault(_key(name), []).append((value, name))
    longest = max(map(len, named), default=0)
    pieces = name_pieces(text)
    marks: list[Mark] = []
    start = 0
    while start < len(pieces):
        key, end, found = "", start + 1, None
        for index in range(start, min(len(pieces), start + MAX_NAME_ATOMS)):
            key += pieces[index].text
            if len(key) > longest:
                break
            if key in named:
                end, found = index + 1, named[key]
        if found:
            first, last = pieces[start].start, pieces[end - 1].end
            exact = [value for value, name in found if _plain(name) == _plain(text[first:last])]
            values = dict.fromkeys(exact or (value for value, _ in found))
            marks += (Mark(first, last, Name(kind, value)) for value in values)
        start = end
    return tuple(marks)


def find_levels(text: str) -> tuple[Mark, ...]:
    """Half, full, max, 最大, as percentages. They are everyday words too, so `mark` leaves them out."""
    atoms = atoms_of(text)
    return tuple(
        Mark(atoms[start].start, atoms[end - 1].end, Quantity(int(levels[0]), "percent"))
        for start, end, levels in word_table("quantities", "levels").scan(atoms)
    )


def _plain(name: str) -> str:
    return as_words(name).replace(" ", "")


@lru_cache(8192)
def _key(name: str) -> str:
    return "".join(piece.text for piece in name_pieces(as_words(name)))


def name_pieces(text: str) -> list[Atom]:
    """Atoms as names are compared. A comma or a full stop stays, so that no name spans it."""
    atoms, pieces = atoms_of(text), []
    start = 0
    while start < len(atoms):
        atom, numbers = atoms[start], list(whole_numbers(atoms, start))
        if numbers:
            # The brackets keep "bed 1 2" apart from "bed 12".
            pieces.append(Atom(f"<{numbers[-1].value}>", atom.start, atoms[numbers[-1].end - 1].end))
        elif atom.text not in ("-", "_", "'", "'s"):
            pieces.append(atom._replace(text=_singular(atom.text)))
        start = numbers[-1].end if numbers else start + 1
    return pieces


@lru_cache(4096)
def _singular(word: str) -> str:
    for ending, stem_ending in _plurals():
        if word.endswith(ending) and len(word) - len(ending) + len(stem_ending) >= 3:
            return word.removesuffix(ending) + stem_ending
    return word


@cache
def _plurals() -> list[tuple[str, str]]:
    return [pair for tables in all_words("text") for pair in tables.get("plurals", {}).items()]


def codes_in(text: str, stretch: Stretch) -> list[Stretch]:
    """Such as A-17. Beside a code with letters, a bare number is a quantity."""
    codes = list(re.compile(_CODE).finditer(text, *stretch))
    return [code.span() for code in [code for code in codes if not code[0].isdigit()] or codes]
