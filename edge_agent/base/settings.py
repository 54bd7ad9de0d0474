"""The owner's settings: one TOML file, whose tables belong to the parts that declare them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

from pydantic import AfterValidator, Field

from edge_agent.base import notices
from edge_agent.base.files import read_toml
from edge_agent.base.paths import Paths, expanded
from edge_agent.base.schema import json_schema, loosened
from edge_agent.base.validation import InvalidValue, checked
from edge_agent.errors import EdgeAgentError
from edge_agent.types import JsonObject

FORMAT_VERSION = 1
FILE_NAME = "settings.toml"
T = TypeVar("T")


def _ascii_line(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("must be one line of ASCII")
    return text


def _web_address(text: str) -> str:
    if text and not text.startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return text


AsciiLine = Annotated[str, AfterValidator(_ascii_line)]
"""Fit for an HTTP header."""
WebAddress = Annotated[str, AfterValidator(_web_address)]
Seconds = Annotated[float, Field(gt=0, le=3600)]


@dataclass(frozen=True)
class General:
    """The settings outside any table. A pack declares its own table with a class like this one."""

    home: Annotated[str | None, "The place meant when a question names none"] = None
    units: Annotated[Literal["auto", "metric", "imperial"], "auto follows the home country"] = "auto"
    model: Annotated[str, "A catalogue name, a GGUF file or an OpenAI-compatible URL"] = "default"
    model_api_key: Annotated[str | None, "The key for a model URL"] = None
    role: Annotated[str, "Who the agent is, told to the model"] = ""
    task: Annotated[str, "What the agent is for and how it should work, told to the model"] = ""
    deadline_s: Annotated[Seconds | None, "Time allowed for an answer; 8, or more on a slow board"] = None
    max_steps: Annotated[int, Field(gt=0, le=1000), "Tool calls allowed for one question"] = 8
    max_replans: Annotated[int, Field(ge=0), "Times a failed plan is made anew"] = 2
    handoff_at_step_limit: Annotated[bool, "Pass a case that hits the step limit to a person"] = False
    packs: Annotated[list[str], "Python files with the owner's tools"] = field(default_factory=list)
    allow: Annotated[list[str], "Tools that may change things unconfirmed"] = field(default_factory=list)
    notes: Annotated[str | None, "A folder of text and Markdown files to search"] = None
    cache_mb: Annotated[int, Field(gt=0, le=1 << 20), "The size cap of the three caches together"] = 48
    fleet_url: Annotated[str | None, "Redis or Valkey, for shared caches and a shared level"] = None


class Settings:
    """A settings file as it was when read."""

    def __init__(self, paths: Paths, values: JsonObject, file: Path | None = None) -> None:
        self.paths = paths
        self.file = file or paths.config / FILE_NAME
        self.values = {normal_key(key): value for key, value in values.items()}
        check_version(self.values.pop("version", FORMAT_VERSION), FORMAT_VERSION, self.file)
        self._tables: dict[str, Any] = {}
        loose = {key: value for key, value in self.values.items() if not isinstance(value, dict)}
        self.general = self._build(General, loose, "")

    @classmethod
    def load(cls, paths: Paths | None = None, file: Path | None = None) -> "Settings":
        paths = paths or Paths.from_environment()
        source = file or paths.config / FILE_NAME
        return cls(paths, read_toml(source) if file or source.exists() else {}, source)

    def table(self, name: str, shape: type[T]) -> T:
        """The table `[name]`, checked against a dataclass like `General`."""
        if name not in self._tables:
            values = self.values.get(name, {})
            self._tables[name] = self._build(shape, values if isinstance(values, dict) else {}, f"{name}.")
        table: T = self._tables[name]
        return table

    def report_unknown_tables(self, known: Collection[str]) -> None:
        for name, value in self.values.items():
            if isinstance(value, dict) and name not in known:
                notices.report(f"{self.file}: {unknown('table', name, known)}")

    def resolve(self, path: str) -> Path:
        """A path from the settings; a relative one starts at the settings file."""
        return self.file.parent / expanded(path)

    def _build(self, shape: type[T], values: JsonObject, prefix: str) -> T:
        hints, known = hints_of(shape), {}
        for written, value in values.items():
            if (key := normal_key(written)) in hints:
                known[key] = loosened(json_schema(hints[key]), value)
            else:
                notices.report(f"{self.file}: {_stray(prefix, key, hints)}")
        try:
            return checked(shape, known)
        except InvalidValue as error:
            raise EdgeAgentError(f"{self.file}: {prefix}{error}. Correct or remove it.") from None


def _stray(prefix: str, key: str, known: Collection[str]) -> str:
    if prefix and key in General.__dataclass_fields__:
        return f"{key} has slipped into [{prefix[:-1]}] and is ignored. Move it above the first table."
    return unknown("setting", prefix + key, [prefix + name for name in known])


def hints_of(shape: type) -> dict[str, Any]:
    return get_type_hints(shape, include_extras=True)


def normal_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """Say that `name` is not known, and which known name is nearest."""
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower(), known, n=1, cutoff=0.5)
    advice = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(sorted(known))}."
    return f"there is no {kind} {name!r}. {advice}"


def check_version(found: object, supported: int, file: Path) -> None:
    if not str(found).isdecimal():
        raise EdgeAgentError(f"{file} has format {found!r}, which is no format number. Use {supported}.")
    if int(str(found)) > supported:
        raise EdgeAgentError(
            f"{file} has format {found!r}, and this release reads up to {supported}. "
            "Upgrade edge-agent; the file is untouched."
        )
