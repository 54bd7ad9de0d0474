"""Setting and adjusting a level: brightness, temperature, speed, volume, position, humidity or colour."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from edge_agent.home_assistant.candidates import Aim, Reach
from edge_agent.home_assistant.devices import Device, Facts
from edge_agent.home_assistant.directory import Description
from edge_agent.home_assistant.hub import Hub
from edge_agent.home_assistant.sending import Change, send
from edge_agent.home_assistant.switching import past_the_doors, playing
from edge_agent.home_assistant.targets import Target, find, label
from edge_agent.home_assistant.vocabulary import meanings, words_of
from edge_agent.language.clause import Way
from edge_agent.language.marks import Quantity
from edge_agent.language.names import find_levels
from edge_agent.language.quantities import find_quantities
from edge_agent.language.units import convert
from edge_agent.language.wording import word_number
from edge_agent.types import JsonObject, Result


@dataclass(frozen=True)
class Level:
    domains: tuple[str, ...]
    tool: str
    argument: str
    attribute: str
    """Its name in the live context."""
    step: float
    """For "a bit more"."""


LEVELS = {
    "brightness": Level(("light",), "HassLightSet", "brightness", "brightness_pct", 20),
    "temperature": Level(("climate",), "HassClimateSetTemperature", "temperature", "temperature", 1),
    "speed": Level(("fan",), "HassFanSetSpeed", "percentage", "percentage", 25),
    "volume": Level(("media_player",), "HassSetVolume", "volume_level", "volume_level", 10),
    "position": Level(("cover", "valve"), "HassSetPosition", "position", "current_position", 20),
    "humidity": Level(("humidifier",), "HassHumidifierSetpoint", "humidity", "humidity", 5),
}
LEVEL_OF = {domain: what for what, level in LEVELS.items() for domain in level.domains}
_DEGREES = ("degree", "celsius", "fahrenheit")
_KELVINS = range(1000, 12001)
_HOTTEST_CELSIUS = 45
_MAX_GEAR = 5


def quantity_in(text: str) -> Quantity | None:
    figures = [mark.value for mark in (*find_quantities(text), *find_levels(text))]
    figures += [Quantity(int(level), "percent") for level in meanings(words_of(text), "level")]
    figures += [mark.value for mark in find_quantities(text, loose=True)]
    return next((figure for figure in figures if isinstance(figure, Quantity)), None)


def figure(device: Device, facts: Facts) -> float | None:
    """A device's level now, in the unit that sets it."""
    try:
        if device.domain == "light" and "brightness_pct" not in facts and facts.get("state") == "on":
            return round(float(facts["brightness"]) / 2.55)
        if device.domain in ("light", "fan") and facts.get("state") == "off":
            return 0
        number = float(facts[LEVELS[LEVEL_OF[device.domain]].attribute])
    except (KeyError, ValueError):
        return None
    return round(number * 100) if device.domain == "media_player" else number


def adjust(hub: Hub, aim: Aim, what: str | None = None, value: str = "", way: Way = "to") -> Result:
    told = words_of(value)
    amount = None if any(word.has("slightly", "greatly", "times") for word in told) else quantity_in(value)
    if amount and (amount.unit == "kelvin" or int(amount.number) in _KELVINS):
        return tint(hub, aim, value)
    if not amount and (warmth := _warmth_of_light(hub.directory.describe(aim.target))):
        return tint(hub, aim, warmth)
    target = find(hub, aim, _reach(hub, aim, what, amount))
    if len(levels := {LEVEL_OF[device.domain] for device in target.devices}) > 1:
        raise hub.question("which_one")
    (what,) = levels
    if what == "position" and way != "down":
        target = past_the_doors(hub, target)
    if factors := meanings(told, "times"):
        if what == "temperature":
            raise hub.question("what_temperature", "value")
        return _shift(hub, target, what, lambda now: now * (int(factors[0]) / 100 - 1))
    if way == "to":
        number = _checked(hub, target, what, amount, value, is_step=False)
        return send(hub, target, lambda _: _setting(what, number))
    step = LEVELS[what].step * (2 if any(word.has("greatly") for word in told) else 1)
    if amount and _is_gear(what, amount, value):
        step *= amount.number
    elif amount:
        step = abs(_checked(hub, target, what, amount, value, is_step=True))
    return _step(hub, target, what, step if way == "up" else -step)


def _warmth_of_light(said: Description) -> str:
    """The "warmer" of "make the lamp warmer", which is a shade of white."""
    is_light = (said.kind or said.names_more) and {device.domain for device in said.devices} == {"light"}
    return next((said.text[w.start : w.end] for w in said.words if is_light and w.has("warmth")), "")


def _reach(hub: Hub, aim: Aim, what: str | None, amount: Quantity | None) -> Reach:
    """A level that the words name is binding. The reader's guess only decides what a bare room means."""
    said = hub.directory.describe(aim.target)
    named = meanings(said.words, "what")
    if amount and amount.unit in _DEGREES:
        named = ["temperature"]
    if named:
        what = what if what in named else named[0]
    elif not what and amount and not amount.unit and not said.kind:
        rooms = said.areas or ({hub.home.room} if said.has("here") else ())
        is_heated = any(d.domain == "climate" and (said.floor or d.area in rooms) for d in said.devices)
        what = "temperature" if is_heated else None
    if not what and not amount and said.is_empty:
        what = "volume"  # "Turn it up", with nothing said before.
    usual = LEVELS[what or "brightness"].domains
    is_sound = what == "volume" or said.kind in ("music", "sound", "player")
    return Reach(
        usual if named else tuple(LEVEL_OF), usual, playing if is_sound else None, needs_words=not what
    )


def _checked(
    hub: Hub, target: Target, what: str, amount: Quantity | None, said: str, *, is_step: bool
) -> float:
    if what == "temperature":
        if not amount or amount.unit not in (None, *_DEGREES):
            raise hub.question("what_temperature", "value")
        return _in_the_homes_degrees(hub, target, amount, is_step=is_step)
    if not amount:
        raise hub.question("how_much", "value")
    if amount.unit not in (None, "percent") or not 0 <= amount.number <= 100 or _is_gear(what, amount, said):
        raise hub.question("what_percent", "value")
    if amount.unit is None and 0 < amount.number < 1:
        return round(amount.number * 100)
    is_lowest = amount.number == 0 and not find_quantities(said) and what in ("brightness", "speed")
    return 1 if is_lowest else round(amount.number)


def _is_gear(what: str, amount: Quantity, said: str) -> bool:
    """As in "speed three". Home Assistant does not say how many a device has."""
    is_counted = what == "speed" or any(word.has("gear") for word in words_of(said))
    return is_counted and amount.unit is None and 1 <= amount.number <= _MAX_GEAR


def _in_the_homes_degrees(hub: Hub, target: Target, amount: Quantity, *, is_step: bool) -> float:
    """The live context names no unit for a thermostat, but no room is at 45 °C or under 45 °F."""
    if amount.unit in (None, "degree") or not hub.offers("GetLiveContext"):
        return amount.number
    hub.look(target.devices)
    device = target.devices[0]
    if (now := figure(device, hub.facts(device))) is None:
        return amount.number
    unit = "fahrenheit" if now > _HOTTEST_CELSIUS else "celsius"
    if amount.unit == unit:
        return amount.number
    return round(2 * (convert(amount.number, str(amount.unit), unit, step=is_step) or 0)) / 2


def _step(hub: Hub, target: Target, what: str, step: float) -> Result:
    if what == "volume" and hub.offers("HassSetVolumeRelative"):
        change = Change("HassSetVolumeRelative", "up" if step > 0 else "down", {"volume_step": round(step)})
        return send(hub, target, lambda _: change)
    return _shift(hub, target, what, lambda _: step)


def _shift(hub: Hub, target: Target, what: str, step_from: Callable[[float], float]) -> Result:
    if target.floor and len(target.devices) > 1:
        raise hub.question("no_step_on_floor")
    hub.look(target.devices)
    figures = {d: now for d in target.devices if (now := figure(d, hub.facts(d))) is not None}
    if not figures:
        raise hub.refusal("no_figure", "no_data", thing=label(hub, target.devices[0], target.said))
    if what in ("brightness", "speed"):  # Those that are off stay off, unless all are and more is wanted.
        figures = {device: now for device, now in figures.items() if now} or figures
        if step_from(0) <= 0 and not any(figures.values()):
            raise hub.refusal("is_off", "answered", thing=label(hub, target.devices[0], target.said))
    target = replace(target, devices=tuple(figures))
    changes = {device: _setting(what, _stepped(what, now, step_from(now))) for device, now in figures.items()}
    return send(hub, target, changes.__getitem__)


def _stepped(what: str, now: float, step: float) -> float:
    if what == "temperature":
        return round(now + step, 1)
    lowest = max(1, now // 2) if what in ("brightness", "speed") and now + step <= 0 else 0
    return round(min(100, max(lowest, now + step)))


def _setting(what: str, number: float) -> Change:
    level, number = LEVELS[what], int(number) if number == int(number) else number
    value = word_number(number) + ("°" if what == "temperature" else "%")
    return Change(level.tool, "volume" if what == "volume" else "set", {level.argument: number}, value)


def tint(hub: Hub, aim: Aim, colour: str) -> Result:
    target = find(hub, aim, Reach(("light",), ("light",)))
    found, amount = words_of(colour), quantity_in(colour)
    name = next(iter(meanings(found, "colour")), "")
    if not name and amount and int(amount.number) in _KELVINS:
        name = str(int(amount.number))
    if not name and (ways := meanings(found, "warmth")):
        name = ways[0]
    if not name:
        raise hub.question("what_colour", "colour")
    args: JsonObject = {"temperature": int(name)} if name.isdigit() else {"color": name}
    if amount and amount.unit == "percent" and 0 < amount.number <= 100:
        args["brightness"] = round(amount.number)
    return send(hub, target, lambda _: Change("HassLightSet", "set", args, colour))
