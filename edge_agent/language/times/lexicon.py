"""Cutting text into the atoms of time words, and looking them up."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from edge_agent.language.atoms import LETTERS, Atom, Phrases, fold
from edge_agent.language.data import all_words, phrases
from edge_agent.language.numerals import counting_numbers, number_at
from edge_agent.language.text import is_stop_word
from edge_agent.language.times.chart import Node

_MAX_DIGITS = 8


class Lexicon(NamedTuple):
    phrases: Phrases[tuple[str, Any]]  # each with its kind and meaning
    vocabulary: frozenset[str]


def time_atoms(text: str) -> list[Atom]:
    """Possessives, plurals, abbreviation dots, letter case and traditional forms make no difference."""
    vocabulary = _lexicon().vocabulary
    return [atom._replace(text=_singular(atom.text, vocabulary)) for atom in _split(text)]


def respell(atom: Atom) -> Atom:
    """Mend a small typo in a long time word."""
    if not (5 <= len(atom.text) <= 12 and atom.is_word) or atom.text in _lexicon().vocabulary:
        return atom
    from difflib import get_close_matches

    targets = [word for word in " ".join(_settings("respell")).split() if word[0] == atom.text[0]]
    return atom._replace(text=next(iter(get_close_matches(atom.text, targets, 1, 0.8)), atom.text))


def words_at(atoms: Sequence[Atom], start: int) -> Iterator[Node]:
    """Every word and number that starts at one atom, and the atom itself as a literal."""
    atom, lexicon = atoms[start], _lexicon()
    yield Node(atom.text, None, start, start + 1)  # first, so that a rule for one word beats one for its kind
    for end, meanings in lexicon.phrases.starting(atoms, start):
        last = atoms[end - 1]
        for kind, value in meanings:
            yield Node(kind, value, start, end)
            if last.end - last.start > len(last.text) > 4:  # "Tues" is no plural.
                yield Node(f"{kind}_PLURAL", value, start, end)
    numbers = list(_numbers(atoms, start))
    yield from numbers
    if atom.is_word and not numbers and atom.text not in lexicon.vocabulary and not is_stop_word(atom.text):
        yield Node("OTHER_WORD", None, start, start + 1)
        if atom.text.endswith(tuple(_settings("weekday_ending"))):
            yield Node("OTHER_DAY", None, start, start + 1)


def _numbers(atoms: Sequence[Atom], start: int) -> Iterator[Node]:
    """SPELT is a number in words, NTH an ordinal in words, and AMOUNT a number that is no plain count."""
    atom, ends = atoms[start], set()
    if atom.is_digits and len(atom.text) <= _MAX_DIGITS:
        yield Node("DIGITS", atom.text, start, start + 1)
    for number in counting_numbers(atoms, start):
        if number.value < 10**_MAX_DIGITS:
            ends.add(number.end)
            kinds = ("ORDINAL", "NTH") if number.is_ordinal else ("NUMBER", "SPELT")
            yield from (
                Node(kind, int(number.value), start, number.end) for kind in kinds[: 1 + atom.is_word]
            )
    amount = number_at(atoms, start, signed=False)
    if amount and amount.end not in ends and not amount.is_percent and amount.value < 10**_MAX_DIGITS:
        yield Node("AMOUNT", amount.value, start, amount.end)


def _singular(word: str, vocabulary: frozenset[str]) -> str:
    for ending in _settings("plural_ending"):
        if len(word) > 3 and word.endswith(ending) and word.removesuffix(ending) in vocabulary:
            return word.removesuffix(ending)
    return word


def _split(text: str) -> Iterator[Atom]:
    return (Atom(match["atom"], *match.span()) for match in _atom().finditer(fold(text)) if match["atom"])


@cache
def _settings(name: str) -> list[str]:
    return [tables[name] for tables in all_words("times") if name in tables]


@cache
def _atom() -> re.Pattern[str]:
    skipped, unbroken = ("|".join(_settings(name)) for name in ("skipped", "unbroken"))
    return re.compile(rf"{skipped}|(?P<atom>[0-9]+|[{LETTERS}]+|{unbroken}|\S)", re.VERBOSE)


def _entries() -> Iterator[tuple[list[str], tuple[str, Any]]]:
    tables = ((kind, table) for language in all_words("times") for kind, table in language.items())
    for kind, table in tables:
        if kind.isupper():
            for meaning, listed in table.items() if isinstance(table, dict) else [(None, table)]:
                value = int(meaning) if meaning and meaning.removeprefix("-").isdigit() else meaning
                yield from (([atom.text for atom in _split(one)], (kind, value)) for one in phrases(listed))


@cache
def _lexicon() -> Lexicon:
    entries = list(_entries())
    vocabulary = frozenset(word for words, _ in entries for word in words)
    singulars = (([_singular(word, vocabulary) for word in words], meaning) for words, meaning in entries)
    return Lexicon(Phrases(singulars), vocabulary)
