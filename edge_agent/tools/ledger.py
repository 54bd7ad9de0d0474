"""What a request has already done, so that running it again repeats no change.

A request runs again when a rung fails, and when the user replies to a question.
"""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

from edge_agent.types import Call, JsonObject, Result


@dataclass(frozen=True)
class Done:
    """A call and what came of it. `result.text` is always set, for failures too."""

    call: Call
    result: Result
    error: str | None = None
    """A code, such as NEEDS_CONFIRMATION."""
    cached: bool = False
    deferred: tuple[Call, ...] = ()
    """With DEFERRED: what the caller is to run."""
    is_put_off: bool = False
    """The scheduler has it."""
    confirms: str | None = None
    """With NEEDS_CONFIRMATION: the key that a yes approves, if it is not the call's own."""

    @property
    def ends_run(self) -> bool:
        return self.error in ("NEEDS_INPUT", "NEEDS_CONFIRMATION", "HANDOFF", "STEP_LIMIT")

    def to_json(self) -> JsonObject:
        until = self.result.valid_until
        result = vars(self.result) | {"valid_until": until and until.isoformat()}
        return asdict(self.call) | {"result": result, "error": self.error}

    @classmethod
    def from_json(cls, data: JsonObject) -> "Done":
        until = data["result"]["valid_until"]
        result = Result(**data["result"] | {"valid_until": until and datetime.fromisoformat(until)})
        return cls(Call(data["tool"], data["args"]), result, data["error"])


@dataclass
class Consent:
    """What the user has settled for this request. It is kept in the session while a reply is awaited."""

    everything: bool = False
    approved: list[str] = field(default_factory=list)
    supplied: dict[str, JsonObject] = field(default_factory=dict)
    """The arguments given in replies, by tool and the words that led to its call."""
    refused: list[str] = field(default_factory=list)
    """The questions that the user said no to, keyed like `supplied`."""
    changes: dict[str, JsonObject] = field(default_factory=dict)
    """The changes already attempted, and what came of each."""
    readings: list[JsonObject] = field(default_factory=list)
    """What was read before the last change."""


def key_of(call: Call) -> str:
    return json.dumps([call.tool, call.args], sort_keys=True, ensure_ascii=False, default=str)


class Ledger:
    """One run's place in the record that `Consent` keeps."""

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self._unmet = [key for key, entry in consent.changes.items() if entry["tell"]]
        """The changes of earlier runs that this one has not come to."""
        self._to_replay = list(consent.readings)
        self._read: list[JsonObject] = []

    def unmet(self) -> list[Done]:
        return [Done.from_json(self._consent.changes[key]) for key in self._unmet]

    def earlier_reading(self, call: Call, text: str) -> Done | None:
        """Read afresh, a bed that was watered because it was dry would send a plan down its other branch."""
        for entry in self._to_replay:
            if (entry["tool"], entry["args"], entry["text"]) == (call.tool, call.args, text):
                self._to_replay.remove(entry)
                return Done.from_json(entry)
        return None

    def note_reading(self, done: Done, text: str) -> None:
        self._read.append(done.to_json() | {"text": text})

    def earlier_change(self, call: Call) -> Done | None:
        key, changes = key_of(call), self._consent.changes
        # Another rung may word the same change with other arguments, so any unmet one of the tool counts.
        same = (
            key if key in changes else next((k for k in self._unmet if changes[k]["tool"] == call.tool), "")
        )
        if not same:
            return None
        if same in self._unmet:
            self._unmet.remove(same)
        changes.setdefault(key, changes[same] | {"tell": False})
        return Done.from_json(changes[key])

    def note_change(self, done: Done, *, tell: bool) -> None:
        """`tell` is false for a change made inside another, whose wording covers it."""
        self._consent.changes[key_of(done.call)] = done.to_json() | {"tell": tell}
        self._consent.readings = list(self._read)

    def withdraw(self, call: Call) -> None:
        del self._consent.changes[key_of(call)]
