"""The weather tool's work: from a query to a worded, reported result."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import islice
from zoneinfo import ZoneInfo

from edge_agent.base.clock import looks_wrong
from edge_agent.language.text import shorten
from edge_agent.language.times import day_period, now_period
from edge_agent.language.times.period import HOUR
from edge_agent.tools.tool import Context
from edge_agent.types import Result, Status
from edge_agent.weather.answers import caveats, overview, records, where_when
from edge_agent.weather.answers.activities import activities
from edge_agent.weather.answers.criteria import WeatherCriterion
from edge_agent.weather.answers.dialogue import Earlier, completed
from edge_agent.weather.answers.findings import find_all, with_verdict
from edge_agent.weather.answers.limits import TEMPERATURES
from edge_agent.weather.answers.meaning import criterion_of, settled
from edge_agent.weather.answers.records import Lookup
from edge_agent.weather.answers.scene import FRESH_FOR, Finding, Scene
from edge_agent.weather.answers.thresholds import Length, Threshold, length_of, threshold_of
from edge_agent.weather.answers.units import Units, choose_units
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.answers.where_when import Time, Where
from edge_agent.weather.places import Found, Place, Unknown
from edge_agent.weather.query import SUN, Query
from edge_agent.weather.station import Station

MAX_LOOKUPS = 8
MAX_SUGGESTIONS = 3
NETWORK_BUDGET_S = 4.5
"""For all the fetches of one question; the tool is given up on after five seconds."""
SENSOR_FRESH_FOR = timedelta(minutes=1)


def reply(context: Context, given: Query) -> Result:
    earlier = Earlier.of(context).seen_by(given, context.now)
    query = settled(completed(given, earlier.query), activities(context.settings))
    return _Reply(context, query, earlier).result()


@dataclass(frozen=True)
class _Reply:
    context: Context
    query: Query
    earlier: Earlier

    def result(self) -> Result:
        wanted = list(islice(_distinct(self._look_up()), MAX_LOOKUPS + 1))
        lookups, voice = wanted[:MAX_LOOKUPS], self.voice
        finding, status = self._find(lookups)
        if status == "needs_input" or len(wanted) > MAX_LOOKUPS:
            finding = finding._replace(holds=None)
        text, verdict = with_verdict(finding, self.query, voice)
        too_many = voice.say("note.too_many", count=MAX_LOOKUPS) if len(wanted) > MAX_LOOKUPS else None
        criterion = next(iter(self.criteria), None)
        seen = [records.observation(lookup, self.query, criterion) for lookup in lookups]
        missing = "when" if all(lookup.where.place for lookup in lookups) else "place"
        return Result(
            data=seen[0] if len(seen) == 1 else seen,
            text=voice.sentences([text, too_many]),
            status=status,
            verdict=verdict,
            asks=missing if status == "needs_input" else None,
            report={"weather": [records.entry(lookup, voice.units, finding.focus) for lookup in lookups]},
            state={"weather": self._state(lookups, finding).to_json()},
            valid_until=_valid_until(self.context.now, lookups),
        )

    @cached_property
    def home(self) -> Place | None:
        return Station.of(self.context.settings).home_for(self.context.profile) or self.earlier.home

    @cached_property
    def places(self) -> list[Where]:
        return where_when.places_of(self.context, self.query, self.earlier, self.home)

    @cached_property
    def learned_home(self) -> Place | None:
        return self.places[0].place if self.earlier.wants_home and len(self.places) == 1 else None

    @cached_property
    def times(self) -> list[Time]:
        now = self._now_in(self.places[0].place or self.home)
        return where_when.times_of(self.query, self.earlier, now, self.places, self.context.language)

    @cached_property
    def threshold(self) -> Threshold | None:
        return threshold_of(self.query, self._units(self.query.units), self.context.now)

    @cached_property
    def length(self) -> Length | None:
        return length_of(self.query, self.context.now)

    @cached_property
    def voice(self) -> Voice:
        threshold, options = self.threshold, Station.of(self.context.settings).options
        units = self._units((*([threshold.unit] if threshold and threshold.unit else ()), *self.query.units))
        edges = {"hot": options.hot_c, "cold": options.cold_c}
        edge_c = edges.get(str(self.query.subject), options.frost_c) if self.query.ask == "whether" else 0
        is_temperature = threshold and threshold.what in TEMPERATURES
        return Voice(
            self.context.language, units, threshold.value if threshold and is_temperature else edge_c
        )

    @cached_property
    def criteria(self) -> list[WeatherCriterion]:
        settings, query = self.context.settings, self.query
        known, options = activities(settings), Station.of(settings).options
        found = [criterion_of(query, self.threshold, known, options)]
        if query.also and found[0]:
            found.append(
                criterion_of(query._replace(subject=query.also, activity=None), None, known, options)
            )
        return [criterion for criterion in found if criterion]

    def _units(self, named: Sequence[str]) -> Units:
        place = self.home or self.places[0].place
        preference = self.context.profile.get("units") or self.context.settings.general.units
        return choose_units(named, preference, place.country if place else "")

    def _now_in(self, place: Place | None) -> datetime:
        return self.context.now.astimezone(ZoneInfo(place.timezone)) if place else self.context.now

    def _look_up(self) -> Iterator[Lookup]:
        context, query, deadline = self.context, self.query, time.monotonic() + NETWORK_BUDGET_S
        activity = activities(context.settings).get(str(query.activity))
        is_paired = query.has("paired") and len(self.places) == len(self.times)
        for index, where in enumerate(self.places):
            place, times = where.place or self.home, [self.times[index]] if is_paired else self.times
            now = self._now_in(place)
            periods = list(where_when.periods_of(times, query, place, context, activity))
            is_run_of_days = self.length and self.length.in_days
            for text, found in where_when.as_one_run(periods, now) if is_run_of_days else periods:
                period = found and where_when.widened(found, text, query, self.length, now)
                scene = (
                    Scene(context, self.voice, where.place, period, deadline)
                    if where.place and period
                    else None
                )
                if scene and text is None and scene.summary.gap == "daily_only":
                    scene = scene.over(period := day_period(now))
                yield Lookup(where, text, period, scene)

    def _find(self, lookups: Sequence[Lookup]) -> tuple[Finding, Status]:
        scenes, voice = [lookup.scene for lookup in lookups if lookup.scene], self.voice
        questions = list(dict.fromkeys(_ask_back(lookup, voice) for lookup in lookups if not lookup.scene))
        if not scenes:
            return Finding(voice.passage(*questions)), "needs_input"
        query = self.query
        stated = ((query.threshold, self.threshold), (query.length, self.length))
        if unread := next((words for words, read in stated if words and not read), None):
            query = query._replace(ask="amount")  # A yes or no would be to another question.
        found, answered = find_all(scenes, query, self.criteria, self.length)
        found = found._replace(holds=None) if unread else found
        notes = [note for lookup in lookups for note in self._notes(lookup, answered)]
        if unread and answered:
            notes.append(voice.say("note.unread", text=shorten(unread, 60)))
        if answered and query.has("indoors") and query.subject in ("temperature", "hot", "cold", "humidity"):
            notes.append(voice.say("note.outdoors"))  # Asked about soil or a room, the figure would mislead.
        if self.learned_home:
            notes.append(scenes[0].say("note.set_home"))
        status: Status = "needs_input" if questions else "answered" if answered else "no_data"
        return found._replace(text=voice.passage(found.text, *dict.fromkeys(notes), *questions)), status

    def _notes(self, lookup: Lookup, answered: bool) -> list[str]:
        if lookup.scene is None or not isinstance(lookup.where.found, Found):
            return []
        notes = [caveats.about_place(lookup.scene, lookup.where.found, lookup.where.text)]
        if answered and where_when.is_spent_week(
            lookup.scene.period, lookup.when_text, self.query, lookup.scene.now
        ):
            notes.append(overview.week_to_come(lookup.scene))
        if answered and self.query.subject not in SUN:
            notes += caveats.about_data(
                lookup.scene,
                names_place=len(self.places) > 1,
                is_named=self.times[0].words is not None,
                looks_ahead=any(one.activity or one.is_timed for one in self.criteria)
                and not self.query.has("past"),
            )
        elif answered and looks_wrong(self.context.now):
            notes.append(lookup.scene.say("note.clock", date=f"{lookup.scene.now:%Y-%m-%d}"))
        return notes

    def _state(self, lookups: Sequence[Lookup], finding: Finding) -> Earlier:
        unknown = (where.found for where in self.places if isinstance(where.found, Unknown))
        is_understood = all(lookup.period for lookup in lookups)
        when = tuple(time.words for time in self.times if time.words and is_understood)
        spoken = [lookup.period for lookup in lookups if lookup.period and lookup.when_text]
        period = spoken[-1] if spoken else lookups[0].period
        day: date | None = period.start.date() if period else None
        if finding.focus and period and period.kind == "days" and self.query.ask in ("when", "which"):
            day = finding.focus.opens.date()  # "And the wind that day?" means the day that was found.
        elif self.query.ask == "compare" and len(spoken) == 1:
            when = tuple(time.words for time in self.times if time.words and time.text)
        return Earlier(
            self.query._replace(when=when),
            tuple(where.place for where in self.places if where.place),
            day,
            self.context.now.replace(minute=0, second=0, microsecond=0),
            next((place for found in unknown for place in found.suggestions), None),
            wants_home=self.home is None and not self.learned_home and self.places[0].found is None,
            home=self.learned_home or self.earlier.home,
            anchor=next((time.anchor for time in self.times if time.anchor), None),
        )


def _distinct(lookups: Iterator[Lookup]) -> Iterator[Lookup]:
    seen = set()
    for lookup in lookups:
        if (key := (lookup.where.place or lookup.where.text, lookup.period or lookup.when_text)) not in seen:
            seen.add(key)
            yield lookup


def _ask_back(lookup: Lookup, voice: Voice) -> str:
    found = lookup.where.found
    if found is None:
        return voice.say("ask.where")
    if isinstance(found, Unknown):
        text = shorten(lookup.where.text or "", 60)
        names = [place.label(voice.language) for place in found.suggestions[:MAX_SUGGESTIONS]]
        if not names:
            return voice.say("ask.unknown", text=text)
        return voice.say("ask.suggest", text=text, names=voice.listing(names, "or"))
    return voice.say("ask.when", text=shorten(lookup.when_text or "", 60))


def _valid_until(now: datetime, lookups: Sequence[Lookup]) -> datetime:
    """Wording moves on the hour: the present temperature, a spell that has ended, the forecast's age."""
    limits = [now + FRESH_FOR, *(lookup.period.valid_until for lookup in lookups if lookup.period)]
    for scene in (lookup.scene for lookup in lookups if lookup.scene):
        limits.append(now_period(scene.now).end)
        if scene.summary.gap == "slow":
            limits.append(now)
        if age := caveats.age_of(scene):
            limits.append(now + HOUR - age % HOUR)
        if scene.station.options.sensor and scene.period.start <= now < scene.period.end:
            limits.append(now + SENSOR_FRESH_FOR)
    return min(limits)
