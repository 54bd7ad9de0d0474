"""What the loop gives a model, and what it gets back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Protocol

from edge_agent.types import Call, JsonObject

if TYPE_CHECKING:
    from pydantic import TypeAdapter

UNSURE = "not sure"
"""The thought of a model that only just prefers its reply to the rules' draft."""


class ModelUnavailable(Exception):
    """The model is missing, dead or too slow. The ladder hands the question down."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: JsonObject
    read_only: bool = False
    built_in: bool = False
    """The reader knows it by name."""
    keywords: Sequence[str] = ()


@dataclass(frozen=True)
class Triple:
    """A thought, its action, and the observation as the model may see it."""

    thought: str
    call: Call | None
    observation: str


@dataclass(frozen=True)
class Exchange:
    """An earlier turn of the session."""

    question: str
    calls: tuple[Call, ...]
    answer: str


@dataclass(frozen=True)
class Prompt:
    """Everything a model sees. Each kind of model lays it out in its own way."""

    question: str
    tools: tuple[ToolSpec, ...]
    instructions: str = ""
    known: tuple[str, ...] = ()
    """Memories, and the results of a plan's earlier steps."""
    history: tuple[Exchange, ...] = ()
    summary: str = ""
    """Of the turns before `history`."""
    steps: tuple[Triple, ...] = ()
    think: bool = True
    draft: tuple[Call, ...] = ()
    """What the rules would do. A model may verify it in one pass instead of writing it token by token."""
    relevance: dict[str, float] = field(default_factory=dict)
    """By tool name, how well its words match the question's: up to 1, and more if a rule matches."""
    whole: bool = False
    """Asks a model that `reads` for every clause of the question, each as one action."""

    def to_json(self) -> JsonObject:
        written: JsonObject = _prompts().dump_python(self)
        return written

    @staticmethod
    def from_json(data: JsonObject) -> "Prompt":
        return _prompts().validate_python(data)


@cache
def _prompts() -> "TypeAdapter[Prompt]":
    from pydantic import TypeAdapter

    return TypeAdapter(Prompt)


def as_tags(thought: str, calls: Sequence[Call], answer: str | None) -> str:
    """A turn in the tag protocol. An empty answer leaves the wording to the tools; None asks to observe."""
    actions = "".join(
        f"<ACTION>{call.tool}{json.dumps(call.args, ensure_ascii=False)}</ACTION>" for call in calls
    )
    ending = "" if answer is None else f"<ANSWER>{answer}</ANSWER>"
    return (f"<THINK>{thought}</THINK>" if thought else "") + actions + ending


class Model(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever the same prompt could get another completion. Part of every cache key."""

    @property
    def reads(self) -> bool:
        """Whether it can cut a request into clauses itself. Other models only fill in calls."""

    def complete(self, prompt: Prompt, deadline: float) -> str:
        """One turn in the tag protocol, by `deadline` on the monotonic clock, or `ModelUnavailable`."""

    def close(self) -> None: ...
