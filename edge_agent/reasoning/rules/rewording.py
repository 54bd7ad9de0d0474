"""Two ways of folding a step into another, spelled out so that every reader finds both steps."""

import re
from dataclasses import replace
from functools import cache

from edge_agent.language import all_words
from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Name, Quantity
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.rules.clauses import owners_clause
from edge_agent.reasoning.rules.cutting import body, cut, messages_in
from edge_agent.reasoning.utterance import USED, Utterance, touches
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.relevance import relevance
from edge_agent.tools.toolbox import best_change
from edge_agent.tools.vocabulary import listed, skip, without


def spelled_out(utterance: Utterance) -> Utterance:
    """The words of a message, and those of an owner's rule, stay as they are."""
    for kind, reword in (("inflected", _as_order), ("chosen", _as_lookup)):
        for pattern, wording in _forms(kind):
            for found in reversed(list(pattern.finditer(utterance.text))):
                owners = owners_clause(utterance)
                kept = [*messages_in(utterance.text), *(owners.words[USED] if owners else ())]
                if not touches(found.span("word"), kept) and (text := reword(utterance, found, wording)):
                    return replace(utterance, context=replace(utterance.context, question=text))
    return utterance


def _as_order(utterance: Utterance, found: re.Match[str], wording: str) -> str | None:
    """From "drain it after stopping the pump" to "drain it after you stop the pump"."""
    text, stem = utterance.text, found["word"].lower()
    stems = (stem, f"{stem}e", stem[:-1], f"{stem[:-1]}y")
    verb = next((verb for verb in stems if verb in listed("changing_verbs")), None)
    thing, _, rest = text[found.end() :].partition(",")
    other = text[: found.start()].strip() or rest
    if not verb or mood(other) != "order" or not best_change(utterance.toolbox, f"{verb} {thing}"):
        return None
    return text[: found.start()] + wording.format(verb=verb) + text[found.end() :]


def _as_lookup(utterance: Utterance, found: re.Match[str], wording: str) -> str | None:
    """From "delete the oldest job" to "find the oldest job, then delete it"."""
    text, pieces = utterance.text, cut(utterance.text)
    piece, *later = (piece for piece in pieces if piece.end > found.start())
    start, end = body(text, (piece.start, piece.end))
    start, end = skip(text, "wishes", at=start), len(text[:end].rstrip(".!?"))
    verb, thing = text[start : found.start()].strip(), (found.start(), end)
    is_whole = piece.sure and piece.role in ("call", "else") and not (later and later[0].is_joined)
    is_order = verb.lower() in listed("changing_verbs") and mood(text[piece.start : piece.end]) == "order"
    if not (is_whole and is_order and _can_find(utterance, found["word"], thing)):
        return None
    said = without(utterance.said(thing), "courtesies").strip(" ,")
    # The question mark of "could you…?" would make a question of the second step.
    rest = re.sub(r"^\?", ".", text[end:])
    return text[:start] + wording.format(thing=said, verb=verb.lower()) + rest


def _can_find(utterance: Utterance, choice: str, thing: Stretch) -> bool:
    """Only a read knows the word for the choice. A time or an amount for the change must not pass to it."""
    tools = [tool for pack in utterance.toolbox.owned for tool in pack.tools if relevance(tool, choice)]
    if not tools or not all(tool.read_only for tool in tools):
        return False
    takes_amount = any(a.kind == "amount" for tool in tools for a in arguments_of(tool).values())
    fitting = Name | Quantity if takes_amount else Name
    return all(
        isinstance(found.value, fitting) for found in utterance.marks_in(thing) if found.value != "question"
    )


@cache
def _forms(kind: str) -> list[tuple[re.Pattern[str], str]]:
    forms = (form for words in all_words("requests") for form in words.get(kind, ()))
    return [(re.compile(form["said"], re.IGNORECASE), form["means"]) for form in forms]
