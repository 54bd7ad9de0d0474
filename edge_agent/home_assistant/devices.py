"""Devices and their kinds, read from the YAML lists of the static and the live context."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import yaml

from edge_agent.errors import EdgeAgentError
from edge_agent.home_assistant.vocabulary import keys_of, meanings, words_of

MAX_DEVICES = 5000
MAX_NAME_CHARS = 120
_MAX_DEPTH = 6

RELAYS = frozenset({"switch", "input_boolean"})
"""Domains that stand in for any appliance, such as a lamp on a plug."""
ROBOTS = ("vacuum", "lawn_mower")

Facts = Mapping[str, str]
"""An entry of the live context, with its attributes beside its state."""


@dataclass(frozen=True)
class Kind:
    domains: frozenset[str]
    classes: frozenset[str]
    """Its values of `device_class`."""
    family: str
    """Kinds of one family stand in for each other. A kind without one is the whole of its domains."""


def _kind(domains: str, classes: str = "", family: str = "") -> Kind:
    return Kind(frozenset(domains.split()), frozenset(classes.split()), family)


KINDS = {
    "everything": _kind("light fan media_player"),
    "light": _kind("light"),
    "lamp": _kind("light", "", "lamp"),
    "switch": _kind("switch input_boolean"),
    "plug": _kind("switch", "outlet", "plug"),
    "fan": _kind("fan"),
    "purifier": _kind("fan", "", "purifier"),
    "cover": _kind("cover"),
    "blind": _kind("cover", "blind shade shutter", "shading"),
    "curtain": _kind("cover", "curtain", "shading"),
    "awning": _kind("cover", "awning", "awning"),
    "window": _kind("cover binary_sensor", "window", "window"),
    "door": _kind("cover lock binary_sensor", "door", "door"),
    "garage": _kind("cover lock binary_sensor", "garage garage_door", "door"),
    "gate": _kind("cover lock binary_sensor", "gate", "gate"),
    "lock": _kind("lock"),
    "valve": _kind("valve"),
    "water": _kind("valve", "water", "water"),
    "sprinkler": _kind("valve", "", "sprinkler"),
    "gas": _kind("valve", "gas", "gas"),
    "climate": _kind("climate"),
    "heating": _kind("climate", "", "heating"),
    "cooling": _kind("climate", "", "cooling"),
    "humidifier": _kind("humidifier"),
    "player": _kind("media_player"),
    "music": _kind("media_player"),
    "sound": _kind("media_player"),
    "speaker": _kind("media_player", "speaker receiver", "speaker"),
    "tv": _kind("media_player", "tv", "tv"),
    "vacuum": _kind("vacuum"),
    "mower": _kind("lawn_mower"),
    "list": _kind("todo"),
    "calendar": _kind("calendar"),
    "person": _kind("person binary_sensor", "motion occupancy presence", "person"),
    "battery": _kind("sensor", "battery", "battery"),
    "power": _kind("sensor", "power", "power"),
    "energy": _kind("sensor", "energy", "energy"),
    "motion": _kind("binary_sensor", "motion occupancy presence", "motion"),
    "leak": _kind("binary_sensor", "moisture", "leak"),
    "smoke": _kind("binary_sensor", "smoke", "smoke"),
    "carbon_dioxide": _kind("sensor", "carbon_dioxide", "carbon_dioxide"),
    "particles": _kind("sensor", "pm25 aqi", "particles"),
}
_WAYS_IN = frozenset({"door", "garage", "gate"})


@dataclass(frozen=True, eq=False)
class Device:
    names: tuple[str, ...]
    domain: str
    areas: tuple[str, ...] = ()
    """Its area's name, and then that area's aliases."""

    @property
    def area(self) -> str:
        return self.areas[0] if self.areas else ""

    @cached_property
    def name_keys(self) -> tuple[frozenset[str], ...]:
        return tuple(frozenset(keys_of(name)) for name in self.names)

    @cached_property
    def area_keys(self) -> frozenset[str]:
        return frozenset(key for name in self.areas for key in keys_of(name))

    @cached_property
    def named_kinds(self) -> frozenset[str]:
        """What its names call it. The last word counts: a window blind is no window."""
        found = set()
        for name in self.names:
            kinds = meanings(words_of(name), "kind")
            if self.domain in RELAYS:
                found.update([kind for kind in kinds if "switch" not in KINDS[kind].domains][-1:])
            found.update([k for k in kinds if KINDS[k].family and self.domain in KINDS[k].domains][-1:])
        return frozenset(found)

    def kinds(self, facts: Facts) -> frozenset[str]:
        if not (device_class := facts.get("device_class")):
            return self.named_kinds
        return self.named_kinds | {name for name, kind in KINDS.items() if device_class in kind.classes}

    def is_way_in(self, facts: Facts) -> bool:
        if self.domain != "cover":
            return False
        if kinds := self.kinds(facts):
            return bool(kinds & _WAYS_IN)
        return any(word.has("way_in") for name in self.names for word in words_of(name))


def listed(text: str) -> Iterator[tuple[Device, Facts]]:
    for count, facts in enumerate(_entries(text)):
        if count == MAX_DEVICES:
            raise EdgeAgentError(f"Home Assistant exposes over {MAX_DEVICES:,} entities. Expose fewer.")
        if (names := _split(facts.get("names", ""))) and facts.get("domain"):
            yield Device(names, facts["domain"], _split(facts.get("areas", ""))), facts


def _split(joined: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in joined.split(", ") if 0 < len(name.strip()) <= MAX_NAME_CHARS)


def _entries(text: str) -> Iterator[dict[str, str]]:
    """From events, since libyaml's loader recurses without a limit, and would turn `off` into false."""
    entry: dict[str, str] = {}
    depth, key = 0, None
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            if isinstance(event, yaml.ScalarEvent) and key is None:
                key = event.value
            elif isinstance(event, yaml.ScalarEvent) and key is not None:
                entry[key], key = " ".join(event.value.split()), None
            else:
                key = None
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > _MAX_DEPTH:
                    raise yaml.YAMLError
                if depth == 1 and entry:
                    yield entry
                    entry = {}
    except (yaml.YAMLError, UnicodeError):
        raise EdgeAgentError(
            "Home Assistant's list of devices is not the YAML that it writes. Send it unchanged."
        ) from None
