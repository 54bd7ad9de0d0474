"""Words in the clauses around a change that bear on it, though the reader set them apart."""

from collections.abc import Iterator, Sequence

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.text import terms
from edge_agent.reasoning.moods import is_question
from edge_agent.reasoning.rules.cutting import CONDITIONS, is_retraction, opens_consequence
from edge_agent.reasoning.timing import is_present
from edge_agent.reasoning.utterance import Utterance, is_time, span, touches
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.relevance import relevance
from edge_agent.tools.vocabulary import blanked, find, is_only, opening, skip, without

_ASIDES = ("remark", "none", "dont")


def from_neighbours(
    utterance: Utterance, clauses: Sequence[Clause], index: int, used: Sequence[Stretch]
) -> Iterator[Stretch]:
    """What the reader set aside as another clause, though it bears on this one."""
    order = utterance.said(span(clauses[index]))
    is_guarded = any(clause.role in CONDITIONS.values() for clause in clauses)
    has_own_condition = any(clause.role in CONDITIONS.values() for clause in clauses[index + 1 : index + 2])
    for place, other in enumerate(clauses):
        said, marks = utterance.said(span(other)), utterance.marks_in(span(other), used)
        if place > index and other.role == "dont" and _takes_back(said, order):
            yield span(other)
        elif place == index + 1 and other.role != "dont":
            start = other.start + skip(said, "fillers")
            reach = other.end if other.role in _ASIDES else start + 1
            yield from (span(m) for m in marks if m.value == "correction" and m.start <= reach)
        if place < index and _names_another(utterance, other, clauses[index]):
            yield from (
                at for at in utterance.find(span(clauses[index]), "pronouns") if not touches(at, used)
            )
        lead = skip(said, "fillers")
        if abs(place - index) == 1 and other.role in _ASIDES:
            yield from _from_aside(utterance, other, is_before=place < index)
        elif abs(place - index) == 1 and other.role == "call":
            is_branch = opening(said, "ifs", "unlesses", "elses", at=lead) and not is_guarded
            is_held = not is_guarded and _holds_condition(utterance, other, order)
            is_silent = not has_own_condition and _is_silent_condition(said, order)
            if is_branch or (place < index and (is_held or is_silent or _is_one_question(said, order))):
                yield span(other)


def _from_aside(utterance: Utterance, aside: Clause, *, is_before: bool) -> Iterator[Stretch]:
    """A condition, a time or "he said" that was taken for a remark."""
    said, marks = utterance.said(span(aside)), utterance.marks_in(span(aside))
    times = [
        m for m in marks if (is_time(m) or m.value == "later") and not is_present(m, utterance.context.now)
    ]
    rest = blanked(utterance.text, map(span, times))[slice(*span(aside))]
    runs_on = is_before and not said.rstrip().endswith((".", "!", "?", "。"))
    is_condition = opening(said, *CONDITIONS, at=skip(said, "fillers")) or (
        runs_on
        and (
            find(said, "ifs", "unlesses", "condition_ends")
            or opening(utterance.text, "consequences", at=aside.end)
        )
    )
    if is_condition or (times and is_only(rest, "fillers", "courtesies")):
        yield span(aside)
    edge = aside.start + len(said.rstrip(" ,:.。"))
    if is_before or len(terms(said)) <= 2:
        yield from (span(found) for found in marks if found.value == "reported" and found.end >= edge)


def _names_another(utterance: Utterance, read: Clause, order: Clause) -> bool:
    """Whether an order took a name from its own words, though its "it" may be what was just read."""
    tools = utterance.toolbox.tools
    if not (read.tool and order.tool and tools[read.tool].read_only):
        return False
    names = (a.name for a in arguments_of(tools[order.tool]).values() if a.kind == "text")
    pairs = ((read.words.get(name), order.words.get(name)) for name in names)
    named = ((utterance.said(a[0]), utterance.said(b[0])) for a, b in pairs if a and b)
    return any(one != other and not relevance(tools[order.tool], other) for one, other in named)


def _holds_condition(utterance: Utterance, call: Clause, order: str) -> bool:
    """A read that runs on into the order, and is what the order depends on."""
    tool, said = utterance.toolbox.tools.get(call.tool or ""), utterance.said(span(call))
    runs_on = tool and tool.read_only and not said.rstrip().endswith((".", "!", "?", "。"))
    return bool(runs_on and (find(said, "ifs", "unlesses", "condition_ends") or opens_consequence(order)))


def _is_one_question(first: str, order: str) -> bool:
    """As "Why did you start the pump and water bed 2?" is, whose second half orders nothing."""
    runs_on = not first.rstrip().endswith((",", ".", "!", "?", ";", "。")) and opening(
        order.lstrip(), "joints"
    )
    return bool(runs_on) and is_question(first) and order.rstrip().endswith("?") and not find(order, "wishes")


def _is_silent_condition(question: str, order: str) -> bool:
    """As in "Is it open? Then close it", which has no "if"."""
    is_test = find(question, "above", "below", "at_least", "at_most") and find(order, "pronouns")
    return question.rstrip().endswith("?") and bool(is_test or opening(order.lstrip(), "consequences"))


def _takes_back(prohibition: str, order: str) -> bool:
    named = set(terms(without(prohibition, "retractions", "prohibitions", "fillers", "courtesies")))
    return is_retraction(prohibition) or (bool(named) and named <= set(terms(order)))
