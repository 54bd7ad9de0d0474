"""The OpenAI-compatible routes."""

import asyncio
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from edge_agent.api.chat import Chat, read_chat
from edge_agent.api.chores import chore_reply
from edge_agent.api.conversations import Conversations, Thread, calls_in, replay
from edge_agent.api.results import in_words
from edge_agent.api.web import body_of, daemon_of, reply
from edge_agent.base.files import encoded
from edge_agent.core.request import Request, fields_of
from edge_agent.daemon.daemon import Daemon
from edge_agent.language.text import MAX_QUESTION_CHARS, inert, language_of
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
    body = await body_of(http)
    model, chat = _known_model(body.get("model") or AGENT), read_chat(body)
    if (chore := chore_reply(chat.question)) is not None:
        result = _Reply(chore)
    else:
        fields = fields_of({"text": chat.question, "user": body.get("user"), "now": body.get("now")})
        request = Request(**fields, caller_tools=chat.tools, bare=model == BARE or chat.must_call)
        result = await _converse(daemon_of(http), http.app.state.conversations, chat, request)
    head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "created": int(time.time()), "model": model}
    if answer := result.answer:
        head["edge_agent"] = {
            name: getattr(answer, name) for name in ("trace_id", "status", "level", "by", "cached")
        }
    if body.get("stream") is True:
        options = body.get("stream_options")
        events = _events(head, result, isinstance(options, dict) and bool(options.get("include_usage")))
        return Response(
            b"".join(events), media_type="text/event-stream", headers={"Cache-Control": "no-cache"}
        )
    choice = {"index": 0, "message": result.message(), "finish_reason": result.finish_reason}
    return reply(head | {"object": "chat.completion", "choices": [choice], "usage": _NO_USAGE})


async def _converse(daemon: Daemon, conversations: Conversations, chat: Chat, request: Request) -> _Reply:
    deadline_s, arrived = daemon.deadline_s, time.monotonic()
    asker, asked = (request.user, request.bare), (*chat.said, ("user", chat.question))
    if chat.results:
        text = in_words(
            chat.results, chat.tools, chat.question[:MAX_QUESTION_CHARS], language_of(chat.question)
        )
        if thread := conversations.take(asker, asked):
            conversations.keep(asker, (*asked, ("assistant", text)), thread)
        return _Reply(text)
    thread = conversations.take(asker, chat.said)
    if thread is None and not request.bare:
        now, until = request.now or datetime.now().astimezone(), arrived + deadline_s / 3
        thread = await asyncio.to_thread(
            lambda: replay(daemon.live.current(), request.user, chat.said, now.astimezone(now.tzinfo), until)
        )
    thread = thread or Thread()
    request = replace(request, history=thread.history, deadline=arrived + deadline_s)
    answer, state = await daemon.converse(request, thread.state)
    text = inert(answer.text).strip()
    said = asked if answer.tool_calls else (*asked, ("assistant", text))
    conversations.keep(asker, said, thread.after(chat.question, calls_in(answer), text, state))
    return _Reply(text, answer)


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
