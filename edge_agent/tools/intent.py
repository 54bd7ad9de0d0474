"""Whether a request orders a change. A question, a negation or an unchecked condition never does."""

import re
from functools import cache, lru_cache
from typing import Literal

from edge_agent.text import as_words
from edge_agent.tools.relevance import relevance
from edge_agent.tools.stated import is_opposed
from edge_agent.tools.tool import Tool

Mood = Literal["order", "question", "negation", "condition"]

_PATTERNS = {
    "clause": r"(?:[^.!?;,。]|[.,](?=[A-Za-z0-9])(?<=\w[.,])(?<![^ -~][.,]))+[.!?;,。]*",
    "pivot": r"""
        \s(?=(?:and|but|or)\s(?:please\s)?(?:don'?t|do\snot|never|not|is|are|tell\sme|what|how)\b)
        |(?<=\sbut)\s""",
    "opening": r"""
        (?:(?:hey|hi|hello|okay|ok|so|and|but|or|also|then|now|just|please|well|actually|thanks|thank\syou
        |sorry|quick\squestion|btw)\b\W*|(?:请问?|麻烦你?|那么|然后|还有|你好|谢谢)\W*)*""",
    "polite": r"""
        (?:can|could|would|will)\s(?:you|u)\s(?:please\s|kindly\s|just\s)?(?:mind\s)?
        |你?(?:能不能|可不可以|可以|能否|能)(?:帮我|帮忙|给我|替我|请你|把)""",
    "question": r"""
        ^(?:is|are|was|were|am|did|does|has|had|should|shall|can|could|would|will|may|might|must)(?:n'?t)?\b
        |^(?:do|have|don'?t|haven'?t)\s(?:i|you|we|they)\b
        |^(?:what|which|who|whose|when|where|why|how|whether)(?:'?s)?\b
        |^(?:tell\sme|show|check(?!\s(?:in|out)\b)|see\sif|find\sout|look\sup|let\sme\sknow|explain|any\sidea)\b
        |\b(?:wonder(?:ing)?|(?:want|like|need)\sto\sknow|not\ssure|curious|whether|or\snot\W*$)
        |(?:吗|呢|没有?|么)\W*$|是否|是不是|有没有|([^ -~])[不没]\1|为什么|为啥|怎么|如何|多少|多久|什么|哪|谁
        |^(?:帮我)?(?:查|看看|告诉我)|想知道""",
    "negation": r"""
        ^(?:no\b|not\b|nobody|avoid|refrain|hold\soff|leave\s.{1,40}\s(?:alone|as))
        |\b(?:do\snot|don'?t|never|(?:must|should|need)\s?n[o']t|no\sneed|no\slonger\swant|rather\snot|not\sto
        |better\snot|did\s?n[o']t\s(?:ask|say|want)|under\sno|on\sno\saccount)\b(?!\sforget)
        |(?<![特分区级类识告性个差])别(?![忘人的墅])|不要(?!忘)|不用|不必|无需|不需要|不准|不许|不想
        |不能|不可以|勿|先不|暂不|没让|禁止""",
    "condition": r"""
        \b(?:if(?!\s(?:you\s(?:can|could|would)|possible))|unless|in\scase|provided\sthat|as\slong\sas
        |suppose|imagine)\b|如果|要是|假如|假设|除非|万一|的话|^若""",
    "later": r"""
        (?:^|\b(?<!know\s)(?<!me\s))(?:when(?:ever)?|once|as\ssoon\sas)\s(?:it|the|i|we|my)\b[^?]*$
        |的时候|^等[^一]""",
    "dictation": r"""
        (?:remember|note|make\sa\snote|keep\sin\smind|don'?t\sforget)\b
        |(?:帮我)?记(?:住|下|一下|得)""",
}
_CHANGING_VERBS = """
    activate add adjust approve arm assign book brew buy cancel change charge clear close create deactivate
    delete deploy disable disarm dispense drop edit enable erase feed fill grant install invite kill lock make
    modify move mute open order pause pay place play post press publish purchase put reboot refund register
    remove rename renew reserve reset restart resume revoke run save schedule send set shutdown start stop
    submit subscribe switch toggle transfer trigger turn unlock unmute update upload water withdraw write"""
_READING_VERBS = """
    analyze analyse calc calculate check compute convert count describe determine estimate fetch find get has
    is list lookup predict query read report retrieve return search show"""
_READING_NOUNS = "balance calculator cost details history info level price rate state stats status"


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name], re.VERBOSE)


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
    if _pattern("later").search(clause):
        return "condition"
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
    wanted = (clause for clause, mood in clauses if mood == "order" and not is_opposed(tool, clause))
    orders = [relevance(tool, clause) for clause in wanted]
    others = [relevance(tool, clause) for clause, mood in clauses if mood != "order"]
    if not orders or any(mood == "condition" for _, mood in clauses):
        return False
    if others or named:
        return max(orders) > max(others, default=0.0)
    return True


def looks_read_only(name: str, description: str) -> bool:
    """For a caller's tool, which carries no flag: judge by its verbs."""
    changing, reading = set(_CHANGING_VERBS.split()), set(_READING_VERBS.split())
    words = as_words(name).split()
    for verb in (words[0], *(word.removesuffix("s") for word in description.lower().split()[:1])):
        if verb in reading:
            return True
    if changing.intersection(description.lower().split()[:1]):
        return False
    return not changing.intersection(words) or bool({*reading, *_READING_NOUNS.split()}.intersection(words))
