"""The OpenAI-compatible routes."""

import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from edge_agent.api.chat import read_chat
from edge_agent.api.chat_turn import ChatTurn
from edge_agent.api.chores import chore_reply
from edge_agent.api.web import daemon_of, read_body, reply
from edge_agent.base.files import encoded
from edge_agent.core.request import Request
from edge_agent.types import Answer, JsonObject

AGENT, BARE = "edge-agent", "edge-agent-bare"
_NO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
"""Clients insist on the field, but the client's prompt is not what the model reads, so nothing is counted."""


@dataclass(frozen=True)
class _Reply:
    text: str
    answer: Answer | None = None

    @property
    def finish_reason(self) -> str:
        return "tool_calls" if self.answer and self.answer.tool_calls else "stop"

    def message(self) -> JsonObject:
        calls = [
            {
                "id": f"call_{os.urandom(12).hex()}",
                "type": "function",
                "function": {"name": call.tool, "arguments": json.dumps(call.args, ensure_ascii=False)},
            }
            for call in (self.answer.tool_calls if self.answer else ())
        ]
        return {"role": "assistant", "content": self.text or None} | ({"tool_calls": calls} if calls else {})


async def models(http: HttpRequest) -> Response:
    listed = {
        name: {"id": name, "object": "model", "created": 0, "owned_by": AGENT} for name in (AGENT, BARE)
    }
    if name := http.path_params.get("name"):
        return reply(listed[_known_model(name)])
    return reply({"object": "list", "data": list(listed.values())})


async def complete(http: HttpRequest) -> Response:
    chat = await read_body(http, read_chat)
    model = _known_model(chat.model or AGENT)
    if not chat.attachment and (chore := chore_reply(chat.question)) is not None:
        result = _Reply(chore)
    else:
        request = Request(**chat.fields, caller_tools=chat.tools, bare=model == BARE or chat.must_call)
        result = _Reply(*await ChatTurn(daemon_of(http), http.app.state.conversations, chat, request).reply())
    head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "created": int(time.time()), "model": model}
    if answer := result.answer:
        head["edge_agent"] = {
            name: getattr(answer, name) for name in ("trace_id", "status", "level", "by", "cached")
        }
    if chat.stream:
        events = b"".join(_events(head, result, chat.with_usage))
        return Response(events, media_type="text/event-stream", headers={"Cache-Control": "no-cache"})
    choice = {"index": 0, "message": result.message(), "finish_reason": result.finish_reason}
    return reply(head | {"object": "chat.completion", "choices": [choice], "usage": _NO_USAGE})


def _events(head: JsonObject, result: _Reply, with_usage: bool) -> Iterator[bytes]:
    """Until the run is over a lower rung may still replace the text, so it all goes out at the end."""
    message = result.message()
    deltas: list[JsonObject] = [{"role": "assistant", "content": ""}]
    deltas += [{"content": result.text}] if result.text else []
    deltas += [{"tool_calls": [{"index": n, **call}]} for n, call in enumerate(message.get("tool_calls", ()))]
    chunks: list[JsonObject] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None if delta else result.finish_reason}]}
        for delta in (*deltas, {})
    ]
    for chunk in chunks + [{"choices": [], "usage": _NO_USAGE}] * with_usage:
        yield b"data: " + encoded(head | {"object": "chat.completion.chunk"} | chunk) + b"\n\n"
    yield b"data: [DONE]\n\n"


def _known_model(name: object) -> str:
    if name not in (AGENT, BARE):
        raise HTTPException(404, f'There is no such model. Choose "{AGENT}" or "{BARE}".')
    return str(name)
