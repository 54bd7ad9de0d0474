"""A trace's fields. Each keeps one type, so arguments and observations are JSON text, not objects."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Protocol

from edge_agent.language.text import shorten
from edge_agent.types import LEVELS, Answer, JsonObject, Step

FORMAT_VERSION = 1
PHASES = {phase: f"{phase.lower()}_ms" for phase in ("PLANNING", "ACTING", "OBSERVING", "REASONING")}
_MAX_TEXT_CHARS, _MAX_STEPS = 500, 32
_MIN_SECRET_CHARS = 4
_HIDDEN = "[hidden]"
_SECRET_NAME = r"(?i)(?:password|passphrase|secret|token|authorization|api.?key|[_-]key|(?<![a-z])pin)$"
_URL_PASSWORD = r"://[^/:@\s]*:([^/@\s]+)@"
_NUMBER = int | float
_FIELDS: dict[str, Any] = {
    **dict.fromkeys(("@timestamp", "trace_id", "user", "question", "answer", "status", "by"), str),
    **{"level": int, "cached": bool, "elapsed_ms": _NUMBER, "step_count": int, "step_limit": bool},
    **{"notes": list, "steps": list},
}
_STEP_FIELDS: dict[str, Any] = {
    **dict.fromkeys(("thought", "args", "observation"), str),
    **{"tool": str | None, "error": str | None, "cached": bool, "elapsed_ms": _NUMBER},
}

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str, skipkeys=True).encode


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


_is_secret_name: dict[object, bool] = {}


def secrets_in(value: object, depth: int = 5) -> Iterator[str]:
    """Values under names such as `password` or `api_key`, and the passwords in URLs."""
    if isinstance(value, dict):
        for name, item in value.items():
            if (is_secret := _is_secret_name.get(name)) is None:
                if len(_is_secret_name) > 1024:
                    _is_secret_name.clear()
                is_secret = _is_secret_name[name] = bool(re.search(_SECRET_NAME, str(name)[-20:]))
            if is_secret and isinstance(item, str | int) and not isinstance(item, bool):
                if len(str(item)) >= _MIN_SECRET_CHARS:
                    yield str(item)
            elif depth and isinstance(item, (dict, list, str)):
                yield from secrets_in(item, depth - 1)
    elif isinstance(value, list):
        for item in value[:_MAX_TEXT_CHARS] if depth else ():
            yield from secrets_in(item, depth - 1)
    elif isinstance(value, str) and "://" in value:
        yield from re.findall(_URL_PASSWORD, value[: 4 * _MAX_TEXT_CHARS])


def is_sound(record: JsonObject) -> bool:
    """Whether a line from the disk can be relied on: a failing card can leave valid JSON that is not."""
    try:
        return (
            _has(record, _FIELDS)
            and record["level"] in LEVELS
            and moment_of(record).tzinfo is not None
            and all(isinstance(record.get(field, 0), _NUMBER) for field in PHASES.values())
            and all(isinstance(step, dict) and _has(step, _STEP_FIELDS) for step in record["steps"])
        )
    except ValueError:
        return False


def _has(record: JsonObject, fields: dict[str, Any]) -> bool:
    return all(isinstance(record.get(name, ...), kind) for name, kind in fields.items())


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
