"""Handing an intent with a timing to the scheduler, with one confirmation in exact words."""

from dataclasses import replace

from edge_agent.reasoning.jobs import Proposal, scheduler_in, with_conditions
from edge_agent.reasoning.reading import Intent, Timing, to_json
from edge_agent.tools.effects import opposite
from edge_agent.tools.ledger import Done, key_of
from edge_agent.tools.runner import Origin, Runner
from edge_agent.types import Call, Result


def schedule(runner: Runner, intent: Intent, origin: Origin, call: Call) -> Done:
    """`call` is the intent's, complete and valid."""
    toolbox, context = runner.toolbox, runner.context
    tool, scheduler = toolbox.tools[call.tool], scheduler_in(toolbox)
    if not scheduler or not tool.function or tool.name in runner.permissions.passing:
        return runner.stopped(call, "NOT_NOW", "needs_input", "not_now")
    action = with_conditions(runner.action(call), intent.conditions, context.language)
    proposal = Proposal(replace(intent, call=call, doubt="", borrows=()), action)
    if intent.timing.lasting and not tool.read_only and not toolbox.is_built_in(tool):
        if (undo := opposite(call, toolbox.tools)) is None:
            return runner.stopped(call, "NOT_NOW", "needs_input", "no_undo")
        proposal = replace(proposal, undo=undo, undo_action=runner.action(undo))
    if isinstance(exactly := scheduler.describe(proposal, context), Result):
        return _done(call, exactly)
    job = Call(call.tool, call.args | {"timing": to_json((Intent("order", "", timing=intent.timing),))})

    def hold() -> Done | None:
        asked = runner.unconfirmed(job, replace(origin, confirmed=tool.read_only), lambda: str(exactly))
        objection = runner.objection(call, origin.words)
        return objection or (asked and replace(asked, call=call, confirms=key_of(job)))

    added = runner.once(job, origin, hold, lambda: _done(job, scheduler.add(proposal, context)))
    # Setting a timer or a reminder is all that their tools do.
    return replace(added, call=call, is_put_off=tool.read_only or not toolbox.is_built_in(tool))


def starts_now(timing: Timing) -> bool:
    """For a while: the change is made at once, and only its end is left to the scheduler."""
    return bool(timing.lasting) and timing == Timing(lasting=timing.lasting)


def _done(call: Call, result: Result) -> Done:
    codes = {"answered": None, "needs_input": "NEEDS_INPUT"}
    return Done(call, result, codes.get(result.status, "NOT_SCHEDULED"))
