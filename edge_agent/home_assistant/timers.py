"""A voice satellite's own timers, which ring in its room, and orders that Home Assistant holds for later."""

from datetime import datetime, timedelta

from edge_agent.home_assistant.candidates import Aim
from edge_agent.home_assistant.hub import Hub, dig, objects
from edge_agent.home_assistant.sending import naming
from edge_agent.home_assistant.switching import aimed
from edge_agent.home_assistant.targets import standing_name
from edge_agent.home_assistant.vocabulary import AREA, words_of
from edge_agent.language.marking import mark
from edge_agent.language.marks import Duration, Moment
from edge_agent.language.wording import join_sentences, word_duration
from edge_agent.types import Call, JsonObject, Result

_EDITS = {
    "pause": "HassPauseTimer",
    "resume": "HassUnpauseTimer",
    "extend": "HassIncreaseTimer",
    "shorten": "HassDecreaseTimer",
}
_NO_NAME = ("timer", "filler", "determiner", "within", "all", "pronoun", "pause")


def _length_in(text: str, now: datetime) -> tuple[timedelta, str]:
    """The first length of time in a text, or zero, and the rest of the text."""
    for found in mark(text, now):
        rest = f"{text[: found.start]} {text[found.end :]}"
        if isinstance(found.value, Duration):
            return found.value.length, rest
        if isinstance(found.value, Moment) and found.value.clock and not found.value.is_ambiguous:
            return found.value.at - now, rest
    return timedelta(), text


def start(hub: Hub, label: str = "", length: str = "") -> Result:
    if (span := _length_in(length, hub.now)[0]) < timedelta(seconds=1):
        raise hub.question("how_long", "length")
    call = Call("HassStartTimer", _parts(span) | ({"name": label} if label else {}))
    return _send(hub, call, "timer", span)


def change(hub: Hub, edit: str, what: str = "", amount: str = "") -> Result:
    span = _length_in(amount, hub.now)[0] if edit in ("extend", "shorten") else None
    if span is not None and span < timedelta(seconds=1):
        raise hub.question("by_how_long", "amount")
    args = _which(hub, what) | (_parts(span) if span else {})
    return _send(hub, Call(_EDITS[edit], args), f"timer_{edit}", span)


def cancel(hub: Hub, what: str = "") -> Result:
    which = _which(hub, what)
    is_all = any(word.has("all") or (word.has("timer.timer") and word.is_plural) for word in words_of(what))
    if is_all and which.keys() <= {"area"}:
        return _send(hub, Call("HassCancelAllTimers", which), "timer_cancel_all")
    return _send(hub, Call("HassCancelTimer", which), "timer_cancel")


def status(hub: Hub, what: str = "") -> Result:
    (data,) = hub.read(Call("HassTimerStatus", _which(hub, what)))
    timers = objects(dig(data, "speech_slots", "timers"))
    sentences = []
    for timer in timers:
        whole = timedelta(
            **{unit: _count(timer, f"start_{unit}") for unit in ("hours", "minutes", "seconds")}
        )
        left = timedelta(seconds=_count(timer, "total_seconds_left"))
        sentences.append(
            hub.say(
                "answer.timer" if timer.get("is_active") else "answer.timer_paused",
                name=timer.get("name") or word_duration(whole, hub.language),
                value=word_duration(left, hub.language),
            )
        )
    return Result(timers, join_sentences(sentences, hub.language) or hub.say("answer.no_timers"))


def switch_later(hub: Hub, aim: Aim, verb: str, delay: timedelta) -> Result:
    """The order comes back in a conversation of its own, so it must name its devices in full."""
    verb, target = aimed(hub, aim, verb)
    names = [standing_name(hub, device, target.said) for device in target.devices]
    commands = [hub.say(f"command.{verb}", thing=name) for name in ([hub.subject] if target.floor else names)]
    calls = [Call("schedule_command", {"command": command} | _parts(delay)) for command in commands]
    if (target.floor and not hub.subject) or any(outcome.fault for outcome in hub.run(calls)):
        raise hub.refusal("failed.plain")
    order = hub.say(
        f"command.{verb}", thing=hub.subject if target.floor else naming(hub, target, target.devices)
    )
    return Result(
        {"later": commands},
        hub.say("later", length=word_duration(_rounded(delay), hub.language), command=order),
    )


def _rounded(delay: timedelta) -> timedelta:
    return delay if delay < timedelta(hours=1) else timedelta(minutes=round(delay.total_seconds() / 60))


def _which(hub: Hub, what: str) -> JsonObject:
    span, rest = _length_in(what, hub.now)
    args = {f"start_{unit}": count for unit, count in _parts(span).items()}
    found = [word for word in words_of(rest, hub.directory.names) if not word.has(*_NO_NAME)]
    if found:
        args[AREA if all(word.has(AREA) for word in found) else "name"] = rest[found[0].start : found[-1].end]
    return args


def _parts(span: timedelta) -> JsonObject:
    minutes, seconds = divmod(round(span.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    return {unit: n for unit, n in (("hours", hours), ("minutes", minutes), ("seconds", seconds)) if n}


def _count(timer: JsonObject, key: str) -> int:
    count = timer.get(key)
    return count if isinstance(count, int) and 0 <= count < 10**7 else 0


def _send(hub: Hub, call: Call, done: str, span: timedelta | None = None) -> Result:
    (outcome,) = hub.run([call])
    if outcome.fault == "several_timers":
        raise hub.question("failed.several_timers", "what")
    if outcome.fault:
        raise hub.refusal("failed.no_timer" if outcome.fault == "no_timer" else "failed.plain")
    return Result(call.args, hub.say(f"done.{done}", value=word_duration(span, hub.language) if span else ""))
