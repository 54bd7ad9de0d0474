"""A phrase's words, sorted for the rules into its target, its figure, its timing and the rest."""

from collections.abc import Iterable, Sequence

from edge_agent.home_assistant.devices import KINDS
from edge_agent.home_assistant.phrase import ACTING, PADDING, SCOPES, Phrase, between_joints, span, touches
from edge_agent.home_assistant.vocabulary import AREA, DEVICE, Word, meanings
from edge_agent.language.clause import TIMING, Clause, Stretch, Way
from edge_agent.language.marks import Mark, Moment, Quantity
from edge_agent.reasoning.utterance import is_time
from edge_agent.tools.vocabulary import find

_WEAK_VERBS = frozenset({"plain", "send", "add", "remove", "complete", "cancel", "extend", "shorten"})
"""They say nothing of what a device is to do."""


class Sorted:
    def __init__(self, phrase: Phrase, marks: Sequence[Mark]) -> None:
        names = phrase.runs(phrase.having(DEVICE, AREA, "floor"))
        free = [m for m in marks if touches(m, [phrase.stretch]) and not touches(m, names)]
        self.value = _value(phrase, free, names)
        times = (m for m in free if is_time(m))
        self.timing = tuple((m.start, m.end) for m in times if not touches(m, self.value))
        self.phrase = phrase.without([*self.value, *self.timing, *_courtesies(phrase)])
        self.nouns = self.phrase.nouns()
        others = [word for word in self.phrase.words if word not in self.nouns]
        self.unknown = [word for word in others if not word.tags]
        cues = [(m.start, m.end) for m in free if isinstance(m.value, str)]
        self.is_qualified = any(touches(word, cues) for word in self.unknown)
        """A word such as "not" or "said", which must never pass for part of a name."""
        self.rest = [word for word in others if word.tags]
        end = next((word.start for word in self.phrase.having("except")), phrase.stretch[1])
        self.target = [word for word in self.phrase.words if word not in self.rest and word.start < end]
        self.said = phrase.directory.describe(self.phrase.said(self.target))
        self.verbs = set(meanings((w for w in self.rest if not self._is_placing(w)), "verb")) - _WEAK_VERBS
        self.ways = meanings(self.rest, "way")

    def has(self, *tags: str) -> bool:
        return any(word.has(*tags) for word in self.rest)

    @property
    def is_one_clause(self) -> bool:
        parts = between_joints(self.phrase.words)
        return (
            self.has("except") or sum(any(w in self.target or w.has(*ACTING) for w in p) for p in parts) < 2
        )

    @property
    def is_only_target(self) -> bool:
        is_all = all(word.has(*PADDING, *SCOPES, "joint", "absolute", "verb.plain") for word in self.rest)
        return is_all and bool(self.nouns) and not self.unknown

    @property
    def domains(self) -> set[str]:
        """Of the devices that the words name. A bare room names none."""
        named = {device.domain for device in self.said.devices}
        if not self.said.kind:
            return named if self.said.names_more else set()
        usual = set(KINDS[self.said.kind].domains)
        return named & usual or named or usual

    def clause(self, tool: str, way: Way = "to", **options: str) -> Clause:
        words = {"target": self.phrase.runs(self.target), TIMING: self.timing}
        if tool == "home_set":
            words["value"] = self.value
        if tool == "home_colour":
            words["colour"] = self.phrase.runs([word for word in self.rest if word.has("colour")])
        found = {name: stretches for name, stretches in words.items() if stretches}
        return Clause("call", *self.phrase.stretch, tool, dict(options), found, way)

    def _is_placing(self, word: Word) -> bool:
        """The "on" of "on the landing" is no verb."""
        before, after = self.phrase.beside(word, -1), self.phrase.beside(word, 1)
        if not word.has("within") or not before.pieces or before.has("verb.plain", "joint", "filler"):
            return False
        has_verb = any(other.has("verb") and not other.has("verb.plain", "within") for other in self.rest)
        return after.has("determiner") or (after in self.nouns and has_verb)


def _courtesies(phrase: Phrase) -> Iterable[Stretch]:
    """Those that the core knows, and that would otherwise be unknown words here."""
    for stretch in find(phrase.text, "wishes", "courtesies", within=phrase.stretch):
        inside = [word for word in phrase.words if touches(word, [stretch])]
        if any(not word.tags for word in inside) and not any(word.has(DEVICE, AREA) for word in inside):
            yield stretch


def _value(phrase: Phrase, marks: Sequence[Mark], names: Sequence[Stretch]) -> tuple[Stretch, ...]:
    for found in marks:
        if phrase.is_level(found):
            return ((found.start, found.end),)
        inside = [word for word in phrase.words if touches(word, [(found.start, found.end)])]
        if inside and _is_bare_level(phrase, found, inside[0], marks):
            gear = phrase.beside(inside[-1], 1)
            return (span([*inside, gear] if gear.has("gear") else inside),)
    return tuple(at for at in phrase.named_levels() if not any(s < at[1] and at[0] < e for s, e in names))[:1]


def _is_bare_level(phrase: Phrase, found: Mark, word: Word, marks: Sequence[Mark]) -> bool:
    """A bare number may as well be part of a name, or a time."""
    if (
        not isinstance(found.value, Quantity)
        or found.value.unit
        or found.value.is_ordinal
        or word.has("slightly")
    ):
        return False
    is_switching = bool(phrase.having("verb.on", "verb.off", "verb.lock", "verb.unlock"))
    is_time = any(isinstance(m.value, Moment) and m.start <= found.start < m.end for m in marks)
    if is_time and (is_switching or phrase.having("verb.open", "verb.close")):
        return False
    if phrase.beside(word, -1).has("absolute", "step", "way", "what", "verb.on", "pronoun"):
        return True
    return not (is_switching or phrase.is_known(word) or word.has("filler"))
