"""Small JSON files that we wrote ourselves, and that a bad card or a later release may have changed."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from edge_agent.base.files import json_object, read_bytes, write_atomically
from edge_agent.base.settings import check_version
from edge_agent.base.validation import InvalidValue, checked
from edge_agent.errors import EdgeAgentError

T = TypeVar("T")


def read_stored(file: Path, shape: type[T], version: int) -> T:
    """Raises `InvalidValue` if the file is damaged, and `EdgeAgentError` if it is unreadable or newer."""
    raw = read_bytes(file)
    try:
        fields = json_object(raw, str(file))
    except EdgeAgentError as error:
        raise InvalidValue(str(error)) from None
    check_version(checked(int, fields.get("version")), version, file)
    return checked(shape, fields)


def write_stored(file: Path, value: Any, version: int) -> None:
    """`value` is a dataclass."""
    write_atomically(file, json.dumps({"version": version} | asdict(value)) + "\n")
