"""Narrowing a home down to the devices that some words and an action fit best."""

from collections.abc import Callable
from dataclasses import dataclass

from edge_agent.home_assistant.devices import KINDS, RELAYS, Device
from edge_agent.home_assistant.directory import Description
from edge_agent.home_assistant.hub import Hub
from edge_agent.home_assistant.vocabulary import meanings, words_of

_LOOSE_FAMILIES = ("lamp", "plug", "shading", "water", "heating", "cooling", "speaker", "tv")
"""A device that says nothing of its kind may be called one of these."""
_CLASSED = frozenset({"cover", "valve", "media_player", "sensor", "binary_sensor"})
"""Domains whose kinds differ by `device_class`, which only the live context gives."""


@dataclass(frozen=True)
class Aim:
    """The request's words for its devices."""

    target: str = ""
    choice: str = ""
    """The reply to a question about `target`."""
    near: str = ""
    """A neighbouring clause's or the last turn's words, which lend a room or a kind that `target` lacks."""
    but: str = ""
    says_open: bool = False
    """The verb was one that both opens and turns on."""
    floors: bool = True


@dataclass(frozen=True)
class Reach:
    """The devices that an action fits."""

    domains: tuple[str, ...]
    usual: tuple[str, ...]
    """Those meant when the words give no kind, and the only ones that a bare room means."""
    narrow: Callable[[Hub, list[Device]], list[Device]] | None = None
    """Tells candidates apart by their state."""
    takes_all: bool = False
    """A question is answered for every candidate, so that nothing needs asking."""
    roams: bool = False
    """If nothing in the speaker's room is in such a state, another room's device is meant."""
    needs_words: bool = False
    """With no words for a device, a guess would be too wide: "turn it off"."""


def candidates(hub: Hub, aim: Aim, reach: Reach) -> tuple[Description, list[Device]]:
    directory, near = hub.directory, hub.directory.describe(aim.near) if aim.near else None
    said = directory.describe(aim.target, floors=aim.floors)
    if said.is_empty and not said.has("here", "everywhere"):
        if near and (meant := candidates(hub, Aim(aim.near, floors=aim.floors), reach))[1]:
            return meant
        if reach.needs_words:
            return (near, []) if near and unfit(near, reach) else (said, [])
    if said.floor and (named := directory.describe(aim.target, floors=False)).devices:
        fitting = [device for device in named.devices if device.domain in reach.domains]
        if fitting and (not named.is_plural or any(_is_spelt(named, device) for device in fitting)):
            said = named
    pool = _fitting(hub, said, near, reach)
    if not pool and not _rival(said, reach):
        loose = directory.describe(aim.target, loosely=True, floors=aim.floors)
        if pool := _fitting(hub, loose, near, reach):
            said = loose
        elif len(only := _without_epithets(hub, said, reach)) == 1:
            pool = only
    return said, sorted(pool, key=directory.order.__getitem__)


def _without_epithets(hub: Hub, said: Description, reach: Reach) -> list[Device]:
    """A room's only light is also its main light and its ceiling light."""
    plain = " ".join(said.text[w.start : w.end] for w in said.words if not w.has("same.ceiling", "same.main"))
    rest = hub.directory.describe(plain)
    if rest.kind != "light" or rest.names_more or not (rest.areas or hub.home.room):
        return []
    lights = (
        d for d in rest.devices if d.domain in reach.domains and d.area in (rest.areas or {hub.home.room})
    )
    return [device for device in lights if "lamp" not in device.named_kinds]


def _fitting(hub: Hub, said: Description, near: Description | None, reach: Reach) -> list[Device]:
    pool = list(said.devices & hub.directory.of_domains(reach.domains))
    if said.areas:
        inside = [d for d in pool if d.area in said.areas or not d.area or exactness(said, d) == 2]
        pool = inside or pool
    if _rival(said, reach):
        pool = [d for d in pool if any(said.own_keys <= keys for keys in d.name_keys) and said.own_keys]
    kind = said.kind
    if not kind and not said.names_more and near and near.kind:
        kind = near.kind if KINDS[near.kind].domains & set(reach.domains) else None
    pool = _of_kind(hub, said, kind, pool) if kind else _of_no_kind(said, pool, reach)
    if reach.narrow and len(pool) > 1 and not said.floor and not any(exactness(said, d) == 2 for d in pool):
        nearby = _nearby(hub, said, near, pool)
        elsewhere = pool if reach.roams and not said.has("here") else []
        if len(nearby) > 1 or elsewhere:
            pool = reach.narrow(hub, nearby) or reach.narrow(hub, elsewhere) or pool
    return _best_named(said, _nearby(hub, said, near, pool))


def _of_no_kind(said: Description, pool: list[Device], reach: Reach) -> list[Device]:
    usual = [device for device in pool if device.domain in reach.usual]
    exact = [device for device in pool if exactness(said, device) == 2]
    if said.names_more:
        return [device for device in exact if device in usual] or exact or usual or pool
    # A room is not the speaker that was named after it, nor the door that leads out of it.
    return [device for device in usual if not device.is_way_in({})] or usual or exact


def _of_kind(hub: Hub, said: Description, name: str, pool: list[Device]) -> list[Device]:
    kind = KINDS[name]
    exact = [device for device in pool if said.kind and exactness(said, device) == 2]
    members = [device for device in pool if device.domain in kind.domains]
    if not kind.family:
        members += [device for device in pool if device.domain in RELAYS and name in device.named_kinds]
        if name == "cover":
            members = [device for device in members if not device.is_way_in({})]
        return list({*members, *exact}) or [d for d in pool if d.domain in RELAYS and said.names_more]
    untold = [device for device in members if device.domain in _CLASSED and not device.named_kinds]
    if untold and not (exact and said.own_keys) and hub.offers("GetLiveContext"):
        hub.look(untold)
    kinds = {device: device.kinds(hub.facts(device)) for device in pool}
    sure = [d for d in pool if name in kinds[d] or d in exact or d.domain == name]
    if name == "door":
        sure += (
            d
            for d in pool
            if d not in sure and ("garage" in kinds[d] or (d.domain == "lock" and not kinds[d]))
        )
    akin = [d for d in pool if any(KINDS[other].family == kind.family for other in kinds[d])]
    if name == "water" or (name == "sprinkler" and said.areas):
        akin += (d for d in members if kinds[d] & {"water", "sprinkler"} and d not in akin)
    is_loose = kind.family in _LOOSE_FAMILIES or (name == "sprinkler" and said.names_more)
    plain = [device for device in members if not kinds[device] and is_loose]
    if name == "garage":  # Any other door would pass for it.
        return sure
    here = [device for device in sure or akin or plain if device.area == hub.home.room]
    if not here and not said.own_keys and not said.is_plural:
        here = [device for device in akin if device.area == hub.home.room]
    return list({*here, *(sure or akin or plain)}) or [
        d for d in pool if d.domain in RELAYS and said.names_more
    ]


def _nearby(hub: Hub, said: Description, near: Description | None, pool: list[Device]) -> list[Device]:
    """Where the words give no place, or a part of several rooms' names, the nearest room is meant."""
    is_whole_home = said.has("everywhere") or (said.has("all") and not said.has("here", "together"))
    if said.floor or is_whole_home or len(said.areas) == 1 or said.is_several_rooms:
        return pool
    if said.names_more and len(exact := [d for d in pool if exactness(said, d) == 2]) == 1:
        return exact
    rooms = [] if said.has("here") or not near else [near.areas]
    for areas in (*rooms, {hub.home.room} - {""}):
        if inside := [device for device in pool if device.area in areas]:
            return inside
    return [] if said.has("here") and hub.home.room else pool


def _best_named(said: Description, pool: list[Device]) -> list[Device]:
    """A device whose whole name was said beats the others, unless the words plainly mean several."""
    if said.has("all", "everywhere") or (not said.kind and not said.names_more):
        return pool
    if said.is_plural:
        return [device for device in pool if _is_spelt(said, device)] or pool
    if said.has("collective") and not said.own_keys and len({device.area for device in pool}) == 1:
        return pool
    best = max((exactness(said, device) for device in pool), default=0)
    if not best and said.kind == "fan":  # Purifiers and cooker hoods are fans only to Home Assistant.
        return [d for d in pool if any("fan" in meanings(words_of(name), "kind") for name in d.names)] or pool
    if best == 1 and not said.names_more and not said.areas:
        return pool
    return [device for device in pool if exactness(said, device) == best]


def exactness(said: Description, device: Device) -> int:
    """2 if a name is all of the words but the room, 1 if it is among them, else 0."""
    names = [keys for keys in device.name_keys if keys and keys <= said.keys]
    if not names:
        return 0
    return 2 if any(said.telling_keys - device.area_keys <= keys for keys in names) else 1


def _is_spelt(said: Description, device: Device) -> bool:
    """Whether a plural is the device's own, as in "fairy lights"."""
    if exactness(said, device) < 2:
        return False
    return any(word.is_plural for name in device.names for word in words_of(name))


def unfit(said: Description, reach: Reach) -> Device | None:
    """A device that the words name exactly, and that the action does not fit."""
    if not said.kind and not said.names_more:
        return None
    exact = [device for device in said.devices if exactness(said, device) == 2]
    if any(device.domain in reach.domains for device in exact) or not (
        said.own_keys or said.kind == "garage"
    ):
        return None
    exact = [device for device in exact if not said.is_plural or _is_spelt(said, device)]
    return min(exact, key=lambda device: (device.domain.endswith("sensor"), device.names), default=None)


def _rival(said: Description, reach: Reach) -> bool:
    """Whether the words name another device. A door's sensor is no rival to its lock."""
    return (device := unfit(said, reach)) is not None and not device.domain.endswith("sensor")
