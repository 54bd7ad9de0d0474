"""How a clause opens: as an order, a question, a prohibition or a statement. For readers that cannot tell."""

import re
from typing import Literal

from edge_agent.tools.vocabulary import find, listed, opening, skip

Mood = Literal["order", "lookup", "question", "prohibition", "statement", "bare"]
"""A lookup is an order to find something out. Bare words have no verb in front: "lamp off"."""

_OPENERS: dict[str, Mood] = {
    "question_openers": "question",
    "prohibitions": "prohibition",
    "wishes": "order",
    "reading_verbs": "lookup",
    "changing_verbs": "order",
    "other_verbs": "order",
}
_TERSE_WORDS = 7


def mood(text: str) -> Mood:
    kind, end = _opener(text, 0)
    is_wish = kind == "wishes"
    while kind == "wishes":
        kind, end = _opener(text, end)
    if is_wish:
        return _OPENERS[kind] if kind and kind != "other_verbs" else "order"
    is_polite = bool(find(text, "tag_questions"))
    if kind in (None, "changing_verbs", "other_verbs") and find(text, "question_signs") and not is_polite:
        return "question"
    if kind:
        return _OPENERS[kind]
    return "statement" if find(text, "statement_signs") or _has_inflected_verb(text) else "bare"


def is_question(text: str) -> bool:
    """Whether `text` opens with a question's own words, and is one clause."""
    return _opener(text, 0)[0] == "question_openers" and not re.search(r"[,.;!?。]\s*\w", text)


def opens_request(text: str) -> bool:
    return _opener(text, 0)[0] is not None


def is_plain_order(text: str) -> bool:
    """What may stand before the verb is listed, so that a wording nobody foresaw is asked about."""
    start = skip(text, "fillers", "wishes")
    inner = [at for at, end in find(text, "changing_verbs") if at > start and text[at:end].isascii()]
    is_mentioned = any(text[:at].rstrip().endswith(f" {to}") for at in inner for to in listed("infinitives"))
    is_mentioned = is_mentioned or bool(find(text, "musings"))
    if mood(text) == "bare":
        return not is_mentioned and len(text.split()) <= _TERSE_WORDS
    return mood(text) in ("order", "lookup") and not is_mentioned


def _opener(text: str, at: int) -> tuple[str | None, int]:
    at = skip(text, "fillers", at=at)
    end = opening(text, *_OPENERS, at=at)
    return next((kind for kind in _OPENERS if end and text[at:end].lower() in listed(kind)), None), end or at


def _has_inflected_verb(text: str) -> bool:
    """Such as "Ann started the pump", but not "the heating" or "lights off"."""
    for found in re.finditer(r"(?a)\b(\w+?)(?:s|ed|ing) (?=\w)", text.lower()):
        is_verb = not listed("changing_verbs").isdisjoint((found[1], f"{found[1]}e", found[1][:-1]))
        is_after_subject = found.start() and not opening(text, "determiners", at=max(0, found.start() - 4))
        is_past = found[0].endswith("ed ") and is_after_subject
        if is_verb and (is_past or opening(text, "determiners", "pronouns", at=found.end())):
            return True
    return False
