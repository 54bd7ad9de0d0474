"""Cues: the few closed classes of words that change what a clause asks for."""

from collections.abc import Iterator, Sequence
from typing import cast

from edge_agent.language.atoms import Atom, atom_at, atoms_of, is_glued, word_class, word_table
from edge_agent.language.marks import Cue, Mark, Quantity
from edge_agent.language.units import dimension

Found = tuple[int, int, str]  # counted in atoms

_STOPS = frozenset(".!?;。")
_SCALES = ("temperature", "share", "loudness")
_PAUSES = _STOPS | frozenset(",、:-…")


def find_cues(text: str) -> list[Mark]:
    atoms = atoms_of(text)
    found: list[Found] = []
    for sentence in _sentences(atoms):
        cues = list(_worded(sentence, is_first=sentence[0] is atoms[0]))
        cues += _question_mark(sentence, cues)
        cues = _with_silent_conditions(cues)
        found += [(sentence[a].start, sentence[b - 1].end, cue) for a, b, cue in cues if cue != "none"]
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
    yield from ((end, "question") for end in _either_or(atoms, start, is_after_pause))
    yield from _taking_back(atoms, start, start > 0 or not is_first, is_after_pause)
    if is_after_pause and (end := _after("waiting", atoms, start)) > start:
        yield end, "condition"
    if not is_after_pause and (end := _after("consequence", atoms, start)) > start:
        yield end, "consequence"
    opens_clause = is_after_pause or _before("clause_openers", atoms, start) < start
    if opens_clause and (end := _after("asking", atoms, start)) > start:
        polite_end = _after("polite", atoms, start)
        yield (polite_end, "none") if polite_end >= end else (end, "question")
    if (end := _after("telling", atoms, start)) > start and _after("speaker", atoms, end) == end:
        is_noun = word_class("quantities", "determiners").ending(atoms, start)[1]
        if not is_noun and atom_at(atoms, end).text.isalpha():
            yield end, "reported"


def _either_or(atoms: Sequence[Atom], start: int, is_after_pause: bool) -> Iterator[int]:
    """The ends of 热不热, 需要不需要 and 关了没, which ask and do not negate."""
    if _after("repeating", atoms, start) > start:
        if not is_after_pause and atom_at(atoms, start + 1).text in ("", "?"):
            yield start + 1
        return
    listed_end = word_table("cues", "cues").longest(atoms, start)[0]
    for middle in (start + 1, start + 2):
        end = 2 * middle + 1 - start
        if end > listed_end and _after("repeating", atoms, middle) > middle:
            word = [atom.text for atom in atoms[start:middle]]
            if word == [atom.text for atom in atoms[middle + 1 : end]] and word[0].isalpha():
                yield end


def _taking_back(
    atoms: Sequence[Atom], start: int, has_words_before: bool, is_after_pause: bool
) -> Iterator[tuple[int, str]]:
    """With nothing said yet, "sorry" and "no," correct nothing in this request."""
    if has_words_before and (end := _after("after_words", atoms, start)) > start:
        yield end, "correction"
    if (end := _after("bare_no", atoms, start)) > start:
        if atom_at(atoms, end).text in _PAUSES:
            yield end, "correction" if has_words_before else "none"
        else:
            is_reply = has_words_before and is_after_pause and atoms[start].is_word
            yield end, "correction" if is_reply else "negation"


def _with_silent_conditions(cues: Sequence[Found]) -> list[Found]:
    """Where only a word of consequence shows a condition, the cue is that condition's last word."""
    announced = min((start for start, _, cue in cues if cue == "condition"), default=None)
    return [
        (start - 1, start, "condition") if cue == "consequence" else (start, end, cue)
        for start, end, cue in cues
        if cue != "consequence" or announced is None or start < announced
    ]


def _question_mark(atoms: Sequence[Atom], cues: Sequence[Found]) -> list[Found]:
    """A question mark or particle, where no word asks and the sentence is no polite order."""
    if any(cue == "question" for _, _, cue in cues) or any(word_class("cues", "polite").scan(atoms)):
        return []
    for index, atom in enumerate(atoms):
        is_last = not atom_at(atoms, index + 1).text.isalpha() or not is_glued(atoms, index + 1)
        if atom.text == "?" or (is_last and _after("asking_particles", atoms, index) > index):
            return [(index, index + 1, "question")]
    return []


def find_steps(text: str, marks: Sequence[Mark]) -> Iterator[Mark]:
    """The words that make a quantity a step from the present value."""
    atoms = atoms_of(text) if marks else []
    starts = {atom.start: index for index, atom in enumerate(atoms)}
    ends = {atom.end: index + 1 for index, atom in enumerate(atoms)}
    for mark in marks:
        quantity, start, end = mark.value, starts.get(mark.start), ends.get(mark.end)
        if isinstance(quantity, Quantity) and not quantity.is_ordinal and start is not None and end:
            is_scale = bool(quantity.unit and dimension(quantity.unit) in _SCALES)
            if found := _step(atoms, start, end, is_scale):
                yield Mark(atoms[found[0]].start, atoms[found[1] - 1].end, "relative")


def _step(atoms: Sequence[Atom], start: int, end: int, is_scale: bool) -> tuple[int, int] | None:
    first, kinds = word_table("cues", "step_before").ending(atoms, start)
    if "sure" in kinds or ("weak" in kinds and is_scale):
        return first, start
    if (last := _after("step_after", atoms, end)) > end and _after("target", atoms, last) == last:
        return end, last
    for first, last, _ in word_class("cues", "step_after").scan(atoms[start:end]):
        return start + first, start + last
    return _step_verb(atoms, start) if is_scale and not kinds else None


def _step_verb(atoms: Sequence[Atom], end: int) -> tuple[int, int] | None:
    for index in range(end - 1, max(-1, end - 8), -1):
        if atoms[index].text in _PAUSES or _after("target", atoms, index) > index:
            break
        if (last := _after("step_verbs", atoms, index)) > index:
            return index, last
    return None
