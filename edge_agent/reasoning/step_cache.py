"""The step cache, as a model that remembers what it did for each prompt."""

from edge_agent.cache import Cache, digest
from edge_agent.llm.model import Model, Prompt
from edge_agent.reasoning.protocol import ModelTurn, parse


class Remembering:
    """A prompt holds "tomorrow" and no date, so an entry outlives midnight and new forecasts."""

    def __init__(self, model: Model, cache: Cache, user: str) -> None:
        self._model, self._cache, self._user = model, cache, user

    @property
    def reads(self) -> bool:
        return self._model.reads

    @property
    def identity(self) -> str:
        return self._model.identity

    def close(self) -> None:
        self._model.close()

    def complete(self, prompt: Prompt, deadline: float) -> str:
        key = digest(self.identity, self._user, repr(prompt))
        if isinstance(output := self._cache.get(key), str):
            return output
        output = self._model.complete(prompt, deadline)
        if isinstance(parse(output), ModelTurn):
            self._cache.set(key, output)
        return output
