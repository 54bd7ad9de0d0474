"""A roundabout request in its plain form, so that what reads it next needs to know only that form."""

import re
from collections.abc import Callable, Sequence

from edge_agent.language.numerals import find_numerals

_START = r"(?i)(?:^|(?<=[.!?;,] )|(?<= and ))"
_COURTESY_CUES = ("you", " u?", "please", "ok?", "okay?", "ind ", "好吗", "行吗", "以吗", "好不", "行不")
"""Most questions have none of these, and then no pattern is compiled."""
_COURTESIES = (
    (
        rf"{_START}(?:do you (?:think|reckon) you (?:could|can)|(?:maybe|perhaps) you (?:could|can)"
        r"|(?:is there )?any chance (?:that )?you (?:could|can)"
        r"|i(?: was|'m| am)? wonder(?:ed|ing)? (?:if|whether) you (?:could|can|would)"
        r"|it(?:'d| would) be \w+ if you(?: could| would|'d)?"
        r"|i(?:'d| would) (?:be grateful|appreciate it|love it) if you(?: could| would|'d)?"
        r"|(?:would|could|will) you be (?:so (?:kind|good) as|kind enough|able) to"
        r"|would it be possible for you to|(?:do you )?mind(?= \w+ing)"
        r"|(?:can|could|may) (?:i|we)(?=[^.?]*\bplease\b)(?: please)?) ",
        "could you ",
    ),
    (r"(?i),? if you (?:do not|don't|wouldn't) mind", ""),
    (r"(?i),? when(?:ever)? you (?:can|(?:get|have) (?:a \w+|time))(?=[,.!?]|$)", ""),
    (r"(?i), (?:(?:will|would|could|can) (?:you|u)|ok|okay|please)\?", "."),
    (
        r"(?:^|(?<=[,。!]))((?!请问|我)[^,。!?]*(?:把|帮|请|麻烦|给我|一下)[^。!?]*?),?"
        r"(?:好吗|行吗|可以吗|好不好|行不行)\??",
        r"\1。",
    ),
)
_STRUCTURES = (
    (r"(?i),? (?:even if|whether or not|no matter)\b[^,.?!]*(?=[.!]|$)", ""),
    (rf"{_START}should (?!(?:i|we|you)\b)([^,.?]{{2,60}}?) be ([^,?]+,)(?![^.]*\?)", r"if \1 is \2"),
    (r"(?i)(?<=\w) should it be (?![^.]*\?)", " if it is "),
    (r"(?i)\bexcept (?:if|when)\b", "unless"),
    (r"(?i)\b(?:on condition|in the event) that\b|(?<=\w )assuming(?: that)?(?= it| the)", "if"),
    (r"(?i)^not only (.+?),? but also ", r"\1 and "),
    (r"(?<=[a-z\d]) & (?=[a-z\d])", " and "),
    (r"(?:^|(?<=[,。]))当(?![前天地然])([^,。]{2,30}?)(?<!小)时(?![间候]),?", r"如果\1,"),
    (r"((?:[低高少多大小]于|超过|不到)[\d.]+[%度]?)再", r"\1就"),
    (r"([^,。]{2,30}?)之前,?先([^,。?吗]+)(?=[。!]|$)", r"先\2,再\1"),
    (
        r"把([^,。把]+[和跟、][^,。把]+?)[都也]?给?"
        r"(打开|开启|启动|关掉|关闭|关上|关了|停掉|锁上|解锁|取消|删除)(?=[吧了]?(?:[,。!]|$))",
        r"\2\1",
    ),
)
_VERBATIM = r'(?i)["“]|\bsaying\b|\b(?:remember|note|(?:text|tell|notify|message) \w+) that\b|记住'
_CORRECTION = (
    r"(?i)(?P<old>[^,.!?。]+)(?:,| ?[—–]| -|\.{3}) ?(?:(?:sorry|no|oops|wait|actually),? ){0,2}"
    r"(?:i meant?|no(?=, \d)|no,? wait|make that|不对|说错了),? ?是?(?P<new>[^,.!?。]+)"
)
_EXCLUSION = (
    r"(?i)(?:(?:,|\bbut|\band) not|\b(?:instead of|rather than|except(?: for)?|apart from|other than)) "
    r"(?:(?! and | to | for )[^,.;])+|(?:而|,)不是[^,。]+|除了[^,。]+?(?:以外|之外|,|(?=其[他余]))"
    r"|\S+ or (?:the )?\S+(?: \d+)?"
)


def without_ceremony(text: str) -> str:
    """With "could you" for every longer courtesy, and with no "…, will you?" at the end."""
    return _rewritten(text, _COURTESIES) if any(cue in text for cue in _COURTESY_CUES) else text


def direct(text: str) -> str:
    """Also with one wording for each kind of joint, and with a slip replaced by its correction."""
    return _rewritten(without_ceremony(text), (*_STRUCTURES, (_CORRECTION, _corrected)))


def _rewritten(text: str, rewrites: Sequence[tuple[str, str | Callable[[re.Match[str]], str]]]) -> str:
    """What is quoted or dictated stays as it was written."""
    found = re.search(_VERBATIM, text)
    own, rest = (text[: found.start()], text[found.start() :]) if found else (text, "")
    for roundabout, plain in rewrites:
        own = re.sub(roundabout, plain, own)
    return own + rest


def _corrected(found: re.Match[str]) -> str:
    old, new = found["old"], found["new"]
    old_words, new_words = old.lower().split(), new.lower().split()
    if new_words and new_words[0] in old_words:
        kept = old_words.index(new_words[0])
        rest = old.split()[kept + len(new_words) :] if kept else []
        return " " * old.startswith(" ") + " ".join([*old.split()[:kept], new, *rest])
    slips, meant = list(find_numerals(old)), list(find_numerals(new))
    if len(slips) == len(meant) == 1 and meant[0].start == 0:
        return old[: slips[0].start] + new[: meant[0].end] + old[slips[0].end :]
    return found[0]


def exclusions(text: str) -> tuple[str, str]:
    """What is left of "bed 2, not bed 1" without the part that it rules out or leaves open, and that part."""
    return re.sub(_EXCLUSION, "", text), " ".join(re.findall(_EXCLUSION, text))
