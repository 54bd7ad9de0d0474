"""The tag protocol: <THINK>, then <ACTION>name{json}</ACTION> any number of times, or <ANSWER>."""

import json
import re
from dataclasses import dataclass

from edge_agent.types import Call

MAX_OUTPUT_CHARS = 16_000
MAX_ACTIONS = 8

_TAG = re.compile(r"<(THINK|ACTION|ANSWER|OBSERVATION)>", re.IGNORECASE | re.ASCII)
_NAME = re.compile(r"\s*([\w.\-]+)\s*")
_ACTION_END = re.compile(r"\s*</ACTION>", re.IGNORECASE)
_FORM = 'Write <ACTION>name{"argument": "value"}</ACTION> or <ANSWER>text</ANSWER>.'


@dataclass(frozen=True)
class ModelTurn:
    thought: str
    calls: tuple[Call, ...]
    answer: str | None
    """None: observe the calls and go on. Empty, or after calls: finish in the tools' own words."""


@dataclass(frozen=True)
class Malformed:
    code: str
    detail: str


def parse(output: str) -> ModelTurn | Malformed:
    if len(output) > MAX_OUTPUT_CHARS:
        return Malformed("OUTPUT_TOO_LONG", f"Keep a turn under {MAX_OUTPUT_CHARS} characters.")
    thought, position = "", 0
    calls: list[Call] = []
    # A model that goes on to write its own observation is cut off there.
    while (tag := _TAG.search(output, position)) and (kind := tag[1].upper()) != "OBSERVATION":
        if kind == "ACTION":
            action = _action(output, tag.end())
            if isinstance(action, Malformed):
                return action
            calls.append(action[0])
            position = action[1]
            if len(calls) > MAX_ACTIONS:
                return Malformed("TOO_MANY_ACTIONS", f"Take at most {MAX_ACTIONS} actions in a turn.")
            continue
        closing = re.compile(f"</{kind}>", re.IGNORECASE).search(output, tag.end())
        if not closing:
            return Malformed("TAG_UNCLOSED", f"Close the {kind} tag.")
        content, position = output[tag.end() : closing.start()].strip(), closing.end()
        if kind == "ANSWER":
            return ModelTurn(thought, tuple(calls), "" if calls else content)
        thought = content
    return ModelTurn(thought, tuple(calls), None) if calls else Malformed("NO_ACTION_OR_ANSWER", _FORM)


def _action(output: str, start: int) -> tuple[Call, int] | Malformed:
    if not (name := _NAME.match(output, start)):
        return Malformed("ACTION_NAME_MISSING", _FORM)
    args: object = {}
    end = name.end()
    if not _ACTION_END.match(output, end):
        try:
            args, end = json.JSONDecoder().raw_decode(output, end)
        except (ValueError, RecursionError) as error:
            return Malformed("ACTION_JSON_INVALID", f"{getattr(error, 'msg', 'It cannot be read')}. {_FORM}")
    if not isinstance(args, dict):
        return Malformed("ACTION_JSON_INVALID", f"The arguments must be an object. {_FORM}")
    if not (closing := _ACTION_END.match(output, end)):
        return Malformed("TAG_UNCLOSED", "Close the ACTION tag right after its arguments.")
    return Call(name[1], args), closing.end()
