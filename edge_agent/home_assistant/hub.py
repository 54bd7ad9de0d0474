"""Calling Home Assistant, which runs our calls only after the reply and sends the results in a new request.

An action is a plain function of its arguments and the results so far. It stops at the first call that has
no result yet, and is run again from its start when the results arrive.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from edge_agent.base.files import parse_json
from edge_agent.errors import EdgeAgentError
from edge_agent.home_assistant.devices import Device, Facts, listed
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.vocabulary import say
from edge_agent.types import Call, JsonObject, Language, Result, Status

# By the words of Home Assistant's message, or the name of the reason, which older releases send instead.
_FAULTS = {
    "no_floor": ("floor does not exist", "Reason.INVALID_FLOOR"),
    "elsewhere": ("were on the floor", "Reason.FLOOR"),
    "feature": ("required features", "Reason.FEATURE", "does not support"),
    "state": ("required state", "Reason.STATE"),
    "no_timer": ("Timer not found", "TimerNotFound"),
    "several_timers": ("Multiple timers", "MultipleTimers"),
    "several": ("Multiple entities", "Reason.DUPLICATE_NAME", "Reason.MULTIPLE_TARGETS"),
    "absent": ("MatchFailed",),
}


class Waiting(Exception):
    """The action needs the results of these calls."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self.calls = calls


class Stopped(Exception):
    """The action cannot go on, and this is the question or the refusal to give."""

    def __init__(self, result: Result) -> None:
        self.result = result


@dataclass(frozen=True)
class HubReply:
    data: JsonObject
    fault: str | None
    """A key of `_FAULTS`, or "other"."""

    def targets(self, key: str) -> list[str]:
        """The names of the entities that an intent lists under `success` or `failed`."""
        entries = objects(dig(self.data, "data", key))
        return [str(entry.get("name")) for entry in entries if entry.get("type", "entity") == "entity"]


def outcome_of(content: str) -> HubReply:
    try:
        value = parse_json(content, "The result")
    except EdgeAgentError:
        value = None
    if not isinstance(value, dict):
        return HubReply({}, "other")
    is_wrapped = isinstance(value.get("error"), bool) and isinstance(value.get("data"), dict)
    data = value["data"] if is_wrapped else value
    if value.get("error") or data.get("success") is False or data.get("response_type") == "error":
        told = f"{data.get('error')} {data.get('error_text')}"
        return HubReply(
            data, next((f for f, signs in _FAULTS.items() if any(s in told for s in signs)), "other")
        )
    return HubReply(data, None)


def key_of(call: Call) -> str:
    return json.dumps([call.tool, call.args], sort_keys=True)


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(value: Any) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


class Hub:
    """One run of one action."""

    def __init__(self, home: Home, language: Language, now: datetime, results: Mapping[str, str]) -> None:
        self.home, self.directory, self.language = home, home.directory, language
        self.now, self._results = now, results
        self._facts: dict[Device, Facts] = {}
        self.subject = ""
        """Words for what the action was about, which "it" means from now on."""

    def offers(self, tool: str) -> bool:
        return tool in self.home.offered

    def run(self, calls: Sequence[Call]) -> list[HubReply]:
        if not all(self.offers(call.tool) for call in calls):
            raise self.refusal("not_offered")
        sent = [Call(self.home.offered[call.tool], call.args) for call in calls]
        if missing := [call for call in sent if key_of(call) not in self._results]:
            raise Waiting(missing)
        return [outcome_of(self._results[key_of(call)]) for call in sent]

    def read(self, *calls: Call) -> list[JsonObject]:
        outcomes = self.run(calls)
        if any(outcome.fault for outcome in outcomes):
            raise self.refusal("failed.look", "no_data")
        return [outcome.data for outcome in outcomes]

    def look(self, devices: Collection[Device]) -> None:
        """Fetch the live context of these devices, and of as few others as its filters allow."""
        if not (unseen := [device for device in devices if device not in self._facts]):
            return
        filters: JsonObject = {"domain": sorted({device.domain for device in unseen})}
        if len(unseen) == 1 and len(unseen[0].names) == 1:
            filters["name"] = unseen[0].names[0]
        elif len(areas := {device.area for device in unseen}) == 1 and all(areas):
            filters["area"] = areas.pop()
        if key_of(Call(self.home.offered.get("GetLiveContext", ""))) in self._results:
            filters = {}
        text = str(self.read(Call("GetLiveContext", filters))[0].get("result", ""))
        self._facts |= {device: {} for device in unseen}
        for live, facts in listed(text.partition("\n")[2]):
            if device := self.directory.by_listing.get((live.names, live.domain, live.areas)):
                self._facts[device] = facts

    def facts(self, device: Device) -> Facts:
        """Empty until `look` has fetched them."""
        return self._facts.get(device, {})

    def say(self, key: str, /, **values: object) -> str:
        return say(key, self.language, **values)

    def question(self, key: str, asks: str = "choice", /, **values: object) -> Stopped:
        return Stopped(Result(text=self.say(key, **values), status="needs_input", asks=asks))

    def refusal(self, key: str, status: Status = "declined", /, **values: object) -> Stopped:
        text = self.say(key, **values)
        return Stopped(Result(text=text[:1].upper() + text[1:], status=status))
