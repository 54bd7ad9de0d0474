"""Reading an OpenAI chat request."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from edge_agent.api.chat_tools import MAX_TOOLS, tool_of
from edge_agent.api.chores import split_attachment
from edge_agent.base.files import parse_json
from edge_agent.base.validation import checked
from edge_agent.core.request import fields_of
from edge_agent.errors import EdgeAgentError
from edge_agent.home_assistant.home import Home, home_of, is_conversation_id
from edge_agent.tools.tool import Tool
from edge_agent.types import Call, JsonObject


def _flat(entry: Any, key: str = "function") -> Any:
    """Chat Completions nest an entry's fields under its type, and the Responses API does not."""
    return entry | entry[key] if isinstance(entry, dict) and isinstance(entry.get(key), dict) else entry


def _functions(entries: Any) -> Any:
    if not isinstance(entries, list):
        return [] if entries is None else entries
    return [_flat(e) for e in entries if not isinstance(e, dict) or e.get("type", "function") == "function"]


class _Function(BaseModel):
    name: str = Field(pattern=r"^[\w.\-]+$", max_length=128)
    description: Any = None
    parameters: Any = None


class _Call(BaseModel):
    id: Any = None
    name: str | None = None
    arguments: Any = None

    def call(self) -> Call:
        arguments = self.arguments
        if isinstance(arguments, str):
            with suppress(EdgeAgentError):
                arguments = parse_json(arguments, "arguments")
        return Call(self.name or "result", arguments if isinstance(arguments, dict) else {})


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Any = None
    name: str | None = None
    tool_calls: Annotated[list[_Call], BeforeValidator(_functions)] = []
    tool_call_id: Any = None

    @property
    def is_result(self) -> bool:
        return self.role in ("tool", "function")

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            parts = (part.get("text") if isinstance(part, dict) else part for part in self.content)
            return "\n".join(part for part in parts if isinstance(part, str)).strip()
        if self.content is None or isinstance(self.content, str):
            return (self.content or "").strip()
        if self.is_result:
            return json.dumps(self.content)
        raise EdgeAgentError('A message\'s "content" must be a string or a list of parts.')


class _Choice(BaseModel):
    mode: Literal["none", "auto", "required"] = "auto"
    tools: Annotated[list[_Function], BeforeValidator(_functions)] | None = None


def _as_choice(choice: Any) -> Any:
    if not isinstance(choice, dict):
        return {"mode": "required" if choice == "any" else choice or "auto"}
    if choice.get("type") == "allowed_tools":
        return {"tools": []} | _flat(choice, "allowed_tools")
    return {"mode": "required", "tools": [choice]}


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Body(BaseModel):
    model: str | None = None
    messages: list[_Message]
    tools: Annotated[list[_Function], BeforeValidator(_functions), Field(max_length=MAX_TOOLS)] = []
    tool_choice: Annotated[_Choice, BeforeValidator(_as_choice)] = _Choice()
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    user: Any = None
    now: Any = None


@dataclass(frozen=True)
class Chat:
    model: str | None
    said: tuple[tuple[str, str], ...]
    """Role and text of what the user and the assistant said before `question`."""
    question: str
    attachment: str
    results: tuple[tuple[Call, str], ...]
    """The calls that the client has run for `question`, with what each returned."""
    tools: tuple[Tool, ...]
    must_call: bool
    home: Home | None
    """All that is read of the system prompt: the small model could not use its bulk."""
    fields: JsonObject
    """Of the `Request`."""
    conversation: str | None
    stream: bool
    with_usage: bool


def read_chat(written: JsonObject) -> Chat:
    body = checked(_Body, written)
    last = max((n for n, message in enumerate(body.messages) if message.role == "user"), default=None)
    if last is None:
        raise EdgeAgentError('"messages" has no question. Add one with the role "user".')
    before, tools = body.messages[:last], _chosen(body)
    prompt = "\n".join(message.text for message in before if message.role in ("system", "developer"))
    question, attachment = split_attachment(body.messages[last].text)
    fields = fields_of({"text": question, "user": body.user, "now": body.now})
    is_conversation = is_conversation_id(str(body.user), prompt, [function.name for function in body.tools])
    return Chat(
        model=body.model,
        said=tuple((m.role, m.text) for m in before if m.role in ("user", "assistant") and m.text),
        question=question,
        attachment=attachment,
        results=_results(body.messages[last + 1 :]),
        tools=tools,
        must_call=body.tool_choice.mode == "required",
        home=home_of(prompt, tools),
        conversation=str(fields.pop("user")) if is_conversation and "user" in fields else None,
        fields=fields,
        stream=bool(body.stream),
        with_usage=bool(body.stream_options and body.stream_options.include_usage),
    )


def _results(messages: list[_Message]) -> tuple[tuple[Call, str], ...]:
    calls = {str(entry.id): entry.call() for message in messages for entry in message.tool_calls}
    return tuple(
        (calls.get(str(message.tool_call_id)) or Call(message.name or "result"), message.text)
        for message in messages
        if message.is_result
    )


def _chosen(body: _Body) -> tuple[Tool, ...]:
    sent, choice = {function.name: function for function in body.tools}, body.tool_choice
    allowed = sent.keys() if choice.tools is None else {function.name for function in choice.tools}
    if not allowed <= sent.keys():
        raise EdgeAgentError('"tool_choice" must name only functions that are among "tools".')
    chosen = [sent[name] for name in sent if name in allowed and choice.mode != "none"]
    return tuple(tool_of(f.name, f.description, f.parameters) for f in chosen)
