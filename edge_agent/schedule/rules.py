"""The plain ways to set, list and cancel jobs. The patterns are in `language/*/schedule.toml`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, groupby, product

from edge_agent.language import all_words, phrases
from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Recurrence
from edge_agent.reasoning.utterance import USED, is_time, span, touches
from edge_agent.schedule.rivals import for_the_owners_timer, is_owned, rivals_of
from edge_agent.schedule.vocabulary import KINDS, any_word
from edge_agent.tools.automaton import captures, program_of
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox

_MAX_CHARS = 400
_MANAGING = ("unschedule", "scheduled")


@dataclass(frozen=True)
class _Words:
    """Some of the question's characters, and where each stands in it."""

    text: str
    places: Sequence[int]

    @classmethod
    def of(cls, question: str, stretch: Stretch, without: Sequence[Mark] = ()) -> "_Words":
        places: list[int] = []
        for at in range(*stretch):
            is_gap = question[at] in " ," and (not places or question[places[-1]] == question[at])
            if not is_gap and not any(one.start <= at < one.end for one in without):
                places.append(at)
        while places and question[places[-1]] in " ,.。!?":
            places.pop()
        return cls("".join(question[at] for at in places), places)

    def stretches(self, start: int, end: int) -> tuple[Stretch, ...]:
        runs = groupby(enumerate(self.places[start:end]), key=lambda pair: pair[1] - pair[0])
        return tuple((run[0][1], run[-1][1] + 1) for run in (list(pairs) for _, pairs in runs))

    def matching(self, rule: str) -> Iterator[tuple[Stretch, ...]]:
        """What each of the rule's patterns that fits takes as its argument."""
        for pattern in _patterns(rule):
            if (found := captures(program_of(pattern), self.text, 0, len(self.text))) is not None:
                yield next((self.stretches(*taken) for name, taken in found if name == "it"), ())


def read(
    context: Context,
    marks: Sequence[Mark],
    stretch: Stretch,
    toolbox: Toolbox,
    names_a_job: Callable[[str], bool],
) -> Sequence[Clause]:
    question = context.question
    if stretch[1] - stretch[0] > _MAX_CHARS or not any_word("signs").search(question, *stretch):
        return ()
    inside = [one for one in marks if stretch[0] <= one.start and one.end <= stretch[1]]
    if any(one.value == "correction" and one.start > 0 for one in inside):
        return ()  # At the very start, "cancel that" can only be about an earlier turn.
    if _is_edit_of_ours(question, toolbox):
        return (_clause("timer", stretch),)
    clause = _managing(question, stretch, names_a_job) or _setting(question, stretch, _times(inside))
    if not clause or not clause.tool or is_owned(clause.tool, toolbox):
        return ()
    is_bare = clause.words.keys() == {USED}
    if not rivals_of(clause.tool, toolbox, question) or (clause.tool == "remind" and is_bare):
        return (clause,)
    if clause.tool in _MANAGING:
        return (clause,) if names_a_job(_said(question, clause.words.get("what", ()))) else ()
    return (aimed,) if (aimed := for_the_owners_timer(clause, toolbox)) else ()


def bind(context: Context, clause: Clause, marks: Sequence[Mark], toolbox: Toolbox) -> Clause:
    if clause.tool in _MANAGING:
        return _with_all_that_picks(context.question, clause, marks)
    if _is_edit_of_ours(context.question, toolbox):
        return _clause("timer", span(clause))
    return for_the_owners_timer(clause, toolbox) or clause


def is_edit(question: str) -> bool:
    """As "add five minutes to the timer" is, which must not set a second one."""
    if len(question) > _MAX_CHARS:
        return False
    return next(_Words.of(question, (0, len(question))).matching("editing"), None) is not None


def _is_edit_of_ours(question: str, toolbox: Toolbox) -> bool:
    names = ("timer", "remind", "unschedule")
    return is_edit(question) and not any(rivals_of(name, toolbox, question) for name in names)


def _with_all_that_picks(question: str, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """A time picks a job out, as "timer" and "all" do, wherever in the clause they stand."""
    named = clause.words.get("what", ())
    picking = list(map(span, _times(marks)))
    for kind in ("all", "left", "timer", "reminder", "watch", "briefing", "forecast"):
        picking += [found.span() for found in any_word(kind).finditer(question, clause.start, clause.end)]
    more = [one for one in picking if not touches(one, named)]
    words = {"what": tuple(sorted({*named, *more})), USED: clause.words.get(USED, ())}
    return replace(clause, words={name: found for name, found in words.items() if found})


def _managing(question: str, stretch: Stretch, names_a_job: Callable[[str], bool]) -> Clause | None:
    """Other things are cancelled and stopped too, so most patterns must name a job or a kind of job."""
    whole = _Words.of(question, stretch)
    for tool, needs in product(_MANAGING, ("nothing", "kind", "kind_or_job")):
        for taken in whole.matching(f"{tool}_{needs}"):
            what = _said(question, taken)
            may_name_one = needs == "kind_or_job" or any(any_word(kind).search(what) for kind in KINDS)
            if (
                needs == "nothing"
                or any_word("plainly_ours").search(what)
                or (may_name_one and names_a_job(what))
            ):
                return _clause(tool, stretch, what=taken)
    return None


def _setting(question: str, stretch: Stretch, times: Sequence[Mark]) -> Clause | None:
    bare = _Words.of(question, stretch, times)
    if len(times) <= 1:
        for label in chain(bare.matching("timer"), bare.matching("timer_with_length") if times else ()):
            if not any_word("no_labels").search(_said(question, label)):
                return _clause("timer", stretch, label=label, timing=_spans(times))
    for text in chain(bare.matching("remind"), bare.matching("remind_with_time") if times else ()):
        timing = _timing(times, text)
        rest = _Words.of(question, stretch, timing)
        whole_text = next(chain(rest.matching("remind"), rest.matching("remind_with_time")), text)
        return _clause("remind", stretch, text=whole_text, timing=_spans(timing))
    return None


def _clause(tool: str, stretch: Stretch, **words: tuple[Stretch, ...]) -> Clause:
    """The pattern accounts for all but the times: also for the "don't" of "don't let me forget"."""
    said = {name: found for name, found in words.items() if found}
    edges = [stretch[0], *chain(*said.get(TIMING, ())), stretch[1]]
    rest = tuple((start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end)
    return Clause("call", *stretch, tool, words=said | {USED: rest})


def _spans(marks: Sequence[Mark]) -> tuple[Stretch, ...]:
    return tuple(map(span, marks))


def _timing(times: Sequence[Mark], text: tuple[Stretch, ...]) -> list[Mark]:
    """In "at eight, remind me that the train is at nine", only the first time is the reminder's."""
    before = [one for one in times if not text or one.start < text[0][0]]
    later = [one for one in times if one not in before and not isinstance(one.value, Duration)]
    if any(map(_is_exact, before)):
        return before
    exact = [one for one in later if _is_exact(one)][-1:]
    if before or any(isinstance(one.value, Moment) and one.value.day for one in exact):
        return before + exact
    return sorted([one for one in later if not _is_exact(one)][-1:] + exact, key=lambda one: one.start)


def _is_exact(time: Mark) -> bool:
    value = time.value
    if isinstance(value, Recurrence):
        return bool(value.sun or "HOUR" in value.rule or "MINUTE" in value.rule)
    return not isinstance(value, Moment) or bool(value.clock or value.sun)


def _times(marks: Sequence[Mark]) -> list[Mark]:
    """The longest reading of each."""
    found: list[Mark] = []
    for one in marks:
        if is_time(one) and not (found and one.start < found[-1].end):
            found.append(one)
    return found


def _said(question: str, stretches: Sequence[Stretch]) -> str:
    return " ".join(question[start:end] for start, end in stretches)


@cache
def _patterns(rule: str) -> list[str]:
    def expanded(pattern: str, table: dict[str, dict[str, str]]) -> str:
        for name, choices in table["choices"].items():
            pattern = pattern.replace(f"<{name}>", "|".join(phrases(choices)))
        return pattern

    return [
        expanded(f"[<opening>],[<opening>],[<opening>] {pattern},[<closing>]", table)
        for table in all_words("schedule")
        for pattern in table["rules"][rule]
    ]
