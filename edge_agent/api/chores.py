"""Open WebUI's templates: a question with an attachment, and its chores, such as a chat's title or tags."""

import json
import re

from edge_agent.language.messages import message
from edge_agent.language.text import clean
from edge_agent.memory.sessions import title

_MARK = "### Task:"
_SOURCE_TAG = re.compile(r"</?source(?:_\w{1,20})?(?: [^<>]{0,500})?>")
_EMPTY = {"follow_ups": [], "tags": ["General"], "queries": [], "tool_calls": [], "text": "", "prompt": ""}


def split_attachment(prompt: str) -> tuple[str, str]:
    """The question and the text that was retrieved for it, which may hold any tag, so the last one counts."""
    task, _, rest = prompt.partition("<context>")
    sources, closed, question = rest.rpartition("</context>")
    if not prompt.startswith(_MARK) or not closed or "<chat_history>" in task:
        return prompt, ""
    # Some releases repeat the question after the template, and others have it only there.
    inside, _, after = question.rpartition("</user_query>")
    question = after.strip() or inside.replace("<user_query>", "").strip()
    return question, _SOURCE_TAG.sub("\n\n", sources).strip()


def chore_reply(prompt: str) -> str | None:
    """None if `prompt` is no such chore."""
    if not prompt.startswith(_MARK):
        return None
    task, _, chat = prompt.rpartition("<chat_history>") if "<chat_history>" in prompt else (prompt, "", "")
    if key := next((key for key in _EMPTY if f'"{key}"' in task), None):
        return json.dumps({key: _EMPTY[key]})
    if "title" not in task.lower():
        return "{}" if "json" in task.lower() else message("declined", "en")
    opening = re.search(r"(?im)^user: *(.{1,200})", chat or prompt)
    return json.dumps({"title": title(clean(opening[1])) if opening else "Chat"}, ensure_ascii=False)
