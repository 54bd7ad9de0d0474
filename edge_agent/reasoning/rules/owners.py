"""Clauses from an owner's sentence patterns and rule functions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from edge_agent.base import notices
from edge_agent.base.timeouts import within
from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.text import terms
from edge_agent.reasoning.binding.binder import bind
from edge_agent.reasoning.timing import timing_of
from edge_agent.reasoning.utterance import USED, Utterance, is_time, span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.pack import Pack, Rule
from edge_agent.tools.patterns import RuleMatch, matches
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import blanked, find, skip

_RULE_S = 2.0
_SPARE_TERMS = 2
"""Words beside the value in a captured number or option: "the north bed"."""


def by_pattern(utterance: Utterance, stretches: list[Stretch], joints: Sequence[int] = ()) -> Clause | None:
    """The first rule that matches these words, read as one sentence, and captures none of `joints`."""
    tools = utterance.toolbox.tools
    rules = (rule for pack in utterance.toolbox.packs for rule in pack.rules if isinstance(rule, Rule))
    for rule in (rule for rule in rules if rule.tool in tools):
        for places, timing in _spellings(utterance, stretches, tools[rule.tool]):
            for found in matches(rule, tools[rule.tool], "".join(utterance.text[at] for at in places)):
                clause, free = _clause(utterance, rule, found, places, stretches[-1])
                if not any(start < at < end for at in joints for start, end in free) and _fits(
                    utterance, clause
                ):
                    return replace(
                        clause, words={**clause.words, **({TIMING: tuple(timing)} if timing else {})}
                    )
    return None


def by_function(utterance: Utterance, pack: Pack, stretch: Stretch) -> list[Clause]:
    """A function is taken to have read the values in the words, but not their cues."""
    marks = utterance.marks_in(stretch)
    for rule in (rule for rule in pack.rules if not isinstance(rule, Rule)):
        try:
            ask = partial(rule, replace(utterance.context, question=utterance.said(stretch)))
            calls = (within(_RULE_S, ask, pack.name) if pack in utterance.toolbox.owned else ask()) or ()
        except Exception as error:  # An owner's rule must not take the others down.
            notices.report(f"A rule in {pack.name} failed: {error}")
            continue
        if calls := [call for call in calls if call.tool in utterance.toolbox.tools]:
            values = [m for m in marks if not isinstance(m.value, str) and (calls[0].args or not is_time(m))]
            texts = (v for call in calls for v in call.args.values() if isinstance(v, str) and v)
            copied = [(at, at + len(v)) for v in texts if (at := utterance.text.find(v, *stretch)) >= 0]
            used = {USED: (*map(span, values), *copied)}
            return [Clause("call", *stretch, call.tool, call.args, used) for call in calls]
    return []


def _spellings(
    utterance: Utterance, stretches: list[Stretch], tool: Tool
) -> Iterator[tuple[list[int], list[Stretch]]]:
    """The offsets of the words to match, as said and then more plainly; with the timing that is left out."""
    text, arguments = utterance.text, arguments_of(tool).values()
    marks = [] if tool.read_only else utterance.marks_in(stretches[-1])
    timing = timing_of(marks, utterance.context.now)[1]
    nouns = "|".join(re.escape(argument.noun) for argument in arguments if argument.is_subject) or "(?!)"
    plain = [(found.end() - 1, found.end()) for found in re.finditer(rf"(?ai)\b(?:{nouns})s\b", text)]
    plain += find(text, "place_pronouns")
    plain += [(stretches[0][0], skip(text, "fillers", "wishes", at=stretches[0][0]))]
    timings = [timing, *([one] for one in timing if timing[1:])]
    timed = [(dropped + some, some) for some in timings for dropped in ([], plain)]
    choices: list[tuple[list[Stretch], list[Stretch]]] = [([], []), (plain, [])]
    takes_times = any(argument.kind not in ("option", "flag", "label", "code") for argument in arguments)
    choices = choices + timed if takes_times else timed + choices
    seen = []
    for dropped, left_out in choices:
        shown = blanked(text, dropped)
        kept = [at for start, end in stretches for at in range(start, end) if shown[at] == text[at]]
        kept = [
            at for at, before in zip(kept, [0, *kept], strict=False) if not text[at] == text[before] == " "
        ]
        while kept and text[kept[0]] in " ,":
            del kept[0]
        if kept and kept not in seen:
            seen.append(kept)
            yield kept, left_out


def _clause(
    utterance: Utterance, rule: Rule, found: RuleMatch, places: list[int], own: Stretch
) -> tuple[Clause, list[Stretch]]:
    """Also the stretches that are not the pattern's own words."""

    def located(stretch: Stretch) -> Stretch:
        return places[stretch[0]], places[min(stretch[1], len(places)) - 1] + 1

    words = {name: (located(stretch),) for name, stretch in found.arguments.items()}
    free = [*(stretches[0] for stretches in words.values()), *map(located, found.skipped)]
    shown = blanked(utterance.text, free)
    literal = tuple((at, at + 1) for at in places if shown[at] not in " ?")
    follows = bool(found.pointers or utterance.find(own, "pronouns"))
    return Clause("call", *own, rule.tool, dict(rule.args), words | {USED: literal}, follows=follows), free


def _fits(utterance: Utterance, clause: Clause) -> bool:
    """Whether each captured argument holds a value of its kind, and little else."""
    binding = bind(utterance, clause)
    if any(argument.name in clause.words for argument in binding.missing):
        return False
    codes = [
        str(binding.args.get(a.name, "")) for a in arguments_of(binding.tool).values() if a.kind == "code"
    ]
    if not all(map(str.isascii, codes)):
        return False
    if binding.tool.read_only and len(binding.args) == len(codes) == 1 and codes[0][:1].isupper():
        return True  # A code such as A-17 is plain among any words, and a read does no harm.
    rest = blanked(utterance.text, binding.used)
    captured = (found[0] for name, found in clause.words.items() if name != USED)
    return all(len(terms(rest[start:end])) <= _SPARE_TERMS for start, end in captured)
