"""Plain on and off for a client that sends Home Assistant's tools without its list of devices.

The user's own words go out as the name, and Home Assistant matches them or fails.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import dropwhile

from edge_agent.home_assistant.devices import KINDS
from edge_agent.home_assistant.home import own_name
from edge_agent.home_assistant.phrase import ACTING, between_joints, span, touches
from edge_agent.home_assistant.rules import MAX_CHARS
from edge_agent.home_assistant.switching import POWERED
from edge_agent.home_assistant.vocabulary import Word, meanings, words_of
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.reasoning.utterance import is_time
from edge_agent.tools.pack import BuiltInPack
from edge_agent.tools.tool import Context, Tool
from edge_agent.types import JsonObject

_VERBS = {"HassTurnOn": "verb.on", "HassTurnOff": "verb.off"}
_NO_NAME = (*ACTING, "being", "ask", "pronoun", "except", "here", "there", "absolute", "determiner", "within")


def pack_without_list(tools: Iterable[Tool]) -> BuiltInPack | None:
    switches = {_VERBS[name]: tool for tool in tools if (name := own_name(tool.name)) in _VERBS}
    return BuiltInPack("home_assistant", [], read=partial(_read, switches)) if switches else None


def _read(
    switches: dict[str, Tool], context: Context, marks: Sequence[Mark], stretch: Stretch
) -> list[Clause]:
    """All of the request must be one plain order, whichever stretch of it is asked for."""
    text = context.question
    if len(text) > MAX_CHARS or ("?" in text and not words_of(text)[0].has("filler")):
        return []
    verb, things = _order(words_of(text))
    tool = next((tool for tag, tool in switches.items() if verb and verb.has(tag)), None)
    is_timed = any(is_time(mark) for mark in marks)
    is_qualified = any(mark.value in ("negation", "correction", "condition") for mark in marks)
    parts = between_joints(things)
    if not tool or is_timed or is_qualified or not all(targets := [_target(text, part) for part in parts]):
        return []
    cuts = [0, *(part[0].start for part in parts[1:]), len(text)]
    known = tool.parameters["properties"]
    return [
        Clause("call", max(cuts[n], stretch[0]), min(cuts[n + 1], stretch[1]), tool.name, target)
        for n, target in enumerate(targets)
        if touches(parts[n][0], [stretch]) and target.keys() <= known.keys()
    ]


def _order(found: list[Word]) -> tuple[Word | None, list[Word]]:
    """The "on" or "off" at either end, and the words for what is switched."""
    found = _trimmed(found, "filler", "pause")
    is_led = bool(found) and found[0].has("powering")
    found = found[is_led and not found[0].has("particle") :]
    for end in (0, -1) if found[1:] else ():
        things = _trimmed(found[1:] if end == 0 else found[:-1], "filler")
        if found[end].has("particle") and things and (is_led or things[-1].has("kind")):
            return found[end], things
    return None, []


def _target(text: str, found: list[Word]) -> JsonObject:
    """Empty unless it is sure to reach no lock, door or valve, for which on and off mean something else."""
    is_all = found[0].has("all")
    cut = next((n for n, word in enumerate(found) if word.has("within")), len(found))
    thing, place = (_trimmed(part, "all", "determiner") for part in (found[:cut], found[cut + 1 :]))
    if not thing or any(w.has(*_NO_NAME) and not w.has("kind") for w in thing + place):
        return {}
    domains = next((KINDS[kind].domains for kind in meanings(thing[-1:], "kind")), None)
    if thing[-1].has("way_in", "kind.everything") or (domains and not domains <= set(POWERED)):
        return {}
    if domains and thing[-1].has("kind.light", "kind.lamp", "kind.fan"):
        if thing[-1].is_plural and not place:
            thing, place = thing[-1:], thing[:-1]
        if not thing[1:] and (place or thing[-1].is_plural):
            where = {"area": _said(text, place)} if place else {}
            return where | {"domain": sorted(domains)} if place or is_all else {}
    where = {"area": _said(text, place)} if place else {}
    return {"name": _said(text, thing)} | where | ({} if domains else {"domain": list(POWERED)})


def _trimmed(found: list[Word], *tags: str) -> list[Word]:
    for _ in range(2):
        found = list(dropwhile(lambda word: word.has(*tags) and not word.has("kind"), found))[::-1]
    return found


def _said(text: str, found: Sequence[Word]) -> str:
    return text[slice(*span(found))]
