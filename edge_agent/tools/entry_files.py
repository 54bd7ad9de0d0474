"""`rules.toml` and `faq.toml`: lists of entries that the owner writes without Python."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from edge_agent.base.files import read_toml
from edge_agent.base.settings import check_version, normal_key, unknown
from edge_agent.base.validation import InvalidValue, checked
from edge_agent.errors import EdgeAgentError
from edge_agent.tools.pack import Faq, Rule
from edge_agent.types import JsonObject

FORMAT_VERSION = 1


def _lowered(table: JsonObject) -> JsonObject:
    return {normal_key(key): value for key, value in table.items()}


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_wording(value: Any) -> str | dict[str, str]:
    return {k: str(text) for k, text in _lowered(value).items()} if isinstance(value, dict) else str(value)


_Texts = Annotated[list[Annotated[str, BeforeValidator(str)]], Field(min_length=1), BeforeValidator(_as_list)]


class _RuleEntry(BaseModel):
    tool: str = Field(min_length=1)
    patterns: _Texts
    args: JsonObject = {}


class _FaqEntry(BaseModel):
    questions: _Texts
    answer: Annotated[str | dict[str, str], Field(min_length=1), BeforeValidator(_as_wording)]


_Entry = TypeVar("_Entry", _RuleEntry, _FaqEntry)


def read_rules(path: Path) -> list[Rule]:
    return [Rule(entry.tool, entry.patterns, entry.args) for entry in _entries(path, "rule", _RuleEntry)]


def read_faq(path: Path) -> list[Faq]:
    return [Faq(entry.questions, entry.answer) for entry in _entries(path, "faq", _FaqEntry)]


def _entries(path: Path, kind: str, shape: type[_Entry]) -> list[_Entry]:
    document = _lowered(read_toml(path))
    check_version(document.pop("version", FORMAT_VERSION), FORMAT_VERSION, path)
    tables = document.pop(kind, [])
    if document or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise EdgeAgentError(
            f"{path}: start each entry with [[{kind}]], and put nothing outside the entries."
        )
    return [_entry(_lowered(table), shape, f"{path}, entry {n}") for n, table in enumerate(tables, 1)]


def _entry(table: JsonObject, shape: type[_Entry], where: str) -> _Entry:
    if strange := table.keys() - shape.model_fields:
        raise EdgeAgentError(f"{where}: {unknown('field', min(strange), shape.model_fields)}")
    try:
        return checked(shape, table)
    except InvalidValue as error:
        raise EdgeAgentError(f"{where}: {error}. Correct that entry.") from None
