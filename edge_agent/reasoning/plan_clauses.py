"""Cutting a request into clauses, in English and Chinese, and marking which of them are conditions."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from edge_agent.language.text import language_of
from edge_agent.reasoning.plan_lists import one_by_one
from edge_agent.tools.intent import attributes_speech, introduces_speech
from edge_agent.tools.stated import only_names
from edge_agent.tools.tool import Tool

Role = Literal["plain", "if", "unless", "otherwise"]

_VERBS = """
    activate add adjust approve arm assign book bring buy calculate calibrate call cancel change charge check
    clear close convert create delete dim disable drain email empty enable escalate feed fill find fix flush
    get give grant heat list lock log look lower make mark measure message move notify open order pause pay
    play print put raise read reboot record refill refund remember remind remove renew report request reserve
    reset restart return revoke run save schedule search see send set show shut start stop switch take tell
    text top track try turn unlock update use water work write aim point"""
_SHORT_ANSWERS = ("so", "not", "yes", "no")
_PATTERNS = {
    "sentence": r"""(?:"[^"]*"|“[^”]*”|[^.!?;。]|\.(?=\S))+[.!?;。]*""",
    "joint": r"""
        "[^"]*"|“[^”]*”
        |(?P<joint>(?:(?:,(?!\d{3}\b)|\b(?:and|but|then|also|plus|afterwards|after\sthat|as\swell\sas)\b
        |然后|接着|[之以]?后(?=[把给再])|之后|随后|并且|同时|另外|顺便|还有|以及|而且|最后(?!一)
        |再(?!次)|(?<!合)并|和|跟)\s?)+
        |(?<=[^\s,])(?<!\bonly)(?<!\bor)\s(?=(?:(?:only\s)?if|unless|otherwise|(?:or\s)?else(?=\s)
        |as\slong\sas
        |provided|when(?=\s(?:the|it|there)\b)|(?:before|after|once|as\ssoon\sas)\syou
        |(?:before|after|while)\s\w+ing(?=\s(?:the|an?|my|it|\w+\s\d)))\b)
        |(?=否则|(?<!要)不然|要不然|如果|(?<!只)要是|除非))""",
    "if": r"""
        (?:only\s)?(?:if|in\scase|(?:as|so)\slong\sas|provided(?:\sthat)?|assuming|should\sit)\b\s?
        |(?:when(?:ever)?|once|as\ssoon\sas)\s(?!(?:is|are|was|were|did|do|does|will|can|should|you|to)\b)
        |如果|要是|假如|若是?|只要|万一|只有""",
    "unless": r"unless\b\s?|除非",
    "otherwise": r"(?:otherwise|or\selse|else)\b\s?|(?:否则|要?不然)(?:的话)?就?",
    "then": r"的(?:话|时候)就?|(?<![成迁将])就(?![绪是想])|那么|(?<![规否原])则|(?<!刚)才",
    "whether": r"""
        (?:\b(?:tell\sme|check|see|know|wonder(?:ing)?|ask|find\sout|sure|even|as|what|happens?)|告诉我)$""",
    "courtesy": r"""
        (?:if\s(?:you\s(?:can|could|would|don't\smind)|possible)|please|thanks?(?:\syou)?|hi|hello|hey|ok|okay
        |actually|let\sme\sknow
        |谢谢|你好|麻烦了|好吗|可以吗|如果可以(?:的话)?)?[\s,.!]*""",
    "opening": r"""
        (?:(?:first(?:ly)?|only(?!\sif)|next(?!\stime)|finally|lastly|now|so|(?:when|once)\s(?:you're\s
        |that's\s|it's\s)?done)\b\s?
        |首先|先(?![别不])|就|那就|那么|则|才)*""",
    "ordering": r"(before|after|once)\syou(?:'ve|\shave)?\s",
    "inflected": r"^(before|after|while|once|as\ssoon\sas)\s(?:(\w+)ing|you(?:'ve|\shave)\s(\w+)ed)\b",
    "regardless": r"(?:either\sway|in\sany\scase|anyway|regardless)\b\s?|(?:无论如何|不管怎样)都?",
    "polite": r"""
        (?:(?:please|kindly|just|go\sahead|(?:can|could|would|will)\syou
        |(?:i'd\slike|i\swant|i\sneed)\syou\sto)\s)+|请问?|(?:你?(?:能不能|可不可以|可以
        |能))?(?:帮我|麻烦你?)""",
    "asking": r"""
        (?:wh(?:at|ich|o|en|ere|y|ether)|how|is|are|was|has|have|did|does|do(?!\snot)|will|can
        |could|should)\b""",
    "negated": r"""
        (?:actually\s|please\s)?(?:don'?t|do\snot|never|leave\b|no\sneed|scratch\sthat)
        |但?是?先?(?:别|不要|不用|算了)""",
    "governing": r"""
        (?:(?:how|why|when|where|what)\s)?(?:did|do|does|should|shall|can|could|have|must|may|would)
        \s(?:i|we|you)\b|(?:how\sto|who|is\sit\s(?:ok|safe|possible)|don'?t|do\snot|never|no\sneed)\b
        |(?:i|we|he|she|they)(?:'ll|'ve|\s(?!(?:want|need|would)\b))|.*\bif\s(?:i|we)\b
        |.*(?:要不要|该不该|是否|是不是|有没有|怎么(?!样)|如何|为什么|不要|不用|(?<![特分区级类识])别)""",
    "quoting": r"""
        ^(?:remember|note|make\sa\snote|记住|记下|记一下)|\b(?:saying|says|said)\b|\D:|说(?!明)
        |\b(?:text|message|email|tell(?!\sme)|notify|remind)(?:\s\S+){0,3}?\sthat\b
        |\b(?:tell|ask|remind)\s\S+\sto\b""",
    "deferring": r"(?:(?:ask|tell|warn|check\swith)\sme(?:\sfirst)?|wait|depending\son\s.*)$",
    "correcting": r"\b(?:no,?\swait|i\smeant?)\b|不对",
    "statement": r"""
        \b(?:is|are|was|were|has|have|i|it's|looks?|seems?|\w+n't)\b
        |^(?!.*(?:[把给帮请吗呢哪几?]|多少|什么|一下))(?:我(?![要想]|们[要想])|.*(?:[了着]$
        |[是很太]|有点|已经|正在|显示))""",
    "verb_like": r"""
        (?!(?:in|on|at|for|to|of|with|from|all|both|about|not|by)\b)[a-z]+\s(?:the|an?|my|it|them)\b""",
    "not_before_verb": r"""
        (?:the|an?|my|our|its|is|are|was|be|been|not|no|of|to|for|still|any|enough|\w+'[st]|needs?|has|have
        |will|can|cannot|does|did|i|we|you|it|they|in)$""",
    "so_then": r"""
        (\b(?:is|are|has|have|does|do|did|will)\b[^.?]*\?\s(?=then\b)
        |\b(?:under|over|below|above|than)\s\d[^.?]{0,12}\?\s(?=\w+\sit\b))(?:then,?\s)?+(?!if\b)
        |(吗\?\s?)那就""",
    "item_end": r"(?:\d|[\d一二三四五六七八九十]号[^\x00-\x7f]{0,3})$",
    "item_start": r"(?:[a-z]{1,4}-?)?\d|[一二三四五六七八九十]号",
}


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name], re.IGNORECASE | re.ASCII | re.VERBOSE)


@dataclass(frozen=True)
class Clause:
    text: str
    role: Role = "plain"
    joint: str = ""
    """The words between this clause and the one before it."""

    @property
    def follows(self) -> bool:
        """Whether it is meant to come after the clause before it, not merely beside it."""
        return bool(re.search("(?i)then|after|然后|接着|后|再", self.joint))


class Splitter:
    """`verbs` are the owner's own; `tools_for` gives the tools that some words may be about."""

    def __init__(self, verbs: frozenset[str], tools_for: Callable[[str], Sequence[Tool]]) -> None:
        self._verbs = verbs.union(_VERBS.split())
        self._tools_for = tools_for

    def sentences(self, text: str) -> Iterator[list[Clause]]:
        for sentence in pattern("sentence").findall(pattern("so_then").sub(_if_so, text)):
            body = sentence.strip().rstrip(".!?;。 ")
            if clauses := self._clauses(body):
                is_asked = "?" in sentence.strip()[len(body) :] or body.endswith("吗")
                yield _in_order(_as_question(clauses) if is_asked else clauses)

    def is_request(self, text: str) -> bool:
        """Whether these words order or ask for something, as opposed to stating a fact."""
        bare = _without("polite", _without("ordering", text)).lower()
        if language_of(text) == "zh":
            is_order = re.match("请?(?:帮我|给|把|打?开|关|查|看|告诉我)", text)
            return bool(not pattern("statement").search(text) and (is_order or self._tools_for(text)))
        wishes = re.match(r"(?:i|we)(?:'d like| would like| want| need)\b", bare)
        is_verb_like = pattern("verb_like").match(bare) and not pattern("statement").search(bare)
        if wishes or is_verb_like or pattern("asking").match(bare):
            return True
        # "Order A-17 is late" and "water is low" start like orders.
        return self._is_order(bare) and not re.match(r"\S+ (?:\S+ )?(?:is|was|has|seems|\w+n't)\b", bare)

    def _clauses(self, body: str) -> list[Clause]:
        clauses: list[Clause] = []
        for piece in _pieces(body):
            for clause in self._marked(piece):
                if clauses and self._continues(clauses[-1], clause):
                    lead = "" if clause.role == "plain" else f"{clause.role} "
                    text = clauses[-1].text + clause.joint + lead + clause.text
                    clauses[-1] = replace(clauses[-1], text=text)
                else:
                    clauses.append(clause)
        return clauses

    def _as_order(self, found: re.Match[str]) -> str:
        """Read "after stopping" and "once you have stopped" as "after you stop"."""
        joint, stem = found[1].lower(), (found[2] or found[3]).lower()
        verb = next(
            (verb for verb in (stem, stem[:-1], f"{stem}e", f"{stem[:-1]}y") if verb in self._verbs), None
        )
        lead = {"before": "before you ", "while": ""}.get(joint, "after you ")
        return lead + verb if verb else found[0]

    def _marked(self, piece: Clause) -> Iterator[Clause]:
        text = pattern("inflected").sub(self._as_order, _without("opening", piece.text))
        if pattern("courtesy").fullmatch(text) or text.lower() == "go ahead":
            return
        if found := pattern("otherwise").match(text):
            yield Clause("", "otherwise", piece.joint)
            yield from self._marked(Clause(text[found.end() :], joint=","))
            return
        role: Role = "unless" if pattern("unless").match(text) else "if"
        opener = pattern(role).match(text)
        # Chinese needs no "if": 太干就浇水.
        if not opener and not re.search("^(?!早知道).*(?:的话|的时候|..(?<![成迁将])就(?![绪是想]))", text):
            yield replace(piece, text=text)
            return
        condition, consequence = self._halves(text[opener.end() if opener else 0 :])
        yield Clause(condition, role, piece.joint)
        if consequence:
            yield Clause(consequence, joint=",")

    def _halves(self, text: str) -> tuple[str, str]:
        """A condition and what it leads to, where no comma parts them."""
        if found := pattern("then").search(text):
            return text[: found.start()], text[found.end() :]
        words = text.split(" ")
        for index in range(1 if words[0] in _SHORT_ANSWERS else 2, len(words) - 1):
            rest = " ".join(words[index:])
            is_cut = index == 1 or not pattern("not_before_verb").match(words[index - 1])
            if is_cut and self._is_order(rest) and self.is_request(rest):
                return " ".join(words[:index]), rest
        return text, ""

    def _continues(self, before: Clause, clause: Clause) -> bool:
        """Whether `clause` is only more of the one before it."""
        if "otherwise" in (before.role, clause.role):
            return False
        has_pause = "," in clause.joint or clause.follows
        if before.role != "plain":
            is_more = not has_pause or (re.search("and|but|且|同时", clause.joint) and not clause.follows)
            return clause.role == "plain" and bool(is_more) and not self._is_order(clause.text)
        bare = _without("polite", before.text)
        if (
            introduces_speech(f"{bare},")
            or attributes_speech(clause.text)
            or pattern("deferring").match(bare)
        ):
            return True
        if pattern("correcting").search(bare) or (pattern("quoting").search(bare) and not clause.follows):
            return True
        if clause.role != "plain":
            return not clause.joint.strip() and bool(pattern("whether").search(before.text))
        return self._is_governed(bare, clause) or not self._stands_alone(before, clause)

    def _is_governed(self, before: str, clause: Clause) -> bool:
        """Whether a change falls under the "did you" or "don't" of the clause before it."""
        is_contrast = re.search(r"(?i)\b(?:but|just|instead|please|so)\b", clause.joint + clause.text)
        is_apart = is_contrast or ("," in clause.joint and language_of(before) == "zh")
        changes = any(not tool.read_only for tool in self._tools_for(clause.text)[:1])
        return changes and not is_apart and bool(pattern("governing").match(before))

    def _is_order(self, text: str) -> bool:
        return _without("polite", text).lower().partition(" ")[0] in self._verbs

    def _orders_another_change(self, before: str, text: str) -> bool:
        tools = self._tools_for(before)
        return len(tools) == 1 and not tools[0].read_only and tools[0] not in self._tools_for(text)

    def _is_one_more(self, before: str, joint: str, text: str) -> bool:
        """Whether the joint is within a list of options: "dim the bar and terrace lights"."""
        if joint.strip() not in ("and", "和", "跟") or re.search(r"\d", before):
            return False
        whole = before + joint + text
        return any(
            len(one_by_one(whole, tool)) > max(len(one_by_one(part, tool)) for part in (before, text))
            and not (joint.isascii() and self._is_order(text))
            for tool in self._tools_for(whole)[:1]
        )

    def _is_argument(self, before: str, text: str) -> bool:
        """In "I want a refund, order A-17", the second clause only says which."""
        noun, codes = re.subn(r"(?a)[\w-]*\d[\w-]*|号", " ", text)
        if not codes or re.search(r"\d", before):
            return False
        return any(not tool.read_only and only_names(tool, noun) for tool in self._tools_for(before)[:1])

    def _stands_alone(self, before: Clause, clause: Clause) -> bool:
        text = _without("regardless", clause.text)
        noun = text.partition(" ")[0].lower()
        item = text[len(noun) + 1 :] if before.text.lower().split()[-2:-1] == [noun] else text
        if (
            pattern("item_end").search(before.text)
            and pattern("item_start").match(item)
            and not clause.follows
            and not self._orders_another_change(before.text, text)
        ):
            return False
        if self._is_argument(before.text, text):
            return False
        if self._is_one_more(before.text, clause.joint, text):
            return False
        if clause.joint in ("和", "跟"):
            return bool(self._tools_for(before.text) and self._tools_for(text))
        if not text or pattern("negated").match(text) or self.is_request(text):
            return True
        # "The hall light" is one more thing to switch, but "Ann at the restaurant" no second booking.
        is_same_tool = self._tools_for(text)[:1] == self._tools_for(before.text)[:1]
        head = re.split(r" (?:to|at|for|in|on|from|with) ", text)[0] if is_same_tool else text
        return bool(self._tools_for(head))


def _if_so(found: re.Match[str]) -> str:
    """After a question, "then" depends on its answer."""
    return f"{found[1]}if so, " if found[1] else f"{found[2]}如果是,"


def _as_question(clauses: list[Clause]) -> list[Clause]:
    """Give a sentence's question mark to the clauses that it is about."""
    *others, last = clauses
    is_polite = any(pattern("polite").match(c.text) and not c.text.startswith("请问") for c in clauses)
    is_asking = pattern("asking").match(_without("polite", last.text))
    if is_polite and not is_asking and not re.search("多少|[怎什]么|哪|几", last.text):
        return [*others, replace(last, text=last.text.removesuffix("吗"))]
    if is_asking or ("," in last.joint and language_of(last.text) == "zh"):
        return [*others, replace(last, text=f"{last.text}?")]
    return [replace(c, text=f"{c.text}?") if c.role == "plain" else c for c in clauses]


def _in_order(clauses: list[Clause]) -> list[Clause]:
    """Turn "before you A, B" and "B after you A" round."""
    for index, clause in enumerate(clauses):
        if (found := pattern("ordering").match(clause.text)) and clauses[1:]:
            pair = [replace(clause, text=clause.text[found.end() :]), clauses[index - 1 if index else 1]]
            first, second = reversed(pair) if found[1].lower() == "before" else pair
            if second.role == first.role == "plain":
                start = max(index - 1, 0)
                first, second = replace(first, joint=clauses[start].joint), replace(second, joint="then")
                return [*clauses[:start], first, second, *clauses[start + 2 :]]
    return clauses


def unquoted(text: str) -> str:
    """The request without the words that it only passes on, as the text of a message."""
    found = pattern("quoting").search(text)
    return re.sub(r'"[^"]*"|“[^”]*”', "", text[: found.end()] if found else text)


def _pieces(body: str) -> Iterator[Clause]:
    start = end_of_last = 0
    for found in pattern("joint").finditer(body):
        if found["joint"] is not None and (text := body[start : found.start()].strip()):
            yield Clause(text, joint=body[end_of_last:start])
            end_of_last = start + len(body[start : found.start()].rstrip())
        if found["joint"] is not None:
            start = found.end()
    yield Clause(body[start:].strip(), joint=body[end_of_last:start])


def _without(name: str, text: str) -> str:
    found = pattern(name).match(text)
    return text[found.end() :] if found else text
