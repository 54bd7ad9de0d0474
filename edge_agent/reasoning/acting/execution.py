"""Carrying out a reading: conditions settled in code, reads side by side, changes in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from edge_agent.language.clause import TIMING
from edge_agent.language.marking import mark_value
from edge_agent.language.marks import Quantity
from edge_agent.language.messages import message
from edge_agent.language.wording import word_quantity
from edge_agent.reasoning.acting import relative
from edge_agent.reasoning.acting.replanning import spare_read
from edge_agent.reasoning.acting.scheduling import schedule, starts_now
from edge_agent.reasoning.acting.settling import figure_meant, has_judged, settle
from edge_agent.reasoning.facts import facts_in, facts_of, known_values, scalars
from edge_agent.reasoning.reading import Comparison, Condition, Intent, Reading
from edge_agent.reasoning.run import Outcome, Run
from edge_agent.reasoning.timing import NOW, timing_of
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.calling import TRANSIENT
from edge_agent.tools.ledger import Done, key_of
from edge_agent.tools.runner import Origin
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.vocabulary import find
from edge_agent.types import Call, JsonObject, Result, Status, Step

Follow = Callable[[Skill, Origin, Call], Done]
"""A rung's way of carrying out a skill that lists no steps."""


class Execution:
    """`thought` replaces each intent's act in its step. `replans` failed reads may be replaced."""

    def __init__(
        self, run: Run, follow: Follow | None = None, thought: str | None = None, replans: int = 0
    ) -> None:
        self._run, self._runner, self._follow = run, run.runner, follow
        self._thought, self._replans = thought, replans
        self._tools, self._language = run.runner.toolbox.tools, run.runner.context.language
        self._done: list[Done] = []
        """Everything that the user will hear of, in order."""
        self._known: dict[str, Done] = {}
        """By call: the changes, and the reads since the last of them."""
        self._verdicts: dict[str, bool | None] = {}
        self._failed: Intent | None = None

    def carry_out(self, reading: Reading) -> Outcome:
        intents = [intent for intent in reading if intent.act in ("order", "question")]
        if not any(intent.call for intent in intents):
            return Outcome()
        ahead = intents
        while ahead and not self._must_stop:
            reads = self._plain_reads(ahead)[: max(self._runner.steps_left, 0)]
            with self._run.phase("ACTING"):
                if reads:
                    self._read_all(reads, may_replan=bool(intents[1:]))
                elif self._may_run(ahead[0], intents):
                    self._make(ahead[0])
            ahead = ahead[len(reads) or 1 :]
        return Outcome(tuple(self._done))

    def settled(self, conditions: Sequence[Condition]) -> tuple[bool | None, Outcome]:
        """Whether they are as wanted, and what was read to find out."""
        return self._all_hold(conditions), Outcome(tuple(self._done))

    @property
    def _must_stop(self) -> bool:
        return any(done.ends_run for done in self._done)

    def _origin(self, intent: Intent) -> Origin:
        return Origin(intent.words, intent.act if self._thought is None else self._thought, intent.doubt)

    def _plain_reads(self, ahead: Sequence[Intent]) -> list[Intent]:
        """The next intents, as far as they are reads that wait for nothing."""

        def is_plain(intent: Intent) -> bool:
            tool = self._tools.get(intent.call.tool) if intent.call else None
            leans = intent.borrows or (intent.leans and (self._done or intent is not ahead[0]))
            waits = leans or intent.conditions or intent.timing != NOW
            return bool(tool and tool.read_only and not isinstance(tool, Skill) and not waits)

        return list(takewhile(is_plain, ahead))

    def _read_all(self, reads: Sequence[Intent], may_replan: bool) -> None:
        calls = [(intent.call, self._origin(intent)) for intent in reads if intent.call]
        for intent, done in zip(reads, self._runner.run_side_by_side(calls), strict=True):
            self._accept(intent, self._replanned(intent, done) if may_replan else done)

    def _may_run(self, intent: Intent, intents: Sequence[Intent]) -> bool:
        is_due = intent.timing == NOW or starts_now(intent.timing)
        unread = [condition for condition in _all_conditions(intent) if not self._is_whole(condition.read)]
        if intent.call and unread and not is_due:
            self._note("UNSETTLED", "no_data", "unsettled", unread[0].words)
            return False
        verdict = self._all_hold(intent.conditions) if is_due and intent.call else True
        if self._must_stop or any(done.deferred for done in self._done if intent.conditions):
            return False
        if verdict is False and not any(_is_other_branch(intent, other) for other in intents):
            self._note("SKIPPED", "answered", "not_needed", intent.words)
        leans = intent.leans and self._failed and self._failed.conditions == intent.conditions
        if verdict and leans and intent.act == "order":
            self._note("SKIPPED", "declined", "skipped", intent.words)
            return False
        return bool(verdict)

    def _is_whole(self, call: Call) -> bool:
        tool = self._tools.get(call.tool)
        return bool(tool and tool.is_satisfied_by(call.args))

    def _make(self, intent: Intent) -> None:
        if intent.call is None:
            self._failed = intent
            self._note("NO_TOOL", "declined", "no_tool", intent.words)
        elif self._runner.steps_left <= 0:
            self._done.append(self._run.step_limit())
        else:
            call = self._completed(intent, intent.call)
            intent, origin = self._retimed(intent, call), self._origin(intent)
            is_step = intent.step not in self._runner.supplied(call, intent.words)
            stepped = self._stepped(intent, call, intent.step) if intent.step and is_step else call
            if isinstance(stepped, Done):
                self._accept(intent, self._runner.log(stepped, origin))
            elif intent.timing == NOW:
                self._call(intent, stepped, origin)
            else:
                self._put_off(intent, stepped, origin)

    def _call(self, intent: Intent, call: Call, origin: Origin) -> None:
        tool, instead = self._tools.get(call.tool), None
        if isinstance(tool, Skill) and not tool.steps and self._follow:
            instead = partial(self._follow, tool, origin)
        self._accept(intent, self._runner.run(call, origin, instead))

    def _put_off(self, intent: Intent, call: Call, origin: Origin) -> None:
        """For a while, the end is stored first, so that a crash leaves nothing on for good."""
        job = self._runner.run(call, origin, partial(schedule, self._runner, intent, origin))
        is_ours = self._runner.toolbox.is_built_in(self._tools[call.tool])
        if job.error or is_ours or not starts_now(intent.timing):
            self._accept(intent, job)
        else:
            self._call(intent, call, replace(origin, doubt="", confirmed=True))
            self._done.append(job)

    def _accept(self, intent: Intent, done: Done) -> None:
        tool = self._tools.get(done.call.tool)
        if tool and not tool.read_only:
            self._known = {key: d for key, d in self._known.items() if not self._tools[d.call.tool].read_only}
        if tool and intent.call:
            self._known[key_of(intent.call)] = done
        if tool and intent.test and isinstance(done.result.data, bool):
            verdict = settle(intent.test, done, tool)  # True from `door_locked` is a no to "Is it unlocked?".
            done = done if verdict is None else replace(done, result=replace(done.result, verdict=verdict))
        self._done.append(done)
        self._failed = intent if done.error not in (None, "DEFERRED") else None
        if intent.left_out and not done.error:
            self._note("LEFT_OUT", done.result.status, "left_out", intent.left_out)

    def _completed(self, intent: Intent, call: Call) -> Call:
        """With what "it" stands for, from the results so far. No prose is among them."""
        borrowed = [arguments_of(self._tools[call.tool])[name] for name in intent.borrows]
        args = known_values(borrowed, facts_in(self._done)) | call.args
        return _with_figure(Call(call.tool, args), self._done[-1:])

    def _retimed(self, intent: Intent, call: Call) -> Intent:
        """With the time that a reply gave."""
        if not (reply := self._runner.supplied(call, intent.words).get(TIMING)):
            return intent
        now = self._run.utterance.home_now
        timing = timing_of(mark_value(f"{intent.when} {reply}".strip(), now), now)[0]
        return replace(intent, timing=replace(timing, whenever=intent.timing.whenever))

    def _stepped(self, intent: Intent, call: Call, name: str) -> Call | Done:
        tool, step = self._tools[call.tool], call.args.get(name)
        argument = arguments_of(tool)[name]
        reads = relative.reads_for(call, name, self._runner.toolbox) if intent.timing == NOW else []
        for read in reads if step else ():
            done = self._runner.run(read, Origin(intent.words, "present value"))
            present = relative.present_value(done, self._tools[read.tool], tool, argument)
            if step and present is not None:
                value = round(present + abs(step) * (1 if intent.way == "up" else -1), 6)
                is_whole = argument.schema["type"] == "integer"
                return Call(call.tool, call.args | {name: round(value) if is_whole else value})
        by = word_quantity(Quantity(abs(step), argument.unit), self._language) if step else ""
        text = message(
            "from_what" if step else "to_what",
            self._language,
            way=message(intent.way, self._language),
            step=by,
        )
        return Done(call, Result(text=text, status="needs_input", asks=name), "NEEDS_INPUT")

    def _replanned(self, intent: Intent, done: Done) -> Done:
        """A read that failed is tried with another tool. No change ever is."""
        while self._replans > 0 and done.error in TRANSIENT:
            tried = {step.tool for step in self._runner.steps}
            if not (spare := spare_read(self._runner.toolbox, intent.words, done.call, tried)):
                break
            self._replans -= 1
            self._show("replan", {"failed": done.call.tool, "tool": spare.tool})
            done = self._runner.run(spare, self._origin(intent))
        return done

    def _all_hold(self, conditions: Sequence[Condition]) -> bool | None:
        for group in _alternatives(conditions):
            if not (verdict := self._any_holds(group)):
                return verdict
        return True

    def _any_holds(self, group: Sequence[Condition]) -> bool | None:
        unsettled = []
        for condition in group:
            verdict = not self._must_stop and self._is_as_wanted(condition)
            if verdict:
                return True
            unsettled += [condition] if verdict is None else []
        if unsettled and not self._must_stop and not any(done.deferred for done in self._done):
            self._note("UNSETTLED", "no_data", "unsettled", unsettled[0].words)
        return None if unsettled else False

    def _is_as_wanted(self, condition: Condition) -> bool | None:
        """Settled once, so that a change cannot send its own "otherwise" down the other branch."""
        key = repr((condition.read, condition.comparisons))
        if key not in self._verdicts:
            self._verdicts[key] = self._truth(condition)
            self._show("condition", {"condition": condition.words, "holds": self._verdicts[key]})
        return None if self._verdicts[key] is None else self._verdicts[key] == condition.wanted

    def _truth(self, condition: Condition) -> bool | None:
        if not (done := self._read(condition.read, condition.words)):
            return None
        tool = self._tools[done.call.tool]
        if has_judged(done, tool) and tool.read_only:
            return done.result.verdict
        comparisons = [self._with_rival(comparison, condition.words) for comparison in condition.comparisons]
        return None if None in comparisons else settle([c for c in comparisons if c], done, tool)

    def _with_rival(self, comparison: Comparison, words: str) -> Comparison | None:
        if not comparison.other:
            return comparison
        done, tool = self._read(comparison.other, words), self._tools[comparison.other.tool]
        figure = figure_meant(comparison, facts_of(done, tool), tool) if done and not done.error else None
        return None if figure is None else replace(comparison, value=figure)

    def _read(self, call: Call, words: str) -> Done | None:
        """Looking into a condition must neither change anything nor pass the case to a person."""
        tool = self._tools.get(call.tool)
        hands_off = isinstance(tool, Skill) and (not tool.steps or any(step.handoff for step in tool.steps))
        if key_of(call) not in self._known and tool and tool.read_only and not hands_off:
            facts = facts_in(self._done)
            lacking = [a for a in arguments_of(tool).values() if a.is_required and a.is_subject]
            args = known_values(lacking, facts) | call.args
            origin = Origin(words, "condition's read" if self._thought is None else self._thought)
            self._known[key_of(call)] = self._runner.run(Call(call.tool, args), origin)
            self._done.append(self._known[key_of(call)])
        return self._known.get(key_of(call))

    def _note(self, code: str, status: Status, wording: str, words: str) -> None:
        self._done.append(self._runner.stopped(Call(""), code, status, wording, words=words.rstrip("?")))

    def _show(self, thought: str, observation: JsonObject) -> None:
        self._runner.steps.append(Step(thought, None, {}, observation))


def _with_figure(call: Call, before: Sequence[Done]) -> Call:
    """In "get the bill and divide it by 4", "it" is the one figure that was just found."""
    said = call.args.get("expression")
    figures = [
        value for done in before for _, value in scalars(done.result.data) if type(value) in (int, float)
    ]
    if not isinstance(said, str) or len(figures) != 1 or not (found := find(said, "pronouns")):
        return call
    return Call(
        call.tool, call.args | {"expression": f"{said[: found[0][0]]}{figures[0]}{said[found[0][1] :]}"}
    )


def _alternatives(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """In groups, of which each needs one to hold."""
    groups: list[list[Condition]] = []
    for condition in conditions:
        if condition.is_alternative and groups:
            groups[-1].append(condition)
        else:
            groups.append([condition])
    return groups


def _all_conditions(intent: Intent) -> list[Condition]:
    return [*intent.conditions, *filter(None, [intent.timing.whenever])]


def _is_other_branch(intent: Intent, other: Intent) -> bool:
    return any(a.read == b.read and a.wanted != b.wanted for a in intent.conditions for b in other.conditions)
