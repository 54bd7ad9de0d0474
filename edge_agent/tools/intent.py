"""Whether a request orders a change. A question, a negation or an unchecked condition never does."""

import re
from functools import cache, lru_cache
from typing import Literal

from edge_agent.text import as_words
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool

Mood = Literal["order", "question", "negation", "condition"]

_PATTERNS = {
    "clause": r"(?:[^.!?;,。]|[.,](?=\w)(?<=[ -~][.,])(?=[ -~]))+[.!?;,。]*",
    "pivot": r" (?=(?:and|but|or) (?:please )?(?:don'?t|do not|never|not|is|are|tell me|what|how)\b)|(?<= but) ",
    "opening": r"(?:(?:hey|hi|hello|ok|okay|so|and|but|or|also|then|now|just|please|well|actually|thanks|thank you|sorry|"
    r"quick question|btw|请问?|麻烦你?|那么?|然后|还有|你好|谢谢)(?![a-z])\W*)*",
    "polite": r"(?:can|could|would|will) (?:you|u) (?:please |kindly |just )?(?:mind )?|"
    r"(?:can|could|may) (?:i|we) (?:please |get you to )|"
    r"(?:你)?(?:能不能|可不可以|可以|能否|能)(?:帮我|帮忙|给我|替我|请你|把)",
    "question": r"^(?:is|are|was|were|am|did|does|has|had|should|shall|can|could|would|will|may|might|must)(?:n'?t)?\b|"
    r"^(?:do|have|don'?t|haven'?t) (?:i|you|we|they)\b|^(?:what|which|who|whose|when|where|why|how|whether)|"
    r"^(?:tell me|show|check (?!in\b|out\b)|see (?:if|whether)|find out|look up|let me know|explain|any idea)|"
    r"\b(?:wonder(?:ing)?|(?:want|like|need) to know|not sure|curious)\b|\b(?:or not|right|yet)\W*$(?<=\?)|"
    r"(?:吗|呢|没有?|么)\W*$|是否|是不是|有没有|([\u4e00-\u9fff])[不没]\1|为什么|为啥|怎么|如何|多少|多久|什么时候|哪|谁|^(?:帮我)?(?:查|看看)|状态",
    "negation": r"^(?:no\b|not\b|never|nobody|avoid|refrain|hold off|leave .{1,40} (?:alone|as))|"
    r"\b(?:do not|don'?t|never|must ?n[o']t|should ?n[o']t|need ?n[o']t|won'?t|will not|no need|no longer want|"
    r"rather not|not to|better not|did ?n[o']t (?:ask|say|want))\b(?! forget)|"
    r"(?<![特分区级类识告性个差])别(?![忘人的墅])|不要(?!忘)|不用|不必|无需|不需要|不准|不许|不想|不能|勿|先不|暂不|没让|禁止",
    "condition": r"\b(?:if(?! (?:you (?:can|could|would)|possible))|unless|in case|provided that|as long as|"
    r"suppose|imagine)\b|如果|要是|假如|假设|除非|万一|的话|^若",
    "dictation": r"^(?:remember|note|make a note|keep in mind|don'?t forget)\b|^(?:帮我)?(?:记住|记下|记一下|记得)",
}
_CHANGING_VERBS = frozenset(
    """activate add adjust approve arm assign book brew buy cancel change charge clear close create deactivate delete
    deploy disable disarm dispense drop edit enable erase feed fill grant install invite kill lock make modify move mute
    open order pause pay place play post press publish purchase put reboot refund register remove rename renew reserve
    reset restart resume revoke run save schedule send set shutdown start stop submit subscribe switch toggle transfer
    trigger turn unlock unmute update upload water withdraw write""".split()  # noqa: SIM905
)
_READING_WORDS = frozenset(
    """analyze analyse balance calc calculate calculator check compute convert cost count describe details estimate fetch
    find get has history info is level list lookup predict price query rate read retrieve return returns search show
    state stats status""".split()  # noqa: SIM905
)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name])


@lru_cache(maxsize=16)
def moods(text: str) -> tuple[tuple[str, Mood], ...]:
    """The clauses of `text`, in lower case, each with its mood."""
    found: list[tuple[str, Mood]] = []
    for sentence in _pattern("clause").findall(text.lower()):
        for clause in _pattern("pivot").split(sentence):
            clause = _pattern("opening").sub("", clause.strip(), 1)
            if any(character.isalnum() for character in clause):
                found.append((clause, _mood(clause)))
    return tuple(found)


def _mood(clause: str) -> Mood:
    if polite := _pattern("polite").match(clause):
        clause = clause[polite.end() :].rstrip("?吗么")
    if _pattern("dictation").match(clause) and not clause.endswith("?"):
        return "order"  # What follows is a fact to keep, whatever its own grammar.
    if clause.endswith("?") or _pattern("question").search(clause):
        return "question"
    if _pattern("condition").search(clause):
        return "condition"
    return "negation" if _pattern("negation").search(clause) else "order"


def is_question(text: str) -> bool:
    return any(mood == "question" for _, mood in moods(text))


def permits(text: str, tool: Tool, *, named: bool = False) -> bool:
    """Whether `text` may set off `tool`. With `named`, only if an order in it shares words with the tool."""
    if tool.read_only:
        return True
    clauses = moods(text)
    orders = [relevance(tool, clause) for clause, mood in clauses if mood == "order"]
    others = [relevance(tool, clause) for clause, mood in clauses if mood != "order"]
    if not orders or any(mood == "condition" for _, mood in clauses):
        return False
    if others or named:
        return max(orders) > max(others, default=0.0)
    return True


def looks_read_only(name: str, description: str) -> bool:
    """For a caller's tool, which carries no flag: judge by its verbs."""
    words, opening = as_words(name).split(), description.lower().split()[:1]
    verbs = [opening[0], opening[0].removesuffix("s")] if opening else []
    if _READING_WORDS.intersection(verbs) or _READING_WORDS.intersection(words[:1]):
        return True
    if _CHANGING_VERBS.intersection(verbs):
        return False
    return not _CHANGING_VERBS.intersection(words) or bool(_READING_WORDS.intersection(words))
