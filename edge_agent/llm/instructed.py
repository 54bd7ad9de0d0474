"""Any chat model, told the tag protocol in words and examples, and held to it by a grammar."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from edge_agent.language.text import inert, shorten
from edge_agent.llm import briefing
from edge_agent.llm.budget import fit
from edge_agent.llm.constraint import Constraint
from edge_agent.llm.engine import Engine, Weights
from edge_agent.llm.grammar import grammar
from edge_agent.llm.model import Prompt, ToolSpec, Triple, as_tags
from edge_agent.llm.template import ChatMessage, ChatTemplate
from edge_agent.types import Call, JsonObject

CONTEXT_TOKENS = 2048
_REPLY_TOKENS = 256
_DESCRIPTION_CHARS = 200
_PROTOCOL = (
    'Call a tool with <ACTION>name{"argument": "value"}</ACTION>; write null for a value you were not given. '
    "Add <ANSWER></ANSWER> if its result is the answer, or stop to see its <OBSERVATION>. "
    "End with <ANSWER>text</ANSWER>."
)


_TEXT = {"type": "string"}
_EXAMPLE_TOOLS = (
    ToolSpec(
        "trains",
        "Find trains to towns.",
        {"properties": {"to": {"type": "array", "items": _TEXT}, "when": {"type": "array", "items": _TEXT}}},
    ),
    ToolSpec("stock", "Count an item in stock.", {"properties": {"item": _TEXT}, "required": ["item"]}),
)
_TRAIN = Call("trains", {"to": ["York"], "when": ["Friday evening"]})
_STOCK = Triple("count them first", Call("stock", {"item": "candles"}), "result: 12")
_EXAMPLES = (
    (Prompt("Is there a train to York on Friday evening?", _EXAMPLE_TOOLS), "look it up", (_TRAIN,), ""),
    (Prompt("Sing me a song.", ()), "no tool fits", (), ""),
    (Prompt("Are we out of candles?", (), steps=(_STOCK,)), "that's enough", (), "No, there are 12 candles."),
)


class InstructedDecoder:
    def __init__(self, weights: Weights, threads: int) -> None:
        trained_on = llama.llama_model_n_ctx_train(weights.handle) or CONTEXT_TOKENS
        self.engine = Engine(weights, threads, min(trained_on, CONTEXT_TOKENS))
        self._weights, self._template = weights, ChatTemplate(weights)

    def complete(self, prompt: Prompt, deadline: float) -> str:
        """A reply that is too long is cut off, and the loop then asks for a better one."""
        prompt = fit(prompt, lambda p: len(self.tokens(p)), self.engine.context_tokens - _REPLY_TOKENS)
        tokens, reply = self.tokens(prompt), b""
        with closing(Constraint(self._weights, grammar(prompt.tools, prompt.think))) as constraint:
            for _ in range(_REPLY_TOKENS):
                token = constraint.take(self._logits_after(tokens, deadline))
                if llama.llama_vocab_is_eog(self._weights.vocabulary, token):
                    break
                tokens.append(token)
                reply += self._weights.piece(token)
        return reply.decode(errors="replace")

    def tokens(self, prompt: Prompt) -> list[int]:
        return self._template.tokens(list(conversation(prompt)))

    def _logits_after(self, tokens: list[int], deadline: float) -> NDArray[np.float32]:
        self.engine.evaluate(tokens, {len(tokens): ()}, deadline)
        size = llama.llama_vocab_n_tokens(self._weights.vocabulary)
        return np.ctypeslib.as_array(llama.llama_get_logits_ith(self.engine.context, -1), (size,))


def conversation(prompt: Prompt) -> Iterator[ChatMessage]:
    """What changes least comes first, since the engine keeps whatever start two prompts share."""
    yield ChatMessage("system", f"{briefing.instructions(prompt)}\n{_PROTOCOL}")
    for example, thought, calls, answer in _EXAMPLES:
        yield from _turns(replace(example, think=prompt.think))
        yield ChatMessage("assistant", as_tags(thought if prompt.think else "", calls, answer))
    yield from _turns(prompt)


def _turns(prompt: Prompt) -> Iterator[ChatMessage]:
    opening = "".join(f"{_signature(tool)}\n" for tool in prompt.tools)
    opening = opening and f"Your tools from here on:\n{opening}\n"
    for exchange in prompt.history:
        yield ChatMessage("user", inert(opening + exchange.question))
        yield ChatMessage("assistant", as_tags("", exchange.calls, inert(exchange.answer)))
        opening = ""
    yield ChatMessage("user", inert(opening + briefing.request(prompt)))
    for step in prompt.steps:
        thought = inert(step.thought) if prompt.think else ""
        yield ChatMessage("assistant", as_tags(thought, [step.call] if step.call else [], None) or "…")
        yield ChatMessage("user", f"<OBSERVATION>{inert(step.observation)}</OBSERVATION>")


def _signature(tool: ToolSpec) -> str:
    return f"{tool.name}{_shape(tool.parameters | {'type': 'object'})} {_brief(tool.description)}"


def _shape(schema: JsonObject) -> str:
    if options := schema.get("enum"):
        return "|".join(json.dumps(option, ensure_ascii=False) for option in options)
    if schema.get("type") == "array":
        return f"[{_shape(schema.get('items', {}))}]"
    if "properties" not in schema and schema.get("type") != "object":
        return str(schema.get("type", "any"))
    members = (
        f'"{name}"{"" if name in schema.get("required", ()) else "?"}: {_shape(item)}'
        + (f" ({_brief(item['description'])})" if item.get("description") else "")
        for name, item in schema.get("properties", {}).items()
    )
    return f"{{{', '.join(members)}}}"


def _brief(description: str) -> str:
    return shorten(" ".join(description.split()), _DESCRIPTION_CHARS)
