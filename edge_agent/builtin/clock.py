"""The time and the date, here or in another town, now or at another time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from edge_agent.base.clock import looks_wrong
from edge_agent.builtin.forms import call_of, forms_of, is_listed, reply
from edge_agent.builtin.towns import Locate, Town
from edge_agent.language import all_words, words
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark, Moment, Name, Recurrence
from edge_agent.language.wording import join_sentences
from edge_agent.tools.tool import Context
from edge_agent.types import JsonObject, Language, Result

Wanted = Literal["time", "date"]
Spans = dict[str, tuple[Stretch, ...]]
_FIELDS = {"time": "%H:%M", "date": "%Y-%m-%d", "weekday": "%A", "utc_offset": "%z"}
_OPTIONS: dict[str, JsonObject] = {
    "time": {"wanted": "time"},
    "date": {"wanted": "date"},
    "both": {},
    "count": {"wanted": "date", "counts": True},
    "since": {"wanted": "date", "counts": True, "past": True},
}
"""What each kind of sentence form asks for."""


@dataclass(frozen=True)
class Clock:
    locate: Locate

    def clock(
        self,
        context: Context,
        place: str | None = None,
        when: str | None = None,
        wanted: Wanted | None = None,
        past: bool = False,
        counts: bool = False,
        follows: bool = False,
        when_in: str | None = None,
    ) -> Result:
        """Tell the current time or date."""
        language = context.language
        earlier = context.state.get("clock", {}) if follows else {}
        place, wanted = place or earlier.get("place"), wanted or earlier.get("wanted")
        named = [name for name in (place, when_in) if name and not is_listed("here", name)]
        towns = {name: found.place for name in named if (found := self.locate(name))}
        if unknown := next((name for name in named if name not in towns), None):
            asks = "place" if unknown == place else "when_in"
            return Result(None, reply("which_town", language, place=unknown), "needs_input", asks=asks)
        town = towns.get(place or "")
        now, said = (_now_in(towns.get(name or ""), context.now) for name in (place, when_in))
        at = now if not when or is_listed("now", when) else _resolve(when, said, now, past)
        if at is None:
            return Result(None, reply("which_day", language, when=when), "needs_input", asks="when")
        text = _worded(at, now, town, _tense(at, now, wanted, counts), language)
        if looks_wrong(context.now):
            text = join_sentences([text, reply("wrong_clock", language)], language)
        data = {name: format(at, form) for name, form in _FIELDS.items()}
        state = {"clock": {"place": place, "wanted": wanted}}
        return Result(data, text, state=state, valid_until=context.now)

    def read(self, context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
        for name, parts in forms_of("clock", context.question, stretch):
            options = _OPTIONS[name]
            if "when" in parts and not any(_fits(one, parts["when"], options.get("wanted")) for one in marks):
                continue
            # With no word to say that a town follows, only the look-up can tell.
            if town := parts.pop("town", None):
                if not self.locate(context.question[slice(*town)]):
                    continue
                parts["place"] = town
            return call_of("clock", stretch, dict(options), **parts)
        return []


def bind_clock(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """Take the town and the day from the marks where the reader pointed at none."""
    found: Spans = {}
    for one in marks:
        where = (one.start, one.end)
        if any(start <= one.start < end for start, end in clause.withdrawn):
            continue
        if isinstance(one.value, Name) and one.value.kind == "place":
            found.setdefault("place", (where,))
        elif is_listed("calendar_words", context.question[slice(*where)]):
            found["used"] = (where,)
        elif _fits(one, where, clause.options.get("wanted", "date")):
            found.setdefault("when", (where,))
    found = _converted(context.question, found | dict(clause.words), marks)
    # The reader has no option for counting days, nor for the last 3rd in "What day was the 3rd?".
    forms = forms_of("clock", context.question, (clause.start, clause.end))
    implied = next((_OPTIONS[form.name] for form in forms if "counts" in _OPTIONS[form.name]), {})
    if "when" in found and any(one.value == "past" for one in marks):
        implied = implied | {"past": True}
    return replace(clause, words=found, options=clause.options | implied)


def _converted(text: str, found: Spans, marks: Sequence[Mark]) -> Spans:
    """Beside a town, a clock time is one to convert: from the town that it is said with, or from here."""
    marked = [(m.start, m.end) for m in marks if isinstance(m.value, Name) and m.value.kind == "place"]
    towns = marked or found.get("place", ())
    times = [(one.start, one.end) for one in marks if isinstance(one.value, Moment) and one.value.clock]
    if not towns or len(times) != 1 or any(isinstance(one.value, Recurrence) for one in marks):
        return found
    forms, when = [f for tables in all_words("builtin") for f in tables["towns_time"]], text[slice(*times[0])]
    theirs = [t for t in towns if any(form.format(when=when, town=text[slice(*t)]) in text for form in forms)]
    parts = {"when": times, "when_in": theirs[:1], "place": [t for t in towns if t not in theirs][:1]}
    return {name: tuple(where) for name, where in parts.items() if where}


def _now_in(town: Town | None, now: datetime) -> datetime:
    return now.astimezone(ZoneInfo(town.timezone)) if town else now


def _fits(found: Mark, when: Stretch, wanted: str | None) -> bool:
    """ "What time is tomorrow?" asks when something happens, and "in an hour" what the clock will say."""
    if not isinstance(moment := found.value, Moment) or not found.start <= when[0] <= when[1] <= found.end:
        return False
    return not moment.sun and (bool(moment.offset) or (wanted == "date" and moment.clock is None))


def _resolve(when: str, here: datetime, there: datetime, past: bool) -> datetime | None:
    """A clock time is the asker's own, while "tomorrow" is the town's."""
    moment = _moment(when, here, past)
    if moment and moment.clock:
        if there is here and not moment.offset and not moment.day:  # "Is it seven yet?"
            return here
        return moment.at.astimezone(there.tzinfo)
    moment = _moment(when, there, past)
    return datetime.combine(moment.day or moment.at.date(), there.timetz()) if moment else None


def _moment(when: str, now: datetime, past: bool) -> Moment | None:
    from edge_agent.language.marking import mark

    values = (found.value for found in mark(when, now, past=past))
    return next((value for value in values if isinstance(value, Moment) and not value.sun), None)


def _tense(at: datetime, now: datetime, wanted: Wanted | None, counts: bool) -> str:
    """The name of the reply."""
    side, days = "ahead" if at > now else "ago", (at.date() - now.date()).days
    if at != now and (wanted == "time" or (wanted is None and at.timetz() != now.timetz())):
        return f"time_{side}"
    near = {0: "today" if wanted == "date" else "time", 1: "tomorrow", -1: "yesterday"}
    return near.get(days, f"count_{side}" if counts else f"day_{side}")


def _worded(at: datetime, now: datetime, town: Town | None, tense: str, language: Language) -> str:
    weekday = words(language, "builtin")["weekdays"][at.weekday()]
    month = words(language, "calendar")["months"][at.month - 1]
    date = reply("date", language, weekday=weekday, day=at.day, month=month, year=at.year)
    where = reply("in_town", language, town=town.label(language)) if town else ""
    days = abs(at.date() - now.date()).days
    return reply(tense, language, time=f"{at:%H:%M}", date=date, where=where, days=days)
