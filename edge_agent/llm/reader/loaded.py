"""A reader's GGUF file, answering prompts in the tag protocol."""

import base64
import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from edge_agent.base.settings import check_version
from edge_agent.language.clause import Clause
from edge_agent.llm.engine import OutOfTime, Weights
from edge_agent.llm.model import ModelUnavailable, Prompt, as_tags
from edge_agent.llm.reader.encoder import MAX_TOKENS, Encoder
from edge_agent.llm.reader.format import HEADS_KEY, PIECES_KEY, READER_KEY, READER_VERSION
from edge_agent.llm.reader.heads import Array, Heads, shapes
from edge_agent.llm.reader.pieces import Vocabulary
from edge_agent.llm.reader.reader import Reader
from edge_agent.types import Call

MAX_CLAUSES = 8
_SURE_OF_A_READ = 0.5
"""A wrong read costs a wrong answer at worst, so it needs less than a change does."""
_ACTS = {"dont": "prohibition", "none": "no tool", "foreign": "unknown language"}


class LoadedReader:
    def __init__(self, path: Path, threads: int) -> None:
        weights = Weights(path)
        about = json.loads(weights.metadata(READER_KEY) or "{}")
        check_version(about.get("version"), READER_VERSION, path)
        heads = _heads(base64.b64decode(weights.metadata(HEADS_KEY) or ""), len(about["keys"]))
        self._encoder, self._sure, self._deadline = Encoder(weights, threads), about["sure"], np.inf
        self.reader = Reader(_vocabulary(weights), self._encode, heads, about["keys"])

    def complete(self, prompt: Prompt, deadline: float) -> str:
        self._deadline = deadline
        last = next((call for exchange in prompt.history[-1:] for call in exchange.calls[-1:]), None)
        guesses = self.reader.read(prompt.question, prompt.tools, last)
        if len(guesses) > MAX_CLAUSES:
            raise ModelUnavailable(f"The request has more than the model's {MAX_CLAUSES} clauses.")
        changes = {tool.name for tool in prompt.tools if not tool.read_only}
        clauses = [
            replace(
                g.clause, sure=g.confidence > (self._sure if g.clause.tool in changes else _SURE_OF_A_READ)
            )
            for g in guesses
        ]
        thought = ", ".join(_act(clause, changes) for clause in clauses)
        return as_tags(thought, [Call("clause", asdict(clause)) for clause in clauses], "")

    def _encode(self, tokens: Sequence[int]) -> Array:
        # A new pack's descriptions are encoded one by one and kept, so a later question goes on from here.
        if time.monotonic() > self._deadline:
            raise OutOfTime
        if len(tokens) > MAX_TOKENS:
            raise ModelUnavailable(f"The question is longer than the model's budget of {MAX_TOKENS} tokens.")
        states = self._encoder(tokens)
        if not np.isfinite(states).all():
            raise ModelUnavailable("The model is damaged. Run `edge-agent model pull` to build it again.")
        return states


def embedding(weights: Weights, threads: int) -> Callable[[Prompt, float], str]:
    """The plain encoder, which answers a prompt with the meaning of its question, as a JSON list."""
    encoder, vocabulary = Encoder(weights, threads), _vocabulary(weights)
    return lambda prompt, _: json.dumps(
        encoder(vocabulary.tokens(prompt.question)[:MAX_TOKENS]).mean(0).tolist()
    )


def _heads(packed: bytes, keys: int) -> Heads:
    layout = shapes(keys)
    ends = np.cumsum([math.prod(shape) for shape in layout.values()])
    parts = np.split(np.frombuffer(packed, "<f2").astype(np.float32), ends[:-1])
    return Heads(np, {name: part.reshape(layout[name]) for name, part in zip(layout, parts, strict=True)})


def _vocabulary(weights: Weights) -> Vocabulary:
    return Vocabulary(json.loads(weights.metadata(PIECES_KEY) or "{}"))


def _act(clause: Clause, changes: set[str]) -> str:
    if clause.role == "call":
        return "order" if clause.tool in changes else "question"
    return _ACTS.get(clause.role, clause.role)
