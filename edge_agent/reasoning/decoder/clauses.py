"""A decoder's calls as clauses, so that they are bound and checked like any reader's."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from edge_agent.language.clause import TIMING, Clause, Role, Stretch
from edge_agent.language.marks import Quantity
from edge_agent.language.text import terms
from edge_agent.reasoning.binding.values import options_in, value_of
from edge_agent.reasoning.moods import is_plain_order, mood
from edge_agent.reasoning.rules.cutting import body, cut, messages_in
from edge_agent.reasoning.utterance import USED, Utterance, is_time, span
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import blanked, find, is_named, without
from edge_agent.types import Call


def placed(
    utterance: Utterance, calls: Sequence[Call], evidence: str, drafted: Collection[str]
) -> list[Clause]:
    """For calls that a decoder made of a whole request. Each change goes to the clause that orders it."""
    frames: list[Clause] = []
    for piece in cut(utterance.text):
        if piece.is_joined and frames:
            frames[-1] = replace(frames[-1], end=piece.end)
        else:
            role: Role = "dont" if piece.role == "dont" else "remark"
            frames.append(Clause(role, piece.start, piece.end, sure=piece.sure))
    clauses, taken = [], set()
    for call in calls:
        tool, frame = utterance.toolbox.tools[call.tool], Clause("call", 0, len(utterance.text))
        if not tool.read_only:
            frame = replace(
                _likeliest(utterance, frames, tool),
                role="call",
                tool=call.tool if call.tool in drafted else None,
            )
            taken.add(frame.start)
        clauses.append(clause_of(utterance, frame, call, evidence))
    return sorted([*clauses, *(f for f in frames if taken and f.start not in taken)], key=lambda c: c.start)


def clause_of(utterance: Utterance, frame: Clause, call: Call, evidence: str) -> Clause:
    """`frame` is the rules' clause, and `evidence` what else the model was shown and may have copied from."""
    tool, said = utterance.toolbox.tools[call.tool], _said(utterance, frame)
    points_back = bool(find(said, "pronouns", "likewise")) or not terms(_nouns(said))
    clause = Clause(
        "call" if frame.role in ("none", "remark") else frame.role,
        *span(frame),
        tool.name,
        words={TIMING: frame.words[TIMING]} if TIMING in frame.words else {},
        follows=frame.follows or (points_back and not utterance.toolbox.is_built_in(tool)),
        sure=frame.sure and (tool.read_only or frame.tool == tool.name or _is_ordered(utterance, said, tool)),
    )
    if tool.read_only or not tool.function or utterance.toolbox.is_built_in(tool):
        return _as_given(utterance, clause, call)
    options, words = {}, dict(clause.words)
    for name, value in call.args.items():
        argument = arguments_of(tool).get(name)
        if argument and (stretch := _place_of(utterance, clause, argument, value)):
            words[name] = (stretch,)
        elif not argument or _is_grounded(utterance, clause, argument, value, evidence):
            options[name] = value
    return replace(clause, options=options, words=words)


def _said(utterance: Utterance, clause: Clause) -> str:
    """Without the words of a message, which order nothing."""
    return blanked(utterance.text, messages_in(utterance.text))[slice(*body(utterance.text, span(clause)))]


def _nouns(said: str) -> str:
    return without(said, "changing_verbs", "wishes", "courtesies", "likewise", "pronouns", "on", "off")


def _likeliest(utterance: Utterance, frames: Sequence[Clause], tool: Tool) -> Clause:
    def rank(frame: Clause) -> tuple[bool, bool, bool, float]:
        said = _said(utterance, frame)
        is_order, names_thing = is_plain_order(said), relevance(tool, _nouns(said)) > 0
        points = bool(find(said, "pronouns")) and relevance(tool, said) > 0
        return is_order and points, names_thing, is_order, relevance(tool, said)

    return max(frames, key=rank)


def _is_ordered(utterance: Utterance, said: str, tool: Tool) -> bool:
    """It has an order's form, and names the tool's thing or points at one."""
    nouns, is_named_at_all = _nouns(said), relevance(tool, said) > 0
    if utterance.toolbox.is_built_in(tool):
        return mood(said) == "order" and is_named_at_all
    if mood(said) == "statement":
        return is_named(tool.name, "recording_verbs")
    points = not terms(nouns) and bool(find(said, "changing_verbs", "on", "off", "likewise"))
    takes_thing = is_named_at_all and bool(tool.parameters.get("required"))
    return is_plain_order(said) and (relevance(tool, nouns) > 0 or points or takes_thing or not tool.function)


def _as_given(utterance: Utterance, clause: Clause, call: Call) -> Clause:
    """A read does no harm, and a caller or a built-in tool judges its arguments itself."""
    tool, text = utterance.toolbox.tools[call.tool], utterance.text.lower()
    values = [
        item for value in call.args.values() for item in (value if isinstance(value, list) else [value])
    ]
    used = [
        (at, at + len(v)) for v in values if isinstance(v, str) and v and (at := text.find(v.lower())) >= 0
    ]
    takes_times = not utterance.toolbox.is_built_in(tool) and any(
        a.kind in ("day", "clock", "hour") or is_named(a.name, "time_names", "day_names")
        for a in arguments_of(tool).values()
    )
    for found in utterance.marks_in(span(clause)):
        is_copied = isinstance(found.value, Quantity) and (
            found.value.number in values or (values and not tool.function)
        )
        if is_copied or (is_time(found) and (takes_times or (tool.read_only and not tool.function))):
            used.append(span(found))
    return replace(clause, options=call.args, words={**clause.words, USED: tuple(used)})


def _place_of(utterance: Utterance, clause: Clause, argument: Argument, value: Any) -> Stretch | None:
    if isinstance(value, str) and value and argument.kind in ("text", "code", "day", "clock"):
        if (start := utterance.text.lower().find(value.lower(), *span(clause))) < 0:
            return None
        # A small model may copy only part of a message, and "coming" is not "not coming".
        messages = messages_in(utterance.text) if is_named(argument.name, "message_names") else ()
        return next((at for at in messages if at[0] <= start < at[1]), (start, start + len(value)))
    if argument.kind in ("label", "amount", "hour") and not isinstance(value, list):
        tool = utterance.toolbox.tools[clause.tool or ""]
        points_back = clause.follows and argument.kind == "label"
        for found in utterance.marks_in((0 if points_back else clause.start, clause.end)):
            numbers = (value_of(found, argument, tool), getattr(found.value, "number", None))
            if any(number is not None and value in (number, str(number)) for number in numbers):
                return span(found)
    return None


def _is_grounded(utterance: Utterance, clause: Clause, argument: Argument, value: Any, evidence: str) -> bool:
    """A value that is not is left out, so that the marks give it or the user is asked."""
    if argument.is_switch or argument.is_list or argument.kind == "object":
        return True
    named = [option for _, option in options_in(utterance.text, span(clause), argument)]
    if value in named:
        return len(set(named)) == 1 and not utterance.find(span(clause), "exceptions")
    said = set(terms(str(value)))
    known = f"{utterance.text} {evidence}" if argument.kind in ("text", "code") else evidence
    return argument.kind != "minute" and bool(said) and said <= set(terms(known))
