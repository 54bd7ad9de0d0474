"""Choosing the devices that a request means, or the question to ask about them."""

from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, replace

from edge_agent.home_assistant.candidates import Aim, Reach, candidates, exactness, unfit
from edge_agent.home_assistant.devices import KINDS, RELAYS, Device
from edge_agent.home_assistant.directory import Description
from edge_agent.home_assistant.hub import Hub, Stopped
from edge_agent.home_assistant.phrase import between_joints, span
from edge_agent.home_assistant.vocabulary import words_of
from edge_agent.language import words
from edge_agent.language.marks import Quantity
from edge_agent.language.quantities import find_quantities
from edge_agent.language.text import language_of
from edge_agent.language.wording import word_list

MAX_OPTIONS = 4


@dataclass(frozen=True)
class Target:
    devices: tuple[Device, ...]
    said: Description
    is_named: bool
    """One device was picked out by its own words, and not by elimination."""

    @property
    def floor(self) -> str:
        return self.said.text[self.said.floor.start : self.said.floor.end] if self.said.floor else ""


def find(hub: Hub, aim: Aim, reach: Reach) -> Target:
    """Raises `Stopped` with a question where the words fit no device, or several."""
    reply = words_of(aim.choice)
    if reply and all(word.has("no", "pause") for word in reply):
        raise hub.refusal("left_alone", "answered")
    said, pool = candidates(hub, aim, reach)
    if aim.choice:
        if picked := _picked(hub, aim.choice, pool or _suggested(hub, said, reach)):
            return _target(
                hub, said if pool else hub.directory.describe(""), picked, is_named=len(picked) == 1
            )
        for target, near in ((f"{aim.target} {aim.choice}", aim.near), (aim.choice, aim.target)):
            said, pool = candidates(hub, replace(aim, target=target, near=near), reach)
            if pool:
                break
    if not pool:
        raise _nothing_found(hub, said, reach)
    if aim.but:
        pool = _without(hub, said, pool, aim.but)
    if len(pool) > 1 and not (reach.takes_all or _is_group(said, pool)):
        raise which(hub, pool)
    if aim.but:  # No words would give these back, so "them" means nothing afterwards.
        return Target(tuple(pool), said, is_named=False)
    return _target(hub, said, pool, is_named=len(pool) == 1 and _is_named(said, pool[0]))


def which(hub: Hub, pool: Sequence[Device]) -> Stopped:
    if len(pool) == 1:
        return hub.question("do_you_mean", thing=label(hub, pool[0]))
    if len(pool) <= MAX_OPTIONS:
        return hub.question("which", options=_options(hub, pool))
    return hub.question("which_room" if len({device.area for device in pool}) > 1 else "which_one")


def label(hub: Hub, device: Device, said: Description | None = None) -> str:
    """The name that is nearest to the request's words, with the room where others have it too."""
    keys = said.keys if said else frozenset()
    fit = {
        name: (own <= keys, len(own & keys), language_of(name) == hub.language, -len(name))
        for name, own in zip(device.names, device.name_keys, strict=True)
    }
    name = max(fit, key=fit.__getitem__)
    if device.area and hub.directory.is_shared(name, device.domain):
        return hub.say("name_in", name=name, area=device.area)
    return name


def things(hub: Hub, devices: Iterable[Device]) -> str:
    """The plural noun for some devices."""
    nouns = words(hub.language, "home_replies")["things"]
    domains = {device.domain for device in devices}
    found = {nouns.get(domain, nouns["other"]) for domain in domains - RELAYS or domains}
    return str(found.pop() if len(found) == 1 else nouns["other"])


def standing_name(hub: Hub, device: Device, said: Description | None = None) -> str:
    """Words that mean this device in any later request, though it be called just "TV" or "Kitchen"."""
    name = label(hub, device, said)
    alone = hub.directory.describe(name, floors=False)
    if not alone.own_keys and device.area:
        return hub.say("name_in", name=name, area=device.area)
    return name if alone.kind or alone.names_more else f"{name} {things(hub, [device])}"


def _target(hub: Hub, said: Description, pool: Sequence[Device], *, is_named: bool) -> Target:
    if len(pool) == 1:
        hub.subject = standing_name(hub, pool[0], said)
    else:
        areas = {device.area for device in pool}
        place = areas.pop() if len(areas) == 1 and not said.areas else ""
        every = "" if said.is_plural or not said.names_more else hub.say("everywhere")
        kind = things(hub, pool) if not said.kind and not said.names_more else ""
        hub.subject = " ".join(filter(None, (place, said.text, kind, every)))
    return Target(tuple(pool), said, is_named)


def _is_named(said: Description, device: Device) -> bool:
    return bool(said.own_keys) or said.kind in ("garage", "gate") or exactness(said, device) == 2


def _is_group(said: Description, pool: Sequence[Device]) -> bool:
    if said.has("just_one"):
        return False
    if said.has("all", "everywhere") or (said.floor and (said.is_plural or not said.names_more)):
        return True
    domains = {device.domain for device in pool}
    if said.is_plural and domains == {"lock"}:
        return True
    if said.kind == "everything" and domains == {"media_player"}:
        return True
    is_one_place = len({device.area for device in pool} - {""}) <= 1 or said.is_several_rooms
    is_bare = not said.names_more and (said.has("collective") or (not said.kind and bool(said.areas)))
    is_light = not said.names_more and not said.kind and domains == {"light"}
    return is_one_place and (said.is_plural or is_bare or is_light)


def _without(hub: Hub, said: Description, pool: list[Device], but: str) -> list[Device]:
    """Words that fit none of the pool are asked about, unless they plainly mean something else."""
    left_out: set[Device] = set()
    for part in between_joints(words_of(but, hub.directory.names)):
        spared = hub.directory.describe(but[slice(*span(part))], floors=False)
        if all(word.has("filler") for word in part):
            continue
        named = _named_by(hub, spared)
        is_other = bool(spared.kind or spared.names_more or said.areas) and spared.devices.isdisjoint(pool)
        is_other = is_other and not spared.has("floor")  # Nothing tells us what is on one.
        is_exact = len(pool) == 1 and exactness(said, pool[0]) == 2 and bool(spared.kind)
        if named.isdisjoint(pool) and not (named and (is_other or is_exact)):
            raise hub.question("unknown", "but", words=spared.text)
        left_out |= named
    if left_out.issuperset(pool):
        raise hub.refusal("left_alone", "answered")
    return [device for device in pool if device not in left_out]


def _named_by(hub: Hub, said: Description) -> Set[Device]:
    if said.is_empty:
        return (
            hub.directory.by_area.get(hub.home.room, set()) if said.has("here") and hub.home.room else set()
        )
    return {device for device in said.devices if said.kind in device.named_kinds} or said.devices


def _picked(hub: Hub, choice: str, offered: Sequence[Device]) -> Sequence[Device]:
    """The devices that a reply picks without naming them: "yes", "both", "the second"."""
    reply = [word for word in words_of(choice) if not word.has("pause")]
    if all(word.has("yes", "filler") for word in reply) and any(word.has("yes") for word in reply):
        return offered if len(offered) == 1 else ()
    if all(word.has("all", "everywhere", "pronoun", "filler", "within", "determiner") for word in reply):
        return offered if any(word.has("all", "everywhere") for word in reply) else ()
    for mark in find_quantities(choice, loose=True):
        rest = hub.directory.describe(choice[: mark.start] + choice[mark.end :])
        place = int(mark.value.number) if isinstance(mark.value, Quantity) and mark.value.is_ordinal else 0
        if place and rest.is_empty and len(offered) <= MAX_OPTIONS:
            return offered[place - 1 : place]
    return ()


def _suggested(hub: Hub, said: Description, reach: Reach) -> list[Device]:
    """The few devices of the kind that was asked for."""
    if not said.kind or unfit(said, reach):
        return []
    pool = hub.directory.of_domains(KINDS[said.kind].domains.intersection(reach.domains))
    pool = {device for device in pool if device.area in (said.areas or {hub.home.room} - {""})} or pool
    pool = {device for device in pool if said.kind in device.named_kinds} or pool
    return sorted(pool, key=hub.directory.order.__getitem__) if len(pool) <= MAX_OPTIONS else []


def _nothing_found(hub: Hub, said: Description, reach: Reach) -> Stopped:
    if device := unfit(said, reach):
        key = "no_lock" if reach.domains == ("lock",) else "is_lock" if device.domain == "lock" else "unfit"
        return hub.refusal(key, thing=label(hub, device, said))
    if said.kind == "door" and "lock" not in reach.domains:
        locks = [device for device in said.devices if device.domain == "lock"]
        if len(locks) == 1:
            return hub.refusal("is_lock", thing=label(hub, locks[0], said))
    if said.is_empty and not hub.directory.of_domains(reach.domains):
        return hub.refusal("no_device")
    if said.is_empty:
        return hub.question("which_one")
    named = said.text.removesuffix(hub.say("everywhere")).strip()  # A question about all of them adds it.
    if suggested := _suggested(hub, said, reach):
        return hub.question("unknown_but", words=named, options=_options(hub, suggested))
    return hub.question("nothing_fits" if said.devices else "unknown", words=named)


def _options(hub: Hub, devices: Collection[Device]) -> str:
    return word_list([label(hub, device) for device in devices], hub.language, joiner="or")
