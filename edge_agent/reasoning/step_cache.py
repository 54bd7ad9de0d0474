"""The step cache, as a model that remembers what it did for each prompt."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from edge_agent.cache import Cache, digest
from edge_agent.llm.model import Model, Prompt, as_tags
from edge_agent.reasoning.protocol import Turn, parse
from edge_agent.types import Call


class Remembering:
    """Once the model has agreed with the rules on "Rain in Oslo today?", it is spared "in Bergen Friday"."""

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
        shape = _shape_of(prompt)
        shape_key = shape and self._key("shape", shape)
        if shape_key and isinstance(thought := self._cache.get(shape_key), str):
            return as_tags(thought, prompt.draft, "")
        key = self._key("exact", prompt)
        if isinstance(output := self._cache.get(key), str):
            return output
        output = self._model.complete(prompt, deadline)
        if isinstance(turn := parse(output), Turn):
            if shape_key and turn.calls == prompt.draft and turn.answer == "":
                self._cache.set(shape_key, turn.thought)
            else:
                self._cache.set(key, output)
        return output

    def _key(self, kind: str, prompt: Prompt) -> str:
        return digest(kind, self.identity, self._user, repr(prompt))


def _shape_of(prompt: Prompt) -> Prompt | None:
    """The prompt with the draft's copied words blanked out, or None if it copies none."""
    question = prompt.question
    for name, words in sorted(_copied(prompt.draft), key=lambda pair: -len(pair[1])):
        if words not in question:
            return None
        question = question.replace(words, f"\0{name}\0", 1)
    if question == prompt.question:
        return None
    blanked = tuple(
        Call(call.tool, {k: v for k, v in call.args.items() if not _texts(v)}) for call in prompt.draft
    )
    return replace(prompt, question=question, draft=blanked, relevance={})


def _copied(calls: tuple[Call, ...]) -> Iterator[tuple[str, str]]:
    return ((name, words) for call in calls for name, value in call.args.items() for words in _texts(value))


def _texts(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
