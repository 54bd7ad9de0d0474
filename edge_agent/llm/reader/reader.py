"""Reading a request: the likeliest clauses, and how sure the reader is of each."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.llm.model import ToolSpec
from edge_agent.llm.reader import labels
from edge_agent.llm.reader.heads import TOKEN_TAGS, Array, Heads, Match, Texts
from edge_agent.llm.reader.pieces import Vocabulary, WordPiece
from edge_agent.llm.reader.scores import Encoded, Scores
from edge_agent.types import Call

LABEL_TOKENS = 44
"""What the reader sees of a tool's description."""
_GAP_COST = 3.0
"""In logits, the most that one token can say against the run around it."""
_KEPT_LABELS, _KEPT_LISTS = 512, 24
_OPENS, _WITHDRAWN = TOKEN_TAGS.index("opens"), TOKEN_TAGS.index("withdrawn")


@dataclass(frozen=True)
class Guess:
    clause: Clause
    confidence: float
    """The product of the probabilities of its choices."""


def label_tokens(vocabulary: Vocabulary, text: str) -> list[int]:
    *tokens, closing = vocabulary.tokens(text.strip() or "-")
    return [*tokens[:LABEL_TOKENS], closing]


class Reader:
    def __init__(
        self,
        vocabulary: Vocabulary,
        encode: Callable[[Sequence[int]], Array],
        heads: Heads,
        keys: Sequence[str],
    ) -> None:
        self._vocabulary, self._encode, self._heads = vocabulary, encode, heads
        self._keys = {key: column for column, key in enumerate(keys)}
        self._label, self._texts = (
            lru_cache(_KEPT_LABELS)(self._encode_label),
            lru_cache(_KEPT_LISTS)(self._list),
        )

    def read(self, text: str, tools: Sequence[ToolSpec], last: Call | None = None) -> list[Guess]:
        pieces, tokens = self._vocabulary.cut(text), self._vocabulary.tokens(text)
        whole = range(len(pieces))
        encoded = Encoded(np.array(tokens[1:-1]), self._encode(tokens)[1:-1], [whole])
        tags = self._heads.token_tags(encoded.states)
        cuts = [0, *(n for n in whole[1:] if tags[n, _OPENS] > 0), len(pieces)]
        spans = [range(start, end) for start, end in pairwise(cuts)]
        scores = Scores(np, self._heads, self._keys, self._texts, encoded, spans, [whole] * len(spans))
        tool_scores = scores.tools(tools, [last] * len(spans))
        starts = [0, *(pieces[cut].start for cut in cuts[1:-1]), len(text)]
        guesses = []
        for n, span in enumerate(spans):
            role, of_role = _likeliest(labels.ROLES, scores.roles[n])
            own = pieces[span.start : span.stop]
            withdrawn = _stretches(own, [tags[row, _WITHDRAWN] > 0 for row in span]).get(True, ())
            guess = Guess(Clause(role, starts[n], starts[n + 1], withdrawn=withdrawn), of_role)
            if role not in ("remark", "dont", "foreign"):
                guess = _with_call(guess, scores, n, own, tools, tool_scores[n], last)
            # A cut that was nearly made within the clause, or nearly not made at its ends, is a doubt too.
            of_cuts = _sigmoid(np.abs(tags[max(span.start, 1) : span.stop + 1, _OPENS]).min(initial=np.inf))
            guesses.append(replace(guess, confidence=guess.confidence * of_cuts))
        return guesses

    def _encode_label(self, text: str) -> tuple[list[int], Array]:
        tokens = label_tokens(self._vocabulary, text)
        return tokens[1:-1], self._encode(tokens)[1:-1]

    def _list(self, match: Match, texts: tuple[str, ...]) -> Texts:
        tokens, states = zip(*map(self._label, texts), strict=True)
        ends = np.cumsum([0, *map(len, tokens)]).tolist()
        runs = self._heads.runs([range(start, end) for start, end in pairwise(ends)], ends[-1])
        return self._heads.texts(match, np.concatenate(states), np.concatenate(tokens), runs)


def _with_call(
    guess: Guess,
    scores: Scores,
    n: int,
    pieces: Sequence[WordPiece],
    tools: Sequence[ToolSpec],
    logits: Array,
    last: Call | None,
) -> Guess:
    clause, confidence = guess.clause, guess.confidence
    if clause.role in ("if", "unless", "whenever"):
        logits = np.where([*(tool.read_only for tool in tools), True], logits, -np.inf)
    tool, of_tool = _likeliest([*tools, None], logits)
    if tool is None:
        return Guess(
            replace(clause, role="none" if clause.role == "call" else clause.role), confidence * of_tool
        )
    chosen = {name: _likeliest(*choice) for name, choice in scores.options([tool])(n, tool, last).items()}
    names, copies = scores.copies([tool])(n, tool)
    single = [name for name in names if name and name != TIMING and not labels.may_recur(tool, name)]
    words = _stretches(pieces, _copied(names, copies, single))
    way, of_way = (clause.way, 1.0) if tool.read_only else _likeliest(labels.WAYS, scores.ways[n])
    clause = replace(
        clause,
        tool=tool.name,
        options={name: value for name, (value, _) in chosen.items() if value is not None},
        words={name: found for name, found in words.items() if name},
        way=way,
        follows=bool(scores.follows[n] > 0),
    )
    # A built-in tool has many options that hardly differ, so only its most doubtful one counts.
    chances = [1.0, *(chance for _, chance in chosen.values())]
    of_options = min(chances) if scores.knows(tool) else math.prod(chances)
    return Guess(clause, confidence * of_tool * of_way * of_options)


def _copied(names: Sequence[str | None], logits: Array, single: Sequence[str]) -> list[str | None]:
    """Each token's argument. One that is `single` gets its best unbroken run, so a text has no holes."""
    chosen = [names[column] for column in logits.argmax(1)]
    for name in (name for name in single if name in chosen):
        column = names.index(name)
        lead = np.clip(logits[:, column] - np.delete(logits, column, 1).max(1), -_GAP_COST, _GAP_COST + 1)
        sums = np.concatenate([[0.0], np.cumsum(lead)])
        end = int((sums - np.minimum.accumulate(sums)).argmax())
        start = int(sums[: end + 1].argmin())
        chosen = [name if start <= n < end else None if old == name else old for n, old in enumerate(chosen)]
    return chosen


def _likeliest(values: Sequence[Any], logits: Array) -> tuple[Any, float]:
    return values[int(logits.argmax())], float(1 / np.exp(logits - logits.max()).sum())


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _stretches(pieces: Sequence[WordPiece], tags: Sequence[Any]) -> dict[Any, tuple[Stretch, ...]]:
    found: dict[Any, tuple[Stretch, ...]] = {}
    for tag, group in groupby(zip(pieces, tags, strict=True), lambda pair: pair[1]):
        run = [piece for piece, _ in group]
        found[tag] = (*found.get(tag, ()), (run[0].start, run[-1].end))
    return found
