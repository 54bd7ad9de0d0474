"""Words in the clauses around a change that bear on it, though the reader set them apart."""

from collections.abc import Iterator, Sequence

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.text import terms
from edge_agent.reasoning.binding.recutting import is_set_off, repeats
from edge_agent.reasoning.moods import is_question, mood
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
    """What bears on the change in clause `index`."""
    order, earlier, later = clauses[index], clauses[:index], clauses[index + 1 :]
    if any(_names_another(utterance, other, order) for other in earlier):
        yield from (at for at in utterance.find(span(order), "pronouns") if not touches(at, used))
    for other in (*earlier[-1:], *later[:1]):
        if other.role in _ASIDES:
            yield from _from_aside(utterance, other, is_before=other.start < order.start)
        elif other.role == "call" and _is_hidden_condition(utterance, other, order, clauses):
            yield span(other)
    yield from _second_thoughts(utterance, order, later, used)


def _second_thoughts(
    utterance: Utterance, order: Clause, later: Sequence[Clause], used: Sequence[Stretch]
) -> Iterator[Stretch]:
    """A correction or a prohibition that follows the order, or a condition that may be the prohibition's."""
    for other in later:
        if other.role == "dont" and _takes_back(utterance.said(span(other)), utterance.said(span(order))):
            yield span(other)
    for other in (other for other in later[:1] if other.role != "dont"):
        reach = other.end if other.role in _ASIDES else skip(utterance.text, "fillers", at=other.start) + 1
        marks = utterance.marks_in(span(other), used)
        yield from (span(m) for m in marks if m.value == "correction" and m.start <= reach)
        if other.role in ("call", "none", "remark") and _ends_in_veto(utterance, other):
            yield span(other)
    if [other.role for other in later[:2]] == ["if", "dont"] and is_set_off(utterance.text, later[0]):
        is_trailing = all(other.role != "call" for other in later[2:3])
        is_otherwise = utterance.find(span(later[1]), "elses")
        if is_trailing and not is_otherwise and _runs_on(utterance.said(span(later[0]))):
            yield later[0].start, later[1].end


def _ends_in_veto(utterance: Utterance, clause: Clause) -> bool:
    """As 明天下雨就算了 does, which is no question about the weather."""
    rests = (utterance.said((end, clause.end)) for _, end in utterance.find(span(clause), "consequences"))
    return any(is_retraction(rest) or mood(rest) == "prohibition" for rest in rests)


def _is_hidden_condition(
    utterance: Utterance, call: Clause, order: Clause, clauses: Sequence[Clause]
) -> bool:
    """Whether the order depends on a neighbour that was read as a request of its own."""
    said, ordered = utterance.said(span(call)), utterance.said(span(order))
    conditions = [clause for clause in clauses if clause.role in CONDITIONS.values()]
    if not conditions and opening(said, "ifs", "unlesses", "elses", at=skip(said, "fillers")):
        return True
    has_own_condition = any(condition.start == order.end for condition in conditions)
    return call.start < order.start and (
        (not conditions and _holds_condition(utterance, call, ordered))
        or (not has_own_condition and _is_silent_condition(said, ordered))
        or _is_one_question(said, ordered)
    )


def _runs_on(said: str) -> bool:
    return not said.rstrip().endswith((".", "!", "?", "。"))


def _from_aside(utterance: Utterance, aside: Clause, *, is_before: bool) -> Iterator[Stretch]:
    """A condition, a time or "he said" that was taken for a remark."""
    said, marks = utterance.said(span(aside)), utterance.marks_in(span(aside))
    times = [
        m for m in marks if (is_time(m) or m.value == "later") and not is_present(m, utterance.context.now)
    ]
    rest = blanked(utterance.text, map(span, times))[slice(*span(aside))]
    runs_on = is_before and _runs_on(said)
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
    runs_on = tool and tool.read_only and _runs_on(said)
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
    named = without(prohibition, "retractions", "prohibitions", "fillers", "courtesies")
    return is_retraction(prohibition) or (bool(terms(named)) and repeats(named, order))
