"""llama.cpp, at the level of tokens and logits. Only the model's own process and the tuner import this."""

import ctypes
import time
from collections import OrderedDict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import llama_cpp as llama

from edge_agent.errors import EdgeAgentError

BATCH_TOKENS = 64
"""Larger batches only enlarge the compute buffer, and the deadline is checked between batches."""
_SAVED_PREFIX_TOKENS = 512
"""At 22.5 KiB a token, 11 MiB of saved prefixes for the default model."""
_SILENCE = llama.llama_log_callback(lambda level, text, data: None)


class OutOfTime(Exception):
    pass


class Weights:
    def __init__(self, path: Path, *, vocabulary_only: bool = False) -> None:
        llama.llama_log_set(_SILENCE, ctypes.c_void_p(0))
        llama.llama_backend_init()
        options = llama.llama_model_default_params()
        options.vocab_only, options.n_gpu_layers = vocabulary_only, 0
        # Four-bit weights are repacked into a copy, and a mapped file would stay in memory beside it.
        options.load_mode = llama.LLAMA_LOAD_MODE_NONE
        handle = llama.llama_model_load_from_file(bytes(path), options)
        if not handle:
            raise EdgeAgentError(f"{path} is damaged or not a GGUF model.")
        self.handle = handle
        self.vocabulary: Any = llama.llama_model_get_vocab(handle)

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        raw = text.encode(errors="replace")
        tokens = (llama.llama_token * (len(raw) + 2))()
        count = llama.llama_tokenize(self.vocabulary, raw, len(raw), tokens, len(tokens), False, special)
        return list(tokens[:count])

    def piece(self, token: int, *, special: bool = False) -> bytes:
        buffer = ctypes.create_string_buffer(256)
        length = llama.llama_token_to_piece(
            self.vocabulary, llama.llama_token(token), buffer, 256, 0, special
        )
        return buffer.raw[:length]

    def metadata(self, key: str) -> str | None:
        length = llama.llama_model_meta_val_str(self.handle, key.encode(), ctypes.create_string_buffer(1), 1)
        if length < 0:
            return None
        buffer = ctypes.create_string_buffer(length + 1)
        llama.llama_model_meta_val_str(self.handle, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")


def new_context(weights: Weights, threads: int, tokens: int, batch_tokens: int, states: bool = False) -> Any:
    """With `states`, it gives each token's hidden state in place of logits."""
    options = llama.llama_context_default_params()
    options.n_ctx, options.n_batch, options.n_ubatch = tokens, batch_tokens, batch_tokens
    options.n_threads = options.n_threads_batch = threads
    options.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
    if states:
        options.embeddings, options.pooling_type = True, llama.LLAMA_POOLING_TYPE_NONE
    if not (context := llama.llama_init_from_model(weights.handle, options)):
        raise EdgeAgentError("There is not enough memory for the model's context.")
    return context


class Engine:
    """One sequence in the KV cache, of which whatever the next prompt shares is kept."""

    def __init__(self, weights: Weights, threads: int, context_tokens: int) -> None:
        self.context = new_context(weights, threads, context_tokens, BATCH_TOKENS)
        self.context_tokens = context_tokens
        self.tokens_evaluated = 0
        self._memory: Any = llama.llama_get_memory(self.context)
        self._batch = llama.llama_batch_init(BATCH_TOKENS, 0, 1)
        self._held: list[int] = []
        self._prefixes: OrderedDict[tuple[int, ...], ctypes.Array[ctypes.c_uint8]] = OrderedDict()

    def start_with(self, prefix: tuple[int, ...], deadline: float) -> None:
        """Bring `prefix` into the cache, from a saved state if this tool set was seen lately."""
        if tuple(self._held[: len(prefix)]) == prefix:
            return
        if (state := self._prefixes.get(prefix)) is not None:
            self._prefixes.move_to_end(prefix)
            llama.llama_state_seq_set_data(self.context, state, len(state), llama.llama_seq_id(0))
            self._held = list(prefix)
            return
        self.evaluate(prefix, {}, deadline)
        state = (ctypes.c_uint8 * llama.llama_state_seq_get_size(self.context, llama.llama_seq_id(0)))()
        llama.llama_state_seq_get_data(self.context, state, len(state), llama.llama_seq_id(0))
        self._prefixes[prefix] = state
        while sum(map(len, self._prefixes)) > _SAVED_PREFIX_TOKENS:
            self._prefixes.popitem(last=False)

    def evaluate(
        self, tokens: Sequence[int], wanted: dict[int, Collection[int]], deadline: float
    ) -> dict[int, dict[int, float]]:
        """Make `tokens` the sequence. `wanted[n]` names the tokens whose logits to give for position n."""
        kept = min([len(tokens), len(self._held), *(position - 1 for position in wanted)])
        kept = next((n for n in range(kept) if tokens[n] != self._held[n]), kept)
        if not llama.llama_memory_seq_rm(self._memory, 0, kept, -1):  # A recurrent model cannot rewind.
            llama.llama_memory_clear(self._memory, False)
            kept = 0
        del self._held[kept:]
        logits = {}
        for first in range(kept, len(tokens), BATCH_TOKENS):
            if time.monotonic() > deadline:
                raise OutOfTime
            chunk = tokens[first : first + BATCH_TOKENS]
            self._decode(chunk, first, wanted)
            for position in wanted.keys() & range(first + 1, first + len(chunk) + 1):
                row = llama.llama_get_logits_ith(self.context, position - 1 - first)
                logits[position] = {token: row[token] for token in wanted[position]}
        return logits

    def _decode(self, chunk: Sequence[int], first: int, wanted: Collection[int]) -> None:
        batch = self._batch
        batch.n_tokens = len(chunk)
        for n, token in enumerate(chunk):
            batch.token[n], batch.pos[n], batch.n_seq_id[n], batch.seq_id[n][0] = token, first + n, 1, 0
            # The output layer is a fifth of the model, so it runs only where there is a choice.
            batch.logits[n] = first + n + 1 in wanted
        if status := llama.llama_decode(self.context, batch):
            raise RuntimeError(f"llama_decode returned {status}")
        self._held += chunk
        self.tokens_evaluated += len(chunk)
