"""A model behind an OpenAI-compatible URL. Its native tool calls are translated to the tag protocol."""

import json
import re
import zlib
from collections.abc import Iterator
from typing import Any

from edge_agent import __version__
from edge_agent.base.files import parse_json
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, shorten
from edge_agent.llm import briefing
from edge_agent.llm.budget import fit
from edge_agent.llm.endpoint import ModelServer
from edge_agent.llm.model import ModelUnavailable, Prompt, ToolSpec, as_tags
from edge_agent.types import Call, JsonObject

PROMPT_BYTES = 12_000
"""The server's tokenizer is unknown. This is about 3,000 tokens of English."""
_THOUGHT_CHARS, _ANSWER_CHARS = 80, 2000
_UNFIT_FOR_NAME = re.compile(r"[^A-Za-z0-9_-]")


class RemoteModel:
    """`url` may end in `#name`, for a server that holds several models."""

    def __init__(self, url: str, api_key: str | None = None, reply_tokens: int = 512) -> None:
        self._endpoint, self._reply_tokens = ModelServer(url, api_key), reply_tokens

    @property
    def reads(self) -> bool:
        return False

    @property
    def identity(self) -> str:
        return f"{self._endpoint.address}#{self._endpoint.model_name} {__version__}"

    def complete(self, prompt: Prompt, deadline: float) -> str:
        prompt = fit(prompt, lambda smaller: len(self._body(smaller)), PROMPT_BYTES)
        reply = self._endpoint.post(self._body(prompt), deadline)
        try:
            return _as_turn(reply["choices"][0], prompt)
        except (LookupError, TypeError, AttributeError):
            raise ModelUnavailable(
                f"The model at {self._endpoint.address} sent no chat completion. Check the URL."
            ) from None

    def close(self) -> None:
        """No connection outlives a call."""

    def _body(self, prompt: Prompt) -> bytes:
        body: JsonObject = {"model": self._endpoint.model_name} if self._endpoint.model_name else {}
        body |= {"messages": list(_messages(prompt)), "temperature": 0, "max_tokens": self._reply_tokens}
        body |= {"tools": [_function(tool) for tool in prompt.tools]} if prompt.tools else {}
        return json.dumps(body, ensure_ascii=False, default=str).encode(errors="replace")


def _wire_name(name: str) -> str:
    """The API allows 64 letters, digits, dashes and underscores."""
    safe = _UNFIT_FOR_NAME.sub("_", name)[:64]
    return name if safe == name else f"{safe[:55]}_{zlib.crc32(name.encode(errors='replace')):08x}"


def _function(tool: ToolSpec) -> JsonObject:
    parameters = {"type": "object", "properties": {}} | tool.parameters
    function = {"name": _wire_name(tool.name), "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _messages(prompt: Prompt) -> Iterator[JsonObject]:
    yield {"role": "system", "content": briefing.instructions(prompt)}
    for exchange in prompt.history:
        yield {"role": "user", "content": exchange.question}
        yield {"role": "assistant", "content": exchange.answer}
    yield {"role": "user", "content": briefing.request(prompt)}
    for number, step in enumerate(prompt.steps):
        if step.call is None:
            yield {"role": "assistant", "content": "…"}
            yield {"role": "user", "content": "That tool call was not valid. Make it again, with valid JSON."}
            continue
        call_id = f"call{number:05}"  # Some templates insist on nine letters and digits.
        arguments = json.dumps(step.call.args, ensure_ascii=False, default=str)
        function = {"name": _wire_name(step.call.tool), "arguments": arguments}
        call = {"id": call_id, "type": "function", "function": function}
        yield {"role": "assistant", "content": step.thought, "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": call_id, "content": step.observation}


def _as_turn(choice: JsonObject, prompt: Prompt) -> str:
    message = choice["message"]
    content = message.get("content") or ""
    if isinstance(content, list):
        content = " ".join(part.get("text", "") for part in content)
    text = clean(content.rpartition("</think>")[2].partition("<think>")[0][: 2 * _ANSWER_CHARS])
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    if not functions:
        is_cut_off = choice.get("finish_reason") == "length"
        if is_cut_off and not prompt.steps:
            raise ModelUnavailable("The model wrote up to its limit without calling a tool.")
        return as_tags("", (), "" if is_cut_off else shorten(text, _ANSWER_CHARS))
    names = {_wire_name(tool.name): tool.name for tool in prompt.tools}
    calls = []
    for function in functions:
        name = names.get(function["name"]) or re.sub(r"[^\w.\-]", "_", function["name"][:128])
        if (arguments := _arguments(function.get("arguments"))) is None:
            return f"<ACTION>{name}{{…}}</ACTION>"  # Malformed, so that the loop asks for a repair.
        calls.append(Call(name, arguments))
    return as_tags(shorten(text, _THOUGHT_CHARS) if prompt.think else "", calls, None)


def _arguments(written: Any) -> JsonObject | None:
    try:
        value = parse_json(written, "arguments") if written and isinstance(written, str) else written or {}
    except EdgeAgentError:
        return None
    return value if isinstance(value, dict) else None
