"""The weather tool's work: from arguments to a worded, reported result."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice

from edge_agent.language.text import shorten
from edge_agent.language.times import now_period
from edge_agent.language.times.period import DAY, HOUR, days_period
from edge_agent.tools.tool import Context
from edge_agent.types import Result, Status
from edge_agent.weather.answers import caveats, comparison, records
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.findings import find, merge, with_verdict
from edge_agent.weather.answers.lookups import Lookup, is_spent_week, look_up
from edge_agent.weather.answers.request import Request, read_request
from edge_agent.weather.answers.scene import FRESH_FOR, Finding, Scene
from edge_agent.weather.answers.topics import SUN, UNAVAILABLE, WARMTH
from edge_agent.weather.answers.units import choose_units
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.places import Found, Unknown

MAX_LOOKUPS = 8
MAX_SUGGESTIONS = 3
SENSOR_FRESH_FOR = timedelta(minutes=1)


def reply(context: Context, place: Sequence[str], when: Sequence[str]) -> Result:
    request = read_request(context, place, when)
    voice = _voice(context, request)
    wanted = list(islice(look_up(context, voice, request), MAX_LOOKUPS + 1))
    lookups = wanted[:MAX_LOOKUPS]
    text, status, verdict = _word(request, lookups, voice)
    if len(wanted) > MAX_LOOKUPS:
        text, verdict = voice.sentences([text, voice.say("note.too_many", count=MAX_LOOKUPS)]), None
    facts = [records.facts(lookup, request.asked) for lookup in lookups]
    last = lookups[-1].period
    missing = "when" if all(lookup.where.place for lookup in lookups) else "place"
    return Result(
        data=facts[0] if len(facts) == 1 else facts,
        text=text,
        status=status,
        verdict=verdict,
        asks=missing if status == "needs_input" else None,
        report={"weather": [records.entry(lookup) for lookup in lookups]},
        state={"weather": request.state(context, last.start.date() if last else None)},
        valid_until=_valid_until(context.now, lookups),
    )


def _voice(context: Context, request: Request) -> Voice:
    named = (where.place for where in request.places if where.place)
    place = request.home or (next(named, None) if context.language == "en" else None)
    preference = context.profile.get("units") or context.settings.general.units
    return Voice(
        context.language, choose_units(request.asked.units, preference, place.country if place else "")
    )


def _word(request: Request, lookups: Sequence[Lookup], voice: Voice) -> tuple[str, Status, bool | None]:
    scenes = [lookup.scene for lookup in lookups if lookup.scene]
    questions = list(dict.fromkeys(_ask_back(lookup, voice) for lookup in lookups if not lookup.scene))
    if not scenes:
        return voice.sentences(questions), "needs_input", None
    found, answered = _find_all(scenes, request.asked)
    text, verdict = with_verdict(Finding(found.text) if questions else found, request.asked, voice)
    notes = [
        note
        for lookup in lookups
        for note in _notes(lookup, request.asked, answered, len(request.places) > 1)
    ]
    if answered and len(lookups) == 1 and is_spent_week(request, lookups[0].when_text, lookups[0].period):
        notes += _week_to_come(scenes[0], request.asked)
    is_figure = request.asked.topic in WARMTH | {"temperature", "high", "low", "humidity"}
    if answered and is_figure and any(word.name == "thing" for word in request.heard.words):
        notes.append(voice.say("note.outdoors"))  # Asked about soil or a room, the figure would mislead.
    if home := request.learned_home:
        name = home.label("en") if voice.language == "en" else home.name_zh or home.name
        notes.append(scenes[0].say("note.set_home", name=name))
    status: Status = "needs_input" if questions else "answered" if answered else "no_data"
    return voice.sentences([text, *dict.fromkeys(notes), *questions]), status, verdict


def _find_all(scenes: Sequence[Scene], asked: Asked) -> tuple[Finding, bool]:
    if asked.rank:
        if compared := comparison.compare(scenes, asked):
            return compared, True
        # With nothing to compare, the figures are given and the question is left open.
        asked = asked._replace(
            form="open", topics=("temperature",) if asked.topic in WARMTH else asked.topics
        )
    results = [find(scene, asked) for scene in scenes]
    is_one_place = all(scene.place == scenes[0].place for scene in scenes)
    # Rain on either of two days is rain; "dry" or "nice" must hold for both.
    any_is_enough = asked.either or (
        is_one_place and asked.topic in caveats.SETTLED_BY_ONE_HOUR and not asked.every_day
    )
    found = merge([found for found, _ in results], scenes[0].voice, any_is_enough=any_is_enough)
    return Finding(found.text) if asked.rank else found, any(answered for _, answered in results)


def _week_to_come(sunday: Scene, asked: Asked) -> list[str]:
    today = sunday.now.date()
    week = sunday.over(days_period(today + DAY, today + 7 * DAY, sunday.now))
    if asked.topic in SUN or week.summary.basis != "forecast":
        return []
    found, answered = find(week, asked)
    notes = caveats.about_data(week, asked.topic, names_place=False)
    return [week.say("note.week_ends"), found.text, *notes] if answered else []


def _notes(lookup: Lookup, asked: Asked, answered: bool, several: bool) -> list[str]:
    if lookup.scene is None or not isinstance(lookup.where.found, Found):
        return []
    about_place = caveats.about_place(lookup.scene, lookup.where.found, lookup.where.text)
    uses_data = answered and asked.topic not in SUN | UNAVAILABLE
    return [
        about_place,
        *(caveats.about_data(lookup.scene, asked.topic, names_place=several) if uses_data else ()),
    ]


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
        if scene.options.sensor and scene.period.start <= now < scene.period.end:
            limits.append(now + SENSOR_FRESH_FOR)
    return min(limits)
