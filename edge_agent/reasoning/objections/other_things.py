"""Words that show a clause to be about something other than its tool, or about more."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from edge_agent.language.clause import Stretch
from edge_agent.language.names import codes_in
from edge_agent.language.text import as_words, terms
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.rules.cutting import body, cut
from edge_agent.reasoning.utterance import USED, Utterance, span, touches
from edge_agent.tools.effects import polarity
from edge_agent.tools.relevance import ONE_WORD, explains, relevance
from edge_agent.tools.toolbox import best_change
from edge_agent.tools.vocabulary import blanked, find, opening, skip, without


def other_things(utterance: Utterance, binding: Binding, used: Sequence[Stretch]) -> Iterator[Stretch]:
    """A reader takes the nearest tool, even for "book a table" where only moorings can be booked."""
    if utterance.toolbox.is_built_in(binding.tool) or USED in binding.clause.words:
        return
    rest = blanked(utterance.text, used)
    yield from _stray_codes(rest, binding)
    if not binding.clause.follows:
        yield from _other_goods(rest, binding)
        yield from _other_tools_thing(utterance, rest, binding)


def _stray_codes(rest: str, binding: Binding) -> Iterator[Stretch]:
    """The M13 of "slew to M13, put the blue filter in", read as one call."""
    about = f"{as_words(binding.tool.name)} {binding.tool.description} {binding.args}".lower()
    for start, end in codes_in(rest, span(binding.clause)):
        if rest[start].isupper() and rest[start:end].lower() not in about:
            yield start, end


def _other_goods(rest: str, binding: Binding) -> Iterator[Stretch]:
    """What is to be booked or bought is not the tool's, and only a free text makes the call seem to fit."""
    at = skip(rest, "fillers", "wishes", at=binding.clause.start)
    for kind in ("obtaining_verbs", "beneficiaries", "indefinite_articles"):
        end = opening(rest, kind, at=at)
        if not end and kind != "beneficiaries":
            return
        at = end + 1 if end else at
    goods = list(takewhile(terms, rest[at : binding.clause.end].partition("  ")[0].split()))
    said = " ".join(goods)
    if goods and binding.texts and not relevance(binding.tool, said) and not find(said, "any_goods"):
        yield at, at + len(said)


def _other_tools_thing(utterance: Utterance, rest: str, binding: Binding) -> Iterator[Stretch]:
    """The clause names nothing but another tool's thing, and a way to switch it."""
    said, toolbox = rest[slice(*span(binding.clause))], utterance.toolbox
    has_own = any(at and polarity(binding.args.get(name)) is None for name, at in binding.places.items())
    if not has_own and not explains(binding.tool, said):
        rivals = (t for t in toolbox.tools.values() if not t.read_only and not toolbox.is_built_in(t))
        if any(relevance(rival, said) >= ONE_WORD and explains(rival, said) for rival in rivals):
            yield span(binding.clause)


def other_orders(utterance: Utterance, binding: Binding, used: Sequence[Stretch]) -> list[Stretch]:
    """Parts of the clause that plainly order another tool, as the first of "shut the door, heat to 17"."""
    start, text = binding.clause.start, utterance.said(span(binding.clause))
    pieces = cut(text) if utterance.toolbox.owned else []
    found = []
    for piece in pieces if pieces[1:] else ():
        first, last = body(text, (piece.start, piece.end))
        if mood(text[first:last]) == "order" and not touches((start + first, start + last), used):
            tool = best_change(utterance.toolbox, without(text[first:last], "changing_verbs"))
            found += [(start + first, start + last)] if tool not in (None, binding.tool) else []
    return found
