"""The rules for questions about a home. What could as well be about the weather is left to it."""

from collections.abc import Sequence

from edge_agent.home_assistant.directory import Description
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.phrase import ACTING, PADDING
from edge_agent.home_assistant.sorting import Sorted
from edge_agent.home_assistant.vocabulary import DEVICE, meanings
from edge_agent.language.clause import Clause
from edge_agent.language.marks import Mark

_OUTDOORS = ("same.garden", "same.outdoors", "same.terrace")


def is_question(words: Sorted, marks: Sequence[Mark]) -> bool:
    phrase, first = words.phrase, words.phrase.first
    asking = [word for word in phrase.having("ask") if word not in words.nouns or not word.pieces[0].is_word]
    # In a script without spaces, the question's word may stand anywhere.
    if first in asking or any(not word.pieces[0].is_word for word in asking):
        return not phrase.having("polite") or any(word.has("ask.what", "ask.which") for word in asking)
    if first.has(*ACTING):
        return False
    if any(m.value == "condition" and m.end <= phrase.stretch[0] + 1 for m in marks) and words.has("being"):
        return True
    is_sensor = words.domains == {"sensor"} and words.said.names_more
    if (is_sensor or words.has("what")) and not (words.has(*ACTING, "colour", "times") or words.value):
        return True
    return phrase.text[: phrase.stretch[1] + 1].rstrip().endswith("?") and words.has("is")


def read_question(home: Home, words: Sorted, *, has_last: bool) -> list[Clause]:
    phrase, what = words.phrase, meanings(words.phrase.words, "what")
    said = home.directory.describe(phrase.said(words.nouns), floors=False)
    if not said.devices:
        said = home.directory.describe(phrase.said(words.nouns), loosely=True)
    if words.timing or words.has("how_to") or not said.devices or not _has_only_a_predicate_unknown(words):
        return []
    if not (
        _names_a_device(words, said)
        or _is_about_a_room(home, words, said, what)
        or _needs_no_name(words, has_last)
    ):
        return []
    words.target = words.nouns
    return [words.clause("home_state", "to", **({"what": what[0]} if what else {}))]


def _has_only_a_predicate_unknown(words: Sorted) -> bool:
    """As "free" is in "Is the dryer free?"."""
    if not words.unknown:
        return True
    is_named = any(word.has(DEVICE) for word in words.nouns) or (bool(words.value) and bool(words.said.areas))
    return is_named and all(word.start > words.nouns[-1].start for word in words.unknown)


def _names_a_device(words: Sorted, said: Description) -> bool:
    if any(word.has(DEVICE) for word in words.nouns):
        return any(device.domain != "weather" for device in said.devices)
    if said.kind:
        is_placed = (
            bool(said.own_keys) or words.has("is", "setting", "here", "what") or said.kind == "battery"
        )
        return is_placed and said.kind != "everything"
    is_partly_named = any(not word.tags and word.pieces[0].text.isalpha() for word in words.nouns)
    return said.names_more and is_partly_named and words.has("is", "what")


def _is_about_a_room(home: Home, words: Sorted, said: Description, what: list[str]) -> bool:
    if said.kind or said.names_more or said.floor:
        return False
    if not what:
        return bool(said.areas) and words.has("is")
    if (
        words.has("here", "indoors")
        or (said.areas and not said.has(*_OUTDOORS))
        or what[0] in ("volume", "brightness")
    ):
        return True
    rooms = said.areas or {home.room} - {""}
    is_measured = any(d.domain in ("sensor", "climate") and d.area in rooms for d in said.devices)
    is_all = len(words.phrase.text[words.phrase.stretch[1] :]) < 2 and words.phrase.stretch[0] < 8
    is_bare = all(word.has("ask", "indoor_measure", "setting", *PADDING) for word in words.rest)
    return is_measured and (bool(said.areas) or (is_all and is_bare and words.has("indoor_measure")))


def _needs_no_name(words: Sorted, has_last: bool) -> bool:
    is_about_people = bool(words.phrase.having("ask.which", "kind.person")) and words.has("is.home")
    is_about_last = has_last and words.has("pronoun") and words.has("is") and not words.nouns
    is_about_locks = words.has("everywhere", "all") and words.has("is.locked", "is.unlocked")
    return words.has("is.playing") or is_about_locks or is_about_people or is_about_last
