"""A text as words, each with what it can mean in a home, and the adapter's own sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from edge_agent.language import all_words, phrases, words
from edge_agent.language.atoms import Atom, Phrases
from edge_agent.language.names import name_pieces
from edge_agent.types import Language

DEVICE, AREA = "device", "area"
"""The tags of a home's own names. Every other tag is a list of home.toml, such as `all` or `kind.fan`."""


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    pieces: tuple[Atom, ...]
    tags: frozenset[str]
    is_plural: bool

    @property
    def is_number(self) -> bool:
        return self.pieces[0].text.startswith("<")

    def has(self, *tags: str) -> bool:
        """A table's name stands for any of its lists."""
        return any(tag in tags or tag.partition(".")[0] in tags for tag in self.tags)

    def meanings(self, table: str) -> list[str]:
        return sorted(tag.partition(".")[2] for tag in self.tags if tag.startswith(f"{table}."))


def words_of(text: str, names: Phrases[str] | None = None) -> list[Word]:
    """The longest phrases from left to right, of which none reaches into one of `names`."""
    pieces = name_pieces(text)
    named = {start: (end, tags) for start, end, tags in names.scan(pieces)} if names else {}
    found, start = [], 0
    while start < len(pieces):
        end, tags = start + 1, list[str]()
        for stop, meanings in _lexicon().starting(pieces, start):
            if all(named[inner][0] <= stop for inner in range(start + 1, stop) if inner in named):
                end, tags = stop, meanings
        if start in named and named[start][0] >= end:
            end, tags = named[start][0], [*named[start][1], *(tags if named[start][0] == end else ())]
        found.append(_word(text, pieces[start:end], tags))
        start = end
    return found


def _word(text: str, pieces: Sequence[Atom], tags: Iterable[str]) -> Word:
    start, end = pieces[0].start, pieces[-1].end
    if text[start:end].isdigit():  # "The left one" is a filler, but not "lamp 1".
        tags = set(tags) & {DEVICE, AREA}
    elif not any(map(str.isalnum, text[start:end])):
        tags = {*tags, "pause"}
    last = text[pieces[-1].start : end].lower()
    is_plural = last.endswith("s") and last != pieces[-1].text and "'" not in last
    return Word(start, end, tuple(pieces), frozenset(tags), is_plural or "plural" in tags)


def meanings(found: Iterable[Word], table: str) -> list[str]:
    return list(dict.fromkeys(meaning for word in found for meaning in word.meanings(table)))


def keys_of(text: str) -> tuple[str, ...]:
    """A name as names are compared, without its brackets and other signs."""
    return tuple(piece.text for piece in name_pieces(text) if any(map(str.isalnum, piece.text)))


def floor_names(floor: str, language: Language) -> list[str]:
    return phrases(words(language, "home")["floor"][floor])


def first_word(table: str, meaning: str) -> str:
    """Through its synonyms, it finds a name in any language."""
    return phrases(all_words("home")[0][table][meaning])[0]


def say(key: str, language: Language, /, **values: object) -> str:
    table, _, name = key.rpartition(".")
    replies = words(language, "home_replies")
    sentence: str = (replies[table] if table else replies)[name]
    return sentence.format(**values)


@cache
def _lexicon() -> Phrases[str]:
    return Phrases(
        ([piece.text for piece in name_pieces(phrase)], tag)
        for tag, listed in _lists()
        for phrase in phrases(listed)
    )


def _lists() -> Iterator[tuple[str, str]]:
    for tables in all_words("home"):
        for name, entry in tables.items():
            if isinstance(entry, str):
                yield name, entry
            else:
                yield from ((f"{name}.{key}", listed) for key, listed in entry.items())
