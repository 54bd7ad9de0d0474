"""From chat messages to tokens, by the template in the model's own file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, NoReturn

import llama_cpp as llama
from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from edge_agent.llm.engine import Weights

_SLOT = re.compile(r"@@(\d+)@@")


class ChatMessage(NamedTuple):
    role: str
    content: str


class ChatTemplate:
    """The template sees numbered slots in place of content, so only it can write a control token."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._template = _compiled(weights.metadata("tokenizer.chat_template"))
        self._frame = lru_cache(maxsize=16)(self._make_frame)

    def tokens(self, messages: Sequence[ChatMessage]) -> list[int]:
        """`messages` starts with the system's. The tokens end where the assistant's next turn begins."""
        contents = [self._defused(message.content) for message in messages]
        tokens: list[int] = []
        for part in self._frame(tuple(message.role for message in messages)):
            if isinstance(part, int):
                tokens.append(part)
            else:
                tokens += self._weights.tokenize(_SLOT.sub(lambda slot: contents[int(slot[1])], part))
        return tokens

    def _make_frame(self, roles: tuple[str, ...]) -> list[int | str]:
        """Control tokens, and the runs of text between them."""
        slots = [ChatMessage(role, f"@@{n}@@") for n, role in enumerate(roles)]
        plain = "".join(f"{role.title()}: {slot}\n\n" for role, slot in slots) + "Assistant:\n"
        wanted = [str(n) for n in range(len(roles))]
        text = next((text for text in self._renderings(slots) if _SLOT.findall(text) == wanted), plain)
        controls = {
            self._spelling(token): token
            for token in self._weights.tokenize(text, special=True)
            if self._has(token, llama.LLAMA_TOKEN_ATTR_CONTROL)
        }
        pattern = "|".join(map(re.escape, sorted(controls, key=len, reverse=True)))
        parts = re.split(f"({pattern})", text) if controls else [text]
        frame: list[int | str] = [controls.get(part, part) for part in parts if part]
        start = llama.llama_vocab_bos(self._weights.vocabulary)
        lacks_start = llama.llama_vocab_get_add_bos(self._weights.vocabulary) and frame[0] != start
        return [start, *frame] if lacks_start else frame

    def _renderings(self, slots: list[ChatMessage]) -> Iterator[str]:
        system, first, *rest = slots
        # Some templates refuse or drop a system message.
        for messages in (slots, [ChatMessage(first.role, f"{system.content}\n\n{first.content}"), *rest]):
            with suppress(Exception):  # The template is a stranger's code.
                if self._template:
                    yield self._template.render(
                        messages=[message._asdict() for message in messages],
                        add_generation_prompt=True,
                        enable_thinking=False,
                        bos_token=self._spelling(llama.llama_vocab_bos(self._weights.vocabulary)),
                        eos_token=self._spelling(llama.llama_vocab_eos(self._weights.vocabulary)),
                        raise_exception=_refuse,
                    )

    def _defused(self, content: str) -> str:
        """Markers such as <tool_call> are matched even in text that is tokenized without specials."""
        for token in set(self._weights.tokenize(content)):
            if self._has(token, llama.LLAMA_TOKEN_ATTR_USER_DEFINED):
                marker = self._spelling(token)
                if marker.startswith(("<", "[")):
                    content = content.replace(marker, f"‹{marker[1:-1]}›")
        return content

    def _spelling(self, token: int) -> str:
        return self._weights.piece(token, special=True).decode(errors="replace") if token >= 0 else ""

    def _has(self, token: int, attribute: int) -> bool:
        return bool(llama.llama_vocab_get_attr(self._weights.vocabulary, token) & attribute)


def _compiled(source: str | None) -> Template | None:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    try:
        return environment.from_string(source) if source else None
    except (TemplateError, RecursionError):
        return None


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)
