"""The value that a mark gives an argument."""

from datetime import datetime, time
from typing import Any

from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Quantity
from edge_agent.language.names import find_names
from edge_agent.language.units import convert, dimension
from edge_agent.tools.arguments import Argument
from edge_agent.tools.glossary import spellings
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import find, is_named

_SPOKEN = {"kilometre": "kmh", "mile": "mph", "pound_sterling": "pound"}
"""People leave out "an hour", and `pounds` may be money."""
_ROUNDING = 0.025
"""How far a converted value may be from a whole number that an argument needs."""


def value_of(mark: Mark, argument: Argument, tool: Tool, *, is_step: bool = False) -> Any:
    """None if the mark does not fit."""
    found = mark.value
    if argument.kind in ("label", "amount"):
        return _number(found, argument, is_step)
    if isinstance(found, Quantity) and argument.kind in ("hour", "minute"):
        return found.number if found.unit in (None, argument.kind) and found.number in range(60) else None
    if not isinstance(found, Moment) or found.sun:
        return None
    if argument.kind == "day":
        return (found.day or found.at.date()).isoformat() if found.day or found.offset else None
    if (clock := _clock(found, tool)) is None:
        return None
    if argument.schema.get("format") == "date-time":
        return datetime.combine(found.at.date(), clock, found.at.tzinfo).isoformat()
    return {"hour": clock.hour, "minute": clock.minute, "clock": clock.isoformat()}.get(argument.kind)


def _number(found: object, argument: Argument, is_step: bool) -> float | None:
    if isinstance(found, Duration) and argument.unit:
        found = Quantity(found.length.total_seconds(), "second")
    if not isinstance(found, Quantity):
        return None
    number: float | None = found.number
    wanted = argument.unit or ("fraction" if argument.schema.get("maximum") == 1 else None)
    if found.unit and wanted and _SPOKEN.get(found.unit) != wanted:
        number = convert(found.number, found.unit, wanted, step=is_step)
    if number is None or argument.schema["type"] == "number":
        return number and round(number, 1 if wanted != found.unit == "fahrenheit" else 6)
    slack = _ROUNDING * abs(number) if number != found.number else 0
    return round(number) if abs(number - round(number)) <= slack else None


def _clock(moment: Moment, tool: Tool) -> time | None:
    """With no am or pm, someone is woken in the morning."""
    if moment.clock and moment.is_ambiguous and is_named(tool.name, "waking_names"):
        return moment.clock.replace(hour=moment.clock.hour % 12 or 12)
    return moment.clock


def measures(mark: Mark) -> str | None:
    """The dimension of a mark that has a unit."""
    if isinstance(mark.value, Duration):
        return "time"
    return dimension(mark.value.unit) if isinstance(mark.value, Quantity) and mark.value.unit else None


def options_in(text: str, stretch: Stretch, argument: Argument) -> list[tuple[Stretch, Any]]:
    """Each option that the stretch names, with its place."""
    start, end = stretch
    names = {option: spellings(str(option)) for option in argument.options if isinstance(option, str)}
    found = find_names(text[start:end], names, argument.name)
    return [((start + m.start, start + m.end), getattr(m.value, "value", None)) for m in found]


def truths_in(text: str, stretch: Stretch) -> list[tuple[Stretch, bool]]:
    """The words that switch something on or off."""
    switching = find(text, "on", "off", within=stretch)
    return [(found, bool(find(text, "on", within=found) == [found])) for found in switching]
