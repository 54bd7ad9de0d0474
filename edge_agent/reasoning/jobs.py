"""What the core hands to a scheduler: an intent that is not, or not only, for now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Protocol

from edge_agent.language import words
from edge_agent.reasoning.reading import Condition, Intent
from edge_agent.tools.pack import BuiltInPack
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import Call, Language, Result


@dataclass(frozen=True)
class Proposal:
    """A checked intent with a timing. Its call is complete and valid."""

    intent: Intent
    action: str
    """The call and its conditions in the user's language: "water bed 2, unless it rained"."""
    undo: Call | None = None
    """For a change that is to last a while: its opposite."""
    undo_action: str = ""


class Scheduler(Protocol):
    def zone(self, context: Context) -> tzinfo:
        """The home's time zone, in which the times of a request are read."""

    def describe(self, proposal: Proposal, context: Context) -> str | Result:
        """Exactly what would happen and when, to follow "Shall I"; or else a refusal or a question back."""

    def add(self, proposal: Proposal, context: Context) -> Result:
        """Store the job, once it is confirmed. If its only timing is `lasting`, the core makes the call."""


@dataclass(frozen=True)
class SchedulingPack(BuiltInPack):
    scheduler: Scheduler | None = None


def scheduler_in(toolbox: Toolbox) -> Scheduler | None:
    return next((pack.scheduler for pack in toolbox.packs if isinstance(pack, SchedulingPack)), None)


def with_conditions(action: str, conditions: Sequence[Condition], language: Language) -> str:
    forms = words(language, "calls")["action"]
    for condition in conditions:
        action = forms["if" if condition.wanted else "unless"].format(
            action=action, condition=condition.words
        )
    return action
