"""Which words of a clause say what device it is for, and which words beside it complete them."""

from collections.abc import Sequence

from edge_agent.home_assistant.devices import KINDS
from edge_agent.home_assistant.phrase import ACTING, PADDING, SCOPES, Phrase, touches
from edge_agent.home_assistant.vocabulary import AREA, DEVICE, Word, meanings
from edge_agent.language.clause import Clause, Stretch
from edge_agent.types import Call

_WATERING = ("kind.water", "kind.sprinkler")


def target_in(phrase: Phrase, pointed: Sequence[Stretch], domains: set[str] | None) -> list[Word]:
    """What the reader pointed at, less its stray verbs, and with the names and the room that it left out."""
    nouns = [word for word in phrase.nouns() if touches(word, pointed) or _may_be_meant(word, domains)]
    found = [
        w
        for w in phrase.words
        if touches(w, pointed) and (w in nouns or not w.has(*ACTING, "pause", "ask", "kind.music"))
    ]
    if not any(word in nouns or not word.tags for word in found):
        found += nouns
    for word in (*phrase.words, *phrase.words[::-1]):
        if word not in found and _belongs(phrase, word, found, nouns):
            found.append(word)
    if not domains and all(word.has(AREA, *PADDING, *SCOPES) for word in found):
        found += _unplaced(phrase, found, nouns)
    return phrase.with_links([word for word in phrase.words if word in found or word.has(*SCOPES)])


def _unplaced(phrase: Phrase, found: Sequence[Word], nouns: Sequence[Word]) -> list[Word]:
    """So that "water the yard" does not mean its lights, nor "start the kiln" the last device."""
    if kinds := [word for word in phrase.having("kind") if word in nouns or word.has(*_WATERING)]:
        return kinds
    unknown = [word for word in phrase.words if not word.tags and not word.is_number]
    if any(word.has(AREA) for word in found):
        return [
            word for word in unknown if word is phrase.first and not phrase.having(*ACTING, "what", "ask")
        ]
    leads = [word for word in unknown if phrase.beside(word, -1).has("determiner")]
    return [] if phrase.having("pronoun") else leads[:1]


def _may_be_meant(word: Word, domains: set[str] | None) -> bool:
    """Not the door of "pause it, someone's at the door"."""
    kinds = [KINDS[kind] for kind in word.meanings("kind")]
    return not domains or not kinds or word.has(DEVICE, AREA) or any(kind.domains & domains for kind in kinds)


def _belongs(phrase: Phrase, word: Word, found: Sequence[Word], nouns: Sequence[Word]) -> bool:
    """Unknown words count too, so that "the lights in the annexe" never comes to mean "the lights"."""
    before, after = phrase.beside(word, -1), phrase.beside(word, 1)
    lead = phrase.beside(word, -2) if before.has("determiner") else before
    is_placed = lead.has("within") and not lead.has("absolute", "timer.called")
    if word in nouns:
        is_other_kind = word.has("kind") and any(other.has("kind") for other in found)
        is_room = (
            word.has(AREA) and not word.pieces[0].is_word and not any(other.has(AREA) for other in found)
        )
        return before in found or after in found or is_room or (is_placed and not is_other_kind)
    if word.tags or word.is_number:
        return False
    is_room = is_placed and before.has("determiner") and phrase.beside(word, -3) in found
    return is_room or (after in found and before.has("determiner"))


def near_words(clause: Clause, phrase: Phrase, target: Sequence[Word], last_turn: Call | None) -> str:
    """The words that "it" stands for, or that lend their room or their kind to "and the hall"."""
    last = str(last_turn.args.get("target", "")) if last_turn else ""
    before, after = (next((p for p in phrase.parts_beside(step) if p.nouns()), None) for step in (-1, 1))
    if not any(not word.has(*SCOPES, "pronoun", "filler", "determiner") for word in target):
        other = before or (None if last and phrase.having("pronoun") else after)
        return other.said(other.nouns()) if other else last
    kinds = set(meanings(target, "kind"))
    # "Turn off the study lights and close the blinds" stays in the study.
    is_same_room = before and kinds and kinds.isdisjoint(meanings(before.nouns(), "kind"))
    if before and (is_same_room or phrase.having("there") or not phrase.having(*ACTING)):
        return before.said(before.nouns())
    if after and not (phrase.having(*ACTING) and after.having(*ACTING)):
        is_shared = after.having("within") and not any(word.has(AREA) for word in target)
        return after.said([word for word in after.nouns() if is_shared or word.has("kind")] or after.nouns())
    return last if clause.follows or phrase.having("there") else ""
