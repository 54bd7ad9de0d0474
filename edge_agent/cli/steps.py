"""An answer's steps, for a person to read."""

import json

from edge_agent.language.text import shorten
from edge_agent.types import LEVELS, Answer

_MAX_OBSERVATION_CHARS = 500


def describe(answer: Answer) -> str:
    origin = "from the result cache" if answer.cached else f"by {answer.by}"
    level = f"level {answer.level} ({LEVELS[answer.level]})"
    lines = [f"trace {answer.trace_id}: {level}, {origin}, {answer.elapsed_ms:.0f} ms"]
    for number, step in enumerate(answer.steps, 1):
        timing = "cached" if step.cached else f"{step.elapsed_ms:.0f} ms"
        rows = {
            "think": step.thought,
            "act": step.tool and f"{step.tool}{_json(step.args)}  [{timing}]",
            "observe": shorten(_json(step.observation), _MAX_OBSERVATION_CHARS),
        }
        shown = [f"{name:<8} {content}" for name, content in rows.items() if content]
        lines += [f"{number:>2}. {shown[0]}", *(f"    {row}" for row in shown[1:])]
    if answer.phases_ms:
        lines.append("    " + ", ".join(f"{phase} {ms:.0f} ms" for phase, ms in answer.phases_ms.items()))
    return "\n".join(lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
