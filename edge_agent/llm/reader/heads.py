"""From the encoder's states to scores. One text for numpy and torch, so training cannot drift from use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

from edge_agent.llm.reader.labels import KINDS, ROLES, WAYS

Array = Any
Match = Literal["tool", "option"]

WIDTH = 384
TOKEN_TAGS = ("opens", "withdrawn", "timing", *KINDS)
CLAUSE_TAGS = (*ROLES, *WAYS, "follows", "same_tool", "like_tool", "same_value", "no_option")
_GAIN = 0.15
"""Keeps a step of the optimizer on a head about as large in effect as one on the adapter."""
SHARPNESS = 8.0


def shapes(keys: int) -> dict[str, tuple[int, ...]]:
    """Every weight. All of them may start at zero, which leaves the encoder's own similarity."""
    found: dict[str, tuple[int, ...]] = {
        "tokens": (WIDTH + 1, len(TOKEN_TAGS)),
        "clauses": (WIDTH + 1, len(CLAUSE_TAGS)),
        "keys.mean": (WIDTH + 1, keys),
        "keys.peak": (WIDTH + 1, keys),
        "copy.token": (WIDTH, WIDTH),
    }
    for match in ("tool", "option"):
        found |= {f"{match}.{name}": (WIDTH, WIDTH) for name in ("whole", "token")}
        found |= {f"{match}.{name}": (WIDTH + 1, 1) for name in ("telling", "asking", "around")}
        found[f"{match}.mix"] = (5,)
    return found


@dataclass(frozen=True)
class Runs:
    """Runs of rows in one array of states, in the forms that pooling needs."""

    padded: Array
    """For each run its rows, the last repeated."""
    member: Array

    def mean(self, rows: Array) -> Array:
        return self.member @ rows / self.member.sum(1)[:, None]


@dataclass(frozen=True)
class Texts:
    """Tools or options, ready to be compared with any clause."""

    runs: Runs
    tokens: Array
    whole: Array
    parts: Array
    shares: Array
    """How much each token counts within its text."""


class Heads:
    def __init__(self, library: ModuleType, weights: Mapping[str, Array]) -> None:
        self._xp, self._weights = library, weights

    def runs(self, spans: Sequence[range], rows: int) -> Runs:
        xp, longest = self._xp, max(map(len, spans))
        padded = xp.asarray([[*span, *[span[-1]] * (longest - len(span))] for span in spans])
        member = (xp.arange(rows) >= padded[:, :1]) & (xp.arange(rows) <= padded[:, -1:])
        return Runs(padded, xp.asarray(member, dtype=xp.float32))

    def token_tags(self, states: Array) -> Array:
        return self._linear("tokens", states)

    def clause_tags(self, states: Array, clauses: Runs) -> Array:
        return self._linear("clauses", clauses.mean(states))

    def key_scores(self, states: Array, clauses: Runs) -> Array:
        """Each clause's score for each built-in tool and option."""
        peaks = self._xp.amax(self.key_copies(states)[clauses.padded], 1)
        return self._linear("keys.mean", clauses.mean(states)) + peaks

    def key_copies(self, states: Array) -> Array:
        """Each token's score for each key, which for a built-in argument says whether to copy it."""
        return self._linear("keys.peak", states)

    def copies(self, states: Array, names: Array) -> Array:
        """Each token's score for each of an owner's arguments, given the mean states of their names."""
        return SHARPNESS * self._turned("copy.token", states) @ self._turned("copy.token", names).T

    def texts(self, match: Match, states: Array, tokens: Array, runs: Runs) -> Texts:
        whole = self._turned(f"{match}.whole", runs.mean(states))
        shares = self._shares(f"{match}.telling", states, runs)
        return Texts(runs, tokens, whole, self._turned(f"{match}.token", states), shares)

    def likeness(
        self, match: Match, states: Array, tokens: Array, clauses: Runs, requests: Runs, texts: Texts
    ) -> Array:
        """Each clause's score for each text: as wholes, and token by token in both directions."""
        xp, mix, pooled = self._xp, self._weights[f"{match}.mix"], clauses.mean(states)
        pairs = self._turned(f"{match}.token", states) @ texts.parts.T
        pairs = pairs + (0.15 + mix[0]) * (tokens[:, None] == texts.tokens)
        whole = self._turned(f"{match}.whole", pooled) @ texts.whole.T
        mentioned = xp.amax(pairs[clauses.padded], 1) @ texts.shares.T
        covered = self._shares(f"{match}.asking", states, clauses) @ xp.amax(pairs[:, texts.runs.padded], 2)
        # "It's noisy, that pump. Kill it" names the thing in another clause.
        nearby = xp.amax(pairs[requests.padded], 1) @ texts.shares.T
        own = (1 + mix[1]) * whole + (1 + mix[2]) * mentioned + (0.6 + mix[3]) * covered + mix[4] - 0.9
        return SHARPNESS * own + self._linear(f"{match}.around", pooled) * (nearby - 0.4) * 3

    def _linear(self, name: str, states: Array) -> Array:
        weight = self._weights[name]
        return states @ weight[:-1] + weight[-1]

    def _turned(self, name: str, states: Array) -> Array:
        turned = states + _GAIN * states @ self._weights[name]
        return turned / self._xp.sqrt((turned * turned).sum(-1))[:, None]

    def _shares(self, name: str, states: Array, runs: Runs) -> Array:
        weights = runs.member * self._xp.exp(3 * self._xp.tanh(self._linear(name, states) / 3)).T
        return weights / weights.sum(1)[:, None]
