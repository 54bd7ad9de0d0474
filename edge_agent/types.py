"""The values that pass between tools, the loop, the ladder and callers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Language = Literal["en", "zh"]
Status = Literal["answered", "needs_input", "no_data", "declined"]
Decider = Literal["model", "rules", "faq"]
Mode = Literal["auto", "react", "plan", "research"]
JsonObject = dict[str, Any]
LEVELS = {0: "full", 1: "lean", 2: "rules", 3: "static"}
RULES, STATIC = 2, 3


@dataclass(frozen=True)
class Call:
    """A tool's name and the arguments chosen for it."""

    tool: str
    args: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    """What a tool returns when a plain value is not enough."""

    data: Any = None
    """The facts, as JSON: what the model observes and what the trace shows."""
    text: str | None = None
    """The facts in the question's language. None: the tool's `say`, or a plain rendering of `data`."""
    status: Status = "answered"
    verdict: bool | None = None
    """The yes or no, where the question has one and the data settles it. Plans branch on it."""
    asks: str | None = None
    """With `needs_input`: the argument that the user's next message fills."""
    report: Mapping[str, list[JsonObject]] = field(default_factory=dict)
    """Lists to add to the JSON answer, under names that the pack declares in `reports`."""
    state: JsonObject = field(default_factory=dict)
    """Merged into the session's dialogue state; the next turn finds it in `Context.state`."""
    valid_until: datetime | None = None
    """When the answer may stop being true, if that is sooner than the tool's `fresh_for`."""


@dataclass(frozen=True)
class Failed:
    """A tool's refusal or fault. `hint` says what to do next, in words fit for the model and the user."""

    code: str
    hint: str


@dataclass(frozen=True)
class Handoff:
    """Returned by a tool to end the run and pass the case to a person."""

    reason: str


@dataclass(frozen=True)
class Step:
    """One thought, action and observation."""

    thought: str
    tool: str | None
    """None when the model's output held no usable action."""
    args: JsonObject
    observation: Any
    error: str | None = None
    """The code of the failure, such as ACTION_JSON_INVALID."""
    cached: bool = False
    """Whether the observation came from the tool cache."""
    elapsed_ms: float = 0.0


@dataclass(frozen=True)
class Answer:
    """The reply to one question, and how it came about."""

    text: str
    status: Status
    language: Language
    level: int
    by: Decider
    verdict: bool | None = None
    cached: bool = False
    trace_id: str = ""
    elapsed_ms: float = 0.0
    steps: tuple[Step, ...] = ()
    reports: Mapping[str, list[JsonObject]] = field(default_factory=dict)
    """The packs' own fields, such as `weather`. They stand at the top level of the JSON."""
    tool_calls: tuple[Call, ...] = ()
    """Calls to the caller's own tools, for the caller to run."""
    phases_ms: Mapping[str, float] = field(default_factory=dict)
    """Time spent PLANNING, ACTING, OBSERVING and REASONING."""
    handoff: bool = False
    """Whether the case was passed to a person."""
    awaits_confirmation: bool = False
    """Whether a yes or no is awaited, also after a question that was asked in between."""
    notes: tuple[str, ...] = ()
    """For the owner: why a rung handed the question down, or what needs mending."""

    @property
    def final_answer(self) -> str:
        return self.text

    @property
    def step_log(self) -> tuple[Step, ...]:
        return self.steps

    def to_json(self) -> JsonObject:
        fields = vars(self) | {
            "steps": [vars(step).copy() for step in self.steps],
            "tool_calls": [vars(call).copy() for call in self.tool_calls],
            "phases_ms": dict(self.phases_ms),
            "notes": list(self.notes),
        }
        del fields["reports"]
        return fields | dict(self.reports)

    @classmethod
    def from_json(cls, data: JsonObject) -> "Answer":
        own = {name: value for name, value in data.items() if name in cls.__dataclass_fields__}
        own["steps"] = tuple(Step(**step) for step in data["steps"])
        own["tool_calls"] = tuple(Call(**call) for call in data["tool_calls"])
        own["notes"] = tuple(data["notes"])
        own["reports"] = {name: value for name, value in data.items() if name not in own}
        return cls(**own)
