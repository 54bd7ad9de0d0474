"""What a question asks, apart from where and when."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from edge_agent.types import JsonObject
from edge_agent.weather.answers.details import find_detail
from edge_agent.weather.answers.hearing import Heard
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.topics import ACTIVITIES, CHORES, FIGURES, GARMENTS, SUN, UNAVAILABLE, WARMTH
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS

Form = Literal["yes_no", "open", "when", "amount"]
Rank = Literal["more", "most"]

MAX_TOPICS = 3
_VAGUE = frozenset({"general", "nice", "bad", "high", "low"})
_INVERTING = frozenset({"polar", "past", "suit", "whether", "contraction", "it"})
_RHETORICAL = "难道|(?<!是)不是.*[吗么嘛]"  # 不是要下雨吗 is "Isn't it going to rain?"
_DENIED_AFTER = r"\b(?:rain|frost|snow|wind)[ -]free|风不[会太算很]*大"
_OPPOSITES = {"humidity": "arid", "wind": "calm", "air": "smog"}
_EVERY_DAY = ("every day", "both ", "all week", "天都", "每天", "周天天")
_EXTREME_IN_A_LIST = r"\b(?:high|low) and\b|\band the (?:high|low)\b|温度?和"
_ALTERNATIVES = (WARMTH, frozenset({"sunny", "cloudy"}), frozenset({"sunny", "rain"}))


class Asked(NamedTuple):
    topics: tuple[str, ...] = ()
    """Keys of the vocabulary's topic tables; empty if the question names none."""
    form: Form = "open"
    negated: bool = False
    either: bool = False
    """Topics or places are joined by "or", so one yes is enough."""
    rank: Rank | None = None
    limit: Limit | None = None
    stops: bool = False
    """It asks about the end of rain or snow."""
    trend: bool = False
    every_day: bool = False
    seeks_assent: bool = False
    """A denial put up to be confirmed, to which a bare "No" could mean either."""
    units: tuple[str, ...] = ()
    detail: str | None = None
    """What narrows the topic: see `details`. It is `equal` for "as warm as"."""

    @property
    def topic(self) -> str:
        return self.topics[0] if self.topics else "general"

    def to_json(self) -> JsonObject:
        limit = self.limit and self.limit._asdict()
        return self._asdict() | {"topics": list(self.topics), "units": list(self.units), "limit": limit}

    @classmethod
    def from_json(cls, data: JsonObject) -> "Asked":
        limit = data["limit"] and Limit(**data["limit"])
        fields: JsonObject = {"topics": tuple(data["topics"]), "units": tuple(data["units"]), "limit": limit}
        return cls(**data | fields)


def understand(heard: Heard) -> Asked:
    roles, limit = heard.roles, heard.limit
    topics = _topics(heard)
    rank = None if limit else _rank(heard, topics)
    if rank and set(topics) <= {"temperature", "high", "low"}:
        topics = topics if topics == ("low",) else ("cold" if re.search("低|lower", heard.folded) else "hot",)
    if (
        rank
        and topics == ("cold",)
        and re.search(r"coldest night|(?:which|what) night|哪天[晚夜]", heard.folded)
    ):
        topics = ("low",)
    form, negated = _form(heard, topics), _is_negated(heard, topics)
    if negated and form == "when" and topics == ("rain",):
        topics, negated = ("dry",), False
    asks_end = "stop" in roles or "下多久" in heard.folded
    units = [word.name for word in heard.words if word.kind == "unit"]
    # 多少华氏度 is one word, a topic, with the unit inside it.
    units += [unit for inside, unit in (("华氏", "F"), ("摄氏", "C")) if inside in heard.folded]
    return Asked(
        topics=topics,
        form=form,
        negated=negated,
        either="or" in roles,
        rank=rank,
        limit=limit,
        stops=asks_end and not {"rain", "snow"}.isdisjoint(topics or ["rain"]),
        trend="trend" in roles,
        every_day=any(words in heard.folded for words in _EVERY_DAY),
        seeks_assent=negated and "suit" not in roles and not re.search(r"free\b", heard.folded),
        units=tuple([*units, limit.unit] if limit and limit.unit else units),
        detail="equal" if "equal" in roles else find_detail(heard.folded, topics),
    )


def _topics(heard: Heard) -> tuple[str, ...]:
    """The topics to answer. Advice beats the weather it rests on: "Is it cold enough for a coat?"."""
    named = list(dict.fromkeys(word.name for word in heard.words if word.kind in TOPIC_KINDS))
    if chores := [word.name for word in heard.words if word.kind == "chore"]:
        return (chores[0],)
    precise = [topic for topic in named if topic not in _VAGUE | ACTIVITIES]
    if sun := [topic for topic in named if topic in SUN]:
        return tuple(sun[:2])
    is_wanted = "suit" in heard.roles or set(precise) <= {"dry"}
    worn = {"uv", "smog", "wear"} if "wear" in named else set()
    garments = tuple(topic for topic in named if topic in GARMENTS)
    if len(garments) > 1 and " and " in heard.folded and UNAVAILABLE.isdisjoint(named):
        return garments[:MAX_TOPICS]
    for group in (UNAVAILABLE, GARMENTS, worn - {"wear"}, worn, ACTIVITIES if is_wanted else ()):
        if leading := [topic for topic in named if topic in group]:
            return (leading[0],)
    return tuple(_weather_topics(named, precise, heard)[:MAX_TOPICS])


def _weather_topics(named: list[str], precise: list[str], heard: Heard) -> list[str]:
    """A precise word beats a vague one, and "high" or "bad" may only describe another: "Is humidity low?"."""
    extremes = [topic for topic in named if topic in ("high", "low")]
    if set(precise) <= {"temperature"} and (extremes or heard.limit):
        return extremes if len(extremes) == 1 else ["temperature"]
    if extremes and re.search(_EXTREME_IN_A_LIST, heard.folded) and WARMTH.isdisjoint(precise):
        others = [topic for topic in precise if topic != "temperature"]
        return [extremes[0] if len(extremes) == 1 else "temperature", *others]
    if "feels" in precise and set(precise) <= {"feels", "temperature", *WARMTH}:
        return ["feels"]
    if ("or" in heard.roles or "是晴是" in heard.folded) and any(
        len(group.intersection(precise)) > 1 for group in _ALTERNATIVES
    ):
        return ["temperature" if set(precise) <= WARMTH else "general"]
    if len(precise) == 1 and ("bad" if precise == ["air"] else "low") in named:
        return [_OPPOSITES.get(precise[0], precise[0])]
    if not WARMTH.isdisjoint(precise):
        return [topic for topic in precise if topic not in ("temperature", "air")]
    return precise or [topic for topic in named if topic in ("nice", "bad")][:1] or named[:1]


def _rank(heard: Heard, topics: Sequence[str]) -> Rank | None:
    kinds, roles = [word.kind for word in heard.words], heard.roles
    if not topics or topics[0] in UNAVAILABLE | SUN | GARMENTS | CHORES:
        return None
    picks_day = "哪" in heard.folded or "which day" in heard.folded
    if picks_day and "when" in roles and kinds.count("time") > 1 and topics[0] != "general":
        return "more"
    if picks_day and "when" in roles and topics[0] in WARMTH - {"frost"}:
        return "most"
    peaks = topics[0] in {"nice", *ACTIVITIES} or any(word.name in ("high", "low") for word in heard.words)
    if "most" in kinds or ("when" in roles and peaks):
        return "most"
    # 北京和上海哪个热 has no comparative: the question word does its work.
    chooses = "which" in roles and (kinds.count("place") > 1 or kinds.count("time") > 1)
    is_either = "还是" in heard.folded or ("or" in roles and " more " in heard.folded)
    is_choice = chooses or (is_either and max(kinds.count("place"), kinds.count("time")) > 1)
    return "more" if "more" in kinds or "than" in roles or is_choice else None


def _form(heard: Heard, topics: Sequence[str]) -> Form:
    roles = heard.roles
    if "when" in roles:
        return "when"
    if "quantity" in roles:
        return "amount"
    is_inverted = not roles.isdisjoint(_INVERTING) or bool(re.search("[不没]有?\\W*$", heard.folded))
    is_open = not roles.isdisjoint({"open", "which"}) or re.search(
        "几度|几级|多少|多[冷热]|什么|啥|还是", heard.folded
    )
    if (is_open and "whether" not in roles) or (not is_inverted and re.search("指数", heard.folded)):
        return "open"
    # Named alone, "wind" asks for a figure, where "rain tomorrow" asks for a yes or no.
    is_statement = bool(topics) and topics[0] not in FIGURES and "figure" not in roles
    return "yes_no" if is_inverted or heard.limit or is_statement else "open"


def _is_negated(heard: Heard, topics: Sequence[str]) -> bool:
    """Whether a denial comes before the topic. "Won't it rain?" asks the same as "Will it rain?"."""
    denied = False
    for word, following in pairwise(heard.words):
        if word.kind == "limit" or (not heard.limit and word.kind in TOPIC_KINDS and word.name in topics):
            break
        if word.name == "not" and not heard.question[word.end :].startswith(","):
            denied = not denied
        elif word.name == "contraction":
            is_inverted = following.name in ("it", "the") or (
                word.start == 0 and following.kind in ("time", "place")
            )
            denied ^= not (is_inverted or heard.text(following) in ("i", "we", "there"))
    if denied and re.search(_RHETORICAL, heard.folded):
        return False
    return denied != bool(re.search(_DENIED_AFTER, heard.folded))
