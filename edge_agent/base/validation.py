"""Checking what enters against a type, with pydantic, and saying what is wrong in few words.

pydantic is imported at the first check, because the model's process imports this module and makes none.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails

T = TypeVar("T")

_MAX_FAULTS = 3
_WORDING = {
    "greater_than": "must be above {gt}",
    "greater_than_equal": "must be {ge} or more",
    "less_than": "must be under {lt}",
    "less_than_equal": "must be at most {le}",
    "value_error": "{error}",
}


class InvalidValue(ValueError):
    """A value does not fit its type or schema."""


def checked(shape: type[T], value: Any) -> T:
    """`value` as a model, dataclass or other type. The error names the fields at fault."""
    from pydantic import ValidationError

    try:
        result: T = _adapter(cast(Hashable, shape)).validate_python([value])[0]
    except ValidationError as error:
        raise InvalidValue("; ".join(map(_worded, error.errors()[:_MAX_FAULTS]))) from None
    return result


@lru_cache(maxsize=512)
def _adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import ConfigDict, TypeAdapter

    # A plain dataclass takes its configuration only from a type around it.
    return TypeAdapter(list[shape], config=ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True))


def _worded(fault: "ErrorDetails") -> str:
    wording = _WORDING.get(fault["type"])
    cause = wording.format(**fault["ctx"]) if wording else fault["msg"]
    field = ".".join(str(part)[:64] for part in fault["loc"][1:])
    return f"{field}: {cause}" if field else cause
