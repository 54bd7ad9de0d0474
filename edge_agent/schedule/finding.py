"""Which jobs are meant by "the egg timer", "my 4pm reminder" or "all the watches"."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from edge_agent.language.marking import mark
from edge_agent.language.marks import Moment, Quantity, Recurrence
from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import is_han, terms
from edge_agent.schedule.describing import text_of
from edge_agent.schedule.job import Job
from edge_agent.schedule.lookahead import WEATHER
from edge_agent.schedule.vocabulary import KINDS, any_word

_ENOUGH_CHARACTERS = 0.66
"""Chinese has no spaces by which to tell the words that matter."""


@dataclass(frozen=True)
class Matches:
    jobs: list[Job]
    means_all: bool = False
    is_vague: bool = False
    """Nothing was named, as in "cancel that"."""


def find(what: str, jobs: Sequence[Job], now: datetime, listed: Sequence[int] = ()) -> Matches:
    """`listed` are the ids that the last answer named, for "the second one"."""
    if chosen := _by_position(what, jobs, now, listed):
        return Matches(chosen)
    if any_word("left").search(what):  # "How long is left?" is about what is counting down.
        found = find(_without(what, "left"), jobs, now).jobs
        return Matches([job for job in found if _is_a("timer", job)] or found)
    kinds = [kind for kind in KINDS if any_word(kind).search(what)]
    if "forecast" in kinds:  # "The forecast briefing" is not every briefing.
        kinds = [kind for kind in kinds if kind != "briefing"]
    candidates = [job for job in jobs if not kinds or any(_is_a(kind, job) for kind in kinds)]
    means_all = bool(any_word("all").search(what))
    rest, moments = _without_times(what, now)
    wanted = _units(_without(rest, "all", *KINDS, "fillers"))
    found = [job for job in candidates if _says(job, wanted) and all(_is_at(job, one) for one in moments)]
    if moments and not found:  # The time may be part of a reminder's text.
        found = [job for job in candidates if _says(job, _units(_without(what, "all", *KINDS, "fillers")))]
    return Matches(found, means_all, is_vague=not (kinds or wanted or moments or means_all))


def _by_position(what: str, jobs: Sequence[Job], now: datetime, listed: Sequence[int]) -> list[Job]:
    rest = _without(what, *KINDS, "fillers").strip(" #.")
    if rest.isdecimal() and any_word("job").search(what):
        return [job for job in jobs if str(job.id) == rest]
    if listed and any_word("last").fullmatch(rest):
        return [job for job in jobs if job.id == listed[-1]]
    for found in mark(what, now):
        value = found.value
        is_alone = not _units(_without(what[: found.start] + what[found.end :], *KINDS, "fillers"))
        if isinstance(value, Quantity) and value.is_ordinal and is_alone and 0 < value.number <= len(listed):
            return [job for job in jobs if job.id == listed[int(value.number) - 1]]
    return []


def _is_a(kind: str, job: Job) -> bool:
    if kind == "watch":
        return job.watch is not None
    if kind == "forecast":
        return job.kind == "briefing" and WEATHER in job.tools
    if kind == "timer":
        return job.kind in ("timer", "ending")
    return kind in ("job", job.kind)


def _without(text: str, *lists: str) -> str:
    for name in lists:
        text = any_word(name).sub(" ", text)
    return text


def _without_times(what: str, now: datetime) -> tuple[str, list[Moment]]:
    moments, end = [], 0
    for found in mark(what, now):
        if found.start >= end and isinstance(found.value, Moment | Recurrence):
            moments += [found.value] if isinstance(found.value, Moment) and not found.value.sun else []
            what, end = what[: found.start].ljust(found.end) + what[found.end :], found.end
    return what, moments


def _is_at(job: Job, moment: Moment) -> bool:
    due = job.local(job.due)
    if not moment.clock:
        return moment.at <= due < (moment.end or moment.at)
    hours = 12 if moment.is_ambiguous else 24
    is_the_time = (due.hour % hours, due.minute) == (moment.clock.hour % hours, moment.clock.minute)
    return is_the_time and moment.day in (None, due.date())


def _units(text: str) -> set[str]:
    """Numbers however they are written, stems, and single Chinese characters."""
    numerals = list(find_numerals(text))
    for numeral in numerals:
        text = text[: numeral.start].ljust(numeral.end) + text[numeral.end :]
    stems = {term for term in terms(text) if not is_han(term[0])}
    return {f"{numeral.value:g}" for numeral in numerals} | stems | set(filter(is_han, text))


def _says(job: Job, wanted: set[str]) -> bool:
    """Every word and number must fit: bed 2 is not bed 3."""
    call = job.intent.call
    missing = wanted - _units(
        " ; ".join((text_of(job), *job.translations.values(), job.intent.words, call.tool if call else ""))
    )
    characters = [unit for unit in wanted if is_han(unit[0])]
    is_close = len(missing) <= (1 - _ENOUGH_CHARACTERS) * len(characters)
    return is_close and all(is_han(unit[0]) for unit in missing)
