"""The schedule pack. Importing it opens no file and loads no calendar."""

from collections.abc import Callable, Collection, Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.reasoning.jobs import Proposal, SchedulingPack
from edge_agent.schedule.vocabulary import say
from edge_agent.tools.tool import Context, tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import Call, Language, Result

if TYPE_CHECKING:
    from edge_agent.schedule.desk import Desk


@tool
def timer(context: Context, label: str = "") -> Result:
    """Set a timer."""
    from edge_agent.schedule.rules import is_edit

    if is_edit(context.question):
        return Result(None, say("no_editing", context.language), "declined")
    return _asking("ask_length", context)


@tool
def remind(context: Context, text: str = "") -> Result:
    """Remind or warn the user."""
    return _asking("ask_when", context)


def _asking(sentence: str, context: Context) -> Result:
    """With a timing, the core goes to the scheduler instead of calling the tool."""
    return Result(None, say(sentence, context.language), "needs_input", asks=TIMING)


def _describe(call: Call, language: Language) -> str:
    named = [say("call_words", language, words=words) for words in call.args.values() if words]
    return say(f"call_{call.tool}", language) + "".join(named)


class _Scheduler:
    def __init__(self, toolbox: Callable[[], Toolbox], lent: Collection[str]) -> None:
        self._toolbox, self._lent = toolbox, lent

    @property
    def desk(self) -> "Desk":
        from edge_agent.schedule.desk import Desk

        return Desk(self._toolbox(), self._lent)

    def zone(self, context: Context) -> tzinfo:
        from edge_agent.schedule.home import zone_named, zone_of

        return zone_named(zone_of(context))

    def describe(self, proposal: Proposal, context: Context) -> str | Result:
        return self.desk.describe(proposal, context)

    def add(self, proposal: Proposal, context: Context) -> Result:
        return self.desk.add(proposal, context)


def schedule_pack(toolbox: Callable[[], Toolbox], lent: Collection[str] = ()) -> SchedulingPack:
    """`toolbox` gives the one that holds this pack; `lent` names the tools that the settings do not load."""
    scheduler = _Scheduler(toolbox, lent)

    @tool(read_only=True)
    def scheduled(context: Context, what: str = "") -> Result:
        """List timers, reminders, schedules and watches, and the time left."""
        return scheduler.desk.show(what, context)

    @tool
    def unschedule(context: Context, what: str = "") -> Result:
        """Cancel a timer, reminder, schedule or watch."""
        return scheduler.desk.cancel(what, context)

    def read(context: Context, marks: Sequence[Mark], stretch: Stretch) -> Sequence[Clause]:
        from edge_agent.schedule import rules

        def names_a_job(what: str) -> bool:
            return bool(scheduler.desk.find(what, context)[1].jobs)

        return rules.read(context, marks, stretch, toolbox(), names_a_job)

    def bind(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
        from edge_agent.schedule import rules

        return rules.bind(context, clause, marks, toolbox())

    tools = (timer, remind, scheduled, unschedule)
    return SchedulingPack(
        "schedule",
        tools,
        reports=["scheduled"],
        read=read,
        bind=bind,
        describe=_describe,
        scheduler=scheduler,
    )
