"""Greedy choice under a GBNF grammar."""

import ctypes
from typing import Any

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from edge_agent.llm.engine import Weights
from edge_agent.llm.model import ModelUnavailable

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])
_SHORT_LIST = 256


class Constraint:
    """The state of one reply within a grammar."""

    def __init__(self, weights: Weights, grammar: str) -> None:
        self._sampler: Any = llama.llama_sampler_init_grammar(weights.vocabulary, grammar.encode(), b"root")
        if not self._sampler:  # Using it would end the process.
            raise ModelUnavailable("llama.cpp refused the grammar of these tools. Simplify their arguments.")

    def take(self, logits: NDArray[np.float32]) -> int:
        """Advance by the likeliest token that is allowed.

        Checking the whole vocabulary can cost more than the model itself, so it comes last.
        """
        if np.isnan(logits).any():
            raise ModelUnavailable("The model is damaged. Fetch its file again, or choose another.")
        token = self._best(np.array([logits.argmax()]), logits)
        if token is None and len(logits) > _SHORT_LIST:
            token = self._best(np.argpartition(logits, -_SHORT_LIST)[-_SHORT_LIST:], logits)
        if token is None and (token := self._best(np.arange(len(logits)), logits)) is None:
            raise ModelUnavailable("The model's vocabulary cannot spell a reply. Choose another model.")
        llama.llama_sampler_accept(self._sampler, token)
        return token

    def close(self) -> None:
        llama.llama_sampler_free(self._sampler)

    def _best(self, tokens: NDArray[np.intp], logits: NDArray[np.float32]) -> int | None:
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"], candidates["logit"] = tokens, logits[tokens]
        data = candidates.ctypes.data_as(llama.llama_token_data_p)
        array: Any = ctypes.byref(llama.llama_token_data_array(data, len(tokens), -1, False))
        llama.llama_sampler_apply(self._sampler, array)
        best = candidates[candidates["logit"].argmax()]
        return None if best["logit"] == -np.inf else int(best["id"])
