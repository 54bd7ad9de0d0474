"""The query that a weather question's words come to. Where its yes could go either way, it asks for none."""

from typing import get_args

from edge_agent.language.clause import Stretch
from edge_agent.types import JsonObject
from edge_agent.weather.query import SUBJECTS, SUN, ActivityName, Also
from edge_agent.weather.rules.polarity import is_negated, is_unclear
from edge_agent.weather.rules.question import Heard
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, VAGUE, WeatherWord, spellings

_FIGURES = frozenset({"general", "temperature", "high", "low", "feels", "pressure", "wear", "other"})
_MEASURED = frozenset({"wind", "humidity", "uv", "air"})
_INVERTING = ("polar", "past", "suit", "whether", "contraction", "it", "not")
_UNNAMED = (None, "general", "wear")
OPPOSITES = {"rain": "dry", "snow": "dry", "hot": "cold", "wind": "calm", "cloudy": "sunny"}
OPPOSITES |= {"dry": "rain", "cold": "hot", "calm": "wind", "sunny": "cloudy"}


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
    negated = is_negated(heard)
    if subject in OPPOSITES and ask in ("when", "which", "how_long", "compare"):
        is_less = any(heard.said(word) in spellings("less") for word in heard.main)
        if is_less != (negated and ask != "compare"):
            subject, negated = OPPOSITES[subject], negated and ask == "compare"
    if ask == "whether" and is_unclear(heard, subject, activity):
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
        "bound": bound_of(heard, subject),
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
    subjects = _subjects_in(heard.main)
    if "length" in heard.kinds and VAGUE.issuperset(subjects):  # "I need three dry hours. When is best?"
        subjects += _subjects_in(heard.words)
    precise = [name for name in subjects if name not in VAGUE]
    job = _job(heard, subjects)
    if job and job.kind != "job":
        return (precise[:1] if heard.has("too") else []), job.name
    is_plainly_named = not set(precise).isdisjoint(heard.names("sure", "more", "most"))
    if job and heard.asks_with("suit") and not (is_plainly_named or heard.has("too", "enough")):
        return [], job.name  # The "pouring" of "all right for pouring concrete" is no rain.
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


def _subjects_in(words: list[WeatherWord]) -> list[str]:
    """A faint word is no second subject beside a plain one: "dry enough to clear the gutter"."""
    found = [word for word in words if word.kind in TOPIC_KINDS and word.name in SUBJECTS]
    is_plain = any(word.kind != "faint" and word.name not in VAGUE for word in found)
    kept = (word for word in found if not is_plain or word.kind != "faint" or word.name in (*VAGUE, "feels"))
    return list(dict.fromkeys(word.name for word in kept))


def _job(heard: Heard, subjects: list[str]) -> WeatherWord | None:
    """A job's word counts where advice is sought, or nothing else is asked about."""
    sources = [*heard.main, *heard.words] if VAGUE.issuperset(subjects) else heard.main
    jobs = [word for word in sources if word.kind in TOPIC_KINDS and word.name not in SUBJECTS]
    job = min(jobs, key=lambda word: word.kind == "job", default=None)
    is_sought = heard.has("suit", "enough", "need", "when", "too") or "most" in heard.kinds
    is_judged = set(subjects) <= {"nice", "bad"} or set(subjects) == {"nice", "general"}
    return job if job and (job.kind != "job" or is_sought or is_judged) else None


def _ask(heard: Heard, subject: str | None, activity: str | None, *, follows: bool) -> str | None:
    asks_with = heard.asks_with
    wants_figure = any(heard.said(word).startswith(spellings("how_many")) for word in heard.main)
    is_open = (wants_figure or asks_with("open", "which", "quantity")) and not asks_with("whether")
    if subject in SUN:
        is_polar = asks_with("polar", "past") and not (asks_with("when") or is_open or subject == "daylight")
        return "whether" if is_polar else "when"
    if ask := _choice(heard, subject, activity, is_open=is_open) or _timing(heard, subject):
        return ask
    if asks_with("chance") and (is_open or heard.main[0].name != "polar"):
        return "chance"
    is_bare = not (asks_with("polar") or "threshold" in heard.kinds or follows)
    is_bare_figure = is_bare and any(word.kind == "unit" for word in heard.main)
    if is_bare_figure or asks_with("quantity", "figure") or (is_open and subject not in _UNNAMED):
        return "amount"
    if is_open:
        return None if follows and not subject else "outlook"
    if not heard.kinds.isdisjoint({"threshold", "length"}) or (activity and not follows):
        return "whether"
    if subject in _FIGURES or (subject is None and not activity):
        return None if follows else "outlook"
    if activity or asks_with(*_INVERTING):
        return "whether"
    is_measure = subject in _MEASURED or any(
        heard.said(one).endswith(spellings("measures")) for one in heard.main
    )
    return None if follows else "amount" if is_measure else "whether"


def _choice(heard: Heard, subject: str | None, activity: str | None, *, is_open: bool) -> str | None:
    if "threshold" in heard.kinds:
        return None
    kinds, main_kinds = [word.kind for word in heard.words], {word.kind for word in heard.main}
    has_several = max(kinds.count("place") + heard.has("here"), kinds.count("time")) > 1
    is_offered = has_several and (heard.has("which", "or", "when") or ("more" in kinds and is_open))
    is_judged = activity or subject in ("nice", "bad") or "more" in kinds
    if is_offered and (is_judged or heard.has("which", "when", "compare")):
        return "which"
    if "most" in main_kinds or (heard.asks_with("which") and subject not in _UNNAMED):
        return "which"
    if "more" not in main_kinds and not heard.asks_with("than"):
        return None
    if heard.asks_with("when"):
        return "when"
    if (is_open or subject == "temperature") and has_several:
        return "which"
    return "amount" if is_open and not heard.asks_with("than", "quantity") else "compare"


def _timing(heard: Heard, subject: str | None) -> str | None:
    if heard.asks_with("long"):
        return "how_long"
    if heard.asks_with("when"):
        return "when_ends" if heard.asks_with("stop") else "when"
    is_ending = heard.asks_with("stop") and subject in ("rain", "snow") and not heard.asks_with("polar")
    return "when_ends" if is_ending else None


def bound_of(heard: Heard, subject: str | None) -> str | None:
    index = next((index for index, word in enumerate(heard.words) if word.kind == "threshold"), None)
    if index is None:
        return None
    near = [heard.words[at].name for at in (index - 1, index + 1, index - 2) if 0 <= at < len(heard.words)]
    near.sort(key=lambda name: name == "above")  # 到十度以下 and "below ten at least" both mean below.
    side = next((name for name in near if name in ("above", "below")), None)
    side = side or ("below" if "cold" in near else None)  # "Colder than five degrees."
    side = side or ("below" if subject in ("cold", "calm", "dry") else "above")
    is_reached = (
        side == "above"
        and heard.said(heard.words[index]).startswith(spellings("minus"))
        and not heard.has("stay")
    )
    if is_reached and heard.said(heard.words[index - 1]) in spellings("reaching"):
        side = "below"
    return f"always_{side}" if heard.asks_with("stay") and not is_negated(heard) else side
