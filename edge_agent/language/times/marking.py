"""Moments, durations and recurrences as marks."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta

from edge_agent.language.marks import Duration, Mark, Moment, Recurrence
from edge_agent.language.spans import Cover
from edge_agent.language.times.chart import Node
from edge_agent.language.times.days import CalendarLength, Vantage
from edge_agent.language.times.finding import parse
from edge_agent.language.times.hours import Hours
from edge_agent.language.times.meanings import AtHours, FromNow, Meaning, RestOf, Until, is_clock
from edge_agent.language.times.period import DAY, at
from edge_agent.language.times.repeats import Repetition

_KINDS = ("UNMARKED", "REPEAT", "DURATION", "TIME", "RANGE", "UNREAD")
_LOOSE_KINDS = (*_KINDS, "LAST_RESORT")
_FIRM = ("MERIDIEM", "MINUTES", "FRACTION", "OCLOCK", "NAMED_HOUR")
_MINUTE = timedelta(minutes=1)


class TimeMarker:
    """The times of one text. Offsets are in characters, except in nodes."""

    def __init__(self, text: str, numbers: Cover, measures: Cover, *, loose: bool = False) -> None:
        """No time takes only a part of one of the `numbers`, or is no more than one of the `measures`."""
        self._text, self._numbers, self._measures = text, numbers, measures
        self._parsed = parse(text, "values" if loose else "requests")
        self._kinds = _LOOSE_KINDS if loose else _KINDS

    def find(self, start: int = 0, end: int | None = None) -> Iterator[Node]:
        last = len(self._text) if end is None else end
        return self._parsed.longest(self._kinds, start, last, self._is_allowed)

    def _is_allowed(self, start: int, end: int) -> bool:
        is_cut = self._numbers.is_cut_at(start) or self._numbers.is_cut_at(end)
        return not is_cut and not self._measures.holds(start, end)

    def span(self, node: Node) -> tuple[int, int]:
        return self._parsed.span(node)

    def open_numbers(self, node: Node) -> Iterator[tuple[int, int]]:
        """The numbers in a time that may be plain numbers, as in "bed 2 in the morning" and "at 18"."""
        if node.kind in ("CLOCK", "DOM", "DATE", "BARE_CLOCK"):
            yield self.span(node)
        if node.kind == "DOM":
            yield from (self.span(part) for part in node.parts if part.kind == "ORDINAL")
        if node.kind == "BARE_CLOCK":
            yield from map(self.span, node.parts)
        elif not any(part.kind in _FIRM for part in node.parts):
            for part in node.parts:
                yield from self.open_numbers(part)

    def marks(self, node: Node, context: Vantage) -> list[Mark]:
        """None for "now". What is a time but names none, as "30 February" does, is a cue to ask about."""
        with suppress(ValueError, OverflowError):
            if node.kind != "UNREAD":
                return [self._trimmed(one) for one in self._marks(node, context)]
        return [Mark(*self.span(node), "later")]

    def _trimmed(self, mark: Mark) -> Mark:
        words = self._text[mark.start : mark.end]
        return Mark(mark.end - len(words.lstrip()), mark.start + len(words.rstrip()), mark.value)

    def _marks(self, node: Node, context: Vantage) -> Iterator[Mark]:
        start, end = self.span(node)
        if isinstance(node.value, CalendarLength):
            yield Mark(start, end, Duration(node.value.duration))
        elif isinstance(node.value, Repetition):
            yield from self._repeat_marks(node, node.value, context)
        elif isinstance(node.value, Until):
            yield Mark(start, end, _lasting(context.now, _end_of(node.value, context)))
            yield Mark(self.span(node.parts[-1])[0], end, _moment(node.value.last, context))
        elif node.kind == "UNMARKED":
            return
        elif joint := _joint(node):
            yield from self._range_marks(node, joint, context)
        else:
            yield Mark(start, end, _moment(node.value, context))

    def _range_marks(self, node: Node, joint: Node, context: Vantage) -> Iterator[Mark]:
        """From 6 to 8 is a moment, and then a duration or another moment."""
        (start, end), (joint_start, joint_end) = self.span(node), self.span(joint)
        period = node.value(context._replace(clock_length=_MINUTE))
        hours = node.value.hours if isinstance(node.value, AtHours) else None
        is_ambiguous = bool(hours and len(hours.readings) > 1)
        is_timed = period.start.time() != time() or period.end.time() != time()
        last = period.end if is_timed else period.end - DAY
        first_moment, last_moment = (
            Moment(edge, edge.date(), edge.time() if is_timed else None, is_ambiguous)
            for edge in (period.start, last)
        )
        yield Mark(start, joint_start, first_moment)
        yield Mark(joint_start, end, _lasting(period.start, period.end))
        yield Mark(joint_end, end, last_moment)

    def _repeat_marks(self, node: Node, repeat: Repetition, context: Vantage) -> Iterator[Mark]:
        start, end = self.span(node)
        hours = repeat.times[0] if repeat.times else Hours(())
        sun = hours.sun[0] if hours.is_sun else None
        span = next(_below(node, "SPAN"), None) if not repeat.is_within_day else None
        if span:
            # Side by side, so that a reading which uses one has not used the other.
            opens, closes = hours.readings[0]
            cut_start, cut_end = self.span(span)
            lasting = (start, cut_end) if cut_end < end else (cut_start, end)
            start, end = (cut_end, end) if cut_end < end else (start, cut_start)
            yield Mark(*lasting, Duration(timedelta(minutes=round(60 * (closes - opens)))))
        yield Mark(
            start,
            end,
            Recurrence(
                repeat.rule(context),
                sun and sun.event,
                timedelta(hours=sun.offset if sun else 0),
                is_ambiguous=any(len(one.readings) > 1 for one in repeat.times),
                part=hours.readings[0] if hours.is_named and not sun and not repeat.is_within_day else None,
            ),
        )


def _below(node: Node, kind: str) -> Iterator[Node]:
    for part in node.parts:
        yield from [part] if part.kind == kind else _below(part, kind)


def _joint(node: Node) -> Node | None:
    """The "to" of a range. That of "three to five days" joins two counts."""
    for part in node.parts:
        if found := part if part.kind == "TO" else None if part.kind == "LENGTH" else _joint(part):
            return found
    return None


def _between(start: datetime, end: datetime) -> timedelta:
    return timedelta(seconds=end.timestamp() - start.timestamp())


def _lasting(start: datetime, end: datetime) -> Duration:
    if end <= start:
        raise ValueError("it would end before it began")
    return Duration(_between(start, end), end)


def _end_of(until: Until, context: Vantage) -> datetime:
    """An order lasts until Friday begins, or through Friday until it ends."""
    meaning = until.last
    moment = _moment(meaning, context._replace(past=False))
    is_days = moment.end and moment.end.time() == moment.at.time() == time()
    if moment.end and not is_days and moment.at <= context.now:
        return _moment(meaning, context._replace(now=moment.end, since=moment.end)).at
    return moment.end if moment.end and (until.is_through or moment.at <= context.now) else moment.at


def _moment(meaning: Meaning, context: Vantage) -> Moment:
    now = context.now
    if isinstance(meaning, FromNow) and meaning.length.seconds:
        moment = meaning.length.from_moment(now)
        return Moment(moment, moment.date(), moment.time(), offset=_between(now, moment))
    if isinstance(meaning, AtHours) and (meaning.hours.is_instant or meaning.hours.is_sun):
        return _clock_moment(meaning, context._replace(clock_length=_MINUTE))
    period = meaning(context)
    if is_clock(period) and period.start > now:
        return Moment(period.start, period.start.date(), period.start.time())
    whole = meaning.whole if isinstance(meaning, RestOf) else meaning
    if isinstance(whole, AtHours) and (sun := whole.hours.sun[0]):
        return Moment(
            period.start, period.start.date() if whole.days else None, sun=sun.event, end=period.end
        )
    offset = meaning.length.duration if isinstance(meaning, FromNow) else timedelta()
    return Moment(period.start, period.start.date(), offset=offset, end=period.end)


def _clock_moment(meaning: AtHours, context: Vantage) -> Moment:
    if not meaning.days and not context.past:
        # Said at nine sharp, "at nine" is not now.
        context = context._replace(since=context.now + _MINUTE, now=context.now + _MINUTE)
    hours, period = meaning.hours, meaning(context)
    if not meaning.days and not context.past:
        each = (AtHours(None, hours._replace(readings=(one,)))(context) for one in hours.readings)
        period = min(each, key=lambda option: option.start)
    elif period.end <= context.now and not context.past:
        # On Sunday at noon, "Sunday at 8am" is next week's.
        period = meaning(context.onward_from(context.today + DAY))
    day = period.start.date() if meaning.days else None
    if hours.is_sun and (sun := hours.sun[0]):
        return Moment(period.start, day, sun=sun.event, offset=timedelta(hours=sun.offset))
    is_ambiguous = len(hours.readings) > 1
    is_open = is_ambiguous and not meaning.days and not hours.zone
    likelier = at(context.today, hours.readings[0][0], None) if is_open else period.start
    return Moment(period.start, day, likelier.time(), is_ambiguous)
