"""Deciding without a model whether a question is about the weather.

The stronger its weather word, the more unknown words a question may hold: "forecast" settles it, "cold"
needs a frame such as "is it", and "nice" needs a sentence that is about nothing else.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from edge_agent.tools.tool import Context
from edge_agent.types import Call, Language
from edge_agent.weather.answers.chores import find_chore, needs_a_time
from edge_agent.weather.answers.hearing import Heard, hear, may_hold_limit
from edge_agent.weather.answers.topics import ACTIVITIES, GARMENTS, WARMTH
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS, Word, fold, scan

MAX_QUESTION_CHARS = 400
_ASKING = frozenset({"polar", "past", "whether", "suit", "contraction", "when", "quantity", "figure"})
_CONNECTING = frozenset({"follow", "side", "in", "at", "the", "or", "here", "there", "then", "now", "filler"})
_PROTECTION = GARMENTS | {"wear", "uv"}
_MEASURED_INDOORS = frozenset({"temperature", "high", "low", "feels", "air", "uv", "pressure", "humidity"})
_TIME_PREFIX = r"(?i)^(?:(?:on|for|at|during|over|the) )+"
_FORECAST_UNSAID = (
    r"\bthe (?:\d+|three|four|five|six|seven|ten|fourteen)[ -]day\W*$"
    r"|^how(?:'s| is| does) (?!my|our).* look(?:ing)?\W*$"
)
_ON_A_ROAD = r"\b(?:on|along) (?:the )?(?:(?:i|us|sr|hwy)[ -]?|[aem])\d{1,3}\b"
_JUDGEMENTS = frozenset({"nice", "bad"})


def match(context: Context) -> list[Call]:
    """The weather call that a question asks for, or none."""
    if len(context.question) > MAX_QUESTION_CHARS:
        return []
    words = scan(context.question, context.language)
    in_dialogue = "weather" in context.state
    if not (in_dialogue or _has_cue(words, fold(context.question, context.language))):
        return []
    heard = hear(context)
    cues = _Cues(heard, context.language)
    if _opening_verb(heard.words) == "order":
        return []
    if not (cues.is_weather() or (in_dialogue and cues.is_follow_up())):
        return []
    args = {
        "place": heard.texts("place"),
        "when": [re.sub(_TIME_PREFIX, "", text) for text in heard.texts("time")],
    }
    return [Call("weather", {name: texts for name, texts in args.items() if texts})]


def _has_cue(words: Sequence[Word], folded: str) -> bool:
    """A cheap test that spares most other questions the search for places and times."""
    kinds = {word.kind for word in words}
    is_worded = "unit" in kinds or not kinds.isdisjoint(TOPIC_KINDS) or may_hold_limit(words)
    return is_worded or bool(find_chore(folded) or re.search(_FORECAST_UNSAID, folded))


def _opening_verb(words: Sequence[Word]) -> str | None:
    """The key of the first word after any courtesies, as "play" in "Can you play Purple Rain"."""
    return next((word.name for word in words if word.name not in ("filler", "follow", "polar")), None)


class _Cues:
    """What the words of one question say for and against the weather."""

    def __init__(self, heard: Heard, language: Language) -> None:
        self.heard, self.words = heard, heard.words
        self.roles = heard.roles | ({"open"} if "which" in heard.roles else set())
        self.is_chinese = language == "zh"
        self.kinds = {word.kind for word in self.words}
        self.topics = self._names(*TOPIC_KINDS)
        self.elsewhere = self._names("elsewhere")
        strays = sum(word.kind in ("unknown", "elsewhere") and word.name != "why" for word in self.words)
        # Three Chinese characters carry about as much as two English words.
        self.strays = strays / 1.5 if self.is_chinese else strays
        self.is_anchored = not self.kinds.isdisjoint({"place", "time"}) or self._has("here", "now")
        self.is_outside = "general" in self._names("faint")
        self.is_out = re.search(r"\boutside\b|\bout\W*$", heard.folded) is not None
        self.asks = self._has(*_ASKING)

    def _names(self, *kinds: str) -> set[str]:
        return {word.name for word in self.words if word.kind in kinds}

    def _has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def is_weather(self) -> bool:
        if not self.words:
            return False
        sure = self._names("sure")
        if chore := next((word for word in self.words if word.kind == "chore"), None):
            is_timed = "time" in self.kinds or self.is_outside or not needs_a_time(chore)
            return is_timed and self.elsewhere.isdisjoint({"subject", "fact", "why"})
        if self._is_for_someone_else(sure):
            return False
        if sure:
            return self._is_surely(sure)
        likely = self._names("likely", "more", "most") - _JUDGEMENTS
        if "event" in self.elsewhere and not self._has("it", "need"):
            return False
        if likely:
            return self._is_likely(likely)
        return self._is_faintly() if self.strays == 0 else self.strays <= 2 and self._asks_how_it_is_outside()

    def _asks_how_it_is_outside(self) -> bool:
        has_subject = re.search(r"\bit\b", self.heard.folded) is not None
        return has_subject and self.is_out and self.is_outside

    def _is_for_someone_else(self, sure: set[str]) -> bool:
        is_forecast = bool(sure) and self.is_anchored and ("general" in sure or "open" not in self.roles)
        # "What is" a place's humidity asks for no definition, though Chinese words the two alike.
        is_forecast |= self.is_chinese and "place" in self.kinds
        is_deliverable = self.strays <= 1 and (
            "general" in sure or not self.kinds.isdisjoint({"place", "time"})
        )
        return (
            "subject" in self.elsewhere
            or "fact" in self.elsewhere
            or ("why" in self.elsewhere and "time" not in self.kinds)
            or self._is_only_a_modifier()
            or ("definition" in self.elsewhere and not is_forecast)
            or ("thing" in self.elsewhere and sure <= _MEASURED_INDOORS)
            or (_opening_verb(self.words) == "deliver" and not is_deliverable)
            or self._has_recipient()
            or self._is_a_title()
            or ("number" in self.kinds and "general" not in sure and self._says(_ON_A_ROAD))
        )

    def _says(self, pattern: str) -> bool:
        return re.search(pattern, self.heard.folded) is not None

    def _is_a_title(self) -> bool:
        """Whether it is somebody's weather word and asks nothing, as a song is named: 周杰伦的晴天."""
        last = self.words[-1]
        is_owned = self.heard.folded[: last.start].endswith("的") and last.kind in ("sure", "likely")
        is_sky = last.name in ("sunny", "cloudy", "rain", "snow") and len(self.heard.text(last)) < 3
        return is_owned and is_sky and not (self.asks or self._has("open") or "time" in self.kinds)

    def _is_only_a_modifier(self) -> bool:
        """Whether the one weather word describes an unknown noun: "rain barrel", "sales forecast"."""
        cues = [index for index, word in enumerate(self.words) if word.kind in ("sure", "likely")]
        if len(cues) != 1 or self.is_chinese or self._has("it", "need") or "will " in self.heard.folded:
            return False
        text, after = self.heard.text(self.words[cues[0]]), self.words[cues[0] + 1 :]
        if text == "forecast":
            after = [word for word in after if word.name != "the"]
            around = [*after[:1], *self.words[max(0, cues[0] - 1) : cues[0]]]
            return self.strays >= 2 - ("place" not in self.kinds) and any(
                word.kind == "unknown" for word in around
            )
        is_noun = (
            bool(after) and after[0].kind == "unknown" and not after[0].name.endswith(("ing", "ed", "ly"))
        )
        return is_noun and self.words[cues[0]].name != "general" and "place" not in self.kinds

    def _has_recipient(self) -> bool:
        """Whether it is "Tell Anna it is raining", as opposed to "Tell me"."""
        names = ("unknown",) if "general" in self.topics or self.is_chinese else ("unknown", "place")
        return any(
            self.heard.text(word) in ("tell", "告诉", "send")
            and (following.kind in names or self.heard.text(following) in ("my", "her", "kids"))
            for word, following in pairwise(self.words)
        )

    def _is_surely(self, sure: set[str]) -> bool:
        if "general" in sure:
            return True
        is_framed = self._has("it", "need") or self.is_chinese
        if "event" in self.elsewhere and not is_framed:
            return False
        if not (self.asks or self.is_anchored or self._has("it", "need", "open")):
            return self.strays == 0
        return self.strays <= 1 or (self.asks and (self.is_anchored or is_framed or self.strays <= 3))

    def _is_likely(self, likely: set[str]) -> bool:
        has_setting = self.is_anchored or self.is_outside or self._has("it")
        if "number" in self.kinds and not (has_setting and self.strays <= 1):
            return False
        if likely <= _PROTECTION:
            if self._has("need") or "wear" in self.topics:
                return self.strays <= (4 if self.is_anchored else 2)
            return self.strays == 0 and (self.is_anchored or "general" in self.topics) and self.asks
        if self.strays == 0:
            # "The sun" alone is astronomy, and "I am cold" is not about the weather.
            is_bare = likely <= {"sunny", "cloudy", "general"} or (
                likely <= WARMTH and self.roles <= {"filler"}
            )
            return has_setting or (self.asks and likely != {"general"}) or not is_bare
        is_framed = self.is_outside or (
            self.asks and (self._has("it") or (self.is_anchored and self.strays <= 2))
        )
        is_measure = "temperature" in likely and "place" in self.kinds and self.strays <= 1
        return (is_framed and self.strays <= 4) or is_measure

    def _is_faintly(self) -> bool:
        topics, folded = self.topics, self.heard.folded
        is_about_it = self._has("it") and self._has("polar")
        if limit := self.heard.limit:
            is_temperature = limit.unit in ("C", "F", "degrees", "freezing") or "how many days" in folded
            return self._has("it") or (self.is_anchored and is_temperature)
        if "number" in self.kinds:
            return is_about_it and (self.is_out or "unit" in self.kinds)
        if topics & ACTIVITIES:
            return self._asks_if_it_suits()
        if topics and topics <= _JUDGEMENTS:
            is_about_a_day = "time" in self.kinds and ("most" in self.kinds or "be " in folded)
            is_about_a_day |= {"time", "place", "more"} <= self.kinds
            is_asked = is_about_a_day or (is_about_it and (self.is_anchored or self.is_out))
            return is_asked and not self.is_chinese and not self._has("open")
        if not topics and "time" in self.kinds and self._says(_FORECAST_UNSAID):
            return self.roles <= {"open", "polar", "filler", "the", "at", "in"}
        if not topics:
            return self.is_anchored and "unit" in self.kinds and self._has("open", "quantity")
        wonders = self.asks or self._has("open")
        if "it feel" in folded:
            return wonders
        if self.is_outside:
            return wonders or (folded.startswith("how") and (self.is_anchored or self.is_out))
        if self.is_anchored:
            return wonders or topics <= {"high", "low"}
        return (is_about_it and topics <= {"cool", "sunny", "cloudy"}) or (
            wonders and not topics.isdisjoint({"pressure", "air", "smog"})
        )

    def _asks_if_it_suits(self) -> bool:
        is_timed = "time" in self.kinds or self._has("it", "now", "when") or self._says("best day")
        is_judged = self._has("suit") or not self.topics.isdisjoint(_JUDGEMENTS)
        return is_judged and (is_timed or (self.is_chinese and not self._has("open")))

    def is_follow_up(self) -> bool:
        """A place, a time, a topic or a unit, with nothing around it but words such as "what about"."""
        if self.strays or "number" in self.kinds:
            return False
        if self.topics:
            is_remark = self.topics <= {*_JUDGEMENTS, "cool"} and not self._has("polar", "open")
            return not is_remark and (self.topics.isdisjoint(ACTIVITIES) or self._has("follow"))
        if "unit" in self.kinds or "limit" in self.kinds:
            return True
        if not self.is_anchored and not self._has("there"):
            is_bare = self.roles - {"follow"} in ({"when"}, {"quantity"})
            return is_bare or (self._has("when") and self._has("stop"))
        extra = self.roles - _CONNECTING - {"than"}
        if self.heard.question.rstrip("?。").endswith(("怎么样", "咋样", "如何")):
            extra -= {"open"}
        fillers = sum(word.name == "filler" for word in self.words)
        return not extra and fillers <= (1 if self._has("follow") else 0) + self.is_chinese
