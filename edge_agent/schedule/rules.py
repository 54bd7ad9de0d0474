"""The plain ways to set, list and cancel jobs. The patterns are in `language/*/schedule.toml`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from edge_agent.language import all_words, phrases
from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Duration, Mark, Moment, Recurrence
from edge_agent.language.text import as_words
from edge_agent.language.units import dimension, implied_unit
from edge_agent.schedule.vocabulary import any_word
from edge_agent.tools.automaton import captures, program_of
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox

_MAX_CHARS = 400
_ARGUMENTS = {"timer": "label", "remind": "text", "scheduled": "what", "unschedule": "what"}


@dataclass(frozen=True)
class _Words:
    """Some of the question's characters, and where each stands in it."""

    text: str
    places: Sequence[int]

    @classmethod
    def of(cls, question: str, stretch: Stretch, without: Sequence[Mark] = ()) -> "_Words":
        places: list[int] = []
        for at in range(*stretch):
            is_gap = question[at] in " ,，" and (not places or question[places[-1]] == question[at])
            if not is_gap and not any(one.start <= at < one.end for one in without):
                places.append(at)
        while places and question[places[-1]] in " ,，.。!?":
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
    times = _times(marks, stretch)
    clause = _managing(question, stretch, names_a_job) or _setting(question, stretch, times)
    if not clause or not clause.tool:
        return ()
    if not _rivals(clause.tool, toolbox):
        return (clause,)
    if clause.tool in ("scheduled", "unschedule"):
        is_ours = not _is_owned(clause.tool, toolbox) and names_a_job(
            _said(question, clause.words.get("what", ()))
        )
        return (clause,) if is_ours else ()
    return (aimed,) if (aimed := _for_the_owner(clause, toolbox)) else ()


def bind(context: Context, clause: Clause, marks: Sequence[Mark], toolbox: Toolbox) -> Clause:
    if clause.tool in ("scheduled", "unschedule"):
        return _with_all_its_words(context.question, clause, marks)
    return _for_the_owner(clause, toolbox) or clause


def _with_all_its_words(question: str, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """A time picks a job out, as "timer" and "all" do, wherever in the clause they stand."""
    named = clause.words.get("what", ())
    picking = [(one.start, one.end) for one in _times(marks, (clause.start, clause.end))]
    for kind in ("all", "timer", "reminder", "watch", "briefing"):
        picking += [found.span() for found in any_word(kind).finditer(question, clause.start, clause.end)]
    more = [one for one in picking if not any(start < one[1] and one[0] < end for start, end in named)]
    words = {"what": tuple(sorted({*named, *more}))} if named or more else {}
    return replace(
        clause, words=words | {"used": ((clause.start, clause.end),)} if clause.tool == "scheduled" else words
    )


def _managing(question: str, stretch: Stretch, names_a_job: Callable[[str], bool]) -> Clause | None:
    """Other things are cancelled and stopped too, so most patterns must name a job or a kind of job."""
    whole = _Words.of(question, stretch)
    for tool in ("unschedule", "scheduled"):
        for needs in ("nothing", "kind", "kind_or_job"):
            for taken in whole.matching(f"{tool}_{needs}"):
                what = _said(question, taken)
                is_kind = any(
                    any_word(kind).search(what) for kind in ("timer", "reminder", "watch", "briefing", "job")
                )
                if needs == "nothing" or is_kind or (needs == "kind_or_job" and names_a_job(what)):
                    words = {"what": taken} if taken else {}
                    return Clause("call", *stretch, tool, words=words | {"used": (stretch,)})
    return None


def _setting(question: str, stretch: Stretch, times: Sequence[Mark]) -> Clause | None:
    bare = _Words.of(question, stretch, times)
    for tool in ("timer", "remind"):
        for taken in bare.matching(tool):
            timing = _timing(times, taken) if tool == "remind" else times
            if len(timing) < len(times):
                taken = next(_Words.of(question, stretch, timing).matching(tool), taken)
            spans = {
                _ARGUMENTS[tool]: _trimmed(question, taken),
                TIMING: tuple((m.start, m.end) for m in timing),
            }
            words = {name: found for name, found in spans.items() if found}
            return Clause("call", *stretch, tool, words=words | {"used": (stretch,)})
    return None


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


def _times(marks: Sequence[Mark], stretch: Stretch) -> list[Mark]:
    """The longest reading of each."""
    found: list[Mark] = []
    for one in marks:
        is_time = isinstance(one.value, Moment | Duration | Recurrence)
        if is_time and (found[-1].end if found else stretch[0]) <= one.start and one.end <= stretch[1]:
            found.append(one)
    return found


def _rivals(name: str, toolbox: Toolbox) -> list[Tool]:
    """The owner's tools that do what ours does, by their names."""
    return [
        tool
        for pack in toolbox.owned
        for tool in pack.tools
        if tool.name == name
        or (
            tool.read_only == (name == "scheduled")
            and any_word(f"rivals_of_{name}").search(as_words(tool.name))
            and (
                name == "scheduled"
                or (name == "unschedule") == bool(any_word("undoing").search(as_words(tool.name)))
            )
        )
    ]


def _is_owned(name: str, toolbox: Toolbox) -> bool:
    return any(tool.name == name for pack in toolbox.owned for tool in pack.tools)


def _for_the_owner(clause: Clause, toolbox: Toolbox) -> Clause | None:
    """The same clause for the owner's own timer, if there is just one that takes a length."""
    rivals = _rivals("timer", toolbox) if clause.tool == "timer" else []
    properties = rivals[0].parameters.get("properties", {}) if len(rivals) == 1 else {}
    units = {name: implied_unit(name, schema.get("description", "")) for name, schema in properties.items()}
    lengths = [name for name, unit in units.items() if unit and dimension(unit) == "time"]
    if len(lengths) != 1:
        return None
    texts = [
        name for name, schema in properties.items() if schema.get("type") == "string" and "enum" not in schema
    ]
    renamed = {TIMING: lengths[0], "label": texts[0] if len(texts) == 1 else "used"}
    words = {renamed[name]: found for name, found in clause.words.items() if name in renamed}
    return replace(clause, tool=rivals[0].name, words=words)


def _said(question: str, stretches: Sequence[Stretch]) -> str:
    return " ".join(question[start:end] for start, end in stretches)


def _trimmed(question: str, stretches: Sequence[Stretch]) -> tuple[Stretch, ...]:
    spans = (
        (end - len(question[start:end].lstrip(" ,")), start + len(question[start:end].rstrip(" ,")))
        for start, end in stretches
    )
    return tuple((start, end) for start, end in spans if start < end)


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
