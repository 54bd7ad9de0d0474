"""JSON Schema from type hints, and validation against it.

Validation runs on pydantic's core. pydantic proper takes longer to import than a whole answer by
rules, so it is loaded only for hints beyond plain values, lists and literals.
"""

import json
import types
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

from edge_agent.types import JsonObject

if TYPE_CHECKING:
    from pydantic_core import CoreSchema, SchemaValidator

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean"}
_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_MAX_REFERENCE_DEPTH = 6


class InvalidValue(ValueError):
    """A value does not fit its schema."""


def plain_schema(hint: Any) -> JsonObject | None:
    """The schema of a hint whose values are JSON as they are, else None."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return {}
    if isinstance(hint, type) and hint in _PLAIN:
        return {"type": _PLAIN[hint]}
    if origin is Literal and all(type(option) in _PLAIN for option in arguments):
        return {"type": _PLAIN[type(arguments[0])], "enum": list(arguments)}
    if origin is Annotated and all(isinstance(note, str) for note in arguments[1:]):
        inner = plain_schema(arguments[0])
        return None if inner is None else inner | {"description": " ".join(arguments[1:])}
    if origin in (Union, types.UnionType) and len(arguments) == 2 and type(None) in arguments:
        return plain_schema(next(option for option in arguments if option is not type(None)))
    if origin is list and (items := plain_schema(arguments[0])) is not None:
        return {"type": "array", "items": items}
    if origin is dict and arguments[0] is str and (values := plain_schema(arguments[1])) is not None:
        return {"type": "object", "additionalProperties": values}
    return None


def json_schema(hint: Any) -> JsonObject:
    if (plain := plain_schema(hint)) is not None:
        return plain
    from pydantic import TypeAdapter

    return simplify(TypeAdapter(hint).json_schema())


def simplify(schema: Any, root: JsonObject | None = None, depth: int = 0) -> JsonObject:
    """Reduce anyone's schema to the part used here: no references, no unions, one type, sound shapes."""
    if not isinstance(schema, dict) or depth > _MAX_REFERENCE_DEPTH:
        return {}
    root = root or schema
    if isinstance(reference := schema.get("$ref"), str):
        definitions = root.get("$defs") or root.get("definitions")
        target = definitions.get(reference.rpartition("/")[2]) if isinstance(definitions, dict) else None
        return simplify(target, root, depth + 1) | _keep(schema, "description", str)
    for union in ("anyOf", "oneOf", "allOf"):
        if isinstance(schema.get(union), list) and "properties" not in schema:
            members = [o for o in schema[union] if isinstance(o, dict) and o.get("type") != "null"]
            only = simplify(members[0], root, depth + 1) if len(members) == 1 else {}
            return only | _keep(schema, "description", str)
    kind = schema.get("type")
    kind = next((k for k in kind if k != "null"), None) if isinstance(kind, list) else kind
    simple: JsonObject = {"type": kind} if isinstance(kind, str) else {}
    simple |= (
        _keep(schema, "description", str) | _keep(schema, "format", str) | _keep(schema, "default", object)
    )
    for bound in _BOUNDS:
        simple |= _keep(schema, bound, int | float)
    options = [schema["const"]] if "const" in schema else schema.get("enum")
    if isinstance(options, list) and (options := [o for o in options if type(o) in _PLAIN]):
        simple["enum"] = options
    if kind == "array":
        simple["items"] = simplify(schema.get("items"), root, depth + 1)
        if "enum" in simple:  # A common slip: the options of the items, written on the list.
            simple["items"]["enum"] = simple.pop("enum")
    if isinstance(properties := schema.get("properties"), dict):
        required = _keep(schema, "required", list).get("required", [])
        simple["type"] = "object"
        simple["properties"] = {name: simplify(item, root, depth + 1) for name, item in properties.items()}
        simple["required"] = [name for name in properties if name in required]
    return simple


def _keep(schema: JsonObject, key: str, kind: Any) -> JsonObject:
    return {key: schema[key]} if schema.get(key) is not None and isinstance(schema[key], kind) else {}


def validate(schema: JsonObject, value: Any) -> Any:
    """Return `value` in its schema's types: "3" becomes 3, a lone item a list, "NORTH" "north"."""
    from pydantic_core import ValidationError

    try:
        return _validator(json.dumps(schema, default=str)).validate_python(value)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors()[:3])
        raise InvalidValue("; ".join(faults)) from None


@lru_cache(maxsize=256)
def _validator(schema: str) -> "SchemaValidator":
    from pydantic_core import SchemaValidator

    return SchemaValidator(_compile(json.loads(schema)))


def _compile(schema: JsonObject) -> "CoreSchema":
    from pydantic_core import core_schema as core

    if options := schema.get("enum"):
        spellings = {str(option).casefold(): option for option in options}
        return core.no_info_before_validator_function(
            lambda value: value if value in options else spellings.get(str(value).casefold(), value),
            core.literal_schema(options),
        )
    bounds = {short: schema[name] for name, short in _BOUNDS.items() if name in schema}
    match schema.get("type"):
        case "string":
            return core.str_schema(coerce_numbers_to_str=True)
        case "integer":
            return core.int_schema(**{name: int(bound) for name, bound in bounds.items()})  # type: ignore[arg-type]
        case "number":
            return core.float_schema(allow_inf_nan=False, **bounds)
        case "boolean":
            return core.bool_schema()
        case "array":
            return core.no_info_before_validator_function(
                lambda value: value if isinstance(value, list | tuple) else [value],
                core.list_schema(_compile(schema.get("items", {}))),
            )
        case "object" if "properties" in schema:
            fields = {
                name: core.typed_dict_field(_compile(item), required=name in schema.get("required", ()))
                for name, item in schema["properties"].items()
            }
            return core.no_info_before_validator_function(
                _without_nulls, core.typed_dict_schema(fields, extra_behavior="forbid")
            )
        case "object":
            return core.dict_schema(core.str_schema(), _compile(schema.get("additionalProperties", {})))
    return core.any_schema()


def _without_nulls(value: Any) -> Any:
    return {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else value
