"""JSON Schema: from type hints, from anyone's tools, and values checked against it."""

import json
from functools import lru_cache
from typing import Annotated, Any, Literal, get_args, get_origin

from edge_agent.base.validation import checked
from edge_agent.types import JsonObject

_PLAIN = (str, int, float, bool)
_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_MAX_REFERENCE_DEPTH = 6


def json_schema(hint: Any) -> JsonObject:
    """Plain strings in `Annotated` are the description."""
    from pydantic import TypeAdapter

    notes = " ".join(_notes(hint))
    return simplify(TypeAdapter(hint).json_schema()) | ({"description": notes} if notes else {})


def _notes(hint: Any) -> list[str]:
    arguments = get_args(hint)
    if get_origin(hint) is Annotated:
        return [note for note in arguments[1:] if isinstance(note, str)]
    return [note for inner in arguments for note in _notes(inner)] if type(None) in arguments else []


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
    if "properties" not in schema and isinstance(values := schema.get("additionalProperties"), dict):
        simple["additionalProperties"] = simplify(values, root, depth + 1)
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
    return checked(_hint_of(json.dumps(schema, default=str)), loosened(schema, value))


def loosened(schema: JsonObject, value: Any) -> Any:
    """Forgive what pydantic does not: an option's case, a list's brackets, and null for "not given"."""
    if (options := schema.get("enum")) and value not in options:
        return {str(option).casefold(): option for option in options}.get(str(value).casefold(), value)
    if schema.get("type") == "array":
        items = value if isinstance(value, list | tuple) else [value]
        return [loosened(schema.get("items", {}), item) for item in items]
    if isinstance(value, dict) and (properties := schema.get("properties")) is not None:
        return {k: loosened(properties.get(k, {}), v) for k, v in value.items() if v is not None}
    if isinstance(value, dict) and (values := schema.get("additionalProperties")):
        return {key: loosened(values, item) for key, item in value.items()}
    return value


@lru_cache(maxsize=256)
def _hint_of(schema: str) -> Any:
    return _hint(json.loads(schema))


def _hint(schema: JsonObject) -> Any:
    from pydantic import Field

    if options := schema.get("enum"):
        return Literal[tuple(options)]
    bounds = {short: schema[name] for name, short in _BOUNDS.items() if name in schema}
    match schema.get("type"):
        case "string":
            return str
        case "integer":
            return Annotated[int, Field(**{name: int(bound) for name, bound in bounds.items()})]  # type: ignore[call-overload]
        case "number":
            return Annotated[float, Field(**bounds)]
        case "boolean":
            return bool
        case "array":
            return list[_hint(schema.get("items", {}))]  # type: ignore[misc]
        case "object" if "properties" in schema:
            return _object_hint(schema)
        case "object":
            return dict[str, _hint(schema.get("additionalProperties") or {})]  # type: ignore[misc]
    return Any


def _object_hint(schema: JsonObject) -> Any:
    from pydantic import AfterValidator, ConfigDict, Field, create_model

    required = schema.get("required", ())
    # Aliases, because a property may be called `model_config` or `_id`.
    fields: JsonObject = {
        f"field_{number}": (_hint(item), Field(... if name in required else None, alias=name))
        for number, (name, item) in enumerate(schema["properties"].items())
    }
    config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
    model = create_model("object", __config__=config, **fields)
    return Annotated[model, AfterValidator(_as_given)]


def _as_given(model: Any) -> JsonObject:
    fields = type(model).model_fields
    return {fields[name].alias: value for name, value in model if name in model.model_fields_set}
