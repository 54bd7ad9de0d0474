"""Completing any reader's clause with the words that its tool will use."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from edge_agent.home_assistant.devices import KINDS, ROBOTS
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.phrase import (
    ACTING,
    NOUNS,
    PADDING,
    SCOPES,
    Phrase,
    between_joints,
    span,
    touches,
)
from edge_agent.home_assistant.vocabulary import AREA, DEVICE, Word, meanings
from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Name, Quantity, Recurrence
from edge_agent.tools.tool import Context
from edge_agent.types import Call, JsonObject

LAST = "home_last"
"""In the dialogue state: the last call's tool and arguments, with the words for what it reached."""
SWITCHES = {
    "home_turn_on": "on",
    "home_turn_off": "off",
    "home_open": "open",
    "home_close": "close",
    "home_stop": "stop",
    "home_lock": "lock",
    "home_unlock": "unlock",
}
UNDOING = {"on": "off", "off": "on", "open": "close"}
TIMERS = ("timer", "scheduled", "unschedule", "home_timer")
_TEXTS = ("item", "query", "message", "colour", "when", "value", TIMING)
_OUR_OWN = ("choice", "near", "but", "says_open", "asked", "way", "delay_s", "lasting_s")
"""Arguments that no reader fills."""
_DOMAINS = {
    "home_media": {"media_player"},
    "home_play": {"media_player"},
    "home_colour": {"light"},
    "home_vacuum": set(ROBOTS),
    "home_list": {"todo"},
    "home_list_items": {"todo"},
}
_WATERING = ("kind.water", "kind.sprinkler")
_SHOPPING = "shopping"
"""Through its synonyms, this finds a shopping list in any language."""
_INHERITED = ("what", "value", "colour", "asked", "item", "query", "when")

Words = dict[str, tuple[Stretch, ...]]


def mark_names(home: Home, context: Context) -> list[Mark]:
    """An order that leaves one of these unused is asked about, and a forecast hands down to the rules."""
    phrase = Phrase(home.directory, context.question)
    marks = []
    for word in phrase.having(DEVICE, AREA, "indoors"):
        said = home.directory.describe(context.question[word.start : word.end], floors=False)
        is_everyday = word.has(*ACTING, "what", "filler", "everywhere", "floor.outdoors", "same.garden")
        if not is_everyday and not any(
            device.domain in ("script", "weather") for device in said.devices if not said.is_empty
        ):
            marks.append(Mark(word.start, word.end, Name("home", said.text)))
    return marks


def last_call(context: Context) -> Call | None:
    """Not once the talk has moved on, to the weather for instance."""
    last, tools = context.state.get(LAST), context.previous[2] if context.previous else ()
    is_recent = not tools or any(tool.startswith("home_") or tool in TIMERS for tool in tools)
    return Call(last["tool"], last["args"]) if last and is_recent else None


def bind(home: Home, context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    words = {name: at for name, at in clause.words.items() if name not in _OUR_OWN}
    options = {name: value for name, value in clause.options.items() if name not in _OUR_OWN}
    clause, last = replace(clause, words=words, options=options), last_call(context)
    phrase = Phrase(home.directory, context.question, (clause.start, clause.end), clause.withdrawn)
    if clause.tool in SWITCHES and _opens_with_exception(whole := Phrase(home.directory, context.question)):
        # A reader may cut it in two. Either half then stands for the whole, and spares the same devices.
        phrase, clause = whole, replace(clause, words={k: at for k, at in words.items() if k != "target"})
    verbs = [f"verb.{option}" for option in options.values()] + ["verb.send"] * (clause.tool == "home_vacuum")
    clause = _using(clause, phrase.runs(phrase.having(*verbs)))
    if clause.tool in TIMERS:
        return _timer(clause, phrase, marks)
    if clause.tool == "home_broadcast":
        return clause
    clause = _with_bare_item(clause, phrase) if "item" in words else clause
    phrase = phrase.without(at for name in _TEXTS for at in clause.words.get(name, ()))
    clause = _with_target(clause, phrase, last)
    if clause.tool in ("home_set", *SWITCHES):
        clause = _with_timing(home, _with_value(clause, phrase, marks), marks, context.now)
    if _is_cut_from_its_exception(phrase):
        clause = replace(clause, sure=False)
    return _following(clause, phrase, last) if clause.follows else clause


def _opens_with_exception(whole: Phrase) -> bool:
    parts = between_joints(whole.words)
    return whole.first.has("except") and len(parts) == 2 and not any(word.has(*ACTING) for word in parts[0])


def _is_cut_from_its_exception(phrase: Phrase) -> bool:
    """As in "…except the hall | and the stairs", or "except for the hall, | lights off"."""
    if not phrase.having(*ACTING):
        return bool(phrase.over((0, phrase.stretch[1])).having("except"))
    return any(part.first.has("except") for part in phrase.parts_beside(-1)[-1:])


def _with_bare_item(clause: Clause, phrase: Phrase) -> Clause:
    """Without the order's only verb, which a reader may take for the item's first or last word."""
    item = [word for word in phrase.words if touches(word, clause.words["item"])]
    verbs = phrase.having("verb.add", "verb.complete", "verb.remove")
    if item[1:] and verbs == item[:1] and item[0] is phrase.first:
        return replace(clause, words={**clause.words, "item": phrase.runs(item[1:])})
    if item[1:] and verbs == item[-1:] and not item[-1].pieces[0].is_word:
        return replace(clause, words={**clause.words, "item": phrase.runs(item[:-1])})
    return clause


def _with_target(clause: Clause, phrase: Phrase, last: Call | None) -> Clause:
    words: Words = dict(clause.words)
    for exception in phrase.having("except")[:1]:
        words["but"], words["used"] = (_excepted(phrase, exception),), (*words["used"], span([exception]))
        phrase = phrase.without([*words["but"], span([exception])])
    pointed, domains = words.pop("target", ()), _DOMAINS.get(str(clause.tool))
    if clause.tool == "home_list_items":  # The bread of "Is bread on the list?" is no part of its name.
        lists = phrase.having("kind.list", DEVICE)
        pointed = tuple(at for at in pointed if any(touches(word, [at]) for word in lists)) or pointed
    target = _target(phrase, pointed, domains)
    target = target or phrase.having("kind.mower", "kind.vacuum")
    words["used"] += phrase.runs(target)
    options: JsonObject = {"target": phrase.said(target), "near": _near(clause, phrase, target, last)}
    if clause.tool == "home_list_items" and not target and phrase.having("to_buy"):
        has_one = phrase.directory.describe(_SHOPPING, loosely=True).devices
        options["target"] = _SHOPPING if has_one else ""
    if clause.tool == "home_turn_off" and "but" not in words and (spared := _left_on(phrase, target)):
        options["but"] = spared
    if clause.tool == "home_turn_on" and phrase.having("opening"):
        options["says_open"] = True
    if clause.tool == "home_state":
        options["asked"] = phrase.said(
            [w for w in phrase.words if w not in target or _tells_state(phrase, w)]
        )
    return replace(clause, words=words, options=options | {k: v for k, v in clause.options.items() if v})


def _left_on(phrase: Phrase, target: Sequence[Word]) -> str:
    """Those of the target's devices that "…but leave the lamp on" spares from even a moment off."""
    parts = (part for step in (-1, 1) for part in phrase.parts_beside(step)[:1])
    for part in (part for part in parts if part.first.has("insisting") and part.having("verb.on")):
        spared = phrase.directory.describe(part.said(part.nouns()))
        if (
            not spared.is_empty
            and frozenset() < spared.devices < phrase.directory.describe(phrase.said(target)).devices
        ):
            return spared.text
    return ""


def _using(clause: Clause, stretches: Iterable[Stretch]) -> Clause:
    return replace(clause, words={**clause.words, "used": (*clause.words.get("used", ()), *stretches)})


def _tells_state(phrase: Phrase, word: Word) -> bool:
    """As the "home" of "Is anyone home?" and the "on" of "any lights on upstairs" do."""
    return word.has("kind.person", "everywhere") or (
        word.has("within") and not phrase.beside(word, 1).has("determiner")
    )


def _with(clause: Clause, **options: object) -> Clause:
    return replace(clause, options=clause.options | options)


def _excepted(phrase: Phrase, exception: Word) -> Stretch:
    ends = (
        w.start
        for w in phrase.having(*ACTING, "determiner")
        if w.start > exception.end and _ends_exception(phrase, w)
    )
    return exception.end, next(ends, phrase.stretch[1])


def _ends_exception(phrase: Phrase, word: Word) -> bool:
    return (
        word not in phrase.nouns() and not word.has("within") and phrase.beside(word, -1).has(*NOUNS, "pause")
    )


def _target(phrase: Phrase, pointed: Sequence[Stretch], domains: set[str] | None) -> list[Word]:
    """What the reader pointed at, less its stray verbs, and with the names and the room that it left out."""
    nouns = [word for word in phrase.nouns() if touches(word, pointed) or _may_be_meant(word, domains)]
    found = [
        w for w in phrase.words if touches(w, pointed) and (w in nouns or not w.has(*ACTING, "pause", "ask"))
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
    unknown = [word for word in phrase.words if not word.tags and not word.pieces[0].text.startswith("<")]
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
    if word.tags or word.pieces[0].text.startswith("<"):
        return False
    is_room = is_placed and before.has("determiner") and phrase.beside(word, -3) in found
    return is_room or (after in found and before.has("determiner"))


def _near(clause: Clause, phrase: Phrase, target: Sequence[Word], last_turn: Call | None) -> str:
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


def _with_value(clause: Clause, phrase: Phrase, marks: Sequence[Mark]) -> Clause:
    """A figure gives the level whichever tool was chosen: "open it halfway", "put the fan on at 40%"."""
    is_setting, free = clause.tool == "home_set", phrase.without(clause.words["used"])
    numbers = [m for m in marks if isinstance(m.value, Quantity) and (is_setting or phrase.is_level(m))]
    figures = [
        (m.start, m.end) for m in numbers if any(touches(word, [(m.start, m.end)]) for word in free.words)
    ]
    figures += [*free.named_levels(), *free.runs(free.having("greatly"))]
    if (
        figures
        and "value" not in clause.words
        and clause.tool not in ("home_stop", "home_lock", "home_unlock")
    ):
        clause = replace(clause, words={**clause.words, "value": (figures[0],)})
    for start, end in clause.words.get("value", ())[:1]:
        lead = phrase.over((clause.start, start)).words[-1:]
        if is_setting and (any(w.has("absolute") for w in lead) or phrase.over((start, end)).named_levels()):
            clause = replace(clause, way="to")
        elif clause.way == "to" and any(word.has("step") for word in lead):
            clause = replace(clause, sure=False)
    clause = _using(clause, phrase.runs(phrase.having("slightly", "greatly")))
    return _with(clause, way=clause.way) if is_setting else clause


def _with_timing(home: Home, clause: Clause, marks: Sequence[Mark], now: datetime) -> Clause:
    """One plain delay or length is Home Assistant's to keep. Any other timing stays, and is refused."""
    pointed, verb = clause.words.get(TIMING, ()), SWITCHES.get(str(clause.tool))
    times = [m for m in marks if isinstance(m.value, Duration | Moment | Recurrence) and touches(m, pointed)]
    can_wait = "schedule_command" in home.offered and verb not in (None, "stop", "unlock")
    if not times or not can_wait or "value" in clause.words or any(m.start >= times[0].end for m in times):
        return clause
    time = times[0].value
    words = {name: at for name, at in clause.words.items() if name != TIMING}
    words["used"] = (*words.get("used", ()), (times[0].start, times[0].end))
    if isinstance(time, Duration) and verb in UNDOING and not time.until:
        return _with(replace(clause, words=words), lasting_s=round(time.length.total_seconds()))
    if isinstance(time, Moment) and time.clock and not (time.is_ambiguous or time.sun) and time.at > now:
        return _with(
            replace(clause, words=words), delay_s=round((time.offset or time.at - now).total_seconds())
        )
    return clause


def _following(clause: Clause, phrase: Phrase, last: Call | None) -> Clause:
    """Done here, since the core would also hand on the last reply to "Which one?"."""
    if not last or last.tool != clause.tool:
        return replace(clause, follows=False)
    inherited = {name: value for name, value in last.args.items() if name in _INHERITED}
    options = inherited | dict(clause.options)
    if clause.way != "to" and last.args.get("way", "to") == "to":
        options.pop("value", None)
    if clause.way == "to" and "value" not in clause.words and "way" in last.args:
        options["way"] = last.args["way"]
    if "asked" in inherited and not phrase.having("is", "what"):
        options["asked"] = inherited["asked"]
    return replace(clause, options=options, follows=False)


def _timer(clause: Clause, phrase: Phrase, marks: Sequence[Mark]) -> Clause:
    words: Words = dict(clause.words)
    times = tuple((m.start, m.end) for m in marks if isinstance(m.value, Duration))
    if clause.tool == "timer":
        words["length"] = words.pop(TIMING, ()) or times[:1]
    else:
        pointed = [*words.pop("what", ()), *words.pop(TIMING, ()), *times]
        rest = phrase.without(words.get("amount", ()))
        words["what"] = rest.runs(
            [w for w in rest.words if touches(w, pointed) or w.has("all", "timer.timer", AREA)]
        )
        words["used"] += phrase.runs(phrase.having("step"))
    return replace(clause, words={name: at for name, at in words.items() if at}, follows=False)
