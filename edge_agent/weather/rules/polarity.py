"""Which way a question's yes goes, as far as plain words tell."""

from itertools import dropwhile, islice, pairwise

from edge_agent.weather.query import NEEDS, SUBJECTS
from edge_agent.weather.rules.question import Heard
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, VAGUE, WeatherWord, spellings

_DENIALS = ("not", "contraction", "undo")
_CARRIED = frozenset({"umbrella", "coat", "gloves", "sunglasses"})


def has_denial(heard: Heard) -> bool:
    is_left_behind = heard.asks_with("leave") and not _is_left_out(heard)
    return heard.asks_with(*_DENIALS) or is_left_behind


def ends_with_tag(heard: Heard) -> bool:
    """To "It won't rain, will it?", a yes and a no can both be right."""
    end = heard.words.index(heard.main[-1]) if heard.main else 0
    last = heard.words[end : end + 3] if end + 1 < len(heard.words) else heard.words[-3:]
    is_tag = len(last) == 3 and last[1].name == "polar" and heard.is_parted(last[0], last[1])
    return is_tag and (last[2].name == "it" or heard.said(last[2]) in spellings("subjects"))


def is_negated(heard: Heard) -> bool:
    """Whether a denial comes before the subject. "Won't it rain?" asks the same as "Will it rain?"."""
    denied, words = False, heard.main
    if heard.has("rhetorical") and heard.has("polar", "not"):
        return False
    for word, following in pairwise(words):
        if _is_subject(word):
            return denied != (word.name != "dry" and _is_denied_after(heard, word, following))
        if heard.is_parted(word, following):
            denied = False
        elif word.name == "leave":
            denied ^= following.kind in ("sure", "likely")
        elif word.name == "not":
            denied = not denied
        elif word.name == "contraction":
            is_inverted = following.name in ("it", "the") or heard.said(following) in spellings("subjects")
            denied ^= not (is_inverted or (word == words[0] and following.kind in ("time", "place")))
    return denied != (bool(words) and heard.said(words[-1]).endswith(spellings("free")))


def is_unclear(heard: Heard, subject: str | None, activity: str | None) -> bool:
    """Whether the words leave it open which answer is the yes."""
    if heard.asks_with("undo") or _has_loose_denial(heard) or _has_unread_figure(heard):
        return True
    if activity:
        is_astray = activity not in NEEDS and is_negated(heard) and not heard.frames & {"skip", "against"}
        return is_astray or _is_two_edged(heard, subject)
    # "Are we all right to pour?" is about some job, and its one weather word may not be one.
    is_advice = "may" in heard.frames and not (heard.asks_with("too", "enough") or heard.is_terse)
    is_advice &= subject != "dry"
    return is_advice and not any(word.kind in ("sure", "threshold", "length") for word in heard.main)


def _is_subject(word: WeatherWord) -> bool:
    return word.kind in (*TOPIC_KINDS, "threshold") and word.name not in VAGUE


def _is_denied_after(heard: Heard, word: WeatherWord, following: WeatherWord) -> bool:
    """As in "snow-free" and 风不大. A denial that ends the sentence only makes it a question."""
    rest = heard.main[heard.main.index(following) + 1 :]
    is_denial = following.name == "not" and following.start == word.end
    return (
        (is_denial and bool(rest) and not heard.is_parted(following, rest[0]))
        or heard.said(word).endswith(spellings("free"))
        or heard.said(following) in spellings("free")
    )


def _has_loose_denial(heard: Heard) -> bool:
    """One that stands some way after the subject, and may or may not be about it."""
    after = list(dropwhile(lambda word: not _is_subject(word), heard.main))[2:]
    return any(word.name == "not" and not heard.is_parted(word, then) for word, then in pairwise(after))


def _has_unread_figure(heard: Heard) -> bool:
    """A number that is no threshold, or a threshold in another sentence, which may be a job's limit."""
    has_number = any(word.kind == "number" for word in heard.main)
    return has_number or heard.has_loose_figure or heard.has_threshold_in_background


def _is_left_out(heard: Heard) -> bool:
    return any(heard.said(word).startswith(spellings("left_out")) for word in heard.main)


def _is_two_edged(heard: Heard, subject: str | None) -> bool:
    """Yes is the activity's no in "Should I bring the washing in?" and "Will a hat be enough?"."""
    topics = [word.name for word in heard.main if word.kind in TOPIC_KINDS]
    is_left_out = "washing" in topics and _is_left_out(heard)
    is_cold_in_it = topics[1:2] in (["hot"], ["cold"]) and topics[0] not in SUBJECTS
    return (
        heard.has("undo")
        or (heard.has("leave") and _CARRIED.isdisjoint(topics) and not is_left_out)
        or _has_unknown_verb(heard)
        or "bad" in topics
        or is_cold_in_it
        or (heard.has("too") and not subject)
        or (heard.has("enough") and SUBJECTS.isdisjoint(topics) and "coat" not in topics)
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
