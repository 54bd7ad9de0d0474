"""What a question asks, apart from where and when."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from edge_agent.types import JsonObject, Language
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS, Word

MAX_TOPICS = 3
UNAVAILABLE = frozenset({"pollen", "warnings", "other"})
SUN = frozenset({"sunrise", "sunset", "daylight"})
GARMENTS = frozenset({"umbrella", "coat", "jacket", "gloves", "shorts", "sunglasses"})
ACTIVITIES = frozenset(
    {"laundry", "exercise", "outing", "carwash", "stars", "swim", "kite", "ski", "watering"}
)
WARMTH = frozenset({"hot", "warm", "cool", "cold", "frost"})
# Named alone, these ask for a figure; "rain tomorrow" asks for a yes or no.
_MEASURES = frozenset(
    {"general", "temperature", "high", "low", "feels", "wind", "humidity", "uv", "air", "pressure"}
)
_VAGUE = frozenset({"general", "nice", "bad", "high", "low"})


@dataclass(frozen=True)
class Asked:
    topics: tuple[str, ...] = ()
    """Keys of the vocabulary's topic tables; empty if the question names none."""
    form: Literal["yes_no", "open", "when"] = "open"
    negated: bool = False
    either: bool = False
    """Topics or places are joined by "or", so one yes is enough."""
    rank: Literal["more", "most"] | None = None
    limit: Limit | None = None
    stops: bool = False
    """It asks about the end of rain or snow."""
    trend: bool = False
    units: tuple[str, ...] = ()

    @property
    def topic(self) -> str:
        return self.topics[0] if self.topics else "general"

    def to_json(self) -> JsonObject:
        return asdict(self)

    @classmethod
    def from_json(cls, data: JsonObject) -> "Asked":
        limit = data["limit"] and Limit(**data["limit"])
        return cls(**data | {"topics": tuple(data["topics"]), "units": tuple(data["units"]), "limit": limit})


def roles_of(words: Sequence[Word]) -> set[str]:
    return {word.name for word in words if word.kind == "role"}


def understand(words: Sequence[Word], limit: Limit | None, question: str, language: Language) -> Asked:
    roles = roles_of(words)
    topics = _topics(words, roles, limit)
    rank = _rank(words, roles, topics) if limit is None else None
    if rank and set(topics) <= {"temperature", "high", "low"}:
        is_lower = any(word in question.lower() for word in ("低", "lower", "lowest")) or topics == ("low",)
        topics = ("cold" if is_lower else "hot",)
    form = _form(words, roles, topics, limit, question, language)
    units = [word.name for word in words if word.kind == "unit"]
    return Asked(
        topics=topics,
        form=form,
        negated=_is_negated(words, topics, limit),
        either="or" in roles,
        rank=rank,
        limit=limit,
        stops="stop" in roles,
        trend="trend" in roles,
        units=tuple([*units, limit.unit] if limit and limit.unit else units),
    )


def _topics(words: Sequence[Word], roles: set[str], limit: Limit | None) -> tuple[str, ...]:
    """The topics to answer: advice beats the weather it rests on, and a precise word beats a vague one."""
    named = list(dict.fromkeys(word.name for word in words if word.kind in TOPIC_KINDS))
    precise = [topic for topic in named if topic not in _VAGUE | ACTIVITIES]
    wants_activity = not precise or "suit" in roles or precise == ["dry"]
    if "sunny" in named and "when" in roles and not SUN.isdisjoint(named):
        named.remove("sunny")
    for group in (UNAVAILABLE, SUN, GARMENTS, {"uv", "smog"} if "wear" in named else (), {"wear"}):
        if leading := [topic for topic in named if topic in group]:
            return tuple(leading[: 2 if group is SUN else 1])
    if wants_activity and (activities := [topic for topic in named if topic in ACTIVITIES]):
        return (activities[-1],)
    if "air" in precise and len(precise) > 1 and not WARMTH.isdisjoint([*precise]):
        precise.remove("air")
    if "air" in precise and "bad" in named:
        return ("smog",)
    if "feels" in precise:
        return ("feels",)
    extremes = [topic for topic in named if topic in ("high", "low")]
    if set(precise) <= {"temperature"} and (extremes or limit):
        return (extremes[0],) if len(extremes) == 1 else ("temperature",)
    if len(WARMTH.intersection(precise)) > 1 and "or" in roles:
        return ("temperature",)
    if not WARMTH.isdisjoint(precise):
        precise = [topic for topic in precise if topic != "temperature"]
    judged = [topic for topic in named if topic in ("nice", "bad")]
    return tuple((precise or judged[:1] or named[:1])[:MAX_TOPICS])


def _rank(words: Sequence[Word], roles: set[str], topics: Sequence[str]) -> Literal["more", "most"] | None:
    kinds = {word.kind for word in words}
    if not topics or topics[0] in UNAVAILABLE | SUN | GARMENTS:
        return None
    if "most" in kinds or ("when" in roles and topics[0] in {"nice", "high", "low", *ACTIVITIES}):
        return "most"
    several = (
        sum(word.kind == "place" for word in words) > 1 or sum(word.kind == "time" for word in words) > 1
    )
    chooses = (
        several and "open" in roles and topics[0] in WARMTH | {"nice"} and "or" in roles | {_which(words)}
    )
    return "more" if "more" in kinds or "than" in roles or chooses else None


def _which(words: Sequence[Word]) -> str:
    """Chinese needs no "or" to choose: 北京和上海哪个热 puts the question word after the last option."""
    last = max(index for index, word in enumerate(words) if word.kind in ("place", "time"))
    return "or" if last + 1 < len(words) and words[last + 1].name == "open" else ""


def _form(
    words: Sequence[Word],
    roles: set[str],
    topics: Sequence[str],
    limit: Limit | None,
    question: str,
    language: Language,
) -> Literal["yes_no", "open", "when"]:
    if "when" in roles:
        return "when"
    inverted = not roles.isdisjoint({"polar", "past", "suit", "whether", "contraction", "it"})
    if language == "zh":
        inverted = inverted or question.rstrip("?!。 ").endswith(("不", "没", "没有"))
        if any(word in question for word in ("几度", "多少", "几级", "什么", "啥")):
            return "open"
    opens = "open" in roles or ("amount" in roles and (not inverted or "how m" in question.lower()))
    if opens and "whether" not in roles:
        return "open"
    is_proposition = bool(topics) and topics[0] not in _MEASURES or (language == "zh" and "风大" in question)
    return "yes_no" if inverted or limit or is_proposition else "open"


def _is_negated(words: Sequence[Word], topics: Sequence[str], limit: Limit | None) -> bool:
    """Whether a denial comes before the topic. "Won't it rain?" asks the same as "Will it rain?"."""
    denied = False
    for index, word in enumerate(words):
        if word.kind == "limit" or (not limit and word.kind in TOPIC_KINDS and word.name in topics):
            return denied
        if word.kind == "role" and word.name == "not":
            denied = not denied and index > 0 if _is_interjection(words, index) else not denied
        elif word.kind == "role" and word.name == "contraction" and index > 0:
            denied ^= index + 1 == len(words) or words[index + 1].name != "it"
    return False


def _is_interjection(words: Sequence[Word], index: int) -> bool:
    """The "no" of "No, will it rain?"."""
    return index + 1 < len(words) and words[index + 1].name in ("polar", "open", "follow")
