"""Ranking what a user told us against what they ask."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from edge_agent.language.text import is_han
from edge_agent.memory import sentences
from edge_agent.memory.entries import Shelf
from edge_agent.memory.store import Connection, candidates

_SURE = 0.75
_ENOUGH_WORDS = 0.6
_ENOUGH_CHARACTERS = 0.8


@dataclass(frozen=True)
class Hit:
    text: str
    shelf: Shelf
    score: float
    """1 when it has every word asked for; less for some of them, or for a like meaning."""
    number: int = 0
    """Higher is newer."""

    @property
    def is_sure(self) -> bool:
        return self.score >= _SURE


def by_words(connection: Connection, user: str, shelves: Iterable[Shelf], wanted: Sequence[str]) -> list[Hit]:
    enough = _ENOUGH_CHARACTERS if any(is_han(word[0]) for word in wanted) else _ENOUGH_WORDS
    hits = []
    for shelf in shelves:
        for number, entry in candidates(connection, user, shelf, wanted).items():
            for passage in entry.passages()[1]:
                score = len(set(sentences.words(passage)).intersection(wanted)) / len(wanted)
                if score >= enough:
                    hits.append(Hit(passage, shelf, score, number))
    return hits


def best(hits: Iterable[Hit], wanted: Sequence[str], limit: int) -> list[Hit]:
    """The newest value of each key, best first. A key that is just what was asked for stands alone."""
    newest: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.number):
        key = sentences.key_of(hit.text) or hit.text.casefold().rstrip(".。!")
        # The turn that asked to keep a fact is newer than the fact, and only repeats it.
        if key not in newest or (hit.shelf == "kept" and newest[key].text.rstrip(".。!") == hit.text):
            newest[key] = hit
    if exact := [hit for key, hit in newest.items() if _gist(key.split()) == _gist(wanted)]:
        return exact[:limit]
    ranked = sorted(newest.values(), key=lambda hit: (-hit.score, hit.shelf != "kept"))
    return [hit for hit in ranked if hit.score == 1 or ranked[0].score < 1][:limit]


def _gist(words: Iterable[str]) -> set[str]:
    return {
        word for word in words if word != sentences.PLACE and not sentences.pattern("vague").fullmatch(word)
    }
