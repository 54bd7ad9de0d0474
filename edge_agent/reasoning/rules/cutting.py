"""Cutting a request into clauses by its joints, for the rules and for models that cannot."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise

from edge_agent.language.clause import Role, Stretch
from edge_agent.language.marking import mark
from edge_agent.reasoning.moods import is_question, mood, opens_request
from edge_agent.reasoning.utterance import is_time
from edge_agent.tools.vocabulary import find, is_only, listed, opening, skip

MAX_CUT_CHARS = 600
MAX_PIECES = 30
CONDITIONS: dict[str, Role] = {"unlesses": "unless", "ifs": "if", "whenevers": "whenever"}
"""The lists of words that open a condition, and the role of each."""

_STOP = r"[!?;。]+|(?<!\b[a-zA-Z])(?<!\bNo)\.+(?= |$)"
_PAUSE = r"(?<!\d),|,(?!\d{3})"
_QUOTED = r'"[^"]{0,600}"|“[^”]{0,600}”'
_ANY_TIME = datetime(2026, 1, 1, tzinfo=UTC)
_PASSING_REACH = 40
_TESTS = ("above", "below", "at_least", "at_least_after", "at_most_after", "denials", "failure")
_CUTS = ("joints", "sequences", "alternatives", "consequences", "elses", "afters", *CONDITIONS)
_LEADS = (
    "afters",
    "befores",
    "hesitations",
    "fillers",
    "joints",
    "sequences",
    "alternatives",
    "consequences",
)


@dataclass(frozen=True)
class Piece:
    role: Role
    start: int
    end: int
    is_joined: bool = False
    """It opens no request of its own, and may be just the rest of the piece before it."""
    sure: bool = True
    """False where its sentence began as a question, a prohibition or a statement."""


def cut(text: str) -> list[Piece]:
    if len(text) > MAX_CUT_CHARS:
        return [Piece("call", 0, len(text))]
    shown = _without_messages(text)
    stops = sorted({0, len(text), *(found.end() for found in re.finditer(_STOP, shown))})
    pieces = [piece for sentence in pairwise(stops) for piece in _sentence(shown, sentence)]
    return pieces if 0 < len(pieces) <= MAX_PIECES else [Piece("call", 0, len(text))]


def body(text: str, stretch: Stretch) -> Stretch:
    """A clause without what joins it to the others: its "and", its "if" and its closing comma."""
    start, end = stretch
    start = skip(text[:end], *_LEADS, "elses", at=start)
    if _condition_role(text[start:end]):
        start = skip(text[:end], at=opening(text[:end], *CONDITIONS, at=start) or start)
    end = next((at for at, _ in find(text, "condition_ends", within=(start, end))), end)
    start = start if start < end else skip(text[:end], *CONDITIONS, "joints", at=stretch[0])
    return start, max(start, len(text[:end].rstrip(" ,;、")))


def messages_in(text: str) -> list[Stretch]:
    """Quotations, and the words to pass on in "text Ann that I am late". Nothing is cut in them."""
    found = [(quoted.start() + 1, quoted.end() - 1) for quoted in re.finditer(_QUOTED, text)]
    for start, _ in find(text, "passing_verbs"):
        stop = end.start() if (end := re.compile(_STOP).search(text, start)) else len(text)
        for _, lead in find(text, "quoting", within=(start, min(stop, start + _PASSING_REACH)))[:1]:
            if not text[lead : lead + 1].isdigit() and not any(a <= stop and lead <= b for a, b in found):
                found.append((lead, stop))
    return found


def _without_messages(text: str) -> str:
    for start, end in messages_in(text):
        text = text[:start] + "_" * (end - start) + text[end:]
    return text


def _sentence(text: str, sentence: Stretch) -> list[Piece]:
    if watch := _watch(text, sentence):
        return watch
    pieces: list[Piece] = []
    for start, end in _segments(text, sentence):
        said, before = text[start:end], pieces[-1] if pieces else None
        role = _role(said, text[: start + 1][sentence[0] :])
        if before and (_is_bare_condition(text, before) or _is_first_half(text, before, said)):
            pieces[-1:] = replace(before, role="if", is_joined=False), Piece(role, start, end)
        elif before and role == "if" and _is_topic(text, before, (start, end)):
            pieces[-1] = Piece(role, before.start, end)
        elif before and role == "call" and (grown := _grown(text, before, start, end)):
            pieces[-1:] = grown
        else:
            is_joined = (
                bool(before) and role == "call" and not _opens_own_request(said, text[sentence[1] - 1])
            )
            pieces.append(Piece(role, start, end, is_joined and pieces[-1].role in ("call", "else")))
    is_leading = not pieces[1:] or opening(text[pieces[-1].start :].lstrip(), "joints")
    lacks_order = is_leading or all(piece.role != "call" for piece in pieces)
    cuts = (_cut_at_verb(text, piece, bool(lacks_order) and piece is pieces[-1]) for piece in pieces)
    return _doubting(text, [part for parts in cuts for part in parts])


def _opens_own_request(said: str, stop: str) -> bool:
    """Before a full stop, ", which wasn't my idea" asks nothing."""
    start = skip(said, *_LEADS)
    return opens_request(said[start:]) and not (stop == "." and opening(said, "relatives", at=start))


def _is_bare_condition(text: str, piece: Piece) -> bool:
    """Chinese needs no "if": 超过40度就关掉, 下雨就不浇, and 有没有货,有就订."""
    said, rest = text[piece.start : piece.end].strip(), text[piece.end :]
    if piece.role not in ("call", "dont") or said.endswith(",") or not opens_consequence(rest):
        return False
    is_echo = any(f"{denial}{said}" in text[: piece.start] for denial in listed("denials"))
    is_veto = piece.start and mood(rest) == "prohibition"
    return bool(find(said, *_TESTS) or is_echo or is_veto)


def _is_first_half(text: str, piece: Piece, said: str) -> bool:
    """An "if" at the end covers all that is joined before it: 水位低于20而且泵没开的话."""
    first = text[piece.start : piece.end]
    is_open = piece.role == "call" and not opens_request(first) and bool(find(first, *_TESTS))
    return is_open and bool(opening(said, "joints", "alternatives") and find(said, "condition_ends"))


def _is_topic(text: str, piece: Piece, condition: Stretch) -> bool:
    """Chinese may name the thing before the "if": 水箱要是空了就停泵."""
    said = text[piece.start : piece.end]
    is_thing = piece.role == "call" and mood(said) == "bare" and not find(said, "changing_verbs", "on", "off")
    is_glued = said[-1:].isalnum() and not text[condition[0]].isascii()
    return is_thing and is_glued


def opens_consequence(said: str) -> bool:
    """Unlike "then", which may just be the next step."""
    return bool(opening(said, "consequences")) and not opening(said, "sequences")


def _watch(text: str, sentence: Stretch) -> list[Piece]:
    """For "tell me if the tank drops below 20%" and 水箱低于20%就告诉我."""
    start, end = sentence
    told = opening(text, "tellings", at=skip(text, "fillers", "wishes", at=start))
    if (
        told
        and text[told:end].strip().partition(" ")[0] in listed(*CONDITIONS)
        and find(text[told:end], "events")
    ):
        return [Piece("call", start, told + 1), Piece("whenever", told + 1, end)]
    for at, last in find(text, "watch_ends", within=sentence)[:1]:
        leads = [
            a for a, _ in find(text, "watch_leads", within=(start, at)) if is_only(text[a:at], "watch_leads")
        ]
        first = min([at, *leads])
        is_timed = any(
            m.end - m.start >= first - start - 1 for m in mark(text[start:first], _ANY_TIME) if is_time(m)
        )
        if first > start + 1 and not is_timed and (leads or is_only(text[last:end], "courtesies")):
            return (
                []
                if is_only(text[start:first], "fillers", "wishes")
                else [Piece("whenever", start, first), Piece("call", first, end)]
            )
    return []


def _segments(text: str, sentence: Stretch) -> list[Stretch]:
    """Each holds more than joints and courtesies."""
    cuts = {start for start, _ in find(text, *_CUTS, within=sentence)}
    cuts |= {end for _, end in find(text, "condition_ends", within=sentence)}
    cuts |= {found.end() for found in re.compile(_PAUSE).finditer(text, *sentence)}
    segments: list[Stretch] = []
    start = sentence[0]
    for end in sorted({*cuts, sentence[1]}):
        said = text[start:end]
        if segments and said.strip() and is_only(said, "courtesies"):
            segments[-1], start = (segments[-1][0], end), end
        elif not is_only(said, *_LEADS, "elses", "wishes", *["ifs"] * bool(opening(text, "so", at=end))) or (
            end == sentence[1] and said.strip()
        ):
            segments.append((start, end))
            start = end
    return segments


def _role(said: str, before: str) -> Role:
    start = skip(said, *_LEADS)
    role = _condition_role(said[start:]) or ("if" if find(said, "condition_ends") else None)
    if opening(said, "elses", at=start):
        return "else"
    if role == "if" and find(before, "watches"):
        return "whenever"
    if role:
        return role
    return "dont" if mood(said[start:]) == "prohibition" or is_retraction(said) else "call"


def is_retraction(said: str) -> bool:
    return bool(find(said, "retractions")) and is_only(
        said, "retractions", "alternatives", "fillers", "courtesies"
    )


def _condition_role(said: str) -> Role | None:
    for kind, role in CONDITIONS.items():
        if end := opening(said, kind):
            is_asking = role == "whenever" and opening(said, "question_openers", at=skip(said, at=end))
            return None if is_asking else role
    return None


def _grown(text: str, before: Piece, start: int, end: int) -> list[Piece] | None:
    """`before` with these words, where they are no clause of their own; or with a second condition."""
    said = text[start:end].lstrip()
    if before.role in CONDITIONS.values():
        if not opening(said, "joints", "alternatives") or opens_request(said[skip(said, *_LEADS) :]):
            return None
        if _is_statement(text[before.start : before.end]) and _is_statement(said):
            return [before, Piece(before.role, start, end)]
    elif opening(said, "sequences") or not opening(said, "alternatives", "consequences"):
        return None
    return [replace(before, end=end)]


def _is_statement(said: str) -> bool:
    """It has a subject of its own, as "and below 20" has not."""
    tests = find(said, *_TESTS)
    return bool(find(said, "statement_signs") or (tests and not is_only(said[: tests[0][0]], *_LEADS)))


def _cut_at_verb(text: str, condition: Piece, lacks_order: bool) -> list[Piece]:
    """For "if it is dry water it", which has no comma."""
    end = body(text, (condition.start, condition.end))[1]
    start = opening(text, *CONDITIONS, at=skip(text, *_LEADS, at=condition.start)) or end
    for at, _ in reversed(find(text, "changing_verbs", within=(start + 1, end))):
        said = text[start:at].strip()
        is_whole = (lacks_order and find(said, "statement_signs", "failure", "success")) or (
            said and is_only(said, "so", "not_so")
        )
        if text[at].isascii() and is_whole and " " in text[at:end]:
            return [replace(condition, end=at), Piece("call", at, condition.end)]
    return [condition]


def _doubting(text: str, pieces: list[Piece]) -> list[Piece]:
    """Cutting "Did you water bed 1 and start the pump?" must make no order of its second half."""
    first = next((piece for piece in pieces if piece.role in ("call", "dont")), None)
    lead = mood(text[slice(*body(text, (first.start, first.end)))]) if first else "order"
    doubting = []
    for piece in pieces:
        said = text[piece.start : piece.end].lstrip()
        is_fresh = opening(said, "fresh_starts") or (lead != "question" and not opening(said, *_CUTS))
        is_free = piece is first or lead in ("order", "lookup", "bare") or is_fresh
        is_asked = text[piece.end - 1 : pieces[-1].end].endswith("?") and piece is not pieces[-1]
        is_asked = is_asked and not is_question(text[slice(*body(text, (pieces[-1].start, pieces[-1].end)))])
        is_polite = first and opening(text, "wishes", at=skip(text, "fillers", at=first.start))
        doubting.append(replace(piece, sure=bool(is_free and (not is_asked or is_polite))))
    return doubting
