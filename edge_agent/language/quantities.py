"""Quantities: the numbers of a request that count or measure something, with their units."""

from collections.abc import Iterator, Sequence
from functools import cache

from edge_agent.language.atoms import Atom, atom_at, atoms_of, is_glued, word_class, word_table
from edge_agent.language.data import all_words, phrases
from edge_agent.language.marks import Mark, Quantity
from edge_agent.language.numerals import Number, in_pairs, number_at, tidy
from edge_agent.language.text import is_stop_word
from edge_agent.language.units import convert, dimension

Found = tuple[int, int, Quantity]  # counted in atoms

_UNSPOKEN_PARTS = {"foot": 12, "stone": 14}  # "five foot ten"


def find_quantities(text: str, *, loose: bool = False) -> list[Mark]:
    """Overlapping marks are alternatives. Loosely, "one" and "a bag" count too: a reader has said so."""
    atoms = atoms_of(text)
    found: list[Found] = []
    start = 0
    while start < len(atoms):
        number = _number(atoms, start, text) or _article(atoms, start, loose)
        readings = _readings(atoms, start, number) if number else []
        end = max((reading[1] for reading in readings), default=start + 1)
        if number and (loose or _counts(atoms, start, number, readings[0])):
            if pair := in_pairs(atoms, start + _sign_length(atoms, start, number)):
                sign = -1 if number.value < 0 else 1
                found += _readings(atoms, start, pair._replace(value=sign * pair.value))
            found += readings
        start = end
    return [Mark(atoms[start].start, atoms[end - 1].end, quantity) for start, end, quantity in found]


def _number(atoms: Sequence[Atom], start: int, text: str) -> Number | None:
    """Not the 五 of 周五升温, nor the 六点三 of 六点三号泵."""
    if _before("weekday_before", atoms, start) < start and _after("numbered_days", atoms, start) > start:
        return None
    number = number_at(atoms, start, written=text)
    if number and number.value % 1 and _after("numbered_after", atoms, number.end) > number.end:
        return None
    return number and _less_prefix(atoms, start, number)


def _less_prefix(atoms: Sequence[Atom], start: int, number: Number) -> Number:
    """The 千 of 3.5千米 belongs to the unit."""
    is_prefix = word_table("units", "names").longest(atoms, number.end - 1)[0] > number.end
    shorter = number_at(atoms[start : number.end - 1], 0) if is_prefix and number.end - 1 > start else None
    is_product = shorter and number.value in (tidy(100 * shorter.value), tidy(1000 * shorter.value))
    return shorter._replace(end=number.end - 1) if shorter and is_product else number


def _sign_length(atoms: Sequence[Atom], start: int, number: Number) -> int:
    return word_class("numbers", "minus").longest(atoms, start)[0] - start if number.value < 0 else 0


def _after(name: str, atoms: Sequence[Atom], start: int) -> int:
    return word_class("quantities", name).longest(atoms, start)[0]


def _before(name: str, atoms: Sequence[Atom], end: int) -> int:
    return word_class("quantities", name).ending(atoms, end)[0]


def _article(atoms: Sequence[Atom], start: int, loose: bool) -> Number | None:
    """The one of "a litre"."""
    end = word_class("numbers", "article").longest(atoms, start)[0]
    if end == start or end >= len(atoms) or number_at(atoms, end):
        return None
    units = word_table("units", "names").longest(atoms, end)[1]
    is_measure = units and len(atoms[end].text) > 2 and dimension(units[0]) != "share"
    return Number(1, end) if loose or is_measure or _after_thing_and_half(atoms, end) > end else None


def _readings(atoms: Sequence[Atom], start: int, number: Number) -> list[Found]:
    """What a number and the words around it can be, the likeliest first."""
    value, end = number.value, number.end
    first = min(_before("numbered", atoms, start), _before("above_zero_before", atoms, start))
    numbered_end = _after("numbered_after", atoms, end)
    if number.is_ordinal or numbered_end > end or _before("numbered", atoms, start) < start:
        return [(first, numbered_end, Quantity(value, is_ordinal=True))]
    if number.is_percent:
        return [(start, end, Quantity(value, "percent"))]
    tenths_end, tenths = word_table("quantities", "percent_counters").longest(atoms, end)
    if tenths and 0 < value <= 10:
        extra, tenths_end = _small_part(atoms, tenths_end)
        return [(start, tenths_end, Quantity(tidy((value + extra) * int(tenths[0])), "percent"))]
    unit_end, units = _units(atoms, end)
    prefix_start, prefixed = word_table("units", "prefixes").ending(atoms, start)
    if prefixed:
        first, units = prefix_start, prefixed
        value = -value if _is_signed(atoms, first) else value
    if units:
        return [_measured(atoms, first, unit_end, value, unit) for unit in units]
    if (below := _below_zero(atoms, end)) > end:
        return [(first, below, Quantity(-abs(value), "degree"))]
    return _counted(atoms, first, number)


def _counted(atoms: Sequence[Atom], first: int, number: Number) -> list[Found]:
    """With no unit: 三箱半, "two bags and a half". A bare fraction may be a percentage."""
    value, end = number.value, number.end
    counted = _after("counters", atoms, end)
    if counted > end and (half := _after("half_after", atoms, counted)) > counted:
        return [(first, half, Quantity(value + 0.5))]
    if (half := _after_thing_and_half(atoms, end)) > end:
        return [(first, half, Quantity(value + 0.5))]
    share = [(first, end, Quantity(tidy(value * 100), "percent"))] if number.is_fraction and value < 1 else []
    plain = [(first, counted, Quantity(value))]
    return plain if counted > end else share + plain


def _after_thing_and_half(atoms: Sequence[Atom], start: int) -> int:
    """The end of "bags and a half"."""
    end, found = word_class("numbers", "and_a_half").longest(atoms, start + 1)
    return end if found and atoms[start].is_word and not _units(atoms, end)[1] else start


def _is_signed(atoms: Sequence[Atom], start: int) -> bool:
    """The minus of -$5."""
    is_dash = (
        atom_at(atoms, start - 1).text == "-" and is_glued(atoms, start) and not is_glued(atoms, start - 1)
    )
    return is_dash or bool(word_class("numbers", "minus").ending(atoms, start)[1])


def _units(atoms: Sequence[Atom], start: int) -> tuple[int, list[str]]:
    names = word_table("units", "names")
    end, units = names.longest(atoms, start)
    if _after("not_units", atoms, start) > end:
        return start, []
    if not units and (after := _after("before_unit", atoms, start)) > start:
        end, units = names.longest(atoms, after)
        # "Twice a day" and "five a litre" are rates, but "half a litre" is an amount.
        number = number_at(atoms, start - 1)
        if word_class("numbers", "article").longest(atoms, start)[1] and number and number.value >= 1:
            return start, []
    return (end, units) if units else (start, [])


def _measured(atoms: Sequence[Atom], start: int, end: int, value: float, unit: str) -> Found:
    """With what may follow the unit: "and a half", a smaller unit, its tenths, "below zero"."""
    extra, end = _remainder(atoms, end, unit)
    value += -extra if value < 0 else extra
    if dimension(unit) == "temperature":
        below = _below_zero(atoms, end)
        value, end = (-abs(value), below) if below > end else (value, _after("above_zero", atoms, end))
    return start, end, Quantity(tidy(value), unit)


def _below_zero(atoms: Sequence[Atom], start: int) -> int:
    """Not the "below" of "two degrees below the usual"."""
    end = _after("below_zero", atoms, start)
    is_bare = end == start + 1 and end < len(atoms)
    is_comparing = is_bare and (_after("determiners", atoms, end) > end or number_at(atoms, end))
    return start if is_comparing or (is_bare and _after("compared_with", atoms, end) > end) else end


def _remainder(atoms: Sequence[Atom], start: int, unit: str) -> tuple[float, int]:
    half = max(
        word_class("numbers", "and_a_half").longest(atoms, start)[0], _after("half_after", atoms, start)
    )
    if half > start:
        return 0.5, half
    joined = word_class("numbers", "joiners").longest(atoms, start)[0]
    number = number_at(atoms, joined, signed=False) if joined < len(atoms) else None
    if number is None or number.is_ordinal or number.is_percent:
        return 0, start
    end, units = word_table("units", "names").longest(atoms, number.end)
    for smaller in units:
        part = convert(number.value, smaller, unit)
        if part is not None and part < 1 and smaller != unit and dimension(unit) != "temperature":
            return part, end
    if joined > start and unit in _listed("takes_tenths") and not (units or atoms[start].is_word):
        return (number.value / 100, number.end) if number.value < 10 else (0, start)  # 一块零七
    if units or joined > start or _after("counters", atoms, number.end) > number.end:
        return 0, start
    if atoms[start - 1].is_word:
        if number.value < _UNSPOKEN_PARTS.get(unit, 0):
            return number.value / _UNSPOKEN_PARTS[unit], number.end
        is_hundredths = unit in _listed("takes_hundredths") and 10 <= number.value < 100
        return (number.value / 100, number.end) if is_hundredths else (0, start)
    return _small_part(atoms, start) if unit in _listed("takes_tenths") else (0, start)


def _small_part(atoms: Sequence[Atom], start: int) -> tuple[float, int]:
    """The 五 of 三块五 and 七成五."""
    number = number_at(atoms, start, signed=False) if is_glued(atoms, start) else None
    if number is None or number.value >= 10 or not _ends_phrase(atoms, number.end):
        return 0, start
    return number.value if number.is_fraction else number.value / 10, number.end


def _ends_phrase(atoms: Sequence[Atom], end: int) -> bool:
    following = atom_at(atoms, end)
    return not following.text.isalpha() or not is_glued(atoms, end) or _after("endings", atoms, end) > end


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(unit for tables in all_words("quantities") for unit in phrases(tables.get(name, "")))


def _counts(atoms: Sequence[Atom], start: int, number: Number, reading: Found) -> bool:
    """Whether a number is meant as one, and not as part of an id, an idiom or a word."""
    _, end, quantity = reading
    is_sure = bool(quantity.unit) or quantity.is_ordinal
    if _is_in_id(atoms, reading[0], end) or _is_in("idioms", atoms, start, end if is_sure else number.end):
        return False
    if atoms[start].is_digits:
        return True
    if _is_in("shy", atoms, start, end):
        return False
    if number.is_ordinal and atoms[start].is_word:
        return _before("before_ordinal", atoms, start) < start
    if atoms[start].is_word:
        return bool(quantity.unit) or reading[0] < start or not _is_pronoun(atoms, start, number.end)
    is_one_of_two = end < len(atoms) and (other := number_at(atoms, end)) and other.value == number.value + 1
    return end - start > 1 or _ends_phrase(atoms, end) or bool(is_one_of_two)


def _is_in(name: str, atoms: Sequence[Atom], start: int, end: int) -> bool:
    """Whether a phrase of a class holds all of these atoms."""
    listed = word_class("quantities", name)
    return any(listed.longest(atoms, first)[0] >= end for first in range(max(0, start - 3), start + 1))


def _is_in_id(atoms: Sequence[Atom], start: int, end: int) -> bool:
    """A12, 12b, ORD-1042, 555-0134, 10.0.0.7."""
    if not any(atom.is_digits for atom in atoms[start:end]):
        return False
    for edge, step in ((start, -1), (end - 1, 1)):
        if not is_glued(atoms, max(edge, edge + step)):
            continue
        near, far = atoms[edge + step], atom_at(atoms, edge + 2 * step)
        if near.is_word and near.text != "x" and atoms[edge].is_digits:
            return True
        if near.text in "-_./@:" and is_glued(atoms, max(edge + step, edge + 2 * step)):
            is_range = near.text == "-" and max(len(far.text), len(atoms[edge].text)) < 4
            if (far.is_digits and not is_range) or (far.is_word and (step < 0 or near.text in "_@")):
                return atoms[edge].is_digits
    return False


def _is_pronoun(atoms: Sequence[Atom], start: int, end: int) -> bool:
    """In "that one" and "the west one", but not "bed one" or "the zone one valve"."""
    if _after("pronouns", atoms, start) != end:
        return False
    for first in range(start, max(0, start - 3), -1):
        if _before("determiners", atoms, first) < first:
            return first == start or not _names_something(atom_at(atoms, end))
        if not _names_something(atoms[first - 1]):
            break
    return False


def _names_something(atom: Atom) -> bool:
    return atom.is_word and not is_stop_word(atom.text) and not _after("after_pronoun", [atom], 0)


def named_values(text: str) -> Iterator[Mark]:
    """Freezing, gale force: words that are a value only where one is wanted."""
    atoms = atoms_of(text)
    for start, end, meanings in word_table("quantities", "named").scan(atoms):
        number, _, unit = meanings[0].partition(" ")
        yield Mark(atoms[start].start, atoms[end - 1].end, Quantity(int(number), unit or None))
