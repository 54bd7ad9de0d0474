"""Greedy, constrained decoding for the tuned model, with the rules' draft verified in one pass."""

import heapq
import math
from collections.abc import Collection, Sequence

from edge_agent.llm.budget import fit
from edge_agent.llm.engine import Engine, Weights
from edge_agent.llm.model import UNSURE, ModelUnavailable, Prompt, as_tags
from edge_agent.llm.spelling import Speller, Tokens
from edge_agent.llm.transcript import TOOLS_KEY, Leanings, Reply, Script, TokenTranscript, Unreachable

CONTEXT_TOKENS = 1024
_REPLY_TOKENS = 384

# Logits that weigh matching words against the model's own view of a tool that it was never taught.
_PER_RELEVANCE = 6.0
_STRANGER = 1.5
_SURE = 4.0
"""The lead in logits below which the rules, where they differ, are right more often than the model."""


class TunedDecoder:
    def __init__(self, weights: Weights, threads: int) -> None:
        self.engine = Engine(weights, threads, CONTEXT_TOKENS)
        self.speller = Speller(weights.tokenize)
        self._taught = set((weights.metadata(TOOLS_KEY) or "").split(","))

    def complete(self, prompt: Prompt, deadline: float) -> str:
        if not prompt.tools:
            return as_tags("", (), "")
        prompt = fit(prompt, self._count, CONTEXT_TOKENS - _REPLY_TOKENS)
        transcript = TokenTranscript(self.speller, prompt, self._leanings(prompt))
        prefix = transcript.prefix()
        opening = [*prefix, *transcript.request()]
        self.engine.start_with(prefix, deadline)
        pen = _Greedy(self.engine, opening, deadline)
        if prompt.draft:
            draft = Script(opening.copy())
            try:
                transcript.reply(draft, Reply(prompt.draft))
                pen.foresee(draft)
            except Unreachable:
                pass
        reply = transcript.reply(pen)
        # Before a call come the thought, if there is one, and the tool's name.
        lead = min(pen.leads[: 1 + prompt.think], default=math.inf)
        thought = UNSURE if lead < _SURE and self._contradicts_rules(prompt, reply) else reply.thought
        return as_tags(thought, reply.calls, "" if reply.final else None)

    def _contradicts_rules(self, prompt: Prompt, reply: Reply) -> bool:
        """Other tools may have no rules, so that an empty draft says nothing about them."""
        chosen, drafted = ({call.tool for call in calls} for calls in (reply.calls, prompt.draft))
        return not prompt.steps and chosen != drafted and chosen | drafted <= self._taught

    def _count(self, prompt: Prompt) -> int:
        transcript = TokenTranscript(self.speller, prompt)
        return len(transcript.prefix()) + len(transcript.request())

    def _leanings(self, prompt: Prompt) -> Leanings:
        tools = {
            tool.name: 0.0
            if tool.name in self._taught
            else _PER_RELEVANCE * prompt.relevance.get(tool.name, 0.0) - _STRANGER
            for tool in prompt.tools
        }
        return Leanings(refuse=0.0 if prompt.steps else -max(tools.values()), tools=tools)


class _Greedy:
    """A pen that takes the likeliest allowed token. Forced tokens wait, and go in with the next choice."""

    def __init__(self, engine: Engine, tokens: list[int], deadline: float) -> None:
        self._engine, self._tokens, self._deadline = engine, tokens, deadline
        self._draft: list[int] = []
        self._foreseen: dict[int, dict[int, float]] = {}
        self.leads: list[float] = []
        """By how many logits each chosen token beat the next best."""

    def foresee(self, draft: Script) -> None:
        """Score every choice of a draft at once. They count for as long as the model agrees with it."""
        self._draft = draft.tokens
        self._foreseen = self._evaluate(draft.tokens[: draft.choices[-1][0]], dict(draft.choices))

    def write(self, tokens: Tokens) -> None:
        self._tokens += tokens

    def choose(self, allowed: Sequence[int], wanted: int | None, leaning: dict[int, float]) -> int:
        position = len(self._tokens)
        on_draft = position in self._foreseen and self._tokens == self._draft[:position]
        logits = (self._foreseen if on_draft else self._evaluate(self._tokens, {position: allowed}))[position]
        if not all(map(math.isfinite, logits.values())):
            raise ModelUnavailable("The model is damaged. Run `edge-agent model pull` to build it again.")
        scores = {token: logits[token] + leaning.get(token, 0.0) for token in allowed}
        best, second = heapq.nlargest(2, allowed, key=scores.__getitem__)
        self.leads.append(scores[best] - scores[second])
        self._tokens.append(best)
        return best

    def _evaluate(self, tokens: list[int], wanted: dict[int, Collection[int]]) -> dict[int, dict[int, float]]:
        if len(tokens) >= CONTEXT_TOKENS:
            raise ModelUnavailable("The reply outgrew the model's context.")
        return self._engine.evaluate(tokens, wanted, self._deadline)
