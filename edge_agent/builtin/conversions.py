"""A quantity in another unit: "5 miles in km", 三斤半是多少克."""

from typing import NamedTuple

from edge_agent.language.atoms import Atom, atoms_of, word_class, word_table
from edge_agent.language.marks import Quantity
from edge_agent.language.units import convert

_OTHER_SCALE = {"celsius": "fahrenheit", "fahrenheit": "celsius"}


class Conversion(NamedTuple):
    given: Quantity
    unit: str
    number: float | None
    """None where the units measure different things."""


def conversion_in(text: str) -> Conversion | None:
    """If the text is one quantity, the name of a unit, and nothing else but the words that link them."""
    from edge_agent.language.quantities import find_quantities

    atoms, readings = [atom for atom in atoms_of(text) if atom.text != ","], []
    for found in find_quantities(text, loose=True):
        if not isinstance(given := found.value, Quantity) or not given.unit:
            continue
        for unit in _units([atom for atom in atoms if not found.start <= atom.start < found.end]):
            # "20 degrees in Fahrenheit" can only be Celsius.
            source = _OTHER_SCALE.get(unit, given.unit) if given.unit == "degree" else given.unit
            if source != unit:
                number = convert(given.number, source, unit)
                readings.append(Conversion(Quantity(given.number, source), unit, number))
    # A pound is a weight or money, whichever converts.
    return min(readings, key=lambda reading: reading.number is None, default=None)


def _units(atoms: list[Atom]) -> list[str]:
    named, start = [], 0
    while start < len(atoms):
        link_end = word_class("sums", "links").longest(atoms, start)[0]
        end, units = max(word_table("units", table).longest(atoms, start) for table in ("names", "prefixes"))
        if max(end, link_end) == start:
            return []
        if end > link_end and units != ["degree"]:
            named.append(units)
        start = max(end, link_end)
    return named[0] if len(named) == 1 else []
