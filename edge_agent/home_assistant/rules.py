"""Reading plain orders and questions without the model."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.home_assistant.binding import SWITCHES, last_call
from edge_agent.home_assistant.corrections import read_corrected
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.order_rules import read_order
from edge_agent.home_assistant.phrase import ACTING, NOUNS, PADDING, Phrase, between_joints, touches
from edge_agent.home_assistant.question_rules import is_question, read_question
from edge_agent.home_assistant.sorting import Sorted
from edge_agent.home_assistant.sparing import is_narrowed
from edge_agent.home_assistant.text_rules import read_with_text
from edge_agent.home_assistant.vocabulary import AREA, DEVICE
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.tools.tool import Context
from edge_agent.types import Call

MAX_CHARS = 300
_CONFUSABLE = (*SWITCHES, "home_set", "home_media", "home_vacuum")
_EFFECTS = {
    **dict.fromkeys(("on", "open", "clean", "resume"), "start"),
    **dict.fromkeys(("off", "close", "stop", "dock", "pause"), "end"),
}


def read(home: Home, context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
    if len(context.question) > MAX_CHARS:
        return []
    whole = Phrase(home.directory, context.question)
    if corrected := read_corrected(whole, marks):  # Its parts alone would each pass for an order.
        is_all = not any(word.has(*ACTING, *NOUNS) for word in whole.without([stretch]).words)
        return [corrected] if is_all else []
    phrase = _with_opening(Phrase(home.directory, context.question, stretch))
    if (clauses := read_with_text(home, phrase, marks)) is not None:
        return clauses
    words, last = Sorted(phrase, marks), last_call(context)
    if not words.is_one_clause or (phrase.having("timer.timer", "timer.other") and not phrase.having(DEVICE)):
        return []
    has_subject = bool(last) or any(part.nouns() for part in phrase.parts_beside(-1))
    if is_question(words, marks):
        has_subject |= any(part.nouns() for part in phrase.parts_beside(1))
        return read_question(home, words, has_last=has_subject)
    if last and last.args.get("way", "to") != "to" and _is_only_more(words):
        return [replace(words.clause("home_set", last.args["way"]), follows=True)]
    if clauses := read_order(words, has_last=has_subject):
        return clauses
    return (_as_its_neighbour(words, marks) or _as_the_last(words, last)) if words.is_only_target else []


def disagrees(home: Home, context: Context, marks: Sequence[Mark], clause: Clause) -> bool:
    """Whether the words of a change plainly ask for another: "lock" for "turn on", "up" for "down"."""
    if len(context.question) > MAX_CHARS:
        return False
    whole = Phrase(home.directory, context.question)
    if is_narrowed(whole) or _misreads_a_name(whole, marks, clause):
        return True
    if clause.tool == "home_calendar":
        return not home.directory.of_domains(["calendar"])
    if clause.tool == "home_list":  # The reader may take a part of the item for the list's name.
        named = " ".join(whole.text[slice(*at)] for at in clause.words.get("target", ()))
        said = home.directory.describe(named, loosely=True)
        return bool(said.areas) and not said.devices
    if clause.tool == "home_state" and clause.role == "call":  # "Make sure that it is shut" is an order.
        return whole.over((clause.start, clause.end)).first.has("insisting")
    if clause.tool not in _CONFUSABLE or clause.withdrawn:
        return False
    words = Sorted(whole.over((clause.start, clause.end)), marks)
    effects = _plain_effects(words)
    is_same_level = bool(words.value) and {_effect(clause), *effects} <= {"start", "end", "to"}
    return bool(effects) and _effect(clause) not in effects and not is_same_level


def agrees(home: Home, context: Context, marks: Sequence[Mark], clause: Clause) -> bool:
    """Whether the words of a change plainly ask for just that."""
    words = Sorted(Phrase(home.directory, context.question, (clause.start, clause.end)), marks)
    return bool(words.nouns) and _plain_effects(words) == {_effect(clause)}


def _plain_effects(words: Sorted) -> set[str]:
    if words.unknown or not words.is_one_clause or not (words.verbs or words.ways) or is_question(words, ()):
        return set()
    return {_effect(found) for found in read_order(words, has_last=True)}


def _misreads_a_name(whole: Phrase, marks: Sequence[Mark], clause: Clause) -> bool:
    """It keeps one that was taken back or ruled out, or takes one such as "Hue Go" for a colour."""
    corrected = read_corrected(whole, marks)
    kept = whole.without(clause.withdrawn).having(DEVICE, AREA, "kind")
    if corrected and any(touches(word, corrected.withdrawn) for word in kept):
        return True
    if clause.withdrawn and not corrected and whole.having("except"):
        return True
    for word in whole.having("ruling_out"):
        after = whole.beside(word, 2) if whole.beside(word, 1).has("determiner") else whole.beside(word, 1)
        if whole.beside(word, -1).has("pause") and touches(after, clause.words.get("target", ())):
            return True
    names = (word for word in whole.having(DEVICE) if not word.has("colour"))
    return any(touches(word, clause.words.get("colour", ())) for word in names)


def _effect(clause: Clause) -> str:
    """The same for readings that come to the same change."""
    named = clause.options.get("control") or clause.options.get("job") or SWITCHES.get(str(clause.tool))
    effect = str(named or (clause.way if clause.tool == "home_set" else clause.tool))
    return _EFFECTS.get(effect, effect)


def _with_opening(phrase: Phrase) -> Phrase:
    """The core takes "first", "next" and "right" for fillers, but here they open names and orders."""
    start, end = phrase.stretch
    for word in phrase.over((0, end)).having(DEVICE, AREA, "floor", "verb.next", "aside"):
        if word.start < start and not phrase.text[word.end : start].strip():
            return phrase.over((word.start, end))
    return phrase


def _is_only_more(words: Sorted) -> bool:
    is_all = all(word.has("more", "slightly", *PADDING) for word in words.rest)
    return is_all and words.has("more") and not (words.target or words.value)


def _as_its_neighbour(words: Sorted, marks: Sequence[Mark]) -> list[Clause]:
    """In "turn off the fan and the lamp", the lamp takes the verb beside it."""
    for step in (-1, 1):
        for part in words.phrase.parts_beside(step):
            other = Sorted(part, marks)
            if other.has("except") or is_question(other, ()):
                return []
            for model in read_order(other, has_last=False)[:1]:
                shared = {name: at for name, at in model.words.items() if name in ("value", "colour")}
                own = words.clause(str(model.tool), model.way, **model.options)
                return [replace(own, words={**own.words, **shared})]
            if other.unknown or other.has(*ACTING, "being"):
                break
    return []


def _as_the_last(words: Sorted, last: Call | None) -> list[Clause]:
    """A whole request such as "and the hall too" repeats the last turn's call."""
    whole = Phrase(words.phrase.directory, words.phrase.text)
    if not last or "target" not in last.args or not whole.having("also") or between_joints(whole.words)[1:]:
        return []
    options = {name: value for name, value in last.args.items() if name in ("control", "job", "edit")}
    return [replace(words.clause(last.tool, **options), follows=True)]
