"""The reader's encoder on llama.cpp: from tokens to one state for each."""

from collections.abc import Sequence

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from edge_agent.llm.engine import Weights, new_context
from edge_agent.llm.reader.heads import WIDTH

MAX_TOKENS = 192
"""About 130 words. Every token sees every other, so a text must fit one batch."""


class Encoder:
    def __init__(self, weights: Weights, threads: int) -> None:
        self._context = new_context(weights, threads, MAX_TOKENS, MAX_TOKENS, states=True)
        self._batch = llama.llama_batch_init(MAX_TOKENS, 0, 1)

    def __call__(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        batch = self._batch
        batch.n_tokens = len(tokens)
        for n, token in enumerate(tokens):
            batch.token[n], batch.pos[n], batch.n_seq_id[n], batch.seq_id[n][0] = token, n, 1, 0
            batch.logits[n] = True
        if status := llama.llama_encode(self._context, batch):
            raise RuntimeError(f"llama_encode returned {status}")
        return np.ctypeslib.as_array(llama.llama_get_embeddings(self._context), (len(tokens), WIDTH)).copy()
