"""On and off, open and shut, lock and unlock: Home Assistant has two tools for all six."""

from dataclasses import replace

from edge_agent.home_assistant.candidates import Aim, Reach
from edge_agent.home_assistant.devices import ROBOTS, Device
from edge_agent.home_assistant.hub import Hub
from edge_agent.home_assistant.sending import Change, send
from edge_agent.home_assistant.targets import Target, find, label, which
from edge_agent.types import Call, Result

POWERED = (
    *("light", "switch", "fan", "climate", "media_player", "humidifier", "input_boolean", "siren"),
    *("water_heater", "remote", "automation", "group"),
)
_STARTED = ("scene", "script", "button", "input_button")
_OPENED = ("cover", "valve")
_ROBOT_TOOLS = {
    ("vacuum", True): Change("HassVacuumStart", "run"),
    ("vacuum", False): Change("HassVacuumReturnToBase", "dock"),
    ("lawn_mower", True): Change("HassLawnMowerStartMowing", "run"),
    ("lawn_mower", False): Change("HassLawnMowerDock", "dock"),
}


def playing(hub: Hub, pool: list[Device]) -> list[Device]:
    return in_state(hub, pool, "playing")


def in_state(hub: Hub, pool: list[Device], *states: str) -> list[Device]:
    if not hub.offers("GetLiveContext"):
        return pool
    hub.look(pool)
    return [device for device in pool if hub.facts(device).get("state") in states]


def _moving(hub: Hub, pool: list[Device]) -> list[Device]:
    return in_state(hub, pool, "playing", "opening", "closing", "cleaning", "mowing")


REACHES = {
    "on": Reach((*POWERED, *_STARTED, *_OPENED, *ROBOTS), ("light",), needs_words=True),
    "off": Reach((*POWERED, *_OPENED, *ROBOTS), ("light",), needs_words=True),
    "open": Reach((*_OPENED, *POWERED, *_STARTED, *ROBOTS), _OPENED, needs_words=True),
    "close": Reach((*_OPENED, *POWERED, *ROBOTS), _OPENED, needs_words=True),
    "stop": Reach((*_OPENED, *POWERED, *ROBOTS), ("cover", "media_player", *ROBOTS), _moving, roams=True),
    "lock": Reach(("lock",), ("lock",)),
    "unlock": Reach(("lock",), ("lock",)),
}
_ON_A_LOCK = {"on": "lock", "close": "lock", "open": "unlock"}


def switch(hub: Hub, aim: Aim, verb: str) -> Result:
    verb, target = aimed(hub, aim, verb)
    return send(hub, target, lambda device: _change(device, verb, target))


def aimed(hub: Hub, aim: Aim, verb: str) -> tuple[str, Target]:
    """The verb as it applies to the devices, and the devices."""
    said = hub.directory.describe(aim.target)
    reach = REACHES[verb]
    if said.kind == "lock" and verb in _ON_A_LOCK and all(d.domain != "switch" for d in said.devices):
        verb = _ON_A_LOCK["open" if aim.says_open else verb]
        reach = REACHES[verb]
    elif said.kind == "everything" and verb == "lock":
        place = (said.text[word.start : word.end] for word in said.words if not word.has("kind.everything"))
        aim = replace(aim, target=" ".join((hub.say("every_lock"), *place)))
    elif said.has("what.volume") and not said.kind:
        reach = replace(reach, usual=("media_player",), narrow=playing, needs_words=False)
    elif said.kind in ("music", "sound") and verb != "on":
        reach = replace(reach, narrow=playing, roams=True)
    elif said.has("what.temperature") and not said.kind:
        reach = replace(reach, usual=("climate",))
    elif verb in ("open", "close") and said.areas and not said.kind:
        reach = replace(reach, usual=("cover",))
    target = find(hub, aim, reach)
    if verb == "unlock" and not target.is_named:
        raise which(hub, target.devices)
    if verb in ("on", "open"):
        target = past_the_doors(hub, target)
    if verb == "on" and not (aim.choice or aim.says_open) and (doors := _ways_in(hub, target)):
        raise hub.question("shall_open", thing=label(hub, doors[0], target.said))
    return verb, target


def past_the_doors(hub: Hub, target: Target) -> Target:
    """What may be opened: a door or a gate only if it was named, and never as one of a group."""
    if target.is_named and target.said.names_more:
        return target
    doors = _ways_in(hub, target)
    others = tuple(device for device in target.devices if device not in doors)
    if others:
        return replace(target, devices=others)
    door, said = target.devices[0], target.said
    if not target.is_named or not (
        said.kind or said.is_empty or any(said.own_keys <= k for k in door.name_keys)
    ):
        raise which(hub, target.devices)
    return target


def _ways_in(hub: Hub, target: Target) -> list[Device]:
    untold = [device for device in target.devices if device.domain == "cover" and not device.named_kinds]
    if hub.offers("GetLiveContext"):
        hub.look(untold)
    return [device for device in target.devices if device.is_way_in(hub.facts(device))]


def _change(device: Device, verb: str, target: Target) -> Change:
    is_on = verb in ("on", "open", "lock")
    if device.domain == "script":
        return Change(f"script {device.names[0]}", "run")
    if device.domain in ROBOTS:
        return _ROBOT_TOOLS[device.domain, is_on]
    is_sound = target.said.has("what.volume") or any(w.has("kind.sound") for w in target.said.words[-1:])
    if device.domain == "media_player" and is_sound:
        return Change("HassMediaPlayerUnmute", "unmute") if is_on else Change("HassMediaPlayerMute", "mute")
    if device.domain == "media_player" and (verb == "stop" or target.said.kind == "music"):
        return Change("HassMediaUnpause", "resume") if is_on else Change("HassMediaPause", "pause")
    if device.domain == "cover" and verb == "stop":
        return Change("HassStopMoving", "stop")
    if device.domain in _OPENED:
        done = "open" if is_on else "close"
    elif device.domain in _STARTED:
        done = "run"
    else:
        done = verb if device.domain == "lock" else "on" if is_on else "off"
    return Change("HassTurnOn" if is_on else "HassTurnOff", done)


def drive(hub: Hub, aim: Aim, job: str) -> Result:
    """Start a vacuum or a mower, or send it home. A room is where to clean, not where it stands."""
    said = hub.directory.describe(f"{aim.target} {aim.choice}", floors=False)
    reach = Reach(ROBOTS, ("vacuum",) if hub.directory.of_domains(["vacuum"]) else ROBOTS)
    is_robots_own = said.own_keys and any(
        d.domain in ROBOTS and any(said.own_keys <= k for k in d.name_keys) for d in said.devices
    )
    if job == "dock" or is_robots_own or not (said.areas or said.has("here")):
        target = find(hub, aim, reach)
        return send(hub, target, lambda device: _ROBOT_TOOLS[device.domain, job == "clean"])
    areas = said.areas or {hub.home.room} - {""}
    if len(areas) != 1:
        raise hub.question("which_room")
    (area,) = areas
    rest = " ".join(said.text[w.start : w.end] for w in said.words if said.names_more and not w.has("area"))
    robots = find(
        hub, Aim(rest, near=area, floors=False), replace(reach, domains=("vacuum",), takes_all=True)
    )
    if hub.offers("HassVacuumCleanArea"):
        named = {"name": robots.devices[0].names[0]} if rest else {}
        (outcome,) = hub.run([Call("HassVacuumCleanArea", {"area": area} | named)])
        if not outcome.fault:
            return Result({"cleaning": area}, hub.say("done.clean_area", thing=area))
        if outcome.fault != "feature":
            raise hub.refusal("failed.other", thing=label(hub, robots.devices[0]))
    # It knows no rooms. Starting it is still what was asked, and the reply names no room.
    if len(robots.devices) > 1:
        raise which(hub, robots.devices)
    return send(hub, robots, lambda device: _ROBOT_TOOLS[device.domain, True])
