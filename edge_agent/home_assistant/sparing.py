"""The devices that an order leaves out: "except the hall", "but the lamp", ", not the TV".

They are looked for in the whole request, since a reader may cut them off as an order of their own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from edge_agent.home_assistant.phrase import ACTING, PADDING, Phrase, between_joints, span
from edge_agent.home_assistant.vocabulary import Word
from edge_agent.language.clause import Stretch


@dataclass(frozen=True)
class Sparing:
    cue: Stretch
    spared: Stretch

    @property
    def stretch(self) -> Stretch:
        return self.cue[0], self.spared[1]

    def is_all_of(self, clause: Phrase) -> bool:
        return all(word.has(*PADDING, "joint") for word in clause.without([self.stretch]).words)


def sparing_for(whole: Phrase, clause: Phrase) -> Sparing | None:
    """The one in the clause, or else one that no other order stands in front of."""
    start, end = clause.stretch
    for sparing in _sparings(whole):
        first, last = sparing.stretch
        if first < end and start < last:
            return sparing
        if end <= first and not _verbs(whole.over((end, first))):
            return sparing
        if last <= start and not _verbs(whole.over((0, start))):
            return sparing
    return None


def is_narrowed(whole: Phrase) -> bool:
    """As "the lights off, but only in the hall" is. Its first part alone would reach too far."""
    parts = (whole.over(span(words)) for words in between_joints(whole.words)[1:])
    return any(part.having("only") and part.nouns() and not _verbs(part) for part in parts)


def kept_as_it_is(phrase: Phrase, target: Sequence[Word]) -> str:
    """Those of the target's devices that "…but leave the lamp on" or "…, 灯带别关" spares."""
    parts = (part for step in (-1, 1) for part in phrase.parts_beside(step)[:1])
    for part in (part for part in parts if part.having("keeping")):
        kept = phrase.directory.describe(part.said(part.nouns()))
        meant = phrase.directory.describe(phrase.said(target))
        if not kept.is_empty and frozenset() < kept.devices < meant.devices:
            return kept.text
    return ""


def _sparings(whole: Phrase) -> Iterator[Sparing]:
    for word in whole.having("except", "but", "ruling_out", "keeping"):
        opens_part = word.has("but") or whole.beside(word, -1).has("pause", "joint")
        if word.has("except") or (opens_part and _only_names(_part_after(whole, word))):
            yield Sparing(span([word]), _listed_after(whole, word))


def _part_after(whole: Phrase, cue: Word) -> Phrase:
    parts = between_joints([word for word in whole.words if word.start >= cue.end])
    return whole.over(span(parts[0]) if parts else (cue.end, cue.end))


def _only_names(part: Phrase) -> bool:
    nouns = part.nouns()
    if _verbs(part) or any(word not in nouns for word in part.having("being", "only", "slightly", "what")):
        return False
    return bool(nouns) or part.first.has("determiner", "pointing")


def _listed_after(whole: Phrase, cue: Word) -> Stretch:
    """Up to the words that take up the order again, or that give the next one."""
    end = cue.end
    for words in between_joints([word for word in whole.words if word.start >= cue.end]):
        part = whole.over(span(words))
        nouns, verbs = part.nouns(), _verbs(part)
        for word in part.words:
            goes_on = word.has("determiner", "all") and part.beside(word, -1) in nouns
            if goes_on or word in verbs:
                is_listed = end == cue.end or (goes_on and not whole.beside(words[0], -1).has("pause"))
                return cue.end, word.start if is_listed else end
        end = part.stretch[1]
    return cue.end, end


def _verbs(phrase: Phrase) -> list[Word]:
    nouns = phrase.nouns()
    return [word for word in phrase.having(*ACTING) if word not in nouns and not _places(phrase, word)]


def _places(phrase: Phrase, word: Word) -> bool:
    """The "on" of "on the landing" is no verb."""
    after = phrase.beside(word, 1)
    return word.has("within") and bool(after.pieces) and not after.has("pause", "joint", "filler", "except")
