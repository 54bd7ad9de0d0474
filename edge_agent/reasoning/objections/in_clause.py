"""Words in a change's own clause that speak against the call."""

from collections.abc import Iterator, Sequence

from edge_agent.language.clause import TIMING, Stretch
from edge_agent.language.marks import Moment, Quantity, Recurrence
from edge_agent.language.spans import Cover
from edge_agent.language.text import as_words, terms
from edge_agent.language.units import dimension
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.values import measures, options_in, truths_in
from edge_agent.reasoning.utterance import USED, Utterance, is_time, span, touches
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.effects import direction, opposed_words, takes_steps
from edge_agent.tools.glossary import spellings
from edge_agent.tools.relevance import relevance
from edge_agent.tools.vocabulary import (
    any_of,
    blanked,
    find,
    is_named,
    is_only,
    listed,
    opening,
    skip,
    without,
)


def against_call(utterance: Utterance, binding: Binding, used: Sequence[Stretch]) -> Iterator[Stretch]:
    yield from _other_options(utterance, binding, used)
    yield from _other_way_round(utterance, binding)
    yield from _other_direction(utterance, binding)
    yield from _corrections_in_text(utterance, binding)
    yield from _open_corrections(utterance, binding)
    yield from _lost_repetition(utterance, binding)
    yield from _delays(utterance, binding)
    yield from _figures_from_timing(utterance, binding)
    yield from _halving(utterance, binding)
    yield from _stray_pronouns(utterance, binding)
    yield from _outside_texts(utterance, binding, "methods")
    yield from _outside_texts(utterance, binding, "beyond_another") if binding.clause.way == "to" else ()
    yield from _other_than_adding(utterance, binding)
    yield from (at for at in _undoing(utterance, binding) if not touches(at, used))
    yield from (at for at in _open_choice(utterance, binding) if not touches(at, used))


def _outside_texts(utterance: Utterance, binding: Binding, kind: str) -> list[Stretch]:
    aside = [*binding.clause.withdrawn, *binding.texts]
    return [at for at in utterance.find(span(binding.clause), kind) if not touches(at, aside)]


def _other_options(utterance: Utterance, binding: Binding, used: Sequence[Stretch]) -> Iterator[Stretch]:
    for argument in arguments_of(binding.tool).values():
        if argument.kind == "option" and not argument.is_switch and argument not in binding.missing:
            named = (at for at, _ in options_in(utterance.text, span(binding.clause), argument))
            yield from (at for at in named if at[1] - at[0] > 1 and not touches(at, used))


def _other_than_adding(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """A tool that adds neither tops up to a total nor takes anything off."""
    if is_named(binding.tool.name, "adding_verbs") and not takes_steps(binding.tool) and binding.places:
        yield from _outside_texts(utterance, binding, "totals")
    if is_named(binding.tool.name, "adding_names"):
        yield from _outside_texts(utterance, binding, "removing")


def _undoing(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """The "cancel" of "cancel the vet", for a tool that books one."""
    tool, start = binding.tool, skip(utterance.text, "fillers", "wishes", at=binding.clause.start)
    end = opening(utterance.text, "undoing", at=start)
    about = f"{as_words(tool.name)} {tool.description} {binding.args} {' '.join(tool.keywords)}"
    if end and not find(about, "undoing", "off") and direction(tool, binding.args) is not False:
        yield start, end


def _open_choice(utterance: Utterance, binding: Binding) -> list[Stretch]:
    return _outside_texts(utterance, binding, "alternatives") if len(binding.calls) == 1 else []


def is_ceasing(utterance: Utterance, binding: Binding) -> bool:
    """A negation agrees with the call in "I don't want it running any more", and not in "don't stop it"."""
    stretch = span(binding.clause)
    says_off = not all(is_on for _, is_on in truths_in(utterance.text, stretch))
    is_denied = any(found.value == "negation" for found in utterance.marks_in(stretch))
    is_off = direction(binding.tool, binding.args) is False
    return is_off and is_denied and not says_off and bool(utterance.find(stretch, "ceasing"))


def _stray_pronouns(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """An "it" whose thing is not that of the last turn, or that follows an unclear turn."""
    stretch, last = span(binding.clause), utterance.last
    subjects = [a for a in arguments_of(binding.tool).values() if a.is_subject and a.options]
    unnamed = [a.name for a in subjects if not options_in(utterance.text, (0, stretch[1]), a)]
    is_other = any(last.facts.get(name, binding.args.get(name)) != binding.args.get(name) for name in unnamed)
    # The one option of a tool that has just been used is its state: "bring it back".
    is_other = is_other and not (last.call and last.call.tool == binding.tool.name and len(binding.args) == 1)
    nouns = without(utterance.said(stretch), "changing_verbs", "on", "off")
    is_vague = len(unnamed) == len(subjects) and not relevance(binding.tool, nouns)
    if is_vague and (last.is_unclear or (is_other and not utterance.find(stretch, "others"))):
        yield from utterance.find(stretch, "pronouns")


def _delays(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """A delay taken for an amount ("in ten minutes"), or a length for a date ("for a week from…")."""
    amounts = [a for a in arguments_of(binding.tool).values() if a.kind == "amount"]
    is_delay = is_named(" ".join([binding.tool.name, *(a.name for a in amounts)]), "delay_names")
    # A call that needs a figure has it in "keep it at 21", which could also be a clock time.
    amounts = [a for a in amounts if not (a.is_required and _is_plain_figure(utterance, binding, a))]
    pointed = [at for argument in amounts for at in binding.clause.words.get(argument.name, ())]
    for found in utterance.marks_in(span(binding.clause), binding.clause.words.get(TIMING, ())):
        moment = found.value
        is_exact = isinstance(moment, Moment) and moment.clock and not moment.is_ambiguous
        is_length = all(utterance.find(span(found), kind) for kind in ("length_leads", "starts"))
        if (is_length and isinstance(moment, Moment)) or (
            is_exact and touches(found, pointed) and not is_delay
        ):
            yield span(found)


def _figures_from_timing(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """The 40 of "40 minutes from now" cannot say both when and how much."""
    amounts = (a.name for a in arguments_of(binding.tool).values() if a.kind == "amount")
    taken = [at for name in amounts for at in binding.places.get(name, ())]
    for found in utterance.marks_in(span(binding.clause)):
        is_delay = isinstance(found.value, Moment) and found.value.offset
        if is_delay and touches(found, taken) and touches(found, binding.clause.words.get(TIMING, ())):
            yield span(found)


def _halving(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """ "Down by half" is half of what it is now, and no step of 50 or of 0.5."""
    if binding.clause.way != "to":
        places = (at for stretches in binding.places.values() for at in stretches)
        yield from (at for at in places if utterance.said(at).lower() in listed("halves"))


def _lost_repetition(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """The mark for "at six every day next week" is one moment, so the change would be made once."""
    marks = utterance.marks_in(span(binding.clause), binding.texts)
    repeating = Cover(found for found in marks if isinstance(found.value, Recurrence))
    moments = (span(found) for found in marks if isinstance(found.value, Moment))
    yield from (at for at in moments if utterance.find(at, "recurring") and not repeating.holds(*at))


def _is_plain_figure(utterance: Utterance, binding: Binding, amount: Argument) -> bool:
    places = binding.places.get(amount.name, [])
    is_length = amount.unit and dimension(amount.unit) == "time"
    return not is_length and any(
        span(m) in places and not measures(m) and not is_time(m) for m in utterance.marks
    )


def _open_corrections(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """One that ends the clause takes it back in favour of the next, whatever the reader saw withdrawn."""
    end = binding.clause.end
    for found in utterance.marks_in(span(binding.clause)):
        is_last = is_only(utterance.said((found.end, end))) and not is_only(utterance.text[end:])
        if found.value == "correction" and is_last and touches(found, binding.clause.withdrawn):
            yield span(found)


def _corrections_in_text(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """A message may hold anything, but an item's name holds no "no, I mean"."""
    for argument in arguments_of(binding.tool).values():
        is_name = argument.kind == "text" and not is_named(argument.name, "message_names")
        for start, end in binding.clause.words.get(argument.name, ()) if is_name else ():
            kept = set(terms(utterance.text[start:end]))
            for stretch in binding.clause.withdrawn:
                if set() < set(terms(without(utterance.said(stretch), "retractions", "corrections"))) <= kept:
                    yield stretch
            for found in utterance.marks_in((start, end), binding.clause.withdrawn):
                is_denial = found.value == "negation" and (
                    found.start == start and bool(binding.clause.withdrawn)
                )
                if is_denial or (found.value == "correction" and found.start > start):
                    yield span(found)


def _other_way_round(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    if is_ceasing(utterance, binding):
        return
    clause, stretch, tool = binding.clause, span(binding.clause), binding.tool
    text = blanked(utterance.text, [*clause.withdrawn, *binding.texts, *clause.words.get(USED, ())])
    truths, wanted = truths_in(text, stretch), direction(tool, binding.args)
    if wanted is not None and all(is_on != wanted for _, is_on in truths):
        yield from (at for at, _ in truths)
    own, opposed = (
        frozenset(s for word in words for s in spellings(word)) for words in opposed_words(tool, binding.args)
    )
    found = list(any_of(own | opposed).finditer(text, *stretch))
    if not any(match[0].lower() in own for match in found):
        yield from (match.span() for match in found if len(match[0]) > 1)


def _other_direction(utterance: Utterance, binding: Binding) -> Iterator[Stretch]:
    """Also a step that was read as a target: "drop it 10 centimetres"."""
    stretch, way = span(binding.clause), binding.clause.way
    rising, falling = (utterance.find(stretch, kind) for kind in ("rising", "falling"))
    if way != "to":
        yield from () if (rising if way == "up" else falling) else rising + falling
    elif takes_steps(binding.tool) and not utterance.find(stretch, "targets"):
        amounts = [m for m in utterance.marks_in(stretch) if isinstance(m.value, Quantity) and m.value.unit]
        named = [at for at in rising + falling if not touches(at, binding.used)]
        yield from (at for at in named if amounts and binding.tool.name.find(utterance.said(at).lower()) < 0)
