"""The router between ReAct, plan-and-execute and research."""

import re
from functools import partial
from typing import TYPE_CHECKING

from edge_agent.language.messages import message
from edge_agent.language.text import as_words
from edge_agent.reasoning.run import Outcome, Run, Solver, Task
from edge_agent.tools.intent import is_question
from edge_agent.tools.ledger import Done
from edge_agent.tools.matching import calls_for
from edge_agent.tools.mismatch import is_for_later
from edge_agent.tools.phrasing import direct
from edge_agent.tools.relevance import relevance
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.wording import plain
from edge_agent.types import Call, Result

if TYPE_CHECKING:
    from edge_agent.reasoning.plan import PlanStep, Reader

MAX_PLANNED_CHARS = 600
_MAX_JOINTS = 30
"""A longer request goes to the loop whole: the time to cut it up grows with the cube of its joints."""
_JOINT = re.compile(
    r"(?i)[,;、]|[.!?。] ?\S|\b(?:and|then|if|unless|also|plus|long as|provided|(?:before|after) you)\b"
    r"| when |[和跟再并就]|[然之以随]后|接着|顺便|的话|的时候|如果"
)
_SEVERAL = (
    r"(?i)\b(?:before|after|all|both|every|each|while|(?:once|as) you|the (?:\w+est|last|next))\b"
    r"|s \d+(?: to | through |-)\d|所有|全部|两[个扇盏]|[到至]\d+号"
)
"""More signs of several steps, which are too common in weather questions to look for without other tools."""
_URGING = r"(?i)(?:(?:please )?(?:don'?t forget|do not forget|remember) to |别忘了|不要忘记|记得)(.+)"
_LONGEST_FOLLOW_UP = 60
_RESEARCH = ("research ", "please research ", "调研", "帮我调研", "研究一下", "帮我研究")


def solve(run: Run, solver: Solver, level: int) -> Outcome:
    runner, question = run.runner, run.runner.context.question
    owned = {tool.name for pack in runner.toolbox.owned for tool in pack.tools if tool.function}
    if any(pack.tools for pack in runner.toolbox.owned):
        question = direct(question)
    # "Don't forget to feed the fish" is for the tool that feeds them, if there is one, and not for memory.
    if owned and (urged := re.match(_URGING, question)) and (name := runner.toolbox.ordered(urged[1])):
        question = question if is_for_later(runner.toolbox.tools[name], {}, question) else urged[1]
    runner.follow_instructions = partial(_follow_instructions, run, solver)
    _forget_first_try(run)
    if run.mode == "research" or (run.mode == "auto" and question.lower().startswith(_RESEARCH)):
        from edge_agent.reasoning.research import research

        if not (outcome := research(run)).declined:
            return outcome
    if _may_need_plan(run, question, owned):
        from edge_agent.reasoning.plan import Reader

        with run.phase("PLANNING"):
            reader = Reader(runner.toolbox, runner.context)
            plan = reader.plan(question)
        if plan and (run.mode == "plan" or _is_worthwhile(plan, reader, owned)):
            from edge_agent.reasoning.plan_execution import Execution

            replans = runner.context.settings.general.max_replans if level == 0 else 0
            return Execution(run, solver, reader, max(replans, 0)).carry_out(plan)
    last_calls = run.history[-1].calls if run.history else ()
    if len(question) <= _LONGEST_FOLLOW_UP and any(call.tool in owned for call in last_calls):
        from edge_agent.reasoning.follow_ups import follow_up

        if followed := follow_up(run, solver, question):
            return followed
    outcome = solver(Task(question))
    return _owning_up(run, question, outcome) if owned else outcome


def _owning_up(run: Run, text: str, outcome: Outcome) -> Outcome:
    """Denied the change that a remark is about, a small model reads something or other instead."""
    toolbox, language = run.runner.toolbox, run.runner.context.language
    tools = [toolbox.tools.get(done.call.tool) for done in outcome.done]
    if not all(tool and tool.read_only for tool in tools) or not toolbox.only_mentions(text):
        return outcome
    ruled = {call.tool for call in calls_for(toolbox, run.runner.context)}
    fitting = [
        done
        for done, tool in zip(outcome.done, tools, strict=True)
        if tool and not done.ends_run and (relevance(tool, text) or tool.name in ruled)
    ]
    if not fitting or is_question(text):
        return outcome if len(fitting) == len(outcome.done) else Outcome(tuple(fitting))
    unchanged = Result(text=message("not_ordered", language), status="declined")
    return Outcome((*fitting, Done(Call(""), unchanged, "NOT_ORDERED")))


def _forget_first_try(run: Run) -> None:
    """After a reply the model must make the same calls again, so it gets the prompt that it had before."""
    consent, question = run.runner.consent, run.runner.context.question
    if consent.approved or consent.supplied or consent.refused:
        run.history = tuple(exchange for exchange in run.history if exchange.question != question)
        run.memories = tuple(memory for memory in run.memories if question not in memory)


def _may_need_plan(run: Run, question: str, owned: set[str]) -> bool:
    # A caller runs its own tools after the answer, so no step could wait for their results.
    if len(question) > MAX_PLANNED_CHARS or any(not t.function for t in run.runner.toolbox.tools.values()):
        return False
    joints = len(_JOINT.findall(question))
    has_parts = joints or (owned and re.search(_SEVERAL, question))
    return joints <= _MAX_JOINTS and (run.mode == "plan" or (run.mode == "auto" and bool(has_parts)))


def _is_worthwhile(plan: "list[PlanStep]", reader: "Reader", owned: set[str]) -> bool:
    hints = {step.tool_hint for step in plan} - {None}
    if any(step.withdrawn for step in plan) or (plan[1:] and (len(hints) > 1 or hints & owned)):
        return True
    # "If I go to Paris, what is the fare?" only looks like a condition: no tool could settle it.
    return any(
        reader.changes(step) or (step.tool_hint in owned and reader.hint(condition.text, True))
        for step in plan
        for condition in step.conditions
    )


def _follow_instructions(run: Run, solver: Solver, skill: Skill, call: Call, text: str) -> Done:
    """Give a skill that lists no steps to the rung's solver, with its instructions and only its tools."""
    known = ", ".join(f"{as_words(name)}: {plain(value)}" for name, value in call.args.items())
    with run.runner.confined(skill.tools, call.args, skill):
        outcome = solver(Task(text, (known,) if known else (), instructions=skill.instructions))
    if outcome.declined:
        wording = message("no_tool", run.runner.context.language, words=text)
        return Done(call, Result(text=wording, status="declined"), "NO_TOOL")
    data = {done.call.tool: done.result.data for done in outcome.done if not done.error}
    error = next((done.error for done in reversed(outcome.done) if done.error), None)
    return Done(call, Result(data, outcome.wording, outcome.status, outcome.verdict), error)
