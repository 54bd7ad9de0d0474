"""Telling what a user states from what they ask, and the words that either is found by."""

import re

from edge_agent.language.text import HAN, is_han, terms

# Patterns stay strings so that `re` compiles only those that a question reaches.
_BREAK = r"(?<=[.!?;])\s+|(?<=[。！？；])|(?<=[!?;])(?=[^\x00-\x7f])"
_OPENER = (
    r"(?:(?:hi|hello|hey|ok|okay|so|and|but|well|also|now|please|actually|by the way|btw|fyi)\b,? ){0,3}"
)
_ASKS_EN = (
    rf"{_OPENER}(?:(?:what|where|when|who|how)s?|which|why|whose|is|are|am|was|were|do(?!n't| not)|does|did"
    r"|can|could|will|would|should|shall|have|has|tell me|remind me)\b"
)
_ASKS_ZH = (
    "什么|多少|哪|谁|啥|几[点号月岁个楼天时]|怎[么样]|如何|是否|([是有会要能记])[不没]\\1|[吗呢几]\\W*$"
)
_TELLS_EN = (
    rf"{_OPENER}(?:(?:remember|note)(?: that)?[:,]? )?"
    r"(?:(?:i|we)\b(?! (?:want|need|would|wonder)|'d)|(?:my|our) \S+ \S"
    r"|(?:the|\w+'s) .*\b(?:is|are|was|were|has|goes|go|starts|opens|closes)\b)"
)
_TELLS_ZH = "(?:顺便说一下,?|对了,?|请?记住[:,]?)?(?:我(?![想要])|[^请把帮给].{0,15}(?:是|叫|放在))"
_KEYED = (
    r"(?:(?:my|our|the) (?P<en>.{1,60}?)(?: (?:is|are|has changed to|changed to)\b|:)"
    r"|(?P<bare>[\w' -]{0,40}\b(?:code|password|pin|number|address|birthday))(?: is\b|:)"
    r"|i (?P<did>parked)\b"
    rf"|(?P<zh>[{HAN}][{HAN}a-z0-9 -]{{1,24}}?)(?:改成|改为|换成|是|叫|放在|停在|:))\s*(?P<value>\S.*)"
)
_PLACED = r"\b(?:is|are) (?:now )?(?:(?:in|inside|under|behind|next to) |(?:at|on) (?:the|my) [a-z])|[放停]在"
_STATE_OF_BEING = r"(?:not |very |also )?(?:allergic|afraid|fond|good|bad|a|an|\w+ing)\b"
_FILLER = (
    r"\b(?:remember|recall|remind|told|said|say|ask(?:ed)?|mention(?:ed)?|earlier|again|named?|called|now"
    r"|new|current|put|keep|kept|left|leave|m|ve)\b"
    "|还?记得|记住|告诉过?|[说问提]过|之前|以前|刚才|请问|什么时候|什么|多少|哪[里儿个天]?|几[点号月]?|名字|现在"
    "|来着|地方|一下|知道|[我你们的了是在把吗呢吧啊呀谁啥叫放和跟对新问说]"
)


def is_question(sentence: str) -> bool:
    lower = sentence.lower().strip()
    if lower.endswith(("?", "？")) or re.match(_ASKS_EN, lower):
        return True
    return not lower.isascii() and bool(re.search(_ASKS_ZH, lower))


def split(text: str) -> list[str]:
    return [part.strip() for part in re.split(_BREAK, text) if part.strip()]


def statements(text: str) -> list[str]:
    """The parts of a message that tell something, leaving out questions and commands."""
    found = []
    for sentence in split(text):
        told = sentence.rpartition(",")[0] if is_question(sentence) else sentence
        told = re.sub(r"(?i), ?(?:(?:please )?remember (?:that|this|it)|请?记住)\W*$", "", told)
        pattern = _TELLS_ZH if told and is_han(told[0]) else _TELLS_EN
        if told and re.match(pattern, told.lower()) and not is_question(told):
            found.append(re.sub(rf"(?i)^{_OPENER}(?:(?:remember|note)(?: that)?[:,]? )?", "", told))
    return (
        found if text.isascii() else [re.sub("^(?:顺便说一下|对了|请?记住)[:,]?", "", told) for told in found]
    )


def subject(statement: str) -> str:
    """What a statement such as "my locker code is 4411" gives the one value of; empty for a mere note."""
    if not (match := re.match(_KEYED, statement.lower())) or re.match(_STATE_OF_BEING, match["value"]):
        return ""
    named = match["en"] or match["bare"] or match["did"] or match["zh"]
    return "" if named.endswith(("不", "但", "总", "就", "也", "都", "还", "天")) else named


def key_of(statement: str) -> str:
    """Where a thing is has a key of its own: "my car is in the garage" leaves "my car is red" true."""
    key = " ".join(words(subject(statement)))
    is_about_place = re.search(_PLACED, statement.lower()) and not re.search("address|地 址", key)
    return f"{key} @" if key and is_about_place else key


def words(text: str) -> list[str]:
    """English stems and single Chinese characters, since a question seldom keeps a statement's order."""
    plain = re.sub(_FILLER, " ", re.sub(r"(?<=\w{3})our(?=(?:ite|s|ed)?\b)", "or", text.lower()))
    plain = plain.replace("wi-fi", "wifi")
    stems = terms(plain if plain.isascii() else re.sub(f"([{HAN}])", r" \1 ", plain))
    # The stem of "resetting" keeps a doubled letter that "reset" lacks.
    return list(dict.fromkeys(s[:-1] if s.isalpha() and s[-1] * 2 == s[-2:] else s for s in stems))
