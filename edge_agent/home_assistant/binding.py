"""Completing any reader's clause with the words that its tool will use."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from edge_agent.home_assistant.devices import ROBOTS
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.phrase import (
    ACTING,
    Phrase,
    touches,
)
from edge_agent.home_assistant.sparing import Sparing, kept_as_it_is, sparing_for
from edge_agent.home_assistant.target_words import near_words, target_in
from edge_agent.home_assistant.vocabulary import AREA, DEVICE, Word, first_word
from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Name, Quantity
from edge_agent.reasoning.utterance import USED, is_time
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
_SPARING = (*SWITCHES, "home_set", "home_colour", "home_media", "home_vacuum", "home_state")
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
    verbs = [f"verb.{option}" for option in options.values()] + ["verb.send"] * (clause.tool == "home_vacuum")
    verbs += ["item.done"] * (options.get("edit") == "complete")
    clause = _using(clause, phrase.runs(phrase.having(*verbs)))
    if clause.tool in TIMERS:
        return _timer(clause, phrase, marks)
    if clause.tool == "home_broadcast":
        return clause
    clause = _with_bare_item(clause, phrase) if "item" in words else clause
    phrase = phrase.without(at for name in _TEXTS for at in clause.words.get(name, ()))
    whole = Phrase(home.directory, context.question, without=clause.withdrawn)
    if clause.tool in _SPARING and (sparing := sparing_for(whole, phrase)):
        if sparing.is_all_of(phrase):
            return _left_alone(clause, phrase)
        clause, phrase = _sparing(clause, sparing), phrase.without([sparing.stretch])
    clause = _with_target(clause, phrase, last)
    if clause.tool in ("home_set", *SWITCHES):
        clause = _with_timing(home, _with_value(clause, phrase, marks), marks, context.now)
    return _following(clause, phrase, last) if clause.follows else clause


def _with_bare_item(clause: Clause, phrase: Phrase) -> Clause:
    """Without the order's only verb, which a reader may take for the item's first or last word."""
    item = [word for word in phrase.words if touches(word, clause.words["item"])]
    verbs = phrase.having("verb.add", "verb.complete", "verb.remove")
    if item[1:] and verbs == item[:1] and item[0] is phrase.first:
        return replace(clause, words={**clause.words, "item": phrase.runs(item[1:])})
    if item[1:] and verbs == item[-1:] and not item[-1].pieces[0].is_word:
        return replace(clause, words={**clause.words, "item": phrase.runs(item[:-1])})
    return clause


def _left_alone(clause: Clause, phrase: Phrase) -> Clause:
    """An exception that was read as an order changes nothing, whichever tool it was given."""
    spared = phrase.said(phrase.nouns() or phrase.words)
    options = {**clause.options, "target": spared, "but": spared}
    return replace(clause, options=options, words={USED: (phrase.stretch,)}, follows=False, sure=True)


def _sparing(clause: Clause, sparing: Sparing) -> Clause:
    return _using(replace(clause, words={**clause.words, "but": (sparing.spared,)}), [sparing.cue])


def _with_target(clause: Clause, phrase: Phrase, last: Call | None) -> Clause:
    words: Words = dict(clause.words)
    pointed, domains = words.pop("target", ()), _DOMAINS.get(str(clause.tool))
    if clause.tool == "home_list_items":  # The bread of "Is bread on the list?" is no part of its name.
        lists = phrase.having("kind.list", DEVICE)
        pointed = tuple(at for at in pointed if any(touches(word, [at]) for word in lists)) or pointed
    target = target_in(phrase, pointed, domains)
    if clause.tool == "home_set" and "value" not in words and all(w.is_number and not w.tags for w in target):
        target = []  # The figure of "make it 22", to which a reader may point as to a name.
    target = target or phrase.having("kind.mower", "kind.vacuum")
    words[USED] += phrase.runs(target)
    options: JsonObject = {"target": phrase.said(target), "near": near_words(clause, phrase, target, last)}
    if any(options["near"] in phrase.text[slice(*at)] for at in words.get("but", ())):
        options["near"] = ""
    if clause.tool == "home_list_items" and not target and phrase.having("to_buy"):
        shopping = first_word("same", "shopping")
        options["target"] = shopping if phrase.directory.describe(shopping, loosely=True).devices else ""
    if clause.tool in SWITCHES and "but" not in words and (spared := kept_as_it_is(phrase, target)):
        options["but"] = spared
    if clause.tool == "home_turn_on" and phrase.having("opening"):
        options["says_open"] = True
    if clause.tool == "home_state":
        options["asked"] = phrase.said(
            [w for w in phrase.words if w not in target or _tells_state(phrase, w)]
        )
    return replace(clause, words=words, options=options | {k: v for k, v in clause.options.items() if v})


def _using(clause: Clause, stretches: Iterable[Stretch]) -> Clause:
    return replace(clause, words={**clause.words, USED: (*clause.words.get(USED, ()), *stretches)})


def _tells_state(phrase: Phrase, word: Word) -> bool:
    """As the "home" of "Is anyone home?" and the "on" of "any lights on upstairs" do."""
    return word.has("kind.person", "everywhere") or (
        word.has("within") and not phrase.beside(word, 1).has("determiner")
    )


def _with(clause: Clause, **options: object) -> Clause:
    return replace(clause, options=clause.options | options)


def _with_value(clause: Clause, phrase: Phrase, marks: Sequence[Mark]) -> Clause:
    """A figure gives the level whichever tool was chosen: "open it halfway", "put the fan on at 40%"."""
    is_setting, free = clause.tool == "home_set", phrase.without(clause.words[USED])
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
    clause = _using(clause, phrase.runs(phrase.having("slightly", "greatly")))
    if is_setting and (factors := phrase.runs(phrase.over(phrase.stretch).having("times"))):
        return _using(replace(clause, words={**clause.words, "value": factors[:1]}), figures)
    if value := clause.words.get("value"):
        clause = _with_way(clause, phrase, value[0], numbers)
    return _with(clause, way=clause.way) if is_setting else clause


def _with_way(clause: Clause, phrase: Phrase, value: Stretch, numbers: Sequence[Mark]) -> Clause:
    """ "Down to 20" and "all the way up" are no steps, but "down one and a half degrees" is."""
    lead = phrase.over((clause.start, value[0])).words[-1:]
    units = {m.value.unit for m in numbers if isinstance(m.value, Quantity) and touches(m, [value])}
    is_named = bool(phrase.over(value).named_levels()) and units <= {None, "percent"}
    if clause.tool == "home_set" and (is_named or any(word.has("absolute") for word in lead)):
        return replace(clause, way="to")
    is_step = any(word.has("step") for word in lead)
    return replace(clause, sure=False) if is_step and clause.way == "to" else clause


def _with_timing(home: Home, clause: Clause, marks: Sequence[Mark], now: datetime) -> Clause:
    """One plain delay or length is Home Assistant's to keep. Any other timing stays, and is refused."""
    pointed, verb = clause.words.get(TIMING, ()), SWITCHES.get(str(clause.tool))
    times = [m for m in marks if is_time(m) and touches(m, pointed)]
    can_wait = "schedule_command" in home.offered and verb not in (None, "stop", "unlock")
    if not times or not can_wait or "value" in clause.words or any(m.start >= times[0].end for m in times):
        return clause
    time = times[0].value
    words = {name: at for name, at in clause.words.items() if name != TIMING}
    words[USED] = (*words.get(USED, ()), (times[0].start, times[0].end))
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
        words[USED] += phrase.runs(phrase.having("step"))
    return replace(clause, words={name: at for name, at in words.items() if at}, follows=False)
