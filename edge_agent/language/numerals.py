"""The one number parser: 1,200.5, 3e8, 1/4, twenty-one, minus two and a half, 三万五, 百分之五."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from edge_agent.language.atoms import Atom, atom_at, atoms_of, is_glued, word_class, word_table
from edge_agent.language.data import all_words, phrases

MAX_WORDS = 24  # in one number, which keeps reading linear
MAX_DIGITS = 30
_CURRENCY_SIGNS = ("$", "£", "€", "¥")
_WRITTEN = re.compile(
    r"(?P<top>\d{1,3})/(?P<bottom>[1-9]\d{0,2})(?![\d/])"
    r"|(?P<digits>(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,30})(?:\.\d{1,20})?|\.\d{1,20})(?!\d)"
    r"(?:(?:e| ?[x*×] ?10\^)(?P<power>[-+]?\d{1,2})(?![\da-z]))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: float
    percent: bool


class Number(NamedTuple):
    value: float
    end: int  # counted in atoms
    is_percent: bool = False
    is_ordinal: bool = False
    is_fraction: bool = False
    """Said as a part of a whole, as "three quarters" is."""


class _Word(NamedTuple):
    value: int
    is_scale: bool
    drops_last_scale: bool
    says_pairs: bool


def find_numerals(text: str) -> Iterator[Numeral]:
    """Every number in a text, even one inside an id or an idiom. `quantities` knows which measure things."""
    atoms = atoms_of(text)
    start, last_end = 0, -1
    while start < len(atoms):
        # Straight after a number, "minus" subtracts.
        number = number_at(atoms, start, signed=start != last_end, written=text)
        if number:
            yield Numeral(atoms[start].start, atoms[number.end - 1].end, number.value, number.is_percent)
            last_end = number.end
        start = number.end if number else start + 1


def number_at(atoms: Sequence[Atom], start: int, *, signed: bool = True, written: str = "") -> Number | None:
    """The longest number that starts at an atom. `written` is the text in its own letter case."""
    if not (atoms[start].is_digits or atoms[start].text in _openers()):
        return None
    after_sign = _after_sign(atoms, start) if signed else start
    after_percent = _after("percent_before", atoms, after_sign)
    number = _ordinal(atoms, start) if after_percent == start else None
    if (plain := _unsigned(atoms, after_percent, written)) and (not number or plain.end > number.end):
        number = plain
    if number is None:
        return number_at(atoms, start, signed=False) if after_sign > start else None
    end = number.end if number.is_ordinal else _after("percent_after", atoms, number.end)
    return number._replace(
        value=tidy(-number.value if after_sign > start else number.value),
        end=end,
        is_percent=after_percent > after_sign or end > number.end,
    )


def tidy(value: float) -> float:
    """Whole numbers as ints, and the others without the dust of binary fractions."""
    return int(value) if value == int(value) else float(f"{value:.15g}")


def _after(name: str, atoms: Sequence[Atom], start: int) -> int:
    """Skip one phrase of a class, if it is there."""
    return word_class("numbers", name).longest(atoms, start)[0]


def _after_sign(atoms: Sequence[Atom], start: int) -> int:
    if atoms[start].text != "-":
        return _after("minus", atoms, start)
    before = atom_at(atoms, start - 1)
    is_hyphen = is_glued(atoms, start) and (before.is_word or before.is_digits or before.text == ")")
    is_before_digits = is_glued(atoms, start + 1) and not atoms[start + 1].is_word
    is_value = word_class("numbers", "before_value").ending(atoms, start)[1]
    return start + bool((is_before_digits and not is_hyphen) or (is_value and start + 1 < len(atoms)))


def _unsigned(atoms: Sequence[Atom], start: int, written: str) -> Number | None:
    if start >= len(atoms):
        return None
    base = _decimal(atoms, start)
    if base:
        base = _with_letter(atoms, start, base, written)
    readings = [base, _fraction(atoms, start), base and _with_fraction(atoms, base), _lone(atoms, start)]
    number = max(filter(None, readings), key=lambda reading: reading.end, default=None)
    return number and _with_scale(atoms, number)


def _decimal(atoms: Sequence[Atom], start: int) -> Number | None:
    wholes = [*whole_numbers(atoms, start), *_digit_string(atoms, start)]
    whole = max(filter(None, [_written(atoms, start), *wholes]), key=lambda n: n.end, default=None)
    point = whole.end if whole else start
    after = _after("point", atoms, point)
    if after == point or not (whole or atoms[start].is_word):
        return whole
    digits, end = _digits(atoms, after)
    if atom_at(atoms, after).is_digits and len(atoms[after].text) < MAX_DIGITS:
        digits, end = atoms[after].text, after + 1
    elif (word := _word(atoms, end)) and word.value == 10 and word.is_scale:
        return whole  # 三点五十 is a time of day.
    elif not digits and atoms[point].is_word and (tens := _last(whole_numbers(atoms, after))):
        digits, end = str(int(tens.value)), tens.end
    return Number(float(f"{int(whole.value) if whole else 0}.{digits}"), end) if digits else whole


def _written(atoms: Sequence[Atom], start: int) -> Number | None:
    """Digits, with their commas, decimal point, power of ten or slash."""
    if not (atoms[start].is_digits or (atoms[start].text == "." and not is_glued(atoms, start))):
        return None
    text, ends = "", {}
    for index in range(start, min(len(atoms), start + MAX_WORDS)):
        text += ("" if index == start or is_glued(atoms, index) else " ") + atoms[index].text
        ends[len(text)] = index + 1
    match = _WRITTEN.match(text)
    if not match or match.end() not in ends:
        return None
    if match["top"] and atom_at(atoms, start - 1).text != "/":
        return Number(int(match["top"]) / int(match["bottom"]), ends[match.end()], is_fraction=True)
    if match["top"]:
        return Number(int(match["top"]), start + 1)
    digits = match["digits"].replace(",", "")
    value = float(f"{digits}e{match['power'] or 0}") if "." in digits or match["power"] else int(digits)
    return Number(value, ends[match.end()])


def _with_letter(atoms: Sequence[Atom], start: int, number: Number, written: str) -> Number:
    """5k. Only in a sum of money are K and M thousands and millions, not kelvins and moles."""
    letter = atom_at(atoms, number.end)
    if letter.text == "k" and atoms[start].is_word:
        return Number(number.value * 1000, number.end + 1)
    if letter.text not in ("k", "m") or not is_glued(atoms, number.end):
        return number
    if atom_at(atoms, start - 1).text in _CURRENCY_SIGNS or written[letter.start : letter.end] == "k":
        return Number(number.value * (1000 if letter.text == "k" else 10**6), number.end + 1)
    return number


def whole_numbers(atoms: Sequence[Atom], start: int) -> Iterator[Number]:
    """Each whole number that starts at an atom, the shortest first: 二, 二十, 二十五."""
    terms: list[tuple[float, float]] = []  # each value, and the limit of what may be added to it
    index, is_joined = start, False
    if (scale := _word(atoms, after := _after("article", atoms, start))) and scale.is_scale:
        index = after
    while index < min(len(atoms), start + MAX_WORDS):
        word, previous = _word(atoms, index), _word(atoms, index - 1) if terms else None
        if previous and previous.is_scale and (after := _after("joiners", atoms, index)) > index:
            index, is_joined = after, True
        elif previous and atoms[index].text == "-" and atoms[index - 1].is_word and is_glued(atoms, index):
            index += 1
        elif word and _add(terms, word, atoms[index]):
            index += 1
            value = sum(term for term, _ in terms)
            is_short = previous and previous.drops_last_scale and previous.is_scale and not word.is_scale
            if is_short and previous and not is_joined and word.value < 10:
                value += word.value * (previous.value // 10 - 1)
            is_joined = False
            yield Number(value, index)
        else:
            return


def _add(terms: list[tuple[float, float]], word: _Word, atom: Atom) -> bool:
    """Take one more word into a number, unless it begins another."""
    if not word.is_scale:
        if terms and (not 0 < word.value < terms[-1][1] or (atom.is_digits and terms[-1][1] <= 10)):
            return False
        is_tens = word.value >= 20 and word.value % 10 == 0 and not atom.is_digits
        terms.append((word.value, 10 if is_tens else 0))
        return True
    kept = [term for term in terms if term[0] >= word.value and term[1] > word.value]
    count = sum(value for value, _ in terms[len(kept) :])
    is_bare = len(kept) == len(terms)
    if is_bare and not (word.value == 10 or (not terms and (atom.is_word or word.value == 100))):
        return False
    if word.value == 10 and count > 9:
        return False
    value = (1 if is_bare else count) * word.value
    if kept and value >= kept[-1][1]:
        return False
    terms[:] = [*kept, (value, word.value if word.value % 10 == 0 else 0)]
    return True


def _digits(atoms: Sequence[Atom], start: int) -> tuple[str, int]:
    """Digits said one by one."""
    digits = ""
    for index in range(start, min(len(atoms), start + MAX_WORDS)):
        word = None if atoms[index].is_digits else _word(atoms, index)
        if word and word.value < 10:
            digits += str(word.value)
        elif _after("zero_digit", atoms, index) > index:
            digits += "0"
        else:
            break
    return digits, start + len(digits)


def _digit_string(atoms: Sequence[Atom], start: int) -> Iterator[Number]:
    """One oh eight, 二〇二六. Two digits are two numbers, as in 两三个."""
    digits, end = _digits(atoms, start)
    if len(digits) >= 3 and _word(atoms, start):
        yield Number(int(digits), end)


def in_pairs(atoms: Sequence[Atom], start: int) -> Number | None:
    """What "one fifty" and "sixty-two eighteen" mean, if they are not two numbers."""
    word, first = _word(atoms, start), _last(whole_numbers(atoms, start))
    if not (word and word.says_pairs and first and 0 < first.value < 100):
        return None
    second = _last(whole_numbers(atoms, first.end + (atom_at(atoms, first.end).text == "-")))
    if second and 10 <= second.value < 100 and atoms[second.end - 1].is_word:
        return Number(first.value * 100 + second.value, second.end)
    return None


def counting_numbers(atoms: Sequence[Atom], start: int) -> Iterator[Number]:
    """Every whole or ordinal number that starts at an atom, for a grammar to choose from."""
    if atoms[start].is_digits or atoms[start].text in _openers():
        yield from whole_numbers(atoms, start)
        yield from _digit_string(atoms, start)
        yield from filter(None, [_ordinal(atoms, start)])


def _ordinal(atoms: Sequence[Atom], start: int) -> Number | None:
    after = _after("ordinal_before", atoms, start)
    whole = _last(whole_numbers(atoms, after))
    if after > start:
        return whole and whole._replace(is_ordinal=True)
    if whole and atoms[start].is_digits:
        end = _after("ordinal_endings", atoms, whole.end)
        return Number(whole.value, end, is_ordinal=True) if end > whole.end else None
    tens = whole.value if whole and whole.value in (20, 30) else 0
    after = start + (2 if atom_at(atoms, start + 1).text == "-" else 1) if tens else start
    end, values = word_table("numbers", "ordinals").longest(atoms, after)
    if not values or (tens and int(values[0]) > 9):
        return None
    return Number(tens + int(values[0]), end, is_ordinal=True)


def _fraction(atoms: Sequence[Atom], start: int) -> Number | None:
    """Two thirds, a quarter, 三分之一."""
    first = _last(whole_numbers(atoms, start))
    if first and (after := _after("fraction_of", atoms, first.end)) > first.end:
        top = _last(whole_numbers(atoms, after))
        return Number(top.value / first.value, top.end, is_fraction=True) if top and first.value else None
    after = first.end if first else _after("article", atoms, start)
    end, parts = word_table("numbers", "parts").longest(atoms, after + (atom_at(atoms, after).text == "-"))
    count = first.value if first else 1
    if after > start and parts and count < int(parts[0]):
        return Number(count / int(parts[0]), end, is_fraction=True)
    return None


def _with_fraction(atoms: Sequence[Atom], whole: Number) -> Number | None:
    """Two and a half, one and three quarters, 1 1/2."""
    if (end := _after("and_a_half", atoms, whole.end)) > whole.end:
        return Number(whole.value + 0.5, end)
    after = _after("plus_fraction", atoms, whole.end)
    if after >= len(atoms) or whole.is_fraction:
        return None
    part = _fraction(atoms, after) if after > whole.end else _written(atoms, after)
    is_proper = part and part.is_fraction and part.value < 1
    return Number(whole.value + part.value, part.end) if part and is_proper else None


def _lone(atoms: Sequence[Atom], start: int) -> Number | None:
    end, values = word_table("numbers", "lone").longest(atoms, start)
    return Number(float(values[0]), end, is_fraction=float(values[0]) < 1) if values else None


def _with_scale(atoms: Sequence[Atom], number: Number) -> Number:
    """2.5 million, half a dozen, 三点五万."""
    index = _after("article", atoms, number.end) if number.is_fraction else number.end
    is_whole = number.value == int(number.value) and _word(atoms, number.end - 1)
    previous = _word(atoms, number.end - 1)
    if is_whole and previous and previous.is_scale:
        return number
    limit = index + 2
    while index < limit and (word := _word(atoms, index)) and word.is_scale and word.value > 10:
        number, index = Number(number.value * word.value, index + 1), index + 1
    return number


def _last(numbers: Iterator[Number]) -> Number | None:
    return max(numbers, key=lambda number: number.end, default=None)


def _word(atoms: Sequence[Atom], index: int) -> _Word | None:
    atom = atom_at(atoms, index)
    if atom.is_digits:
        return _Word(int(atom.text), False, False, False) if len(atom.text) <= MAX_DIGITS else None
    return _words().get(atom.text)


@cache
def _words() -> dict[str, _Word]:
    return {
        word: _Word(int(value), kind == "scales", "drops_last_scale" in tables, "says_pairs" in tables)
        for tables in all_words("numbers")
        for kind in ("small", "scales")
        for value, listed in tables[kind].items()
        for word in phrases(listed)
    }


@cache
def _openers() -> frozenset[str]:
    """The atoms that can begin a number, so that most words cost one look-up."""
    lists = [
        listed
        for tables in all_words("numbers")
        for entry in tables.values()
        for listed in (entry.values() if isinstance(entry, dict) else [entry])
        if isinstance(listed, str)
    ]
    return frozenset(atoms_of(phrase)[0].text for listed in lists for phrase in phrases(listed)) | {"-", "."}
