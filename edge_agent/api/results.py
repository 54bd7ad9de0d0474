"""Putting into words what the client's own tools returned. No model reads it, so it can order nothing."""

import re
from collections.abc import Sequence
from typing import Any

from edge_agent.base.files import parse_json
from edge_agent.errors import EdgeAgentError
from edge_agent.language import words
from edge_agent.language.messages import message
from edge_agent.language.text import inert, shorten, terms
from edge_agent.tools.effects import looks_read_only
from edge_agent.tools.tool import Tool
from edge_agent.tools.wording import bounded, plain, worded
from edge_agent.types import Call, JsonObject, Language

_MAX_RESULTS = 16
_LONG_CHARS = 400
_SHOWN_PASSAGES = 3
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) |(?<=[。！？])|\n")
_ENVELOPE = ("success", "ok", "error")


def in_words(
    results: Sequence[tuple[Call, str]], tools: Sequence[Tool], question: str, language: Language
) -> str:
    known = {tool.name: tool for tool in tools}
    sentences = []
    for call, content in results[-_MAX_RESULTS:]:
        tool = known.get(call.tool) or Tool(call.tool, "", {}, None, looks_read_only(call.tool, ""))
        sentences.append(
            _sentence(tool, Call(call.tool, bounded(call.args)), _value(content), question, language)
        )
    return inert(" ".join(dict.fromkeys(sentences)))


def _value(content: str) -> Any:
    try:
        return parse_json(content, "The result")
    except EdgeAgentError:
        return content or None


def _sentence(tool: Tool, call: Call, value: Any, question: str, language: Language) -> str:
    if isinstance(value, dict):
        if (fault := _fault(value)) is not None:
            return message(
                "failed",
                language,
                hint=shorten(plain(bounded(fault), language), _LONG_CHARS) if fault else "",
            ).strip()
        facts = {key: item for key, item in value.items() if key not in _ENVELOPE or isinstance(item, str)}
        value = (
            facts["result"] if facts.keys() == {"result"} else facts or (value if tool.read_only else None)
        )
    if isinstance(value, str) and len(value) > _LONG_CHARS:
        return _passages(value, question)
    return worded(tool, call, value, language).text or ""


def _fault(value: JsonObject) -> Any:
    """What went wrong, "" if the result only says that something did, or None."""
    if fault := value.get("error"):
        return "" if fault is True else fault.get("message", fault) if isinstance(fault, dict) else fault
    if value.get("success") is False or value.get("ok") is False:
        return value.get("message") or ""
    return None


def quotation(attachment: str, question: str, language: Language) -> str | None:
    """The sentences of an attachment that the question is about, if any."""
    sentences = "\n".join(filter(None, map(str.strip, _SENTENCE_BREAK.split(attachment))))
    if not set(terms(question)).intersection(terms(sentences)):
        return None
    return inert(words(language, "chat")["quotation"].format(words=_passages(sentences, question)))


def _passages(text: str, question: str) -> str:
    """The items of a long listing that the question is about."""
    passages = re.split(r"\n- |\n\n", text) if "\n- " in text or "\n\n" in text else text.split("\n")
    asked = set(terms(question))
    scores = [len(asked.intersection(terms(passage))) for passage in passages]
    top = max(scores)
    best = [passage for passage, score in zip(passages, scores, strict=True) if score == top]
    lines = (
        ", ".join(line.strip() for line in passage.strip().splitlines()) for passage in best[:_SHOWN_PASSAGES]
    )
    return "; ".join(shorten(line, _LONG_CHARS) for line in lines) + ("; …" if best[_SHOWN_PASSAGES:] else "")
