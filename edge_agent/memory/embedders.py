"""Turning text into vectors: the default model's encoder, all-MiniLM-L6-v2, or an endpoint."""

import json
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from edge_agent.base.fleet import Away, Link, import_extra
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import language_of
from edge_agent.llm.model import ModelUnavailable, Prompt
from edge_agent.llm.process import LocalModel

if TYPE_CHECKING:
    import httpx

MINILM_FOLDER = "all-MiniLM-L6-v2"
_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER, _WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
_MAX_TOKENS = 128
_ENDPOINT_WAIT_S, _ENCODER_WAIT_S = 2.0, 4.0


class Embedder(Protocol):
    name: str
    """Vectors are compared only with others of the same name."""
    alike: float
    """The cosine from which a text may answer a question."""

    def embed(self, texts: Sequence[str]) -> list[bytes | None]:
        """Unit vectors of float32; None for a text it cannot read. Raises Away or EdgeAgentError."""

    def close(self) -> None: ...


class Multilingual:
    """In a process of its own, which starts at the first search that words alone cannot settle."""

    name, alike = "multilingual-minilm", 0.5

    def __init__(self, path: Path, threads: int) -> None:
        self._model = LocalModel(path, threads)

    def embed(self, texts: Sequence[str]) -> list[bytes | None]:
        deadline = time.monotonic() + _ENCODER_WAIT_S
        try:
            return [_unit(json.loads(self._model.complete(Prompt(text, ()), deadline))) for text in texts]
        except ModelUnavailable as error:
            raise Away(str(error)) from error

    def close(self) -> None:
        self._model.close()


class MiniLM:
    name, alike = MINILM_FOLDER, 0.42

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def embed(self, texts: Sequence[str]) -> list[bytes | None]:
        # It was trained on English alone, and finds any two Chinese sentences alike.
        return [self._embed(text) if language_of(text) == "en" else None for text in texts]

    def close(self) -> None:
        vars(self).pop("_model", None)

    def _embed(self, text: str) -> bytes:
        tokenizer, session = self._model
        encoded = tokenizer.encode(text)
        # Its file asks for padding, and the call to turn that off differs between releases.
        ids = np.array([encoded.ids[: min(sum(encoded.attention_mask), _MAX_TOKENS)]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return _unit(session.run(None, inputs)[0][0].mean(axis=0))

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        if not all((self._folder / name).is_file() for name in (_TOKENIZER, _WEIGHTS)):
            raise EdgeAgentError(f"{self._folder} has no embedding model. Run `edge-agent memory pull`.")
        runtime, tokenizers = (import_extra(name, "embeddings") for name in ("onnxruntime", "tokenizers"))
        if runtime is None or tokenizers is None:
            raise Away("the embeddings extra is missing")
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(self._folder / _TOKENIZER))
            session = runtime.InferenceSession(self._folder / _WEIGHTS, options, ["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a narrower class for a bad file.
            raise EdgeAgentError(f"{self._folder} is damaged. Run `edge-agent memory pull`.") from error
        # From tokenizers 1.0, only a compiled tokenizer encodes.
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, session


class Endpoint:
    alike = 0.42

    def __init__(self, url: str, model: str, api_key: str | None) -> None:
        import httpx

        self.name = model
        self._url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"

        def connect() -> httpx.Client:
            client = httpx.Client(
                headers={"Authorization": f"Bearer {api_key}"} if api_key else {}, timeout=30
            )
            self._request(client, ["ready?"])
            return client

        faults = (httpx.HTTPError, httpx.InvalidURL, LookupError, TypeError)
        self._link = Link("The embeddings endpoint", connect, faults, _ENDPOINT_WAIT_S)

    def embed(self, texts: Sequence[str]) -> list[bytes | None]:
        return self._link.run(lambda client: self._request(client, texts))

    def close(self) -> None:
        self._link.close()

    def _request(self, client: "httpx.Client", texts: Sequence[str]) -> list[bytes | None]:
        response = client.post(self._url, json={"model": self.name, "input": list(texts)})
        if not response.is_success:
            raise ValueError(f"HTTP {response.status_code}")
        vectors = {item["index"]: item["embedding"] for item in response.json()["data"]}
        return [_unit(vectors[index]) for index in range(len(texts))]


def pull_minilm(folder: Path) -> None:
    if (hub := import_extra("huggingface_hub", "embeddings")) is None:
        raise EdgeAgentError("Cannot download the embedding model without the embeddings extra.")
    try:
        for name in (_TOKENIZER, _WEIGHTS):
            hub.hf_hub_download(_REPOSITORY, name, revision=_REVISION, local_dir=folder, force_download=True)
    except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
        raise EdgeAgentError(
            f"Cannot download {_REPOSITORY}: {error}. Check the network and the disk."
        ) from error


def _unit(numbers: Any) -> bytes:
    vector = np.asarray(numbers, np.float32)
    if vector.ndim != 1 or len(vector) > 8192 or not 0 < (length := np.linalg.norm(vector)) < np.inf:
        raise ValueError("its reply holds no usable vector")
    return bytes((vector / length).tobytes())
