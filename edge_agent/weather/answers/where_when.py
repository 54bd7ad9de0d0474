"""The places and periods that a query comes to, named or inherited: one look-up for each pair."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge_agent.language.times import Period, day_period, now_period, resolve
from edge_agent.language.times.period import DAY, days_period
from edge_agent.tools.tool import Context
from edge_agent.types import Language
from edge_agent.weather.answers.activities import Activity
from edge_agent.weather.answers.dialogue import Earlier
from edge_agent.weather.answers.meaning import FIGURES, TIMINGS
from edge_agent.weather.answers.spell import sun_event
from edge_agent.weather.answers.thresholds import Length
from edge_agent.weather.answers.voice import heard, sentences_of
from edge_agent.weather.places import Found, Place, Unknown
from edge_agent.weather.query import SUN, Query
from edge_agent.weather.station import Station

MAX_ARGUMENTS = 16
MAX_ARGUMENT_CHARS = 120
A_WEEK = timedelta(days=6)
_DOTTED = r"\d{1,2}\.\d{1,2}"
_OF_THE_DAY = SUN | {"high", "low", "uv", "wear", "general"}
_LOOKED_FOR_AHEAD = frozenset({"frost", "hazards"})


class Where(NamedTuple):
    text: str | None
    """The user's words in this turn; None for home or an inherited place."""
    found: Found | Unknown | None
    """None: home is meant, and there is none."""

    @property
    def place(self) -> Place | None:
        return self.found.place if isinstance(self.found, Found) else None


class Time(NamedTuple):
    text: str | None
    """The user's words in this turn; None if there were none."""
    words: str | None
    """What is resolved; None for the time that goes without saying."""
    anchor: date | None = None
    """The day that "that night" or a bare "in the evening" leans on."""


def places_of(context: Context, query: Query, earlier: Earlier, home: Place | None) -> list[Where]:
    station, texts = Station.of(context.settings), _tidy(query.place)
    if earlier.suggested and len(texts) == 1 and heard("yes", texts[0]) == texts[0].lower():
        return [Where(None, Found(earlier.suggested))]
    at_home = Where(None, Found(home) if home else None)
    named = [
        where
        for text in texts
        for where in ([at_home] if station.means_home(text) else _located(text, station))
    ]
    unspoken = [Where(None, Found(place)) for place in earlier.places]
    mentioned = context.state.get("named", {}).get("place")
    if query.has("there") and not named and isinstance(mentioned, str):
        unspoken = [Where(None, station.locate(mentioned))]
    unspoken = [at_home] if query.has("here") or not unspoken else unspoken
    is_pair = query.has("here") and query.has("than", "either", "both")
    is_pair |= query.ask in ("compare", "which") and (
        query.has("here") or (query.ask == "compare" and not query.when)
    )
    if len(named) == 1 and is_pair and named[0].place != unspoken[0].place and unspoken[0].place:
        named.insert(0 if query.has("than") else 1, unspoken[0])
    return list(
        {where.place.key if where.place else where.text: where for where in named or unspoken}.values()
    )


def times_of(
    query: Query, earlier: Earlier, now: datetime, places: Sequence[Where], language: Language
) -> list[Time]:
    times = [Time(text, _as_meant(text, query, language, now), earlier.day) for text in _tidy(query.when)]
    before = [Time(None, words, earlier.anchor) for words in earlier.query.when]
    if not times and before and _keeps_time(query):
        times = before
    if query.ask == "compare" and len(times) <= 1 and len(places) == 1:
        return _with_other_day(times, query, earlier.day or now.date(), now)
    return times or [Time(None, None)]


def periods_of(
    times: Sequence[Time], query: Query, place: Place | None, context: Context, activity: Activity | None
) -> Iterator[tuple[str | None, Period | None]]:
    """Each period with the user's words for it. One that is not understood is None."""
    now = context.now.astimezone(ZoneInfo(place.timezone)) if place else context.now
    read = partial(
        resolve,
        now=now,
        country=place.country if place else "",
        past=query.has("past"),
        sun=partial(sun_event, place) if place else None,
    )
    if query.between:
        yield " – ".join(query.between), _fixed_period(query.between, now)
    elif times[0].words is None:
        is_tonight = activity and activity.time == "night" and query.ask not in (*TIMINGS, "which")
        if is_tonight and not query.has("ahead", "past"):
            yield None, read([sentences_of(context.language)["heard"]["tonight"]])[0][1]
        else:
            yield None, _usual_period(query, place, context, now)
    elif all(time.text and time.text == time.words for time in times):
        yield from read([str(time.words) for time in times], anchor=times[0].anchor)
    else:
        for time in times:
            yield from ((time.text, period) for _, period in read([str(time.words)], anchor=time.anchor))


def is_spent_week(period: Period, text: str | None, query: Query, now: datetime) -> bool:
    """Whether it is "this week" on a Sunday, when only today is left of it."""
    is_today = period.kind == "day" and period.start.date() == now.date()
    return is_today and bool(heard("week", text or "")) and not query.has("past")


def widened(period: Period, text: str | None, query: Query, length: Length | None, now: datetime) -> Period:
    """Room for the search: "this week" on a Sunday is the week to come, and a run of days must fit."""
    first = period.start.date()
    if is_spent_week(period, text, query, now) and query.subject != "general":
        return days_period(first, first + A_WEEK, now)
    if length and length.in_days and (period.end - period.start) < length.steps * DAY - DAY / 2:
        return days_period(first, first + (min(length.steps, 366) - 1) * DAY, now)
    return period


def as_one_run(
    found: Sequence[tuple[str | None, Period | None]], now: datetime
) -> Sequence[tuple[str | None, Period | None]]:
    """ "Two dry days, on Saturday and Sunday" is one search, which must not run on into Monday."""
    days = [period for _, period in found if period and period.kind == "day"]
    if len(days) < max(2, len(found)) or any(one.end != other.start for one, other in pairwise(days)):
        return found
    words = " ".join(dict.fromkeys(text for text, _ in found if text)) or None
    return [(words, days_period(days[0].start.date(), days[-1].start.date(), now))]


def _fixed_period(bounds: Sequence[str], now: datetime) -> Period | None:
    try:
        moments = [datetime.fromisoformat(bound) for bound in bounds]
        start, end = (one.replace(tzinfo=one.tzinfo or now.tzinfo).astimezone(now.tzinfo) for one in moments)
    except (ValueError, OverflowError):
        return None
    if not timedelta() < end - start <= 366 * DAY:
        return None
    whole = days_period(start.date(), (end - DAY / 2).date(), now)
    return whole if (start, end) == whole[:2] else whole._replace(start=start, end=end, kind="hour")


def _located(text: str, station: Station) -> list[Where]:
    """A caller may pass a list as one item: "Oslo and Rome"."""
    whole = Where(text, station.locate(text))
    parts = (
        []
        if whole.place
        else _tidy(re.split(rf"、|(?<![A-Za-z]){heard('and', text) or '、'}(?![A-Za-z])", text))
    )
    found = [Where(part, station.locate(part)) for part in parts]
    return found if found and all(where.place for where in found) else [whole]


def _tidy(items: Sequence[str]) -> list[str]:
    return [text for item in items[:MAX_ARGUMENTS] if (text := item.strip(" ,?!。")[:MAX_ARGUMENT_CHARS])]


def _as_meant(text: str, query: Query, language: Language, now: datetime) -> str:
    """Spell out the kinds of time that only the language or the question settles."""
    words = sentences_of(language)["heard"]
    if re.fullmatch(_DOTTED, text):
        return f"{text}{words['dotted_date']}"
    is_a_state = query.subject in ("dry", *SUN) or query.has("ceased")
    if query.ask == "whether" and is_a_state and len(query.when) == 1 and text.startswith(words["by"]):
        return text.removeprefix(words["by"])
    is_within_one = query.ask == "which" and len(query.when) == 1 and len(query.place) < 2
    if is_within_one and text.startswith(words["in"]):
        within = f"{words['within']}{text.removeprefix(words['in'])}"
        return (
            within if all(period and period.kind == "days" for _, period in resolve([within], now)) else text
        )
    return text


def _keeps_time(query: Query) -> bool:
    if query.has("now", "ahead") and not query.has("then"):
        return False
    if query.follows or query.has("then"):
        return not (query.activity and query.ask == "when")  # "When, then?" follows a time that would not do.
    return not (query.place or query.length or (query.ask in ("when", "which") and query.subject not in SUN))


def _with_other_day(times: list[Time], query: Query, last: date, now: datetime) -> list[Time]:
    """ "Is Sunday calmer?" is held against the day just asked about, or today; today against yesterday."""
    if not times or times[0].text is None:
        day = last + DAY if query.has("ahead") else last
        return [Time(None, str(day)), Time(None, str(day - DAY))]
    named = resolve([times[0].text], now, anchor=last)
    today = now.date()
    if len(named) > 1:
        return times
    is_same = named[0][1] is not None and named[0][1].start.date() == last and named[0][1].kind != "days"
    other = Time(None, str(today if is_same and last != today else last - DAY * is_same))
    return [other, *times] if query.has("than") else [*times, other]


def _usual_period(query: Query, place: Place | None, context: Context, now: datetime) -> Period:
    """Now for "Is it cold?", today for "Will it rain?", the whole forecast for "When will it rain?"."""
    today = now.date()
    if query.subject in SUN:
        return now_period(now) if query.ask == "whether" else day_period(now)
    is_of_one_day = query.has("hour") and (query.ask == "which" or query.subject in FIGURES)
    is_search = (
        query.ask in (*TIMINGS, "which")
        and not is_of_one_day
        and not (query.ask == "which" and len(query.place) > 1)
    )
    if query.has("past"):
        is_recent = query.subject in ("rain", "dry", "snow", "frost") and query.ask in ("whether", "amount")
        if is_recent and not is_search:
            return now_period(now)._replace(start=now_period(now).end - DAY, kind="hour")
        return days_period(today - A_WEEK, today, now) if is_search else day_period(now)
    is_ahead = query.subject in _LOOKED_FOR_AHEAD and not query.has("now") and query.ask != "compare"
    if is_search or is_ahead or query.length or query.has("ahead"):
        forecast = Station.of(context.settings).store.forecast(place) if place else None
        last = datetime.fromtimestamp(forecast.end - 12 * 3600, now.tzinfo).date() if forecast else today
        return days_period(today, min(last, today + 15 * DAY) if last > today else today + A_WEEK, now)
    is_present = query.has("now") or (
        query.has("present") and query.subject not in _OF_THE_DAY and not query.activity
    )
    return now_period(now) if is_present and query.subject not in ("high", "low") else day_period(now)
