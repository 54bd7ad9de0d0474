"""Checking the owner's `activities.toml`. It is apart because pydantic is slow to import."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from edge_agent.base.files import read_toml
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean
from edge_agent.types import JsonObject, Language
from edge_agent.weather.answers.limits import EVENTS, MEASURES
from edge_agent.weather.answers.spell import TimeOfDay

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]
_Wording = _Text | Annotated[dict[Language, _Text], Field(min_length=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Limit(_Table):
    what: str
    above: float | None = None
    below: float | None = None
    before: int = Field(0, ge=0, le=240)
    after: int = Field(0, ge=0, le=240)

    @model_validator(mode="after")
    def _has_its_bound(self) -> Self:
        bounds = (self.above is not None) + (self.below is not None)
        if self.what not in {*MEASURES, *EVENTS}:
            raise ValueError(f"`what` must be one of {', '.join([*MEASURES, *EVENTS])}")
        if bounds != (self.what in MEASURES):
            wanted = "either `above` or `below`" if self.what in MEASURES else "no `above` or `below`"
            raise ValueError(f"{self.what} takes {wanted}")
        return self


class _Activity(_Table):
    name: _Wording | None = None
    words: list[_Text] = Field([], max_length=50)
    unless: list[_Limit] = Field([], max_length=12)
    when: list[_Limit] = Field([], max_length=12)
    hours: int = Field(2, ge=1, le=12)
    time: TimeOfDay = "day"
    yes: _Wording | None = None
    no: _Wording | None = None

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        if bool(self.unless) == bool(self.when):
            raise ValueError("give either `unless` or `when`")
        return self


class _File(_Table):
    version: Literal[1]
    activity: dict[_Text, _Activity] = Field({}, max_length=200)


def checked(path: Path) -> JsonObject:
    """Each activity's table. One with no name goes by its key, and its name is among its words."""
    try:
        tables = _File.model_validate(read_toml(path)).model_dump()["activity"]
    except ValidationError as error:
        fault = error.errors()[0]
        where, why = (
            ".".join(str(part) for part in fault["loc"] if part != "constrained-str"),
            fault["msg"].removeprefix("Value error, "),
        )
        raise EdgeAgentError(f"{path} is not used until it is corrected. {where}: {why}.") from None
    for key, table in tables.items():
        name = table["name"] = table["name"] or key.replace("_", " ")
        names = [name] if isinstance(name, str) else name.values()
        table["words"] = [clean(words) for words in (*table["words"], *names)]  # As questions are.
    return dict(tables)
