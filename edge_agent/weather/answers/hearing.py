"""Finding the places, times and threshold in a question. The rule and the tool hear it the same way."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from edge_agent.language.times import find_times
from edge_agent.tools.tool import Context
from edge_agent.types import Language
from edge_agent.weather.answers.asides import with_asides, with_likeness
from edge_agent.weather.answers.chores import find_chore
from edge_agent.weather.answers.limits import Limit, find_limit
from edge_agent.weather.answers.topics import GARMENTS, SUN
from edge_agent.weather.answers.vocabulary import TOPIC_KINDS, Span, Word, fold, scan
from edge_agent.weather.places import Found, is_here
from edge_agent.weather.places.place import CITY_POPULATION
from edge_agent.weather.station import Station

_UNLISTED_TIMES = (
    r"\b(?:on|for) ((?:my|our|his|her) (?:birthday|wedding day|anniversary|day off))|\bon ([a-z]+sday)\b"
    r"|((?:生日|婚礼|结婚|考试|[高中]考|面试|比赛|放假|开学|搬家|出发|出差)那几?天)"
    r"|(?<![\da-z. ,])(\d{1,2}\.\d{1,2})(?=的?天气|会|有|下)"
)
_UNLISTED_PLACES = (
    r"\b(?:in|for|near|zip|code) (\d{5})\b"
    r"|\b(?:at|near) ((?:my|our) [a-z]+'s)(?= (?:house|place|to)|\W*$)"
    r"|\b(?:on|at|near|for) ((?:mount|mt) [a-z]+)"
    r"|(where (?:my|our) [a-z]+ lives)|(老家)"
)
# The characters with which Chinese spells foreign names.
_SOUND_CHARACTERS = frozenset(
    "阿埃艾爱安奥澳巴拜班邦贝本彼毕宾波伯勃博布茨达戴丹道德登迪蒂顿敦厄恩尔法菲费芬佛夫弗福盖甘戈哥格根圭哈海汉赫亨胡华霍基吉加贾杰金"
    "喀卡凯坎康柯科克肯库夸奎拉莱赖兰朗劳勒雷利莉林琳隆卢鲁路伦罗洛马玛迈麦曼梅门蒙米明摩莫默姆穆纳娜奈内尼涅宁纽努诺欧帕潘佩彭皮普奇"
    "齐乔切琼丘瑞萨塞赛桑瑟森沙莎圣施什士斯松苏索塔泰坦汤特提图土托瓦威韦维温沃乌伍西希锡夏谢辛休雅亚扬耶伊因尤约泽扎兹佐"
)


class Heard:
    def __init__(self, question: str, folded: str, words: Sequence[Word], limit: Limit | None) -> None:
        self.question, self.folded, self.words, self.limit = question, folded, words, limit

    def spans(self, kind: str) -> list[Span]:
        return [(word.start, word.end) for word in self.words if word.kind == kind]

    def texts(self, kind: str) -> list[str]:
        return list(dict.fromkeys(self.question[start:end] for start, end in self.spans(kind)))

    def text(self, word: Word) -> str:
        return self.folded[word.start : word.end]

    @cached_property
    def roles(self) -> frozenset[str]:
        return frozenset(word.name for word in self.words if word.kind == "role")

    @cached_property
    def is_fragment(self) -> bool:
        """Whether it only makes sense after another question: "And Sunday?", 那上海呢."""
        opens_so = bool(self.words) and self.words[0].name == "follow"
        names_topic = any(word.kind in TOPIC_KINDS for word in self.words)
        is_short = self.roles.isdisjoint({"open", "polar", "which", "quantity"}) and "呢" in self.folded
        is_whole = not self.roles.isdisjoint({"polar", "suit"}) and any(
            word.kind == "unknown" for word in self.words
        )
        return opens_so or is_short or not (names_topic or is_whole)


def hear(context: Context) -> Heard:
    station = Station.of(context.settings)
    return _hear(context.question, context.language, station, tuple(station.saved()))


@lru_cache(4)  # The rule hears a question first, and the tool a moment later.
def _hear(question: str, language: Language, station: Station, own: tuple[str, ...]) -> Heard:
    folded, plain = fold(question, language), scan(question, language)
    limit, (start, end) = (may_hold_limit(plain) and find_limit(folded)) or (None, (0, 0))
    text = question[:start] + " " * (end - start) + question[end:]
    times = [_trim(span, plain) for span in find_times(text) if _is_time(span, plain)]
    times = times or _unlisted_times(folded, plain)
    may_name_place = own or language == "zh" or _may_name_place(text, plain, times)
    spotted = station.places.spot(text, skip=times, own=own) if may_name_place else []
    places = [span for span in spotted if _is_place(span, plain, text, station)]
    places = places or (_unlisted_places(folded, times) if may_name_place else [])
    words = scan(text, language, places, times)
    if language == "zh" and (missed := _missed_name(words, text, station)):
        words = scan(text, language, [missed, *(span for span in places if not overlap(span, missed))], times)
    if chore := find_chore(folded):
        replaced = _within((chore.start, chore.end), words)
        words = [*(word for word in words if word not in replaced), chore]
    if limit:
        words.append(Word("limit", "", start, end))
    words.sort(key=lambda word: word.start)
    return Heard(question, folded, with_asides(with_likeness(words, folded), folded), limit)


def _may_name_place(text: str, words: Sequence[Word], times: Sequence[Span]) -> bool:
    """The search is the dearest step, and most questions hold nothing but the vocabulary's words."""
    for word in words:
        is_capitalised = (
            text[word.start].isupper() and word.end - word.start > 1 and (word.start or len(words) < 4)
        )
        is_hint = is_capitalised or word.kind in ("unknown", "number", "elsewhere") or word.name == "in"
        if is_hint and not any(start <= word.start < end for start, end in times):
            return True
    return False


def _unlisted_times(folded: str, words: Sequence[Word]) -> list[Span]:
    """A day that only the user knows, or a date such as 7.24 that only its sentence shows to be one."""
    if all(word.kind not in ("unknown", "number") for word in words):
        return []
    return [match.span(match.lastindex or 0) for match in re.finditer(_UNLISTED_TIMES, folded)]


def _unlisted_places(folded: str, times: Sequence[Span]) -> list[Span]:
    """A postcode or somebody's house, which is to be asked about and not given home's weather."""
    spans = (match.span(match.lastindex or 0) for match in re.finditer(_UNLISTED_PLACES, folded))
    return [span for span in spans if not any(overlap(span, time) for time in times)]


def _missed_name(words: Sequence[Word], text: str, station: Station) -> Span | None:
    """A Chinese name that the search passed over or cut short. Unheard, it would get home's weather."""
    topic_start = next((word.start for word in words if word.kind in TOPIC_KINDS), 0)

    def name_and_clause(word: Word) -> tuple[bool, int]:
        return word.kind in ("unknown", "place"), sum(map(text[: word.start].count, ",!?;。、"))

    for (is_name, _), group in groupby(words, name_and_clause):
        run = list(group)
        unknown = "".join(word.name for word in run if word.kind == "unknown")
        if not is_name or not unknown:
            continue
        by_sound = sum(char in _SOUND_CHARACTERS for char in unknown)
        if any(word.kind == "place" for word in run):
            is_missed = len(run) == len(unknown) + 1 and by_sound == len(unknown)
        else:
            is_foreign = len(unknown) >= 3 and 2 * by_sound > len(unknown)
            is_missed = is_foreign or (run[0].start < topic_start and _is_city(unknown, station))
        if is_missed:
            return run[0].start, run[-1].end
    return None


def _is_city(name: str, station: Station) -> bool:
    found = station.locate(name) if 2 <= len(name) <= 6 else None
    return isinstance(found, Found) and found.via == "name" and found.place.population >= CITY_POPULATION


def may_hold_limit(words: Sequence[Word]) -> bool:
    return any(
        word.name in ("side", "than", "frost", "stop", "级")  # "Be over" is both a side and a stop.
        or (word.kind, word.name) == ("faint", "temperature")
        for word in words
    )


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _within(span: Span, words: Sequence[Word]) -> list[Word]:
    return [word for word in words if overlap(span, (word.start, word.end))]


def _is_time(span: Span, words: Sequence[Word]) -> bool:
    """Not "now", the "winter" of "winter gloves", nor the "sunset" of "When is sunset?"."""
    inside = _within(span, words)
    if all(word.name in ("now", "at", "the") for word in inside):
        return False
    following = _within((span[1], span[1] + 2), words)
    if len(inside) == 1 and inside[0].name == "season" and following and following[0].name in GARMENTS:
        return False
    if len(inside) == 1 and inside[0].kind in TOPIC_KINDS and (inside[0].start, inside[0].end) != span:
        return False
    others = [word for word in words if word.kind in ("sure", "likely") and word not in inside]
    return bool(others) or not all(word.name in SUN for word in inside)


def _trim(span: Span, words: Sequence[Word]) -> Span:
    """Give the 多 of 八点多少度 back to the topic."""
    last = _within(span, words)[-1]
    is_cut = last.name in ("temperature", "quantity") and span[0] < last.start == span[1] - 1 < last.end - 1
    return span[0], last.start if is_cut else span[1]


def _is_place(span: Span, words: Sequence[Word], text: str, station: Station) -> bool:
    """Not "here", nor words that the vocabulary knows and the index does not, such as "flip flops"."""
    name, inside = text[span[0] : span[1]], _within(span, words)
    if is_here(name):
        return False
    if any(word.kind in ("unknown", "number") for word in inside):
        return True
    found = station.locate(name)
    is_piece = len(inside) == 1 and (inside[0].start, inside[0].end) != span
    return isinstance(found, Found) and (found.via == "own" or (found.via != "typo" and not is_piece))
