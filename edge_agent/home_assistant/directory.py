"""A home's devices, indexed by their words, and what some words say about them."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from edge_agent.home_assistant.devices import KINDS, RELAYS, Device
from edge_agent.home_assistant.vocabulary import AREA, DEVICE, Word, keys_of, meanings, words_of
from edge_agent.language.atoms import Atom, Phrases
from edge_agent.language.names import name_pieces

T = TypeVar("T")

_OPTIONAL = (
    *("filler", "determiner", "within", "all", "everywhere", "here", "indoors", "pronoun", "there"),
    *("what", "pause", "just_one", "also", "any"),
)
_CONTENT = ("music", "sound")
"""Kinds that give way to the device that plays them."""
_EVERYDAY_PAIRS = {("door", "lock"), ("window", "blind"), ("window", "curtain")}
_MIN_MISSPELT_LETTERS, _LIKENESS = 5, 0.82


class _WordIndex(Generic[T]):
    """Things by each word of their names, each pair of words run together, and each synonym."""

    def __init__(self, named: Iterable[tuple[T, Sequence[str]]]) -> None:
        self._things: dict[str, set[T]] = defaultdict(set)
        for thing, names in named:
            for name in names:
                keys = keys_of(name)
                synonyms = (f"={meaning}" for meaning in meanings(words_of(name), "same"))
                whole = ["".join(keys) + "$"]
                for key in (*keys, *map("".join, pairwise(keys)), *synonyms, *whole):
                    self._things[key].add(thing)

    def having(self, pieces: Sequence[Atom], index: int, word: Word, *, loosely: bool) -> set[T]:
        """A single character of a script without spaces means too little, unless `loosely`."""
        piece, around = pieces[index], pieces[max(index - 1, 0) : index + 2]
        keys = [one.text + other.text for one, other in pairwise(around)] + [piece.text + "$"]
        if loosely or piece.text.isascii() or piece.is_word:
            keys.append(piece.text)
        if loosely:
            keys += (f"={meaning}" for meaning in word.meanings("same"))
            if not word.tags and len(piece.text) >= _MIN_MISSPELT_LETTERS and piece.text not in self._things:
                keys += difflib.get_close_matches(piece.text, self._like(piece.text), 1, _LIKENESS)
        return set().union(*(self._things.get(key, ()) for key in keys))

    def _like(self, word: str) -> list[str]:
        return [key for key in self._things if key[0] == word[0] and abs(len(key) - len(word)) <= 1]


@dataclass(frozen=True)
class Description:
    text: str
    words: tuple[Word, ...]
    keys: frozenset[str]
    devices: frozenset[Device]
    """Those for which every word is in a name, in the area's name, or of their kind."""
    kind: str | None
    areas: frozenset[str]
    floor: Word | None
    names_more: bool
    """Some word is neither a kind nor a place."""
    own_keys: frozenset[str]
    """The words that are no kind."""

    def has(self, *tags: str) -> bool:
        return any(word.has(*tags) for word in self.words)

    @property
    def is_plural(self) -> bool:
        nouns = [word for word in self.words if word.has("kind")] or self.words
        return any(word.is_plural for word in nouns) or self.has("all", "everywhere", "kind.everything")

    @cached_property
    def telling_keys(self) -> frozenset[str]:
        """The words that a whole name would have to hold."""
        kinds = (word.pieces[word.has("plural") :] for word in self.words if word.has("kind"))
        return self.own_keys.union(piece.text for pieces in kinds for piece in pieces)

    @property
    def is_several_rooms(self) -> bool:
        return bool(self.areas) and any(word.is_plural and not word.has("kind") for word in self.words)

    @property
    def is_empty(self) -> bool:
        return not (self.kind or self.own_keys or self.floor)


class Directory:
    def __init__(self, devices: Iterable[Device]) -> None:
        self.devices = tuple(devices)
        self.order = {device: place for place, device in enumerate(self.devices)}
        self.by_listing = {(d.names, d.domain, d.areas): d for d in self.devices}
        self.by_domain: dict[str, set[Device]] = defaultdict(set)
        self.by_area: dict[str, set[Device]] = defaultdict(set)
        self._by_kind: dict[str, set[Device]] = defaultdict(set)
        for device in self.devices:
            self.by_domain[device.domain].add(device)
            self.by_area[device.area].add(device)
            for name, kind in KINDS.items():
                if device.domain in kind.domains or (device.domain in RELAYS and name in device.named_kinds):
                    self._by_kind[name].add(device)
        areas = {device.area: device.areas for device in self.devices if device.area}
        self._area_keys = {area: [frozenset(keys_of(n)) for n in names] for area, names in areas.items()}
        self._name_counts = Counter((n.casefold(), d.domain) for d in self.devices for n in set(d.names))
        self._named = _WordIndex((device, device.names) for device in self.devices)
        self._placed = _WordIndex(areas.items())
        spelt = {(name, AREA) for names in areas.values() for name in names}
        self._area_names = _spellings(spelt)
        self.names = _spellings(spelt | {(name, DEVICE) for d in self.devices for name in d.names})

    def is_shared(self, name: str, domain: str) -> bool:
        return self._name_counts[name.casefold(), domain] > 1

    def of_domains(self, domains: Collection[str]) -> set[Device]:
        return set().union(*(self.by_domain.get(domain, ()) for domain in domains))

    def knows(self, pieces: Sequence[Atom], index: int, word: Word) -> bool:
        return any(i.having(pieces, index, word, loosely=False) for i in (self._named, self._placed))

    def describe(self, text: str, *, loosely: bool = False, floors: bool = True) -> Description:
        """`loosely` allows synonyms and slips of spelling. Without `floors`, "upstairs" is part of a name."""
        found = words_of(text, self._area_names)
        pieces = [piece for word in found for piece in word.pieces]
        owners = [word for word in found for _ in word.pieces]
        keys = frozenset(piece.text for piece in pieces)
        floor = next((w for w in found if floors and w.has("floor") and not w.has(AREA)), None)
        devices, own_keys = set(self.devices), set()
        head, counts = _head_kind(found), _counts(found)
        places: list[set[str]] = []
        for index, word in enumerate(owners):
            kinds = [kind for kind in word.meanings("kind") if _goes_with(kind, head) and not word.has(AREA)]
            if word in (floor, *counts) or (word.has(*_OPTIONAL) and not word.has(AREA, "same", "kind")):
                continue
            areas = self._placed.having(pieces, index, word, loosely=loosely)
            fitting = self._named.having(pieces, index, word, loosely=loosely).union(
                *(self.by_area[area] for area in areas), *(self._by_kind.get(kind, ()) for kind in kinds)
            )
            devices &= fitting
            if not kinds:
                own_keys.add(pieces[index].text)
                places.append(areas)
        rooms, names_more = self._areas(keys, places)
        return Description(
            text, tuple(found), keys, frozenset(devices), head, rooms, floor, names_more, frozenset(own_keys)
        )

    def _areas(self, keys: frozenset[str], places: list[set[str]]) -> tuple[frozenset[str], bool]:
        """The areas named whole, or else in part, and whether any word is left over."""
        touched = set().union(*places)
        whole = {
            area: max(sizes)
            for area in touched
            if (sizes := [len(name) for name in self._area_keys[area] if name <= keys])
        }
        shared = touched.intersection(*places)
        areas = {area for area, size in whole.items() if size == max(whole.values())}
        areas = (areas & shared) or shared or areas
        return frozenset(areas), any(not areas & place for place in places)


def _spellings(names: Iterable[tuple[str, str]]) -> Phrases[str]:
    return Phrases(([piece.text for piece in name_pieces(name)], tag) for name, tag in names)


def _counts(found: Sequence[Word]) -> list[Word]:
    """The number in "all three lamps" and "两个灯都", which is no part of a name."""
    if not any(word.has("all") for word in found):
        return []
    after_all = [word for before, word in pairwise(found) if before.has("all")]
    measured = [word for word, after in pairwise(found) if after.has("measure")]
    return [word for word in (*after_all, *measured) if word.is_number and not word.has(AREA)]


def _goes_with(kind: str, head: str | None) -> bool:
    """Whether a word still tells a kind beside the head. In "the gate lock" it must be in the name."""
    if head is None or kind == head:
        return True
    is_shared = bool(KINDS[kind].domains & KINDS[head].domains)
    return is_shared and (not KINDS[kind].family or (kind, head) in _EVERYDAY_PAIRS)


def _head_kind(found: Sequence[Word]) -> str | None:
    """The last kind before a preposition: a fan light is a light, and so is the light by the door."""
    head = None
    for word in found:
        if head and head not in _CONTENT and word.has("within"):
            break
        if not word.has(AREA) and (kind := next(iter(word.meanings("kind")), None)):
            head = head if head and kind in _CONTENT else kind
    return head
