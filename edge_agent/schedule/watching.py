"""One look at what a watch waits for. It acts once for each event, and writes only when something changes."""

from dataclasses import replace
from datetime import datetime, timedelta

from edge_agent.schedule.firing import Firing
from edge_agent.schedule.job import Watch
from edge_agent.schedule.lookahead import WEATHER
from edge_agent.schedule.vocabulary import without_opening
from edge_agent.types import Answer, JsonObject

_SAME_EVENT = timedelta(hours=6)
"""Showers with shorter breaks are one event, and so is a frost that a new forecast moves a little."""
_WORSE_BY, _WORSE_TIMES = 2.0, 1.5
"""Clearly worse is both: in the event's own measure, such as degrees under the limit or millimetres."""


def look(firing: Firing, watch: Watch) -> None:
    job, now = firing.job, firing.now
    if job.expires and now >= job.expires:
        firing.store.move_on(job, None, [firing.message("watch_over", words=watch.condition.words)])
    elif obstacle := firing.obstacle():
        firing.complain(firing.message("blind", words=watch.condition.words, text=obstacle))
    elif (answer := firing.holds(watch.condition)).verdict is None:
        name = "run_out" if _facts(answer).get("run_out") else "blind"
        firing.complain(firing.message(name, words=watch.condition.words, text=answer.text))
    else:
        _act_on(firing, watch, answer)


def _act_on(firing: Firing, watch: Watch, answer: Answer) -> None:
    job = firing.job
    seen, news = _news(watch, _facts(answer)) if answer.verdict else (replace(watch, is_met=False), None)
    then = replace(job, watch=seen, has_complained=False)
    if news is None or (news == "worse" and job.kind != "reminder"):
        if then != job:
            firing.store.move_on(job, then)
        return
    told = firing.message(news, words=watch.condition.words, text=without_opening(answer.text, "agreeing"))
    if job.kind == "reminder" and not job.intent.conditions:
        if job.action:
            told = firing.message("with_reminder", text=told.text)
        firing.store.move_on(job, None if watch.is_once else then, [told])
    else:
        firing.perform(None if watch.is_once else then, firing.now, [told])


def _news(watch: Watch, facts: JsonObject) -> tuple[Watch, str | None]:
    """The watch after a look that found its condition met, and the name of what there is to tell."""
    start, end = (_time(facts.get(key)) for key in ("event_start", "event_end"))
    severity = facts.get("severity")
    is_new = start > watch.event_end + _SAME_EVENT if start and watch.event_end else not watch.is_met
    if is_new:
        return replace(watch, is_met=True, event_end=end, severity=severity), "met"
    seen = replace(watch, is_met=True, event_end=max(filter(None, (end, watch.event_end)), default=None))
    last = watch.severity
    if severity is not None and last is not None and severity >= max(last + _WORSE_BY, last * _WORSE_TIMES):
        return replace(seen, severity=severity), "worse"
    return seen, None


def _facts(answer: Answer) -> JsonObject:
    """What a forecast says of the event. An owner's tool says nothing of the kind, whatever its keys."""
    step = answer.steps[-1] if answer.steps else None
    return step.observation if step and step.tool == WEATHER and isinstance(step.observation, dict) else {}


def _time(written: str | None) -> datetime | None:
    return datetime.fromisoformat(written) if written else None
