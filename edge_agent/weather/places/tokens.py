"""The words of an English question, with what their capitals and punctuation say."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from edge_agent.language.clause import Stretch
from edge_agent.language.text import is_han
from edge_agent.weather.places.index import Index
from edge_agent.weather.places.spelling import has_han, key_of
from edge_agent.weather.places.vocabulary import words

_LETTER = r"[^\W_]"
_TOKEN = re.compile(rf"(?:[A-Za-z]\.){{2,}}|(?!(?<=\w['’])[sS]\b){_LETTER}+(?:['’](?![sS]\b){_LETTER}+)*")


class Token(NamedTuple):
    start: int
    end: int
    key: str
    gap: str
    """What lies between the word before and this one, spaces aside."""
    is_capitalised: bool = False
    """Has a capital that neither the start of a sentence nor the style of the whole question explains."""
    is_upper: bool = False
    is_blocked: bool = False
    """A number, or part of something else, such as a time."""
    is_word: bool = True
    """In the dictionary."""

    @property
    def is_attached(self) -> bool:
        is_possessed_name = self.gap in words("possessives") and (self.is_capitalised or not self.is_word)
        return self.gap in ("", "-", ".", "&") or is_possessed_name  # King's Lynn

    @property
    def is_break(self) -> bool:
        return self.is_blocked or bool(self.gap)

    @property
    def is_small(self) -> bool:
        """A word such as "of", with which no longer name begins or ends."""
        return not self.is_capitalised and self.among("grammar")

    @property
    def is_gerund(self) -> bool:
        return self.key.endswith(tuple(words("gerund_endings")))

    def among(self, *lists: str) -> bool:
        return self.key in _union(lists)


@cache
def _union(lists: tuple[str, ...]) -> frozenset[str]:
    return frozenset().union(*(words(name) for name in lists))


EDGE = Token(0, 0, "", "?", is_blocked=True)
"""Stands before the first word and after the last."""


def tokenize(index: Index, question: str, skip: Sequence[Stretch]) -> list[Token]:
    latin = "".join("。" if is_han(char) else char for char in question) if has_han(question) else question
    matches = list(_TOKEN.finditer(latin))
    small_words = [match[0] for match in matches[1:] if match[0].lower() in words("grammar")]
    is_cased = not question.isupper() and (len(small_words) < 2 or any(map(str.islower, small_words)))
    tokens: list[Token] = []
    for match in matches:
        word, (start, end), last = match[0], match.span(), tokens[-1] if tokens else EDGE
        gap = question[last.end : start].strip()
        opens = last is EDGE or gap in ("?", "!") or (gap == "." and len(last.key) > 3)
        is_blocked = any(a < end and start < b for a, b in skip) or any(map(str.isdigit, word))
        is_capitalised = (
            is_cased
            and word[0].isupper()
            and not opens
            and word.partition("'")[0] not in words("always_capital")
        )
        is_upper = is_cased and word.isupper() and len(word) > 1
        tokens.append(Token(start, end, key_of(word), gap, is_capitalised, is_upper, is_blocked))
    listed = index.words({token.key for token in tokens})
    return [
        token if token.key in listed or _is_plain(token) else token._replace(is_word=False)
        for token in tokens
    ]


def _is_plain(token: Token) -> bool:
    return len(token.key) < 2 or token.among("grammar", "ordinary", "features", "premises")
