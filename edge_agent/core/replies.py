"""Reading a reply to a question that the agent asked."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from edge_agent.core.dialogue import Pending, is_bare, said_yes
from edge_agent.language.clause import TIMING, Clause
from edge_agent.language.marking import mark_value
from edge_agent.language.text import terms
from edge_agent.reasoning.binding.binder import bind
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.values import truths_in
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.rules.clauses import rule_clauses
from edge_agent.reasoning.utterance import Utterance, is_time
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.effects import direction
from edge_agent.tools.ledger import Consent
from edge_agent.tools.relevance import NAMED, relevance
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import blanked, find, skip, without
from edge_agent.types import JsonObject

_MAX_REPLY_CHARS = 200


def consent_after(pending: Pending, utterance: Utterance) -> Consent | None:
    """What the user has settled, this reply included; None if it is no reply."""
    text, tool = utterance.text, utterance.toolbox.tools.get(pending.tool)
    if tool is None or len(text) > _MAX_REPLY_CHARS:
        return None
    consent, argument = deepcopy(pending.consent), arguments_of(tool).get(pending.asks or "")
    if said_yes(text) is False and not (argument and argument.kind == "flag"):
        consent.refused.append(pending.asker)
        return consent
    if pending.confirms and (said_yes(text) or _repeats_order(utterance, tool, pending.args)):
        consent.approved.append(pending.confirms)
        return consent
    if pending.confirms:
        given, consent.everything = _correction(utterance, tool, pending.args), False
    else:
        given = _value(utterance, tool, argument) if argument else _timing(utterance, pending)
    consent.supplied.setdefault(pending.asker, {}).update(given)
    return consent if given else None


def _repeats_order(utterance: Utterance, tool: Tool, args: JsonObject) -> bool:
    """A yes may repeat the order, as "yes, start it" does, but add nothing to it."""
    text = utterance.text
    start = skip(text, "yes", "thanks")
    rest, stretch = text[start:], (start, len(text))
    if (
        not said_yes(text[:start])
        or utterance.marks_in(stretch)
        or mood(rest) != "order"
        or not relevance(tool, rest)
    ):
        return False
    own = set(terms(f"{tool.name} {' '.join(map(str, args.values()))}"))
    is_opposed = any(is_on != direction(tool, args) for _, is_on in truths_in(text, stretch))
    return (
        not is_opposed
        and set(terms(without(rest, "changing_verbs", "pronouns", "courtesies", "on", "off"))) <= own
    )


def _correction(utterance: Utterance, tool: Tool, args: JsonObject) -> JsonObject:
    """What a reply such as "no, make it 6" changes. The call is then confirmed anew."""
    text = utterance.text
    start = skip(text, "corrections", "yes")
    if not find(text[:start], "corrections") or utterance.toolbox.is_built_in(tool):
        return {}
    amounts = [a.name for a in arguments_of(tool).values() if a.kind in ("amount", "hour") and a.name in args]
    words = {name: ((start, len(text)),) for name in amounts[:1]}
    binding = bind(utterance, Clause("call", start, len(text), tool.name, words=words))
    return binding.args if _is_all_used(utterance, binding) else {}


def _timing(utterance: Utterance, pending: Pending) -> JsonObject:
    text = utterance.text.rstrip(".!?。")
    is_one = any(map(is_time, mark_value(text, utterance.context.now))) and mood(text) == "bare"
    return {TIMING: text} if pending.asks == TIMING and is_one else {}


def _value(utterance: Utterance, tool: Tool, argument: Argument) -> JsonObject:
    text = utterance.text.rstrip(" .!?。")
    if argument.kind == "flag" and (truth := said_yes(text)) is not None:
        return {argument.name: truth}
    start = skip(text, "reply_openers")
    start = start if start < len(text) else 0
    if utterance.toolbox.is_built_in(tool):
        words: Any = [text[start:]] if argument.is_list else text[start:]
        is_reply = argument.kind in ("text", "code") and not _is_new_request(utterance, tool)
        return {argument.name: words} if is_reply and (said_yes(text) or not is_bare(text)) else {}
    binding = bind(
        utterance, Clause("call", 0, len(text), tool.name, words={argument.name: ((start, len(text)),)})
    )
    is_words = argument.kind == "text" or (argument.kind == "code" and not any(map(str.isdigit, text)))
    is_reply = (
        not (is_bare(text) or _is_new_request(utterance, tool))
        if is_words
        else _is_all_used(utterance, binding)
    )
    return binding.args if is_reply and argument.name in binding.args else {}


def _is_all_used(utterance: Utterance, binding: Binding) -> bool:
    """Whether the reply holds its values and no more than the tool's own words."""
    stretch = (binding.clause.start, binding.clause.end)
    unused = blanked(utterance.text, binding.used)[slice(*stretch)]
    rest = without(unused, "reply_closers", "courtesies", "padding", "reply_openers")
    strange = [word for word in rest.split() if terms(word) and not relevance(binding.tool, word)]
    is_plain = not utterance.marks_in(
        stretch, [*binding.used, (len(utterance.text) - 1, len(utterance.text))]
    )
    return (
        is_plain
        and not binding.several
        and len(strange) < 2
        and mood(rest) not in ("prohibition", "question")
    )


def _is_new_request(utterance: Utterance, asking: Tool) -> bool:
    text, toolbox = utterance.text, utterance.toolbox
    if mood(text.rstrip("?")) == "question":
        return True
    fresh = Utterance(replace(utterance.context, state={}), toolbox)
    others = (tool for tool in toolbox.tools.values() if tool is not asking and not toolbox.is_built_in(tool))
    is_order = mood(text) in ("order", "lookup") and any(relevance(tool, text) >= NAMED for tool in others)
    return is_order or any(clause.tool for clause in rule_clauses(fresh))
