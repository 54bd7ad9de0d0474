"""What kind of value each argument of a tool takes, judged by its schema, name and description."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from edge_agent.language.text import as_words
from edge_agent.language.units import implied_unit
from edge_agent.tools.conforming import date_form
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import is_named, listed
from edge_agent.types import JsonObject

Kind = Literal[
    "option", "flag", "label", "amount", "hour", "minute", "day", "clock", "code", "text", "object"
]
"""A label numbers a thing, as in "bed 2". Hour and minute are those of a clock time."""


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Kind
    schema: JsonObject
    """Of one item, if it takes a list."""
    is_required: bool
    is_list: bool
    unit: str | None = None

    @property
    def noun(self) -> str:
        """The "bed" of `bed_number`."""
        words = as_words(self.name).split()
        return " ".join(word for word in words if word not in listed("code_names")) or words[0]

    @property
    def options(self) -> list[Any]:
        return list(self.schema.get("enum", ()))

    @property
    def is_subject(self) -> bool:
        """Whether it says which thing is meant, so that "it" can stand for it."""
        return self.kind in ("option", "label", "code", "text") and not self.is_switch

    @property
    def is_switch(self) -> bool:
        return self.kind == "flag" or {"on", "off"} <= {str(option).lower() for option in self.options}


@lru_cache(maxsize=256)
def arguments_of(tool: Tool) -> dict[str, Argument]:
    found = {
        name: _argument(tool, name, schema) for name, schema in tool.parameters.get("properties", {}).items()
    }
    amounts = [argument for argument in found.values() if argument.kind == "amount"]
    if len(amounts) == 1 and not amounts[0].unit:  # Then "in degrees Celsius" can only be about that one.
        found[amounts[0].name] = replace(amounts[0], unit=implied_unit(amounts[0].name, tool.description))
    return found


def _argument(tool: Tool, name: str, whole: JsonObject) -> Argument:
    is_list = whole.get("type") == "array"
    schema = {"type": "string"} | whole.get("items", {}) if is_list else whole
    kind = _kind(name, schema, is_list)
    unit = implied_unit(name, whole.get("description", "")) if kind in ("label", "amount") else None
    is_required = name in tool.parameters.get("required", ())
    return Argument(name, "amount" if unit else kind, schema, is_required, is_list, unit)


def _kind(name: str, schema: JsonObject, is_list: bool) -> Kind:
    if schema.get("type") == "boolean":
        return "flag"
    if schema.get("type") in ("integer", "number"):
        return _number_kind(name, schema, is_list)
    if "enum" in schema:
        return "option"
    if schema.get("type") != "string":
        return "object"
    if schema.get("format") in ("time", "date-time"):
        return "clock"
    if date_form(schema):
        return "day"
    return "code" if as_words(name).split()[-1] in listed("code_names") else "text"


def _number_kind(name: str, schema: JsonObject, is_list: bool) -> Kind:
    if schema["type"] == "integer" and is_named(name, "hour_names"):
        return "hour"
    if schema["type"] == "integer" and is_named(name, "minute_names") and "per" not in name:
        return "minute"
    is_count = name.endswith("s") and not name.endswith(("ss", "us")) and not is_list
    return (
        "amount"
        if schema["type"] == "number" or is_count or is_named(name, "amount_names", "step_names")
        else "label"
    )
