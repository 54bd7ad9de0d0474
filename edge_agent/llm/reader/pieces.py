"""Cutting text into the encoder's pieces.

llama.cpp has this algorithm too, but gives no offsets, and its tables for this vocabulary outweigh the model.
"""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

OPENING, CLOSING, UNKNOWN = 0, 2, 3
SPACE = "▁"
_LONGEST_PIECE = 16
_UNKNOWN_SCORE = -30.0


class WordPiece(NamedTuple):
    token: int
    start: int
    end: int


class Vocabulary:
    def __init__(self, scores: Mapping[str, float]) -> None:
        """`scores` has each piece's log probability, in the order of the embedding's rows."""
        self._tokens = {piece: token for token, piece in enumerate(scores)}
        self._scores = list(scores.values())

    def cut(self, text: str) -> list[WordPiece]:
        """Case is dropped, since speech has none."""
        return [piece for word in re.finditer(r"\S+", text) for piece in self._likeliest(word)]

    def tokens(self, text: str) -> list[int]:
        return [OPENING, *(piece.token for piece in self.cut(text)), CLOSING]

    def _likeliest(self, word: re.Match[str]) -> list[WordPiece]:
        letters = SPACE + "".join(letter.lower()[0] for letter in word[0])
        best = [(0.0, 0, UNKNOWN)]
        for end in range(1, len(letters) + 1):
            best.append((best[-1][0] + _UNKNOWN_SCORE, end - 1, UNKNOWN))
            for start in range(max(0, end - _LONGEST_PIECE), end):
                token = self._tokens.get(letters[start:end], UNKNOWN)
                score = best[start][0] + self._scores[token] if token > UNKNOWN else -math.inf
                best[end] = max(best[end], (score, start, token))
        pieces, end, offset = [], len(letters), word.start() - 1
        while end > 1:  # A lone space before a word says nothing.
            _, start, token = best[end]
            pieces.append(WordPiece(token, offset + max(start, 1), offset + end))
            end = start
        return pieces[::-1]
