"""Units of measure: what they are called, and converting between them."""

from edge_agent.language.atoms import atom_at, atoms_of, word_class, word_table
from edge_agent.language.numerals import tidy
from edge_agent.language.text import as_words

# Each unit's size in a common unit of its dimension. Gallons, pints and cups are American unless named.
_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800,
        "month": 2629800, "year": 31557600,
    },
    "length": {
        "millimetre": 0.001, "centimetre": 0.01, "metre": 1, "kilometre": 1000, "inch": 0.0254,
        "foot": 0.3048, "yard": 0.9144, "mile": 1609.344, "nautical_mile": 1852, "li": 500,
    },
    "area": {
        "square_metre": 1, "square_foot": 0.09290304, "hectare": 1e4, "acre": 4046.8564224, "mu": 1e4 / 15,
    },
    "volume": {
        "millilitre": 0.001, "centilitre": 0.01, "litre": 1, "cubic_metre": 1000, "gallon": 3.785411784,
        "imperial_gallon": 4.54609, "quart": 0.946352946, "pint": 0.473176473, "imperial_pint": 0.56826125,
        "cup": 0.2365882365, "fluid_ounce": 0.0295735295625, "tablespoon": 0.015, "teaspoon": 0.005,
    },
    "mass": {
        "milligram": 0.001, "gram": 1, "kilogram": 1000, "tonne": 1e6, "ounce": 28.349523125,
        "pound": 453.59237, "stone": 6350.29318, "jin": 500, "liang": 50,
    },
    "speed": {"ms": 1, "kmh": 1 / 3.6, "mph": 0.44704, "knot": 1852 / 3600, "beaufort": 1},
    "pressure": {"pascal": 1, "hpa": 100, "kpa": 1000, "mpa": 1e6, "bar": 1e5, "psi": 6894.757293168},
    "power": {"watt": 1, "kilowatt": 1000},
    "energy": {"watt_hour": 1, "kilowatt_hour": 1000, "kilocalorie": 1.162222222222},
    "current": {"milliamp": 0.001, "amp": 1},
    "voltage": {"volt": 1},
    "frequency": {"hertz": 1, "kilohertz": 1e3, "megahertz": 1e6},
    "data": {"kilobyte": 1e3, "megabyte": 1e6, "gigabyte": 1e9, "terabyte": 1e12},
    "share": {"percent": 1, "fraction": 100},
    "temperature": {"celsius": 1, "fahrenheit": 5 / 9, "kelvin": 1, "degree": 1},
    "dollars": {"dollar": 1, "cent": 0.01},
    "euros": {"euro": 1},
    "sterling": {"pound_sterling": 1, "penny": 0.01},
    "yuan": {"yuan": 1, "jiao": 0.1},
    "rupees": {"rupee": 1},
    "yen": {"yen": 1},
    "loudness": {"decibel": 1},
    "rotation": {"rpm": 1},
    "tempo": {"bpm": 1},
    "concentration": {"ppm": 1},
}  # fmt: skip
_DIMENSIONS = {unit: dimension for dimension, sizes in _SIZES.items() for unit in sizes}
_FREEZING = {"celsius": 0, "fahrenheit": 32, "kelvin": 273.15}
_BEAUFORT_FROM_MS = (0, 0.3, 1.6, 3.4, 5.5, 8, 10.8, 13.9, 17.2, 20.8, 24.5, 28.5, 32.7)
MONEY = frozenset({"dollars", "euros", "sterling", "yuan", "rupees", "yen"})
"""The dimensions that are currencies. Nothing converts between them."""


def dimension(unit: str) -> str:
    return _DIMENSIONS[unit]


def convert(number: float, unit: str, wanted: str, *, step: bool = False) -> float | None:
    """None where the units measure different things. A `step` is a difference, as in "up by 2 °F"."""
    if unit == wanted:
        return number
    if unit not in _DIMENSIONS or _DIMENSIONS[unit] != _DIMENSIONS.get(wanted):
        return None
    if "degree" in (unit, wanted):
        return number
    sizes = _SIZES[dimension(unit)]
    if unit == "beaufort":
        number = _BEAUFORT_FROM_MS[min(max(round(number), 0), 12)]
    common = (number - (0 if step else _FREEZING.get(unit, 0))) * sizes[unit]
    if wanted == "beaufort":
        return sum(common >= least for least in _BEAUFORT_FROM_MS[1:])
    return tidy(round(common / sizes[wanted] + (0 if step else _FREEZING.get(wanted, 0)), 9))


def unit_named(words: str) -> str | None:
    """The unit that the words name, all of them; of two, the likelier."""
    atoms = atoms_of(words)
    end, units = word_table("units", "names").longest(atoms, 0)
    return units[0] if units and end == len(atoms) else None


def implied_unit(name: str, description: str = "") -> str | None:
    """The unit of an argument, by its name (`depth_mm`, `minutes`) or its description ("in litres")."""
    named, described = _unit_in_name(name), _unit_in_description(description)
    if named and described and (named == "degree" or name.lower().endswith("ms")):
        return described
    return named or described


def _unit_in_name(name: str) -> str | None:
    atoms = atoms_of(as_words(name))
    if word_class("units", "calendar_fields").longest(atoms, 0)[0] == len(atoms):
        return None
    for table in ("endings", "names"):
        start, units = word_table("units", table).ending(atoms, len(atoms))
        is_rate = word_class("units", "per").ending(atoms, start)[1]
        is_letter = start == 0 and len(name) == 1
        if units and not is_rate and not is_letter:
            return units[0]
    return "percent" if atoms and unit_named(atoms[0].text) == "percent" else None  # `percent_open`


def _unit_in_description(description: str) -> str | None:
    """The one unit that follows "in" or a bracket, or is written as a sign."""
    atoms = atoms_of(description)
    found = set()
    for start, end, units in word_table("units", "names").scan(atoms):
        is_introduced = word_class("units", "before_unit").ending(atoms, start)[1] or start == 0
        is_sign = atoms[start].text in "%°"
        is_rate = word_class("units", "per").longest(atoms, end)[1]
        is_whole = atoms[start].is_word or not atom_at(atoms, end).text.isalpha()
        if (is_introduced or is_sign) and is_whole and not is_rate:
            found.add(units[0])
    return found.pop() if len(found) == 1 else None
