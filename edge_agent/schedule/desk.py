"""Setting, listing and cancelling jobs in a conversation."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from edge_agent.language.wording import join_sentences, word_list
from edge_agent.reasoning.jobs import Proposal
from edge_agent.schedule.cancelling import cancel
from edge_agent.schedule.describing import entry_of, plan_of, status_of
from edge_agent.schedule.drafting import draft
from edge_agent.schedule.finding import Matches, find
from edge_agent.schedule.job import Job
from edge_agent.schedule.locks import has_daemon
from edge_agent.schedule.store import JobStore, TooMany
from edge_agent.schedule.triggers import Unschedulable
from edge_agent.schedule.vocabulary import say
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import JsonObject, Result

MAX_NAMED = 10
"""In one answer. `schedule list` shows them all."""
_STATE = "schedule"


@dataclass(frozen=True)
class Desk:
    toolbox: Toolbox
    lent: Collection[str]
    """The tools that only this command or program has loaded."""

    def describe(self, proposal: Proposal, context: Context) -> str | Result:
        job = self._draft(proposal, context)
        if isinstance(job, Result):
            return job
        plan = plan_of(job, context.now)
        if job.kind == "ending":
            plan = say("now_and_then", job.language, action=proposal.action, plan=plan)
        is_served = has_daemon(context.settings.paths) and not self._lent_to(job)
        return plan if is_served else say("unserved", job.language, plan=plan)

    def add(self, proposal: Proposal, context: Context) -> Result:
        job = self._draft(proposal, context)
        if isinstance(job, Result):
            return job
        try:
            with closing(JobStore(context.settings)) as store:
                job, is_new = store.add(job)
        except TooMany as error:
            return _refusal(Unschedulable(f"too_many_{error.what}", limit=error.limit), context)
        job = job.in_language(context.language)  # The same job may have been set in another.
        said = say("set" if is_new else "set_already", job.language, plan=plan_of(job, context.now))
        text = join_sentences([said, *self._caveats([job], context)], job.language)
        entry = entry_of(job, context.now)
        return Result(entry, text, report={"scheduled": [entry]}, state=_having_named([job]))

    def show(self, what: str, context: Context) -> Result:
        jobs, found = self.find(what, context)
        if not found.jobs:
            return self._none_such(jobs, what, context)
        text = join_sentences(
            [_listing(found.jobs, context, len(jobs)), *self._caveats(found.jobs, context)], context.language
        )
        data = {"jobs": [entry_of(job, context.now) for job in found.jobs]}
        return Result(data, text, state=_having_named(found.jobs))

    def cancel(self, what: str, context: Context) -> Result:
        jobs, found = self.find(what, context)
        if not found.jobs:
            return replace(self._none_such(jobs, what, context), status="no_data")
        chosen = found.jobs
        if found.is_vague:  # "That" is what the last answer named, and never just the only job that there is.
            chosen = [job for job in chosen if job.id in context.state.get(_STATE, ())]
        if len(chosen) != 1 and not found.means_all:
            question = [_listing(found.jobs, context, len(jobs)), say("which", context.language)]
            text = join_sentences(question, context.language)
            return Result(None, text, "needs_input", asks="what", state=_having_named(found.jobs))
        with closing(JobStore(context.settings)) as store:
            outcomes = [
                cancel(store, context.user, str(job.id), context.now, context.language) for job in chosen
            ]
        gone = dict.fromkeys(outcome[1] for outcome in outcomes if outcome) or [say("gone", context.language)]
        caveats = self._caveats([job for job in chosen if job.kind == "ending"], context)
        data = {"cancelled": [str(outcome[0].id) for outcome in outcomes if outcome]}
        return Result(data, join_sentences([*gone, *caveats], context.language), state=_having_named([]))

    def find(self, what: str, context: Context) -> tuple[list[Job], Matches]:
        """All of the user's jobs, and those that are meant."""
        with closing(JobStore(context.settings)) as store:
            jobs = store.jobs(context.user)
        now = jobs[0].local(context.now) if jobs else context.now
        return jobs, find(what, jobs, now, context.state.get(_STATE, ()))

    def _draft(self, proposal: Proposal, context: Context) -> Job | Result:
        try:
            return draft(proposal, context, self.toolbox)
        except Unschedulable as why:
            return _refusal(why, context)

    def _lent_to(self, job: Job) -> list[str]:
        return [name for name in job.tools if name in self.lent]

    def _caveats(self, jobs: Sequence[Job], context: Context) -> list[str]:
        language, caveats = context.language, []
        if jobs and not has_daemon(context.settings.paths):
            caveats.append(say("no_daemon", language))
        if lent := sorted({name for job in jobs for name in self._lent_to(job)}):
            caveats.append(say("lent", language, tools=word_list(lent, language)))
        return caveats

    def _none_such(self, jobs: Sequence[Job], what: str, context: Context) -> Result:
        language = context.language
        if not jobs:
            return Result({"jobs": []}, say("nothing", language))
        text = join_sentences([say("no_match", language, what=what), _listing(jobs, context)], language)
        return Result({"jobs": []}, text, state=_having_named(jobs))


def _listing(jobs: Sequence[Job], context: Context, of: int = 0) -> str:
    """`of` is how many the user has in all."""
    language = context.language
    lines = [status_of(job.in_language(language), context.now) for job in jobs[:MAX_NAMED]]
    if len(jobs) == 1:
        return say("one", language, line=lines[0])
    numbered = (say("item", language, number=number, line=line) for number, line in enumerate(lines, 1))
    more = [say("more", language, count=len(jobs) - MAX_NAMED)] if len(jobs) > MAX_NAMED else []
    return join_sentences(
        [say("several_fit" if of > len(jobs) else "several", language, count=len(jobs)), *numbered, *more],
        language,
    )


def _having_named(jobs: Sequence[Job]) -> JsonObject:
    return {_STATE: [job.id for job in jobs[:MAX_NAMED]]}


def _refusal(why: Unschedulable, context: Context) -> Result:
    text = say(why.sentence, context.language, **why.values)
    if why.sentence.startswith("ask_"):
        return Result(None, text, "needs_input", asks="timing")
    return Result(None, text, "declined")
