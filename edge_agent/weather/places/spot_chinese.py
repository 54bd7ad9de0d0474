"""Finding the places in a Chinese question, which has no spaces to go by."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from edge_agent.language.atoms import simplified
from edge_agent.language.clause import Stretch
from edge_agent.weather.places.index import MAJOR_WEIGHT, Index
from edge_agent.weather.places.resolver import Resolver
from edge_agent.weather.places.spelling import key_of
from edge_agent.weather.places.vocabulary import characters, is_here, pattern, words

_Kind = Literal["place", "doubtful", "word", "weather", "stray"]
"""`doubtful` is both a place and an ordinary word; `stray` is a character that belongs to neither."""

_RUN = re.compile("(?!·)[\u3400-\u9fff·]+")
_MAX_NAME_CHARS = 15
_CORPUS_WORDS = 60_000_000
"""The size of the corpus in which ordinary words were counted. Other pieces get counts on its scale."""
_WEATHER_WORD_USES = 200_000
_PEOPLE_PER_USE = 300


class _Piece(NamedTuple):
    start: int
    end: int
    kind: _Kind


def spot_chinese(resolver: Resolver, question: str, skip: Sequence[Stretch]) -> list[Stretch]:
    text = pattern("{}", "wake_words").sub(lambda match: " " * len(match[0]), simplified(question))
    for start, end in skip:
        text = text[:start] + " " * len(text[start:end]) + text[end:]
    found = []
    for run in _RUN.finditer(text):
        found += _places(resolver, text, _segment(resolver.index, text, *run.span()))
    return _joined(resolver, text, found)


def _joined(resolver: Resolver, text: str, spans: list[Stretch]) -> list[Stretch]:
    """Make one place of 浙江的杭州, and of 浙江 杭州."""
    joined: list[Stretch] = []
    for start, end in spans:
        is_next = joined and text[joined[-1][1] : start] in (*words("within"), " ", ",")
        if is_next and resolver.meanings(text[joined[-1][0] : end]):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _segment(index: Index, text: str, start: int, end: int) -> list[_Piece]:
    """The likeliest division into words and names, so that 今天水温 does not yield the city of 天水."""
    cuts = [(a, b) for a in range(start, end) for b in range(a + 1, min(a + _MAX_NAME_CHARS, end) + 1)]
    weights = index.weights({text[a:b].replace("·", "") for a, b in cuts if b > a + 1})
    uses = index.words({text[a:b] for a, b in cuts if b <= a + 4})
    best: dict[int, tuple[float, _Piece | None]] = {start: (0.0, None)}
    for a, b in cuts:
        word = text[a:b]
        if reading := _reading(word, weights.get(word.replace("·", "")), uses.get(word)):
            score = best[a][0] + math.log(reading[0] / _CORPUS_WORDS)
            if b not in best or score > best[b][0]:
                best[b] = score, _Piece(a, b, reading[1])
    pieces = []
    while piece := best[end][1]:
        pieces.append(piece)
        end = piece.start
    return pieces[::-1]


def _reading(word: str, weight: float | None, uses: int | None) -> tuple[float, _Kind] | None:
    """How often these characters are used as one piece, and as what."""
    if word in words("ordinary") or word in words("premises"):
        return _WEATHER_WORD_USES, "weather"
    if word in words("wilds"):
        return _WEATHER_WORD_USES, "place"
    if len(word) == 1:
        return (
            (max(uses or 0, 20_000), "word")
            if word in characters("particles")
            else (min(uses or 20, 20_000), "stray")
        )
    if weight is None:
        is_landmark = len(word) > 2 and word[-1] in characters("landmark_characters")
        return (uses, "place" if is_landmark else "word") if uses else None
    is_obscure = len(word) == 2 and weight < MAJOR_WEIGHT / 5
    is_doubtful = is_obscure or word in words("doubtful") or (uses is not None and weight < 10 * MAJOR_WEIGHT)
    return max(uses or 0, weight / _PEOPLE_PER_USE, 30), "doubtful" if is_doubtful else "place"


def _places(resolver: Resolver, text: str, pieces: list[_Piece]) -> list[Stretch]:
    found: list[Stretch] = []
    group: list[_Piece] = []
    for piece in [*pieces, None]:
        if piece and (piece.kind in ("place", "doubtful", "stray") or _completes_name(text, group, piece)):
            group.append(piece)
        elif group:
            found += _names(resolver, text, group)
            group = []
    return found


def _completes_name(text: str, group: list[_Piece], piece: _Piece) -> bool:
    """Whether an ordinary word is part of a name: 某某 in 某某镇, or 新区 in 雄安新区."""
    word, features = text[piece.start : piece.end], characters("feature_characters")
    if piece.kind != "word" or len(word) == 1 or is_here(word):
        return False
    following = text[piece.end : piece.end + 2]
    ends_name = following[:1] in characters("town_characters") and not group
    return ends_name or (word[-1] in features and any(p.kind == "place" for p in group))


def _is_placed(text: str, start: int, end: int) -> bool:
    return _has_topic(text, end) or text[start - 1 : start] in characters("cue_characters")


def _has_topic(text: str, end: int) -> bool:
    return text[end : end + 20].lstrip(" " + "".join(words("within"))).startswith(tuple(words("topics")))


def _is_subject(text: str, start: int, end: int) -> bool:
    """Whether only times and weather words stand on either side, as in 明天大兴冷不冷."""
    plain, before, after = tuple(words("ordinary")), text[:start], text[end:]
    opens = before[-1:] in " ," + "".join(words("before_subject")) or before.endswith(plain)
    return opens and (after[:1] in " ,?" + "".join(words("after_subject")) or after.startswith(plain))


def _is_used_as_place(index: Index, text: str, group: list[_Piece]) -> bool:
    """For a stretch with no sure name in it."""
    start, end = group[0].start, group[-1].end
    is_placed, has_feature = _is_placed(text, start, end), text[end - 1] in characters("feature_characters")
    if len(group) == 1 and group[0].kind == "doubtful":
        is_county = index.named(key_of(text[start:end]))[0].weight >= 3 * MAJOR_WEIGHT
        return is_placed or (is_county and _is_subject(text, start, end))
    if end - start >= 3 and has_feature:
        return is_placed or text[end - 1] in characters(
            "town_characters", "division_characters", "landmark_characters"
        )
    name = text[start:end]
    is_foreign = _is_by_sound(name) and (is_placed or characters("sound_characters").issuperset(name))
    return (len(name) >= 2 and _has_topic(text, end)) or (len(set(name)) >= 3 and is_foreign)


def _is_by_sound(name: str) -> bool:
    """Whether it is spelt as foreign names are. Unheard, such a name would get home's weather."""
    return 2 * sum(char in characters("sound_characters") for char in name) > len(name)


def _names(resolver: Resolver, text: str, group: list[_Piece]) -> list[Stretch]:
    """The places in a stretch of names and stray characters."""
    start, end = group[0].start, group[-1].end
    named = [piece for piece in group if piece.kind == "place"]
    if not named:
        return [(start, end)] if _is_used_as_place(resolver.index, text, group) else []
    is_placed, has_feature = _is_placed(text, start, end), text[end - 1] in characters("feature_characters")
    # Beside a name, one stray character is a verb or a particle, and more may be an errand: 在三亚猫冬.
    first, last = named[0], named[-1]
    head, tail = text[start : first.start], text[last.end : end]
    if not _is_by_sound(head) and (len(head) < 2 or not (is_placed or group[0].kind == "doubtful")):
        start = first.start
    is_rest = len(tail) >= 2 and (_has_topic(text, end) or (group[-1].kind == "doubtful" and len(tail) == 2))
    if not (has_feature or is_rest or (_is_by_sound(tail) and _is_by_sound(text[last.start : last.end]))):
        end = last.end
    spans = []
    for before, after in pairwise(named):
        if _are_separate(resolver, text, before, after):
            spans.append((start, before.end))
            start = after.start
    return [*spans, (start, end)]


def _are_separate(resolver: Resolver, text: str, before: _Piece, after: _Piece) -> bool:
    """北京上海 is two places; 北京海淀 is one, and so is 广东北京, if a wrong one."""
    if text[before.end : after.start] not in ("", *characters("feature_characters")):
        return text[before.end : after.start] in words("apart")
    first, second = (resolver.index.named(key_of(text[p.start : p.end])) for p in (before, after))
    if not (first and second) or first[0].kind != second[0].kind or second[0].weight < 10 * MAJOR_WEIGHT:
        return False
    # 北京朝阳 is a district, though 朝阳 alone is a city of the same rank.
    inner = resolver.meanings(text[before.start : after.end])
    return not any(entry.weight < 10 * MAJOR_WEIGHT for entry in inner)
