"""Text as tokens, one word at a time, so that a stretch of a question always has the same tokens."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from edge_agent.language.text import is_han

Tokens = tuple[int, ...]

MAX_SPAN_UNITS = 24
"""A longer value can be copied only if it runs to the end of its text."""

_UNIT = re.compile(r" ?(?:'(?:s|t|re|ve|m|ll|d)\b|[^\W\d_\u3400-\u9fff]+|\d+|\S)")
_NEVER_FIRST = frozenset(",?!;:)]、。")
_NEVER_LAST = frozenset(",?;:([、。")


class Speller:
    def __init__(self, tokenize: Callable[[str], Sequence[int]]) -> None:
        self.piece: Callable[[str], Tokens] = lru_cache(maxsize=4096)(lambda text: tuple(tokenize(text)))

    def phrase(self, text: str) -> Tokens:
        """The tokens of `text` after a space. Line breaks and tabs, which frame a transcript, never occur."""
        units = _UNIT.findall(" ".join(text.split()))
        return self._opening(units[0]) + sum(map(self.piece, units[1:]), ()) if units else ()

    def spans(self, text: str) -> Iterator[tuple[Tokens, int, int]]:
        """Every run of whole words in `text`: its tokens as `phrase` gives them, its start and its end."""
        units = list(_UNIT.finditer(text))
        pieces = [self.piece(unit[0]) for unit in units]
        for first, opening in enumerate(units):
            word = opening[0].lstrip()
            if word in _NEVER_FIRST:
                continue
            tokens, start = self._opening(word), opening.end() - len(word)
            for last in range(first, len(units)):
                tokens += pieces[last] if last > first else ()
                fits = last - first < MAX_SPAN_UNITS or last >= len(units) - 2
                if fits and units[last][0].lstrip() not in _NEVER_LAST:
                    yield tokens, start, units[last].end()

    def _opening(self, unit: str) -> Tokens:
        # A space would merge with the first byte of a Chinese character and hide the copy from the model.
        return self.piece(unit if is_han(unit[0]) else f" {unit}")


def calm(text: str) -> str:
    """Lower a text written all in capitals, which would shatter into rare tokens. Offsets are kept."""
    return text.lower() if text.isascii() and text.isupper() and " " in text else text
