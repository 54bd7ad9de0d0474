"""Open WebUI's background prompts, which ask for a chat's title, tags and the like as JSON."""

import json
import re

from edge_agent.language.messages import message
from edge_agent.language.text import clean
from edge_agent.memory.sessions import title

_MARK = "### Task:"
_EMPTY = {"follow_ups": [], "tags": ["General"], "queries": [], "tool_calls": [], "text": "", "prompt": ""}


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
