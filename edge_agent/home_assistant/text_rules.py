"""The rules for requests that hold a free text: a list's item, a song, a timer's name, an announcement."""

from collections.abc import Sequence
from itertools import dropwhile

from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.phrase import ACTING, PADDING, Phrase, between_joints, span, touches
from edge_agent.home_assistant.vocabulary import AREA, DEVICE, Word, meanings
from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Duration, Mark, Moment
from edge_agent.reasoning.utterance import USED

_EDITS = ("verb.complete", "verb.remove", "verb.add")


def read_with_text(home: Home, phrase: Phrase, marks: Sequence[Mark]) -> list[Clause] | None:
    """None where the phrase is about none of these things."""
    marks = [m for m in marks if phrase.stretch[0] <= m.start < phrase.stretch[1]]
    first = phrase.first
    if first.has("verb.broadcast") and first.end < phrase.stretch[1]:
        message = (first.end, phrase.stretch[1])
        return [Clause("call", *phrase.stretch, "home_broadcast", words={"message": (message,)})]
    if phrase.having("timer.timer") and "HassStartTimer" in home.offered:
        return _timer(phrase, marks)
    if names := _naming(home, phrase, "todo", "kind.list"):
        is_qualified = any(found.value in ("correction", "negation") for found in marks)
        return [] if is_qualified else _list(phrase, names)
    if home.directory.of_domains(["todo"]) and (clauses := _unnamed_list(phrase)):
        return clauses
    if names := _naming(home, phrase, "calendar", "kind.calendar"):
        when = tuple((m.start, m.end) for m in marks if isinstance(m.value, Moment))[:1]
        words = {"target": (span(names),)} | ({"when": when} if when else {})
        return [Clause("call", *phrase.stretch, "home_calendar", words=words)] if phrase.having("ask") else []
    if first.has("verb.play") and not phrase.having("verb.next", "verb.previous"):
        return _play(phrase)
    return None


def _naming(home: Home, phrase: Phrase, domain: str, kind: str) -> list[Word]:
    """The last words that name a list or a calendar, with those that qualify it."""
    if not home.directory.of_domains([domain]):
        return []

    def is_one(word: Word) -> bool:
        if not word.has(DEVICE, "same"):
            return word.has(kind) and not (word is phrase.first and word.has("ask"))
        said = home.directory.describe(phrase.text[word.start : word.end], loosely=not word.has(DEVICE))
        return bool(said.devices) and all(device.domain == domain for device in said.devices)

    names = [word for word in phrase.words if is_one(word)][-1:]
    while names and (before := phrase.beside(names[0], -1)).pieces:
        if before.has("around_item", "determiner", *_EDITS, "ask") and not is_one(before):
            break
        names.insert(0, before)
    said = home.directory.describe(phrase.said(names), loosely=True)
    is_plain = any(word.has(kind) for word in names) and phrase.beside(names[0], -1).has("determiner")
    return names if names and (said.devices or is_plain) else []


def _list(phrase: Phrase, names: list[Word]) -> list[Clause]:
    target = (span(names),)
    others = [word for word in phrase.words if word not in names]
    asks = phrase.first.has("ask") or any(
        w.has("ask") and not phrase.text[w.start].isascii() for w in others[-1:]
    )
    verb = next((word for word in others if word.has(*_EDITS)), None)
    parts = _parts(phrase, names, verb)
    if asks and not (verb is phrase.first and parts) and not (verb and phrase.having("polite")):
        is_named = any(word.has(DEVICE, "kind.list", "same.tasks") for word in names)
        return (
            [Clause("call", *phrase.stretch, "home_list_items", words={"target": target})] if is_named else []
        )
    items = [part for part in parts if not all(word.has("pronoun") for word in part)]
    if (
        not verb
        or len(items) != 1
        or (items[0][0].start < verb.start and len(parts) == 1 and phrase.text[verb.start].isascii())
    ):
        return []
    is_done = any(word.has("item.done") for word in others if word not in items[0])
    edit = "complete" if is_done else next(tag for tag in _EDITS if verb.has(tag)).partition(".")[2]
    each = between_joints(items[0])
    cuts = [phrase.stretch[0], *(item[0].start for item in each[1:]), phrase.stretch[1]]
    options = {"edit": edit, "target": phrase.said(names)}
    return [
        Clause("call", cuts[n], cuts[n + 1], "home_list", options, {"item": (span(item),), USED: target})
        for n, item in enumerate(each)
    ]


def _unnamed_list(phrase: Phrase) -> list[Clause]:
    """Such as "What do we need to buy?", and "tick it off", whose item tells the list."""
    if phrase.having("to_buy") and phrase.having("ask.what") and not phrase.nouns():
        return [Clause("call", *phrase.stretch, "home_list_items")]
    verbs = (w for w in phrase.having("verb.complete") if w is phrase.first or not w.pieces[0].is_word)
    if not (verb := next(verbs, None)) or not phrase.having("item.done", "item.off") or phrase.having(DEVICE):
        return []
    parts = _parts(phrase, [], verb)
    if parts and all(word.has("pronoun") for word in parts[0]):
        told = ((part, word) for part in phrase.parts_beside(-1)[:1] for word in part.having("item.got"))
        parts = next((_parts(part.over((word.end, part.stretch[1])), [], None) for part, word in told), [])
    if len(parts) != 1 or between_joints(parts[0])[1:]:
        return []
    options = {"edit": "complete", "item": phrase.text[slice(*span(parts[0]))]}
    return [Clause("call", *phrase.stretch, "home_list", options, {USED: (span(parts[0]),)})]


def _parts(phrase: Phrase, names: list[Word], verb: Word | None) -> list[list[Word]]:
    """What stands between the verb and the list's name, without the words around an item."""
    parts: list[list[Word]] = [[]]
    for word in phrase.words:
        if word is verb or word in names:
            parts.append([])
        elif not (phrase.beside(word, -1) in names and word.has("filler")):
            parts[-1].append(word)

    def is_around(word: Word) -> bool:
        return word.has("around_item", "determiner", "pause", "item.done") and not word.has("pronoun")

    trimmed = (list(dropwhile(is_around, list(dropwhile(is_around, part))[::-1]))[::-1] for part in parts)
    return [part for part in trimmed if part]


def _play(phrase: Phrase) -> list[Clause] | None:
    query = [word for word in phrase.words if word.start > phrase.first.start]
    target: list[Word] = []
    for index, word in enumerate(query):
        tail = query[index + 1 :]
        if word.has("within") and tail and all(w.has(DEVICE, AREA, "kind", "here", *PADDING) for w in tail):
            query, target = query[:index], tail
            break
    while query and query[-1].has("pause", "around_item"):
        query.pop()
    if all(word.has(DEVICE, AREA, "kind", *PADDING) for word in query):
        return None
    words = {"query": (span(query),)} | ({"target": (span(target),)} if target else {})
    return [Clause("call", *phrase.stretch, "home_play", words=words)]


def _timer(phrase: Phrase, marks: Sequence[Mark]) -> list[Clause]:
    lengths = [(m.start, m.end) for m in marks if isinstance(m.value, Duration)]
    rest = [word for word in phrase.words if not touches(word, lengths)]
    name = [
        word
        for word in rest
        if not word.has(*PADDING, *ACTING, "timer", "ask", "all", "being", "step", "setting")
    ]
    verbs, named = meanings(rest, "verb"), phrase.runs(name)

    def clause(tool: str, options: dict[str, str], **words: tuple[Stretch, ...]) -> list[Clause]:
        return [Clause("call", *phrase.stretch, tool, options, {key: at for key, at in words.items() if at})]

    if len(named) > 1:
        return []
    if edit := next((verb for verb in ("extend", "shorten") if verb in verbs and lengths), None):
        lead = [*(w for w in rest if w.has("step")), *(w for w in rest if w.has(f"verb.{edit}"))][0]
        amount = tuple(at for at in lengths if at[0] >= lead.start)[:1]
        return clause("home_timer", {"edit": edit}, what=named, amount=amount)
    if control := next((verb for verb in ("pause", "resume") if verb in verbs), None):
        return clause("home_timer", {"edit": control}, what=named)
    if "cancel" in verbs or ("off" in verbs and not lengths):
        return clause("unschedule", {}, what=named)
    if phrase.having("timer.left") or phrase.first.has("ask"):
        return clause("scheduled", {}, what=named)
    return clause("timer", {}, label=named, **{TIMING: tuple(lengths[:1])}) if lengths or verbs else []
