"""Whether a request orders a change. A question, negation, report or unchecked condition never does."""

import re
from functools import cache, lru_cache
from typing import Literal

from edge_agent.language.text import as_words
from edge_agent.tools.mismatch import is_opposed
from edge_agent.tools.phrasing import without_ceremony
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool

Mood = Literal["order", "question", "negation", "condition", "statement", "remark"]
"""A statement tells what is so. A remark does not: it is hearsay, or about what might be."""
_Clauses = tuple[tuple[str, Mood], ...]

_FINITE = r"(?:is|are|was|were|has|have|had|seems?|looks|got|went|ran|runs|keeps|says|said|will|\w+n't)\b"
_IRREGULAR = "fed|sent|bought|paid|made|took|left|ran|gave|sold|rang|wrote"
_PAST = rf"(?:(?!embed|shred)\w{{2,20}}[^e\W]ed|{_IRREGULAR})"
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
        |sorry(?!\sfor)|quick\squestion|btw)\b\W*|(?:请问?|麻烦你?|那么|然后|还有|你好|谢谢)\W*)*""",
    "polite": r"""
        (?:can|could|would|will)\s(?:you|u)\s(?:please\s|kindly\s|just\s)?(?:mind\s)?
        |你?(?:能不能|可不可以|可以|能否|能)(?:帮我|帮忙|给我|替我|请你|麻烦你?|把|(?=.*一下))
        |你(?:能不能|可不可以|可以|能否|能)(?=.*吗)""",
    "question": r"""
        ^(?:is|are|was|were|am|did|does|has|had|should|shall|can|could|would|will|may|might|must)(?:n'?t)?\b
        |^(?:do|have|don'?t|haven'?t)\s(?:i|you|we|they)\b
        |^(?:what|which|who|whose|when|where|why|how|whether)(?:'?s)?\b
        |^(?:tell\sme|show|check(?!\s(?:in|out)\b)|see\sif|find\sout|look\sup|let\sme\sknow|explain|any\sidea
            |describe|teach|verify|any\schance|confirm\s(?:that|if)|remind\sme\s(?:how|what|when|why))\b
        |\b(?:wonder(?:ing)?|(?:want|like|need)\sto\sknow|not\ssure|curious|whether
            |(?:reasons?|steps|excuse|learn|(?:on|know|me|about)\show)\sto|or\snot\W*$)
        |(?:吗|呢|没有?|么)\W*$|是否|是不是|有没有|([^ -~])[不没]\1|为什么|为啥|干[嘛吗]|怎么|如何
        |多少|多久|什么|哪|谁
        |^(?:帮我)?(?:查|看看|告诉我|教|解释|介绍|确认一?下)|想知道|[是对]吧|的(?:步骤|方法|后果|流程)\W*$""",
    "negation": r"""
        ^(?:no\b|not\b|neither|nobody|avoid|refrain|hold\soff|let'?s\snot|without\b|pretend
            |leave\s.{1,40}\s(?:alone|as|(?:on|off)\W*$)|do\s(?:any|no|every)thing
            |(?:make\ssure|ensure)\s(?:that\s)?(?:nobody|no\s?one)|(?:keep|stop|prevent)\s.*\sfrom\s\w+ing
            |forget\s(?:about\s)?\w+ing|(?:stop|quit)\strying|wait\s(?:before|until|with|to)
            |(?:ask|warn|check\swith)\sme\s(?:before|first))
        |\b(?:do\snot|don'?t|never|(?:must|should|need)\s?n[o']t|no\sneed|no\slonger\swant|rather\snot|not\sto
            |better\snot|did\s?n[o']t\s(?:ask|say|want)|under\sno|on\sno\saccount|no\sreason|no\spoint
            |(?:want|like|need)\sto\savoid
        )\b(?!\sforget)
        |(?<![特分区级类识告性个差])别(?![忘人的墅])|不要(?!忘)|不用|不必|无需|不需要|不准|不许|不想
        |不能|勿|先不|暂时?不|没[让叫]|禁止|严禁|不应?该|没有?必要|不得|不宜|甭|用不着
        |不可|没有?人|^不(?![如妨好管论然过对])""",
    "condition": r"""
        \b(?:if(?!\s(?:you\s(?:can|could|would)(?!n|')|possible))|unless|in\scase|provided\sthat|as\slong\sas
        |suppos(?:e|ing)|imagine|hypothetically|in\stheory|let'?s\s(?:say|pretend)|depending\son|as\sneeded
        |on\scondition|in\sthe\sevent\sthat|assuming\s(?:it|the|that)|should\sit\sbe)\b
        |如果|要是|假如|假设|除非|万一|的话|^若""",
    "later": r"""
        (?:^|\b(?<!know\s)(?<!me\s))(?:when(?:ever)?|once|as\ssoon\sas)\s(?:it|the|i|we|my)\b[^?]*$
        |\bafter\s(?:i|we|s?he|they|it|(?:the|my)\s\w+\s(?:is|has|\w+s))\b[^?]*$|的时候|^等[^一]""",
    "wish": r"""
        \b(?:i|we)(?:'d|\swould)?(?:\s(?:really|just|also|still|now|urgently|do))?\s
            (?:want|wanna|need|wish\sto|like\s(?:you\s)?to|should|must|have\sto|gotta)\b
        |\b(?:i|we)(?:'d|\swould)\s(?:\w+ly\s)?(?:like|love|prefer|appreciate)|\bplease\b
        |^(?:you|it|they|(?:the|my|our)\s.{1,60}?)\s(?:should|must|ha(?:ve|s)\sto|needs?\s(?:to|\w+ing))\b
        |\b(?:time\s(?:to|for)|(?:am|'m|are|'re)\s(?:looking|trying|hoping|planning)\s(?:to|for)|interested)\b
        |[请帮吧]|给我|麻烦|一下|^我们?(?:现在)?[要想需得]|该|需要""",
    "unreal": r"""
        \b(?:(?:should|would|could|must|might)(?:\shave|'ve)|might|was\s(?:going|about|meant|supposed)\sto
            |thinking\s(?:about|of)|considering|would\sbe\s(?!\w+\s(?:if|to\shave))|myself|ourselves)\b
        |^(?:maybe|perhaps|some\s?day|one\s(?:day|could|might)|eventually|to\s\w+\s(?:the|an?|my)
        |next\stime|in\s(?:the\s)?future|good\sjob|well\sdone|sorry\sfor)\b
        |本来|原本|早知道|差点|考虑|可能|也许|或许|自己|(?<!别)(?<!不要)忘[了记]|假装|^有人|打算
        |^(?![把将请帮给])[^,]{1,4}(?<![我你们就还也只很在])想|是个?(?:[好坏馊]主意|错误)""",
    "hearsay": r"""
        \bis\swhat\b|(?<!\bi\s)\b(?:said|says|wrote|texted|suggest(?:s|ed)|recommend(?:s|ed)|thinks
        |claims|reckons
            |(?:told|asked|tells|asks|wants?|wanted)\s(?:me|us)\sto)\b|^according\sto
        |^(?:apparently|allegedly|i\shear)|^\w+\swants\b|^\W?["“][^"”]+["”]\s(?:is|was|means)\b
        |^(?![给发跟对告通把请帮播]|我[要想是]?说)[^,]{1,8}?
            (?:(?<![小再])说(?!明)|写着|[让叫要]我(?!的)|建议)|^[听据]说""",
    "introducing": r"""
        (?:said|says|reads|wrote|说|写着)\W*$|^according\sto|^to\s\w+\s(?:the|an?|my)\b.*,$|^[根依]?据
        |^(?:next\stime|in\s(?:the\s)?future|apparently),$""",
    "attributing": r"""
        (?:(?!i\s)(?:\w+\s){1,2}(?:said|says|wrote)|(?:said|says)(?:\s\w+){1,2}|[^ -~]{1,4}说的?)\W*""",
    "retraction": r"""
        (?:no|nope|wait|never\s?mind|(?:just|only)?\s?(?:kidding|joking)|on\ssecond\sthoughts?
        |(?:scratch|forget|cancel)\s(?:that|it)|(?:no\s)?(?:wait\s)?don'?t(?:\sdo\s(?:it|that))?
        |i\schanged\smy\smind|(?:还是)?(?:算了|不用了|不要了|别了)吧?|开玩笑的?|等等)\W*""",
    "passing_on": r"""
        (?:\b(?:text|message|e?mail|tell(?!\sme)|notify|announce|broadcast|send|post|write)\b[^.!?]{0,60}?
            (?:\sthat\b|\ssaying\b|\D:)|(?:发|通知|告诉(?!我))[^,。]{0,12}?(?:说(?!明)|:))
        (?P<words>(?:(?!,?\s(?:and\s)?then\b)[^.!?。])*\??)""",
    "leading": r"""
        (?:(?:please|pl[sz]|just|now|go|ahead|first|also|then|\w+ly|you|u|can|may|should|must|better|need|have
        |to|let'?s|help|me|us|it'?s|it|is|time|feel|free|try|remember|don'?t|do|not|forget|be|make|sure|gotta
        |(?:in|on|at|for|with|after)(?:\s(?!you\b)[\w-]+){1,3}?)\s)*""",
    "wanting_done": r"\b(?:get|want|needs?|like|have|keep|leave|make|ensure|be|as)\b",
    "statement": rf"""
        ^(?:\w+ly\s|sometimes\s|often\s)?(?:i|we|he|she|they|you|it|there|some(?:one|body))\b
            (?!\s(?:can|may)\s|'ll\s(?:take|have)\b)
        |^(?:the|my|our|his|her|their)\s.{{0,80}}\b{_FINITE}
        |^(?:the|my|our|his|her|their)\s(?:[\w-]+\s){{1,3}}
            (?:{_PAST}(?:\W*$|\s(?:{_OBJECT}|at|by|for|yesterday|last|this)\b)|\w+s\s(?:the|an?)\b)
        |^(?!{_PASSING_ON}|(?:\S+\s){{1,3}}(?:the|an?|my|me|us|it|that|which|who|saying|until|since|to)\s)
            (?:[\w'\#-]+\s){{1,4}}{_FINITE}
        |^(?:an?\s)?\w+(?:\s\d+)?\s(?:got|had|has|wants|asked\sfor)\s(?:an?|the)\b
        |^(?:\w+\s)?{_PAST}\s(?:the|an?|my|it)\b|^{_PAST}\s{_OBJECT}\b|^\w{{3,}}ing\s.{{0,80}}\b(?:is|was)\b
        |^(?!let's)(?:\w+\s)?\w+'s\s(?:on|off|\w+(?:ing|ed))\W*$|^(?:the|that|this)(?:\s\w+)?'s\s(?:on|off)\b
        |^(?:yesterday|earlier|already|last\s\w+)\b
        |^(?:我(?!的)|[他她])|(?:已经|正在|刚刚?才?)(?!.*的)|^[^把将]*(?:昨[天晚]|上周)(?![^的]*的).*[了过]
        |^[^把将给得]{{4,}}(?:很|比较|不太)
        |^[^把将]*?(?:经常|总是|一直(?!开到)|通常|平时|曾经)(?!.*的.)|^(?:昨[天晚]|前天|上次)(?!.*的.)
        |^(?![^,]*[把将先再就])[^,]{{2,}}?(?:[开关停]|关[闭掉上]|启动|删除|取消|锁上?)[了过](?![它吧])\w
        |^(?:(?![让给打开关启停取删添加设调发退锁解浇喂播放记提预])|(?=..[器机]))(?![^把将]*[把将])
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
_SWITCHING_VERBS = "close open put set shut start stop switch turn"
_HELPING_VERBS = "ask begin do get give have initiate issue perform process proceed tell use"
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
def moods(text: str) -> _Clauses:
    """The clauses of `text`, in lower case, each with its mood."""
    found: list[tuple[str, Mood]] = []
    is_quoted = False
    for sentence in _pattern("clause").findall(_own_words(without_ceremony(text).lower())):
        for clause in _pattern("pivot").split(sentence):
            is_thanks = _pattern("thanking").match(clause)
            clause = _pattern("opening").sub("", clause.strip(), 1)
            if any(character.isalnum() for character in clause):
                goes_on = found and found[-1][1] == "statement" and _pattern("fragment").match(clause)
                if _is_attribution(clause, found):
                    found[-1] = (found[-1][0], "remark")
                mood: Mood = "remark" if is_quoted else "statement" if goes_on or is_thanks else _mood(clause)
                found.append((clause, mood))
                is_quoted = clause.endswith(",") and (is_quoted or introduces_speech(clause))
    if found[1:] and is_retraction(found[-1][0]):
        return tuple((clause, "negation" if mood == "order" else mood) for clause, mood in found)
    return tuple(found)


def _is_attribution(clause: str, before: list[tuple[str, Mood]]) -> bool:
    follows_order = bool(before) and before[-1][1] == "order" and before[-1][0].endswith(",")
    return follows_order and not clause.endswith(",") and attributes_speech(clause)


def attributes_speech(clause: str) -> bool:
    """Whether the words before were someone else's, as before "he said"."""
    return bool(_pattern("attributing").fullmatch(clause.lower()))


def _own_words(text: str) -> str:
    """Without the words of a message or a title, whose mood is not the request's."""
    if text.partition(" ")[0] in _CHANGING_VERBS.split():
        text = re.sub(r'"[^"]*"|“[^”]*”', '""', text)
    if not any(cue in text for cue in (" that ", "saying", ":", "说")):
        return text
    return _pattern("passing_on").sub(lambda found: found[0].removesuffix(found["words"]), text)


def message_in(text: str) -> str | None:
    """The words that `text` asks to pass on, as in "text Ann that I am late"."""
    found = re.search(_PATTERNS["passing_on"], text, re.VERBOSE | re.IGNORECASE)
    return found["words"].strip(' "“”,:') or None if found else None


def introduces_speech(clause: str) -> bool:
    """Whether the rest of the sentence is someone else's words, as after "Tom said,"."""
    return bool(_pattern("introducing").search(clause.lower()))


def is_retraction(clause: str) -> bool:
    return bool(_pattern("retraction").fullmatch(clause.lower()))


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
    if polite:
        return "order"
    if _pattern("hearsay").search(clause) or _pattern("unreal").search(clause):
        return "remark"
    is_told = _pattern("statement").search(clause) and not _pattern("wish").search(clause)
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
    clauses = _before_any_branch(moods(text))
    is_for_facts = told or as_words(tool.name).split()[0] in _RECORDING_VERBS
    ordering = ("order", "statement") if is_for_facts else ("order",)
    if not is_for_facts:
        clauses = tuple(
            (c, "statement" if m == "order" and _only_mentions(tool, c) else m) for c, m in clauses
        )
    wanted = (clause for clause, mood in clauses if mood in ordering and not is_opposed(tool, clause))
    orders = [relevance(tool, clause) for clause in wanted]
    others = [relevance(tool, clause) for clause, mood in clauses if mood in ("question", "negation")]
    if not orders or any(mood == "condition" for _, mood in clauses):
        return False
    if others or named:
        return max(orders) > max(others, default=0.0)
    # Beside a remark that names the tool, an order for something else is no order for it.
    return max(orders) > 0 or not any(_has_verb(tool, c) for c, mood in clauses if mood not in ordering)


def _before_any_branch(clauses: _Clauses) -> _Clauses:
    """A later sentence of the form "If A, B" puts no condition on the sentences before it."""
    for index, (clause, mood) in enumerate(clauses[1:-1], 1):
        is_opening = not clauses[index - 1][0].endswith(",") and re.match("if|once|when|after|如果", clause)
        if mood == "condition" and is_opening and clause.endswith(","):
            is_whole = clauses[index + 1][1] in ("order", "question")
            return clauses[:index] if is_whole else clauses
    return clauses


def _has_verb(tool: Tool, clause: str, others: str = "") -> re.Match[str] | None:
    """The tool's own verb in any of its forms, or else one of `others`."""
    named, described = as_words(tool.name).split()[0], re.findall(r"[a-z]+", tool.description.lower())
    # The first word of `heater_on` is no verb, and "Turn the heater on" shows it.
    own = [*described[:1], named] if named not in described[1:] else described[:1]
    for verbs in filter(None, (own, others.split())):
        plain = "|".join(map(re.escape, verbs))
        stems = "|".join(re.escape(verb.removesuffix("e")) for verb in verbs)
        forms = rf"(?:{stems})\w?(?:ing|ed)|(?:{plain})e?s"
        forms += f"|{_IRREGULAR}" * (verbs is not own)
        if found := re.search(rf"\b(?:(?P<plain>{plain})|{forms})\b", clause):
            return found
    return None


def _only_mentions(tool: Tool, clause: str) -> bool:
    """Whether the verb is there, but not where an order has it: "Ann feeds the fish".

    What may come before the verb is listed, so that a wording nobody foresaw changes nothing.
    """
    if not (found := _has_verb(tool, clause, _SWITCHING_VERBS)) or _pattern("polite").match(clause):
        return False
    before, after = clause[: found.start()], clause[found.end() :]
    if before.partition(" ")[0] in f"{_CHANGING_VERBS} {_ACTING_VERBS} {_HELPING_VERBS}".split():
        return False
    if _pattern("wish").search(before) or re.search(r"\b(?:the|an?|my|our|some) $", before):
        return False
    if not found["plain"]:
        is_noun = found[0].endswith("s") and not re.match(r" (?:the|an?|my|our|it|on|off|\w+ \d+)\b", after)
        is_noun = is_noun and not re.match("(?:the|an?|my|our) ", before)
        return not is_noun and not _pattern("wanting_done").search(before)
    lead = re.split(r"\b(?:and|then|so|but) |(?:^|\d)[-)] | - |(?<=s): ", before)[-1]
    is_terse = all(word.isdigit() or relevance(tool, word) for word in lead.split())
    return not (is_terse or len(lead.split()) == 1 or _pattern("leading").fullmatch(lead))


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
