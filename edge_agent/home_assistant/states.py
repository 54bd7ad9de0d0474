"""Answering a question about devices and sensors from the live context."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from edge_agent.home_assistant.candidates import Aim, Reach
from edge_agent.home_assistant.devices import Device, Facts
from edge_agent.home_assistant.hub import Hub
from edge_agent.home_assistant.levels import LEVEL_OF, LEVELS, figure
from edge_agent.home_assistant.targets import MAX_OPTIONS, Target, find, label, things, which
from edge_agent.home_assistant.vocabulary import Word, meanings, words_of
from edge_agent.language import words
from edge_agent.language.text import as_words, shorten
from edge_agent.language.wording import join_sentences, word_list, word_number
from edge_agent.types import Result

_MAX_NAMED, _MAX_STATE_CHARS = 8, 100
_BINARY = {
    **dict.fromkeys(("door", "garage_door", "window", "opening"), ("open", "closed")),
    **dict.fromkeys(("motion", "occupancy", "presence", "smoke", "gas", "problem"), ("detected", "clear")),
    "lock": ("unlocked", "locked"),
    "moisture": ("wet", "dry"),
}
_UNKNOWN = ("", "unknown", "unavailable")
_OFF = frozenset({"off", "closed", "docked", "standby", "clear"})
_TRUE_AND_FALSE = {
    "open": ("open opening closing", "closed"),
    "closed": ("closed", "open opening closing"),
    "locked": ("locked", "unlocked unlocking locking open jammed"),
    "unlocked": ("unlocked open", "locked"),
    "playing": ("playing", "paused idle off standby"),
    "paused": ("paused", "playing idle off standby"),
    "docked": ("docked", "cleaning mowing returning idle paused error"),
    "cleaning": ("cleaning", "docked returning idle paused error"),
    "detected": ("detected wet on", "clear dry off"),
    "clear": ("clear dry off", "detected wet on"),
}
_PAIRS = {"on": "off", "open": "closed", "locked": "unlocked", "detected": "clear", "home": "not_home"}
_OPPOSITES = _PAIRS | {other: one for one, other in _PAIRS.items()}
_LISTING = ("ask.which", "ask.count", "ask.what")
_DOMAINS_OF = {
    "open": ("cover", "valve", "binary_sensor"),
    "closed": ("cover", "valve", "binary_sensor"),
    "locked": ("lock",),
    "unlocked": ("lock",),
    "playing": ("media_player",),
    "home": ("person",),
    "not_home": ("person",),
}
_MEASURING = {
    "temperature": ("sensor", "climate", "water_heater", "weather"),
    "humidity": ("sensor", "humidifier", "weather"),
}


def answer(hub: Hub, aim: Aim, what: str | None = None, asked: str = "") -> Result:
    """`asked` is the question without its target, and tells which state it is about."""
    question, named = words_of(asked), hub.directory.describe(aim.target)
    said, is_setting = named.words, any(word.has("setting") for word in question)
    wanted, is_denied = _states_asked(question)
    if wanted and not is_setting and not any(word.has("ask.what") for word in question):
        what = None  # "Which blinds are open?" asks for no position, whatever the reader guessed.
    what = next(iter(meanings([*question, *said], "what")), what)
    if is_setting and what not in LEVELS and not named.is_empty:
        what = min((LEVEL_OF[d.domain] for d in named.devices if d.domain in LEVEL_OF), default=None)
    if what and what in LEVELS:
        domains = LEVELS[what].domains if is_setting else _MEASURING.get(what, LEVELS[what].domains)
        if not named.devices or any(device.domain in domains for device in named.devices):
            return _level(hub, aim, what, domains, is_setting=is_setting)
        if not named.names_more and not named.kind:
            raise hub.refusal("answer.no_sensor", "no_data")
    is_broad = any(word.has("ask.which", "ask.count", "any") for word in (*question, *said))
    if {"open", "closed"} & set(wanted) and named.has("way_in") and not (named.kind or named.names_more):
        door = f"{aim.target} {hub.say('door')}"
        aim = replace(aim, target=door) if hub.directory.describe(door).devices and not is_broad else aim
    usual = _DOMAINS_OF.get(wanted[0], ("light",)) if wanted else ("sensor",)
    if is_broad and not any(word.has("here") for word in said):
        aim = replace(aim, near="", target=f"{aim.target} {hub.say('everywhere')}")
    reach = Reach(tuple(hub.directory.by_domain), usual, takes_all=True)
    target = find(hub, aim, reach)
    devices = [device for device in target.devices if device.domain in usual] or list(target.devices)
    hub.look(devices)
    if len(devices) > MAX_OPTIONS and not wanted:
        raise which(hub, devices)
    result = (
        _of_several(hub, target, devices, wanted, question)
        if devices[1:]
        else _of_one(hub, target, devices[0], wanted)
    )
    if is_denied or any(word.has(*_LISTING) for word in question[:1]):
        result = replace(result, verdict=None)
    return _finished(hub, target, result)


def _states_asked(question: Sequence[Word]) -> tuple[list[str], bool]:
    """And whether they were said with a "not", after which a yes or a no could mean either."""
    told = [word for word in question if word.has("is", "not")]
    # One that is said on both sides of its "not" asks plainly: 开没开.
    is_denied = any(word.has("is") for word in told[1:]) and told[0].has("not")
    states = meanings(question, "is")
    return [_OPPOSITES.get(state, state) for state in states] if is_denied else states, is_denied


def _state(device: Device, facts: Facts) -> str:
    state = facts.get("state", "")
    if device.domain == "binary_sensor" and state in ("on", "off"):
        return _BINARY.get(facts.get("device_class", ""), ("on", "off"))[state == "off"]
    return state


def _holds(device: Device, facts: Facts, wanted: Sequence[str]) -> bool | None:
    """None where the state does not settle it, or the question offers both: "open or shut"."""
    state, verdicts = _state(device, facts), set()
    for name in wanted if state not in _UNKNOWN else ():
        if name in ("on", "off") and device.domain not in ("sensor", "lock", "person"):
            verdicts.add((state in _OFF) == (name == "off"))
        elif name in ("home", "not_home") and device.domain in ("person", "device_tracker"):
            verdicts.add((state == "home") == (name == "home"))
        elif name in _TRUE_AND_FALSE and state in " ".join(_TRUE_AND_FALSE[name]).split():
            verdicts.add(state in _TRUE_AND_FALSE[name][0].split())
    return verdicts.pop() if len(verdicts) == 1 else None


def _state_words(hub: Hub, device: Device, facts: Facts) -> str:
    state = _state(device, facts) or "unknown"
    if state not in _UNKNOWN and (unit := facts.get("unit_of_measurement")):
        return shorten(state + ("" if unit == "%" else " ") + unit, _MAX_STATE_CHARS)
    known = words(hub.language, "home_replies")["states"]
    return str(
        known.get(state)
        or shorten(as_words(state) if state.isidentifier() and state.islower() else state, _MAX_STATE_CHARS)
    )


def _fact(hub: Hub, target: Target, device: Device) -> str:
    facts, thing = hub.facts(device), label(hub, device, target.said)
    if facts.get("state") == "playing" and (title := facts.get("media_title")):
        artist = facts.get("media_artist")
        return hub.say(
            "answer.playing",
            thing=thing,
            title=hub.say("answer.by", title=title, artist=artist) if artist else title,
        )
    is_plural = any(word.is_plural for word in words_of(thing)[-1:])
    key = "answer.figure" if device.domain == "sensor" else "answer.are" if is_plural else "answer.is"
    return hub.say(key, thing=thing, state=_state_words(hub, device, facts))


def _of_one(hub: Hub, target: Target, device: Device, wanted: Sequence[str]) -> Result:
    facts = hub.facts(device)
    state, verdict = _state(device, facts), _holds(device, facts, wanted)
    text = _fact(hub, target, device)
    return Result(_as_data(state), text, "no_data" if state in _UNKNOWN else "answered", verdict)


def _of_several(
    hub: Hub, target: Target, devices: list[Device], wanted: Sequence[str], question: Sequence[Word]
) -> Result:
    held = {device: _holds(device, hub.facts(device), wanted) for device in devices}
    yes, no = ([device for device in devices if held[device] is value] for value in (True, False))
    if not yes and not no:
        facts = [_fact(hub, target, device) for device in devices[:MAX_OPTIONS]]
        return Result(None, join_sentences(facts, hub.language))
    is_about_any = any(word.has("any") for word in (*question, *target.said.words))
    is_listing = any(word.has(*_LISTING) for word in question)
    is_about_all = not (is_about_any or is_listing)
    unsure = [device for device in devices if hub.facts(device).get("state", "") in _UNKNOWN]
    verdict: bool | None = not no if is_about_all else bool(yes)
    if is_listing or (unsure and verdict == is_about_all):
        verdict = None
    shown = no if verdict is False and is_about_all else yes
    says_all = any(word.has("all", "every", "everywhere") for word in (*question, *target.said.words))
    if is_about_all and yes and no and not says_all:
        verdict, shown = None, yes + no  # "Are the lights on?" has no yes or no when some are.
    if not shown:
        state = words(hub.language, "home_replies")["states"].get(wanted[0], wanted[0])
        facts = [hub.say("answer.none_is", things=things(hub, devices), state=state)]
    else:
        facts = [_listing(hub, target, shown)]
    if any(word.has("ask.count") for word in question) and shown:
        facts[0] = hub.say("answer.count", count=len(shown), fact=facts[0])
    facts += [_listing(hub, target, unsure)] if unsure else []
    return Result({"count": len(yes)}, join_sentences(facts, hub.language), verdict=verdict)


def _listing(hub: Hub, target: Target, devices: list[Device]) -> str:
    by_state: dict[str, list[Device]] = {}
    for device in devices:
        by_state.setdefault(_state_words(hub, device, hub.facts(device)), []).append(device)
    sentences = []
    for state, alike in by_state.items():
        names = [label(hub, device, target.said) for device in alike]
        more = [hub.say("more", count=len(names) - _MAX_NAMED)] if names[_MAX_NAMED:] else []
        thing = word_list(names[:_MAX_NAMED] + more, hub.language)
        sentences.append(
            hub.say("answer.are", thing=thing, state=state) if alike[1:] else _fact(hub, target, alike[0])
        )
    return join_sentences(sentences, hub.language)


def _level(hub: Hub, aim: Aim, what: str, domains: tuple[str, ...], *, is_setting: bool) -> Result:
    narrow = partial(_measuring, what=what, is_setting=is_setting)
    target = find(hub, aim, Reach(domains, domains, narrow, takes_all=True))
    hub.look(target.devices)
    figures = {d: found for d in target.devices if (found := _measure(d, hub.facts(d), what, is_setting))}
    if not figures and len(target.devices) == 1 and hub.facts(target.devices[0]).get("state", "") in _UNKNOWN:
        return _of_one(hub, target, target.devices[0], ())
    if not figures:
        raise hub.refusal("answer.no_sensor", "no_data")
    if len(figures) > MAX_OPTIONS:
        raise which(hub, list(figures))
    key = "answer.setpoint" if is_setting and what in _MEASURING else f"answer.{what}"
    facts = [
        hub.say(key, thing=label(hub, d, target.said), value=n + unit) for d, (n, unit) in figures.items()
    ]
    data = [_as_data(number) for number, _ in figures.values()]
    return _finished(hub, target, Result(data if data[1:] else data[0], join_sentences(facts, hub.language)))


def _measuring(hub: Hub, pool: list[Device], what: str, is_setting: bool) -> list[Device]:
    hub.look(pool)
    return [device for device in pool if _measure(device, hub.facts(device), what, is_setting)]


def _measure(device: Device, facts: Facts, what: str, is_setting: bool) -> tuple[str, str] | None:
    """A figure as it was written, and its unit."""
    if device.domain == "sensor":
        unit = facts.get("unit_of_measurement", "")
        is_named = any(what in meanings(words_of(name), "what") for name in device.names)
        fits = (
            facts["device_class"] == what
            if "device_class" in facts
            else is_named or ("°" in unit and what == "temperature")
        )
        is_known = facts.get("state", "") not in _UNKNOWN
        return (facts["state"], unit if unit in ("%", "") else f" {unit}") if fits and is_known else None
    unit = "°" if what == "temperature" else "%"
    number: str | float | None
    if what in _MEASURING and not is_setting:
        number = _as_data(facts.get(what if device.domain == "weather" else f"current_{what}", ""))
    else:
        number = figure(device, facts) if LEVEL_OF.get(device.domain) == what else None
    return (word_number(number), unit) if isinstance(number, int | float) else None


def _as_data(state: str) -> str | float:
    try:
        return float(state) if state[-1:].isdigit() else state
    except ValueError:
        return state


def _finished(hub: Hub, target: Target, result: Result) -> Result:
    text, verdict = str(result.text), result.verdict
    if target.floor and not target.said.own_keys:
        text, verdict = join_sentences([text, hub.say("no_floors")], hub.language), None
    if verdict is not None:
        text = hub.say("answer.yes" if verdict else "answer.no", fact=text)
    return replace(result, text=text[:1].upper() + text[1:], verdict=verdict)
