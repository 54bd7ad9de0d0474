"""The built-in tools' words: the sentence forms that their rules match, and their replies."""

from collections.abc import Iterator
from typing import NamedTuple

from edge_agent.language import all_words, words
from edge_agent.language.atoms import atoms_of, fold, word_class
from edge_agent.language.clause import Clause, Stretch
from edge_agent.tools.automaton import WILDCARD, captures, program_of
from edge_agent.types import JsonObject, Language


class Form(NamedTuple):
    """A sentence form that matched."""

    name: str
    parts: dict[str, Stretch]


def reply(name: str, language: Language, /, **values: object) -> str:
    sentence: str = words(language, "builtin")["replies"][name]
    return sentence.format(**values)


def forms_of(table: str, text: str, stretch: Stretch) -> Iterator[Form]:
    """Each form of a table in `builtin.toml` that is the whole stretch, courtesies aside."""
    atoms, folded = atoms_of(text[slice(*stretch)]), fold(text)
    # Compiling a table's forms takes milliseconds, which a request without any of its cues is spared.
    if not any(word_class("builtin", f"{table}_cues").scan(atoms)):
        return
    start, end = trimmed(text, stretch)
    for tables in all_words("builtin"):
        for name, patterns in tables[table].items():
            for pattern in patterns:
                if (found := captures(program_of(pattern), folded, start, end)) is not None:
                    yield Form(name, {part: where for part, where in found if part != WILDCARD})


def trimmed(text: str, stretch: Stretch, subject: str = "builtin") -> Stretch:
    """Without the subject's `openings` and `closings`."""
    atoms = [atom for atom in atoms_of(text[slice(*stretch)]) if atom.text != ","]
    first, last = 0, len(atoms)
    while first < (after := word_class(subject, "openings").longest(atoms, first)[0]) < last:
        first = after
    while first < (before := word_class(subject, "closings").ending(atoms, last)[0]) < last:
        last = before
    return (stretch[0] + atoms[first].start, stretch[0] + atoms[last - 1].end) if atoms else stretch


def is_listed(name: str, text: str) -> bool:
    """Whether the whole text is one phrase of a list in `builtin.toml`."""
    atoms = atoms_of(text)
    return 0 < word_class("builtin", name).longest(atoms, 0)[0] == len(atoms)


def call_of(tool: str, stretch: Stretch, options: JsonObject | None = None, **parts: Stretch) -> list[Clause]:
    """A form accounts for every word of its stretch, so the clause uses every mark in it."""
    found = {name: (where,) for name, where in parts.items()}
    return [Clause("call", *stretch, tool, options or {}, found | {"used": (stretch,)})]
