"""The rules for orders to devices. Every word must have a part in the reading."""

from edge_agent.home_assistant.binding import SWITCHES
from edge_agent.home_assistant.devices import ROBOTS
from edge_agent.home_assistant.phrase import ACTING, PADDING, SCOPES
from edge_agent.home_assistant.sorting import Sorted
from edge_agent.home_assistant.vocabulary import meanings
from edge_agent.language.clause import Clause, Way

_MAX_UNKNOWN_WORDS, _MAX_UNKNOWN_CHARACTERS = 3, 5
_TOOLS = {verb: tool for tool, verb in SWITCHES.items()}
_CONTROLS = ("unmute", "mute", "next", "previous", "pause", "resume", "play")
_AGREEING = ({"on", "open"}, {"off", "close", "stop"}, {"lock", "close"}, {"unlock", "open"})
_AROUND_FIGURES = ("slightly", "greatly", "absolute", "step", "gear", "setting", "times")
_ALLOWED = (*PADDING, *SCOPES, *ACTING, *_AROUND_FIGURES, "polite", "colour", "except", "joint")


def read_order(words: Sorted, *, has_last: bool) -> list[Clause]:
    """`has_last`: the last turn was about a device, which words without one may mean."""
    if not _is_plain(words):
        return []
    is_about_it = words.has("pronoun") and words.has(*ACTING)
    has_subject = bool(words.nouns) or words.has("here") or (not words.unknown and (has_last or is_about_it))
    if words.phrase.over(words.phrase.stretch).having("times"):
        return [words.clause("home_set")] if has_subject and not words.unknown else []
    if words.has("colour"):
        brightness = [words.clause("home_set", what="brightness")] if words.value else []
        return [words.clause("home_colour"), *brightness] if has_subject and words.verbs <= {"on"} else []
    clause = _robot(words) or _level(words, has_subject) or _media(words) or _switch(words)
    return [clause] if clause else []


def _is_plain(words: Sorted) -> bool:
    """It tells of nothing, and has unknown words only side by side, where a name would stand."""
    allowed = (*_ALLOWED, "being") if words.has("insisting") else _ALLOWED
    if words.is_qualified or not all(word.has(*allowed) for word in words.rest):
        return False
    if not words.unknown:
        return True
    first, is_spaced = words.phrase.first, words.unknown[0].pieces[0].is_word
    is_led = first.has(*ACTING) or (first.has("determiner") and not is_spaced)
    is_short = len(words.unknown) <= (_MAX_UNKNOWN_WORDS if is_spaced else _MAX_UNKNOWN_CHARACTERS)
    return is_led and is_short and len(words.phrase.runs(words.unknown)) == 1 and not words.timing


def _robot(words: Sorted) -> Clause | None:
    is_robot = words.has("kind.vacuum") or (bool(words.domains) and words.domains <= set(ROBOTS))
    is_homeward = words.has("is.home") and words.verbs <= {"clean"}
    if is_robot and ("dock" in words.verbs or is_homeward):
        return words.clause("home_vacuum", job="dock")
    is_place = not words.domains and not words.unknown and bool(words.phrase.directory.of_domains(ROBOTS))
    if "clean" in words.verbs and (is_robot or is_place):
        return words.clause("home_vacuum", job="dock" if words.verbs & {"stop", "off", "pause"} else "clean")
    return None


def _level(words: Sorted, has_subject: bool) -> Clause | None:
    what, verbs = meanings(words.rest, "what"), words.verbs
    is_understood = what[:1] in (["volume"], ["brightness"]) or (
        what[:1] == ["temperature"] and words.has(*ACTING)
    )
    if not (has_subject or is_understood) or (words.unknown and not words.said.kind):
        return None
    if len(words.ways) > 1 or verbs - {"on", "off", "open", "close", "pause"}:
        return None
    is_step = words.has("slightly", "step", "comparing")
    way = _way(words, is_step)
    if not is_step and (verbs & {"open", "close", "off"} or ("on" in verbs and not words.value and not what)):
        return None  # "Shut it down" is no step, and binding gives "open it halfway" its figure.
    if way != "to" and not (words.value or is_step or what) and "cover" in words.domains:
        return words.clause("home_open" if way == "up" else "home_close")
    if words.value or way != "to" or (what and not verbs and words.has("verb.plain")):
        return words.clause("home_set", way, **({"what": what[0]} if what else {}))
    return None


def _way(words: Sorted, is_step: bool) -> Way:
    # One word may both turn on and open.
    moves = {"open", "close", "on", "off"} if words.domains == {"cover"} else {"open", "close"}
    if is_step and words.verbs & moves:
        return "up" if words.verbs & moves & {"open", "on"} else "down"
    return "up" if words.ways == ["up"] else "down" if words.ways else "to"


def _media(words: Sorted) -> Clause | None:
    control = next((name for name in _CONTROLS if name in words.verbs), None)
    has_players = bool(words.phrase.directory.of_domains(["media_player"]))
    if not control or not has_players or words.unknown or words.verbs & {"stop", "off"}:
        return None
    if control == "pause" and words.domains and "media_player" not in words.domains:
        return words.clause("home_stop")
    return words.clause("home_media", control="resume" if control == "play" else control)


def _switch(words: Sorted) -> Clause | None:
    verbs = words.verbs - {"play"}
    if words.said.kind == "awning" and words.has("outward"):
        verbs = verbs - {"off"} | {"open"}
    if not verbs and words.domains and words.domains <= {"scene", "script"} and not words.unknown:
        verbs = {"on"}
    if not verbs or not any(verbs <= agreeing for agreeing in _AGREEING):
        return None
    verb = next(name for name in ("unlock", "lock", "off", "open", "close", "on", "stop") if name in verbs)
    is_only_for_devices = verb in ("lock", "unlock") or (words.has("powering") and words.has("particle"))
    if words.unknown and not is_only_for_devices and not (words.said.kind and verb != "stop"):
        return None
    has_object = words.target or words.has("pronoun", "here") or not words.has("filler")
    return words.clause(_TOOLS[verb]) if has_object or verb in ("stop", "lock", "off") else None
