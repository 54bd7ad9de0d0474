"""Deciding without a model whether a question is about the weather.

The stronger its weather word, the more unknown words a question may hold: "forecast" settles it, "cold"
needs a frame such as "is it", and "nice" needs a sentence that is about nothing else.
"""

from itertools import pairwise

from edge_agent.weather.rules.question import ASKING, Heard
from edge_agent.weather.rules.vocabulary import TOPIC_KINDS, spellings

_CONNECTING = frozenset({
    "follow", "above", "below", "in", "at", "the", "or", "here", "there", "then", "now", "filler", "than",
    "too", "ever",
})  # fmt: skip
_WORN = frozenset({"coat", "gloves", "shorts", "sunglasses", "wear", "uv"})
_MEASURED_INDOORS = frozenset({"temperature", "high", "low", "feels", "air", "uv", "pressure", "humidity"})
_JUDGEMENTS = frozenset({"nice", "bad"})
_FOR_OWNERS_TOOLS = frozenset({"watering", "heating", "cooling", "venting", "shading"})
"""Without a time, "Should I water the beans?" is better put to a soil probe."""


def has_cue(heard: Heard) -> bool:
    return any(
        word.kind in (*TOPIC_KINDS, "unit") or word.name in ("above", "below", "open") for word in heard.plain
    )


class Cues:
    """What the words of one question say for and against the weather."""

    def __init__(self, heard: Heard) -> None:
        self.heard, self.has = heard, heard.has
        self.kinds = heard.kinds
        self.topics, self.elsewhere = heard.names(*TOPIC_KINDS), heard.names("elsewhere")
        strays = [
            word for word in heard.main if word.kind in ("unknown", "elsewhere", "job") and word.name != "why"
        ]
        # Three Chinese characters carry about as much as two English words.
        self.strays = sum(1 if heard.said(word).isascii() else 2 / 3 for word in strays)
        self.is_anchored = not self.kinds.isdisjoint({"place", "time"}) or self.has("here", "now")
        self.is_outside = "general" in heard.names("faint")
        self.is_framed = self.has("it", "need") or heard.is_terse
        self.asks = self.has(*ASKING)
        self.is_open = self.has("open", "which")
        self.opening = next(
            (word.name for word in heard.words if word.name not in ("filler", "follow", "polar")), None
        )

    def is_weather(self) -> bool:
        sure, likely = self.heard.names("sure"), self.heard.names("likely", "more", "most") - _JUDGEMENTS
        if self.opening == "order" or not self.heard.words:
            return False
        if self._seeks_advice():
            return True
        if self._is_for_someone_else(sure):
            return False
        if "general" in sure:
            return True
        if "event" in self.elsewhere and not (self.has("it", "need") or (sure and self.is_framed)):
            return False
        if self._is_somewhere_else(sure):
            return False
        if sure:
            return self._is_surely()
        return self._is_likely(likely) if likely else self._is_faintly()

    def is_follow_up(self) -> bool:
        """A place, a time, a subject or a unit, with nothing around it but words such as "what about"."""
        jobs = sum(word.kind == "job" for word in self.heard.main)
        if self.strays > jobs or "number" in self.kinds:
            return False
        if self.topics:
            is_remark = self.topics <= {*_JUDGEMENTS, "cold"} and not (self.asks or self.is_open)
            return not is_remark and (not jobs or self.has("follow"))
        if not self.kinds.isdisjoint({"unit", "threshold"}):
            return True
        roles = self.heard.roles
        if not self.is_anchored and not self.has("there"):
            asks = roles - {"follow", "filler", "polar", "it", "suit", "stop", "the"}
            return asks in ({"when"}, {"quantity"}, {"long"}, {"chance"})
        spare = {"open", "suit", "polar", "not"} if self.has("follow") else set()
        spare |= {"open"} if self.heard.is_terse and "time" in self.kinds else set()
        spare |= {"not"} if self.heard.words[0].name == "not" else set()  # "Not Thursday, Friday."
        is_bare = roles - _CONNECTING <= spare
        fillers = sum(word.name == "filler" for word in self.heard.words)
        return is_bare and fillers <= self.has("follow") + 2 * self.heard.is_terse

    def _says(self, name: str) -> bool:
        return any(f"{word} " in self.heard.folded for word in spellings(name))

    def _seeks_advice(self) -> bool:
        """Whether it asks if a time suits a job. The job's object is no stray word."""
        if not (jobs := self.heard.names("job")) or not self.elsewhere.isdisjoint({"subject", "fact", "why"}):
            return False
        is_timed = "time" in self.kinds or self.is_outside
        is_timed |= jobs.isdisjoint(_FOR_OWNERS_TOOLS) and (
            self.has("it", "now") or "covering_plants" in jobs
        )
        is_judged = (
            self.has("suit", "enough")
            or bool(self.heard.jobs and self.asks)
            or not self.topics.isdisjoint(_JUDGEMENTS)
        )
        is_judged |= (
            self.has("need")
            and self.asks
            and not jobs.isdisjoint({*_FOR_OWNERS_TOOLS, "covering_plants", "pipes"})
        )
        is_request = not jobs.isdisjoint({"heating", "cooling", "venting"}) and any(
            self.heard.said(word).startswith(spellings("can")) for word in self.heard.words
        )
        is_chosen = self.has("when") and is_judged and jobs.isdisjoint(_FOR_OWNERS_TOOLS)
        is_open = self.is_open and not (self.has("when") or "most" in self.kinds or "time" in self.kinds)
        return (is_timed or is_chosen) and is_judged and not is_request and not is_open

    def _is_for_someone_else(self, sure: set[str]) -> bool:
        is_forecast = bool(sure) and self.is_anchored and ("general" in sure or not self.is_open)
        is_forecast |= "place" in self.kinds and self.heard.is_terse
        is_deliverable = self.strays <= 1 and (
            "general" in sure or not self.kinds.isdisjoint({"place", "time"})
        )
        return (
            "subject" in self.elsewhere
            or any(word.name == "fact" for word in self.heard.main)
            or ("number" in self.kinds and "general" not in sure and not (self.is_anchored or self.is_framed))
            or ("why" in self.elsewhere and "time" not in self.kinds)
            or ("definition" in self.elsewhere and not is_forecast)
            or ("thing" in self.elsewhere and sure <= _MEASURED_INDOORS and not self._is_of_outdoors())
            or (self.opening == "deliver" and not is_deliverable)
            or self._is_only_a_modifier()
            or self._has_recipient()
        )

    def _is_somewhere_else(self, sure: set[str]) -> bool:
        """ "Is it humid in the crawl space?" names no town and no time, but something that we do not know."""
        is_placed = self.has("in", "below")
        is_climate = sure <= _MEASURED_INDOORS and not self.topics & {
            *_WORN,
            "rain",
            "snow",
            "sunny",
            "cloudy",
        }
        is_dated = not self.kinds.isdisjoint({"place", "time"}) or self.is_outside
        return (
            is_climate
            and self.strays > 0
            and not is_dated
            and (is_placed or (self.heard.is_terse and not sure))
        )

    def _is_of_outdoors(self) -> bool:
        """The shed is only background in "The shed's heater is weak, how cold is tonight?"."""
        return "time" in self.kinds and not any(word.name == "thing" for word in self.heard.main)

    def _is_only_a_modifier(self) -> bool:
        """Whether the one weather word describes an unknown noun: "rain barrel", "sales forecast"."""
        words = self.heard.words
        cues = [index for index, word in enumerate(words) if word.kind in ("sure", "likely")]
        if len(cues) != 1 or self.has("it", "need") or self._says("future"):
            return False
        cue, before, after = words[cues[0]], words[: cues[0]][-1:], words[cues[0] + 1 :]
        if self.heard.is_terse:  # 周杰伦的晴天 is a song.
            is_owned = (
                not after
                and self.heard.folded[: cue.start].endswith(spellings("possessive"))
                and cue.end - cue.start < 3
            )
            return (
                is_owned
                and cue.name in ("sunny", "cloudy", "rain", "snow")
                and not (self.asks or "time" in self.kinds)
            )
        if self.heard.said(cue) in spellings("forecast"):
            around = [*before, *[word for word in after if word.name != "the"][:1]]
            return self.strays >= 1 + ("place" in self.kinds) and any(
                word.kind == "unknown" for word in around
            )
        is_noun = after and after[0].kind == "unknown" and after[0].start == cue.end + 1
        is_noun = is_noun and not after[0].name.endswith(spellings("not_nouns"))
        return bool(is_noun) and cue.name != "general" and "place" not in self.kinds

    def _has_recipient(self) -> bool:
        """Whether it is "Tell Anna it is raining", as opposed to "Tell me"."""
        names = ("unknown",) if "general" in self.topics or self.heard.is_terse else ("unknown", "place")
        words = self.heard.words
        return any(
            word.name == "tell"
            and (
                following.kind in names
                or (following.name == "the" and self.heard.said(following) in spellings("owners"))
            )
            for word, following in pairwise(words)
        )

    def _is_surely(self) -> bool:
        if not (self.asks or self.is_anchored or self.is_open or self.has("it", "need")):
            return self.strays == 0
        asks = self.asks or (self.is_open and "time" in self.kinds)
        return self.strays <= 1 + ("time" in self.kinds) or (
            asks and (self.is_anchored or self.is_framed or self.strays <= 3)
        )

    def _is_likely(self, likely: set[str]) -> bool:
        has_setting = self.is_anchored or self.is_outside or self.has("it")
        if "number" in self.kinds and not (has_setting and self.strays <= 1):
            return False
        if likely <= _WORN:
            if self.has("need") or "wear" in self.topics:
                return self.strays <= (4 if self.is_anchored else 2)
            return self.strays == 0 and (self.is_anchored or "general" in self.topics) and self.asks
        if self.strays == 0:
            # "The sun" alone is astronomy, and "I am cold" is not about the weather.
            is_bare = likely <= {"sunny", "cloudy", "general"} or (
                likely <= {"hot", "cold", "frost"} and self.heard.roles <= {"filler"}
            )
            return has_setting or (self.asks and likely != {"general"}) or not is_bare
        asks = self.asks or (self.is_open and "time" in self.kinds)
        is_framed = self.is_outside or (asks and (self.has("it") or (self.is_anchored and self.strays <= 2)))
        is_measure = "temperature" in likely and "place" in self.kinds and self.strays <= 1
        return (is_framed and self.strays <= 4) or is_measure

    def _is_faintly(self) -> bool:
        topics, is_about_it = self.topics, self.has("it") and self.has("polar")
        wonders = self.asks or self.is_open
        if self.strays:
            is_bounded = {"threshold", "time"} <= self.kinds
            return self.strays <= 2 and self.has("it") and (self.is_outside or is_bounded)
        if "threshold" in self.kinds:
            return self.has("it") or (self.is_anchored and wonders)
        if "number" in self.kinds:
            return is_about_it and (self.is_outside or "unit" in self.kinds)
        if topics and topics <= _JUDGEMENTS:
            is_about_a_day = "time" in self.kinds and ("most" in self.kinds or self._says("be"))
            is_about_a_day |= {"time", "place", "more"} <= self.kinds
            return (is_about_a_day or (is_about_it and self.is_anchored)) and not self.has("open")
        if not topics:
            is_like = "time" in self.kinds and self.has("open") and self.has("like")
            return is_like or (self.is_anchored and "unit" in self.kinds and self.has("open", "quantity"))
        if self.is_outside or "feels" in topics:
            return wonders or self.is_anchored
        if self.is_anchored:
            return wonders or topics <= {"high", "low"}
        return (is_about_it and topics <= {"cold", "sunny", "cloudy"}) or (
            wonders and not topics.isdisjoint({"pressure", "air"})
        )
