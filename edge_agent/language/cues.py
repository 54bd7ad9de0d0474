"""Cues: the few closed classes of words that change what a clause asks for."""

from collections.abc import Iterator, Sequence
from typing import cast

from edge_agent.language.atoms import Atom, atom_at, atoms_of, is_glued, word_class, word_table
from edge_agent.language.marks import Cue, Mark, Quantity
from edge_agent.language.units import dimension

Found = tuple[int, int, str]  # counted in atoms

_STOPS = frozenset(".!?;。")
_PAUSES = _STOPS | frozenset(",、:-…")


def find_cues(text: str, quantities: Sequence[Mark] = ()) -> list[Mark]:
    atoms = atoms_of(text)
    found: list[Found] = []
    for sentence in _sentences(atoms):
        cues = list(_worded(sentence, is_first=sentence[0] is atoms[0]))
        cues += _question_mark(sentence, cues)
        found += [(sentence[a].start, sentence[b - 1].end, cue) for a, b, cue in cues if cue != "none"]
    found += _steps(atoms, quantities)
    return [Mark(start, end, cast(Cue, cue)) for start, end, cue in dict.fromkeys(found)]


def _after(name: str, atoms: Sequence[Atom], start: int) -> int:
    return word_class("cues", name).longest(atoms, start)[0]


def _before(name: str, atoms: Sequence[Atom], end: int) -> int:
    return word_class("cues", name).ending(atoms, end)[0]


def _sentences(atoms: Sequence[Atom]) -> Iterator[Sequence[Atom]]:
    start = 0
    for index, atom in enumerate(atoms):
        is_inside_word = atom.text == "." and is_glued(atoms, index + 1)
        if (atom.text in _STOPS and not is_inside_word) or index == len(atoms) - 1:
            yield atoms[start : index + 1]
            start = index + 1


def _worded(atoms: Sequence[Atom], *, is_first: bool) -> Iterator[Found]:
    start = 0
    while start < len(atoms):
        end, cues = word_table("cues", "cues").longest(atoms, start)
        # Of two readings of the same length, the one that the position allows comes first.
        readings = [*_by_position(atoms, start, is_first), *((end, cue) for cue in cues)]
        if readings:
            end, cue = max(readings, key=lambda reading: reading[0])
            yield start, end, cue
            if cue == "question" and "past" in word_table("cues", "cues").longest(atoms, end - 1)[1]:
                yield end - 1, end, "past"
        start = max(end, start + 1)


def _by_position(atoms: Sequence[Atom], start: int, is_first: bool) -> Iterator[tuple[int, str]]:
    """The words that are a cue only in some places."""
    is_after_pause = start == 0 or atoms[start - 1].text in _PAUSES
    has_words_before = start > 0 or not is_first
    if (
        _after("repeating", atoms, start + 1) == start + 2
        and atom_at(atoms, start + 2).text == atoms[start].text
    ):
        is_negating = _after("repeating", atoms, start) > start
        is_listed = word_table("cues", "cues").longest(atoms, start)[0] >= start + 3
        if not is_negating and not is_listed and atoms[start].text.isalpha():
            yield start + 3, "question"
    if (end := _after("repeating", atoms, start)) > start and not is_after_pause:
        is_repeated = start > 1 and [a.text for a in atoms[start - 2 : start]] == [
            a.text for a in atoms[end : end + 2]
        ]
        if is_repeated or atom_at(atoms, end).text in ("", "?"):
            yield end, "question"
    if has_words_before and (end := _after("after_words", atoms, start)) > start:
        yield end, "correction"
    if (end := _after("bare_no", atoms, start)) > start:
        is_alone = atom_at(atoms, end).text in _PAUSES
        yield (
            end,
            "correction"
            if has_words_before and (is_alone or (is_after_pause and atoms[start].is_word))
            else "negation",
        )
    opens_clause = is_after_pause or _before("clause_openers", atoms, start) < start
    if opens_clause and (end := _after("asking", atoms, start)) > start:
        polite_end = _after("polite", atoms, start)
        yield (polite_end, "none") if polite_end >= end else (end, "question")
    if (end := _after("telling", atoms, start)) > start and _after("speaker", atoms, end) == end:
        is_noun = word_class("quantities", "determiners").ending(atoms, start)[1]
        if not is_noun and atom_at(atoms, end).text.isalpha():
            yield end, "reported"


def _question_mark(atoms: Sequence[Atom], cues: Sequence[Found]) -> list[Found]:
    """A question mark or particle, where no word asks and the sentence is no polite order."""
    if any(cue == "question" for _, _, cue in cues) or any(word_class("cues", "polite").scan(atoms)):
        return []
    for index, atom in enumerate(atoms):
        is_last = not atom_at(atoms, index + 1).text.isalpha() or not is_glued(atoms, index + 1)
        if atom.text == "?" or (is_last and _after("asking_particles", atoms, index) > index):
            return [(index, index + 1, "question")]
    return []


def _steps(atoms: Sequence[Atom], quantities: Sequence[Mark]) -> Iterator[Found]:
    """The words that make a quantity a step from the present value, counted in characters."""
    starts = {atom.start: index for index, atom in enumerate(atoms)}
    ends = {atom.end: index + 1 for index, atom in enumerate(atoms)}
    for mark in quantities:
        quantity, start, end = mark.value, starts.get(mark.start), ends.get(mark.end)
        if not isinstance(quantity, Quantity) or quantity.is_ordinal or start is None or end is None:
            continue
        is_target = _before("target", atoms, start) < start
        if (first := _before("step_before", atoms, start)) < start:
            yield atoms[first].start, atoms[start - 1].end, "relative"
        elif (last := _after("step_after", atoms, end)) > end and _after("target", atoms, last) == last:
            yield atoms[end].start, atoms[last - 1].end, "relative"
        elif inner := next(word_class("cues", "step_after").scan(atoms[start:end]), None):
            yield atoms[start + inner[0]].start, atoms[start + inner[1] - 1].end, "relative"
        elif quantity.unit and dimension(quantity.unit) != "time" and not is_target:
            yield from _step_verb(atoms, start)


def _step_verb(atoms: Sequence[Atom], end: int) -> Iterator[Found]:
    for index in range(end - 1, max(-1, end - 8), -1):
        if atoms[index].text in _PAUSES or _after("target", atoms, index) > index:
            return
        if _after("step_verbs", atoms, index) > index:
            yield atoms[index].start, atoms[index].end, "relative"
            return
