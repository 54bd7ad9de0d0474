"""A clause with the values that have been found for its tool's arguments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

from edge_agent.language.clause import Clause, Stretch
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.tool import Tool
from edge_agent.types import Call, JsonObject

MAX_CALLS = 32
"""Of one clause, whose lists multiply."""


@dataclass
class Binding:
    clause: Clause
    tool: Tool
    args: JsonObject = field(default_factory=dict)
    several: dict[str, list[Any]] = field(default_factory=dict)
    """Arguments that take one value and were given a list: each gets a call of its own."""
    used: list[Stretch] = field(default_factory=list)
    places: dict[str, list[Stretch]] = field(default_factory=dict)
    """Where each argument was found."""
    claimed: list[Stretch] = field(default_factory=list)
    """Of `used`, what fills no argument, but the reader has accounted for."""
    reserved: list[Stretch] = field(default_factory=list)
    """Of `used`, what can give no argument at all: words taken back, a condition's figure, a free text."""

    @property
    def calls(self) -> list[Call]:
        choices = islice(product(*self.several.values()), MAX_CALLS)
        return [
            Call(self.tool.name, self.args | dict(zip(self.several, one, strict=True))) for one in choices
        ]

    @property
    def missing(self) -> list[Argument]:
        return [a for a in arguments_of(self.tool).values() if a.name not in self.args | self.several]

    @property
    def texts(self) -> list[Stretch]:
        """What is passed on whole."""
        names = [argument.name for argument in arguments_of(self.tool).values() if argument.kind == "text"]
        return [stretch for name in names for stretch in self.clause.words.get(name, ())]

    def give(self, argument: Argument, values: Sequence[Any], stretches: Iterable[Stretch]) -> None:
        if argument.is_list:
            self.args[argument.name] = list(values)
        elif len(distinct := list(dict.fromkeys(values))) == 1:
            self.args[argument.name] = values[0]
        else:
            self.several[argument.name] = distinct
        self.places[argument.name] = list(stretches)
        self.used += self.places[argument.name]
