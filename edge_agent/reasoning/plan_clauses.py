"""Cutting a request into clauses, in English and Chinese, and marking which of them are conditions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from edge_agent.text import is_han

Role = Literal["plain", "if", "unless", "otherwise"]

_VERBS = (
    "activate|add|adjust|approve|arm|assign|book|bring|buy|calculate|calibrate|call|cancel|change|charge|check"
    "|clear|close|convert|create|delete|dim|disable|drain|email|empty|enable|escalate|feed|fill|find|flush|get"
    "|give|grant|heat|list|lock|log|look|lower|make|mark|message|move|notify|open|order|pause|pay|play|print|put"
    "|raise|read|reboot|record|refill|refund|remember|remind|remove|renew|report|request|reserve|reset|restart"
    "|return|revoke|run|save|schedule|search|see|send|set|show|shut|start|stop|switch|take|tell|text|top|track"
    "|turn|unlock|update|water|work out|write"
)
_ASKING = (
    r"what|which|who|when|where|how|why|whether|is|are|was|has|have|did|does|do|will|can|could|would|should"
)
_POLITE = (
    r"(?:please|kindly|just|(?:can|could|would|will) you|(?:i'd like|i want|i need) you to|go ahead and)"
)
_PATTERNS = {
    "sentence": r'(?:"[^"]*"|“[^”]*”|[^.!?;。]|\.(?=\S))+[.!?;。]*',
    "joint": r'"[^"]*"|“[^”]*”|(?P<joint>(?:(?:,(?!\d{3})|\b(?:and|but|then|also|plus|afterwards|after that|as well as)\b'
    r"|然后|接着|之后再?|随后|并且|同时|另外|顺便|还有|以及|而且|最后|再(?!次)|(?<!合)并|和|跟) ?)+"
    r"|(?<=[^ ,]) (?=(?:only )?if\b|unless\b|otherwise\b|as long as\b|provided\b)|(?=否则|不然|如果|要是|除非))",
    "if": r"(?:only )?(?:if|in case|as long as|provided(?: that)?|whenever|should it)\b ?|如果|要是|假如|若是?|只要|万一|只有",
    "unless": r"unless\b ?|除非",
    "otherwise": r"(?:otherwise|or else|else)\b ?|(?:否则|要?不然)(?:的话)?就?",
    "whether": r"(?:\b(?:tell me|check|see|know|wonder(?:ing)?|ask|find out|sure|even|as|what|happens?)|告诉我) ?$",
    "courtesy": r"(?:if (?:you (?:can|could|would|don't mind)|possible)|please|thanks?(?: you)?|hi|hello|hey|ok|okay"
    r"|let me know|(?:when|once) (?:you're |that's |it's )?done|谢谢|你好|麻烦了|如果可以(?:的话)?)?[ ,.!]*",
    "opening": r"(?:(?:first(?:ly)?|next|finally|lastly|now|so|after you(?:'ve| have)?)\b ?|首先|先(?![别不])|就|那就|那么|则|才)*",
    "regardless": r"(?:either way|in any case|anyway|regardless)\b ?|(?:无论如何|不管怎样)都?",
    "polite": rf"(?:{_POLITE} )+|请问?|(?:你?(?:能不能|可不可以|可以|能))?(?:帮我|麻烦你?)",
    "asking": rf"(?:{_ASKING})\b",
    "governing": r"(?:(?:how|why|when|where|what) )?(?:did|do|does|should|shall|can|could|have|must|may|would) (?:i|we|you)\b"
    r"|(?:how to|who|is it (?:ok|safe|possible)|don'?t|do not|never|no need|i (?:don'?t|didn'?t|already|will|was))\b"
    r"|.*(?:要不要|该不该|是否|是不是|有没有|怎么(?!样)|如何|为什么|不要|不用|(?<![特分区级类识])别)",
    "quoting": r"^(?:remember|note|make a note|don'?t forget|记住|记下|记一下)|\b(?:saying|says|said)\b|[^\d]:|说(?!明)",
    "not_before_verb": r"(?:the|a|an|my|our|its|is|are|was|be|been|not|no|of|to|for|still|any|enough|\w+'[st]|needs?"
    r"|has|have|will|can|cannot|does|did|i|we|you|it|they|on|in)$",
    "then": r"的话,?就?|(?<![成迁将])就(?!绪)|那么|(?<![规否原])则|(?<!刚)才",
}


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name], re.IGNORECASE | re.ASCII)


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
    """`verbs` are the owner's own; `names_tool` says whether some words are about one of the tools."""

    def __init__(self, verbs: frozenset[str], names_tool: Callable[[str], bool]) -> None:
        self._verbs = verbs.union(_VERBS.split("|"))
        self._names_tool = names_tool

    def sentences(self, text: str) -> Iterator[list[Clause]]:
        for sentence in pattern("sentence").findall(text):
            if clauses := self._sentence(sentence.strip()):
                yield clauses

    def is_request(self, text: str) -> bool:
        """Whether these words order or ask for something, as opposed to stating a fact."""
        if any(map(is_han, text)):
            is_statement = re.match("我[^要想们]|我们[^要想]", text) and not re.search(
                "[吗呢?哪几]|多少|什么", text
            )
            return not is_statement and self._names_tool(text)
        bare = _without("polite", text).lower()
        wishes = re.match(r"(?:i|we)(?:'d like| would like| want| need)\b", bare)
        return bool(wishes or pattern("asking").match(bare)) or bare.partition(" ")[0] in self._verbs

    def _sentence(self, sentence: str) -> list[Clause]:
        body = sentence.rstrip(".!?;。 ")
        clauses: list[Clause] = []
        for piece in _pieces(body):
            for clause in self._marked(piece):
                if clauses and self._continues(clauses[-1], clause):
                    glue = clause.joint if "," not in clause.joint else clause.joint.lstrip()
                    lead = "" if clause.role == "plain" else f"{clause.role} "
                    clauses[-1] = replace(clauses[-1], text=clauses[-1].text + glue + lead + clause.text)
                else:
                    clauses.append(clause)
        is_polite = any(pattern("polite").match(c.text) and not c.text.startswith("请问") for c in clauses)
        if not (clauses and ("?" in sentence[len(body) :] or body.endswith("吗"))):
            return clauses
        last = clauses[-1]
        if is_polite and not pattern("asking").match(_without("polite", last.text)):
            return [*clauses[:-1], replace(last, text=last.text.removesuffix("吗"))]
        if pattern("asking").match(last.text) or "," in last.joint:
            return [*clauses[:-1], replace(last, text=f"{last.text}?")]
        # The question mark is about every clause, so that none of them is an order.
        return [replace(c, text=f"{c.text}?") if c.role == "plain" else c for c in clauses]

    def _marked(self, piece: Clause) -> Iterator[Clause]:
        text = _without("opening", piece.text)
        if pattern("courtesy").fullmatch(text):
            return
        if found := pattern("otherwise").match(text):
            yield Clause("", "otherwise", piece.joint)
            yield from self._marked(Clause(text[found.end() :]))
            return
        role: Role = "unless" if pattern("unless").match(text) else "if"
        opener = pattern(role).match(text)
        if not opener and not ("的话" in text or re.search("..[^成迁将]就(?![绪是想])", text)):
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
        for index in range(1 if words[0] in ("so", "not") else 2, len(words) - 1):
            is_verb = words[index].lower() in self._verbs or words[index] == "please"
            if is_verb and not pattern("not_before_verb").match(words[index - 1]):
                return " ".join(words[:index]), " ".join(words[index:])
        return text, ""

    def _continues(self, before: Clause, clause: Clause) -> bool:
        """Whether `clause` is only more of the one before it."""
        if before.role == "otherwise" or clause.role == "otherwise":
            return False
        has_pause = "," in clause.joint or clause.follows
        if before.role != "plain":
            is_more = not has_pause or (re.search("and|but|且|同时", clause.joint) and not clause.follows)
            return clause.role == "plain" and bool(is_more) and not self._is_order(clause.text)
        bare = _without("polite", before.text)
        if pattern("quoting").search(bare) and not clause.follows:
            return True
        if clause.role != "plain":
            return not clause.joint.strip() and bool(pattern("whether").search(before.text))
        is_governed = pattern("governing").match(bare) and not pattern("asking").match(clause.text)
        if is_governed and "but" not in clause.joint and not (has_pause and any(map(is_han, bare))):
            return True
        return not self._stands_alone(before, clause)

    def _is_order(self, text: str) -> bool:
        return text.isascii() and _without("polite", text).lower().partition(" ")[0] in self._verbs

    def _stands_alone(self, before: Clause, clause: Clause) -> bool:
        text = _without("regardless", clause.text)
        is_negated = re.match(r"(?i)don'?t|do not|never|leave\b|但?是?先?(?:别|不要|不用)", text)
        if clause.joint in ("和", "跟"):
            return self._names_tool(before.text) and self._names_tool(text)
        return bool(is_negated) or not text or self.is_request(text) or self._names_tool(text)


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
