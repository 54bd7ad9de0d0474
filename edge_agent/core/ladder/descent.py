"""Going down the ladder until a rung answers."""

from dataclasses import dataclass

from edge_agent.base import notices
from edge_agent.core.ladder import faq
from edge_agent.language.foreign import is_foreign
from edge_agent.language.messages import message
from edge_agent.llm.model import Model, ModelUnavailable
from edge_agent.memory.sentences import key_of
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.reading import Act, Reading
from edge_agent.reasoning.run import HandDown, Outcome, Run, Unsure
from edge_agent.reasoning.solving import Rung
from edge_agent.tools.relevance import NAMED, relevance
from edge_agent.tools.runner import Origin
from edge_agent.tools.tool import in_language
from edge_agent.types import RULES, STATIC, Answer, Call, Decider, JsonObject, Status

_LAST_RESORTS = ("recall", "search_notes")
_ACTS: dict[str, Act] = {"prohibition": "prohibition", "statement": "remark"}


@dataclass(frozen=True)
class Landing:
    level: int
    by: Decider
    outcome: Outcome
    text: str
    status: Status
    reasons: tuple[str, ...]
    """Why each higher rung handed the question down."""


def descend(run: Run, model: Model, top: int, resumed: Reading | None = None) -> Landing:
    """After a reply, the reading that the user was asked about is carried out as it was."""
    reasons: list[str] = []
    level = top
    while level < STATIC:
        run.runner.start_rung()
        run.reading = None
        rung = Rung(run, model if level < RULES else None, lean=level == 1)
        try:
            outcome = rung.carry_out(resumed) if resumed else rung.solve()
            return _landing(run, level, _with_earlier_changes(run, outcome), reasons)
        except (ModelUnavailable, Unsure) as error:
            reasons.append(str(error))
            level = RULES  # The lean model is the same model.
        except HandDown as error:
            reasons.append(str(error))
            level += 1
        except Exception as error:  # A bug in one rung must not cost the answer.
            notices.report(f"Level {level} failed with {error!r}. Please report this.")
            level += 1
    run.runner.start_rung()
    return _landing(run, STATIC, _with_earlier_changes(run, Outcome()), reasons)


def _with_earlier_changes(run: Run, outcome: Outcome) -> Outcome:
    """A change that a failed rung made is still made, and the user must hear of it."""
    told = {done.call.tool for done in outcome.done}
    untold = tuple(done for done in run.runner.inherited_changes() if done.call.tool not in told)
    if not untold:
        return outcome
    rest = outcome.wording or message("interrupted", run.runner.context.language)
    return Outcome(untold + outcome.done, f"{Outcome(untold).wording} {rest}")


def _landing(run: Run, level: int, outcome: Outcome, reasons: list[str]) -> Landing:
    by: Decider = "faq" if level == STATIC else "rules" if level == RULES else "model"
    text, status = (outcome.wording, outcome.status)
    if outcome.declined:
        context, toolbox = run.runner.context, run.runner.toolbox
        if entry := faq.best_entry(toolbox.packs, context.question, static=level == STATIC):
            text, status, by = in_language(entry.answer, context.language), "answered", "faq"
        elif invalid := [step for step in run.runner.steps if step.error == "ARGUMENTS_INVALID"]:
            text, status = invalid[-1].observation["detail"], "no_data"
        elif level < STATIC and not (found := _looked_up(run)).declined:
            return _landing(run, RULES, found, reasons)
        else:
            text = message(_why_not(run, level), context.language)
    return Landing(level, by, outcome, text, status, tuple(dict.fromkeys(reasons)))


def _looked_up(run: Run) -> Outcome:
    """What memory or the notes have on a question that no tool took."""
    runner, text = run.runner, run.runner.context.question
    for name in _LAST_RESORTS if mood(text) in ("question", "lookup", "bare") else ():
        if name in runner.toolbox.tools:
            first = len(runner.steps)
            done = runner.run(Call(name, {"query": text.rstrip("?.。 ")}), Origin(text, "question"))
            if not done.error and done.result.status == "answered":
                return Outcome((done,))
            del runner.steps[first:]
    return Outcome()


def _why_not(run: Run, level: int) -> str:
    """The name of the message for a request that called nothing."""
    text, toolbox = run.runner.context.question, run.runner.toolbox
    if level == STATIC:
        return "static"
    if is_foreign(text):
        return "foreign"
    acts = {intent.act for intent in run.reading or ()} or {_ACTS.get(mood(text), "question")}
    changes = [t for t in toolbox.tools.values() if not t.read_only and not toolbox.is_built_in(t)]
    names_change = any(relevance(tool, text) >= NAMED for tool in changes)
    if "prohibition" in acts:
        return "unchanged"
    if acts == {"remark"}:
        return "not_ordered" if changes else "statement"
    if mood(text) == "statement" and key_of(text) and not names_change:
        return "statement"
    return (
        "needs_model" if level == RULES and names_change and mood(text) in ("order", "bare") else "declined"
    )


def answer_of(landing: Landing, run: Run) -> Answer:
    done = landing.outcome.done
    reports: dict[str, list[JsonObject]] = {}
    for name, entries in (item for one in done for item in one.result.report.items()):
        reports.setdefault(name, []).extend(entries)
    return Answer(
        landing.text,
        landing.status,
        run.runner.context.language,
        landing.level,
        landing.by,
        landing.outcome.verdict,
        steps=tuple(run.runner.steps),
        reports=reports,
        tool_calls=tuple(call for one in done for call in one.deferred),
        phases_ms={phase: round(ms, 2) for phase, ms in run.phases_ms.items()},
        handoff=any(one.error == "HANDOFF" for one in done),
        notes=landing.reasons,
    )
