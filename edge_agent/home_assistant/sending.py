"""Sending a change to the chosen devices, and saying how it went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from edge_agent.home_assistant.candidates import Aim
from edge_agent.home_assistant.devices import Device
from edge_agent.home_assistant.hub import Hub, HubReply, Stopped
from edge_agent.home_assistant.targets import Target, label, things
from edge_agent.home_assistant.vocabulary import floor_names
from edge_agent.language.wording import join_sentences, word_list
from edge_agent.types import Call, JsonObject, Result

_MAX_NAMED = 3
_WITH_DOMAIN = frozenset({"HassTurnOn", "HassTurnOff", "HassSetPosition", "HassStopMoving"})
"""The other tools serve one domain, and some refuse the argument."""
_WHILE_PLAYING = frozenset({"HassMediaPause", "HassMediaNext", "HassMediaPrevious"})
"""These know only the players that are playing, and find no match for any other."""
_BY_NAME = frozenset({"HassClimateSetTemperature", "HassHumidifierSetpoint"})


class NoSuchFloor(Stopped):
    pass


@dataclass(frozen=True)
class Change:
    tool: str
    done: str
    """The key of the sentence that reports it."""
    args: JsonObject = field(default_factory=dict, hash=False)
    value: str = ""


def on_floor_or_by_name(aim: Aim, act: Callable[[Aim], Result]) -> Result:
    """In a home without floors, "upstairs" may still be in the names of rooms and devices."""
    try:
        return act(aim)
    except NoSuchFloor as first:
        try:
            return act(replace(aim, floors=False))
        except Stopped:
            raise first from None


def send(hub: Hub, target: Target, change_for: Callable[[Device], Change]) -> Result:
    groups: dict[tuple[Change, str], list[Device]] = {}
    for device in target.devices:
        groups.setdefault((change_for(device), device.domain), []).append(device)
    parts = [
        (change, devices, Call(change.tool, address | change.args))
        for (change, _), group in groups.items()
        for devices, address in _addresses(hub, target, change.tool, group)
    ]
    outcomes = _run(hub, target, [call for _, _, call in parts])
    done: dict[Change, list[Device]] = {}
    failed: dict[str, list[Device]] = {}
    for (change, devices, _), outcome in zip(parts, outcomes, strict=True):
        reached = _among(devices, outcome.targets("success")) or devices
        broken = devices if outcome.fault else _among(devices, outcome.targets("failed"))
        if outcome.targets("failed") and not broken:
            broken = devices
        if worked := [device for device in reached if device not in broken]:
            done.setdefault(change, []).extend(worked)
        if broken:
            is_silent = change.tool in _WHILE_PLAYING and outcome.fault == "absent"
            failed.setdefault("state" if is_silent else outcome.fault or "other", []).extend(broken)
    return _report(hub, target, done, failed)


def naming(hub: Hub, target: Target, devices: Sequence[Device]) -> str:
    if len(devices) <= _MAX_NAMED:
        return word_list([label(hub, device, target.said) for device in devices], hub.language)
    areas = {device.area for device in devices}
    if len(areas) == 1 and all(areas):
        return hub.say("group_in", things=things(hub, devices), area=areas.pop())
    return hub.say("count", count=len(devices), things=things(hub, devices))


def address(hub: Hub, device: Device) -> JsonObject:
    """Home Assistant knows no device by anything but a name, and a shared one needs the area."""
    unique = (name for name in device.names if not hub.directory.is_shared(name, device.domain))
    if name := next((name for name in unique if name != "all"), None):
        return {"name": name}
    if not device.area or device.names == ("all",):  # To Home Assistant, "all" is every device.
        raise hub.refusal("failed.several", thing=device.names[0])
    return {"name": device.names[0], "area": device.area}


def _addresses(
    hub: Hub, target: Target, tool: str, devices: list[Device]
) -> list[tuple[list[Device], JsonObject]]:
    """One call for a whole floor or room where that reaches just these devices, else one for each."""
    domain = devices[0].domain
    if domain == "script":
        return [([device], {}) for device in devices]
    scope = {"domain": [domain]} if tool in _WITH_DOMAIN else {}
    of_domain = hub.directory.by_domain[domain]
    if target.floor and not target.said.own_keys and of_domain == set(devices):
        return [(devices, scope)]
    by_area: dict[str, list[Device]] = {}
    for device in devices:
        by_area.setdefault(device.area, []).append(device)
    found: list[tuple[list[Device], JsonObject]] = []
    for area, inside in by_area.items():
        is_whole = area and len(inside) > 1 and of_domain & hub.directory.by_area[area] == set(inside)
        if is_whole and tool not in _BY_NAME:
            found.append((inside, {"area": area} | scope))
        else:
            found += (([device], address(hub, device) | scope) for device in inside)
    return found


def _run(hub: Hub, target: Target, calls: list[Call]) -> list[HubReply]:
    if not target.said.floor:
        return hub.run(calls)
    known = floor_names(target.said.floor.meanings("floor")[0], hub.language)
    for floor in dict.fromkeys((target.floor.lower(), *known)):
        outcomes = hub.run([Call(call.tool, call.args | {"floor": floor}) for call in calls])
        if not any(outcome.fault == "no_floor" for outcome in outcomes):
            return outcomes
    raise NoSuchFloor(hub.question("no_floor", words=target.floor).result)


def _among(devices: list[Device], names: list[str]) -> list[Device]:
    return [device for device in devices if not set(device.names).isdisjoint(names)]


def _report(
    hub: Hub, target: Target, done: dict[Change, list[Device]], failed: dict[str, list[Device]]
) -> Result:
    def thing(devices: list[Device]) -> str:
        if target.floor and len(devices) > 1:
            return hub.say("group_on", things=things(hub, devices), floor=target.floor)
        return naming(hub, target, devices)

    if done and len(target.devices) > 1:  # Not faults: a group includes those that the order is not for.
        failed = {fault: d for fault, d in failed.items() if fault not in ("elsewhere", "state")}
    sentences = [hub.say(f"done.{c.done}", thing=thing(d), value=c.value) for c, d in done.items()]
    for fault, devices in failed.items():
        sentences.append(
            hub.say(f"failed.{'absent' if fault == 'elsewhere' else fault}", thing=thing(devices))
        )
    data = {
        "changed": [device.names[0] for devices in done.values() for device in devices],
        "failed": [device.names[0] for devices in failed.values() for device in devices],
    }
    return Result(data, join_sentences(sentences, hub.language), "answered" if done else "declined")
