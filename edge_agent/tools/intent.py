"""Whether a request orders a change. A question, negation, report or unchecked condition never does."""

import re
from functools import cache, lru_cache
from typing import Literal

from edge_agent.text import as_words
from edge_agent.tools.relevance import relevance
from edge_agent.tools.stated import is_opposed
from edge_agent.tools.tool import Tool

Mood = Literal["order", "question", "negation", "condition", "statement"]

_FINITE = r"(?:is|are|was|were|has|have|had|seems?|looks|got|went|ran|runs|keeps|says|said|will|\w+n't)\b"
_PAST = r"(?:(?!embed|shred)\w{2,20}[^e\W]ed|left|sent|took|made|bought|paid)"
_OBJECT = r"(?:the|an?|my|it|itself|on|off|up|\d+)"
_PASSING_ON = (
    r"(?:make\ssure|ensure|tell|text|email|message|say|announce|broadcast|remind|play|add|set|send)\b"
)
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
    "wish": r"""
        \b(?:want|wanna|need|wish|would\s(?:like|love|be)|please|should|must|ha(?:ve|s)\sto
        |needs\s(?:to|\w+ing)|time\s(?:to|for)|(?:looking|trying|hoping|planning)\s(?:to|for)|interested)\b
        |(?<=\w)'d\s(?:like|love)|[请帮吧]|给我|麻烦|一下|^我们?(?:现在)?[要想需得]|该|需要""",
    "statement": rf"""
        ^(?:i|we|he|she|they|you|it|there|some(?:one|body))\b(?!\s(?:can|may)\b|'ll\s(?:take|have)\b)
        |^(?:the|my|our|his|her|their)\s.{{0,80}}\b{_FINITE}
        |^(?:the|my|our|his|her|their)\s(?:[\w-]+\s){{1,3}}
            (?:{_PAST}(?:\W*$|\s(?:{_OBJECT}|at|by|for|yesterday|last|this)\b)|\w+s\s(?:the|an?)\b)
        |^(?!{_PASSING_ON}|(?:\S+\s){{1,3}}(?:the|an?|my|me|us|it|that|which|who|saying|until|since|to)\s)
            (?:[\w'\#-]+\s){{1,4}}{_FINITE}
        |^(?:\w+\s)?{_PAST}\s(?:the|an?|my|it)\b|^{_PAST}\s{_OBJECT}\b|^\w{{3,}}ing\s.{{0,80}}\b(?:is|was)\b
        |^(?:the|that|this)(?:\s\w+)?'s\s(?:on|off|\w+(?:ing|ed))\b|^(?:yesterday|earlier|last\s\w+)\b
        |^(?:我(?!的)|[他她])|(?:已经|正在|刚刚?才?)(?!.*的)|^[^把将]*(?:昨[天晚]|上周)(?![^的]*的).*[了过]
        |^(?![让给打开关启停取删添加设调发退锁解浇喂播放记提预])(?![^把将]*[把将])
            .*(?:[了着]的?\W*$|[很太]|有点|是[^是]*的\W*$)""",
    "thanking": r"^\W*(?:thanks|thank\syou)\sfor\b|^(?:谢谢|感谢|多谢)你?[^,。!]{1,30}了",
    "fragment": r"(?:for|at|in|on|about|around|from|by|with|twice|again|too)\b",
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
_ACTING_VERBS = """
    announce archive broadcast call clean dial dim dock eject email flush heat launch mark notify power print
    raise reject release ring sell share ship shut skip text wake wipe"""
"""They tell of a change at the head of a description, but in a name they are as often nouns."""
_RECORDING_VERBS = ("log", "note", "record", "remember", "report")
_PREAMBLE = (
    r"^(?:(?:this|an?|the|use|used|function|tool|api|endpoint|that|to|will|allows?|lets|you|users?) )+"
)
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
            is_thanks = _pattern("thanking").match(clause)
            clause = _pattern("opening").sub("", clause.strip(), 1)
            if any(character.isalnum() for character in clause):
                goes_on = found and found[-1][1] == "statement" and _pattern("fragment").match(clause)
                found.append((clause, "statement" if goes_on or is_thanks else _mood(clause)))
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
    if _pattern("negation").search(clause):
        return "negation"
    is_told = not polite and _pattern("statement").search(clause) and not _pattern("wish").search(clause)
    return "statement" if is_told else "order"


def is_question(text: str) -> bool:
    return any(mood == "question" for _, mood in moods(text))


def is_statement(text: str) -> bool:
    return {mood for _, mood in moods(text)} == {"statement"}


def permits(text: str, tool: Tool, *, named: bool = False, told: bool = False) -> bool:
    """Whether `text` may set off `tool`.

    With `named`, only if an order in it shares words with the tool. With `told`, a statement is an order.
    """
    if tool.read_only:
        return True
    clauses = moods(text)
    is_for_facts = told or as_words(tool.name).split()[0] in _RECORDING_VERBS
    ordering = ("order", "statement") if is_for_facts else ("order",)
    wanted = (clause for clause, mood in clauses if mood in ordering and not is_opposed(tool, clause))
    orders = [relevance(tool, clause) for clause in wanted]
    others = [relevance(tool, clause) for clause, mood in clauses if mood in ("question", "negation")]
    if not orders or any(mood == "condition" for _, mood in clauses):
        return False
    if others or named:
        return max(orders) > max(others, default=0.0)
    return True


def looks_read_only(name: str, description: str) -> bool:
    """For a caller's tool, which carries no flag: judge by its verbs."""
    changing, reading = set(_CHANGING_VERBS.split()), set(_READING_VERBS.split())
    words = as_words(name).split()
    if words[0] == "hass":  # Home Assistant's "Returns a vacuum to base" is no look-up.
        return bool({"get", "status"}.intersection(words))
    head = re.sub(_PREAMBLE, "", description.lower()).partition(" ")[0]
    verbs = {head, head.removesuffix("s"), head.removesuffix("es")}
    if reading & {words[0], *verbs}:
        return True
    if verbs & {*changing, *_ACTING_VERBS.split()}:
        return False
    return not changing.intersection(words) or bool({*reading, *_READING_NOUNS.split()}.intersection(words))
