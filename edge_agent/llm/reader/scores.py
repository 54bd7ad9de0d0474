"""The reader's choices about a batch of clauses, as logits. Training and use both go through here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from edge_agent.language.clause import TIMING
from edge_agent.llm.model import ToolSpec
from edge_agent.llm.reader import labels
from edge_agent.llm.reader.heads import CLAUSE_TAGS, TOKEN_TAGS, Array, Heads, Match, Texts
from edge_agent.types import Call

_FOLLOWS, _SAME_TOOL, _LIKE_TOOL, _SAME_VALUE, _NO_OPTION = map(
    CLAUSE_TAGS.index, ("follows", "same_tool", "like_tool", "same_value", "no_option")
)


@dataclass(frozen=True)
class Encoded:
    """Several texts' tokens and states, one after another."""

    tokens: Array
    states: Array
    spans: Sequence[range]
    """Each text's rows, without the two tokens that frame it."""


class Scores:
    """`clauses` and `requests` give, for each clause, its own rows and those of its whole request."""

    def __init__(
        self,
        library: ModuleType,
        heads: Heads,
        keys: Mapping[str, int],
        texts: Callable[[Match, tuple[str, ...]], Texts],
        encoded: Encoded,
        clauses: Sequence[range],
        requests: Sequence[range],
    ) -> None:
        self._xp, self._heads, self._keys, self._texts = library, heads, keys, texts
        self._encoded, self._spans = encoded, clauses
        self._clauses, self._requests = (
            heads.runs(rows, len(encoded.states)) for rows in (clauses, requests)
        )
        self._tags = heads.clause_tags(encoded.states, self._clauses)
        self._known = heads.key_scores(encoded.states, self._clauses)
        self._token_tags, self._copies = heads.token_tags(encoded.states), heads.key_copies(encoded.states)
        self.roles = self._tags[:, : len(labels.ROLES)]
        self.ways = self._tags[:, len(labels.ROLES) : _FOLLOWS]
        self.follows = self._tags[:, _FOLLOWS]

    def tools(self, tools: Sequence[ToolSpec], lasts: Sequence[Call | None]) -> Array:
        """A row for each clause, with a column for each tool and a last one for none."""
        xp = self._xp
        worded = [tool for tool in tools if not self.knows(tool)]
        keyed = [tool.name for tool in tools if self.knows(tool)] + [labels.NOTHING]
        scores = self._known[:, [self._keys[name] for name in keyed]]
        if worded:
            texts = self._texts("tool", tuple(map(labels.tool_text, worded)))
            kin = self._flags([[bool(last and last.tool == t.name) for t in worded] for last in lasts])
            kin = kin @ (texts.whole @ texts.whole.T - 0.4)
            likeness = self._likeness("tool", texts) + 4 * self._tags[:, _LIKE_TOOL, None] * kin
            scores = xp.concatenate([likeness, scores], 1)
        order = [tool.name for tool in worded] + keyed
        scores = scores[:, [order.index(tool.name) for tool in tools] + [len(order) - 1]]
        same = self._flags([[bool(last and last.tool == t.name) for t in tools] + [False] for last in lasts])
        return scores + 2 * self._tags[:, _SAME_TOOL, None] * same

    def options(self, tools: Sequence[ToolSpec]) -> Callable[[int, ToolSpec, Call | None], dict[str, Any]]:
        """Gives, for a clause and its tool, each chosen argument's values and logits. None is left out."""
        worded = (labels.choices(tool).values() for tool in tools if not self.knows(tool))
        words = tuple(dict.fromkeys(text for each in worded for values in each for _, text in values))
        likeness = self._likeness("option", self._texts("option", words)) if words else None

        def of(clause: int, tool: ToolSpec, last: Call | None) -> dict[str, Any]:
            found = {}
            for name, choices in labels.choices(tool).items():
                if not self.knows(tool):
                    assert likeness is not None
                    values = [value for value, _ in choices]
                    given = self._flags([labels.was_given(last, value) for value in values])
                    logits = likeness[clause, [words.index(text) for _, text in choices]]
                    logits = logits + 2 * self._tags[clause, _SAME_VALUE] * given
                    unsaid = self._tags[clause, _NO_OPTION, None]
                    found[name] = [*values, None], self._xp.concatenate([logits, unsaid])
                elif labels.key(tool.name, name) in self._keys:
                    keys = {labels.key(tool.name, name, value): value for value, _ in [*choices, (None, "")]}
                    keys = {key: value for key, value in keys.items() if key in self._keys}
                    found[name] = list(keys.values()), self._known[clause, [self._keys[key] for key in keys]]
            return found

        return of

    def copies(self, tools: Sequence[ToolSpec]) -> Callable[[int, ToolSpec], tuple[list[str | None], Array]]:
        """Gives, for a clause and its tool, the copied arguments, None among them, and tokens' logits."""
        worded = (labels.copied(tool).values() for tool in tools if not self.knows(tool))
        words = tuple(dict.fromkeys(text for each in worded for _, text in each))
        named = (
            self._heads.copies(self._encoded.states, self._texts("option", words).whole) if words else None
        )

        def of(clause: int, tool: ToolSpec) -> tuple[list[str | None], Array]:
            rows = slice(self._spans[clause].start, self._spans[clause].stop)
            tags = self._token_tags[rows]
            columns = {None: 0 * tags[:, 0], TIMING: tags[:, TOKEN_TAGS.index(TIMING)]}
            for name, (kind, text) in labels.copied(tool).items():
                if not self.knows(tool):
                    assert named is not None
                    columns[name] = tags[:, TOKEN_TAGS.index(kind)] + named[rows, words.index(text)]
                elif (key := labels.key(tool.name, name)) in self._keys:
                    columns[name] = tags[:, TOKEN_TAGS.index(kind)] + self._copies[rows, self._keys[key]]
            return list(columns), self._xp.stack(list(columns.values()), 1)

        return of

    def knows(self, tool: ToolSpec) -> bool:
        return tool.built_in and tool.name in self._keys

    def _likeness(self, match: Match, texts: Texts) -> Array:
        tokens, states = self._encoded.tokens, self._encoded.states
        return self._heads.likeness(match, states, tokens, self._clauses, self._requests, texts)

    def _flags(self, flags: Sequence[Any]) -> Array:
        return self._xp.asarray(flags, dtype=self._xp.float32)
