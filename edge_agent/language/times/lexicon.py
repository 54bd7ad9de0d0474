"""Cutting text into atoms (a word, a run of digits, a Chinese character) and looking them up."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from edge_agent.base.prepared import prepared
from edge_agent.language.times.chart import Node

_SIMPLIFIED = str.maketrans(
    "個週這後來禮號點鐘時兩現當幾農曆歷節陽聖誕氣溫間裡裏內過從臘閏國慶勞動兒婦師親萬驚蟄穀滿種處陰"
    "會飯頭餘邊紀復馬剛纔較約際亞門臺盤長寧熱涼風沒麼樣壓發遊務愛緊職晝雲適夥團樹舊與還並於將啟給麗：／～–—’",
    "个周这后来礼号点钟时两现当几农历历节阳圣诞气温间里里内过从腊闰国庆劳动儿妇师亲万惊蛰谷满种处阴"
    "会饭头余边纪复马刚才较约际亚门台盘长宁热凉风没么样压发游务爱紧职昼云适伙团树旧与还并于将启给丽:/~--'",
)
# Chinese has no spaces, so words that would lend a character to a time word are kept in one piece:
# 这周天气 has no 周天, 查一下周三 no 下周三, 下周三亚 no 周三, and 巴黎明天 no 黎明.
_UNBROKEN = (
    "天气(?![温压候象])|(?<![周期拜初十五六])一下|(?<![周期拜今明\\d])日[出落]|(?<=[周期拜])(?:天津|天水|日本|日照)"
    "|昆明|三明(?!天)|三亚|三门峡|四川|四平|五台山|五指山|六安|六盘水|九江|九寨沟|十堰|[长宜伊]春|宁夏|马上"
    "|(?<=[今明][早晚])上[班学课]|(?<=[周期拜])天天(?![气儿])"
    "|[^\\W\\d]黎(?=明[天日早晚年])"
)
_SKIPPED = r"(?<=[a-z])(?:'s\b|[.'](?!\d))|(?<=ty)-"  # today's, Dec., o'clock, twenty-one
_ATOM = rf"(?i){_SKIPPED}|(?P<atom>\d+|[a-z\u00c0-\u024f]+|{_UNBROKEN}|\S)"
_ASCII_ATOM = rf"(?ai){_SKIPPED}|(?P<atom>\d+|[a-z]+|\S)"  # the same, and far quicker to compile
_HAN_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_HAN_NUMBER = "[一二][零〇九][^十百廿卅]{2}|(?:.百零?)?(?:.?十|[廿卅])?[^十百廿卅]?|零."
_MAX_DIGITS = 8


class Atom(NamedTuple):
    text: str
    start: int  # counted in characters
    end: int


class Lexicon(NamedTuple):
    phrases: dict[tuple[str, ...], list[tuple[str, Any]]]  # every prefix of a phrase is a key too
    vocabulary: frozenset[str]
    respelt: list[str]  # the words that typos are mended towards


def atoms_of(text: str) -> list[Atom]:
    """Possessives, plurals, abbreviation dots, letter case and traditional forms make no difference."""
    vocabulary = _lexicon().vocabulary
    return [Atom(_singular(word, vocabulary), start, end) for word, start, end in _split(text)]


def respell(atom: Atom) -> Atom:
    """Mend a small typo in a long time word."""
    vocabulary = _lexicon().vocabulary
    if not (5 <= len(atom.text) <= 12 and atom.text.isalpha()) or atom.text in vocabulary:
        return atom
    from difflib import get_close_matches

    targets = [word for word in _lexicon().respelt if word[0] == atom.text[0]]
    return atom._replace(text=next(iter(get_close_matches(atom.text, targets, 1, 0.8)), atom.text))


def words_at(atoms: Sequence[Atom], start: int) -> Iterator[Node]:
    """Every word and number that starts at one atom, and the atom itself as a literal."""
    text = atoms[start].text
    yield Node(text, None, start, start + 1)  # first, so that a rule for one word beats a rule for its kind
    phrases = _lexicon().phrases
    key: tuple[str, ...] = ()
    for end in range(start + 1, len(atoms) + 1):
        key += (atoms[end - 1].text,)
        if key not in phrases:
            break
        yield from (Node(kind, value, start, end) for kind, value in phrases[key])
    if text.isdecimal() and len(text) <= _MAX_DIGITS:
        yield Node("DIGITS", text, start, start + 1)
    if not text.isascii():
        yield from _han_numbers(atoms, start)


def _han_numbers(atoms: Sequence[Atom], start: int) -> Iterator[Node]:
    text = ""
    for atom in atoms[start : start + 5]:
        if atom.text not in _HAN_DIGITS and atom.text not in ("十", "百", "廿", "卅"):
            return
        text += atom.text
        if re.fullmatch(_HAN_NUMBER, text):
            yield Node("NUMBER", _han_value(text), start, start + len(text))


def _han_value(text: str) -> int:
    total = digits = 0
    for char in text.replace("廿", "二十").replace("卅", "三十"):
        if char in _HAN_DIGITS:
            digits = digits * 10 + _HAN_DIGITS[char]
        else:
            total, digits = total + (digits or 1) * (10 if char == "十" else 100), 0
    return total + digits


def _singular(word: str, vocabulary: frozenset[str]) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and word[:-1] in vocabulary else word


def _split(text: str) -> Iterator[tuple[str, int, int]]:
    for match in re.finditer(_ASCII_ATOM if text.isascii() else _ATOM, text.translate(_SIMPLIFIED)):
        if match["atom"]:
            yield match["atom"].lower(), match.start(), match.end()


@cache
def _lexicon() -> Lexicon:
    return Lexicon(*prepared(Path(__file__).with_name("words.toml"), _index))


def _entries(tables: dict[str, Any]) -> Iterator[tuple[list[str], str, Any]]:
    for kind, table in tables.items():
        if kind.isupper():
            for meaning, listed in table.items() if isinstance(table, dict) else [(None, table)]:
                value = int(meaning) if meaning and meaning.removeprefix("-").isdigit() else meaning
                for phrase in map(str.strip, listed.split(",")):
                    is_plain = phrase.isascii() and phrase.replace(" ", "").isalpha()
                    yield phrase.split() if is_plain else [word for word, _, _ in _split(phrase)], kind, value


def _index(tables: dict[str, Any]) -> tuple[Any, ...]:
    entries = list(_entries(tables))
    vocabulary = frozenset(word for words, _, _ in entries for word in words)
    phrases: dict[tuple[str, ...], list[tuple[str, Any]]] = {}
    for words, kind, value in entries:
        key: tuple[str, ...] = ()
        for word in words:
            key += (_singular(word, vocabulary),)
            phrases.setdefault(key, [])
        phrases[key].append((kind, value))
    return phrases, vocabulary, tables["respell"].split()
