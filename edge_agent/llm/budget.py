"""Fitting a prompt into the context, as counted by the model's own tokenizer."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from edge_agent.language.text import shorten
from edge_agent.llm.model import ModelUnavailable, Prompt


def fit(prompt: Prompt, count: Callable[[Prompt], int], limit: int) -> Prompt:
    """Give up the least useful parts until the rest fits. The question is never cut."""
    for smaller in _shrinking(prompt):
        if count(smaller) <= limit:
            return smaller
    raise ModelUnavailable(f"The question is longer than the model's budget of {limit} tokens.")


def _shrinking(prompt: Prompt) -> Iterator[Prompt]:
    yield prompt
    while len(prompt.history) > 1:
        yield (prompt := replace(prompt, history=prompt.history[max(1, len(prompt.history) // 2) :]))
    for characters in (400, 120):
        yield (
            prompt := replace(
                prompt,
                instructions=shorten(prompt.instructions, 2 * characters),
                known=tuple(shorten(fact, characters) for fact in prompt.known),
                steps=tuple(replace(s, observation=shorten(s.observation, characters)) for s in prompt.steps),
            )
        )
    yield (prompt := replace(prompt, history=(), summary=""))
    while prompt.known:
        yield (prompt := replace(prompt, known=prompt.known[1:]))
    while len(prompt.tools) > 1:
        least = min(reversed(prompt.tools), key=lambda tool: prompt.relevance.get(tool.name, 0.0))
        yield (prompt := replace(prompt, tools=tuple(tool for tool in prompt.tools if tool is not least)))
    yield replace(prompt, instructions="", steps=prompt.steps[-2:])
