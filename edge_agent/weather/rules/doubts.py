"""A reader's options, held against the question's plain words.

Where the words name another thing, the reading is not sure, and the rules may answer. Where the two differ
only in which way the yes goes, the rules may answer if they know every word. Otherwise neither can be
trusted, and the answer gives the facts with no verdict.
"""

from typing import NamedTuple

from edge_agent.language.clause import Clause
from edge_agent.types import JsonObject
from edge_agent.weather.query import NEEDS
from edge_agent.weather.rules.filling import OPPOSITES, options_of
from edge_agent.weather.rules.polarity import ends_with_tag, has_denial
from edge_agent.weather.rules.question import Heard
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS

_WARMTH, _CHILL = {"temperature", "hot", "high"}, {"temperature", "cold", "low"}
_FAMILIES = (
    {*_WARMTH, *_CHILL, "feels", "frost"},
    {"frost", "ice", "snow", "cold"},
    {"rain", "dry", "snow", "ice", "humidity"},
    {"rain", "dry", "storm", "hail"},
    {"wind", "calm", "storm"},
    {"sunny", "cloudy", "fog", "dry"},
)
"""Subjects whose words may well stand for each other."""
_TROUBLES = frozenset({"rain", "humidity", "snow", "ice", "frost", "storm", "fog"})


class Trust(NamedTuple):
    in_reading: bool
    in_verdict: bool


def trust_in(heard: Heard, clause: Clause) -> Trust:
    ruled = options_of(heard, follows=clause.follows) if heard.main else {}
    is_sure = clause.sure or _is_same_figure(clause.options, ruled)
    if not is_sure or _names_another(heard, clause, ruled):
        return Trust(in_reading=False, in_verdict=False)
    if not _may_be_inverted(heard, clause, ruled):
        return Trust(in_reading=True, in_verdict=True)
    if clause.role != "call":  # A condition without a verdict is of no use.
        return Trust(in_reading=False, in_verdict=False)
    rules_know_better = "unknown" not in heard.kinds and ruled.get("ask") == clause.options["ask"]
    return Trust(in_reading=not rules_know_better or ruled == clause.options, in_verdict=False)


def _may_be_inverted(heard: Heard, clause: Clause, ruled: JsonObject) -> bool:
    read = clause.options
    if read.get("ask") not in ("whether", "compare") or ends_with_tag(heard):
        return False
    if read["ask"] == "compare" and ruled.get("ask") == "which":  # "How much warmer…?" has no yes.
        return True
    if "threshold" in clause.words:
        return _is_other_bound(heard, read, ruled)
    if "activity" in read:
        return read["ask"] == "whether" and "subject" not in read and _is_other_way_round(heard, read)
    if heard.asks_with("stop") or "activity" in ruled or ruled.get("ask") not in ("whether", "compare"):
        return False
    subject, other = read.get("subject", ""), ruled.get("subject", "")
    is_read_denied, is_ruled_denied = bool(read.get("negated")), bool(ruled.get("negated"))
    if subject == other:
        return not (is_ruled_denied or has_denial(heard)) if is_read_denied else is_ruled_denied
    return OPPOSITES.get(subject) == other and is_read_denied == is_ruled_denied


def _is_same_figure(read: JsonObject, ruled: JsonObject) -> bool:
    """Doubt between "warm" and "the high" is harmless where plain words ask for the same kind of figure."""
    subjects = {read.get("subject"), ruled.get("subject")}
    is_a_figure = read.get("ask") == ruled.get("ask") == "amount" and "activity" not in read
    return is_a_figure and (subjects <= _WARMTH or subjects <= _CHILL)


def _names_another(heard: Heard, clause: Clause, ruled: JsonObject) -> bool:
    read, other = clause.options, ruled.get("subject")
    named = {word.name for word in heard.main if word.kind in TOPIC_KINDS}
    plainly = {word.name for word in heard.main if word.kind in ("sure", "more", "most")}
    if "threshold" in clause.words or "length" in clause.words:
        return False
    if activity := read.get("activity"):
        return activity == "coat" and "coat" not in named and "umbrella" in plainly
    if not (subject := read.get("subject")):
        return read.get("ask") == "whether" and not clause.follows and other not in (None, "general")
    offered, heeded = {other, ruled.get("also")}, {subject, read.get("also")}
    if read.get("ask") == "whether" and "also" in ruled and heard.asks_with("or"):
        return len(heeded - {None}) < 2 and not any(offered <= family for family in _FAMILIES)
    if "activity" in ruled or other not in plainly:
        return False
    is_other_end = {subject, other} in ({"low", "hot"}, {"high", "cold"}) and subject not in named
    if other == "feels" or is_other_end:
        return subject in _WARMTH | _CHILL and read.get("ask") == "amount"
    akin = {name for family in _FAMILIES if subject in family for name in family}
    return bool(akin) and any(other in family for family in _FAMILIES) and named.isdisjoint(akin)


def _is_other_bound(heard: Heard, read: JsonObject, ruled: JsonObject) -> bool:
    bound, marked = str(read.get("bound", "")), str(ruled.get("bound", ""))
    is_always = bound.startswith("always")
    if is_always and heard.asks_with("ever", "enough"):  # These ask whether it is reached, and not kept.
        return True
    if heard.has_threshold_in_background:
        # In "It cannot take over 35 km/h. Is Monday all right?", yes means that the limit is not passed.
        return "activity" in read and not is_always and not read.get("negated")
    if ruled.get("ask") != "whether" or bool(read.get("negated")) != bool(ruled.get("negated")):
        return False
    sides = {one.removeprefix("always_") for one in (bound, marked) if one}
    return len(sides) > 1 or (marked.startswith("always") and not is_always)


def _is_other_way_round(heard: Heard, read: JsonObject) -> bool:
    """Yes is good news in "Can it stay out?", and bad news in "Must I fetch it?" or "Will it get wet?"."""
    frames, is_negated = heard.frames, bool(read.get("negated"))
    if "skip" in frames:
        return not is_negated
    asks_leave = "may" in frames and "must" not in frames
    if read["activity"] in NEEDS:
        asks_need = "must" in frames and "may" not in frames and not has_denial(heard)
        return asks_need if is_negated else asks_leave and read["activity"] != "watering"
    if is_negated:
        return asks_leave and "against" not in frames and not heard.asks_with("too")
    is_of_trouble = not frames.isdisjoint({"must", "harm"}) or any(
        word.kind in ("sure", "likely") and word.name in _TROUBLES for word in heard.main
    )
    return is_of_trouble and "may" not in frames and not heard.asks_with("suit", "enough")
