"""Deciding without a model whether a question is about the weather."""

from collections.abc import Sequence

from edge_agent.tools.tool import Context
from edge_agent.types import Call
from edge_agent.weather.answers.asked import ACTIVITIES, GARMENTS, roles_of
from edge_agent.weather.answers.hearing import Heard, hear
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS, Word, scan

MAX_QUESTION_CHARS = 400
_FOLLOW_UP_ROLES = frozenset({"follow", "in", "at", "the", "or", "here", "there", "then", "now", "filler"})
_FOLLOW_UP_ROLES_ZH = _FOLLOW_UP_ROLES | {"open", "polar"}
_CLOTHES = GARMENTS | {"wear", "uv", "smog"}
_NEEDS_A_SETTING = frozenset({"nice", "bad", "high", "low", "pressure", "warnings", "air", "general"})


def match(context: Context) -> list[Call]:
    """The weather call that a question asks for, or none."""
    if len(context.question) > MAX_QUESTION_CHARS:
        return []
    words = scan(context.question, context.language)
    in_dialogue = "weather" in context.state
    if not (in_dialogue or _has_cue(words, context.question)) or _is_order(words):
        return []
    heard = hear(context)
    if not (_is_weather(heard, context) or (in_dialogue and _is_follow_up(heard, context))):
        return []
    args = {"place": heard.texts("place"), "when": heard.texts("time")}
    return [Call("weather", {name: texts for name, texts in args.items() if texts})]


def _has_cue(words: Sequence[Word], question: str) -> bool:
    has_figure = any(word.kind == "number" for word in words) and "it" in roles_of(words)
    return (
        has_figure
        or "零下" in question
        or any(word.kind in TOPIC_KINDS or word.kind == "unit" for word in words)
    )


def _is_order(words: Sequence[Word]) -> bool:
    """Whether it opens with a verb that is not ours, as in "Play Purple Rain"."""
    skipped = ("filler", "follow", "polar", "need", "suit")
    opening = next((index for index, word in enumerate(words) if word.name not in skipped), None)
    if opening is None or words[opening].name != "order":
        return False
    return not any(word.name in ("suit", "need") for word in words[:opening])


def _is_weather(heard: Heard, context: Context) -> bool:
    words, roles = heard.words, heard.roles
    kinds = {word.kind for word in words}
    elsewhere = {word.name for word in words if word.kind == "elsewhere"}
    sure = {word.name for word in words if word.kind == "sure"}
    is_anchored = not kinds.isdisjoint({"place", "time"}) or not roles.isdisjoint({"here", "now"})
    if (
        "subject" in elsewhere
        or _is_message(heard)
        or (
            "fact" in elsewhere
            and not (sure and "time" in kinds and "polar" in roles and "open" not in roles)
        )
    ):
        return False
    if "thing" in elsewhere and (
        not sure or sure <= {"temperature", "air", "high", "low", "feels", "uv", "pressure"}
    ):
        return False
    # Three Chinese characters carry about as much as two English words.
    strays = sum(word.kind in ("unknown", "elsewhere") for word in words) / (
        1.5 if context.language == "zh" else 1
    )
    asks = not roles.isdisjoint({"polar", "past", "whether", "suit", "contraction", "when", "amount"})
    if sure:
        if (
            "event" in elsewhere
            and "general" not in sure
            and not ("it" in roles or "need" in roles or context.language == "zh")
        ):
            return False
        return (
            strays <= 1
            or "general" in sure
            or (asks and (is_anchored or strays <= 3 or not roles.isdisjoint({"it", "need"})))
        )
    if "event" in elsewhere and roles.isdisjoint({"it", "need"}):
        return False
    topics = {word.name for word in words if word.kind in ("likely", "more", "most")} - {"nice", "bad"}
    if topics:
        return _is_likely(heard, topics, strays, is_anchored, asks)
    return strays == 0 and _is_faintly(heard, is_anchored, asks, context)


def _is_likely(heard: Heard, topics: set[str], strays: float, is_anchored: bool, asks: bool) -> bool:
    """Words such as "cold" and "jacket" need a sentence that is about nothing else."""
    roles, words = heard.roles, heard.words
    is_outside = any(word.kind == "faint" and word.name == "general" for word in words)
    if any(word.kind == "number" for word in words) and not (is_anchored or is_outside or "it" in roles):
        return False
    if topics <= _CLOTHES:
        is_about_wearing = "need" in roles or "wear" in {word.name for word in words}
        return (is_about_wearing and strays <= (4 if is_anchored else 2)) or (
            strays == 0 and is_anchored and asks
        )
    if strays == 0:
        is_bare_thing = topics <= {"sunny", "cloudy"} and not (is_anchored or asks or "it" in roles)
        is_about_me = words[0].name == "filler" and not (
            is_anchored or asks or is_outside or roles - {"filler"}
        )
        return not is_bare_thing and not (
            is_about_me and topics <= {"hot", "cold", "warm", "cool", "frost", "rain"}
        )
    return strays <= 4 and (is_outside or ("it" in roles and asks) or (is_anchored and asks and strays <= 2))


def _is_faintly(heard: Heard, is_anchored: bool, asks: bool, context: Context) -> bool:
    """Words such as "nice" and "run" need a whole frame: "Is it nice out?", 明天适合跑步吗."""
    roles = heard.roles
    topics = {word.name for word in heard.words if word.kind in TOPIC_KINDS}
    kinds = {word.kind for word in heard.words}
    if "number" in kinds:
        return False
    if heard.limit:
        return "it" in roles or (is_anchored and heard.limit.unit in ("C", "F", "degrees"))
    if topics & ACTIVITIES:
        is_judged = "suit" in roles or bool(topics & {"nice", "bad"})
        return is_judged and ("time" in kinds or "it" in roles or not roles.isdisjoint({"now", "when"}))
    if topics & {"wear", "smog"}:
        return is_anchored and (asks or "open" in roles)
    if topics and topics <= {"nice", "bad"}:
        is_about_a_day = "time" in kinds and (asks or "most" in kinds) and context.language == "en"
        return is_about_a_day and "open" not in roles or ("it" in roles and asks and " out" in heard.question)
    if "general" in topics:
        return asks or "open" in roles
    if not topics:
        return is_anchored and "unit" in kinds and "open" in roles | {"open" if "amount" in roles else ""}
    return (is_anchored and (asks or "open" in roles or topics <= {"high", "low"})) or (
        "it" in roles and asks and not topics & _NEEDS_A_SETTING
    )


def _is_message(heard: Heard) -> bool:
    """ "Tell Anna it is raining", as opposed to "Tell me"."""
    for word, following in zip(heard.words, heard.words[1:], strict=False):
        verb = heard.question[word.start : word.end].lower()
        if verb in ("tell", "告诉", "ask", "text", "问", "问问") and following.kind == "unknown":
            return True
        if verb == "tell" and heard.question[following.start : following.end].lower() in ("my", "her", "our"):
            return True
    return False


def _is_follow_up(heard: Heard, context: Context) -> bool:
    """A place, a time, a topic or a unit with nothing around it but words such as "what about"."""
    allowed = _FOLLOW_UP_ROLES_ZH if context.language == "zh" else _FOLLOW_UP_ROLES | {"when"}
    rest = [word for word in heard.words if word.kind not in {"place", "time", "unit", "limit", *TOPIC_KINDS}]
    if not all(
        word.kind == "role" and word.name in allowed | {"amount", "polar", "it", "stop", "open"}
        for word in rest
    ):
        return False
    roles = heard.roles
    topics = {word.name for word in heard.words if word.kind in TOPIC_KINDS}
    if "stop" in roles or roles == {"amount"} or roles == {"when"}:
        return "when" in roles or "amount" in roles
    if topics:
        is_remark = topics <= {"nice", "bad", "cool"} and roles.isdisjoint({"polar", "open"})
        return not is_remark and (topics.isdisjoint(ACTIVITIES) or "follow" in roles)
    names_something = len(rest) < len(heard.words) or (
        "follow" in roles and not roles.isdisjoint({"here", "now", "there"})
    )
    is_short = sum(word.name == "filler" for word in rest) <= 2
    return (
        names_something
        and is_short
        and roles <= allowed - {"when"}
        and not (context.language == "zh" and any(w in heard.question for w in "哪几有是"))
    )
