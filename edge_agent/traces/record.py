"""A trace's fields. Each keeps one type, so arguments and observations are JSON text, not objects."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Protocol

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from edge_agent.base.secrets import secrets_in
from edge_agent.language.text import shorten
from edge_agent.types import LEVELS, Answer, JsonObject, Step

FORMAT_VERSION = 1
PHASES = {phase: f"{phase.lower()}_ms" for phase in ("PLANNING", "ACTING", "OBSERVING", "REASONING")}
_MAX_TEXT_CHARS, _MAX_STEPS = 500, 32
_HIDDEN = "[hidden]"

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str, skipkeys=True).encode


def _with_zone(moment: str) -> str:
    if datetime.fromisoformat(moment).tzinfo is None:
        raise ValueError("no time zone")
    return moment


class _StoredStep(BaseModel, strict=True, defer_build=True):
    thought: str
    tool: str | None
    args: str
    observation: str
    error: str | None
    cached: bool
    elapsed_ms: float


class _StoredTrace(BaseModel, strict=True, defer_build=True):
    """The fields that readers rely on."""

    timestamp: Annotated[str, AfterValidator(_with_zone)] = Field(alias="@timestamp")
    trace_id: str
    user: str
    question: str
    answer: str
    status: str
    by: str
    level: int = Field(ge=min(LEVELS), le=max(LEVELS))
    cached: bool
    elapsed_ms: float
    planning_ms: float = 0
    acting_ms: float = 0
    observing_ms: float = 0
    reasoning_ms: float = 0
    step_count: int
    step_limit: bool
    notes: list[str]
    steps: list[_StoredStep]


class Traced(Protocol):
    """What a trace keeps of a request."""

    @property
    def text(self) -> str: ...
    @property
    def user(self) -> str: ...
    @property
    def session(self) -> str | None: ...


def record_of(request: Traced, answer: Answer, ended: float, secrets: Sequence[str]) -> JsonObject:
    steps = answer.steps[:_MAX_STEPS]
    secrets = [*secrets, *(s for step in steps for s in secrets_in([step.args, step.observation]))]

    def text(value: str) -> str:
        for secret in secrets:
            value = value.replace(secret, _HIDDEN).replace(encode(secret)[1:-1], _HIDDEN)
        return shorten(value, _MAX_TEXT_CHARS)

    return {
        "version": FORMAT_VERSION,
        "@timestamp": datetime.fromtimestamp(ended, UTC).isoformat(timespec="milliseconds"),
        "trace_id": answer.trace_id,
        "user": request.user,
        "session": request.session,
        "question": text(request.text),
        "answer": text(answer.text),
        "status": answer.status,
        "verdict": answer.verdict,
        "language": answer.language,
        "level": answer.level,
        "by": answer.by,
        "cached": answer.cached,
        "handoff": answer.handoff,
        "elapsed_ms": float(answer.elapsed_ms),
        **{PHASES[phase]: ms for phase, ms in answer.phases_ms.items() if phase in PHASES},
        "step_count": len(answer.steps),
        "step_limit": any(step.error == "STEP_LIMIT" for step in answer.steps),
        "notes": [text(note) for note in answer.notes],
        "steps": [
            {
                "thought": text(step.thought),
                "tool": step.tool and text(step.tool),
                "args": text(encode(step.args)),
                "observation": text(encode(step.observation)),
                "error": step.error,
                "cached": step.cached,
                "elapsed_ms": float(step.elapsed_ms),
            }
            for step in steps
        ],
    }


def is_sound(line: bytes) -> bool:
    """Whether a line from the disk can be relied on: a failing card can leave valid JSON that is not."""
    try:
        _StoredTrace.model_validate_json(line)
    except ValidationError:
        return False
    return True


def moment_of(record: JsonObject) -> datetime:
    """When the answer was ready."""
    return datetime.fromisoformat(record["@timestamp"])


def answer_of(record: JsonObject) -> Answer:
    steps = (
        Step(
            step["thought"],
            step["tool"],
            _decoded(step["args"]),
            _decoded(step["observation"]),
            step["error"],
            step["cached"],
            step["elapsed_ms"],
        )
        for step in record["steps"]
    )
    return Answer(
        record["answer"],
        record["status"],
        record.get("language", "en"),
        record["level"],
        record["by"],
        record.get("verdict"),
        record["cached"],
        record["trace_id"],
        record["elapsed_ms"],
        tuple(steps),
        phases_ms={phase: record[field] for phase, field in PHASES.items() if field in record},
        notes=tuple(map(str, record["notes"])),
    )


def _decoded(text: str) -> Any:
    """Text that was cut short is no longer JSON, and stays text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text
