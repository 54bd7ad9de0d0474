"""The query that a weather question's words come to. Where its yes could go either way, it asks for none."""

from itertools import dropwhile, islice, pairwise
from typing import get_args

from edge_agent.language.clause import Stretch
from edge_agent.types import JsonObject
from edge_agent.weather.query import SUN, ActivityName, Also, Subject
from edge_agent.weather.rules.question import Heard
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, WeatherWord, spellings

_SUBJECTS = frozenset(get_args(Subject))
_VAGUE = frozenset({"general", "nice", "bad", "high", "low", "temperature"})
_FIGURES = frozenset({"general", "temperature", "high", "low", "feels", "pressure", "wear", "other"})
_MEASURED = frozenset({"wind", "humidity", "uv", "air"})
_INVERTING = ("polar", "past", "suit", "whether", "contraction")
_CARRIED = frozenset({"umbrella", "coat", "gloves", "sunglasses"})
OPPOSITES = {"rain": "dry", "snow": "dry", "hot": "cold", "wind": "calm", "cloudy": "sunny"}


def words_of(heard: Heard) -> dict[str, tuple[Stretch, ...]]:
    """The background lends the question a place or a time that it lacks, and both to a comparison."""
    is_comparison = heard.has("than") or bool(heard.names("more", "most"))
    found = {}
    for name, kind in (
        ("place", "place"),
        ("when", "time"),
        ("threshold", "threshold"),
        ("length", "length"),
    ):
        everywhere = _corrected(heard, [word for word in heard.words if word.kind == kind])
        everywhere = [
            word for word in everywhere if heard.words[heard.words.index(word) - 1].name != "naming"
        ]
        own = [word for word in everywhere if word in heard.main]
        is_list = own and everywhere[0] == heard.words[0]
        chosen = (
            own if own and not (is_comparison or is_list or _are_adjoining(everywhere, heard)) else everywhere
        )
        found[name] = tuple((word.start, word.end) for word in chosen)
    return {name: stretches for name, stretches in found.items() if stretches}


def options_of(heard: Heard, *, follows: bool) -> JsonObject:
    subjects, activity = _topics(heard)
    subject = next(iter(subjects), None)
    ask = _ask(heard, subject, activity, follows=follows)
    negated = _is_negated(heard)
    if negated and ask in ("when", "which", "how_long") and subject in OPPOSITES:
        subject, negated = OPPOSITES[subject], False
    if ask == "whether" and (_is_unclear(heard, negated) or (activity and _is_two_edged(heard, subject))):
        ask = "outlook"
    also = next(
        (other for other in subjects[1:] if other in get_args(Also) and other != OPPOSITES.get(subjects[0])),
        None,
    )
    is_ours = activity in get_args(ActivityName)
    options = {
        "subject": subject or (None if activity or follows or "threshold" in words_of(heard) else "general"),
        "also": also if ask not in ("which", "compare") else None,
        "ask": ask,
        "bound": _bound(heard, subject),
        "activity" if is_ours else "job": activity,
        "negated": negated and ask in ("whether", "compare"),
    }
    # What goes without saying is left out, or an older model would seem to have read less.
    is_plain = not (follows or activity or heard.names("threshold", "length"))
    usual = (("subject", "general"), ("ask", "outlook")) if is_plain else ()
    return {name: value for name, value in options.items() if value and (name, value) not in usual}


def _are_adjoining(words: list[WeatherWord], heard: Heard) -> bool:
    """A comma parts a list as well as clauses: "Oslo, Rome and Paris"."""
    first, last = (heard.words.index(word) for word in (words[0], words[-1]))
    return all(word in words or word.name in ("follow", "or", "at", "in") for word in heard.words[first:last])


def _corrected(heard: Heard, named: list[WeatherWord]) -> list[WeatherWord]:
    """Without the Thursday of "not Thursday, Friday"."""
    if len(named) != 2:
        return named
    before = [
        word for word in heard.words if word.end <= named[0].start and word.name not in ("in", "at", "filler")
    ]
    return (
        named[1:]
        if before and before[-1].name == "not" and heard.said(before[-1]) in spellings("plain_not")
        else named
    )


def _topics(heard: Heard) -> tuple[list[str], str | None]:
    """The subjects and the activity. A precise word beats a vague one, and advice the weather behind it."""
    named = list(dict.fromkeys(word.name for word in heard.main if word.kind in TOPIC_KINDS))
    subjects = [name for name in named if name in _SUBJECTS]
    precise = [name for name in subjects if name not in _VAGUE]
    sources = heard.main if precise else [*heard.main, *heard.words]
    jobs = [word for word in sources if word.kind in TOPIC_KINDS and word.name not in _SUBJECTS]
    job = min(jobs, key=lambda word: word.kind == "job", default=None)
    if (
        job
        and job.kind == "job"
        and not heard.has("suit", "enough", "need", "when", "too")
        and "most" not in {w.kind for w in heard.words}
    ):
        job = job if not subjects or set(subjects) <= {"nice", "bad"} else None
    if job and job.kind != "job":
        return (precise[:1] if heard.has("too") else []), job.name
    if "bad" in heard.names("most"):
        return ["bad"], None
    for leading in (SUN, {"hazards"}, {"other"}, {"feels"}, {"wear"}):
        if found := [name for name in precise if name in leading]:
            return found[:1], None
    extremes = [name for name in subjects if name in ("high", "low")]
    if {"hot", "cold"} <= set(precise) or (len(extremes) > 1 and not precise):
        precise = ["temperature"]
    elif len(extremes) > 1:
        precise = ["temperature", *precise]
    elif {"sunny", "cloudy"} <= set(precise) or (heard.has("or") and {"sunny", "rain"} <= set(precise)):
        precise = ["general"]
    vague = extremes or [name for name in ("temperature", "nice", "bad", "general") if name in subjects]
    if job and not precise and vague[:1] != ["temperature"] and not extremes:
        return [], job.name
    return precise or vague[:1], job.name if job else None


def _ask(heard: Heard, subject: str | None, activity: str | None, *, follows: bool) -> str | None:
    roles = {word.name for word in heard.main if word.kind == "role"}
    kinds = [word.kind for word in heard.words]
    main_kinds = {word.kind for word in heard.main}
    is_open = not roles.isdisjoint({"open", "which", "quantity"}) and "whether" not in roles
    has_several = max(kinds.count("place") + heard.has("here"), kinds.count("time")) > 1
    if subject in SUN:
        return "whether" if "when" not in roles and not is_open and roles & {"polar", "past"} else "when"
    if "threshold" not in kinds:
        is_choice = has_several and (heard.has("which", "or", "when") or ("more" in kinds and is_open))
        is_judged = activity or subject in ("nice", "bad") or "more" in kinds
        is_choice = is_choice and bool(is_judged or heard.has("which", "when", "compare"))
        is_choice |= "which" in roles and subject not in (None, "general", "wear")
        if "most" in main_kinds or is_choice:
            return "which"
        if "more" in main_kinds or "than" in roles:
            return (
                "when"
                if "when" in roles
                else "which"
                if (is_open or subject == "temperature") and has_several
                else "compare"
            )
    if "long" in roles:
        return "how_long"
    if "when" in roles:
        return "when_ends" if "stop" in roles else "when"
    if "stop" in roles and subject in ("rain", "snow") and "polar" not in roles:
        return "when_ends"
    if "chance" in roles and (is_open or heard.main[0].name != "polar"):
        return "chance"
    is_bare_figure = (
        "unit" in main_kinds and "polar" not in roles and "threshold" not in kinds and not follows
    )
    if (
        is_bare_figure
        or "quantity" in roles
        or "figure" in roles
        or (is_open and subject not in (None, "general", "wear"))
    ):
        return "amount"
    if is_open:
        return None if follows and not subject else "outlook"
    if "threshold" in kinds or "length" in kinds or (activity and not follows):
        return "whether"
    if subject in _FIGURES or (subject is None and not activity):
        return None if follows else "outlook"
    is_inverted = not roles.isdisjoint((*_INVERTING, "it", "not"))
    return (
        "whether"
        if is_inverted or activity
        else None
        if follows
        else "amount"
        if subject in _MEASURED
        else "whether"
    )


def _bound(heard: Heard, subject: str | None) -> str | None:
    index = next((index for index, word in enumerate(heard.words) if word.kind == "threshold"), None)
    if index is None:
        return None
    near = [heard.words[at].name for at in (index - 1, index + 1, index - 2) if 0 <= at < len(heard.words)]
    near.sort(key=lambda name: name == "above")  # 到十度以下 and "below ten at least" both mean below.
    side = next((name for name in near if name in ("above", "below")), None)
    side = side or ("below" if subject in ("cold", "calm", "dry") else "above")
    is_reached = (
        side == "above"
        and heard.said(heard.words[index]).startswith(spellings("minus"))
        and not heard.has("stay")
    )
    if is_reached and heard.said(heard.words[index - 1]) in spellings("reaching"):
        side = "below"
    return f"always_{side}" if heard.has("stay") else side


def _is_negated(heard: Heard) -> bool:
    """Whether a denial comes before the subject. "Won't it rain?" asks the same as "Will it rain?"."""
    denied, words = False, heard.main
    if heard.has("rhetorical") and heard.has("polar", "not"):
        return False
    for word, following in pairwise(words):
        if word.kind in (*TOPIC_KINDS, "threshold") and word.name not in _VAGUE:
            return denied != (word.name != "dry" and _is_denied_after(heard, word, following))
        if word.name == "leave":
            denied ^= following.kind in ("sure", "likely")
        elif word.name == "not" and not heard.text[word.end :].startswith(","):
            denied = not denied
        elif word.name == "contraction":
            is_inverted = following.name in ("it", "the") or heard.said(following) in spellings("subjects")
            denied ^= not (is_inverted or (word == words[0] and following.kind in ("time", "place")))
    return denied != (bool(words) and heard.said(words[-1]) in spellings("frost_free"))


def _is_denied_after(heard: Heard, word: WeatherWord, following: WeatherWord) -> bool:
    """As in "snow-free" and 风不大."""
    is_denial = following.name == "not" and following != heard.main[-1] and following.start == word.end
    return (
        is_denial
        or heard.said(word).endswith(spellings("free"))
        or heard.said(following) in spellings("free")
    )


def _is_unclear(heard: Heard, negated: bool) -> bool:
    """A denial that may belong to the background, or a figure that was not understood."""
    is_run_on = any(mark in heard.text[heard.main[0].start : heard.main[-1].start] for mark in ".?!。")
    return negated if is_run_on else any(word.kind == "number" for word in heard.main)


def _is_two_edged(heard: Heard, subject: str | None) -> bool:
    """Yes is the activity's no in "Should I bring the washing in?" and "Is a jacket enough?"."""
    topics = [word.name for word in heard.main if word.kind in TOPIC_KINDS]
    is_left_out = "washing" in topics and any(
        heard.said(word).startswith(spellings("left_out")) for word in heard.main
    )
    is_cold_in_it = topics[1:2] in (["hot"], ["cold"]) and topics[0] not in _SUBJECTS
    return (
        heard.has("undo")
        or (heard.has("leave") and _CARRIED.isdisjoint(topics) and not is_left_out)
        or _has_unknown_verb(heard)
        or "bad" in topics
        or is_cold_in_it
        or (heard.has("too") and not subject)
        or (heard.has("enough") and _SUBJECTS.isdisjoint(topics))
    )


def _has_unknown_verb(heard: Heard) -> bool:
    """ "Should we bin the ride?" and "Should we risk the ride?" differ only in their verb."""
    rest = dropwhile(lambda word: not heard.said(word).startswith(spellings("should")), heard.main)
    verb = next((word for word in islice(rest, 1, None) if word.name != "filler"), None)
    return (
        verb is not None
        and verb.kind == "unknown"
        and any(word.kind == "job" for word in heard.main[heard.main.index(verb) :])
    )
